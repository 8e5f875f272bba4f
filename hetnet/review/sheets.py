"""A queue as a spreadsheet, and the decisions that come back in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from hetnet.errors import InputError, listed
from hetnet.files import PathLike, as_text, atomic_output, guard_cell
from hetnet.formats import Source
from hetnet.formats.tables import read_table, read_tables
from hetnet.graph import Class, Classes, Entities
from hetnet.reporting import notice, track
from hetnet.results.table import write_table
from hetnet.review.log import Entry
from hetnet.review.review import Item, Review

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
NO_CLASS = "(none)"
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
_YES = frozenset({"x", "y", "yes", "ok", "true", "1", "1.0", "a", "accept", "✓", "✔"})
_NO = frozenset({"", "n", "no", "false", "0", "0.0"})
_LONGEST_TEXT = 600
_MOST_FAULTS = 50


def check_sheet_name(path: PathLike) -> None:
    if Path(path).suffix.lower() not in SHEET_SUFFIXES:
        cure = f"Use one of {', '.join(SHEET_SUFFIXES)}."
        raise InputError("a sheet cannot have this suffix", file=path, cure=cure)


def write_sheet(review: Review, items: Sequence[Item], path: PathLike) -> None:
    """A row per item. People mark `accept`, or put the right labels in `label`."""
    check_sheet_name(path)
    _keep_answers(path, {entry.entity for entry in review.log.entries()})
    classes = review.classes
    rows = [
        {
            "entity": item.entity,
            "name": item.name,
            "proposed": " | ".join(_spelt(c, classes) for c in item.labels) or NO_CLASS,
            "accept": "",
            "label": "",
            "certainty": round(item.certainty, 3),
            "suggestions": " | ".join(
                f"{_spelt(s.label, classes)} ({s.score:.2f})" for s in item.suggestions[:4]
            ),
            "reasons": "; ".join(review.reasons(item)),
            "text": excerpt(item.X),
        }
        for item in track(items, "Explaining")
    ]
    _write(rows, list(_WIDTHS), path)


def write_first_sheet(X: Entities, path: PathLike) -> None:
    """Entities with an empty column `label`. Filled in, it is a table of labels."""
    check_sheet_name(path)
    _keep_answers(path, set())
    rows = [{"entity": e.ids[0], "name": e.names[0], "label": "", "text": excerpt(e)} for e in X]
    _write(rows, ["entity", "name", "label", "text"], path)


def read_sheet(
    review: Review,
    path: PathLike,
    reviewer: str,
    *,
    new: bool = False,
    encoding: str | None = None,
) -> list[Entry]:
    """Add a returned sheet's decisions to the log: all of them or, if a row is at fault, none.

    What the reviewer has already said is not added again.
    """
    table = read_table(Source.at(path, encoding))
    if "entity" not in table.keys or not {"accept", "label"} & set(table.keys):
        raise InputError(
            "the sheet needs the column entity, and accept or label",
            file=path,
            line=table.header_line,
            cure="Keep the header that hetnet review export wrote.",
        )
    classes, faults, unmarked = review.classes, [], []
    found: dict[str, tuple[int, Entry]] = {}
    for line, cells in zip(table.lines, table.rows, strict=True):
        row = dict(zip(table.keys, cells, strict=True))
        try:
            if entry := _decision(review, classes, row, reviewer, new):
                first, earlier = found.setdefault(entry.iri, (line, entry))
                if set(earlier.labels) != set(entry.labels):
                    raise InputError(f"line {first} gives {entry.entity!r} other labels")
            elif _was_edited(review, classes, row):
                unmarked.append(line)
        except InputError as error:
            faults.append(f"\n  line {line}: {error}")
            if len(faults) == _MOST_FAULTS:
                faults.append("\n  The rows below were not looked at.")
                break
    if faults:
        problem = "nothing was recorded. Mend these rows, and import the sheet again:"
        if not found and "no entity" in faults[0]:
            faults.append("\nIf it was exported for other files, name them after the sheet.")
        raise InputError(problem + "".join(faults), file=path)
    if unmarked:
        notice(
            f"{path}: 'proposed' is not what the model now says on the lines {listed(unmarked)}. "
            "If you changed it, mark 'accept' there too; until then these rows are undecided."
        )
    said = review.log.opinions()
    return review.log.extend(
        entry
        for iri, (_, entry) in found.items()
        if (last := said.get(iri, {}).get(reviewer)) is None or {*last.labels} != {*entry.labels}
    )


def split_labels(cell: str, classes: Classes) -> list[str]:
    """Labels joined by | or ;, which may also be part of a class's name.

    >>> split_labels("c | a; b;d", Classes((Class("a; b"), Class("c"))))
    ['c', 'a; b', 'd']
    """
    if cell.casefold() == NO_CLASS and not classes.find(cell):
        return []
    pieces, labels, start = re.split(r"([|;\n])", cell), [], 0
    while start < len(pieces):
        ends = range(min(len(pieces), start + 21), start, -2)
        end = next((e for e in ends if classes.find("".join(pieces[start:e]).strip())), start + 1)
        labels.append("".join(pieces[start:end]).strip())
        start = end + 1
    return list(filter(None, labels))


def excerpt(X: Entities, length: int = _LONGEST_TEXT) -> str:
    """The start of one entity's text, after its name."""
    text = " ".join(X.texts()[0][: 8 * length].split()).replace(X.names[0], "", 1).strip()
    return text if len(text) <= length else text[: length - 1] + "…"


def _keep_answers(path: PathLike, recorded: set[str]) -> None:
    """Refuse to write over somebody's work."""
    tables = read_tables(Source.at(path)) if Path(path).is_file() else []
    for table in tables:
        for line, cells in zip(table.lines, table.rows, strict=True):
            row = dict(zip(table.keys, cells, strict=True))
            if (row.get("accept") or row.get("label")) and row.get("entity") not in recorded:
                cure = "Import or move this file first, or write to another."
                raise InputError(
                    "it has answers that no log holds", file=path, line=line, cure=cure
                )


def _decision(
    review: Review, classes: Classes, row: dict[str, str], reviewer: str, new: bool
) -> Entry | None:
    mark, written = row.get("accept", ""), row.get("label", "")
    accepted = mark.casefold() in _YES
    if not accepted and mark.casefold() not in _NO:
        raise InputError(f"accept is {mark!r}", cure="Write x or yes, or leave it empty.")
    item = review.item(row["entity"])
    # Sorting one column, or a spreadsheet reading 007 as 7, pairs a row with another entity.
    if row.get("name") and SequenceMatcher(None, row["name"], item.name, False).ratio() < 0.5:
        problem = f"{item.entity!r} is {item.name!r}, not {row['name']!r}"
        if (accepted or written) and "?" not in row["name"]:
            raise InputError(problem, cure="Restore the id, or empty the name.")
    if not accepted and not written:
        if mark and mark.casefold() in ("n", "no"):
            raise InputError("it is rejected without a label", cure=f"Give one, or {NO_CLASS}.")
        return None

    def drafted(cell: str) -> Entry:
        return review.draft(item.iri, split_labels(cell, classes), reviewer, new=new)

    # What the person saw counts, even if the model has been trained again since.
    shown = review.draft(item.iri, [c.id for c in item.labels], reviewer)
    if accepted and "proposed" in row:
        shown = drafted(row["proposed"])
    entry = drafted(written) if written else shown
    if accepted and set(entry.labels) != set(shown.labels):
        raise InputError("it is accepted, yet has another label", cure="Empty one of the two.")
    return replace(entry, action="accept", proposed=entry.labels) if accepted else entry


def _was_edited(review: Review, classes: Classes, row: dict[str, str]) -> bool:
    item = review.item(row["entity"])
    if "proposed" not in row or item.decision:
        return False
    return {classes.find(text) for text in split_labels(row["proposed"], classes)} != {*item.labels}


def _spelt(member: Class, classes: Classes) -> str:
    """A class's name if that leads back to it, else its id."""
    return member.name if classes.find(member.name) == member else member.id


def _write(rows: Iterable[dict[str, Any]], columns: list[str], path: PathLike) -> None:
    suffix = Path(path).suffix.lower()
    with atomic_output(path) as stream:
        if suffix == ".xlsx":
            _workbook(rows, columns).save(stream)
        else:
            with as_text(stream) as text:
                write_table(rows, text, suffix, columns)


def _workbook(rows: Iterable[dict[str, Any]], columns: list[str]) -> Any:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, PatternFill

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "review", "C2"
    for line, row in enumerate([{name: name for name in columns}, *rows], 1):
        for column, (name, value) in enumerate(row.items(), 1):
            cell = sheet.cell(line, column)
            if isinstance(value, str):
                text = ILLEGAL_CHARACTERS_RE.sub(" ", value)
                cell.value = (guard_cell(text) if text.startswith("'") else text) or None
                cell.data_type, cell.number_format = "s", "@"
            else:
                cell.value = value
            cell.alignment = Alignment(vertical="top", wrap_text=True)
            if line == 1:
                cell.font = Font(bold=True)
                sheet.column_dimensions[cell.column_letter].width = _WIDTHS[name]
            if name in ("accept", "label"):
                cell.fill = PatternFill("solid", fgColor="FFF6D5")
    return book
