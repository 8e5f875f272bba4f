"""What all committees share."""

from typing import Any, ClassVar

import numpy as np

from hetnet.classify.base import Classifier
from hetnet.classify.ensemble import Ensemble, Members, fitted_members
from hetnet.classify.explaining import additive
from hetnet.classify.presets import usual_committee
from hetnet.core.matrices import row_chunks
from hetnet.core.settings import estimator
from hetnet.graph import Entities, Labels
from hetnet.results.explanation import Contribution, Explanation


@estimator
class Committee(Ensemble):
    """Combines `members`, pairs of a name and a classifier: by default SVM, k-NN and Naive Bayes.

    A subclass gives `_parts`: entities by classes by members, which add up to the scores.
    """

    stores: ClassVar[Any] = ("members_",)

    members: Members | None = None

    def _fit(self, X: Entities, labels: Labels) -> None:
        members = self._given_members() or usual_committee(self.random_state)
        self.members_ = fitted_members(members, self._vector_augmenters, X, labels)

    def _parts(self, X: Entities) -> np.ndarray:
        raise NotImplementedError

    def _scores(self, X: Entities) -> np.ndarray:
        return self._parts(X).sum(axis=2)

    def _explain(self, X: Entities, column: int) -> Explanation:
        amounts = self._parts(X)[0, column].tolist()
        return additive(map(Contribution, self.members_, amounts), self, X, column)

    def _opinions(self, X: Entities) -> np.ndarray:
        """Entities by classes by members, from 0 to 1. A member without evidence has zeros."""
        members = self.members_.values()
        return self._stacked([self._opinion(m, m.class_scores(X)) for m in members])

    def _opinion(self, member: Classifier, scores: np.ndarray) -> np.ndarray:
        return member.as_probabilities(scores) * scores.any(axis=1, keepdims=True)

    def _validation(self, rows: slice | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The members' out-of-fold scores and decisions on some training entities."""
        outcomes = [member.held_out_[rows] for member in self.members_.values()]
        scores = self._stacked([outcome.scores for outcome in outcomes])
        # Without evidence, an outcome holds the prior.
        prior = self.labels_.prior[:, None]
        informed = ~np.isclose(scores, prior, rtol=1e-9, atol=0).all(axis=1, keepdims=True)
        return scores * informed, self._stacked([o.assigned for o in outcomes]) & informed

    def _tallies(self) -> np.ndarray:
        """The right, the assigned and the true labels, each counted by entity and member."""

        def tally(rows: slice) -> list[np.ndarray]:
            truth, assigned = self.labels_[rows].dense()[:, :, None], self._validation(rows)[1]
            tables = np.broadcast_arrays(truth & assigned, assigned, truth)
            return [table.sum(axis=1) for table in tables]

        return np.concatenate([tally(rows) for rows in row_chunks(self.labels_.shape)], axis=1)
