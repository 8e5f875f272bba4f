"""Whether certainty tells the entities of classes that training never saw from the others.

python benchmarks/unfamiliar.py DATA 20news cora

Each draw takes a quarter of the classes out of training. Plain texts are also taken out of the
model's graph, so that it first meets the test texts when it labels them.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from hetnet import AutoClassifier, Task
from hetnet.graph import Entities
from hetnet.graph.classes import Classes
from hetnet_adapters.datasets import BENCHMARKS, load_benchmark

COLUMNS = (
    *("Largest probability", "Certainty", "Least gain", "Certainty, one by one"),
    *("Right", "Mean largest probability", "Mean certainty", "Time, together ÷ one by one"),
)


def figures(task: Task, seed: int) -> list[float]:
    classes, truth = task.labels.classes, task.test_labels.for_sklearn()
    unseen = np.random.default_rng(seed).choice(classes, round(len(classes) / 4), replace=False)
    kept, test = ~np.isin(task.y, unseen), task.test
    X = replace(task.X[kept], classes=Classes())
    if not task.graph.relations:
        X, test = (Entities.from_texts(part.texts(), task.graph.language) for part in (X, test))
    model = AutoClassifier(random_state=seed).fit(X, task.y[kept])
    found, seconds = [], []
    model.classify(X[:1])
    for together in (False, True):
        # A copy of the graph, so that the second run gains no time from the first.
        fresh = test if task.graph.relations else replace(test, graph=replace(test.graph))
        start = time.process_time()
        found.append(model.classify(fresh, together=together))
        seconds.append(time.process_time() - start)
    largest, known = model.predict_proba(test).max(axis=1), ~np.isin(truth, unseen)
    alone, certainty = (predictions.certainty for predictions in found)
    plain, ours, single = (roc_auc_score(known, values) for values in (largest, certainty, alone))
    means = (model.predict(test) == truth).mean(), largest.mean(), certainty.mean()
    return [*(100 * np.r_[plain, ours, ours - plain, single, means]), seconds[1] / seconds[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("names", nargs="+", help="sets with a single label")
    parser.add_argument("--draws", type=int, default=5)
    options = parser.parse_args()
    print("| Set | " + " | ".join(COLUMNS) + " |")
    for name in options.names:
        fixed = None if BENCHMARKS[name].labelled else load_benchmark(name, options.data)
        runs = np.array(
            [
                figures(fixed or load_benchmark(name, options.data, seed=seed), seed)
                for seed in range(options.draws)
            ]
        )
        cells = runs.mean(axis=0)
        cells[2] = runs[:, 2].min()
        print(f"| {name} | " + " | ".join(f"{cell:.2f}" for cell in cells) + " |", flush=True)


if __name__ == "__main__":
    main()
