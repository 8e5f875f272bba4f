"""The weighted sum of the sources' scores."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from hetnet.augment.learning import weighted_sum
from hetnet.classify.combine.base import Combiner, SourceValues
from hetnet.classify.sources import Source
from hetnet.core.errors import InputError, unknown_name
from hetnet.core.matrices import divide, enough_rows, normalise_rows, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_number, estimator
from hetnet.features import PathLabels
from hetnet.graph import Labels
from hetnet.learners.loss import logistic_weights
from hetnet.results.explanation import Explanation, merge_sources


@register("weighted-sum")
@estimator
class WeightedSum(Combiner):
    """`weights` is "equal", "learned", a list, or a mapping by name.

    `normalise` says what is divided by its sum for the entity: "each" source and the total; the
    "total", and all sources but those of neighbours' labels; or "none". Given weights leave ties,
    which go to the source that is right most often on held-out folds.
    """

    stores = ("tie_breaks_",)
    # Added to the shares, and too slight to settle anything but a tie.
    tie_breaks_ = np.zeros(1)

    weights: str | Sequence[float] | Mapping[str, float] = "learned"
    normalise: str = "each"

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return isinstance(self.weights, str) and self.weights == "learned"

    @property
    def effective_shares(self) -> np.ndarray:
        return self.shares_ + self.tie_breaks_

    def check(self, names: list[str]) -> None:
        check_choice("normalisation", self.normalise, ("each", "total", "none"))
        self._given_weights(names)

    def fit(self, values: SourceValues, labels: Labels) -> Self:
        weights = self._given_weights([source.description for source in values.sources])
        rows = enough_rows(np.arange(len(labels)), labels.shape[1])
        parts = (self._part(values[rows], number) for number in range(len(weights)))
        if self.learns:
            # Those of a logistic model of the weighted sum, which ranks classes as the sum does.
            weights = logistic_weights([*parts], labels[rows])[:-1]
            # A trace of every source decides for entities that the weighty ones know nothing about.
            weights += 1e-3 * max(weights.max(), 1e-3)
        elif len(weights) > 1:
            truth = labels[rows].dense()
            self.tie_breaks_ = 1e-9 * np.array([_precision(part, truth) for part in parts])
        self.shares_ = weights / weights.sum()
        return self

    def combine(self, values: SourceValues) -> np.ndarray:
        total = self._total(values)
        return total if self.normalise == "none" else normalise_rows(total)

    def explain(self, values: SourceValues, column: int) -> Explanation:
        score, total = self.combine(values)[0, column], self._total(values)[0, column]
        parts, baseline = [], 0.0
        for number in np.flatnonzero(self.shares_).tolist():
            amount = self.shares_[number] * self._part(values, number)[0, column]
            own, start = values.sources[number].explain(values.X, column, "scores")
            whole = values.of(number)[0, column]
            factor = divide(amount * score, whole * total) if whole else self.normalise == "none"
            parts += [part.scaled(float(factor)) for part in own]
            baseline += float(start * factor)
        return Explanation("", "", "", "", float(score), baseline, merge_sources(parts))

    def keeps_as_it_is(self, source: Source) -> bool:
        inner = getattr(getattr(source, "model_", None), "sources_", [source])
        is_relational = all(isinstance(getattr(s, "view_", None), PathLabels) for s in inner)
        return self.normalise == "none" or (self.normalise == "total" and is_relational)

    def _total(self, values: SourceValues) -> np.ndarray:
        used, shares = np.flatnonzero(self.shares_).tolist(), self.effective_shares
        return weighted_sum([self._part(values, number) for number in used], shares[used])

    def _part(self, values: SourceValues, number: int) -> np.ndarray:
        scores = values.of(number)
        return scores if self.keeps_as_it_is(values.sources[number]) else normalise_rows(scores)

    def _given_weights(self, names: list[str]) -> np.ndarray:
        if isinstance(self.weights, str):
            check_choice("kind of weights", self.weights, ("equal", "learned"))
            return np.ones(len(names))
        if isinstance(self.weights, Mapping):
            for name in self.weights.keys() - names:
                raise unknown_name("member", name, names)
            weights = [self.weights.get(name, 0) for name in names]
        else:
            weights = list(self.weights)
        for weight in weights:
            check_number("a weight", weight)
        if len(weights) != len(names) or not sum(weights):
            raise InputError(f"the sum needs {len(names)} weights that are not all 0")
        return np.array(weights, float)


def _precision(scores: np.ndarray, truth: np.ndarray) -> float:
    """How often the best class is true, where there is any evidence."""
    best = top_mask(scores, 1) & (scores > 0)
    return (best & truth).sum() / max(1, best.sum())
