"""hetnet's columns added to delimited text."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import BinaryIO

from hetnet.core.files import guard_cell
from hetnet.formats.cells import tidy
from hetnet.formats.tables import Table, column_key
from hetnet_adapters.bibliographic.write_back.rows import AddedValues
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput


class Delimited:
    """The rows of a file as they are written, with their quotes and spaces."""

    def __init__(self, table: Table, separator: str) -> None:
        self._table, self._separator = table, separator
        self._lines = list(table.source.lines())
        cut = re.escape(separator)
        self._cell = re.compile(rf' *"(?:[^"]++|"")*+" *(?={cut}|\Z)|[^{cut}]*')
        self._header = self._cells(table.header_line, 0)
        self._keys = [column_key(_value(cell)) for cell in self._header]

    @property
    def can_take_columns(self) -> bool:
        """A list with one column may have the separator in its text."""
        lines = (self._table.header_line, *self._table.lines)
        return bool(self._table.separator) or all(len(self._cells(n, 1)) == 1 for n in lines)

    def write(self, stream: BinaryIO, columns: list[str], cells: AddedValues) -> None:
        out = TextOutput([self._table.source])
        starts = [0, *accumulate(map(len, self._lines))]
        edits = []
        for line, row, shift, values in self._rows(columns, cells):
            size = len(self._separator.join(row))
            texts = {name: self._quoted(out.writable(guard_cell(v))) for name, v in values.items()}
            text = self._separator.join(self._filled(row, shift, columns, texts))
            edits.append(Edit(starts[line - 1], starts[line - 1] + size, text))
        out.write(stream, edits)

    def _rows(
        self, columns: list[str], cells: AddedValues
    ) -> Iterator[tuple[int, list[str], int, Mapping[str, str]]]:
        table, width, line = self._table, len(self._header), self._table.header_line
        places = {number: place for place, number in enumerate(table.lines)}
        names = {name: name for name in columns if name not in self._keys}
        while line <= len(self._lines):
            row = self._cells(line, width)
            if line in places:
                place = places[line]
                yield line, row, self._shift(row, table.rows[place]), cells[place] or {}
            # Units, totals and repeats of the header stay as wide as the table.
            elif len(row) >= width and "".join(row).strip():
                is_header = [column_key(_value(cell)) for cell in row] == self._keys
                yield line, row, 0, names if is_header else {}
            line = table.last_lines.get(line, line) + 1

    def _cells(self, line: int, width: int) -> list[str]:
        last = self._table.last_lines.get(line, line)
        text = "".join(self._lines[line - 1 : last]).rstrip("\r\n\x1a")
        cells = text.split(self._separator)
        # Between tabs, many programs take a quote for an ordinary character.
        is_plain = self._separator == "\t" and last == line and len(cells) == width
        if is_plain or '"' not in text:
            return cells
        cells, position = [], 0
        while position <= len(text) and (found := self._cell.match(text, position)):
            cells.append(found[0])
            position = found.end() + 1
        return cells

    def _shift(self, row: list[str], read: list[str]) -> int:
        """How far right of its header a row ends, as with R's row names and in Scopus's CSV."""
        extra, table = len(row) - len(self._header), self._table
        if extra <= 0 or len(table.header) > len(self._header):
            return max(extra, 0)
        places = {key: place for place, key in enumerate(self._keys)}
        pairs = zip(table.keys, read, strict=False)
        place, value = max(((places[k], v) for k, v in pairs if v and k in places), default=(0, ""))
        return 0 if _value(row[place]).split() == value.split() else extra

    def _filled(
        self, row: list[str], shift: int, columns: list[str], texts: dict[str, str]
    ) -> list[str]:
        """A new column goes before hetnet's others, or else last."""
        end = len(self._keys)
        for name in reversed(columns):
            is_new = name not in self._keys
            end = end if is_new else self._keys.index(name)
            if is_new or texts.get(name):
                row += [""] * (end + shift + (not is_new) - len(row))
            if is_new:
                row.insert(end + shift, texts.get(name, ""))
            elif name in texts and end + shift < len(row):
                row[end + shift] = texts[name]
        return row

    def _quoted(self, text: str) -> str:
        is_plain = self._separator not in text and not re.search('["\r\n]', text)
        return text if is_plain else '"' + text.replace('"', '""') + '"'


def _value(cell: str) -> str:
    text = cell.strip(" ")
    text = text[1:-1].replace('""', '"') if text[:1] == text[-1:] == '"' else text
    return next((row[0] for _, row in tidy([(0, [text])])), "")
