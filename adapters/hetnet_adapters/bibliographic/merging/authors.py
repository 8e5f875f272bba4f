"""Which names are one author."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from hetnet_adapters.bibliographic.cleaning import words
from hetnet_adapters.bibliographic.memory import remembered
from hetnet_adapters.bibliographic.merging.clusters import Clusters, with_iri
from hetnet_adapters.bibliographic.record import Person

NameKey = tuple[str, ...]
# With more spellings than this for a surname and an initial, an abbreviation proves nothing.
_LARGEST_BLOCK = 60


@remembered
def name_key(name: str) -> NameKey:
    """The last word of the surname, then the other words: exports cut long names differently.

    >>> name_key("Jason A. Owen-Smith"), name_key("Wei Wang 0001")
    (('owensmith', 'jason', 'a'), ('wang0001', 'wei'))
    """
    *others, last = (re.sub(r" (?=0\d{3}$)", "", name) if "0" in name else name).split() or [""]
    return "".join(words(last)), *words(" ".join(others))


def surname(person: Person) -> str:
    return name_key(person.name)[0].rstrip("0123456789")


def cluster_people(people: Sequence[Person], merge: bool) -> Clusters:
    """By identifier, then by name, then an abbreviated name with the only one that it fits.

    >>> names = [("Li", "Ann"), ("Li", "A."), ("Wu", "Bo"), ("Wu", "Bin"), ("Wu", "B.")]
    >>> list(cluster_people([Person(*name) for name in names], True).groups().values())
    [[0, 1], [2], [3], [4]]
    """
    clusters = Clusters([with_iri(person.identifiers, person.iri) for person in people])
    if not merge:
        clusters.join_namesakes((((p.name, p.identifiers), i) for i, p in enumerate(people)), "")
        return clusters
    # dblp files the namesakes whom it has not told apart yet under their bare name.
    clusters.join_by_identifier(weak="dblp")
    keys = [(name_key(name), item) for item, person in enumerate(people) if (name := person.name)]
    clusters.join_namesakes(keys, "same name")
    blocks: dict[NameKey, dict[NameKey, list[int]]] = defaultdict(lambda: defaultdict(list))
    surnames = Counter([key[0] for key, _ in keys])
    for key, item in keys:
        if surnames[key[0]] > 1 and len(key) > 1:
            blocks[key[0], key[1][0]][key].append(item)
    for block in blocks.values():
        if 1 < len(block) <= _LARGEST_BLOCK:
            _join_abbreviations(block, clusters)
    return clusters


def _join_abbreviations(block: dict[NameKey, list[int]], clusters: Clusters) -> None:
    ordered = sorted(block, key=lambda key: -sum(map(len, key)))
    for position, key in enumerate(ordered):
        own = {clusters.root(item) for item in block[key]}
        fuller = (other for other in ordered[:position] if _abbreviates(key, other))
        roots = own | {clusters.root(item) for other in fuller for item in block[other]}
        if len(own) == 1 and len(roots) == 2 and not clusters.differ(*roots):
            clusters.join(min(roots), max(roots), "the only fuller name that fits")


def _abbreviates(short: NameKey, full: NameKey) -> bool:
    pairs = zip(short[1:], full[1:], strict=False)
    return len(short) <= len(full) and all(a in (b, b[0]) for a, b in pairs)
