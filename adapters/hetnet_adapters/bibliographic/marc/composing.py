"""The fields that hetnet writes: predictions, and brief records for papers from other formats."""

import re
from collections.abc import Iterable
from datetime import date

from hetnet_adapters.bibliographic.marc.fields import PROCESS, Field, predictions
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back.records import Labels


def relabelled(fields: list[Field], labels: Labels) -> list[Field]:
    """The fields with these predictions in place of any earlier ones."""
    earlier = predictions(fields)
    kept = [field for place, field in enumerate(fields) if place not in earlier]
    for field in label_fields(labels, kept):
        kept.insert(place_for(field.tag, [other.tag for other in kept]), field)
    return kept


def place_for(tag: str, tags: list[str]) -> int:
    """After the last field whose tag is not greater: catalogues keep an order of their own."""
    return max((place for place, other in enumerate(tags, 1) if other <= tag), default=0)


def label_fields(labels: Labels, kept: Iterable[Field]) -> list[Field]:
    """For each label a 650, linked to an 883 that says a machine made it, and how surely."""
    taken = [int(link) for field in kept for link in field.links if link.isdecimal()]
    added = []
    for number, (label, score) in enumerate(labels, max(taken, default=0) + 1):
        link = ("8", f"{number}\\p")
        added.append(Field("650", " 4", [link, *_heading_parts(label.name, label.iri or "")]))
        sureness, today = f"{min(max(score, 0), 1):.3f}", date.today().strftime("%Y%m%d")
        added.append(Field("883", "0 ", [link, ("a", PROCESS), ("c", sureness), ("d", today)]))
    return added


def _heading_parts(label: str, iri: str) -> list[tuple[str, str]]:
    is_public = bool(iri) and not iri.startswith("urn:hetnet:")
    return [("a", printable(label)), *[("0", iri)] * is_public]


def fields_of(record: Record) -> list[Field]:
    """A brief catalogue record, for one that came in another format."""
    fixed = f"{date.today():%y%m%d}s{record.year or 'uuuu'}    xx {'|' * 17}und d"
    people = [f"{a.person.family}, {a.person.given}".rstrip(", ") for a in record.authors]
    fields = [
        Field("001", "", [("", record.id)]),
        Field("008", "", [("", fixed)]),
        Field("024", "7 ", [("a", record.doi), ("2", "doi")]),
        *(Field("100", "1 ", [("a", name)]) for name in people[:1]),
        Field("245", "10" if people else "00", [("a", record.title), ("b", record.subtitle)]),
        # A field holds 9,999 bytes, and a character may take four.
        *(
            Field("520", "3 ", [("a", part)])
            for part in re.findall(r".{1,2400}(?:\s|$)|.{2400}", record.abstract)
        ),
        *(
            Field("650", " 4", _heading_parts(subject.label, subject.authority))
            for subject in record.subjects
        ),
        *(Field("653", "  ", [("a", keyword)]) for keyword in record.keywords),
        *(Field("700", "1 ", [("a", name)]) for name in people[1:]),
        Field("773", "0 ", [("t", record.venue.name if record.venue else "")]),
    ]
    return [
        field._replace(
            subfields=[(code, printable(text)) for code, text in field.subfields if text]
        )
        for field in fields
        if field.subfields[0][1]
    ]


def leader_of(record: Record) -> str:
    return f"00000na{'m' if record.kind == 'book' else 'a'} a22000007u 4500"


def printable(text: str) -> str:
    return re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)
