"""A key: columns whose values name the rows of a table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hetnet.formats.cells import column_key
from hetnet_adapters.tables.nodes import NodeTables, name_of


@dataclass(frozen=True)
class Key:
    """All columns go by column key."""

    columns: tuple[str, ...]
    target: NodeTables
    to: tuple[str, ...]
    reason: str


class TablesByName:
    """Finds a table by its name as written; else whatever its case; else by its type."""

    def __init__(self, groups: Iterable[NodeTables]) -> None:
        self.groups = list(groups)
        self._levels = [defaultdict[str, dict[NodeTables, None]](dict) for _ in range(3)]
        for group in self.groups:
            names = [*map(name_of, group.tables), *(note.name for note in group.earlier.notes)]
            spellings = names, map(column_key, names), [group.type]
            for level, own in zip(self._levels, spellings, strict=True):
                for name in own:
                    level[name][group] = None

    def named(self, name: str) -> Sequence[NodeTables]:
        wanted = zip(self._levels, (name, column_key(name), column_key(name)), strict=True)
        return next((list(level[key]) for level, key in wanted if key in level), [])
