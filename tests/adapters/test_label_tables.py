import openpyxl
import pytest

from hetnet.errors import InputError
from hetnet.formats import read_entity_rows, read_label_rows

CLEAN = "entity,label\n007,NA\n008,café au lait\n009,NA\n"
EXPECTED = [("007", "NA"), ("008", "café au lait"), ("009", "NA")]


def pairs(path, **options):
    return [row[:2] for row in read_label_rows(path, **options)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("é", "e\u0301"),
        f"```csv\n{CLEAN}```\n",
        "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace("entity,label", " Entity , LABEL "),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        "Labels of March\n\n" + CLEAN,
        "Labels, as of March\n" + CLEAN,
        CLEAN.removeprefix("entity,label\n"),
        "label,entity\nNA,007\ncafé au lait,008\nNA,009",
        "entity,name,label,label_name,score,certainty\n007,a,NA,,1,1\n008,b,café au lait,,1,1\n"
        "009,c,NA,,1,1\n",
        "".join(f'{{"entity": "{e}", "label": ["{label}"]}}\n' for e, label in EXPECTED),
    ],
)
def test_labels_read_the_same_however_saved(write, saved):
    assert pairs(write("labels.csv", saved)) == EXPECTED


def test_workbook_keeps_ids_as_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["My labels"], [], ["entity", "label"], [7, "NA"], ["008", 1.0]):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.save(tmp_path / "labels.xlsx")
    assert pairs(tmp_path / "labels.xlsx") == [("007", "NA"), ("008", "1")]


def test_near_twins_are_pointed_out(write, caplog):
    assert pairs(write("a.csv", "entity,label\na,db\nb,DB.\n")) == [("a", "db"), ("b", "DB.")]
    assert "'db' and 'DB.'" in caplog.text


def test_guarded_cells_come_back(write):
    assert pairs(write("a.csv", "entity,label\n'=a,'@b\n")) == [("=a", "@b")]


@pytest.mark.parametrize("row", ["b", "b,y,z", 'b,"y'])
def test_bad_row_stops_or_is_reported(write, row, caplog):
    path = write("a.csv", f"entity,label\na,x\n{row}")
    with pytest.raises(InputError, match=r"line 3.*--skip-bad"):
        read_label_rows(path)
    assert pairs(path, skip_bad=True) == [("a", "x")]
    assert "line 3" in caplog.text


@pytest.mark.parametrize("text", ["entity\np1\np2\n", "p1\np2\n", "id,note\np1,a\np2,b\n"])
def test_entities_with_or_without_header(write, text):
    assert [row.entity for row in read_entity_rows(write("e.csv", text))] == ["p1", "p2"]
