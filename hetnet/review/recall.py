"""How many members of a class the model misses, and how many checks would find them.

Accuracy hides a rare class: where one record in forty is relevant, finding none scores 0.975.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hetnet.core.matrices import Matrix, divide, row_sums, scale_rows
from hetnet.graph import Class
from hetnet.graph.classes import NO_CLASS
from hetnet.results import Predictions

# A class with this share of the labels makes any other rare, and the point of the task.
_DOMINANT = 0.8
# Among many classes, smaller ones than this are left to chance.
_LEAST_MEMBERS, _LEAST_RARE_MEMBERS = 10, 2
_MOST_CLASSES = 10
# The share of missing labels that the scores give no hint of.
_UNHINTED = 0.1


@dataclass(frozen=True, eq=False)
class ClassRecall:
    """A class's expected `members`, and those still `unfound` after each number of checks.

    The true number unfound may be `doubt` times larger or smaller. At worst the share `unlike` of
    the members is like no known one, and lies anywhere in the queue.
    """

    label: Class
    members: float
    unfound: np.ndarray
    doubt: float
    unlike: float
    is_rare: bool

    def wanted(self, target: float) -> float:
        """The share to find: the target of a rare class, and half of any other."""
        return target if self.is_rare else min(target, 0.5)

    def checks_for(self, target: float) -> tuple[int, int, int]:
        """Expected, fewest and most."""
        share, found = self.wanted(target), self.members - self.unfound
        anywhere = self.unlike * self.members * np.linspace(1, 0, len(found))
        expected, fewest, most = (
            int(np.r_[(found >= share * (found + unfound))[:-1], True].argmax())
            for unfound in (
                self.unfound,
                self.unfound / self.doubt,
                self.unfound * self.doubt + anywhere,
            )
        )
        return expected, fewest, most

    @property
    def is_mostly_unfound(self) -> bool:
        return bool(self.unfound[0] > self.members / 2)


class MissingLabels:
    """Which classes an entity's missing labels are: its next best ones, as far as the folds agree.

    `missed` has each class's misses in the folds, and `expected` each held-out entity's expected
    number of missing labels.
    """

    def __init__(
        self,
        predictions: Predictions,
        held_out: Predictions,
        missed: np.ndarray,
        expected: np.ndarray,
    ) -> None:
        self._predictions, self._missed = predictions, missed
        self._sizes = sizes = held_out.model.labels_.sizes
        self._is_rare = (sizes.max() >= _DOMINANT * sizes.sum()) & (sizes < sizes.max())
        self._usual = divide(missed + 0.5 * (sizes > 0), missed.sum() + 0.5 * (sizes > 0).sum())
        foreseen = self._by_class(_next_best(held_out), expected)
        self._scale = (missed + 1) / (foreseen + 1)
        # By columns, as each plan reads some.
        self._next_best = _next_best(predictions).tocsc()
        self._unhinted = 1 - row_sums(self._next_best)
        self._assigned = predictions.assigned.astype(float)
        self._counts = row_sums(self._assigned)

    def recalls(
        self,
        rows: np.ndarray,
        extra: np.ndarray,
        missing: np.ndarray,
        confirmed: Mapping[str, int],
        z: float,
    ) -> tuple[ClassRecall, ...]:
        """The classes that a plan must look after, the worst found first.

        `rows` are the unchecked entities in order, with their expected `extra` and `missing`
        labels. `confirmed` counts the members that checks have found, by class.
        """

        def of_all(values: np.ndarray) -> np.ndarray:
            """Far quicker than putting a sparse table in the order of the rows."""
            return np.bincount(rows, values, len(self._counts))

        classes, unhinted = self._predictions.classes, missing * self._unhinted[rows]
        found = of_all(1 - divide(extra, self._counts[rows])) @ self._assigned
        found += [confirmed.get(label.id, 0) for label in classes]
        unfound = self._scale * self._by_class(self._next_best, of_all(missing))
        members = found + unfound
        counts = np.where(
            self._is_rare,
            members >= _LEAST_RARE_MEMBERS,
            (members >= _LEAST_MEMBERS) & (unfound > found),
        )
        # It is never assigned, so all of its members would seem to be missed.
        counts &= [label.id != NO_CLASS for label in classes]
        worst = sorted(np.flatnonzero(counts), key=lambda c: found[c] / members[c])
        recalls = []
        for c in worst[:_MOST_CLASSES]:
            hinted = self._next_best[:, [c]].toarray().ravel()[rows]
            each = missing * hinted + unhinted * self._usual[c]
            doubt = np.exp(z * np.sqrt(1 / (self._missed[c] + 1) + 1 / (unfound[c] + 1)))
            curve = self._scale[c] * remaining(each)
            unlike, is_rare = 1 / (self._sizes[c] + 1), bool(self._is_rare[c])
            recalls.append(ClassRecall(classes[c], members[c], curve, doubt, unlike, is_rare))
        return tuple(recalls)

    def _by_class(self, next_best: Matrix, missing: np.ndarray) -> np.ndarray:
        hinted = missing @ next_best
        return hinted + (missing.sum() - hinted.sum()) * self._usual


def remaining(values: np.ndarray) -> np.ndarray:
    """The sum without the first n values, for every n."""
    return np.r_[values[::-1].cumsum()[::-1], 0]


def _next_best(predictions: Predictions) -> sparse.csr_array:
    """The scores of the classes that were not assigned, as shares of what is missing."""
    others = (predictions.scores - predictions.scores * predictions.assigned).astype(float)
    return scale_rows(others, divide(1 - _UNHINTED, row_sums(others)))
