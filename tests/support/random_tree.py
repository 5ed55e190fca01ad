#!/usr/bin/env python3
"""Seeded trees with odd names, in the current folder. Usage: random_tree.py edit SEED STEPS | describe"""
import hashlib
import os
import random
import shutil
import stat
import sys

NAMES = ["a", "b", "a b", "a.b", "-rf", "é", "写真", "new\nline", "tab\t", 'q"uo\'te', "back\\slash", "*", ".hidden",
         "..dots", "\x1b[31m", "x" * 200, ".gitattributes", "a-", "a0"]
if sys.platform == "linux":
    NAMES.append(os.fsdecode(b"\xff\xfe"))


def paths(top="."):
    for name in sorted(os.listdir(top)):
        path = os.path.join(top, name)
        yield path
        if stat.S_ISDIR(os.lstat(path).st_mode):
            yield from paths(path)


def remove(path):
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def step(rng):
    present = list(paths())
    folders = ["."] + [path for path in present if stat.S_ISDIR(os.lstat(path).st_mode) and path.count("/") < 4]
    fresh = os.path.join(rng.choice(folders), rng.choice(NAMES))
    old = rng.choice(present or [fresh])
    action = rng.choice(["file"] * 4 + ["folder", "folder", "link", "mode", "rename", "remove", "same size"])
    if action in ("file", "folder", "link"):
        remove(fresh)
    if action == "file":
        with open(fresh, "wb") as file:
            file.write(rng.choice([b"", b"* text eol=crlf\r\n$Id$\n", rng.randbytes(rng.randrange(100000))]))
    elif action == "folder":
        os.mkdir(fresh)
    elif action == "link":
        os.symlink(rng.choice(["..", "../../outside", "a", "/nowhere", "new\nline"]), fresh)
    elif action == "mode" and not os.path.islink(old):
        os.chmod(old, rng.choice([0o700, 0o755, 0o555] if os.path.isdir(old) else [0o600, 0o755, 0o444, 0o664]))
    elif action == "rename":
        os.rename(old, fresh)
    elif action == "remove":
        remove(old)
    elif action == "same size" and stat.S_ISREG((before := os.lstat(old)).st_mode):
        with open(old, "r+b") as file:
            file.write(rng.randbytes(before.st_size))
        os.utime(old, ns=(before.st_atime_ns, before.st_mtime_ns))


def describe(path):
    mode = os.lstat(path).st_mode
    if stat.S_ISREG(mode):
        with open(path, "rb") as file:
            return oct(mode), hashlib.sha256(file.read()).hexdigest()
    return os.readlink(path) if stat.S_ISLNK(mode) else oct(mode)


if sys.argv[1] == "describe":
    for each in paths():
        print(ascii((each, describe(each))))
else:
    generator = random.Random(sys.argv[2])
    for _ in range(int(sys.argv[3])):
        try:
            step(generator)
        except OSError:
            pass  # a read-only folder, or a rename into itself
