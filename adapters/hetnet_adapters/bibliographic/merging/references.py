"""From a citation to the paper that it means, or to the same citation elsewhere."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from hetnet.graph import names
from hetnet_adapters.bibliographic.cleaning import words
from hetnet_adapters.bibliographic.identifiers import doi_in, identifiers_in
from hetnet_adapters.bibliographic.merging.authors import surname
from hetnet_adapters.bibliographic.merging.papers import title_key
from hetnet_adapters.bibliographic.record import Record

_YEARS = re.compile(r"\b(?:1[6-9]|20)\d\d\b")
# Volume and first page, as Web of Science, Scopus and MEDLINE write them.
_PLACE = re.compile(
    r", V(\d+), P(\w+)|, (\d+)(?: \([^()]*\)|, [\d-]+)?, pp?\. (\w+)|;\s?(\d+)(?:\([^()]*\))?:(\w+)"
)
_CITED_YEAR = re.compile(r"(?:\(|[,.] )((?:1[6-9]|20)\d\d)[),; ]")
_OPENALEX = "openalex:"
_SHORTEST_TITLE = 15


def reference_iris(identifiers: list[str]) -> list[str]:
    minted = names.mint_all(names.ID, identifiers, "reference")
    return [
        f"https://openalex.org/{key[len(_OPENALEX) :].upper()}"
        if key.startswith(_OPENALEX)
        else iri
        for key, iri in zip(identifiers, minted, strict=True)
    ]


class Citations:
    """Finds what citations mean. `papers` pairs each record with the number of its paper."""

    def __init__(self, papers: Iterable[tuple[Record, int]]) -> None:
        self._by_identifier: dict[str, int] = {}
        self._by_start: dict[tuple[str, str], list[tuple[Record, int]]] = defaultdict(list)
        self._identifier_at: dict[str, str] = {}
        for record, paper in papers:
            for identifier in (*record.identifiers, record.iri, f"key:{record.id}"):
                self._by_identifier.setdefault(identifier, paper)
            if record.authors and record.year:
                start = surname(record.authors[0].person), str(record.year)
                self._by_start[start].append((record, paper))
        self._first_authors = {name for name, _ in self._by_start}
        self._titles: dict[Record, str] = {}

    def meanings(self, texts: Sequence[str], earlier: Sequence[str]) -> Iterator[int | str]:
        """For each text: a paper's number, else a key that other citations of the work share."""
        every = [*earlier, *texts]
        dois = list(map(doi_in, every))
        places = [_place(text) if not doi else "" for text, doi in zip(every, dois, strict=True)]
        # A citation with a DOI lends it to those that give only the same volume and page.
        wanted = set(places) - {""}
        for text, doi in zip(every, dois, strict=True) if wanted else ():
            if doi and " " in text and (place := _place(text)) in wanted:
                self._identifier_at.setdefault(place, f"doi:{doi.lower()}")
        return map(self._meaning, texts, dois[len(earlier) :], places[len(earlier) :])

    def _meaning(self, text: str, doi: str, place: str) -> int | str:
        known = self._by_identifier
        if text in known:
            return known[text]
        identifiers = identifiers_in(text)
        if doi:
            identifiers.insert(0, f"doi:{doi.lower()}")
        elif place in self._identifier_at:
            identifiers.insert(0, self._identifier_at[place])
        for identifier in identifiers:
            if identifier in known:
                return known[identifier]
        if self._by_start and (paper := self._described(text, doi)) is not None:
            return paper
        if identifiers or place or text.startswith("key:"):
            return identifiers[0] if identifiers else place or text
        return (
            "text:" + hashlib.blake2b((title_key(text) or text).encode(), digest_size=8).hexdigest()
        )

    def _described(self, text: str, doi: str) -> int | None:
        """The paper of this first author and year whose title, or volume and page, is cited."""
        first = self._first_authors.intersection(words(text[:40].replace("-", ""))[:3])
        if not first:
            return None
        starts = [(name, year) for name in sorted(first) for year in _YEARS.findall(text)[:6]]
        candidates = [found for start in starts for found in self._by_start.get(start, ())[:200]]
        if not candidates:
            return None
        letters, place = title_key(text), _volume_and_page(text)
        best, longest = None, _SHORTEST_TITLE - 1
        for record, paper in candidates:
            if doi and record.doi:
                continue
            if place and place == (record.volume, re.split(r"\W", record.pages.lower())[0]):
                return paper
            if record not in self._titles:
                self._titles[record] = title_key(record.title)
            if len(title := self._titles[record]) > longest and title in letters:
                best, longest = paper, len(title)
        return best


def _volume_and_page(text: str) -> tuple[str, ...]:
    found = ("," in text or ";" in text) and _PLACE.search(text)
    return tuple(map(str.lower, filter(None, found.groups()))) if found else ()


def _place(text: str) -> str:
    """The first word, year, volume and page, if a citation has them all."""
    if not (place := _volume_and_page(text)):
        return ""
    first = words(text[:30])
    year = _CITED_YEAR.search(text)
    return f"at:{first[0]}-{year[1]}-{'-'.join(place)}" if first and year else ""
