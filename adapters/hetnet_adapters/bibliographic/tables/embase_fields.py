"""Embase's other CSV layout, which gives each field of a record a row."""

import re
from collections.abc import Iterator

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.formats.delimited import delimited_rows
from hetnet.formats.tables import Table
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.tables.exports import records_of
from hetnet_adapters.bibliographic.tables.layouts import LAYOUTS

_START = re.compile(r'^"?TITLE"?([,;\t]).*\n(?:.*\n){0,3}"?(?:AUTHOR NAMES|SOURCE)"?\1', re.M)


def sniff(source: Source) -> int:
    return SURE if _START.search(source.head) else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    layout = next(layout for layout in LAYOUTS if layout.name == "embase")
    return records_of(table_of(source, reading), layout, reading)


def table_of(source: Source, reading: Reading) -> Table:
    start = _START.search(source.head)
    found: dict[int, dict[str, str]] = {}
    # What comes before the first title describes the search.
    fields: dict[str, str] = {}
    for line, row in delimited_rows(source, start[1] if start else ",", reading):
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
