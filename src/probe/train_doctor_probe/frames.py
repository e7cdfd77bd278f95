"""Finds the user's own code on a stack."""

from __future__ import annotations

import os
import sys
from types import FrameType
from typing import Any

LIBRARY_PREFIXES = (os.path.dirname(os.path.dirname(__file__)) + os.sep, os.path.dirname(os.__file__) + os.sep)
MAX_FRAME_COUNT = 6


def is_user_file(path: str) -> bool:
    """Returns False for the probe, the standard library, installed packages and generated code."""
    if path.startswith("<"):
        return path.startswith("<ipython-input-")
    return not (path.startswith(LIBRARY_PREFIXES) or "site-packages" in path or "dist-packages" in path)


def find_user_frames(frame: FrameType | None = None) -> list[FrameType]:
    """Returns the user's frames from `frame` outwards. The default is the current stack."""
    frames: list[FrameType] = []
    frame = frame or sys._getframe()
    while frame and len(frames) < MAX_FRAME_COUNT:
        if is_user_file(frame.f_code.co_filename):
            frames.append(frame)
        frame = frame.f_back
    return frames


def describe_frame(frame: FrameType, line: int | None = None) -> dict[str, Any]:
    """Returns the fields of a `ProbeFrame`."""
    return {"path": frame.f_code.co_filename, "line": line or frame.f_lineno, "function": frame.f_code.co_name}
