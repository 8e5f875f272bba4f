"""What a model said about entities whose labels are known and that it did not train on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hetnet.core.errors import InputError
from hetnet.core.frames import Tabular
from hetnet.core.matrices import enough_rows, row_chunks
from hetnet.core.registry import register
from hetnet.evaluate.measures import Quality, measure
from hetnet.graph import Labels


@register("outcome")
@dataclass(frozen=True, eq=False)
class Outcome(Tabular):
    """Scores and decisions beside the truth, from held-out folds or from a test set.

    Both are arrays, or `TopScores` if they have over 20 million cells. The outcomes that indexing,
    `parts` and `sample` give always hold arrays.
    """

    truth: Labels
    scores: Any
    assigned: Any
    # The figures of a special kind of problem, such as "mean_cost".
    extra: dict[str, float] = field(default_factory=dict)

    def __getitem__(self, rows: slice | np.ndarray) -> Outcome:
        return Outcome(self.truth[rows], self.scores[rows], self.assigned[rows])

    def quality(self, ks: Iterable[int] = (1, 3, 5)) -> Quality:
        if not len(self.truth):
            cure = "Label some entities, or give a test set."
            raise InputError("there is nothing to measure, as no entity has a label", cure=cure)
        return replace(measure(self.truth, self.assigned, self.scores, ks), extra=self.extra)

    def rows(self) -> list[dict[str, Any]]:
        """The table of its `quality`."""
        return measure(self.truth, self.assigned).rows()

    def _caption(self) -> str:
        return measure(self.truth, self.assigned)._caption()

    def parts(self) -> Iterator[Outcome]:
        """All entities in order, a few million cells at a time."""
        return (self[rows] for rows in row_chunks(self.truth.shape))

    def sample(self) -> Outcome:
        """Enough entities to fit a few numbers on; always the same ones."""
        return self[enough_rows(np.arange(len(self.truth)), len(self.truth.classes))]
