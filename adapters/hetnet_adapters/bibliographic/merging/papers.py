"""Which records are one paper."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from hetnet_adapters.bibliographic.cleaning import words
from hetnet_adapters.bibliographic.merging.authors import surname
from hetnet_adapters.bibliographic.merging.clusters import Clusters, with_iri
from hetnet_adapters.bibliographic.record import Record

# A title that comes more often than this in a year, such as "Editorial", names no paper.
_CROWD = 50


def title_key(title: str) -> str:
    return "".join(words(title))


def cluster_records(
    records: Sequence[Record], merge: bool, doubt: Callable[[Record, Record, str], None]
) -> Clusters:
    """By identifier, then by title and year where the authors agree and no identifier differs.

    `doubt` hears of records that share an identifier and nothing else: they stay apart.
    """
    clusters = Clusters([with_iri(record.identifiers, record.iri) for record in records])
    if not merge:
        return clusters
    holders: dict[str, int] = {}
    for item, identifiers in enumerate(clusters.identifiers):
        for identifier in identifiers:
            holder = holders.setdefault(identifier, item)
            if holder == item:
                continue
            if identifier.startswith(("doi:", "oclc:")) and unrelated(
                records[holder], records[item]
            ):
                doubt(records[holder], records[item], identifier)
            else:
                clusters.join(holder, item, f"same {identifier}")
    namesakes = defaultdict(list)
    for item, record in enumerate(records):
        namesakes[title_key(record.full_title), record.year].append(item)
    for (title, _), items in namesakes.items():
        for position, item in enumerate(items if title and len(items) <= _CROWD else ()):
            for other in items[:position]:
                if _agree(records[other], records[item]) and not clusters.differ(other, item):
                    clusters.join(other, item, "same title, year and authors")
    return clusters


def unrelated(first: Record, second: Record) -> bool:
    """Chapters may all carry their book's DOI, and abstracts that of their supplement."""
    ours, theirs = _surnames(first), _surnames(second)
    if not (ours and theirs and first.title and second.title) or ours & theirs:
        return False
    return not similar_titles(first, second)


def similar_titles(first: Record, second: Record) -> bool:
    a, b = set(words(first.title)), set(words(second.title))
    return 2 * len(a & b) >= max(len(a), len(b))


def _agree(first: Record, second: Record) -> bool:
    if first.volume and second.volume and words(first.volume) != words(second.volume):
        return False
    ours, theirs = _surnames(first), _surnames(second)
    if not ours or not theirs:
        return bool(first.id) and first.id == second.id
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _surnames(record: Record) -> set[str]:
    return {surname(author.person) for author in record.authors} - {""}
