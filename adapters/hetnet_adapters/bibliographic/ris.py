"""RIS, as reference managers and databases write it."""

import re
from itertools import pairwise

from hetnet.formats import LIKELY, NO, SURE, Format, Reading, Source
from hetnet.formats.lists import label_separator
from hetnet_adapters.bibliographic.cleaning import plain, split, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.marks import is_marked
from hetnet_adapters.bibliographic.names import (
    authors,
    body,
    may_be_two,
    names_on_line,
    organisations,
    with_orcids,
)
from hetnet_adapters.bibliographic.record import Author, Record
from hetnet_adapters.bibliographic.syntax.tagged import Dialect, TaggedEntry, entries

# Some programs put one space before the hyphen, or indent; prose such as "CO - a gas" stays prose.
_USUAL = (
    r"TY|ER(?=\s+-\s*$)|ID|T[I123]|A[UB1-4DN]|KW|PY|Y[12]|N[12]|J[OFA2]|DO|VL|IS|[SE]P|SN|UR|PB"
    "|LA|D[AB]"
)
LINE = re.compile(rf"\s*([A-Z][A-Z0-9](?=\s\s[-–])|{_USUAL}(?=\s+-))\s+[-–](?:\s|$|(?<=  -))")
DIALECT = Dialect(LINE, "TY", "ER")
_START = re.compile(r"(?:^|[\r\n])[ \t]*TY\s+- ?[A-Za-z]")
TYPES = {
    "article": "JOUR",
    "inproceedings": "CPAPER",
    "book": "BOOK",
    "incollection": "CHAP",
    "phdthesis": "THES",
    "techreport": "RPRT",
    "proceedings": "CONF",
}
_KINDS = {tag: kind for kind, tag in TYPES.items()} | {
    "CONF": "inproceedings",
    "ECHAP": "incollection",
    **dict.fromkeys(("EBOOK", "EDBOOK"), "book"),
    **dict.fromkeys(("EJOUR", "JFULL", "INPR", "ABST", "MGZN", "JOURNAL ARTICLE"), "article"),
}
_DAY = re.compile(r"\d{4}[/-](\d\d)[/-](\d\d)")
_LINKS = ("UR", "AN", "C2", "C3", "M3", "L3")
_MEDLINE = re.compile("pubmed|nlm|ovid medline")
_PMID_TAGS = {"scopus": "C2", "embase": "C5"}


def sniff(source: Source) -> int:
    if _START.search(source.head) and source.suffix not in (".csv", ".tsv"):
        return SURE
    return LIKELY if source.suffix == ".ris" else NO


def parse(source: Source, reading: Reading) -> list[Record]:
    label, records = reading.options.label, []
    unclear: list[tuple[Record, str]] = []
    has_lists = has_lines = False
    for position, entry in enumerate(entries(source, reading, DIALECT)):
        record = record_of(entry, position)
        lines = [] if has_lines else entry.items("AU", "A1")
        has_lines |= len(lines) > 1
        if len(lines) == 1 and may_be_two(lines[0]):
            unclear.append((record, lines[0]))
        elif len(lines) == 1:
            has_lists |= len(record.authors) > 1 and not re.search("[;&]| and ", lines[0])
        if label:
            record.note_label(label, [v for item in entry.items(label) for v in split(item)])
        records.append(record)
    # Only the rest of the file tells "Ann Alder, Bo Birch" from "García Márquez, Gabriel José".
    for record, line in unclear if has_lists and not has_lines else ():
        record.authors = authors(line.split(","))
    return with_keyword_lists(records, reading)


def with_keyword_lists(records: list[Record], reading: Reading) -> list[Record]:
    """Cut a record's only keyword at its commas, where that is plainly a list.

    Headings have commas too, as in "Leukemia, Myeloid, Acute", so the file must show it.
    """
    own = {
        r: [k for k in r.keywords if not is_marked(k)] if ":" in "".join(r.keywords) else r.keywords
        for r in records
    }
    only = {record: found[0] for record, found in own.items() if len(found) == 1}
    lists = {record: plain(text) for record, text in only.items() if "," in text}
    if not lists or (reading.options.label_separator or "").lower() == "none":
        return records
    has_commas = label_separator(set(only.values()), "KW", reading.options, ",")[0] == ","
    has_lines = any(len(found) > 1 for found in own.values())
    for record, text in lists.items():
        items = split(text, ",")
        is_long = (
            len(items) > (2 if text.islower() else 4) and ", " in text and ", and " not in text
        )
        if is_long or (has_commas and not has_lines):
            record.keywords = items + [k for k in record.keywords if is_marked(k)]
    return records


def record_of(entry: TaggedEntry, position: int) -> Record:
    type, has = entry.first("TY").upper(), entry.fields.keys()
    record = Record(entry.line, entry.first("ID"), kind := _KINDS.get(type, "misc"))
    record.position = position
    record.title = entry.first("TI", "T1", "CT", "BT" if kind == "book" else "", "TT", "ST")
    record.abstract = " ".join(entry.all("AB")) or " ".join(entry.all("N2"))
    record.year = year_in(" ".join(entry.all("PY", "Y1", "DA")))
    record.volume, record.pages = entry.first("VL"), "-".join(entry.items("SP", "EP")[:2])
    record.issue, numbers = entry.first("IS"), " ".join(entry.all("SN"))
    if kind == "article" and "C7" in has:
        record.note_number("article number", entry.first("C7"))
    # For an article, EndNote keeps the date of its online publication as the edition.
    if kind in ("book", "incollection"):
        record.note_number("edition", entry.first("ET"))
        record.note_isbns(numbers)
    if type == "NEWS" and (day := _DAY.search(" ".join(entry.all("DA", "PY", "Y1")))):
        record.note_number("date", day[1] + day[2])
    record.identify("doi", entry.first("DO", "DI"))
    if not has.isdisjoint(_LINKS):
        record.identify_by(*entry.items(*_LINKS))
    if database := " ".join(entry.all("DB", "DP")).lower():
        number = entry.first("AN", "ID")
        if _MEDLINE.search(database) and re.fullmatch(r"\d{6,9}", number):
            record.identify("pmid", number)
        elif (pmid := entry.first(_PMID_TAGS.get(database[:6], ""))).isdigit():
            record.identify("pmid", pmid)
    record.authors = _authors(entry.items("AU", "A1"))
    if "AI" in has:
        record.authors = with_orcids(record.authors, entry.all("AI"))
    if "AD" in has or "C1" in has:
        record.organisations = organisations(_addresses(entry, record))
    if kind != "book":
        names = entry.first("JF", "T2", "JO", "BT", "JA", "J2"), *entry.all("JO", "JA", "J2")
        record.set_venue(*names, issns=issns_in(numbers))
    record.keywords = lines = entry.items("KW")
    if ";" in "".join(lines):
        record.keywords = [keyword for line in lines for keyword in split(line)]
    if not has.isdisjoint(("N1", "RN", "CR", "M1")):
        for note in entry.fields.get("N1", ()):
            if note[0].startswith("References:"):
                record.cite(line.removeprefix("References:").rstrip(";") for line in note)
        record.cite(entry.items("CR") + (entry.all("M1") if "psyc" in database else []))
        record.note_screening(" ".join(entry.all("N1", "RN")))
    return record


def _authors(lines: list[str]) -> list[Author]:
    text = "\n".join([*lines, ""])
    if len(lines) > 1 and ";" not in text and ",\n" not in text:
        return authors(lines)
    people = []
    for name in lines:
        found = names_on_line(name) if len(lines) == 1 else split(name) if ";" in name else [name]
        # EndNote marks a body with a comma at the end.
        people += body(name[:-1]) if name.endswith(",") else authors(found)
    return people


def _addresses(entry: TaggedEntry, record: Record) -> list[str]:
    if addresses := entry.items("AD"):
        # Ovid starts an address with an author's name.
        people = tuple(f"{found.person.family}, " for found in record.authors)
        return [a.partition(": ")[2] if a.startswith(people) else a for a in addresses]
    # OpenAlex gives addresses as C1, right after their author.
    if "C1" in entry.fields and ("AU", "C1") in pairwise(tag for tag, _, _ in entry.order):
        return [address for address in entry.all("C1") if "," in address]
    return []


FORMAT = Format("ris", "RIS", (".ris",), sniff, reader(parse))
