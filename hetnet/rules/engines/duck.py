"""DuckDB, in this process. Text is stored as integer codes, which join and sort much faster."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlglot import exp

from hetnet.rules.engines import duck_files
from hetnet.rules.engines.base import Engine, Workspace
from hetnet.rules.engines.duck_database import Database
from hetnet.rules.joins import all_of, row, table
from hetnet.rules.relation_files import File, Layout
from hetnet.rules.relations import Tuples
from hetnet.rules.scalars import Sql, Symbols
from hetnet.rules.shapes import Kind
from hetnet.rules.sql import append

Axes = Sequence[Sequence[str] | np.ndarray]
# No table of a program starts with an underscore.
_SYMBOLS = "_symbols"
_TEXT, _CODE = exp.column("text"), exp.column("code")


@dataclass(kw_only=True)
class DuckDB(Engine):
    """The default engine. Past `memory`, such as "4g", it spills to the temporary folder.

    `threads` defaults to all cores.
    """

    memory: str | None = None
    threads: int | None = None

    def _open(self) -> Workspace:
        return _DuckWorkspace(self.memory, self.threads)


class _DuckWorkspace(Database):
    def describe(self, file: File) -> Layout:
        return duck_files.describe(self, file)

    def load(self, inputs: Mapping[str, Tuples | Layout], constants: Iterable[str]) -> Symbols:
        constants = list(constants)
        arrays = [each for each in inputs.values() if isinstance(each, Tuples)]
        axes = {id(column.values): column.values for each in arrays for column in each.columns}
        layouts = {f"_raw_{n}": each for n, each in inputs.items() if isinstance(each, Layout)}
        for raw, layout in layouts.items():
            duck_files.read(self, raw, layout)
            self.refuse_missing_numbers(raw, layout)
        texts = [constants, *axes.values()]
        _assign_codes(self, texts, {raw: each.schema.kinds for raw, each in layouts.items()})
        constant_codes, *axis_codes = _codes_of(self, texts)
        codes = dict(zip(axes, axis_codes, strict=True))
        for name, each in inputs.items():
            if isinstance(each, Layout):
                self.store(name, _encoded(f"_raw_{name}", each.schema.kinds))
                # Replacing the text frees its memory.
                self.store(f"_raw_{name}", exp.select("1"))
                continue
            data = {f"c{i}": codes[id(c.values)][c.codes] for i, c in enumerate(each.columns)}
            self.register("_array", data | {"w": each.weights.astype(float)})
            self.store(name, all_of("_array"))
        return _Codes(dict(zip(constants, constant_codes.tolist(), strict=True)))

    def cells(self, query: exp.Query, axes: Sequence[Sequence[str]]) -> list[np.ndarray]:
        *columns, weights = self.arrays(query)
        for index, codes in enumerate(_codes_of(self, axes)):
            size = max(codes.max(initial=0), columns[index].max(initial=0)) + 2
            # An unknown text has the code -1, which lands in the spare last place.
            positions = np.full(size, -1)
            positions[codes] = np.arange(len(codes))
            columns[index] = positions[columns[index]]
        return [*columns, weights]


class _Codes(Symbols):
    """Text stored as its rank among all the texts of a run."""

    type = "INT"

    def __init__(self, constants: dict[str, int]) -> None:
        self.constants = constants

    def constant(self, text: str) -> Sql:
        return exp.Literal.number(self.constants[text])

    def text(self, stored: Sql) -> Sql:
        return self._look_up("text", stored)

    def number(self, stored: Sql) -> Sql:
        return self._look_up("number", stored)

    def sort_keys(self, stored: Sql) -> list[Sql]:
        return [stored.copy()]

    def _look_up(self, column: str, stored: Sql) -> Sql:
        return exp.select(column).from_(table(_SYMBOLS)).where(_CODE.eq(stored)).subquery()


def _assign_codes(database: Database, axes: Axes, tables: dict[str, Sequence[Kind]]) -> None:
    """Give a code to each text of the axes, and of the tables with these kinds of columns."""
    _register(database, "_texts", axes)
    texts = [exp.select(exp.cast(_TEXT, "TEXT").as_("text")).from_(table("_texts"))]
    texts += [
        exp.select(exp.column(f"c{index}").as_("text")).from_(table(name))
        for name, kinds in tables.items()
        for index, kind in enumerate(kinds)
        if kind != Kind.NUMBER
    ]
    plain = Symbols()
    once = exp.select(_TEXT).distinct().from_(append(texts).subquery("texts"))
    order = exp.Order(expressions=plain.sort_keys(_TEXT))
    code = exp.cast(exp.Window(this=exp.RowNumber(), order=order), "INT").as_("code")
    numbered = exp.select(code, _TEXT, plain.number(_TEXT).as_("number"))
    database.store(_SYMBOLS, numbered.from_(once.subquery("once")))


def _codes_of(database: Database, axes: Axes) -> list[np.ndarray]:
    """The code of each text of each axis, or -1."""
    _register(database, "_asked", axes)
    same = exp.cast(exp.column("text", "a"), "TEXT").eq(exp.column("text", "s"))
    query = exp.select("position", _CODE).from_(table("_asked", "a"))
    positions, found = database.arrays(query.join(table(_SYMBOLS, "s"), on=same))
    ends = np.cumsum([len(axis) for axis in axes])
    codes = np.full(ends[-1], -1, dtype=np.int32)
    codes[positions] = found
    return np.split(codes, ends[:-1])


def _encoded(name: str, kinds: Sequence[Kind]) -> exp.Select:
    """A table's rows, with codes in the place of text."""
    cells: list[Sql] = [exp.column(f"c{index}", "raw") for index in range(len(kinds))]
    joins = []
    for index, kind in enumerate(kinds):
        if kind != Kind.NUMBER:
            on = cells[index].eq(exp.column("text", f"s{index}"))
            joins.append(exp.Join(this=table(_SYMBOLS, f"s{index}"), on=on))
            cells[index] = exp.column("code", f"s{index}")
    select = row(cells, exp.column("w")).from_(table(name, "raw"))
    select.set("joins", joins)
    return select


def _register(database: Database, name: str, axes: Axes) -> None:
    texts = np.concatenate([np.asarray(axis, dtype=object) for axis in axes])
    database.register(name, {"text": texts, "position": np.arange(len(texts))})
