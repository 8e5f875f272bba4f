"""CSL-JSON, as Zotero, Pandoc and Crossref write it."""

import re
from collections.abc import Iterator
from typing import Any

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.formats.json import json_values
from hetnet_adapters.bibliographic.cleaning import plain, split, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.names import author, body, person
from hetnet_adapters.bibliographic.record import Author, Heading, Record
from hetnet_adapters.bibliographic.syntax.json import is_json, records, text

_SIGN = re.compile(
    r'"(?:date-parts|container-title)"\s*:|"author"\s*:\s*\[\s*\{[^{}]*"(?:family|literal)"\s*:'
    r'|"type"\s*:\s*"(?:article-journal|paper-conference)"|"issued"\s*:\s*\{|"citation-key"\s*:'
    # Crossref, asked to select a few fields, may send none of the above.
    r'|"message-type"\s*:\s*"work(?:-list)?"|"DOI"\s*:\s*"10\.[^{}]*"title"\s*:\s*\['
    r'|"title"\s*:\s*\[[^{}]*"DOI"\s*:\s*"10\.|"total-results"\s*:\s*\d+\s*,\s*"items"'
)
TYPES = {
    "article": "article-journal",
    "inproceedings": "paper-conference",
    "book": "book",
    "incollection": "chapter",
    "phdthesis": "thesis",
    "techreport": "report",
}
_KINDS = {type: kind for kind, type in TYPES.items()} | {
    "journal-article": "article",
    "proceedings-article": "inproceedings",
    "proceedings": "proceedings",
    "dissertation": "phdthesis",
    **dict.fromkeys(("monograph", "edited-book", "reference-book", "book-set"), "book"),
    **dict.fromkeys(("book-chapter", "book-section", "book-part"), "incollection"),
    **dict.fromkeys(("reference-entry", "entry-encyclopedia", "entry-dictionary"), "incollection"),
}
_CITATION = {
    **dict.fromkeys(("author", "article-title", "volume-title", "series-title"), "{}"),
    **dict.fromkeys(("journal-title", "standard-designator", "volume"), "{}"),
    "first-page": "p. {}",
    "year": "({})",
    "ISBN": "ISBN {}",
}
# A journal and a year alone would link all who cite anything in it.
_NAMING = _CITATION.keys() - {"journal-title", "volume", "year"}
_IDENTIFYING = re.compile("PMC?ID:|DOI:|arXiv:|Identifier:")
_DATES = ("issued", "published", "published-print", "published-online", "approved")


def sniff(source: Source) -> int:
    is_csl = is_json(source) and _SIGN.search(source.head) and '"@context"' not in source.head
    return SURE if is_csl else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    def convert(item: dict[str, Any]) -> Record:
        record, label = _record(item), reading.options.label
        if label:
            record.note_label(label, keywords_in(item.get(label)))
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
        for name in names:
            if name in item and (found := text(item[name])):
                return found
        return ""

    record = Record(None, field("id", "citation-key"), _KINDS.get(field("type"), "misc"))
    record.title, record.abstract = field("title"), field("abstract")
    record.subtitle = plain(field("subtitle")) if "subtitle" in item else ""
    record.year = next(filter(None, map(year_in, filter(None, map(item.get, _DATES)))), None)
    record.volume, record.issue, record.pages = field("volume"), field("issue"), field("page")
    if not item.keys().isdisjoint(("article-number", "edition", "chapter-number", "ISBN")):
        record.note_number("article number", field("article-number"))
        record.note_number("edition", field("edition") if record.kind != "article" else "")
        record.note_number("chapter", field("chapter-number"))
        record.note_isbns(str(item.get("ISBN", "")))
    record.identify("doi", field("DOI", "doi"))
    record.identify("pmid", field("PMID"))
    notes = filter(_IDENTIFYING.match, field("note").splitlines())
    record.identify_by(field("URL"), field("PMCID"), *notes)
    people = item.get("author") or ()
    people = people if isinstance(people, list | tuple) else [people]
    record.authors = [found for named in people for found in _author(named)]
    event = item.get("event")
    venue = field("container-title", "event-title") or text(
        event.get("name") if isinstance(event, dict) else event
    )
    short = field("container-title-short", "journalAbbreviation", "short-container-title")
    record.set_venue(venue, short, issns=issns_in(str(item.get("ISSN", ""))))
    record.keywords = keywords_in(item.get("keyword")) + keywords_in(item.get("keywords"))
    subjects = keywords_in(item.get("categories")) + keywords_in(item.get("subject"))
    record.subjects = [Heading(plain(subject)) for subject in subjects]
    record.cite(map(_citation, item.get("reference") or ()))
    record.note_screening(field("note"))
    return record


def _citation(cited: dict[str, Any]) -> str:
    """A reference of Crossref's in words, laid out as Scopus would, so that the two match.

    >>> _citation({"author": "A Li", "year": "2020", "volume": "4", "first-page": "17"})
    'Li A., 4, p. 17, (2020)'
    """
    parts = {
        name: plain(text(value)) for name, value in cited.items() if isinstance(value, str | int)
    }
    doi = parts.get("DOI", "")
    if parts.get("unstructured"):
        return f"{parts['unstructured']} {doi}"
    if parts.keys().isdisjoint(_NAMING):
        return doi
    first = person(parts.get("author", ""))
    parts["author"] = f"{first.family} {first.given}".strip() if first else ""
    found = (layout.format(parts[name]) for name, layout in _CITATION.items() if parts.get(name))
    return f"{', '.join(found)} {doi}".strip()


def keywords_in(value: Any) -> list[str]:
    if value is None:
        return []
    return list(map(text, value)) if isinstance(value, list) else split(text(value), ";,")


def _author(named: Any) -> list[Author]:
    if isinstance(named, str):
        return author(named)
    if not named.get("family") or not named.get("given"):
        return body(text(named.get("literal") or named.get("family") or named.get("name")))
    if len(named) == 2:
        return author(f"{text(named['family'])}, {text(named['given'])}")
    parts = ("dropping-particle", "non-dropping-particle", "family")
    family = " ".join(text(named.get(part)) for part in parts)
    places = [text(p.get("name")) for p in named.get("affiliation") or () if isinstance(p, dict)]
    orcids = orcids_in(text(named.get("ORCID")))
    return author(f"{family}, {text(named['given'])}", orcids, tuple(places))


FORMAT = Format("csl-json", "CSL-JSON", (".json",), sniff, reader(parse))
