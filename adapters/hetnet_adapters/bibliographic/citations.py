"""Lists of references, as databases write them in one field."""

import re
from collections.abc import Iterable

from hetnet_adapters.bibliographic.identifiers import DELETED_WORK

_BREAK = re.compile(r";\s+")
_NAME_ONLY = re.compile(r"[^\d,]{1,40}(?:, [^\d,]{1,15})?")
_LONGEST_NAME = 40 + len(", ") + 15
_YEAR = re.compile(r"\b(?:1[6-9]|20)\d\d\b")
# What Scopus and Web of Science put for a work that they could not read.
_BLANK = re.compile(
    r"(?:undefined|\[(?:Anonymous|No title captured)\]|\*\*[A-Z -]+\*\*|\(\d{4}\)|, \d{4}|[ ,.])*+"
)


def citations_in(text: str) -> list[str]:
    """Cut at the semicolons, but for those between authors or inside a title.

    >>> citations_in("Li A.; Wu B., Graphs, (2020); Kay C., Trees (oak; ash); a study, (1999)")
    ['Li A.; Wu B., Graphs, (2020)', 'Kay C., Trees (oak; ash); a study, (1999)']
    """
    if not text:
        return []
    found: list[str] = []
    last, *pieces = _BREAK.split(text.strip().rstrip(";"))
    parts = [last]
    for piece in pieces:
        if not (last and _continues(last, piece)):
            found.append("; ".join(parts))
            parts.clear()
        parts.append(last := piece)
    return [*found, "; ".join(parts)]


def _continues(last: str, piece: str) -> bool:
    if len(last) <= _LONGEST_NAME and _NAME_ONLY.fullmatch(last):
        return True
    is_open = last.rfind("(") > last.rfind(")")
    return (is_open or (piece[:1].islower() and " " in last)) and not _YEAR.search(last)


def naming_works(citations: Iterable[str]) -> list[str]:
    """Without the stand-ins, which would link all the papers that have them.

    >>> naming_works(["undefined, (2019)", "[Anonymous]", " W1", ""])
    ['W1']
    """
    return [
        text
        for text in map(str.strip, citations)
        if text and not (text[0] in "u[*(,." and _BLANK.fullmatch(text))
        if not text.endswith(DELETED_WORK)
    ]
