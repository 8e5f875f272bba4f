"""Running a plan's statements on an engine, and ending each recursion."""

from collections.abc import Mapping

import numpy as np
from sqlglot import exp

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import track
from hetnet.rules.engines.base import Workspace
from hetnet.rules.joins import table
from hetnet.rules.lint import notice_ungrouped_tops, notice_unknown_constants
from hetnet.rules.plan import Plan
from hetnet.rules.relation_files import Layout
from hetnet.rules.relations import Loader
from hetnet.rules.script import Repeat, Store, script
from hetnet.rules.sql import Builder
from hetnet.rules.syntax import Place

MAX_ROUNDS = 1000
Inputs = Mapping[str, Loader | Layout]


class Execution:
    """A plan whose tables an engine has made. With `store_all`, each step has one."""

    def __init__(
        self,
        plan: Plan,
        inputs: Inputs,
        workspace: Workspace,
        max_rounds: int,
        store_all: bool = False,
    ) -> None:
        self.plan, self.workspace, self.max_rounds = plan, workspace, max_rounds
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
        goals = (
            goal for clause in self.plan.clauses(loop.stratum.carried) for goal in clause.goals
        )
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
