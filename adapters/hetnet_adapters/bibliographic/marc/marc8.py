"""MARC-8, by pymarc's code tables.

pymarc's own decoder drops joiners and non-sort marks, and knows each set in only one of G0 and G1.
"""

import html
import re
import unicodedata
from functools import cache

UNKNOWN = "\N{REPLACEMENT CHARACTER}"
# Puts a set in G0, in G1, or in G0 by the short form.
ESCAPE = re.compile(rb"\x1b(?:(?:\$[(,]?|[(,])!?([1-4BENQS])|\$?[)-]!?([1-4BENQS])|([bgps]))")
_ASCII, _ANSEL, _EAST_ASIAN = b"BE1"
# A character that MARC-8 lacks goes by its number.
_REFERENCE = re.compile(rb"&#x[0-9A-Fa-f]{4,6};")


def decode(field: bytes) -> str:
    r"""A field's text. `UNKNOWN` stands for an undefined byte, or a letter that an accent lacks.

    >>> decode(b"\xe2Etudes \x1b)N\xcd\xc9\xd2"), decode(b"caf\xe9") == "caf" + UNKNOWN + "\u030c"
    ('Études мир', True)
    """
    from pymarc.marc8_mapping import CODESETS, ODD_MAP

    if field.isascii() and b"\x1b" not in field and b"&#x" not in field:
        return field.decode()
    sets, text, accents, at = [_ASCII, _ANSEL], [], "", 0
    while at < len(field):
        byte, size, is_accent = field[at], 1, 0
        if byte == 0x1B and (escape := ESCAPE.match(field, at)):
            final = escape[escape.lastindex or 0]
            sets[bool(escape[2])], at = _ASCII if final == b"s" else final[0], escape.end()
            continue
        if byte == 0x1F:
            size, character = 2, field[at : at + 2].decode("latin-1")
            text += [UNKNOWN, accents] * bool(accents)
            accents = ""
        elif byte == 0x26 and sets[0] == _ASCII and (number := _REFERENCE.match(field, at)):
            size, character = len(number[0]), html.unescape(number[0].decode())
        elif byte <= 0x20:
            character = chr(byte)
        else:
            # The four control characters of 0x80 to 0x9F belong to no set.
            current = _ANSEL if 0x80 <= byte < 0xA0 else sets[byte >> 7]
            size = 3 if current == _EAST_ASIAN else 1
            code, table = int.from_bytes(field[at : at + size]) & 0x7F7F7F, CODESETS[current]
            found = table.get(code) or table.get(code | 0x80)
            point, is_accent = found or (ODD_MAP.get(code, ord(UNKNOWN)), 0)
            character = chr(point)
        at += size
        # MARC-8 puts an accent before its letter, and Unicode after it.
        if is_accent:
            accents += character
        else:
            text += [character, accents]
            accents = ""
    text += [UNKNOWN, accents] * bool(accents)
    return unicodedata.normalize("NFC", "".join(text))


def encode(text: str) -> bytes | None:
    r"""Text in the two Latin sets that every record may use; None if they lack a character.

    >>> encode("Łódź"), encode("мир")
    (b'\xa1\xe2od\xe2z', None)
    """
    table, letters = _latin(), list[bytes]()
    for whole in unicodedata.normalize("NFC", text):
        parts = unicodedata.normalize("NFD", whole)
        # Vietnamese has a horn only as part of a letter.
        parts = re.sub("[OUou]\u031b", lambda m: unicodedata.normalize("NFC", m[0]), parts)
        for part in parts:
            if part not in table:
                return None
            code, is_accent = table[part]
            if is_accent and letters:
                letters[-1] = letters[-1][:-1] + code + letters[-1][-1:]
            else:
                letters.append(code)
    return b"".join(letters)


@cache
def _latin() -> dict[str, tuple[bytes, int]]:
    from pymarc.marc8_mapping import CODESETS

    pairs = (*CODESETS[_ASCII].items(), *CODESETS[_ANSEL].items())
    return {chr(point): (bytes([code]), is_accent) for code, (point, is_accent) in pairs}
