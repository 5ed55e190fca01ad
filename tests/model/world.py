"""A scratch home with a project in it, and the real sagent run there without a container."""
import dataclasses
import fcntl
import glob
import hashlib
import os
import shutil
import stat
import struct
import subprocess
import time

HERE = os.path.dirname(os.path.abspath(__file__))
GIT_CONFIG = "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
# Permissions then bind root too, as they would a user.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"] if os.geteuid() == 0 else []


@dataclasses.dataclass
class Result:
    status: int
    out: str
    err: str
    writes: int


def describe(top: str, below: str = "") -> dict:
    """Each path outside .git, with its kind, mode and content."""
    found = {}
    for name in os.listdir(os.path.join(top, below)):
        path = os.path.join(below, name)
        full = os.path.join(top, path)
        mode = os.lstat(full).st_mode
        if name == ".git":
            continue
        if stat.S_ISDIR(mode):
            found[path] = ("folder", stat.S_IMODE(mode), "")
            found.update(describe(top, path))
        elif stat.S_ISLNK(mode):
            found[path] = ("link", 0, os.readlink(full))
        else:
            with open(full, "rb") as file:
                found[path] = ("file", stat.S_IMODE(mode), hashlib.sha1(file.read()).hexdigest())
    return found


def remove(path: str) -> None:
    if os.path.exists(path):
        subprocess.run(["chmod", "-R", "u+rwX", path], check=True)
        shutil.rmtree(path)


class World:
    def __init__(self, scratch: str, build: str) -> None:
        self.scratch = scratch
        self.home = os.path.join(scratch, "home")
        self.project = os.path.join(self.home, "project")
        self.state = os.path.join(self.home, ".local/state/sagent")
        self.library = os.path.join(scratch, "fault.so")
        self.env = {"HOME": self.home, "PATH": f"{build}:{scratch}/bin:{os.environ['PATH']}", "SAGENT_SESSIONS": "0",
                    "SAGENT_CONTAINER_ENGINE": "docker", "SAGENT_ASSUME_YES": "1", "SAGENT_CLIPBOARD": "0"}
        os.mkdir(f"{scratch}/bin")
        os.symlink(f"{HERE}/../support/bare-engine.sh", f"{scratch}/bin/docker")
        subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", self.library, f"{HERE}/fault.c", "-ldl"],
                       check=True)

    def reset(self) -> None:
        remove(self.home)
        os.makedirs(self.project)
        with open(f"{self.home}/.gitconfig", "w") as file:
            file.write(GIT_CONFIG)

    def save(self, name: str) -> None:
        remove(f"{self.scratch}/{name}")
        subprocess.run(["cp", "-a", self.home, f"{self.scratch}/{name}"], check=True)

    def load(self, name: str) -> None:
        """The project's folder itself stays, because a new one at its path would be another project."""
        subprocess.run(["chmod", "-R", "u+rwX", self.home], check=True)
        subprocess.run(["find", self.home, "-mindepth", "1", "!", "-samefile", self.project, "-delete"], check=True)
        subprocess.run(["cp", "-a", f"{self.scratch}/{name}/.", self.home], check=True)

    def shell(self, script: str, folder: str = "") -> Result:
        done = subprocess.run(AS_A_USER + ["bash", "-c", script], cwd=folder or self.project, env=self.env,
                              capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
        return Result(done.returncode, done.stdout, done.stderr, 0)

    def sagent(self, words: list, fault: str = "", at: int = 0) -> Result:
        counter = f"{self.scratch}/counter"
        with open(counter, "wb") as file:
            file.write(bytes(8))
        env = dict(self.env, LD_PRELOAD=self.library, FAULT_COUNTER=counter)
        if fault:
            env.update(FAULT=fault.split()[0], FAULT_AT=str(at))
        if fault == "full state":
            env.update(FAULT_UNDER=self.state)
        done = subprocess.run(AS_A_USER + words, cwd=self.project, env=env, capture_output=True, text=True,
                              errors="replace", stdin=subprocess.DEVNULL, timeout=60)
        if fault:
            self.wait_for_stragglers()
        with open(counter, "rb") as file:
            writes = struct.unpack("ii", file.read())[0]
        os.unlink(counter)
        return Result(done.returncode, done.stdout, done.stderr, writes)

    def wait_for_stragglers(self) -> None:
        """A killed sagent leaves its reaper, and perhaps a git, to end by themselves."""
        for lock in glob.glob(f"{self.state}/runs/*/lock"):
            try:
                with open(lock) as file:
                    fcntl.flock(file, fcntl.LOCK_SH)
            except FileNotFoundError:
                pass
        while self.counter_is_mapped():
            time.sleep(0.005)

    def counter_is_mapped(self) -> bool:
        for maps in glob.glob("/proc/[0-9]*/maps"):
            try:
                with open(maps) as file:
                    if f"{self.scratch}/counter" in file.read():
                        return True
            except OSError:
                pass
        return False

    def changes(self, *words: str) -> Result:
        return self.sagent(["sagent", "changes", *words])

    def files(self) -> dict:
        return describe(self.project)

    def git_state(self, folder: str = "") -> str:
        """The refs by their trees, since a merge that is made again has another time; and the index."""
        return self.shell("test -e .git && git for-each-ref --format='%(refname) %(tree) %(subject)'"
                          " && git symbolic-ref -q HEAD && git ls-files --stage", folder).out

    def git_is_sound(self) -> bool:
        check = "git fsck --connectivity-only --no-reflogs && git ls-files"
        return self.shell(f"! test -e .git || {{ {check}; }}").status == 0

    def copy_top(self, name: str) -> str:
        tops = glob.glob(f"{self.state}/copies-1/*/{name}/copy.json")
        return os.path.join(os.path.dirname(tops[0]), "tree") if tops else ""
