"""Any text gives a result or a clear error, and programs past a limit are refused at once."""

import random
import re

import pytest
from random_programs import random_program, relations_of

from hetnet.core.errors import InputError
from hetnet.rules import DuckDB, Program, limits
from hetnet.rules.link import library_files

PIECES = [
    *"()[],;&|!@:_.-+^/=<>'\"#\\\n\x00é²٣",
    *[":-", "SUM", "FIRST", "DF", "LOG", "X", "p0", "super.", "1e999", "9" * 5000, "()", ":3"],
    *["_rounds(p0, 2);", "_sort(e);", "_import(knn);", '_import(".pd");', "_model(e, m);", "@ W"],
]


def mangled(text, rng):
    tokens = re.findall(r"\w+|:-|\s+|.", text)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(tokens))
        alike = [token for token in tokens if token[:1].isupper() == tokens[at][:1].isupper()]
        words = [token for token in alike if token.isalnum() == tokens[at].isalnum()]
        tokens[at] = rng.choice(["", rng.choice(PIECES), rng.choice(words), rng.choice(words)])
    return "".join(tokens)


def test_mangled_programs_give_a_result_or_a_clear_error():
    rng, accepted, refused = random.Random(0), 0, 0
    for seed in range(400):
        text, given, _ = random_program(seed % 40)
        if seed % 4 == 0:
            text = re.sub("#.*", "", rng.choice(list(library_files().values())))
        try:
            program = Program(mangled(text, rng), "p.pd", imports={})
            program.math(latex=seed % 2)
            program.check(relations=relations_of(given))
        except InputError as error:
            assert error.file and error.line and error.cure, error
            refused += 1
            continue
        accepted += 1
        if accepted <= 15:
            name = program.linked.own[-1]
            assert program.run(name, relations_of(given), DuckDB(threads=1)).columns[0] == "weight"
    assert min(accepted, refused) > 30


def nested(form, depth):
    formula = "W"
    for _ in range(depth):
        formula = form.format(formula)
    return f"a(x); p(X) :- a(X) @ W & [{formula}];"


@pytest.mark.parametrize("form", ["{} * 1", "({}) / 1", "SQRT({})", "MAX(0, {})", "-({})"])
def test_a_formula_may_be_as_deep_as_the_limit(form):
    program = Program(nested(form, limits.FORMULA_DEPTH))
    assert program.run("p").rows == [(1, "x")]
    assert "p(X) =" in program.math()
    assert "SELECT" in program.sql("p", engine="spark")
    assert program.why("p(x)").weight == 1
    with pytest.raises(InputError, match=r"line 1, column \d+: .* more than 50 operations deep"):
        Program(nested(form, limits.FORMULA_DEPTH + 1))


def assignments(formula, count):
    steps = (f"V{i + 1} = {formula.replace('V', f'V{i}')}" for i in range(count))
    return f"a(x); p(X) :- a(X) @ V0 & {' & '.join(steps)};"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"p(x) :- [{'-' * 5000}1];", "operations deep"),
        (assignments("V + 1", 60), "operations deep"),
        (assignments("V * V", 40), "more than 2,000 terms"),
        (nested("1 / ({})", 40), "more than 2,000 terms"),
        (nested("({}) ^ 2", 40), "more than 2,000 terms"),
        (f"p(X) :- {' & '.join(['a(X)'] * 101)};", "more than 100 parts"),
        (f"p(X) :- a(X){' | ()' * 7};", "more than 6 of"),
        (f"a(x); p(X) :- a(X):{'9' * 5000};", "cannot keep"),
        (f"p(x); p(X) :- p(X); _rounds(p, {'9' * 20});", "cannot run"),
    ],
    ids=range(9),
)
def test_past_a_limit(text, words):
    with pytest.raises(InputError, match=words):
        Program(text).check()


def test_brackets_alone_may_nest_to_any_depth():
    assert Program(f"p(x) :- [{'(' * 3000}2{')' * 3000}];").run("p").rows == [(2, "x")]


def test_imports_inside_imports():
    files = {f"{i}.pd": f'_import("{i + 1}.pd");' for i in range(60)}
    with pytest.raises(InputError, match="nested more than 50 deep"):
        Program(files["0.pd"], imports=files)
