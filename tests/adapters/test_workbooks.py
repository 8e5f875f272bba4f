"""Whatever programs save under the suffix .xls."""

import datetime
import io

import openpyxl
import pytest
import xlwt

from hetnet import InputError, load
from hetnet.formats import Source, read_label_rows, read_table

HEADER = ["id", "text", "day", "open", "label"]
ROWS = [
    ["007", "Åse & cod", "2020-01-02", "true", "fish"],
    ["008", "1.5", "2021-03-04", "false", "fish"],
    ["009", "lava flow", "2022-05-06", "true", "rock"],
]


def binary():
    book, stream = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for column, name in enumerate(HEADER):
        sheet.write(0, column, name)
    for row, (id, text, day, is_open, _) in enumerate(ROWS, 1):
        sheet.write(row, 0, int(id), xlwt.easyxf(num_format_str="000"))
        sheet.write(row, 1, 1.5 if text == "1.5" else text)
        sheet.write(row, 2, datetime.date.fromisoformat(day), xlwt.easyxf(num_format_str="D/M/YY"))
        sheet.write(row, 3, is_open == "true")
    sheet.write_merge(1, 2, 4, 4, "fish")
    sheet.write(3, 4, "rock")
    hidden = book.add_sheet("Old")
    hidden.write(0, 0, "id")
    hidden.visibility = 1
    book.save(stream)
    return stream.getvalue()


def zipped():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


TABLE = """<table><tr><th>id<th>text<th>day<th>open<th>label</tr>
<tr><td>007<td>&Aring;se &amp; <b>cod</b><td>2020-01-02<td>true<td rowspan="2">fish</tr>
<tr><td>008<td>1.5<td>2021-03-04<td>false</tr>
<tr><td>009<td>lava<br>flow<td>2022-05-06<td>true<td>rock</tr></table>"""


def spreadsheet_xml():
    def cell(text, kind="String", more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{text.replace("&", "&amp;")}</Data></Cell>'

    labels = cell("fish", more='ss:MergeDown="1"'), "", cell("rock", more='ss:Index="5"')
    rows = ["".join(map(cell, HEADER))]
    for (id, text, day, is_open, _), label in zip(ROWS, labels, strict=True):
        flag = cell(str(int(is_open == "true")), "Boolean")
        rows.append(cell(id) + cell(text) + cell(f"{day}T00:00:00.000", "DateTime") + flag + label)
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    return f"""<?xml version="1.0"?><Workbook xmlns={space} xmlns:ss={space}>
    <Worksheet ss:Name="Data"><Table><Row>{"</Row><Row>".join(rows)}</Row></Table></Worksheet>
    </Workbook>"""


TEXT = "".join("\t".join(row) + "\r\n" for row in [HEADER, *ROWS])
SAVED = {
    "binary": binary(),
    "xlsx": zipped(),
    "tabs": TEXT,
    "tabs in UTF-16": TEXT.encode("utf-16"),
    "commas": TEXT.replace("\t", ","),
    "a bare table": TABLE,
    "a page": f"<!DOCTYPE html><html><body><table><tr><td>{TABLE}</td></tr></table></body></html>",
    "XML": spreadsheet_xml(),
}


@pytest.mark.parametrize("kind", SAVED)
def test_the_table_is_the_same(write, kind):
    path = write("a.xls", SAVED[kind])
    table = read_table(Source.at(path))
    assert (table.header, table.rows) == (HEADER, ROWS)
    assert load(path).task(label="label").y.tolist() == ["fish", "fish", "rock"]


def test_a_hidden_sheet_is_named(write):
    assert "hidden sheets Old" in load(write("a.xls", SAVED["binary"])).report.warnings[0]


def test_labels_and_exports_may_be_binary_workbooks(write):
    book, stream = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("savedrecs")
    cells = {"Authors": "Berg, A", "Article Title": "Cod stocks", "Source Title": "FISH"}
    cells |= {"Publication Year": 2020, "UT (Unique WOS ID)": "WOS:000000000000001"}
    for column, (name, value) in enumerate(cells.items()):
        sheet.write(0, column, name)
        sheet.write(1, column, value)
    book.save(stream)
    assert load(write("a.xls", stream.getvalue())).entities("paper").names == ["Cod stocks"]
    assert read_label_rows(write("b.xls", SAVED["binary"]))[2][:2] == ("009", "rock")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SAVED["binary"][:1500], "not a readable workbook"),
        ("<!DOCTYPE html><html><p>Please sign in</p></html>", "web page"),
        ('<table><tr><td colspan="999999999">x</td></tr></table>', "20,000 columns"),
    ],
    ids=["cut", "page", "span"],
)
def test_what_holds_no_table_is_refused(write, content, cause):
    with pytest.raises(InputError, match=cause):
        load(write("a.xls", content))
