"""What the columns of each step hold, and whether its weights need a scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from hetnet.rules.rewrite import Clause, Given, Keep, Reweigh, Step, Union
from hetnet.rules.syntax import Constant, Expression, Place, Variable


class Kind(IntEnum):
    """Values are text unless they are computed. NUMERAL is text known to spell a number."""

    TEXT = 1
    NUMERAL = 2
    NUMBER = 3


@dataclass(frozen=True)
class Schema:
    """The arguments of a relation of the data."""

    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]


@dataclass(frozen=True)
class Shape:
    """A scaled step stores each weight as w·exp(s), so that long products do not underflow."""

    kinds: tuple[Kind, ...]
    scaled: bool = False


def infer(
    steps: Mapping[str, Step], given: Mapping[str, tuple[Kind, ...]], unscaled: set[str]
) -> dict[str, Shape]:
    """The shape of every step. Those in `unscaled` store plain weights, come what may."""
    shapes: dict[str, Shape] = {}
    # Shapes only widen, so recursion settles after a few passes.
    while True:
        before = dict(shapes)
        for name, step in reversed(list(steps.items())):
            if isinstance(step, Given):
                shapes[name] = Shape(given[step.relation])
            elif isinstance(step, Union):
                if shape := _union(name, step, shapes):
                    shapes[name] = Shape(shape.kinds, shape.scaled and name not in unscaled)
            elif step.source in shapes:
                shapes[name] = _derived(step, shapes[step.source])
        if shapes == before:
            return shapes


def variable_kinds(clause: Clause, shapes: Mapping[str, Shape]) -> dict[Variable, Kind]:
    """A variable that joins text to numbers is a number."""
    kinds: dict[Variable, Kind] = {}
    for goal in clause.goals:
        for term, kind in zip(goal.terms, shapes[goal.source].kinds, strict=True):
            if isinstance(term, Variable) and not goal.negated:
                kinds[term] = max(kind, kinds.get(term, kind))
        if goal.weight_as:
            kinds[goal.weight_as] = Kind.NUMBER
    for variable, value in clause.assigned:
        kinds[variable] = kind_of(value, kinds)
    return kinds


def kind_of(expression: Expression, variables: Mapping[Variable, Kind]) -> Kind:
    if isinstance(expression, Constant):
        return Kind.NUMERAL if expression.numeric else Kind.TEXT
    return variables[expression] if isinstance(expression, Variable) else Kind.NUMBER


def _derived(step: Reweigh | Keep, source: Shape) -> Shape:
    if isinstance(step, Keep) or step.operator == "INV":
        return source
    if step.operator in ("DF", "MAX_IDF"):
        return Shape(tuple(source.kinds[index] for index in step.key))
    return Shape(source.kinds, scaled=step.operator == "EXP")


def _union(name: str, step: Union, shapes: Mapping[str, Shape]) -> Shape | None:
    shape = shapes.get(name)
    for clause in step.clauses:
        if not all(goal.source in shapes for goal in clause.goals):
            continue
        variables = variable_kinds(clause, shapes)
        kinds = tuple(kind_of(term, variables) for term in clause.head)
        scaled = any(shapes[goal.source].scaled for goal in clause.goals if goal.multiplies)
        if shape:
            pairs = list(zip(shape.kinds, kinds, strict=True))
            if {Kind.TEXT, Kind.NUMBER} in map(set, pairs):
                raise (clause.rule.place if clause.rule else Place()).error(
                    f"an argument of {name} holds text in one rule and computed numbers in another",
                    "Use two predicates, or turn the text into a number: N = X + 0.",
                )
            kinds = tuple(new if old == Kind.NUMERAL else old for old, new in pairs)
            scaled |= shape.scaled
        shape = Shape(kinds, step.merge == "PROD" or (scaled and step.merge != "INDEPENDENT"))
    return shape
