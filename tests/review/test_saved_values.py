"""Sheets and logs whose ids and labels another program has spelt in its own way."""

import pytest

import hetnet
from hetnet.core.errors import InputError
from hetnet.review import DecisionLog, Review, import_sheet
from hetnet.review.training import with_decisions


def task_of(tmp_path, first, second, **options):
    rows = f"1,cod nets,{first}\n2,cod boats,{first}\n3,hot lava,{second}\n4,lava rock,{second}\n"
    (path := tmp_path / "a.csv").write_text(f"id,text,label\n{rows}5,cod,\n6,lava,\n")
    return hetnet.load(path, **options).task()


def imported(tmp_path, task, sheet):
    review = Review(hetnet.ContentClassifier().fit(task.X, task.y))
    (path := tmp_path / "sheet.csv").write_text(sheet)
    return [(entry.entity, entry.labels) for entry in import_sheet(review, path, "a")]


@pytest.mark.parametrize(
    "sheet",
    [
        ",entity,accept,label\n0,5.0,,2.0\n1,6.0,,\n",
        "entity,accept,label\n5,NA,2\n6,NA,NA\n",
        "entity,accept,label\n5,nan,2.0\n6,0.0,nan\n",
    ],
)
def test_a_sheet_that_went_through_pandas_or_r(tmp_path, sheet):
    assert imported(tmp_path, task_of(tmp_path, "1", "2"), sheet) == [("5", ("2",))]


def test_a_class_called_na(tmp_path):
    task = task_of(tmp_path, "EU", "NA")
    quoted = '"entity","accept","label"\n5,NA,"NA"\n6,NA,NA\n'
    assert imported(tmp_path, task, "entity,accept,label\n5,,NA\n6,,\n") == [("5", ("NA",))]
    assert imported(tmp_path, task, quoted) == [("5", ("NA",))]
    with pytest.raises(InputError, match="NA is a class"):
        imported(tmp_path, task, quoted.replace('"', ""))


def test_an_accepted_class_that_a_spreadsheet_took_for_a_number(tmp_path):
    task = task_of(tmp_path, "530.10", "530.1")
    assert imported(tmp_path, task, "entity,proposed,accept\n5,530.1,x\n") == [("5", ("530.10",))]


def test_a_logged_label_finds_its_class_in_another_spelling(tmp_path):
    task = task_of(tmp_path, "fish", "rock")
    with DecisionLog(tmp_path / "log.sqlite") as log:
        Review(hetnet.ContentClassifier().fit(task.X, task.y), log).correct("5", ["rock"], "a")
        again = with_decisions(task_of(tmp_path, "Fish", "Rock"), log)
    assert again.y.tolist() == ["Fish", "Fish", "Rock", "Rock", "Rock"]
