"""From the scores of all sources to log-odds, for entities with links and without."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hetnet.classify.auto.cells import MAX_ROWS
from hetnet.classify.auto.rivalry import Rivalry
from hetnet.classify.auto.stack import Stack, fit_stack
from hetnet.classify.auto.tables import Table
from hetnet.components import register
from hetnet.graph import Labels
from hetnet.matrices import some_of

# Under this many entities with a classmate, held-out scores say too little to go by alone.
_FEW = 24
_DEFAULT_WEIGHT = 5.0
_MAX_CELLS = 5_000_000


@register("auto.blend")
@dataclass(frozen=True, eq=False)
class Blend:
    stack: Stack
    rivalry: Rivalry | None = None

    @classmethod
    def fit(
        cls,
        tables: Sequence[Table],
        labels: Labels,
        rows: np.ndarray,
        allowed: np.ndarray,
        basic: np.ndarray,
        rivalry: bool,
    ) -> Blend:
        """Fit on some rows. `basic` marks the sources to fall back on when labels are very few."""
        known = labels[rows]
        evidence = np.count_nonzero(known.matrix @ (known.sizes > 1))
        rows = some_of(rows, min(MAX_ROWS, _MAX_CELLS // labels.shape[1]))
        scores, labels = [table[rows] for table in tables], labels[rows]
        stack = fit_stack(scores, labels, Stack.of_prior(known, len(scores)), allowed)
        if evidence < _FEW:
            share, basic = (evidence / _FEW) ** 2, basic & allowed
            default = Stack.of_prior(labels, len(scores))
            default.weights[basic] = _DEFAULT_WEIGHT / np.sqrt(max(1, basic.sum()))
            weights = share * stack.weights + (1 - share) * default.weights
            return cls(Stack(weights, share * stack.bias + (1 - share) * default.bias))
        if not (rivalry and labels.multilabel and labels.shape[1] > 1 and stack.used.any()):
            return cls(stack)
        return cls(stack, Rivalry.fit(cls(stack).logits(scores.__getitem__, len(rows)), labels))

    def plain_logits(self, scores_of: Callable[[int], np.ndarray], size: int) -> np.ndarray:
        return self.stack.logits(map(scores_of, np.flatnonzero(self.stack.used).tolist()), size)

    def logits(self, scores_of: Callable[[int], np.ndarray], size: int) -> np.ndarray:
        logits = self.plain_logits(scores_of, size)
        return logits if self.rivalry is None else self.rivalry.apply(logits)
