"""The default from the names of classes alone, and with two labels a class.

Each collection is labelled as a whole, and no test label reaches training: the two labels a class
come from the training part. Embeddings are slow, so they are tried on every fifth message.
"""

import re
import time
from pathlib import Path

import numpy as np
from command import data_folder
from sklearn.metrics import accuracy_score, f1_score

from hetnet import AutoClassifier, Embeddings, Entities, Task, read_classes
from hetnet.graph import Class
from hetnet.graph.classes import NO_CLASS
from hetnet_adapters.datasets import load_benchmark

DRAWS = 3
# The commonest single topics of Reuters' training part.
TOPICS = {
    "earn": "earnings",
    "acq": "mergers and acquisitions",
    "crude": "crude oil",
    "trade": "trade",
    "money-fx": "foreign exchange",
    "interest": "interest rates",
    "money-supply": "money supply",
    "ship": "shipping",
}
FIGURES = (
    *("accuracy", "macro F1", "accuracy of predict", "no class", "truly none", "certainty"),
    *("counts off by", "seconds"),
)


def messages(X: Entities) -> np.ndarray:
    """Subject and body: the other headers name people and places that give a group away."""
    found = []
    for text in X.texts("text"):
        head, _, body = text.partition("\n\n")
        subject = re.search(r"^Subject: (.*)", head, re.MULTILINE)
        found.append(f"{subject[1] if subject else ''}\n{body}".strip())
    return np.array(found, object)


def measured(task: Task, X: Entities, truth: np.ndarray, embeddings: str | None) -> list[float]:
    """The `FIGURES`. For an entity of a class that is not listed, no class is the right answer."""
    start = time.process_time()
    model = AutoClassifier(embeddings=embeddings).fit(task.X, task.y)
    predictions = model.classify(X)
    seconds = time.process_time() - start
    found = np.array([one.labels[0] if one.labels else NO_CLASS for one in predictions])
    fits = np.isin(truth, model.classes_)
    truth = np.where(fits, truth, NO_CLASS)
    shares = (
        accuracy_score(truth, found),
        f1_score(truth, found, labels=np.unique(truth), average="macro"),
        accuracy_score(truth[fits], model.predict(X)[fits]),
        np.mean(found == NO_CLASS),
        np.mean(~fits),
        predictions.certainty.mean(),
        sum(abs(np.mean(found == c) - np.mean(truth == c)) for c in {*found, *truth}) / 2,
    )
    return [*(100 * share for share in shares), seconds]


def report(name: str, runs: list[list[float]]) -> None:
    means = zip(FIGURES, np.mean(runs, axis=0), strict=True)
    print(f"{name}: {', '.join(f'{figure} {mean:.1f}' for figure, mean in means)}", flush=True)


def newsgroups(data: Path, embeddings: str | None, step: int) -> None:
    whole = load_benchmark("20news", data)
    classes = read_classes(data / "20news/class-names.csv")
    train, test, truth = messages(whole.X), messages(whole.test), whole.test_labels.for_sklearn()
    test, truth = test[::step], truth[::step]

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

    def partly(count: int, each: int, seed: int) -> list[float]:
        named = np.random.default_rng(seed).permutation(len(classes))[:count]
        return run(np.arange(len(test)), [classes[number] for number in named], each, seed)

    for each in (0, 2):
        how = f"{'embeddings' if embeddings else 'words'}, {each} labels a class, 1 in {step}"
        seeds, rows = range(DRAWS), np.arange(len(test))
        report(
            f"20news, {how}", [run(rows, classes, each, s) for s in seeds[: DRAWS if each else 1]]
        )
        if step == 1:
            report(f"20 classes, 20 to 1, {how}", [unequal(20, 1, each, s) for s in seeds])
            report(f"6 classes, 36 to 1, {how}", [unequal(6, 2, each, s) for s in seeds])
        for count in (10, 5):
            report(f"{count} of 20 named, {how}", [partly(count, each, s) for s in seeds])


def reuters(data: Path) -> None:
    whole = load_benchmark("reuters-115", data)
    pairs = zip(whole.test.texts(), whole.test_labels.sets(), strict=True)
    texts, truth = map(np.array, zip(*((x, y[0]) for x, y in pairs if len(y) == 1), strict=True))
    classes = [Class(id, (name,)) for id, name in TOPICS.items()]
    for name, rows, listed in (
        ("8 topics", np.isin(truth, list(TOPICS)), classes),
        ("all topics, 8 named", slice(None), classes),
        ("all topics, the 3rd to 8th named", slice(None), classes[2:]),
    ):
        task = Entities.from_texts(texts[rows].tolist(), "en").graph.task(classes=listed)
        report(f"Reuters, {name}", [measured(task, task.unlabelled, truth[rows], None)])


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
    reuters(folder)
    for model, step in ((None, 1), (None, 5), (Embeddings.model, 5)):
        newsgroups(folder, model, step)
