"""The default classifier."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from hetnet.classify.auto.budget import GIB, Budget
from hetnet.classify.auto.candidate import PARTS
from hetnet.classify.auto.finder import CandidateFinder
from hetnet.classify.auto.guessing import guess_from_names
from hetnet.classify.auto.search import MAX_NESTED, Search
from hetnet.classify.combine import Combiner, LogisticCombiner
from hetnet.classify.combine.base import SourceValues
from hetnet.classify.combine.guessed import GuessCombiner
from hetnet.classify.known_words import KnownWords
from hetnet.classify.news import News
from hetnet.classify.sources import Source, as_source
from hetnet.classify.stack import Estimate, Stack
from hetnet.core.notices import notice
from hetnet.core.parallel import one_blas_thread
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, check_number, estimator
from hetnet.graph import Entities, Labels

# With fewer labels than this, a model that starts from names searches for no other source.
_MIN_SEARCHED = 30


@register("auto")
@estimator
class AutoClassifier(Stack):
    """Finds the content and the paths that tell the classes apart, and weighs them.

    In `sources`, "auto" stands for what the search finds; any other is as for a `Stack`.
    `max_work` limits the estimated work, in billions of operations; by default it grows with the
    data. `max_memory`, in GiB, limits the estimate of what training holds beside the graph.
    `max_depth` is the longest path tried. `embeddings` is a transformer from entities to dense
    vectors, or the name or folder of a sentence model. `without` names `PARTS` to leave out.
    If the task lists `classes` by name, the model starts from those and needs no label.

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

    def _starts_from_names(self, X: Entities, labels: Labels) -> bool:
        wanted = self._searches and "names" not in self._left_out and not labels.multilabel
        return wanted and bool(X.classes.listed)

    def _train(self, X: Entities, labels: Labels) -> tuple[list[Source], Combiner, Estimate]:
        if not self._starts_from_names(X, labels):
            return super()._train(X, labels)
        seed = check_random_state(self.random_state).randint(2**31)
        with one_blas_thread():
            sources, combiner, guess = guess_from_names(
                X, labels, self.embeddings, self._left_out, seed
            )
        seen, has_own = labels.sizes > 0, len(self._given_parts()) > 1 or self._vector_augmenters
        if seen.sum() < 2 or (len(labels) < _MIN_SEARCHED and not has_own):
            if has_own:
                notice("Further sources and augmenters of vectors need labels of two classes.")
            return sources, combiner, lambda: combiner.blended(guess, None)
        known = replace(labels, matrix=labels.matrix[:, seen], classes=labels.classes[seen])
        more, learned, estimate = super()._train(X, known)
        combiner.join(learned, labels.sizes)
        return [*sources, *more], combiner, lambda: combiner.blended(guess, np.asarray(estimate()))

    def _update(self, news: News) -> None:
        """Guesses rest on all entities, so a model that starts from names is fitted again."""
        if isinstance(self.combiner_, GuessCombiner):
            self.fit(news.X, news.labels)
        else:
            super()._update(news)

    def _known_words(self, X: Entities) -> KnownWords | None:
        """A guess knows the words of all entities, and not only those of the labelled."""
        return None if isinstance(self.combiner_, GuessCombiner) else super()._known_words(X)

    @property
    def _prior(self) -> np.ndarray:
        return (
            self.combiner_.sizes_ if isinstance(self.combiner_, GuessCombiner) else super()._prior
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
        # The products are small or sparse, and idle threads would spin on the cores of those.
        # How many there are would also change the rounding.
        with one_blas_thread():
            finder = CandidateFinder(
                X, labels, self._left_out, self._vector_augmenters, budget, rng
            )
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
