"""Lets editor tests run `python train.py` in a real terminal, without a GPU.

If `train.py.replay` exists, its text is printed in place of running the script, with `$ROOT` replaced by the
working directory, and the status is 1. Either way Python then waits for Enter: VS Code can lose the output of a
command that ends at once, and tests check marks while the command is still running.
"""

import atexit
import os
import sys


def hold():
    sys.stdout.flush()
    sys.stderr.flush()
    os.read(0, 1024)


script = next((word for word in sys.orig_argv[1:] if word.endswith(".py")), None)
if script and os.path.exists(script + ".replay"):
    with open(script + ".replay", "rb") as log:
        sys.stderr.buffer.write(log.read().replace(b"$ROOT", os.fsencode(os.getcwd())))
    hold()
    os._exit(1)
elif script:
    atexit.register(hold)
