"""Learning curves of active learning, beside labels drawn at random.

python benchmarks/review_active.py DATA reuters-90 --strategies random uncertainty
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hetnet.classify import Classifier
from hetnet.evaluate import hold_out
from hetnet.graph import Task
from hetnet.models import make_model
from hetnet.review import next_batch
from hetnet.review.active import STRATEGIES, cold_start
from hetnet_adapters.datasets import load_benchmark


def curve(
    task: Task, strategy: str, options: argparse.Namespace, seed: int
) -> Iterator[Classifier]:
    """The model at each size to report. The training labels stand in for a person."""

    def trained(rows: np.ndarray) -> Classifier:
        return make_model(options.model, seed).fit(task.X[rows], task.labels[rows])

    if strategy == "random":
        order = np.random.default_rng(seed).permutation(len(task.X))
        yield from (trained(order[:size]) for size in [*options.sizes, 2 * max(options.sizes)])
        return
    rows = cold_start(task.X, options.batch, seed)
    while True:
        model = trained(rows)
        if len(rows) in options.sizes:
            yield model
        if len(rows) >= max(options.sizes):
            return
        rest = np.setdiff1d(np.arange(len(task.X)), rows)
        rows = np.r_[rows, rest[next_batch(model, task.X[rest], options.batch, strategy, seed)]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("name")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--strategies", nargs="+", default=["random", *STRATEGIES])
    parser.add_argument("--batch", type=int, default=50)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 300, 500])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--validation", action="store_true", help="test on a part of training")
    options = parser.parse_args()

    task = load_benchmark(options.name, options.data)
    if options.validation:
        pool, test = hold_out(task.labels, 0.3)
        tested = {"test": task.X[test], "test_labels": task.labels[test]}
        task = replace(task, X=task.X[pool], labels=task.labels[pool], **tested)
    print(f"{options.name}, {options.model}: labels: micro/macro F1")
    for strategy in options.strategies:
        for seed in options.seeds:
            start, cells = time.process_time(), []
            for model in curve(task, strategy, options, seed):
                found = model.outcome(task.test, task.test_labels).quality()
                cells.append(
                    f"{len(model.training_)}: {100 * found.micro_f1:.1f}/{100 * found.macro_f1:.1f}"
                )
            seconds = time.process_time() - start
            print(
                f"{strategy}, seed {seed} | {' | '.join(cells)} | {seconds:.0f} s CPU", flush=True
            )


if __name__ == "__main__":
    main()
