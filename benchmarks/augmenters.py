"""What each augmenter does to Rocchio on a text set, and to an SVM on a graph set.

A cell is micro/macro F1: for the plain classifier, and then as the change from it. Strengths are
learned. A dash means that the set gives the augmenter nothing to work on.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from command import data_folder

from hetnet import ContentClassifier, Representation, Task, augment as a
from hetnet.classify import SVM, Rocchio
from hetnet_adapters.datasets import load_benchmark

LEARNERS = {"reuters-90": Rocchio(), "hgb-acm": SVM()}
VECTORS = "representation"
CITATIONS, AUTHORS = "cites|^cites", "author/^author"
TITLES = {"title": 0.7, "text": 0.3}

# Each row's augmenter for the text set and for the graph set.
ROWS = {
    "vectors: TermBoost, class names": (a.TermBoost(), None),
    "vectors: TermDependency, co-occurrence": (a.TermDependency(),) * 2,
    "vectors: DocumentBoost, by citations": (None, a.DocumentBoost(path="^cites", on=VECTORS)),
    "vectors: DocumentDependency, similarity": (a.DocumentDependency(on=VECTORS),) * 2,
    "vectors: DocumentDependency, citations": (None, a.DocumentDependency(CITATIONS, on=VECTORS)),
    "vectors: DocumentDependency, authors": (None, a.DocumentDependency(AUTHORS, on=VECTORS)),
    "vectors: ClassProfiles": (a.ClassProfiles(),) * 2,
    "vectors: CollectionTerms, by subject": (None, a.CollectionTerms("subject")),
    "vectors: FieldWeights, title 0.7": (a.FieldWeights(TITLES, on=VECTORS), None),
    "vectors: FieldWeights, learned": (a.FieldWeights("learned", on=VECTORS), None),
    "scores: TermScores": (a.TermScores(),) * 2,
    "scores: ClassTermBoost, class names": (a.ClassTermBoost(), None),
    "scores: DocumentBoost, by citations": (None, a.DocumentBoost(path="^cites")),
    "scores: DocumentDependency, similarity": (a.DocumentDependency(),) * 2,
    "scores: DocumentDependency, citations": (None, a.DocumentDependency(CITATIONS)),
    "scores: DocumentDependency, authors": (None, a.DocumentDependency(AUTHORS)),
    "scores: ClassBoost, rarity": (a.ClassBoost(),) * 2,
    "scores: ClassDependency, overlap": (a.ClassDependency("overlap"), None),
    "scores: ClassDependency, centroids": (a.ClassDependency("centroid"),) * 2,
    "scores: CollectionScores, prior": (None, a.CollectionScores("subject")),
    "scores: CollectionScores, quality": (None, a.CollectionScores("subject", source="quality")),
    "scores: FieldWeights, title 0.7": (a.FieldWeights(TITLES), None),
    "scores: FieldWeights, learned": (a.FieldWeights("learned"), None),
    "scores: Mixture, learned priors": (
        a.Mixture([a.Unchanged(), a.ClassTermBoost(), a.TermScores(1)]),
        a.Mixture(
            [a.Unchanged(), a.CollectionScores("subject", 1), a.CollectionScores("author", 1)]
        ),
    ),
}


@cache
def task_of(name: str, data: Path) -> Task:
    return load_benchmark(name, data)


def measure(name: str, augment: list[a.Augmenter], data: Path) -> np.ndarray:
    """Micro and macro F1, cross-validated on the training labels and then on the test set."""
    task = task_of(name, data)
    model = ContentClassifier(LEARNERS[name], Representation("ltc"), augment=augment)
    model.fit(task.X, task.labels)
    found = model.outcome().quality(), model.outcome(task.test, task.test_labels).quality()
    return 100 * np.array([[quality.micro_f1, quality.macro_f1] for quality in found])


def show(name: str, cells: list[str]) -> None:
    print("| " + " | ".join([name, *cells]) + " |", flush=True)


def main() -> None:
    data = data_folder(__doc__)
    with ProcessPoolExecutor(2) as pool:
        plain = [pool.submit(measure, name, [], data) for name in LEARNERS]
        runs = {
            row: [
                None if augmenter is None else pool.submit(measure, name, [augmenter], data)
                for name, augmenter in zip(LEARNERS, augmenters, strict=True)
            ]
            for row, augmenters in ROWS.items()
        }
        show("Augmenter", [f"{name}, {part}" for name in LEARNERS for part in ("folds", "test")])
        show("---", ["---"] * 4)
        show("none", [f"{micro:.1f}/{macro:.1f}" for run in plain for micro, macro in run.result()])
        for row, pair in runs.items():
            cells = []
            for run, before in zip(pair, plain, strict=True):
                changes = [] if run is None else run.result() - before.result()
                cells += [f"{micro:+.1f}/{macro:+.1f}" for micro, macro in changes] or ["-", "-"]
            show(row, cells)


if __name__ == "__main__":
    main()
