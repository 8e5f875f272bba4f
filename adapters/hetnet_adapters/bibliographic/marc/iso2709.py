"""The structure of a binary record: a leader, a directory and the bytes of the fields.

pymarc trusts the stated lengths, and writes a record back with other bytes than it read.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hetnet.formats import Source

RECORD_END, FIELD_END = b"\x1d", b"\x1e"
_LONGEST_RECORD, _LONGEST_FIELD = 99_999, 9_999
_ENTRY = re.compile(r"([ -~]{3})(\d{4})(\d{5})")
# What programs put between records and after the last.
_PADDING = b" \t\r\n\0\x1a"


def chunks(source: Source) -> Iterator[tuple[bytes, bytes]]:
    """Each record, after what comes before it. Padding at the end comes before an empty record.

    Cutting at the terminators lets no bad length spoil the records after it.
    """
    rest = b""
    with source.open() as stream:
        while len(rest) < 100 * _LONGEST_RECORD and (block := stream.read(1 << 20)):
            *whole, rest = (rest + block).split(RECORD_END)
            for data in whole:
                yield _after_padding(data + RECORD_END)
    if rest:
        yield _after_padding(rest)


def _after_padding(data: bytes) -> tuple[bytes, bytes]:
    # Some editors start a file with a byte-order mark, and files are joined as they are.
    record = data.lstrip(_PADDING + "\ufeff".encode() + RECORD_END)
    return data[: len(data) - len(record)], record


@dataclass
class Layout:
    """
    >>> record = Layout.of(b"00000nam a2200000   4500", [("001", b"7")])
    >>> record.insert(1, "245", b"00\\x1faCod")
    >>> record.as_bytes()
    b'00060nam a2200049   4500001000200000245000800002\\x1e7\\x1e00\\x1faCod\\x1e\\x1d'
    """

    leader: bytes
    # The tag, start and end of each field in `area`, in the order of the directory.
    directory: list[tuple[str, int, int]]
    area: bytes
    has_wrong_lengths: bool = False

    @classmethod
    def of(cls, leader: bytes, fields: Iterable[tuple[str, bytes]]) -> "Layout":
        layout = cls(leader, [], b"")
        for tag, data in fields:
            layout.directory.append((tag, len(layout.area), len(layout.area) + len(data) + 1))
            layout.area += data + FIELD_END
        return layout

    @classmethod
    def parse(cls, data: bytes) -> "Layout":
        if not data.endswith(RECORD_END):
            raise ValueError("the file ends inside it")
        head, _, area = data[:-1].partition(FIELD_END)
        entries = _ENTRY.findall(head[24:].decode("latin-1"))
        if len(head) != 24 + 12 * len(entries):
            raise ValueError("its directory is damaged")
        directory = [(tag, int(start), int(start) + int(size)) for tag, size, start in entries]
        is_even = {area[end - 1 : end] for _, _, end in directory} <= {FIELD_END}
        if is_even and data[:5] == b"%05d" % len(data):
            return cls(head[:24], directory, area)
        # Some programs count characters for bytes. The terminators still tell the fields apart.
        parts = area.removesuffix(FIELD_END).split(FIELD_END)
        if len(parts) != len(directory):
            raise ValueError(f"it has {len(parts)} fields, and its directory {len(directory)}")
        order = sorted(range(len(parts)), key=lambda place: directory[place][1])
        stored = dict(zip(order, parts, strict=True))
        layout = cls.of(head[:24], ((tag, stored[i]) for i, (tag, *_) in enumerate(directory)))
        layout.has_wrong_lengths = True
        return layout

    @property
    def fields(self) -> list[tuple[str, bytes]]:
        return [(tag, self.area[start : end - 1]) for tag, start, end in self.directory]

    def remove(self, place: int) -> None:
        _, start, end = self.directory.pop(place)
        self._replace(start, end, b"")

    def insert(self, place: int, tag: str, data: bytes) -> None:
        start = self.directory[place - 1][2] if place else 0
        self._replace(start, start, data + FIELD_END)
        self.directory.insert(place, (tag, start, start + len(data) + 1))

    def _replace(self, start: int, end: int, data: bytes) -> None:
        self.area, shift = self.area[:start] + data + self.area[end:], len(data) - (end - start)
        self.directory = [
            (tag, first + shift, last + shift) if first >= end else (tag, first, last)
            for tag, first, last in self.directory
        ]

    def as_bytes(self) -> bytes:
        """An OverflowError says that the record, or a field of it, is too long."""
        base = 25 + 12 * len(self.directory)
        size = base + len(self.area) + 1
        if size > _LONGEST_RECORD or any(e - s > _LONGEST_FIELD for _, s, e in self.directory):
            raise OverflowError
        entries = "".join(f"{tag:3.3}{e - s:04}{s:05}" for tag, s, e in self.directory)
        leader = b"%05d%b%05d%b" % (size, self.leader[5:12], base, self.leader[17:])
        return leader + entries.encode("ascii", "replace") + FIELD_END + self.area + RECORD_END
