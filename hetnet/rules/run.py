"""Running a plan's statements on an engine, and reading the results while it holds them."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from sqlglot import exp

from hetnet.core.errors import InputError, listed, unknown_name
from hetnet.core.files import PathLike, check_suffix
from hetnet.core.notices import track
from hetnet.results.table import TABLE_SUFFIXES, save_table, write_table
from hetnet.rules.engines.base import Workspace
from hetnet.rules.joins import table, weight_of
from hetnet.rules.lint import notice_ungrouped_tops, notice_unknown_constants
from hetnet.rules.plan import Plan
from hetnet.rules.relation_files import Layout
from hetnet.rules.relations import Loader
from hetnet.rules.script import Repeat, Store, script
from hetnet.rules.shapes import Kind
from hetnet.rules.sql import Builder
from hetnet.rules.syntax import Place, shown

MAX_ROUNDS = 1000
Inputs = Mapping[str, Loader | Layout]


@dataclass
class Execution:
    """A plan, its data, and the engine that is to make its tables."""

    plan: Plan
    inputs: Inputs
    workspace: Workspace
    max_rounds: int

    def start(self, store_all: bool = False) -> None:
        """Make the tables. With `store_all`, each step has one."""
        plan, inputs, workspace = self.plan, self.inputs, self.workspace
        tables = {plan.tables[name]: inputs[relation] for name, relation in plan.given.items()}
        loaded = {name: i.load() if isinstance(i, Loader) else i for name, i in tables.items()}
        notice_unknown_constants(plan, loaded)
        notice_ungrouped_tops(plan)
        self.builder = Builder(plan, workspace.load(loaded, sorted(plan.constants)))
        for statement in track(script(self.builder, store_all), "Running rules"):
            if isinstance(statement, Store):
                workspace.store(statement.table, statement.query)
            else:
                self._repeat(statement)

    def _repeat(self, loop: Repeat) -> None:
        for done in range(1, (loop.stratum.rounds or self.max_rounds) + 1):
            for statement in loop.body:
                self.workspace.store(statement.table, statement.query, repeated=True)
            largest = [weight for weight in map(self._largest, loop.changes) if weight is not None]
            if loop.changes and not largest:
                return
            if not np.isfinite(largest).all():
                raise self._unsettled(loop, "its weights grew past the largest number")
            if loop.changes and done % 8 == 0 and self._diverges(loop, done):
                how = f"after {done} rounds a cycle still multiplies its own weights"
                raise self._unsettled(
                    loop, f"{how}, and would until the limit of {self.max_rounds}"
                )
        if loop.changes:
            raise self._unsettled(loop, f"it stopped at the limit of {self.max_rounds} rounds")

    def _diverges(self, loop: Repeat, rounds: int) -> bool:
        """After more rounds than tuples, one has raised its own weight, and products never stop."""
        cycle = loop.stratum.carried
        goals = (goal for clause in self.plan.clauses(cycle) for goal in clause.goals)
        if any(goal.weight_as and goal.source in cycle for goal in goals):
            return False
        count = exp.select(exp.Count(this=exp.Star())).limit(1)
        sizes = (self.workspace.rows(count.from_(table(self.plan.tables[name]))) for name in cycle)
        return rounds > sum(size for rows in sizes for (size,) in rows)

    def _largest(self, name: str) -> float | None:
        query = exp.select(exp.Max(this=exp.column("w"))).from_(table(name)).limit(1)
        ((largest,),) = self.workspace.rows(query)
        return largest

    def _unsettled(self, loop: Repeat, how: str) -> InputError:
        rules = [clause.rule for clause in self.plan.clauses(loop.stratum.carried) if clause.rule]
        names = list(dict.fromkeys(rule.head.predicate for rule in rules))
        inner = (r for r in rules if any(atom.predicate in names for atom in r.atoms))
        return next((rule.place for rule in inner), Place()).error(
            f"the recursion of {listed(names)} does not settle: {how}",
            "Weights above 1 in a cycle, or values computed in it, can grow for ever. "
            f"State the rounds with _rounds({names[0]}, 10); or raise --max-rounds.",
        )


class Run:
    """The computed predicates of a program. `Program.running` makes one."""

    def __init__(self, execution: Execution, /) -> None:
        self._plan, self._builder = execution.plan, execution.builder
        self._workspace = execution.workspace

    def columns(self, predicate: str) -> list[str]:
        """`weight`, then the names of the arguments."""
        return self._plan.columns[self._computed(predicate)]

    def rows(self, predicate: str) -> Iterator[tuple[Any, ...]]:
        """The weight and arguments of each tuple: in order of arguments, or as `_sort` asks."""
        return self._workspace.rows(self._builder.output(self._computed(predicate), ordered=True))

    def is_empty(self, predicate: str) -> bool:
        first = exp.select("w").from_(self._table(predicate)).limit(1)
        return not list(self._workspace.rows(first))

    def cells(self, predicate: str, *axes: Sequence[str]) -> list[np.ndarray]:
        """For each argument, its positions in its axis of values or -1; then the weights."""
        source, shape = self._table(predicate), self._plan.shapes[predicate]
        if len(axes) != len(shape.kinds) or Kind.NUMBER in shape.kinds:
            raise InputError(f"{predicate} must have {len(axes)} arguments, none of them computed")
        query = exp.select(*(f"c{i}" for i in range(len(axes))), weight_of(shape).as_("w"))
        return self._workspace.cells(query.from_(source), axes)

    def matrix(self, predicate: str, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
        """A binary predicate as a dense matrix. Equal tuples add up; other values are left out."""
        i, j, weights = self.cells(predicate, rows, columns)
        inside = (i >= 0) & (j >= 0)
        flat = (i * len(columns) + j)[inside]
        sums = np.bincount(flat, weights[inside], len(rows) * len(columns))
        return sums.astype(float, copy=False).reshape(len(rows), len(columns))

    def write(self, predicate: str, out: PathLike | TextIO) -> None:
        """Write CSV, TSV, JSON Lines or Parquet, as the suffix says; or CSV to a stream."""
        names = self.columns(predicate)
        if not isinstance(out, str | os.PathLike):
            return write_table(self._records(predicate, ".csv"), out, ".csv", names)
        check_suffix(out, TABLE_SUFFIXES, "a relation")
        if (suffix := Path(out).suffix.lower()) == ".parquet":
            self._workspace.write_parquet(self._builder.output(predicate, ordered=False), str(out))
        else:
            save_table(self._records(predicate, suffix), out, names)

    def _records(self, predicate: str, suffix: str) -> Iterator[dict[str, Any]]:
        def written(value: Any) -> Any:
            # JSON has no number for inf or nan.
            is_kept = isinstance(value, str) or (suffix == ".jsonl" and math.isfinite(value))
            return value if is_kept else shown(value)

        names = self.columns(predicate)
        return (dict(zip(names, map(written, row), strict=True)) for row in self.rows(predicate))

    def _table(self, predicate: str) -> exp.Table:
        return table(self._plan.tables[self._computed(predicate)])

    def _computed(self, predicate: str) -> str:
        if predicate not in self._plan.columns:
            raise unknown_name("computed predicate", predicate, self._plan.columns)
        return predicate
