"""MARCXML, on its own or inside an OAI-PMH or SRU response."""

import re
from collections.abc import Iterator
from typing import Any

from hetnet.formats import NO, SURE, Reading, Source
from hetnet_adapters.bibliographic.marc.composing import label_fields, place_for, printable
from hetnet_adapters.bibliographic.marc.fields import Field, fault_of, predictions, record_of
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.xml import elements, root_name
from hetnet_adapters.bibliographic.write_back.records import Labels

_NAMESPACE = "http://www.loc.gov/MARC21/slim"
_SIGN = re.compile(r"<(?:\w+:)?(?:leader[\s>]|(?:control|data)field\s[^>]*tag=)")
_FIELDS = ("{*}controlfield", "{*}datafield")


def sniff(source: Source) -> int:
    return SURE if root_name(source) and _SIGN.search(source.head) else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    for position, element in enumerate(records(source)):
        leader, fields = decoded(element)
        if fault := fault_of(fields, leader):
            reading.bad(f"this record cannot be read: {fault}", source, element.sourceline)
            continue
        record = record_of(fields, leader, reading.options.label)
        record.line, record.position = element.sourceline, position
        yield record


def records(source: Source, keep: bool = False) -> Iterator[Any]:
    """OAI-PMH and SRU wrap each record in a `record` of their own."""
    for element in elements(source, ["{*}record"], keep):
        if element.tag == "record" or re.search("(?i)marc", element.tag):
            yield element


def decoded(record: Any) -> tuple[str, list[Field]]:
    """A record's leader and fields."""
    return record.findtext("{*}leader") or "", list(map(_field, record.iterchildren(*_FIELDS)))


def _field(element: Any) -> Field:
    tag = element.get("tag", "")
    if element.tag.endswith("controlfield"):
        return Field(tag, "", [("", element.text or "")])
    indicators = (element.get("ind1") or " ")[0] + (element.get("ind2") or " ")[0]
    parts = element.iterchildren("*")
    return Field(tag, indicators, [(part.get("code") or "?", part.text or "") for part in parts])


def collection() -> Any:
    from lxml import etree

    return etree.Element(f"{{{_NAMESPACE}}}collection", nsmap={None: _NAMESPACE})


def append(collection: Any, leader: str, fields: list[Field]) -> None:
    from lxml import etree

    record = etree.SubElement(collection, f"{{{_NAMESPACE}}}record")
    etree.SubElement(record, f"{{{_NAMESPACE}}}leader").text = printable(leader)
    record.extend(_element(record, field) for field in fields)
    record.tail = "\n"


def patch(record: Any, labels: Labels) -> None:
    """Put the labels in place of any earlier ones, indented as the other fields are."""
    children = list(record.iterchildren(*_FIELDS))
    for place in predictions(decoded(record)[1]):
        # The tail of the last field indents the record's end.
        if (before := children[place].getprevious()) is not None:
            before.tail = children[place].tail
        record.remove(children[place])
    for field in label_fields(labels, decoded(record)[1]):
        element = _element(record, field)
        if place := place_for(field.tag, [child.get("tag") or "" for child in record]):
            element.tail, record[place - 1].tail = record[place - 1].tail, record.text
        record.insert(place, element)


def _element(record: Any, field: Field) -> Any:
    prefix = record.tag.removesuffix("record")
    element = record.makeelement(prefix + ("datafield" if field.indicators else "controlfield"))
    element.set("tag", printable(field.tag))
    if not field.indicators:
        element.text = printable(field.subfields[0][1])
        return element
    element.set("ind1", printable(field.indicators[0]))
    element.set("ind2", printable(field.indicators[1]))
    for code, value in field.subfields:
        element.append(element.makeelement(prefix + "subfield", code=printable(code)))
        element[-1].text = printable(value)
    return element
