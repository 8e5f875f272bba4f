"""Relations in memory."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from hetnet.core.errors import InputError
from hetnet.rules.shapes import Kind, Schema
from hetnet.rules.syntax import number_text


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`: no Python object is made for a row."""

    codes: np.ndarray
    values: Sequence[str] | np.ndarray


@dataclass(frozen=True)
class Tuples:
    columns: Sequence[Column]
    weights: np.ndarray


@dataclass(eq=False, repr=False)
class Loader:
    """A relation whose tuples are computed only if a program needs them."""

    schema: Schema
    load: Callable[[], Tuples]

    @staticmethod
    def of_text(columns: Sequence[str], load: Callable[[], Tuples]) -> "Loader":
        return Loader(Schema(tuple(columns), (Kind.TEXT,) * len(columns)), load)


class Relation(Loader):
    """Rows of strings and numbers, each with a weight. None is the empty text.

    `columns` names the arguments, which a relation without rows needs.

    >>> Relation([("matt", "art")], weights=[0.5], columns=["Student", "Degree"])
    <Relation (Student, Degree)>
    """

    def __init__(
        self,
        rows: Iterable[Sequence[object]],
        weights: Iterable[float] | None = None,
        columns: Sequence[str] | None = None,
    ) -> None:
        rows = list(rows)
        if not all(isinstance(each, tuple | list | np.ndarray) for each in rows):
            raise InputError("a row of a relation is a tuple", cure="Write one value as (value,).")
        if columns is None and not rows:
            raise InputError("a relation has no rows", cure="Name its `columns`.")
        names = tuple(columns if columns is not None else numbered(len(rows[0])))
        given = np.ones(len(rows)) if weights is None else np.array(list(weights), dtype=float)
        if any(len(each) != len(names) for each in rows):
            raise InputError(f"each row of this relation must have {len(names)} values")
        if len(given) != len(rows) or not np.isfinite(given).all():
            raise InputError("a relation needs one finite weight for each row")
        cells = [[each[index] for each in rows] for index in range(len(names))]
        numeric = [rows and all(map(_is_number, column)) for column in cells]
        kinds = tuple(Kind.NUMERAL if is_numeric else Kind.TEXT for is_numeric in numeric)
        encoded = [encode(map(_as_text, column)) for column in cells]
        super().__init__(Schema(names, kinds), partial(Tuples, encoded, given))

    def __repr__(self) -> str:
        return f"<Relation ({', '.join(self.schema.columns)})>"


@dataclass(frozen=True)
class OfConstants:
    """A relation that is made from the constants of the program that reads it."""

    make: Callable[[Sequence[str]], Loader]


# By name: a path, rows, a dict from rows to weights, or one of the classes above.
Relations = dict[str, Any]


def encode(texts: Iterable[str]) -> Column:
    positions: dict[str, int] = {}
    codes = [positions.setdefault(text, len(positions)) for text in texts]
    return Column(np.array(codes, dtype=np.int32), list(positions))


def numbered(count: int) -> list[str]:
    return [f"arg{index + 1}" for index in range(count)]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _as_text(value: object) -> str:
    """A value as the rules see it, and as a file would give it: 2020.0 is 2020."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, Real) and not isinstance(value, Integral):
        return "" if np.isnan(float(value)) else number_text(float(value))
    return "" if value is None else str(value)
