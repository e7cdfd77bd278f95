"""Captures where an operation is called: the user's lines, and the modules that are running."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from types import CodeType, FrameType
from typing import Any

from .frames import MAX_FRAME_COUNT, is_user_file

is_cached_user_file = cache(is_user_file)


class CallSite:
    """It refers to no frame, so it keeps no tensor alive. Both lists are innermost first."""

    def __init__(self, stack: Iterable[tuple[FrameType, int]] | None = None) -> None:
        self.lines: list[tuple[CodeType, int]] = []
        self.modules: list[Any] = []
        for frame, line in stack or walk_stack(sys._getframe()):
            code = frame.f_code
            if code.co_name == "_call_impl" and "self" in frame.f_locals:
                self.modules.append(frame.f_locals["self"])
            elif is_cached_user_file(code.co_filename):
                self.lines.append((code, line or frame.f_lineno))

    def describe_frames(self) -> list[dict[str, Any]]:
        lines = self.lines[:MAX_FRAME_COUNT]
        return [{"path": code.co_filename, "line": line, "function": code.co_name} for code, line in lines]

    def describe_module(self) -> dict[str, str] | None:
        """Returns the innermost module's class, and its path in the outermost module that contains it."""
        if not self.modules:
            return None
        module = self.modules[0]
        paths = (name for root in reversed(self.modules) for name, child in root.named_modules() if child is module)
        return {"name": next(paths), "className": type(module).__name__}


def walk_stack(frame: FrameType | None) -> Iterator[tuple[FrameType, int]]:
    """Yields `frame` and its callers. The line is 0, since `f_lineno` is slow and few frames need it."""
    while frame:
        yield frame, 0
        frame = frame.f_back
