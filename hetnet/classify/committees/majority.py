"""Majority vote."""

import numpy as np

from hetnet.classify.committees.base import Committee
from hetnet.core.matrices import divide
from hetnet.core.registry import register
from hetnet.decide import Decider, SharedCut
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.graph import Entities, Labels


@register("majority-vote")
class MajorityVote(Committee):
    """A class's score is the share of members that assign it. Those without evidence abstain.

    >>> model = MajorityVote().fit(["cats purr", "dogs bark"], ["cat", "dog"])
    >>> model.predict_proba(["a dog"]).round(2).tolist()
    [[0.0, 1.0]]
    """

    stores = ("tie_break",)
    # Small enough that scores only ever settle a tie.
    tie_break = 0.001

    def _parts(self, X: Entities) -> np.ndarray:
        members, scores, votes = self.members_.values(), [], []
        for member in members:
            scores.append(self._opinion(member, member.class_scores(X)))
            votes.append(member.decider_.decide(scores[-1]))
        return self._shares(self._stacked(scores), self._stacked(votes))

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        return self._by_folds(
            lambda _: lambda rows: self._shares(*self._validation(rows)).sum(axis=2)
        )

    def _default_decider(self) -> Decider:
        return SharedCut(0.5)

    def _shares(self, scores: np.ndarray, votes: np.ndarray) -> np.ndarray:
        voting = scores.any(axis=1, keepdims=True)
        ballots = (1 - self.tie_break) * votes * voting + self.tie_break * scores
        return divide(ballots, voting.sum(axis=2, keepdims=True))
