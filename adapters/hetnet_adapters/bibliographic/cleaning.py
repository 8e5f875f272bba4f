"""From the text of exported fields to plain text, lists and keys for comparing."""

import html
import re
import unicodedata

_INLINE = re.compile(
    r"</?(?:i|b|u|em|strong|su[bp]|inf|sc|scp|tt|span|italic|bold|mml:\w+)(?:\s+[\w:]+=[^<>]*)?>",
    re.IGNORECASE,
)
_BLOCK = re.compile(r"</?(?:p|br|div|h\d|jats:[\w-]+)(?:\s+[\w:-]+=[^<>]*)?\s?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)|^(?:19|20)\d\d(?=\d{4}$)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.'\s]\d{3})+")
_FLOAT = re.compile(r"\d{1,15}\.0+|\d(?:\.\d+)?E\+0\d")
_WORD = re.compile(r"[^\W_]+")
_ONLY_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
_CONTROLS = bytes(range(ord(" ")))
_ACCENT = re.compile("[\u0300-\u036f\ufe20-\ufe2f\u02b9-\u02bf'’]")
# Letters that have no decomposition, as exports in ASCII spell them.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")


def plain(text: str) -> str:
    """One line of text without HTML markup.

    >>> plain("CO<sub>2</sub> &amp;\\n  p < 0.05")
    'CO2 & p < 0.05'
    """
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if "<" in text:
        text = _BLOCK.sub(" ", _INLINE.sub("", text))
    return unicodedata.normalize("NFC", single_spaced(text))


def single_spaced(text: str) -> str:
    """As `" ".join(text.split())`, which most texts do not need."""
    if len(text) > 200 and text.isascii():
        is_printable = len(text.encode().translate(None, _CONTROLS)) == len(text)
    else:
        is_printable = text.isprintable()
    return text.strip() if is_printable and "  " not in text else " ".join(text.split())


def folded(text: str) -> str:
    """Lower case, without accents or apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "")
    text = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return text if text.isascii() else text.translate(_LETTERS)


def words(text: str) -> list[str]:
    """
    >>> words("Gödel's Proof, 2nd ed.")
    ['godels', 'proof', '2nd', 'ed']
    """
    if (text := folded(text)).isascii():
        return text.encode().translate(_ONLY_WORDS).decode().split()
    return _WORD.findall(text)


def label_key(label: str) -> str:
    """What two spellings of a keyword or heading share. Accents and symbols count: C is not C++.

    >>> label_key("Decision-Making.")
    'decision making'
    """
    text = unicodedata.normalize("NFKC", label).casefold().replace("-", " ").replace("‐", " ")
    return " ".join(text.split()).rstrip(".") or label


def year_in(text: object) -> int | None:
    """
    >>> year_in("2021/03//"), year_in("c1998."), year_in("in press")
    (2021, 1998, None)
    """
    found = _YEAR.search(whole_number(str(text))) if text else None
    return int(found[0]) if found else None


def whole_number(text: str) -> str:
    """A number as it was before a spreadsheet or pandas formatted it; other text as it is.

    >>> [whole_number(text) for text in ("27,106,171", "14.0", "1.2E+01", "e1003", "12.5")]
    ['27106171', '14', '12', 'e1003', '12.5']
    """
    if not text or text.isdigit():
        return text
    if _GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    return str(int(float(text))) if _FLOAT.fullmatch(text) and float(text).is_integer() else text


def split(text: str, separators: str = ";") -> list[str]:
    """The items of a list, cut at the first of `separators` that occurs outside brackets.

    >>> split("cyst (diagnosis, surgery), adult", ";,")
    ['cyst (diagnosis, surgery)', 'adult']
    """
    if not text:
        return []
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if "(" not in text and "[" not in text and "{" not in text:
        for separator in separators:
            if separator in text:
                return list(filter(None, map(str.strip, text.split(separator))))
        return [text] if (text := text.strip()) else []
    masked = _BRACKETED.sub(lambda match: "_" * len(match[0]), text)
    separator = next((candidate for candidate in separators if candidate in masked), separators[0])
    items, start = [], 0
    for piece in masked.split(separator):
        items.append(text[start : start + len(piece)].strip())
        start += len(piece) + 1
    return [item for item in items if item]
