"""Labels added to binary MARC."""

from collections.abc import Container, Iterator
from typing import BinaryIO

from hetnet.core.errors import InputError
from hetnet.formats import Source, WriteBack
from hetnet_adapters.bibliographic.marc import binary, marc8, marcxml
from hetnet_adapters.bibliographic.marc.charsets import MARC8, UTF8
from hetnet_adapters.bibliographic.marc.fields import Field
from hetnet_adapters.bibliographic.marc.iso2709 import Layout, chunks
from hetnet_adapters.bibliographic.write_back.marc_brief import fields_of, leader_of
from hetnet_adapters.bibliographic.write_back.marc_fields import Change, FieldWriter
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords

# A leader and fields.
Marc = tuple[str, list[Field]]


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled, writer = LabelledRecords(job, "marc", "marcxml"), FieldWriter(job)
    for source in labelled.own:
        if labelled.formats[source] == "marc":
            stream.writelines(_patched_file(source, labelled, writer))
        else:
            stream.writelines(encoded(*marc) for marc in converted(source, labelled, writer))
    stream.writelines(encoded(*marc) for marc in brief(labelled, writer))


def converted(source: Source, labelled: LabelledRecords, writer: FieldWriter) -> Iterator[Marc]:
    """The readable records of a file, labelled and in Unicode, for the other syntax."""
    readable, marks = {r.position for r, _ in labelled.records[source]}, labelled.own[source]
    for position, (leader, fields) in in_unicode(source, labelled.formats[source], readable):
        if position in marks:
            fields = writer.change(fields, marks[position]).applied(fields)
        yield leader, fields


def in_unicode(source: Source, format: str, readable: Container[int]) -> Iterator[tuple[int, Marc]]:
    """The records at these positions."""
    charsets, is_binary = binary.charsets_of(source), format == "marc"
    for position, item in enumerate((binary if is_binary else marcxml).records(source)):
        if position not in readable:
            continue
        if is_binary:
            marc = binary.decode(item, charsets)
            leader, fields = marc.leader, _unicode_fields(marc.fields, marc.charset)
        else:
            leader, fields = marcxml.decoded(item)
        yield position, (_unicode_leader(leader), fields)


def brief(labelled: LabelledRecords, writer: FieldWriter) -> Iterator[Marc]:
    for record, marks in labelled.others:
        fields = fields_of(record)
        yield leader_of(record), writer.change(fields, marks).applied(fields)


def _patched_file(
    source: Source, labelled: LabelledRecords, writer: FieldWriter
) -> Iterator[bytes]:
    marks, charsets, position = labelled.own[source], binary.charsets_of(source), 0
    for padding, data in chunks(source):
        if data and position in marks:
            marc = binary.decode(data, charsets)
            change = writer.change(marc.fields, marks[position])
            data = _patched(marc, change, charsets.named) if any(change) else data
        position += bool(data)
        yield padding + data


def _patched(marc: binary.Decoded, change: Change, named: str | None) -> bytes:
    """The other fields keep their bytes, unless a label needs a MARC-8 record to be UTF-8."""
    texts = [field.content for fields in change.added.values() for field in fields]
    if marc.charset == MARC8 and not all(map(str.isascii, texts)):
        needs_unicode = marc.leader[9] == "a" or None in map(marc8.encode, texts)
        if needs_unicode and not marc.has_unknown_characters:
            fields = _unicode_fields(change.applied(marc.fields), MARC8)
            return encoded(_unicode_leader(marc.leader), fields)
    layout = marc.layout
    for place in reversed(range(-1, len(marc.fields))):
        for field in reversed(change.added.get(place, ())):
            layout.insert(place + 1, field.tag, _bytes(field.content, marc.charset, named))
        if place in change.removed:
            layout.remove(place)
    return _checked(layout, marc.fields)


def _bytes(text: str, charset: str, named: str | None) -> bytes:
    """What the encoding lacks goes by its number, as does all but ASCII if it is a guess."""
    if charset == MARC8:
        return marc8.encode(text) or b"".join(marc8.encode(c) or _number(c) for c in text)
    encoding = charset if charset in (UTF8, named) else "ascii"
    return b"".join(c.encode(encoding, "ignore") or _number(c) for c in text)


def _number(character: str) -> bytes:
    return b"&#x%04X;" % ord(character)


def _unicode_fields(fields: list[Field], charset: str) -> list[Field]:
    """An 066 lists MARC-8's sets, and is not allowed in a Unicode record."""
    return [field for field in fields if field.tag != "066" or charset == UTF8]


def _unicode_leader(leader: str) -> str:
    return f"{leader[:9]:9}a{leader[10:24]:14}"


def encoded(leader: str, fields: list[Field]) -> bytes:
    parts = ((field.tag, field.content.encode()) for field in fields)
    return _checked(Layout.of(leader.encode("ascii", "replace"), parts), fields)


def _checked(layout: Layout, fields: list[Field]) -> bytes:
    try:
        return layout.as_bytes()
    except OverflowError as error:
        name = next((f.text("a") for tag in ("001", "245") for f in fields if f.tag == tag), "")
        problem = f"the record {name!r} is too long for binary MARC"
        raise InputError(problem, cure="Write MARCXML, with the suffix .xml.") from error
