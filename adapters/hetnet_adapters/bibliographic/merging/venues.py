"""Which spellings are one venue, or one organisation."""

import re
from collections import defaultdict
from collections.abc import Sequence

from hetnet_adapters.bibliographic.cleaning import words
from hetnet_adapters.bibliographic.merging.clusters import Clusters, with_iri
from hetnet_adapters.bibliographic.record import Venue

_SMALL = {"the", "of", "and", "on", "in", "for", "de", "des", "der", "fur", "und", "la", "et", "at"}
# Journals' names end in Proceedings too, but not after a year.
_MEETING = re.compile(
    r"(?i)\b(?:proc\b(?!\W*$)|proceedings of|\d+\W+proc|conf(?:erence)?\b|symp|workshop|meeting)"
)
_EDITION = re.compile(
    r"proc|proceedings|annual|\d+(?:st|nd|rd|th)?|first|second|third|twenty|thirty|forty"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th"
)
_YEAR_OR_ORDINAL = re.compile(r"(?:19|20)\d\d|\d+(?:st|nd|rd|th)")
# As in "…, AIED 2017, Wuhan" and "… (KDD '19)".
_ACRONYM = re.compile(r"(?:^|, |\()([A-Z][A-Za-z&+/-]*[A-Z]) ?(?:(?:19|20)\d\d|['’]\d\d)\b")
_SPONSORS = {"IEEE", "ACM", "USA", "UK", "IFIP", "SIAM", "IEEE/ACM", "ACM/IEEE"}
_LARGEST_BLOCK = 200


def venue_key(name: str) -> tuple[str, ...]:
    """The words that matter. The editions of a conference are one venue.

    >>> venue_key("Proceedings of the 12th Conference on Graphs, 2019")
    ('conference', 'graphs')
    """
    dropped = _EDITION if _MEETING.search(name) else _YEAR_OR_ORDINAL
    found = words(name)
    return tuple([w for w in found if w not in _SMALL and not dropped.fullmatch(w)] or [name])


def organisation_key(name: str) -> str:
    """
    >>> organisation_key("Univ Michigan") == organisation_key("The University of Michigan")
    True
    """
    stems = ("univ", "inst", "hosp", "coll", "acad", "technol")
    found = [word for word in words(name) if word not in _SMALL] or [name]
    return " ".join(next((stem for stem in stems if w.startswith(stem)), w) for w in found)


def cluster_venues(venues: Sequence[Venue], merge: bool) -> Clusters:
    """By ISSN, then by name, then an abbreviation with the only name that it fits.

    >>> names = ["J. Comput. Chem.", "Journal of Computational Chemistry", "Cell", "AddedValues"]
    >>> list(cluster_venues([Venue((name,)) for name in names], True).groups().values())
    [[0, 1], [2], [3]]
    """
    clusters = Clusters([with_iri(venue.identifiers, venue.iri) for venue in venues], {"issn"})
    if not merge:
        clusters.join_namesakes(((venue.name, item) for item, venue in enumerate(venues)), "")
        return clusters
    clusters.join_by_identifier()
    names = [(name, item) for item, venue in enumerate(venues) for name in venue.names]
    keys = [(venue_key(name), item) for name, item in names]
    acronyms = [
        (venue_key(found[1]), item)
        for name, item in names
        if (found := _ACRONYM.search(name)) and found[1] not in _SPONSORS
    ]
    clusters.join_namesakes(keys + acronyms, "same name")
    blocks: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
    for key, item in keys:
        if len(key) > 1:
            blocks["".join(word[0] for word in key) + key[-1][:3]][key] = item
    for block in blocks.values():
        if 1 < len(block) <= _LARGEST_BLOCK:
            _join_abbreviations(block, clusters)
    return clusters


def _join_abbreviations(block: dict[tuple[str, ...], int], clusters: Clusters) -> None:
    ordered = sorted(block, key=lambda key: -sum(map(len, key)))
    for position, key in enumerate(ordered):
        fuller = (other for other in ordered[:position] if _abbreviates(key, other))
        roots = {clusters.root(block[other]) for other in (key, *fuller)}
        if len(roots) == 2 and not all(map(clusters.identifiers_of, roots)):
            clusters.join(min(roots), max(roots), "the only name that the abbreviation fits")


def _abbreviates(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    pairs = zip(short, full, strict=True)
    return all(a == b or (b.startswith(a) and len(b) > len(a) + 1) for a, b in pairs)
