"""Entities to check or label, as a spreadsheet."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike, atomic_output, check_suffix
from hetnet.core.notices import track
from hetnet.formats import Source
from hetnet.formats.spreadsheets import SPREADSHEET_SUFFIXES, Layout, write_spreadsheet
from hetnet.formats.tables import read_tables
from hetnet.graph import Entities
from hetnet.review.choices import NO_CLASS, spelt
from hetnet.review.log import DECIDING
from hetnet.review.matching import records_of
from hetnet.review.queues import Item
from hetnet.review.reasons import excerpt
from hetnet.review.review import Review

# Excel's cells hold 32,767 characters.
_CELL = 32_000
_WIDTHS = {
    "entity": 18,
    "name": 44,
    "proposed": 26,
    "accept": 9,
    "label": 26,
    "certainty": 11,
    "suggestions": 36,
    "reasons": 44,
    "text": 90,
}


def check_sheet_name(path: PathLike) -> None:
    check_suffix(path, SPREADSHEET_SUFFIXES, "a sheet")


def export_sheet(review: Review, items: Sequence[Item], path: PathLike) -> None:
    """A row per item. People mark `accept`, or put the right labels in `label`."""
    decided = (entry for entry in review.log.entries() if entry.action in DECIDING)
    _check_destination(path, {(entry.entity, entry.name) for entry in decided})
    classes = review.classes
    rows = [
        {
            "entity": item.entity,
            "name": item.name,
            "proposed": " | ".join(spelt(c, classes) for c in item.labels) or NO_CLASS,
            "accept": "",
            "label": "",
            "certainty": round(item.certainty, 3),
            "suggestions": " | ".join(
                f"{spelt(s.label, classes)} ({s.score:.2f})" for s in item.suggestions[:4]
            ),
            "reasons": "; ".join(review.reasons(item)),
            "text": text_cell(item.X),
        }
        for item in track(items, "Explaining")
    ]
    _write(rows, list(_WIDTHS), path)


def export_first_sheet(X: Entities, path: PathLike) -> None:
    """Entities with an empty column `label`. Filled in, it is a table of labels."""
    _check_destination(path, set())
    rows = [{"entity": e.ids[0], "name": e.names[0], "label": "", "text": text_cell(e)} for e in X]
    _write(rows, ["entity", "name", "label", "text"], path)


def text_cell(X: Entities) -> str:
    """One entity's text after its name; if that is none, its other values."""
    if text := excerpt(X, _CELL):
        return text
    details = records_of(X[:0]).describe(int(X.index[0])).details
    return "; ".join(f"{field}: {', '.join(value.splitlines())}" for field, value in details)


def _check_destination(path: PathLike, recorded: set[tuple[str, str]]) -> None:
    """Refuse to write over answers that are not among the `recorded` ids and names."""
    check_sheet_name(path)
    if not Path(path).is_file() or not Path(path).stat().st_size:
        return
    try:
        # Reading it by its path would mark it as an input, which may not be replaced.
        tables = read_tables(Source.of_bytes(Path(path).read_bytes(), str(path)))
    except InputError as error:
        problem = "it exists, and cannot be read to see whether it has answers"
        raise InputError(problem, file=path, cure="Remove it, or write to another file.") from error
    for table in tables:
        for line, cells in zip(table.lines, table.rows, strict=True):
            row = dict(zip(table.keys, cells, strict=True))
            shown = row.get("entity", ""), row.get("name", "")
            if (row.get("accept") or row.get("label")) and shown not in recorded:
                cure = "Import or move this file first, or write to another."
                raise InputError(
                    "it has answers that no log holds", file=path, line=line, cure=cure
                )


def _write(rows: Iterable[dict[str, Any]], columns: list[str], path: PathLike) -> None:
    longest = _CELL if Path(path).suffix.lower() == ".xlsx" else None
    cells = ([v[:longest] if isinstance(v, str) else v for v in row.values()] for row in rows)
    layout = Layout("review", _WIDTHS, frozen="C2", answers=("accept", "label"))
    with atomic_output(path) as stream:
        write_spreadsheet(columns, cells, stream, Path(path).suffix.lower(), layout)
