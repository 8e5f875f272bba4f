import csv
import io
import json
import subprocess
import sys

import pytest
from public_api import commands

TOPICS = {"cooking": "bake the bread in a hot oven", "sport": "the team won the cup final"}


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def table(tmp_path):
    lines = ["id,text,author,label"]
    for row in range(24):
        topic = list(TOPICS)[row % 2]
        lines.append(f"{row:03},{TOPICS[topic]} no{row},writer {row % 4},{topic * (row < 20)}")
    (tmp_path / "notes.csv").write_text("\n".join(lines) + "\n")
    return tmp_path / "notes.csv"


def test_the_demo_does_the_main_job(run):
    result = run("demo")
    assert result.status == 0
    assert "synthetic" in result.out and "Cross-validated" in result.out
    assert "Information retrieval" in result.out.partition("SPARQL")[2]


def test_classify_finds_the_labels_and_keeps_results_apart_from_notices(run, table):
    result = run("classify", table)
    assert [(row["entity"], row["label"]) for row in rows(result.out)] == [
        ("020", "cooking"),
        ("021", "sport"),
        ("022", "cooking"),
        ("023", "sport"),
    ]
    assert "Using the relation label" in result.err and "accuracy 1.000" in result.err
    assert run("classify", table).out == result.out


@pytest.mark.parametrize(("flags", "count"), [(["--top", 2], 2), (["--min-score", 1], 0)])
def test_limits_replace_the_thresholds(run, table, flags, count):
    found = rows(run("classify", table, "--model", "svm", *flags).out)
    assert len({row["entity"] for row in found}) == 4
    assert sum(bool(row["label"]) for row in found) == 4 * count


def test_predictions_join_a_table_in_a_query(run, table, tmp_path):
    assert run("classify", table, "-o", tmp_path / "p.ttl").status == 0
    (tmp_path / "q.rq").write_text("""SELECT ?label (COUNT(*) AS ?n)
        { ?p hn:predicted/foaf:name ?label ; prop:text ?text } GROUP BY ?label ORDER BY ?label""")
    arguments = [
        "query",
        table,
        tmp_path / "p.ttl",
        "--sparql",
        f"@{tmp_path / 'q.rq'}",
        "--format",
    ]
    assert run(*arguments, "csv").out == "label,n\ncooking,2\nsport,2\n"
    assert len(json.loads(run(*arguments, "json").out)["results"]["bindings"]) == 2


def test_blank_nodes_join_their_predictions(run, tmp_path):
    (tmp_path / "g.ttl").write_text("""@prefix : <http://e.org/> .
        [] :title "cat" ; :topic :a . [] :title "eel" ; :topic :b . [] :title "an eel" .""")
    run("classify", tmp_path / "g.ttl", "--model", "svm", "-o", tmp_path / "p.nt")
    sparql = "SELECT ?t ?c { ?p :title ?t ; hn:predicted ?c }"
    result = run(
        "query", tmp_path / "g.ttl", tmp_path / "p.nt", "--sparql", sparql, "--format", "csv"
    )
    assert result.out == "t,c\nan eel,http://e.org/b\n"


def test_a_converted_table_answers_to_its_old_ids(run, table, tmp_path):
    run("convert", table, "-o", tmp_path / "g.nt")
    (tmp_path / "train.tsv").write_text("entity\tlabel\n000\tcooking\n001\tsport\n")
    (tmp_path / "test.tsv").write_text("entity\tlabel\n002\tcooking\n003\tcooking\n")
    task = ["--labels", tmp_path / "train.tsv", "--test", tmp_path / "test.tsv"]
    quality = json.loads(run("evaluate", tmp_path / "g.nt", *task, "--model", "knn", "--json").out)
    assert (quality["micro_f1"], quality["per_class"]["cooking"]["recall"]) == (0.5, 0.5)


def test_a_saved_model_joins_a_new_file_by_its_links(run, table, tmp_path):
    assert run("train", table, "--model", "relational", "-o", tmp_path / "m.hetnet").status == 0
    (tmp_path / "new.csv").write_text("id,text,author\nn1,nothing known here,writer 1\n")
    found = rows(run("predict", tmp_path / "m.hetnet", tmp_path / "new.csv").out)
    assert [(row["entity"], row["label"], row["evidence"]) for row in found] == [
        ("n1", "sport", "true")
    ]
    assert len(rows(run("predict", tmp_path / "m.hetnet", table).out)) == 4


def test_inspect(run, table):
    summary = json.loads(run("inspect", table, "--json").out)
    assert (summary["records"], summary["warnings"]) == (24, [])
    assert summary["relations"] == {"author": 24, "label": 20}
    assert "could be --label" in run("inspect", table).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("classify missing.csv", "missing.csv: there is no such file"),
        ("classify empty.ttl", "empty.ttl: the file is empty"),
        ("classify notes.csv --label lable", "Did you mean label"),
        ("classify notes.csv --target nothing", "there is no type 'nothing'"),
        ("classify notes.csv --labels labels.csv", "labels.csv, line 3: there is no entity '7'"),
        ("classify notes.csv --model magic", "there is no model 'magic'"),
        ("classify notes.csv -o out.docx", "out.docx: predictions cannot be written"),
        ("classify notes.csv -o nowhere/out.csv", "folder does not exist"),
        ("classify notes.csv -o notes.csv", "one of the inputs"),
        ("classify notes.csv --language english!", "not a language code"),
        ("predict notes.csv notes.csv", "notes.csv: this is not a model file"),
        ("query notes.csv --sparql SELECT{", "line 1, column"),
        ("query notes.csv --sparql labels.csv", "Write it as @labels.csv"),
        ("train notes.csv -o labels.csv", "a model is not a .csv file"),
        ("train notes.csv -o .", "this is a folder"),
        ("explain m.hetnet --class a", "are about an entity"),
        ("explain m.hetnet", "m.hetnet: it cannot be read"),
        ("inspect notes\x1b[2J.csv", "notes [2J.csv: there is no such file"),
        ("convert notes.csv -o out.docx", "cannot be written as .docx"),
    ],
)
def test_a_mistake_exits_with_2_and_writes_nothing(run, table, monkeypatch, arguments, message):
    monkeypatch.chdir(table.parent)
    (table.parent / "empty.ttl").touch()
    (table.parent / "labels.csv").write_text("entity,label\n000,a\n7,b\n")
    result = run(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert len(list(table.parent.iterdir())) == 3


def test_a_model_is_not_taken_for_data(run, table, tmp_path):
    run("train", table, "--model", "knn", "-o", tmp_path / "m.hetnet")
    assert "use it with hetnet predict" in run("classify", tmp_path / "m.hetnet").err


def test_help_shows_an_example(run):
    for name, _ in commands():
        example = run(*name.split()[1:], "--help").out.partition("Example")[2]
        # `check` is what `hetnet review` does by itself.
        assert name.replace("review check", "review") in example, name


def test_help_lists_each_command_with_its_whole_summary(run):
    listing = " ".join(run("--help").out.split())
    assert "until a test says that few are left. serve" in listing


def test_help_shows_plain_arguments_and_groups_the_options(run):
    text = run("predict", "-h").out
    assert text.startswith("Usage: hetnet predict [OPTIONS] MODEL.hetnet FILE...\n")
    assert "\nHow files are read:\n  --from FORMAT" in text


def test_help_does_not_import_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "hetnet", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "typer" in result.stderr and "numpy" not in result.stderr


def test_predict_finds_untyped_entities_by_their_description(run, tmp_path):
    prefix = "@prefix : <http://e.org/> . :x :name 'Writer X' . "
    (tmp_path / "old.ttl").write_text(
        prefix + ":a :name 'cat' ; :by :x ; :topic 'c' . :b :name 'eel' ; :cites :a ; :topic 'e' ."
    )
    (tmp_path / "new.ttl").write_text(prefix + ":n :name 'an eel' ; :by :x ; :cites :a .")
    run("train", tmp_path / "old.ttl", "--model", "svm", "-o", tmp_path / "m.hetnet")
    found = rows(run("predict", tmp_path / "m.hetnet", tmp_path / "new.ttl").out)
    assert [(row["entity"], row["label"]) for row in found] == [("http://e.org/n", "e")]


def test_a_new_edge_table_continues_the_models_whatever_it_is_called(run, tmp_path):
    files = {
        "nodes.csv": "id,label\n" + "".join(f"n{n},{'ab'[n % 2]}\n" for n in range(20)),
        "cites.csv": "source,target\n" + "".join(f"n{n},n{(n + 2) % 20}\n" for n in range(20)),
        "march.csv": "source,target\nx,n0\ny,n1\n",
        "other.csv": "source,target,relation\nx,n0,likes\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    model = tmp_path / "m.hetnet"
    run(
        "train",
        tmp_path / "nodes.csv",
        tmp_path / "cites.csv",
        "--model",
        "relational",
        "-o",
        model,
    )
    found = rows(run("predict", model, tmp_path / "march.csv").out)
    assert [(row["entity"], row["label"]) for row in found] == [("x", "a"), ("y", "b")]
    assert "trained without likes" in run("predict", model, tmp_path / "other.csv").err


def test_a_model_of_rdf_labels_the_rows_of_a_table_and_not_their_cells(run, tmp_path):
    papers = (
        f'<{c}{n}> a <P>; <title> "{t}"; <topic> <{c}> .'
        for n in range(5)
        for c, t in TOPICS.items()
    )
    (tmp_path / "g.ttl").write_text("\n".join(papers))
    (tmp_path / "new.csv").write_text("id,title,venue\nx,,Big Hall\ny,the cup final,Big Hall\n")
    run("train", tmp_path / "g.ttl", "--model", "knn", "-o", tmp_path / "m.hetnet")
    found = rows(run("predict", tmp_path / "m.hetnet", tmp_path / "new.csv").out)
    assert [row["entity"] for row in found] == ["x", "y"]
