"""From rules to steps that each do one thing. Equal steps are made once and shared."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from hetnet.core.dependencies import reachable
from hetnet.rules import syntax
from hetnet.rules.link import SUPER, Linked
from hetnet.rules.syntax import Atom, Comparison, Expression, Factor, Rule, Term, Variable


@dataclass(frozen=True)
class Goal:
    """A plain look-up in a step. A negated one finds at most one tuple."""

    source: str
    terms: tuple[Term, ...]
    negated: bool = False
    weight_as: Variable | None = None
    written: Atom | None = field(default=None, compare=False)

    @property
    def multiplies(self) -> bool:
        return not self.negated and self.weight_as is None


@dataclass(frozen=True)
class Clause:
    """A join of goals. `rule` is where it came from, unless the rewriting made it."""

    head: tuple[Term, ...]
    goals: tuple[Goal, ...]
    weight: float = 1.0
    assigned: tuple[tuple[Variable, Expression], ...] = ()
    tests: tuple[Comparison, ...] = ()
    factors: tuple[Expression, ...] = ()
    rule: Rule | None = field(default=None, compare=False)

    @property
    def is_fact(self) -> bool:
        return not (self.goals or self.assigned or self.tests or self.factors)


@dataclass(frozen=True)
class Given:
    """A relation of the data."""

    relation: str


@dataclass(frozen=True)
class Union:
    """The matches of some clauses, appended and perhaps merged."""

    clauses: tuple[Clause, ...]
    merge: str | None = None


@dataclass(frozen=True)
class Reweigh:
    """New weights for the tuples of one step: LOG, INV, EXP, TF, EUCLIDEAN, DF or MAX_IDF."""

    source: str
    operator: str
    key: tuple[int, ...] = ()


@dataclass(frozen=True)
class Keep:
    """The heaviest tuples of one step."""

    source: str
    count: int
    key: tuple[int, ...]


Step = Given | Union | Reweigh | Keep


def sources(step: Step) -> list[str]:
    """The steps that `step` reads, once for each time it does."""
    if isinstance(step, Union):
        return [goal.source for clause in step.clauses for goal in clause.goals]
    return [] if isinstance(step, Given) else [step.source]


def rewrite(linked: Linked, wanted: Iterable[str]) -> dict[str, Step]:
    """The steps that the wanted predicates need, and no others.

    >>> from hetnet.rules.link import link
    >>> text = "p(X) :- a SUM(X) | (); p(Y) :- a SUM(Y); unused(X) :- b(X);"
    >>> sorted(rewrite(link(text, None, str), ["p"]))
    ['a', 'a sum', 'a sum tf', 'p']
    """
    rewriter = _Rewriter()
    for name in reachable(wanted, linked.needs):
        if name in linked.rules:
            rules = linked.rules[name]
            rewriter.steps[name] = Union(tuple(map(rewriter.clause, rules)), syntax.merge_of(rules))
        else:
            rewriter.steps[name] = Given(name.removeprefix(SUPER))
    return rewriter.steps


class _Rewriter:
    def __init__(self) -> None:
        self.steps: dict[str, Step] = {}
        self.names: dict[Step, str] = {}

    def clause(self, rule: Rule) -> Clause:
        assigned, tests = syntax.assignments(rule)
        clause = Clause(
            rule.head.terms,
            tuple(map(self.goal, rule.atoms)),
            rule.weight,
            tuple(assigned.items()),
            tuple(tests),
            tuple(literal.value for literal in rule.body if isinstance(literal, Factor)),
            rule,
        )
        if rule.head.operator not in syntax.MAPS:
            return clause
        # The rule's weight multiplies the logarithm, not what the logarithm is taken of.
        body = self.add(f"{rule.head.predicate} body", Union((replace(clause, weight=1.0),)))
        mapped = self.reweigh(body, rule.head.operator)
        columns = tuple(Variable(f"V{index}") for index in range(len(clause.head)))
        return Clause(columns, (Goal(mapped, columns),), rule.weight)

    def goal(self, atom: Atom) -> Goal:
        source, terms = atom.predicate, atom.terms
        if atom.operator in syntax.MERGES:
            source, terms = self.select(source, terms, atom.operator)
        elif atom.modifiers or atom.operator:
            source, terms = self.select(source, terms, None)
        if atom.operator in syntax.MAPS:
            source = self.reweigh(source, atom.operator)
        for modifier in atom.modifiers:
            key = tuple(map(terms.index, modifier.key))
            if isinstance(modifier, syntax.Top):
                source = self.add(f"{source} top", Keep(source, modifier.count, key))
            else:
                source = self.reweigh(source, modifier.kind, key)
                terms = modifier.key if modifier.keeps_only_key else terms
        if atom.negated:
            source, terms = self.select(source, terms, "SUM")
        return Goal(source, terms, atom.negated, atom.weight_as, atom)

    def select(
        self, source: str, terms: tuple[Term, ...], merge: str | None
    ) -> tuple[str, tuple[Term, ...]]:
        """A step with a column for each variable, holding the tuples that fit the constants."""
        variables = syntax.distinct_variables(terms)
        kept = tuple(variable for variable in variables if not (merge and variable.anonymous))
        if kept == terms and not merge:
            return source, terms
        # Renaming the variables lets atoms that differ only in their names share a step.
        names: dict[Term, Term] = {old: Variable(f"V{i}") for i, old in enumerate(variables)}
        goal = Goal(source, tuple(names.get(term, term) for term in terms))
        step = Union((Clause(tuple(names[variable] for variable in kept), (goal,)),), merge)
        return self.add(f"{source} {(merge or 'where').lower()}", step), kept

    def reweigh(self, source: str, operator: str, key: tuple[int, ...] = ()) -> str:
        return self.add(f"{source} {operator.lower()}", Reweigh(source, operator, key))

    def add(self, name: str, step: Step) -> str:
        if step not in self.names:
            self.names[step] = f"{name} {len(self.steps)}" if name in self.steps else name
            self.steps[self.names[step]] = step
        return self.names[step]
