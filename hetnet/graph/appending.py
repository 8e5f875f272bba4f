"""Appending one graph to another. The statements of the large one are neither sorted nor copied."""

from dataclasses import replace

import numpy as np

from hetnet.graph import names
from hetnet.graph.builder import GraphBuilder, combined_reports, merged_nodes, stacked_features
from hetnet.graph.columns import DEFAULT_GRAPH, Literals, Nodes, Predicate, Statements
from hetnet.graph.graph import Graph


def translated(known: Graph, new: Graph) -> tuple[Graph, np.ndarray]:
    """The statements of `new` alone, over the nodes, literals and predicates of both graphs.

    Those of `known` keep their codes. The array gives the code of each node of `new`.
    """
    nodes, moved = _nodes(known, new)
    literals, values = _literals(known.literals, new.literals)
    builder = GraphBuilder()
    both = (*settled_predicates(known, known), *new.predicates)
    codes = np.array(
        [builder.predicate(p.name or p.iri, p.kind, iri=p.iri) for p in both], np.int32
    )
    rows = new.statements
    rows = replace(
        rows,
        subject=moved[rows.subject],
        predicate=codes[len(known.predicates) :][rows.predicate],
        # With the literals reversed at its end, one array translates every object.
        object=np.r_[moved, ~values[::-1]][rows.object],
        context=np.append(moved, np.int32(DEFAULT_GRAPH))[rows.context],
    )
    features = dict(known.features)
    for name, block in features.items():
        if name in new.features or (nodes.canonical[block.entities] != block.entities).any():
            builder.features(name, block.entities, block.matrix)
    for name, block in new.features.items():
        builder.features(name, moved[block.entities], block.matrix)
    features |= {name: stacked_features(b, nodes) for name, b in builder.feature_blocks.items()}
    report, predicates = combined_reports(known.report, new.report), tuple(builder.predicates)
    return Graph(
        nodes, literals, predicates, rows.tidied(), features, report, known.language
    ), moved


def appended(old: Statements, new: Statements, known: int) -> tuple[Statements, Statements | None]:
    """Tidy statements in one table, in which the values of `new` replace those of `old`.

    `old` is about the first `known` nodes. The second table has the statements that were added,
    unless one that was derived is now stated.
    """
    about_known, is_touched = new[new.subject < known], np.zeros(known, bool)
    is_touched[about_known.subject] = True
    blocks = (rows for c in np.unique(about_known.predicate) for rows in old.of_predicate(c))
    before = Statements.stacked([new[:0], *(rows.about(is_touched) for rows in blocks)])
    values = about_known[about_known.object < 0]
    replaced = _are_replaced(before, values)
    if not _say_the_same(before[replaced], values[_are_replaced(values, before[replaced])]):
        old, before = old[~_are_replaced(old, values)], before[~replaced]
    both = Statements.stacked([before, new])
    first = both.firsts()
    if np.count_nonzero(first < len(before)) < len(before):
        return Statements.stacked([old, new]).tidied(), None
    added = both[first[len(before) :]]
    return old.followed_by(added), added


def settled_predicates(known: Graph, graph: Graph) -> tuple[Predicate, ...]:
    """Those of `graph`. A few new values must not change what a field was taken for in `known`."""
    kinds = {
        p.iri: p.kind or known.values_of(p.iri).kind
        for code, p in enumerate(known.predicates)
        if any(rows.object.min(initial=0) < 0 for rows in known.statements.of_predicate(code))
    }
    return tuple(replace(p, kind=kinds.get(p.iri, p.kind)) for p in graph.predicates)


def _nodes(known: Graph, new: Graph) -> tuple[Nodes, np.ndarray]:
    old, own = known.nodes, new.nodes
    by_iri, new_nodes, size = old.by_iri, dict[str, int](), len(old.iris)
    found = list(map(by_iri.get, own.iris))
    for place, iri in enumerate(own.iris):
        if found[place] is None:
            found[place] = new_nodes.setdefault(iri, size + len(new_nodes))
    moved, size = np.array(found, np.int32), size + len(new_nodes)
    distinct, first = np.unique(moved, return_index=True)
    added = first[distinct >= len(old.iris)]
    origins = np.where(own.origin[added] < 0, -1, own.origin[added] + len(known.report.files))
    canonical = np.r_[old.canonical, moved[added]]
    same = new.links_of(names.SAME_AS)
    ends = np.r_[moved, moved[same.sources]], moved[np.r_[own.canonical, same.targets]]
    if (canonical[ends[0]] != canonical[ends[1]]).any():
        canonical = merged_nodes(np.r_[ends[0], :size], np.r_[ends[1], canonical], size)
    renamed = old.renamed.copy()
    for iri in own.iris if renamed else ():
        renamed.pop(iri, None)
    nodes = Nodes(
        old.ids + own.ids.take(added),
        old.iris + new_nodes,
        canonical,
        np.r_[old.origin, origins].astype(np.int32),
        own.type_names | old.type_names,
        renamed | {iri: int(moved[node]) for iri, node in own.renamed.items()},
    )
    return nodes, moved


def _literals(old: Literals, own: Literals) -> tuple[Literals, np.ndarray]:
    """Both in one, and the place there of each of `own`."""
    forms = {form: code for code, form in enumerate(dict.fromkeys([*old.forms, *own.forms]))}
    shared = np.flatnonzero(old.values.places_in(own.values) >= 0).tolist()
    places = {(old.values[place], old.form(place)): place for place in shared}
    values, codes, moved = list[str](), [], []
    for literal, value in enumerate(own.values):
        size = len(old.values) + len(values)
        moved.append(place := places.setdefault((value, own.form(literal)), size))
        if place == size:
            values.append(value)
            codes.append(forms[own.form(literal)])
    form_codes = np.r_[old.form_codes, np.array(codes, np.int32)]
    return Literals(old.values + values, form_codes, list(forms)), np.array(moved, np.int32)


def _are_replaced(rows: Statements, values: Statements) -> np.ndarray:
    return (rows.object < 0) & np.isin(_keys(rows), _keys(values))


def _keys(rows: Statements) -> np.ndarray:
    return rows.subject.astype(np.int64) << 32 | rows.predicate


def _say_the_same(first: Statements, second: Statements) -> bool:
    first, second = (rows[np.argsort(_keys(rows), kind="stable")] for rows in (first, second))
    return all(map(np.array_equal, vars(first).values(), vars(second).values()))
