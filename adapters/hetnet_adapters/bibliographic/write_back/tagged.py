"""Marks as keyword lines, in RIS, MEDLINE text and EndNote's tagged text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import BinaryIO

from hetnet.core.errors import InputError
from hetnet.formats import Source, WriteBack
from hetnet.formats.votes import NOTE
from hetnet_adapters.bibliographic.keyword_lists import PLAIN
from hetnet_adapters.bibliographic.marks import MARK
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.tagged import Dialect, TaggedEntry, entries
from hetnet_adapters.bibliographic.votes import own_votes
from hetnet_adapters.bibliographic.write_back.records import (
    FOR_ALL,
    LabelledRecords,
    Marks,
    note_left_out,
)
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput

Fields = list[tuple[str, str]]


@dataclass(frozen=True)
class TaggedWriter:
    format: str
    dialect: Callable[[Source], Dialect]
    # The tag of a keyword.
    tag: str
    # New keywords go before the first of these tags, or else last.
    before: tuple[str, ...]
    # The fields of a record from another format, and what follows them.
    fields: Callable[[Record, Marks], Fields]
    ending: str
    # A line, from its tag and its text.
    line: str = "{:4}- {}"
    # The tag of a note, for a format whose reader finds votes there.
    note_tag: str = ""
    # The identifier without which a record cannot be converted.
    needs: str = ""

    def __call__(self, job: WriteBack, stream: BinaryIO) -> None:
        labelled = LabelledRecords(job, self.format)
        out = TextOutput(labelled.own)
        edits = {source: list(self._edits(source, labelled, out)) for source in labelled.own}
        others = [p for p in labelled.others if not self.needs or p[0].identifier(self.needs)]
        lacking, why = len(labelled.foreign) - len(others), f"have no {self.needs.upper()}"
        if lacking and not labelled.own:
            raise InputError(
                f"{lacking:,} of the records {why}, which this format needs", cure=FOR_ALL
            )
        note_left_out(lacking, why)
        out.join(stream, edits, (self._rendered(*pair, out) for pair in others))

    def _rendered(self, record: Record, marks: Marks, out: TextOutput) -> str:
        fields = self.fields(record, marks) + self._notes(marks)
        lines = (
            self.line.format(tag, out.writable(" ".join(text.split()))) + "\n"
            for tag, text in fields
            if text
        )
        return "".join(lines) + self.ending

    def _notes(self, marks: Marks) -> Fields:
        return [(self.note_tag, note) for note in marks.notes or () if self.note_tag]

    def _edits(self, source: Source, labelled: LabelledRecords, out: TextOutput) -> Iterator[Edit]:
        marks, reading = labelled.own[source], labelled.reading
        lines, dialect = list(source.lines()), self.dialect(source)
        starts = [0, *accumulate(map(len, lines))]
        for position, entry in enumerate(entries(source, reading, dialect)):
            first, last = entry.line - 1, entry.last_line or len(lines)
            if (source, position) in labelled.surplus:
                last += last < len(lines) and not lines[last].strip()
                yield Edit(starts[first], starts[last])
            elif position in marks:
                new = marks[position]
                fields = [(self.tag, keyword) for keyword in new.keywords] + self._notes(new)
                added = [self.line.format(tag, out.writable(text)) for tag, text in fields]
                renewed = "" if new.notes is None else self.note_tag
                text = self._relabelled(entry, lines[first:last], added, dialect, renewed)
                yield Edit(starts[first], starts[last], text)

    def _relabelled(
        self, entry: TaggedEntry, lines: list[str], added: list[str], dialect: Dialect, renewed: str
    ) -> str:
        """A line of the record that goes is left empty, so that the rest keep their places.

        hetnet's own notes under the tag `renewed` go.
        """
        is_open = lines[-1][-1] not in "\r\n"
        lines[-1] += (_end_of(lines[0]) or "\n") * is_open
        is_closed = (found := dialect.line.match(lines[-1])) and found[1] == dialect.last
        stop = len(lines) - bool(is_closed)
        fields = [(tag, number - entry.line) for tag, _, number in entry.order]
        for (tag, start), (_, end) in zip(fields, [*fields[1:], ("", stop)], strict=True):
            if tag == self.tag and any(map(MARK.search, lines[start:end])):
                lines[start:end] = _unmarked(lines[start:end], dialect)
            elif tag == renewed and any(NOTE in line for line in lines[start:end]):
                lines[start:end] = _without_votes(lines[start:end], dialect)
        place = next((start for tag, start in fields[1:] if tag in self.before), stop)
        while not (is_closed or lines[place - 1].strip()):
            place -= 1
        newline = _end_of(next(filter(None, reversed(lines[:place]))))
        text = "".join([*lines[:place], *(line + newline for line in added), *lines[place:]])
        return text.removesuffix(_end_of(text)) if is_open else text


def _end_of(line: str) -> str:
    return "\r\n" if line.endswith("\r\n") else line[len(line.rstrip("\r\n")) :][-1:]


def _unmarked(lines: list[str], dialect: Dialect) -> list[str]:
    """A field of keywords less its marks. EndNote tags only the first line."""
    tag = found[0] if (found := dialect.line.match(lines[0])) else ""
    tag += " " * lines[0].startswith(" ", len(tag))
    kept = []
    for line in (lines[0].removeprefix(tag), *lines[1:]):
        rest = PLAIN.without_marks(line)
        kept.append(rest if rest == line or rest.strip(" \t\r\n,;") else "")
    for place, line in enumerate(kept):
        if line.strip() or (line and not place):
            kept[place] = tag + line
            break
    return kept


def _without_votes(lines: list[str], dialect: Dialect) -> list[str]:
    """A note less hetnet's votes. Reference managers join a record's notes into one."""
    rest = own_votes("".join(lines))[1]
    is_empty = not dialect.line.sub("", rest, count=1).strip()
    return ["" if is_empty else rest] + [""] * (len(lines) - 1)
