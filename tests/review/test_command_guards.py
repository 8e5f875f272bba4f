import csv
import json

import pytest

import hetnet
from hetnet.review import DecisionLog, Review


def labels_file(path, pairs):
    path.write_text("entity,label\n" + "".join(f"{e},{label}\n" for e, label in pairs))
    return path


def figures(value):
    if isinstance(value, dict | list):
        return [
            f
            for item in (value.values() if isinstance(value, dict) else value)
            for f in figures(item)
        ]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize("command", [["evaluate"], ["compare", "--model", "knn"]])
@pytest.mark.parametrize("tested", [0, 1])
def test_json_has_no_figure_from_few_labels_or_one_tested_entity(run, tmp_path, command, tested):
    data, count = tmp_path / "d.csv", 24 if tested else 6
    rows = (
        f"p{n},{w} story number {n},{w}\n" for n in range(count) for w in [("cat", "dog")[n % 2]]
    )
    data.write_text("id,text,label\n" + "".join(rows))
    words = [*command, data, "--label", "label", "--model", "naive-bayes"]
    if tested:
        words += [
            "--test",
            labels_file(tmp_path / "t.csv", ((f"p{2 * n}", "cat") for n in range(tested))),
        ]
    found = run(*words, "--json")
    assert json.loads(found.out)["entities"] == (tested or count)
    assert figures(json.loads(found.out)) == [] and found.err
    assert "1.000" not in run(*words).out


def test_measures_take_a_test_set(run, model_file, task, tmp_path):
    pairs = list(zip(task.unlabelled.ids, task.labels.classes.tolist() * 4, strict=False))
    test = ["review", "measures", model_file, "--json", "--test"]
    found = run(*test, labels_file(tmp_path / "t.csv", pairs))
    assert "certainty" in json.loads(found.out)["correlations"]
    assert "nothing to measure" in run(*test, labels_file(tmp_path / "t.csv", pairs[:1])).err


def test_a_model_is_not_written_over_a_table(run, model_file, tmp_path):
    run("review", "export", model_file, "--count", 2, "-o", sheet := tmp_path / "sheet.csv")
    with DecisionLog(tmp_path / "library.decisions.sqlite") as log:
        review = Review(hetnet.load_model(model_file), log)
        review.accept(review.next("a").iri, "a")
    before = sheet.read_bytes()
    for command in (["review", "retrain"], ["share"]):
        assert "a model is not a .csv file" in run(*command, model_file, "-o", sheet).err
    assert sheet.read_bytes() == before


def test_reports_and_measures_need_ten_labels(run, tmp_path):
    (data := tmp_path / "d.csv").write_text(
        "text,label\n" + "".join(f"{w} story {n},{w}\n" for n, w in enumerate(["cat", "dog"] * 2))
    )
    learn, report = [data, "--label", "label", "--model", "knn"], tmp_path / "report.html"
    run("train", *learn, "-o", model := tmp_path / "m.hetnet")
    for found in (run("review", "measures", model), run("evaluate", *learn, "--report", report)):
        assert found.status == 2 and "too few" in found.err
    assert not report.exists()


def test_flag_columns_of_a_new_file_are_given_labels(run, tmp_path):
    old, new, model = tmp_path / "old.csv", tmp_path / "new.csv", tmp_path / "m.hetnet"
    head = "id,text,fish,rock\n"
    old.write_text(head + "a,cod nets,1,0\nb,cod boats,1,0\nc,hot lava,0,1\nd,lava rock,0,1\n")
    new.write_text(head + "e,grey slate,0,1\nf,cod again,,\ng,more lava,0,0\nh,one trout,1,0\n")
    run("train", old, "--label", "fish", "--label", "rock", "--model", "knn", "-o", model)
    rows = csv.DictReader(run("review", "results", model, new).out.splitlines())
    assert {row["entity"]: (row["label"], row["origin"]) for row in rows} == {
        "e": ("rock", "given"),
        "f": ("fish", "model"),
        "g": ("rock", "model"),
        "h": ("fish", "given"),
    }
