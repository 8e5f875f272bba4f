"""Marks in a list of keywords that is one text, with commas or semicolons between them."""

import re
from collections.abc import Callable

from hetnet_adapters.bibliographic.marks import MARK

# The semicolon of a character reference, and LaTeX's \, and \;, part no keywords.
_CHARACTER = r"&(?:#\w+|amp|lt|gt|quot|apos);|[^\s,;]"
_VISIBLE = re.compile(r"&#?\w+;|\\[,;]|[^\s,;]")
_GROUP = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"


class KeywordLists:
    r"""Adding puts marks after the last keyword, and removing takes out just what that put in.

    >>> PLAIN.without_marks("hetnet: Old; mine, hetnet-person: Cod ")
    'mine '
    >>> LATEX.with_marks(r"5\,mm, ", ["hetnet: Cod"], lambda text: text.split(", "))
    '5\\,mm, hetnet: Cod, '
    """

    def __init__(self, mark: str, space: str = r"\s", separator: str = "[,;]") -> None:
        self._later = re.compile(rf"{separator}(?:{space})*+{mark}")
        self._first = re.compile(rf"\A(?:{space})*+{mark}(?:\s*[,;]\s*(?=[^\s,;]))?")

    def without_marks(self, text: str) -> str:
        return self._first.sub("", self._later.sub("", text)) if MARK.search(text) else text

    @staticmethod
    def with_marks(text: str, marks: list[str], read: Callable[[str], list[str]]) -> str:
        """The separator is one with which the keywords still `read` as they did."""
        if not marks:
            return text
        end = max((found.end() for found in _VISIBLE.finditer(text)), default=0)
        choices = [
            text[:end] + separator * bool(end) + separator.join(marks) + text[end:]
            for separator in (", ", "; ")
        ]
        before = read(text)
        return max(choices, key=lambda choice: _agreement(read(choice), before, len(marks)))


def _agreement(after: list[str], before: list[str], added: int) -> tuple[bool, bool]:
    kept = [keyword for keyword in after if not MARK.search(keyword)]
    return kept == before, len(after) == len(before) + added


_WORDS = rf"\*?{MARK.pattern}(?:\s*+(?:{_CHARACTER}))*+"
_BRACED_WORDS = rf"{MARK.pattern}(?:\s*+(?:{_GROUP}|\\[,;]|[^\s,;{{}}]))*+"
PLAIN = KeywordLists(_WORDS)
JSON = KeywordLists(_WORDS, space=r"\s|\\[nrt]")
LATEX = KeywordLists(rf"(?:{_BRACED_WORDS}|\{{{_BRACED_WORDS}\}})", separator=r"(?<!\\)[,;]")
