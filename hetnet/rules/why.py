"""How one tuple got its weight: the heaviest matches of its rules, and theirs in turn."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from typing import Any, NamedTuple

from sqlglot import exp

from hetnet.core.errors import InputError
from hetnet.rules import scalars
from hetnet.rules.joins import Join, constant
from hetnet.rules.limits import WHY_DEPTH
from hetnet.rules.rewrite import Clause, Given, Goal, Keep, Reweigh, Union
from hetnet.rules.run import Execution
from hetnet.rules.scalars import Sql, Value
from hetnet.rules.shapes import Kind
from hetnet.rules.syntax import Atom, Constant, Variable, shown

_MERGES = {
    None: "{} kept apart, adding up to this",
    "SUM": "the sum of {}",
    "PROD": "the product of {}",
    "INDEPENDENT": "the chance of any of {}",
    "FIRST": "the largest of {}",
}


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


@dataclass
class Derivation:
    """A line of an explanation, and the lines that support it.

    `rule` is the text of the rule that made this match, if the line stands for one.
    """

    text: str
    weight: float | None = None
    parts: list["Derivation"] = field(default_factory=list)
    rule: str | None = None

    def lines(self) -> Iterator[str]:
        yield self.text
        for part in self.parts:
            first, rest = ("└─ ", "   ") if part is self.parts[-1] else ("├─ ", "│  ")
            for index, line in enumerate(part.lines()):
                yield (rest if index else first) + line

    def __str__(self) -> str:
        return "\n".join(self.lines())


class _Question(NamedTuple):
    """A tuple of a step, with the rules left to go down and the labels and steps on the way."""

    name: str
    values: Sequence[Value]
    label: str
    weight: Weight
    depth: int
    above: tuple[str, ...] = ()


def explain(run: Execution, atom: Atom, depth: int, width: int) -> Derivation:
    if not 0 < depth <= WHY_DEPTH or width < 1:
        cure = f"Give a depth from 1 to {WHY_DEPTH}, and a width of 1 or more."
        raise InputError(f"cannot explain to depth {depth} and width {width}", cure=cure)
    arguments = run.plan.columns[atom.predicate][1:]
    if len(arguments) != len(atom.terms):
        cure = f"Write {atom.predicate}({', '.join(arguments)})."
        raise InputError(f"{atom} has the wrong number of arguments", cure=cure)
    terms = [term for term in atom.terms if isinstance(term, Constant)]
    run.plan = replace(run.plan, asked=frozenset(term.text for term in terms))
    run.start(store_all=True)
    values = [constant(term, run.builder.symbols) for term in terms]
    explainer = _Explainer(run, width)
    weight, count = explainer.total(atom.predicate, values)
    if not count:
        return Derivation(
            f"{atom} is not derived", None, explainer.failures(atom.predicate, values)
        )
    return explainer.describe(_Question(atom.predicate, values, str(atom), weight, depth))


class _Explainer:
    def __init__(self, run: Execution, width: int) -> None:
        self.run, self.plan, self.width = run, run.plan, width
        self.symbols = run.builder.symbols
        self.rounds = {n: each.rounds for each in self.plan.strata for n in each.carried}

    def describe(self, asked: _Question) -> Derivation:
        name, _, label, weight, depth, above = asked
        step, node = self.plan.steps[name], Derivation(f"{label} = {weight}", float(weight))
        if isinstance(step, Given):
            node.text += ", in the data"
        elif isinstance(step, Keep):
            node = self.describe(asked._replace(name=step.source))
        elif isinstance(step, Reweigh):
            self._reweighed(node, step, asked)
        elif label in above:
            node.text += ", as above"
        elif self.rounds.get(name) and name in above:
            node.text += ", after the last round"
        elif depth > 0 or all(clause.is_fact for clause in step.clauses):
            self._joined(node, step, asked._replace(above=(*above, label, name)))
        else:
            node.text += " …"
        return node

    def total(self, name: str, values: Sequence[Value]) -> tuple[Weight, int]:
        """The summed weight of a step's tuples that fit, and how many there are."""
        columns = tuple(Variable(f"V{index}") for index in range(len(values)))
        matches, count = find_matches(
            self.run, Clause(columns, (Goal(name, columns),)), values, 100_000
        )
        scale = max((match.weight.s for match in matches if match.weight.w), default=0.0)
        parts = (m.weight.w * math.exp(m.weight.s - scale) for m in matches if m.weight.w)
        return Weight(sum(parts), scale), count

    def failures(self, name: str, values: Sequence[Value]) -> list[Derivation]:
        """For each rule, the first atom at which no match is left."""
        found = []
        for clause in self.plan.clauses([name]):
            if not (clause.rule and clause.rule.body):
                continue
            reason = "its head or its comparisons do not fit"
            goals = [goal for goal in clause.goals if not goal.negated]
            for end, goal in enumerate(goals, 1):
                known = {term for each in goals[:end] for term in each.terms}
                pairs = [(t, v) for t, v in zip(clause.head, values, strict=True) if t in known]
                part = Clause(tuple(term for term, _ in pairs), tuple(goals[:end]))
                if not find_matches(self.run, part, [value for _, value in pairs], 1)[1]:
                    reason = f"nothing fits {goal.written}"
                    break
            found.append(Derivation(f"{clause.rule.place}: {reason}"))
        return found

    def _reweighed(self, node: Derivation, step: Reweigh, asked: _Question) -> None:
        if step.operator in ("DF", "MAX_IDF"):
            node.text += ", from the share of distinct values that it occurs with"
            return
        before, count = self.total(step.source, asked.values)
        if count > 1:
            node.text += f", for one of {count} equal tuples"
        elif step.operator in ("TF", "EUCLIDEAN") and node.weight:
            whole = "sum" if step.operator == "TF" else "Euclidean norm"
            total = Weight(before.w / node.weight, before.s)
            node.text += f" = {before} / {total}, its group's {whole}"
        elif step.operator in ("TF", "EUCLIDEAN"):
            node.text += f", the share of {before} in its group"
        else:
            node.text += f" = {step.operator}({before})"
        inner = "before that" if count == 1 else "together, before that"
        above = tuple(label for label in asked.above if not label.endswith("before that"))
        earlier = asked._replace(name=step.source, label=inner, weight=before, above=above)
        node.parts = [self.describe(earlier)]

    def _joined(self, node: Derivation, step: Union, asked: _Question) -> None:
        name, values, _, _, depth, above = asked
        # With thousands of facts, a query for each would take long.
        clauses = [c for c in step.clauses if not c.is_fact or self._may_fit(c, values)]
        if self.rounds.get(name):
            node.text += f", after {self.rounds[name]} rounds; one more would take"
        found = [find_matches(self.run, clause, values, self.width) for clause in clauses]
        matches = [match for some, _ in found for match in some]
        matches.sort(key=lambda match: -match.weight.size)
        if step.merge == "FIRST":
            matches.sort(key=lambda match: -float(match.weight))
        count = sum(count for _, count in found)
        parts = [self._match(match, depth, above) for match in matches[: self.width]]
        if count == 1 and not self.rounds.get(name):
            node.text += parts[0].text.removeprefix(str(matches[0].weight))
            node.parts, node.rule = parts[0].parts, parts[0].rule
            return
        how = _MERGES[step.merge].format(f"{count:,} match{'es' * (count != 1)}")
        node.text += f" {how}" if self.rounds.get(name) else f", {how}"
        node.parts = parts + [Derivation(f"and {count - len(parts):,} more")] * (count > len(parts))

    def _may_fit(self, fact: Clause, values: Sequence[Value]) -> bool:
        return all(
            value.kind == Kind.NUMBER or self.symbols.constant(term.text) == value.sql
            for term, value in zip(fact.head, values, strict=True)
            if isinstance(term, Constant)
        )

    def _match(self, match: Match, depth: int, above: tuple[str, ...]) -> Derivation:
        clause = match.clause
        pairs = list(zip(clause.goals, match.goals, strict=True))
        factors = [shown(clause.weight)] * (clause.weight != 1)
        factors += [str(weight) for goal, weight in pairs if goal.weight_as is None]
        factors += [f"{factor:.6g}" for factor in match.factors]
        text = str(match.weight) + (f" = {' × '.join(factors)}" if len(factors) > 1 else "")
        if clause.rule:
            text += f", {'a fact' if clause.is_fact else 'by the rule'} at {clause.rule.place}"
        node = Derivation(text, float(match.weight), rule=str(clause.rule) if clause.rule else None)
        for goal, weight in pairs:
            label = self._label(goal, match)
            if goal.negated:
                node.parts.append(Derivation(f"{label} = {weight}", float(weight)))
                continue
            values = [
                constant(term, self.symbols) if isinstance(term, Constant) else match.stored[term]
                for term in goal.terms
            ]
            deeper = depth - (clause.rule is not None)
            asked = _Question(goal.source, values, label, weight, deeper, above)
            node.parts.append(self.describe(asked))
        for factor, value in zip(clause.factors, match.factors, strict=True):
            node.parts.append(Derivation(f"[{factor}] = {value:.6g}", value))
        return node

    def _label(self, goal: Goal, match: Match) -> str:
        atom = goal.written or Atom(goal.source, goal.terms)
        terms = tuple(
            _as_constant(match.variables[term]) if term in match.variables else term
            for term in atom.terms
        )
        return str(replace(atom, terms=terms))


def _as_constant(value: str | float) -> Constant:
    if isinstance(value, str):
        return Constant(value, numeric=value.isascii() and value.isdigit())
    return Constant(shown(value), numeric=True)
