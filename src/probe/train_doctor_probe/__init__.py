"""Train Doctor's probe. It reports facts about a PyTorch program as lines of its output; see docs/inspection.md."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from types import ModuleType

from .import_hook import call_after_import
from .records import isolate_errors

#: Modules with an `install()` function, which is called at interpreter start-up, in every Python process.
STARTUP_PARTS: tuple[str, ...] = ("stacks",)
#: Modules with an `install(torch)` function, which is called when the program has imported `torch`.
TORCH_PARTS: tuple[str, ...] = ("events", "operations", "run_facts", "tensors", "indices", "nonfinite", "memory")


def start_probe() -> None:
    for part in STARTUP_PARTS:
        install_part(part)
    # `run --stall-timeout` needs only the stacks.
    if os.environ.get("TRAIN_DOCTOR_PROBE") == "stacks":
        return
    if "torch" in sys.modules:
        install_torch_parts(sys.modules["torch"])
    else:
        call_after_import("torch", install_torch_parts)


def install_torch_parts(torch: ModuleType) -> None:
    for part in TORCH_PARTS:
        install_part(part, torch)


def install_part(part: str, *arguments: ModuleType) -> None:
    isolate_errors(part, lambda: import_module(f"{__name__}.{part}").install(*arguments))()
