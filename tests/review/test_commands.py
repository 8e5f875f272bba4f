import csv
import io
import json

import lxml.html
import pytest

from hetnet import InputError
from hetnet.models import load_model, make_model
from hetnet.review import Review, report_html
from hetnet.review.log import log_beside

QUICK = ("--label", "subject", "--model", "naive-bayes")


@pytest.fixture
def answer(run, monkeypatch, model_file):
    def answer(keys, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(keys) + "\n"))
        result = run("review", model_file, *options)
        assert result.status == 0, result.err
        return result.out

    return answer


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_sitting_in_the_terminal(run, answer, model, model_file):
    items = Review(model).pending(4)
    out = answer(["a", "9", "2", "u", "c alchemy", "n", "s", "/graph", "c databases", "q"])
    assert "from 1 to 4" in out and "no class 'alchemy'" in out and "3 of 87 checked" in out
    log = json.loads(run("review", "log", model_file, "--json").out)
    assert [e["action"] for e in log[:5]] == ["accept", "correct", "undo", "correct", "skip"]
    assert {e["entity"]: e["labels"] for e in log if e["stands"]} == {
        items[0].entity: [items[0].labels[0].id],
        items[1].entity: [],
        items[3].entity: ["http://example.org/library/databases"],
    }
    assert items[2].entity in answer([], "--reviewer", "second")


def test_training_commands_take_the_log(run, answer, sample, model_file, tmp_path):
    answer(["2"] * 5, "--count", 3, "--reviewer", "a")
    log = ("--log", log_beside(model_file))
    assert json.loads(run("evaluate", sample, *QUICK, *log, "--json").out)["entities"] == 76
    reviewed = table(run("review", "results", model_file).out)
    decided = [row for row in reviewed if row["origin"] == "person"]
    assert (len(reviewed), len(decided)) == (160, 3)
    again = table(run("classify", sample, *QUICK, *log).out)
    assert [row for row in again if row["origin"] == "person"] == decided
    assert run("review", "retrain", model_file, "-o", model_file).status == 0
    assert len(load_model(model_file).training_) == 76
    assert len(table(run("review", "results", model_file).out)) == 160
    missing = run("evaluate", sample, *QUICK, "--log", tmp_path / "typo")
    assert missing.status == 2 and not (tmp_path / "typo").exists()


def test_sheets_and_disagreements(run, model_file, tmp_path):
    sheet = tmp_path / "sheet.csv"
    run("review", "export", model_file, "-o", sheet, "--count", 4, "--strategy", "uncertainty")
    first, *others = table(sheet.read_text("utf-8-sig"))
    assert len(others) == 3 and not log_beside(model_file).exists()
    for name, label, status in (("a", "Databases", 0), ("b", "(none)", 0), ("c", "Alchemy", 2)):
        sheet.write_text(f"entity,label\n{first['entity']},{label}\n")
        assert run("review", "import", model_file, sheet, "--reviewer", name).status == status
    found = json.loads(run("review", "log", model_file, "--disagreements", "--json").out)
    assert [(e["reviewer"], e["stands"]) for e in found] == [("a", False), ("b", True)]


def test_planning_both_ways(run, model_file):
    def plan(*options):
        return json.loads(run("review", "plan", model_file, "--json", *options).out)

    checks = plan("--target", "97%")["target"]["checks"]
    assert plan("--checks", checks)["forecast"]["micro_f1"] >= 0.97
    assert plan("--checks", checks - 1)["forecast"]["micro_f1"] < 0.97
    assert plan("--checks", "100%")["forecast"] == {
        "checks": 87,
        "micro_f1": 1,
        "low": 1,
        "high": 1,
    }
    assert run("review", "plan", model_file, "--target", "high").status == 2


def test_from_no_labels_to_a_model(run, sample, tmp_path):
    sheet = tmp_path / "first.csv"
    assert (
        run("review", "start", sample, "--target", "paper", "--count", 6, "-o", sheet).status == 0
    )
    rows = table(sheet.read_text("utf-8-sig"))
    with sheet.open("w", encoding="utf-8", newline="") as text:
        writer = csv.DictWriter(text, rows[0])
        writer.writeheader()
        writer.writerows(row | {"label": "ab"[n % 2]} for n, row in enumerate(rows))
    assert len(table(run("classify", sample, "--labels", sheet, "--model", "knn").out)) == 154


def test_measures(run, model_file):
    found = json.loads(run("review", "measures", model_file, "--json").out)
    assert len(found["ener"]) == 22 and found["ener"][found["used"]]["micro 0.1"] > 0
    assert len(found["correlations"]) == 35 and found["correlations"]["certainty"]["pearson"] > 0


@pytest.mark.parametrize("options", [(), ("--folds", 2), ("--top", 2)])
def test_the_report_agrees_with_evaluate(run, sample, task, tmp_path, options):
    path, near = tmp_path / "report.html", ("--near-misses", "cosine")
    found = json.loads(
        run("evaluate", sample, *QUICK, *options, *near, "--report", path, "--json").out
    )
    assert found["near_misses"]["cosine"]["micro_es"] > found["micro_f1"]
    page = lxml.html.parse(path)
    assert page.xpath("//dd/text()")[0] == f"{found['micro_f1']:.1%}"
    assert not page.xpath("//script | //link | //*[@src] | //a[not(starts-with(@href, '#'))]")
    names = dict(zip(task.X.ids, (task.classes[label].name for label in task.y), strict=True))
    errors = page.xpath("//table[@class='worst']/tr")
    assert errors
    for row in errors:
        assert row[1].text_content().strip() == names[row.findtext(".//code")]


def test_names_stay_text_in_the_report():
    markup = '"><script>alert(1)</script>'
    model = make_model("knn").fit([f"{markup} cat", "cat", "dog", "dog"] * 3, [markup, "b"] * 6)
    page = lxml.html.fromstring(report_html(model))
    assert not page.xpath("//script") and markup in page.text_content()


def test_a_report_needs_ten_labels_or_a_test_set():
    model = make_model("knn").fit(["cat", "dog", "cow"] * 3, ["a", "b", "c"] * 3)
    with pytest.raises(InputError, match="9 labelled entities are too few"):
        report_html(model)
    X = model.training_.of(["a cat", "a dog"])
    assert "100.0%" in report_html(model, model.outcome(X, ["a", "b"]), X)
