"""Parquet and CSV files as DuckDB reads them, with nothing left for it to guess."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from hetnet.rules.engines.base import EngineError
from hetnet.rules.engines.duck_database import Database
from hetnet.rules.relation_files import STRICT_FORM, File, Layout
from hetnet.rules.shapes import Kind


def describe(database: Database, file: File) -> Layout:
    if file.remote:
        raise file.error("DuckDB reads only local files", "Copy it, or use --engine spark.")
    if not Path(file.path).exists():
        raise file.error("there is no such file", "Check the path.")
    if file.delimiter:
        names = file.header()
        return Layout(file, names, [Kind.TEXT] * len(names))
    with _reading(file):
        columns = database.columns(exp.select("*").from_(exp.Table(this=_parquet(file))))
    return Layout(file, list(columns), list(map(_kind, columns.values())))


def read(database: Database, name: str, layout: Layout) -> None:
    """Make a table of a file's rows, as text."""
    scan = _csv(layout) if layout.file.delimiter else _parquet(layout.file)
    alias = exp.TableAlias(this="f", columns=list(map(exp.to_identifier, layout.positional)))
    with _reading(layout.file):
        database.store(name, layout.select().from_(exp.Table(this=scan, alias=alias)))


def _parquet(file: File) -> exp.Expr:
    folder = Path(file.path)
    # Folders such as year=2020 inside it are a column, and 007 there stays 007.
    return _scan(
        "read_parquet",
        _pattern(file) + "/**/*.parquet" * folder.is_dir(),
        hive_partitioning=any(folder.glob("*=*/")),
        hive_types_autocast=False,
    )


def _csv(layout: Layout) -> exp.Expr:
    types = [
        exp.PropertyEQ(this=exp.to_identifier(name), expression=exp.convert("VARCHAR"))
        for name in layout.positional
    ]
    return _scan(
        "read_csv",
        _pattern(layout.file),
        header=True,
        auto_detect=False,
        hive_partitioning=False,
        columns=exp.Struct(expressions=types),
        delim=layout.file.delimiter,
        quote='"',
        escape='"',
    )


def _pattern(file: File) -> str:
    """Absolute, since DuckDB gives a meaning to a leading ~ or scheme."""
    return glob.escape(Path(file.path).absolute().as_posix())


def _scan(function: str, pattern: str, **options: Any) -> exp.Expr:
    named = (exp.var(name).eq(exp.convert(value)) for name, value in options.items())
    return exp.Anonymous(this=function, expressions=[exp.convert(pattern), *named])


def _kind(type: str) -> Kind:
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER", type):
        return Kind.NUMERAL
    return Kind.NUMBER if re.fullmatch(r"FLOAT|DOUBLE|DECIMAL\(.*\)", type) else Kind.TEXT


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, EngineError) as error:
        cause = error.__cause__ if isinstance(error, EngineError) else error
        if isinstance(cause, duckdb.OutOfMemoryException):
            raise
        # What follows the first paragraph is advice on DuckDB's own options.
        detail = " ".join(str(cause).split("Possible")[0].split("\n\n")[0].split())
        cure = STRICT_FORM if file.delimiter else "Write it again as Parquet."
        raise file.error(f"cannot be read: {detail}", cure) from error
