"""Candidates that read the whole graph: spread topics and labels, degrees and eigenvectors."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

import numpy as np

from hetnet import features as views
from hetnet.classify.auto.budget import CELL, DENSE_PRODUCT, MIXED_PRODUCT, Budget
from hetnet.classify.auto.candidate import BOTH, LINEAR, Candidate, Tier
from hetnet.classify.auto.content import Content
from hetnet.classify.auto.wording import noun, plural
from hetnet.core.matrices import chunk_cells
from hetnet.features import Topics, UnitLength, View
from hetnet.features.whole_tables import is_large_graph
from hetnet.graph import Entities, Labels
from hetnet.graph.entities import population
from hetnet.graph.exploring import (
    Walks,
    adjacency,
    undirected_relations,
)
from hetnet.graph.paths import opposites
from hetnet.learners.ridge import MAX_PRIMAL

_RANK, BROAD = 64, 16
_STEPS = (2, 5)
_FAR_STEPS, _RESTART = 10, 0.1
_EIGEN = (8, 32, 128)
# The most eigenvectors help small graphs alone, and get no more work than this.
_CHEAP = 0.3
# Labels are few if there are at most so many, or if this share of the task's entities has them.
_FEW_LABELS, _FEW_LABELLED = 1000, 0.2


class WholeGraphFinder:
    """Finds the candidates that look beyond paths, and the topics that they build on."""

    def __init__(
        self,
        X: Entities,
        labels: Labels,
        contents: list[Content],
        without: Collection[str],
        budget: Budget,
        seed: int,
    ) -> None:
        self.X, self.graph, self.labels, self.contents = X, X.graph, labels, contents
        self.without, self.budget, self.seed = without, budget, seed
        self.relations = undirected_relations(X.graph)
        self.links = adjacency(self.graph, self.relations).nnz
        self.is_sparse = len(X) <= _FEW_LABELLED * len(population(X))
        self.self_trains = (
            self.is_sparse
            and len(X) <= _FEW_LABELS
            and not labels.multilabel
            and "self-training" not in without
        )
        # The views of the graph's structure that were fitted so far.
        self.structure: list[View] = []
        self.rank, self.topics = self._affordable_rank(), cache(self._new_topics)

    def bare(self, itself: str, has_content: bool) -> Iterator[Candidate]:
        """What links alone can tell, where labels are few or there is nothing else."""
        self.structure.append(degrees := self._fitted(views.Degrees(self.relations)))
        if not has_content:
            yield Candidate(f"{itself}'s number of links", degrees, BOTH, "near", 3)
        if "propagation" in self.without or "labels" in self.without:
            return
        view = views.LabelPropagation(relations=self.relations, random_state=self.seed)
        size, classes = len(self.graph), self.labels.shape[1]
        links = self.links + 4 * size
        work = 6 * view.steps * links * classes * MIXED_PRODUCT
        wanted = self.is_sparse or not has_content
        if wanted and work <= self.budget.work / 4 and self.budget.spend(work, size * classes * 4):
            yield Candidate(view.description, self._fitted(view, self.labels), ("given",), "late")

    def diffusions(self, paths: list[Walks]) -> Iterator[Candidate]:
        if "diffusion" in self.without:
            return
        contents = [content for content in self._spreadable() if self.topics(content)]
        yield from self._diffusion("entities", self.relations, contents)
        hops = (walks.hops[0] for walks in paths if len(walks.hops) == 1)
        within = dict.fromkeys(h[0].relation for h in hops if opposites(self.graph)[h[0]] in h)
        if within and within.keys() != set(self.relations):
            own = [content for content in contents if content.sizes[self.X.index].any()]
            kind = plural(noun(self.graph, self.X.index) or "peer")
            yield from self._diffusion(kind, tuple(within), own)

    def _diffusion(
        self, kind: str, relations: tuple[str, ...], contents: list[Content]
    ) -> Iterator[Candidate]:
        topics: list[Any] = list(map(self.topics, contents))
        ranks = np.concatenate([np.empty(0), *(np.arange(len(t.mean_)) for t in topics)])
        links, size = adjacency(self.graph, relations).nnz + len(self.graph), len(self.graph)
        work = links * len(ranks) * max(_STEPS) * MIXED_PRODUCT
        if not (topics and self.budget.spend(work, size * len(ranks) * 4 * len(_STEPS))):
            return
        name, broad = f"the topics of nearby {kind}", np.flatnonzero(ranks < BROAD)
        if self.self_trains and len(ranks) <= MAX_PRIMAL and self.budget.spend(2 * work):
            view = self._fitted(
                UnitLength(views.Diffusion(topics, (_FAR_STEPS,), relations, _RESTART))
            )
            yield Candidate(
                f"{name}, and unlabelled ones like them", view, ("self-training",), "late"
            )
        # One table for all steps saves work, but would be held whole if only one step is chosen.
        is_shared = size * len(ranks) <= chunk_cells()
        tier: Tier = "spread" if is_large_graph(self.graph) else "essential"
        for place, steps in enumerate(_STEPS):
            if not (is_shared and place):
                wanted = _STEPS if is_shared else (steps,)
                diffusion = self._fitted(views.Diffusion(topics, wanted, relations))
            start = is_shared * place * len(ranks)
            view = self._fitted(UnitLength(diffusion, start + np.arange(len(ranks))))
            yield Candidate(name, view, LINEAR if place else BOTH, tier)
            if len(broad) < len(ranks):
                view = self._fitted(UnitLength(diffusion, start + broad))
                yield Candidate(name, view, LINEAR, tier)

    def spectra(self, name: str) -> Iterator[Candidate]:
        links, size = self.links, len(self.graph)
        for rank in _EIGEN[::-1] if "eigenvectors" not in self.without else ():
            each = 41 * links * MIXED_PRODUCT + size * (20 * CELL + 44 * rank * DENSE_PRODUCT)
            work, worthwhile = (
                (rank + 8) * each,
                self.budget.work / 3 if rank < max(_EIGEN) else _CHEAP,
            )
            if work <= worthwhile and self.budget.spend(work, size * rank * 4):
                spectrum = self._fitted(views.Spectrum(rank, random_state=self.seed))
                self.structure.append(spectrum)
                for width in sorted({min(width, len(spectrum.values_)) for width in _EIGEN} - {0}):
                    yield Candidate(
                        name, self._fitted(UnitLength(spectrum, np.arange(width))), BOTH
                    )
                return

    def _spreadable(self) -> list[Content]:
        """The contents that most entities have."""
        contents = (content for content in self.contents if content.kind != "numbers")
        return sorted(contents, key=lambda content: -np.count_nonzero(content.sizes))[:6]

    def _affordable_rank(self) -> int:
        links = self.links + len(self.graph)
        values = sum(int(content.sizes.sum()) for content in self.contents)
        contents = max(1, len(self._spreadable()))
        work = (links * max(_STEPS) * contents + values) * MIXED_PRODUCT
        memory = len(self.graph) * 4 * (len(_STEPS) + 2) * contents
        rank = min(_RANK, self.budget.work / 3 / work, self.budget.memory / 2 / memory)
        return int(rank) if self.relations or self.self_trains else min(int(rank), BROAD)

    def _new_topics(self, content: Content) -> Topics | None:
        if self.rank < 4:
            return None
        topics = self._fitted(Topics(content.view, self.rank, random_state=self.seed))
        return topics if len(topics.mean_) else None

    def _fitted(self, view: View, labels: Labels | None = None) -> Any:
        return view.fit(self.X, labels)
