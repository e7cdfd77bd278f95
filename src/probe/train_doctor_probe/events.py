"""The events that several parts observe. Register callbacks that are wrapped by `isolate_errors`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from types import TracebackType
from typing import Any

#: Called with the optimizer after each of its steps.
step_callbacks: list[Callable[[Any], None]] = []
#: Called once with each exception that is uncaught or that a tensor operation raises, before it is printed.
error_callbacks: list[Callable[[BaseException], None]] = []
#: The number of completed steps of the optimizer that has made the most.
step_count = 0

optimizer_step_counts: dict[int, int] = {}
last_error_key: tuple[int, str] | None = None


def install(_torch: Any) -> None:
    previous_hook = sys.excepthook

    def handle_uncaught(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report_error(error)
        previous_hook(kind, error, traceback)

    sys.excepthook = handle_uncaught
    import_module("torch.optim.optimizer").register_optimizer_step_post_hook(count_step)


def report_error(error: BaseException) -> None:
    global last_error_key
    # A reference to `error` would keep the tensors of its frames alive after the program has handled it.
    key = (id(error), ascii([argument for argument in error.args if isinstance(argument, str)]))
    if key != last_error_key and isinstance(error, Exception):
        last_error_key = key
        for callback in error_callbacks:
            callback(error)


def count_step(optimizer: Any, _arguments: Any, _keywords: Any) -> None:
    global step_count
    optimizer_step_counts[id(optimizer)] = optimizer_step_counts.get(id(optimizer), 0) + 1
    step_count = max(step_count, optimizer_step_counts[id(optimizer)])
    for callback in step_callbacks:
        callback(optimizer)
