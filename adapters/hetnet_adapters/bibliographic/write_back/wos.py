"""Labels added to Web of Science's plain text, as author keywords."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import BinaryIO

from hetnet.formats import Source, WriteBack
from hetnet_adapters.bibliographic.keyword_lists import PLAIN
from hetnet_adapters.bibliographic.marks import MARK
from hetnet_adapters.bibliographic.syntax.tagged import TaggedEntry, entries
from hetnet_adapters.bibliographic.wos import DIALECT
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput, newline_of

# What the export puts after the author keywords.
_LATER = ("ID", "AB", "C1", "RP", "CR", "NR", "PY", "UT")


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = LabelledRecords.only(job, "wos")
    out = TextOutput(labelled.own)
    first, *rest = (list(_records(source, labelled, out)) for source in labelled.own)
    # Programs stop at EF, so further records go before it, and without their file's heading.
    more = (re.sub(r"\r\n?|\n", out.newline, edit.text) for edits in rest for edit in edits)
    end = first[-1].end if first else 0
    added = "".join(out.newline * 2 + record.lstrip("\ufeff") for record in more)
    out.write(stream, [*first, Edit(end, end, added)])


def _records(source: Source, labelled: LabelledRecords, out: TextOutput) -> Iterator[Edit]:
    """Every record of a file, whether it changes or not, less its last line's end."""
    lines, marks = list(source.lines()), labelled.own[source]
    starts = [0, *accumulate(map(len, lines))]
    for position, entry in enumerate(entries(source, labelled.reading, DIALECT)):
        own, start = lines[entry.line - 1 : entry.last_line], starts[entry.line - 1]
        text = "".join(own)
        end = start + len(text.rstrip("\r\n"))
        if position in marks:
            text = _relabelled(entry, own, out.writable("; ".join(marks[position].keywords)))
        yield Edit(start, end, text.rstrip("\r\n"))


def _relabelled(entry: TaggedEntry, lines: list[str], added: str) -> str:
    stop = len(lines) - lines[-1].startswith("ER")
    while not lines[stop - 1].strip():
        stop -= 1
    fields = [(tag, number - entry.line) for tag, _, number in entry.order]
    # Readers take one DE only, so the marks join the keywords that it has.
    for (tag, start), (_, end) in zip(fields, [*fields[1:], ("", stop)], strict=True):
        if tag == "DE":
            field = "".join(lines[start:end])
            value = field[3:].rstrip()
            rest = PLAIN.without_marks(value)
            if MARK.match(value) and not rest:
                field = f"DE {added}{field[3 + len(value) :]}" * bool(added)
            elif value or added:
                space = field[3 + len(value) :] if field[2] == " " else field[2:]
                field = f"DE {rest}{'; ' * bool(added)}{added}{space}"
            return "".join([*lines[:start], field, *lines[end:]])
    place = next((start for tag, start in fields[1:] if tag in _LATER), stop)
    field = f"DE {added}{newline_of(lines[0])}" * bool(added)
    return "".join([*lines[:place], field, *lines[place:]])
