"""Data frames as tables: pandas, Polars, Arrow and the others that narwhals takes."""

from typing import Any

from hetnet.formats import Format, Reading
from hetnet.formats.tables import Table
from hetnet.graph import Entities
from hetnet_adapters.tables.assembly import TableSet

__all__ = ["FORMATS"]


def _read(frame: Any, name: str | None, reading: Reading) -> None:
    # Every command that reads a file imports this module; few need narwhals.
    from hetnet_adapters.frames.columns import frame_table

    table = frame if isinstance(frame, Table) else frame_table(frame, name)
    if name is None:
        # Among named tables, as in a database, one may be empty.
        table.check_has_rows()
    report = reading.builder.report
    report.files.append((table.source.name, "frame"))
    report.records += len(table.rows)
    report.records_by_file.append(len(table.rows))
    reading.collector(TableSet).add(table)


def _rows_of(*arguments: Any) -> Entities:
    from hetnet_adapters.frames.rows import rows_of

    return rows_of(*arguments)


FORMATS = (
    Format("frame", "a table of pandas, Polars or Arrow", from_frame=_read, rows_of=_rows_of),
)
