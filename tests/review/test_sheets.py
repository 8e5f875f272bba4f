import csv

import openpyxl
import pytest

from hetnet.errors import InputError
from hetnet.graph import Entities
from hetnet.models import make_model
from hetnet.review import Review, read_sheet, write_sheet


@pytest.fixture
def fill(review, tmp_path):
    """Export a row per change, apply the changes, and save as a European spreadsheet does."""

    def fill(*changes, review=review):
        path = tmp_path / "sheet.csv"
        write_sheet(review, review.pending(len(changes)), path)
        with path.open(encoding="utf-8") as text:
            rows = [row | new for row, new in zip(csv.DictReader(text), changes, strict=True)]
        with path.open("w", encoding="utf-8-sig", newline="") as text:
            writer = csv.DictWriter(text, rows[0], delimiter=";")
            writer.writeheader()
            writer.writerows(rows)
        return path

    return fill


def test_a_round_trip(review, fill):
    items = review.pending(4)
    label = next(c for c in review.classes if c not in items[1].labels)
    path = fill({"accept": "X"}, {"label": label.name.upper()}, {"label": "(none)"}, {})
    assert [(e.entity, e.action, e.labels) for e in read_sheet(review, path, "a")] == [
        (items[0].entity, "accept", (items[0].labels[0].id,)),
        (items[1].entity, "correct", (label.id,)),
        (items[2].entity, "correct", ()),
    ]
    review.correct(items[0].entity, [], "b")
    assert read_sheet(review, path, "a") == []


def test_several_labels_in_a_cell(multilabel_model, fill):
    review = Review(multilabel_model)
    (entry,) = read_sheet(review, fill({"label": "databases; extra"}, review=review), "a")
    assert entry.labels == ("http://example.org/library/databases", "extra")


def test_every_bad_row_is_named_and_nothing_changes(review, fill):
    first = review.pending(1)[0]
    path = fill(
        {"label": "Databases"},
        {"entity": "nobody", "accept": "x"},
        {"label": "Alchemy"},
        {"accept": "perhaps"},
        {"accept": "no"},
        {"accept": "x", "label": "(none)"},
        {"accept": "x", "name": "Quite another work"},
        {"entity": first.entity, "name": first.name, "label": "(none)"},
    )
    with pytest.raises(InputError) as refusal:
        read_sheet(review, path, "a")
    assert [n for n in range(1, 11) if f"line {n}:" in str(refusal.value)] == [3, 4, 5, 6, 7, 8, 9]
    assert len(review.log) == 0


def test_answers_are_not_written_over_until_they_are_recorded(review, fill):
    path = fill({}, {"accept": "x"})
    with pytest.raises(InputError, match="line 3: it has answers"):
        write_sheet(review, [], path)
    read_sheet(review, path, "a")
    write_sheet(review, [], path)
    assert len(path.read_text().splitlines()) == 1


def test_an_edit_that_is_not_marked_is_pointed_out(review, fill, caplog):
    assert read_sheet(review, fill({}, {"proposed": "(none)"}), "a") == []
    assert "on the lines 3." in caplog.text


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_formulas_stay_text(tmp_path, suffix):
    X = Entities.from_texts(["cat", "dog", "=HYPERLINK(cat)"])
    review = Review(make_model("knn").fit(X[:2], ["=1+1", "b"]))
    write_sheet(review, review.pending(), path := tmp_path / f"sheet{suffix}")
    if suffix == ".csv":
        header, row = path.read_text().splitlines()
        assert row.startswith("2,'=HYPERLINK(cat),'=1+1,,")
        path.write_text(f"{header}\n{row.replace(',,', ',x,', 1)}\n")
    else:
        book = openpyxl.load_workbook(path)
        assert [(c.value, c.data_type) for c in book.active[2][1:3]] == [
            ("=HYPERLINK(cat)", "s"),
            ("=1+1", "s"),
        ]
        book.active["D2"] = "x"
        book.save(path)
    assert read_sheet(review, path, "a")[0].labels == ("=1+1",)
