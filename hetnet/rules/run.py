"""The results of a program, read while an engine holds them."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from sqlglot import exp

from hetnet.core.errors import InputError, listed, unknown_name
from hetnet.core.files import PathLike, as_text, atomic_output
from hetnet.results.table import TABLE_SUFFIXES, write_table
from hetnet.rules.execute import Execution
from hetnet.rules.joins import table, weight_of
from hetnet.rules.shapes import Kind
from hetnet.rules.syntax import shown

_OUTPUTS = (*TABLE_SUFFIXES, ".parquet")


class Run:
    """The computed predicates of a program. `Program.running` makes one."""

    def __init__(self, execution: Execution, /) -> None:
        self._plan, self._builder = execution.plan, execution.builder
        self._workspace = execution.workspace

    def columns(self, predicate: str) -> list[str]:
        """`weight`, then the names of the arguments."""
        return self._plan.columns[self._computed(predicate)]

    def rows(self, predicate: str) -> Iterator[tuple[Any, ...]]:
        """The weight and arguments of each tuple: in order of arguments, or as `_sort` asks."""
        return self._workspace.rows(self._builder.output(self._computed(predicate), ordered=True))

    def is_empty(self, predicate: str) -> bool:
        first = exp.select("w").from_(self._table(predicate)).limit(1)
        return not list(self._workspace.rows(first))

    def cells(self, predicate: str, *axes: Sequence[str]) -> list[np.ndarray]:
        """For each argument, its positions in its axis of values or -1; then the weights."""
        source, shape = self._table(predicate), self._plan.shapes[predicate]
        if len(axes) != len(shape.kinds) or Kind.NUMBER in shape.kinds:
            raise InputError(f"{predicate} must have {len(axes)} arguments, none of them computed")
        query = exp.select(*(f"c{i}" for i in range(len(axes))), weight_of(shape).as_("w"))
        return self._workspace.cells(query.from_(source), axes)

    def matrix(self, predicate: str, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
        """A binary predicate as a dense matrix. Equal tuples add up; other values are left out."""
        i, j, weights = self.cells(predicate, rows, columns)
        inside = (i >= 0) & (j >= 0)
        flat = (i * len(columns) + j)[inside]
        sums = np.bincount(flat, weights[inside], len(rows) * len(columns))
        return sums.astype(float, copy=False).reshape(len(rows), len(columns))

    def write(self, predicate: str, out: PathLike | TextIO) -> None:
        """Write CSV, TSV, JSON Lines or Parquet, as the suffix says; or CSV to a stream."""
        if not isinstance(out, str | os.PathLike):
            self._write_table(predicate, out, ".csv")
        elif (suffix := output_suffix(out)) == ".parquet":
            query = self._builder.output(self._computed(predicate), ordered=False)
            self._workspace.write_parquet(query, str(out))
        else:
            with atomic_output(out) as binary, as_text(binary) as stream:
                self._write_table(predicate, stream, suffix)

    def _write_table(self, predicate: str, stream: TextIO, suffix: str) -> None:
        def written(value: Any) -> Any:
            # JSON has no number for inf or nan.
            is_kept = isinstance(value, str) or (suffix == ".jsonl" and math.isfinite(value))
            return value if is_kept else shown(value)

        names = self.columns(predicate)
        rows = (dict(zip(names, map(written, row), strict=True)) for row in self.rows(predicate))
        write_table(rows, stream, suffix, names)

    def _table(self, predicate: str) -> exp.Table:
        return table(self._plan.tables[self._computed(predicate)])

    def _computed(self, predicate: str) -> str:
        if predicate not in self._plan.columns:
            raise unknown_name("computed predicate", predicate, self._plan.columns)
        return predicate


def output_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _OUTPUTS:
        raise InputError("unknown kind of output", file=path, cure=f"End it in {listed(_OUTPUTS)}.")
    return suffix
