"""Predicting the F1 of each entity's labels, before classifying or after."""

from collections import Counter
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse, stats
from scipy.special import expit

from hetnet.core.errors import InputError, import_extra
from hetnet.core.matrices import divide, row_sums, some_of, unit_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_choice
from hetnet.decide import Decider
from hetnet.decide.certainty_measures import thresholds_of
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import Mistakes
from hetnet.features import Representation
from hetnet.features.selection import term_scores
from hetnet.features.weighting import Weighting
from hetnet.graph import Entities, Labels, align

TDP_VARIANTS = tuple(map("".join, product("BF", "BAR", "LFS")))
# TDP's powers and units. The first pair suits most models.
_SHAPES = ((4.0, 0.5), *product((1.0, 2.0, 8.0), (0.1, 0.3, 1.0)))
_SAMPLE = 3000
# The starts of Penn Treebank tags.
_WORD_CLASSES = {"nouns": ("NN",), "prepositions": ("IN",), "pronouns": ("PRP", "WP")}


class Correlations(NamedTuple):
    """All are 0 where either side is constant."""

    pearson: float
    spearman: float
    kendall: float


@register("tdp")
class TDP:
    """An entity's F1, predicted from its scores, in a variant of three letters.

    Quality: B is 1, F the class's held-out F1. Evidence: B is 1, A the absolute and R the relative
    distance from the threshold. Normalisation: L logistic, F ε/(ε+1), S ε/√(ε²+1).

    Most classes lie far under their thresholds, and their doubts would add up to drown the rest.
    So once fitted, a class under its threshold counts (s/τ)^`power_` times, and a distance counts
    in units of `unit_`.

    >>> from hetnet.decide import FixedCut
    >>> scores = np.array([[1.0, 0.0]])
    >>> TDP("BRF").predict(scores, scores >= 0.5, FixedCut(min_score=0.5)).tolist()
    [0.5]
    """

    stores = ("variant", "class_f1_", "power_", "unit_")
    power_, unit_ = 0.0, 1.0

    def __init__(self, variant: str = "FRS") -> None:
        check_choice("TDP variant", variant, TDP_VARIANTS)
        self.variant = variant

    def fit(self, held_out: Outcome, decider: Decider | None = None) -> Self:
        """With the model's `decider`, power and unit are those that best follow the held-out F1."""
        self.class_f1_ = Mistakes.of(held_out).class_f1
        self.power_, self.unit_ = _SHAPES[0]
        if decider is not None:
            sample = held_out[some_of(np.arange(len(held_out.truth)), _SAMPLE)].sample()
            true = Mistakes.of(sample).entity_f1
            cells = sample.scores, sample.assigned, *thresholds_of(sample.scores, decider)
            self.power_, self.unit_ = max(
                _SHAPES, key=lambda shape: correlations(self._f1(*cells, *shape), true).pearson
            )
        return self

    def predict(self, scores: np.ndarray, assigned: np.ndarray, decider: Decider) -> np.ndarray:
        return self._f1(scores, assigned, *thresholds_of(scores, decider), self.power_, self.unit_)

    def _f1(
        self,
        scores: np.ndarray,
        assigned: np.ndarray,
        thresholds: np.ndarray,
        counted: np.ndarray,
        power: float,
        unit: float,
    ) -> np.ndarray:
        quality, evidence, normalisation = tuple(self.variant)
        distance = np.abs(scores - thresholds) / (thresholds if evidence == "R" else 1)
        distance = (np.ones(scores.shape) if evidence == "B" else distance) / unit
        if normalisation == "L":
            right = expit(distance)
        else:
            right = distance / (distance + 1 if normalisation == "F" else np.hypot(distance, 1))
        if quality == "F":
            right = right * self.class_f1_
        # An entity's only label may lie under its threshold too, and is no surer for lying far.
        nearness = np.minimum(1, scores / thresholds) ** power
        hits = (right * nearness * (assigned & counted)).sum(axis=1)
        errors = np.where(assigned, 1 - right * nearness, (1 - right) * nearness) * counted
        return divide(2 * hits, 2 * hits + errors.sum(axis=1))


def correlations(predicted: np.ndarray, true: np.ndarray) -> Correlations:
    """
    >>> round(correlations(np.array([1, 2, 30]), np.array([0, 0.5, 1])).spearman, 2)
    1.0
    """
    if len(true) < 2 or np.ptp(true) == 0 or np.ptp(predicted) <= 1e-9 * np.abs(predicted).max():
        return Correlations(0.0, 0.0, 0.0)
    tests = stats.pearsonr, stats.spearmanr, stats.kendalltau
    return Correlations(*(float(test(predicted, true).statistic) for test in tests))


def text_predictors(
    training: Entities, labels: Labels, X: Entities, *, word_classes: bool = False
) -> dict[str, np.ndarray]:
    """What can be said of `X` before classifying: statistics of the terms that training knows.

    `word_classes` also counts nouns, prepositions and pronouns, in English; it needs `[pos]`.
    """
    X, counter = align(X, training), Representation("count", normalise=False)
    known = counter.fit_transform(training)
    counts = counter.transform(X)
    present, tfc = (counts != 0).astype(float), Weighting("tfc", known)
    weights = {
        "tf": counts,
        "idf": tfc.apply(present),
        "chi2": sparse.csr_array(present * term_scores(known, labels)),
        "tfc": unit_rows(tfc.apply(counts)),
        "ltc": unit_rows(Weighting("ltc", known).apply(counts)),
    }
    found, terms = {"length": row_sums(counts)}, row_sums(present)
    for name, values in weights.items():
        mean = divide(row_sums(values), terms)
        variance = divide(row_sums(values * values), terms) - mean**2
        found |= {
            f"mean {name}": mean,
            f"max {name}": values.max(axis=1).toarray().ravel() if values.nnz else mean,
            f"sd {name}": np.sqrt(np.maximum(variance, 0)),
        }
    return found | (_word_classes(X) if word_classes else {})


def _word_classes(X: Entities) -> dict[str, np.ndarray]:
    if X.graph.language != "en":
        raise InputError(f"word classes are known for English only, not {X.graph.language!r}")
    english = import_extra("textblob.en", "pos")
    tags = [Counter(tag for _, tag in english.tag(text)) for text in X.texts()]
    return {
        name: np.array([sum(n for t, n in found.items() if t.startswith(starts)) for found in tags])
        for name, starts in _WORD_CLASSES.items()
    }
