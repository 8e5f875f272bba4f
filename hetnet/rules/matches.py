"""The single matches of a clause, fetched from an engine with all that went into each weight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any

from sqlglot import exp

from hetnet.rules import scalars
from hetnet.rules.execute import Execution
from hetnet.rules.joins import Join
from hetnet.rules.rewrite import Clause
from hetnet.rules.scalars import Sql, Value
from hetnet.rules.shapes import Kind
from hetnet.rules.syntax import Variable


@dataclass(frozen=True)
class Weight:
    """w·exp(s), which prints even where a double would underflow.

    >>> print(Weight(0.5), Weight(2, -1000 * math.log(10)))
    0.5 2e-1000
    """

    w: float
    s: float = 0.0

    @property
    def size(self) -> float:
        return math.log(abs(self.w)) + self.s if self.w else -math.inf

    def __float__(self) -> float:
        return math.copysign(math.exp(self.size) if self.size < 709 else math.inf, self.w)

    def __str__(self) -> str:
        if not 700 < abs(self.size) < math.inf:
            return f"{float(self):.6g}"
        wide = Context(prec=6, Emax=10**15, Emin=-(10**15), traps=[])
        return f"{'-' * (self.w < 0)}{wide.normalize(wide.exp(Decimal(self.size))):g}"


@dataclass(frozen=True)
class Match:
    """`variables` holds the values as text; `stored` holds them as the engine does."""

    clause: Clause
    weight: Weight
    goals: list[Weight]
    factors: list[float]
    variables: dict[Variable, Any]
    stored: dict[Variable, Value]


def find_matches(
    run: Execution, clause: Clause, head: Sequence[Value], most: int
) -> tuple[list[Match], int]:
    """The heaviest matches that give this head, and how many there are in all."""
    symbols, join = run.builder.symbols, run.builder.join(clause)
    join.conditions += map(symbols.equal, map(join.value, clause.head), head)
    weights = [join.weight(), *(_goal_weight(join, index) for index in range(len(clause.goals)))]
    cells: list[Sql] = [exp.Window(this=exp.Count(this=exp.Star()))]
    cells += [part for w, s in weights for part in (w, scalars.double(0) if s is None else s)]
    cells += join.factors
    stored = [
        Value(exp.column(f"x{index}", "m"), value.kind)
        for index, value in enumerate(join.values.values(), len(cells))
    ]
    cells += [value.sql for value in join.values.values()]
    inner = join.complete(exp.select(*(cell.as_(f"x{i}") for i, cell in enumerate(cells))))
    size = scalars.rounded(scalars.log(exp.Abs(this=exp.column("x1")), exp.column("x2")))
    query = (
        exp.select(*(f"x{index}" for index in range(len(cells))), *map(symbols.readable, stored))
        .from_(inner.subquery("m"))
        .order_by(exp.Ordered(this=size, desc=True), *symbols.ascending(stored))
        .limit(most)
    )
    rows = list(run.workspace.rows(query))
    return [_read(join, row) for row in rows], rows[0][0] if rows else 0


def _goal_weight(join: Join, index: int) -> tuple[Sql, Sql | None]:
    goal = join.clause.goals[index]
    if goal.negated or not join.shapes[goal.source].scaled:
        return join.goal_weight(index), None
    return exp.column("w", f"t{index}"), exp.column("s", f"t{index}")


def _read(join: Join, row: tuple[Any, ...]) -> Match:
    cells = iter(row[1:])
    weight, *goals = [Weight(next(cells), next(cells)) for _ in range(len(join.clause.goals) + 1)]
    factors = [next(cells) for _ in join.factors]
    stored = {}
    for variable, value in join.values.items():
        literal = scalars.double if value.kind == Kind.NUMBER else exp.convert
        stored[variable] = Value(literal(next(cells)), value.kind)
    variables = dict(zip(join.values, cells, strict=True))
    return Match(join.clause, weight, goals, factors, variables, stored)
