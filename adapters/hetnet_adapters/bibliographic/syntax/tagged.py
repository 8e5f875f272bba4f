"""Tagged lines, as in RIS, MEDLINE text and Web of Science."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hetnet.core.errors import listed
from hetnet.formats import Reading, Source

CUT_SHORT = "Download the file again"
# What a server sends when a download fails half-way.
REPLY = r'<!doctype html|<html|<\?xml|\{\s*"(?:error|message|status)'
IS_REPLY = "a web page or an error message starts here, in place of records"
_REPLY = re.compile(rf"\s*(?:{REPLY})", re.IGNORECASE)
# Cochrane heads each record so.
_COUNTER = re.compile(r"Record #(\d{1,9}) of (\d{1,9})")


@dataclass(frozen=True)
class Dialect:
    # Matches a line with a tag, giving the tag and the value.
    line: re.Pattern[str]
    first: str
    # None where a record ends only as the next one starts.
    last: str | None
    # Tags that belong to the file, not to a record.
    framing: tuple[str, ...] = ()
    # The usual width of a tag with the spaces after it. That much of a line tells if it has one.
    margin: int = 6


@dataclass(slots=True)
class TaggedEntry:
    """A record. A tag has one list of lines for each time that it occurs."""

    line: int
    last_line: int = 0
    fields: dict[str, list[list[str]]] = field(default_factory=dict)
    # The tags in their order, each with its lines and the number of the first.
    order: list[tuple[str, list[str], int]] = field(default_factory=list)

    def add(self, tag: str, text: str, number: int) -> None:
        lines = [text]
        if tag in self.fields:
            self.fields[tag].append(lines)
        else:
            self.fields[tag] = [lines]
        self.order.append((tag, lines, number))

    def all(self, *tags: str) -> list[str]:
        """Each value, with its lines joined."""
        found: list[str] = []
        for tag in tags:
            if tag in self.fields:
                found += map(" ".join, self.fields[tag])
        return found

    def first(self, *tags: str) -> str:
        for tag in tags:
            if tag in self.fields:
                for lines in self.fields[tag]:
                    if value := " ".join(lines).strip():
                        return value
        return ""

    def items(self, *tags: str) -> list[str]:
        """Each line, for fields in which a line is an item."""
        found: list[str] = []
        for tag in tags:
            if tag in self.fields:
                for lines in self.fields[tag]:
                    found += lines
        return list(filter(None, found)) if "" in found else found


def entries(
    source: Source, reading: Reading, dialect: Dialect, framing: dict[str, int] | None = None
) -> Iterator[TaggedEntry]:
    """The records of a file. Counters and headings between them are passed over.

    `framing` gets the last line of each tag that belongs to the file.
    """
    entry: TaggedEntry | None = None
    strays: list[int] = []
    number, last_text, counter = 0, "", None
    # The starts of lines that have been seen to bring one more field.
    tags, margin = dict[str, str](), dialect.margin
    for number, text in enumerate(source.lines(), 1):
        if entry and (tag := tags.get(text[:margin])):
            entry.add(tag, text[margin:].strip(), number)
            last_text = text
            continue
        # Files that were joined keep their byte-order marks.
        text = text.rstrip().lstrip("\ufeff")
        found = dialect.line.match(text)
        last_text = text or last_text
        if not found:
            if text[:1] in "<{" and _REPLY.match(text):
                reading.bad(IS_REPLY, source, number, CUT_SHORT)
                return
            if entry and text:
                entry.order[-1][1].append(text.strip())
            else:
                counter = _COUNTER.match(text) or counter
            continue
        tag = found[1]
        if tag == dialect.last:
            if entry and (dialect.first in entry.fields or _has_title(entry)):
                entry.last_line = number
                yield entry
            else:
                reading.bad(f"a record ends here with {tag}, but none has begun", source, number)
            entry = None
            continue
        if tag == dialect.first and entry:
            if dialect.first in entry.fields or (_has_title(entry) and not dialect.last):
                if dialect.last:
                    problem = f"this record has no closing {dialect.last}, and may be incomplete"
                    reading.warn(problem, source, entry.line)
                entry.last_line = number - 1
                yield entry
                entry = None
            # Tags that come with a title belong to this record, whose first tag is merely late.
            elif not _has_title(entry):
                strays += [entry.line] * bool(dialect.last)
                entry = None
        if entry is None and tag in dialect.framing:
            if framing is not None:
                framing[tag] = number
            continue
        entry = entry or TaggedEntry(number)
        entry.add(tag, text[found.end() :].strip(), number)
        is_usual = found.end() <= margin and not text[found.end() : margin].strip()
        if is_usual and text[margin - 1 : margin] == " " and tag != dialect.first:
            tags[text[:margin]] = tag
    if entry and not dialect.last:
        yield entry
    elif entry and (dialect.first in entry.fields or _has_title(entry)):
        problem = f"the file ends inside this record, before its {dialect.last}"
        reading.bad(problem, source, entry.line, CUT_SHORT)
    elif entry:
        strays.append(entry.line)
    if last_text and dialect.first.startswith(last_text.rstrip()):
        reading.bad("the file ends at the start of a record", source, number, CUT_SHORT)
    if counter and int(counter[1]) < int(counter[2]):
        reading.warn(f"its last record is number {counter[1]} of {counter[2]}", source, number)
    if strays:
        reading.warn(f"passed over tags outside any record, on line {listed(strays)}", source)


def _has_title(entry: TaggedEntry) -> bool:
    return "TI" in entry.fields or "T1" in entry.fields
