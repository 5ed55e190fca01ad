#!/usr/bin/env python3
"""Attaches a terminal of the given width to a detached shell, and prints the milliseconds until its prompt is drawn."""

import fcntl
import os
import pty
import struct
import sys
import termios
import time

started = time.perf_counter()
pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 30, int(sys.argv[1]), 0, 0))
    os.execvp("sagent", ["sagent", "attach"])
seen = b""
while b"$ " not in seen and b"# " not in seen:
    seen += os.read(terminal, 4096)
print(round((time.perf_counter() - started) * 1000))
os.write(terminal, b"\x1c")
os.waitpid(pid, 0)
