"""Labels added to Embase's CSV with a field to a row, as one more field after the title."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import BinaryIO

from hetnet.core.errors import InputError
from hetnet.formats import Source, WriteBack
from hetnet.formats.delimited import delimited_rows
from hetnet_adapters.bibliographic.tables.embase_fields import LABELS, separator_of
from hetnet_adapters.bibliographic.write_back.records import FOR_ALL, LabelledRecords
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput, edited


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = LabelledRecords.only(job, "embase-fields")
    if len(set(map(separator_of, labelled.own))) > 1:
        raise InputError("the files differ in their separators", cure=FOR_ALL)
    out = TextOutput(labelled.own)
    first, *rest = labelled.own
    edits = list(_edits(first, labelled, out))
    for source in rest:
        # What comes before the first title describes a search, and is no field.
        lines = list(source.lines())[: min(r.position for r, _ in labelled.records[source]) - 1]
        text = edited(source.text(), _edits(source, labelled, out), sum(map(len, lines)))
        edits.append(Edit(len(out.text), len(out.text), out.newline + text))
    out.write(stream, edits)


def _edits(source: Source, labelled: LabelledRecords, out: TextOutput) -> Iterator[Edit]:
    separator, marks = separator_of(source), None
    starts = [0, *accumulate(map(len, lines := list(source.lines())))]
    rows = [*delimited_rows(source, separator, labelled.reading), (len(starts), [])]
    for (line, row), (following, _) in pairwise(rows):
        name, end = "".join(row[:1]).strip(), starts[following - 1]
        if name == "TITLE" and (marks := labelled.own[source].get(line)) and marks.keywords:
            cells = (out.writable(cell).replace('"', '""') for cell in (LABELS, *marks.keywords))
            field = separator.join(f'"{cell}"' for cell in cells)
            is_open = not lines[following - 2].endswith(("\r", "\n"))
            yield Edit(end, end, out.newline + field if is_open else field + out.newline)
        elif name == LABELS and marks:
            yield Edit(starts[line - 1], end)
