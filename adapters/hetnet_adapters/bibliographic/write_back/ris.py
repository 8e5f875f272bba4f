"""Labels added to RIS."""

import re

from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.ris import DIALECT, TYPES
from hetnet_adapters.bibliographic.write_back.records import Marks
from hetnet_adapters.bibliographic.write_back.tagged import Fields, TaggedWriter


def fields_of(record: Record, marks: Marks) -> Fields:
    people = [author.person for author in record.authors]
    start, end, *_ = *re.split(r"\s*[-–]+\s*", record.pages), ""
    return [
        ("TY", TYPES.get(record.kind, "GEN")),
        ("ID", record.id),
        ("TI", record.full_title),
        *(("AU", f"{person.family}, {person.given}") for person in people),
        ("T2", record.venue.name if record.venue else ""),
        ("PY", str(record.year or "")),
        ("VL", record.volume),
        ("IS", record.issue),
        ("SP", start),
        ("EP", end),
        ("DO", record.doi),
        ("AN", record.identifier("pmid") and f"PMID:{record.identifier('pmid')}"),
        ("AB", record.abstract),
        *(("KW", keyword) for keyword in record.terms),
        *(("KW", keyword) for keyword in marks.keywords),
    ]


write_back = TaggedWriter(
    "ris", lambda _: DIALECT, "KW", (), fields_of, "ER  - \n\n", note_tag="N1"
)
