"""What MARC's fields mean, in either of its syntaxes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import Any

from hetnet.formats import Reading, Source
from hetnet_adapters.bibliographic.cleaning import year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.marc.fields import (
    Field,
    added_by_hetnet,
    machine_links,
    origin_of,
    task_of,
)
from hetnet_adapters.bibliographic.marc.headings import SUBJECTS, heading_of, reusable
from hetnet_adapters.bibliographic.marks import NO_LABEL, marked
from hetnet_adapters.bibliographic.memory import remembered
from hetnet_adapters.bibliographic.names import author, body
from hetnet_adapters.bibliographic.record import Author, Heading, Record

# A field's tag, indicators and subfields. The same recur in many records, and are read once.
Frozen = tuple[Any, ...]

_TAG = attrgetter("tag")
_OTHER_ROLE = re.compile(r"ed(?:itor|t|\b)|tr(?:ansl|l|\b)|ill|publisher|pbl|former owner")


def fault_of(fields: list[Field], leader: str) -> str:
    """Why this is no bibliographic record in MARC 21; empty if it is one."""
    tags = set(map(_TAG, fields))
    if leader[6:7] and leader[6] in "zuvxyqw":
        return "it is an authority or holdings record, not a bibliographic one"
    if "200" in tags and "245" not in tags:
        return "it is UNIMARC, with its title in field 200, and not MARC 21"
    return "" if fields else "it has no fields"


class Catalogue:
    """Turns the fields of one file into records, and notes how its labels are written."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self._source, self._reading = source, reading
        self._label = label = reading.options.label or ""
        is_tag = re.fullmatch(r"\d{3}|[A-Z]{3}", label)
        self._label_tags = (label,) if is_tag else ("653",) if label == "keyword" else SUBJECTS
        self._labels = Counter[Frozen]()
        self._generated = 0

    def record(self, leader: str, fields: list[Field], position: int) -> Record:
        by_tag: dict[str, list[Field]] = {}
        has_notes = "883" in map(_TAG, fields)
        ours, machines = (
            (added_by_hetnet(fields), machine_links(fields)) if has_notes else ({}, set())
        )
        for place, field in enumerate(fields):
            if place in ours:
                continue
            is_generated = machines and field.provenance_links & machines
            if is_generated and field.tag in (*SUBJECTS, "653", self._label):
                self._generated += 1
            else:
                by_tag.setdefault(field.tag, []).append(field)
        record = _description(by_tag, leader)
        record.position = position
        terms = (term for field in by_tag.get("653", ()) for term in reusable(field))
        record.keywords = [heading_of(term).label for term in terms]
        # A tag that holds the labels must not also give them away as subjects.
        subjects = _frozen(by_tag, [tag for tag in SUBJECTS if tag != self._label])
        record.subjects = list(map(_heading, subjects))
        labels = subjects if self._label_tags is SUBJECTS else _frozen(by_tag, self._label_tags)
        self._labels.update(labels)
        if self._label_tags == (self._label,):
            found = (
                heading_of(own).label for f in by_tag.get(self._label, ()) for own in reusable(f)
            )
            record.note_label(self._label, list(filter(None, found)))
        record.keywords += _marks(fields, ours)
        return record

    def finish(self) -> None:
        headings = Counter[str]()
        for label, count in self._labels.items():
            for field in reusable(_thawed(label)):
                if field.indicators:
                    headings[field.tag + field.content] += count
        self._reading.builder.report.marc_headings += [h for h, _ in headings.most_common()]
        if self._generated:
            problem = f"{self._generated:,} headings are a machine's, by their 883"
            self._reading.warn(f"{problem}, and are not taken for facts", self._source)


def _frozen(by_tag: dict[str, list[Field]], tags: Iterable[str]) -> list[Frozen]:
    return [(t, f.indicators, *f.subfields) for t in tags if t in by_tag for f in by_tag[t]]


def _thawed(field: Frozen) -> Field:
    return Field(field[0], field[1], list(field[2:]))


@remembered
def _heading(field: Frozen) -> Heading:
    return heading_of(_thawed(field))


def _marks(fields: list[Field], ours: dict[int, Field]) -> Iterator[str]:
    """hetnet's labels, as they would stand in another format."""
    for place, note in ours.items():
        if fields[place] is not note:
            heading = heading_of(fields[place])
            yield marked(heading.subdivided or heading.label, origin_of(note), task_of(note))
        elif not note.provenance_links:
            yield marked(NO_LABEL, origin_of(note), task_of(note))


def _description(by_tag: dict[str, list[Field]], leader: str) -> Record:
    record = Record(kind="article" if leader[7:8] in ("a", "b") else "book")

    def texts(tag: str, codes: str) -> list[str]:
        return [t for f in by_tag[tag] if (t := f.text(codes))] if tag in by_tag else []

    def first(codes: str, *tags: str) -> str:
        for tag in tags:
            for field in by_tag.get(tag, ()):
                if text := field.text(codes):
                    return text
        return ""

    record.id = " ".join(first("", "001").split())
    record.title = first("a", "245") or first("k", "245")
    record.subtitle = first("bnp", "245")
    record.abstract = " ".join(part for field in by_tag.get("520", ()) for part in field.all("ab"))
    record.abstract = record.abstract or " ".join(texts("505", "at"))
    fixed = "".join([value for field in by_tag.get("008", ()) for _, value in field.subfields])
    record.year = year_in(fixed[7:11]) or year_in(first("c", "264", "260"))
    if "024" in by_tag or "856" in by_tag:
        # The second indicator 2 marks a link to a related work.
        own = (field for field in by_tag.get("856", ()) if field.indicators[1:] != "2")
        record.identify_by(*texts("024", "a"), *(url for field in own for url in field.all("u")))
    if not by_tag.keys().isdisjoint(("250", "500", "020", "010")):
        record.note_number("edition", first("a", "250"))
        record.note_verdicts(" ".join(texts("500", "a")))
        record.note_isbns(" ".join(texts("020", "a")))
        record.identify("lccn", first("a", "010").replace(" ", ""))
    for number in texts("035", "a"):
        if number.startswith("(OCoLC)"):
            record.identify("oclc", re.sub(r"^\D*0*", "", number))
    people = _frozen(by_tag, ("100", "110", "111", "700", "710", "711"))
    record.authors = list(chain.from_iterable(map(_author, people)))
    if not by_tag.keys().isdisjoint(("830", "440", "490", "773")):
        series = first("a", "830", "440", "490").partition(" ; ")[0]
        record.set_venue(first("t", "773") or series, issns=issns_in(first("x", "773")))
    return record


@remembered
def _author(frozen: Frozen) -> list[Author]:
    roles = (field := _thawed(frozen)).all("e4")
    # With a title, an added entry names another work.
    if field.all("t") or (roles and all(map(_OTHER_ROLE.match, roles))):
        return []
    if not field.tag.endswith("00"):
        return body(field.text("ab"))
    if len(field.subfields) == 1:
        return author(field.text("a"))
    codes = list(orcids_in(" ".join(code for code in field.all("01") if "orcid" in code.lower())))
    codes += [f"authority:{code}" for code in field.all("0")[:1] if not codes]
    # Cataloguers tell namesakes apart by their years of birth.
    if born := year_in(field.text("d")):
        codes.append(f"born:{field.text('a')} {born}")
    return author(field.text("a"), tuple(codes), tuple(field.all("u")))
