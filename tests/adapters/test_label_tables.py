import gzip

import openpyxl
import pytest

from hetnet.core.errors import InputError
from hetnet.formats import read_entity_rows, read_label_rows

CLEAN = "entity,label\n007,tea\n008,café au lait\n009,tea\n"
EXPECTED = [("007", "tea"), ("008", "café au lait"), ("009", "tea")]


def pairs(path, **options):
    return [row[:2] for row in read_label_rows(path, **options)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN + "\x1a",
        CLEAN.replace("007,", '"007" ,'),
        ",id,label\n0,007,tea\n1,008,café au lait\n2,009,tea\n",
        CLEAN.replace("é", "e\u0301"),
        f"```csv\n{CLEAN}```\n",
        "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace("entity,label", " Entity , LABEL "),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        "Labels of March\n\n" + CLEAN,
        "Labels, as of March\n" + CLEAN,
        CLEAN.removeprefix("entity,label\n"),
        "label,entity\ntea,007\ncafé au lait,008\ntea,009",
        "entity,name,label,label_name,score,certainty\n007,a,tea,,1,1\n008,b,café au lait,,1,1\n"
        "009,c,tea,,1,1\n",
        "".join(f'{{"entity": "{e}", "label": ["{label}"]}}\n' for e, label in EXPECTED),
    ],
)
def test_labels_read_the_same_however_saved(write, saved):
    assert pairs(write("labels.csv", saved)) == EXPECTED


def test_workbook_keeps_ids_as_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["My labels"], [], ["entity", "label"], [7, "tea"], ["008", 1.0]):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.save(tmp_path / "labels.xlsx")
    assert pairs(tmp_path / "labels.xlsx") == [("007", "tea"), ("008", "1")]


def test_workbook_loses_nothing_in_silence(tmp_path, caplog):
    book, path = openpyxl.Workbook(), tmp_path / "labels.xlsx"
    for row in (["entity", "label"], ["a", "x"], ["b"], ["c", "=B2"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.create_sheet("old").sheet_state = "hidden"
    book.save(path)
    with pytest.raises(InputError, match="line 4: the formula in Sheet!B4 has no stored result"):
        pairs(path)
    assert pairs(path, skip_bad=True) == [("a", "x"), ("b", "x"), ("c", "")]
    assert "hidden sheets old" in caplog.text


def test_a_guessed_encoding_is_announced_and_can_be_named(write, caplog):
    path = write("a.csv", "entity,label\na,España\n".encode("cp1252"))
    assert (pairs(path, encoding="cp1252"), caplog.text) == ([("a", "España")], "")
    pairs(path)
    assert caplog.text.count("set --encoding") == 1
    with pytest.raises(InputError, match="line 2: it is not utf-8 text"):
        pairs(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("entity,label\na,x\0\n", "line 2: it holds a NUL"),
        ("entity,label\n1.23457E+17,x\n", "line 2: the id 1.23457E.17 in 'entity' was rounded"),
        ('{"a": "x", "b": "y"}', "no key called entity"),
        ("<!DOCTYPE html>\n<p>Not found, sorry", "web page"),
        ('{"error": "Rate limit", "message": "Wait"}', "service's error.*Rate limit"),
        (gzip.compress(CLEAN.encode(), mtime=0), "Add .gz"),
        ('[\n\n{"entity": "a", "label": "x"},\n\n{"label": "y"}]', "line 5: the row names no"),
    ],
    ids=range(7),
)
def test_the_message_names_the_cause(write, text, cause):
    with pytest.raises(InputError, match=cause):
        pairs(write("a.csv", text))


def test_a_choice_among_columns_is_announced(write, caplog):
    assert pairs(write("a.csv", "entity,topic,note\na,x,y\n")) == [("a", "y")]
    assert "labels from 'note'" in caplog.text


def test_an_open_quote_costs_only_its_own_row(write):
    path = write("a.csv", 'entity,label\na,"x\nb,y\nc,"z"\nd,y\n')
    assert pairs(path, skip_bad=True) == [("b", "y"), ("c", "z"), ("d", "y")]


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


LABELS = [("1", "fish"), ("2", "rock"), ("3", ""), ("100000", "fish")]


@pytest.mark.parametrize(
    "saved",
    [
        ",paper,topic\n0,1.0,fish\n1,2.0,rock\n2,3.0,\n3,100000.0,fish\n",
        ",0\n1,fish\n2,rock\n3,\n100000,fish\n",
        ",Unnamed: 0,id,label\n0,0,1,fish\n1,1,2,rock\n2,2,3,nan\n3,3,100000,Fish\n",
        '"","paper","label"\n"1",1,"fish"\n"2",2,"rock"\n"3",3,NA\n"4",1e+05,"fish"\n',
        '"V1"\t"V2"\n"1"\t1\t"fish"\n"2"\t2\t"rock"\n"3"\t3\tNA\n"4"\t1e+05\t"fish"\n',
        "ID;Label\n1;fish\n2;rock \n3;#N/A\n100000;FISH\n",
        "id,label\n1,['fish']\n2,['rock']\n3,[]\n100000,['fish']\n",
        "id,fish,rock\n1,1,0\n2,0,1\n3,,\n100000,1,0\n",
        "id,label\n1,fish\n2,rock\n3,-1\n100000,fish\n",
    ],
)
def test_labels_as_pandas_r_and_excel_save_them(write, saved):
    assert pairs(write("labels.csv", saved)) == LABELS


@pytest.mark.parametrize(
    "saved",
    [
        "entity,label,label\na,x,y\nb,y,\n",
        "entity,label,label.1\na,x,y\nb,y,NA\n",
        "entity,label\na,x|y\nb,y\n",
        'entity,label\na,"c(""x"", ""y"")"\nb,y\n',
    ],
)
def test_several_labels_in_a_row(write, saved):
    assert pairs(write("labels.csv", saved)) == [("a", "x"), ("a", "y"), ("b", "y")]


def test_what_is_unclear_in_a_table_of_labels_is_asked(write):
    path = write("a.csv", "id,label\na,-1\nb,0\nc,1\n")
    with pytest.raises(InputError, match=r"--missing label=-1.*--exact-labels"):
        pairs(path)
    assert pairs(path, missing=["-1"])[0] == ("a", "")
    assert pairs(path, exact_labels=True)[0] == ("a", "-1")
    with pytest.raises(InputError, match="may be a class each"):
        pairs(write("b.csv", "id,checked,relevant\na,1,1\nb,1,0\n"))


def test_entities_are_not_taken_from_an_index(write):
    rows = read_entity_rows(write("e.csv", ",paper\n0,7.0\n1,9.0\n"))
    assert [row.entity for row in rows] == ["7", "9"]


def test_line_breaks_part_labels_where_the_column_shows_it(write):
    path = write("a.csv", 'entity,label\na,"x\ny"\nb,"y\nx"\n')
    assert pairs(path) == [("a", "x"), ("a", "y"), ("b", "y"), ("b", "x")]
    path = write("b.csv", 'entity,label\na,"x\nask Ann"\nb,x\n')
    with pytest.raises(InputError, match="--label-separator"):
        pairs(path)
    assert pairs(path, label_separator=r"\n")[:2] == [("a", "x"), ("a", "ask Ann")]
