"""Lists of references, as databases write them in one field."""

import re

from hetnet_adapters.bibliographic.identifiers import DELETED_WORK

_BREAK = re.compile(r";\s+")
_NAME_ONLY = re.compile(r"[^\d,]{1,40}(?:, [^\d,]{1,15})?")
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
    found: list[list[str]] = []
    last = ""
    for piece in _BREAK.split(text.strip().rstrip(";")):
        if last and _continues(last, piece):
            found[-1].append(piece)
        else:
            found.append([piece])
        last = piece
    return ["; ".join(pieces) for pieces in found]


def _continues(last: str, piece: str) -> bool:
    if _NAME_ONLY.fullmatch(last):
        return True
    is_open = last.rfind("(") > last.rfind(")")
    return (is_open or (piece[:1].islower() and " " in last)) and not _YEAR.search(last)


def names_a_work(citation: str) -> bool:
    """A stand-in would link all the papers that have it.

    >>> [names_a_work(text) for text in ("undefined, (2019)", "[Anonymous]", "W1", "")]
    [False, False, True, False]
    """
    return not _BLANK.fullmatch(citation) and not citation.endswith(DELETED_WORK)
