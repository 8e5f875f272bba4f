"""Whether two records agree in one field: true, false, or None where the field cannot tell."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import DamerauLevenshtein

from hetnet_adapters.bibliographic.cleaning import words
from hetnet_adapters.bibliographic.merging.venues import venue_key
from hetnet_adapters.bibliographic.record import Person, Record, Venue

Agreement = bool | None

_NUMBER = re.compile(r"\d{1,9}")
_NUMERAL = re.compile(r"\d+|x{0,3}(?:ix|iv|v?i{0,3})")
_RANGE = re.compile(r"([a-z]*) ?(\d{1,12})[a-z]*(?: ?[-–—‐]+ ?[a-z]*(\d{1,12}))?")
# A count of pages, or a range that a spreadsheet took for a date.
_NO_PAGES = re.compile(
    r"\d ?(?:p|pp|pages)\b|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b"
    r"|\d\d[-/]\d+[-/]\d"
)
# Ovid and EndNote put a supplement's or part's name where the first page was: Suppl-29 for S417-29.
_LOST_START = re.compile(r"(?:[a-z]+|[a-z]\d|[2-9])-(\d{1,3})")
# Some journals give an article a number like c1804 online, and pages in print.
_ONLINE_NUMBER = re.compile(r"[a-df-n]\d{3,4}")
_MOST_PAGES = 50
_GROUP = re.compile(r"study|group|trial(?:ists)?|investigators|collaborat\w+|committee|consortium")
_MEETING = {"conference", "symposium", "congress"}
_SIDE_EVENT = re.compile("workshop|companion|adjunct|abstracts|poster")
# What catalogues add to a journal's name: a subtitle, a place, a medium or a parallel name.
_QUALIFIER = re.compile(r"\s*(?:[:;=(\[\]]|\)|\.\s+Conference\b)\s*")
_NO_ABSTRACT = re.compile(r"\W*(?:no abstract|abstract (?:not |un)available|n/?a\W*$)", re.I)
_WHOLE = ("book", "proceedings", "phdthesis", "mastersthesis", "techreport")


class Span(NamedTuple):
    """A run of pages, such as S12-19."""

    prefix: str
    first: int
    last: int


@lru_cache(maxsize=4096)
def spans(pages: str) -> list[Span]:
    """
    >>> spans("S742-8; discussion 749"), spans("01-Jun")
    ([Span(prefix='s', first=742, last=748), Span(prefix='discussion', first=749, last=749)], [])
    """
    if _NO_PAGES.search(text := pages.lower()):
        return []
    return [
        Span(prefix, int(first), int(first[: max(len(first) - len(last), 0)] + last))
        for prefix, first, last in _RANGE.findall(text)
    ]


def pages_agree(first: Record, second: Record) -> Agreement:
    ours, theirs = spans(first.pages), spans(second.pages)
    if not ours or not theirs:
        return None
    pairs = [(ours[0], span) for span in theirs] + [(span, theirs[0]) for span in ours]
    if any(
        a.first == b.first and len({a.prefix, b.prefix} - {"", "p", "pp"}) < 2 for a, b in pairs
    ):
        return True
    for record, other in ((first, theirs[0]), (second, ours[0])):
        end = _LOST_START.fullmatch(record.pages.lower())
        if end and other.first < other.last and str(other.last).endswith(end[1]):
            return None
    if bool(_ONLINE_NUMBER.fullmatch(first.pages)) != bool(_ONLINE_NUMBER.fullmatch(second.pages)):
        return None if not (ours[0].prefix and theirs[0].prefix) else False
    # An article counts its pages from 1 while it has no volume, or if it goes by a number.
    for record, span, other in ((first, ours[0], theirs[0]), (second, theirs[0], ours[0])):
        is_numbered = other.first == other.last and other.prefix != "s"
        is_unplaced = record.kind == "article" and not record.volume and not record.issue
        is_placed = bool(first.volume or second.volume)
        if span.first == 1 < span.last and (is_numbered or (is_unplaced and is_placed)):
            return None
        # Web of Science gives such an article the number of its pages.
        is_count = record.pages.isdigit() and span.first <= _MOST_PAGES
        if is_count and is_numbered and other.first > 9999:
            return None
    return False


def is_brief(record: Record) -> bool:
    return any(0 <= span.last - span.first <= 1 for span in spans(record.pages)[:1])


def share_pages(first: Record, second: Record) -> bool:
    """Whether their pages overlap, and by more than one's last page being the other's first."""
    ours, theirs = spans(first.pages)[:1], spans(second.pages)[:1]
    if not ours or not theirs or ours[0].prefix != theirs[0].prefix:
        return False
    early, late = sorted((ours[0], theirs[0]))
    return late.first < early.last or late.last == early.last


def is_ahead_of_print(first: Record, second: Record) -> bool:
    """Whether one is an article that has no place yet, a year or two before the other has."""
    early, late = sorted((first, second), key=lambda record: record.year or 0)
    is_unplaced = early.kind == "article" and not early.volume and not early.issue
    is_unpaged = all(span.first == 1 for span in spans(early.pages))
    wait = (late.year or 0) - (early.year or 0)
    return is_unplaced and is_unpaged and bool(late.volume) and 0 < wait <= 2


def fill_same_pages(first: Record, second: Record) -> bool:
    """Whether both run over the same several pages, which two works of a volume cannot."""
    ours, theirs = ({s[1:] for s in spans(record.pages)} for record in (first, second))
    return any(1 < start < end for start, end in ours & theirs)


def volumes_agree(first: Record, second: Record) -> Agreement:
    """Databases put the year where they know no volume, and Ovid the end of "(Suppl. 1)"."""
    if ")" in (first.volume[1:2], second.volume[1:2]):
        return None
    agrees = _numbers_agree(first.volume, second.volume)
    years = {str(first.year), str(second.year)}
    is_year = [record.volume[:4] in years for record in (first, second)]
    return None if agrees is False and is_year[0] != is_year[1] else agrees


def _numbers_agree(first: str, second: str) -> Agreement:
    """
    >>> _numbers_agree("35 Suppl 1", "35"), _numbers_agree("7", "(Jul)"), _numbers_agree("A", "B")
    (True, None, False)
    """
    ours, theirs = _NUMBER.search(first), _NUMBER.search(second)
    if ours and theirs:
        return int(ours[0]) == int(theirs[0])
    return None if ours or theirs or not first or not second else words(first) == words(second)


def issues_agree(first: str, second: str) -> Agreement:
    """
    >>> issues_agree("4-5", "4"), issues_agree("5", "Suppl 1"), issues_agree("1", "4")
    (True, None, False)
    """
    ours, theirs = (set(map(int, _NUMBER.findall(text))) for text in (first, second))
    if not ours or not theirs:
        return _numbers_agree(first, second)
    # Embase puts an article's number where its issue would be.
    if ours.isdisjoint(theirs) and (max(ours) > 9999) != (max(theirs) > 9999):
        return None
    # Databases number supplements and parts each in their own way.
    is_comparable = _NUMBER.sub("", first).lower() == _NUMBER.sub("", second).lower()
    is_plain = not any(map(str.isalpha, first + second))
    return True if ours & theirs else False if is_comparable or is_plain else None


def kinds_agree(first: Record, second: Record) -> Agreement:
    """A book, thesis or report is no part of a book or journal. Other kinds are unreliable."""
    for whole, part in ((first, second), (second, first)):
        is_part = part.kind in ("incollection", "inproceedings") or (
            part.kind == "article" and part.venue
        )
        if whole.kind in _WHOLE and is_part:
            return False
    return None


def authors_agree(first: Record, second: Record) -> Agreement:
    """True if most of the shorter list are in the longer, and false if none is."""
    if first.authors and first.authors == second.authors:
        return True
    short, long = sorted(([_name(a.person) for a in r.authors] for r in (first, second)), key=len)
    by_word: dict[str, list[_Name]] = {}
    for name in long:
        for word in name.words:
            by_word.setdefault(word, []).append(name)
    found = sum(
        any(name.fits(other) for word in name.words for other in by_word.get(word, ()))
        for name in short
    )
    if 2 * found <= len(short):
        found = max(found, sum(map(_Name.is_misspelt, short, long)))
    if found or not short:
        return True if 2 * found > len(short) else None
    # One database names a group where another names its members, or writes in another script.
    return False if {name.form for name in short} & {name.form for name in long} else None


class _Name(NamedTuple):
    family: str
    # All but the initials: exports cut long names differently, and swap their parts.
    words: frozenset[str]
    initials: frozenset[str]
    form: tuple[bool, bool]

    def is_misspelt(self, other: "_Name") -> bool:
        """As where an export has dropped a letter with an accent."""
        is_long = max(len(self.family), len(other.family)) >= 5
        is_near = DamerauLevenshtein.distance(self.family, other.family, score_cutoff=1) <= 1
        return is_long and is_near and len(self.initials & other.initials) > 1

    def fits(self, other: "_Name") -> bool:
        if not all(self.form[:1] + other.form[:1]) and len(self.words & other.words) < 2:
            return self.words == other.words or self.family == other.family
        if self.family != other.family:
            is_cut = self.family in other.words or other.family in self.words
            return is_cut and (len(self.initials & other.initials) > 1)
        return len(self.initials & other.initials) > 1 or self.initials == other.initials


@lru_cache(maxsize=50_000)
def _name(person: Person) -> _Name:
    # Müller is also written Mueller.
    parts = [re.sub("(?<=[aou])e", "", w) for w in words(person.name) if not w.isdigit()] or [""]
    whole = frozenset(part for part in parts if len(part) > 1) | {parts[-1]}
    is_person = bool(person.given) or (bool(person.iri) and len(parts) > 1)
    # Exports cut a group's name at a space, as they do a person's.
    is_person = is_person and not any(map(_GROUP.fullmatch, parts))
    initials = frozenset(part[:1] for part in parts)
    return _Name(parts[-1], whole, initials, (is_person, parts[-1].isascii()))


def venues_agree(first: Venue | None, second: Venue | None) -> Agreement:
    """
    >>> names = "J Cod Res", "JCR", "Journal of cod research : official organ", "Cod Letters"
    >>> [venues_agree(Venue(("Journal of Cod Research",)), Venue((name,))) for name in names]
    [True, True, True, False]
    """
    if not first or not second or not first.names or not second.names:
        return None
    if first.name == second.name or set(first.identifiers) & set(second.identifiers):
        return True
    found = {_names_agree(a, b) for a in first.names for b in second.names}
    return True if True in found else None if None in found else False


@lru_cache(maxsize=50_000)
def _names_agree(first: str, second: str) -> Agreement:
    ours, theirs = ([venue_key(p) for p in _QUALIFIER.split(n) if p] for n in (first, second))
    if not ours or not theirs:
        return None
    if _is_abbreviation(venue_key(first), venue_key(second)):
        return True
    # The title of proceedings wraps the conference's name in acronyms, ordinals and mottos.
    name, title = sorted((" ".join(words(text)) for text in (first, second)), key=len)
    if name in title and name.count(" ") > 3 and _MEETING.intersection(name.split()):
        return not _SIDE_EVENT.search(title.replace(name, ""))
    # Two subtitles tell the sections of a journal, or the volumes of a book, apart.
    if (
        len(ours) > 1
        and len(theirs) > 1
        and ours[0] == theirs[0]
        and ":" in first
        and ":" in second
    ):
        return False
    pairs = [(ours[0], key) for key in theirs] + [(key, theirs[0]) for key in ours]
    if any(_is_abbreviation(a, b) for a, b in pairs):
        return True
    short, long = sorted((ours[0], theirs[0]), key=len)
    return None if len(short) > 1 and _is_abbreviation(short, long[: len(short)]) else False


def _is_abbreviation(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether one is the other with its words cut short, contracted or run together."""
    short, long = sorted((first, second), key=lambda key: len("".join(key)))
    if len(short) == len(long):
        return all(
            _is_contraction(*sorted(pair, key=len)) for pair in zip(short, long, strict=True)
        )
    letters = "".join(short)
    if letters == "".join(word[0] for word in long):
        return True
    if len(long) < 3 or list(short) == list(long[: len(short)]):
        return False
    # Where the letters may have been used up to, by a start of each word so far.
    ends = {0}
    for word in long:
        starts = [word[: size + 1] for size in range(len(word))]
        ends = {end + len(s) for end in ends for s in starts if letters.startswith(s, end)}
    return len(letters) in ends


def _is_contraction(short: str, long: str) -> bool:
    if _NUMERAL.fullmatch(long):
        return short == long
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short)


def abstracts_agree(first: str, second: str) -> Agreement:
    """One may be cut short, or carry headings and a notice of copyright."""
    if not first or not second or _NO_ABSTRACT.match(first) or _NO_ABSTRACT.match(second):
        return None
    if first == second:
        return True
    short, long = sorted((set(words(first)), set(words(second))), key=len)
    shared = len(short & long) / max(len(short), 1)
    return True if shared >= 0.9 and len(short) >= 20 else False if shared <= 0.5 else None
