"""Finding the keys that nobody declared, from names and values.

Small whole numbers lie among the ids of any table, so for them the name must point to the table
too. The weaker that hint, the better the values must fit.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from hetnet.formats import ReadOptions
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.hints import Hint, Hints, Name
from hetnet_adapters.tables.keys import Key
from hetnet_adapters.tables.nodes import NodeTables
from hetnet_adapters.tables.roles import is_label
from hetnet_adapters.tables.values import Holders, Values

# What programs write for "none" in a column of whole numbers.
_NONE = frozenset({"0", "-1"})
_NEARLY_ALL = 0.98
# How many tables a column is compared with for each kind of evidence, however many there are.
_MOST = 20

Keys = Mapping[NodeTables, Mapping[tuple[str, ...], Key]]


@dataclass(frozen=True)
class _Match:
    """A column, beside a column of unique values that it might refer to."""

    group: NodeTables
    key: str
    target: NodeTables
    to: str

    @property
    def values(self) -> Values:
        return self.group.columns[self.key]

    @cached_property
    def ids(self) -> Values:
        return self.target.ids if self.is_to_id else self.target.columns[self.to]

    @property
    def is_to_id(self) -> bool:
        return (self.to,) == self.target.id_columns

    @property
    def is_self(self) -> bool:
        return self.target is (self.group.extends or self.group)

    @cached_property
    def found(self) -> set[str]:
        return self.values.items & self.ids.distinct

    @property
    def is_numeric(self) -> bool:
        """Whether it is numbers that match, even if words stand between them."""
        found = self.found
        return self.values.are_numbers or sum(map(str.isdigit, found)) > len(found) / 2

    @cached_property
    def count(self) -> int:
        items = self.values.items
        return len(items) - sum(mark in items and mark not in self.found for mark in _NONE)

    @property
    def share(self) -> float:
        return len(self.found) / max(1, self.count)

    @property
    def coverage(self) -> float:
        return len(self.found) / len(self.ids.distinct)

    @cached_property
    def span(self) -> tuple[int, int, int]:
        """Of whole numbers: the ids up to the last one found, those from the first, the range."""
        found, ids = [int(v) for v in self.found if _is_whole(v)] or [0], self.ids.whole_numbers
        last = bisect_right(ids, max(found))
        return last, last - bisect_left(ids, min(found)), max(found) - min(found) + 1

    def is_no_chance(self, name: Name) -> bool:
        """Ids with wide gaps between them are not hit by chance, though round amounts are."""
        _, between, width = self.span
        found, density = len(self.found), between / width
        if self.share < _NEARLY_ALL or all(value[-1] in "05" for value in self.found):
            return False
        if name.is_id:
            return density <= 0.5 and density ** min(found, 100) < 1e-4
        return found >= 8 and density <= 0.05

    def as_key(self, why: str) -> Key:
        part = "all" if len(self.found) == self.count else f"{len(self.found):,} of"
        values = f"{part} {self.count:,} values are" if self.count > 1 else "its one value is"
        return Key(
            (self.key,), self.target, (self.to,), f"{why}{', and ' * bool(why)}{values} there"
        )


def inferred_keys(
    known: Keys, closed: Mapping[NodeTables, set[str]], options: ReadOptions
) -> list[tuple[NodeTables, Key]]:
    """The keys among the columns that are not `closed`."""
    search = _Search(known, options)
    free = [(g, key) for g in known for key in g.names if key not in closed[g]]
    free = [(group, key) for group, key in free if _could_refer(group, key)]
    # The later kinds of evidence ask which tables are linked already.
    for find in (search.by_name_or_values, search.by_other_column, search.by_elimination):
        rest = []
        for group, key in free:
            if found := find(group, key):
                search.add(group, found)
            else:
                rest.append((group, key))
        free = rest
    return search.found + list(_composite_keys(known, closed, search.linked))


def _is_whole(value: str) -> bool:
    return value.isascii() and value.isdigit() and len(value) < 40


def _could_refer(group: NodeTables, key: str) -> bool:
    values = group.columns[key]
    if not values.cells or values.words > 30 or headings.TEXT.fullmatch(key):
        return False
    if group.types.get(key) in ("boolean", "vector") or key.startswith(headings.PREDICTED):
        return False
    is_id = (key,) == group.id_columns
    return not (is_id and (group.extends or key in headings.ROW_ID)) and not values.are_vectors


class _Search:
    def __init__(self, known: Keys, options: ReadOptions) -> None:
        self._options = options
        self._order = {group: place for place, group in enumerate(known)}
        self._targets = [g for g in known if not g.extends and g.ids.cells]
        self._hints = Hints([group for group in known if not group.extends and group.size])
        self._holders = Holders({group: group.ids.distinct for group in self._targets})
        self.linked = {(g, key.target) for g, keys in known.items() for key in keys.values()}
        self._used = {target for group, target in self.linked if target is not group}
        self.found: list[tuple[NodeTables, Key]] = []

    def add(self, group: NodeTables, key: Key) -> None:
        self.found.append((group, key))
        self.linked.add((group, key.target))
        self._used.update([key.target] * (key.target is not group))

    def by_name_or_values(self, group: NodeTables, key: str) -> Key | None:
        name, values = Name(group.names[key]), group.columns[key]
        hints = self._hints.of(name, group.extends or group)
        if not values.are_numbers or (
            values.are_digits and len(values.items) >= (2 if name.is_id else 8)
        ):
            hints = dict.fromkeys(self._holders.of(values), Hint.NONE) | hints
        fitting = []
        for target, hint in hints.items():
            if target.ids.cells:
                match = _Match(group, key, target, target.id_columns[0])
                if self._fits(match, name, hint):
                    size = len(match.ids.distinct)
                    # Of tables with the same ids, the others say more about the fullest one.
                    rank = hint, round(match.share, 1), size if hint >= Hint.ID else -size
                    fitting.append((rank, match, hint))
        if not fitting:
            return None
        _, match, hint = max(fitting, key=lambda found: found[0])
        return match.as_key(hint.reason)

    def _fits(self, match: _Match, name: Name, hint: Hint) -> bool:
        values, group = match.values, match.group
        if not match.found or (match.is_self and self._is_no_reference(match)):
            return False
        if (match.key,) == group.id_columns:
            return self._extends(match, name, hint)
        if not match.is_numeric:
            # Codes of two or three letters meet by chance, as those of states and of countries do.
            are_short = all(len(id) <= 3 and id.isalpha() for id in match.found)
            are_words = match.is_self and not any(map(str.isdigit, "".join(match.found)))
            is_sure = match.share >= (0.9 if are_short else 0.6 if are_words else 0.5)
            return is_sure or hint >= Hint.SELF
        if not name.is_id and not values.separator and name.is_count:
            return False
        if hint >= Hint.ID and not name.is_id:
            # A film's rating is no row of the table of ratings, which has such a column itself.
            twin = match.target.columns.get(match.key) if match.key != match.to else None
            # A column such as rank may be unique by chance, but then it seldom comes first.
            is_first = hint == Hint.TABLE or match.to == next(iter(match.target.names))
            return match.share >= 0.5 and is_first and not (twin and twin.are_numbers)
        if hint >= Hint.ID or (hint == Hint.SELF and headings.REFERENCE.fullmatch(name.bare)):
            return True
        if hint == Hint.SELF or (hint == Hint.PART and name.is_id):
            return match.share >= 0.8
        if match.share < _NEARLY_ALL:
            return False
        if hint == Hint.PART and match.span[0] >= len(match.ids.distinct) / 2:
            return True
        if hint in (Hint.STAFF, Hint.PERSON):
            return name.is_id or name.is_agent
        if hint == Hint.LIKE and (name.is_id or (match.coverage == 1 and name.is_agent)):
            return True
        return match.is_no_chance(name)

    def _is_no_reference(self, match: _Match) -> bool:
        """Whether a column that holds its own table's ids is labels, or the id once more."""
        group, values = match.group, match.values
        if is_label(match.key, self._options) and (match.share < 1 or values.are_digits):
            return not (match.share == 1 and Name(group.names[match.key]).is_superior)
        pairs = [pair for pair in group.tuples((match.key, *group.id_columns[:1])) if pair[0]]
        return sum(pair[0] == pair[-1] for pair in pairs) > len(pairs) / 2

    def _extends(self, match: _Match, name: Name, hint: Hint) -> bool:
        """Whether a table's own ids are those of another, with one row for one."""
        group, target = match.group, match.target
        if hint < Hint.ID:
            # The rows of a subtype, such as museums among sights.
            is_part = name.is_id and group.size < target.size / 2
            return is_part and match.is_numeric and match.is_no_chance(name)
        if match.share < 0.9 or self._hints.is_called(group, name):
            return False
        order = self._order
        return hint == Hint.TABLE or (target.size, -order[target]) > (group.size, -order[group])

    def by_other_column(self, group: NodeTables, key: str) -> Key | None:
        """A key to a column of unique codes that is not its table's id."""
        name, values = Name(group.names[key]), group.columns[key]
        if (key,) == group.id_columns or values.words >= 3 or len(self._order) < 2:
            return None
        hints = self._hints.of(name, group)
        named = [t for t, hint in hints.items() if hint >= Hint.PART and t is not group]
        choices = [(t, to) for t in named for to in self._codes.get(t, ())]
        choices += self._codes_by_key.get(key, [])[:_MOST]
        if not values.are_numbers:
            choices += self._code_holders.of(values)
        fitting = []
        for target, to in dict.fromkeys(choices):
            # Beside a key to a table, its other columns are copies, such as a billing address.
            if target is group or {(group, target), (target, group)} & self.linked:
                continue
            match = _Match(group, key, target, to)
            is_alike = to == key or (target in named and name.ends_like(target.names[to]))
            is_named = target in named or (is_alike and name.is_id)
            if match.is_numeric and not (is_alike and is_named):
                continue
            repeats = values.variety <= 0.9
            if match.share >= (0.8 if is_named else _NEARLY_ALL) and (
                (target in named and match.found) or (repeats and match.count >= 5)
            ):
                fitting.append(((is_named, is_alike, match.share), match))
        if not fitting:
            return None
        (is_named, *_), match = max(fitting, key=lambda found: found[0])
        return match.as_key("its name points there" * is_named)

    @cached_property
    def _codes(self) -> dict[NodeTables, list[str]]:
        return {group: _columns_of_codes(group)[:_MOST] for group in self._order}

    @cached_property
    def _codes_by_key(self) -> dict[str, list[tuple[NodeTables, str]]]:
        found = defaultdict(list)
        for group in self._order:
            for key in self._codes[group]:
                found[key].append((group, key))
        return found

    @cached_property
    def _code_holders(self) -> Holders[tuple[NodeTables, str]]:
        pairs = (pair for pairs in self._codes_by_key.values() for pair in pairs)
        return Holders({(group, key): group.columns[key].distinct for group, key in pairs})

    def by_elimination(self, group: NodeTables, key: str) -> Key | None:
        """Ids whose name points to no table: the rows must speak for the key themselves."""
        name, values = Name(group.names[key]), group.columns[key]
        if not name.is_id or not values.are_digits or (key,) == group.id_columns:
            return None
        start = bisect_left(self._by_size, len(values.items) - 1, key=lambda g: g.size)
        for target in self._by_size[start : start + _MOST]:
            match = _Match(group, key, target, target.id_columns[0])
            if match.is_self or match.share < 1 or (group, target) in self.linked:
                continue
            if word := _describing(match, name):
                return match.as_key(f"the rows that it names say {word!r}")
            is_last = match.span[0] == len(match.ids.distinct) >= 20
            if is_last and match.coverage >= 0.8 and target not in self._used:
                return match.as_key("it spans the ids of a table that nothing else refers to")
        return None

    @cached_property
    def _by_size(self) -> list[NodeTables]:
        return sorted(self._targets, key=lambda group: group.size)


def _columns_of_codes(group: NodeTables) -> list[str]:
    return [
        key
        for key in group.names
        if (key,) != group.id_columns and (values := group.columns[key]).variety == 1
        if len(values.cells) > max(1, group.size / 2) and values.words < 3
        if not values.are_numbers or Name(group.names[key]).is_id
    ]


def _describing(match: _Match, name: Name) -> str | None:
    """A word of the column's name that the rows it refers to have, and most other rows lack."""
    for word in (word for word in name.stem if len(word) > 3 and len(match.found) > 1):
        pattern = re.compile(rf"\b{re.escape(word)}s?\b", re.IGNORECASE)
        for key in match.target.names:
            values = match.target.columns[key]
            if values.variety == 1 or values.words > 6 or values.are_numbers:
                continue
            cells = set(filter(pattern.search, values.distinct))
            rows = match.target.tuples((match.to, key)) if cells else ()
            having = {id for id, cell in rows if cell in cells}
            if match.found <= having and len(having) <= match.target.size / 2:
                return word
    return None


def _composite_keys(
    known: Keys, closed: Mapping[NodeTables, set[str]], linked: set[tuple[NodeTables, NodeTables]]
) -> Iterator[tuple[NodeTables, Key]]:
    """Two columns that many rows share with one row of a table that has no id of its own."""
    targets: dict[tuple[str, ...], list[NodeTables]] = defaultdict(list)
    ids = {g: [key for key in g.names if Name(g.names[key]).is_id][:6] for g in known}
    for group in known if len(known) > 1 else ():
        if len(group.id_columns) > 1:
            targets[tuple(sorted(group.id_columns))].append(group)
        elif not group.extends and (not group.naming or group.naming[0] in group.indexes):
            for pair in filter(group.is_unique, combinations(sorted(ids[group][:4]), 2)):
                targets[pair].append(group)
    longer = [own for own in targets if len(own) != 2][:_MOST]
    for group in known:
        pairs = combinations(sorted({*ids[group], *list(group.names)[:6]}), 2)
        for own in (own for own in (*pairs, *longer) if own in targets):
            is_free = group.names.keys() >= set(own) and closed[group].isdisjoint(own)
            if not is_free or group.is_unique(own) or not (values := group.values_in(own)):
                continue
            for target in sorted(targets[own][:_MOST], key=lambda g: -len(g.names)):
                found = len(values & target.values_in(own))
                if found >= 0.95 * len(values) and (group, target) not in linked:
                    own = tuple(sorted(own, key=target.position))
                    why = f"the same names, and {found:,} of {len(values):,} values are there"
                    yield group, Key(own, target, own, why)
                    break
