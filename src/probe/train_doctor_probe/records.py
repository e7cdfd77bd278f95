"""Writes records, and keeps the probe's own errors away from the program."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable
from typing import Any

MARKER = "TRAIN_DOCTOR_RECORD/1 "
#: A write of at most PIPE_BUF bytes is not interleaved with the output of other processes.
MAX_RECORD_BYTES = 4096
#: The limit for each record type in one process.
MAX_RECORD_COUNT = 32
MAX_TEXT_LENGTH = 200

record_counts: dict[str, int] = {}
disabled_parts: set[str] = set()


def write_record(record_type: str, **fields: Any) -> None:
    """Writes one line to standard error, without the `fields` that are None. The longest list is cut until it fits."""
    # An import at start-up would slow every Python process of the run.
    import json

    record_counts[record_type] = record_counts.get(record_type, 0) + 1
    if record_counts[record_type] > MAX_RECORD_COUNT:
        return
    fields = {"type": record_type, "pid": os.getpid(), "rank": get_rank(), **fields}
    record = {name: value for name, value in fields.items() if value is not None}
    while len(line := f"{MARKER}{json.dumps(record, separators=(',', ':'))}\n") > MAX_RECORD_BYTES:
        name = max((name for name in record if isinstance(record[name], list)), key=lambda name: len(str(record[name])))
        if not record[name]:
            raise ValueError(f"The {record_type} record exceeds {MAX_RECORD_BYTES} bytes")
        record[name] = record[name][:-1]
    # A notebook shows only `sys.stderr`. Elsewhere, the program may have replaced that with its own logger.
    if "ipykernel" in sys.modules:
        sys.stderr.write(line)
    else:
        os.write(2, line.encode())


def isolate_errors(part: str, function: Callable[..., object]) -> Callable[..., None]:
    """Returns a wrapper of `function` that returns None. An exception in it disables every wrapper of `part`."""

    def call_isolated(*arguments: Any, **keywords: Any) -> None:
        if part in disabled_parts:
            return
        try:
            function(*arguments, **keywords)
        except Exception as error:
            disabled_parts.add(part)
            with contextlib.suppress(Exception):
                write_record("disabled", part=part, reason=f"{type(error).__name__}: {error}"[:MAX_TEXT_LENGTH])

    return call_isolated


def get_rank() -> int | None:
    distributed = sys.modules.get("torch.distributed")
    if distributed and hasattr(distributed, "is_initialized") and distributed.is_initialized():
        return int(distributed.get_rank())
    rank = os.environ.get("RANK", "")
    return int(rank) if rank.isdecimal() else None
