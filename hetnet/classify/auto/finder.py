"""Listing the sources that a graph offers. Which of them help is left to the search."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from hetnet import features as views
from hetnet.classify.auto.budget import MIXED_PRODUCT, SPARSE_PRODUCT, Budget
from hetnet.classify.auto.candidate import BOTH, LINEAR, Candidate, Method, Tier
from hetnet.classify.auto.content import Content, contents_of, counted, with_augmenters
from hetnet.classify.auto.histories import histories
from hetnet.classify.auto.tree_table import TreeTable
from hetnet.classify.auto.whole_graph import BROAD, WholeGraphFinder
from hetnet.classify.auto.wide import many_steps, telling_fields, telling_steps
from hetnet.classify.auto.wording import phrase
from hetnet.core.matrices import distinct, row_counts
from hetnet.evaluate.score_tables import is_large
from hetnet.features import UnitLength, View
from hetnet.features.all_links import AllLinks
from hetnet.features.whole_tables import make_room
from hetnet.graph import Entities, Labels
from hetnet.graph.exploring import (
    MIN_COVERAGE,
    Walks,
    explore,
)

_MAX_VALUES_A_ROW = {"near": 1500, "far": 100}
_FIELD_KINDS = {"text": ["text"], "attributes": ["category", "number"], "numbers": ["number"]}
# Texts of more words than this gain little from runs of letters, at a high price.
_SHORT_TEXT = 40
# The labels that trees need on an entity's own values, and with its neighbours'; the most that the
# kernel beside them takes.
_MIN_TREES, _MIN_WIDE, _MAX_KERNEL = 200, 300, 5000
# The most columns of histories that trees take, times the classes.
_MAX_PAST = 1500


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
        # These would bring later rows to earlier entities.
        unsafe = ("eigenvectors", "propagation") if X.graph.timeline else ()
        self.X, self.graph, self.labels = X, X.graph, labels
        self.without = {*without, *coarse, *unsafe}
        # The rows of a table given as X are samples. Counts and means over the other rows would
        # change with the batch that is asked about.
        self.are_samples = bool(X.graph.report.frame_columns)
        make_room(X.graph)
        self.augmenters, self.budget, self.seed = augmenters, budget, int(rng.integers(2**31))
        self.contents = contents_of(X, labels, augmenters)
        self.telling = telling_fields(X, labels)
        self.whole = WholeGraphFinder(X, labels, self.contents, self.without, budget, self.seed)

    def candidates(self, depth: int, embeddings: Any) -> list[Candidate]:
        depth = min(depth, 2) if self.are_samples else depth
        preferred = telling_steps(self.X, self.labels, self.contents) if depth else []
        home, *paths = explore(self.graph, self.X.index, depth, preferred=preferred)
        found, itself = [], phrase(self.graph, home)
        if embeddings is not None:
            model = embeddings if hasattr(embeddings, "fit") else views.Embeddings(str(embeddings))
            view = self._fitted(UnitLength(model))
            # It is fitted without labels, whatever it could do with them.
            view.ignores_labels_ = True
            found.append(Candidate("the embedding of its text", view, BOTH, basic=True))
        for content in self.contents:
            found += self._own(f"{itself}'s own {content.noun}", content)
        if paths and not self.are_samples:
            found += self.whole.diffusions(paths)
            found += self.whole.spectra(f"{itself}'s community in the graph")
            found += self.whole.bare(itself, any(_has_content(candidate) for candidate in found))
        if paths and not self.without & {"paths", "identities"} and (steps := many_steps(self.X)):
            view = self._fitted(AllLinks(steps))
            width = view.transform(self.X).nnz / len(self.X)
            found.append(Candidate(f"all of {itself}'s links", view, BOTH, "near", width, True))
        given = views.PathLabels([], training_labels=False).fit(self.X, self.labels)
        has_label = row_counts(given.known(self.X))
        for walks in paths if "paths" not in self.without else ():
            found += self._along(walks, has_label)
        found += self._trees(itself, paths if "paths" not in self.without else [])
        return [c for c in found if c.tier != "far" or "long paths" not in self.without]

    def _trees(self, itself: str, paths: list[Walks]) -> Iterator[Candidate]:
        table = TreeTable(
            self.X, self.labels, self.contents, self.whole.topics, self.budget.part(0.25)
        )
        labels = None if "labels" in self.without else self.labels
        past = list(histories(self.X, labels, paths, table.of_rows, table.budget))
        for subject, history in past:
            name = f"the labels of {subject}" if history.uses_labels else subject
            tier: Tier = "near" if history.uses_labels else "essential"
            yield Candidate(f"{name}, up to its date", history, LINEAR, tier, 1)
        totals = [] if "tallies" in self.without or self.are_samples else table.totals(paths)
        if totals:
            name = f"the totals {totals[0][0]}{' and other rows' * (len(totals) > 1)}"
            yield Candidate(name, self._fitted(views.Joined(totals)), BOTH)
        if "trees" in self.without or len(self.X) < _MIN_TREES or is_large(self.labels.shape):
            return
        if view := table.own(paths):
            name = f"{itself}'s own values, taken together"
            yield Candidate(name, view, ("trees",), "last")
            if len(self.X) <= _MAX_KERNEL and (smooth := table.own(paths, smooth=True)):
                yield Candidate(name, smooth, ("gaussian",), "last")
        if len(self.X) < _MIN_WIDE:
            return
        guesses = "labels" not in self.without and not self.are_samples
        # Each class costs a tree, so with many classes fewer columns are affordable.
        cells = np.cumsum([view.column_count(self.X) for _, view in past]) * self.labels.shape[1]
        past = past[: np.count_nonzero(cells <= _MAX_PAST)]
        pooled = [*((f"among {subject}", view) for subject, view in past), *totals]
        if view := table.around(paths, self.whole.structure, guesses, self.seed, pooled):
            more = "and its neighbours'" if view.needs_links else "and topics"
            # On a database's rows, trees help even where no single split shows it.
            tier = "late" if pooled else "last"
            yield Candidate(f"{itself}'s values {more}, taken together", view, ("trees",), tier)

    def _fitted(self, view: View, labels: Labels | None = None) -> Any:
        return view.fit(self.X, labels)

    def _own(self, name: str, content: Content) -> Iterator[Candidate]:
        if not (width := content.sizes[self.X.index].mean()):
            return
        textual = content.kind in ("text", "counts")
        methods: tuple[Method, ...] = (*BOTH, *("svm", "centroids") * textual)
        types = self.graph.types.values() if content.kind == "attributes" else ()
        blank = sum(bool(np.isin(self.X.index, members).all()) for members in types)
        yield Candidate(name, content.own, methods, width=width, basic=True, blank=blank)
        if view := self._of_telling_fields(content):
            yield Candidate(name, view, BOTH)
        if content.kind == "counts":
            # For tasks that turn on common features, such as the genre of a page.
            plain = clone(content.own).set_params(weighting="lnc")
            yield Candidate(name, self._like(content, plain), LINEAR, width=width)
        if content.kind == "text":
            yield from self._wordings(name, content, width)
        small = textual and len(self.X) < 2000 and "topics" not in self.without
        if small and (topics := self.whole.topics(content)):
            broad = UnitLength(topics, np.arange(min(BROAD, len(topics.mean_))))
            yield Candidate(name, self._fitted(broad), LINEAR, width=width)
            if self.whole.self_trains:
                view = self._fitted(UnitLength(topics))
                yield Candidate(
                    f"{name}, and unlabelled ones like it", view, ("self-training",), "late"
                )

    def _of_telling_fields(self, content: Content) -> View | None:
        """Beside very many others, the fields that tell most would be lost."""
        view: Any = content.view
        iris = [f.iri for f in self.telling if f.kind in _FIELD_KINDS.get(content.kind, ())]
        if not iris:
            return None
        if content.kind == "numbers":
            return self._fitted(views.Columns(view, np.flatnonzero(np.isin(view.iris_, iris))))
        return self._like(content, clone(content.own).set_params(fields=iris, lead=0.0))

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
            yield Candidate(ends, view, LINEAR, tier, width, length == 1)
        for content in () if self.are_samples and walks.turns_back else self.contents:
            if walks.coverage(content.sizes > 0) >= MIN_COVERAGE:
                yield from self._means(walks, ends, content)

    def _means(self, walks: Walks, ends: str, content: Content) -> Iterator[Candidate]:
        name, values = f"the {content.noun} of {ends}", walks.width(content.sizes)
        tier: Tier = "near" if len(walks.hops) == 1 else "far"

        def mean(view: View, normalise: bool = True) -> View:
            return self._fitted(views.NeighbourMean(walks.path, view, normalise=normalise))

        if content.kind in ("numbers", "measurements"):
            yield Candidate(name, mean(content.view, False), BOTH, tier, values)
        elif content.kind == "attributes":
            reached = distinct(walks.reach.indices)
            if len(distinct(content.view.transform_all(self.X)[reached].indices)) > 1:
                yield Candidate(name, mean(content.view), BOTH, tier, values)
            if "tallies" not in self.without and walks.width() > walks.coverage():
                view = self._fitted(views.NeighbourCounts(walks.path, content.view))
                yield Candidate(f"the number of {ends}, by kind", view, BOTH, tier, values)
        elif values <= _MAX_VALUES_A_ROW[tier]:
            yield Candidate(name, mean(content.view), LINEAR, tier, values)
        elif topics := self.whole.topics(content):
            # The mean of many texts keeps little but their topics.
            width = walks.width() * len(topics.mean_) * MIXED_PRODUCT / SPARSE_PRODUCT
            yield Candidate(name, mean(topics), LINEAR, tier, width)


def _has_content(candidate: Candidate) -> bool:
    """Whether it sees more of an entity itself than a type that all share."""
    return not candidate.view.needs_links and (
        not candidate.width or candidate.width > candidate.blank
    )
