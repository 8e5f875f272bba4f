"""MARC 21 in its exchange syntax."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hetnet.core.errors import listed
from hetnet.formats import LIKELY, NO, SURE, Reading, Source
from hetnet_adapters.bibliographic.marc import marc8
from hetnet_adapters.bibliographic.marc.charsets import MARC8, UTF8, Charsets, decoded
from hetnet_adapters.bibliographic.marc.fields import Field
from hetnet_adapters.bibliographic.marc.iso2709 import Layout, chunks
from hetnet_adapters.bibliographic.marc.records import Catalogue, fault_of
from hetnet_adapters.bibliographic.memory import remembered
from hetnet_adapters.bibliographic.record import Record

_LEADER = re.compile(rb"\s*\d{5}[a-z ]{2}[ -~]{3}[ \d]{2}\d{5}[ -~]{10}\d{9}")
_NO_INDICATORS = re.compile(rb"\x1e[^\x1e]?\x1f")
SUFFIXES = (".mrc", ".marc")


class Decoded(NamedTuple):
    layout: Layout
    charset: str
    leader: str
    fields: list[Field]

    @property
    def has_unknown_characters(self) -> bool:
        values = (value for field in self.fields for _, value in field.subfields)
        return self.charset == MARC8 and any(marc8.UNKNOWN in value for value in values)


def sniff(source: Source) -> int:
    if not source.is_folder and _LEADER.match(source.bytes(64)):
        return SURE
    return LIKELY if source.suffix in SUFFIXES else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    catalogue, charsets = Catalogue(source, reading), charsets_of(source)
    odd, guesses = [], set()
    for position, data in enumerate(records(source)):
        try:
            marc = decode(data, charsets)
            if fault := fault_of(marc.fields, marc.leader):
                raise ValueError(fault)
        except ValueError as error:
            problem = f"record {position + 1} cannot be read: {error}"
            reading.bad(problem, source, None, "Export it again")
            continue
        if oddity := _oddity(marc):
            odd.append(f"{position + 1} ({oddity})")
        guesses |= {marc.charset} - {MARC8, UTF8, charsets.named}
        yield catalogue.record(marc.leader, marc.fields, position)
    if odd:
        reading.warn(f"read in spite of faults: record {listed(odd, 3)}", source)
    if guesses:
        problem = f"records in neither UTF-8 nor MARC-8 are read as {listed(sorted(guesses))}"
        reading.warn(f"{problem}. If accents look wrong, set --encoding", source)
    catalogue.finish()


def charsets_of(source: Source) -> Charsets:
    return Charsets(source, lambda: records(source))


def records(source: Source) -> Iterator[bytes]:
    return (data for _, data in chunks(source) if data)


def decode(data: bytes, charsets: Charsets) -> Decoded:
    layout, charset = Layout.parse(data), charsets.of(data)
    fields = [
        _recurring((tag, value, charset)) if tag[0] in "167" else _field((tag, value, charset))
        for tag, value in layout.fields
    ]
    return Decoded(layout, charset, layout.leader.decode("latin-1"), fields)


def _field(parts: tuple[str, bytes, str]) -> Field:
    tag, value, charset = parts
    return Field.parse(tag, decoded(value, charset))


# Names and subjects.
_recurring = remembered(_field)


def _oddity(marc: Decoded) -> str:
    if marc.layout.has_wrong_lengths:
        return "wrong lengths"
    if _NO_INDICATORS.search(marc.layout.area):
        return "missing indicators"
    return "bytes that MARC-8 lacks" if marc.has_unknown_characters else ""
