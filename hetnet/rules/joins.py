"""One clause as one SELECT. A step's table has the columns c0, c1, ..., w and, if scaled, s."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from sqlglot import exp

from hetnet.rules import scalars
from hetnet.rules.rewrite import Clause, Goal
from hetnet.rules.scalars import Sql, Symbols, Value, double
from hetnet.rules.shapes import Kind, Shape
from hetnet.rules.syntax import Constant, Expression, Variable


def table(name: str, alias: str | None = None) -> exp.Table:
    return exp.table_(exp.to_identifier(name, quoted=True), alias=alias)


def all_of(name: str) -> exp.Select:
    return exp.select("*").from_(table(name))


def create_table(name: str, query: exp.Query) -> exp.Create:
    return exp.Create(this=table(name), kind="TABLE", replace=True, expression=query)


def columns_of(shape: Shape, alias: str | None = None) -> list[Value]:
    return [Value(exp.column(f"c{i}", alias), kind) for i, kind in enumerate(shape.kinds)]


def weight_of(shape: Shape, alias: str | None = None) -> Sql:
    """The weight of a row as one double."""
    return scalars.unscale(exp.column("w", alias), exp.column("s", alias) if shape.scaled else None)


def row(values: Sequence[Sql], weight: Sql, scale: Sql | None = None) -> exp.Select:
    named = [*((f"c{i}", value) for i, value in enumerate(values)), ("w", weight), ("s", scale)]
    return exp.Select(
        expressions=[
            value.copy() if value == exp.column(name) else exp.alias_(value, name)
            for name, value in named
            if value is not None
        ]
    )


class Join:
    """The matches of a clause. `table_of` names the table for the goal at each position."""

    def __init__(
        self,
        clause: Clause,
        shapes: Mapping[str, Shape],
        symbols: Symbols,
        table_of: Callable[[int, Goal], str],
    ) -> None:
        self.clause, self.shapes, self.symbols, self.table_of = clause, shapes, symbols, table_of
        self.values: dict[Variable, Value] = {}
        self.conditions: list[Sql] = []
        self._as_numbers: set[Expression] = set()
        for index, goal in enumerate(clause.goals):
            if not goal.negated:
                self._bind(goal, f"t{index}")
        for variable, value in clause.assigned:
            self.values[variable] = self.value(value)
        for test in clause.tests:
            left, right = self.value(test.left), self.value(test.right)
            self.conditions.append(symbols.compare(test.operator, left, right))
        self.factors = [self._number(factor) for factor in clause.factors]

    def select(self, shape: Shape) -> exp.Select:
        head = self.symbols.as_kinds(map(self.value, self.clause.head), shape.kinds)
        weight, scale = self.weight()
        if shape.scaled:
            return self.complete(row(head, weight, double(0) if scale is None else scale))
        return self.complete(row(head, scalars.unscale(weight, scale)))

    def weight(self) -> tuple[Sql, Sql | None]:
        factors = [] if self.clause.weight == 1 else [double(self.clause.weight)]
        scales: list[Sql] = []
        for index, goal in enumerate(self.clause.goals):
            if goal.negated:
                factors.append(self.goal_weight(index))
            elif goal.multiplies:
                factors.append(exp.column("w", f"t{index}"))
                scales += [exp.column("s", f"t{index}")] * self.shapes[goal.source].scaled
        scale = reduce(lambda a, b: a + b, scales) if scales else None
        return scalars.product(factors + self.factors), scale

    def goal_weight(self, index: int) -> Sql:
        goal = self.clause.goals[index]
        weight = weight_of(self.shapes[goal.source], f"t{index}")
        if goal.negated:
            return double(1) - scalars.smaller(double(1), scalars.coalesce(weight, double(0)))
        return weight

    def complete(self, select: exp.Select) -> exp.Select:
        """Add FROM and WHERE to a list of columns."""
        goals = list(enumerate(self.clause.goals))
        tables = [table(self.table_of(i, goal), f"t{i}") for i, goal in goals if not goal.negated]
        first = tables[0] if tables else row([], double(1)).subquery("one")
        select = select.from_(first, copy=False)
        for other in tables[1:]:
            select.append("joins", exp.Join(this=other, kind="CROSS"))
        for index, goal in goals:
            if goal.negated:
                columns = columns_of(self.shapes[goal.source], f"t{index}")
                pairs = zip(columns, map(self.value, goal.terms), strict=True)
                on = exp.and_(*[self.symbols.equal(*pair) for pair in pairs] or [exp.true()])
                other = table(self.table_of(index, goal), f"t{index}")
                select.append("joins", exp.Join(this=other, side="LEFT", on=on))
        return select.where(*self.conditions, copy=False) if self.conditions else select

    def value(self, expression: Expression) -> Value:
        if isinstance(expression, Variable):
            return self.values[expression]
        if isinstance(expression, Constant):
            return constant(expression, self.symbols)
        operands = map(self._number, expression.operands)
        return Value(scalars.OPERATORS[expression.operator](*operands), Kind.NUMBER)

    def _number(self, expression: Expression) -> Sql:
        if isinstance(expression, Constant):
            return double(float(expression.text))
        value = self.value(expression)
        number = self.symbols.as_number(value)
        if value.kind == Kind.TEXT and expression not in self._as_numbers:
            self._as_numbers.add(expression)
            self.conditions.append(exp.not_(number.is_(exp.null())))
        return number

    def _bind(self, goal: Goal, alias: str) -> None:
        shape = self.shapes[goal.source]
        for term, column in zip(goal.terms, columns_of(shape, alias), strict=True):
            if isinstance(term, Constant):
                self.conditions.append(self.symbols.equal(column, self.value(term)))
                continue
            if term in self.values:
                self.conditions.append(self.symbols.equal(self.values[term], column))
            if term not in self.values or column.kind > self.values[term].kind:
                self.values[term] = column
        if goal.weight_as:
            self.values[goal.weight_as] = Value(weight_of(shape, alias), Kind.NUMBER)


def constant(term: Constant, symbols: Symbols) -> Value:
    if term.numeric:
        return Value(symbols.constant(term.text), Kind.NUMERAL, float(term.text))
    return Value(symbols.constant(term.text), Kind.TEXT)
