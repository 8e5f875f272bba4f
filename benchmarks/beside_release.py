"""The default's time to fit and predict, beside that of another release.

Each turn is a new process, in which the first of two runs only warms up. The releases take turns.
"""

import argparse
import subprocess
import sys
from statistics import median

RUN = """import sys, time
from hetnet import AutoClassifier
from hetnet_adapters.datasets import load_benchmark
for _ in range(2):
    task, start = load_benchmark(*sys.argv[1:]), time.perf_counter()
    AutoClassifier().fit(task.X, task.y).predict(task.test)
    seconds = time.perf_counter() - start
print(seconds)"""
SETS = ["reuters-90", "20news", "hgb-dblp", "hgb-acm", "hgb-imdb", "aifb", "mutag", "cora"]


def seconds(python: str, name: str, data: str) -> float:
    command = [python, "-I", "-c", RUN, name, data]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds the benchmark sets")
    parser.add_argument("python", help="a Python in which the other release is installed")
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--turns", type=int, default=3)
    given = parser.parse_intermixed_args()
    print("| set | seconds | the other's | times as fast |")
    for name in given.sets:
        turns = [
            [seconds(python, name, given.data) for python in (sys.executable, given.python)]
            for _ in range(given.turns)
        ]
        ours, theirs = map(median, zip(*turns, strict=True))
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} |", flush=True)
