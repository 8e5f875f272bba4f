"""Embase's other CSV layout, which gives each field of a record a row."""

import re
from collections.abc import Iterator

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.formats.delimited import delimited_rows
from hetnet.formats.tables import Table
from hetnet_adapters.bibliographic.cleaning import split
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.tables.exports import records_of
from hetnet_adapters.bibliographic.tables.layouts import LAYOUTS

_LINE = r"[^\r\n]*+(?:\r\n?+|\n)"
_START = re.compile(
    rf'(?<![^\r\n])"?TITLE"?([,;\t])(?:{_LINE}){{1,5}}"?(?:AUTHOR NAMES|SOURCE)"?\1'
)
# The field that write-back adds.
LABELS = "HETNET LABELS"


def sniff(source: Source) -> int:
    return SURE if _START.search(source.head) else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    layout = next(layout for layout in LAYOUTS if layout.name == "embase")
    table = table_of(source, reading)
    place = table.position("hetnet_labels")
    marks = {} if place is None else dict(zip(table.lines, table.column(place), strict=True))
    for record in records_of(table, layout, reading):
        record.position = record.line or 0
        record.keywords += split(marks.get(record.position, ""))
        yield record


def separator_of(source: Source) -> str:
    return start[1] if (start := _START.search(source.head)) else ","


def table_of(source: Source, reading: Reading) -> Table:
    found: dict[int, dict[str, str]] = {}
    # What comes before the first title describes the search.
    fields: dict[str, str] = {}
    for line, row in delimited_rows(source, separator_of(source), reading):
        name, *values = [cell.strip() for cell in row] or [""]
        if name == "TITLE":
            fields = found[line] = {}
        if name.isupper():
            fields[name] = "; ".join(filter(None, values))
        elif found and any(row) and name.strip("-"):
            reading.bad(f"{name[:40]!r} is not the name of a field", source, line)
    header = list(dict.fromkeys(name for record in found.values() for name in record))
    rows = [[record.get(name, "") for name in header] for record in found.values()]
    return Table(source, header, rows, list(found))


FORMAT = Format("embase-fields", "CSV from Embase, a field to a row", (), sniff, reader(parse))
