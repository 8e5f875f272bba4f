"""Tables that list entities, with or without their labels."""

from collections.abc import Set
from typing import Any

from hetnet.errors import InputError
from hetnet.files import PathLike
from hetnet.formats.cells import LIST_SEPARATOR, Row, spelling_twins
from hetnet.formats.protocol import Reading, ReadOptions
from hetnet.formats.source import Source
from hetnet.formats.tables import HEADER_WORDS, Table, read_table
from hetnet.graph import LabelRow
from hetnet.graph.names import is_iri
from hetnet.reporting import notice


def read_label_rows(
    path: PathLike, encoding: str | None = None, skip_bad: bool = False, **options: Any
) -> list[LabelRow]:
    """The entity is in the column `entity`, else the first; the label in `label`, else the last."""
    table = _listing(path, encoding, skip_bad)
    entity, label = _entity_column(table), table.position("label", "labels")
    if len(table.header) < 2:
        raise InputError(
            "the table has only one column",
            file=path,
            line=table.header_line,
            cure="Give it the columns entity and label, separated by commas or tabs.",
        )
    if table.keys.count("label") > 1:
        problem, cure = "two columns are called label", "Keep one, with a row for each label."
        raise InputError(problem, file=path, line=table.header_line, cure=cure)
    if label == entity:
        entity = table.position("id") or 1
    if label is None:
        label = max(position for position in range(len(table.header)) if position != entity)
    rows = _data_rows(table, entity, label)
    plain = dict.fromkeys(row[label] for _, row in rows)
    if twins := spelling_twins(plain, table.header[label]):
        notice(f"{path}: {twins}")
    return [
        LabelRow(row[entity], value, str(path), line)
        for line, row in rows
        for value in _labels_in(row[label], plain.keys())
    ]


def read_entity_rows(
    path: PathLike, encoding: str | None = None, skip_bad: bool = False
) -> list[LabelRow]:
    """The entities in the column `entity`, else the first."""
    table = _listing(path, encoding, skip_bad)
    entity = _entity_column(table)
    return [LabelRow(row[entity], "", str(path), line) for line, row in _data_rows(table, entity)]


def _listing(path: PathLike, encoding: str | None, skip_bad: bool) -> Table:
    table = read_table(Source.at(path, encoding), Reading(ReadOptions(skip_bad=skip_bad)))
    is_one_object = table.source.head.lstrip().startswith("{") and len(table.rows) == 1
    if is_one_object and HEADER_WORDS.isdisjoint(table.keys):
        cure = 'Write an object for each row, such as {"entity": "p1", "label": "x"}.'
        raise InputError("its one object has no key called entity", file=path, cure=cure)
    return table


def _entity_column(table: Table) -> int:
    # A first column with no name is the index that pandas and R write.
    names = ("entity",) if table.header[0] else ("entity", "id")
    return table.position(*names) or 0


def _data_rows(table: Table, entity: int, label: int | None = None) -> list[Row]:
    """The rows, the first included if it is no header. Each must name an entity."""
    rows, header, keys = list(zip(table.lines, table.rows, strict=True)), table.header, table.keys
    is_label_clear = label is None or len(keys) == 2 or keys[label] in ("label", "labels")
    if HEADER_WORDS.isdisjoint(keys) and _header_is_data(table, entity, label):
        notice(f"{table.source} has no header, so its first row counts as data.")
        rows.insert(0, (table.header_line, header))
    elif keys[entity] not in ("entity", "id") or not is_label_clear:
        labels = "" if label is None else f" and labels from {header[label]!r}"
        notice(f"{table.source}: taking entities from the column {header[entity]!r}{labels}.")
    if not rows:
        raise InputError(
            "the table has no rows", file=table.source, cure="Add some below its header."
        )
    for line, row in rows:
        if not row[entity]:
            cure = f"Fill in the column {header[entity]!r}, or remove the row."
            raise InputError("the row names no entity", file=table.source, line=line, cure=cure)
    return rows


def _header_is_data(table: Table, entity: int, label: int | None) -> bool:
    first = table.header[entity]
    if is_iri(first.strip("<>")) or (
        label is not None and table.header[label] in table.column(label)
    ):
        return True
    return any(c.isdigit() for c in first) and all(
        any(c.isdigit() for c in cell) for cell in table.column(entity)[:5]
    )


def _labels_in(cell: str, plain: Set[str]) -> list[str]:
    """A JSON list, or labels joined by | or ; where one of them also stands alone."""
    for separator in (LIST_SEPARATOR, "|", ";"):
        if separator in cell:
            parts = [part.strip() for part in cell.split(separator) if part.strip()]
            if separator == LIST_SEPARATOR or not plain.isdisjoint(parts):
                return parts or [""]
    return [cell]
