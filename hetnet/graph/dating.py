"""The rules by which a task dates the rows of a graph, and of files read later."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Blocks, across, each, kept, total, transposed
from hetnet.core.matrices import entry_rows, row_counts
from hetnet.core.registry import register
from hetnet.graph import names
from hetnet.graph.columns import Timeline
from hetnet.graph.graph import Graph
from hetnet.graph.moments import Notation, moments
from hetnet.graph.stored import StoredGraph, all_nodes, per_node
from hetnet.graph.timeline import without_nodes
from hetnet.graph.typed_rows import TypedRows, rows_of

# In a sample: the date that a row has in the whole graph, from rows that the sample may lack.
SETTLED = names.HN + "date"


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
        is_member = np.isin(all_nodes(graph), np.r_[members, self.listed_in(graph)])
        dates = self.dates(graph.whole, is_member, settled_dates(graph.whole))
        return dated(graph, dates, is_member)

    def listed_in(self, graph: Graph) -> np.ndarray:
        """The `entities` that a graph has."""
        nodes = [graph.nodes.by_iri[iri] for iri in self.entities if iri in graph.nodes.by_iri]
        return graph.nodes.canonical[nodes]

    def dates(self, graph: Graph | StoredGraph, is_member: Any, settled: Any = np.nan) -> Any:
        """Of each node: NaN if it needs none, and ∞ if it lacks one."""
        linked = {link.type for link in (*self.parents, *self.children)}
        rows = TypedRows(graph, [*self.required, *linked, *(c.type for c in self.columns)])
        dates = each(_unless_missing, self._of_columns(rows), settled)
        if self.cutoff is not None:
            dates = each(np.where, is_member, self.cutoff, dates)
        dates = each(_or_endless, dates, rows.of(set(self.required) - linked))
        parents = rows.links(_keys(self.parents)) if self.parents else None
        dates = _inherited(kept(dates), parents)
        for key in _keys(self.children):
            dates = _passed(np.fmin, rows.links([key], inverse=True), dates)
        dates = _inherited(dates, parents) if self.children else dates
        return kept(each(_or_endless, dates, rows.of(self.required)))

    def _of_columns(self, rows: TypedRows) -> Any:
        graph = rows.graph
        dates = kept(per_node(graph, partial(_of_values, self.columns)))
        for column in self.columns:
            # Where a column has few dates, they may have been read as links.
            if _has_links(graph, column.field):
                links = rows.links([(column.type, column.field)])
                is_end = each(row_counts, transposed(links)) > 0
                ids = each(_of_ids, column, per_node(graph, lambda *own: own), is_end)
                dates = kept(np.fmax(dates, _at_ends(np.fmax, links, kept(ids))))
        return dates


def dated(graph: Any, dates: Any, is_member: Any) -> Any:
    """`Dating.apply`, from the `dates` of a graph in memory or of a stored one."""
    dates = each(_unless_missing, dates, each(np.where, is_member, np.inf, -np.inf))
    spans = each(_span, dates := kept(dates), is_member)
    found = np.concatenate([*spans.blocks()]) if isinstance(spans, Blocks) else spans
    start = float(found.min(initial=np.inf))
    has_one_date = not (found > start).any()
    if isinstance(graph, StoredGraph):
        if has_one_date:
            return graph.without_nodes(dates > start)
        return replace(graph, timeline=Timeline(dates, start))
    dates = dates[graph.nodes.canonical]
    if has_one_date:
        plain = graph if graph.timeline is None else replace(graph, timeline=None)
        return without_nodes(plain, dates > start)
    return replace(graph, timeline=Timeline(dates, start), unhidden=graph.whole)


def settled_dates(graph: Graph) -> np.ndarray:
    """Each node's `SETTLED` date, or NaN."""
    dates, field = np.full(len(graph), np.nan), graph.values_of(SETTLED)
    dates[field.entities] = list(map(float, field.values))
    return dates


def _keys(links: Iterable[DateLink]) -> list[tuple[str, str]]:
    return [(link.type, link.relation) for link in links]


def _of_values(columns: Sequence[DateColumn], graph: Graph, places: np.ndarray) -> np.ndarray:
    dates = np.full(len(graph), np.nan)
    for column in columns:
        field = graph.values_of(column.field)
        own = np.isin(field.entities, rows_of(graph, column.type))
        codes, inverse = np.unique(field.codes[own], return_inverse=True)
        found = moments(field.literals.values.take(codes), column.notation)
        np.fmax.at(dates, field.entities[own], found[inverse] + column.delay)
    return dates[places]


def _of_ids(column: DateColumn, own: tuple[Graph, np.ndarray], is_end: np.ndarray) -> np.ndarray:
    dates = np.full(len(is_end), np.nan)
    dates[is_end] = moments(own[0].nodes.ids.take(own[1][is_end]), column.notation) + column.delay
    return dates


def _has_links(graph: Graph | StoredGraph, iri: str) -> bool:
    if not isinstance(graph, StoredGraph):
        return bool(len(graph.links_of(iri)))
    is_own = np.isin(graph.relations, [iri])
    return bool(total(lambda links: is_own[links.predicate].sum(), graph.statements()))


def _inherited(dates: Any, parents: Any) -> Any:
    """One generation after the other, until no date changes."""
    while parents is not None:
        before, dates = dates, _passed(np.fmax, parents, dates)
        if not total(_changes, before, dates):
            break
    return dates


def _passed(extreme: np.ufunc, links: Any, dates: Any) -> Any:
    return kept(extreme(dates, _at_ends(extreme, links, dates)))


def _at_ends(extreme: np.ufunc, links: Any, dates: Any) -> Any:
    """The first or last date at the ends of each node's links; NaN if none has one."""

    def kernel(own: sparse.csr_array, theirs: np.ndarray) -> np.ndarray:
        found = np.full(own.shape[0], np.nan)
        extreme.at(found, entry_rows(own), theirs[own.indices])
        return found

    return across(kernel, links, (), (dates,), extreme, np.nan)


def _changes(before: np.ndarray, after: np.ndarray) -> int:
    return int(np.count_nonzero((before != after) & ~np.isnan(after)))


def _unless_missing(dates: np.ndarray, others: Any) -> np.ndarray:
    return np.where(np.isnan(dates), others, dates)


def _or_endless(dates: np.ndarray, is_required: np.ndarray) -> np.ndarray:
    return np.where(is_required & np.isnan(dates), np.inf, dates)


def _span(dates: np.ndarray, is_member: np.ndarray) -> np.ndarray:
    own = dates[is_member]
    return np.array([own.min(), own.max()]) if len(own) else own
