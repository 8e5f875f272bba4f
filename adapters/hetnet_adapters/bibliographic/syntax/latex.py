"""From LaTeX to plain text, and back."""

import re
import unicodedata
from functools import cache
from typing import Any

ACCENTS = {
    "`": "\N{COMBINING GRAVE ACCENT}",
    "'": "\N{COMBINING ACUTE ACCENT}",
    "^": "\N{COMBINING CIRCUMFLEX ACCENT}",
    "~": "\N{COMBINING TILDE}",
    "=": "\N{COMBINING MACRON}",
    ".": "\N{COMBINING DOT ABOVE}",
    '"': "\N{COMBINING DIAERESIS}",
    "u": "\N{COMBINING BREVE}",
    "r": "\N{COMBINING RING ABOVE}",
    "H": "\N{COMBINING DOUBLE ACUTE ACCENT}",
    "v": "\N{COMBINING CARON}",
    "c": "\N{COMBINING CEDILLA}",
    "k": "\N{COMBINING OGONEK}",
    "d": "\N{COMBINING DOT BELOW}",
    "b": "\N{COMBINING MACRON BELOW}",
}
# The common commands are decoded here, as pylatexenc takes a millisecond for each text.
_ACCENTED = re.compile(
    r"""\\([`'^~=."]|[urHvckdb](?![a-zA-Z]))\s*(?:\{\s*(?:\\([ij])|(\w))\s*\}|\\([ij])\b ?|(\w))"""
)
# Escaped characters wait as private-use ones while braces and commands are removed.
_SPECIALS = "%&_$#{}\\~^"
_HIDE = {character: chr(0xF8E0 + i) for i, character in enumerate(_SPECIALS)}
_ESCAPED = re.compile(r"\\([%&_$#{}])|\\text(backslash|asciitilde|asciicircum)\b|%|&|#")
_NAMED = {"backslash": "\\", "asciitilde": "~", "asciicircum": "^"}
_MATH = re.compile(r"\$([^\s$](?:[^$]{0,80}[^\s$])?)\$(?!\d)")
# A price, or else a formula: a $ before a digit opens none if nothing would rightly close it.
_PRICE = re.compile(r"(\$(?=\d)(?=[^$]*+(?:\Z|\$\d)|[^$\\^_]*\s\$))|\$[^$]*\$")
_STYLE = re.compile(
    r"\\(?:emph|text(?:it|bf|sc|tt|rm|sf|superscript|subscript)|mkbib\w+|mbox|url|it|em|bf|sc)\b ?"
)
_LOGO = re.compile(r"\\((?:La|Bib)?TeX)\b")
_MEANT = {"{": "", "}": "", "~": " ", "---": "—", "--": "–", "``": "“", "''": "”"}
_TYPED = [(written[0], written, meant) for written, meant in _MEANT.items()]
_ENCODE = str.maketrans(
    {c: f"\\{c}" for c in "%&_$#"}
    | {c: f"\\text{name}{{}}" for name, c in _NAMED.items()}
    # BibTeX counts even escaped braces.
    | {"{": "\\textbraceleft{}", "}": "\\textbraceright{}"}
)


def decode(text: str) -> str:
    r"""
    >>> decode(r"{G}{\"o}del's 50% of \emph{Erd\H{o}s} \& $\alpha$")
    "Gödel's 50% of Erdős & α"
    """
    has_commands = "\\" in text
    if has_commands:
        text = _without_commands(text)
    if "\\" in text:
        text = _expanded(text)
    elif "$" in text:
        text = _MATH.sub(r"\1", text)
    for sign, written, meant in _TYPED:
        # One character is far quicker to look for than two.
        if sign in text:
            text = text.replace(written, meant)
    for character, hidden in _HIDE.items() if has_commands else ():
        if hidden in text:
            text = text.replace(hidden, character)
    return unicodedata.normalize("NFC", text)


def _without_commands(text: str) -> str:
    """Without the common ones."""
    if "\\textbrace" in text:
        text = text.replace("\\textbraceleft", "\\{").replace("\\textbraceright", "\\}")
    text = _ESCAPED.sub(lambda m: _HIDE[m[1] or _NAMED.get(m[2], m[0])], text)
    if "$" in text:
        text = _PRICE.sub(lambda m: _HIDE["$"] if m[1] else m[0], text)
    if "\\" in text:
        text = _LOGO.sub(r"\1", _STYLE.sub("", _ACCENTED.sub(_accented, text)))
    return text


def encode(text: str) -> str:
    return text.translate(_ENCODE)


def _accented(match: re.Match[str]) -> str:
    return next(filter(None, match.groups()[1:])) + ACCENTS[match[1]]


def _expanded(text: str) -> str:
    try:
        return _converter().latex_to_text(text.replace("$", "") if text.count("$") % 2 else text)
    except Exception:  # pylatexenc fails in many ways on a command without its arguments.
        return re.sub(r"\\[a-zA-Z]*", "", text)


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
