"""A person's verdicts on pairs of records, and the records that they mean."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hetnet.core.errors import InputError
from hetnet.formats.cells import column_key
from hetnet.formats.protocol import Citation
from hetnet.formats.source import Source
from hetnet.formats.tables import read_table

_SAME = "same, s, yes, y, 1, 1.0, true, duplicate, duplicates, dup, merge, merged, join"
_DIFFERENT = (
    "different, diff, no, n, 0, 0.0, false, distinct, unique, separate, apart, part, parted, "
    "split, not same, not the same, not duplicate, not a duplicate, keep both"
)
_OPEN = ", ?, -, maybe, unsure, unclear, doubtful, na, n/a, #n/a, nan, none, null"
_VERDICTS = {
    word: verdict
    for verdict, words in (("same", _SAME), ("different", _DIFFERENT), ("", _OPEN))
    for word in words.split(", ")
}


class UnclearVerdict(InputError):
    pass


@dataclass(frozen=True, eq=False)
class Row:
    line: int
    # "same", "different", or empty.
    verdict: str
    # By column key, with the column's name.
    cells: dict[str, tuple[str, str]]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, ("", ""))[1]

    @property
    def names(self) -> list[str]:
        """What each of its records goes by: its key, or in a row that was typed, its id."""
        return [self[f"key_{side}"].lower() or self[f"id_{side}"].lower() for side in "12"]


# For a row, the records on each side: one, or several exact copies.
Places = dict[Row, tuple[list[int], list[int]]]


def read_rows(source: Source) -> list[Row]:
    table = read_table(source, known={"verdict", "key_1", "id_1"})
    keys, rows = list(map(column_key, table.header)), []
    if keys.count("verdict") != 1 or not (
        {"key_1", "key_2"} <= {*keys} or {"id_1", "id_2"} <= {*keys}
    ):
        problem = "it needs one column verdict, and either key_1 and key_2, or id_1 and id_2"
        cure = "Write the verdicts into a file from --report, and keep its columns."
        raise InputError(problem, file=source, line=table.header_line, cure=cure)
    for line, texts in zip(table.lines, table.rows, strict=True):
        cells = dict(zip(keys, zip(table.header, texts, strict=True), strict=True))
        written = cells["verdict"][1]
        if (verdict := _VERDICTS.get(" ".join(written.lower().split()).rstrip(".!"))) is None:
            cure = "Write same or different, or leave the cell empty."
            raise UnclearVerdict(f"{written!r} is no verdict", file=source, line=line, cure=cure)
        rows.append(Row(line, verdict, cells))
    return rows


def placed(rows: Sequence[Row], records: Sequence[Citation]) -> Places:
    """The rows with a verdict whose two records are found."""
    finder = _Finder(rows, records if rows else [])
    return {row: sides for row in rows if row.verdict and (sides := finder.sides(row))}


class _Finder:
    """A key has the fingerprint of a citation, that of the whole record, and a copy's number."""

    def __init__(self, rows: Sequence[Row], records: Sequence[Citation]) -> None:
        self._by_key = {record.key: item for item, record in enumerate(records)}
        self._copies: dict[str, list[int]] = defaultdict(list)
        self._by_id: dict[str, set[int]] = defaultdict(set)
        # For each citation, the records that no row names: those that have changed, or are new.
        self._unnamed: dict[str, set[str]] = defaultdict(set)
        named = {_content(name) for row in rows for name in row.names}
        for item, record in enumerate(records):
            self._copies[content := _content(record.key)].append(item)
            for name in filter(None, (record.id, record.doi)):
                self._by_id[name.lower()].add(item)
            if content not in named:
                self._unnamed[_citation(content)].add(content)
        self._missing: dict[str, set[str]] = defaultdict(set)
        for content in named - self._copies.keys():
            self._missing[_citation(content)].add(content)
        pairs = (map(_content, row.names) for row in rows if row.verdict == "different")
        self._told_apart = {first for first, second in pairs if first == second}

    def sides(self, row: Row) -> tuple[list[int], list[int]] | None:
        first, second = (
            self._with_key(name) if row[f"key_{side}"] else self._with_id(name)
            for side, name in zip("12", row.names, strict=True)
        )
        if not first and not second and len(cited := set(map(_citation, row.names))) == 1:
            # Both have changed, and it does not matter which is which.
            both = [i for content in self._unnamed[cited.pop()] for i in self._copies[content]]
            first, second = (both[:1], both[1:]) if len(both) == 2 else ([], [])
        if len(first) > 1 and set(first) == set(second):
            second = [item for item in second if item != first[0]]
            first = first[:1]
        return (first, second) if first and second and first != second else None

    def _with_id(self, name: str) -> list[int]:
        return list(found) if len(found := self._by_id.get(name, set())) == 1 else []

    def _with_key(self, key: str) -> list[int]:
        """A verdict holds for a record's exact copies too, unless another tells them apart."""
        content, citation = _content(key), _citation(key)
        named = [self._by_key[key]] if key in self._by_key else []
        if content in self._told_apart:
            return named
        if content in self._copies:
            return list(dict.fromkeys(named + self._copies[content]))
        is_plain = len(self._missing[citation]) == len(self._unnamed[citation]) == 1
        return self._copies[min(self._unnamed[citation])] if is_plain else []


def _citation(key: str) -> str:
    return key.partition("-")[0]


def _content(key: str) -> str:
    return "-".join(key.split("-")[:2])
