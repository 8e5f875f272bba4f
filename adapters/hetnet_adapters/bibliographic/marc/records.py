"""What MARC's fields mean, in either of its syntaxes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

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
from hetnet_adapters.bibliographic.names import author, body
from hetnet_adapters.bibliographic.record import Author, Record

_OTHER_ROLE = re.compile(r"ed(?:itor|t|\b)|tr(?:ansl|l|\b)|ill|publisher|pbl|former owner")


def fault_of(fields: list[Field], leader: str) -> str:
    """Why this is no bibliographic record in MARC 21; empty if it is one."""
    tags = {field.tag for field in fields}
    if leader[6:7] in set("zuvxyqw"):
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
        self._headings: Counter[str] = Counter()
        self._generated = 0

    def record(self, leader: str, fields: list[Field], position: int) -> Record:
        ours, machines, by_tag = added_by_hetnet(fields), machine_links(fields), defaultdict(list)
        for place, field in enumerate(fields):
            if place in ours:
                continue
            is_generated = machines and field.provenance_links & machines
            if is_generated and field.tag in (*SUBJECTS, "653", self._label):
                self._generated += 1
            else:
                by_tag[field.tag].append(field)
        record = _description(by_tag, leader)
        record.position = position
        record.keywords = [heading_of(term).label for f in by_tag["653"] for term in reusable(f)]
        # A tag that holds the labels must not also give them away as subjects.
        record.subjects = [heading_of(f) for t in SUBJECTS if t != self._label for f in by_tag[t]]
        labels = [found for tag in self._label_tags for f in by_tag[tag] for found in reusable(f)]
        self._headings.update(field.tag + field.content for field in labels if field.indicators)
        if self._label_tags == (self._label,):
            record.note_label(self._label, [n for f in labels if (n := heading_of(f).label)])
        record.keywords += _marks(fields, ours)
        return record

    def finish(self) -> None:
        self._reading.builder.report.marc_headings += [h for h, _ in self._headings.most_common()]
        if self._generated:
            problem = f"{self._generated:,} headings are a machine's, by their 883"
            self._reading.warn(f"{problem}, and are not taken for facts", self._source)


def _marks(fields: list[Field], ours: dict[int, Field]) -> Iterator[str]:
    """hetnet's labels, as they would stand in another format."""
    for place, note in ours.items():
        if fields[place] is not note:
            heading = heading_of(fields[place])
            yield marked(heading.subdivided or heading.label, origin_of(note), task_of(note))
        elif not note.provenance_links:
            yield marked(NO_LABEL, origin_of(note), task_of(note))


def _description(by_tag: defaultdict[str, list[Field]], leader: str) -> Record:
    record = Record(kind="article" if leader[7:8] in ("a", "b") else "book")

    def texts(tag: str, codes: str) -> list[str]:
        return [text for field in by_tag[tag] if (text := field.text(codes))]

    def first(codes: str, *tags: str) -> str:
        return next((text for tag in tags for text in texts(tag, codes)), "")

    record.id = " ".join(first("", "001").split())
    record.title = first("a", "245") or first("k", "245")
    record.subtitle = first("bnp", "245")
    record.abstract = " ".join(part for field in by_tag["520"] for part in field.all("ab"))
    record.abstract = record.abstract or " ".join(texts("505", "at"))
    fixed = "".join(value for field in by_tag["008"] for _, value in field.subfields)
    record.year = year_in(fixed[7:11]) or year_in(first("c", "264", "260"))
    # The second indicator 2 marks a link to a related work.
    links = (u for field in by_tag["856"] if field.indicators[1:] != "2" for u in field.all("u"))
    record.identify_by(*texts("024", "a"), *links)
    record.note_number("edition", first("a", "250"))
    record.note_verdicts(" ".join(texts("500", "a")))
    record.note_isbns(" ".join(texts("020", "a")))
    record.identify("lccn", first("a", "010").replace(" ", ""))
    for number in texts("035", "a"):
        if number.startswith("(OCoLC)"):
            record.identify("oclc", re.sub(r"^\D*0*", "", number))
    for tag in ("100", "110", "111", "700", "710", "711"):
        record.authors += [found for field in by_tag[tag] for found in _author(field)]
    series = first("a", "830", "440", "490").partition(" ; ")[0]
    record.set_venue(first("t", "773") or series, issns=issns_in(first("x", "773")))
    return record


def _author(field: Field) -> list[Author]:
    roles = field.all("e4")
    # With a title, an added entry names another work.
    if field.all("t") or (roles and all(map(_OTHER_ROLE.match, roles))):
        return []
    if not field.tag.endswith("00"):
        return body(field.text("ab"))
    codes = list(orcids_in(" ".join(code for code in field.all("01") if "orcid" in code.lower())))
    codes += [f"authority:{code}" for code in field.all("0")[:1] if not codes]
    # Cataloguers tell namesakes apart by their years of birth.
    if born := year_in(field.text("d")):
        codes.append(f"born:{field.text('a')} {born}")
    return author(field.text("a"), tuple(codes), tuple(field.all("u")))
