"""Paths through a graph, written like SPARQL property paths, and walks along them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import Blocks, Rows, across, each, kept, near, times, transposed
from hetnet.core.cache import once_each
from hetnet.core.errors import InputError
from hetnet.core.matrices import (
    Matrix,
    chunks,
    distinct,
    divide,
    normalise_rows,
    one_hot,
    row_sums,
    scale_rows,
    stacked,
)
from hetnet.core.registry import register
from hetnet.graph import names
from hetnet.graph.graph import Graph
from hetnet.graph.growth import growth_of
from hetnet.graph.stored import StoredGraph
from hetnet.graph.stored_terms import TERM, StoredTerms
from hetnet.graph.terms import with_terms
from hetnet.graph.timeline import DatedLinks, undated

# Through a hub every entity reaches every other, so a bounded walk keeps this many ends.
MOST_ENDS = 500
_BOUNDED_AT_ONCE = 256
_MOST_PARTS, _MOST_ALTERNATIVES = 200, 256
# A hub of a stored graph keeps the running sums of at most so many columns.
_MOST_RUNNING = 64
_TOKEN = re.compile(r"<[^>]*>|[/|^()]|[^/|^()<\s][^/|^()<]*|\S")


@register("path.step")
@dataclass(frozen=True)
class Step:
    """One relation, by IRI, followed forwards or backwards."""

    relation: str
    name: str
    inverse: bool = False

    def __str__(self) -> str:
        name = f"<{self.relation}>" if re.search(r"[/|^()]", self.name) else self.name
        return f"^{name}" if self.inverse else name

    def __invert__(self) -> Step:
        return Step(self.relation, self.name, not self.inverse)

    def matrix(self, graph: Graph) -> sparse.csr_array:
        """Link weights, entities by entities; all zero if the graph lacks the relation.

        With a timeline, only the links that lead back in time.
        """
        if (timeline := graph.timeline) is not None:
            return graph.cached(self, lambda: timeline.backwards(self.matrix(undated(graph))))
        matrix = graph.links_of(self.relation).matrix
        return graph.cached(self, lambda: matrix.T.tocsr()) if self.inverse else matrix

    def ends(self, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        """Where each link starts and ends. Unlike a matrix, these cost nothing for each entity.

        They are of all dates, and so are no evidence.
        """
        links = graph.links_of(self.relation)
        return (links.targets, links.sources) if self.inverse else (links.sources, links.targets)

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        """`matrix(graph)[entities]`, for which a grown graph needs no matrix of its own."""
        if (growth := growth_of(graph)) is None:
            return self.matrix(graph)[entities]
        size = len(growth.base)
        old = scale_rows(self.matrix(growth.base)[entities.clip(max=size - 1)], entities < size)
        old.resize((len(entities), len(graph)))
        return old + self.matrix(growth.links)[entities]


# Steps taken side by side, as in cites|^cites, and those taken one after another.
Hop = tuple[Step, ...]
Hops = tuple[Hop, ...]


@register("path")
@dataclass(frozen=True)
class Path:
    """Alternative sequences of hops, whose walks add up.

    Each hop divides an entity's weight among its links.
    """

    alternatives: tuple[Hops, ...]

    @classmethod
    def parse(cls, text: str | Path, graph: Graph) -> Path:
        """Read `venue`, `author/^author` or `(cites|^cites)/venue`."""
        if isinstance(text, Path):
            return text
        if text in graph.predicate_catalog:
            return cls.of(_step(text, graph))
        return _parsed(text, graph)

    @classmethod
    def of(cls, *steps: Step) -> Path:
        return cls((tuple((step,) for step in steps),))

    def __str__(self) -> str:
        def spell(hop: Hop, alone: bool) -> str:
            text = "|".join(map(str, hop))
            return text if alone or len(hop) == 1 else f"({text})"

        return "|".join("/".join(spell(h, len(r) == 1) for h in r) for r in self.alternatives)

    def __invert__(self) -> Path:
        return Path(
            tuple(tuple(tuple(~s for s in h) for h in reversed(r)) for r in self.alternatives)
        )

    def there_and_back(self) -> Path:
        """Each alternative followed by its reverse: `venue` becomes `venue/^venue`."""
        return Path(
            tuple(a + b for a, b in zip(self.alternatives, (~self).alternatives, strict=True))
        )

    def walk(self, graph: Graph, starts: np.ndarray) -> sparse.csr_array:
        """P(x|d): for each start d, the weight that arrives at each entity x, as of d's date."""
        if terms := self.stored_terms(graph):
            return terms.walks(self.walk(terms.graph, terms.starts(starts)))
        if graph.timeline is not None:
            first, *rest = (_dated(self._graph(graph), h, starts) for h in self.alternatives)
        elif growth_of(graph) and self._graph(graph) is graph:
            first, *rest = (nearby(graph, hops, starts) for hops in self.alternatives)
        else:
            first, *rest = (_forward(hops, starts) for hops in self._transitions(graph))
        return each(_tidied, sum(rest, first), len(graph))

    def bounded_walk(self, graph: Graph, starts: np.ndarray, ends: int) -> sparse.csr_array:
        """`walk`, but after each step a walk's weight is shared among its heaviest `ends`."""
        if terms := self.stored_terms(graph):
            return terms.walks(self.bounded_walk(terms.graph, terms.starts(starts), ends))

        def walked(own: np.ndarray) -> sparse.csr_array:
            first, *rest = (_bounded(self._graph(graph), h, own, ends) for h in self.alternatives)
            return each(_tidied, sum(rest, first), len(graph))

        if isinstance(graph, StoredGraph):
            return walked(starts)
        parts = [walked(starts[rows]) for rows in chunks(len(starts), _BOUNDED_AT_ONCE)]
        return sparse.vstack([sparse.csr_array((0, len(graph))), *parts], format="csr")

    def gather(
        self, graph: Graph, starts: np.ndarray, values: Matrix, *, earlier: bool = False
    ) -> sparse.csr_array:
        """`walk(graph, starts) @ values`, without listing every pair that the path joins.

        With a timeline, `earlier` leaves out the values of ends that share their start's date.
        """
        if terms := self.stored_terms(graph):
            moved = terms.graph, terms.starts(starts), terms.padded(values)
            return terms.rows(self.gather(*moved, earlier=earlier))
        if isinstance(graph, StoredGraph):
            return self._gathered_in_blocks(graph, starts, values, earlier)
        padded = sparse.csr_array(values, dtype=float, copy=True)
        padded.resize((len(self._graph(graph)), values.shape[1]))
        total = sparse.csr_array((len(starts), values.shape[1]))
        if graph.timeline is not None:
            whole = self._graph(graph)
            parts = (_gathered(whole, hops, starts, padded, earlier) for hops in self.alternatives)
            return sum(parts, total)
        for first, *rest in self._transitions(graph):
            # Only rows that the starts can reach are carried back.
            hops = [first[starts]]
            for hop in rest:
                reached = np.flatnonzero(np.bincount(hops[-1].indices, minlength=hop.shape[0]))
                hops[-1:] = hops[-1][:, reached], hop[reached]
            carried = padded
            for hop in reversed(hops):
                carried = hop @ carried
            total = total + carried
        return total

    def returns(self, graph: Graph, starts: np.ndarray) -> np.ndarray:
        """P(d|d): the weight that comes back to each start."""
        if terms := self.stored_terms(graph):
            return self.returns(terms.graph, terms.starts(starts))
        total = np.zeros(len(starts))
        for hops in self._transitions(graph):
            back = [transposed(hop) for hop in reversed(hops)]
            # Meet where the two half-walks are narrowest, which is at a hub if there is one.
            out, home = _widths(hops, starts), _widths(back, starts)
            middle = int(np.argmin(np.maximum(out, home[::-1])))
            for rows in chunks(len(starts), 512):
                there = _forward(hops[:middle], starts[rows], hops[0].shape[0])
                again = _forward(back[: len(hops) - middle], starts[rows], hops[0].shape[0])
                total[rows] += row_sums(there * again)
        return total

    def _gathered_in_blocks(self, graph: Any, starts: Any, values: Blocks, earlier: bool) -> Any:
        """Dense values give a dense result."""
        if (timeline := graph.timeline) is None:
            parts = []
            for hops in self._transitions(graph):
                (first, *rest), carried = (hop.astype(values.empty.dtype) for hop in hops), values
                for hop in reversed(rest):
                    # Sparse rows are summed where they lie, as a hub could not hold them all.
                    is_sparse = sparse.issparse(carried.empty)
                    carried = (
                        across(operator.matmul, hop, (), (carried,))
                        if is_sparse
                        else times(hop, carried)
                    )
                parts.append(times(first[starts], carried))
        elif values.shape[1] > _MOST_RUNNING:
            reach = self.walk(graph, starts)
            parts = [times(timeline.earlier(reach, starts) if earlier else reach, values)]
        else:
            parts = [_summed(graph, hops, starts, values, earlier) for hops in self.alternatives]
        return sum(parts[1:], parts[0])

    def stored_terms(self, graph: Any) -> Any:
        """The `StoredTerms` of a stored graph, if the path needs them."""
        if isinstance(graph, StoredGraph) and self._uses_terms and TERM not in graph.relations:
            return graph.cached("with terms", lambda: StoredTerms(graph))
        return None

    def _graph(self, graph: Graph) -> Graph:
        return with_terms(graph) if self._uses_terms and isinstance(graph, Graph) else graph

    @property
    def _uses_terms(self) -> bool:
        return any(s.relation == TERM for r in self.alternatives for hop in r for s in hop)

    def _transitions(self, graph: Graph) -> Iterator[list[sparse.csr_array]]:
        return ([transition(self._graph(graph), hop) for hop in hops] for hops in self.alternatives)


@once_each
def transition(graph: Graph, hop: Hop) -> sparse.csr_array:
    """The row-normalised links of a hop.

    In double precision, sums round alike in any order. A tree would notice the last digit.
    """
    if graph.timeline is not None or isinstance(graph, StoredGraph):
        return each(normalise_rows, _summed_links(graph, hop))
    # The steps' own matrices would be kept too, and most are never needed.
    weights = np.concatenate([graph.links_of(step.relation).weights for step in hop], dtype=float)
    cells = tuple(map(np.concatenate, zip(*(step.ends(graph) for step in hop), strict=True)))
    links = sparse.csr_array((weights, cells), (len(graph), len(graph)))
    if len(hop) > 1:
        links.eliminate_zeros()
    links.data *= divide(1.0, row_sums(links)).repeat(np.diff(links.indptr))
    return links


@once_each
def dated_links(graph: Graph, hop: Hop) -> DatedLinks:
    """All links of a hop, in a graph with a timeline."""
    assert graph.timeline is not None
    if isinstance(graph, StoredGraph):
        links = _stored_links(graph, hop)
        return kept(each(DatedLinks.of_block, links, near(links, graph.timeline.dates)))
    return DatedLinks(_summed_links(undated(graph), hop), graph.timeline.dates)


def at_ends(graph: Graph, hop: Hop, table: Any) -> Any:
    """A table of all nodes, with a row for each column of the `dated_links` of a hop."""
    if not isinstance(graph, StoredGraph):
        return table
    return each(operator.attrgetter("values"), near(_stored_links(graph, hop), table))


@once_each
def _stored_links(graph: StoredGraph, hop: Hop) -> Blocks:
    return graph.links_along(hop).astype(float)


def _summed_links(graph: Graph, hop: Hop) -> sparse.csr_array:
    if isinstance(graph, StoredGraph):
        links = _stored_links(graph, hop)
        return links if graph.timeline is None else graph.timeline.backwards(links)
    first, *rest = (step.matrix(graph).astype(float) for step in hop)
    return sum(rest, first)


@once_each
def opposites(graph: Graph) -> dict[Step, Step]:
    """Each distinct step, and the one that undoes it: itself, its inverse or another relation."""
    left, right = np.random.default_rng(0).integers(2**64, size=(2, len(graph)), dtype=np.uint64)
    steps = [Step(r.iri, r.name) for r in graph.relations.values() if r.iri != names.SAME_AS]
    marks: dict[Step, int] = {}
    firsts: dict[int, Step] = {}
    for step in [*steps, *(~step for step in steps)]:
        # Sums of whole numbers do not depend on the order of the links.
        starts, ends = step.ends(graph)
        weights = graph.links_of(step.relation).weights.view(np.uint32)
        marks[step] = int(left[starts] @ (right[ends] + weights))
        firsts.setdefault(marks[step], step)
    return {step: firsts[marks[~step]] for step in firsts.values()}


def distinct_steps(graph: Graph) -> list[Step]:
    """Every relation in both directions, less those that repeat the links of another."""
    return list(opposites(graph))


def bounded_step(front: sparse.csr_array, hop: Any, ends: int) -> sparse.csr_array:
    """`front @ hop`, with each row's weight shared among its heaviest `ends`."""
    reached = distinct(front.indices)
    onward = Rows(reached, _thinned(hop[reached], ends))
    runs = chunks(max(1, front.shape[0]), _BOUNDED_AT_ONCE)
    return stacked([_thinned(onward.after(front[rows]), ends) for rows in runs])


def _bounded(graph: Graph, hops: Hops, starts: np.ndarray, ends: int) -> sparse.csr_array:
    if graph.timeline is not None:
        return _dated(graph, hops, starts, ends)
    first, *rest = (transition(graph, hop) for hop in hops)
    front = each(_thinned, first[starts], ends)
    for hop in rest:
        # A hub's links are thinned before they travel.
        links = near(front, each(_thinned, hop, ends)) if isinstance(hop, Blocks) else hop
        front = each(bounded_step, front, links, ends)
    return front


def _thinned(walks: sparse.csr_array, ends: int) -> sparse.csr_array:
    walks = walks.copy()
    for row in np.flatnonzero(np.diff(walks.indptr) > ends).tolist():
        cells = slice(*walks.indptr[row : row + 2])
        weights, total = walks.data[cells], walks.data[cells].sum()
        # Ties go by a hash of the entity, since files are often sorted by class.
        shuffled = walks.indices[cells].astype(np.uint32) * np.uint32(2654435761)
        weights[np.lexsort((shuffled, -weights))[ends:]] = 0
        weights *= divide(total, weights.sum())
    walks.eliminate_zeros()
    return walks


def _forward(hops: list[sparse.csr_array], starts: np.ndarray, size: int = 0) -> sparse.csr_array:
    front = hops[0][starts] if hops else one_hot(starts, size)
    for hop in hops[1:]:
        front = times(front, hop)
    return front


def _tidied(reach: sparse.csr_array, size: int) -> sparse.csr_array:
    if not reach.data.all():
        reach = reach.copy()
        reach.eliminate_zeros()
    return reach if reach.shape[1] == size else reach[:, :size]


def _dated(graph: Graph, hops: Hops, starts: np.ndarray, ends: int = 0) -> sparse.csr_array:
    """As `_forward`, along the links that there are at each start's date."""
    assert graph.timeline is not None
    front, now = each(one_hot, starts, len(graph)).astype(float), graph.timeline.now(starts)
    for hop in hops:
        links = dated_links(graph, hop)
        front = across(lambda own, at, hubs: hubs.step(own, at), front, (now,), (links,))
        front = each(_thinned, front, ends) if ends else front
    return front


def _gathered(
    graph: Graph, hops: Hops, starts: np.ndarray, values: Matrix, earlier: bool
) -> sparse.csr_array:
    assert graph.timeline is not None
    links, parts = dated_links(graph, hops[-1]), [sparse.csr_array((0, values.shape[1]))]
    # A walk of several hops may be wide, so few are held at once.
    for rows in chunks(len(starts), 2048 if len(hops) > 2 else len(starts) + 1):
        front, now = _dated(graph, hops[:-1], starts[rows]), graph.timeline.now(starts[rows])
        parts.append(links.gather(front, now, values, earlier))
    return sparse.vstack(parts, format="csr")


def _summed(graph: Any, hops: Hops, starts: Any, values: Blocks, earlier: bool) -> Any:
    """`_gathered` in a stored graph, where each hub sums for all that ask it."""
    links, ends = dated_links(graph, hops[-1]), at_ends(graph, hops[-1], values)
    sums = each(lambda own, rows: [own.running(rows[own.ends])], links, ends)
    return across(
        lambda front, now, own, running: own.summed(front, now, running, earlier),
        _dated(graph, hops[:-1], starts),
        (graph.timeline.now(starts),),
        (links, sums),
    )


def nearby(
    graph: Graph, hops: Hops, starts: np.ndarray, adjust: Callable[..., Matrix] | None = None
) -> sparse.csr_array:
    """A walk in a grown graph, from the links of those entities alone that it passes.

    `adjust(links, rows=passed)` may change the links of each hop.
    """
    front = one_hot(starts, len(graph)).astype(float)
    for hop in hops:
        passed = distinct(front.indices)
        first, *rest = (step.rows(graph, passed).astype(float) for step in hop)
        links = adjust(sum(rest, first), rows=passed) if adjust else sum(rest, first)
        front = Rows(passed, None).narrowed(front) @ normalise_rows(links)
    return front


def _widths(hops: list[sparse.csr_array], starts: np.ndarray) -> np.ndarray:
    """The widest that a sample of walks has been after 0, 1, 2... hops."""
    sample = starts[:: max(1, len(starts) // 8)]
    sizes = [_forward(hops[:length], sample).nnz for length in range(1, len(hops) + 1)]
    return np.maximum.accumulate([len(sample), *sizes])


def _step(name: str, graph: Graph) -> Step:
    if name == "term" and name not in graph.predicate_catalog:
        return Step(TERM, name)
    relation = graph.relation(name)
    return Step(relation.iri, relation.name)


def _parsed(text: str, graph: Graph) -> Path:
    tokens = [token.strip() for token in _TOKEN.findall(text)]
    if len(tokens) > _MOST_PARTS:
        raise InputError(f"the path has more than {_MOST_PARTS} parts", cure="Shorten it.")
    cure = "Write it like venue, author/^author or cites|^cites, with any IRI in <>."
    error, unread = InputError(f"{text!r} is not a path", cure=cure), iter(tokens)

    def element() -> Path:
        token = next(unread, "")
        if token in ("", "/", "|", ")", "<"):
            raise error
        if token == "^":
            return ~element()
        return until(")") if token == "(" else Path.of(_step(token, graph))

    def until(end: str) -> Path:
        done, last = list[Hops](), element().alternatives
        while (token := next(unread, "")) != end:
            if token == "|":
                done, last = [*done, *last], element().alternatives
            elif token != "/":
                raise error
            else:
                last = tuple(a + b for a, b in product(last, element().alternatives))
                if len(last) > _MOST_ALTERNATIVES:
                    problem = f"the path has more than {_MOST_ALTERNATIVES} alternatives"
                    raise InputError(problem, cure="Use fewer alternatives.")
        done += last
        single = tuple(step for hops in done if len(hops) == 1 for step in hops[0])
        return Path(((single,),) * bool(single) + tuple(r for r in done if len(r) > 1))

    return until("")
