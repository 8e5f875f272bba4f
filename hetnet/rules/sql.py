"""One step as one query, built as a sqlglot tree: no constant is ever pasted into text."""

from collections.abc import Callable, Sequence
from functools import reduce

from sqlglot import exp

from hetnet.rules import scalars
from hetnet.rules.joins import Join, columns_of, constant, row, table, weight_of
from hetnet.rules.plan import Plan
from hetnet.rules.rewrite import Clause, Goal, Keep, Reweigh, Union
from hetnet.rules.scalars import Sql, Symbols, coalesce, divide, double, when
from hetnet.rules.shapes import Kind, Shape
from hetnet.rules.syntax import Constant

W, S = exp.column("w"), exp.column("s")


class Builder:
    """Builds the queries of one plan, for one way of storing text."""

    def __init__(self, plan: Plan, symbols: Symbols) -> None:
        self.plan, self.symbols = plan, symbols

    def step(self, name: str) -> exp.Query:
        step, shape = self.plan.steps[name], self.plan.shapes[name]
        if isinstance(step, Union):
            return self.merge(self.matches(step.clauses, self.unmerged(name)), name)
        assert isinstance(step, Reweigh | Keep)
        source = table(self.plan.tables[step.source])
        if isinstance(step, Keep):
            return self._keep(source, shape, step.count, step.key)
        return _reweigh(source, self.plan.shapes[step.source], step.operator, step.key)

    def unmerged(self, name: str) -> Shape:
        """The shape of a step's matches: PROD makes a scale, and need not be given one."""
        step, shape = self.plan.steps[name], self.plan.shapes[name]
        assert isinstance(step, Union)
        goals = (goal for clause in step.clauses for goal in clause.goals if goal.multiplies)
        scaled = any(self.plan.shapes[goal.source].scaled for goal in goals)
        return Shape(shape.kinds, shape.scaled and scaled)

    def join(self, clause: Clause, table_of: Callable[[int, Goal], str] | None = None) -> Join:
        table_of = table_of or (lambda _, goal: self.plan.tables[goal.source])
        return Join(clause, self.plan.shapes, self.symbols, table_of)

    def matches(self, clauses: Sequence[Clause], shape: Shape) -> exp.Query:
        parts = [self.join(clause).select(shape) for clause in clauses if not clause.is_fact]
        facts = [clause for clause in clauses if clause.is_fact]
        return append([*parts, self._facts(facts, shape)] if facts else parts)

    def merge(self, matches: exp.Query, name: str) -> exp.Query:
        step, shape = self.plan.steps[name], self.unmerged(name)
        assert isinstance(step, Union)
        if step.merge is None:
            return matches
        source: Sql = matches.subquery("m", copy=False)
        key = range(len(shape.kinds))
        scale: Sql | None = None
        if step.merge == "FIRST" and shape.scaled:
            return self._keep(source, shape, 1, key)
        if step.merge == "FIRST":
            weight: Sql = exp.Max(this=W.copy())
        elif step.merge == "SUM":
            source = _common_scale(source, shape, key)
            weight, scale = _sum(W), exp.Max(this=S.copy()) if shape.scaled else None
        elif step.merge == "PROD":
            weight, scale = _product(W)
            scale = scale + _sum(S) if shape.scaled else scale
        else:
            weight = double(1) - scalars.unscale(*_product(double(1) - W))
        return _grouped(row(_columns(key), weight, scale).from_(source, copy=False), key)

    def empty(self, name: str) -> exp.Select:
        shape = self.plan.shapes[name]
        types = ["DOUBLE" if kind == Kind.NUMBER else self.symbols.type for kind in shape.kinds]
        nulls = [exp.cast(exp.null(), type) for type in types]
        return row(nulls, double(0), double(0) if shape.scaled else None).where(exp.false())

    def output(self, name: str, ordered: bool) -> exp.Select:
        """A wanted predicate as its reader sees it: the weight first, and arguments by name."""
        shape = self.plan.shapes[name]
        values, weight = columns_of(shape, "r"), weight_of(shape, "r")
        shown = map(self.symbols.readable, values)
        pairs = zip([weight + double(0), *shown], self.plan.columns[name], strict=True)
        select = exp.select(*(exp.alias_(sql, alias, quoted=True) for sql, alias in pairs))
        select = select.from_(table(self.plan.tables[name], "r"), copy=False)
        arguments = [_order(key) for key in self.symbols.ascending(values)]
        falling = _heaviest_first(shape, "r")
        if name in self.plan.by_weight:
            return select.order_by(*falling, *arguments, copy=False)
        return select.order_by(*arguments, *falling, copy=False) if ordered else select

    def _facts(self, facts: Sequence[Clause], shape: Shape) -> exp.Select:
        rows = []
        for fact in facts:
            values = [constant(t, self.symbols) for t in fact.head if isinstance(t, Constant)]
            cells = self.symbols.as_kinds(values, shape.kinds)
            rows.append(exp.Tuple(expressions=[*cells, double(fact.weight)]))
        columns = _columns(range(len(shape.kinds)))
        names = [exp.to_identifier(column.name) for column in [*columns, W]]
        alias = exp.TableAlias(this=exp.to_identifier("facts"), columns=names)
        select = row(columns, W, double(0) if shape.scaled else None)
        return select.from_(exp.Values(expressions=rows, alias=alias), copy=False)

    def _keep(self, source: Sql, shape: Shape, count: int, key: Sequence[int]) -> exp.Select:
        values = columns_of(shape)
        rest = [value for index, value in enumerate(values) if index not in key]
        order = _heaviest_first(shape) + [_order(each) for each in self.symbols.ascending(rest)]
        kept = row([value.sql for value in values], W, S if shape.scaled else None)
        if not key:
            return kept.from_(source, copy=False).order_by(*order, copy=False).limit(count)
        rank = _over(exp.RowNumber(), key)
        rank.set("order", exp.Order(expressions=order))
        ranked = exp.select("*", rank.as_("place")).from_(source, copy=False)
        return kept.from_(ranked.subquery("ranked")).where(exp.column("place") <= count)


def append(parts: Sequence[exp.Query]) -> exp.Query:
    return reduce(lambda a, b: exp.Union(this=a, expression=b, distinct=False), parts)


def _reweigh(source: Sql, shape: Shape, operator: str, key: Sequence[int]) -> exp.Select:
    columns = _columns(range(len(shape.kinds)))
    if operator in ("DF", "MAX_IDF"):
        return _frequency(source, len(columns), key, idf=operator == "MAX_IDF")
    if operator == "LOG":
        return row(columns, scalars.log(W, S if shape.scaled else None)).from_(source)
    if operator == "INV":
        return row(columns, divide(double(1), W), -S if shape.scaled else None).from_(source)
    if operator == "EXP":
        return row(columns, double(1), weight_of(shape)).from_(source)
    total: Sql = _over(_sum(W if operator == "TF" else W * W), key)
    total = total if operator == "TF" else exp.Sqrt(this=total)
    return row(columns, divide(W, total)).from_(_common_scale(source, shape, key), copy=False)


def _frequency(source: Sql, arity: int, key: Sequence[int], idf: bool) -> exp.Select:
    def distinct(indices: Sequence[int]) -> exp.Subquery:
        select = row(_columns(indices), double(1)).from_(source.copy())
        return select.distinct().subquery("once")

    count = exp.cast(exp.Count(this=exp.Star()), "DOUBLE")
    rest = [index for index in range(arity) if index not in key]
    total = exp.select(count.as_("total")).from_(distinct(rest)).subquery("whole")
    counts = _grouped(row(_columns(key), count).from_(distinct(range(arity))), key)
    share: Sql = W / exp.column("total")
    if idf:
        share = divide(exp.Ln(this=share), exp.Ln(this=_over(exp.Min(this=share.copy()), [])))
    select = row(_columns(range(len(key))), share).from_(counts.subquery("counts"))
    return select.join(total, join_type="CROSS")


def _common_scale(source: Sql, shape: Shape, key: Sequence[int]) -> Sql:
    """Give the rows of each group one scale, their largest, so that their weights can be added."""
    if not shape.scaled:
        return source
    largest = coalesce(_over(exp.Max(this=when(W.neq(double(0)), S.copy())), key), double(0))
    inner = exp.select("*", largest.as_("largest")).from_(source, copy=False).subquery("scales")
    columns, level = _columns(range(len(shape.kinds))), exp.column("largest")
    return row(columns, scalars.unscale(W, S - level), level).from_(inner).subquery("level")


def _product(value: Sql) -> tuple[Sql, Sql]:
    """A group's product, as its sign and the logarithm of its size."""
    size = exp.Abs(this=value.copy())
    negatives = exp.Count(this=when(value < double(0), double(1)))
    sign = when((negatives % 2).eq(1), double(-1), double(1))
    logarithm = _sum(exp.Ln(this=scalars.unless_zero(size.copy())))
    return when(exp.Min(this=size).eq(double(0)), double(0), sign), coalesce(logarithm, double(0))


def _heaviest_first(shape: Shape, alias: str | None = None) -> list[exp.Ordered]:
    weight = exp.column("w", alias)
    if not shape.scaled:
        return [_order(scalars.rounded(weight), descending=True)]
    sign = exp.Sign(this=weight)
    size = scalars.log(exp.Abs(this=weight.copy()), exp.column("s", alias))
    # The shift keeps logarithms near 0, which have no digits to round, from splitting ties.
    size = scalars.rounded(size + double(10))
    return [_order(sign, descending=True), _order(sign * size, descending=True)]


def _order(key: Sql, descending: bool = False) -> exp.Ordered:
    return exp.Ordered(this=key.copy(), desc=descending or None, nulls_first=False)


def _grouped(select: exp.Select, key: Sequence[int]) -> exp.Select:
    if key:
        return select.group_by(*_columns(key), copy=False)
    return select.having(exp.Count(this=exp.Star()) > 0, copy=False)


def _over(function: Sql, key: Sequence[int]) -> exp.Window:
    return exp.Window(this=function, partition_by=_columns(key))


def _sum(value: Sql) -> Sql:
    return exp.Sum(this=value.copy())


def _columns(indices: Sequence[int]) -> list[Sql]:
    return [exp.column(f"c{index}") for index in indices]
