"""DuckDB, in this process. What does not fit in memory spills to a temporary folder."""

import glob
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from sqlglot import exp

from hetnet.errors import InputError
from hetnet.files import atomic_output
from hetnet.rules.engines.base import Engine, EngineError
from hetnet.rules.joins import row, table
from hetnet.rules.relations import File, Layout, Tuples
from hetnet.rules.scalars import Sql, Symbols
from hetnet.rules.shapes import Kind
from hetnet.rules.sql import append

# No table of a program starts with an underscore.
_SYMBOLS = "_symbols"
_TEXT, _CODE = exp.column("text"), exp.column("code")


class Codes(Symbols):
    """Text stored as its rank among all the texts of a run: joins and sorts work on integers."""

    type = "INT"

    def __init__(self, constants: dict[str, int]) -> None:
        self.constants = constants

    def constant(self, text: str) -> Sql:
        return exp.Literal.number(self.constants[text])

    def text(self, stored: Sql) -> Sql:
        return self._look_up("text", stored)

    def number(self, stored: Sql) -> Sql:
        return self._look_up("number", stored)

    def sort_keys(self, stored: Sql) -> list[Sql]:
        return [stored.copy()]

    def _look_up(self, column: str, stored: Sql) -> Sql:
        return exp.select(column).from_(table(_SYMBOLS)).where(_CODE.eq(stored)).subquery()


class DuckDB(Engine):
    """The default engine. `memory` is a limit such as "4GB"; `threads` defaults to all cores."""

    dialect = "duckdb"

    def __init__(self, memory: str | None = None, threads: int | None = None) -> None:
        self.memory, self.threads = memory, threads
        self._open: tuple[duckdb.DuckDBPyConnection, tempfile.TemporaryDirectory[str]] | None = None

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        if self._open is None:
            folder = tempfile.TemporaryDirectory(prefix="hetnet-rules-")
            config: dict[str, Any] = {
                "temp_directory": folder.name,
                "autoinstall_known_extensions": False,
                "preserve_insertion_order": False,
                "python_enable_replacements": False,
            }
            config |= {"memory_limit": self.memory} if self.memory else {}
            config |= {"threads": self.threads} if self.threads else {}
            try:
                self._open = duckdb.connect(config=config), folder
            except duckdb.Error as error:
                folder.cleanup()
                raise InputError(f"DuckDB refused its settings: {error}") from error
            self._open[0].execute("SET enable_progress_bar = false")
        return self._open[0]

    def describe(self, file: File) -> Layout:
        if file.remote:
            raise file.error("DuckDB reads only local files", "Copy it, or use --engine spark.")
        if not Path(file.path).exists():
            raise file.error("there is no such file", "Check the path.")
        if file.delimiter:
            names = file.header()
            return Layout(file, names, [Kind.TEXT] * len(names))
        with _reading(file):
            scan = self._parquet(file)
        return Layout(file, scan.columns, [_kind(str(type)) for type in scan.types])

    def load(self, inputs: Mapping[str, Tuples | Layout], constants: Iterable[str]) -> Symbols:
        constants = list(constants)
        arrays = [each for each in inputs.values() if isinstance(each, Tuples)]
        axes = {id(column.values): column.values for each in arrays for column in each.columns}
        texts = [self._register("_texts", [constants, *axes.values()])]
        layouts = {name: each for name, each in inputs.items() if isinstance(each, Layout)}
        for name, layout in layouts.items():
            self._read(f"_raw_{name}", layout)
            texts += [
                exp.select(exp.column(f"c{index}").as_("text")).from_(table(f"_raw_{name}"))
                for index, kind in enumerate(layout.schema.kinds)
                if kind != Kind.NUMBER
            ]
        self._number_texts(texts)
        constant_codes, *axis_codes = self._codes([constants, *axes.values()])
        codes = dict(zip(axes, axis_codes, strict=True))
        for name, each in inputs.items():
            if isinstance(each, Layout):
                self._encode(name, each)
                continue
            data = {f"c{i}": codes[id(c.values)][c.codes] for i, c in enumerate(each.columns)}
            self.connection.register("_array", data | {"w": each.weights.astype(float)})
            self.store(name, exp.select("*").from_(table("_array")))
        return Codes(dict(zip(constants, constant_codes.tolist(), strict=True)))

    def store(self, name: str, query: exp.Query, repeated: bool = False) -> None:
        with _running():
            self.connection.execute(self._creation(name, query))

    def rows(self, query: exp.Query) -> Iterator[tuple[Any, ...]]:
        with _running(), self.connection.cursor() as cursor:
            cursor.execute(self.sql(query))
            while batch := cursor.fetchmany(10_000):
                yield from batch

    def cells(self, query: exp.Query, axes: Sequence[Sequence[str]]) -> list[np.ndarray]:
        with _running():
            *columns, weights = self.connection.execute(self.sql(query)).fetchnumpy().values()
        for index, codes in enumerate(self._codes(axes)):
            size = max(codes.max(initial=0), columns[index].max(initial=0)) + 2
            # An unknown text has the code -1, which lands in the spare last place.
            positions = np.full(size, -1)
            positions[codes] = np.arange(len(codes))
            columns[index] = positions[columns[index]]
        return [*columns, weights]

    def write_parquet(self, query: exp.Query, path: str) -> None:
        with tempfile.TemporaryDirectory() as folder, atomic_output(path) as stream, _running():
            draft = Path(folder, "result.parquet")
            self.connection.sql(self.sql(query)).write_parquet(str(draft))
            with draft.open("rb") as written:
                shutil.copyfileobj(written, stream)

    def close(self) -> None:
        if self._open:
            connection, folder = self._open
            self._open = None
            connection.close()
            folder.cleanup()

    def _creation(self, name: str, query: exp.Query) -> str:
        return self.sql(exp.Create(this=table(name), kind="TABLE", replace=True, expression=query))

    def _parquet(self, file: File) -> duckdb.DuckDBPyRelation:
        pattern = glob.escape(file.path)
        return self.connection.read_parquet(
            f"{pattern}/**/*.parquet" if Path(file.path).is_dir() else pattern
        )

    def _read(self, name: str, layout: Layout) -> None:
        file, names = layout.file, [f"f{index}" for index in range(len(layout.names))]
        with _reading(file):
            if file.delimiter:
                scan = self.connection.read_csv(
                    glob.escape(file.path),
                    header=True,
                    auto_detect=False,
                    columns=dict.fromkeys(names, "VARCHAR"),
                    delimiter=file.delimiter,
                    quotechar='"',
                    escapechar='"',
                )
            else:
                scan = self._parquet(file)
            source = table("_file")
            source.set(
                "alias", exp.TableAlias(this="f", columns=list(map(exp.to_identifier, names)))
            )
            scan.create_view("_file")
            select = layout.select().from_(source)
            self.connection.execute(self._creation(name, select))
        self.refuse_missing_numbers(name, layout)

    def _register(self, name: str, axes: Sequence[Sequence[str] | np.ndarray]) -> exp.Select:
        texts = np.concatenate([np.asarray(axis, dtype=object) for axis in axes])
        self.connection.register(name, {"text": texts, "position": np.arange(len(texts))})
        return exp.select(exp.cast(_TEXT, "TEXT").as_("text")).from_(table(name))

    def _number_texts(self, texts: Sequence[exp.Select]) -> None:
        plain = Symbols()
        once = exp.select(_TEXT).distinct().from_(append(texts).subquery("texts"))
        order = exp.Order(expressions=plain.sort_keys(_TEXT))
        code = exp.cast(exp.Window(this=exp.RowNumber(), order=order), "INT").as_("code")
        numbered = exp.select(code, _TEXT, plain.number(_TEXT).as_("number"))
        self.store(_SYMBOLS, numbered.from_(once.subquery("once")))

    def _codes(self, axes: Sequence[Sequence[str] | np.ndarray]) -> list[np.ndarray]:
        self._register("_asked", axes)
        same = exp.cast(exp.column("text", "a"), "TEXT").eq(exp.column("text", "s"))
        query = exp.select("position", _CODE).from_(table("_asked", "a"))
        query = query.join(table(_SYMBOLS, "s"), on=same)
        found = self.connection.execute(self.sql(query)).fetchnumpy()
        ends = np.cumsum([len(axis) for axis in axes])
        codes = np.full(ends[-1], -1, dtype=np.int32)
        codes[found["position"]] = found["code"]
        return np.split(codes, ends[:-1])

    def _encode(self, name: str, layout: Layout) -> None:
        cells: list[Sql] = [exp.column(f"c{i}", "raw") for i in range(len(layout.arguments))]
        joins = []
        for index, kind in enumerate(layout.schema.kinds):
            if kind != Kind.NUMBER:
                on = cells[index].eq(exp.column("text", f"s{index}"))
                joins.append(exp.Join(this=table(_SYMBOLS, f"s{index}"), on=on))
                cells[index] = exp.column("code", f"s{index}")
        select = row(cells, exp.column("w")).from_(table(f"_raw_{name}", "raw"))
        select.set("joins", joins)
        self.store(name, select)
        # Replacing the text frees its memory.
        self.store(f"_raw_{name}", exp.select("1"))


def _kind(type: str) -> Kind:
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER", type):
        return Kind.NUMERAL
    return Kind.NUMBER if re.fullmatch(r"FLOAT|DOUBLE|DECIMAL\(.*\)", type) else Kind.TEXT


@contextmanager
def _running() -> Iterator[None]:
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
        raise EngineError(
            f"DuckDB could not finish: {str(error).splitlines()[0]} "
            "Give it more with --memory, make room in TMPDIR, or use --engine spark."
        ) from error


@contextmanager
def _reading(file: File) -> Iterator[None]:
    with _running():
        try:
            yield
        except (duckdb.InvalidInputException, duckdb.IOException, duckdb.DataError) as error:
            # What follows the first paragraph is advice on DuckDB's own options.
            detail = " ".join(str(error).split("Possible")[0].split("\n\n")[0].split())
            cure = "Save it as UTF-8, with a cell for each column in every row."
            raise file.error(
                f"cannot be read: {detail}",
                cure if file.delimiter else "Write it again as Parquet.",
            ) from error
