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
_ARXIV_DOI = "doi:10.48550/"
_PLACE = {"year", "venue", "volume", "issue", "pages"}
_CITATION = {"authors", "year", "venue", "volume"}
# Any of these is worth a person's look.
_CLOSE = ({"title", "authors"}, {"authors", "volume", "pages"}, {"title", "volume", "pages"})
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


def weigh(first: Description, second: Description) -> Verdict:
    """Any field that differs keeps two records apart, unless surer ones show it to be wrong."""
    a, b = first.record, second.record
    if a.iri and a.iri == b.iri:
        return Verdict("same", f"same iri:{a.iri}", strength=100, identifier=a.iri)
    if a.parted and a.is_parted_from(b):
        return Verdict("different", "parted by a verdict", frozenset(["verdict"]))
    identifier, conflicts = _identifiers(a, b)
    evidence = _evidence(first, second)
    if identifier:
        tolerated = _tolerated_with_identifier(evidence, identifier, a, b) | (
            conflicts - _REGISTERED
        )
        is_enough = True
    else:
        tolerated, is_enough = _tolerated(evidence, a, b), _is_enough(evidence, first, second)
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
        problem = f"another {_in_words(against)}" if against else "too little else to go by"
        return Verdict("doubtful", f"{same}, but {problem}", against, identifier=identifier)
    reason = f"another {_in_words(against)}" if against else "too little in common"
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
                # Exports escape the brackets of a DOI in many ways.
                values[scheme_of(identifier)][side].add(re.sub(r"&\w+;|[<>\\]", "", identifier))
    conflicts = {scheme for scheme, (a, b) in values.items() if a and b and a.isdisjoint(b)}
    return min(shared, key=lambda found: scheme_of(found) in _INHERITED, default=""), conflicts


def _evidence(first: Description, second: Description) -> _Evidence:
    a, b = first.record, second.record
    titles = first.title, second.title
    alike = similarity(*titles) if all(title.letters for title in titles) else None
    found = {
        "title": alike and alike in (Similarity.EQUAL, Similarity.MISSPELT, Similarity.LONGER),
        "year": a.year == b.year if a.year and b.year else None,
        "authors": fields.authors_agree(a, b),
        "venue": fields.venues_agree(a.venue, b.venue),
        "volume": fields.volumes_agree(a.volume, b.volume),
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
    part = next((r for r in (a, b) if r.kind == "incollection" and r.pages), None)
    if part and any(r.kind == "book" and not r.pages for r in (a, b)):
        # A book's opening chapter often has its title.
        tolerated.discard("kind")
    is_one_text = evidence.has_same_pages or evidence.is_translated or "abstract" in agreeing
    if "authors" in agreeing and is_one_text and evidence.title is not Similarity.COMPANION:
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
        is_translation = evidence.title is Similarity.REWORDED and evidence.is_translated
        if is_translation or _is_original(evidence) or evidence.title is Similarity.NEARLY_EQUAL:
            tolerated.add("title")
    if "volume" in agreeing:
        # Journals have translated and former names, and volumes that span the new year.
        tolerated |= {"venue"} if "year" in agreeing else set()
        tolerated |= {"year"} if abs((a.year or 0) - (b.year or 0)) == 1 else set()
    return tolerated


def _tolerated_in_volume(evidence: _Evidence, a: Record, b: Record) -> set[str]:
    """With one title in one volume, but no common first page, one more field may be wrong."""
    agreeing = evidence.agreeing
    if evidence.title is not Similarity.EQUAL:
        return set()
    if "volume" not in agreeing:
        is_early = fields.is_ahead_of_print(a, b) or fields.is_ahead_of_print(b, a)
        return {"year"} if is_early and "venue" in agreeing else set()
    if {"year", "venue"} <= agreeing:
        return {"pages"} if fields.share_pages(a, b) else set()
    if "venue" in agreeing:
        return {"year"} if abs((a.year or 0) - (b.year or 0)) == 1 else set()
    return {"venue"} if {"year", "issue"} <= agreeing else set()


def _is_original(evidence: _Evidence) -> bool:
    """Whether a title in another language stands on the pages of its translation."""
    is_there = evidence.has_same_pages and evidence.agreeing >= _CITATION
    return evidence.title is Similarity.UNLIKE and evidence.is_translated and is_there


def _is_enough(evidence: _Evidence, first: Description, second: Description) -> bool:
    """Whether what agrees would single out one work. The weaker the title, the more it takes."""
    agreeing, (a, b) = evidence.agreeing, (first.record, second.record)
    is_on_page = "pages" in agreeing and bool(agreeing & {"volume", "venue"})
    if evidence.title in (None, Similarity.COMPANION, Similarity.UNLIKE):
        is_untitled = evidence.title is None and evidence.has_same_pages and agreeing >= _CITATION
        return is_untitled or _is_original(evidence)
    if evidence.title in (Similarity.LONGER, Similarity.NEARLY_EQUAL, Similarity.REWORDED):
        is_named = "authors" in agreeing or evidence.has_same_pages
        return evidence.is_distinctive and is_on_page and is_named
    if evidence.title is Similarity.MISSPELT:
        is_placed = is_on_page or "abstract" in agreeing
        is_placed |= "venue" in agreeing and bool(agreeing & {"volume", "year"})
        return evidence.is_distinctive and is_placed and "authors" in agreeing
    has_key = evidence.has_same_key
    if first.title.is_generic:
        is_in_book = "venue" in agreeing and "article" not in (a.kind, b.kind)
        is_placed = is_in_book or {"venue", "volume", "issue"} <= agreeing or has_key
        return is_on_page or "abstract" in agreeing or (is_placed and "authors" in agreeing)
    if "authors" in agreeing:
        return evidence.is_distinctive or len(agreeing) > 2 or has_key
    is_placed = is_on_page or (evidence.is_distinctive and {"venue", "year"} <= agreeing)
    return is_placed or has_key or (evidence.is_distinctive and "abstract" in agreeing)


def _in_words(names: set[str] | frozenset[str]) -> str:
    *others, last = [*sorted(names.difference(_ORDER)), *(n for n in _ORDER if n in names)] or [""]
    return f"{', '.join(others)} and {last}" if others else last
