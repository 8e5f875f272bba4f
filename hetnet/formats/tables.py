"""Tables with a header, which read the same however they were saved."""

import re
import unicodedata
from collections.abc import Collection, Set
from dataclasses import dataclass, field, replace

from hetnet.errors import InputError, listed
from hetnet.files import PathLike, unguard_cell
from hetnet.formats import cells
from hetnet.formats.cells import LIST_SEPARATOR, Row
from hetnet.formats.protocol import Reading, ReadOptions
from hetnet.formats.source import Source
from hetnet.graph import LabelRow
from hetnet.graph.names import is_iri
from hetnet.reporting import notice

WORKBOOKS = (".xlsx", ".xlsm")
_HEADER_WORDS = frozenset({"entity", "id", "label"})
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')
# How far down a header may lie.
_TOP = 30
# Not LIST_SEPARATOR, which Python also takes for a space.
_SPACES = " \t\r\n\v\f\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Table:
    """Every row has one text cell per column, without the spaces around it.

    >>> table = read_table(Source.of_bytes(b"sep=;\\nID ; Label\\n\\n007;NA\\n", "a.csv"))
    >>> table.header, table.rows, table.lines, table.position("label")
    (['ID', 'Label'], [['007', 'NA']], [4], 1)
    """

    source: Source
    header: list[str]
    rows: list[list[str]]
    # The line on which each row starts.
    lines: list[int]
    header_line: int = 1
    # The sheet's name, in a workbook that has several.
    sheet: str | None = None
    separator: str | None = None
    # For a row of several lines: the last, by the first.
    last_lines: dict[int, int] = field(default_factory=dict)

    @property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.header]

    def position(self, *names: str) -> int | None:
        """The column with the first of these names that there is, whatever its case and spaces."""
        keys = self.keys
        return next((keys.index(key) for key in map(column_key, names) if key in keys), None)

    def column(self, position: int) -> list[str]:
        return [row[position] for row in self.rows]


def column_key(name: str) -> str:
    """A column's name, less what differs from one saving to the next.

    >>> column_key(" Source  Title")
    'source_title'
    """
    return "_".join(name.casefold().replace("_", " ").split())


def read_tables(
    source: Source,
    reading: Reading | None = None,
    *,
    known: Collection[str] = _HEADER_WORDS,
    ragged: bool = False,
    quotes: bool = True,
) -> list[Table]:
    """The table in delimited text, JSON Lines or a JSON array, or one per sheet of a workbook.

    A row near the top with one of the `known` column keys is the header. With `ragged`, rows
    longer than the header are returned as they are, for the caller to mend. Without `quotes`, a
    quote is an ordinary character.
    """
    reading = reading or Reading(ReadOptions())
    if source.suffix in WORKBOOKS or source.bytes(4) == b"PK\x03\x04":
        filled = {n: rows for n, found in cells.sheets(source).items() if (rows := _tidy(found))}
        return [
            _table(source, rows, reading, known, padded=True, sheet=n if len(filled) > 1 else None)
            for n, rows in filled.items()
        ]
    text = source.text()
    if not source.encoding and not source.charset.lower().startswith("utf"):
        notice(f"{source} is read as {source.charset}. If accents look wrong, set --encoding.")
    if _JSON.match(text) or source.suffix in (".jsonl", ".ndjson"):
        (_, header), *rows = cells.json_rows(text, source, reading)
        rows = _tidy(rows)
        return (
            [Table(source, header, [row for _, row in rows], [n for n, _ in rows])] if rows else []
        )
    separator = cells.separator_of(text)
    if column_key(re.split(r"[\r\n]", text.lstrip()[:100])[0].strip('"')) in known:
        separator = None
    raw = cells.delimited_rows(text, separator, source, reading, quotes)
    last = {line: line + breaks for line, row in raw if (breaks := "".join(row).count("\n"))}
    if not (rows := _tidy(raw)):
        return []
    table = _table(source, rows, reading, known, ragged=ragged, separator=separator)
    return [replace(table, last_lines=last)]


def header_keys(source: Source, known: Collection[str] = _HEADER_WORDS) -> list[str]:
    """The column keys of delimited text, from its start alone: for telling formats apart."""
    text = source.head
    separator = cells.separator_of(text)
    rows = [row for _, row in _tidy(cells.sample_rows(text, separator))] if separator else []
    return list(map(column_key, rows[_header_position(rows, known)])) if rows else []


def read_table(
    source: Source,
    reading: Reading | None = None,
    *,
    known: Collection[str] = _HEADER_WORDS,
    ragged: bool = False,
    quotes: bool = True,
) -> Table:
    """The one table of a file. Of several sheets, the first that has a `known` column."""
    tables = read_tables(source, reading, known=known, ragged=ragged, quotes=quotes)
    if not tables:
        raise InputError("the table is empty", file=source, cure="Export or download it again.")
    table = next((t for t in tables if any(key in known for key in t.keys)), tables[0])
    if others := [other.sheet for other in tables if other is not table]:
        notice(f"{source}: reading the sheet {table.sheet}, and not {listed(others)}.")
    return table


def _tidy(rows: list[Row]) -> list[Row]:
    for _, row in rows:
        row[:] = map(_clean, row)
    # A code fence is what a table keeps when it is copied from a web page.
    return [(line, row) for line, row in rows if any(row) and (row[1:] or row[0][:3] != "```")]


def _clean(cell: str) -> str:
    """macOS saves an accent as a character of its own; an IRI must stay as it is."""
    if not cell.isascii() and not is_iri(cell):
        cell = unicodedata.normalize("NFC", cell)
    return unguard_cell(cell.strip()).strip(" ") if cell[:1] == "'" else cell.strip(_SPACES)


def spelling_twins(values: Collection[str], table: Table, position: int) -> str | None:
    """A warning if some values of a column differ only in case, spaces or a final full stop."""
    seen: dict[str, str] = {}
    twins = []
    for value in values:
        loose = " ".join(unicodedata.normalize("NFKC", value).casefold().rstrip(".").split())
        if (first := seen.setdefault(loose, value)) != value:
            twins.append(f"{first!r} and {value!r}")
    name = table.header[position]
    return (
        f"in the column {name!r}, these count as two values: {listed(twins, 3)}" if twins else None
    )


def _table(
    source: Source,
    rows: list[Row],
    reading: Reading,
    known: Collection[str],
    *,
    padded: bool = False,
    ragged: bool = False,
    sheet: str | None = None,
    separator: str | None = None,
) -> Table:
    start = _header_position([row for _, row in rows[:200]], known)
    for line, row in rows[:start]:
        reading.warn(f"passed over {_excerpt(row)}, above the header", source, line)
    (header_line, header), body = rows[start], rows[start + 1 :]
    width = max(len(row) for _, row in rows[start:]) if padded else len(header)
    cells.check_size(width * len(body), width, source)
    header = [" ".join(name.split()) for name in header] + [""] * (width - len(header))
    named = _used_width(header)
    padded = padded or _omits_empty_ends(body, named)
    kept, lines = [], []
    for line, row in body:
        if row[:named] == header[:named] and named > 1:
            reading.warn("passed over a repeat of the header", source, line)
        elif line == body[-1][0] and _is_total(row):
            reading.warn("passed over a row of totals", source, line)
        elif (len(row) < named and not padded) or (any(row[width:]) and not ragged):
            problem = f"the header has {named} cells, and this row has {len(row)}: {_excerpt(row)}"
            cure = f"Put quotes around a cell that holds {separator!r}"
            reading.bad(problem, source, line, "Complete the row" if len(row) < named else cure)
        else:
            row += [""] * (width - len(row))
            kept.append(row if len(row) == width or ragged else row[:width])
            lines.append(line)
    used = [i for i, name in enumerate(header) if name or any(row[i] for row in kept)]
    if len(used) < width:
        header, kept = [header[i] for i in used], [[r[i] for i in used] + r[width:] for r in kept]
    return Table(source, header, kept, lines, header_line, sheet, separator)


def _header_position(rows: list[list[str]], known: Collection[str]) -> int:
    """The first row that spans the table, unless one just below has the expected names."""
    spans = sorted(sum(map(bool, row)) for row in rows)
    full, end = spans[-1 - len(spans) // 10], sorted(map(_used_width, rows))[-1 - len(rows) // 10]
    for position, row in enumerate(rows[:_TOP]):
        filled = sum(map(bool, row))
        if _names_known(row, known) and filled >= min(2, full):
            return position
        is_title = (filled <= full / 2 and _used_width(row) < end) or row[0].startswith("# ")
        if not is_title and not any(_names_known(r, known) > 1 for r in rows[position:][1:4]):
            return position
    return 0


def _names_known(row: list[str], known: Collection[str]) -> int:
    return len({key for cell in row if len(cell) < 80 and (key := column_key(cell)) in known})


def _omits_empty_ends(rows: list[Row], width: int) -> bool:
    """Some programs leave out a row's empty last cells: many rows are short, and none is padded."""
    short = sum(len(row) < width for _, row in rows[:-1])
    return short > 1 and all(row[-1] for _, row in rows)


def _is_total(row: list[str]) -> bool:
    rest = "".join(row[1:])
    is_named = column_key(row[0]).rstrip(":") in ("total", "totals", "grand_total")
    return is_named and len(row) > 2 and not any(map(str.isalpha, rest))


def _used_width(row: list[str]) -> int:
    return max((position + 1 for position, cell in enumerate(row) if cell), default=0)


def _excerpt(row: list[str]) -> str:
    text = ", ".join(filter(None, row))
    return repr(text if len(text) <= 60 else text[:59] + "…")


def read_label_rows(
    path: PathLike, encoding: str | None = None, skip_bad: bool = False
) -> list[LabelRow]:
    """The entity is in the column `entity`, else the first; the label in `label`, else the last."""
    table = _listing(path, encoding, skip_bad)
    entity, label = table.position("entity") or 0, table.position("label", "labels")
    if len(table.header) < 2:
        raise InputError(
            "the table has only one column",
            file=path,
            line=table.header_line,
            cure="Give it the columns entity and label, separated by commas or tabs.",
        )
    if label == entity:
        entity = table.position("id") or 1
    if label is None:
        label = max(position for position in range(len(table.header)) if position != entity)
    rows = _data_rows(table, entity, label)
    plain = dict.fromkeys(row[label] for _, row in rows)
    if problem := spelling_twins(plain, table, label):
        notice(f"{path}: {problem}")
    return [
        LabelRow(row[entity], value, str(path), line)
        for line, row in rows
        for value in _labels_in(row[label], plain.keys())
    ]


def read_entity_rows(
    path: PathLike, encoding: str | None = None, skip_bad: bool = False
) -> list[LabelRow]:
    """The entities in the column `entity`, else the first."""
    table = _listing(path, encoding, skip_bad)
    entity = table.position("entity") or 0
    return [LabelRow(row[entity], "", str(path), line) for line, row in _data_rows(table, entity)]


def _listing(path: PathLike, encoding: str | None, skip_bad: bool) -> Table:
    return read_table(Source.at(path, encoding), Reading(ReadOptions(skip_bad=skip_bad)))


def _data_rows(table: Table, entity: int, label: int | None = None) -> list[Row]:
    """The rows, the first included if it is no header. Each must name an entity."""
    rows, header = list(zip(table.lines, table.rows, strict=True)), table.header
    if not _HEADER_WORDS & set(table.keys) or table.position("entity") is None:
        if not _HEADER_WORDS & set(table.keys) and _header_is_data(table, entity, label):
            notice(f"{table.source} has no header, so its first row counts as data.")
            rows.insert(0, (table.header_line, header))
        elif table.keys[entity] != "id":
            labels = "" if label is None else f" and labels from {header[label]!r}"
            notice(f"{table.source}: taking entities from the column {header[entity]!r}{labels}.")
    if not rows:
        raise InputError(
            "the table has no rows", file=table.source, cure="Add some below its header."
        )
    for line, row in rows:
        if not row[entity]:
            cure = f"Fill in the column {header[entity]!r}, or remove the row."
            raise InputError("the row names no entity", file=table.source, line=line, cure=cure)
    return rows


def _header_is_data(table: Table, entity: int, label: int | None) -> bool:
    first = table.header[entity]
    if is_iri(first.strip("<>")) or (
        label is not None and table.header[label] in table.column(label)
    ):
        return True
    return any(c.isdigit() for c in first) and all(
        any(c.isdigit() for c in cell) for cell in table.column(entity)[:5]
    )


def _labels_in(cell: str, plain: Set[str]) -> list[str]:
    """A JSON list, or labels joined by | or ; where one of them also stands alone."""
    for separator in (LIST_SEPARATOR, "|", ";"):
        if separator in cell:
            parts = [part.strip() for part in cell.split(separator) if part.strip()]
            if separator == LIST_SEPARATOR or not plain.isdisjoint(parts):
                return parts or [""]
    return [cell]
