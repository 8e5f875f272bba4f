"""Relations in files. An engine reads Parquet and large tables itself; hetnet reads small ones."""

import csv
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlglot import exp

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.formats import Reading, ReadOptions, Source, Table, read_table
from hetnet.formats.cells import numbers_in
from hetnet.rules.joins import row
from hetnet.rules.relations import Loader, Tuples, encode
from hetnet.rules.scalars import Sql, Symbols, coalesce, double, when
from hetnet.rules.shapes import Kind, Schema

# Bytes. Tables up to this size are what people edit, and save in every way.
SMALL_TABLE = 4 << 20
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_SUFFIXES = (".parquet", ".xlsx", *_DELIMITERS)
_GUARDED = r"\A'+([\t\r]|\s*[=+@-])"
STRICT_FORM = "A large table must be UTF-8, with a header first and a cell for each column."


@dataclass(frozen=True)
class File:
    """A Parquet file or folder, or a table with a header.

    A column called `weight` holds the weights; the others are the arguments, in order.
    """

    path: str
    encoding: str | None = None
    skip_bad: bool = False

    @property
    def remote(self) -> bool:
        return "://" in self.path

    @property
    def delimiter(self) -> str | None:
        """None for Parquet."""
        return _DELIMITERS.get(Path(self.path).suffix.lower())

    @property
    def is_small_table(self) -> bool:
        path = Path(self.path)
        if self.remote or not path.is_file():
            return False
        is_workbook = path.suffix.lower() == ".xlsx"
        return is_workbook or bool(self.delimiter and path.stat().st_size <= SMALL_TABLE)

    def header(self) -> list[str]:
        """The column names of a table that an engine is to read."""
        try:
            with open(self.path, encoding="utf-8-sig", newline="") as stream:
                names = next(csv.reader(stream, delimiter=self.delimiter or ","), [])
        except (UnicodeDecodeError, csv.Error) as error:
            raise self.error("this is not UTF-8 text", STRICT_FORM) from error
        if not names:
            raise self.error("there is no header", STRICT_FORM)
        if len(names) == 1 and (";" in names[0] or "\t" in names[0]):
            raise self.error("the columns are not split by commas", "Save it as CSV UTF-8.")
        return [name.strip() for name in names]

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

    @property
    def positional(self) -> list[str]:
        return [f"f{index}" for index in range(len(self.names))]

    def select(self) -> exp.Select:
        """The columns c0, c1, ... and w. A cell that should hold a number and does not is NULL."""
        weight = double(1) if self.weight is None else self._number(self.weight)
        cells = [
            self._number(index) if self.kinds[index] == Kind.NUMBER else self._text(index)
            for index in self.arguments
        ]
        if not self.file.delimiter:
            return row(cells, weight)
        filled = (exp.not_(exp.column(name).is_(exp.null())) for name in self.positional)
        return row(cells, weight).where(exp.or_(*filled))

    def _number(self, index: int) -> Sql:
        cell = exp.column(f"f{index}")
        if self.kinds[index] == Kind.TEXT:
            number = Symbols().number(exp.Trim(this=exp.cast(cell, "TEXT")))
        else:
            number = exp.cast(cell, "DOUBLE")
        return when(exp.Abs(this=number.copy()) < double(float("inf")), number)

    def _text(self, index: int) -> Sql:
        text = coalesce(exp.cast(exp.column(f"f{index}"), "TEXT"), exp.Literal.string(""))
        if not self.file.delimiter:
            return text
        text = exp.Trim(this=text)
        guarded = exp.RegexpLike(this=text.copy(), expression=exp.Literal.string(_GUARDED))
        return when(guarded, exp.Substring(this=text.copy(), start=exp.Literal.number(2)), text)


def read_small_table(file: File) -> Loader:
    reading = Reading(ReadOptions(skip_bad=file.skip_bad))
    table = read_table(Source.at(file.path, file.encoding), reading, known=["weight"])
    layout = Layout(file, table.header, [Kind.TEXT] * len(table.header))
    columns = [encode(table.column(index)) for index in layout.arguments]
    if layout.weight is None:
        weights = np.ones(len(table.rows))
        if any(name in column.values for name in table.header for column in columns):
            notice(f"{file.path}: the first row, {', '.join(table.header)}, is taken as a header.")
    else:
        weights = np.array(_weights(table, layout.weight))
    return Loader(layout.schema, lambda: Tuples(columns, weights))


def split_files(paths: Iterable[Path], needed: Iterable[str]) -> tuple[dict[str, str], list[Path]]:
    """The files that are relations, by name, and the rest, which make a graph.

    Parquet is always a relation. A table is one if a needed predicate has its name, and a folder
    stands for its files if any of them is one.
    """
    needed = set(needed)

    def is_relation(path: Path) -> bool:
        return path.suffix.lower() in (_SUFFIXES if path.stem in needed else (".parquet",))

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


def _weights(table: Table, position: int) -> list[float]:
    cells = table.column(position)
    weights = numbers_in(cells, table.separator)
    for line, cell, weight in zip(table.lines, cells, weights, strict=True):
        if math.isnan(weight):
            cure = "Give each row a finite number there, written like 0.5."
            raise InputError(f"{cell!r} is not a weight", file=table.source, line=line, cure=cure)
    return weights
