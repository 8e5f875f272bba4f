"""δk-NN: a number of neighbours for each class."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.augment.base import with_augmenters
from hetnet.classify.base import Classifier, additive
from hetnet.core.cache import derived
from hetnet.core.matrices import divide, entry_rows, row_sums, scale_rows, top_mask, with_values
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, checked_list, estimator
from hetnet.decide import Decider, SCutFBR
from hetnet.decide.scut import best_cuts
from hetnet.evaluate import Outcome
from hetnet.evaluate.measures import f1
from hetnet.evaluate.score_tables import ScoreTable, in_chunks, joined, mapped, some_rows
from hetnet.features import Representation
from hetnet.features.base import named_neighbours
from hetnet.graph import Entities, Labels
from hetnet.learners.knn import nearest, places, searchable, sums_by_class
from hetnet.results.explanation import Contribution, Explanation


@register("delta-knn")
@estimator
class DeltaKNN(Classifier):
    """Each class takes the k of `ks` with its best cross-validated F1; `k_` has them.

    Its score is the similarity of its members among those neighbours, divided by k or, with
    `normalise`, by the similarity of them all. Similarities are raised to `power`. Where each
    entity has one class, scores count in multiples of their class's threshold.

    >>> texts, labels = ["cats purr", "cats nap", "dogs bark", "dogs dig"] * 2, [0, 0, 1, 1] * 2
    >>> model = DeltaKNN(ks=[1, 3]).fit(texts, labels)
    >>> model.k_.tolist(), model.predict(["a dog"]).tolist()
    ([3, 3], [1])
    """

    stores = ("representation_", "index_", "neighbours_", "k_", "scale_")
    _takes_weights = True

    ks: Sequence[int] = tuple(range(5, 201, 5))
    representation: Representation | None = None
    _: KW_ONLY
    normalise: bool = False
    power: float = 1.0

    def oracle(self, X: Any, y: Any) -> Outcome:
        """The outcome if each class took the k that is best on these very labels.

        It is an upper bound on what choosing k can give, and no measure of a predictor.
        """
        found, known = self._neighbours(self._aligned(X)), self.labels_
        truth = Labels.of(y, self.classes_.tolist()).over(known.classes)
        actual, width = truth.dense()[:, : len(known.classes)], len(known.classes)
        best, scores, assigned = (
            np.full(width, -1.0),
            np.zeros(truth.shape),
            np.zeros(truth.shape, bool),
        )
        for held_out, sums in zip(self._by_k(self.neighbours_), self._by_k(found), strict=True):
            tested = sums.toarray()
            chosen = tested >= best_cuts(held_out, known.matrix).thresholds
            quality = f1((chosen & actual).sum(axis=0), chosen.sum(axis=0), actual.sum(axis=0))
            better = np.flatnonzero(quality > best)
            best[better] = quality[better]
            scores[:, better], assigned[:, better] = tested[:, better], chosen[:, better]
        if not known.multilabel:
            # An entity still gets one class: one that claims it, if any does.
            assigned = top_mask(scores + assigned, 1)
        return Outcome(truth, scores, assigned)

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        for k in checked_list("ks", self.ks):
            check_count("each of ks", k)
        check_number("power", self.power)
        if isinstance(self.representation, Representation):
            self.representation.check(X, labels)

    def _fit(self, X: Entities, labels: Labels) -> None:
        self.representation_, self.index_ = self._indexed(X, labels)
        parts, order = [sparse.csr_array((0, len(X)))], []
        for train, test in self._folds():
            representation, index = self._indexed(X[train], labels[train])
            found = nearest(representation.transform(X[test]), index, max(self.ks))
            cells = self._votes(found, train[found.indices]), train[found.indices], found.indptr
            parts.append(sparse.csr_array(cells, shape=(len(test), len(X))))
            order += test.tolist()
        # One search serves every k. Each entity's neighbours are from the other folds.
        stacked = sparse.vstack(parts, format="csr")
        self.neighbours_ = stacked[np.argsort(order)] if order else sparse.csr_array((1, 1))
        self.k_, self.scale_ = self._choose(np.arange(len(X)))

    def _scores(self, X: Entities) -> np.ndarray:
        return self._scored(self._neighbours(X), self.k_, self.scale_)

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        return self._training_scores(self.k_, self.scale_)

    def _default_decider(self) -> Decider:
        # The best of many k flatters a small class's F1, which misleads the tuning of fbr.
        return SCutFBR(fbr=0.3)

    @derived
    def held_out_(self) -> Outcome:
        """The cross-validated outcome. Even k and the thresholds come from the other folds."""
        labels, decider = self.labels_, self._unfitted_decider()
        if self.augmenters_ or len(labels) < 2 or decider.needs_batch:
            return super().held_out_
        tested, decided = [], []
        for train, test in self._folds():
            every = mapped(self.as_probabilities, self._training_scores(*self._choose(train)))
            decider.fit(some_rows(every, train), labels[train])
            tested.append((test, some_rows(every, test)))
            decided.append((test, decider.decide_all(tested[-1][1])))
        scores, assigned = joined(labels.shape, tested), joined(labels.shape, decided)
        return Outcome(labels, scores, assigned, decider.measures(labels, assigned))

    @derived
    def decider_(self) -> Decider:
        scores = mapped(self.as_probabilities, self._held_out_table())
        return self._unfitted_decider().fit(scores, self.labels_)

    def _explain(self, X: Entities, column: int) -> Explanation:
        found = self._neighbours(X)
        rows = found.indices[: self.k_[column]]
        votes = found.data[: len(rows)] * self.labels_.matrix[rows][:, [column]].toarray().ravel()
        amounts = divide(votes, votes.sum()) * self._scores(X)[0, column]
        named = named_neighbours(self.training_.graph, self.training_.index[rows], amounts)
        part = Contribution.of("training entities with similar content", neighbours=named)
        return additive([part], self, X, column)

    def _indexed(self, X: Entities, labels: Labels) -> tuple[Representation, sparse.csr_array]:
        given = Representation() if self.representation is None else self.representation
        made = with_augmenters(given, self._vector_augmenters)
        return made, searchable(made.fit_transform(X, labels), getattr(made, "boosted_", False))

    def _neighbours(self, X: Entities) -> sparse.csr_array:
        found = nearest(self.representation_.transform(X), self.index_, max(self.ks))
        return with_values(found, self._votes(found, found.indices))

    def _votes(self, found: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
        weights = self.labels_.weights
        return found.data**self.power * (1 if weights is None else weights[rows] / weights.mean())

    def _choose(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From these rows, each class's k and what its scores are divided by."""
        truth = self.labels_.matrix[rows]
        cuts = [best_cuts(scores, truth) for scores in self._by_k(self.neighbours_[rows])]
        # A small class often has one F1 under many k; the largest of them holds up best.
        best = len(cuts) - 1 - np.argmax([cut.f1 for cut in cuts[::-1]], axis=0)
        scale = np.array([cut.thresholds for cut in cuts])[best, np.arange(len(best))]
        finite = np.isfinite(scale)
        if self.labels_.multilabel or not finite.any():
            return np.sort(self.ks)[best], np.ones(len(best))
        return np.sort(self.ks)[best], np.where(finite, scale, np.median(scale[finite]))

    def _by_k(self, found: sparse.csr_array) -> Iterator[sparse.csr_array]:
        """The scores under each k in rising order."""
        place, done = places(found), 0
        rows = entry_rows(found)
        inside = sparse.csr_array((found.shape[0], len(self.labels_.classes)))
        total = np.zeros(found.shape[0])
        for k in sorted(self.ks):
            new = np.flatnonzero((place >= done) & (place < k))
            more = sparse.csr_array((found.data[new], (rows[new], found.indices[new])), found.shape)
            inside, total, done = inside + more @ self.labels_.matrix, total + row_sums(more), k
            yield scale_rows(inside, divide(1.0, total)) if self.normalise else inside * (1 / k)

    def _training_scores(self, k: np.ndarray, scale: np.ndarray) -> ScoreTable:
        found = self.neighbours_
        return in_chunks(self.labels_.shape, lambda rows: self._scored(found[rows], k, scale))

    def _scored(self, found: sparse.csr_array, k: np.ndarray, scale: np.ndarray) -> np.ndarray:
        inside, total = sums_by_class(found, self.labels_.matrix, k)
        return divide(inside, total if self.normalise else k) / scale
