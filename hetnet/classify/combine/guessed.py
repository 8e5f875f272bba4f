"""A guess from the names of classes, which gives way to the labels as they grow in number."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from hetnet.classify.combine.base import Combiner, SourceValues
from hetnet.classify.sources import Source
from hetnet.core.registry import register
from hetnet.results.explanation import Explanation, merge_sources

_LEAST = 1e-30


@register("guess-combiner")
class GuessCombiner(Combiner):
    """The margins of the first sources add up, with `bias_`, to the guess's log-odds.

    The other sources are for `learned_`, which knows only the classes that have labels. A class's
    log-odds move from the guess to that combiner's by the share `trust_`.
    """

    scale = "margins"
    calibrated = True
    stores = ("guessers_", "bias_", "sizes_", "learned_", "trust_", "half_at")
    # With this many labels of a class, they count as much as the guess.
    half_at = 40
    learned_: Any = None

    def start(self, bias: np.ndarray, sizes: np.ndarray, shares: np.ndarray) -> None:
        """From each class's bias and estimated share of entities, and each source's share."""
        self.guessers_, self.bias_, self.sizes_, self.shares_ = len(shares), bias, sizes, shares
        self.trust_ = np.zeros(len(bias))

    def join(self, learned: Combiner, counts: np.ndarray) -> None:
        """Add a fitted combiner, and each class's number of labels."""
        self.learned_, self.trust_ = learned, counts / (counts + self.half_at)
        trust = self.trust_ @ self.sizes_
        self.shares_ = np.r_[(1 - trust) * self.shares_, trust * learned.shares_]

    def combine(self, values: SourceValues) -> np.ndarray:
        guess = self._guess(values)
        learned = self.learned_.combine(self._rest(values)) if self.learned_ else None
        known = values.known if learned is None else values.known | learned.any(axis=1)
        return self.blended(guess, learned) * known[:, None]

    def blended(self, guess: np.ndarray, learned: np.ndarray | None) -> np.ndarray:
        """Probabilities, from the guess's log-odds and the other combiner's probabilities."""
        return softmax(self._logits(guess, learned), axis=1)

    def explain(self, values: SourceValues, column: int) -> Explanation:
        guess, trust, rest = self._guess(values), self.trust_[column], self._rest(values)
        learned = self.learned_.combine(rest) if self.learned_ else None
        logits, kept = self._logits(guess, learned), 1.0
        parts = []
        if trust and learned is not None and learned.any():
            place, kept = np.count_nonzero(self.trust_[:column]), 1 - trust
            parts += [part.scaled(trust) for part in self.learned_.explain(rest, place).sources]
        for source in values.sources[: self.guessers_]:
            parts += [part.scaled(kept) for part in source.explain(values.X, column, "margins")[0]]
        # What is left is the biases, and what brings both sets of log-odds to one level.
        baseline = float(logits[0, column] - sum(part.contribution for part in parts))
        score, total = float(softmax(logits[0])[column]), float(logsumexp(logits))
        return Explanation("", "", "", "", score, baseline, merge_sources(parts), "softmax", total)

    def _guess(self, values: SourceValues) -> np.ndarray:
        return sum((values.of(number) for number in range(self.guessers_)), self.bias_[None])

    def _rest(self, values: SourceValues) -> SourceValues:
        sources: Sequence[Source] = values.sources[self.guessers_ :]
        return SourceValues(sources, values.X, self.scale)

    def _logits(self, guess: np.ndarray, learned: np.ndarray | None) -> np.ndarray:
        logits = guess.astype(float)
        if learned is not None:
            seen = self.trust_ > 0
            own = logits[:, seen]
            # The labels only share out what the guess gives to all classes that have some.
            other = np.log(np.maximum(learned, _LEAST)) + logsumexp(own, axis=1, keepdims=True)
            trust = self.trust_[seen] * learned.any(axis=1, keepdims=True)
            logits[:, seen] = own + trust * (other - own)
        return logits
