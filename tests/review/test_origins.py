"""Results hold every target entity, and say where its labels come from."""

import csv
import io

import pytest
import rdflib

import hetnet
from hetnet.formats import Source
from hetnet.formats.tables import read_table
from hetnet.review import Review

HN = rdflib.Namespace("urn:hetnet:vocab#")
WORDS = {"sea": "tide wave salt", "ship": "mast hull sail"}
CLASSES = [*WORDS] * 4
ABSTRACT = "A long and patient study. " * 60 + "The end."


def table(path, topics, classes=CLASSES):
    rows = zip(classes, [*topics, *[""] * len(classes)], strict=False)
    lines = (f"d{n},{WORDS[c]} number {n},{ABSTRACT},{topic}" for n, (c, topic) in enumerate(rows))
    path.write_text("\n".join(["id,title,body,topic", *lines]))
    return path


def origins(text):
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len({row["entity"] for row in rows}) == len(rows)
    return {row["entity"]: (row["label"], row["origin"]) for row in rows}


def expected(kinds, **others):
    names = {"g": "given", "p": "person", "m": "model"}
    return {f"d{n}": (CLASSES[n], names[kind]) for n, kind in enumerate(kinds)} | others


@pytest.fixture
def data(tmp_path, monkeypatch, run):
    """A table without labels, and a model of four labels from another table."""
    monkeypatch.chdir(tmp_path)
    path = table(tmp_path / "data.csv", [])
    rows = "".join(f"d{n},{label}\n" for n, label in enumerate(CLASSES[:4]))
    (tmp_path / "labels.csv").write_text("entity,label\n" + rows)
    assert not run(
        "train", path, "--labels", "labels.csv", "--model", "knn", "-o", "m.hetnet"
    ).status
    return path


def decide(act):
    review = Review(hetnet.load_model("m.hetnet"), "m.decisions.sqlite")
    with review.log:
        act(review)


@pytest.mark.parametrize("files", [[], ["data.csv"]])
def test_origins_last_through_retraining_and_undoing(run, data, files):
    def results():
        return origins(run("review", "results", "m.hetnet", *files).out)

    assert results() == expected("ggggmmmm")
    decide(lambda review: [review.correct("d0", ["ship"], "a"), review.accept("d4", "a")])
    assert results() == expected("ggggpmmm", d0=("ship", "person"))
    run("review", "retrain", "m.hetnet", "-o", "m.hetnet")
    assert results() == expected("ggggpmmm", d0=("ship", "person"))
    decide(lambda review: [review.undo("a"), review.undo("a")])
    assert results() == expected("ggggmmmm")


@pytest.mark.parametrize(
    "command",
    [
        "classify data.csv --labels labels.csv --model knn",
        "predict m.hetnet data.csv",
        "review results m.hetnet data.csv",
    ],
)
def test_write_back_holds_the_labels_of_a_table(run, data, command):
    assert not run(*command.split(), "--write-back", "-o", "out.csv").status
    rows = list(csv.DictReader(io.StringIO(data.with_name("out.csv").read_text())))
    assert [row["hetnet_predicted"] for row in rows] == CLASSES


def test_a_later_file_has_the_last_word_on_its_own_labels(run, tmp_path):
    model = tmp_path / "m.hetnet"
    data = table(tmp_path / "old.csv", CLASSES[:4])
    run("train", data, "--label", "topic", "--model", "knn", "-o", model)
    later = table(tmp_path / "new.csv", ["ship", "", "sea", "ship", "coast"], CLASSES[:6])
    changed = {"d0": ("ship", "given"), "d4": ("coast", "given")}
    assert origins(run("review", "results", model, later).out) == expected("gggggm", **changed)


def test_rdf_keeps_given_labels_apart_from_guesses(review, task):
    graph = review.results().to_rdflib()
    given = {str(paper): str(label) for paper, label in graph.subject_objects(HN.given)}
    assert given == dict(zip(task.X.iris, task.y.tolist(), strict=True))
    assert set(map(str, graph.subjects(HN.predicted))) == set(task.unlabelled.iris)


@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet.xlsx"])
@pytest.mark.parametrize("command", ["start data.csv --target row", "export m.hetnet"])
def test_sheets_hold_the_whole_text(run, data, command, sheet):
    run(
        "train",
        data,
        "--labels",
        "labels.csv",
        "--column",
        "body=text",
        "--model",
        "knn",
        "-o",
        "m.hetnet",
    )
    assert not run("review", *command.split(), "--column", "body=text", "-o", sheet).status
    rows = read_table(Source.at(sheet)).rows
    assert rows and all(ABSTRACT in row[-1] for row in rows)
