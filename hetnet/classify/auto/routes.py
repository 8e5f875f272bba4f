"""Finding the paths worth trying, from the graph alone, and putting them into words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hetnet.graph import Graph, Path, Step, distinct_steps
from hetnet.graph.names import SCHEMA_PREDICATES, SCHEMA_TYPES
from hetnet.graph.paths import Hop, transition
from hetnet.matrices import some_of

_PROBES = 200
_MIN_COVERAGE = 0.03
# Wider paths pass through hubs; the identity of the hub says the same for less.
_MAX_WIDTH = 600
_MAX_ROUTES_A_LEVEL = 24
# The vocabularies' own names for these types read badly in a sentence.
_PLAIN = {SCHEMA_TYPES[name]: name for name in ("paper", "venue")}


@dataclass(frozen=True, eq=False)
class Route:
    """A path, with its walks from a sample of the training entities."""

    hops: tuple[Hop, ...]
    phrase: str
    reach: sparse.csr_array
    # Whether some hop undoes the one before it, as in author/^author.
    turns_back: bool = False

    @property
    def path(self) -> Path:
        return Path((self.hops,))

    def coverage(self, ends: np.ndarray | None = None) -> float:
        """The share of entities that get anywhere, or to one of the marked `ends`."""
        found = np.diff(self.reach.indptr) if ends is None else self.reach @ ends.astype(np.float32)
        return float(np.mean(found > 0))

    def width(self, sizes: np.ndarray | None = None) -> float:
        """The mean number of ends, or the mean sum of their `sizes`."""
        total = self.reach.nnz if sizes is None else sizes[self.reach.indices].sum()
        return float(total / self.reach.shape[0])


def find_routes(graph: Graph, training: np.ndarray, depth: int) -> Iterator[Route]:
    """The empty path, then ever longer ones that reach enough entities and repeat no other."""
    probes = some_of(training, _PROBES)
    cells = np.arange(len(probes)), probes
    start = sparse.csr_array((np.ones(len(probes)), cells), (len(probes), len(graph)))
    level = [Route((), f"the {_noun(graph, probes) or 'entity'}", start)]
    yield level[0]

    marks = np.random.default_rng(0).random(len(graph))
    seen = {_fingerprint(start, marks)}
    for _ in range(depth if graph.relations else 0):
        found = []
        for route in level:
            for hop in _hops(graph, route):
                reach = route.reach @ transition(graph, hop)
                if (mark := _fingerprint(reach, marks)) not in seen:
                    seen.add(mark)
                    back = any(opposites(graph)[hop[0]] in last for last in route.hops[-1:])
                    phrase = _phrase(graph, route, hop, reach)
                    found.append(Route((*route.hops, hop), phrase, reach, route.turns_back or back))
        found = [route for route in found if route.coverage() >= _MIN_COVERAGE]
        found.sort(key=lambda route: (route.turns_back, -round(route.coverage(), 1)))
        level = found[:_MAX_ROUTES_A_LEVEL]
        yield from level


def opposites(graph: Graph) -> dict[Step, Step]:
    """The step that undoes each one. It may be the step itself, or a relation of another name."""

    def build() -> dict[Step, Step]:
        left, right = np.random.default_rng(0).random((2, len(graph)))
        steps = distinct_steps(graph)
        marks = np.array([left @ (step.matrix(graph) @ right) for step in steps])
        reversed_marks = (right @ (step.matrix(graph) @ left) for step in steps)
        nearest = (steps[np.abs(marks - mark).argmin()] for mark in reversed_marks)
        return dict(zip(steps, nearest, strict=True))

    return graph.cached("auto.opposites", build)


def undirected_relations(graph: Graph) -> tuple[str, ...]:
    """The relations by IRI, less those that are another one reversed."""
    order = {step: place for place, step in enumerate(distinct_steps(graph))}
    firsts = (min(pair, key=order.__getitem__) for pair in opposites(graph).items())
    return tuple(dict.fromkeys(step.relation for step in firsts))


def _hops(graph: Graph, route: Route) -> Iterator[Hop]:
    """The hops that lead on from a route without fanning out too far."""
    limit = _MAX_WIDTH * route.reach.shape[0] if route.hops else np.inf
    ends = route.reach.indices
    usable = []
    for step in distinct_steps(graph):
        bounds = step.matrix(graph).indptr
        if 0 < (bounds[ends + 1] - bounds[ends]).sum() <= limit:
            usable.append(step)
    for step in usable:
        opposite = opposites(graph)[step]
        both_ways = opposite != step and opposite in usable
        if both_ways and usable.index(step) < usable.index(opposite):
            yield (step, opposite)
        # Direction is tried near the entity only, or each hop would treble the routes.
        if not both_ways or not route.hops:
            yield (step,)


def _fingerprint(reach: sparse.csr_array, marks: np.ndarray) -> bytes:
    return np.round(reach @ marks, 7).tobytes()


def _phrase(graph: Graph, before: Route, hop: Hop, reach: sparse.csr_array) -> str:
    noun, step = _noun(graph, reach.indices), hop[0]
    relation = _words(step.name)
    if step.relation == SCHEMA_PREDICATES["author"] and not step.inverse:
        noun = "author"
    if not noun or noun == _noun(graph, before.reach.indices):
        if before.hops:
            return f"the {_plural(noun or 'entity')} linked with {before.phrase}"
        how = "linked with" if len(hop) > 1 else "that link to" if step.inverse else "linked from"
        return f"the {_plural(noun or 'entity')} {how} {before.phrase} by “{relation}”"
    ends = _plural(noun) if np.diff(reach.indptr).max() > 1 else noun
    return f"the {ends} of {before.phrase}" if before.hops else f"{before.phrase}'s {ends}"


def _noun(graph: Graph, entities: np.ndarray) -> str:
    """The narrowest type that most of the entities have."""
    sample = some_of(entities, 50)
    fitting = [
        (len(members), name)
        for name, members in graph.types.items()
        if len(members) > 0
        and np.sum(members[np.minimum(members.searchsorted(sample), len(members) - 1)] == sample)
        > 0.7 * len(sample)
    ]
    if not fitting:
        return ""
    name = min(fitting)[1]
    return _PLAIN.get(graph.type_catalog.iri(name)) or _words(name)


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name.rpartition(":")[2]).lower()


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search("(ss|x|ch|sh)$", noun) else "" if noun[-1] == "s" else "s")
