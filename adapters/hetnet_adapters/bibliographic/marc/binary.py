"""MARC 21 in its exchange syntax, in UTF-8 or MARC-8."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import Any, BinaryIO

from hetnet.errors import InputError, listed
from hetnet.formats import LIKELY, NO, SURE, Format, Reading, Source, WriteBack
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
from hetnet_adapters.bibliographic.writing import Labelled, Labels

_LEADER = re.compile(rb"\s*\d{5}[a-z ]{2}[ -~]{3}[ \d]{2}\d{5}[ -~]{10}\d{9}")
_END = b"\x1d"
_LONGEST = 99_999
_SUFFIXES = (".mrc", ".marc")


def sniff(source: Source) -> int:
    if not source.is_folder and _LEADER.match(source.bytes(64)):
        return SURE
    return LIKELY if source.suffix in _SUFFIXES else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    odd = []
    for position, data in enumerate(_chunks(source)):
        try:
            with _complaints() as heard:
                fields = _fields(_decoded(data))
            if fault := fault_of(fields, data[:24].decode()):
                raise ValueError(fault)
        except ValueError as error:
            reading.bad(
                f"record {position + 1} cannot be read: {error}", source, None, "Export it again"
            )
            continue
        if heard.getvalue():
            odd.append(f"{position + 1} ({heard.getvalue().splitlines()[0][:60]})")
        record = record_of(fields, data[:24].decode(), reading.options.label)
        record.position = position
        yield record
    if odd:
        reading.warn(f"read in spite of faults: record {listed(odd, 3)}", source)


def _chunks(source: Source) -> Iterator[bytes]:
    """Cut at the terminators, so that one bad length does not spoil the records after it."""
    rest = b""
    with source.open() as stream:
        while block := stream.read(1 << 20):
            *whole, rest = (rest + block).split(_END)
            yield from (data.lstrip() + _END for data in whole if data.strip())
            if len(rest) > 100 * _LONGEST:
                break
    if rest.strip(b" \r\n\0\x1a"):
        yield rest


def _decoded(data: bytes, to_unicode: bool = True) -> Any:
    import pymarc

    if not data.endswith(_END):
        raise ValueError("the file ends inside it")
    if not data[:5].isdigit() or int(data[:5]) != len(data):
        raise ValueError(
            f"it has {len(data)} bytes, and its leader says {data[:5].decode('latin-1')!r}"
        )
    try:
        return pymarc.Record(data, to_unicode=to_unicode, force_utf8=to_unicode and _is_utf8(data))
    except (pymarc.PymarcException, IndexError) as error:
        raise ValueError(error) from error


def _is_utf8(data: bytes) -> bool:
    """Catalogues often write UTF-8 under a leader that says MARC-8."""
    is_valid = not data.isascii() and data.decode(errors="ignore").encode() == data
    return data[9:10] == b"a" or is_valid


@contextmanager
def _complaints() -> Iterator[io.StringIO]:
    """pymarc logs, warns and prints what it finds odd."""
    heard, logger = io.StringIO(), logging.getLogger("pymarc")
    handler, propagate = logging.StreamHandler(heard), logger.propagate
    logger.addHandler(handler)
    logger.propagate = False
    try:
        with redirect_stderr(heard), warnings.catch_warnings(record=True) as caught:
            yield heard
        heard.writelines(f"{warning.message}\n" for warning in caught)
    finally:
        logger.removeHandler(handler)
        logger.propagate = propagate


def _fields(marc: Any) -> list[Field]:
    return [
        Field(field.tag, "", [("", field.data)])
        if field.control_field
        else Field(field.tag, "".join(field.indicators), field.subfields)
        for field in marc.fields
    ]


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    import pymarc

    labelled = Labelled(job, "marc")
    for source, labels in labelled.own.items():
        for position, data in enumerate(_chunks(source)):
            with _complaints():
                stream.write(_patched(data, labels[position]) if position in labels else data)
    for record, found in labelled.others:
        fields = fields_of(record)
        marc = pymarc.Record(leader=leader_of(record))
        stream.write(_encoded(marc, fields + label_fields(found, fields)))


def _patched(data: bytes, labels: Labels) -> bytes:
    """The other fields keep their bytes, unless a label needs a MARC-8 record to be UTF-8."""
    fields = _fields(_decoded(data))
    earlier = predictions(fields)
    added = label_fields(labels, (f for place, f in enumerate(fields) if place not in earlier))
    is_ascii = all(value.isascii() for field in added for _, value in field.subfields)
    marc = _decoded(data, to_unicode=not is_ascii and not _is_utf8(data))
    marc.fields = [field for place, field in enumerate(marc.fields) if place not in earlier]
    return _encoded(marc, added) if added or earlier else data


def _encoded(marc: Any, added: list[Field]) -> bytes:
    import pymarc

    for tag, indicators, subfields in added:
        parts: Any = [pymarc.Subfield(code, value.encode()) for code, value in subfields]  # type: ignore[arg-type]
        if indicators:
            field = pymarc.RawField(tag, pymarc.Indicators(*indicators), parts)
        else:
            field = pymarc.RawField(tag, data=parts[0].value)
        place = max((i + 1 for i, other in enumerate(marc.fields) if other.tag <= tag), default=0)
        marc.fields.insert(place, field)
    data = marc.as_marc()
    # A field that is too long for the directory makes the directory itself too long.
    if len(data) > _LONGEST or int(data[12:17]) != 25 + 12 * len(marc.fields):
        problem = f"the record {marc.get('001')} is too long for binary MARC"
        raise InputError(problem, cure="Write MARCXML, with the suffix .xml.")
    return data


FORMAT = Format("marc", "MARC 21", _SUFFIXES, sniff, reader(parse), write_back=write_back)
