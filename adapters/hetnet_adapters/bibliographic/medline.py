"""PubMed's MEDLINE text, which it saves as .nbib or .txt."""

import re
from collections.abc import Iterator

from hetnet.formats import LIKELY, NO, SURE, Format, Reading, Source
from hetnet_adapters.bibliographic.cleaning import year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.memory import remembered
from hetnet_adapters.bibliographic.names import author, authors, body
from hetnet_adapters.bibliographic.record import Author, Heading, Record
from hetnet_adapters.bibliographic.syntax.tagged import CUT_SHORT, Dialect, TaggedEntry, entries

_LINE = re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-")
# PubMed Central and ERIC use these tags too, and start a record with others.
_START = re.compile(r"(?:^|[\r\n])(PMID(?=- ?\d)|PMC(?= - PMC)|OWN(?= - ERIC))")


def sniff(source: Source) -> int:
    if _START.search(source.head[:2000]) and source.suffix not in (".csv", ".tsv"):
        return SURE
    return LIKELY if source.suffix == ".nbib" else NO


def dialect_of(source: Source) -> Dialect:
    start = _START.search(source.head)
    return Dialect(_LINE, start[1] if start else "PMID", None)


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    ends_with_source = False
    dialect = dialect_of(source)
    for position, entry in enumerate(entries(source, reading, dialect)):
        # PubMed ends an article with SO, and gives a book its EDAT near the end.
        is_book = "BTI" in entry.fields
        is_open = not entry.last_line and ("EDAT" if is_book else "SO") not in entry.fields
        if dialect.first == "PMID" and not entry.first("PMID").isdigit():
            reading.bad("this record does not start with a PMID", source, entry.line)
        elif is_open and ends_with_source and not is_book:
            reading.bad("the file ends inside this record", source, entry.line, CUT_SHORT)
        else:
            if is_open and not entry.fields.keys().isdisjoint(("OWN", "STAT")):
                reading.warn("the file may end inside this record", source, entry.line)
            record = _record(entry)
            record.position = position
            yield record
        ends_with_source |= "SO" in entry.fields


def _record(entry: TaggedEntry) -> Record:
    record = Record(entry.line, entry.first("PMID", "PMC", "OID"))
    book, title = entry.first("BTI"), entry.first("TI")
    if book:
        record.kind = "incollection" if title else "book"
    record.title = title or book or entry.first("TT")
    record.abstract, record.year = entry.first("AB", "OAB"), year_in(entry.first("DP", "DEP"))
    record.volume, record.pages = entry.first("VI"), entry.first("PG")
    record.issue = entry.first("IP")
    record.identify("pmid", entry.first("PMID"))
    record.identify("pmcid", entry.first("PMC"))
    for code in entry.all("AID", "LID"):
        if code.endswith("[doi]"):
            record.identify("doi", code)
            break
    record.note_verdicts(" ".join(entry.all("GN")))
    record.authors = _authors(entry)
    venue = entry.first("JT") or (book if title else entry.first("CTI"))
    record.set_venue(venue, entry.first("TA"), issns=issns_in(" ".join(entry.all("IS"))))
    record.keywords = [keyword.lstrip("*") for keyword in entry.all("OT")]
    record.subjects = list(map(mesh_heading, entry.all("MH")))
    return record


@remembered
def mesh_heading(text: str) -> Heading:
    """A star on the descriptor, or on any of its qualifiers, marks a major topic.

    >>> mesh_heading("Sequence Alignment/*methods")[:3]
    ('Sequence Alignment', '', True)
    """
    return Heading(text.partition("/")[0].strip("* "), major="*" in text)


def _authors(entry: TaggedEntry) -> list[Author]:
    """Identifiers and addresses follow their author; in old records one address comes first."""
    name_tag = "FAU" if "FAU" in entry.fields else "AU"
    if entry.fields.keys().isdisjoint(("CN", "AUID", "AD")):
        return authors(entry.all(name_tag))
    people: list[tuple[str, str, list[str], list[str]]] = []
    orcids: list[str] = []
    addresses: list[str] = []
    for tag, lines, _ in entry.order:
        if tag in (name_tag, "CN"):
            orcids, addresses = [], [] if people else addresses
            people.append((tag, " ".join(lines), orcids, addresses))
        elif tag in ("FIR", "IR", "FED", "ED"):
            orcids, addresses = [], []
        elif tag == "AUID" and "ORCID" in lines[0]:
            orcids += orcids_in(lines[0])
        elif tag == "AD":
            addresses.append(" ".join(lines))
    return [
        found
        for tag, name, ids, places in people
        for found in (body(name) if tag == "CN" else author(name, tuple(ids), tuple(places)))
    ]


FORMAT = Format("medline", "PubMed's MEDLINE text", (".nbib",), sniff, reader(parse))
