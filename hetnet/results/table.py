"""Rows as CSV, TSV, JSON Lines and Parquet."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from hetnet.core.files import PathLike, as_text, atomic_output
from hetnet.core.frames import by_column
from hetnet.formats.parquet import write_parquet
from hetnet.formats.spreadsheets import Layout, Rows, write_delimited, write_spreadsheet

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
COLUMNS = ("entity", "name", "label", "label_name", "score", "certainty", "evidence")


def save_table(
    rows: Iterable[dict[str, Any]], path: PathLike, columns: Sequence[str] = COLUMNS
) -> None:
    suffix = Path(path).suffix.lower()
    with atomic_output(path) as stream:
        if suffix == ".parquet":
            write_parquet(by_column(rows, columns), stream)
        else:
            with as_text(stream) as text:
                write_table(rows, text, suffix, columns)


def save_for_spreadsheet(
    rows: Iterable[dict[str, Any]],
    path: PathLike,
    columns: Sequence[str] = COLUMNS,
    layout: Layout | None = None,
) -> None:
    """Like `save_table`, as .csv, .tsv or .xlsx for a person to open."""
    with atomic_output(path) as stream:
        write_spreadsheet(*_cells(rows, columns), stream, Path(path).suffix.lower(), layout)


def write_table(
    rows: Iterable[dict[str, Any]], text: TextIO, suffix: str, columns: Sequence[str] = COLUMNS
) -> None:
    if suffix == ".jsonl":
        text.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        return
    header, cells = _cells(rows, columns)
    write_delimited(chain([header], cells), text, "\t" if suffix == ".tsv" else ",")


def _cells(rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> tuple[list[str], Rows]:
    """The header is the first row's keys, or `columns` if there is no row."""
    rows = iter(rows)
    first = next(rows, None)
    return list(first or columns), (row.values() for row in chain([first] if first else [], rows))
