"""RIS, as reference managers and databases write it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

from hetnet.formats import LIKELY, NO, SURE, Format, Reading, Source, WriteBack
from hetnet_adapters.bibliographic.cleaning import split, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.marks import is_marked, marked
from hetnet_adapters.bibliographic.names import authors, body, organisations, with_orcids
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.tagged import Dialect, Entry, entries
from hetnet_adapters.bibliographic.writing import Labelled, Labels, newline_of, write_texts

# Some programs put one space before the hyphen, or indent; prose such as "CO - a gas" stays prose.
_USUAL = (
    r"TY|ER(?=\s+-\s*$)|ID|T[I123]|A[UB1-4DN]|KW|PY|Y[12]|N[12]|J[OFA2]|DO|VL|IS|[SE]P|SN|UR|PB"
    "|LA|D[AB]"
)
_LINE = re.compile(rf"\s*([A-Z][A-Z0-9](?=\s\s[-–])|{_USUAL}(?=\s+-))\s+[-–](?:\s|$|(?<=  -))")
_DIALECT = Dialect(_LINE, "TY", "ER")
_START = re.compile(r"(?:^|[\r\n])[ \t]*TY\s+- ?[A-Za-z]")
_TYPES = {
    "article": "JOUR",
    "inproceedings": "CPAPER",
    "book": "BOOK",
    "incollection": "CHAP",
    "phdthesis": "THES",
    "techreport": "RPRT",
    "proceedings": "CONF",
}
_KINDS = {tag: kind for kind, tag in _TYPES.items()} | {
    "CONF": "inproceedings",
    "ECHAP": "incollection",
    **dict.fromkeys(("EBOOK", "EDBOOK"), "book"),
    **dict.fromkeys(("EJOUR", "JFULL", "INPR", "ABST", "MGZN", "JOURNAL ARTICLE"), "article"),
}
_PMID_TAGS = {"scopus": "C2", "embase": "C5"}
# Ovid stars major headings and adds subheadings, as in "*Stroke/th [Therapy]".
_DECORATION = re.compile(
    r"^\*|/\*?[a-z]{2}(?: \[[^\]]*\])?$(?<=\])|(?:/[a-z &]+)*/\*.*| \[\*[^\]]*\]$"
)


def sniff(source: Source) -> int:
    if _START.search(source.head) and source.suffix not in (".csv", ".tsv"):
        return SURE
    return LIKELY if source.suffix == ".ris" else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    label = reading.options.label
    for position, entry in enumerate(entries(source, reading, _DIALECT)):
        record = _record(entry)
        record.position = position
        record.note_label(label, [v for item in entry.items(label or "") for v in split(item)])
        yield record


def _record(entry: Entry) -> Record:
    kind = _KINDS.get(entry.first("TY").upper(), "misc")
    record = Record(entry.line, entry.first("ID"), kind)
    record.title = entry.first("TI", "T1", "CT", *["BT"] * (kind == "book"), "TT", "ST")
    record.abstract = " ".join(entry.all("AB")) or " ".join(entry.all("N2"))
    record.year = year_in(" ".join(entry.all("PY", "Y1", "DA")))
    record.volume, record.pages = entry.first("VL"), "-".join(entry.items("SP", "EP")[:2])
    record.identify("doi", entry.first("DO", "DI"))
    record.identify_by(*entry.items("UR", "AN", "C2", "C3", "M3", "L3"))
    database, number = " ".join(entry.all("DB", "DP")).lower(), entry.first("AN", "ID")
    if re.search("pubmed|nlm|ovid medline", database) and re.fullmatch(r"\d{6,9}", number):
        record.identify("pmid", number)
    elif (pmid := entry.first(_PMID_TAGS.get(database[:6], ""))).isdigit():
        record.identify("pmid", pmid)
    for name in entry.items("AU", "A1"):
        # EndNote marks a body with a comma at the end.
        record.authors += body(name[:-1]) if name.endswith(",") else authors(split(name))
    record.authors = with_orcids(record.authors, entry.all("AI"))
    # Ovid starts an address with an author's name.
    people = tuple(f"{found.person.family}, " for found in record.authors)
    addresses = [a.partition(": ")[2] if a.startswith(people) else a for a in entry.items("AD")]
    # OpenAlex gives addresses as C1, right after their author.
    if any((tag, after) == ("AU", "C1") for (tag, *_), (after, *_) in pairwise(entry.order)):
        addresses = addresses or [a for a in entry.all("C1") if "," in a]
    record.organisations = organisations(addresses)
    if kind != "book":
        names = entry.first("JF", "T2", "JO", "BT", "JA", "J2"), *entry.all("JO", "JA", "J2")
        record.set_venue(*names, issns=issns_in(" ".join(entry.all("SN"))))
    record.keywords = [_DECORATION.sub("", k) for line in entry.items("KW") for k in split(line)]
    for note in entry.fields.get("N1", ()):
        if note[0].startswith("References:"):
            record.cite(line.removeprefix("References:").rstrip(";") for line in note)
    record.cite(entry.items("CR") + (entry.all("M1") if "psyc" in database else []))
    record.note_screening(" ".join(entry.all("N1")))
    return record


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = Labelled(job, "ris")
    texts = [(s, _patched(s, labels, labelled.reading)) for s, labels in labelled.own.items()]
    write_texts(stream, texts, (_rendered(record, labels) for record, labels in labelled.others))


def _patched(source: Source, labels: dict[int, Labels], reading: Reading) -> str:
    lines = list(source.lines())
    newline = newline_of(lines[0])
    for position, entry in enumerate(entries(source, reading, _DIALECT)):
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
        if line.strip() and (not place or not _LINE.match(line)):
            kept[place] = f"{tag}- {line}" if place else lines[0]
            break
    return kept


def _rendered(record: Record, labels: Labels) -> str:
    people = [author.person for author in record.authors]
    start, end, *_ = *re.split(r"\s*[-–]+\s*", record.pages), ""
    fields = [
        ("TY", _TYPES.get(record.kind, "GEN")),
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


FORMAT = Format("ris", "RIS", (".ris",), sniff, reader(parse), write_back=write_back)
