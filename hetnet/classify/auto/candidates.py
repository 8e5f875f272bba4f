"""Listing the sources that a graph offers. Which of them help is left to the search."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.base import clone

from hetnet import features as views
from hetnet.classify.auto.budget import CELL, DENSE_PRODUCT, MIXED_PRODUCT, SPARSE_PRODUCT, Budget
from hetnet.classify.auto.content import Content, contents_of, counted, with_augmenters
from hetnet.classify.auto.tree_table import TreeTable
from hetnet.classify.auto.wording import noun, phrase, plural
from hetnet.core.matrices import row_counts
from hetnet.evaluate.score_tables import is_large
from hetnet.features import Topics, UnitLength, View
from hetnet.graph import Entities, Labels
from hetnet.graph.entities import population
from hetnet.graph.exploring import (
    MIN_COVERAGE,
    Walks,
    adjacency,
    explore,
    opposites,
    undirected_relations,
)
from hetnet.learners.ridge import MAX_PRIMAL

# What `AutoClassifier(without=...)` can leave out.
PARTS = (
    *("phrases", "letters", "names", "svm", "centroids", "gaussian", "topics", "paths"),
    *("long paths", "identities", "labels", "tallies", "diffusion", "eigenvectors", "rivalry"),
    *("trees", "propagation", "self-training"),
)
Method = Literal[
    "linear", "gaussian", "svm", "centroids", "bayes", "votes", "given", "self-training", "trees"
]
# Essential sources are always tried, near ones if they agree with the labels at all, and far ones
# if they agree with what the others still get wrong. Late ones are tried if much is still wrong,
# and the last ones if some split of their columns explains it.
Tier = Literal["essential", "near", "far", "late", "last"]

_LINEAR: tuple[Method, ...] = ("linear",)
_BOTH: tuple[Method, ...] = ("linear", "gaussian")
_RANK, _BROAD = 64, 16
_STEPS = (2, 5)
_FAR_STEPS, _RESTART = 10, 0.1
_EIGEN = (8, 32, 128)
_MAX_VALUES_A_ROW = {"near": 1500, "far": 100}
# The most eigenvectors help small graphs alone, and get no more work than this.
_CHEAP = 0.3
# Texts of more words than this gain little from runs of letters, at a high price.
_SHORT_TEXT = 40
# The labels that trees need on an entity's own values, and with its neighbours'; the most that the
# kernel beside them takes.
_MIN_TREES, _MIN_WIDE, _MAX_KERNEL = 200, 300, 5000
# Labels are few if there are at most so many, or if this share of the task's entities has them.
_FEW_LABELS, _FEW_LABELLED = 1000, 0.2


@dataclass(frozen=True, eq=False)
class Candidate:
    """A fitted view, and the methods of learning that suit it."""

    name: str
    view: View
    methods: tuple[Method, ...]
    tier: Tier = "essential"
    # The values touched in making one row.
    width: float = 0
    # These two are as for a `Source`.
    basic: bool = False
    blank: int = 0
    # From the view's columns to the classes, for the method "given", unless they are the same.
    weights: sparse.csr_array | None = None


class CandidateFinder:
    """Finds the candidates of one training set. Statistics come from the whole graph."""

    def __init__(
        self,
        X: Entities,
        labels: Labels,
        without: Collection[str],
        augmenters: Sequence[Any],
        budget: Budget,
        rng: np.random.Generator,
    ) -> None:
        # Their few dimensions cannot tell very many classes apart.
        coarse = ("diffusion", "eigenvectors") if is_large(labels.shape) else ()
        self.X, self.graph, self.labels, self.without = X, X.graph, labels, {*without, *coarse}
        self.augmenters, self.budget, self.seed = augmenters, budget, int(rng.integers(2**31))
        self.contents = contents_of(X, labels, augmenters)
        self.relations = undirected_relations(X.graph)
        self.is_sparse = len(X) <= _FEW_LABELLED * len(population(X))
        self.self_trains = (
            self.is_sparse
            and len(X) <= _FEW_LABELS
            and not labels.multilabel
            and "self-training" not in without
        )
        # The views of the graph's structure that were fitted so far.
        self.structure: list[View] = []
        self.rank, self._topics = self._affordable_rank(), cache(self._new_topics)

    def candidates(self, depth: int, embeddings: Any) -> list[Candidate]:
        home, *paths = explore(self.graph, self.X.index, depth)
        found, itself = [], phrase(self.graph, home)
        if embeddings is not None:
            model = embeddings if hasattr(embeddings, "fit") else views.Embeddings(str(embeddings))
            view = self._fitted(UnitLength(model))
            # It is fitted without labels, whatever it could do with them.
            view.ignores_labels_ = True
            found.append(Candidate("the embedding of its text", view, _BOTH, basic=True))
        for content in self.contents:
            found += self._own(f"{itself}'s own {content.noun}", content)
        if paths:
            found += self._diffusions(paths)
            found += self._spectra(f"{itself}'s community in the graph")
            found += self._bare(itself, any(_has_content(candidate) for candidate in found))
        given = views.PathLabels([], training_labels=False).fit(self.X, self.labels)
        has_label = row_counts(given.known(self.X))
        for walks in paths if "paths" not in self.without else ():
            found += self._along(walks, has_label)
        found += self._trees(itself, paths if "paths" not in self.without else [])
        return [c for c in found if c.tier != "far" or "long paths" not in self.without]

    def _trees(self, itself: str, paths: list[Walks]) -> Iterator[Candidate]:
        if "trees" in self.without or len(self.X) < _MIN_TREES or is_large(self.labels.shape):
            return
        table = TreeTable(self.X, self.labels, self.contents, self._topics, self.budget.part(0.25))
        if view := table.own(paths):
            name = f"{itself}'s own values, taken together"
            yield Candidate(name, view, ("trees",), "last")
            if len(self.X) <= _MAX_KERNEL and (smooth := table.own(paths, smooth=True)):
                yield Candidate(name, smooth, ("gaussian",), "last")
        if len(self.X) < _MIN_WIDE:
            return
        if view := table.around(paths, self.structure, "labels" not in self.without, self.seed):
            more = "and its neighbours'" if view.needs_links else "and topics"
            yield Candidate(f"{itself}'s values {more}, taken together", view, ("trees",), "last")

    def _bare(self, itself: str, has_content: bool) -> Iterator[Candidate]:
        """What links alone can tell, where labels are few or there is nothing else."""
        self.structure.append(degrees := self._fitted(views.Degrees(self.relations)))
        if not has_content:
            yield Candidate(f"{itself}'s number of links", degrees, _BOTH, "near", 3)
        if "propagation" in self.without or "labels" in self.without:
            return
        view = views.LabelPropagation(relations=self.relations, random_state=self.seed)
        size, classes = len(self.graph), self.labels.shape[1]
        links = adjacency(self.graph, self.relations).nnz + 4 * size
        work = 6 * view.steps * links * classes * MIXED_PRODUCT
        wanted = self.is_sparse or not has_content
        if wanted and work <= self.budget.work / 4 and self.budget.spend(work, size * classes * 4):
            yield Candidate(view.description, self._fitted(view, self.labels), ("given",), "late")

    def _fitted(self, view: View, labels: Labels | None = None) -> Any:
        return view.fit(self.X, labels)

    def _own(self, name: str, content: Content) -> Iterator[Candidate]:
        if not (width := content.sizes[self.X.index].mean()):
            return
        textual = content.kind in ("text", "counts")
        methods: tuple[Method, ...] = (*_BOTH, *("svm", "centroids") * textual)
        types = self.graph.types.values() if content.kind == "attributes" else ()
        blank = sum(bool(np.isin(self.X.index, members).all()) for members in types)
        yield Candidate(name, content.own, methods, width=width, basic=True, blank=blank)
        if content.kind == "counts":
            # For tasks that turn on common features, such as the genre of a page.
            plain = clone(content.own).set_params(weighting="lnc")
            yield Candidate(name, self._like(content, plain), _LINEAR, width=width)
        if content.kind == "text":
            yield from self._wordings(name, content, width)
        small = textual and len(self.X) < 2000 and "topics" not in self.without
        if small and (topics := self._topics(content)):
            broad = UnitLength(topics, np.arange(min(_BROAD, len(topics.mean_))))
            yield Candidate(name, self._fitted(broad), _LINEAR, width=width)
            if self.self_trains:
                view = self._fitted(UnitLength(topics))
                yield Candidate(
                    f"{name}, and unlabelled ones like it", view, ("self-training",), "late"
                )

    def _like(self, content: Content, view: View) -> View:
        """Another view of the same content, fitted with the same augmenters."""
        if getattr(content.own, "augment", ()):
            return with_augmenters(view, self.augmenters, self.X, self.labels)
        return self._fitted(view)

    def _wordings(self, name: str, text: Content, width: float) -> Iterator[Candidate]:
        names = self._fitted(views.ClassNames(), self.labels)
        if named := bool(names.terms_) and "names" not in self.without:
            loose = (views.ClassNames(match, prefixes=True) for match in ("all", "each"))
            for view in (names, *(self._fitted(view, self.labels) for view in loose)):
                yield Candidate(names.description, view, ("given",), width=width)
        if "phrases" not in self.without:
            pairs: Any = self._like(text, counted("word pairs"))
            if len(pairs.space_.counters[1]):
                yield Candidate(name, pairs, ("bayes",), width=2 * width)
        if "letters" not in self.without and width <= _SHORT_TEXT:
            letters = self._fitted(counted("letters"))
            yield Candidate(name, letters, ("linear", "centroids"), "near", 6 * width)
            if named:
                spelt = letters.transform(names.titles_).T.tocsr().astype(np.float32)
                yield Candidate(
                    names.description, letters, ("given",), width=6 * width, weights=spelt
                )

    def _along(self, walks: Walks, has_label: np.ndarray) -> Iterator[Candidate]:
        path, length, width = walks.path, len(walks.hops), walks.width()
        ends, is_training = phrase(self.graph, walks), np.zeros(len(self.graph), bool)
        tier: Tier = "near" if length <= 2 else "far"
        is_training[self.X.index] = True
        if "labels" not in self.without and walks.coverage(is_training):
            view = self._fitted(views.LabelledNeighbours(path))
            yield Candidate(f"the labels of {ends}", view, ("votes",), tier, width, length <= 2)
        if "labels" not in self.without and walks.coverage(has_label):
            view = self._fitted(views.PathLabels(path, training_labels=False), self.labels)
            yield Candidate(
                f"the given labels of {ends}", view, ("given",), tier, width, length == 1
            )
        if "identities" not in self.without and not walks.turns_back:
            view = self._fitted(views.LinkedEntities(path))
            yield Candidate(ends, view, _LINEAR, tier, width, length == 1)
        for content in self.contents:
            if walks.coverage(content.sizes > 0) >= MIN_COVERAGE:
                yield from self._means(walks, ends, content)

    def _means(self, walks: Walks, ends: str, content: Content) -> Iterator[Candidate]:
        name, values = f"the {content.noun} of {ends}", walks.width(content.sizes)
        tier: Tier = "near" if len(walks.hops) == 1 else "far"

        def mean(view: View, normalise: bool = True) -> View:
            return self._fitted(views.NeighbourMean(walks.path, view, normalise=normalise))

        if content.kind in ("numbers", "measurements"):
            yield Candidate(name, mean(content.view, False), _BOTH, tier, values)
        elif content.kind == "attributes":
            if len(np.unique(content.view.transform_all(self.X)[walks.reach.indices].indices)) > 1:
                yield Candidate(name, mean(content.view), _BOTH, tier, values)
            if "tallies" not in self.without and walks.width() > walks.coverage():
                view = self._fitted(views.NeighbourCounts(walks.path, content.view))
                yield Candidate(f"the number of {ends}, by kind", view, _BOTH, tier, values)
        elif values <= _MAX_VALUES_A_ROW[tier]:
            yield Candidate(name, mean(content.view), _LINEAR, tier, values)
        elif topics := self._topics(content):
            # The mean of many texts keeps little but their topics.
            width = walks.width() * len(topics.mean_) * MIXED_PRODUCT / SPARSE_PRODUCT
            yield Candidate(name, mean(topics), _LINEAR, tier, width)

    def _diffusions(self, paths: list[Walks]) -> Iterator[Candidate]:
        if "diffusion" in self.without:
            return
        contents = [content for content in self._spreadable() if self._topics(content)]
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
        topics: list[Any] = list(map(self._topics, contents))
        ranks = np.concatenate([np.empty(0), *(np.arange(len(t.mean_)) for t in topics)])
        links, size = adjacency(self.graph, relations).nnz + len(self.graph), len(self.graph)
        work = links * len(ranks) * max(_STEPS) * MIXED_PRODUCT
        if not (topics and self.budget.spend(work, size * len(ranks) * 4 * len(_STEPS))):
            return
        diffusion = self._fitted(views.Diffusion(topics, _STEPS, relations))
        name, broad = f"the topics of nearby {kind}", np.flatnonzero(ranks < _BROAD)
        if self.self_trains and len(ranks) <= MAX_PRIMAL and self.budget.spend(2 * work):
            view = self._fitted(
                UnitLength(views.Diffusion(topics, (_FAR_STEPS,), relations, _RESTART))
            )
            yield Candidate(
                f"{name}, and unlabelled ones like them", view, ("self-training",), "late"
            )
        for start in range(0, len(_STEPS) * len(ranks), len(ranks)):
            view = self._fitted(UnitLength(diffusion, start + np.arange(len(ranks))))
            yield Candidate(name, view, _LINEAR if start else _BOTH)
            if len(broad) < len(ranks):
                yield Candidate(name, self._fitted(UnitLength(diffusion, start + broad)), _LINEAR)

    def _spectra(self, name: str) -> Iterator[Candidate]:
        links, size = adjacency(self.graph, self.relations).nnz, len(self.graph)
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
                        name, self._fitted(UnitLength(spectrum, np.arange(width))), _BOTH
                    )
                return

    def _spreadable(self) -> list[Content]:
        """The contents that most entities have."""
        contents = (content for content in self.contents if content.kind != "numbers")
        return sorted(contents, key=lambda content: -np.count_nonzero(content.sizes))[:6]

    def _affordable_rank(self) -> int:
        links = adjacency(self.graph, self.relations).nnz + len(self.graph)
        values = sum(int(content.sizes.sum()) for content in self.contents)
        contents = max(1, len(self._spreadable()))
        work = (links * max(_STEPS) * contents + values) * MIXED_PRODUCT
        memory = len(self.graph) * 4 * (len(_STEPS) + 2) * contents
        rank = min(_RANK, self.budget.work / 3 / work, self.budget.memory / 2 / memory)
        return int(rank) if self.relations or self.self_trains else min(int(rank), _BROAD)

    def _new_topics(self, content: Content) -> Topics | None:
        if self.rank < 4:
            return None
        topics = self._fitted(Topics(content.view, self.rank, random_state=self.seed))
        return topics if len(topics.mean_) else None


def _has_content(candidate: Candidate) -> bool:
    """Whether it sees more of an entity itself than a type that all share."""
    return not candidate.view.needs_links and (
        not candidate.width or candidate.width > candidate.blank
    )
