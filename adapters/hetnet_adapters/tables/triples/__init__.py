"""Triples with no header, as knowledge-graph benchmarks ship them."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.formats import LIKELY, MAYBE, NO, Format, Reading, Source, Table
from hetnet.formats.cells import Row, tidy
from hetnet.formats.delimited import delimited_rows, sample_rows, separator_in
from hetnet.formats.tables import ColumnType
from hetnet_adapters.tables.assembly import TableSet
from hetnet_adapters.tables.triples.layout import (
    ORDERS,
    Order,
    evident_order,
    has_header,
    is_link_header,
    likeliest_order,
    verdict,
)

_SUFFIXES = ("", ".txt", ".tsv", ".tab", ".csv", ".dat", ".triples")
_SPLIT = re.compile(r"(?:train|valid|dev|test)(?:2id)?\.(?:txt|tsv|csv)")
_SAMPLE_BYTES, _SAMPLE_ROWS = 1 << 20, 20_000
# By the position of a column in OpenKE's order: the file that has the names of its numbers.
_NAME_FILES = "entity2id.txt", "entity2id.txt", "relation2id.txt"


def _separator(source: Source) -> str:
    return "\t" if "\t" in source.head else separator_in(source.head) or " "


def _trimmed(rows: list[Row]) -> list[Row]:
    """Without the empty cells that a spreadsheet or a last space adds."""
    for _, row in (rows := tidy(rows)):
        while not row[-1]:
            row.pop()
    return rows


def _is_preamble(row: Row) -> bool:
    """A title, a comment, or OpenKE's count of the rows."""
    return len(row[1]) == 1 or (row[1][0].startswith("#") and len(row[1]) != 3)


def _sample(source: Source, text: str, is_whole: bool) -> tuple[list[Row], list[list[str]]]:
    """The preamble and the triples of a text's start; no triples unless nearly all rows are."""
    found = sample_rows(text, _separator(source))[: None if is_whole else -1]
    rows = _trimmed(list(enumerate(found)))
    body = [row for _, row in dropwhile(_is_preamble, rows)]
    triples = [row for row in body if len(row) == 3 and all(row)]
    fits = triples and triples[0] is body[0] and len(triples) >= 0.9 * len(body) - 1
    return rows[: len(rows) - len(body)], triples if fits else []


def _is_numbered(preamble: list[Row], rows: list[list[str]]) -> bool:
    """OpenKE's layout: a count, then rows of the numbers of head, tail and relation."""
    cells = (cell for row in (*(row for _, row in preamble), *rows[:100]) for cell in row)
    return len(preamble) == 1 and all(map(str.isdecimal, cells))


def _verdict(source: Source) -> str:
    if source.is_folder or source.suffix not in _SUFFIXES:
        return ""
    data = source.bytes(_SAMPLE_BYTES)
    if b"\0\0" in data:
        return ""
    _, rows = _sample(source, source.head, len(data) <= len(source.head) * 2)
    if not rows or has_header(rows[0]):
        return ""
    text = data.removeprefix(source.byte_order_mark).decode(source.charset, errors="replace")
    preamble, rows = _sample(source, text, len(data) < _SAMPLE_BYTES)
    if not rows or _is_numbered(preamble, rows):
        return "triples" if rows else ""
    return verdict(rows, _is_plain_text(source))


def _is_plain_text(source: Source) -> bool:
    return source.suffix in ("", ".txt", ".triples") and _separator(source) == "\t"


def _splits(folder: Source) -> list[Source]:
    """The training file first, as it is the largest."""
    found = [file for name, file in folder.children.items() if _SPLIT.fullmatch(name)]
    return sorted(found, key=lambda file: not file.stem.startswith("train"))


def _sniff(source: Source) -> int:
    if source.is_folder:
        return LIKELY if any(_verdict(file) == "triples" for file in _splits(source)[:1]) else NO
    found = _verdict(source)
    if found == "triples" or (found == "doubt" and _separator(source) != " "):
        return LIKELY
    # The other files, or the model's, may yet show that a few lines are triples.
    return MAYBE if found and _is_plain_text(source) else NO


def _read(source: Source, reading: Reading) -> None:
    if not source.is_folder:
        _read_file(source, {}, reading)
        return
    if not (splits := _splits(source)):
        raise InputError(
            "it has no train.txt", file=source, cure="Name the files with the triples."
        )
    used = {file.filename for file in splits}
    for file in splits:
        used |= set(_NAME_FILES) if _read_file(file, source.children, reading) else set()
    if others := [name for name in source.children if name not in used]:
        notice(f"{source}: passed over {listed(others)}, beside the files of triples.")


def _read_file(source: Source, beside: dict[str, Source], reading: Reading) -> bool:
    """Returns whether it is in OpenKE's layout."""
    found = _trimmed(delimited_rows(source, _separator(source), reading))
    body = list(dropwhile(_is_preamble, found))
    preamble, rows = found[: len(found) - len(body)], list(_whole(body, source, reading))
    if rows and is_link_header(rows[0][1]):
        cure = "Read it with --from tsv or --from csv."
        raise InputError("this table has a header", file=source, line=rows[0][0], cure=cure)
    if not rows:
        raise InputError("it has no rows of three cells", file=source, cure="Check its format.")
    triples = reading.collector(_Triples)
    if not _is_numbered(preamble, [row for _, row in rows[:100]]):
        if titles := [line for line, row in preamble if not row[0].startswith("#")]:
            reading.warn("passed over what stands above the triples", source, titles[0])
        triples.add(source, rows, bool(beside))
        return False
    if (count := int(preamble[0][1][0])) != len(body):
        problem = f"it announces {count:,} triples, and has {len(body):,}"
        reading.bad(problem, source, preamble[0][0], "Download it again")
    if all(name in beside for name in _NAME_FILES):
        rows = list(_named(rows, source, beside, reading))
    _add(source, rows, ORDERS[1], reading)
    return True


def _whole(rows: list[Row], source: Source, reading: Reading) -> Iterator[Row]:
    for line, row in rows:
        if len(row) == 3 and all(row):
            yield line, row
        elif not row[0].startswith("#"):
            reading.bad("this is not a head, a relation and a tail", source, line)


def _named(
    rows: list[Row], source: Source, beside: dict[str, Source], reading: Reading
) -> Iterator[Row]:
    names = {
        file: {
            pair[1]: pair[0]
            for line in beside[file].lines()
            if len(pair := line.strip().rsplit(maxsplit=1)) == 2
        }
        for file in set(_NAME_FILES)
    }
    for line, row in rows:
        named = [names[file].get(cell, "") for file, cell in zip(_NAME_FILES, row, strict=True)]
        if all(named):
            yield line, named
        else:
            place = named.index("")
            reading.bad(f"{_NAME_FILES[place]} has no number {row[place]}", source, line)


def _add(source: Source, rows: list[Row], order: Order, reading: Reading) -> None:
    head, relation, tail = order
    cells = [[row[head], row[relation], row[tail]] for _, row in rows]
    reading.builder.report.records += len(rows)
    # With types, a country called NA is no missing value.
    header = ["head", "relation", "tail"]
    types: dict[str, ColumnType] = dict.fromkeys(header, "text")
    table = Table(source, header, cells, [line for line, _ in rows], types=types)
    reading.collector(TableSet).add(table)


class _Triples:
    """A small file may not show its layout. It then has that of the other files, or the model's."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        like = reading.options.like
        self._relations = set(like.whole.relations) if like else set[str]()
        self._order: Order | None = None
        self._waiting: list[tuple[Source, list[Row]]] = []

    def add(self, source: Source, rows: list[Row], is_split: bool = False) -> None:
        sample = [row for _, row in rows[:_SAMPLE_ROWS]]
        order = evident_order(sample, self._relations)
        is_known = order and sample[0][order[1]] in self._relations
        if not (
            is_split or self._reading.options.format or is_known or _verdict(source) == "triples"
        ):
            return self._waiting.append((source, rows))
        self._order = order = order or self._order or likeliest_order(sample)
        _add(source, rows, order, self._reading)
        self._relations.update(row[order[1]] for _, row in rows)
        waiting, self._waiting = self._waiting, []
        for earlier in waiting:
            self.add(*earlier)

    def finish(self) -> None:
        for source, rows in self._waiting:
            raise InputError(
                "the first row looks like data, not like a header",
                file=source,
                line=rows[0][0],
                cure="If the rows are triples, add --from triples. Otherwise add a row of column "
                "names, such as id,text,label or source,target; if it has one, add --from csv.",
            )


TRIPLES = Format(
    "triples", "triples with no header, or a folder with train.txt", sniff=_sniff, read=_read
)
