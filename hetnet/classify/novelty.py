"""Finding, among entities that are classified together, those of a kind that training lacks.

One weak score may be a hard case. Many weak ones that share their words and links, with hardly a
training entity among them, are a class that the model was never shown.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from scipy.stats import rankdata

from hetnet.classify.known_words import KnownWords, reference_rows
from hetnet.core.matrices import (
    divide,
    normalise_rows,
    row_chunks,
    row_sums,
    some_of,
    with_values,
)
from hetnet.core.multiplying import product
from hetnet.decide.certainty_fitting import fit_logistic
from hetnet.features.attributes import FeatureCounts
from hetnet.features.weighting import Weighting, document_frequency
from hetnet.graph import Entities, Vocabulary, term_counts
from hetnet.graph.exploring import adjacency, undirected_relations

_FEWEST = 50
_TRIAL = 2000
# Larger batches are read from the opening words of their texts.
_MOST_WORDS = 10_000_000
_RIVALS, _STEPS = 10, 4
# A word tells half as much if this few entities use it.
_FEW_USERS = 10
# Ordinary drift, as from older texts to newer ones, gives about this slope.
_DRIFT = 0.22
# Another class has at least this share of words that mark it out.
_DISTINCTIVE = 0.02
# Texts this many times as long or short, like titles against whole papers, cannot be compared.
_OTHER_LENGTH = 3


def leads(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    """How far each entity's best class is ahead of the next ten, in log-odds.

    Unlike the best probability, this stays high for an entity between two known classes.
    """
    count = min(_RIVALS + 1, scores.shape[1])
    best = np.partition(scores, -count, axis=1)[:, -count:].astype(float).clip(1e-12, 1 - 1e-7)
    odds = logit(best) if multilabel else np.log(best)
    return odds.max(axis=1) - odds.mean(axis=1)


def chances_known(model: Any, X: Entities, lead: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """For aligned entities and their `leads`, the chance of being of a kind that training has.

    All are 1, unless doubtful company is clearly commoner among the `judged` than in training.
    """
    chances = np.ones(len(X))
    if min(len(X), len(model.training_)) < _FEWEST:
        return chances
    new = np.flatnonzero(judged & (model.training_.rows_by_entity(X.graph)[X.index] < 0))
    if len(new) < _FEWEST or not _is_comparable(model.known_words_, X[some_of(new, 200)]):
        return chances
    rows, table = reference_rows(len(model.training_)), model.held_out_.scores
    parts = row_chunks((len(rows), table.shape[1]))
    held_out = np.concatenate(
        [leads(table[rows[part]], model.labels_.multilabel) for part in parts]
    )
    trial = some_of(new, _TRIAL)
    found = _Pool(model, X[trial], held_out, lead[trial]).chances()
    if found is not None and len(trial) < len(new):
        found = _Pool(model, X[new], held_out, lead[new]).chances()
    if found is not None:
        chances[new] = found
    return chances


def _is_comparable(words: KnownWords | None, X: Entities) -> bool:
    if words is None:
        return True
    texts = words.reference, term_counts(X.graph, words.analyzer).of(X.index, words.only)
    lengths = [1 + np.median(row_sums(counts)) for counts in texts]
    return bool(max(lengths) <= _OTHER_LENGTH * min(lengths))


class _Pool:
    """The reference training entities followed by new ones, all treated alike."""

    def __init__(self, model: Any, X: Entities, held_out: np.ndarray, lead: np.ndarray) -> None:
        reference = model.training_[reference_rows(len(model.training_))]
        self.is_new = np.arange(len(reference) + len(X)) >= len(reference)
        # Shorter texts or fewer links weaken all scores, which is no sign of another class.
        scale = divide(np.quantile(held_out, 0.8), np.quantile(lead, 0.8)) or 1.0
        self.lead = np.r_[held_out, scale * lead]
        self.terms = [_Terms(counts) for counts in _counts(model, reference, X)]
        self.links, self.index = None, np.r_[reference.index, X.index]
        # Only a graph with links has the training entities at their old indices.
        if relations := undirected_relations(X.graph):
            self.links = adjacency(X.graph, relations)

    def chances(self) -> np.ndarray | None:
        """Of the new entities; None if they are no stranger than drift and chance explain."""
        strangeness = self._strangeness((1 - rankdata(self.lead) / len(self.lead)) ** 3)
        strangeness = self._strangeness(_doubt(strangeness))
        # New entities outnumber the others by exp(slope · excess), and the surplus is novel.
        features = np.c_[np.ones(len(strangeness)), _excess(strangeness)]
        offset = np.full(len(features), logit(self.is_new.mean()))
        (_, slope), covariance = fit_logistic(features, self.is_new * 1.0, offset, np.r_[3, 1.5])
        slope = min(slope, 1.5 * (slope - _DRIFT - 2 * np.sqrt(covariance[1, 1])))
        if slope <= 0:
            return None
        # From here on it may count that the training entities are of known kinds.
        strangeness = self._strangeness(_doubt(strangeness) * self.is_new)
        # Texts that only say less than those of training are harder, and of no other class.
        group = self.is_new & (strangeness > np.quantile(strangeness[self.is_new], 0.75))
        shares = [terms.distinctive(group, ~self.is_new) for terms in self.terms]
        if self.links is None and max(shares, default=1) < _DISTINCTIVE:
            return None
        return np.exp(-slope * _excess(strangeness[self.is_new]))

    def _strangeness(self, doubt: np.ndarray) -> np.ndarray:
        """From the doubt on those with the same words, on those nearby, and the own lead."""
        means = [terms.mean(doubt) for terms in self.terms] + [self._nearby(doubt)]
        company = _standard(np.sum([_standard(mean) for mean in means], axis=0))
        return _standard(2 * company - _standard(self.lead))

    def _nearby(self, doubt: np.ndarray) -> np.ndarray:
        if self.links is None:
            return np.zeros(len(doubt))
        values = np.zeros((self.links.shape[0], 2), np.float32)
        values[self.index] = np.c_[doubt, np.ones(len(doubt))]
        degrees = 1 + row_sums(self.links)[:, None]
        for _ in range(_STEPS):
            values = (values + product(self.links, values)) / degrees
        return divide(*values[self.index].T)


class _Terms:
    """Entities by the words or features that they share."""

    def __init__(self, counts: sparse.csr_array) -> None:
        users = document_frequency(counts)
        weights = Weighting("smooth-ltc", counts).apply(counts).power(2)
        # A word of one entity alone says nothing of its company.
        weights.data *= np.log(users[weights.indices])
        weights = normalise_rows(weights)
        self.shares = with_values(weights, weights.data / (users - 1 + _FEW_USERS)[weights.indices])
        self.present = with_values(weights, np.ones(weights.nnz)).T
        self.own = row_sums(self.shares)

    def distinctive(self, group: np.ndarray, others: np.ndarray) -> float:
        """The share of a group's words that several of it use, far more often than the others."""
        own, theirs = self.present @ group, self.present @ others
        marked = (own >= 3) & (own / group.sum() > 3 * (theirs + 1) / others.sum())
        return float(divide(own @ marked, own.sum()))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over each entity's words, how far the other users' values lie above the mean."""
        values = values - values.mean()
        return self.shares @ (self.present @ values) - self.own * values


def _counts(model: Any, reference: Entities, X: Entities) -> Iterator[sparse.csr_array]:
    """The words of both, known in training or not, and their features that are counts."""
    if (words := model.known_words_) is not None:
        counts, known = term_counts(X.graph, words.analyzer), words.vocabulary
        share = _MOST_WORDS // len(X) if counts.lengths[X.index].sum() > _MOST_WORDS else np.inf
        own = counts.of(X.index, words.only, by_place=lambda places: places < share)
        own.eliminate_zeros()
        yield _joined(words.reference, known, own, counts.terms)
    for name, given in reference.graph.features.items():
        counter = reference.graph.cached(
            ("counts", name), partial(FeatureCounts.of, name, given, True)
        )
        if name in X.graph.features and len(counter):
            yield sparse.vstack([counter.counts(reference), counter.counts(X)], format="csr")


def _joined(
    first: sparse.csr_array, known: Vocabulary, second: sparse.csr_array, terms: list[str]
) -> sparse.csr_array:
    """One below the other. The terms of the second that the first lacks get further columns."""
    columns, width = np.arange(len(terms)) + len(known), len(known) + len(terms)
    used = np.flatnonzero(document_frequency(second))
    columns[used] = [known.position.get(terms[c], len(known) + c) for c in used.tolist()]
    parts = (first, first.indices), (second, columns[second.indices])
    wide = [sparse.csr_array((m.data, at, m.indptr), (m.shape[0], width)) for m, at in parts]
    return sparse.vstack(wide, format="csr")


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-9)


def _doubt(strangeness: np.ndarray) -> np.ndarray:
    return expit(2.5 * strangeness - 1.5)


def _excess(strangeness: np.ndarray) -> np.ndarray:
    """Near 0 for the ordinary half, and then rising as the strangeness does."""
    return np.logaddexp(0, 3 * strangeness - 0.9) / 3
