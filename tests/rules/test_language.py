"""Each form of the language, against figures worked out by hand."""

import math

import duckdb
import pytest

from hetnet.core.errors import InputError
from hetnet.rules import DuckDB, Program

A = "a(x, d1); 3 a(y, d1); 2 a(x, d2); a(x, d2); "
CHAIN = "0.5 e(a, b); 0.5 e(b, c); 0.2 e(a, c); 0.9 e(c, a); "


def run(text, relations=None, **options):
    return Program(text).run("p", relations, DuckDB(threads=1), **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.7 p(title); p(title);", [(1, "title"), (0.7, "title")]),
        (A + "0.5 b(x); 2 p(D) :- a(T, D) & b(T);", [(1, "d1"), (2, "d2"), (1, "d2")]),
        (A + "p SUM(T) :- a(T, D); 10 p DISJOINT(z) :- a(y, _);", [(4, "x"), (3, "y"), (30, "z")]),
        (A + "p PROD(D) :- a(T, D);", [(3, "d1"), (2, "d2")]),
        ("0.5 a(x); 0.5 a(x); p INDEPENDENT(X) :- a(X);", [(0.75, "x")]),
        (A + "p SUBSUMED(D) :- a(T, D);", [(3, "d1"), (2, "d2")]),
        (A + "2 p LOG(T) :- a(T, d1);", [(0, "x"), (2 * math.log(3), "y")]),
        (A + "p(T) :- a INV(T, d2);", [(1, "x"), (0.5, "x")]),
        (A + "p(D) :- a SUM(x, D) | ();", [(0.25, "d1"), (0.75, "d2")]),
        ("3 a(x); 4 a(y); p(X) :- a(X) | EUCLIDEAN();", [(0.6, "x"), (0.8, "y")]),
        (A + "p(T) :- a(T, D) | DF(T);", [(1, "x"), (0.5, "y")]),
        (A + "p(T) :- a(T, D) | MAX_IDF(T);", [(0, "x"), (1, "y")]),
        (A + "p(T, D) :- a(T, D):1 (D);", [(2, "x", "d2"), (3, "y", "d1")]),
        ("a(b); a(10); a(9); p(X) :- a(X):2;", [(1, "9"), (1, "10")]),
        ("0.1 a(z); 0.2 a(z); 0.3 a(y); p(X) :- a SUM(X):1;", [(0.3, "y")]),
        (
            "a(x); a(y); a(z); 0.3 b(x); 2 b(y); p(X) :- a(X) & !b(X);",
            [(0.7, "x"), (0, "y"), (1, "z")],
        ),
        ("a(x) :- [0 - EXP(1000)]; a(y); p(X) :- a(X):1;", [(1, "y")]),
        ("p(a); 3 p(b); 2 p(c); _sort(p);", [(3, "b"), (2, "c"), (1, "a")]),
        (A + "p(T) :- a SUM(T, _) @ N & N > 3 & [2 ^ N - 1];", [(15, "x")]),
        (
            'y(a, "1999"); y(b, 2021); y(c, "n.d."); p(D, N) :- y(D, Y) & Y > 2000 & N = Y - 2000;',
            [(1, "b", 21)],
        ),
        ("a(007); a(7); p(X) :- a(X) & X != 7;", [(1, "007")]),
        (
            "0 a(x); p(X) :- a(X) | (); p(X) :- a INV(X); p(X) :- a(X) @ W & [1 / W];",
            [(0, "x")] * 3,
        ),
        ("0 a(x); p(X) :- a LOG(X);", [(-1e9, "x")]),
        (
            CHAIN + "p FIRST(Y) :- e(a, Y); p FIRST(Z) :- p(Y) & e(Y, Z);",
            [(0.225, "a"), (0.5, "b"), (0.25, "c")],
        ),
        ("p FIRST(0); p FIRST(N) :- p(M) & N = M + 1 & N < 3;", [(1, 0), (1, 1), (1, 2)]),
        ("p SUM(x); 0.5 p SUM(X) :- p(X); _rounds(p, 3);", [(1.75, "x")]),
        (
            "hasName(a); hasname(b); select(c); p(X) :- hasName(X); p(X) :- select(X);",
            [(1, "a"), (1, "c")],
        ),
    ],
)
def test_forms(text, expected):
    rows = run(text).rows
    assert [row[1:] for row in rows] == [row[1:] for row in expected]
    assert [row[0] for row in rows] == pytest.approx([row[0] for row in expected])


def test_grades_given_degree():
    text = """
        grade(john, b, art); grade(anna, a, art); grade(mary, b, maths);
        takes(matt, art); takes(mike, maths);
        p_grade SUM(G, D) :- grade(S, G, D) | (D);
        p(Student, Grade) :- p_grade(Grade, D) & takes(Student, D);
    """
    result = run(text)
    assert result.columns == ["weight", "Student", "Grade"]
    assert result.rows == [(0.5, "matt", "a"), (0.5, "matt", "b"), (1, "mike", "b")]


def test_a_long_product_does_not_underflow_before_it_is_normalised():
    text = """
        0.001 likely(t, yes); 0.001001 likely(t, no); 0.25 prior(yes); 0.75 prior(no);
        likelihood PROD(C) :- token(T) & likely(T, C);
        joint SUM(C) :- likelihood(C) & prior(C);
        p(C) :- joint(C) | ();
    """
    odds = 3 * 1.001**2000
    weights = run(text, {"token": [("t",)] * 2000}).to_dict()
    assert weights == pytest.approx({("yes",): 1 / (1 + odds), ("no",): odds / (1 + odds)})
    assert "1e-6000" in str(Program(text).why("likelihood(yes)", {"token": [("t",)] * 2000}))


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("p FIRST(N) :- p(M) & N = M + 1;", "limit of 20 rounds"),
        ("1.5 p FIRST(X) :- p(X);", "after 8 rounds a cycle still multiplies"),
        ("1e200 p FIRST(X) :- p(X);", "past the largest number"),
    ],
)
def test_recursion_that_does_not_settle_stops_and_says_so(rule, words):
    with pytest.raises(InputError, match=f"line 2.*recursion of p does not settle.*{words}"):
        run(f"p FIRST(1);\n{rule}", max_rounds=20)


def test_slow_recursion_settles():
    assert len(run("p FIRST(0); p FIRST(N) :- p(M) & N = M + 1 & N < 20;").rows) == 20
    halving = "0 p FIRST(x); p FIRST(X) :- p(X) @ W & [(1 + W) / 2];"
    assert run(halving).rows[0][0] == pytest.approx(1)


def test_constants_stay_data_in_the_printed_sql_too():
    text = r"""a("x'); DROP TABLE a; --"); a('it''s'); a("\"q\" \\ ; # not a comment");
        a(<urn:a#b>); p(X) :- a(X) & X != "' OR 1=1";"""
    expected = {"x'); DROP TABLE a; --", "it's", '"q" \\ ; # not a comment', "urn:a#b"}
    assert {row[1] for row in run(text).rows} == expected
    assert {
        row[1] for row in duckdb.connect().execute(Program(text).sql("p")).fetchall()
    } == expected


def test_only_what_is_needed_is_computed_and_shared_predicates_once():
    text = "a(x); s SUM(X) :- a(X); idle(X) :- a(X); p(X) :- s(X); p(X) :- s(X) & a(X);"
    sql = Program(text).sql("p")
    assert "idle" not in sql
    assert sql.count("SUM(") == 1


def test_imports_override_and_super(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "base.pd").write_text('_import("more.pd"); p(X) :- a(X); a(base);')
    (tmp_path / "lib" / "more.pd").write_text('_import("base.pd"); 2 b(more);')
    main = tmp_path / "main.pd"
    text = '_import("lib/base.pd");\r\na("é"); p(X) :- super.p(X); p(X) :- b(X);'
    main.write_text(text, "utf-8-sig")
    program = Program.from_file(main)
    assert program.run("p").rows == [(2, "more"), (1, "é")]
    assert Program(program.text, None, program.imports).run("p").rows == program.run("p").rows


def test_formulas():
    program = Program("s SUM(C, D) :- n(T, D) | (D) & l(T, C) & !o(C); t PROD(D) :- n LOG(T, D);")
    assert program.math().splitlines() == [
        "s(C, D) = Σ_{T} (n(T, D) / (Σ_{T′} n(T′, D))) · l(T, C) · (1 − min(1, o(C)))",
        "t(D) = Π_{T} ln(n(T, D))",
    ]
    assert Program("n SUM(T) :- a(T, D) @ _;").math() == "n(T) = Σ_{D} [∃ a(T, D)]"
    assert r"\frac{\textrm{n}(T, D)}{\sum_{T'} \textrm{n}(T', D)}" in program.math(latex=True)


def test_why_shows_each_step():
    program = Program(A + "\n0.5 b(x);\np SUM(D) :- a SUM(T, D) | (D) & !b(T);")
    assert str(program.why("p(d1)")).splitlines()[:3] == [
        "p(d1) = 0.875, the sum of 2 matches",
        "├─ 0.75 = 0.75 × 1, by the rule at line 3",
        "│  ├─ a SUM(y, d1) | (D) = 0.75 = 3 / 4, its group's sum",
    ]
    assert "line 3: nothing fits a SUM(T, D) | (D)" in str(program.why("p(d9)"))


def test_rows_from_python():
    rows = [(None,), (True,), (2020.0,), (float("nan"),)]
    assert [row[1] for row in run("p(X) :- a(X);", {"a": rows}).rows] == ["2020", "", "", "true"]
    assert run("p(x) :- !a(_, _);", {"a": []}).rows == [(1, "x")]
    with pytest.raises(InputError, match=r"\(value,\)"):
        run("p(X) :- a(X);", {"a": [1, 2]})


def test_json_lines_stay_json_past_the_largest_number(tmp_path):
    with Program("p(x) :- [EXP(1000)];").running(["p"]) as result:
        result.write("p", tmp_path / "p.jsonl")
    assert (tmp_path / "p.jsonl").read_text() == '{"weight": "inf", "arg1": "x"}\n'
