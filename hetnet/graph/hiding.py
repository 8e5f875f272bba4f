"""What a task keeps from classifiers, in a form that also applies to files read later."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hetnet.core.dependencies import reachable
from hetnet.core.registry import register
from hetnet.graph import names
from hetnet.graph.columns import Statements
from hetnet.graph.dating import Dating
from hetnet.graph.graph import Graph
from hetnet.graph.growth import content_graph, growth_of


@register("hiding")
@dataclass(frozen=True)
class Hiding:
    """Types and predicates, by IRI."""

    # The target types; none if the labelled entities have no type.
    targets: tuple[str, ...] = ()
    # The relation that holds labels: hidden on the targets, evidence on other types.
    label: str | None = None
    # Relations that repeat the labels: hidden on the targets, in both directions.
    copies: tuple[str, ...] = ()
    # Relations hidden everywhere: at the user's wish, or as the labels are a link of their chain.
    hidden: tuple[str, ...] = ()
    # Relations that include the labels: hidden where they join a target and a class.
    wider: tuple[str, ...] = ()
    # Types that an ontology defines by a label: hidden on the targets.
    types: tuple[str, ...] = ()
    # Further relations that hold labels, such as a column of flags for each class.
    more_labels: tuple[str, ...] = ()
    # How rows get their dates, if later ones are no evidence.
    dating: Dating | None = None

    @property
    def labels(self) -> list[str]:
        """All the relations that hold labels."""
        return [self.label, *self.more_labels] if self.label else []

    @property
    def is_local(self) -> bool:
        """Whether a statement and the members alone tell if that statement is hidden."""
        return not (self.wider or self.hides_types or self.dating)

    def members(self, graph: Graph) -> np.ndarray:
        """The entities of the target types."""
        is_member, growth = np.zeros(len(graph), bool), growth_of(graph)
        for part in (growth.base, content_graph(graph, growth.described)) if growth else (graph,):
            for iri in self.targets:
                is_member[part.members_of(iri)] = True
        return np.flatnonzero(is_member).astype(np.int32)

    def apply(self, graph: Graph, members: np.ndarray) -> Graph:
        """The graph without the labels of `members`, hidden relations or earlier predictions."""
        visible = self._without_labels(graph, members)
        if self.dating is None:
            return visible
        return self.dating.apply(visible, np.union1d(self.members(graph.whole), members))

    def copies_in(self, graph: Graph) -> set[str]:
        """The relations that are hidden on the targets in both directions."""
        return restated(graph, [self.label or "", *self.copies]) - {self.label} | set(self.copies)

    def hidden_in(self, graph: Graph) -> set[str]:
        """The relations that are hidden everywhere, with hetnet's own terms."""
        own_terms = (p.iri for p in graph.predicates if p.iri.startswith(names.HN))
        return restated(graph, self.hidden).union(own_terms)

    @property
    def hides_types(self) -> bool:
        return bool(self.types) or names.RDF_TYPE in (self.label, *self.copies, *self.hidden)

    def _without_labels(self, graph: Graph, members: np.ndarray) -> Graph:
        rows, canonical = graph.statements, graph.nodes.canonical
        is_member = np.isin(canonical, members)
        from_member = is_member[rows.subject]
        to_member = (rows.object >= 0) & is_member[np.maximum(rows.object, 0)]

        def uses(*iris: str | None) -> np.ndarray:
            return np.array([p.iri in iris for p in graph.predicates], bool)[rows.predicate]

        dropped = uses(self.label) & from_member
        dropped |= uses(*self.copies_in(graph)) & (from_member | to_member)
        if self.wider:
            values = np.where(rows.object < 0, rows.object, canonical[np.maximum(rows.object, 0)])
            subjects = canonical[rows.subject]
            classes = np.r_[values[dropped & from_member], subjects[dropped & ~from_member]]
            to_class = from_member & np.isin(values, classes)
            dropped |= uses(*self.wider) & (to_class | (to_member & np.isin(subjects, classes)))
        if self.types:
            types = [graph.nodes.by_iri[iri] for iri in self.types if iri in graph.nodes.by_iri]
            dropped |= uses(names.RDF_TYPE) & from_member & np.isin(rows.object, types)
        dropped |= uses(*self.hidden_in(graph))
        if not dropped.any():
            return graph
        kept = rows[~dropped]
        if self.hides_types:
            kept = Statements.stacked([kept, *self._target_types(graph)]).tidied()
        return graph.with_statements(kept)

    def _target_types(self, graph: Graph) -> list[Statements]:
        """Where types are labels, every target gets back the target type and nothing more."""
        code, nodes = graph.predicate_codes.get(names.RDF_TYPE, -1), graph.nodes.by_iri
        return [
            Statements.of(graph.members_of(iri), code, nodes[iri], derived=True)
            for iri in self.targets
            if iri in nodes
        ]


def restated(graph: Graph, iris: Iterable[str]) -> set[str]:
    """These predicates, and all that a reader declared to say the same."""
    same = defaultdict(list)
    for first, second in graph.report.restatements:
        same[first].append(second)
        same[second].append(first)
    return set(reachable(iris, same.get))
