"""The `hetnet rules` commands, and programs given to `--model`."""

import csv
import io
import json

import duckdb
import pytest

GRADES = """grade(john, b, art); grade(anna, a, art); grade(mary, b, maths);
takes(matt, art); takes("=mike", maths);
expects SUM(Student, Grade) :- grade(_, Grade, Degree) | (Degree) & takes(Student, Degree);
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grades.pd").write_text(GRADES)
    return tmp_path


def weights(result):
    assert result.status == 0, result.err
    return {tuple(row[1:]): float(row[0]) for row in list(csv.reader(io.StringIO(result.out)))[1:]}


def scores(result):
    assert result.status == 0, result.err
    rows = csv.DictReader(io.StringIO(result.out))
    return {(row["entity"], row["label"]): float(row["score"]) for row in rows}


def test_run_writes_csv_with_the_weight_first(run):
    result = run("rules", "run", "grades.pd", "--show", "expects")
    assert result.out == "weight,Student,Grade\n1,'=mike,b\n0.5,matt,a\n0.5,matt,b\n"


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet"])
def test_an_output_file_is_a_relation_for_the_next_program(run, folder, suffix):
    run("rules", "run", "grades.pd", "--show", "expects", "-o", f"expects.{suffix}")
    (folder / "next.pd").write_text('p(G) :- expects("=mike", G); p(G) :- expects(matt, G);')
    expected = "weight,G\n0.5,a\n1,b\n0.5,b\n"
    assert run("rules", "run", "next.pd", f"expects.{suffix}").out == expected
    assert run("rules", "run", "next.pd", "--relation", f"expects=expects.{suffix}").out == expected


def test_reading_a_program(run):
    assert "is sound" in run("rules", "check", "grades.pd").out
    assert "expects(Student, Grade) = Σ" in run("rules", "math", "grades.pd").out
    assert r"\frac" in run("rules", "math", "grades.pd", "--latex").out
    assert "= 1 / 2" in run("rules", "run", "grades.pd", "--why", "expects(matt, a)").out
    sql = run("rules", "sql", "grades.pd", "--show", "expects").out
    assert duckdb.connect().execute(sql).fetchall()[0] == (1, "=mike", "b")
    assert "`expects`" in run("rules", "sql", "grades.pd", "--engine", "spark").out


def test_list(run):
    assert "neighbour(Train, Doc)" in run("rules", "list").out
    (entry,) = json.loads(run("rules", "list", "idf", "--json").out)
    assert (entry["arguments"], entry["needs"]) == (["Term"], ["df", "train_size"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "grades.pd", "--show", "expect"], "Did you mean expects?"),
        (["run", "grades.pd"], "Add --show with one of"),
        (["run", "absent.pd"], "no such file"),
        (["run", "grades.pd", "--show", "takes", "-o", "out.xls"], "Use one of .csv, .tsv"),
        (["run", "grades.pd", "--show", "takes", "--engine", "sparc"], "Did you mean spark?"),
        (["run", "grades.pd", "--show", "takes", "--memory", "much"], "refused its settings"),
        (["run", "grades.pd", "--why", "expects(X, a)"], "is not a tuple"),
        (["run", "grades.pd", "--why", "expects(matt)"], "wrong number of arguments"),
        (["check", "bad.pd"], "bad.pd, line 1, column 9: unknown predicate venu"),
        (["list", "knm"], "Did you mean knn?"),
    ],
)
def test_mistakes_exit_with_2(run, folder, arguments, words):
    (folder / "bad.pd").write_text("p(D) :- venu(D, _);")
    result = run("rules", *arguments)
    assert (result.status, result.out) == (2, "")
    assert words in result.err


def test_a_classifier_gives_the_same_from_a_graph_and_from_its_parquet_files(run, folder, sample):
    rules = "_import(relational); link(author, D, A) :- author(D, A);"
    (folder / "graph.pd").write_text(rules)
    task = "_import(labels); label(D, C) :- subject(D, C); target(D) :- type(paper, D);"
    (folder / "files.pd").write_text(rules + task)
    assert run("convert", sample, "-o", "graph.parquet").status == 0
    expected = weights(run("rules", "run", "graph.pd", sample, "--label", "subject"))
    assert len(expected) > 50
    assert weights(run("rules", "run", "files.pd", "graph.parquet")) == pytest.approx(expected)


def test_an_exported_hybrid_classifies_as_the_model_did(run, folder, sample):
    task = [sample, "--label", "subject"]
    assert run("train", *task, "--model", "hybrid", "-o", "m.hetnet").status == 0
    assert run("rules", "export", "m.hetnet", "-o", "m.pd").status == 0
    expected = scores(run("predict", "m.hetnet", sample))
    found = weights(run("rules", "run", "m.pd", *task))
    assert {key: found[key[::-1]] for key in expected} == pytest.approx(expected, abs=1e-3)


def test_a_program_with_a_model_in_it_trains_and_predicts(run, folder, sample):
    (folder / "p.pd").write_text('_model(text, "naive-bayes"); score(C, D) :- text(C, D);')
    task = [sample, "--label", "subject"]
    assert run("train", *task, "--model", "p.pd", "-o", "p.hetnet").status == 0
    expected = scores(run("classify", *task, "--model", "naive-bayes"))
    assert scores(run("predict", "p.hetnet", sample)) == pytest.approx(expected)

    (folder / "fitted.pd").write_text('_model(m, "p.hetnet"); best(D, C) :- m(C, D):1 (D);')
    best = weights(run("rules", "run", "fitted.pd", sample))
    assert {key: best[key] for key in expected} == pytest.approx(expected, abs=1e-3)


def test_a_program_that_is_its_own_model_is_refused(run, folder, sample):
    (folder / "p.pd").write_text('_model(m, "m.toml"); score(C, D) :- m(C, D);')
    (folder / "m.toml").write_text('type = "p.pd"')
    result = run("evaluate", sample, "--label", "subject", "--model", "p.pd")
    assert result.status == 2
    assert "includes itself" in result.err
