"""OpenAlex works: pages of its API, single works, and the parts of a snapshot."""

import re
from collections.abc import Iterator
from typing import Any

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.formats.json import json_values
from hetnet_adapters.bibliographic.cleaning import plain, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, openalex_authors_in, orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.names import author, organisations
from hetnet_adapters.bibliographic.record import Author, Heading, Organisation, Record
from hetnet_adapters.bibliographic.syntax.json import is_json, records, text

_SIGN = re.compile(
    r'"id"\s*:\s*"https:\\?/\\?/openalex\.org\\?/W\d|"(?:abstract_inverted_index|authorships)"\s*:'
    r'|"db_response_time_ms"\s*:'
)
_KINDS = {"book": "book", "book-chapter": "incollection", "dissertation": "phdthesis"}


def sniff(source: Source) -> int:
    return SURE if is_json(source) and _SIGN.search(source.head) else NO


class _Pages:
    """Each page says how many works its query found, so missing pages show."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        # For each page, the count of its query and the number of its own works.
        self.pages: list[tuple[int, int]] = []

    def finish(self) -> None:
        """The count moves while a query is paged through, so near counts are of one query."""
        queries: list[list[tuple[int, int]]] = []
        drift = max(works for _, works in self.pages)
        for count, works in sorted(self.pages):
            if not queries or count - queries[-1][-1][0] > max(drift, count / 20):
                queries.append([])
            queries[-1].append((count, works))
        for pages in queries:
            total, held = pages[0][0], sum(works for _, works in pages)
            if held < total:
                problem = (
                    f"an OpenAlex query found {total:,} works, and its pages here hold {held:,}"
                )
                self._reading.warn(problem)


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    return records(works_in(source, reading), _record, "an OpenAlex work", source, reading)


def works_in(source: Source, reading: Reading) -> Iterator[tuple[int, Any]]:
    for line, value in json_values(source, reading):
        if isinstance(value, dict) and isinstance(value.get("results"), list):
            if isinstance(meta := value.get("meta"), dict) and type(meta.get("count")) is int:
                reading.collector(_Pages).pages.append((meta["count"], len(value["results"])))
            yield from ((line, work) for work in value["results"])
        else:
            yield line, value


def _record(work: dict[str, Any]) -> Record:
    record = Record(None, text(work.get("id")), _KINDS.get(text(work.get("type")), "article"))
    record.title = text(work.get("title") or work.get("display_name"))
    if "/W" not in record.id and (record.id or not record.title):
        raise ValueError(text(work.get("message") or work.get("error")) or "it has no work's id")
    record.abstract = text(work.get("abstract")) or abstract_of(work.get("abstract_inverted_index"))
    record.year = year_in(work.get("publication_year") or work.get("publication_date"))
    place, codes = work.get("biblio") or {}, work.get("ids") or {}
    record.volume, record.issue = text(place.get("volume")), text(place.get("issue"))
    record.pages = "-".join(filter(None, (text(place.get(p)) for p in ("first_page", "last_page"))))
    record.identify("doi", work.get("doi"))
    record.identify("pmid", codes.get("pmid"))
    record.identify_by(record.id)
    record.authors = [found for part in work.get("authorships") or () for found in _author(part)]
    venue = (work.get("primary_location") or {}).get("source") or work.get("host_venue") or {}
    record.set_venue(text(venue.get("display_name")), issns=issns_in(str(venue.get("issn"))))
    for keyword in work.get("keywords") or ():
        names = keyword if isinstance(keyword, dict) else {"keyword": keyword}
        record.keywords.append(text(names.get("display_name") or names.get("keyword")))
    # Topics have taken the place of concepts, which only older works go by.
    primary = (work.get("primary_topic") or {}).get("id")
    for topic in work.get("topics" if "topics" in work else "concepts") or ():
        heading = None
        for level in (topic.get("domain"), topic.get("field"), topic.get("subfield"), topic):
            if level:
                label, uri = plain(text(level.get("display_name"))), text(level.get("id"))
                heading = Heading(label, uri, uri == primary, broader=heading)
        record.subjects += [heading] if heading else []
    record.cite(map(text, work.get("referenced_works") or ()))
    return record


def abstract_of(index: dict[str, Any] | None) -> str:
    """
    >>> abstract_of({"to": [0, 2], "be": [1, 3]})
    'to be to be'
    """
    places = (index or {}).get("InvertedIndex")
    places = places if isinstance(places, dict) else index or {}
    # Nearly always, each place is a number and has one word.
    by_place = {place: word for word, found in places.items() for place in found}
    if len(by_place) == sum(map(len, places.values())) and set(map(type, by_place)) == {int}:
        return " ".join(map(by_place.__getitem__, sorted(by_place)))
    ordered = sorted((int(place), word) for word, found in places.items() for place in found)
    return " ".join(word for _, word in ordered)


def _author(authorship: dict[str, Any]) -> list[Author]:
    person = authorship.get("author") or {}
    codes = openalex_authors_in(text(person.get("id")))
    shown, raw = text(person.get("display_name")), text(authorship.get("raw_author_name"))
    # A stand-in's name and ORCID are not the author's.
    is_stand_in = bool(person.get("id")) and not codes
    name = (raw or shown) if is_stand_in else (shown or raw)
    codes += () if is_stand_in else orcids_in(text(person.get("orcid")))
    found, addresses = author(name, codes), authorship.get("raw_affiliation_strings") or ()
    if not (institutions := authorship.get("institutions") or ()) and not addresses:
        return found
    places = [
        Organisation(plain(text(place["display_name"])))
        for place in institutions
        if place.get("display_name")
    ] or organisations(list(map(text, addresses)))
    return [Author(person, tuple(places)) for person, _ in found]


FORMAT = Format("openalex", "OpenAlex works, as JSON or JSON Lines", (), sniff, reader(parse))
