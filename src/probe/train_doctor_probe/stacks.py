"""Writes the stack at SIGURG to an unlinked file, which Train Doctor reads through /proc.

`faulthandler` handles the signal in C, so it responds while the thread is blocked in a collective or holds the GIL.
"""

from __future__ import annotations

import contextlib
import faulthandler
import os
import signal
import sys

from .records import isolate_errors

#: The descriptor of this process's file, and its status, which identifies it if the program reuses the number.
open_files: list[tuple[int, os.stat_result]] = []


def install() -> None:
    if sys.platform == "linux" and signal.getsignal(signal.SIGURG) == signal.SIG_DFL:
        register_handler()
        os.register_at_fork(after_in_child=isolate_errors("stacks", register_handler))


def register_handler() -> None:
    """Gives this process its own file, and closes the one that it inherited through a fork."""
    name = f"train-doctor-stack-{os.getpid()}-{os.urandom(8).hex()}"
    path = os.path.join(os.environ.get("TMPDIR") or "/tmp", name)
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_EXCL, 0o600)
    os.unlink(path)
    # Reading the frames of other threads while they run can crash the interpreter.
    faulthandler.register(signal.SIGURG, file=descriptor, all_threads=False)
    for inherited, status in open_files:
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(inherited), status):
                os.close(inherited)
    open_files[:] = [(descriptor, os.fstat(descriptor))]
