"""Rows that are read again: what a cell said before gives way to what it says now."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from hetnet.graph import names
from hetnet.graph.columns import Column, Statements
from hetnet.graph.graph import Graph
from hetnet.graph.keys import column_key


def cell_text(graph: Graph, value: int) -> str:
    """The object of a statement as its cell had it: an entity's id, or a literal."""
    return graph.nodes.ids[value] if value >= 0 else graph.literals.values[~value]


def outdated(known: Graph, new: Graph, part: Graph, kept: Collection[str]) -> Statements:
    """The statements of `known` that the tables of `new` have changed, but for predicates `kept`.

    `part` is `new` in the codes of both. A typed column can be emptied too. In a text file, an
    empty cell may only be one that was left out.
    """
    said, found = part.statements, [known.statements[:0]]
    is_described = said.predicate != part.predicate_codes.get(names.RDF_TYPE, -1)
    is_row = np.zeros(len(part), bool)
    is_row[said.subject[is_described]] = True
    if not is_row[: len(known)].any():
        return found[0]
    types = {name: iri for iri, name in new.nodes.type_names.items()}
    for column, iri in _predicates(known, new):
        if iri in kept or column.rows not in types:
            continue
        code = known.predicate_codes[iri]
        now = Statements.stacked([said[:0], *said.of_predicate(code)])
        members, is_given = part.members_of(types[column.rows]), np.zeros(len(part), bool)
        is_given[members] = is_row[members]
        if not column.type:
            is_given &= np.isin(np.arange(len(part)), now.subject[now.object >= 0])
        before = [rows.about(is_given) for rows in known.statements.of_predicate(code)]
        gone = without(Statements.stacked([said[:0], *before]), now)
        # The links of a table with a row for each add up.
        is_list = column.separator or column.type == "list"
        if len(gone) and (is_list or (_is_single(known, iri) and _is_single(part, iri))):
            found.append(gone)
    return Statements.stacked(found)


def without(rows: Statements, others: Statements) -> Statements:
    """Those with another subject, predicate or object than any of the `others`."""
    is_kept = np.ones(len(rows), bool)
    for code in np.unique(others.predicate).tolist():
        own = np.flatnonzero(rows.predicate == code)
        is_kept[own] = ~np.isin(_ends(rows[own]), _ends(others[others.predicate == code]))
    return rows[is_kept]


def _ends(rows: Statements) -> np.ndarray:
    return rows.subject.astype(np.int64) << 32 | rows.object.astype(np.uint32)


def _is_single(graph: Graph, iri: str) -> bool:
    sources = graph.links_of(iri).sources
    return len(np.unique(sources)) == len(sources)


def _predicates(known: Graph, new: Graph) -> Iterator[tuple[Column, str]]:
    """The columns that a type's tables all have, and had before, with what each became."""
    earlier = {(column.rows, column_key(column.name)) for column in known.report.columns}
    files, holders, keys = defaultdict(set), defaultdict(set), defaultdict(set)
    # Rows that only add to another table's may be there for some of its entities alone.
    adding = {rows.file for rows in new.report.tables if rows.extends}
    columns = [column for column in new.report.columns if column.file not in adding]
    for column in columns:
        files[column.rows].add(column.file)
        holders[column.rows, column_key(column.name)].add(column.file)
    for key in known.report.keys:
        for name in key.columns:
            keys[column_key(name)].add(key.iri)
    for column in columns:
        name = column_key(column.name)
        is_whole = holders[column.rows, name] == files[column.rows]
        if is_whole and (column.rows, name) in earlier and column.role != "id":
            iris = {*keys[name], *known.predicate_catalog.candidates(column.name)}
            yield from ((column, iri) for iri in iris & known.predicate_codes.keys())
