"""Running a plan on an engine, and reading the results while the engine holds them."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from sqlglot import exp

from hetnet.errors import InputError, listed
from hetnet.files import PathLike, as_text, atomic_output, guard_cell
from hetnet.reporting import notice, track
from hetnet.rules.engines import Engine
from hetnet.rules.joins import table, weight_of
from hetnet.rules.link import LIBRARY
from hetnet.rules.parse import suggestion
from hetnet.rules.plan import Plan
from hetnet.rules.relations import Layout, Relation, Tuples
from hetnet.rules.rewrite import Clause, Union
from hetnet.rules.script import Repeat, Store, script
from hetnet.rules.shapes import Kind
from hetnet.rules.sql import Builder
from hetnet.rules.syntax import Constant, Place

MAX_ROUNDS = 1000
OUTPUTS = (".csv", ".tsv", ".jsonl", ".parquet")


class Run:
    """The computed predicates of a program."""

    def __init__(
        self,
        plan: Plan,
        inputs: Mapping[str, Relation | Layout],
        engine: Engine,
        max_rounds: int = MAX_ROUNDS,
        store_all: bool = False,
    ) -> None:
        self.plan, self.engine, self.max_rounds = plan, engine, max_rounds
        tables = {plan.tables[name]: inputs[relation] for name, relation in plan.given.items()}
        loaded = {name: i.load() if isinstance(i, Relation) else i for name, i in tables.items()}
        _notice_idle_constants(plan, loaded)
        self.builder = Builder(plan, engine.load(loaded, sorted(plan.constants)))
        for statement in track(script(self.builder, store_all), "Running rules"):
            if isinstance(statement, Store):
                engine.store(statement.table, statement.query)
            else:
                self._repeat(statement)

    def columns(self, predicate: str) -> list[str]:
        """`weight`, then the names of the arguments."""
        return self.plan.columns[predicate]

    def rows(self, predicate: str) -> Iterator[tuple[Any, ...]]:
        """The weight and arguments of each tuple: in order of arguments, or as `_sort` asks."""
        return self.engine.rows(self.builder.output(predicate, ordered=True))

    def is_empty(self, predicate: str) -> bool:
        first = exp.select("w").from_(table(self.plan.tables[predicate])).limit(1)
        return not list(self.engine.rows(first))

    def cells(self, predicate: str, *axes: Sequence[str]) -> list[np.ndarray]:
        """For each argument, its position in its axis or -1; then the weights."""
        shape = self.plan.shapes[predicate]
        if len(axes) != len(shape.kinds) or Kind.NUMBER in shape.kinds:
            raise InputError(f"{predicate} must have {len(axes)} arguments, none of them computed")
        query = exp.select(*(f"c{i}" for i in range(len(axes))), weight_of(shape).as_("w"))
        return self.engine.cells(query.from_(table(self.plan.tables[predicate])), axes)

    def matrix(self, predicate: str, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
        """A binary predicate as a dense matrix. Equal tuples add up; other values are left out."""
        i, j, weights = self.cells(predicate, rows, columns)
        inside = (i >= 0) & (j >= 0)
        flat = (i * len(columns) + j)[inside]
        sums = np.bincount(flat, weights[inside], len(rows) * len(columns))
        return sums.astype(float, copy=False).reshape(len(rows), len(columns))

    def write(self, predicate: str, path: PathLike) -> None:
        """Write CSV, TSV, JSON Lines or Parquet, as the suffix says."""
        suffix = output_suffix(path)
        if suffix == ".parquet":
            self.engine.write_parquet(self.builder.output(predicate, ordered=False), str(path))
            return
        with atomic_output(path) as binary, as_text(binary) as stream:
            if suffix != ".jsonl":
                self.write_table(predicate, stream, "\t" if suffix == ".tsv" else ",")
                return
            for cells in self.rows(predicate):
                record = dict(zip(self.columns(predicate), cells, strict=True))
                print(json.dumps(record, ensure_ascii=False), file=stream)

    def write_table(self, predicate: str, stream: TextIO, delimiter: str = ",") -> None:
        writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
        writer.writerow(map(guard_cell, self.columns(predicate)))
        writer.writerows(map(_cells, self.rows(predicate)))

    def _repeat(self, loop: Repeat) -> None:
        for done in range(1, (loop.stratum.rounds or self.max_rounds) + 1):
            for statement in loop.body:
                self.engine.store(statement.table, statement.query, repeated=True)
            largest = [weight for weight in map(self._largest, loop.changes) if weight is not None]
            if loop.changes and not largest:
                return
            if not np.isfinite(largest).all():
                raise self._unsettled(loop, "its weights grew past the largest number")
            if loop.changes and done % 8 == 0 and self._feeds_itself(loop, done):
                how = f"after {done} rounds a cycle still multiplies its own weights"
                raise self._unsettled(
                    loop, f"{how}, and would until the limit of {self.max_rounds}"
                )
        if loop.changes:
            raise self._unsettled(loop, f"it stopped at the limit of {self.max_rounds} rounds")

    def _feeds_itself(self, loop: Repeat, rounds: int) -> bool:
        """More rounds than tuples: one improved itself. Under mere products, it always will."""
        cycle = loop.stratum.carried
        goals = (goal for clause in self._clauses(loop) for goal in clause.goals)
        if any(goal.weight_as and goal.source in cycle for goal in goals):
            return False
        count = exp.select(exp.Count(this=exp.Star())).limit(1)
        sizes = (self.engine.rows(count.from_(table(self.plan.tables[name]))) for name in cycle)
        return rounds > sum(size for rows in sizes for (size,) in rows)

    def _clauses(self, loop: Repeat) -> list[Clause]:
        steps = (self.plan.steps[name] for name in loop.stratum.carried)
        return [clause for step in steps if isinstance(step, Union) for clause in step.clauses]

    def _largest(self, name: str) -> float | None:
        query = exp.select(exp.Max(this=exp.column("w"))).from_(table(name)).limit(1)
        ((largest,),) = self.engine.rows(query)
        return largest

    def _unsettled(self, loop: Repeat, how: str) -> InputError:
        rules = [clause.rule for clause in self._clauses(loop) if clause.rule]
        names = list(dict.fromkeys(rule.head.predicate for rule in rules))
        inner = (r for r in rules if any(atom.predicate in names for atom in r.atoms))
        return next((rule.place for rule in inner), Place()).error(
            f"the recursion of {listed(names)} does not settle: {how}",
            "Weights above 1 in a cycle, or values computed in it, can grow for ever. "
            f"State the rounds with _rounds({names[0]}, 10); or raise --max-rounds.",
        )


def _notice_idle_constants(plan: Plan, loaded: Mapping[str, Tuples | Layout]) -> None:
    """A misspelt constant makes no error, only a rule that never fires."""
    unions = (step for step in plan.steps.values() if isinstance(step, Union))
    goals = (goal for step in unions for clause in step.clauses for goal in clause.goals)
    for goal in goals:
        tuples = loaded.get(plan.tables[goal.source])
        for index, term in enumerate(goal.terms if isinstance(tuples, Tuples) else ()):
            if not isinstance(term, Constant) or (term.place.file or "").startswith(LIBRARY):
                continue
            assert isinstance(tuples, Tuples)
            column = tuples.columns[index]
            if term.text not in column.values:
                held = [column.values[code] for code in np.unique(column.codes)[:50_000].tolist()]
                cure = suggestion(term.text, held) or f"It has {listed(held, 3) or 'no tuples'}."
                notice(f"{term.place}: {term} never occurs in {goal.source}. {cure}".strip())


def output_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in OUTPUTS:
        raise InputError("unknown kind of output", file=path, cure=f"End it in {listed(OUTPUTS)}.")
    return suffix


def _cells(values: Iterable[Any]) -> list[str]:
    """Twelve digits are what two engines, or two runs, can be relied on to share."""
    return [guard_cell(v) if isinstance(v, str) else shown(v) for v in values]


def shown(number: float) -> str:
    """
    >>> shown(0.1 + 0.2), shown(1700000000123.0)
    ('0.3', '1700000000123')
    """
    return f"{number:.0f}" if 1e11 < abs(number) < 1e15 else f"{number:.12g}"
