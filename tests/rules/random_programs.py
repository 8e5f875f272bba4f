"""Seeded random programs that use every form of the language."""

import random

from hetnet.rules import Relation
from hetnet.rules.syntax import Constant

VALUES = ["a", "B", "9", "10", "é'; DROP TABLE e; -- ${x} \\"]
WEIGHTS = [1, 1, 0.5, 0.25, 0.75, 2, 0, -0.375]
MERGES = ["SUM", "DISJOINT", "PROD", "INDEPENDENT", "FIRST", "SUBSUMED"]
FORMULAS = [
    "W + 1",
    "LOG(W)",
    "1 / W",
    "SQRT(W) - 2 * W",
    "W ^ 0.5",
    "-W ^ 2",
    "MIN(W, 0.4) * MAX(W, 0.6)",
    "FLOOR(MIN(ABS(W), 5) + 0.37)",
    "EXP(MIN(W, 1))",
]


def random_program(seed, size=4):
    """The text of a program, its given relations, and the predicates that it defines."""
    rng = random.Random(seed)

    def tuples(arity, count, weights=WEIGHTS):
        rows = [tuple(rng.choices(VALUES, k=arity)) for _ in range(count)]
        return [(row, float(rng.choice(weights))) for row in rows]

    given = {"e": tuples(2, 9), "u": tuples(1, 4), "link": tuples(2, 7, [1, 0.5, 0.25])}
    facts = tuples(3, 6)
    lines = [f"{w} f({', '.join(map(_constant, row))});" for row, w in facts]
    arities = {"e": 2, "u": 1, "f": 3, "link": 2}
    for index in range(size):
        name = f"p{index}"
        if rng.random() < 0.15:
            lines += _recursion(rng, name)
            arities[name] = 2
            continue
        arity = rng.choice([0, 1, 1, 2, 2])
        merge = rng.choice([None, *MERGES])
        for _ in range(rng.choice([1, 1, 2])):
            operator = merge or rng.choice(["", "", "LOG", "INV"])
            lines.append(_rule(rng, f"{name} {operator}", arity, arities))
        arities[name] = arity
    lines.append("n SUM(Y) :- e(X, _) & Y = X * 2 - 9 & !u(Y); 0.5 n(3);")
    lines.append("m(X, Y) :- n(Y) & link(X, Y) @ W;")
    return "\n".join(lines), given, [*(f"p{index}" for index in range(size)), "n", "m"]


def relations_of(given):
    return {name: Relation(*zip(*bag, strict=True)) for name, bag in given.items()}


def _constant(value):
    return str(Constant(value, numeric=value.isdigit()))


def _recursion(rng, name):
    return rng.choice(
        [
            [
                f"{name} FIRST(X, Y) :- link(X, Y);",
                f"{name} FIRST(X, Z) :- {name}(X, Y) & link(Y, Z);",
            ],
            [
                f"{name} FIRST(X, Y) :- link(X, Y);",
                f"0.5 {name} FIRST(X, Z) :- {name}(X, Y) & {name}_odd FIRST(Y, Z) & X != Z;",
                f"{name}_odd FIRST(X, Z) :- {name}(Z, X);",
            ],
            [
                f"{name} SUM(X, Y) :- e(X, Y);",
                f"0.5 {name} SUM(X, Z) :- {name}_step(X, Z):2 (X);",
                f"{name}_step SUM(X, Z) :- {name}(X, Y) & link(Y, Z) | (Y);",
                f"_rounds({name}, {rng.randint(1, 3)});",
            ],
            [
                f"{name} INDEPENDENT(X, Y) :- link(X, Y);",
                f"{name} INDEPENDENT(X, Y) :- {name}_back(Y, X);",
                f"{name}_back PROD(X, Z) :- {name}(X, Y) & link(Y, Z);",
                f"_rounds({name}, 3); _rounds({name}_back, 3);",
            ],
        ]
    )


def _rule(rng, head, arity, arities):
    body, bound = [], []
    for _ in range(rng.choice([1, 1, 2, 2, 3])):
        atom, visible = _atom(rng, arities, ["X", "Y", "Z"])
        body.append(atom)
        bound += visible
    if rng.random() < 0.3:
        body[0] += " @ W"
        body.append(rng.choice([f"[{rng.choice(FORMULAS)}]", "W > 0.37", "V = W * 2 & [V - 1]"]))
    if rng.random() < 0.3:
        body.append("!" + _atom(rng, arities, bound)[0])
    if bound and rng.random() < 0.3:
        operator = rng.choice(["=", "!=", "!=", "<", "<=", ">", ">="])
        other = rng.choice([*bound, _constant(rng.choice(VALUES))])
        body.append(rng.choice([f"{rng.choice(bound)} {operator} {other}"] * 4 + [f"[{bound[0]}]"]))
    terms = [
        rng.choice(bound) if bound and rng.random() < 0.9 else _constant(rng.choice(VALUES))
        for _ in range(arity)
    ]
    return f"{rng.choice(['', '', '0.5', '-2'])} {head}({', '.join(terms)}) :- {' & '.join(body)};"


def _atom(rng, arities, variables):
    name = rng.choice([*arities, *list(arities)[-2:]])
    pool = [*variables * 4, "_", _constant(rng.choice(VALUES))]
    terms = [rng.choice(pool) for _ in range(arities[name])]
    visible = [term for term in dict.fromkeys(terms) if term in variables]
    # EXP of a derived weight could overflow, which plain Python does not survive.
    operators = [""] * 10 + MERGES + ["LOG", "INV"] + ["EXP"] * 3 * (name in "efu")
    text = f"{name} {rng.choice(operators)}({', '.join(terms)})"
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        key = rng.sample(visible, rng.randint(0, len(visible)))
        kind = rng.choice(["", "TF", "DISJOINT", "EUCLIDEAN", "DF", "MAX_IDF", "top", "top"])
        text += f":{rng.randint(1, 3)} " if kind == "top" else f" | {kind}"
        text += f"({', '.join(key)})"
        visible = key if kind in ("DF", "MAX_IDF") else visible
    return text, visible
