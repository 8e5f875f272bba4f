"""Telling phrases from words that merely stand side by side."""

from math import log

import numpy as np

from hetnet.text import Analyzer

_LEAST_ASSOCIATION = 0.3


def without_chance_runs(
    columns: list[int], terms: list[str], frequency: np.ndarray, total: int, analyzer: Analyzer
) -> list[int]:
    """The columns of single terms, of n-grams that were asked for, and of phrases.

    A phrase is one that was given or else a run that two or more of the `total` entities use, and
    whose normalised pointwise mutual information is at least 0.3 however it is split in two.

    >>> terms, frequency = ["big", "new", "york", "big york", "new york"], np.array([9, 3, 3, 2, 3])
    >>> without_chance_runs([0, 1, 2, 3, 4], terms, frequency, 10, Analyzer(phrases=True))
    [0, 1, 2, 4]
    """
    if analyzer.phrases is True:
        shares = {terms[c]: frequency[c] / total for c in columns if frequency[c] > 1}
        phrases = {term for term in shares if " " in term and _holds_together(term, shares)}
    else:
        phrases = set(analyzer.phrases or ())
    return [c for c in columns if terms[c].count(" ") < analyzer.ngrams or terms[c] in phrases]


def _holds_together(run: str, shares: dict[str, float]) -> bool:
    cuts = (at for at, character in enumerate(run) if character == " ")
    by_chance = max(shares[run[:at]] * shares[run[at + 1 :]] for at in cuts)
    return log(shares[run] / by_chance) >= -_LEAST_ASSOCIATION * log(shares[run])
