"""Numbered items that are joined into groups."""


class Partition:
    """A union-find in which a group goes by its first item.

    >>> partition = Partition(3)
    >>> partition.unite(2, 1), partition.root(2), list(partition.groups().values())
    ((1, 2), 1, [[0], [1, 2]])
    """

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def root(self, item: int) -> int:
        parents = self._parents
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    def unite(self, first: int, second: int) -> tuple[int, int]:
        """The root that stays, and the one that is lost; the same if they were one group."""
        kept, lost = sorted((self.root(first), self.root(second)))
        self._parents[lost] = kept
        return kept, lost

    def groups(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for item, parent in enumerate(self._parents):
            if parent == item:
                found[item] = [item]
            else:
                found[self.root(item)].append(item)
        return found
