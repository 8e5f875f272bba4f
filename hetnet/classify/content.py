"""Classifying entities by what they say about themselves."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.metaestimators import available_if

from hetnet.augment.base import with_augmenters
from hetnet.classify.base import Classifier
from hetnet.classify.explaining import additive, explain_content, neighbours
from hetnet.classify.learners import KNN, SVM, Learner
from hetnet.classify.learners.scikit import as_learner
from hetnet.components import register
from hetnet.decide import Decider
from hetnet.errors import InputError, listed
from hetnet.graph import Entities, Labels
from hetnet.matrices import divide, row_sums
from hetnet.represent import Representation
from hetnet.results.explanation import Contribution, Evidence, Explanation


@register("content-classifier")
class ContentClassifier(Classifier):
    """A learner on a representation of each entity's text, attributes and features.

    `learner` is one of hetnet's or any scikit-learn classifier; by default a linear SVM.

    >>> model = ContentClassifier().fit(["cats purr", "dogs bark"], ["cat", "dog"])
    >>> model.predict(["a barking dog"]).tolist()
    ['dog']
    """

    def __init__(
        self,
        learner: Any = None,
        representation: Representation | None = None,
        *,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.learner = learner
        self.representation = representation
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    @available_if(lambda self: isinstance(self.learner, Learner) and self.learner.partial_fit)
    def partial_fit(self, X: Any, y: Any, classes: Sequence[Any] = ()) -> Self:
        """Learn from one more batch, with an incremental learner such as `Perceptron`.

        The first batch settles the vocabulary, the thresholds and, with `classes`, the classes.
        """
        X = Entities.of(X)
        if not hasattr(self, "learner_"):
            return self.fit(X, Labels.of(y, X.classes.ids).over(classes))
        labels = Labels.of(y, self.classes_.tolist()).over(self.classes_)
        if len(new := labels.classes[len(self.classes_) :]):
            cure = "Name every class in the first call, with classes=."
            raise InputError(f"the classes {listed(new)} are new", cure=cure)
        if self.learner_ is None:
            raise InputError("the first batch had no terms", cure="Start with a larger one.")
        learner: Any = self.learner_
        learner.partial_fit(self._vectors(self._aligned(X)), labels)
        return self

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        if isinstance(representation := self._new_representation(), Representation):
            representation._check(X, labels)

    def _fit(self, X: Entities, labels: Labels) -> None:
        learner, self.representation_ = self._new_learner(), self._new_representation()
        vectors = sparse.csr_array(self.representation_.fit_transform(X, labels), dtype=float)
        learner.boosted = getattr(self.representation_, "boosted_", False)
        self.learner_ = learner.fit(vectors, labels) if vectors.nnz else None

    def _scores(self, X: Entities) -> np.ndarray:
        if self.learner_ is None:
            return np.zeros((len(X), len(self.labels_.classes)))
        vectors = self._vectors(X)
        return self.learner_.scores(vectors) * (np.diff(vectors.indptr) > 0)[:, None]

    def _vectors(self, X: Entities) -> sparse.csr_array:
        """A representation such as embeddings may be dense."""
        return sparse.csr_array(self.representation_.transform(X), dtype=float)

    def _default_decider(self) -> Decider:
        return self._new_learner().decider()

    def _new_learner(self) -> Learner:
        return as_learner(SVM() if self.learner is None else self.learner, self.random_state)

    def _new_representation(self) -> Any:
        usual, given = self._new_learner().representation(), self.representation
        return with_augmenters(usual if given is None else given, self._vector_augmenters)

    def _explain(self, X: Entities, column: int) -> Explanation:
        if isinstance(self.learner_, KNN) and self.learner_.vote != "signed":
            return additive([self._votes(self.learner_, X, column)], self, X, column)
        return explain_content(self, X, column)

    def _votes(self, knn: KNN, X: Entities, column: int) -> Contribution:
        """Each neighbour's vote, which also splits among the terms that it shares."""
        representation = self.representation_
        vector = self._vectors(X)
        votes = knn.votes(vector)
        amounts = votes.data * knn.members_[votes.indices][:, [column]].toarray().ravel()
        if knn.normalise:
            amounts = divide(amounts, votes.data.sum())
        shared = knn.index_[vector.indices][:, votes.indices].toarray() * vector.data[:, None]
        by_term = shared @ divide(amounts, row_sums(shared.T))
        ids = representation.get_feature_names_out()
        words = getattr(representation, "words_", ids)
        columns = vector.indices.tolist()
        return Contribution.of(
            "training entities with similar content",
            terms=[Evidence(words[c], a, ids[c]) for c, a in zip(columns, by_term, strict=True)],
            neighbours=neighbours(
                self.training_.graph, self.training_.index[votes.indices], amounts
            ),
        )
