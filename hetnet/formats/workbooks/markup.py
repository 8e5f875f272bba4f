"""HTML tables and Excel 2003's XML, which web applications export under the suffix .xls."""

import re
from collections.abc import Iterable
from typing import Any

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.cells import Row
from hetnet.formats.source import Source
from hetnet.formats.workbooks.excel import SAVE_AGAIN, Sheets
from hetnet.formats.xml import checked_xml, xml_tree

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
# A cell's text, its column if it names one, and the numbers of columns and rows that it covers.
Cell = tuple[str, int, int, int]


def read_markup(source: Source) -> Sheets:
    if re.search(r"<(?:\w+:)?Workbook\s", source.head):
        root = xml_tree(checked_xml(source), source)
        return {
            s.get(_SS + "Name", ""): _worksheet(s, source) for s in root.iter(_SS + "Worksheet")
        }
    from lxml import html

    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = html.document_fromstring(source.text().encode(), parser)
    # A table around another one only lays out the page.
    tables = root.xpath("//table[not(.//table)]")
    if not tables or source.head.lstrip().startswith("MIME"):
        cure = f"If a download saved an error page, fetch the data again. {SAVE_AGAIN}"
        raise InputError("this is a web page, not a workbook", file=source, cure=cure)
    return {
        f"table {number}": _laid_out(
            ((row.sourceline, map(_html_cell, row.xpath("td|th"))) for row in table.iter("tr")),
            source,
        )
        for number, table in enumerate(tables, 1)
    }


def _html_cell(cell: Any) -> Cell:
    for element in cell.iter("br", "p", "div"):
        element.tail = " " + (element.tail or "")
    spans = (cell.get(name, "").strip() for name in ("colspan", "rowspan"))
    width, height = (max(1, int(span)) if span.isdecimal() else 1 for span in spans)
    return " ".join(cell.text_content().split()), 0, width, height


def _worksheet(sheet: Any, source: Source) -> list[Row] | None:
    if "Hidden" in (sheet.findtext("{*}WorksheetOptions/{*}Visible") or ""):
        return None
    rows = (
        (row.sourceline, map(_xml_cell, row.iter(_SS + "Cell"))) for row in sheet.iter(_SS + "Row")
    )
    return _laid_out(rows, source)


def _xml_cell(cell: Any) -> Cell:
    data = cell.find(_SS + "Data")
    text, kind = ("", "") if data is None else ("".join(data.itertext()), data.get(_SS + "Type"))
    if kind == "DateTime":
        text = text.removesuffix(".000").removesuffix("T00:00:00")
    elif kind == "Boolean":
        text = str(text == "1").lower()
    column, across, down = (
        int(cell.get(_SS + n, 0)) for n in ("Index", "MergeAcross", "MergeDown")
    )
    return text, column, across + 1, down + 1


def _laid_out(rows: Iterable[tuple[int, Iterable[Cell]]], source: Source) -> list[Row]:
    """A cell that covers several rows belongs to each, and the markup leaves it out of them."""
    found, size = [], 0
    # By column: the text that hangs down from above, and the last row that it covers.
    hanging: dict[int, tuple[str, int]] = {}
    for number, (line, cells) in enumerate(rows):
        hanging = {column: cell for column, cell in hanging.items() if cell[1] >= number}
        texts, column = {column: text for column, (text, _) in hanging.items()}, 0
        for text, named, width, height in cells:
            column = named - 1 if named else column
            while column in texts:
                column += 1
            limits.check_table(size, column + width, source)
            for covered in range(column, column + width):
                texts[covered] = text if covered == column else ""
                hanging[covered] = texts[covered], number + height - 1
            column += width
        row = [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]
        limits.check_table(size := size + len(row), len(row), source)
        if any(row):
            found.append((line, row))
    return found
