"""Measuring how far each relation gives the labels away, and choosing what a task must hide."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from hetnet.core.arrow import matches, numbers_of, taken
from hetnet.core.cache import once_each
from hetnet.core.errors import listed
from hetnet.core.matrices import indicator, repeating
from hetnet.core.notices import notice
from hetnet.core.texts import Texts
from hetnet.graph import names
from hetnet.graph.classes import Classes
from hetnet.graph.entities import Entities
from hetnet.graph.graph import Graph
from hetnet.graph.hiding import Hiding, restated
from hetnet.graph.keys import label_key
from hetnet.graph.labels import Labels
from hetnet.graph.ontology import Ontology

NEARLY_ALL = 0.95
_MOST = 0.75


class Overlap(NamedTuple):
    """How far one predicate, read in one direction, agrees with the labels."""

    iri: str
    inverse: bool
    # The share of the label pairs that it reproduces.
    recall: float
    # Of the classes that it gives to labelled entities, the share that is right.
    precision: float
    # Whether its values are the classes, whatever it assigns them to.
    values_are_classes: bool
    # Whether its values match the classes one to one, whatever they are called.
    one_to_one: bool
    # Whether it repeats the labels: as they are, under other names, or as reified statements.
    is_copy: bool
    # Whether labelled entities alone have it, and its values go with their labels, as parents do.
    follows_labels: bool


def overlaps(
    X: Entities, labels: Labels, unlabelled: np.ndarray, tested: np.ndarray, label: str | None
) -> Iterator[Overlap]:
    """The overlap of each predicate that touches `X`, whose labels are in the relation `label`."""
    graph = X.graph
    classes = Classes(tuple(X.classes[label] for label in labels.classes))
    class_of = _class_of_values(graph, classes)
    numbered = all(member.id.lstrip("-").replace(".", "").isdigit() for member in classes)
    row_of = X.rows_by_entity(graph)
    stated = _classes_stated(graph, class_of, len(classes), label, np.r_[X.index, unlabelled])
    unknown = unlabelled[~np.isin(unlabelled, tested)]
    for iri in graph.predicate_catalog.names:
        for inverse in (False, True):
            entities, values = graph.assignments(iri, inverse)
            rows = row_of[entities]
            rows, given = rows[rows >= 0], values[rows >= 0]
            if iri.startswith(names.HN) or not len(rows):
                continue
            columns = class_of[given]
            pairs = indicator(rows[columns >= 0], columns[columns >= 0], labels.shape)
            right = (pairs * labels.matrix).sum()
            precision = right / max(1, pairs.nnz)
            # A value that all have, such as the target type, tells no class from another.
            distinct, counts = np.unique(given, return_counts=True)
            shared = distinct[counts >= len(labels)]
            telling, holders = ~np.isin(given, shared), entities[~np.isin(values, shared)]
            share = np.count_nonzero(np.bincount(rows[telling])) / len(labels)
            is_alone = any(
                len(others) and np.isin(others, holders).mean() <= (1 - NEARLY_ALL) * share
                for others in (unlabelled, unknown)
            )
            told = rows[telling], given[telling]
            recall, one_to_one = right / labels.matrix.nnz, _one_to_one(*told, labels)
            # Any count or flag may take the values 0 and 1, so numbers must also agree.
            are_classes = min((columns >= 0).mean(), precision if numbered else 1) >= NEARLY_ALL
            is_copy = recall >= NEARLY_ALL or (one_to_one and is_alone)
            is_copy = is_copy or _are_reified(rows, given, stated, labels)
            details = _with_details(graph, *told, label) if is_alone else ()
            follows = any(_are_implied(*pair, labels) for pair in details)
            if not follows and (is_alone or not len(unknown)):
                follows = _are_in_hierarchy(graph, *told, labels, classes)
            yield Overlap(
                iri, inverse, recall, precision, are_classes, one_to_one, is_copy, follows
            )


def _classes_stated(
    graph: Graph, class_of: np.ndarray, width: int, label: str | None, targets: np.ndarray
) -> sparse.csr_array:
    """Nodes by the classes that they point to, leaving out targets and other types' labels."""
    rows, canonical = graph.statements, graph.nodes.canonical
    rows = rows[class_of[rows.object] >= 0]
    rows = rows[rows.predicate != graph.predicate_codes.get(label or "", -1)]
    rows = rows[~np.isin(canonical[rows.subject], targets)]
    return indicator(canonical[rows.subject], class_of[rows.object], (len(graph), width))


def _are_reified(
    rows: np.ndarray, values: np.ndarray, stated: sparse.csr_array, labels: Labels
) -> bool:
    """Whether nodes that each belong to one entity give that entity's labels, and no others."""
    rows, nodes = rows[values >= 0], values[values >= 0]
    if not stated.nnz or len(labels.classes) < 2 or len(nodes) < 10 or len(repeating(nodes)):
        return False
    positions, columns = stated[nodes].nonzero()
    pairs = indicator(rows[positions], columns, labels.shape)
    return (pairs * labels.matrix).sum() >= NEARLY_ALL * max(labels.matrix.nnz, pairs.nnz)


def _with_details(
    graph: Graph, rows: np.ndarray, values: np.ndarray, label: str | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The values, then what each predicate says of them if they each belong to one entity."""
    yield rows, values
    if len(values) and values.min() >= 0 and not len(repeating(values)):
        row_of = np.full(len(graph), -1)
        row_of[values] = rows
        for code in np.unique(_predicates_by_subject(graph)[values].indices).tolist():
            iri = graph.predicates[code].iri
            nodes, details = graph.assignments(iri)
            if iri != label and (own := row_of[nodes] >= 0).any():
                yield row_of[nodes[own]], details[own]


@once_each
def _predicates_by_subject(graph: Graph) -> sparse.csr_array:
    rows, shape = graph.statements, (len(graph), len(graph.predicates))
    return indicator(graph.nodes.canonical[rows.subject], rows.predicate, shape)


def _are_implied(rows: np.ndarray, values: np.ndarray, labels: Labels) -> bool:
    """Whether an entity's labels tell its values: among those that have any, or among all."""
    distinct, columns = np.unique(values, return_inverse=True)
    has = indicator(rows, columns, (len(labels), len(distinct)))

    def implied(groups: sparse.csr_array, among: sparse.csr_array) -> float:
        """The errors of giving each entity the values that most in one of its groups have."""
        shares = sparse.diags_array(1 / np.maximum(1, groups.sum(axis=0))) @ (groups.T @ among)
        return ((groups @ (shares >= _MOST) > 0) != among).nnz

    for chosen in (np.unique(rows), np.arange(len(labels))):
        # A class of one or two agrees with any values by chance.
        members = labels.matrix[chosen]
        members = members[:, np.flatnonzero(members.sum(axis=0) > 2)]
        kept = np.flatnonzero(members.sum(axis=1))
        members, among = members[kept], has[chosen[kept]]
        if len(kept) >= max(10, len(chosen) / 2):
            blind = implied(sparse.csr_array(np.ones((len(kept), 1), np.float32)), among)
            if blind >= 5 and implied(members, among) <= (1 - _MOST) * blind:
                return True
    return False


def _are_in_hierarchy(
    graph: Graph, rows: np.ndarray, values: np.ndarray, labels: Labels, classes: Classes
) -> bool:
    """Whether most values lie above or below their entity's labels in a declared hierarchy."""
    steps = [graph.links_of(i) for i in (names.SCHEMA_PREDICATES["broader"], names.SUBCLASS_OF)]
    ends = np.concatenate([end for step in steps for end in (step.sources, step.targets)])
    if not len(values) or not len(ends) or np.isin(values, ends).mean() < _MOST:
        return False
    up, pairs, entities = steps[0].matrix + steps[1].matrix, len(rows), classes.entities(graph)

    def above(nodes: np.ndarray) -> sparse.csr_array:
        known = np.flatnonzero(nodes >= 0)
        found = indicator(known, nodes[known], (len(nodes), len(graph))) @ up > 0
        while (more := (found + found @ up) > 0).nnz > found.nnz:
            found = more
        return found

    rows, values = rows[values >= 0], values[values >= 0]
    distinct, inverse = np.unique(values, return_inverse=True)
    below = above(distinct)[:, np.maximum(entities, 0)] * (entities >= 0)
    kin = sparse.csr_array(above(entities)[:, distinct].T + below)
    return (labels.matrix[rows] * kin[inverse]).sum(axis=1).astype(bool).sum() >= _MOST * pairs


def _class_of_values(graph: Graph, classes: Classes) -> np.ndarray:
    """The class that each value spells, or -1; literals index the array from its end."""
    import pyarrow.compute as pc

    spellings = {
        label_key(text): column
        for column, member in enumerate(classes)
        for text in (member.name, member.id)
    }
    longest = max(map(len, spellings)) + 8

    keys, columns = Texts(spellings), np.array([*spellings.values(), -1], np.int32)

    def match(texts: pa.Array) -> np.ndarray:
        found = np.full(len(texts), -1, np.int32)
        short = np.flatnonzero(numbers_of(pc.utf8_length(texts)) < longest)
        # A graph may have millions, and the key of most is only their small letters.
        is_word = matches(texts := taken(texts, short), r"^[\w/-]*$")
        found[short] = columns[Texts(pc.ascii_lower(texts)).places_in(keys)]
        others = taken(texts, np.flatnonzero(~is_word)).to_pylist()
        found[short[~is_word]] = [spellings.get(label_key(text), -1) for text in others]
        return found

    # An IRI is its own key.
    ids, iris = graph.nodes.ids, graph.nodes.iris
    of_node = columns[ids.places_in(keys)]
    minted = np.flatnonzero(numbers_of(pc.not_equal(ids.arrow, iris.arrow)))
    of_node[minted] = match(ids.arrow_at(minted))
    of_literal = match(graph.literals.values.arrow)
    if any(not member.iri for member in classes):
        # A table of labels may give just the last part of each class's IRI.
        ends = pc.replace_substring_regex(iris.arrow, r"^.*[/#:]", "", max_replacements=1)
        of_node = np.where(of_node >= 0, of_node, match(ends))
    for field in graph.naming.name_fields:
        named = of_literal[field.codes] >= 0
        of_node[field.entities[named]] = of_literal[field.codes[named]]
    for iri, name in graph.type_catalog.names.items():
        if label_key(name) in spellings:
            of_node[graph.nodes.by_iri[iri]] = spellings[label_key(name)]
    entities = classes.entities(graph)
    of_node[entities[entities >= 0]] = np.flatnonzero(entities >= 0)
    return np.r_[of_node, of_literal[::-1]]


def _one_to_one(rows: np.ndarray, values: np.ndarray, labels: Labels) -> bool:
    distinct, columns = np.unique(values, return_inverse=True)
    if len(distinct) != len(labels.classes) or len(labels) < 2 * len(distinct):
        return False
    together = labels.matrix.T @ indicator(rows, columns, (len(labels), len(distinct)))
    return together.max(axis=1).sum() >= NEARLY_ALL * max(labels.matrix.nnz, len(rows))


def hide_leaks(
    X: Entities, y: Labels, unlabelled: np.ndarray, tested: np.ndarray, hiding: Hiding
) -> Hiding:
    """Add what repeats the labels, by declaration or in fact. `unlabelled` includes `tested`."""
    graph, short = X.graph, X.graph.predicate_catalog.names
    found = list(overlaps(X, y, unlabelled, tested, hiding.label))
    if hiding.label is None:
        hiding = _with_label_relations(graph, found, hiding)
    hiding = _with_declared(graph, _with_composite_keys(graph, hiding))
    if hiding.wider or hiding.types:
        # These relations are hidden in part, so it is the rest of them that must be judged.
        visible = hiding.apply(graph, np.union1d(X.index, unlabelled))
        found = list(overlaps(replace(X, graph=visible), y, unlabelled, tested, hiding.label))

    gone, copies = _hidden(graph, hiding), dict.fromkeys(hiding.copies)
    for overlap in found:
        if overlap.iri in gone:
            if overlap.inverse and overlap.recall >= NEARLY_ALL:
                copies[overlap.iri] = None
        elif overlap.iri not in copies and (overlap.is_copy or overlap.follows_labels):
            copies[overlap.iri] = None
            does = "repeats the labels" if overlap.is_copy else "was filled in from the labels"
            notice(f"The relation {short[overlap.iri]} {does}, so it is hidden too.")
    hiding = _with_declared(graph, replace(hiding, copies=tuple(copies)))
    gone = _hidden(graph, hiding)
    for overlap in found:
        if overlap.iri not in gone:
            _note_partial_leak(overlap, short[overlap.iri])
    return hiding


def _hidden(graph: Graph, hiding: Hiding) -> set[str]:
    return restated(graph, [hiding.label or "", *hiding.copies, *hiding.hidden])


def _with_label_relations(graph: Graph, found: list[Overlap], hiding: Hiding) -> Hiding:
    """Beside a table of labels: the relations in which the files hold labels of those classes."""
    catalog = graph.predicate_catalog
    declared = [iri for name in graph.report.label_relations for iri in catalog.candidates(name)]
    spoken = [
        overlap.iri for overlap in found if overlap.values_are_classes and not overlap.inverse
    ]
    holders = _distinct(declared, spoken)
    for iri in holders:
        notice(f"The given labels replace those of the relation {catalog.names[iri]}.")
    return replace(hiding, label=holders[0], copies=holders[1:]) if holders else hiding


def _with_composite_keys(graph: Graph, hiding: Hiding) -> Hiding:
    """A composite key gives each of its columns away, and they give it away."""
    catalog, keys, tied = graph.predicate_catalog, graph.report.keys, list[str]()
    single = {(key.table, key.columns[0]): [key.iri] for key in keys if len(key.columns) == 1}
    for key in (key for key in keys if len(key.columns) > 1 and key.iri in catalog.names):
        found = (single.get((key.table, name)) or catalog.candidates(name) for name in key.columns)
        parts = [iri for iris in found for iri in iris if iri in catalog.names]
        if key.iri in hiding.labels:
            tied += parts
        elif not set(parts).isdisjoint(hiding.labels):
            tied.append(key.iri)
    return replace(hiding, copies=_distinct(hiding.copies, tied))


def _with_declared(graph: Graph, hiding: Hiding) -> Hiding:
    """Add what the ontology ties to the label relation and its copies."""
    ontology, short = Ontology.of(graph), graph.predicate_catalog.names
    sources = sorted(restated(graph, filter(None, [hiding.label, *hiding.copies])))
    roles = (role for iri in sources for role in ontology.stating(iri)[1:])
    same = _distinct(role.iri for role in roles)
    holding = _distinct(sources, same)
    chained = [iri for iri in ontology.composed_of(holding) if iri not in holding]
    # An inverse of such a property says the same, whereas a wider one may say more.
    equals = set(ontology.implied(chained))
    composed = [r.iri for iri in chained for r in ontology.stating(iri) if r.iri in equals]
    wider = [i for i in ontology.implied([*holding, *composed]) if i not in (*holding, *composed)]
    types = [iri for iri in ontology.types_defined_by(holding) if iri not in hiding.targets]

    known = _hidden(graph, hiding).union(hiding.wider)
    tied = [short[i] for i in _distinct(same, composed, wider) if i in short and i not in known]
    tied += [n for i, n in graph.type_catalog.names.items() if i in types and i not in hiding.types]
    if tied:
        notice(f"The ontology ties {listed(tied)} to the labels; what gives them away is hidden.")
    return replace(
        hiding,
        copies=_distinct(hiding.copies, same),
        hidden=_distinct(hiding.hidden, composed),
        wider=tuple(wider),
        types=tuple(types),
    )


def _note_partial_leak(overlap: Overlap, name: str) -> None:
    if overlap.recall >= 0.05 and overlap.precision >= 0.7:
        notice(
            f"The relation {name} gives away {overlap.recall:.0%} of the labels. "
            f"It stays as evidence; --hide {name} takes it out."
        )
    elif overlap.one_to_one:
        notice(
            f"The relation {name} matches the labels one to one. It stays as evidence; "
            f"if it is the labels under other names, --hide {name} takes it out."
        )


def _distinct(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(iri for group in groups for iri in group))
