"""The evidence for and against two records being one work, and the verdict on it."""

import re
from collections import defaultdict
from typing import Literal, NamedTuple

from hetnet_adapters.bibliographic.identifiers import scheme_of
from hetnet_adapters.bibliographic.merging import fields
from hetnet_adapters.bibliographic.merging.clusters import with_iri
from hetnet_adapters.bibliographic.merging.titles import Similarity, Title, similarity
from hetnet_adapters.bibliographic.record import Record

# Chapters may all carry their book's identifier, and abstracts that of their supplement.
_INHERITED = ("doi", "oclc")
# A work has one of each of these, while a database may hold it twice under ids of its own.
_REGISTERED = {"doi", "pmid"}
# These hold an article twice if it first came without pages, or from two sources.
_INDEXES = {"scopus", "wos", "lens", "openalex"}
# Exports escape the brackets of a DOI in many ways, and older ones of the APA double its slash.
_VARYING = re.compile(r"&\w+;?|[<>\\]|(?<=/)/")
_ARXIV_DOI = "doi:10.48550/"
_PLACE = {"year", "venue", "volume", "issue", "pages"}
_CITATION = {"authors", "year", "venue", "volume"}
# Any of these is worth a person's look.
_CLOSE = ({"title", "authors"}, {"authors", "volume", "pages"}, {"title", "volume", "pages"})
_ALIKE = (Similarity.EQUAL, Similarity.MISSPELT, Similarity.LONGER)
_ORDER = ("title", "year", "authors", "venue", "volume", "issue", "pages", "abstract", "kind")


class Description(NamedTuple):
    """A record, ready to be compared."""

    record: Record
    title: Title
    # Empty where the file's numbers are no issues.
    issue: str


class Verdict(NamedTuple):
    outcome: Literal["same", "doubtful", "different"]
    reason: str
    # The fields and schemes of identifiers that contradict, and those that were outweighed.
    against: frozenset[str] = frozenset()
    outweighed: frozenset[str] = frozenset()
    # The more evidence for one work, the higher.
    strength: int = 0
    # An identifier that both records have.
    identifier: str = ""


class _Evidence(NamedTuple):
    agreeing: set[str]
    differing: set[str]
    title: Similarity | None
    is_distinctive: bool
    is_translated: bool
    has_same_pages: bool
    # A citation key identifies nothing alone, but supports an equal title.
    has_same_key: bool
    # The titles differ, but the rest shows that they head one text.
    is_retitled: bool = False


def weigh(first: Description, second: Description) -> Verdict:
    """Any field that differs keeps two records apart, unless surer ones show it to be wrong."""
    a, b = first.record, second.record
    if a.iri and a.iri == b.iri:
        return Verdict("same", f"same iri:{a.iri}", strength=100, identifier=a.iri)
    if a.parted and a.is_parted_from(b):
        return Verdict("different", "parted by a verdict", frozenset(["verdict"]))
    identifier, conflicts = _identifiers(a, b)
    evidence = _evidence(first, second)
    if "title" in evidence.differing and _is_retitled(evidence, first, second):
        evidence = evidence._replace(is_retitled=True)
    if identifier:
        tolerated = _tolerated_with_identifier(evidence, identifier, a, b) | (
            conflicts - _REGISTERED
        )
        is_enough = True
    else:
        tolerated, is_enough = _tolerated(evidence, a, b), _is_enough(evidence, first, second)
        tolerated |= conflicts & _INDEXES if _is_held_twice(evidence, a, b) else set()
    tolerated |= {"title"} if evidence.is_retitled else set()
    differing = evidence.differing | conflicts
    against, agreeing = frozenset(differing - tolerated), evidence.agreeing
    same = f"same {identifier or _in_words(agreeing)}"
    if not identifier and "title" in agreeing and evidence.title is not Similarity.EQUAL:
        rest = _in_words(agreeing - {"title"})
        same = "similar title" + f", same {rest}" * bool(rest)
    if is_enough and not against:
        # A key counts for more than any fields, and an identifier for more than a key.
        surety = 40 * bool(identifier) + 20 * evidence.has_same_key
        strength = surety + len(agreeing) - len(differing)
        return Verdict("same", same, against, frozenset(differing), strength, identifier)
    is_close = any(agreeing >= signs for signs in _CLOSE)
    is_close |= evidence.has_same_pages and {"authors", "year"} <= agreeing
    if identifier or (is_close and len(against) <= 2) or ("title" in agreeing and not against):
        problem = _other(against) if against else "too little else to go by"
        return Verdict("doubtful", f"{same}, but {problem}", against, identifier=identifier)
    reason = _other(against) if against else "too little in common"
    return Verdict("different", reason, against)


def _identifiers(first: Record, second: Record) -> tuple[str, set[str]]:
    """The surest identifier that both have, and the schemes in which each has its own."""
    ours, theirs = (with_iri(record.identifiers, record.iri) for record in (first, second))
    if not ours or not theirs:
        return "", set()
    shared = [identifier for identifier in ours if identifier in theirs]
    # An article stays one with the preprint whose number it gives.
    is_preprint = any(scheme_of(identifier) == "arxiv" for identifier in shared)
    values: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for side, identifiers in enumerate((ours, theirs)):
        for identifier in identifiers:
            if not (is_preprint and identifier.startswith(_ARXIV_DOI)):
                values[scheme_of(identifier)][side].add(_VARYING.sub("", identifier))
    conflicts = {
        scheme
        for scheme, (a, b) in values.items()
        if a and b and a.isdisjoint(b) and not _is_cut_short(min(a | b), max(a | b))
    }
    return min(shared, key=lambda found: scheme_of(found) in _INHERITED, default=""), conflicts


def _is_cut_short(short: str, long: str) -> bool:
    """Exports break an old DOI off at a bracket or semicolon."""
    return long.startswith(short) and ("(sici)" in short or long[len(short) :][:1] in ("[", ";"))


def _evidence(first: Description, second: Description) -> _Evidence:
    a, b = first.record, second.record
    titles = first.title, second.title
    alike = similarity(*titles) if all(title.letters for title in titles) else None
    found = {
        "title": alike and alike in _ALIKE,
        "year": a.year == b.year if a.year and b.year else None,
        "authors": fields.authors_agree(a, b),
        "venue": fields.venues_agree(a.venue, b.venue),
        "volume": fields.volumes_agree(a, b),
        "issue": fields.issues_agree(first.issue, second.issue),
        "pages": fields.pages_agree(a, b),
        "abstract": fields.abstracts_agree(a.abstract, b.abstract),
        "kind": fields.kinds_agree(a, b),
    }
    found |= {n: False for n, own in a.numbers.items() if own.isdisjoint(b.numbers.get(n, own))}
    is_distinctive = all(title.is_distinctive for title in titles)
    return _Evidence(
        {name for name, agrees in found.items() if agrees},
        {name for name, agrees in found.items() if agrees is False},
        alike,
        is_distinctive,
        any(title.is_translated for title in titles),
        bool(found["pages"]) and fields.fill_same_pages(a, b),
        bool(a.id) and a.id == b.id and (is_distinctive or not a.id.isdigit()),
    )


def _is_retitled(evidence: _Evidence, first: Description, second: Description) -> bool:
    """One run of pages holds one text. Databases translate its title, mistype it or add to it."""
    agreeing, titles = evidence.agreeing, (first.title, second.title)
    is_cited_alike = agreeing >= _CITATION | {"pages"}
    if evidence.title is Similarity.ERRATUM:
        # Some give an erratum its article's title and nothing more.
        is_bare = len({title.letters.removeprefix("erratum") for title in titles}) == 1
        is_brief = fields.is_brief(first.record) and fields.is_brief(second.record)
        return is_cited_alike and is_bare and is_brief
    if not evidence.has_same_pages or not evidence.is_distinctive:
        return False
    if "authors" not in agreeing:
        is_close = evidence.title is Similarity.NEARLY_EQUAL and not fields.is_brief(first.record)
        return is_close and agreeing >= _CITATION - {"authors"}
    if evidence.title is Similarity.UNLIKE:
        is_translated = evidence.is_translated or len({title.language for title in titles}) > 1
        return is_cited_alike and is_translated
    if evidence.title is Similarity.COMMENT:
        # Letters and their reply are also cited together, with all their authors.
        return len(first.record.authors) == len(second.record.authors)
    if evidence.title is Similarity.REWORDED and evidence.is_translated:
        return True
    return evidence.title is Similarity.NEARLY_EQUAL or "abstract" in agreeing


def _tolerated_with_identifier(
    evidence: _Evidence, identifier: str, a: Record, b: Record
) -> set[str]:
    """The fields in which records with one identifier may differ."""
    agreeing, differing = evidence.agreeing, evidence.differing
    if scheme_of(identifier) not in _INHERITED:
        is_mistaken = "title" in differing and differing & {"authors", "year", "volume", "pages"}
        return set() if is_mistaken and "authors" not in agreeing else differing
    # A book has an ISBN for each binding.
    tolerated = {"year", "venue", "ISBN"}
    if "title" in agreeing:
        tolerated.add("abstract")
    if evidence.title in (Similarity.EQUAL, Similarity.MISSPELT) and evidence.is_distinctive:
        # An article gets its volume and pages after it first appears.
        tolerated |= {"kind", "volume", "issue"} | (
            _PLACE if {a.kind, b.kind} <= {"article", "misc"} else set()
        )
        tolerated |= {"authors"} if evidence.has_same_pages else set()
    part = next((r for r in (a, b) if r.kind == "incollection" and r.pages), None)
    if part and any(r.kind == "book" and not r.pages for r in (a, b)):
        # A book's opening chapter often has its title.
        tolerated.discard("kind")
    is_one_text = evidence.has_same_pages or evidence.is_translated or "abstract" in agreeing
    is_companion = evidence.title in (Similarity.NUMBERED, Similarity.COMMENT, Similarity.ERRATUM)
    if "authors" in agreeing and is_one_text and not is_companion:
        tolerated |= {"title", "abstract"}
    return tolerated


def _tolerated(evidence: _Evidence, a: Record, b: Record) -> set[str]:
    """The fields in which records may differ that have one title, on one page of one volume."""
    agreeing, tolerated = evidence.agreeing, set[str]()
    if not evidence.is_distinctive or "authors" not in agreeing:
        return tolerated
    if "pages" not in agreeing:
        return _tolerated_in_volume(evidence, a, b)
    if evidence.has_same_pages:
        tolerated |= {"issue", "venue", "abstract", "kind", "article number"}
    # Journals have translated and former names.
    if {"volume", "year"} <= agreeing:
        tolerated.add("venue")
    # Embase has put the number of a supplement for that of its volume.
    if {"title", "year", "venue", "abstract"} <= agreeing:
        tolerated.add("volume")
    # Volumes span the new year, and proceedings appear after it.
    if _is_a_year_apart(a, b) and ("volume" in agreeing or evidence.has_same_pages):
        tolerated.add("year")
    # Some give the year in which it first appeared, or was entered.
    if {"title", "volume"} <= agreeing and ("issue" in agreeing or evidence.has_same_pages):
        tolerated |= set() if "venue" in evidence.differing else {"year"}
    return tolerated


def _tolerated_in_volume(evidence: _Evidence, a: Record, b: Record) -> set[str]:
    """With one title in one volume, but no common first page, one more field may be wrong."""
    agreeing = evidence.agreeing
    if evidence.title is Similarity.EQUAL and {"venue", "issue", "abstract"} <= agreeing:
        return {"pages", "year"} if "volume" in agreeing else {"pages"}
    if {"title", "year"} <= agreeing and "venue" not in evidence.differing:
        is_there = len(agreeing & {"venue", "volume", "issue"}) > 1 and fields.share_pages(a, b)
        return {"pages"} if is_there else set()
    if evidence.title not in (Similarity.EQUAL, Similarity.MISSPELT):
        return set()
    if "venue" not in agreeing:
        return {"venue"} if {"year", "volume", "issue"} <= agreeing else set()
    is_late = "abstract" in agreeing and a.kind == b.kind == "inproceedings"
    is_near = _is_a_year_apart(a, b) and ("volume" in agreeing or is_late)
    return {"year"} if fields.is_ahead_of_print(a, b) or is_near else set()


def _is_held_twice(evidence: _Evidence, a: Record, b: Record) -> bool:
    agreeing = evidence.agreeing
    is_early = "venue" in agreeing and fields.is_ahead_of_print(a, b)
    is_same_text = "abstract" in agreeing or evidence.has_same_pages or is_early
    is_same_title = evidence.title is Similarity.EQUAL and evidence.is_distinctive
    return is_same_title and "authors" in agreeing and is_same_text


def _is_a_year_apart(a: Record, b: Record) -> bool:
    return abs((a.year or 0) - (b.year or 0)) == 1


def _is_enough(evidence: _Evidence, first: Description, second: Description) -> bool:
    """Whether what agrees would single out one work. The weaker the title, the more it takes."""
    agreeing, (a, b) = evidence.agreeing, (first.record, second.record)
    is_on_page = "pages" in agreeing and bool(agreeing & {"volume", "venue"})
    is_on_page |= evidence.has_same_pages and {"authors", "year"} <= agreeing
    is_on_page |= agreeing >= _CITATION and fields.share_pages(a, b)
    if evidence.title is None:
        return evidence.has_same_pages and agreeing >= _CITATION
    if evidence.title not in _ALIKE:
        return evidence.is_retitled and is_on_page
    if evidence.title is Similarity.LONGER:
        is_named = "authors" in agreeing or evidence.has_same_pages
        is_same_text = {"authors", "year", "venue", "abstract"} <= agreeing
        return evidence.is_distinctive and ((is_on_page and is_named) or is_same_text)
    if evidence.title is Similarity.MISSPELT:
        is_placed = is_on_page or "abstract" in agreeing
        is_placed |= "venue" in agreeing and bool(agreeing & {"volume", "year"})
        is_named = "authors" in agreeing or (evidence.has_same_pages and is_on_page)
        return evidence.is_distinctive and is_placed and is_named
    has_key = evidence.has_same_key
    if first.title.is_generic:
        is_in_book = "venue" in agreeing and "article" not in (a.kind, b.kind)
        is_placed = is_in_book or {"venue", "volume", "issue"} <= agreeing or has_key
        return is_on_page or "abstract" in agreeing or (is_placed and "authors" in agreeing)
    if "authors" in agreeing:
        return evidence.is_distinctive or len(agreeing) > 2 or has_key
    is_placed = is_on_page or (evidence.is_distinctive and {"venue", "year"} <= agreeing)
    is_placed |= first.title.is_very_long and "year" in agreeing and not (a.authors and b.authors)
    return is_placed or has_key or (evidence.is_distinctive and "abstract" in agreeing)


def _other(names: set[str] | frozenset[str]) -> str:
    """
    >>> _other({"pages"}), _other({"venue", "year"})
    ('other pages', 'another year and venue')
    """
    words = _in_words(names)
    return f"{'other' if words.startswith(('authors', 'pages')) else 'another'} {words}"


def _in_words(names: set[str] | frozenset[str]) -> str:
    *others, last = [*sorted(names.difference(_ORDER)), *(n for n in _ORDER if n in names)] or [""]
    return f"{', '.join(others)} and {last}" if others else last
