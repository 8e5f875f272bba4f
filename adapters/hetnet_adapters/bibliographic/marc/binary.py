"""MARC 21 in its exchange syntax, in UTF-8 or MARC-8."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import Any

from hetnet.errors import InputError, listed
from hetnet.formats import LIKELY, NO, SURE, Reading, Source
from hetnet_adapters.bibliographic.marc.composing import label_fields, place_for
from hetnet_adapters.bibliographic.marc.fields import Field, fault_of, predictions, record_of
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back.records import Labels

_LEADER = re.compile(rb"\s*\d{5}[a-z ]{2}[ -~]{3}[ \d]{2}\d{5}[ -~]{10}\d{9}")
_END = b"\x1d"
_LONGEST = 99_999
SUFFIXES = (".mrc", ".marc")


def sniff(source: Source) -> int:
    if not source.is_folder and _LEADER.match(source.bytes(64)):
        return SURE
    return LIKELY if source.suffix in SUFFIXES else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    odd = []
    for position, data in enumerate(chunks(source)):
        try:
            with _complaints() as heard:
                fields = _fields(_parsed(data))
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


def chunks(source: Source) -> Iterator[bytes]:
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


def _parsed(data: bytes, to_unicode: bool = True) -> Any:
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


def decoded(data: bytes) -> tuple[str, list[Field]]:
    """A record's leader and fields."""
    with _complaints():
        return data[:24].decode(), _fields(_parsed(data))


def patched(data: bytes, labels: Labels) -> bytes:
    """The other fields keep their bytes, unless a label needs a MARC-8 record to be UTF-8."""
    _, fields = decoded(data)
    earlier = predictions(fields)
    added = label_fields(labels, (f for place, f in enumerate(fields) if place not in earlier))
    if not added and not earlier:
        return data
    is_ascii = all(value.isascii() for field in added for _, value in field.subfields)
    with _complaints():
        marc = _parsed(data, to_unicode=not is_ascii and not _is_utf8(data))
    marc.fields = [field for place, field in enumerate(marc.fields) if place not in earlier]
    for field in added:
        marc.fields.insert(place_for(field.tag, [other.tag for other in marc.fields]), _raw(field))
    return _checked(marc)


def encoded(leader: str, fields: list[Field]) -> bytes:
    """A record in UTF-8."""
    import pymarc

    return _checked(pymarc.Record(leader=leader, fields=list(map(_raw, fields))))


def _raw(field: Field) -> Any:
    import pymarc

    parts: Any = [(code or "a", value.encode()) for code, value in field.subfields]
    if field.tag.isdigit() and field.tag < "010":
        return pymarc.RawField(field.tag, data=b"".join(value for _, value in parts))  # type: ignore[arg-type]
    indicators = pymarc.Indicators(*field.indicators.ljust(2))
    return pymarc.RawField(field.tag, indicators, [pymarc.Subfield(*part) for part in parts])


def _checked(marc: Any) -> bytes:
    data = marc.as_marc()
    # A field that is too long for the directory makes the directory itself too long.
    if len(data) > _LONGEST or int(data[12:17]) != 25 + 12 * len(marc.fields):
        problem = f"the record {marc.get('001')} is too long for binary MARC"
        raise InputError(problem, cure="Write MARCXML, with the suffix .xml.")
    return data
