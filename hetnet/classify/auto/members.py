"""Evidence that comes as a score for each class already."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logit

from hetnet.classify.auto.content import Content
from hetnet.classify.auto.memo import remembered
from hetnet.classify.auto.views import Split, View
from hetnet.classify.base import Classifier
from hetnet.components import register
from hetnet.evaluate.abridged import Table, mapped
from hetnet.graph import Entities, Graph, Labels, known_labels
from hetnet.results.explanation import REST, Evidence


@register("auto.other_labels")
@dataclass(frozen=True, eq=False)
class OtherLabels(Content):
    """The labels that the graph gives entities of other types, such as a venue's subject."""

    training: Entities
    # The classes, with no member.
    blank: Labels
    noun = "labels"

    @classmethod
    def of(cls, X: Entities, labels: Labels) -> OtherLabels:
        nothing = sparse.csr_array(labels.shape, dtype=np.float32)
        return cls(X, Labels(nothing, labels.classes, labels.multilabel))

    def rows(self, graph: Graph, entities: np.ndarray) -> sparse.csr_array:
        return self.matrix(graph)[entities]

    def matrix(self, graph: Graph) -> sparse.csr_array:
        return remembered(graph, self, lambda: known_labels(graph, self.training, self.blank))

    def spell(self, column: int) -> tuple[str, str]:
        return self.training.classes[self.blank.classes[column]].name, ""


@register("auto.member")
@dataclass(frozen=True, eq=False)
class Member(View):
    """The log-odds that another classifier gives."""

    model: Classifier
    relational = False

    def rows(self, graph: Graph, entities: np.ndarray) -> np.ndarray:
        return _log_odds(self.model._scores(Entities(graph, entities, *self._task)))

    def held_out(self) -> Table:
        return mapped(_log_odds, self.model._held_out_table())

    def split(self, graph: Graph, entity: np.ndarray, weights: np.ndarray) -> Split:
        return [Evidence(REST, self.rows(graph, entity)[0] @ weights)], []

    @property
    def _task(self) -> tuple:
        return self.model.training_.classes, self.model.training_.hiding


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return (logit(np.clip(scores, 1e-4, 1 - 1e-4)) / 8).astype(np.float32)
