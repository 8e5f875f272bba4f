"""From a plan to the statements that an engine runs: what is stored, inlined and repeated."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from sqlglot import exp

from hetnet.core.dependencies import reachable
from hetnet.rules.joins import all_of, columns_of, create_table, row, table
from hetnet.rules.plan import Plan, Stratum
from hetnet.rules.rewrite import Given, Goal, Step, Union, sources
from hetnet.rules.scalars import double
from hetnet.rules.sql import Builder, append

# A weight that grows by less than this share has settled.
TOLERANCE = 1e-12


@dataclass(frozen=True)
class Store:
    """Make a table, or replace it."""

    table: str
    query: exp.Query


@dataclass(frozen=True)
class Repeat:
    """Run `body` for the stratum's rounds, or until the `changes` tables are empty."""

    stratum: Stratum
    body: list[Store]
    changes: list[str]


def script(builder: Builder, store_all: bool = False) -> list[Store | Repeat]:
    """The statements that compute the wanted predicates.

    A step is stored if it is wanted, recursive or read twice. So is an aggregate that feeds a join:
    an engine orders joins far better when it knows sizes. The rest become WITH clauses.
    """
    plan = builder.plan
    stored = set(plan.steps) if store_all else _worth_storing(plan)
    inlined = [name for each in plan.strata for name in each.steps if name not in stored]

    def query(name: str) -> exp.Query:
        def inner(name: str) -> list[str]:
            return [source for source in sources(plan.steps[name]) if source not in stored]

        result, needed = builder.step(name), set(reachable([name], inner)[1:])
        for other in (other for other in inlined if other in needed):
            alias = exp.TableAlias(this=exp.to_identifier(plan.tables[other], quoted=True))
            result = result.with_(alias, builder.step(other), copy=False)
        return result

    def store(names: Iterable[str], suffix: str = "") -> list[Store]:
        return [Store(plan.tables[name] + suffix, query(name)) for name in names if name in stored]

    statements: list[Store | Repeat] = []
    for stratum in plan.strata:
        if stratum.rounds:
            helpers = [name for name in stratum.steps if name not in stratum.carried]
            tables = [plan.tables[name] for name in stratum.carried]
            statements += [Store(plan.tables[n], builder.empty(n)) for n in stratum.carried]
            if len(tables) == 1:
                body = store(stratum.steps)
            else:
                body = store(helpers) + store(stratum.carried, "__next")
                body += [Store(name, all_of(f"{name}__next")) for name in tables]
            statements += [Repeat(stratum, body, []), *store(helpers)]
        elif stratum.carried:
            statements += _fixpoint(builder, stratum)
        elif not isinstance(plan.steps[stratum.steps[0]], Given):
            statements += store(stratum.steps)
    return statements


def render(statements: Iterable[Store | Repeat], dialect: str) -> list[str]:
    """The statements as SQL text. SQL has no loops, so a comment marks each."""
    texts = []
    for statement in statements:
        if isinstance(statement, Store):
            create = create_table(statement.table, statement.query)
            texts.append(f"{create.sql(dialect, pretty=True)};")
        else:
            rounds = statement.stratum.rounds
            until = f"{rounds} times" if rounds else f"until empty: {', '.join(statement.changes)}"
            texts += [f"-- repeat {until}", *render(statement.body, dialect), "-- end of repeat"]
    return texts


def _worth_storing(plan: Plan) -> set[str]:
    reads = Counter(source for step in plan.steps.values() for source in sources(step))
    stored = {*plan.columns, *plan.given, *(name for name, count in reads.items() if count > 1)}
    for stratum in plan.strata:
        if stratum.carried:
            outside = {source for name in stratum.steps for source in sources(plan.steps[name])}
            stored |= {*stratum.carried, *outside.difference(stratum.steps)}
    for clause in plan.clauses(plan.steps):
        if len(clause.goals) > 1:
            stored |= {goal.source for goal in clause.goals if _aggregates(plan.steps[goal.source])}
    return stored


def _aggregates(step: Step) -> bool:
    return not isinstance(step, Union) or step.merge is not None or len(sources(step)) == 1


def _fixpoint(builder: Builder, stratum: Stratum) -> list[Store | Repeat]:
    """Semi-naive evaluation: each round joins only the tuples that the last one improved."""
    plan, cycle = builder.plan, set(stratum.carried)
    start: list[Store | Repeat] = []
    derive, update = [], []
    for name in stratum.carried:
        step, shape, known = plan.steps[name], plan.shapes[name], plan.tables[name]
        assert isinstance(step, Union)
        base = [c for c in step.clauses if cycle.isdisjoint(goal.source for goal in c.goals)]
        first = builder.merge(builder.matches(base, shape), name) if base else builder.empty(name)
        start += [Store(known, first), Store(f"{known}__new", all_of(known))]
        parts = []
        for clause in step.clauses:
            for position in (i for i, goal in enumerate(clause.goals) if goal.source in cycle):

                def table_of(index: int, goal: Goal, position: int = position) -> str:
                    return plan.tables[goal.source] + "__new" * (index == position)

                parts.append(builder.join(clause, table_of).select(shape))
        new = [value.sql for value in columns_of(shape, "derived")]
        old = [value.sql for value in columns_of(shape, "known")]
        weight, before = exp.column("w", "derived"), exp.column("w", "known")
        margin = exp.Abs(this=before.copy()) * double(TOLERANCE)
        same = exp.and_(*(a.eq(b) for a, b in zip(new, old, strict=True))) if new else exp.true()
        improved = (
            row(new, weight)
            .from_(builder.merge(append(parts), name).subquery("derived"))
            .join(table(known, "known"), on=same, join_type="LEFT")
            .where(before.is_(exp.null()) | (weight > before + margin))
        )
        target = f"{known}__new" if len(cycle) == 1 else f"{known}__next"
        derive.append(Store(target, improved))
        update += [Store(f"{known}__new", all_of(target))] * (len(cycle) > 1)
        update.append(Store(known, builder.merge(append([all_of(known), all_of(target)]), name)))
    changes = [f"{plan.tables[name]}__new" for name in stratum.carried]
    return [*start, Repeat(stratum, derive + update, changes)]
