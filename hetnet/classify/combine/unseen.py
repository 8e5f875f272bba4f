"""Classes that have no example, and are known by their names alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logit

from hetnet.core.matrices import normalise_rows, some_of
from hetnet.core.registry import register
from hetnet.core.sparse_rows import Triples, first_of_each, summed, times
from hetnet.features.class_names import ClassNames, names_of, strongest
from hetnet.features.weighting import smooth_idf
from hetnet.features.words import LetterRuns
from hetnet.graph import Class, Entities, Labels
from hetnet.text import Analyzer

# How often each grade of a match is taken to be right, until the training labels say otherwise.
_FIRST_GUESS = np.array([0.005, 0.02, 0.1, 0.3, 0.7])


@register("mentions")
@dataclass(frozen=True, eq=False)
class Mentions:
    """Grades how plainly a text names each class, also inside compounds and inflected words."""

    words: ClassNames
    letters: LetterRuns
    # Runs of letters by names, each name's column adding up to 1.
    shares: sparse.csr_array
    # Grades start from these shares of a name's runs of letters; the last is for all its words.
    bounds: tuple[float, ...] = (0.3, 0.5, 0.7, 0.9)

    @classmethod
    def of(cls, classes: Sequence[Class], language: str) -> Mentions | None:
        if not (words := ClassNames().for_classes(classes, language)).terms_:
            return None
        names = Entities.from_texts((name for _, name in names_of(classes)), language)
        letters = LetterRuns.of(names, Analyzer(language))
        present = letters.counts(names).sign()
        return cls(words, letters, normalise_rows(present * smooth_idf(present)).T.tocsr())

    def grades(self, X: Entities) -> Triples:
        """Entities by classes, from 1 to 5 where there is a match."""
        rows, runs = self.letters.occurrences(X)
        first = first_of_each(rows, runs, self.shares.shape[0])
        present = rows[first], runs[first], np.ones(len(first))
        rows, names, found = times(present, len(X), self.shares)
        named, classes, _ = self.words.matches(X)
        whole = np.full(len(named), len(self.bounds) + 1)
        matches = (
            np.concatenate([rows, named]),
            np.concatenate([self.words.owners_[names], classes]),
            np.concatenate([np.searchsorted(self.bounds, found, "right"), whole]),
        )
        return strongest(matches, len(self.words.titles_))


@register("unseen-classes")
@dataclass(frozen=True, eq=False)
class UnseenClasses:
    mentions: Mentions
    # What each grade adds to the log-odds.
    gains: np.ndarray

    @classmethod
    def of(cls, X: Entities, labels: Labels, unnamed: float) -> UnseenClasses | None:
        """Learns how often a named class is right although no other entity has it.

        Classes with one example show that, as do those with none; failing these, all classes do.
        """
        if labels.sizes.all() or not X.graph.fields_of("text"):
            return None
        classes, sizes = [X.classes[label] for label in labels.classes], labels.sizes
        unseen = Mentions.of([classes[c] for c in np.flatnonzero(sizes == 0)], X.graph.language)
        if unseen is None or (everything := Mentions.of(classes, X.graph.language)) is None:
            return None
        rows = some_of(np.arange(len(X)), min(5000, 20_000_000 // everything.shares.shape[1] + 1))
        grades = summed(*everything.grades(X[rows]), (len(rows), len(classes)))
        found, right = grades.tocoo(), (grades * labels.matrix[rows]).tocoo()

        def count(cells: sparse.coo_array, kept: np.ndarray) -> np.ndarray:
            graded = cells.data[kept[cells.col]].astype(int)
            return np.bincount(graded, minlength=len(_FIRST_GUESS) + 1)[1:]

        overall = (count(right, sizes > 0) + 4 * _FIRST_GUESS) / (count(found, sizes > 0) + 4)
        hits, misses = count(right, sizes == 1), count(found, sizes == 0)
        chances = np.maximum.accumulate((hits + 8 * overall) / (hits + misses + 8))
        return cls(unseen, np.r_[0, np.maximum(logit(chances) - unnamed, 1)].astype(np.float32))

    def gains_of(self, X: Entities) -> np.ndarray:
        rows, columns, grades = self.mentions.grades(X)
        gains = np.zeros((len(X), len(self.mentions.words.titles_)), np.float32)
        gains[rows, columns] = self.gains[grades]
        return gains
