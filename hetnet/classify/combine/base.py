"""The contract of every combiner, and what it reads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from hetnet.classify.sources import Source
from hetnet.core.matrices import Matrix
from hetnet.decide import Decider, SCutFBR
from hetnet.evaluate.held_out import by_folds, inner_folds
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.features import View
from hetnet.graph import Entities, Labels
from hetnet.learners.base import Scale
from hetnet.results.explanation import Explanation


class SourceValues:
    """What each source says of the entities `X`, on demand.

    With `tables`, these are the held-out values of the training entities at `rows`.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        X: Entities,
        scale: Scale,
        tables: Callable[[int], ScoreTable] | None = None,
        rows: np.ndarray | None = None,
    ) -> None:
        self.sources, self.X, self.scale, self.tables = sources, X, scale, tables
        self.rows = np.arange(len(X)) if rows is None else rows
        # Whether any source that was read knows anything of each entity.
        self.known = np.full(len(X), tables is not None)
        self._vectors: dict[View, Matrix] = {}

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: np.ndarray | slice) -> SourceValues:
        return SourceValues(self.sources, self.X[rows], self.scale, self.tables, self.rows[rows])

    @property
    def classifiers(self) -> list[Any]:
        """The fitted classifiers among the sources."""
        return [source.model_ for source in self.sources if hasattr(source, "model_")]

    def of(self, source: int) -> np.ndarray:
        return self._all_of(source)[:, : self.sources[source].width_]

    def probabilities(self, multilabel: bool = False) -> list[np.ndarray]:
        """Each source's scores from 0 to 1, or zeros without evidence, for all of its classes."""
        tables = enumerate(self.sources)
        return [source.probabilities(self._all_of(n), multilabel) for n, source in tables]

    def stacked(self, tables: list[np.ndarray]) -> np.ndarray:
        """Entities by classes by sources, less the classes that only some of them score."""
        return np.stack([table[:, : self.sources[0].width_] for table in tables], axis=2)

    def _all_of(self, source: int) -> np.ndarray:
        if self.tables is not None:
            return self.tables(source)[self.rows]
        values, known = self.sources[source].read(self.X, self.scale, self._transform)
        self.known |= known
        return values

    def _transform(self, view: View) -> Matrix:
        if view not in self._vectors:
            # The sources of one view mostly stand together, so a large batch keeps only the last.
            self._vectors = {} if len(self.X) > 100 else self._vectors
            self._vectors[view] = view.rows_of(self.X)
        return self._vectors[view]


class Combiner(BaseEstimator):
    """Learns from the sources' held-out values how to join them."""

    # What it reads of a source.
    scale: Scale = "scores"
    # Whether `fit` reads any held-out values.
    learns = True
    # Whether its scores are calibrated probabilities.
    calibrated = False
    # Each source's part in the result.
    shares_: np.ndarray
    stores: ClassVar[Any] = ("shares_",)

    def check(self, names: list[str]) -> None:
        """Refuse settings that make no sense for sources of these names."""

    def prepare(self, X: Entities, labels: Labels) -> Labels:
        """Meet the task before any training, and return the labels for the sources to learn."""
        return labels

    def fit(self, values: SourceValues, labels: Labels) -> Self:
        raise NotImplementedError

    def combine(self, values: SourceValues) -> np.ndarray:
        """Entities by classes, none negative. A row of zeros means that there is no evidence."""
        raise NotImplementedError

    def explain(self, values: SourceValues, column: int) -> Explanation:
        """Of one entity's score from `combine`."""
        raise NotImplementedError

    def keep_used(self, sources: Sequence[Source]) -> list[Source]:
        """The sources that the fitted combiner needs from now on."""
        return list(sources)

    def held_out(self, values: SourceValues, labels: Labels, seed: Any) -> ScoreTable:
        """The training entities' scores, from combiners that were fitted on the other folds."""

        def scorer(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            fitted = clone(self).fit(values[train], labels[train])
            return lambda rows: fitted.combine(values[rows])

        return by_folds(labels.shape, inner_folds(labels, seed), scorer)

    def decider(self) -> Decider:
        """The multi-label thresholds that suit its scores."""
        return SCutFBR()
