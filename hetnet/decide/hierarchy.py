"""Classes with parents, and decisions that fall back on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Self

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.decide.base import Decider
from hetnet.evaluate.score_tables import ScoreTable, in_chunks, mapped, stored
from hetnet.graph import Labels


@register("hierarchy")
@dataclass(frozen=True, eq=False)
class Hierarchy:
    """`steps[c, a]` is how far the ancestor a lies above the class c.

    >>> tree = Hierarchy.of(["cat", "dog", "pet"], {"cat": ["pet"], "dog": ["pet"]})
    >>> tree.summed(np.array([[0.5, 0.25, 0.0]])).tolist()
    [[0.5, 0.25, 0.75]]
    """

    steps: sparse.csr_array

    @classmethod
    def of(cls, classes: Sequence[str], parents: Mapping[str, Sequence[str]]) -> Hierarchy:
        """`classes` must hold every ancestor of each of them."""
        column = {label: place for place, label in enumerate(classes)}
        found: dict[str, dict[int, int]] = {}
        try:
            order = list(TopologicalSorter({c: parents.get(c, ()) for c in classes}).static_order())
        except CycleError as error:
            problem = f"the hierarchy goes round in a circle: {', '.join(error.args[1])}"
            raise InputError(problem, cure="Remove one of those links.") from error
        for label in order:
            above: dict[int, int] = {}
            for parent in parents.get(label, ()):
                for ancestor, distance in [(column[parent], 0), *found[parent].items()]:
                    above[ancestor] = min(distance + 1, above.get(ancestor, len(classes)))
            found[label] = above
        cells = [(column[label], *pair) for label in order for pair in found[label].items()]
        rows, columns, distances = np.array(cells, int).reshape(-1, 3).T
        return cls(sparse.csr_array((distances, (rows, columns)), shape=(len(classes),) * 2))

    @property
    def ancestors(self) -> sparse.csr_array:
        return self.steps.sign().astype(float)

    def closed(self, labels: Labels) -> Labels:
        """With all the ancestors of each label. Columns past the hierarchy's stay as they are."""
        above = self.ancestors
        above.resize((len(labels.classes),) * 2)
        matrix = (labels.matrix + labels.matrix @ above).sign().astype(np.float32)
        return Labels(matrix, labels.classes, True)

    def summed(self, scores: np.ndarray) -> np.ndarray:
        """Each class's score plus those of all its descendants."""
        return scores + scores @ self.ancestors

    def unsummed(self, totals: np.ndarray) -> np.ndarray:
        """The reverse of `summed`."""
        own, term, above = totals, totals, self.ancestors
        # No chain of ancestors is endless, so this series stops.
        while (term := -term @ above).any():
            own = own + term
        return own.round(12)

    def raised(self, scores: np.ndarray) -> np.ndarray:
        """Each class's score, or that of a descendant if it is higher."""
        below, result = self.steps.T.tocsr(), scores.copy()
        for parent in np.flatnonzero(np.diff(below.indptr)):
            descendants = below.indices[slice(*below.indptr[parent : parent + 2])]
            result[:, parent] = np.maximum(scores[:, parent], scores[:, descendants].max(axis=1))
        return result

    def confident_ancestor(self, scores: np.ndarray, column: int, level: float) -> int | None:
        """The nearest ancestor whose score reaches `level`; of several, the best."""
        cells = slice(*self.steps.indptr[column : column + 2])
        above, distances = self.steps.indices[cells], self.steps.data[cells]
        order = above[np.lexsort((-scores[above], distances))]
        return next((int(ancestor) for ancestor in order if scores[ancestor] >= level), None)


@register("fall-back")
@estimator
class FallBack(Decider):
    """Decides as `inner` does; where no class so chosen is confident, takes ancestors that are.

    A `HierarchicalClassifier` makes this decider. With `summed`, the scores hold those of their
    descendants. With `close`, a class brings all its ancestors along.
    """

    stores = ("known_",)

    inner: Decider
    hierarchy: Hierarchy
    level: float | None
    _: KW_ONLY
    summed: bool = False
    close: bool = False

    @property
    def needs_batch(self) -> bool:
        return self.inner.needs_batch

    def fit(self, scores: ScoreTable, labels: Labels) -> Self:
        self.known_ = labels.sizes > 0
        self.inner.fit(mapped(self._own, scores), labels)
        return self

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return self._adjusted(self.inner.decide(self._own(scores)), scores)

    def decide_all(self, scores: ScoreTable) -> ScoreTable:
        chosen = self.inner.decide_all(mapped(self._own, scores))
        return in_chunks(scores.shape, lambda rows: self._adjusted(chosen[rows], scores[rows]))

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        own = self._own(scores)
        # Each class keeps the distance from its threshold that its own score has.
        return self.inner.thresholds(own) + scores - own

    def measures(self, truth: Labels, assigned: ScoreTable) -> dict[str, float]:
        """F1 once truth and decisions both have their ancestors, which credits a right parent."""
        given = Labels(stored(assigned).astype(np.float32), truth.classes, True)
        true, chosen = (self.hierarchy.closed(labels).matrix for labels in (truth, given))
        quality = 2 * (true * chosen).nnz / max(1, true.nnz + chosen.nnz)
        return {"hierarchical_f1": quality} | self.inner.measures(truth, assigned)

    def _own(self, scores: np.ndarray) -> np.ndarray:
        return (self.hierarchy.unsummed(scores) if self.summed else scores) * self.known_

    def _adjusted(self, chosen: np.ndarray, scores: np.ndarray) -> np.ndarray:
        assigned = chosen & self.known_
        if self.level is not None:
            unsure = ~(assigned & (scores >= self.level)).any(axis=1)
            for row in np.flatnonzero(unsure):
                self._fall_back(scores[row], assigned[row], self.level)
        return self.hierarchy.summed(assigned.astype(float)) > 0 if self.close else assigned

    def _fall_back(self, scores: np.ndarray, assigned: np.ndarray, level: float) -> None:
        chosen = np.flatnonzero(assigned) if assigned.any() else [(scores * self.known_).argmax()]
        for column in chosen:
            ancestor = self.hierarchy.confident_ancestor(scores, int(column), level)
            if ancestor is not None:
                assigned[column], assigned[ancestor] = False, True
