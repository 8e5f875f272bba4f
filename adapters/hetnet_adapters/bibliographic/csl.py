"""CSL-JSON, as Zotero, Pandoc and Crossref write it."""

import re
from collections.abc import Iterator
from typing import Any

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.formats.json import json_values
from hetnet_adapters.bibliographic.cleaning import plain, split, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.names import author, body
from hetnet_adapters.bibliographic.record import Author, Heading, Record
from hetnet_adapters.bibliographic.syntax.json import is_json, records, text

_SIGN = re.compile(
    r'"(?:date-parts|container-title)"\s*:|"author"\s*:\s*\[\s*\{[^{}]*"(?:family|literal)"\s*:'
    r'|"type"\s*:\s*"(?:article-journal|paper-conference)"|"issued"\s*:\s*\{|"citation-key"\s*:'
)
TYPES = {
    "article": "article-journal",
    "inproceedings": "paper-conference",
    "book": "book",
    "incollection": "chapter",
    "phdthesis": "thesis",
    "techreport": "report",
}
_KINDS = {type: kind for kind, type in TYPES.items()} | {"journal-article": "article"}


def sniff(source: Source) -> int:
    is_csl = is_json(source) and _SIGN.search(source.head) and '"@context"' not in source.head
    return SURE if is_csl else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    def convert(item: dict[str, Any]) -> Record:
        record, label = _record(item), reading.options.label
        record.note_label(label, keywords_in(item.get(label or "")))
        return record

    return records(items_of(source, reading), convert, "a CSL item", source, reading)


def items_of(source: Source, reading: Reading) -> Iterator[tuple[int, Any]]:
    for line, value in json_values(source, reading):
        for wrapper in ("message", "items", "references"):
            if isinstance(value, dict) and wrapper in value and "title" not in value:
                value = value[wrapper]
        yield from ((line, item) for item in (value if isinstance(value, list) else [value]))


def _record(item: dict[str, Any]) -> Record:
    if not item.keys() & {"id", "title", "type", "DOI"}:
        raise ValueError("it has no id, title or type")

    def field(*names: str) -> str:
        return next(filter(None, (text(item.get(name)) for name in names)), "")

    record = Record(None, field("id", "citation-key"), _KINDS.get(field("type"), "misc"))
    record.title, record.abstract = field("title"), field("abstract")
    record.year = year_in(item.get("issued") or "")
    record.volume, record.pages = field("volume"), field("page")
    record.identify("doi", field("DOI", "doi"))
    record.identify("pmid", field("PMID"))
    notes = [line for line in field("note").splitlines() if re.match("PMC?ID:|DOI:|arXiv:", line)]
    record.identify_by(field("URL"), field("PMCID"), *notes)
    people = item.get("author") or ()
    people = people if isinstance(people, list | tuple) else [people]
    record.authors = [found for person in people for found in _author(person)]
    venue = field("container-title", "event-title", "event")
    short = field("container-title-short", "journalAbbreviation", "short-container-title")
    record.set_venue(venue, short, issns=issns_in(str(item.get("ISSN", ""))))
    record.keywords = keywords_in(item.get("keyword")) + keywords_in(item.get("keywords"))
    subjects = keywords_in(item.get("categories")) + keywords_in(item.get("subject"))
    record.subjects = [Heading(plain(subject)) for subject in subjects]
    for cited in item.get("reference") or ():
        record.cite([" ".join(text(cited.get(name)) for name in ("unstructured", "DOI"))])
    return record


def keywords_in(value: Any) -> list[str]:
    return list(map(text, value)) if isinstance(value, list) else split(text(value), ";,")


def _author(person: Any) -> list[Author]:
    if isinstance(person, str):
        return author(person)
    if not person.get("family") or not person.get("given"):
        return body(text(person.get("literal") or person.get("family") or person.get("name")))
    parts = ("dropping-particle", "non-dropping-particle", "family")
    family = " ".join(text(person.get(part)) for part in parts)
    places = [text(p.get("name")) for p in person.get("affiliation") or () if isinstance(p, dict)]
    orcids = orcids_in(text(person.get("ORCID")))
    return author(f"{family}, {text(person['given'])}", orcids, tuple(places))


FORMAT = Format("csl-json", "CSL-JSON", (".json",), sniff, reader(parse))
