"""What each part of AutoClassifier adds, by cross-validation on training labels alone.

A cell is the micro F1 and, in brackets, the rise in cross-entropy when the part is left out.
A dash means that the set gives the part nothing to do.
"""

import argparse
from pathlib import Path

import numpy as np
from auto_quality import GRAPHS, TEXTS

from hetnet import AutoClassifier, Task
from hetnet.classify.auto import PARTS
from hetnet_adapters.datasets import load_benchmark

TEXT_PARTS = ("phrases", "letters", "names", "svm", "centroids", "rivalry")


def cross_validated(task: Task, without: list[str]) -> tuple[float, float]:
    outcome = AutoClassifier(without=without).fit(task.X, task.labels).outcome()
    truth = task.labels.over(task.classes.ids).dense()
    chances = np.where(truth, outcome.scores, 1 - outcome.scores * task.multilabel)
    return outcome.quality().micro_f1, float(-np.log(np.maximum(chances, 1e-7)).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=GRAPHS + TEXTS)
    settings = parser.parse_args()
    for name in settings.sets:
        task = load_benchmark(name, settings.data)
        quality, loss = cross_validated(task, [])
        cells = [name, f"{100 * quality:.1f}"]
        for part in PARTS:
            if (part in TEXT_PARTS) == (name in TEXTS) or (part == "rivalry" and task.multilabel):
                lesser, higher = cross_validated(task, [part])
                change = f"{100 * lesser:.1f} ({higher / loss - 1:+.0%})"
                cells.append(f"{part}: {'-' if higher == loss else change}")
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
