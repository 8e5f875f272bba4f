"""What a classifier shows to its augmenters."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from hetnet.components import register
from hetnet.graph import Entities, Path
from hetnet.graph.joining import with_only_text
from hetnet.represent.context import Objective

if TYPE_CHECKING:
    from hetnet.classify.base import Classifier


@register("score-context")
@dataclass(frozen=True, eq=False, repr=False)
class ScoreContext:
    """A classifier's scores before any augmenter; out-of-fold for its training entities."""

    model: Classifier
    held_out: np.ndarray
    objective: Objective = "score"

    @property
    def columns(self) -> list[str]:
        return self.model.labels_.classes.astype(str).tolist()

    def values(self, X: Entities) -> np.ndarray:
        rows = self.model.training_.rows_by_entity(X.graph)[X.index]
        scores = self.held_out[rows]
        if (rows < 0).any():
            scores[rows < 0] = self.model._scores(X[rows < 0])
        return scores

    def fields(self, X: Entities) -> dict[str, np.ndarray]:
        return {
            field.name: self.model._scores(with_only_text(X, field.name, self.model.training_))
            for field in X.graph.fields_of("text")
        }


@register("link-context")
@dataclass(frozen=True, eq=False)
class LinkContext:
    """A relational classifier's vectors: the weights of the entities that its paths reach."""

    paths: list[Path]
    columns: list[str]
    objective: Objective = "representation"

    def values(self, X: Entities) -> sparse.csr_array:
        return sum(self.fields(X).values(), sparse.csr_array((len(X), len(self.columns))))

    def fields(self, X: Entities) -> dict[str, sparse.csr_array]:
        walks = {str(path): path.walk(X.graph, X.index) for path in self.paths}
        for walk in walks.values():
            # The columns stay those of the training graph.
            walk.resize((len(X), len(self.columns)))
        return walks
