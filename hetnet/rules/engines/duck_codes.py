"""Text as integer codes, in DuckDB: joins and sorts are several times faster on those."""

from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from hetnet.rules.engines.duck_database import Database
from hetnet.rules.joins import row, table
from hetnet.rules.scalars import Sql, Symbols
from hetnet.rules.shapes import Kind
from hetnet.rules.sql import append

Axes = Sequence[Sequence[str] | np.ndarray]
# No table of a program starts with an underscore.
_SYMBOLS = "_symbols"
_TEXT, _CODE = exp.column("text"), exp.column("code")


class Codes(Symbols):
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


def number_texts(database: Database, axes: Axes, tables: dict[str, Sequence[Kind]]) -> None:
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


def codes_of(database: Database, axes: Axes) -> list[np.ndarray]:
    """The code of each text of each axis, or -1."""
    _register(database, "_asked", axes)
    same = exp.cast(exp.column("text", "a"), "TEXT").eq(exp.column("text", "s"))
    query = exp.select("position", _CODE).from_(table("_asked", "a"))
    positions, found = database.arrays(query.join(table(_SYMBOLS, "s"), on=same))
    ends = np.cumsum([len(axis) for axis in axes])
    codes = np.full(ends[-1], -1, dtype=np.int32)
    codes[positions] = found
    return np.split(codes, ends[:-1])


def encoded(name: str, kinds: Sequence[Kind]) -> exp.Select:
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
