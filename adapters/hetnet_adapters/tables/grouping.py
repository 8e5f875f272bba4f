"""Which tables hold the same kind of thing, and which columns name another table's rows."""

import re
from itertools import combinations

from hetnet.formats import Reading, ReadOptions
from hetnet.formats.tables import Table
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.nodes import NodeTables, place_of, stem_of
from hetnet_adapters.tables.roles import index_keys, is_label


def grouped(tables: list[Table], reading: Reading, in_network: bool) -> list[NodeTables]:
    """The tables in groups, each with its type and with the scope of its ids."""
    groups = [
        NodeTables(alike, reading)
        for alike in _with_same_columns(tables, reading.options, in_network)
    ]
    for group in groups:
        _attach(group, groups, reading.options)
    own = [group for group in groups if not group.extends]
    for group in own:
        group.type = "node" if in_network else "row"
        if len(own) > 1:
            group.type = headings.subject_of(stem_of(group.tables[0])) or group.type
    for first, second in combinations(own, 2):
        if first.ids.are_digits and not first.ids.distinct.isdisjoint(second.ids.distinct):
            first.scope, second.scope = first.type, second.type
    for group in own:
        group.follow_earlier()
    for group in groups:
        if group.extends:
            group.type, group.scope = group.extends.type, group.extends.scope
    return groups


def _with_same_columns(
    tables: list[Table], options: ReadOptions, in_network: bool
) -> list[list[Table]]:
    """Labels aside. A table that a column is named after, such as authors, stays apart."""
    mentioned = {
        headings.subject_of(key) for table in tables for key in map(headings.words, table.header)
    }
    groups: dict[object, list[Table]] = {}
    for table in tables:
        subject = headings.subject_of(stem_of(table))
        indexes = index_keys([table], options)
        own = [key for key in table.keys if key not in indexes]
        keys = frozenset(key for key in own if not is_label(key, options))
        # In a network, so do tables whose ids run a1, a2... and v1, v2...
        ids = table.column(table.position(*own) or 0) if in_network else []
        series = {id.rstrip("0123456789") for id in ids}
        marks = subject in mentioned and subject, series.pop() if len(series) == 1 else None
        groups.setdefault((keys, marks), []).append(table)
    return list(groups.values())


def _attach(group: NodeTables, groups: list[NodeTables], options: ReadOptions) -> None:
    """Find the table whose entities this one's first column names, as in paper_id,author_id."""
    key, values = next(iter(group.columns.items()))
    subject = headings.subject_of(group.words[key])
    for other in groups:
        if other is group or other.extends or not other.naming or not values.cells:
            continue
        if any(third.extends is group for third in groups):
            return
        is_named = subject in other.subjects and key not in headings.ROW_ID
        has_own_id = group.naming and group.naming[0] != key and group.naming[0] in headings.ROW_ID
        known = len(values.distinct & other.ids.distinct) / len(values.distinct)
        only_labels = all(is_label(k, options) for k in group.names if k != key)
        is_certain = is_named or only_labels or not values.are_digits
        is_same = values.distinct == other.ids.distinct and not any(
            _is_mentioned(g, groups) for g in (group, other)
        )
        is_lesser = len(group.names) <= len(other.names) or values.variety < 1 or known == 1
        is_own = subject == headings.subject_of(stem_of(group.tables[0]))
        if known > 0.5 and (is_certain or is_same) and is_lesser and not has_own_id and not is_own:
            group.naming = key, f"ids of rows in {place_of(other.tables[0])}"
            group.extends = other
            return


def _is_mentioned(group: NodeTables, groups: list[NodeTables]) -> bool:
    keys = (key for other in groups if other is not group for key in other.words.values())
    return any(headings.subject_of(key) in group.subjects for key in keys)


def referred_to(
    group: NodeTables, key: str, groups: list[NodeTables], options: ReadOptions
) -> NodeTables | None:
    """The tables whose ids fill a column. Numbers need a name that says so, as any might fit."""
    values = group.columns[key]
    if not values.cells or values.words > 30 or headings.TEXT.fullmatch(key):
        return None
    best, best_share = None, 0.0
    for other in groups:
        is_self = other is (group.extends or group)
        if other.extends or not other.ids.cells:
            continue
        share = len(values.items & other.ids.distinct) / max(1, len(values.items))
        if is_self and is_label(key, options) and (share < 1 or values.are_digits):
            continue
        is_named = headings.subject_of(group.words[key]) in other.subjects and not is_self
        says_so = is_self and bool(
            headings.REFERENCE.fullmatch(re.sub(r"_ids?$", "", group.words[key]))
        )
        if values.are_digits:
            # A column of counts may be called citations, too.
            is_count = key in ("citations", "cited_by", "references", "refs", "links")
            is_meant = is_named or bool(says_so and (values.separator or not is_count))
            fits = share > 0 and is_meant
        else:
            fits = (share >= 0.5 and not values.are_numbers) or (
                share > 0 and (is_named or says_so)
            )
        if fits and share + is_named > best_share:
            best, best_share = other, share + is_named
    return best
