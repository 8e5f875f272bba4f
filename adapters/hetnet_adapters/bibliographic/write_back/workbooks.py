"""hetnet's columns added to a workbook.

Only the sheets' XML is changed: saving with openpyxl would lose charts and the results of formulas.
"""

import io
import warnings
import zipfile
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

from hetnet.formats.tables import Table, column_key
from hetnet.formats.workbooks import sheets
from hetnet_adapters.bibliographic.write_back.rows import AddedValues
from hetnet_adapters.bibliographic.write_back.xml_text import permitted


def write_patched(
    stream: BinaryIO, columns: list[str], tables: list[tuple[Table, AddedValues]]
) -> None:
    """The tables are sheets of one workbook."""
    from openpyxl import load_workbook

    source = tables[0][0].source
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(source.bytes()), read_only=True, keep_links=False)
    rows, parts = sheets(source), {sheet.title: sheet._worksheet_path for sheet in book.worksheets}
    changes = {}
    for table, cells in tables:
        name = table.sheet or next(
            n for n in rows if any(any(map(str.strip, r)) for _, r in rows[n])
        )
        header = dict(rows[name])[table.header_line]
        values = {line: row for line, row in zip(table.lines, cells, strict=True) if row}
        changes[parts[name]] = table.header_line, header, values
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(source.bytes())) as old, zipfile.ZipFile(packed, "w") as new:
        for entry in old.infolist():
            data = old.read(entry)
            if entry.filename in changes:
                data = _patched(data, columns, *changes[entry.filename])
            new.writestr(entry, data)
    stream.write(packed.getbuffer())


def _patched(
    data: bytes,
    columns: list[str],
    header_line: int,
    header: list[str],
    values: dict[int, Mapping[str, str]],
) -> bytes:
    from lxml import etree
    from openpyxl.utils import get_column_letter

    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))
    rows = {n: (row, _numbered_cells(row)) for n, row in _numbered(root.iterfind("*/{*}row"), int)}
    width = max(n for _, cells in rows.values() for n, cell in cells.items() if len(cell))
    places = {column_key(name): place for place, name in enumerate(header, 1)}
    new = [name for name in columns if name not in places]
    places |= {name: place for place, name in enumerate(new, width + 1)}
    for line, texts in ({header_line: {name: name for name in new}} | values).items():
        for name, text in texts.items():
            _put(*rows[line], places[name], f"{get_column_letter(places[name])}{line}", text)
    if new and (dimension := root.find("{*}dimension")) is not None:
        last = max(width + len(new), *(n for _, cells in rows.values() for n in cells))
        dimension.set("ref", f"A1:{get_column_letter(last)}{max(rows)}")
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)


def _numbered(elements: Iterable[Any], number_of: Any) -> Iterable[tuple[int, Any]]:
    """A row or cell that does not state its place follows the one before it."""
    number = 0
    for element in elements:
        number = number_of(element.get("r")) if element.get("r") else number + 1
        yield number, element


def _numbered_cells(row: Any) -> dict[int, Any]:
    from openpyxl.utils import coordinate_to_tuple

    return dict(_numbered(row.iterfind("{*}c"), lambda place: coordinate_to_tuple(place)[1]))


def _put(row: Any, cells: dict[int, Any], column: int, place: str, text: str) -> None:
    """As an inline string, which is never a formula."""
    from lxml import etree

    namespace = row.tag.removesuffix("row")
    if column not in cells:
        if not text:
            return
        cells[column] = row.makeelement(f"{namespace}c", r=place)
        row.insert(sum(other < column for other in cells), cells[column])
        row.attrib.pop("spans", None)
    cell = cells[column]
    cell[:] = []
    cell.attrib.pop("t", None)
    if text:
        cell.set("t", "inlineStr")
        string = etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t")
        string.text = permitted(text)
