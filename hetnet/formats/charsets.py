"""The encoding of some bytes: what they state themselves, or a guess."""

import codecs
import re

import chardet

# The mark of UTF-32 starts with that of UTF-16, so it comes first.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_XML = re.compile(rb"""\s*<\?xml\s(?:[^>]*?encoding\s*=\s*["'](?!(?i:utf))([\w.-]+))?""")
_JSON = re.compile(rb'[\s\[]*\{\s*"')
# A few names resemble one language as much as another. These words tip such a tie towards
# Windows-1252, by far the commonest legacy encoding; a sentence of any language outweighs them.
_WESTERN = b"what the file holds is this:"


def byte_order_mark(start: bytes) -> bytes:
    return next((mark for mark in _MARKS if start.startswith(mark)), b"")


def stated_charset(start: bytes, named: str | None) -> str | None:
    """The encoding by a byte-order mark, else the one `named`, else that of XML or JSON.

    >>> stated_charset(b"<?xml version='1.0' encoding='latin2'?>", None)
    'latin2'
    """
    if known := _MARKS.get(byte_order_mark(start), named):
        return known
    if declaration := _XML.match(start):
        # A declaration that reads as ASCII is not in UTF-16, whatever it says.
        return (declaration[1] or b"utf-8").decode()
    return "utf-8" if _JSON.match(start) else None


def guessed_charset(data: bytes, size: int) -> str:
    """A guess from the first `size` bytes. With more `data`, those may end within a character."""
    found = chardet.detect(
        _WESTERN + data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(_WESTERN) + size,
        compat_names=False,
    )
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])
