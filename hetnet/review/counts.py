"""Results counted by class and year, as a table and a chart."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hetnet.core.files import PathLike, atomic_output, check_suffix
from hetnet.core.notices import notice
from hetnet.formats.cells import column_key
from hetnet.graph import Class, Entities
from hetnet.graph.classes import NO_CLASS
from hetnet.results import Predictions
from hetnet.results.table import TABLE_SUFFIXES, save_table
from hetnet.review.report import template

SUFFIXES = (*TABLE_SUFFIXES, ".svg")
# The names of fields that may hold the year, the likeliest first.
_YEAR_FIELDS = ("year$", "^issued$|publi.*date|date.*publi", "^date$|^created$|_date$")
_YEAR = re.compile(r"(?<![\d.])(?:1[4-9]|20)\d\d(?!\d)")
_MOST_CLASSES, _MOST_YEARS = 30, 50


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """`counts` is `classes`, the largest first, by `years`; None stands for no year.

    An entity counts once for each of its labels or, without any, under the class "(none)".
    """

    classes: list[Class]
    years: list[int | None]
    counts: np.ndarray

    def rows(self) -> list[dict[str, Any]]:
        """A row for each class, with a column for each year."""
        heads = [str(year or "no year") for year in self.years]
        return [
            {"class": member.id, "name": member.name, "total": sum(row)}
            | (dict(zip(heads, row, strict=True)) if any(self.years) else {})
            for member, row in zip(self.classes, self.counts.tolist(), strict=True)
        ]

    def to_svg(self) -> str:
        """A row of bars for each of the largest classes, all on one scale."""
        dated = [year for year in self.years if year]
        span = range(max(dated[0], dated[-1] - _MOST_YEARS + 1), dated[-1] + 1) if dated else ()
        rows: list[dict[str, Any]] = []
        for member, row in list(zip(self.classes, self.counts.tolist(), strict=True))[
            :_MOST_CLASSES
        ]:
            by_year = dict(zip(self.years, row, strict=True))
            bars = [by_year.get(year, 0) for year in span]
            name = "".join(filter(str.isprintable, member.name))
            rows.append({"name": name, "total": sum(row), "bars": bars})
        drawn = sum(sum(row["bars"]) if span else row["total"] for row in rows)
        return template("counts.svg").render(
            rows=rows,
            years=list(span),
            top=max([1, *(n for row in rows for n in row["bars"] or [row["total"]])]),
            left_out=int(self.counts.sum()) - drawn,
        )

    def save(self, path: PathLike) -> None:
        """Write the table or, as .svg, the chart."""
        check_suffix(path, SUFFIXES, "counts")
        if Path(path).suffix.lower() != ".svg":
            return save_table(self.rows(), path, ("class", "name", "total"))
        with atomic_output(path) as stream:
            stream.write(self.to_svg().encode())


def count_by_year(predictions: Predictions) -> ClassCounts:
    """How many entities each class has in each year, which a field such as year or date gives."""
    years, assigned = _years(predictions.X), predictions.assigned
    if years and not any(years):
        notice("No entity has a year, so the counts are by class alone.")
    cells: Counter[tuple[Class, int | None]] = Counter()
    for row, year in enumerate(years):
        columns = assigned.indices[slice(*assigned.indptr[row : row + 2])].tolist()
        cells.update(
            (c, year) for c in [predictions.classes[c] for c in columns] or [Class(NO_CLASS)]
        )
    classes = list(
        dict.fromkeys([*(c for c in predictions.classes if c.listed), *(c for c, _ in cells)])
    )
    heads = sorted(set(years), key=lambda year: year or np.inf)
    counts = np.array([[cells[c, year] for year in heads] for c in classes], int)
    counts = counts.reshape(len(classes), len(heads))
    order = np.lexsort((-counts.sum(axis=1), [c.id == NO_CLASS for c in classes])).tolist()
    return ClassCounts([classes[row] for row in order], heads, counts[order])


def _years(X: Entities) -> list[int | None]:
    own = X.graph.whole.fields.values()
    fields = [f for name in _YEAR_FIELDS for f in own if re.search(name, column_key(f.name))]
    texts = (" ".join(v for f in fields for v in f.values_of(e)) for e in X.index.tolist())
    return [int(found[0]) if (found := _YEAR.search(text)) else None for text in texts]
