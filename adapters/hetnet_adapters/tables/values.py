"""What the cells of one column look like."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Generic, TypeVar

from hetnet.formats.cells import LIST_SEPARATOR
from hetnet.formats.grid import Cells
from hetnet.formats.lists import separator_in_lists, split, split_all
from hetnet.graph.missing import MARKS
from hetnet_adapters.tables.numbers import number, share_of_numbers

# Scripts that put no space between words have about two characters to a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\s\x1f]+")
_NO_NUMBER = re.compile(r"(?i)|[-+]?inf(?:inity)?")
_SAMPLE = 2000
_MOST_HOLDERS = 20

T = TypeVar("T")


def vector_in(cell: str, separator: str | None) -> list[float | None]:
    """The numbers in a cell: NaN for one that is missing or infinite, and None for a word."""
    separator = LIST_SEPARATOR if LIST_SEPARATOR in cell else separator
    items = map(str.strip, cell.removesuffix(separator or "").split(separator))
    return [math.nan if i in MARKS or _NO_NUMBER.fullmatch(i) else number(i) for i in items]


def _mean_words(texts: list[str]) -> float:
    return sum(len(_WORD.findall(text[:400])) for text in texts) / max(1, len(texts))


class Values:
    """The filled cells of a column."""

    def __init__(self, cells: Iterable[str], variety: float = 1) -> None:
        """`variety` is that of the whole column, if these are a sample of its cells."""
        self._variety = variety
        everything = Cells.of(cells)
        self.cells = everything.filled()
        self.is_full = len(self.cells) == len(everything)
        self.sample = self.cells[:: len(self.cells) // _SAMPLE + 1]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.cells.values)

    @property
    def variety(self) -> float:
        """The share of cells that are no repeat."""
        return min(self._variety, len(self.cells.values) / max(1, len(self.cells)))

    @cached_property
    def words(self) -> float:
        return _mean_words(self.sample)

    @cached_property
    def are_numbers(self) -> bool:
        return self.words < 4 and share_of_numbers(self.sample) >= 0.9

    @cached_property
    def are_digits(self) -> bool:
        return all(map(str.isdigit, self.items if self.separator else self.cells.values))

    @cached_property
    def whole_numbers(self) -> list[int]:
        """In rising order."""
        return sorted(int(cell) for cell in self.distinct if cell.isdecimal() and len(cell) < 40)

    @cached_property
    def separator(self) -> str | None:
        """What stands between several values in a cell, if anything does."""
        return separator_in_lists(self.cells)

    @cached_property
    def items(self) -> set[str]:
        if not self.separator:
            return self.distinct
        return set(split_all(self.cells, self.separator)[1].values)

    @cached_property
    def are_lists(self) -> bool:
        """Whether the separator parts short values, where in prose it would part clauses."""
        if not self.separator:
            return False
        items = [item for cell in self.sample for item in split(cell, self.separator)]
        is_usual = sum(self.separator in cell for cell in self.sample) >= len(self.sample) / 5
        repeat = len(set(items)) <= len(items) / 2
        return (is_usual and _mean_words(items) < 4) or (repeat and _mean_words(items) < 12)

    @cached_property
    def are_vectors(self) -> bool:
        cells = self.sample[:50] if self.separator else []
        rows = [vector_in(cell, self.separator) for cell in cells]
        lengths = Counter(len(row) for row in rows if None not in row and len(row) > 1)
        # A list of ids has no fractions, and no value twice.
        is_no_list = any("." in cell for cell in cells) or any(
            len(set(items := split(cell, self.separator))) < len(items) for cell in cells
        )
        return is_no_list and max(lengths.values(), default=0) >= 0.9 * len(rows)


class Holders(Generic[T]):
    """Finds a few sets that may hold a column's values, however many sets there are."""

    def __init__(self, sets: Mapping[T, set[str]]) -> None:
        self._sets = sets

    def of(self, values: Values) -> list[T]:
        if len(self._sets) <= _MOST_HOLDERS:
            return list(self._sets)
        cells = values.sample[:: len(values.sample) // 30 + 1]
        items = (item for cell in cells for item in split(cell, values.separator)[:3])
        uses = Counter(holder for item in items for holder in self._by_value.get(item, ()))
        return [holder for holder, _ in uses.most_common(_MOST_HOLDERS)]

    @cached_property
    def _by_value(self) -> dict[str, list[T]]:
        found = defaultdict[str, list[T]](list)
        for holder, values in self._sets.items():
            for value in values:
                if len(holders := found[value]) < _MOST_HOLDERS:
                    holders.append(holder)
        return found
