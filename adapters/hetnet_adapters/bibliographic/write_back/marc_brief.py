"""Brief catalogue records, for papers that came in other formats."""

import re
from datetime import date

from hetnet_adapters.bibliographic.marc.fields import Field, printable
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back.marc_headings import plain_heading


def fields_of(record: Record) -> list[Field]:
    fixed = f"{date.today():%y%m%d}s{record.year or 'uuuu'}    xx {'|' * 17}und d"
    people = [f"{a.person.family}, {a.person.given}".rstrip(", ") for a in record.authors]
    fields = [
        Field("001", "", [("", record.id)]),
        Field("008", "", [("", fixed)]),
        Field("024", "7 ", [("a", record.doi), ("2", "doi")]),
        *(Field("100", "1 ", [("a", name)]) for name in people[:1]),
        Field("245", "10" if people else "00", [("a", record.title), ("b", record.subtitle)]),
        *(Field("520", "3 ", [("a", part)]) for part in parts_of(record.abstract)),
        *(plain_heading(subject.label, subject.authority) for subject in record.subjects),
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


def parts_of(text: str) -> list[str]:
    """A field holds 9,999 bytes, and a character may take four."""
    return re.findall(r".{1,2400}(?:\s|$)|.{2400}", text)


def leader_of(record: Record) -> str:
    return f"00000na{'m' if record.kind == 'book' else 'a'} a22000007u 4500"
