"""How fast checking entities in an order removes errors: ER, NER and ENER."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hetnet.core.matrices import divide, row_sums
from hetnet.core.settings import check_choice, check_number
from hetnet.evaluate.measures import METRICS, f1
from hetnet.evaluate.outcome import Outcome
from hetnet.evaluate.score_tables import stored


@dataclass(frozen=True)
class Mistakes:
    """An outcome's cells as sparse matrices: right, assigned in error, and missed."""

    hits: sparse.csr_array
    extra: sparse.csr_array
    missed: sparse.csr_array

    @classmethod
    def of(cls, outcome: Outcome) -> "Mistakes":
        truth = outcome.truth.matrix.astype(np.int32)
        assigned = stored(outcome.assigned).astype(np.int32)
        hits = truth * assigned
        return cls(hits, assigned - hits, truth - hits)

    def by_entity(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return row_sums(self.hits), row_sums(self.extra), row_sums(self.missed)

    def by_class(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return row_sums(self.hits.T), row_sums(self.extra.T), row_sums(self.missed.T)

    @property
    def wrong(self) -> np.ndarray:
        """Whether each entity has any mistake."""
        return row_sums(self.extra + self.missed) > 0

    @property
    def class_f1(self) -> np.ndarray:
        return _f1(*self.by_class())

    @property
    def entity_f1(self) -> np.ndarray:
        """An entity that rightly has no label scores 1."""
        return np.where(self.wrong, _f1(*self.by_entity()), 1)


@dataclass(frozen=True)
class ErrorReduction:
    """`f1[n]` is the F1 once the n least certain entities are corrected.

    >>> from hetnet.graph import Labels
    >>> assigned = np.array([[1, 0], [1, 0], [1, 0], [0, 1]], bool)
    >>> outcome = Outcome(Labels.of(["a", "b", "a", "b"]), assigned * 1.0, assigned)
    >>> reduction = ErrorReduction.of(outcome, np.array([0.9, 0.2, 0.1, 0.8]))
    >>> reduction.f1.tolist(), reduction.ner.tolist()
    ([0.75, 0.75, 1.0, 1.0, 1.0], [0.0, -0.25, 0.5, 0.25, 0.0])
    """

    f1: np.ndarray

    @classmethod
    def of(
        cls, outcome: Outcome | Mistakes, certainty: np.ndarray, metric: str = "micro"
    ) -> "ErrorReduction":
        """Among entities of equal certainty, the gain is spread evenly."""
        check_choice("metric", metric, METRICS)
        mistakes = outcome if isinstance(outcome, Mistakes) else Mistakes.of(outcome)
        order = np.argsort(certainty, kind="stable")
        curve = (_micro_curve if metric == "micro" else _macro_curve)(mistakes, order)
        ends = np.r_[0, np.flatnonzero(np.diff(certainty[order])) + 1, len(order)]
        return cls(np.interp(np.arange(len(curve)), ends, curve[ends]))

    def after(self, share: float) -> float:
        """The F1 with this share of the entities checked."""
        check_number("the share", share, 0, 1)
        return float(self.f1[round(share * (len(self.f1) - 1))])

    @property
    def er(self) -> np.ndarray:
        """The share of the error, 1 − F1, that is gone."""
        return divide(self.f1 - self.f1[0], 1 - self.f1[0])

    @property
    def ner(self) -> np.ndarray:
        """ER less what a random order gives. Without any error there is nothing to gain."""
        return (self.er - np.linspace(0, 1, len(self.f1))) * (self.f1[0] < 1)

    def ener(self, share: float = 0.1) -> float:
        """The NER to expect of a person who stops at random, on average after this share."""
        check_number("the share", share, 0, 1)
        total = len(self.f1) - 1
        going_on = 1 - 1 / max(1.0, share * total)
        stops = going_on ** np.arange(total)
        stops[:-1] *= 1 - going_on
        return float(stops @ self.ner[1:])


def _f1(hits: np.ndarray, extra: np.ndarray, missed: np.ndarray) -> np.ndarray:
    return f1(hits, hits + extra, hits + missed)


def _micro_curve(mistakes: Mistakes, order: np.ndarray) -> np.ndarray:
    hits, extra, missed = mistakes.by_entity()
    removed, added = np.r_[0, extra[order].cumsum()], np.r_[0, missed[order].cumsum()]
    return _f1(hits.sum() + added, removed[-1] - removed, added[-1] - added)


def _macro_curve(mistakes: Mistakes, order: np.ndarray) -> np.ndarray:
    """As in `measure`, a class counts while it occurs or is assigned."""
    hits, extra, missed = mistakes.by_class()
    sums, counts = np.zeros((2, len(order) + 1))
    sums[0], counts[0] = mistakes.class_f1.sum(), np.count_nonzero(hits + extra + missed)
    signed = (mistakes.missed - mistakes.extra)[order].tocsc()
    signed.sort_indices()
    for c in np.flatnonzero(extra + missed):
        cells = slice(*signed.indptr[c : c + 2])
        steps, signs = signed.indices[cells] + 1, np.r_[0, signed.data[cells]]
        added, removed = (signs > 0).cumsum(), (signs < 0).cumsum()
        sums[steps] += np.diff(_f1(hits[c] + added, extra[c] - removed, missed[c] - added))
        counts[steps[-1]] -= hits[c] + missed[c] == 0
    return divide(sums.cumsum(), counts.cumsum())
