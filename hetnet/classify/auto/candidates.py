"""Listing the sources that a graph offers. Labels play no part in it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from hetnet.classify.auto.attributes import Attributes, Numbers
from hetnet.classify.auto.budget import CELL, DENSE_PRODUCT, MIXED_PRODUCT, SPARSE_PRODUCT, Budget
from hetnet.classify.auto.class_names import NameMatch
from hetnet.classify.auto.content import Content, rarity, widths
from hetnet.classify.auto.features import Counts, Measurements, feature_contents
from hetnet.classify.auto.members import OtherLabels
from hetnet.classify.auto.routes import Route, find_routes, opposites, undirected_relations
from hetnet.classify.auto.structure import Diffusion, Position, Spectrum, Surroundings, adjacency
from hetnet.classify.auto.text import Letters, Phrases, Words
from hetnet.classify.auto.tokens import tokens_of
from hetnet.classify.auto.topics import Topics
from hetnet.classify.auto.views import Gathered, Identities, Own, Peers, Tallied, View
from hetnet.graph import Entities, Graph
from hetnet.graph.paths import Hop, transition

# What `AutoClassifier(without=...)` can leave out.
PARTS = (
    "phrases",
    "letters",
    "names",
    "svm",
    "centroids",
    "gaussian",
    "topics",
    "paths",
    "long paths",
    "identities",
    "labels",
    "tallies",
    "diffusion",
    "eigenvectors",
    "rivalry",
)
Method = Literal["linear", "gaussian", "svm", "centroids", "bayes", "votes", "given"]
# Essential sources are always tried, near ones if they agree with the labels at all, and far ones
# if they agree with what the others still get wrong.
Tier = Literal["essential", "near", "far"]

_BOTH: tuple[Method, ...] = ("linear", "gaussian")
_RANK = 64
_BROAD = 16
_STOPS = (2, 5)
_EIGEN = (8, 32, 128)
_MAX_VALUES_A_ROW = {"near": 1500, "far": 100}
_MIN_COVERAGE = 0.03
# The most eigenvectors help small graphs alone, and get no more work than this.
_CHEAP = 0.3
# Texts of more words than this gain little from runs of letters, at a high price.
_SHORT_TEXT = 40


@dataclass(frozen=True, eq=False)
class Candidate:
    view: View
    methods: tuple[Method, ...]
    tier: Tier
    # The values touched in making one row.
    width: float
    # Whether it is a safe guess when there are too few labels to judge it.
    basic: bool = False
    # From the view's columns to the classes, for the method "given", unless they are the same.
    weights: sparse.csr_array | None = None


class Survey:
    """Finds the candidates of one training set. Statistics come from the whole graph."""

    def __init__(
        self,
        graph: Graph,
        training: np.ndarray,
        without: Collection[str],
        budget: Budget,
        rng: np.random.Generator,
    ) -> None:
        self.graph, self.training, self.without = graph, training, without
        self.budget, self.rng = budget, rng
        found = Words.of(graph), *feature_contents(graph), Attributes.of(graph), Numbers.of(graph)
        self.sizes = {c: self._sizes(c) for c in found if c is not None}
        self.relations = undirected_relations(graph)
        self._topics: dict[Content, Topics | None] = {}
        self.rank = self._affordable_rank()

    def candidates(
        self, depth: int, names: NameMatch | None, others: OtherLabels
    ) -> list[Candidate]:
        home, *routes = find_routes(self.graph, self.training, depth)
        found = list(self._own(home, names))
        if routes:
            found += self._diffusions(home, routes)
            found += self._positions(home)
        for route in routes if "paths" not in self.without else ():
            found += self._along(route, others)
        return [c for c in found if c.tier != "far" or "long paths" not in self.without]

    def _sizes(self, content: Content) -> np.ndarray:
        if isinstance(content, Words):
            return tokens_of(self.graph).lengths
        return widths(content.matrix(self.graph))

    def _own(self, home: Route, names: NameMatch | None) -> Iterator[Candidate]:
        for content, sizes in self.sizes.items():
            if not (width := sizes[self.training].mean()):
                continue
            description = f"{home.phrase}'s own {content.noun}"
            textual = isinstance(content, Words | Counts)
            methods: tuple[Method, ...] = ("linear", "gaussian", *("svm", "centroids") * textual)
            view = Own(description, content, commonplace=self._commonplace(content))
            yield Candidate(view, methods, "essential", width, basic=True)
            if isinstance(content, Counts):
                yield Candidate(
                    Own(description, content.unweighted()), ("linear",), "essential", width
                )
            if isinstance(content, Words):
                yield from self._wordings(description, content, width, names)
            if textual and len(self.training) < 2000 and (broad := self._broad(content)):
                yield Candidate(Own(description, broad, True), ("linear",), "essential", width)

    def _commonplace(self, content: Content) -> int:
        types = self.graph.types.values() if isinstance(content, Attributes) else ()
        return sum(bool(np.isin(self.training, members).all()) for members in types)

    def _wordings(
        self, description: str, words: Words, width: float, names: NameMatch | None
    ) -> Iterator[Candidate]:
        if names and "names" not in self.without:
            yield Candidate(names, ("given",), "essential", width)
            for early in (False, True):
                view = replace(names, loose=True, early=early)
                yield Candidate(view, ("given",), "essential", width)
        if "phrases" not in self.without and (
            phrases := Phrases.of(words, self.graph, self.training)
        ):
            yield Candidate(Own(description, phrases), ("bayes",), "essential", 2 * width)
        if "letters" not in self.without and width <= _SHORT_TEXT:
            letters = Letters.of(self.graph, self.training)
            methods: tuple[Method, ...] = ("linear", "centroids")
            yield Candidate(Own(description, letters), methods, "near", 6 * width)
            if names and "names" not in self.without:
                titles = Entities.from_texts(names.titles, self.graph.language)
                spelt = letters.rows(titles.graph, titles.index).T.tocsr()
                alike = Own(names.description, letters)
                yield Candidate(alike, ("given",), "essential", 6 * width, weights=spelt)

    def _along(self, route: Route, others: OtherLabels) -> Iterator[Candidate]:
        path, length, width = route.path, len(route.hops), route.width()
        near: Tier = "near" if length == 1 else "far"
        is_training = np.zeros(len(self.graph), bool)
        is_training[self.training] = True
        if "labels" not in self.without and route.coverage(is_training):
            peers = Peers(f"the labels of {route.phrase}", path, self.training)
            yield Candidate(peers, ("votes",), "near" if length <= 2 else "far", width, length <= 2)
        if "labels" not in self.without and route.coverage(widths(others.matrix(self.graph))):
            given = Gathered(f"the given labels of {route.phrase}", path, others, False)
            yield Candidate(given, ("given",), "near" if length <= 2 else "far", width, length == 1)
        if "identities" not in self.without and not route.turns_back:
            ends = Identities(route.phrase, path, self._rarity(route.hops[-1]))
            yield Candidate(ends, ("linear",), "near" if length <= 2 else "far", width, length == 1)
        for content, sizes in self.sizes.items():
            if route.coverage(sizes > 0) >= _MIN_COVERAGE:
                yield from self._gathered(route, content, route.width(sizes), near)

    def _gathered(
        self, route: Route, content: Content, values: float, tier: Tier
    ) -> Iterator[Candidate]:
        description, path = f"the {content.noun} of {route.phrase}", route.path
        if isinstance(content, Numbers | Measurements):
            view = Gathered(description, path, content, normalise=False)
            yield Candidate(view, _BOTH, tier, values)
        elif isinstance(content, Attributes):
            if len(np.unique(content.matrix(self.graph)[route.reach.indices].indices)) > 1:
                view = Gathered(description, path, content)
                yield Candidate(view, _BOTH, tier, values)
            if "tallies" not in self.without and route.width() > route.coverage():
                tally = Tallied(f"the count of {route.phrase}, by kind", path, content)
                yield Candidate(tally, _BOTH, tier, values)
        elif values <= _MAX_VALUES_A_ROW[tier]:
            yield Candidate(Gathered(description, path, content), ("linear",), tier, values)
        elif topics := self._topics_of(content):
            # The mean of many texts keeps little but their topics.
            width = route.width() * topics.rank * MIXED_PRODUCT / SPARSE_PRODUCT
            yield Candidate(Gathered(description, path, topics), ("linear",), tier, width)

    def _rarity(self, hop: Hop) -> np.ndarray:
        return self.graph.cached(("auto.rarity", hop), lambda: rarity(transition(self.graph, hop)))

    def _diffusions(self, home: Route, routes: list[Route]) -> Iterator[Candidate]:
        if "diffusion" in self.without:
            return
        topics = tuple(filter(None, map(self._topics_of, self._spreadable())))
        among_peers = tuple(
            dict.fromkeys(
                hop[0].relation
                for hop in (route.hops[0] for route in routes if len(route.hops) == 1)
                if opposites(self.graph)[hop[0]] in hop
            )
        )
        for relations in dict.fromkeys([self.relations, among_peers]):
            if relations != self.relations:
                topics = tuple(t for t in topics if self.sizes[t.content][self.training].any())
            if not (relations and topics) or (
                relations != self.relations and set(relations) == set(self.relations)
            ):
                continue
            rank = sum(t.rank for t in topics)
            links = adjacency(self.graph, relations).nnz + len(self.graph)
            work, memory = links * rank * max(_STOPS) * MIXED_PRODUCT, len(self.graph) * rank * 4
            if not self.budget.spend(work, memory * len(_STOPS)):
                continue
            diffusion = Diffusion(relations, topics, _STOPS)
            broad = np.flatnonzero(np.concatenate([np.arange(t.rank) < _BROAD for t in topics]))
            kinds = "" if relations == self.relations else " among its own kind"
            description = f"the content around {home.phrase}{kinds}"
            for steps in _STOPS:
                view = Surroundings(description, diffusion, steps, np.arange(rank))
                yield Candidate(view, _BOTH if steps == _STOPS[0] else ("linear",), "essential", 0)
                if len(broad) < rank:
                    yield Candidate(replace(view, columns=broad), ("linear",), "essential", 0)

    def _positions(self, home: Route) -> Iterator[Candidate]:
        links, size = adjacency(self.graph, self.relations).nnz, len(self.graph)
        for rank in _EIGEN[::-1] if "eigenvectors" not in self.without else ():
            work = (rank + 8) * (
                41 * links * MIXED_PRODUCT + size * (20 * CELL + 44 * rank * DENSE_PRODUCT)
            )
            worthwhile = self.budget.work / 3 if rank < max(_EIGEN) else _CHEAP
            if work <= worthwhile and self.budget.spend(work, size * rank * 4):
                spectrum = Spectrum.of(self.graph, self.relations, rank, self.rng)
                for width in sorted({min(width, len(spectrum.values)) for width in _EIGEN} - {0}):
                    view = Position(f"{home.phrase}'s place in the whole graph", spectrum, width)
                    yield Candidate(view, _BOTH, "essential", 0)
                return

    def _spreadable(self) -> list[Content]:
        """The contents that most entities have."""
        contents = [
            c for c, sizes in self.sizes.items() if sizes.any() and not isinstance(c, Numbers)
        ]
        return sorted(contents, key=lambda content: -np.count_nonzero(self.sizes[content]))[:6]

    def _affordable_rank(self) -> int:
        links = adjacency(self.graph, self.relations).nnz + len(self.graph)
        values = sum(int(sizes.sum()) for sizes in self.sizes.values())
        contents = max(1, len(self._spreadable()))
        work = (links * max(_STOPS) * contents + values) * MIXED_PRODUCT
        memory = len(self.graph) * 4 * (len(_STOPS) + 2) * contents
        rank = min(_RANK, self.budget.work / 3 / work, self.budget.memory / 2 / memory)
        return int(rank) if self.relations else min(int(rank), _BROAD)

    def _topics_of(self, content: Content) -> Topics | None:
        if content not in self._topics:
            topics = Topics.of(content, self.graph, self.rank, self.rng) if self.rank >= 4 else None
            self._topics[content] = topics if topics and topics.rank else None
        return self._topics[content]

    def _broad(self, content: Content) -> Topics | None:
        topics = None if "topics" in self.without else self._topics_of(content)
        return topics and topics.first(_BROAD)
