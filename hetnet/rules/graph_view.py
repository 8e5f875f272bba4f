"""A graph as the relations that programs read."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from hetnet.graph import Graph, term_counts
from hetnet.graph.views import Relation as Links
from hetnet.rules.dictionary import BUILT_IN
from hetnet.rules.relations import Column, Loader, OfConstants, Relations, Tuples, encode
from hetnet.text import Analyzer


def graph_relations(graph: Graph, *, analyzer: Analyzer | None = None) -> Relations:
    """The built-in relations of a graph with no task, and one for each of its own relations.

    Nothing is computed until a program asks for it.

    >>> from hetnet.graph import Entities
    >>> sorted(graph_relations(Entities.from_texts(["some text"]).graph))
    ['attribute', 'relationship', 'stem', 'term', 'term_field', 'type']
    """
    view = GraphView(graph, analyzer)
    everyone = np.arange(len(graph))
    return view.relations(
        term=partial(view.terms, everyone), term_field=partial(view.field_terms, everyone)
    )


class GraphView:
    """A graph as tuples. An entity goes by its id, or by its IRI where the id is not its alone.

    Among entities with one id, one in `preferred` keeps it.
    """

    def __init__(
        self, graph: Graph, analyzer: Analyzer | None = None, preferred: np.ndarray | None = None
    ) -> None:
        self.graph, self.preferred = graph, preferred
        self.analyzer = analyzer or Analyzer(graph.language)

    @cached_property
    def names(self) -> np.ndarray:
        nodes = self.graph.nodes
        ids, names = np.array(nodes.ids[:], dtype=object), np.array(nodes.iris[:], dtype=object)
        taken: set[str] = set()
        for group in (self.preferred, nodes.canonical):
            members = np.unique(group) if group is not None else np.empty(0, int)
            uses = Counter(ids[members])
            alone = np.array([uses[id] == 1 and id not in taken for id in ids[members]], bool)
            names[members[alone]] = ids[members[alone]]
            taken.update(uses)
        return names

    def relations(self, **more: Callable[[], Tuples]) -> Relations:
        loaders: dict[str, Callable[[], Tuples]] = {
            **more,
            "type": self._types,
            "attribute": self._attributes,
            "relationship": self._relationships,
        }
        found: Relations = {"stem": OfConstants(self._stems)}
        found |= {n: Loader.of_text(BUILT_IN[n].arguments, load) for n, load in loaders.items()}
        for name, predicate in predicate_names(self.graph, self.graph.shared_keys).items():
            load = partial(self._links, self.graph.relation(name))
            found[predicate] = Loader.of_text(("Subject", "Object"), load)
        return found

    def terms(self, entities: np.ndarray, fields: Sequence[str] | None = None) -> Tuples:
        counts = term_counts(self.graph, self.analyzer)
        cells = sparse.coo_array(counts.of(entities, fields))
        repeats = cells.data.astype(int)
        terms, owners = np.repeat(cells.col, repeats), np.repeat(entities[cells.row], repeats)
        return Tuples([Column(terms, counts.terms), self.column(owners)], np.ones(len(terms)))

    def field_terms(self, entities: np.ndarray) -> Tuples:
        counts = term_counts(self.graph, self.analyzer)
        parts = {field: self.terms(entities, [field]) for field in counts.fields}
        stacked = _stacked(parts, [counts.terms, self.names])
        field, term, owner = stacked.columns
        return Tuples([term, field, owner], stacked.weights)

    def column(self, index: np.ndarray) -> Column:
        return Column(index, self.names)

    def members(self, index: np.ndarray) -> Tuples:
        return Tuples([self.column(index)], np.ones(len(index)))

    def _links(self, links: Links) -> Tuples:
        # A weight read as 0.1 is held in 32 bits; its shortest spelling gives 0.1 back.
        distinct, inverse = np.unique(links.weights, return_inverse=True)
        weights = distinct.astype(str).astype(float)[inverse]
        return Tuples([self.column(links.sources), self.column(links.targets)], weights)

    def _types(self) -> Tuples:
        parts = {name: self.members(members) for name, members in self.graph.types.items()}
        return _stacked(parts, [self.names])

    def _relationships(self) -> Tuples:
        parts = {name: self._links(links) for name, links in self.graph.relations.items()}
        return _stacked(parts, [self.names, self.names])

    def _attributes(self) -> Tuples:
        values = self.graph.literals.values[:]
        parts = {
            name: Tuples([self.column(f.entities), Column(f.codes, values)], np.ones(len(f)))
            for name, f in self.graph.fields.items()
        }
        return _stacked(parts, [self.names, values])

    def _stems(self, words: Sequence[str]) -> Loader:
        def load() -> Tuples:
            terms = map(self.analyzer.terms, words)
            pairs = [(w, t[0]) for w, t in zip(words, terms, strict=True) if len(t) == 1]
            return Tuples([encode(pair[i] for pair in pairs) for i in (0, 1)], np.ones(len(pairs)))

        return Loader.of_text(BUILT_IN["stem"].arguments, load)


def predicate_names(graph: Graph, more: Sequence[str] = ()) -> dict[str, str]:
    """The predicate of each relation: `dc:Has Part` is dc_Has_Part, and `term` is term_link."""
    names: dict[str, str] = {}
    taken = set(BUILT_IN)
    for name in sorted([*graph.relations, *more], key=lambda name: not name.isidentifier()):
        predicate = re.sub(r"\W+", "_", name).strip("_")
        predicate = predicate[:1].lower() + predicate[1:]
        predicate = predicate if predicate[:1].isalpha() else f"link_{predicate}"
        while predicate.lower() in taken:
            predicate += "_link"
        taken.add(predicate.lower())
        names[name] = predicate
    return names


def _stacked(parts: dict[str, Tuples], axes: Sequence[Sequence[str] | np.ndarray]) -> Tuples:
    """The parts one after another, with each part's name as a first column."""
    sizes = np.array([len(part.weights) for part in parts.values()], int)
    columns = [Column(np.repeat(np.arange(len(parts)), sizes), list(parts))]
    for index, values in enumerate(axes):
        codes = (part.columns[index].codes for part in parts.values())
        columns.append(Column(np.concatenate([np.empty(0, np.int32), *codes]), values))
    return Tuples(columns, np.concatenate([np.empty(0), *(p.weights for p in parts.values())]))
