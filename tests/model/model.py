#!/usr/bin/env python3
"""Seeded histories of runs, host edits, git operations, undo, apply and discard, with kills and full disks.

After each of sagent's commands it checks that nothing is lost, that the messages are true, and that the same
command, spoilt at one of its writes and run again, ends where it did when left alone.

Usage: model.py BUILD_FOLDER SCRATCH_FOLDER FIRST_SEED LAST_SEED [--every-write]
"""
import json
import random
import re
import sys

from world import Result, World, describe

PATHS = ["a", "b", "notes", "src/x", "src/y", "src/deep/z", "data/set", "data/big", "out/sub/f", "x.log"]
FOLDERS = ["src", "src/deep", "data", "out", "moved"]
FAULTS = ["kill", "kill", "full", "full state", "term"]
COPIES = ["one", "two"]
STEPS = 12


class Broken(Exception):
    pass


def require(holds: object, what: str, *details: object) -> None:
    if not holds:
        raise Broken("\n".join([what, *map(str, details)]))


def differing(a: dict, b: dict) -> set:
    return {path for path in a.keys() | b.keys() if a.get(path) != b.get(path)}


def summary_of(before: dict, after: dict) -> str:
    """A folder that comes or goes counts only when nothing in it does."""
    paths = differing(before, after)
    counted = [path for path in paths
               if not ((path not in before or path not in after) and any(p.startswith(path + "/") for p in paths))]
    verbs = ["added" if path not in before else "changed" if path in after else "deleted" for path in counted]
    return ", ".join(f"{verbs.count(verb)} {verb}" for verb in ["added", "changed", "deleted"] if verb in verbs)


def without_git(summary: str) -> str:
    return re.sub(r"(, )?git's (data|index) changed|no file changed", "", summary)


def listed_under(heading: str, text: str) -> list:
    found = re.search(heading + r".*:\n((?:  .*\n)+)", text)
    return [line.strip() for line in found.group(1).splitlines()] if found else []


class History:
    def __init__(self, world: World, seed: int, every_write: bool) -> None:
        self.world = world
        self.rng = random.Random(seed)
        self.every_write = every_write
        self.log: list = []
        self.count = 0
        self.runs: dict = {}  # a number to the files before and after

    def edit(self) -> str:
        self.count += 1
        path, other, folder = self.rng.choice(PATHS), self.rng.choice(PATHS), self.rng.choice(FOLDERS)
        make = f"mkdir -p $(dirname {path});"
        return self.rng.choice([
            f"{make} seq -f '{self.count} %g' 9 >{path}", f"{make} seq -f '{self.count} %g' 9 >{path}",
            f"echo {self.count} >>{path}", f"sed -i '1s/^/{self.count}/' {path}", f"rm -rf {path}", f"rm -rf {folder}",
            f"mv -T {path} {other}", f"mv -T {folder} {self.rng.choice(FOLDERS)}", f"chmod 755 {path}",
            f"test -d {folder} && chmod {self.rng.choice([555, 755, 700])} {folder}",
            f"{make} yes {self.count} | head -c 1300000 >{path}", f"{make} printf '\\0{self.count}' >{path}",
            f"rm -rf {path}; {make} ln -s nowhere-{self.count} {path}",
            f"rm -f {path}; mkdir -p {path}; echo {self.count} >{path}/in",
            f"rm -rf {folder}; echo {self.count} >{folder}", "mkdir -p out; echo '*' >out/.gitignore",
            "echo data/ >>.gitignore", "git init -q", f"git add -A; git commit -qm {self.count}",
            f"git add -A; git commit -qm {self.count}", f"git add {path}", "git clean -qfdx", "git stash -q",
            f"git checkout -qb topic{self.count}", "git reset -q --hard HEAD~", "git gc -q", f"git tag v{self.count}",
        ])

    def script(self) -> str:
        return "; ".join(self.edit() for _ in range(self.rng.randint(1, 4))) + "; true"

    def outcome(self) -> tuple:
        copies = json.loads(self.world.changes("list", "--json").out)["copies"]
        return self.world.files(), self.world.git_state(), copies

    def last_run(self) -> dict:
        runs = json.loads(self.world.changes("list", "--json").out)["runs"]
        return runs[-1] if runs else {"id": 0}

    def check_way_back(self, number: int, files: dict, git: str) -> None:
        """Leaves the world undone."""
        back = self.world.changes("undo", str(number))
        require(back.status == 0, f"undo {number} fails", back)
        require(self.world.files() == files, f"undo {number} does not bring everything back",
                differing(self.world.files(), files), back)
        require(git is None or self.world.git_state() == git, f"undo {number} leaves git changed", git,
                self.world.git_state(), back)

    def spoilings(self, writes: int) -> list:
        if self.every_write:
            return [(fault, at) for at in range(1, writes + 1) for fault in ["kill", "full"]]
        return [(self.rng.choice(FAULTS), self.rng.randint(1, writes)) for _ in range(2 if writes else 0)]

    def check_retries(self, words: list, result: Result, done: str, files: dict) -> None:
        """The world is as the command left it. `done` is what it prints once its work is complete."""
        world, wanted, last = self.world, self.outcome(), self.last_run()["id"]
        sound = world.git_is_sound()
        world.save("after")
        for fault, at in self.spoilings(result.writes):
            self.log.append(f"  {fault} at write {at}")
            world.load("before")
            first = world.sagent(words, fault, at)
            again = first if done in first.out + first.err else world.sagent(words)
            require(self.outcome() == wanted, "a retry ends elsewhere", differing(world.files(), wanted[0]),
                    self.outcome()[1:], wanted[1:], first, again)
            require(world.git_is_sound() or not sound, "a retry leaves git damaged", first, again)
            if "redoes the whole run" in again.out:
                world.changes("undo", str(last))
                require(not differing(world.files(), files) & differing(wanted[0], files), "a redo falls short")
            elif wanted[0] != files:
                require(self.last_run()["id"] == last, "a retry makes a second record", first, again)
                self.check_way_back(last, files, None)
            self.log.pop()
        world.load("after")

    def host(self) -> None:
        script = self.script()
        self.log.append(f"host: {script}")
        self.world.shell(script)

    def check_review(self, before: dict, after: dict, subject: str) -> None:
        shown, patch = self.world.changes("show", subject), self.world.changes("diff", subject)
        require(shown.status == patch.status == 0, "a review fails", shown, patch)
        names = {line.split()[1].rstrip("/") for line in shown.out.splitlines() if " .git/" not in line}
        files = {path for path in differing(before, after)
                 if "file" in (before.get(path, "-")[0], after.get(path, "-")[0])}
        require(files <= names <= differing(before, after), "`changes` lists other paths", files, names)
        for path in files:
            same_to_git = [(kind, mode & 0o100, content) for kind, mode, content in
                           [before.get(path, ("", 0, "")), after.get(path, ("", 0, ""))]]
            require(same_to_git[0] == same_to_git[1] or f"/{path}\n" in patch.out, f"the diff lacks {path}")

    def run(self) -> None:
        world, words = self.world, ["sclaude", "shell", "-c", self.script()]
        self.log.append(f"run: {words[-1]}")
        files, git, previous = world.files(), world.git_state(), self.last_run()["id"]
        world.save("before")
        result = world.sagent(words)
        record, after = self.last_run(), world.files()
        require(result.status == 0 and record["id"] > previous, "the run is not recorded", result)
        require(without_git(record["summary"]) == summary_of(files, after), "the summary is untrue", record)
        self.check_review(files, after, str(record["id"]))
        self.runs[record["id"]] = files, after
        world.save("after")
        self.check_way_back(record["id"], files, git)
        for fault, at in self.spoilings(result.writes):
            self.log.append(f"  {fault} at write {at}")
            world.load("before")
            spoilt = world.sagent(words, fault, at)
            if world.files() != files and "this run has no checkpoint" not in spoilt.err:
                self.check_way_back(record["id"], files, None)
            self.log.pop()
        world.load("after")

    def check_undone(self, number: int, result: Result, files: dict, only: list) -> None:
        now = self.world.files()
        before, after = self.runs[number]
        by_run = {path for path in differing(before, after) if not only or (path + "/").startswith(only[0] + "/")}
        require(without_git(re.search(r"means: (.*)", result.err).group(1)) == summary_of(files, now),
                "undo's summary is untrue", result)
        for path in differing(files, now):
            require(path in by_run or (path not in files and now[path][0] == "folder"), f"undo touches {path}", result)
            if path in files and files[path][0] != "folder" and files[path] != after.get(path):
                require(path in listed_under("those edits go too", result.err), f"{path} goes unnamed", result)
        for path in by_run:
            is_spared = path not in before and any(p.startswith(path + "/") for p in now)
            require(now.get(path) == before.get(path) or is_spared, f"{path} is not undone", result)

    def undo(self) -> None:
        world = self.world
        only = self.rng.choice([[], [], [self.rng.choice(PATHS + FOLDERS)]])
        subject = self.rng.choice([[], [], [str(self.rng.choice([*self.runs, 1]))]])
        words = ["sagent", "changes", "undo", *subject, *(["--", *only] if only else [])]
        self.log.append(" ".join(words))
        files, git, sound = world.files(), world.git_state(), world.git_is_sound()
        world.save("before")
        result = world.sagent(words)
        for path in listed_under("edited only after the run", result.err):
            require(world.files().get(path) == files.get(path), f"{path} does not stay", result)
        require(world.git_is_sound() or not sound, "undo damages git", result)
        undone = re.search(r"undid run (\d+); `sagent changes undo (\d+)`", result.out)
        if not undone:
            if "were not restored" in result.err:  # something of the user's is in the way, which ends this history
                if world.files() != files:
                    self.check_way_back(self.last_run()["id"], files, None)
                return world.load("before")
            return require(world.files() == files and world.git_state() == git, "undo acts unannounced", result)
        self.check_undone(int(undone.group(1)), result, files, only)
        self.runs[int(undone.group(2))] = files, world.files()
        world.save("done")
        self.check_way_back(int(undone.group(2)), files, git)
        world.load("done")
        self.check_retries(words, result, "undid run", files)

    def run_in_copy(self) -> None:
        world, name = self.world, self.rng.choice(COPIES)
        words = ["sclaude", f"--copy={name}", "shell", "-c", "true"]
        self.log.append(f"copy {name}")
        files = world.files()
        if not world.copy_top(name):
            world.save("before")
            for fault, at in self.spoilings(world.sagent(words).writes):
                world.load("before")
                first, again = world.sagent(words, fault, at), world.sagent(words)
                require(again.status == 0 and describe(world.copy_top(name)) == files,
                        f"the copy is not whole after {fault} at write {at}", first, again)
            self.bases[name] = files
        words[-1] = self.script()
        self.log.append(f"  in it: {words[-1]}")
        require(world.sagent(words).status == 0 and world.files() == files, "a run in a copy changes the folder")

    def check_arrival(self, name: str, theirs: dict, ours: dict, result: Result, only: list) -> None:
        """What the copy changed, and the user did not, is now the user's."""
        base, now = self.bases.pop(name, None), self.world.files()
        for path in differing(base, theirs) if base is not None and not only else []:
            above = [path.rsplit("/", cut)[0] for cut in range(path.count("/") + 1)]
            if theirs.get(path, "-")[0] == "file" and all(ours.get(p) == base.get(p) for p in above) and \
                    not any(p.startswith(path + "/") for p in differing(base, ours)):
                require(now.get(path) == theirs[path], f"{path} does not arrive", result)

    def check_restorable(self, name: str, theirs: dict, git: str) -> None:
        if not self.world.copy_top(name):
            require(self.world.changes("restore", name).status == 0, "the copy cannot be restored")
        top = self.world.copy_top(name)
        require(describe(top) == theirs and self.world.git_state(top) == git, "the copy has lost something")

    def apply(self) -> None:
        world, name = self.world, self.rng.choice([name for name in COPIES if self.world.copy_top(name)] or [""])
        if not name:
            return self.run_in_copy()
        only = self.rng.choice([[], [], [], [self.rng.choice(PATHS + FOLDERS)]])
        flags = [] if only else self.rng.choice([[], ["--commits"]])
        words = ["sagent", "changes", "apply", *flags, name, *(["--", *only] if only else [])]
        self.log.append(" ".join(words))
        top = world.copy_top(name)
        files, git, theirs, their_git = world.files(), world.git_state(), describe(top), world.git_state(top)
        tips = world.shell("test -e .git && git rev-list --all HEAD", top).out.split()
        sound = world.git_is_sound()
        world.save("before")
        result = world.sagent(words)
        said = re.match(r"applied \w+: (.*)", result.out)
        if not said:
            return require(flags and world.files() == files and world.git_state() == git, "apply fails", result)
        number = self.last_run()["id"]
        require(without_git(said.group(1)) == summary_of(files, world.files()), "apply's summary is untrue", result)
        require(result.status == int("conflicts:" in result.err), "apply's status is untrue", result)
        require(("the copy stays" in result.err) == bool(world.copy_top(name)), "the copy's fate is untrue", result)
        require(world.git_is_sound() or not sound, "apply damages git", result)
        if tips and not world.copy_top(name) and world.shell("test -e .git").status == 0:
            new = [tip for tip in tips if tip not in self.commits_seen]
            arrived = world.shell("git rev-list --all --reflog").out.split()
            require(set(new) <= set(arrived), "commits are dropped", result)
        self.check_arrival(name, theirs, files, result, only or flags)
        self.runs[number] = files, world.files()
        world.save("done")
        self.check_restorable(name, theirs, their_git)
        self.check_way_back(number, files, git)
        world.load("done")
        self.check_retries(words, result, "applied ", files)

    def discard(self) -> None:
        world, name = self.world, self.rng.choice(COPIES)
        top = world.copy_top(name)
        if not top:
            return
        words = ["sagent", "changes", "discard", name]
        self.log.append(" ".join(words))
        files, theirs, git = world.files(), describe(top), world.git_state(top)
        world.save("before")
        result = world.sagent(words)
        require(result.status == 0 and not world.copy_top(name) and world.files() == files, "discard fails", result)
        self.check_retries(words, result, "brings it back", files)
        self.check_restorable(name, theirs, git)
        world.load("after")

    def play(self) -> None:
        self.world.reset()
        self.bases: dict = {}
        self.commits_seen: set = set()
        self.world.shell("mkdir -p src data; seq 9 | tee a b src/x >data/set; echo data/ >.gitignore")
        self.world.shell(self.rng.choice(["true"] + ["git init -q; git add -A; git commit -qm first"] * 3))
        for _ in range(STEPS):
            self.commits_seen.update(self.world.shell("test -e .git && git rev-list --all --reflog").out.split())
            self.rng.choice([self.host, self.host, self.run, self.run, self.run, self.undo, self.undo, self.undo,
                             self.run_in_copy, self.run_in_copy, self.apply, self.apply, self.discard])()


def main() -> int:
    world = World(sys.argv[2], sys.argv[1])
    failures = 0
    for seed in range(int(sys.argv[3]), int(sys.argv[4]) + 1):
        history = History(world, seed, "--every-write" in sys.argv)
        try:
            history.play()
        except Broken as problem:
            failures += 1
            print(f"seed {seed}:", *history.log, problem, "", sep="\n", flush=True)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
