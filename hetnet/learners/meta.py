"""Learners made of copies of another: bagging, and reductions to problems with one label."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from hetnet.core.matrices import indicator, normalise_rows, row_chunks, row_sums
from hetnet.core.registry import register
from hetnet.core.settings import DefaultParts, check_count, estimator
from hetnet.decide import Decider, SharedCut
from hetnet.features import Representation
from hetnet.features.products import narrow
from hetnet.graph import Labels
from hetnet.learners.base import Learner, learnable
from hetnet.learners.scikit import as_learner
from hetnet.learners.svm import SVM


@estimator
class MetaLearner(DefaultParts, Learner):
    """Trains copies of another `learner`: one of hetnet's or scikit-learn's, by default an SVM."""

    def _default_parts(self) -> dict[str, Any]:
        return {"learner": SVM()}

    learner: Any = None
    _: KW_ONLY
    random_state: Any = None

    def check(self) -> None:
        self._new()

    def representation(self) -> Representation:
        return self._new().representation()

    def _new(self) -> Learner:
        learner = as_learner(SVM() if self.learner is None else self.learner, self.random_state)
        learner.boosted = self.boosted
        return learner


@register("bagging")
@estimator
class Bagging(MetaLearner):
    """The mean score of `rounds` learners, each trained on entities drawn with replacement.

    >>> vectors, labels = sparse.csr_array([[1.0, 0], [0, 1]] * 5), Labels.of(["a", "b"] * 5)
    >>> Bagging(random_state=0).fit(vectors, labels).scores(vectors[:2]).argmax(axis=1).tolist()
    [0, 1]
    """

    stores = ("models_",)

    rounds: int = 10

    def check(self) -> None:
        super().check()
        check_count("rounds", self.rounds)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        random = check_random_state(self.random_state)
        draws = random.randint(len(labels), size=(self.rounds, len(labels)))
        self.models_ = [self._new().fit(vectors[rows], labels[rows]) for rows in draws]
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        return np.divide(sum(model.scores(vectors) for model in self.models_), len(self.models_))


@register("one-vs-rest")
class OneVsRest(MetaLearner):
    """A two-class model for each class, so that classes do not compete for an entity's score.

    >>> from hetnet.classify import NaiveBayes
    >>> counts, labels = sparse.csr_array([[2.0, 0], [0, 2]]), Labels.of([["a", "b"], ["c"]])
    >>> OneVsRest(NaiveBayes()).fit(counts, labels).scores(sparse.csr_array([[1.0, 0]]))
    array([[0.75, 0.75, 0.25]])
    """

    stores = ("prior_", "models_", "order_")

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        columns, by_class = learnable(labels), labels.matrix.tocsc()
        self.prior_, self.models_ = labels.prior, []
        self.order_ = columns[np.argsort(-labels.sizes[columns], kind="stable")]
        for column in self.order_:
            members = by_class[:, [column]].toarray().ravel() > 0
            sides = indicator(np.arange(len(labels)), members, (len(labels), 2))
            self.models_.append(self._new().fit(vectors, Labels(sides, np.arange(2), False)))
            vectors = self._extended(vectors, members)
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        scores = np.tile(self.prior_, (vectors.shape[0], 1))
        for column, model in zip(self.order_, self.models_, strict=True):
            scores[:, column] = normalise_rows(model.scores(vectors))[:, 1]
            vectors = self._extended(vectors, scores[:, column] > 0.5)
        return scores

    def _extended(self, vectors: sparse.csr_array, members: np.ndarray) -> sparse.csr_array:
        """The vectors for the next class, once this one is decided."""
        return vectors


@register("chain")
class Chain(OneVsRest):
    """One class after another, the largest first, each seeing the decisions on those before it.

    >>> vectors, labels = sparse.csr_array([[1.0, 0], [0, 1]]), Labels.of([["a", "b"], ["c"]])
    >>> (Chain().fit(vectors, labels).scores(vectors) > 0.5).tolist()
    [[True, True, False], [False, False, True]]
    """

    def _extended(self, vectors: sparse.csr_array, members: np.ndarray) -> sparse.csr_array:
        decided = sparse.csr_array(members[:, None], dtype=float)
        return narrow(sparse.hstack([vectors, decided], format="csr"))


@register("power-set")
class PowerSet(MetaLearner):
    """Each set of labels that occurs in training is one class, and the likeliest set is assigned.

    A class's score is half the probability of the sets that hold it, plus 0.5 if the likeliest
    one does.

    >>> from hetnet.classify import KNN
    >>> vectors, labels = sparse.csr_array([[1.0, 0], [0, 1]]), Labels.of([["a", "b"], ["b", "c"]])
    >>> PowerSet(KNN()).fit(vectors, labels).scores(sparse.csr_array([[3.0, 1]]))
    array([[0.875, 1.   , 0.125]])
    """

    stores = ("sets_", "multilabel_", "model_")

    def decider(self) -> Decider:
        return SharedCut(0.5)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        sets = [str(sorted(own)) for own in labels.sets()]
        _, examples, codes = np.unique(sets, return_index=True, return_inverse=True)
        self.sets_, self.multilabel_ = labels.matrix[examples].astype(float), labels.multilabel
        self.model_ = self._new().fit(vectors, Labels.from_sets(codes[:, None].tolist(), False))
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        # There may be as many sets as training entities.
        parts = row_chunks((max(1, vectors.shape[0]), self.sets_.shape[0]))
        return np.vstack([self._by_class(self.model_.scores(vectors[rows])) for rows in parts])

    def _by_class(self, by_set: np.ndarray) -> np.ndarray:
        shares = normalise_rows(by_set)
        if not self.multilabel_:
            return shares @ self.sets_
        likeliest = self.sets_[shares.argmax(axis=1)].toarray() * row_sums(shares)[:, None]
        return (shares @ self.sets_ + likeliest) / 2
