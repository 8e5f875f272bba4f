import codecs
import csv

import openpyxl
import pytest

from hetnet.core.errors import InputError
from hetnet.graph import Entities
from hetnet.models import make_model
from hetnet.review import Review, export_sheet, import_sheet


@pytest.fixture
def fill(review, tmp_path):
    """Export a row per change, apply the changes, and save as a European spreadsheet does."""

    def fill(*changes, review=review):
        path = tmp_path / "sheet.csv"
        export_sheet(review, review.pending(len(changes)), path)
        with path.open(encoding="utf-8-sig") as text:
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
    assert [(e.entity, e.action, e.labels) for e in import_sheet(review, path, "a")] == [
        (items[0].entity, "accept", (items[0].labels[0].id,)),
        (items[1].entity, "correct", (label.id,)),
        (items[2].entity, "correct", ()),
    ]
    review.correct(items[0].entity, [], "b")
    assert import_sheet(review, path, "a") == []


def test_several_labels_in_a_cell(multilabel_model, fill):
    review = Review(multilabel_model)
    (entry,) = import_sheet(review, fill({"label": "databases; extra"}, review=review), "a")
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
        import_sheet(review, path, "a")
    assert [n for n in range(1, 11) if f"line {n}:" in str(refusal.value)] == [3, 4, 5, 6, 7, 8, 9]
    assert len(review.log) == 0


def test_answers_are_not_written_over_until_they_are_recorded(review, fill):
    path = fill({}, {"accept": "x"})
    review.skip(review.pending(2)[1].entity, "b")
    with pytest.raises(InputError, match="line 3: it has answers"):
        export_sheet(review, [], path)
    import_sheet(review, path, "a")
    export_sheet(review, [], path)
    assert len(path.read_text().splitlines()) == 1


def test_an_empty_file_is_written_over_and_an_unreadable_one_is_not(review, tmp_path):
    (path := tmp_path / "sheet.xlsx").touch()
    export_sheet(review, [], path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="whether it has answers"):
        export_sheet(review, [], path)


def test_an_edit_that_is_not_marked_is_pointed_out(review, fill, caplog):
    assert import_sheet(review, fill({}, {"proposed": "(none)"}), "a") == []
    assert "on the lines 3." in caplog.text


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_formulas_stay_text(tmp_path, suffix):
    X = Entities.from_texts(["cat", "dog", "=HYPERLINK(cat)"])
    review = Review(make_model("knn").fit(X[:2], ["=1+1", "b"]))
    export_sheet(review, review.pending(), path := tmp_path / f"sheet{suffix}")
    if suffix == ".csv":
        header, row = path.read_text("utf-8-sig").splitlines()
        assert row.startswith("2,'=HYPERLINK(cat),'=1+1,,")
        path.write_text(f"{header}\n{row.replace(',,', ',x,', 1)}\n", "utf-8")
    else:
        book = openpyxl.load_workbook(path)
        assert [(c.value, c.data_type) for c in book.active[2][1:3]] == [
            ("=HYPERLINK(cat)", "s"),
            ("=1+1", "s"),
        ]
        book.active["D2"] = "x"
        book.save(path)
    assert import_sheet(review, path, "a")[0].labels == ("=1+1",)


@pytest.fixture
def accented():
    X = Entities.from_texts(["café crème", "Bücher öl", "café über crème", "öl für Bücher"])
    return Review(make_model("knn").fit(X[:2], ["Société", "4"]))


def test_a_csv_sheet_as_excel_opens_and_saves_it(accented, tmp_path):
    export_sheet(accented, accented.pending(), path := tmp_path / "sheet.csv")
    data = path.read_bytes()
    opened = data.decode("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "cp1252")
    header, *rows = csv.reader(opened.splitlines())
    rows.sort()
    assert rows[0][2] == "Société"
    rows[0][3], rows[1][4] = "TRUE", "société "
    with path.open("w", encoding="cp1252", newline="") as text:
        csv.writer(text, delimiter=";").writerows([header, *rows, [""] * len(header)])
    entries = import_sheet(accented, path, "a")
    assert [(e.action, *e.labels) for e in entries] == [
        ("accept", "Société"),
        ("correct", "Société"),
    ]


def test_a_workbook_with_numbers_truth_values_and_a_sheet_of_notes(accented, tmp_path):
    items = [accented.item("2"), accented.item("3")]
    export_sheet(accented, items, path := tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(path)
    book.active["A2"], book.active["E2"], book.active["D3"] = 2, 4.0, True
    book.active["J1"], book.active["J2"] = "my notes", "ask again"
    notes = book.create_sheet("Notes", 0)
    notes.append(["name", "date"])
    notes.append(["cataloguing", "Monday"])
    book.save(path)
    entries = import_sheet(accented, path, "a")
    assert [(e.entity, e.action, *e.labels) for e in entries] == [
        ("2", "correct", "4"),
        ("3", "accept", "4"),
    ]
