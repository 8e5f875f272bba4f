"""The rules by which a task dates the rows of a graph, and of files read later."""

from dataclasses import dataclass, replace

import numpy as np

from hetnet.core.registry import register
from hetnet.core.texts import Texts
from hetnet.graph import names
from hetnet.graph.columns import Literals, Timeline
from hetnet.graph.graph import Graph
from hetnet.graph.moments import Notation, moments
from hetnet.graph.timeline import without_nodes
from hetnet.graph.views import Field


@register("dating.column")
@dataclass(frozen=True)
class DateColumn:
    """A field that dates the rows of a type; the type "" stands for nodes that have none."""

    type: str
    field: str
    notation: Notation
    # Added to each date, so that a row of which only the day or year is known comes at its end.
    delay: float = 0.0


@register("dating.link")
@dataclass(frozen=True)
class DateLink:
    """A relation over which the rows of a type get their dates."""

    type: str
    relation: str


@register("dating")
@dataclass(frozen=True)
class Dating:
    """A row has the latest date that its `columns` give, or else that its `parents` have."""

    columns: tuple[DateColumn, ...] = ()
    parents: tuple[DateLink, ...] = ()
    # For entities to label that have the date of the first row which refers to them.
    children: tuple[DateLink, ...] = ()
    # The types whose rows may be of any time if they lack a date, and so are never evidence.
    required: tuple[str, ...] = ()
    # The date of every entity to label, if they share one.
    cutoff: float | None = None
    # The entities to label, by IRI, if no type tells them.
    entities: tuple[str, ...] = ()

    def apply(self, graph: Graph, members: np.ndarray) -> Graph:
        """With a timeline or, if all `members` have one date, as it was at that date."""
        nodes = [graph.nodes.by_iri[iri] for iri in self.entities if iri in graph.nodes.by_iri]
        members = np.union1d(members, graph.nodes.canonical[nodes]).astype(np.int32)
        dates = self.dates(graph.whole, members)
        dates[members[np.isnan(dates[members])]] = np.inf
        dates[np.isnan(dates)] = -np.inf
        dates, own = dates[graph.nodes.canonical], dates[members]
        if not len(own) or own.min() == own.max():
            plain = graph if graph.timeline is None else replace(graph, timeline=None)
            return without_nodes(plain, dates > own.min(initial=np.inf))
        return replace(graph, timeline=Timeline(dates, float(own.min())), unhidden=graph.whole)

    def dates(self, graph: Graph, members: np.ndarray) -> np.ndarray:
        """Of each entity: NaN if it needs none, and ∞ if it lacks one."""
        dates = np.full(len(graph), np.nan)
        for column in self.columns:
            field = cells_of(graph, column.field)
            own = np.isin(field.entities, rows_of(graph, column.type))
            codes, inverse = np.unique(field.codes[own], return_inverse=True)
            found = moments([field.literals.values[c] for c in codes.tolist()], column.notation)
            np.fmax.at(dates, field.entities[own], found[inverse] + column.delay)
        if self.cutoff is not None:
            dates[members] = self.cutoff
        self._mark_missing(dates, graph, {link.type for link in (*self.parents, *self.children)})
        self._inherit(dates, graph)
        for link in self.children:
            children, rows = _ends(graph, link, inverse=True)
            np.fmin.at(dates, rows, dates[children])
        self._inherit(dates, graph)
        self._mark_missing(dates, graph, set())
        return dates

    def _inherit(self, dates: np.ndarray, graph: Graph) -> None:
        ends, before = [_ends(graph, link) for link in self.parents], None
        while before is None or not np.array_equal(dates, before, equal_nan=True):
            before = dates.copy()
            for rows, parents in ends:
                np.fmax.at(dates, rows, dates[parents])

    def _mark_missing(self, dates: np.ndarray, graph: Graph, waiting: set[str]) -> None:
        for rows in (rows_of(graph, type) for type in self.required if type not in waiting):
            dates[rows[np.isnan(dates[rows])]] = np.inf


def cells_of(graph: Graph, iri: str) -> Field:
    """A column's values or, where few dates were read as links, the ids of their ends."""
    field, links = graph.values_of(iri), graph.links_of(iri)
    if not len(links):
        return field
    ends, codes = np.unique(links.targets, return_inverse=True)
    values = [*field.values, *(graph.nodes.ids[end] for end in ends.tolist())]
    return replace(
        field,
        entities=np.r_[field.entities, links.sources],
        codes=np.r_[: len(field), len(field) + codes],
        literals=Literals(Texts(values), np.zeros(len(values), np.int32), [""]),
    )


def rows_of(graph: Graph, type: str) -> np.ndarray:
    if type:
        return graph.members_of(type)
    return np.setdiff1d(graph.nodes.canonical, graph.links_of(names.RDF_TYPE).sources)


def _ends(graph: Graph, link: DateLink, inverse: bool = False) -> tuple[np.ndarray, np.ndarray]:
    relation = graph.links_of(link.relation)
    own = np.isin(relation.targets if inverse else relation.sources, rows_of(graph, link.type))
    return relation.sources[own], relation.targets[own]
