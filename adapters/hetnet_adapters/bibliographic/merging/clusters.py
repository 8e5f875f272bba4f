"""Groups of things found to be the same, which remember their identifiers."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

from hetnet.core.partition import Partition
from hetnet.graph.names import BLANK
from hetnet_adapters.bibliographic.identifiers import scheme_of


def with_iri(identifiers: Iterable[str], iri: str) -> list[str]:
    """An IRI counts as an identifier, so two IRIs never merge by name. A blank node has none."""
    return [*identifiers, f"iri:{iri}"] if iri and not iri.startswith(BLANK) else [*identifiers]


class Clusters(Partition):
    """A partition of items that have identifiers.

    >>> clusters = Clusters([["orcid:1"], ["orcid:2"], []])
    >>> clusters.differ(0, 1), clusters.differ(0, 2)
    (True, False)
    """

    def __init__(self, identifiers: Sequence[Sequence[str]], several: Collection[str] = ()) -> None:
        """One thing may have `several` identifiers of some schemes, as a journal has ISSNs."""
        super().__init__(len(identifiers))
        self.identifiers = identifiers
        # Why each item that is not the first of its cluster joined it.
        self.reasons: dict[int, str] = {}
        self._several = several
        self._gathered: dict[int, set[str]] = {}

    def identifiers_of(self, item: int) -> Collection[str]:
        root = self.root(item)
        return self._gathered.get(root) or self.identifiers[root]

    def differ(self, first: int, second: int) -> bool:
        """Whether two clusters have identifiers of one scheme, and share none of that scheme."""
        ours, theirs = self.identifiers_of(first), self.identifiers_of(second)
        if not ours or not theirs:
            return False
        shared = {scheme_of(identifier) for identifier in ours if identifier in theirs}
        both = set(map(scheme_of, ours)) & set(map(scheme_of, theirs))
        return bool(both.difference(shared, self._several))

    def join(self, first: int, second: int, reason: str) -> None:
        kept, lost = self.unite(first, second)
        if kept == lost:
            return
        small, large = sorted((self._take(kept), self._take(lost)), key=len)
        large |= small
        self._gathered[kept], self.reasons[lost] = large, reason

    def join_by_identifier(self, weak: str = "") -> None:
        """An identifier of the `weak` scheme counts only where no other tells its holders apart."""
        holders: dict[str, int] = {}
        for item, identifiers in enumerate(self.identifiers):
            for identifier in identifiers:
                holder = holders.setdefault(identifier, item)
                if holder != item and not (
                    scheme_of(identifier) == weak and self.differ(holder, item)
                ):
                    self.join(holder, item, f"same {identifier}")

    def join_namesakes(self, keys: Iterable[tuple[Hashable, int]], reason: str) -> None:
        """Join the items of each key. If some of them differ, only those with no identifier."""
        groups = defaultdict(list)
        for key, item in keys:
            groups[key].append(item)
        for items in groups.values():
            if len(items) == 1:
                continue
            roots = list(dict.fromkeys(map(self.root, items)))
            known = [root for root in roots if self.identifiers_of(root)]
            if any(self.differ(a, b) for i, a in enumerate(known) for b in known[:i]):
                roots = [root for root in roots if not self.identifiers_of(root)]
            for root in roots[1:]:
                self.join(roots[0], root, reason)

    def _take(self, root: int) -> set[str]:
        return self._gathered.pop(root, None) or set(self.identifiers[root])
