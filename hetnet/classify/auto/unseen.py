"""Classes that have no example, and are known by their names alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logit

from hetnet.classify.auto.class_names import NameMatch, names_of, strongest
from hetnet.classify.auto.compressed import Entries, first_of_each, summed, times
from hetnet.classify.auto.content import rarity
from hetnet.classify.auto.text import Letters
from hetnet.components import register
from hetnet.graph import Class, Entities, Graph, Labels
from hetnet.matrices import normalise_rows, some_of

# The log-odds of a class that has no example and is not named.
UNNAMED = -12.0
# Grades of a match: from these shares of a name's runs of letters, and then all of its words.
_SHARES = np.array([0.3, 0.5, 0.7, 0.9])
# How often each grade is taken to be right, until the training labels say otherwise.
_FIRST_GUESS = np.array([0.005, 0.02, 0.1, 0.3, 0.7])
_WHOLE = len(_FIRST_GUESS)


@register("auto.mentions")
@dataclass(frozen=True, eq=False)
class Mentions:
    """Grades how plainly a text names each class, also inside compounds and inflected words."""

    words: NameMatch
    letters: Letters
    # Runs of letters by names, each name's column adding up to 1.
    shares: sparse.csr_array

    @classmethod
    def of(cls, classes: Sequence[Class], language: str) -> Mentions | None:
        if (words := NameMatch.of(classes, language)) is None:
            return None
        names = Entities.from_texts((name for _, name in names_of(classes)), language)
        letters = Letters.of(names.graph, names.index)
        present = letters.counts(names.graph, names.index).sign()
        return cls(words, letters, normalise_rows(present * rarity(present)).T.tocsr())

    def grades(self, graph: Graph, entities: np.ndarray) -> Entries:
        """Cells of entities by classes, from 1 to 5 where there is a match."""
        rows, runs = self.letters.stream(graph, entities)
        first = first_of_each(rows, runs, self.shares.shape[0])
        present = rows[first], runs[first], np.ones(len(first))
        rows, names, found = times(present, len(entities), self.shares)
        named, classes, _ = self.words.cells(graph, entities)
        matches = (
            np.concatenate([rows, named]),
            np.concatenate([self.words.owners[names], classes]),
            np.concatenate([_SHARES.searchsorted(found, "right"), np.full(len(named), _WHOLE)]),
        )
        return strongest(matches, len(self.words.titles))


@register("auto.unseen")
@dataclass(frozen=True, eq=False)
class UnseenClasses:
    mentions: Mentions
    # What each grade adds to the log-odds.
    gains: np.ndarray

    @classmethod
    def of(cls, X: Entities, labels: Labels) -> UnseenClasses | None:
        """Learns how often a named class is right although no other entity has it.

        Classes with one example show that, as do those with none; failing these, all classes do.
        """
        if labels.sizes.all() or not X.graph.fields_of("text"):
            return None
        classes, sizes, language = (
            [X.classes[c] for c in labels.classes],
            labels.sizes,
            X.graph.language,
        )
        unseen = Mentions.of(
            [c for c, size in zip(classes, sizes, strict=True) if not size], language
        )
        if unseen is None or (everything := Mentions.of(classes, language)) is None:
            return None
        rows = some_of(np.arange(len(X)), min(5000, 20_000_000 // everything.shares.shape[1] + 1))
        grades = summed(*everything.grades(X.graph, X.index[rows]), (len(rows), len(classes)))
        found, right = grades.tocoo(), (grades * labels.matrix[rows]).tocoo()

        def count(cells: sparse.coo_array, kept: np.ndarray) -> np.ndarray:
            return np.bincount(
                cells.data[kept[cells.col]].astype(int), minlength=len(_FIRST_GUESS) + 1
            )[1:]

        overall = (count(right, sizes > 0) + 4 * _FIRST_GUESS) / (count(found, sizes > 0) + 4)
        hits, misses = count(right, sizes == 1), count(found, sizes == 0)
        chances = np.maximum.accumulate((hits + 8 * overall) / (hits + misses + 8))
        return cls(unseen, np.r_[0, np.maximum(logit(chances) - UNNAMED, 1)].astype(np.float32))

    def evidence(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        rows, columns, grades = self.mentions.grades(graph, entities)
        evidence = np.zeros((len(entities), len(self.mentions.words.titles)), np.float32)
        evidence[rows, columns] = self.gains[grades]
        return evidence
