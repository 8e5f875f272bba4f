"""The default from the names of classes alone, and with two labels a class.

Each collection is labelled as a whole, and no test label reaches training: the two labels a class
come from the training part. The first run embeds 7,600 messages, which takes minutes.
"""

import re
import time
from pathlib import Path

import numpy as np
from command import data_folder
from sklearn.metrics import accuracy_score, f1_score

from hetnet import AutoClassifier, Embeddings, Entities, Task, read_classes
from hetnet.graph import Class
from hetnet_adapters.datasets import load_benchmark

DRAWS = 3


def messages(X: Entities) -> np.ndarray:
    """Subject and body: the other headers name people and places that give a group away."""
    found = []
    for text in X.texts("text"):
        head, _, body = text.partition("\n\n")
        subject = re.search(r"^Subject: (.*)", head, re.MULTILINE)
        found.append(f"{subject[1] if subject else ''}\n{body}".strip())
    return np.array(found, object)


def measured(task: Task, X: Entities, truth: np.ndarray, embeddings: str | None) -> list[float]:
    """Accuracy, macro F1, the share of entities that the class sizes misplace, and CPU seconds."""
    start = time.process_time()
    found = AutoClassifier(embeddings=embeddings).fit(task.X, task.y).predict(X)
    seconds = time.process_time() - start
    off = sum(abs(np.mean(found == c) - np.mean(truth == c)) for c in {*found, *truth}) / 2
    shares = accuracy_score(truth, found), f1_score(truth, found, average="macro"), off
    return [*(100 * share for share in shares), seconds]


def report(name: str, runs: list[list[float]]) -> None:
    figures = "accuracy {:.1f}, macro F1 {:.1f}, sizes off by {:.1f}, {:.1f} s"
    print(f"{name}: {figures.format(*np.mean(runs, axis=0))}", flush=True)


def newsgroups(data: Path, embeddings: str | None) -> None:
    whole = load_benchmark("20news", data)
    classes = read_classes(data / "20news/class-names.csv")
    train, test, truth = messages(whole.X), messages(whole.test), whole.test_labels.for_sklearn()

    def run(rows: np.ndarray, listed: list[Class], each: int, seed: int) -> list[float]:
        order = np.random.default_rng(seed).permutation(len(train))
        known = np.concatenate([order[whole.y[order] == c.id][:each] for c in listed])
        graph = Entities.from_texts([*train[known], *test[rows]], "en").graph
        labels = {str(row): label for row, label in enumerate(whole.y[known].tolist())}
        task = graph.task("document", classes=listed, labels=labels or None)
        return measured(task, task.unlabelled, truth[rows], embeddings)

    def unequal(count: int, power: float, each: int, seed: int) -> list[float]:
        """The class of rank r keeps the share r^−power of its messages."""
        rng = np.random.default_rng(seed)
        listed = [classes[number] for number in rng.permutation(len(classes))[:count]]
        groups = [rng.permutation(np.flatnonzero(truth == c.id)) for c in listed]
        kept = [rows[: round(len(rows) / rank**power)] for rank, rows in enumerate(groups, 1)]
        return run(np.concatenate(kept), listed, each, seed)

    for each in (0, 2):
        how = f"{'embeddings' if embeddings else 'words'}, {each} labels a class"
        seeds, rows = range(DRAWS), np.arange(len(test))
        report(
            f"20news, {how}", [run(rows, classes, each, s) for s in seeds[: DRAWS if each else 1]]
        )
        report(f"20 classes, 20 to 1, {how}", [unequal(20, 1, each, s) for s in seeds])
        report(f"6 classes, 36 to 1, {how}", [unequal(6, 2, each, s) for s in seeds])


def acm(data: Path) -> None:
    whole = load_benchmark("hgb-acm", data)
    for name, hidden in (("with links", ()), ("without links", list(whole.graph.relations))):
        task = whole.graph.task("paper", classes=whole.classes, hide=hidden)
        assert not len(task.X)
        X = task.X.select(whole.test.index)
        report(f"HGB ACM, {name}", [measured(task, X, whole.test_labels.for_sklearn(), None)])


if __name__ == "__main__":
    folder = data_folder(__doc__)
    acm(folder)
    for model in (None, Embeddings.model):
        newsgroups(folder, model)
