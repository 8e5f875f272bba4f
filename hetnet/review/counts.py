"""Results counted by class and year, as a table and a chart."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from hetnet.core.charts import CHART_SUFFIXES, COLOUR, GRID, rendered, save_chart
from hetnet.core.errors import shortened
from hetnet.core.files import PathLike, check_suffix
from hetnet.core.notices import notice
from hetnet.formats.cells import column_key
from hetnet.graph import Class, Entities
from hetnet.graph.classes import NO_CLASS
from hetnet.results import Predictions
from hetnet.results.table import TABLE_SUFFIXES, save_table

SUFFIXES = (*TABLE_SUFFIXES, *CHART_SUFFIXES)
# The names of fields that may hold the year, the likeliest first.
_YEAR_FIELDS = ("year$", "^issued$|publi.*date|date.*publi", "^date$|^created$|_date$")
_YEAR = re.compile(r"(?<![\d.])(?:1[4-9]|20)\d\d(?!\d)")
_MOST_CLASSES, _MOST_YEARS = 30, 50
_NO_CLASS, _NO_YEAR = Class(NO_CLASS), 9999


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """`counts` is `classes`, the largest first, by `years`; None stands for no year.

    An entity counts once for each of its labels or, without any, under the class "(none)".
    `unchecked` says for each class how many of them are a model's guess, which nobody has checked.
    """

    classes: list[Class]
    years: list[int | None]
    counts: np.ndarray
    unchecked: np.ndarray

    @classmethod
    def of(
        cls,
        classes: list[Class],
        rows: np.ndarray,
        columns: np.ndarray,
        years: np.ndarray,
        guessed: np.ndarray,
        no_class: Class = _NO_CLASS,
    ) -> Self:
        """The entity `rows[i]` has the class `columns[i]`. A year of 0 stands for none."""
        bare = np.flatnonzero(np.bincount(rows, minlength=len(years)) == 0)
        rows, columns = np.r_[rows, bare], np.r_[columns, np.full(len(bare), len(classes))]
        classes = [*classes, no_class]
        is_kept = (np.bincount(columns, minlength=len(classes)) > 0) | [c.listed for c in classes]
        kept, columns = np.flatnonzero(is_kept), (is_kept.cumsum() - 1)[columns]
        heads, places = np.unique(np.where(years > 0, years, _NO_YEAR), return_inverse=True)
        counts = np.bincount(columns * len(heads) + places[rows], minlength=len(kept) * len(heads))
        counts = counts.reshape(len(kept), len(heads))
        unchecked = np.bincount(columns[guessed[rows]], minlength=len(kept))
        order = np.lexsort((-counts.sum(axis=1), kept == len(classes) - 1))
        dated = [None if year == _NO_YEAR else year for year in heads.tolist()]
        return cls([classes[c] for c in kept[order]], dated, counts[order], unchecked[order])

    @property
    def caveat(self) -> str:
        """How much of the counts is guessed; empty if nothing is."""
        guessed, total = self.unchecked.sum(), self.counts.sum()
        return f"{guessed:,} of the {total:,} are a model's unchecked guesses." if guessed else ""

    def rows(self) -> list[dict[str, Any]]:
        """A row for each class, with a column for each year."""
        heads = [str(year or "no year") for year in self.years]
        return [
            {"class": member.id, "name": member.name, "total": sum(row), "unchecked": guessed}
            | (dict(zip(heads, row, strict=True)) if any(self.years) else {})
            for member, row, guessed in zip(
                self.classes, self.counts.tolist(), self.unchecked.tolist(), strict=True
            )
        ]

    def to_svg(self) -> str:
        """A row of bars for each of the largest classes, all on one scale."""
        return rendered(self._draw, ".svg").decode()

    def save(self, path: PathLike) -> None:
        """Write the table or, as .svg, .pdf or .png, the chart."""
        check_suffix(path, SUFFIXES, "counts")
        if Path(path).suffix.lower() in CHART_SUFFIXES:
            return save_chart(self._draw, path)
        save_table(self.rows(), path, ("class", "name", "total", "unchecked"))

    def _draw(self, figure: Any) -> None:
        counts, years = self.counts[:_MOST_CLASSES], np.array([year or 0 for year in self.years])
        totals, places = counts.sum(axis=1), -np.arange(len(counts))
        figure.set_size_inches(7.5, 1.2 + len(counts) * (0.45 if years.any() else 0.25))
        axes = figure.subplots()
        if years.any():
            shown = years > years.max() - _MOST_YEARS
            counts, top = counts[:, shown], max(1, counts[:, shown].max())
            rows, columns = counts.nonzero()
            heights = 0.85 * counts[rows, columns] / top
            axes.bar(years[shown][columns], heights, bottom=places[rows] - 0.4, color=COLOUR)
            axes.set_yticks(places - 0.4, minor=True)
            axes.grid(axis="y", which="minor", color=GRID)
            axes.set_title(f"Counts by class and year (the tallest bar is {top:,})")
        else:
            axes.barh(places, totals, color=COLOUR)
            axes.set_title("Counts by class")
        names = [f"{shortened(c.name)} ({n:,})" for c, n in zip(self.classes, totals, strict=False)]
        axes.set_yticks(places, names)
        axes.set_ylim(0.5 - max(1, len(counts)), 0.5)
        axes.tick_params(axis="y", which="both", length=0)
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
        notes = [self.caveat]
        if left_out := self.counts.sum() - counts.sum():
            which = "without a year, from earlier years or in smaller classes"
            notes.append(f"Not drawn: {left_out:,} {which}.")
        axes.set_xlabel("\n".join(filter(None, notes)))


def count_by_year(predictions: Predictions) -> ClassCounts:
    """How many entities each class has in each year, which a field such as year or date gives."""
    years, guessed = years_of(predictions.X), np.ones(len(predictions), bool)
    if len(years) and not years.any():
        notice("No entity has a year, so the counts are by class alone.")
    guessed[[*predictions.given, *(predictions.decisions or ())]] = False
    rows, columns = predictions.assigned.nonzero()
    return ClassCounts.of(predictions.classes, rows, columns, years, guessed)


def years_of(X: Entities) -> np.ndarray:
    """Each entity's year; 0 if it has none."""
    own = X.graph.whole.fields.values()
    fields = [f for name in _YEAR_FIELDS for f in own if re.search(name, column_key(f.name))]
    years = np.zeros(len(X.graph), np.int16)
    # Backwards, so that the first value of the likeliest field is the last to be written.
    for field in reversed(fields):
        codes, places = np.unique(field.codes, return_inverse=True)
        matches = (_YEAR.search(field.literals.values[code]) for code in codes.tolist())
        found = np.array([int(match[0]) if match else 0 for match in matches], np.int16)[places]
        entities, first = np.unique(field.entities[found > 0], return_index=True)
        years[entities] = found[found > 0][first]
    return years[X.index]
