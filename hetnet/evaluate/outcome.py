"""What a model said about entities whose labels are known and that it did not train on."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from hetnet.components import register
from hetnet.evaluate.measures import Quality, measure
from hetnet.graph import Labels


@register("outcome")
@dataclass(frozen=True, eq=False)
class Outcome:
    """Scores and decisions beside the truth, from held-out folds or from a test set."""

    truth: Labels
    scores: np.ndarray
    assigned: np.ndarray
    # The figures of a special kind of problem, such as "mean_cost".
    extra: dict[str, float] = field(default_factory=dict)

    def quality(self, ks: Iterable[int] = (1, 3, 5)) -> Quality:
        return replace(measure(self.truth, self.assigned, self.scores, ks), extra=self.extra)
