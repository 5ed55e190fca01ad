#!/usr/bin/env python3
"""Seeded runs in which the agent and the user take turns. Git judges each undo: a shadow repository has a commit for
every step, and `git revert` says what taking one back comes to.

Usage: steps.py BUILD_FOLDER SCRATCH_FOLDER FIRST_SEED LAST_SEED
"""
import json
import os
import random
import shlex
import sys
import threading
import time

from model import Broken, require
from world import World

HOOK = os.path.join(os.path.dirname(os.path.abspath(__file__)), "../support/bare-hook.sh")
FILES = ["a", "b", "src/c"]


class Steps:
    def __init__(self, world: World, seed: int) -> None:
        self.world, self.rng, self.log, self.authors = world, random.Random(seed), [], []
        self.git = f"git --git-dir={world.home}/shadow --work-tree=."

    def order(self, script: str) -> None:
        """Has the sandbox run it."""
        path = f"{self.world.home}/order"
        with open(f"{path}.new", "w", encoding="utf-8") as file:
            file.write(script)
        os.rename(f"{path}.new", path)
        deadline = time.monotonic() + 60
        while os.path.exists(path):
            require(time.monotonic() < deadline, "the sandbox does not answer")
            time.sleep(0.005)

    def tree(self) -> str:
        return self.world.shell(f"{self.git} add -A && {self.git} write-tree").out

    def commit(self, by: str) -> None:
        if self.world.shell(f"{self.git} add -A && {self.git} commit -qm {by}").status == 0:
            self.authors.append(by)
            self.world.shell(f"{self.git} tag s{len(self.authors)}")

    def step(self) -> None:
        by = "agent" if self.authors[-1:] in (["other"], ["undo"]) else self.rng.choice(["agent", "other"])
        mark = f"{by}{len(self.log)}"
        edits = [f"sed -i '{self.rng.choice([1, 10, 20, 30])}s/$/ {mark}/' {self.rng.choice(FILES)}" for _ in range(3)]
        edits += [f"seq -f '{mark} %g' 3 >new-{mark}", "rm -f \"$(ls new-* | head -n 1)\""]
        script = "; ".join([edits[0], *self.rng.sample(edits[1:], self.rng.randint(0, 1))])
        self.log.append(f"{by}: {script}")
        if by == "agent":
            time.sleep(0.1)  # a look straight after another is left out
            self.order(f"{HOOK} call {shlex.quote(script)}")
        else:
            self.world.shell(script)
        self.commit(by)

    def reverted(self, numbers: list) -> str:
        """The tree after git has reverted those steps, or nothing if they conflict."""
        plain, tags = f"{self.world.home}/plain", " ".join(f"s{number}" for number in numbers)
        return self.world.shell(f"rm -rf {plain}; git clone -q {self.world.home}/shadow {plain} && cd {plain} && "
                                f"for tag in {tags}; do git revert -n $tag >&2 || exit; done; git write-tree").out

    def undo_one(self) -> None:
        number = self.rng.randint(1, len(self.authors))
        self.log.append(f"undo --step {number}")
        before, wanted = self.tree(), self.reverted([number])
        result = self.world.changes("undo", "--step", str(number))
        outcome = (0, wanted) if wanted else (1, before)
        require((result.status, self.tree()) == outcome, "git reverts otherwise", result)
        self.commit("undo")

    def after_the_run(self) -> None:
        listed = [step["by"] for step in json.loads(self.world.changes("steps", "--json").out)["steps"]]
        require(listed == self.authors, "the steps are others", listed, self.authors)
        wanted = self.reverted([n + 1 for n, by in enumerate(self.authors) if by != "other"][::-1])
        result = self.world.changes("undo")
        require(not wanted or (result.status, self.tree()) == (0, wanted), "a plain undo is not git's reverts", result)
        number = self.rng.randint(1, len(self.authors))
        self.world.shell(f"{self.git} add -A; {self.git} reset -q --hard")
        result = self.world.changes("undo", "--since", str(number), "1")
        wanted = self.world.shell(f"{self.git} rev-parse s{number}^^{{tree}}").out
        require(self.tree() == wanted, f"--since {number} ends elsewhere", result)

    def play(self) -> None:
        world, home = self.world, self.world.home
        world.reset()
        world.shell(f"mkdir src; for f in {' '.join(FILES)}; do seq -f \"$f %g\" 30 >$f; done; "
                    f"git init -q --bare {home}/shadow; {self.git} add -A; {self.git} commit -qm first")
        order = f"{home}/order"
        loop = f"until [ -e {home}/end ]; do [ ! -e {order} ] || {{ sh {order}; rm {order}; }}; sleep 0.01; done"
        thread = threading.Thread(target=world.sagent, args=[["sclaude", "shell", "-c", loop]])
        thread.start()
        try:
            self.order(f"{HOOK} call true")
            for _ in range(3):
                for _ in range(self.rng.randint(1, 3)):
                    self.step()
                self.undo_one()
        finally:
            world.shell(f"touch {home}/end")
            thread.join()
        self.after_the_run()


def main() -> int:
    world, failures = World(sys.argv[2], sys.argv[1]), 0
    for seed in range(int(sys.argv[3]), int(sys.argv[4]) + 1):
        history = Steps(world, seed)
        try:
            history.play()
        except Broken as problem:
            failures += 1
            print(f"seed {seed}:", *history.log, problem, "", sep="\n", flush=True)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
