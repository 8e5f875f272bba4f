"""Values and arithmetic as SQL. Whatever the two engines would do differently is settled here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce

from sqlglot import exp

from hetnet.rules.shapes import Kind

Sql = exp.Expr

# Finite, so that 0·log 0 is 0 and no NaN follows; far below the logarithm of any real product.
LOG_OF_ZERO = -1e9
_NUMERAL = r"\A[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\z"
_COMPARISONS = {"=": exp.EQ, "!=": exp.NEQ, "<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}


@dataclass(frozen=True)
class Value:
    """An SQL expression and what it holds. `numeral` is the number that a constant spells."""

    sql: Sql
    kind: Kind
    numeral: float | None = None


class Symbols:
    """How text is stored: here, as itself. Numerals sort by value, and before other text."""

    type = "TEXT"

    def constant(self, text: str) -> Sql:
        return exp.Literal.string(text)

    def text(self, stored: Sql) -> Sql:
        return stored

    def number(self, stored: Sql) -> Sql:
        """NULL where the text is not a numeral."""
        matches = exp.RegexpLike(this=stored.copy(), expression=exp.Literal.string(_NUMERAL))
        return when(matches, exp.TryCast(this=stored.copy(), to=exp.DataType.build("DOUBLE")))

    def sort_keys(self, stored: Sql) -> list[Sql]:
        return [coalesce(self.number(stored), double(float("inf"))), stored.copy()]

    def as_number(self, value: Value) -> Sql:
        if value.numeral is not None:
            return double(value.numeral)
        return value.sql.copy() if value.kind == Kind.NUMBER else self.number(value.sql)

    def as_kinds(self, values: Iterable[Value], kinds: Iterable[Kind]) -> list[Sql]:
        pairs = zip(values, kinds, strict=True)
        return [
            self.as_number(value) if kind == Kind.NUMBER else value.sql for value, kind in pairs
        ]

    def readable(self, value: Value) -> Sql:
        return value.sql if value.kind == Kind.NUMBER else self.text(value.sql)

    def ascending(self, values: Iterable[Value]) -> list[Sql]:
        return [
            key
            for value in values
            for key in ([value.sql] if value.kind == Kind.NUMBER else self.sort_keys(value.sql))
        ]

    def equal(self, left: Value, right: Value) -> Sql:
        """The condition of a join."""
        if Kind.NUMBER in (left.kind, right.kind):
            return self.as_number(left).eq(self.as_number(right))
        return left.sql.eq(right.sql)

    def compare(self, operator: str, left: Value, right: Value) -> Sql:
        if operator == "=":
            return self.equal(left, right)
        if operator == "!=":
            return exp.not_(coalesce(self.equal(left, right), exp.false()))
        node = _COMPARISONS[operator]
        if any(side.kind == Kind.NUMBER or side.numeral is not None for side in (left, right)):
            return node(this=self.as_number(left), expression=self.as_number(right))
        *earlier, (a, b) = zip(self.sort_keys(left.sql), self.sort_keys(right.sql), strict=True)
        test: Sql = node(this=a.copy(), expression=b.copy())
        for a, b in earlier:
            test = when(a.eq(b), test, node(this=a, expression=b))
        return test


def double(number: float) -> Sql:
    """Both engines read a literal with an exponent as a double, and one without as a decimal."""
    if number == float("inf"):
        return exp.cast(exp.Literal.string("Infinity"), "DOUBLE")
    text = repr(abs(float(number))).removesuffix(".0")
    literal = exp.Literal(this=text if "e" in text else f"{text}e0", is_string=False)
    return exp.Paren(this=exp.Neg(this=literal)) if number < 0 else literal


def when(condition: Sql, then: Sql, otherwise: Sql | None = None) -> Sql:
    return exp.Case(ifs=[exp.If(this=condition, true=then)], default=otherwise)


def coalesce(value: Sql, fallback: Sql) -> Sql:
    return exp.Coalesce(this=value, expressions=[fallback])


def unless_zero(value: Sql) -> Sql:
    return exp.Nullif(this=value, expression=double(0))


def divide(top: Sql, bottom: Sql) -> Sql:
    return coalesce(top / unless_zero(bottom), double(0))


def log(value: Sql, scale: Sql | None = None) -> Sql:
    result: Sql = exp.Ln(this=when(value > double(0), value.copy()))
    return coalesce(result if scale is None else result + scale, double(LOG_OF_ZERO))


def power(base: Sql, exponent: Sql) -> Sql:
    fractional = exp.Mod(this=exp.paren(exponent), expression=double(1)).neq(double(0))
    undefined = (base.eq(double(0)) & (exponent < double(0))) | ((base < double(0)) & fractional)
    return when(undefined, double(0), exp.Pow(this=base, expression=exponent))


def floor(value: Sql) -> Sql:
    """Spark's FLOOR gives a 64-bit integer, which large doubles do not fit."""
    small = exp.Abs(this=value.copy()) < double(2**53)
    return when(small, exp.cast(exp.Floor(this=value.copy()), "DOUBLE"), value)


def smaller(a: Sql, b: Sql) -> Sql:
    return exp.Least(this=a, expressions=[b], ignore_nulls=True)


def larger(a: Sql, b: Sql) -> Sql:
    return exp.Greatest(this=a, expressions=[b], ignore_nulls=True)


def product(factors: list[Sql]) -> Sql:
    return reduce(lambda a, b: a * b, factors) if factors else double(1)


def unscale(weight: Sql, scale: Sql | None) -> Sql:
    """w·exp(s) as one double."""
    if scale is None:
        return weight
    return when(weight.eq(double(0)), double(0), weight * exp.Exp(this=scale))


def rounded(value: Sql) -> Sql:
    """Round to 11 digits (Veltkamp's split), so that the order of a sum cannot break a tie."""
    spread = value * double(2**17 + 1)
    # Larger values would overflow to NaN, which both engines sort above every number.
    return when(exp.Abs(this=value.copy()) < double(1e300), spread - (spread - value), value.copy())


OPERATORS: dict[str, Callable[..., Sql]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": divide,
    "^": power,
    "NEG": lambda a: double(0) - a,
    "LOG": log,
    "EXP": lambda a: exp.Exp(this=a),
    "SQRT": lambda a: exp.Sqrt(this=larger(a, double(0))),
    "ABS": lambda a: exp.Abs(this=a),
    "FLOOR": floor,
    "MIN": smaller,
    "MAX": larger,
}
