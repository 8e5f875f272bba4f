"""Labels in the one form that classifiers work with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError
from hetnet.core.frames import is_frame, plain_values
from hetnet.core.matrices import indicator, row_sums
from hetnet.core.registry import register
from hetnet.graph.keys import id_key
from hetnet.graph.measurements import check_are_classes


class LabelRow(NamedTuple):
    """One row of a table of labels, with its place for messages. An empty label is no label."""

    entity: str
    label: str = ""
    file: str | None = None
    line: int | None = None
    # The name that the table shows beside the id, where hetnet wrote the table.
    name: str = ""
    # Whether the row has a flag for each class, and none of them is set.
    unflagged: bool = False
    # The column that dates the entity and its value there, if the task's time names one.
    date: tuple[str, str] | None = None


@register("labels")
@dataclass(frozen=True, eq=False)
class Labels:
    """A sparse 0/1 matrix of entities by `classes`. A class may have no member.

    >>> labels = Labels.of([["a"], ["a", "b"]])
    >>> labels.multilabel, labels.sizes.tolist(), labels[[1]].sets()
    (True, [2, 1], [['a', 'b']])
    """

    matrix: sparse.csr_array
    classes: np.ndarray
    multilabel: bool
    # How much each entity counts in training, if not all the same.
    weights: np.ndarray | None = None
    # Each entity's date, if the task has a time. Splits then follow the dates.
    times: np.ndarray | None = None

    @classmethod
    def none(cls, size: int) -> Labels:
        return cls(sparse.csr_array((size, 0), dtype=np.float32), np.array([]), True)

    @classmethod
    def of(cls, y: Any, class_ids: Sequence[str] = ()) -> Labels:
        """From a class per entity, a set of classes per entity, or an indicator matrix.

        The columns of a matrix are the first of `class_ids`, or are numbered. Numbers that
        look like measurements are refused, unless `class_ids` has them.
        """
        if isinstance(y, Labels):
            return y
        if y is None:
            raise InputError("there are no labels", cure="Pass y.")
        if is_frame(y) and len(y.columns) > 1 and not len(class_ids):
            names = list(getattr(y, "column_names", y.columns))
            class_ids = names if len(set(names)) == len(names) else ()
        if _is_indicator(y):
            matrix = sparse.csr_array(y if sparse.issparse(y) else np.asarray(y), dtype=np.float32)
            if not np.isin(matrix.data, (0, 1)).all():
                raise InputError("a matrix of labels may hold only 0 and 1")
            width = matrix.shape[1]
            classes = class_ids[:width] if len(class_ids) >= width else range(width)
            rows, columns = matrix.nonzero()
            return cls(indicator(rows, columns, matrix.shape), np.array(classes), True)
        # As NumPy's own, dates and durations are classes to scikit-learn too.
        is_time = isinstance(dtype := getattr(y, "dtype", None), np.dtype) and dtype.kind in "Mm"
        is_array = is_time or len(getattr(y, "shape", ())) == 2
        items = list(np.asarray(y).ravel() if is_array else plain_values(y))
        if any(is_collection(item) for item in items):
            return cls.from_sets([item if is_collection(item) else [item] for item in items], True)
        labels = cls.from_sets([[item] for item in items], False)
        known = set(map(id_key, class_ids)) if labels.classes.dtype.kind in "iuf" else None
        if known is not None and known.isdisjoint(map(id_key, labels.classes)):
            check_are_classes(labels.classes, len(items), "pass them as text: y.astype(str)")
        return labels

    @classmethod
    def from_sets(cls, sets: Sequence[Iterable[Any]], multilabel: bool) -> Labels:
        rows = [row for row, labels in enumerate(sets) for _ in labels]
        flat = [label for labels in sets for label in labels]
        if any(map(is_absent, flat)):
            raise InputError("a label is None or NaN", cure="Leave unlabelled entities out of fit.")
        classes, columns = np.unique(np.array(flat), return_inverse=True)
        return cls(indicator(rows, columns, (len(sets), len(classes))), classes, multilabel)

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __getitem__(self, rows: Any) -> Labels:
        rows = rows[0] if isinstance(rows, tuple) else rows
        rows = np.arange(len(self))[rows]
        weights, times = (None if own is None else own[rows] for own in (self.weights, self.times))
        return Labels(self.matrix[rows], self.classes, self.multilabel, weights, times)

    @property
    def is_timed(self) -> bool:
        """Whether some entities are known to be later than others."""
        return self.times is not None and bool((self.times != self.times[:1]).any())

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @property
    def sizes(self) -> np.ndarray:
        """The number of entities in each class."""
        return np.bincount(self.matrix.indices, minlength=len(self.classes))

    @property
    def prior(self) -> np.ndarray:
        """The share of entities in each class."""
        if self.weights is not None:
            return self.weights @ self.matrix / self.weights.sum()
        return self.sizes / max(1, len(self))

    @property
    def codes(self) -> np.ndarray:
        """Each entity's first class, as a column."""
        # SciPy's argmax goes through the rows in Python.
        codes, width = np.full(len(self), self.shape[1]), self.shape[1]
        np.minimum.at(codes, *self.matrix.nonzero())
        return np.where(codes < width, codes, 0)

    @property
    def all_labelled(self) -> bool:
        return bool(row_sums(self.matrix).all())

    def repeated_rows(self) -> np.ndarray:
        """Each row as often as its weight says, for what cannot take weights."""
        weights = np.ones(len(self)) if self.weights is None else self.weights
        if (weights % 1).any() or weights.mean() > 20:
            weights = weights / max(weights.min(), weights.mean() / 20)
        return np.repeat(
            np.arange(len(self)), np.diff(np.r_[0, weights.cumsum().round()]).astype(int)
        )

    def dense(self) -> np.ndarray:
        return self.matrix.astype(bool).toarray()

    def sets(self) -> list[list[Any]]:
        flat, bounds = self.classes[self.matrix.indices].tolist(), self.matrix.indptr.tolist()
        return [flat[start:end] for start, end in pairwise(bounds)]

    def for_sklearn(self) -> np.ndarray:
        """An array of classes, or an indicator matrix."""
        return self.dense().astype(np.int8) if self.multilabel else self.classes[self.codes]

    def over(self, classes: Iterable[Any]) -> Labels:
        """The same labels with `classes` as the first columns; any others follow."""
        # In one array all are text if any is, so that 7 and "7" get one column.
        both = np.array([*classes, *self.classes.tolist()]).tolist()
        order, own = list(dict.fromkeys(both)), both[len(both) - len(self.classes) :]
        position = {label: column for column, label in enumerate(order)}
        moved = np.array([position[label] for label in own], np.int32)
        rows, columns = self.matrix.nonzero()
        matrix = indicator(rows, moved[columns], (len(self), len(order)))
        return Labels(matrix, np.array(order), self.multilabel, self.weights, self.times)


def check_row_each(entities: Sized, labels: Labels) -> None:
    if len(labels) != len(entities):
        problem = f"there are {len(entities):,} entities but {len(labels):,} rows of labels"
        raise InputError(problem)


def checked_weights(given: Any, count: int) -> np.ndarray:
    weights = np.asarray(given, float)
    if weights.shape != (count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("sample_weight is wrong", cure="Give each entity a number from 0.")
    return weights


def is_absent(value: Any) -> bool:
    """None, NaN, or the NA of pandas, which is neither equal nor unequal to itself."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def is_collection(item: Any) -> bool:
    return isinstance(item, list | tuple | set | frozenset | np.ndarray)


def _is_indicator(y: Any) -> bool:
    if len(getattr(y, "shape", ())) == 2:
        return y.shape[1] > 1 or sparse.issparse(y)
    if not isinstance(y, list | tuple) or not all(isinstance(row, list | tuple) for row in y):
        return False
    widths = {len(row) for row in y}
    return len(widths) == 1 and widths.pop() > 1 and all(v in (0, 1) for row in y for v in row)
