"""MARCXML, on its own or inside an OAI-PMH or SRU response."""

import re
from collections.abc import Iterator
from typing import Any

from hetnet.formats import NO, SURE, Reading, Source
from hetnet_adapters.bibliographic.marc.fields import Field
from hetnet_adapters.bibliographic.marc.records import Catalogue, fault_of
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.xml import elements, root_name

_SIGN = re.compile(r"<(?:\w+:)?(?:leader[\s>]|(?:control|data)field\s[^>]*tag=)")
_FIELDS = ("{*}controlfield", "{*}datafield")


def sniff(source: Source) -> int:
    return SURE if root_name(source) and _SIGN.search(source.head) else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    catalogue = Catalogue(source, reading)
    for position, element in enumerate(records(source)):
        leader, fields = decoded(element)
        if fault := fault_of(fields, leader):
            reading.bad(f"this record cannot be read: {fault}", source, element.sourceline)
            continue
        record = catalogue.record(leader, fields, position)
        record.line = element.sourceline
        yield record
    catalogue.finish()


def records(source: Source) -> Iterator[Any]:
    return filter(is_marc, elements(source, ["{*}record"]))


def is_marc(record: Any) -> bool:
    """OAI-PMH and SRU wrap each record in a `record` of their own."""
    return record.tag == "record" or bool(re.search("(?i)marc", record.tag))


def decoded(record: Any) -> tuple[str, list[Field]]:
    """A record's leader and fields."""
    return record.findtext("{*}leader") or "", list(map(_field, record.iterchildren(*_FIELDS)))


def _field(element: Any) -> Field:
    get = element.get
    if element.tag.endswith("controlfield"):
        return Field(get("tag", ""), "", [("", element.text or "")])
    parts = [(p.get("code") or "?", p.text or "") for p in element[:] if type(p.tag) is str]
    return Field(get("tag", ""), (get("ind1") or " ")[0] + (get("ind2") or " ")[0], parts)
