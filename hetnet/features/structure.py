"""Views of the whole graph: content spread along its links, degrees, and eigenvectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from hetnet.core.blocks import (
    Blocks,
    each,
    filled,
    kept,
    marked,
    near,
    repeatedly,
    times,
    total,
    transposed,
)
from hetnet.core.cache import cached, derived
from hetnet.core.matrices import chunks, divide, one_hot, row_counts, row_sums, side_by_side
from hetnet.core.multiplying import PANEL, weighted_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, checked_list, estimator
from hetnet.features.base import View, as_view, fitted, named_neighbours
from hetnet.features.eigenvectors import top_eigenvectors
from hetnet.features.hubs import NO_HUBS, hubs_of, steadied
from hetnet.features.newcomers import latest, narrowed
from hetnet.features.whole_tables import from_part, make_room, note_training
from hetnet.graph import Entities, Graph, Labels
from hetnet.graph.exploring import adjacency, degrees, growth_in_links, undirected_relations
from hetnet.graph.growth import growth_of, is_local_work
from hetnet.graph.paths import transition
from hetnet.graph.snapshots import check_is_untimed
from hetnet.graph.stored import StoredGraph, all_nodes
from hetnet.results.explanation import REST, Contribution, Evidence

_VALUES_AT_ONCE = 1_000_000
_MOST_REACHED, _LEAST_SHARE = 3000, 1e-6


class WholeGraph(View):
    """Follows `relations`, by default all of them, in both directions."""

    relations: Sequence[str] | None
    needs_links = True
    stores: ClassVar[Any] = ("relations_", "hubs_")
    hubs_ = NO_HUBS

    def check(self, X: Entities, y: Labels) -> None:
        self._relations(X.graph)

    def adapt(self, X: Entities) -> None:
        self.hubs_ = NO_HUBS

    def _relations(self, graph: Graph) -> tuple[str, ...]:
        if self.relations is None:
            return undirected_relations(graph)
        return tuple(graph.relation(name).iri for name in self.relations)

    def _fit(self, X: Entities, y: Any) -> None:
        self.relations_, self.hubs_ = self._relations(X.graph), hubs_of(X)

    def _links(self, graph: Graph) -> sparse.csr_array:
        return steadied(adjacency(graph, self.relations_), self.hubs_)

    def _degrees(self, graph: Graph, links: sparse.csr_array) -> np.ndarray:
        """Of the graph's `_links`."""
        if links is adjacency(graph, self.relations_):
            return degrees(graph, self.relations_)
        return kept(each(row_sums, links))


@register("diffusion")
@estimator
class Diffusion(WholeGraph):
    """Some narrow `views`, such as `Topics`, averaged with the neighbours' again and again.

    The columns of all views come once for each of the numbers of `steps`. In each step, the share
    `restart` of a value is the entity's own again.
    """

    description = "the topics of nearby entities"
    stores = ("views_",)

    views: Sequence[Any]
    steps: Sequence[int] = (2,)
    relations: Sequence[str] | None = None
    restart: float = 0.0

    @property
    def _may_use_labels(self) -> bool:
        return any(as_view(view).uses_labels for view in self.views)

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        for view in checked_list("views", self.views):
            as_view(view).check(X, y)
        for steps in checked_list("steps", self.steps):
            check_count("each of steps", steps)
        check_number("restart", self.restart, 0, 1)

    def transform(self, X: Entities) -> np.ndarray:
        if is_local_work(X.graph, X.index):
            return latest(self, X, self._pulled).copy()
        if (rows := from_part(self, X, lambda known: self._spread(X, known.index))) is not None:
            return rows
        return cached(self, X.graph, lambda: self._of_all(X))[X.index]

    def column_count(self, X: Entities) -> int:
        return len(self.steps) * sum(view.column_count(X) for view in self.views_)

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        """Past the entities that it reaches most, what the others add is one item."""
        cuts, parts = np.cumsum([view.column_count(X) for view in self.views_])[:-1], []
        by_steps = (np.split(row, len(self.steps)) for row in (divide(amounts, vector), vector))
        for steps, weights, values in zip(self.steps, *by_steps, strict=True):
            if not weights.any():
                continue
            shares = self._reach(X)[steps][:, 0].astype(float)
            # The driver of a stored graph cannot hold all that is reached.
            least = _LEAST_SHARE * isinstance(shares, Blocks)
            reached = marked(all_nodes(X.graph), abs(shares) > least)
            shares, is_cut = shares[reached], bool(least) or len(reached) > _MOST_REACHED
            if len(reached) > _MOST_REACHED:
                most = np.argpartition(-shares, _MOST_REACHED)[:_MOST_REACHED]
                reached, shares = reached[most], shares[most]
            ends = X.select(reached)
            pairs = list(zip(self.views_, np.split(weights, cuts), strict=True))
            terms = [term for view, own in pairs for term in view.explain_mean(ends, shares, own)]
            worth = shares * sum(view.row_products(ends, own) for view, own in pairs)
            rest = [Evidence(REST, values @ weights - worth.sum())] * is_cut
            others = named_neighbours(X.graph, reached, worth)
            parts.append(Contribution.of("", "", terms + rest, others + rest))
        return parts

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        self.views_ = [fitted(view, X, y) for view in self.views]
        note_training(self, X)

    def _of_all(self, X: Entities) -> np.ndarray:
        if isinstance(X.graph, StoredGraph):
            start = each(side_by_side, *(v.columns_of_all(X, slice(None)) for v in self.views_))
            spread = partial(spreading, restart=self.restart, counts=self._counts)
            found = repeatedly(spread, self._step(X.graph), kept(start))
            return each(side_by_side, *(found[self._counts.index(n)] for n in self.steps))
        return self._spread(X)

    def _spread(self, X: Entities, rows: np.ndarray | None = None) -> np.ndarray:
        """For all entities or some `rows`. A few columns go at a time, to be quick and lean."""
        size, widths = len(X.graph), [view.column_count(X) for view in self.views_]
        most, done = PANEL * max(1, _VALUES_AT_ONCE // size // PANEL), 0
        make_room(X.graph, transition)
        step = self._step(X.graph)
        make_room(X.graph, adjacency)
        found = np.empty((size if rows is None else len(rows), len(self.steps), sum(widths)), "f4")
        for start in self._starts(X, most):
            columns = slice(done, done := done + start.shape[1])
            spread = spreading(partial(times, step), start, self.restart, self._counts)
            for steps, values in zip(self._counts, spread, strict=True):
                for place in np.flatnonzero(np.equal(self.steps, steps)).tolist():
                    found[:, place, columns] = values if rows is None else values[rows]
        return found.reshape(len(found), -1)

    def _starts(self, X: Entities, most: int) -> Iterator[np.ndarray]:
        """The columns of all views in turn, at most so many together."""
        parts: list[np.ndarray] = []
        for view in self.views_:
            for columns in chunks(width := view.column_count(X), most):
                if sum(part.shape[1] for part in parts) + len(range(width)[columns]) > most:
                    parts, start = [], side_by_side(*parts)
                    yield start
                parts.append(view.columns_of_all(X, columns))
        if parts:
            yield side_by_side(*parts)

    def _pulled(self, X: Entities) -> np.ndarray:
        """The same values for a few entities: each spreads alone, and weighs those it reaches."""
        wanted = self._reach(X)
        parts = (
            view.weighted_sums(X, wanted[steps]) for steps in self.steps for view in self.views_
        )
        return np.hstack(list(parts), dtype=np.float32)

    def _step(self, graph: Graph) -> sparse.csr_array:
        itself = each(one_hot, all_nodes(graph), len(graph))
        return normalised_adjacency(self._links(graph) + itself)

    @property
    def _counts(self) -> list[int]:
        return sorted(set(self.steps))

    def _reach(self, X: Entities) -> dict[int, np.ndarray]:
        """By the number of steps, the share that every entity has in the value of each of `X`."""
        return latest(self, X, self._walked_back)

    def _walked_back(self, X: Entities) -> dict[int, np.ndarray]:
        links = self._links(X.graph)
        scale = kept((1 / np.sqrt(self._degrees(X.graph, links) + 1)).astype(np.float32)[:, None])
        is_stored = isinstance(links, Blocks)
        back = partial(times, transposed(links)) if is_stored else partial(weighted_rows, links)

        def step(values: np.ndarray) -> np.ndarray:
            return kept(scale * (back(scale * values) + scale * values))

        found = spreading(step, one_each(X), self.restart, self._counts)
        return dict(zip(self._counts, found, strict=True))


@register("degrees")
@estimator
class Degrees(WholeGraph):
    """How well linked an entity is, and its neighbours are, as logarithms."""

    description = "its number of links"

    relations: Sequence[str] | None = None

    def transform(self, X: Entities) -> np.ndarray:
        def build() -> np.ndarray:
            counts = self._degrees(X.graph, links := self._links(X.graph))
            return _degree_columns(counts, links, counts)

        if not growth_of(X.graph) or len(X) > len(X.graph) / 10:
            return cached(self, X.graph, build)[X.index]
        counts = self._degrees(X.graph, links := self._links(X.graph))
        links, ends = narrowed(links[X.index], X)
        return _degree_columns(counts[X.index], links, counts[ends.index])

    def column_count(self, X: Entities) -> int:
        return len(self.get_feature_names_out())

    def get_feature_names_out(self) -> list[str]:
        return ["number of links", "share of neighbours' links", "neighbours' number of links"]


@register("spectrum")
@estimator
class Spectrum(WholeGraph):
    """Up to `rank` top eigenvectors of the training graph, which tell its communities apart.

    An entity that is new, or linked anew, gets the values that its neighbours' imply, in a few
    `rounds`.
    """

    description = "its community in the graph"
    stores = ("values_", "vectors_", "marks_", "rounds")
    rounds = 3
    marks_ = np.zeros(0, np.uint16)

    rank: int = 32
    relations: Sequence[str] | None = None
    _: KW_ONLY
    random_state: Any = 0

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_count("rank", self.rank)

    def transform(self, X: Entities) -> np.ndarray:
        if isinstance(X.graph, StoredGraph):
            return cached(self, X.graph, lambda: self._of_all(X.graph))[X.index]
        new, values = cached(self, X.graph, lambda: self._implied(X.graph))
        rows, known = np.zeros((len(X), len(self.values_)), self.vectors_.dtype), len(self.vectors_)
        # Plain texts come as a graph without links, whose numbering is not that of training.
        if len(X.graph) == known or adjacency(X.graph, self.relations_).nnz:
            rows[X.index < known] = self.vectors_[X.index[X.index < known]]
        is_new = np.isin(X.index, new)
        rows[is_new] = values[new.searchsorted(X.index[is_new])]
        return rows

    def adapt(self, X: Entities) -> None:
        """The eigenvectors stay those of the sample, and so do the sizes of its hubs."""

    def column_name(self, column: int) -> tuple[str, str]:
        return f"community {column + 1} of the graph", ""

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        return [Contribution.of("", terms=[Evidence(REST, amounts.sum())])]

    def _fit(self, X: Entities, y: Any) -> None:
        check_is_untimed(X, self)
        super()._fit(X, y)
        matrix = self._matrix(X.graph)
        make_room(X.graph, adjacency)
        self.values_, self.vectors_ = top_eigenvectors(matrix, self.rank, self.random_state)
        self.marks_ = _marks(matrix)
        if self._is_placed[row_counts(matrix) > 0].all():
            cached(self, X.graph, lambda: (np.empty(0, int), self.vectors_[:0]))
        make_room(X.graph)

    def _matrix(self, graph: Graph) -> sparse.csr_array:
        """Raising the degrees keeps the eigenvectors off small, loosely attached groups."""
        links = adjacency(graph, self.relations_)
        return normalised_adjacency(links, row_sums(links) + _mean_degree(links))

    def _implied(self, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        """The linked entities that training did not place as they are now, and their values."""
        links, known = self._links(graph), len(self.vectors_)
        growth = growth_in_links(graph, self.relations_)
        # A growth adds no link between old entities.
        base = growth.base if growth and len(growth.base) >= known else graph
        is_same, mean = cached(self, base, lambda: self._among_old(base), "among old")
        new = np.flatnonzero(_is_new(links, is_same))
        if not len(new):
            return new, self.vectors_[:0]
        sums = self._degrees(graph, links) + (mean or _mean_degree(links))
        step = normalised_adjacency(links, sums, new)
        given, among = step[:, :known] @ self.vectors_, step[:, new]
        given -= among[:, new < known] @ self.vectors_[new[new < known]]
        return new, self._settled(given, among)

    def _among_old(self, graph: Graph) -> tuple[np.ndarray, float]:
        """Whether training placed each of its nodes as it is now, and their mean degree."""
        known = len(self.vectors_)
        old = adjacency(graph, self.relations_)[:known, :known]
        marks = self.marks_ if len(graph) >= known else self.marks_[:0]
        is_same = _is_same(old, all_nodes(graph), self._is_placed, marks, self.hubs_)
        return is_same, _mean_degree(old)

    def _of_all(self, graph: Any) -> Blocks:
        """As `_implied`, for a graph in which most nodes may be new."""
        links, nodes, known = kept(self._links(graph)), all_nodes(graph), len(self.vectors_)
        old = each(lambda own, at: own[at < known][:, :known], links, nodes)
        is_same = each(_is_same, old, nodes, self._is_placed, self.marks_, self.hubs_)
        is_new = kept(each(_is_new, links, is_same))
        placed = kept(filled(nodes, np.arange(known), self.vectors_) * ~is_new[:, None])
        step = normalised_adjacency(
            links, each(row_sums, links) + (_mean_degree(old) or _mean_degree(links))
        )
        step = step[each(np.where, is_new, nodes, -1)]
        return kept(placed + self._settled(times(step, placed), step))

    def _settled(self, given: np.ndarray, among: sparse.csr_array) -> np.ndarray:
        values = (given / self.values_).astype(np.float32)
        for _ in range(self.rounds - 1):
            values = ((given + times(among, values)) / self.values_).astype(np.float32)
        return values

    @derived
    def _is_placed(self) -> np.ndarray:
        return np.asarray(self.vectors_.any(axis=1))


def _degree_columns(own: np.ndarray, links: sparse.csr_array, ends: np.ndarray) -> np.ndarray:
    sums = times(links, each(lambda counts: np.c_[np.log1p(counts), divide(1, counts)], ends))
    around = each(divide, sums[:, 0], own)
    return each(lambda *columns: np.stack(columns, 1), np.log1p(own), np.log1p(sums[:, 1]), around)


def _is_same(
    among_old: sparse.csr_array,
    nodes: np.ndarray,
    is_placed: np.ndarray,
    marks: np.ndarray,
    stay: np.ndarray,
) -> np.ndarray:
    """Whether training placed each of some rising nodes as it is now. Later ones are left out."""
    old = nodes[nodes < len(is_placed)]
    is_same = is_placed[old]
    if len(marks):
        is_same &= stay[old] | (_marks(among_old) == marks[old])
    return is_same


def _is_new(links: sparse.csr_array, is_same: np.ndarray) -> np.ndarray:
    is_new = np.diff(links.indptr) > 0
    is_new[: len(is_same)] &= ~is_same
    return is_new


def _marks(links: sparse.csr_array) -> np.ndarray:
    """For each node, a number that changes with its set of neighbours."""
    codes = np.random.default_rng(0).integers(2**16, size=links.shape[1], dtype=np.uint16)
    sums = np.r_[np.uint16(0), codes[links.indices].cumsum(dtype=np.uint16)]
    return np.diff(sums[links.indptr])


def _mean_degree(links: sparse.csr_array) -> Any:
    sums = total(lambda own: np.r_[own.data.sum(), np.count_nonzero(np.diff(own.indptr))], links)
    return divide(*sums)


def one_each(X: Entities) -> np.ndarray:
    """All entities of the graph by those of `X`, with a 1 where they are the same."""
    return each(np.equal.outer, all_nodes(X.graph), X.index).astype(np.float32)


def spreading(
    step: Callable[[Any], Any], start: np.ndarray, restart: float, counts: Sequence[int]
) -> Iterator[np.ndarray]:
    """The values after each of some rising numbers of steps, which go back in part to the start."""
    values = start = kept(start) if restart else start
    for done in range(1, max(counts) + 1):
        values = step(values)
        if restart:
            values = each(_restarted, values, start, restart)
        if done in counts:
            yield kept(values)


def _restarted(values: np.ndarray, start: np.ndarray, restart: float) -> np.ndarray:
    values = values * np.float32(1 - restart)
    values += np.float32(restart) * start
    return values


def normalised_adjacency(
    links: sparse.csr_array, sums: np.ndarray | None = None, rows: np.ndarray | None = None
) -> sparse.csr_array:
    """Each link, of all rows or of some, divided by the square roots of its two ends' degrees.

    `sums` stand in for the degrees.
    """
    sums = each(row_sums, links) if sums is None else sums
    scale = kept(each(divide, 1.0, np.sqrt(sums)).astype(np.float32))
    links, own = (links, scale) if rows is None else (links[rows], scale[rows])
    return kept(each(_scaled, links, own, near(links, scale)))


def _scaled(links: sparse.csr_array, starts: np.ndarray, ends: np.ndarray) -> sparse.csr_array:
    values = ends[links.indices].astype(np.result_type(links.data, starts), copy=False)
    values *= links.data
    values *= starts.repeat(np.diff(links.indptr))
    return sparse.csr_array((values, links.indices, links.indptr), links.shape)
