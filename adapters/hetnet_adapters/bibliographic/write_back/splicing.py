"""Edits to a text file that leave all its other bytes as they are."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import BinaryIO, NamedTuple

from hetnet.core.notices import notice
from hetnet.formats import Source


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """The text, or a part of it, with edits that do not overlap."""
    pieces = []
    for edit in _in_order(edits):
        pieces += [text[start : edit.start], edit.text]
        start = edit.end
    return "".join(pieces) + text[start:end]


def _in_order(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: edit[:2])


def _common_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"


def space_before(text: str, position: int) -> str:
    start = position
    while start and text[start - 1] in " \t\r\n":
        start -= 1
    return text[start:position]


def character_references(text: str) -> str:
    """Characters outside ASCII as in XML and HTML."""
    return text.encode("ascii", "xmlcharrefreplace").decode()


class TextOutput:
    """A file that starts with the first of the `sources`, in its encoding; else a new one."""

    def __init__(
        self, sources: Iterable[Source], escape: Callable[[str], str] = character_references
    ) -> None:
        rest = iter(sources)
        self._first = next(rest, None)
        self._escape, self._has_escaped = escape, False
        self.text = self._first.text() if self._first else ""
        self.newline = newline_of(self.text)
        self._charset = self._first.charset if self._first else "utf-8"
        if not self._charset.lower().startswith("utf") and any(
            other.charset != self._charset and not other.text().isascii() for other in rest
        ):
            notice("The output is UTF-8, as the files differ in their encodings.")
            self._first, self._charset = None, "utf-8"

    def writable(self, text: str) -> str:
        """New text, escaped if the encoding lacks it, or is a guess and may be wrong."""
        is_guessed = self._first is not None and self._first.is_encoding_guessed
        try:
            text.encode("ascii" if is_guessed else self._charset)
        except UnicodeEncodeError:
            if not self._has_escaped:
                self._has_escaped = True
                reason = "is only a guess" if is_guessed else "lacks some"
                cure = "Name it with --encoding, or save" if is_guessed else "Save"
                notice(
                    f"New characters outside ASCII are escaped, as the encoding of {self._first} "
                    f"{reason}. {cure} the file as UTF-8, to have them written plainly."
                )
            return self._escape(text)
        return text

    def join(
        self, stream: BinaryIO, edits: Mapping[Source, Sequence[Edit]], records: Iterable[str]
    ) -> None:
        """Write the files with their edits, then new records; a blank line comes before each."""
        texts = [edited(source.text(), found) for source, found in list(edits.items())[1:]]
        texts += [record.replace("\n", self.newline) for record in records]
        pieces = []
        for before, text in pairwise([self.text, *texts]):
            breaks = min(2, len(space_before(before, len(before)).splitlines()))
            missing = 2 if before[-1:] not in "\r\n" else (2 - breaks) * bool(before)
            pieces += [self.newline * missing, text]
        rest = Edit(len(self.text), len(self.text), "".join(pieces))
        self.write(stream, [*next(iter(edits.values()), ()), rest])

    def write(self, stream: BinaryIO, edits: Sequence[Edit]) -> None:
        text = edited(self.text, edits)
        if self._first is None:
            stream.write(text.encode())
            return
        mark, data = self._first.byte_order_mark, text.encode(self._charset)
        original = self._first.bytes().removeprefix(mark)
        # Shift JIS and Big5 have two codes for some characters, and Python writes only one.
        if self.text.encode(self._charset) != original:
            spliced = self._spliced(original, edits)
            data = spliced if spliced.decode(self._charset, "replace") == text else data
        stream.write(mark + data)

    def _narrowed(self, edit: Edit) -> Edit:
        old, new = self.text[edit.start : edit.end], edit.text
        head = _common_start(old, new)
        tail = _common_start(old[head:][::-1], new[head:][::-1])
        return Edit(edit.start + head, edit.end - tail, new[head : len(new) - tail])

    def _spliced(self, original: bytes, edits: Sequence[Edit]) -> bytes:
        pieces, done, offset = [], 0, 0
        for start, end, text in map(self._narrowed, _in_order(edits)):
            kept = offset + len(self.text[done:start].encode(self._charset))
            pieces += [original[offset:kept], text.encode(self._charset)]
            done, offset = end, kept + len(self.text[start:end].encode(self._charset))
        return b"".join(pieces) + original[offset:]
