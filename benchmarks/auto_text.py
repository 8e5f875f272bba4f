"""AutoClassifier's time on plain text beside scikit-learn's tf-idf and LinearSVC.

Both go from raw strings to decisions on the test set, in turn, three times.
"""

import time
from collections.abc import Callable

import numpy as np
from auto_quality import uncached
from command import data_folder
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from hetnet import AutoClassifier, Task
from hetnet_adapters.datasets import load_benchmark


def timed(run: Callable[[], np.ndarray]) -> tuple[float, float, np.ndarray]:
    cpu, wall = time.process_time(), time.perf_counter()
    result = run()
    return time.process_time() - cpu, time.perf_counter() - wall, result


def compare(name: str, task: Task) -> None:
    train, test, truth = task.X.texts(), task.test.texts(), task.test_labels.for_sklearn()

    def peer() -> np.ndarray:
        machine = OneVsRestClassifier(LinearSVC()) if task.multilabel else LinearSVC()
        pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), machine)
        return pipeline.fit(train, task.y).predict(test)

    def auto() -> np.ndarray:
        fresh = uncached(task)
        return AutoClassifier().fit(fresh.X, fresh.y).predict(fresh.test)

    rounds = [[timed(peer), timed(auto)] for _ in range(3)]
    for who, runs in zip(("scikit-learn", "auto"), zip(*rounds, strict=True), strict=True):
        cpu, wall = np.median([run[:2] for run in runs], axis=0)
        macro, micro = (f1_score(truth, runs[0][2], average=a) for a in ("macro", "micro"))
        print(f"{name}, {who}: F1 {macro:.2%}/{micro:.2%}, {cpu:.1f} s CPU, {wall:.1f} s wall")
    print(f"{name}, CPU ratio: {np.median([ours[0] / theirs[0] for theirs, ours in rounds]):.2f}")


if __name__ == "__main__":
    data = data_folder(__doc__)
    for name in ("reuters-90", "20news"):
        compare(name, load_benchmark(name, data))
