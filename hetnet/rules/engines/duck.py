"""DuckDB, in this process."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sqlglot import exp

from hetnet.core.files import atomic_output
from hetnet.rules.engines import duck_files
from hetnet.rules.engines.base import Engine, Workspace
from hetnet.rules.engines.duck_codes import Codes, codes_of, encoded, number_texts
from hetnet.rules.engines.duck_database import Database
from hetnet.rules.joins import table
from hetnet.rules.relation_files import File, Layout
from hetnet.rules.relations import Tuples
from hetnet.rules.scalars import Symbols


@dataclass(kw_only=True)
class DuckDB(Engine):
    """The default engine. Past `memory`, such as "4g", it spills to the temporary folder.

    `threads` defaults to all cores.
    """

    memory: str | None = None
    threads: int | None = None

    def _open(self) -> Workspace:
        return _Tables(Database(self.memory, self.threads))


class _Tables(Workspace):
    dialect = "duckdb"

    def __init__(self, database: Database) -> None:
        self.database = database

    def describe(self, file: File) -> Layout:
        return duck_files.describe(self.database, file)

    def load(self, inputs: Mapping[str, Tuples | Layout], constants: Iterable[str]) -> Symbols:
        database, constants = self.database, list(constants)
        arrays = [each for each in inputs.values() if isinstance(each, Tuples)]
        axes = {id(column.values): column.values for each in arrays for column in each.columns}
        layouts = {f"_raw_{n}": each for n, each in inputs.items() if isinstance(each, Layout)}
        for raw, layout in layouts.items():
            duck_files.read(database, raw, layout)
            self.refuse_missing_numbers(raw, layout)
        texts = [constants, *axes.values()]
        number_texts(database, texts, {raw: each.schema.kinds for raw, each in layouts.items()})
        constant_codes, *axis_codes = codes_of(database, texts)
        codes = dict(zip(axes, axis_codes, strict=True))
        for name, each in inputs.items():
            if isinstance(each, Layout):
                database.store(name, encoded(f"_raw_{name}", each.schema.kinds))
                # Replacing the text frees its memory.
                database.store(f"_raw_{name}", exp.select("1"))
                continue
            data = {f"c{i}": codes[id(c.values)][c.codes] for i, c in enumerate(each.columns)}
            database.register("_array", data | {"w": each.weights.astype(float)})
            database.store(name, exp.select("*").from_(table("_array")))
        return Codes(dict(zip(constants, constant_codes.tolist(), strict=True)))

    def store(self, name: str, query: exp.Query, repeated: bool = False) -> None:
        self.database.store(name, query)

    def rows(self, query: exp.Query) -> Iterator[tuple[Any, ...]]:
        return self.database.rows(query)

    def cells(self, query: exp.Query, axes: Sequence[Sequence[str]]) -> list[np.ndarray]:
        *columns, weights = self.database.arrays(query)
        for index, codes in enumerate(codes_of(self.database, axes)):
            size = max(codes.max(initial=0), columns[index].max(initial=0)) + 2
            # An unknown text has the code -1, which lands in the spare last place.
            positions = np.full(size, -1)
            positions[codes] = np.arange(len(codes))
            columns[index] = positions[columns[index]]
        return [*columns, weights]

    def write_parquet(self, query: exp.Query, path: str) -> None:
        with tempfile.TemporaryDirectory(prefix="hetnet-rules-") as folder:
            draft = Path(folder, "result.parquet")
            self.database.write_parquet(query, str(draft))
            with draft.open("rb") as written, atomic_output(path) as stream:
                shutil.copyfileobj(written, stream)

    def close(self) -> None:
        self.database.close()
