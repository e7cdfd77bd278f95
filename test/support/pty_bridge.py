"""Runs an interactive bash on a pseudoterminal of 30 rows and 100 columns, connected to stdin and stdout.

SIGUSR1 resizes the terminal to 40 rows and 132 columns. The end of stdin hangs it up, and the bridge exits after bash.
"""

import fcntl
import os
import pty
import select
import signal
import struct
import termios


def set_window_size(descriptor, row_count, column_count):
    fcntl.ioctl(descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", row_count, column_count, 0, 0))


pid, master = pty.fork()
if pid == 0:
    set_window_size(0, 30, 100)
    os.execvpe("bash", ["bash", "--norc", "--noprofile", "-i"], {**os.environ, "PS1": "prompt> ", "HISTFILE": ""})
signal.signal(signal.SIGUSR1, lambda *_: set_window_size(master, 40, 132))
while True:
    source = select.select([0, master], [], [])[0][0]
    data = os.read(source, 65536)
    if not data:
        break
    os.write(master if source == 0 else 1, data)
os.close(master)
os.waitpid(pid, 0)
