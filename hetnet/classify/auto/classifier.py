"""The default classifier."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from hetnet.augment.base import augments_vectors
from hetnet.classify.auto.budget import GIB, Budget
from hetnet.classify.auto.candidates import PARTS, Candidate
from hetnet.classify.auto.features import Embedded
from hetnet.classify.auto.members import Member
from hetnet.classify.auto.study import Study
from hetnet.classify.auto.thresholds import CalibratedCut
from hetnet.classify.auto.views import Own
from hetnet.classify.base import Classifier
from hetnet.classify.content import ContentClassifier
from hetnet.classify.explaining import additive, reconciled
from hetnet.components import register
from hetnet.decide import Decider, SharedCut
from hetnet.evaluate.abridged import Table
from hetnet.graph import Entities, Labels
from hetnet.results.explanation import Explanation, ModelSummary
from hetnet.settings import check_choice, check_count, check_number


@register("auto")
class AutoClassifier(Classifier):
    """Finds the content and the paths that tell the classes apart, and weighs them.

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

    def __init__(
        self,
        *,
        max_work: float | None = None,
        max_memory: float = 2.0,
        max_depth: int = 4,
        embeddings: Any = None,
        without: Sequence[str] = (),
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.max_work = max_work
        self.max_memory = max_memory
        self.max_depth = max_depth
        self.embeddings = embeddings
        self.without = without
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    def summary(self) -> ModelSummary:
        """Which sources count, and how much."""
        check_is_fitted(self)
        return self.model_.ensemble.summary()

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_study"}

    def _fit(self, X: Entities, labels: Labels) -> None:
        if self.max_work is not None:
            check_number("max_work", self.max_work)
        check_number("max_memory", self.max_memory)
        check_count("max_depth", self.max_depth, 0)
        for part in self._left_out:
            check_choice("part", part, PARTS)
        self.seed_ = int(check_random_state(self.random_state).randint(2**31))
        for cache in ("_study", "_estimate"):
            self.__dict__.pop(cache, None)
        self.model_ = self._study.model

    def _scores(self, X: Entities) -> np.ndarray:
        return self.model_.probabilities(X)

    def _held_out(self, X: Entities, labels: Labels) -> Table:
        return self._estimate

    def _default_decider(self) -> Decider:
        calibrated = all(map(augments_vectors, self.augment))
        return CalibratedCut() if calibrated else SharedCut()

    def _explain(self, X: Entities, column: int) -> Explanation:
        if not self._scores(X).any():
            return additive([], self, X, column)
        return reconciled(self.model_.explain(X, column), self, X, column)

    @property
    def _is_thread_safe(self) -> bool:
        return not self.augment and self.embeddings is None

    @property
    def _left_out(self) -> list[str]:
        return [self.without] if isinstance(self.without, str) else list(self.without)

    @cached_property
    def _study(self) -> Study:
        """Kept until the estimate needs it. A model file lacks it, and would train again."""
        X, labels = self.training_, self.labels_
        size = len(X.graph.statements) + len(X) * np.count_nonzero(labels.sizes) / 20
        work = 30 + size / 50_000 if self.max_work is None else self.max_work
        budget, rng = Budget(work, self.max_memory * GIB), np.random.default_rng(self.seed_)
        return Study(X, labels, budget, self.max_depth, self._given, self._left_out, rng)

    @cached_property
    def _estimate(self) -> Table:
        scores = self._study.held_out()
        del self._study
        return scores

    def _given(self, X: Entities, labels: Labels) -> list[Candidate]:
        """The candidates that the user's settings add."""
        given = []
        if (embeddings := self.embeddings) is not None:
            from hetnet.represent.embeddings import Embeddings

            embeddings = (
                clone(embeddings) if hasattr(embeddings, "fit") else Embeddings(str(embeddings))
            )
            view = Own("the embedding of its text", Embedded(embeddings.fit(X)))
            given.append(Candidate(view, ("linear", "gaussian"), "essential", 0, basic=True))
        if augmenters := self._vector_augmenters:
            model = ContentClassifier(augment=augmenters, random_state=self.seed_).fit(X, labels)
            member = Member("its augmented content", model)
            given.append(Candidate(member, ("given",), "essential", 0, basic=True))
        return given
