"""Which keys the tables have, which tables only hold links, and what the relations are called."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from hetnet.formats import Reading
from hetnet.formats.cells import column_key
from hetnet.graph import columns, names
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.given_keys import given_keys
from hetnet_adapters.tables.inference import inferred_keys
from hetnet_adapters.tables.keys import Key, TablesByName
from hetnet_adapters.tables.nodes import NodeTables, absent_tables
from hetnet_adapters.tables.roles import given_roles, is_label

Columns = tuple[str, ...]
# A link table with more attributes is about something in its own right, such as a flight.
_FEW_ATTRIBUTES = 2


class Schema:
    """A key comes from the user, else an earlier graph, else the database, else from evidence."""

    def __init__(self, groups: list[NodeTables], reading: Reading) -> None:
        self._reading, self._groups = reading, groups
        self._tables = TablesByName([*groups, *absent_tables(groups, reading)])
        self.keys: dict[NodeTables, dict[Columns, Key]] = {group: {} for group in groups}
        # Columns whose table is absent. They are links all the same.
        self.loose: set[tuple[NodeTables, str]] = set()
        self._settle()
        self.targets = {key.target for keys in self.keys.values() for key in keys.values()}
        # For a link table that becomes a relation: the key from whose rows the links start.
        self.starts = {group: key for group in groups if (key := self._start(group))}
        self._relations = dict(self._named_relations())

    def relation(self, group: NodeTables, key: Key) -> tuple[str, str]:
        """The name and the IRI of a key's relation."""
        return self._relations[group, key.columns]

    def report(self, group: NodeTables) -> Iterator[columns.Key]:
        found = list(self.keys[group].values())
        if base := group.extends:
            reason = "it has that table's ids, and says more about its rows"
            found.insert(0, Key(group.id_columns, base, base.id_columns, reason))
        for key in found:
            own = tuple(map(group.headings.__getitem__, key.columns))
            to = tuple(map(key.target.headings.__getitem__, key.to))
            name, iri = self._relations.get((group, key.columns), ("", ""))
            yield columns.Key(group.name, own, key.target.name, to, key.reason, name, iri)

    def _settle(self) -> None:
        options, roles = self._reading.options, given_roles(self._reading.options)
        closed: dict[NodeTables, set[str]] = {group: set() for group in self._groups}
        for group, own, key in given_keys(options.keys, self._tables):
            if group in self.keys:
                closed[group].update(own)
                self.keys[group] |= {own: _to_entities(key)} if key else {}
        for group in self._groups:
            barred = closed[group] | {key for key in roles if roles[key] not in ("link", "id")}
            for key in self._earlier(group) if group.earlier.notes else self._declared(group):
                # A column may be part of several composite keys.
                if not barred.issuperset(key.columns) and all(
                    roles.get(column) != "ignore" for column in key.columns
                ):
                    self.keys[group].setdefault(key.columns, _to_entities(key))
            known = {key for own in self.keys[group] for key in own}
            closed[group] = barred | known | {key for key in group.words if group.is_settled(key)}
            closed[group] |= {key for key in group.words if (group, key) in self.loose}
        for group, key in inferred_keys(self.keys, closed, options):
            earlier = group.earlier.targets(key.columns[0])
            if earlier is None or earlier[1] == key.target.scope:
                self.keys[group][key.columns] = key

    def _earlier(self, group: NodeTables) -> Iterator[Key]:
        for own, key in group.earlier.keys.items():
            targets = self._tables.named(key.target)
            if targets and all(column in group.headings for column in own):
                to = tuple(map(column_key, key.to))
                yield Key(own, targets[0], to, "as in the earlier file")

    def _declared(self, group: NodeTables) -> Iterator[Key]:
        for key in (key for table in group.tables for key in table.foreign_keys):
            target = next(iter(self._tables.named(key.table)), None)
            to = key.to or (target.id_columns if target else ())
            if not all(column in group.headings for column in key.columns):
                continue
            if target and len(to) == len(key.columns) and target.headings.keys() >= set(to):
                if to == target.id_columns or target.is_unique(to):
                    yield Key(key.columns, target, to, "declared")
                    continue
                problem = f"{group.spelling(key.columns)} is no key, as {target.spelling(to)}"
                self._reading.warn(f"{problem} repeats", group.tables[0].source)
            self.loose.update((group, column) for column in key.columns[-1:])

    def _start(self, group: NodeTables) -> Key | None:
        keys, options = self.keys[group], self._reading.options
        if group.earlier.notes:
            unnamed = (own for own, key in group.earlier.keys.items() if not key.iri)
            return next((keys[own] for own in unnamed if own in keys), None)
        if group.extends or group in self.targets or not 1 <= len(keys) <= 2:
            return None
        used = {column for own in keys for column in own}
        roles, has_id = given_roles(options), group.naming and group.naming[0] not in used
        has_id = has_id and group.naming is not None and group.naming[0] not in group.indexes
        rest = [
            key
            for key in group.names
            if key not in used and (key,) != group.id_columns and roles.get(key) != "ignore"
            if key not in headings.WEIGHT and group.columns[key].cells
        ]
        first, *others = sorted(keys.values(), key=lambda key: group.position(key.columns[0]))
        if not others:
            if len(rest) != 1 or has_id or first.columns == group.id_columns:
                return None
            return first if self._lists_values(group, first, rest[0]) else None
        ends = (*first.columns, *others[0].columns)
        if has_id and not (group.is_unique(ends) and group.is_surrogate(group.id_columns[0])):
            return None
        if group.tables[0].primary_key in keys:
            # One row for one, as in a table of the managers among the employees.
            return None
        labels = [key for key in keys.values() if set(key.columns) & set(options.label_keys)]
        attributes = [key for key in rest if key in roles or not group.is_stamp(key)]
        # What is said of a label, such as when it was given, is no evidence for it.
        gives_labels = labels and not has_id and len(rest) <= _FEW_ATTRIBUTES
        if attributes and not (
            gives_labels
            and group.is_unique(ends)
            and not any(group.is_text(key) or is_label(key, options) for key in rest)
        ):
            return None
        return others[0] if labels == [first] else first

    def _lists_values(self, group: NodeTables, key: Key, other: str) -> bool:
        """As in paper_id,keyword, or userId,movieId with no table of users."""
        values, options = group.columns[other], self._reading.options
        if any(is_label(column, options) for column in key.columns):
            return False
        is_id = headings.IDENTIFIER.fullmatch(group.words[other]) or (group, other) in self.loose
        if is_id or is_label(other, options):
            return True
        is_first = group.position(key.columns[0]) < group.position(other)
        return is_first and not values.are_numbers and not group.is_text(other)

    def _named_relations(self) -> Iterator[tuple[tuple[NodeTables, Columns], tuple[str, str]]]:
        """By the column; by its table too if several have it, or paths would mix their rows."""
        found = [
            (group, own)
            for group, keys in self.keys.items()
            for own, key in keys.items()
            if key is not self.starts.get(group)
        ]
        uses = Counter(own for own, _ in {(own, g.extends or g) for g, own in found})
        direct = Counter(own for group, own in found if group in self.starts)
        for group, own in found:
            name, key = "+".join(map(group.headings.__getitem__, own)), "+".join(own)
            is_shared = (direct if group in self.starts else uses)[own] > 1
            is_common = key in names.SCHEMA_PREDICATES or headings.LABEL.fullmatch(key)
            if (earlier := group.earlier.keys.get(own)) and earlier.iri:
                yield (group, own), (earlier.relation, earlier.iri)
            elif is_shared and not is_common and key not in group.earlier.columns:
                iri = names.mint(names.PROPERTY, key, (group.extends or group).type)
                yield (group, own), (f"{(group.extends or group).name}.{name}", iri)
            else:
                yield (group, own), (name, headings.predicate_iri(name, key))


def _to_entities(key: Key) -> Key:
    """Rows that say more about another table's entities have those entities' ids."""
    base = key.target.extends
    is_by_id = base and key.to == key.target.id_columns
    return replace(key, target=base, to=base.id_columns) if base and is_by_id else key
