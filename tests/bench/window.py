#!/usr/bin/env python3
"""window.py quiet|busy top|new ROUNDS: prints the median and the longest time, in ms, for which a plant stays."""
import pathlib
import statistics
import subprocess
import sys
import time

CHURN = "while :; do cp -r /usr/include churn; rm -rf churn; done"


def window(config: pathlib.Path, key: str) -> float:
    with config.open("a", encoding="utf-8") as file:
        file.write(f'[filter "{key}"]\nclean = planted\n')
    started = time.perf_counter()
    while "planted" in config.read_text(encoding="utf-8"):
        time.sleep(0.0002)
    return (time.perf_counter() - started) * 1000


def repository(place: str, key: str) -> pathlib.Path:
    if place == "top":
        return pathlib.Path(".")
    subprocess.run(["git", "init", "-q", f"a/b/c/{key}"], check=True)
    return pathlib.Path("a/b/c", key)


def main() -> None:
    tree, place, rounds = sys.argv[1:]
    if tree == "busy":
        subprocess.Popen(["sh", "-c", CHURN])
    times = []
    for number in range(int(rounds)):
        time.sleep(0.3)
        key = f"{tree}{number}"
        times.append(window(repository(place, key) / ".git/config", key))
    print(f"{statistics.median(times):.1f} {max(times):.1f}")


main()
