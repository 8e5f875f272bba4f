"""Votes of classifiers: by majority, or weighted by their quality overall or nearby."""

from typing import Self

import numpy as np

from hetnet.classify.combine.base import Combiner, SourceValues
from hetnet.core.errors import InputError
from hetnet.core.matrices import divide, normalise_rows, row_chunks, row_sums, top_mask, with_values
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, estimator
from hetnet.decide import Decider, SharedCut
from hetnet.evaluate.measures import f1
from hetnet.features import Representation
from hetnet.graph import Labels
from hetnet.learners.knn import nearest, searchable
from hetnet.results.explanation import Contribution, Explanation


@register("vote")
@estimator
class Vote(Combiner):
    """Of sources that are classifiers. One without evidence abstains.

    By the `rule` "majority", a class's score is the share of them that assign it. "weighted" weighs
    their scores by out-of-fold micro F1, and "adaptive" by their F1 on the `neighbours` most
    similar training entities. "selection" asks only the one that is best on those.
    """

    stores = ("representation_", "index_", "quality_", "tie_break")
    # Small enough that scores only ever settle a tied vote.
    tie_break = 0.001

    rule: str = "majority"
    neighbours: int = 50

    def check(self, names: list[str]) -> None:
        check_choice("rule", self.rule, ("majority", "weighted", "adaptive", "selection"))
        check_count("neighbours", self.neighbours)

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return self.rule != "majority"

    def fit(self, values: SourceValues, labels: Labels) -> Self:
        if len(values.classifiers) < len(values.sources):
            raise InputError("only classifiers can vote", cure="Put each view in a classifier.")
        self.shares_ = np.ones(len(values.sources)) / len(values.sources)
        if self.learns:
            tallies = [_tally(values[rows], labels[rows]) for rows in row_chunks(labels.shape)]
            counts = np.concatenate(tallies, axis=1)
            # Sources that are never right still count, and equally.
            quality = f1(*counts.sum(axis=1)) + 1e-9
            self.shares_ = quality / quality.sum()
        if self.rule in ("adaptive", "selection"):
            self.representation_ = Representation()
            self.index_ = searchable(self.representation_.fit_transform(values.X))
            self.quality_ = np.where(counts[1] + counts[2], f1(*counts), 1)
        return self

    def combine(self, values: SourceValues) -> np.ndarray:
        return self._parts(values).sum(axis=2)

    def explain(self, values: SourceValues, column: int) -> Explanation:
        amounts = self._parts(values)[0, column].tolist()
        parts = map(Contribution, (source.description for source in values.sources), amounts)
        return Explanation("", "", "", "", sum(amounts), sources=tuple(parts))

    def decider(self) -> Decider:
        return SharedCut(0.5) if self.rule == "majority" else super().decider()

    def _parts(self, values: SourceValues) -> np.ndarray:
        """Entities by classes by sources, which add up to the scores."""
        if self.rule == "majority":
            scores, votes = _ballots(values)
            ballots = (1 - self.tie_break) * votes + self.tie_break * scores
            return divide(ballots, scores.any(axis=1, keepdims=True).sum(axis=2, keepdims=True))
        scores = values.stacked(values.probabilities())
        if self.rule == "weighted":
            return scores * self.shares_
        found = nearest(self.representation_.transform(values.X), self.index_, self.neighbours)
        similar = with_values(found, np.ones(len(found.data)))
        # Quality overall settles ties, and stands in where nothing is similar.
        overall = 1e-6 * (self.quality_.mean(axis=0) + 1e-3)
        local = (similar @ self.quality_ + overall) / (row_sums(similar)[:, None] + 1e-6)
        local *= scores.any(axis=1)
        trust = top_mask(local, 1) if self.rule == "selection" else normalise_rows(local)
        return scores * trust[:, None, :]


def _ballots(values: SourceValues) -> tuple[np.ndarray, np.ndarray]:
    """The sources' scores and decisions. Held-out ones are by thresholds from the other folds."""
    models, tables = values.classifiers, values.probabilities()
    if values.tables is None:
        votes = [model.decider_.decide(table) for model, table in zip(models, tables, strict=True)]
    else:
        votes = [model.held_out_.assigned[values.rows] for model in models]
    scores = values.stacked(tables)
    return scores, values.stacked(votes) & scores.any(axis=1, keepdims=True)


def _tally(values: SourceValues, labels: Labels) -> list[np.ndarray]:
    """The right, the assigned and the true labels, each counted by entity and source."""
    truth, assigned = labels.dense()[:, :, None], _ballots(values)[1]
    return [table.sum(axis=1) for table in np.broadcast_arrays(truth & assigned, assigned, truth)]
