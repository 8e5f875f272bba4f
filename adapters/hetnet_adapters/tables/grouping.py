"""Which tables hold the same kind of thing, and what their types are called."""

from collections import Counter, defaultdict

from hetnet.formats import Reading, ReadOptions
from hetnet.formats.tables import Table
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.given_keys import table_names_in
from hetnet_adapters.tables.nodes import NodeTables, stem_of
from hetnet_adapters.tables.roles import index_keys, is_label
from hetnet_adapters.tables.values import Holders


def grouped(tables: list[Table], reading: Reading, in_network: bool) -> list[NodeTables]:
    """The tables in groups, each with its type and with the scope of its ids."""
    options = reading.options
    repeated = {
        key
        for table in tables
        for key in options.label_keys
        if (place := table.position(key)) is not None
        and not table.cells(place).filled().are_distinct
    }
    groups = [
        NodeTables(alike, reading, repeated)
        for alike in _with_same_columns(tables, options, in_network)
    ]
    extensions = _Extensions(groups, options)
    for group in groups:
        extensions.attach(group)
    own = [group for group in groups if not group.extends]
    _name_types(own, "node" if in_network else "row")
    _scope_ids(own, in_network)
    for group in own:
        group.follow_earlier()
    for group in groups:
        if group.extends:
            group.type, group.scope = group.extends.type, group.extends.scope
            group.called = group.extends.called
    return groups


def _name_types(groups: list[NodeTables], default: str) -> None:
    """A named table has the IRI that its file would have, and is shown as it is written."""
    for group in groups:
        is_told = len(groups) > 1 or group.is_named
        group.type = (is_told and headings.subject_of(stem_of(group.tables[0]))) or default
        group.called = group.name if group.is_named else None
    for spelling in (lambda group: stem_of(group.tables[0]), lambda group: group.name):
        uses = Counter(group.type for group in groups)
        for group in groups:
            if group.is_named and uses[group.type] > 1:
                group.type = spelling(group)


def _scope_ids(groups: list[NodeTables], in_network: bool) -> None:
    """Each table of a database counts for itself. Files may share an id such as p1 on purpose."""
    holders: dict[str, NodeTables] = {}
    for group in groups if len(groups) > 1 else ():
        if group.id_columns and group.ids.are_digits and not in_network:
            group.scope = group.type
            continue
        for other in {holders.setdefault(id, group) for id in group.ids.distinct} - {group}:
            keys = {*group.id_columns, *other.id_columns}
            are_unlike = len(keys) > 1 and keys.isdisjoint(headings.ROW_ID)
            if group.ids.are_digits or are_unlike or group.is_named or other.is_named:
                group.scope, other.scope = group.type, other.type


def _with_same_columns(
    tables: list[Table], options: ReadOptions, in_network: bool
) -> list[list[Table]]:
    """Labels aside. A table that a column is named after, such as authors, stays apart."""
    mentioned = {
        headings.subject_of(key) for table in tables for key in map(headings.words, table.header)
    }
    # So does one that a key refers to.
    keyed = table_names_in({str(to): None for to in options.keys.values() if to})
    if options.like is not None:
        keyed |= table_names_in(dict.fromkeys(k.target for k in options.like.whole.report.keys))
    groups: dict[object, list[Table]] = {}
    for table in tables:
        subject = headings.subject_of(stem_of(table))
        indexes = set(index_keys([table], options))
        own = [key for key in table.keys if key not in indexes]
        keys = frozenset(key for key in own if not is_label(key, options))
        # In a network, so do tables whose ids run a1, a2... and v1, v2...
        ids = table.cells(table.position(*own) or 0).values if in_network and tables[1:] else []
        series = {id.rstrip("0123456789") for id in ids}
        is_apart = subject in mentioned or stem_of(table) in keyed
        marks = is_apart and subject, series.pop() if len(series) == 1 else None
        groups.setdefault(table.name or (keys, marks), []).append(table)
    return list(groups.values())


class _Extensions:
    """Finds the tables that say more about another table's entities, such as their labels."""

    def __init__(self, groups: list[NodeTables], options: ReadOptions) -> None:
        self._options, self._extended = options, set[NodeTables]()
        self._keyed = table_names_in(options.keys)
        self._order = {group: place for place, group in enumerate(groups)}
        self._holders = Holders({g: g.ids.distinct for g in groups if len(groups) > 1})
        self._by_subject: dict[str, list[NodeTables]] = defaultdict(list)
        self._mentions: dict[str, set[NodeTables]] = defaultdict(set)
        for group in groups:
            for subject in group.subjects:
                self._by_subject[subject].append(group)
            for word in group.words.values():
                self._mentions[headings.subject_of(word)].add(group)

    def attach(self, group: NodeTables) -> None:
        key, values = next(iter(group.columns.items()))
        subject = headings.subject_of(group.words[key])
        rest = [other for other in group.names if other != key]
        only_labels = all(is_label(other, self._options) for other in rest)
        if not values.cells or group in self._extended or not self._may_extend(group, key, rest):
            return
        has_own_id = group.naming and group.naming[0] != key and group.naming[0] in headings.ROW_ID
        if has_own_id or subject == headings.subject_of(stem_of(group.tables[0])):
            return
        others = {*self._by_subject.get(subject, [])[:20], *self._holders.of(values)}
        for other in sorted(others, key=self._order.__getitem__):
            if other is group or other.extends or not other.naming:
                continue
            is_named = subject in other.subjects and key not in headings.ROW_ID
            known = len(values.distinct & other.ids.distinct) / len(values.distinct)
            is_certain = is_named or only_labels or not values.are_digits
            is_same = values.distinct == other.ids.distinct and not any(
                map(self._is_mentioned, (group, other))
            )
            is_lesser = len(group.names) <= len(other.names) or values.variety < 1 or known == 1
            if group.is_named and group.names.keys() == other.names.keys():
                continue
            if known > 0.5 and (is_certain or is_same) and is_lesser:
                group.naming = key, f"ids of rows in {other.place}"
                group.extends = other
                self._extended.add(other)
                return

    def _may_extend(self, group: NodeTables, key: str, rest: list[str]) -> bool:
        """Rows that repeat the other table's id are links or events, which keep their own cells."""
        if group.earlier.notes:
            return group.earlier.notes[0].extends
        if any(table.foreign_keys for table in group.tables):
            return False
        if any(stem_of(table) in self._keyed for table in group.tables):
            return False
        if all(is_label(other, self._options) for other in rest):
            # In a table of classes, such as id,category, each has one row.
            are_classes = rest and all(group.columns[other].variety == 1 for other in rest)
            return bool(rest or not group.is_named) and not (
                are_classes and key in headings.ROW_ID and self._is_referred_to(group)
            )
        if group.is_named:
            return False
        is_one_text = len(rest) == 1 and group.is_text(rest[0])
        is_id = key in headings.ROW_ID or (group.naming or ("",))[0] == key
        return is_id or is_one_text or group.columns[key].variety == 1

    def _is_mentioned(self, group: NodeTables) -> bool:
        holders = (self._mentions.get(subject, set()) for subject in group.subjects)
        return any(len(found) > (group in found) for found in holders)

    def _is_referred_to(self, group: NodeTables) -> bool:
        return self._is_mentioned(group) and group.subjects != {"label"}
