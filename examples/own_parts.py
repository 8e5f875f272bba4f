"""An augmenter and a classifier of your own, each improving the default on real data.

    python examples/own_parts.py FOLDER [SEED]

The folder holds `20news/20news-bydate.tar.gz` (20 Newsgroups) and
`node-classification/minesweeper.npz` (Platonov et al., 2023). The seed draws the labelled entities,
and the figures are measured on the others.
"""

import re
import sys
import tarfile
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import hetnet


@hetnet.register("thread-words")
class ThreadWords(hetnet.RepresentationAugmenter):
    """Adds to a message the mean words of all messages with its subject line, labelled or not."""

    def transform(self, values, X):
        everyone = X.select(np.arange(len(X.graph)))
        lines = [re.search(r"(?im)^Subject:(?: *re:)* *(.*)", text) for text in everyone.texts()]
        subjects = [line[1].lower() if line else f"\n{n}" for n, line in enumerate(lines)]
        _, thread, sizes = np.unique(subjects, return_inverse=True, return_counts=True)
        means = sparse.csr_array((1 / sizes[thread], (thread, everyone.index)))
        return values + means[thread[X.index]] @ self.context_.values(everyone)


@hetnet.register("mine-counts")
class MineCounts(hetnet.Classifier):
    """Knows the game: it moves the odds of mines until they add up to the counts that are shown."""

    def _fit(self, X, labels):
        self.cells_, self.mines_ = X.index, labels.codes

    def _scores(self, X):
        links = X.graph.relation("link").matrix
        links, everyone = links + links.T, X.select(np.arange(len(X.graph)))
        # The features flag a hidden count, the counts 0 to 4, and any higher one.
        flags = everyone.features("given", 7).toarray()[:, 1:6]
        shown, counts = flags.any(axis=1), flags.argmax(axis=1)
        odds = np.full(len(everyone), logit(self.mines_.mean()))
        for _ in range(200):
            chances = expit(odds)
            chances[self.cells_] = self.mines_
            odds += 0.15 * links @ (shown * (counts - links @ chances))
        return expit(np.c_[-odds, odds])[X.index]


def newsgroups(folder, seed):
    """The accuracy in five groups about computers, from ten labels for each."""
    with tarfile.open(folder / "20news/20news-bydate.tar.gz") as archive:
        files = (f for f in archive if f.isfile() and "train/comp." in f.name)
        pairs = [(archive.extractfile(f).read().decode("latin-1"), f.name) for f in files]
    X = hetnet.Entities.from_texts([text for text, _ in pairs], "en")
    y = np.array([name.split("/")[1] for _, name in pairs])
    X, new, y, truth = train_test_split(X, y, train_size=50, stratify=y, random_state=seed)
    for name, augment in [("the default", []), ("with ThreadWords", [ThreadWords()])]:
        model = hetnet.AutoClassifier(augment=augment).fit(X, y)
        print(f"20 Newsgroups, {name}: accuracy {model.score(new, truth):.3f}")


def minesweeper(folder, seed):
    """How well the mines are ranked, when one cell in twenty is labelled."""
    data = np.load(folder / "node-classification/minesweeper.npz")
    builder, y = hetnet.GraphBuilder(), data["node_labels"]
    cells = np.array([builder.entity(str(number), "cell") for number in range(len(y))])
    builder.features("given", cells, data["node_features"])
    builder.links(cells[data["edges"][:, 0]], "link", cells[data["edges"][:, 1]])
    X = builder.build().entities("cell")
    X, new, y, truth = train_test_split(X, y, train_size=0.05, random_state=seed)
    for name, more in [("the default", []), ("with MineCounts", [MineCounts()])]:
        model = hetnet.AutoClassifier(sources=["auto", *more]).fit(X, y)
        print(
            f"Minesweeper, {name}: AUC {roc_auc_score(truth, model.predict_proba(new)[:, 1]):.3f}"
        )
    print(model.summary())


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for experiment in (newsgroups, minesweeper):
        experiment(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
