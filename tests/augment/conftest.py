from dataclasses import dataclass

import numpy as np
import pytest

from hetnet.features import Representation
from hetnet.features.context import Context, fit_augmenters
from hetnet.graph import GraphBuilder, Labels

# Title, abstract, venue, year, downloads. The last two papers have no label.
PAPERS = {
    "p1": ("cat cat", "fur", "zoo", 2001, 4),
    "p2": ("cat", "fur milk", "zoo", 2001, 9),
    "p3": ("dog", "bone", "zoo", 2002, None),
    "p4": ("dog", "bone fur", "farm", 2002, 0),
    "p5": ("milk", "bone", "zoo", 2002, None),
    "p6": ("yak", "", None, None, None),
}
LABELS = {"p1": "cat", "p2": "cat", "p3": "dog", "p4": "dog"}
SCORES = np.array([[0.8, 0.2], [0.4, 0.6], [0.3, 0.7], [0.1, 0.9], [0.5, 0.5], [0.6, 0.4]])


@dataclass
class GivenScores(Context):
    by_entity: np.ndarray
    objective = "score"

    def values(self, X):
        return self.by_entity[X.index]

    def fields(self, X):
        return {"title": self.values(X), "abstract": self.values(X)[:, ::-1]}


class Papers:
    """Six papers, few enough to work every augmenter out on paper."""

    def __init__(self):
        builder = GraphBuilder("en")
        for id, (title, abstract, venue, year, downloads) in PAPERS.items():
            paper = builder.entity(id, "paper")
            builder.text(paper, "title", title)
            if abstract:
                builder.text(paper, "abstract", abstract)
                builder.link(paper, "venue", builder.entity(venue))
                builder.attribute(paper, "year", year, "id")
            if downloads is not None:
                builder.attribute(paper, "downloads", downloads, "id")
        for citing, cited, weight in [("p5", "p1", 3), ("p5", "p3", 1), ("p2", "p1", 1)]:
            builder.link(builder.entity(citing), "cites", builder.entity(cited), weight)
        self.task = builder.build().task("paper", labels=LABELS)
        self.all = self.task.X.select(self.task.X.graph.entities(ids=PAPERS).index)

    def vectors(self, *augmenters, X=None, normalise=False):
        """Augmented counts: for each paper, by word."""
        representation = Representation("count", augment=augmenters, normalise=normalise)
        rows = representation.fit(self.task.X, self.task.y).transform(X or self.all).toarray()
        words = representation.words_
        return [{t: w for t, w in zip(words, row, strict=True) if w} for row in rows]

    def scores(self, *augmenters, y=None, given=SCORES):
        """`given`, augmented: a row per paper and a column per class."""
        context = GivenScores(np.zeros((len(self.all.graph), given.shape[1])))
        context.by_entity[self.all.index] = given
        X, labels = self.task.X, Labels.of(self.task.y if y is None else y)
        (fitted,) = fit_augmenters(augmenters, context, context.values(X), X, labels)
        return fitted.transform(given.copy(), self.all)


@pytest.fixture(scope="session")
def papers():
    return Papers()


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding, newline="")
        return str(tmp_path / name)

    return write
