"""Which character set a record of binary MARC is in. Its leader often names the wrong one."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

from hetnet.formats import Source
from hetnet_adapters.bibliographic.marc import marc8

MARC8, UTF8 = "MARC-8", "utf-8"
_HIGH = re.compile(rb"[\x80-\xff]")
_ACCENTED_VOWEL = re.compile(rb"[\xe2\xe8][aeiouAEIOU]")
# The accents that Unicode has whole letters for, wherever a language uses them.
_ACCENT = re.compile("[\u0300-\u030c\u031c\u0327\u0328\u0332]")
_STRAY_CODE = re.compile(rb"\x1f[\x80-\xff]")
_SAMPLE = 1000


class Charsets:
    """For one file. `records` gives the bytes of each of its records."""

    def __init__(self, source: Source, records: Callable[[], Iterable[bytes]]) -> None:
        self._records = records
        is_unicode = (source.encoding or UTF8).lower().startswith("utf")
        # The user's choice, for records that are in neither of MARC's own two.
        self.named = None if is_unicode else source.encoding

    def of(self, record: bytes) -> str:
        if charset := _evident(record):
            return charset
        if self.named:
            return self.named
        if record.isascii():
            return (self._is_mostly_foreign and self._guessed) or MARC8
        verdict = _marc8_evidence(record)
        is_foreign = verdict < -1 or (verdict < 1 and self._is_mostly_foreign)
        return (self._guessed or _guess([record])) if is_foreign else MARC8

    @cached_property
    def _sample(self) -> list[tuple[bytes, int]]:
        doubtful = (data for data in self._records() if not (data.isascii() or _evident(data)))
        return [(data, _marc8_evidence(data)) for data in islice(doubtful, _SAMPLE)]

    @cached_property
    def _is_mostly_foreign(self) -> bool:
        return sum(max(verdict, -1) for _, verdict in self._sample) < 0

    @cached_property
    def _guessed(self) -> str | None:
        limit = 1 if self._is_mostly_foreign else -1
        records = [data for data, verdict in self._sample if verdict < limit]
        return _guess(records) if records else None


def _guess(records: list[bytes]) -> str:
    """As for any text file, from the values that have accents."""
    values = (value for data in records for value in re.split(rb"\x1e|\x1f.", data))
    return Source.of_bytes(b"\n".join(v for v in values if not v.isascii()), "values").charset


def _evident(record: bytes) -> str | None:
    if record.isascii():
        return MARC8 if marc8.ESCAPE.search(record) else UTF8 if record[9:10] == b"a" else None
    # Other encodings hardly ever form UTF-8's sequences, so a record with as many of them as
    # stray bytes is UTF-8, if damaged.
    text = record.decode(errors="ignore")
    sequences = len(text) - len(text.encode("ascii", "ignore"))
    if sequences >= len(record) - len(text.encode()):
        return UTF8
    return MARC8 if marc8.ESCAPE.search(record) else None


def _marc8_evidence(record: bytes) -> int:
    """1 if the record reads well as MARC-8, 0 if it may, -1 if it reads oddly, -2 if it cannot."""
    text = "".join(map(marc8.decode, record.split(b"\x1e")))
    faults, high = text.count(marc8.UNKNOWN), len(_HIGH.findall(record))
    if 3 * faults >= high:
        return -2
    if 5 * (faults + len(_ACCENT.findall(text))) >= high:
        return -1
    return int(bool(_ACCENTED_VOWEL.search(record)))


def decoded(data: bytes, charset: str) -> str:
    if charset == MARC8:
        return marc8.decode(data)
    try:
        return data.decode(charset)
    except UnicodeError as error:
        # A stray byte in the place of a subfield's code spoils none of its text.
        if _STRAY_CODE.search(data):
            return decoded(_STRAY_CODE.sub(b"\x1f?", data), charset)
        raise ValueError(f"it is not {charset} text, and --encoding can name another") from error
