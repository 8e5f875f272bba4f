"""Votes of the labelled entities that an entity is linked to."""

from typing import Self

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, dense, divide, row_counts, row_sums, scale_rows
from hetnet.core.registry import register
from hetnet.evaluate.score_tables import ScoreTable, in_chunks
from hetnet.graph import Labels
from hetnet.learners.linear import LinearLearner, single
from hetnet.learners.ridge import without_rounding


@register("label-votes")
class LabelVotes(LinearLearner):
    """For vectors over the training entities: their labels, less what chance would give.

    The n entities that a vector reaches have n/(n + 1) of a vote in all.

    >>> links, labels = np.array([[0, 1.0, 0], [1, 0, 0], [0, 0, 0]]), Labels.of(["a", "a", "b"])
    >>> LabelVotes().fit_held_out(links, labels).tolist()
    [[0.25, -0.25], [0.25, -0.25], [0.0, 0.0]]
    """

    stores = ("voters_",)
    takes_any_matrix = True

    def fit(self, vectors: Matrix, labels: Labels) -> Self:
        if vectors.shape[1] != len(labels):
            problem = "LabelVotes needs a column for each training entity"
            raise InputError(problem, cure="Use it with the view LabelledNeighbours.")
        self.weights_, self.drift_ = labels.matrix, -labels.prior.astype(np.float32)
        self.bias_, self.multilabel_ = np.zeros(labels.shape[1], np.float32), labels.multilabel
        self.voters_ = labels.weights
        return self

    def fit_held_out(self, vectors: Matrix, labels: Labels) -> ScoreTable | None:
        self.fit(vectors, labels)
        shares, sizes = self._inputs(vectors), labels.sizes.astype(np.float32)
        totals = row_sums(shares) / np.float32(max(1, len(labels) - 1))

        def held_out(rows: slice) -> np.ndarray:
            # Chance is the prior among the other entities.
            chance = (sizes - labels.matrix[rows].toarray()) * totals[rows, None]
            return without_rounding(dense(shares[rows] @ labels.matrix) - chance)

        return in_chunks(labels.shape, held_out) if labels.weights is None else None

    def from_margins(self, margins: np.ndarray) -> np.ndarray:
        assert self.drift_ is not None
        return np.clip(margins - self.drift_, 0, 1)

    def _inputs(self, vectors: Matrix) -> Matrix:
        if self.voters_ is not None:
            vectors = sparse.csr_array(scale_rows(vectors.T, self.voters_).T)
        return vote_shares(single(vectors))


def vote_shares(reach: Matrix) -> Matrix:
    found = row_counts(reach)
    return scale_rows(reach, divide(found / (found + 1), row_sums(reach)).astype(np.float32))
