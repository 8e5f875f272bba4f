"""The table of pairs, which a person reads in a spreadsheet and writes verdicts into."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike, check_suffix
from hetnet.duplicates.grouping import Pair
from hetnet.duplicates.verdicts import Row, UnclearVerdict, read_rows
from hetnet.formats.protocol import Citation
from hetnet.formats.source import Source
from hetnet.formats.spreadsheets import SPREADSHEET_SUFFIXES, write_spreadsheet

_COLUMNS = (
    *("verdict", "status", "reason"),
    *(f"{field}_{side}" for field in Citation._fields for side in "12"),
)
# What needs a person comes first.
_ORDER = ("doubtful", "parted", "merged")
_LONGEST_CELL = 500


def check_report(path: PathLike, verdicts: PathLike | None) -> None:
    """A report may replace an earlier one, but not at the cost of a verdict."""
    check_suffix(path, SPREADSHEET_SUFFIXES, "a report")
    file, read = Path(path), Path(verdicts or "")
    if not file.is_file() or (read.is_file() and file.samefile(read)):
        return
    try:
        # As bytes, or it would count among the command's inputs.
        rows = read_rows(Source.of_bytes(file.read_bytes(), str(path)))
    except UnclearVerdict:
        raise
    except InputError:
        return
    held = [row for row in rows if row.verdict]
    given = set(map(_judgement, read_rows(Source.at(read)))) if verdicts and held else set()
    if lost := [row for row in held if _judgement(row) not in given]:
        cure = "Read them with --verdicts, or give the report another name."
        raise InputError(
            "it holds verdicts that would be lost", file=path, line=lost[0].line, cure=cure
        )


def _judgement(row: Row) -> tuple[str, ...]:
    return row.verdict, *sorted(row.names)


def write_report(stream: BinaryIO, suffix: str, pairs: Sequence[Pair], rows: Sequence[Row]) -> None:
    own = {
        key: name for row in rows[:1] for key, (name, _) in row.cells.items() if key not in _COLUMNS
    }
    columns = [*_COLUMNS, *own]
    body = ([cells.get(key, "") for key in columns] for cells in _cells(pairs, rows, list(own)))
    write_spreadsheet([*_COLUMNS, *own.values()], body, stream, suffix)


def _cells(pairs: Sequence[Pair], rows: Sequence[Row], own: list[str]) -> Iterator[dict[str, str]]:
    """All that a person wrote stays: in its pair's row, or else in its old one."""
    written = [row for row in rows if any(row[key] for key in ("verdict", *own))]
    notes = {frozenset(row.names): row for row in written if not row.verdict}
    left = dict.fromkeys(written)
    for pair in sorted(pairs, key=lambda p: (_ORDER.index(p.status), p.first.title.lower())):
        cells = {"status": pair.status, "reason": pair.reason}
        for side, record in enumerate((pair.first, pair.second), 1):
            cells |= {
                f"{name}_{side}": _shown(name, text) for name, text in record._asdict().items()
            }
        if row := pair.row or notes.get(frozenset((pair.first.key, pair.second.key))):
            cells |= {key: row[key] for key in own} | {"verdict": row.verdict or row["verdict"]}
            left.pop(row, None)
        yield cells
    for row in left:
        status = "not found" if row.verdict else "no longer a pair"
        yield {key: row[key] for key in row.cells} | {"status": status}


def _shown(name: str, text: str) -> str:
    if name in ("pages", "issue", "volume"):
        # A spreadsheet would show 1-6 as a date.
        return re.sub("-+", "–", text)
    is_long = len(text) > _LONGEST_CELL and name != "id"
    return f"{text[:_LONGEST_CELL]}…" if is_long else text
