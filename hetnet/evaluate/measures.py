"""Precision, recall and F1 of decisions, and the measures at k of rankings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.frames import Tabular
from hetnet.core.matrices import Matrix, best_columns, divide, row_chunks, row_sums
from hetnet.evaluate.score_tables import ScoreTable, TopScores, columns, stored
from hetnet.graph import Labels

METRICS = ("micro", "macro")
_NONE, _SECONDARY, _PRIMARY = range(3)
_PAIRS = {
    "primary_secondary_f1": (_PRIMARY, _SECONDARY),
    "primary_none_f1": (_PRIMARY, _NONE),
    "secondary_none_f1": (_SECONDARY, _NONE),
}


@dataclass(frozen=True)
class ClassQuality:
    precision: float
    recall: float
    f1: float
    support: int
    assigned: int


@dataclass(frozen=True)
class Quality(Tabular):
    """Measures from 0 to 1. Macro means are over the classes that occur or are assigned."""

    entities: int
    micro_f1: float
    macro_f1: float
    micro_precision: float
    micro_recall: float
    macro_precision: float
    macro_recall: float
    # The share of entities whose labels are exactly right.
    accuracy: float
    per_class: dict[str, ClassQuality]
    # Such as "f1@5" and "ndcg@5", if scores were given.
    at_k: dict[str, float] = field(default_factory=dict)
    # "micro" and "macro", if scores were given.
    break_even: dict[str, float] = field(default_factory=dict)
    # The figures of a special kind of problem, such as "mean_cost".
    extra: dict[str, float] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "extra"} | self.extra

    def rows(self) -> list[dict[str, Any]]:
        """The table: a row per class."""
        return [{"label": label} | asdict(own) for label, own in self.per_class.items()]

    def _caption(self) -> str:
        return (
            f"{self.entities:,} entities: accuracy {self.accuracy:.3f}, "
            f"micro F1 {self.micro_f1:.3f}, macro F1 {self.macro_f1:.3f}"
        )


def f1(hits: Any, assigned: Any, true: Any) -> np.ndarray:
    return divide(2 * hits, assigned + true)


def f1_of_counts(hits: np.ndarray, assigned: np.ndarray, true: np.ndarray, metric: str) -> Any:
    """From counts by class, which is the last axis."""
    if metric == "micro":
        return f1(hits.sum(-1), assigned.sum(-1), true.sum(-1))
    return divide(f1(hits, assigned, true).sum(-1), np.count_nonzero(assigned + true, -1))


def best_by_f1(
    choices: Iterable[Any], decide: Callable[[Any], Matrix], truth: Labels, metric: str
) -> Any:
    """The first of the choices whose decisions have the best micro or macro F1."""

    def quality(choice: Any) -> float:
        assigned = stored(decide(choice))
        hits = (truth.matrix.astype(bool) * assigned).sum(axis=0)
        return f1_of_counts(hits, assigned.sum(axis=0), truth.sizes, metric)

    return max(choices, key=quality)


def measure(
    truth: Labels, assigned: Matrix, scores: ScoreTable | None = None, ks: Iterable[int] = (1, 3, 5)
) -> Quality:
    """The quality of decisions, and of scores if given. Both have the columns of `truth`.

    >>> measure(Labels.of(["a", "a", "b"]), np.array([[1, 0], [0, 1], [0, 1]])).macro_recall
    0.75
    """
    chosen = stored(assigned).astype(np.int64)
    right = chosen * truth.matrix.astype(np.int64)
    hits, given, true = right.sum(axis=0), chosen.sum(axis=0), truth.sizes
    precision, recall, class_f1 = divide(hits, given), divide(hits, true), f1(hits, given, true)
    used = np.flatnonzero(given + true)
    per_class = {
        str(truth.classes[c]): ClassQuality(
            float(precision[c]), float(recall[c]), float(class_f1[c]), int(true[c]), int(given[c])
        )
        for c in used
    }
    exact = 2 * row_sums(right) == row_sums(chosen) + row_sums(truth.matrix)
    return Quality(
        entities=len(truth),
        micro_f1=float(f1_of_counts(hits, given, true, "micro")),
        macro_f1=float(f1_of_counts(hits, given, true, "macro")),
        micro_precision=float(divide(hits.sum(), given.sum())),
        micro_recall=float(divide(hits.sum(), true.sum())),
        macro_precision=float(divide(precision.sum(), len(used))),
        macro_recall=float(divide(recall.sum(), len(used))),
        accuracy=float(exact.mean()),
        per_class=per_class,
        at_k={} if scores is None else measures_at_k(truth, scores, ks),
        break_even={} if scores is None else break_even(truth, scores),
    )


def break_even(truth: Labels, scores: ScoreTable) -> dict[str, float]:
    """Precision where it equals recall: over all scores ("micro"), and by class ("macro").

    That is where as many labels are assigned as are true. Tied scores share the last places.

    >>> break_even(Labels.of([["a"], ["a"], []]), np.array([[0.9], [0.2], [0.5]]))["micro"]
    0.5
    """
    pairs = zip(columns(truth.matrix), columns(scores), truth.sizes, strict=True)
    by_class = [_precision_at_size(true, column, size) for true, column, size in pairs if size]
    if not by_class:
        return {"micro": 0.0, "macro": 0.0}
    if isinstance(scores, TopScores):
        cells = scores.cells.tocoo()
        true, values = truth.matrix[cells.coords], cells.data
    else:
        true, values = truth.dense().ravel(), scores.ravel()
    micro = _precision_at_size(true, values, min(truth.matrix.nnz, len(values)))
    return {"micro": micro, "macro": float(np.mean(by_class))}


def _precision_at_size(truth: np.ndarray, scores: np.ndarray, size: int) -> float:
    last = np.partition(scores, -size)[-size]
    above = truth[scores > last]
    return float((above.sum() + (size - len(above)) * truth[scores == last].mean()) / size)


def measures_at_k(truth: Labels, scores: ScoreTable, ks: Iterable[int]) -> dict[str, float]:
    """Precision, recall, F1 and nDCG of each entity's k best classes, averaged over entities."""
    ks = list(ks)
    relevant = np.vstack(
        [
            np.take_along_axis(truth[rows].dense(), best_columns(scores[rows], max(ks)), axis=1)
            for rows in row_chunks(truth.shape)
        ]
    )
    true = row_sums(truth.matrix).astype(int)
    found: dict[str, np.ndarray] = {}
    for k in ks:
        top = relevant[:, :k]
        hits, width = top.sum(axis=1), top.shape[1]
        discount = 1 / np.log2(np.arange(width) + 2)
        ideal = np.r_[0, discount.cumsum()][np.minimum(true, width)]
        found |= {
            f"precision@{k}": hits / width,
            f"recall@{k}": divide(hits, true),
            f"f1@{k}": f1(hits, width, true),
            f"ndcg@{k}": divide(top @ discount, ideal),
        }
    return {name: float(values.mean()) for name, values in found.items()}


def preferential_f1(
    truth: Matrix, given: Matrix, weights: Sequence[float] = (0.25, 0.5, 0.25)
) -> dict[str, float]:
    """An F1 for each pair of tiers, and their weighted mean. Cells hold 2, 1 or 0 for none.

    A pair's F1 is that of its higher tier, over the cells where truth and decision are both
    in the pair. The weights are for primary-secondary, primary-none and secondary-none.

    >>> preferential_f1(np.array([[2, 1, 0]]), np.array([[2, 0, 0]]))["preferential_f1"]
    0.75
    """
    cells = sparse.csr_array(3 * truth + given, dtype=int)
    table = np.bincount(cells.data, minlength=9).reshape(3, 3)
    parts = {}
    for name, (high, low) in _PAIRS.items():
        hits = table[high, high]
        parts[name] = float(f1(hits, hits + table[low, high], hits + table[high, low]))
    return {"preferential_f1": float(np.average(list(parts.values()), weights=weights))} | parts
