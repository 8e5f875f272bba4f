"""Labels added to RIS."""

import re
from typing import BinaryIO

from hetnet.formats import Reading, Source, WriteBack
from hetnet_adapters.bibliographic.marks import is_marked, marked
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.ris import DIALECT, LINE, TYPES
from hetnet_adapters.bibliographic.syntax.tagged import entries
from hetnet_adapters.bibliographic.write_back.records import (
    Labelled,
    Labels,
    newline_of,
    write_texts,
)


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = Labelled(job, "ris")
    texts = [(s, _patched(s, labels, labelled.reading)) for s, labels in labelled.own.items()]
    write_texts(stream, texts, (_rendered(record, labels) for record, labels in labelled.others))


def _patched(source: Source, labels: dict[int, Labels], reading: Reading) -> str:
    lines = list(source.lines())
    newline = newline_of(lines[0])
    for position, entry in enumerate(entries(source, reading, DIALECT)):
        if position not in labels:
            continue
        ends = [number - 1 for *_, number in entry.order[1:]] + [entry.last_line]
        for (tag, values, number), end in zip(entry.order, ends, strict=True):
            if tag == "KW" and any(map(is_marked, values)):
                lines[number - 1 : end] = _unmarked(lines[number - 1 : end])
        added = "".join(f"KW  - {marked(label.name)}{newline}" for label, _ in labels[position])
        last = lines[entry.last_line - 1]
        is_closed = last.lstrip().startswith("ER")
        lines[entry.last_line - 1] = added + last if is_closed else last + added
    return "".join(lines)


def _unmarked(lines: list[str]) -> list[str]:
    """A KW field less its predictions, line for line. EndNote tags only its first keyword."""
    tag, _, first = lines[0].partition("-")
    kept = ["" if is_marked(line) else line for line in (first, *lines[1:])]
    for place, line in enumerate(kept):
        if line.strip() and (not place or not LINE.match(line)):
            kept[place] = f"{tag}- {line}" if place else lines[0]
            break
    return kept


def _rendered(record: Record, labels: Labels) -> str:
    people = [author.person for author in record.authors]
    start, end, *_ = *re.split(r"\s*[-–]+\s*", record.pages), ""
    fields = [
        ("TY", TYPES.get(record.kind, "GEN")),
        ("ID", record.id),
        ("TI", record.full_title),
        *(("AU", f"{person.family}, {person.given}") for person in people),
        ("T2", record.venue.name if record.venue else ""),
        ("PY", str(record.year or "")),
        ("VL", record.volume),
        ("SP", start),
        ("EP", end),
        ("DO", record.doi),
        ("AN", record.identifier("pmid") and f"PMID:{record.identifier('pmid')}"),
        ("AB", record.abstract),
        *(("KW", keyword) for keyword in record.terms),
        *(("KW", marked(label.name)) for label, _ in labels),
    ]
    lines = (f"{tag}  - {' '.join(value.split())}\n" for tag, value in fields if value)
    return "".join(lines) + "ER  - \n\n"
