"""Tables as graphs: CSV, TSV, JSON Lines and workbooks."""

import math
import re
from functools import partial

from hetnet.core.errors import InputError
from hetnet.formats import MAYBE, NO, Format, Reading, ReadOptions, Source, limits
from hetnet.formats.cells import LIST_SEPARATOR
from hetnet.formats.delimited import sample_rows, separator_in
from hetnet.formats.protocol import Cutting, Piecewise
from hetnet.formats.table_pieces import TEXT_BYTES, LargeTable, text_in_pieces
from hetnet.formats.tables import Table, read_table, read_tables
from hetnet.formats.workbooks import WORKBOOK_SUFFIXES, WORKBOOKS, is_workbook
from hetnet_adapters.tables.assembly import TableSet
from hetnet_adapters.tables.headings import KNOWN
from hetnet_adapters.tables.pieces import read_in_pieces
from hetnet_adapters.tables.preparing import check_header
from hetnet_adapters.tables.triples import TRIPLES
from hetnet_adapters.tables.writing import write_delimited, write_json_lines

__all__ = ["FORMATS"]


def _read(source: Source, reading: Reading) -> None:
    tables = read_tables(source, reading, known=KNOWN)
    tables = [table for table in tables if table.rows] or tables[:1]
    if not tables:
        raise InputError("the table has no rows", file=source, cure="Check that it is complete.")
    for table in tables:
        if len(table.header) == 1 and any(len(other.header) > 1 for other in tables):
            reading.warn(f"passed over the sheet {table.sheet}, which has one column", source)
            continue
        check_header(table)
        if len(table.rows) == 1 and any(c.count(LIST_SEPARATOR) > 1 for c in _inner_cells(table)):
            problem = "its one object is one row. To read a list inside it, save that list alone"
            reading.warn(problem, source)
        reading.builder.report.records += len(table.rows)
        reading.collector(TableSet).add(table)


def read_piece(source: Source, reading: Reading) -> Table:
    return read_table(source, reading, known=KNOWN)


def _size(source: Source, options: ReadOptions) -> float | None:
    if source.is_folder or re.match(r"\s*\[", source.head) or is_workbook(source):
        return None
    return source.bulk / TEXT_BYTES if source.bulk < limits.WHOLE_FILE else math.inf


def _large_tables(source: Source, cutting: Cutting) -> list[LargeTable]:
    return [text_in_pieces(source, read_piece, cutting.options, cutting.size)]


def _inner_cells(table: Table) -> list[str]:
    """The cells that come from objects inside the first, unless that is plainly a record."""
    cells = zip(table.header, table.rows[0], strict=True)
    return [cell for name, cell in cells if "." in name and KNOWN.isdisjoint(table.keys)]


def _sniff_delimited(separators: str, suffixes: tuple[str, ...], source: Source) -> int:
    if source.is_folder or source.suffix in suffixes:
        return NO if source.is_folder else MAYBE
    separator = separator_in(source.head) if source.suffix in ("", ".txt", ".dat") else None
    if not separator or separator not in separators:
        return NO
    if source.head.count(f"{separator} ") > source.head.count(separator) / 2:
        return NO  # Prose has a space after its commas.
    widths = [len(row) for row in sample_rows(source.head, separator)[:-1] if len(row) > 1]
    return MAYBE if widths and len(set(widths[-20:])) == 1 else NO


def _sniff_json(source: Source) -> int:
    looks_so = re.match(r"\s*\[\s*\{|\s*\{.*\}\s*(?:\{|$)", source.head)
    return (
        MAYBE
        if looks_so or (source.suffix in (".jsonl", ".ndjson") and not source.is_folder)
        else NO
    )


_PIECEWISE = Piecewise(_size, read_in_pieces, _large_tables)
FORMATS = (
    Format(
        "csv",
        "a table, or node and edge tables, as CSV",
        (".csv",),
        sniff=partial(_sniff_delimited, ",;|", (".csv", ".psv")),
        read=_read,
        write=partial(write_delimited, ","),
        piecewise=_PIECEWISE,
    ),
    Format(
        "tsv",
        "a table with tabs between its cells",
        (".tsv", ".tab"),
        sniff=partial(_sniff_delimited, "\t", (".tsv", ".tab")),
        read=_read,
        write=partial(write_delimited, "\t"),
        piecewise=_PIECEWISE,
    ),
    Format(
        "jsonl",
        "a table as JSON Lines, or as a JSON array of objects",
        (".jsonl", ".ndjson"),
        sniff=_sniff_json,
        read=_read,
        write=write_json_lines,
        piecewise=_PIECEWISE,
    ),
    Format(
        "xlsx",
        "an Excel workbook, with a table on each sheet",
        WORKBOOKS,
        sniff=lambda source: MAYBE if source.suffix in WORKBOOK_SUFFIXES else NO,
        read=_read,
    ),
    TRIPLES,
)
