"""Collection × score: what is usual in an entity's collections."""

from dataclasses import KW_ONLY
from functools import partial

import numpy as np
from scipy import sparse

from hetnet.augment.collection import Collections
from hetnet.augment.held_out import GroupMeans
from hetnet.augment.mixing import Dependency
from hetnet.core.matrices import divide, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, estimator
from hetnet.evaluate.score_tables import ScoreTable, mapped, stored
from hetnet.graph import Entities, Labels


@register("collection-scores")
@estimator
class CollectionScores(Dependency):
    """(1 − λ)·s(d,c) + λ·q(c), where q comes from the other training entities in d's collections.

    With the `source` "prior", q is the share of them that are in c. With "quality" it is the F1 of
    c among them, when each is assigned its best class by out-of-fold score or, in a multi-label
    task, all within half of that score. `by` and `file` are as for `CollectionTerms`.

    >>> from hetnet.classify import ContentClassifier
    >>> from hetnet.graph import GraphBuilder
    >>> builder = GraphBuilder()
    >>> for book, shelf in ["1x", "2y", "3x"]:
    ...     builder.link(builder.entity(book, "book"), "shelf", builder.entity(shelf))
    >>> task = builder.build().task(labels={"1": "art", "2": "law"})
    >>> model = ContentClassifier(augment=[CollectionScores("shelf", 0.3)])
    >>> model.fit(task.X, task.y).class_scores(task.unlabelled).tolist()
    [[0.3, 0.0]]
    """

    stores = ("collections_", "means_")
    objectives = ("score",)

    by: str | None = None
    strength: float | str = "learned"
    _: KW_ONLY
    source: str = "prior"
    file: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_choice("source", self.source, ("prior", "quality"))
        Collections(self.by, self.file, X)

    def _learn(self, values: ScoreTable, X: Entities, y: Labels) -> None:
        self.collections_, tallied = Collections(self.by, self.file, X), y.matrix
        if self.source == "quality":
            assigned = stored(mapped(partial(_likeliest, y.multilabel), values)).astype(float)
            tallied = sparse.hstack([2 * assigned * y.matrix, assigned + y.matrix], format="csr")
        self.means_ = GroupMeans(X, self.collections_.of(X), tallied)

    def _related(self, values: np.ndarray, X: Entities) -> np.ndarray:
        means = self.means_.of(X, self.collections_.of(X))
        return means if self.source == "prior" else divide(*np.hsplit(means, 2))


def _likeliest(several: bool, scores: np.ndarray) -> np.ndarray:
    near_best = 2 * scores >= scores.max(axis=1, keepdims=True)
    return (near_best if several else top_mask(scores, 1)) & (scores > 0)
