"""The meaning of the rule language in plain Python: nested loops over the parsed rules.

It shares the parser with the compiler, and nothing else. A relation is a list of (tuple, weight).
"""

import math
import operator
import re
from collections import defaultdict

from hetnet.rules.parse import parse
from hetnet.rules.syntax import Atom, Comparison, Constant, Factor, Rule, Top, Variable


def divide(a, b):
    return a / b if b else 0.0


def log(x):
    return math.log(x) if x > 0 else -1e9


def power(a, b):
    return 0.0 if (a == 0 and b < 0) or (a < 0 and b % 1) else a**b


MERGES = {
    "SUM": math.fsum,
    "PROD": math.prod,
    "FIRST": max,
    "INDEPENDENT": lambda weights: 1 - math.prod(1 - w for w in weights),
}
MAPS = {"LOG": log, "EXP": math.exp, "INV": lambda w: divide(1, w)}
ARITHMETIC = MAPS | {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "^": power,
    "NEG": operator.neg,
    "SQRT": lambda x: math.sqrt(max(x, 0)),
    "ABS": abs,
    "FLOOR": lambda x: float(math.floor(x)),
    "MIN": min,
    "MAX": max,
}
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def number(value):
    if isinstance(value, float):
        return value
    return float(value) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", value) else None


def equal(a, b):
    return a == b if isinstance(a, str) and isinstance(b, str) else number(a) == number(b)


def rank(value):
    return (math.inf if number(value) is None else number(value), str(value))


def grouped(bag, key):
    groups = defaultdict(list)
    for values, weight in bag:
        groups[tuple(values[i] for i in key)].append((values, weight))
    return groups


def merged(bag, how):
    groups = grouped(bag, range(len(bag[0][0]))) if bag else {}
    return [(values, MERGES[how]([w for _, w in rows])) for values, rows in groups.items()]


def modified(bag, names, modifier):
    key = [names.index(variable) for variable in modifier.key]
    groups = grouped(bag, key)
    if isinstance(modifier, Top):

        def order(row):
            return -float(f"{row[1]:.10e}"), [rank(value) for value in row[0]]

        return [r for rows in groups.values() for r in sorted(rows, key=order)[: modifier.count]]
    if modifier.kind in ("DF", "MAX_IDF"):
        rest = [i for i in range(len(names)) if i not in key]
        shares = {k: len(grouped(g, rest)) / len(grouped(bag, rest)) for k, g in groups.items()}
        if modifier.kind == "DF":
            return list(shares.items())
        return [(k, divide(log(s), log(min(shares.values())))) for k, s in shares.items()]
    result = []
    for rows in groups.values():
        weights = [w for _, w in rows]
        whole = math.fsum(weights) if modifier.kind == "TF" else math.hypot(*weights)
        result += [(values, divide(w, whole)) for values, w in rows]
    return result


def bind(binding, terms, values):
    binding = dict(binding)
    for term, value in zip(terms, values, strict=True):
        known = term.text if isinstance(term, Constant) else binding.setdefault(term, value)
        if not equal(known, value):
            return None
        if isinstance(term, Variable) and isinstance(value, float):
            binding[term] = value
    return binding


def look_up(atom, relations):
    """The atom's variables, and its tuples over them."""
    names = list(dict.fromkeys(term for term in atom.terms if isinstance(term, Variable)))
    if atom.operator in MERGES:
        names = [name for name in names if not name.anonymous]
    fits = ((bind({}, atom.terms, values), w) for values, w in relations[atom.predicate])
    bag = [(tuple(fit[name] for name in names), w) for fit, w in fits if fit is not None]
    if atom.operator in MERGES:
        bag = merged(bag, atom.operator)
    elif atom.operator:
        bag = [(values, MAPS[atom.operator](w)) for values, w in bag]
    for modifier in atom.modifiers:
        bag = modified(bag, names, modifier)
        if getattr(modifier, "kind", None) in ("DF", "MAX_IDF"):
            names = list(modifier.key)
    return names, bag


def value_of(expression, binding):
    if isinstance(expression, Variable):
        return binding[expression]
    if isinstance(expression, Constant):
        return expression.text
    operands = [value_of(operand, binding) for operand in expression.operands]
    numbers = [None if operand is None else number(operand) for operand in operands]
    return None if None in numbers else ARITHMETIC[expression.operator](*numbers)


def holds(test, binding):
    if test.operator == "=" and isinstance(test.left, Variable) and test.left not in binding:
        binding[test.left] = value_of(test.right, binding)
    a, b = value_of(test.left, binding), value_of(test.right, binding)
    if a is None or b is None:
        return False
    if test.operator in ("=", "!="):
        return equal(a, b) == (test.operator == "=")
    written_as_number = any(getattr(side, "numeric", False) for side in (test.left, test.right))
    if written_as_number or isinstance(a, float) or isinstance(b, float):
        return None not in (number(a), number(b)) and ORDERS[test.operator](number(a), number(b))
    return ORDERS[test.operator](rank(a), rank(b))


def fire(rule, relations):
    matches = [({}, 1.0)]
    for atom in (part for part in rule.body if isinstance(part, Atom) and not part.negated):
        names, bag = look_up(atom, relations)
        matches = [
            (fit | {atom.weight_as: w}, weight) if atom.weight_as else (fit, weight * w)
            for binding, weight in matches
            for values, w in bag
            if (fit := bind(binding, names, values)) is not None
        ]
    for test in (part for part in rule.body if isinstance(part, Comparison)):
        matches = [(binding, weight) for binding, weight in matches if holds(test, binding)]
    for part in rule.body:
        if isinstance(part, Factor):
            found = ((b, w, value_of(part.value, b)) for b, w in matches)
            matches = [(b, w * number(f)) for b, w, f in found if None not in (f, f and number(f))]
        elif isinstance(part, Atom) and part.negated:
            names, bag = look_up(part, relations)
            matches = [
                (b, w * (1 - min(1, math.fsum(x for v, x in bag if bind(b, names, v) is not None))))
                for b, w in matches
            ]
    mapped = MAPS.get(rule.head.operator, float)
    return [
        (tuple(value_of(term, binding) for term in rule.head.terms), rule.weight * mapped(weight))
        for binding, weight in matches
    ]


def derive(rules, relations):
    bag = [row for rule in rules for row in fire(rule, relations)]
    if any(isinstance(value, float) for values, _ in bag for value in values):
        computed = {i for values, _ in bag for i, v in enumerate(values) if isinstance(v, float)}
        bag = [
            (tuple(float(v) if i in computed else v for i, v in enumerate(values)), weight)
            for values, weight in bag
        ]
    how = next((rule.head.operator for rule in rules if rule.head.operator in MERGES), None)
    return merged(bag, how) if how else bag


def evaluate(text, given=None):
    """Every predicate of a program without imports."""
    relations = dict(given or {})
    statements = parse(text)
    rounds = dict(s.arguments for s in statements if getattr(s, "name", None) == "_rounds")
    rules = defaultdict(list)
    for rule in (statement for statement in statements if isinstance(statement, Rule)):
        rules[rule.head.predicate].append(rule)
    uses = {name: {a.predicate for r in each for a in r.atoms} for name, each in rules.items()}
    below = {name: set(found) for name, found in uses.items()}
    for _ in rules:
        for found in below.values():
            found.update(*[below.get(other, ()) for other in found])

    def compute(name, known):
        if name not in known:
            for other in uses[name]:
                compute(other, known)
            known[name] = derive(rules[name], known)

    for name in sorted(rules, key=lambda name: len(below[name] | {name})):
        cycle = [other for other in rules if other in below[name] and name in below[other]]
        carried = [other for other in cycle if other in rounds] or cycle
        if name not in relations and cycle:
            state = {other: [] for other in carried}
            for _ in range(int(rounds.get(carried[0], 10_000))):
                known = relations | state
                for other in cycle:
                    compute(other, known)
                before, state = state, {other: derive(rules[other], known) for other in carried}
                if carried[0] not in rounds:
                    state = {each: merged(before[each] + state[each], "FIRST") for each in state}
                    if state == before:
                        break
            relations |= state
        compute(name, relations)
    return relations


def assert_same(rows, bag, context=""):
    """An engine's rows, each a weight and then values, are the tuples of `bag`."""

    def tidy(pairs):
        def cell(value):
            return value if number(value) is None else f"{number(value) + 0.0:.6g}"

        return sorted((tuple(map(cell, values)), weight) for values, weight in pairs)

    found, expected = tidy((row[1:], row[0]) for row in rows), tidy(bag)
    assert [values for values, _ in found] == [values for values, _ in expected], context
    for (values, a), (_, b) in zip(found, expected, strict=True):
        assert math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-9), f"{values}: {a} != {b}\n{context}"
