"""Classifying by the names of the classes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hetnet.classify.base import Classifier
from hetnet.classify.explaining import additive
from hetnet.components import register
from hetnet.decide import Decider, SharedCut
from hetnet.errors import InputError
from hetnet.evaluate.abridged import Table, in_chunks
from hetnet.graph import Entities, Labels
from hetnet.results.explanation import Contribution, Evidence, Explanation
from hetnet.settings import check_number
from hetnet.text import Analyzer


@register("name-matching")
class NameMatching(Classifier):
    """1/(1 + p/`half_at`) if one of a class's names first starts after p terms of the text, else 0.

    Names match as phrases of stems, and titles are read first. No example is needed, so this
    reaches every class of the vocabulary.

    >>> model = NameMatching(half_at=2).fit(["", ""], ["red wine", "tea"])
    >>> model.class_scores(["Teas, coffee and red wines", "wine that is red"]).tolist()
    [[0.5, 1.0], [0.0, 0.0]]
    """

    _scores_unseen_classes = True

    def __init__(
        self,
        half_at: float = 50,
        *,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.half_at = half_at
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        check_number("half_at", self.half_at, 1e-10)
        if self._vector_augmenters:
            raise InputError("name matching has no vectors to augment", cure="Augment its scores.")

    def _fit(self, X: Entities, labels: Labels) -> None:
        self.analyzer_ = Analyzer(X.graph.language)
        members = (X.classes[label] for label in labels.classes)
        self.names_ = [list(member.names or [member.name]) for member in members]
        self.__dict__.pop("_phrases", None)

    def _scores(self, X: Entities) -> np.ndarray:
        scores = np.zeros((len(X), len(self.names_)))
        for row, text in enumerate(_texts(X)):
            for column, (score, _) in self._matches(text).items():
                scores[row, column] = score
        return scores

    def _held_out(self, X: Entities, labels: Labels) -> Table:
        return in_chunks(labels.shape, lambda rows: self._scores(X[rows]))

    def _default_decider(self) -> Decider:
        return SharedCut()

    def _explain(self, X: Entities, column: int) -> Explanation:
        score, name = self._matches(_texts(X)[0]).get(column, (0.0, ""))
        part = Contribution.of("the class's name in the text", terms=[Evidence(name, score)])
        return additive([part], self, X, column)

    def _matches(self, text: str) -> dict[int, tuple[float, str]]:
        terms, found = self.analyzer_.terms(text), {}
        for place, term in enumerate(terms):
            for phrase, column, name in self._phrases.get(term, ()):
                if column not in found and terms[place : place + len(phrase)] == phrase:
                    found[column] = 1 / (1 + place / self.half_at), name
        return found

    @cached_property
    def _phrases(self) -> dict[str, list[tuple[list[str], int, str]]]:
        """Each name's terms and class, under its first term."""
        phrases = defaultdict(list)
        for column, names in enumerate(self.names_):
            for name in names:
                if terms := self.analyzer_.terms(name):
                    phrases[terms[0]].append((terms, column, name))
        return phrases


def _texts(X: Entities) -> list[str]:
    titles = {field.iri for field in X.graph.naming.name_fields}
    fields = sorted(X.graph.fields_of("text"), key=lambda field: field.iri not in titles)
    return ["\n".join(v for f in fields for v in f.values_of(e)) for e in X.index.tolist()]
