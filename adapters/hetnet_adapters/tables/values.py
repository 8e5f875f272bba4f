"""What the cells of one column look like."""

import re
from collections.abc import Iterable
from functools import cached_property

from hetnet.formats.cells import LIST_SEPARATOR
from hetnet_adapters.tables.numbers import number, share_of_numbers

# Scripts that put no space between words have about two characters to a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\s\x1f]+")
_SAMPLE = 2000


def split(cell: str, separator: str | None) -> list[str]:
    """The values in a cell; the items of a JSON list are always apart."""
    separator = LIST_SEPARATOR if LIST_SEPARATOR in cell else separator
    parts = cell.split(separator) if separator else [cell]
    return [part for part in map(str.strip, parts) if part]


def _mean_words(texts: list[str]) -> float:
    return sum(len(_WORD.findall(text[:400])) for text in texts) / max(1, len(texts))


class Values:
    """The filled cells of a column."""

    def __init__(self, cells: Iterable[str]) -> None:
        everything = list(cells)
        self.cells = list(filter(None, everything))
        self.is_full = len(self.cells) == len(everything)
        self.sample = self.cells[:: len(self.cells) // _SAMPLE + 1]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.cells)

    @property
    def variety(self) -> float:
        """The share of cells that are no repeat."""
        return len(self.distinct) / max(1, len(self.cells))

    @cached_property
    def words(self) -> float:
        return _mean_words(self.sample)

    @cached_property
    def are_numbers(self) -> bool:
        return self.words < 4 and share_of_numbers(self.sample) >= 0.9

    @cached_property
    def are_digits(self) -> bool:
        return all(item.isdigit() for item in self.items)

    @cached_property
    def separator(self) -> str | None:
        """What stands between several values in a cell, if anything does."""
        counts = {s: sum(s in cell for cell in self.cells) for s in (LIST_SEPARATOR, "|", ";")}
        best = max(counts, key=counts.__getitem__)
        return best if counts[best] else None

    @cached_property
    def items(self) -> set[str]:
        return {item for cell in self.distinct for item in split(cell, self.separator)}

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
        rows = [split(cell, self.separator) for cell in self.sample[:50]] if self.separator else []
        if not rows or len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
            return False
        # A list of ids has no fractions, and no value twice.
        is_no_list = any(len(set(row)) < len(row) or "." in "".join(row) for row in rows)
        return is_no_list and all(number(item) is not None for row in rows for item in row)

    @cached_property
    def class_separator(self) -> str | None:
        """Commas also part classes, where each part occurs elsewhere and some on their own."""
        lists = [split(cell, ",") for cell in self.distinct if "," in cell]
        parts = {part for items in lists for part in items}
        is_plain = len(parts & self.distinct) > len(parts) / 2
        return self.separator or ("," if is_plain and not self.are_numbers else None)
