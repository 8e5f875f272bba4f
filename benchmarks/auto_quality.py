"""AutoClassifier with its defaults on every benchmark set: test quality and honesty.

A set with a fixed split gets 5 seeds; any other gets 10 draws of its training labels.
"""

import argparse
import gc
import resource
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from hetnet import AutoClassifier, Task
from hetnet.evaluate import Outcome
from hetnet_adapters.datasets import BENCHMARKS, load_benchmark

GRAPHS = [
    *("hgb-dblp", "hgb-acm", "hgb-imdb", "aifb", "mutag"),
    *("cora", "webkb-wisconsin", "webkb-texas", "dblp-four-area"),
]
TEXTS = ["reuters-90", "20news"]


def calibration_error(outcome: Outcome, multilabel: bool, truth: np.ndarray) -> float:
    """Over 10 bins of equal width: of the best class, or of every class if there may be several."""
    chances, right = outcome.scores.ravel(), truth.ravel()
    if not multilabel:
        chances, right = outcome.scores.max(axis=1), (truth & outcome.assigned).any(axis=1)
    bins = np.minimum(9, chances * 10).astype(int)
    return float(np.abs(np.bincount(bins, chances - right)).sum() / len(chances))


def uncached(task: Task) -> Task:
    """The task on a copy of its graph, so that no run gains time from an earlier one."""
    X = replace(task.X, graph=replace(task.graph))
    return replace(task, X=X, test=X.select(task.test.index))


def tasks(name: str, data: Path, runs: int | None) -> Iterator[tuple[int, Task]]:
    if BENCHMARKS[name].labelled is None:
        task = load_benchmark(name, data)
        return ((seed, uncached(task)) for seed in range(runs or 5))
    return ((seed, load_benchmark(name, data, seed=seed)) for seed in range(runs or 10))


def figures(task: Task, seed: int, content_too: bool) -> list[float]:
    gc.collect()
    start = time.process_time()
    model = AutoClassifier(random_state=seed).fit(task.X, task.labels)
    outcome = model.outcome(task.test, task.test_labels)
    seconds, quality = time.process_time() - start, outcome.quality()
    error = calibration_error(outcome, task.multilabel, task.test_labels.dense())
    alone = np.nan
    if content_too:
        content = AutoClassifier(max_depth=0, random_state=seed).fit(task.X, task.labels)
        alone = content.outcome(task.test, task.test_labels).quality().micro_f1
    estimate = model.outcome().quality().micro_f1
    return [quality.macro_f1, quality.micro_f1, estimate, alone, error, seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=GRAPHS + TEXTS)
    parser.add_argument("--runs", type=int, help="fewer seeds or draws")
    settings = parser.parse_intermixed_args()
    print("| Set | Macro F1 | Micro F1 | Estimate | Own content | ECE | CPU s | Peak MiB so far |")
    for name in settings.sets:
        found = tasks(name, settings.data, settings.runs)
        runs = np.array([figures(task, seed, name not in TEXTS) for seed, task in found])
        macro, micro, estimate, alone = 100 * runs[:, :4].mean(axis=0)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"| {name} | {macro:.2f} | {micro:.2f} ± {100 * runs[:, 1].std():.2f} | {estimate:.1f} "
            f"| {alone:.1f} | {runs[:, 4].mean():.3f} | {runs[:, 5].mean():.1f} | {peak:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
