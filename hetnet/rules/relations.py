"""The relations that a program is given: in memory, or in Parquet and CSV files."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path

import numpy as np
from sqlglot import exp

from hetnet.errors import InputError
from hetnet.files import PathLike
from hetnet.rules.joins import row
from hetnet.rules.scalars import Sql, Symbols, coalesce, double, when
from hetnet.rules.shapes import Kind, Schema
from hetnet.rules.syntax import number_text

SUFFIXES = (".parquet", ".csv", ".tsv")
_GUARDED = r"\A'+([\t\r]|\s*[=+@-])"


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`: no Python object is made for a row."""

    codes: np.ndarray
    values: Sequence[str] | np.ndarray


@dataclass(frozen=True)
class Tuples:
    columns: Sequence[Column]
    weights: np.ndarray


@dataclass(frozen=True)
class Relation:
    """A relation in memory. `load` is called only if the program needs the tuples."""

    schema: Schema
    load: Callable[[], Tuples]

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[Sequence[object]],
        weights: Iterable[float] | None = None,
        columns: Sequence[str] | None = None,
    ) -> "Relation":
        """Tuples of strings and numbers. Without rows, `columns` tells how many arguments it has.

        >>> Relation.from_rows([("matt", "art")]).schema.columns
        ('arg1', 'arg2')
        """
        rows = list(rows)
        if columns is None and not rows:
            raise InputError("a relation has no rows", cure="Name its `columns`.")
        names = tuple(columns if columns is not None else _numbered(len(rows[0])))
        given = np.ones(len(rows)) if weights is None else np.array(list(weights), dtype=float)
        if any(isinstance(each, str) or len(each) != len(names) for each in rows):
            raise InputError(f"each row of this relation must be a tuple of {len(names)} values")
        if len(given) != len(rows) or not np.isfinite(given).all():
            raise InputError("a relation needs one finite weight for each row")
        cells = [[each[index] for each in rows] for index in range(len(names))]
        numeric = [rows and all(isinstance(cell, Real) for cell in column) for column in cells]
        kinds = tuple(Kind.NUMERAL if is_numeric else Kind.TEXT for is_numeric in numeric)
        tuples = Tuples([encode(map(as_text, column)) for column in cells], given)
        return cls(Schema(names, kinds), lambda: tuples)

    @classmethod
    def of_text(cls, columns: Sequence[str], load: Callable[[], Tuples]) -> "Relation":
        return cls(Schema(tuple(columns), (Kind.TEXT,) * len(columns)), load)


@dataclass(frozen=True)
class File:
    """A Parquet file or folder, or a CSV or TSV file with a header, which the engine reads itself.

    A column called `weight` holds the weights; the others are the arguments, in order.
    """

    path: str

    @property
    def remote(self) -> bool:
        return "://" in self.path

    @property
    def delimiter(self) -> str | None:
        """None for Parquet."""
        return {".csv": ",", ".tsv": "\t"}.get(Path(self.path).suffix.lower())

    def header(self) -> list[str]:
        try:
            with open(self.path, encoding="utf-8-sig", newline="") as stream:
                names = next(csv.reader(stream, delimiter=self.delimiter or ","), [])
        except (UnicodeDecodeError, csv.Error) as error:
            raise self.error("this is not UTF-8 text", "Save it as CSV UTF-8.") from error
        if not names:
            raise self.error("there is no header", "Start with a row of column names.")
        if len(names) == 1 and (";" in names[0] or "\t" in names[0]):
            raise self.error("the columns are not split by commas", "Save it as CSV UTF-8.")
        return names

    def error(self, problem: str, cure: str = "") -> InputError:
        return InputError(problem, file=self.path, cure=cure)


@dataclass(frozen=True)
class Layout:
    """The columns of a file. Engines name them by position: f0, f1, ..."""

    file: File
    names: Sequence[str]
    kinds: Sequence[Kind]

    @property
    def weight(self) -> int | None:
        lowered = [name.strip().lower() for name in self.names]
        return lowered.index("weight") if "weight" in lowered else None

    @property
    def arguments(self) -> list[int]:
        return [index for index in range(len(self.names)) if index != self.weight]

    @property
    def schema(self) -> Schema:
        names = tuple(self.names[index] for index in self.arguments)
        return Schema(names, tuple(self.kinds[index] for index in self.arguments))

    def select(self) -> exp.Select:
        """The columns c0, c1, ... and w. A cell that should hold a number and does not is NULL."""
        weight = double(1) if self.weight is None else self._number(self.weight)
        cells = [
            self._number(index) if self.kinds[index] == Kind.NUMBER else self._text(index)
            for index in self.arguments
        ]
        return row(cells, weight)

    def _number(self, index: int) -> Sql:
        cell = exp.column(f"f{index}")
        if self.kinds[index] == Kind.TEXT:
            return Symbols().number(exp.Trim(this=exp.cast(cell, "TEXT")))
        number = exp.cast(cell, "DOUBLE")
        return when(exp.Abs(this=number.copy()) < double(float("inf")), number)

    def _text(self, index: int) -> Sql:
        text = coalesce(exp.cast(exp.column(f"f{index}"), "TEXT"), exp.Literal.string(""))
        if not self.file.delimiter:
            return text
        guarded = exp.RegexpLike(this=text.copy(), expression=exp.Literal.string(_GUARDED))
        return when(guarded, exp.Substring(this=text.copy(), start=exp.Literal.number(2)), text)


Source = Relation | File


def as_source(value: Source | PathLike | Iterable[Sequence[object]]) -> Source:
    """A relation from what a caller has: a path, rows, or a dict from rows to weights."""
    if isinstance(value, Relation | File):
        return value
    if isinstance(value, str) or not isinstance(value, Iterable):
        return File(str(value))
    return Relation.from_rows(value, value.values() if isinstance(value, dict) else None)


def split_files(paths: Iterable[Path], needed: Iterable[str]) -> tuple[dict[str, str], list[Path]]:
    """The files that are relations, by name, and the rest, which make a graph.

    Parquet is always a relation. A CSV or TSV file is one if a needed predicate has its name,
    and a folder stands for its files if any of them is one.
    """
    needed = set(needed)

    def is_relation(path: Path) -> bool:
        return path.suffix.lower() in (SUFFIXES if path.stem in needed else (".parquet",))

    tables: dict[str, str] = {}
    rest = []
    for path in paths:
        inside = sorted(path.iterdir()) if path.is_dir() else []
        found = [each for each in inside if is_relation(each)]
        is_whole = is_relation(path) and (path.stem in needed or not found)
        if not found and not is_whole:
            rest.append(path)
        for each in [path] if is_whole else found:
            if tables.setdefault(each.stem, str(each)) != str(each):
                cure = "Rename one, or name it with --relation NAME=PATH."
                raise InputError(f"{tables[each.stem]} is also {each.stem}", file=each, cure=cure)
    return tables, rest


def encode(texts: Iterable[str]) -> Column:
    positions: dict[str, int] = {}
    codes = [positions.setdefault(text, len(positions)) for text in texts]
    return Column(np.array(codes, dtype=np.int32), list(positions))


def as_text(value: object) -> str:
    """A value as the rules see it: 2020.0 is 2020."""
    fractional = isinstance(value, Real) and not isinstance(value, Integral)
    return number_text(float(value)) if fractional else str(value)  # type: ignore[arg-type]


def _numbered(count: int) -> list[str]:
    return [f"arg{index + 1}" for index in range(count)]
