#!/usr/bin/env python3
"""Seeded histories that the data's own programs judge: git, SQLite and make.

The user, and a server of theirs, work before, during and after each run. Then it is undone, or its copy is applied.
A second kind of history compares `apply --commits` with a plain `git merge`.

Usage: judged.py BUILD_FOLDER SCRATCH_FOLDER units|merges FIRST_SEED LAST_SEED
"""
import dataclasses
import os
import random
import sqlite3
import sys
import threading
import time

from model import Broken, require
from world import Result, World, describe

ROUNDS = 4
MAKEFILE = r"program: main.o util.o\n\tcat $^ >$@\n%%.o: %%.c\n\tcp $< $@\n"


@dataclasses.dataclass
class State:
    refs: dict
    branch: str
    stashes: list
    rows: list


class Units:
    def __init__(self, world: World, seed: int) -> None:
        self.world, self.rng, self.log, self.count, self.server = world, random.Random(seed), [], 0, None

    def shell(self, script: str) -> Result:
        self.log.append(f"host: {script}")
        return self.world.shell(script)

    def script(self, who: str) -> str:
        return "; ".join(self.edit(who) for _ in range(self.rng.randint(1, 4))) + "; true"

    def edit(self, who: str) -> str:
        self.count += 1
        name, branch = f"{who}{self.count}", f"b{self.rng.randint(1, 3)}"
        source = f"sleep 0.01; echo {name} >{self.rng.choice(['main', 'util'])}.c"
        insert = f"db = sqlite3.connect('app.db'); db.execute('insert into t values (?)', ['{name}']); db.commit()"
        return self.rng.choice([
            source, source, f"{source}; sleep 0.01; make -s", "sleep 0.01; make -s",
            f"git commit -qa --allow-empty -m {name}", f"git branch -q {branch}", f"git branch -qD {branch}",
            f"git checkout -q {branch}", "git checkout -q main", f"git tag {name}", "git gc -q --prune=now",
            f"echo {name} >>notes; git stash -q -m {name} -- notes", "git stash drop -q", "git status",
            f'python3 -c "import sqlite3; {insert}; db.close()"',
            f'python3 -c "import os, sqlite3; {insert}; os._exit(0)"'])

    def serve(self) -> None:
        """The server starts, writes some rows, or stops."""
        action = self.rng.choice(["rest", "write", "write", "stop"])
        self.log.append(f"server: {action}")
        if action == "write":
            self.server = self.server or sqlite3.connect(f"{self.world.project}/app.db")
            self.count += 1
            rows = [[f"server{self.count}-{n}" + "." * 500] for n in range(self.rng.choice([1, 300]))]
            self.server.executemany("insert into t values (?)", rows)
            self.server.commit()
        elif action == "stop" and self.server:
            self.server.close()
            self.server = None

    def rows(self, folder: str = "") -> list:
        """Of a copy of the files, so that looking changes nothing."""
        seen = f"{self.world.scratch}/seen"
        query = "pragma integrity_check; select rtrim(x, char(46)) from t"
        answer = self.world.shell(f"rm -rf {seen}; mkdir {seen}; cp app.db* {seen}; sqlite3 {seen}/app.db '{query}'",
                                  folder)
        require(answer.status == 0 and answer.out.split()[0] == "ok", "the database is damaged", answer)
        return answer.out.split()[1:]

    def state(self) -> State:
        def git(words: str) -> list:
            return self.world.shell(f"git {words}").out.splitlines()
        lines = git("for-each-ref --format='%(refname) %(objectname)' refs/heads refs/tags")
        refs = dict(line.split() for line in lines)
        return State(refs, git("symbolic-ref HEAD")[0], git("stash list --format=%H"), self.rows())

    def judge_soundness(self, result: Result) -> None:
        check = self.world.shell("git fsck --no-dangling && git status && git -C ../side status && git stash list")
        require(check.status == 0, "git finds damage", check, result)
        built = self.world.shell("make -s && cat main.c util.c | cmp - program")
        require(built.status == 0, "make is fooled", built, result)

    def run(self, words: list) -> None:
        home, script = self.world.home, self.script("agent")
        self.log.append(f"{' '.join(words)}: {script}")
        script += f"; touch {home}/started; until rm {home}/go 2>/dev/null; do sleep 0.01; done"
        thread = threading.Thread(target=self.world.sagent, args=[[*words, "shell", "-c", script]])
        thread.start()
        while thread.is_alive() and not os.path.exists(f"{home}/started"):
            time.sleep(0.005)
        self.serve()
        self.shell(self.rng.choice(["true", "git -C ../side commit -q --allow-empty -m elsewhere"]))
        os.rename(f"{home}/started", f"{home}/go")
        thread.join()

    def go_on(self) -> None:
        self.serve()
        if self.rng.random() < 0.7:
            self.shell(self.script("user"))

    def judge_refs(self, before: State, after: State, now: State, undone: State, result: Result) -> None:
        has_moved_on = (after.branch, after.refs.get(after.branch)) != (now.branch, now.refs.get(now.branch))
        for name in before.refs.keys() | after.refs.keys() | now.refs.keys() | undone.refs.keys():
            was, left, present = before.refs.get(name), after.refs.get(name), now.refs.get(name)
            is_runs = was != left and name != "refs/heads/side"
            stays = not is_runs or left != present or (has_moved_on and name == now.branch)
            require(undone.refs.get(name) == (present if stays else was), f"{name} is wrong", result)
            require(not (is_runs and stays and was != present) or result.status == 125, f"{name} stays unsaid", result)
        wanted = [stash for stash in now.stashes if stash not in after.stashes + before.stashes] + \
                 [stash for stash in before.stashes if stash in now.stashes or stash not in after.stashes]
        require(undone.stashes == wanted, "the stashes are wrong", undone.stashes, wanted, result)

    def undo(self) -> None:
        before = self.state()
        self.run(["sclaude"])
        after, number = self.state(), self.world.changes("list").out.split("\n")
        self.go_on()
        now = self.state()
        result = self.world.changes("undo", [line.split()[0] for line in number if line[:1].isdigit()][-1])
        undone = self.state()
        require(result.status in (0, 125), "undo fails", result)
        require(undone.rows in (before.rows, now.rows), "the database is a mix", result)
        require(undone.rows == now.rows or (now.rows == after.rows and not self.server), "later rows are lost", result)
        require(result.status or after.rows == before.rows or undone.rows == before.rows, "rows stay unsaid", result)
        self.judge_refs(before, after, now, undone, result)
        self.judge_soundness(result)

    def apply(self) -> None:
        base = self.rows()
        self.run(["sclaude", "--copy=one"])
        self.go_on()
        ours, theirs = self.rows(), self.rows(self.world.copy_top("one"))
        result = self.world.changes("apply", "one")
        merged = self.rows()
        require(result.status in (0, 1), "apply fails", result)
        require(merged == ours or (merged == theirs and ours == base), "rows are lost or mixed", result)
        require(result.status or theirs == base or merged == theirs, "the copy's rows are dropped unsaid", result)
        self.judge_soundness(result)
        self.world.changes("discard", "one")

    def play(self) -> None:
        self.world.reset()
        journal = self.rng.choice(["wal", "wal", "delete"])
        self.shell(f"printf '{MAKEFILE}' >Makefile; echo 0 | tee main.c util.c notes; git init -q; "
                   "printf '*.o\\nprogram*\\napp.db*\\n*.sagent-*\\n' >.gitignore; git add -A; git commit -qm first; "
                   "git branch b1; git worktree add -q -b side ../side; make -s; "
                   f"sqlite3 app.db 'pragma journal_mode={journal}; create table t(x)'")
        try:
            for _ in range(ROUNDS):
                self.go_on()
                self.rng.choice([self.undo, self.undo, self.apply])()
        finally:
            if self.server:
                self.server.close()


class Merges:
    def __init__(self, world: World, seed: int) -> None:
        self.world, self.rng, self.log = world, random.Random(seed), []

    def commits(self, who: str, least: int) -> str:
        def edit() -> str:
            path, other = self.rng.sample(["a", "b", "keep", "log", "src/x", "src/y"], 2)
            change = f"sed -i '{self.rng.choice([1, 1, 10, 20])}s/$/ {who}/' {path}"
            return self.rng.choice([
                change, change, change, f"echo {who} | tee -a keep log", f"git mv {path} {other}-{who}",
                f"git rm -q {path}", f"chmod +x {path}", f"mkdir -p src; echo {who} >src/new", "git mv src lib",
                f"printf '\\0{who}' >binary"])
        script = "; ".join(f"{edit()}; {edit()}; git add -A; git commit -q --allow-empty -m {who}"
                           for _ in range(self.rng.randint(least, 3))) or "true"
        self.log.append(f"{who}: {script}")
        return script

    def outcome(self, folder: str) -> tuple:
        told = self.world.shell("git log -1 --format='%T %P'; git ls-files --stage; git status --short; "
                                "git rev-parse ORIG_HEAD; git rev-parse -q --verify MERGE_HEAD", folder)
        return told.out, describe(folder)

    def play(self) -> None:
        world, plain = self.world, f"{self.world.home}/plain"
        world.reset()
        world.shell("git init -q; mkdir src; for f in a b keep log src/x src/y; do seq -f \"$f %g\" 20 >$f; done; "
                    "printf 'keep merge=ours\\nlog merge=union\\n' >.gitattributes; git add -A; git commit -qm first; "
                    "git config --global merge.ours.driver true; git config --global " +
                    self.rng.choice(["merge.conflictStyle diff3", "merge.ff false", "merge.renames false", "a.b c"]))
        world.sagent(["sclaude", "--copy=one", "shell", "-c", self.commits("theirs", 1)])
        world.shell(self.commits("ours", 0))
        before = self.outcome(world.project)[1], world.git_state()
        merge = world.shell(f"cp -a . {plain}; cd {plain}; git fetch -q {world.copy_top('one')} HEAD:sagent/one; "
                            "git merge --no-edit sagent/one")
        result = world.changes("apply", "--commits", "one")
        require(result.status == merge.status, "apply and git end differently", result, merge)
        require(self.outcome(world.project) == self.outcome(plain), "the result is not git's", result,
                self.outcome(world.project), self.outcome(plain))
        result = world.changes("undo")
        require((self.outcome(world.project)[1], world.git_state()) == before, "undo leaves some of the merge", result)


def main() -> int:
    world, kind = World(sys.argv[2], sys.argv[1]), {"units": Units, "merges": Merges}[sys.argv[3]]
    failures = 0
    for seed in range(int(sys.argv[4]), int(sys.argv[5]) + 1):
        history = kind(world, seed)
        try:
            history.play()
        except Broken as problem:
            failures += 1
            print(f"seed {seed}:", *history.log, problem, "", sep="\n", flush=True)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
