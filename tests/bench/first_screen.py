#!/usr/bin/env python3
"""Runs a command in a terminal, and prints the microseconds until it has drawn what a pattern matches."""

import argparse
import fcntl
import os
import pty
import re
import select
import signal
import struct
import sys
import termios
import time

# A program waits for the terminal to answer these: the cursor's place, and the kind of terminal.
ANSWERS = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}
PATIENCE_SECONDS = 60


def wait_for(terminal: int, pattern: bytes) -> None:
    seen = b""
    while not re.search(pattern, seen):
        if not select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
            sys.exit(f"the screen never matched; it got {seen!r}")
        fresh = os.read(terminal, 65536)
        seen += fresh
        for question in re.findall(b"|".join(map(re.escape, ANSWERS)), fresh):
            os.write(terminal, ANSWERS[question])


def drain(terminal: int) -> None:
    try:
        while os.read(terminal, 65536):
            pass
    except OSError:  # how Linux says that the other end has closed
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, default=120)
    parser.add_argument("--leave-with", help="keys that end the command (default: SIGTERM)")
    parser.add_argument("pattern")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    started = time.perf_counter()
    pid, terminal = pty.fork()
    if pid == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 40, args.columns, 0, 0))
        os.execvp(args.command[0], args.command)
    try:
        wait_for(terminal, args.pattern.encode())
        print(round((time.perf_counter() - started) * 1e6))
    finally:
        if args.leave_with:
            os.write(terminal, args.leave_with.encode())
        else:
            os.kill(pid, signal.SIGTERM)
        drain(terminal)
        os.waitpid(pid, 0)


if __name__ == "__main__":
    main()
