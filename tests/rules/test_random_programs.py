import os

import pytest
from plain_evaluator import assert_same, evaluate
from random_programs import random_program, relations_of

from hetnet.rules import DuckDB, Program
from hetnet.rules.parse import parse
from hetnet.rules.syntax import Rule

SEEDS = range(int(os.environ.get("HETNET_RULE_SEEDS", 60)))


@pytest.mark.parametrize("seed", SEEDS)
def test_duckdb_agrees_with_the_plain_evaluator(seed):
    text, given, predicates = random_program(seed)
    expected = evaluate(text, given)
    # Asking for less lets the compiler inline the rest.
    wanted = predicates if seed % 2 else predicates[3:4]
    with Program(text).running(wanted, relations_of(given), DuckDB(threads=1)) as run:
        for name in wanted:
            assert_same(run.rows(name), expected[name], f"{name} in\n{text}")


def test_the_programs_derive_something():
    results = [evaluate(*random_program(seed)[:2]) for seed in range(60)]
    weights = [[w for _, w in result[f"p{i}"]] for result in results for i in range(4)]
    assert sum(any(each) for each in weights) > 0.6 * len(weights)


def test_rules_print_as_they_parse_and_as_formulas():
    for seed in range(30):
        text = random_program(seed)[0]
        rules = [each for each in parse(text) if isinstance(each, Rule)]
        printed = "\n".join(map(str, rules))
        assert "\n".join(map(str, parse(printed))) == printed
        latex = Program(text).math(latex=True).replace(r"\{", "").replace(r"\}", "")
        assert latex.count("{") == latex.count("}")
        assert latex.count(r"\left") == latex.count(r"\right")


@pytest.mark.parametrize("seed", SEEDS[::8])
def test_why_gives_the_weight_of_any_tuple(seed):
    text, given, predicates = random_program(seed)
    expected = evaluate(text, given)
    name = next(name for name in [*reversed(predicates[:4]), "e"] if expected[name])
    values = expected[name][0][0]
    quoted = (value.replace("\\", "\\\\") for value in values)
    fact = f"{name}({', '.join(f'{chr(34)}{value}{chr(34)}' for value in quoted)})"
    derivation = Program(text).why(fact, relations_of(given), DuckDB(threads=1), depth=2, width=2)
    assert derivation.weight == pytest.approx(sum(w for v, w in expected[name] if v == values))
