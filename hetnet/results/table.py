"""Rows as CSV, TSV, JSON Lines and Parquet."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from hetnet.core.files import PathLike, as_text, atomic_output
from hetnet.core.frames import by_column
from hetnet.formats.parquet import write_parquet
from hetnet.formats.spreadsheets import write_delimited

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


def write_table(
    rows: Iterable[dict[str, Any]], text: TextIO, suffix: str, columns: Sequence[str] = COLUMNS
) -> None:
    """Write rows. The header is the first row's keys, or `columns` if there is no row."""
    if suffix == ".jsonl":
        text.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        return
    rows = iter(rows)
    first = next(rows, None)
    cells = (row.values() for row in chain([first] if first else [], rows))
    write_delimited(chain([first or columns], cells), text, "\t" if suffix == ".tsv" else ",")
