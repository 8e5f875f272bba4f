"""The default classifier."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from hetnet.classify.auto.budget import GIB, Budget
from hetnet.classify.auto.candidates import PARTS, CandidateFinder
from hetnet.classify.auto.search import MAX_NESTED, Search
from hetnet.classify.combine import Combiner, LogisticCombiner
from hetnet.classify.combine.base import SourceValues
from hetnet.classify.sources import Source, as_source
from hetnet.classify.stack import Estimate, Stack
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, check_number, estimator
from hetnet.graph import Entities, Labels


@register("auto")
@estimator
class AutoClassifier(Stack):
    """Finds the content and the paths that tell the classes apart, and weighs them.

    In `sources`, "auto" stands for what the search finds; any other is as for a `Stack`.
    `max_work` limits the estimated work, in billions of operations; by default it grows with the
    data. `max_memory`, in GiB, limits the estimate of what training holds beside the graph.
    `max_depth` is the longest path tried. `embeddings` is a transformer from entities to dense
    vectors, or the name or folder of a sentence model. `without` names `PARTS` to leave out.

    >>> texts = ["cats purr", "a cat naps", "dogs bark", "a dog digs"]
    >>> model = AutoClassifier().fit(texts, ["feline", "feline", "canine", "canine"])
    >>> model.predict(["the barking dog"]).tolist()
    ['canine']
    >>> print(model.summary())
    the document's own text: 100%
    """

    _scores_unseen_classes = True

    sources: Any = ("auto",)
    _: KW_ONLY
    max_work: float | None = None
    max_memory: float = 2.0
    max_depth: int = 4
    embeddings: Any = None
    without: Sequence[str] = ()
    n_jobs: int | None = -1

    def _check(self, X: Entities, labels: Labels) -> None:
        if self.max_work is not None:
            check_number("max_work", self.max_work)
        check_number("max_memory", self.max_memory)
        check_count("max_depth", self.max_depth, 0)
        for part in self._left_out:
            check_choice("part", part, PARTS)
        super()._check(X, labels)

    def _augmented_sources(self, X: Entities, labels: Labels) -> list[Source]:
        """The user's own. With a search, augmenters of vectors are for its views alone."""
        if not self._searches:
            return super()._augmented_sources(X, labels)
        return [as_source(part, name) for name, part in self._given_parts() if part != "auto"]

    def _combiner(self) -> Combiner:
        left_out = self._left_out
        return LogisticCombiner(
            label_dependence="rivalry" not in left_out, class_names="names" not in left_out
        )

    def _gather(
        self, X: Entities, labels: Labels, combiner: Combiner, seed: int
    ) -> tuple[SourceValues, Estimate | None]:
        given, _ = super()._gather(X, labels, combiner, seed)
        if not self._searches:
            return given, None
        assert isinstance(combiner, LogisticCombiner)
        size = len(X.graph.statements) + len(X) * np.count_nonzero(labels.sizes) / 20
        work = 30 + size / 50_000 if self.max_work is None else self.max_work
        budget, rng = Budget(work, self.max_memory * GIB), np.random.default_rng(seed)
        finder = CandidateFinder(X, labels, self._left_out, self._vector_augmenters, budget, rng)
        candidates = finder.candidates(self.max_depth, self.embeddings)
        search = Search(
            candidates, given, labels, combiner, self._left_out, budget, self.n_jobs, rng
        )
        return search.run()

    def _choice_may_flatter(self, X: Entities) -> bool:
        return self._searches and len(X) <= MAX_NESTED

    @property
    def _searches(self) -> bool:
        return any(part == "auto" for _, part in self._given_parts())

    @property
    def _is_thread_safe(self) -> bool:
        return (
            not self.augment and self.embeddings is None and not any(s.given for s in self.sources_)
        )

    @property
    def _left_out(self) -> list[str]:
        return [self.without] if isinstance(self.without, str) else list(self.without)
