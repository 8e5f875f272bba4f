"""Labels added to a table, as a column, beside one for their origins."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO

from hetnet.core.errors import InputError
from hetnet.core.files import as_text
from hetnet.formats import WriteBack
from hetnet.formats.cells import LIST_SEPARATOR, column_key, tidy
from hetnet.formats.json import flat_cells, json_values
from hetnet.formats.spreadsheets import write_spreadsheet
from hetnet.formats.tables import Table
from hetnet.formats.workbooks import is_workbook
from hetnet_adapters.bibliographic.marks import ORIGIN, PREDICTED
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back import workbooks
from hetnet_adapters.bibliographic.write_back.delimited import Delimited
from hetnet_adapters.bibliographic.write_back.json_text import Container, escaped, objects
from hetnet_adapters.bibliographic.write_back.records import (
    LabelledRecords,
    check_is_input,
    note_left_out,
)
from hetnet_adapters.bibliographic.write_back.rows import EXPORTS, AddedValues, Row, TableReader
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput

_JSON = (".json", ".jsonl", ".ndjson")


class _Columns:
    """The values of hetnet's columns.

    One table that states all its given labels, and gets only guesses, needs no column of origins.
    """

    def __init__(self, labelled: LabelledRecords, is_one_file: bool) -> None:
        self.labelled = labelled
        self._has_origins = any(ORIGIN in table.keys for table, _ in labelled.tables) or any(
            origin != "model" and not (is_one_file and origin == "given" and e in labelled.stated)
            for e in labelled.job.labels
            for origin in [labelled.marks(e).origin]
        )
        self.names = [ORIGIN, PREDICTED] if self._has_origins else [PREDICTED]

    def of_entity(self, entity: int) -> dict[str, str]:
        marks = self.labelled.marks(entity)
        is_stated = entity in self.labelled.stated and not self._has_origins
        if is_stated or not (marks.labels or entity in self.labelled.job.labels):
            return dict.fromkeys(self.names, "")
        values = {ORIGIN: marks.origin, PREDICTED: "; ".join(c.name for c, _ in marks.labels)}
        return {name: values[name] for name in self.names}

    def of_rows(self, rows: list[Row]) -> AddedValues:
        return [
            None
            if row.entity is None or self.labelled.is_left_alone(row, row.entity)
            else self.of_entity(row.entity)
            for row in rows
        ]


def write_back(suffix: str, job: WriteBack, stream: BinaryIO) -> None:
    labelled = LabelledRecords(job, *EXPORTS)
    chosen = [
        (table, rows)
        for table, rows in labelled.tables
        if labelled.formats[table.source] in EXPORTS
        or any(row.entity in job.labels for row in rows)
    ]
    in_tables = {row.entity for _, rows in chosen for row in rows}
    foreign = {e: record for e, record in labelled.foreign.items() if e not in in_tables}
    is_one_file = len({table.source for table, _ in chosen}) == 1 and not foreign
    columns = _Columns(labelled, is_one_file)
    others = [cells_of(record) | columns.of_entity(e) for e, record in foreign.items()]
    tables = [(table, columns.of_rows(rows)) for table, rows in chosen]
    if not (is_one_file and _patched(stream, suffix, columns, tables)):
        rows = [row for table, cells in tables for row in _named_cells(table, cells)]
        write_new(stream, suffix, columns.names, rows + others)


def added_columns(
    job: WriteBack, format: str, read: TableReader
) -> tuple[list[str], Table, AddedValues]:
    """hetnet's columns for a format whose files cannot be joined: the first with labelled rows."""
    check_is_input(job, format)
    labelled = LabelledRecords(job, format, as_table=read)
    own = [pair for pair in labelled.tables if labelled.formats[pair[0].source] == format]
    table, rows = next((p for p in own if any(row.entity in job.labels for row in p[1])), own[0])
    left = job.labels.keys() - {row.entity for row in rows}
    note_left_out(len(left), f"are not from {table.source}")
    columns = _Columns(labelled, is_one_file=True)
    return columns.names, table, columns.of_rows(rows)


def _patched(
    stream: BinaryIO, suffix: str, columns: _Columns, tables: list[tuple[Table, AddedValues]]
) -> bool:
    """Write the file itself again, if the suffix asks for its own format."""
    table, cells = tables[0]
    source = table.source
    if is_workbook(source):
        if fits := suffix == source.suffix and source.bytes(2) == b"PK":
            workbooks.write_patched(stream, columns.names, tables)
        return fits
    if not table.separator and (start := source.head.lstrip()[:1]) in ("[", "{"):
        if fits := suffix in (source.suffix, ".json") or (suffix in _JSON and start == "{"):
            _patch_json(stream, table, cells, columns.labelled)
        return fits
    separator = table.separator or ("\t" if suffix == ".tsv" else ",")
    if suffix not in (".txt", ".tsv" if separator == "\t" else ".csv", source.suffix):
        return False
    if fits := (text := Delimited(table, separator)).can_take_columns:
        text.write(stream, columns.names, cells)
    return fits


def _patch_json(
    stream: BinaryIO, table: Table, cells: AddedValues, labelled: LabelledRecords
) -> None:
    out, lines = TextOutput([table.source], escaped), set(table.lines)
    values = [
        value
        for line, value in json_values(table.source, labelled.reading)
        if line in lines and isinstance(value, dict) and tidy([(0, [*flat_cells(value).values()])])
    ]
    edits = []
    for span, row in zip(objects(out.text, values), cells, strict=True):
        if row is not None:
            texts = {k: out.writable(json.dumps(v, ensure_ascii=False)) for k, v in row.items()}
            edits.append(Edit(span.start, span.stop, Container(out.text[span]).with_values(texts)))
    out.write(stream, edits)


def _named_cells(table: Table, cells: AddedValues) -> Iterator[dict[str, str]]:
    seen, header = Counter[str](), []
    for name in table.header:
        name = key if (key := column_key(name)) in (ORIGIN, PREDICTED) else name
        seen[name] += 1
        header.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    for row, values in zip(table.rows, cells, strict=True):
        texts = (cell.strip(LIST_SEPARATOR).replace(LIST_SEPARATOR, "; ") for cell in row)
        yield dict(zip(header, texts, strict=False)) | dict(values or {})


def write_new(
    stream: BinaryIO, suffix: str, columns: list[str], records: list[dict[str, str]]
) -> None:
    header = [*dict.fromkeys(name for row in records for name in row if name not in columns)]
    header += columns
    rows = ([record.get(name, "") for name in header] for record in records)
    if suffix == ".xlsm":
        raise InputError("only an .xlsm file can be written back as one", cure="Write .xlsx.")
    if suffix not in _JSON:
        return write_spreadsheet(header, rows, stream, suffix)
    items = (dict(zip(header, row, strict=True)) for row in rows)
    lines = [json.dumps(item, ensure_ascii=False) for item in items]
    with as_text(stream) as text:
        text.write("[{}]".format(",\n".join(lines)) if suffix == ".json" else "\n".join(lines))
        text.write("\n")


def cells_of(record: Record) -> dict[str, str]:
    people = (author.person for author in record.authors)
    return {
        "id": record.id,
        "title": record.full_title,
        "author": "; ".join(f"{p.family}, {p.given}".rstrip(", ") for p in people),
        "year": str(record.year or ""),
        "venue": record.venue.name if record.venue else "",
        "doi": record.doi,
        "abstract": record.abstract,
        "keyword": "; ".join(record.keywords),
        "subject": "; ".join(subject.label or subject.authority for subject in record.subjects),
    }
