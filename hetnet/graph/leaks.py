"""Choosing what a task must hide, because it gives the labels away."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.graph.entities import Entities
from hetnet.graph.graph import Graph
from hetnet.graph.hiding import Hiding, restated
from hetnet.graph.labels import Labels
from hetnet.graph.ontology import Ontology
from hetnet.graph.overlaps import NEARLY_ALL, Overlap, overlaps


def hide_leaks(
    X: Entities, y: Labels, unlabelled: np.ndarray, tested: np.ndarray, hiding: Hiding
) -> Hiding:
    """Add what repeats the labels, by declaration or in fact. `unlabelled` includes `tested`."""
    graph, short = X.graph, X.graph.predicate_catalog.names
    found = list(overlaps(X, y, unlabelled, tested, hiding.label))
    if hiding.label is None:
        hiding = _with_label_relations(graph, found, hiding)
    hiding = _with_declared(graph, hiding)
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
