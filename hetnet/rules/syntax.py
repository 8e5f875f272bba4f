"""Programs as they are written: the tree that the parser builds. Each node prints as source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from hetnet.core.errors import InputError

MERGES = ("SUM", "PROD", "INDEPENDENT", "FIRST")
MAPS = ("LOG", "INV", "EXP")
OPERATORS = {name: name for name in MERGES + MAPS} | {"DISJOINT": "SUM", "SUBSUMED": "FIRST"}
FUNCTIONS = {"LOG": 1, "EXP": 1, "SQRT": 1, "ABS": 1, "FLOOR": 1, "MIN": 2, "MAX": 2}
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "NEG": 3, "^": 4}
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"'}


@dataclass(frozen=True)
class Place:
    """Where something was written."""

    file: str | None = None
    line: int | None = None
    column: int | None = None

    def error(self, problem: str, cure: str = "") -> InputError:
        return InputError(problem, file=self.file, line=self.line, column=self.column, cure=cure)

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.file else f"line {self.line}"


@dataclass(frozen=True)
class Node:
    place: Place = field(default=Place(), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Variable(Node):
    name: str

    @property
    def anonymous(self) -> bool:
        return self.name.startswith("_")

    def __str__(self) -> str:
        return "_" if self.anonymous else self.name


@dataclass(frozen=True)
class Constant(Node):
    """A value. `numeric` says that it was written as a number.

    >>> print(Constant("art"), Constant("Art"), Constant("urn:x:1"), Constant("7", numeric=True))
    art "Art" <urn:x:1> 7
    """

    text: str
    numeric: bool = False

    def __str__(self) -> str:
        if self.numeric or re.fullmatch(r"[a-z]\w*", self.text):
            return self.text
        if re.fullmatch(r'(https?|urn):[^<>\s"]+', self.text):
            return f"<{self.text}>"
        escapes = {ord(character): f"\\{letter}" for letter, character in ESCAPES.items()}
        return f'"{self.text.translate(escapes)}"'


@dataclass(frozen=True)
class Operation(Node):
    """An arithmetic operator or a function, applied."""

    operator: str
    operands: tuple["Expression", ...]

    @cached_property
    def depth(self) -> int:
        return 1 + max(getattr(operand, "depth", 0) for operand in self.operands)

    def __str__(self) -> str:
        if self.operator in FUNCTIONS:
            return f"{self.operator}({commas(self.operands)})"
        texts = [
            f"({operand})" if self.encloses(index) else str(operand)
            for index, operand in enumerate(self.operands)
        ]
        return f"-{texts[0]}" if self.operator == "NEG" else f" {self.operator} ".join(texts)

    def encloses(self, index: int) -> bool:
        """Whether the operand at `index` needs brackets when this is written on one line."""
        operand = self.operands[index]
        if not isinstance(operand, Operation) or operand.operator in FUNCTIONS:
            return False
        inner, outer = PRECEDENCE[operand.operator], PRECEDENCE[self.operator]
        return inner < outer or (inner == outer and (index == 1 or outer > 2))


Term = Variable | Constant
Expression = Variable | Constant | Operation


@dataclass(frozen=True)
class Share(Node):
    """A normalisation, such as `| (D)`. `kind` is TF, EUCLIDEAN, DF or MAX_IDF."""

    kind: str
    key: tuple[Variable, ...]

    @property
    def keeps_only_key(self) -> bool:
        return self.kind in ("DF", "MAX_IDF")

    def __str__(self) -> str:
        return f" | {'' if self.kind == 'TF' else self.kind}({commas(self.key)})"


@dataclass(frozen=True)
class Top(Node):
    """The heaviest tuples of each group: `:45 (D)`."""

    count: int
    key: tuple[Variable, ...]
    key_omitted: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return f":{self.count}" + (f" ({commas(self.key)})" if self.key else "")


@dataclass(frozen=True)
class Atom(Node):
    predicate: str
    terms: tuple[Term, ...]
    operator: str | None = None
    modifiers: tuple[Share | Top, ...] = ()
    negated: bool = False
    weight_as: Variable | None = None

    @property
    def visible(self) -> tuple[Variable, ...]:
        """The named variables that the rest of the rule can see: `| DF(T)` leaves only T."""
        names = distinct_variables(self.terms)
        for modifier in self.modifiers:
            if isinstance(modifier, Share) and modifier.keeps_only_key:
                names = modifier.key
        return tuple(variable for variable in names if not variable.anonymous)

    def __str__(self) -> str:
        operator = f" {self.operator}" if self.operator else ""
        modifiers = "".join(map(str, self.modifiers))
        text = f"{'!' * self.negated}{self.predicate}{operator}({commas(self.terms)}){modifiers}"
        return f"{text} @ {self.weight_as}" if self.weight_as else text


@dataclass(frozen=True)
class Comparison(Node):
    operator: str
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.right}"


@dataclass(frozen=True)
class Factor(Node):
    """`[1 + LOG(N)]`: multiplies the weight of each match."""

    value: Expression

    def __str__(self) -> str:
        return f"[{self.value}]"


@dataclass(frozen=True)
class Rule(Node):
    """A rule, or with an empty body a fact."""

    head: Atom
    body: tuple[Atom | Comparison | Factor, ...] = ()
    weight: float = 1.0

    @property
    def atoms(self) -> list[Atom]:
        return [literal for literal in self.body if isinstance(literal, Atom)]

    def __str__(self) -> str:
        weight = "" if self.weight == 1 else f"{number_text(self.weight)} "
        body = f" :- {' & '.join(map(str, self.body))}" if self.body else ""
        return f"{weight}{self.head}{body};"


@dataclass(frozen=True)
class Directive(Node):
    name: str
    arguments: tuple[str, ...]


def variables_in(expression: Expression) -> Iterator[Variable]:
    if isinstance(expression, Variable):
        yield expression
    elif isinstance(expression, Operation):
        for operand in expression.operands:
            yield from variables_in(operand)


def distinct_variables(terms: tuple[Term, ...]) -> tuple[Variable, ...]:
    return tuple(dict.fromkeys(term for term in terms if isinstance(term, Variable)))


def assignments(rule: Rule) -> tuple[dict[Variable, Expression], list[Comparison]]:
    """Split comparisons into those that give a variable its value, in order, and the tests."""
    bound = bound_by_atoms(rule)
    assigned: dict[Variable, Expression] = {}
    tests = [literal for literal in rule.body if isinstance(literal, Comparison)]
    for test in tests * len(tests):
        for target, value in ((test.left, test.right), (test.right, test.left)):
            is_known = test.operator == "=" and bound.issuperset(variables_in(value))
            if is_known and isinstance(target, Variable) and target not in bound:
                assigned[target] = value
                bound.add(target)
                tests.remove(test)
    return assigned, tests


def bound_by_atoms(rule: Rule) -> set[Variable]:
    bound = {variable for atom in rule.atoms if not atom.negated for variable in atom.visible}
    return bound | {atom.weight_as for atom in rule.atoms if atom.weight_as}


def merge_of(rules: list[Rule]) -> str | None:
    """The operator that merges the tuples of a predicate's rules, if one has any."""
    return next((rule.head.operator for rule in rules if rule.head.operator in MERGES), None)


def commas(items: tuple[object, ...]) -> str:
    return ", ".join(map(str, items))


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number.

    >>> number_text(2020.0), number_text(0.5)
    ('2020', '0.5')
    """
    return repr(float(number) + 0.0).removesuffix(".0")


def shown(number: float) -> str:
    """Twelve digits are what two engines, or two runs, can be relied on to share.

    >>> shown(0.1 + 0.2), shown(1700000000123.0)
    ('0.3', '1700000000123')
    """
    return f"{number:.0f}" if 1e11 < abs(number) < 1e15 else f"{number:.12g}"
