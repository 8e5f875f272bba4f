"""EndNote's XML and its tagged text, whose fields are those of its RIS under other names."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from hetnet.formats import LIKELY, NO, SURE, Format, Reading, Source
from hetnet_adapters.bibliographic import ris
from hetnet_adapters.bibliographic.cleaning import split
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.tagged import Dialect, TaggedEntry, entries
from hetnet_adapters.bibliographic.syntax.xml import elements, root_name

DIALECT = Dialect(re.compile(r"%([^\sa-z%])(?:\s|$)"), "0", None, margin=3)
_START = re.compile(r"(?:^|[\r\n])%0\s+[A-Za-z].*[\r\n]+%\S\s")
# The RIS tag of each field, with its tag in text and its element in XML.
_FIELDS = (
    ("TY", "0", "ref-type"),
    ("ID", "", "rec-number"),
    ("AU", "A", "authors"),
    ("TI", "T", "title"),
    ("TT", "Q", "translated-title"),
    ("T2", "B", "secondary-title"),
    ("JO", "J", "full-title"),
    ("J2", "O", "alt-title"),
    ("JA", "", "abbr-1"),
    ("PY", "D", "year"),
    ("DA", "8", "date"),
    ("VL", "V", "volume"),
    ("IS", "N", "number"),
    ("SP", "P", "pages"),
    ("ET", "7", "edition"),
    ("C7", "]", "custom7"),
    ("AB", "X", "abstract"),
    ("KW", "K", "keyword"),
    ("DO", "R", "electronic-resource-num"),
    ("SN", "@", "isbn"),
    ("UR", "U", "url"),
    ("AN", "M", "accession-num"),
    ("C2", "2", "custom2"),
    ("C5", "", "custom5"),
    ("AD", "+", "auth-address"),
    ("N1", "Z", "notes"),
    ("RN", "<", "research-notes"),
    ("DB", "~", "remote-database-name"),
    ("DP", "W", "remote-database-provider"),
)
_BY_TAG = {tag: ris_tag for ris_tag, tag, _ in _FIELDS}
TAGS = {ris_tag: tag for ris_tag, tag, _ in _FIELDS if tag}
_BY_ELEMENT = {element: ris_tag for ris_tag, _, element in _FIELDS}
_TYPES = {
    **dict.fromkeys(("journal article", "electronic article", "magazine article"), "JOUR"),
    **dict.fromkeys(("conference paper", "conference proceedings"), "CPAPER"),
    **dict.fromkeys(("book", "edited book", "electronic book"), "BOOK"),
    **dict.fromkeys(("book section", "electronic book section"), "CHAP"),
    "thesis": "THES",
    "report": "RPRT",
}
# Older XML gives a type by its number alone.
_NUMBERED = {"17": "JOUR", "10": "CPAPER", "47": "CPAPER", "6": "BOOK", "28": "BOOK", "5": "CHAP"}
Field = tuple[str, list[str]]


def sniff_text(source: Source) -> int:
    if _START.search(source.head) and source.suffix not in (".csv", ".tsv"):
        return SURE
    return LIKELY if source.suffix == ".enw" else NO


def sniff_xml(source: Source) -> int:
    is_endnote = re.search(r"<(?:ref-type|rec-number|titles)\b|<xml>\s*<records", source.head)
    return SURE if root_name(source) in ("xml", "records") and is_endnote else NO


def parse_text(source: Source, reading: Reading) -> list[Record]:
    label = reading.options.label or ""
    records = []
    for position, entry in enumerate(entries(source, reading, DIALECT)):
        if "0" not in entry.fields or len(entry.fields.get("T", ())) > 1:
            problem = "a record here has no %0 line, or two titles"
            reading.bad(problem, source, entry.line, "Start each record with %0 and its type")
            continue
        fields = [(_BY_TAG.get(tag, ""), lines) for tag, lines, _ in entry.order]
        record = _record(entry.line, position, fields)
        values = entry.items(label.removeprefix("%"))
        record.note_label(label, [item for value in values for item in split(value)])
        records.append(record)
    return ris.with_keyword_lists(records, reading)


def parse_xml(source: Source, reading: Reading) -> list[Record]:
    label = reading.options.label or ""
    records = []
    for position, element in enumerate(elements(source, ("record",))):
        record = _record(element.sourceline, position, _fields(element))
        values = [
            line for found in element.iter("*") if found.tag == label for line in _lines(found)
        ]
        record.note_label(label, [item for value in values for item in split(value)])
        records.append(record)
    return ris.with_keyword_lists(records, reading)


def _fields(record: Any) -> Iterator[Field]:
    for element in record.iter(*_BY_ELEMENT):
        tag = _BY_ELEMENT[element.tag]
        if tag == "TY":
            yield tag, [element.get("name") or element.text or ""]
        elif tag == "AU":
            yield from ((tag, _lines(person)) for person in element.iterchildren("author"))
        else:
            yield tag, _lines(element)


def _lines(element: Any) -> list[str]:
    """EndNote ends a line within a field with a carriage return."""
    styled = [style.text or "" for style in element.iterchildren("style")]
    text = "".join(styled if styled and not (element.text or "").strip() else element.itertext())
    return [" ".join(line.split()) for line in text.split("\r")]


def _record(line: int, position: int, fields: Iterable[Field]) -> Record:
    entry = TaggedEntry(line)
    for tag, lines in fields:
        if tag == "TY":
            name = lines[0].strip().lower()
            lines = [_TYPES.get(name) or _NUMBERED.get(name, "GEN")]
        entry.fields.setdefault(tag, []).append(lines)
    return ris.record_of(entry, position)


FORMATS = (
    Format("endnote", "EndNote's tagged text", (".enw",), sniff_text, reader(parse_text)),
    Format("endnote-xml", "EndNote XML", (), sniff_xml, reader(parse_xml)),
)
