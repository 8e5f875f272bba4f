"""hetnet's columns in tables as people save them."""

import datetime
import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        # R's row names have no cell in the header.
        (
            "a.csv",
            '"text","n"\n"1","a b",5\n"2","c d",\n',
            '"text","n",H\n"1","a b",5,X\n"2","c d",,X\n',
        ),
        ("a.tsv", 'id\ttext\na\t5" c\t\nd\te\t\n', 'id\ttext\tH\na\t5" c\tX\t\nd\te\tX\t\n'),
        (
            "a.csv",
            "id,text,mass\n,,(kg)\na,b,1\nc,d,2\n",
            "id,text,mass,H\n,,(kg),\na,b,1,X\nc,d,2,X\n",
        ),
        ("a.csv", "id,text\na,b\nid,text\nc,d\n", "id,text,H\na,b,X\nid,text,H\nc,d,X\n"),
        ("a.csv", 'id,H,text\na,Old,"b"\nc,, d\n', 'id,H,text\na,X,"b"\nc,X, d\n'),
        ("a.csv", "text\ncod nets\nlava\n", "text,H\ncod nets,X\nlava,X\n"),
    ],
)
def test_a_column_is_added_in_line_with_its_header(write, name, before, after):
    before, after = (text.replace("H", "hetnet_predicted").encode() for text in (before, after))
    assert write(name, before, ["X"]) == after
    assert write(name, write(name, after, ["Y"]), ["X"]) == after


def test_a_label_is_no_formula(write):
    data = b"id,text\na,b\nc,d\n"
    assert b"a,b,'=1+1\n" in write("a.csv", data, ["=1+1"])
    book = openpyxl.load_workbook(io.BytesIO(write("a.csv", data, ["=1+1"], suffix=".xlsx")))
    assert (book.active["C2"].value, book.active["C2"].data_type) == ("=1+1", "s")


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def workbook():
    book = openpyxl.Workbook()
    for row in (["Catch"], [], ["id", "text", "day", "sum"]):
        book.active.append(row)
    for id in "ab":
        book.active.append([id, f"cod {id}", datetime.datetime(2020, 1, 2), "=1+1"])
    book.active["E4"].number_format = book.active["G5"].number_format = "0.0"
    book.create_sheet("notes").sheet_state = "hidden"
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(calculated := io.BytesIO(), "w") as archive:
        for name, data in parts(saved.getvalue()).items():
            archive.writestr(
                name, data.replace(b"<v></v>", b"<v>2</v>").replace(b"<v/>", b"<v>2</v>")
            )
    return calculated.getvalue()


@pytest.mark.parametrize("results", [True, False])
def test_a_workbook_keeps_every_value_and_formula(write, results):
    def rows(data):
        sheet = openpyxl.load_workbook(io.BytesIO(data), data_only=results).active
        return list(sheet.iter_rows(max_col=6, values_only=True))

    once = write("a.xlsx", data := workbook(), ["Cod"], "given")
    assert [row[:4] for row in rows(once)] == [row[:4] for row in rows(data)]
    added = [("hetnet_origin", "hetnet_predicted"), ("given", "Cod"), ("given", "Cod")]
    assert [row[4:] for row in rows(once)[2:]] == added
    changed = [name for name, part in parts(once).items() if part != parts(data)[name]]
    assert changed == ["xl/worksheets/sheet1.xml"]
    assert write("a.xlsx", once, ["Cod"], "given") == write("a.xlsx", once, ["Eel"]) == once


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_workbook_that_cannot_be_written_gives_one_message(tmp_path):
    script = """
import resource, sys
from hetnet.core.errors import InputError
from hetnet.core.files import atomic_output
from hetnet.formats.spreadsheets import write_spreadsheet
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for count in (1, 2000):
    try:
        with atomic_output("a.xlsx") as stream:
            write_spreadsheet(["fish"], [["cod"]] * count, stream, ".xlsx")
    except InputError as error:
        print(error.problem)
"""
    command = [sys.executable, "-B", "-c", script]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("it cannot be written: File too large\n" * 2, "")
    assert not list(tmp_path.iterdir())


def test_an_export_in_a_workbook_is_labelled_on_its_own_sheet(write):
    book = openpyxl.Workbook()
    book.active.append(["Searched in March"])
    sheet = book.create_sheet("records")
    for row in (["Title", "Authors", "Abstract", "PMID"], ["Cod", "Li, A", "Nets", 11]):
        sheet.append(row)
    book.save(saved := io.BytesIO())
    written = openpyxl.load_workbook(io.BytesIO(write("a.xlsx", saved.getvalue(), ["Eel"])))
    assert list(written.active.values) == [("Searched in March",)]
    assert [row[3:] for row in written["records"].values] == [
        ("PMID", "hetnet_predicted"),
        (11, "Eel"),
    ]


@pytest.mark.parametrize("labels", [["Cod"], []])
def test_a_table_with_the_row_names_of_r_reads_the_same_after_write_back(write, facts, labels):
    data = b'"text","label"\n"1","cod nets","fish"\n"2","lava rock","rock"\n'
    once = write("a.csv", data, labels)
    assert facts("a.csv", once) == facts("a.csv", data)
    assert write("a.csv", once, labels) == once
