"""A catalogue written back in either syntax, with every field that it had in either."""

import copy
from collections.abc import Iterator
from typing import BinaryIO

from hetnet.formats import Source, WriteBack
from hetnet_adapters.bibliographic.marc import binary, marcxml
from hetnet_adapters.bibliographic.marc.composing import fields_of, leader_of, relabelled
from hetnet_adapters.bibliographic.marc.fields import Field
from hetnet_adapters.bibliographic.write_back.records import Labelled, Labels

Marc = tuple[str, list[Field]]


def as_binary(job: WriteBack, stream: BinaryIO) -> None:
    labelled = Labelled(job, "marc", "marcxml")
    for source, labels in labelled.own.items():
        if labelled.formats[source] == "marc":
            for position, data in enumerate(binary.chunks(source)):
                stream.write(binary.patched(data, labels[position]) if position in labels else data)
        else:
            stream.writelines(binary.encoded(*marc) for marc in _whole(source, labels, labelled))
    stream.writelines(binary.encoded(*marc) for marc in _brief(labelled))


def as_xml(job: WriteBack, stream: BinaryIO) -> None:
    labelled = Labelled(job, "marc", "marcxml")
    is_alone = len(labelled.records) == 1 and not labelled.foreign
    root = marcxml.collection()
    for source, labels in labelled.own.items():
        if labelled.formats[source] == "marc":
            for marc in _whole(source, labels, labelled):
                marcxml.append(root, *marc)
            continue
        for position, element in enumerate(list(marcxml.records(source, keep=True))):
            if position in labels:
                marcxml.patch(element, labels[position])
            if is_alone:
                root = element
            else:
                root.append(copy.deepcopy(element))
    for marc in _brief(labelled):
        marcxml.append(root, *marc)
    root.getroottree().write(stream, encoding="UTF-8", xml_declaration=True)


def _whole(source: Source, labels: dict[int, Labels], labelled: Labelled) -> Iterator[Marc]:
    """The readable records of a file, for the other syntax."""
    is_binary = labelled.formats[source] == "marc"
    readable = {record.position for record, _ in labelled.records[source]}
    for position, item in enumerate(
        binary.chunks(source) if is_binary else marcxml.records(source)
    ):
        if position in readable:
            leader, fields = binary.decoded(item) if is_binary else marcxml.decoded(item)
            # Position 9 says that the text is Unicode.
            leader = f"{leader[:9]:9}a{leader[10:24]:14}".encode("ascii", "replace").decode()
            yield leader, relabelled(fields, labels[position]) if position in labels else fields


def _brief(labelled: Labelled) -> Iterator[Marc]:
    for record, labels in labelled.others:
        yield leader_of(record), relabelled(fields_of(record), labels)
