"""MARCXML, on its own or inside an OAI-PMH or SRU response."""

import copy
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from hetnet.formats import NO, SURE, Format, Reading, Source, WriteBack
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.marc.fields import (
    Field,
    fault_of,
    fields_of,
    label_fields,
    leader_of,
    predictions,
    record_of,
)
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.xml import elements, root_name
from hetnet_adapters.bibliographic.writing import Labelled, Labels

_NAMESPACE = "http://www.loc.gov/MARC21/slim"
_SIGN = re.compile(r"<(?:\w+:)?(?:leader[\s>]|(?:control|data)field\s[^>]*tag=)")
_FIELDS = ("{*}controlfield", "{*}datafield")


def sniff(source: Source) -> int:
    return SURE if root_name(source) and _SIGN.search(source.head) else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    for position, element in enumerate(_records(source)):
        leader, fields = element.findtext("{*}leader") or "", _fields(element)
        if fault := fault_of(fields, leader):
            reading.bad(f"this record cannot be read: {fault}", source, element.sourceline)
            continue
        record = record_of(fields, leader, reading.options.label)
        record.line, record.position = element.sourceline, position
        yield record


def _records(source: Source, keep: bool = False) -> Iterator[Any]:
    """OAI-PMH and SRU wrap each record in a `record` of their own."""
    for element in elements(source, ["{*}record"], keep):
        if element.tag == "record" or re.search("(?i)marc", element.tag):
            yield element


def _fields(record: Any) -> list[Field]:
    return [
        Field(
            element.get("tag", ""),
            element.get("ind1", "") + element.get("ind2", ""),
            [(part.get("code") or "?", part.text or "") for part in element.iterchildren("*")]
            or [("", element.text or "")] * element.tag.endswith("controlfield"),
        )
        for element in record.iterchildren(*_FIELDS)
    ]


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    from lxml import etree

    labelled = Labelled(job, "marcxml")
    found = []
    for source, labels in labelled.own.items():
        for position, element in enumerate(list(_records(source, keep=True))):
            if position in labels:
                _patch(element, labels[position])
            found.append(element)
    if len(labelled.own) == 1 and found and not labelled.others:
        tree = found[0].getroottree()
    else:
        tree = etree.ElementTree(
            etree.Element(f"{{{_NAMESPACE}}}collection", nsmap={None: _NAMESPACE})
        )
        tree.getroot().extend(map(copy.deepcopy, found))
    for record, predicted in labelled.others:
        element = etree.SubElement(tree.getroot(), f"{{{_NAMESPACE}}}record")
        etree.SubElement(element, f"{{{_NAMESPACE}}}leader").text = leader_of(record)
        for field in fields_of(record):
            _insert(element, field)
        _patch(element, predicted)
        element.tail = "\n"
    tree.write(stream, encoding="UTF-8", xml_declaration=True)


def _patch(record: Any, labels: Labels) -> None:
    children = list(record.iterchildren(*_FIELDS))
    for place in predictions(_fields(record)):
        # The tail of the last field indents the record's end.
        if (before := children[place].getprevious()) is not None:
            before.tail = children[place].tail
        record.remove(children[place])
    for field in label_fields(labels, _fields(record)):
        _insert(record, field)


def _insert(record: Any, field: Field) -> None:
    """Add a field after those whose tags are not greater, indented as they are."""
    prefix = record.tag.removesuffix("record")
    element = record.makeelement(prefix + ("datafield" if field.indicators else "controlfield"))
    element.set("tag", field.tag)
    if field.indicators:
        element.set("ind1", field.indicators[0])
        element.set("ind2", field.indicators[1])
        for code, value in field.subfields:
            element.append(element.makeelement(prefix + "subfield", code=code))
            element[-1].text = value
    else:
        element.text = field.subfields[0][1]
    earlier = (i + 1 for i, child in enumerate(record) if (child.get("tag") or "") <= field.tag)
    place = max(earlier, default=0)
    if place:
        element.tail, record[place - 1].tail = record[place - 1].tail, record.text
    record.insert(place, element)


FORMAT = Format(
    "marcxml", "MARCXML", (".xml", ".marcxml"), sniff, reader(parse), write_back=write_back
)
