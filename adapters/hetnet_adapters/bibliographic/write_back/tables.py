"""Writing a table back with one more column: the predicted labels."""

import csv
import io
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

from hetnet.files import as_text, guard_cell
from hetnet.formats import Format, Source, WriteBack
from hetnet.formats.tables import Table, column_key, read_table
from hetnet_adapters import tables
from hetnet_adapters.bibliographic import wos
from hetnet_adapters.bibliographic.marks import PREDICTED
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.tables import exports
from hetnet_adapters.bibliographic.tables.layouts import LAYOUTS
from hetnet_adapters.bibliographic.write_back.records import Labelled, write_texts
from hetnet_adapters.tables.assembly import row_iris
from hetnet_adapters.tables.headings import KNOWN

_EXPORTS = (*(layout.name for layout in LAYOUTS), "wos-table")


def _write_back(suffix: str, job: WriteBack, stream: BinaryIO) -> None:
    labelled = Labelled(job, *_EXPORTS)
    found = _tables(job, labelled)
    in_tables = {entity for _, entities in found for entity in entities.values()}
    others = {e: record for e, record in labelled.foreign.items() if e not in in_tables}

    def cell(entity: int | None) -> str:
        return "; ".join(label.name for label, _ in job.labels.get(entity, ()))  # type: ignore[arg-type]

    if len(found) == 1 and not others:
        table, entities = found[0]
        if table.separator and (table.separator == "\t") == (suffix == ".tsv"):
            text = _patched(table, {line: cell(entity) for line, entity in entities.items()})
            write_texts(stream, [(table.source, text)])
            return
    rows = [
        dict(zip(table.header, row, strict=False)) | {PREDICTED: cell(entities.get(line))}
        for table, entities in found
        for line, row in zip(table.lines, table.rows, strict=True)
    ]
    rows += [_row(record) | {PREDICTED: cell(entity)} for entity, record in others.items()]
    header = [*dict.fromkeys(name for row in rows for name in row if name != PREDICTED), PREDICTED]
    with as_text(stream) as text_stream:
        writer = csv.writer(text_stream, delimiter="\t" if suffix == ".tsv" else ",")
        writer.writerow(map(guard_cell, header))
        for row in rows:
            # The items of a JSON list are joined by a control character.
            cells = (row.get(name, "").strip("\x1f").replace("\x1f", "; ") for name in header)
            writer.writerow(map(guard_cell, cells))


def _tables(job: WriteBack, labelled: Labelled) -> list[tuple[Table, dict[int, int]]]:
    """The tables that hold classified entities, with the entity of the row on each line."""
    found = []
    for source, format in job.sources:
        if source in labelled.records:
            is_wos = format.name == "wos-table"
            table = (wos.table_of if is_wos else exports.table_of)(source, labelled.reading)
            found.append((table, {r.line or 0: entity for r, entity in labelled.records[source]}))
        elif generic := _generic_table(source, format, labelled):
            found += [generic] * (not job.labels.keys().isdisjoint(generic[1].values()))
    return found


def _generic_table(
    source: Source, format: Format, labelled: Labelled
) -> tuple[Table, dict[int, int]] | None:
    if format.name == "annif-csv":
        table = read_table(source, labelled.reading, known={"text", "subject_uris"})
        return table, {line: labelled.entity(iri) for line, iri in labelled.rows[source].items()}
    if format not in tables.FORMATS:
        return None
    table = read_table(source, labelled.reading, known=KNOWN)
    rows = zip(table.lines, row_iris(table, labelled.reading, labelled.graph), strict=True)
    # The rows of a table of edges are no entities.
    return table, {line: labelled.entity(iri) for line, iri in rows if labelled.knows(iri)}


def _patched(table: Table, cells: dict[int, str]) -> str:
    """The file's own text, with a cell added to each row."""
    lines, separator = list(table.source.lines()), table.separator or ","

    def joined(row: Iterable[str]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerow(row)
        line = text.getvalue().removesuffix("\r\n")
        return "" if line == '""' else line

    def parsed(line: int) -> tuple[int, str, list[str]]:
        last = table.last_lines.get(line, line)
        written = "".join(lines[line - 1 : last]).rstrip("\r\n")
        is_plain = separator == "\t" and last == line and '\t"' not in f"\t{written}"
        row = written.split("\t") if is_plain else next(csv.reader([written], delimiter=separator))
        if separator == "\t" and last == line and len(row) < len(table.header):
            row = written.split("\t")
        return last, written, row

    keys = list(map(column_key, parsed(table.header_line)[2]))
    for line in (table.header_line, *table.lines):
        value = PREDICTED if line == table.header_line else guard_cell(cells.get(line, ""))
        last, written, row = parsed(line)
        end = lines[last - 1][len(lines[last - 1].rstrip("\r\n")) :]
        if keys[-1] == PREDICTED and len(row) >= len(keys) and written.endswith(joined(row[-1:])):
            written = written.removesuffix(joined(row[-1:])) + joined([value])
        elif PREDICTED in keys:
            row += [""] * (len(keys) - len(row))
            # In a row that is too long, the column is counted from the end.
            row[keys.index(PREDICTED) - len(keys)] = value
            written = joined(row)
        else:
            # Web of Science ends each row, but not the header, with a separator.
            spare = len(row) == len(keys) + 1 and not row[-1] and written.endswith(separator)
            padding = separator * (max(0, len(keys) - len(row)) + 1 - spare)
            written += padding + joined([value])
        lines[line - 1 : last] = [written + end] + [""] * (last - line)
    return "".join(lines)


def _row(record: Record) -> dict[str, str]:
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


FORMATS = tuple(
    Format(
        f"labelled-{suffix[1:]}",
        f"the input as {suffix[1:].upper()}, with a column of predicted labels",
        (suffix,),
        write_back=partial(_write_back, suffix),
    )
    for suffix in (".csv", ".tsv")
)
