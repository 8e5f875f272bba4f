"""dblp XML: the whole dump, an excerpt, or a person's page."""

from collections.abc import Iterator
from typing import Any

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet_adapters.bibliographic.cleaning import year_in
from hetnet_adapters.bibliographic.identifiers import orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.marks import is_marked
from hetnet_adapters.bibliographic.memory import remembered
from hetnet_adapters.bibliographic.names import author, organisations
from hetnet_adapters.bibliographic.record import Author, Record
from hetnet_adapters.bibliographic.syntax.xml import elements, root_name, text_of

KINDS = (
    *("article", "inproceedings", "proceedings", "book", "incollection"),
    *("phdthesis", "mastersthesis", "data", "www"),
)


def sniff(source: Source) -> int:
    return SURE if root_name(source) in ("dblp", "dblpperson") else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    people = 0
    for position, element in enumerate(elements(source, KINDS)):
        if element.get("key", "").startswith("homepages/"):
            people += 1
        else:
            yield _record(element, position)
    if people:
        reading.warn(f"passed over {people:,} home pages, which are people and not works", source)


def _record(element: Any, position: int) -> Record:
    kind = "misc" if element.tag in ("data", "www") else element.tag
    record = Record(element.sourceline, element.get("key", ""), kind, position=position)
    fields: dict[str, list[str]] = {}
    for child in element[:]:
        if (tag := child.tag) == "author":
            record.authors += _author((text_of(child), child.get("orcid", "")))
        elif isinstance(tag, str):
            fields.setdefault(tag, []).append(text_of(child))

    def first(tag: str) -> str:
        return fields[tag][0] if tag in fields else ""

    record.title, record.year = first("title"), year_in(first("year"))
    record.volume, record.pages = first("volume"), first("pages")
    record.issue = first("number")
    record.identify("dblp", record.id)
    record.identify_by(*fields.get("ee", ()))
    record.set_venue(first("journal" if "journal" in fields else "booktitle"))
    record.organisations = organisations(fields.get("school", ()))
    if "note" in fields:
        record.keywords = list(filter(is_marked, fields["note"]))
    # Three dots stand for a work that dblp does not have.
    if "cite" in fields:
        record.cite(f"dblp:{key}" for key in fields["cite"] if key != "...")
    return record


@remembered
def _author(named: tuple[str, str]) -> list[Author]:
    """In dblp a name is an identifier: namesakes are numbered."""
    name, orcid = named
    return author(name, (f"dblp:{name}", *orcids_in(orcid)))


FORMAT = Format("dblp-xml", "dblp XML", (), sniff, reader(parse))
