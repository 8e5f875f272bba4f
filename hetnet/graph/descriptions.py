"""Summaries of records, and the similarity of two."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rapidfuzz.distance import Levenshtein

_HEAD, _TAIL = 240, 120
_MOST_TEXTS, _MOST_DETAILS, _MOST_VALUES = 4, 40, 8
_NOT_WORD = re.compile(r"[\W_]+")
_NUMERAL = re.compile(r"\b(?:\w*\d\w*|x{0,3}(?:ix|iv|v?i{1,3}|v))\b")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SCHEME = re.compile(r"(?:pmid|pmcid|arxiv|scopus|wos|openalex|lens|dblp|orcid):")
# Chapters carry the DOI or the address of their book.
_SHARED_BY_PARTS = ("doi", "url")


@dataclass(frozen=True)
class Description:
    """Enough of a record to recognise it: pairs of a field and its value, long texts shortened."""

    texts: tuple[tuple[str, str], ...] = ()
    # Numbers, categories, and the names of what it links to.
    details: tuple[tuple[str, str], ...] = ()
    # Those that hold beyond one file, as `scheme:value`.
    identifiers: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, texts: Iterable[tuple[str, str]], details: Iterable[tuple[str, str]] = ()
    ) -> Description:
        """From all of a record's values; a field may come several times."""
        identifiers, rest = [], []
        for field, value in details:
            if found := identifier(field, value):
                identifiers.append(found)
            else:
                rest.append((field, value[:_TAIL]))
        longest = sorted(_by_field(texts, " "), key=lambda pair: -len(pair[1]))[:_MOST_TEXTS]
        return cls(
            tuple(sorted((field, _shortened(text)) for field, text in longest)),
            tuple(sorted(_by_field(rest, "\n"))[:_MOST_DETAILS]),
            tuple(sorted(set(identifiers))),
        )

    def __bool__(self) -> bool:
        return bool(self.texts or self.details or self.identifiers)

    @cached_property
    def is_generic(self) -> bool:
        """Whether another record might say the same by chance."""
        return not self.identifiers and sum(len(text.encode()) for _, text in self.texts) < 24


def _shortened(text: str) -> str:
    """The start and the end of a long text, with a checksum of the middle."""
    if len(text) <= _HEAD + _TAIL + 40:
        return text
    middle = zlib.crc32(" ".join(text[_HEAD:-_TAIL].split()).encode(errors="replace"))
    return (
        f"{text[:_HEAD]} …{''.join(chr(97 + b % 26) for b in middle.to_bytes(4))}… {text[-_TAIL:]}"
    )


def similarity(first: Description, second: Description) -> float | None:
    """From 0 to 1, over the fields that both have; none if they cannot be compared.

    >>> cod = Description.of([("title", "Cod stocks of the North Sea")])
    >>> similarity(cod, Description.of([("title", "COD STOCKS OF THE NORTH SEA.")]))
    1.0
    >>> similarity(cod, Description.of([("title", "Lava flows over granite")])) < 0.3
    True
    """
    if first == second:
        return 1.0 if first else None
    common = _in_common(_titled_like(first, second), _titled_like(second, first))
    texts = [
        (_text_similarity(a, b), 10 + min(100, len(a), len(b)))
        for a, b in common or _renamed(first, second)
    ]
    details = [_overlap(a, b) for a, b in _in_common(first.details, second.details)]
    weight = min(10, 30 / len(details)) if details else 0
    parts = texts + [(share, weight) for share in details]
    content = sum(s * w for s, w in parts) / sum(w for _, w in parts) if parts else None
    ours, theirs = set(first.identifiers), set(second.identifiers)
    shared = _schemes(ours & theirs)
    if (_schemes(ours) & _schemes(theirs)) - shared - {"url"}:
        return 0.6 * (content or 0)
    if shared:
        doubt = 0.2 if shared.difference(_SHARED_BY_PARTS) else 0.5
        return 1.0 if content is None else 1 - doubt * (1 - content)
    return content


def are_comparable(first: Description, second: Description) -> bool:
    """Whether they share a field of text or an identifier; a year or a category proves little."""
    return bool(
        not first.texts
        or _in_common(first.texts, second.texts)
        or set(first.identifiers) & set(second.identifiers)
        or _renamed(first, second)
    )


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Words without capitals, accents and punctuation, in which exports differ."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return _NOT_WORD.sub(" ", text.casefold()).strip() or text.strip()


def identifier(field: str, value: str) -> str:
    value = value.strip().lower()
    if "10." in value and (doi := _DOI.search(value)) and field in ("doi", "identifier", "url"):
        return f"doi:{doi[0]}"
    if field in ("pmid", "pmcid"):
        return f"{field}:{value}"
    if field == "identifier" and _SCHEME.match(value):
        return value
    if field in ("url", "uri", "link") and "://" in value:
        return f"url:{value.partition('://')[2]}"
    return f"uuid:{value}" if field in ("uuid", "guid") and _UUID.fullmatch(value) else ""


def _schemes(identifiers: Iterable[str]) -> set[str]:
    return {identifier.partition(":")[0] for identifier in identifiers}


def _by_field(pairs: Iterable[tuple[str, str]], glue: str) -> list[tuple[str, str]]:
    values: dict[str, list[str]] = {}
    for field, value in pairs:
        if value := value.strip():
            values.setdefault(field, []).append(value)
    return [(field, glue.join(sorted(found)[:_MOST_VALUES])) for field, found in values.items()]


def _in_common(
    first: Iterable[tuple[str, str]], second: Iterable[tuple[str, str]]
) -> list[tuple[str, str]]:
    theirs = dict(second)
    return [(value, theirs[field]) for field, value in first if field in theirs]


def _titled_like(ours: Description, theirs: Description) -> Iterable[tuple[str, str]]:
    """Its texts, with the subtitle in the title where the other format has it there."""
    own = dict(ours.texts)
    if "subtitle" in own and "title" in own:
        other, whole = dict(theirs.texts), _shortened(f"{own['title']}: {own['subtitle']}")
        if "subtitle" not in other and plain(other.get("title", "")) == plain(whole):
            return (own | {"title": whole}).items()
    return ours.texts


def _renamed(first: Description, second: Description) -> list[tuple[str, str]]:
    """Texts that are nearly the same, though their columns have different names."""
    pairs = ((a, b) for _, a in first.texts for _, b in (*second.texts, *second.details))
    return [(a, b) for a, b in pairs if _text_similarity(a, b) >= 0.8]


def _text_similarity(first: str, second: str) -> float:
    short, long = sorted((plain(first), plain(second)), key=len)
    if short == long:
        return 1.0
    share = Levenshtein.normalized_similarity(short, long)
    if len(short) >= 40 and long.startswith(short[: _HEAD - 40]) and len(short) < _HEAD + _TAIL:
        # One export cuts a text short, or another adds a notice to it.
        share = max(share, 0.85)
    if share > 0.6 and len(long) < _HEAD:
        ours, theirs = (set(_NUMERAL.findall(text)) for text in (short, long))
        if ours - theirs and theirs - ours:
            # Part I is not part II, nor the report for 2019 that for 2020.
            return 0.6
    return share


def _overlap(first: str, second: str) -> float:
    if first == second:
        return 1.0
    ours, theirs = ({plain(value) for value in text.split("\n")} for text in (first, second))
    return len(ours & theirs) / min(len(ours), len(theirs))
