"""The ensemble over all classes of a task, those without an example included."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from hetnet.classify.auto.content import widths
from hetnet.classify.auto.ensemble import Ensemble
from hetnet.classify.auto.stack import probabilities
from hetnet.classify.auto.unseen import UNNAMED, UnseenClasses
from hetnet.classify.auto.views import View
from hetnet.components import register
from hetnet.graph import Entities, Graph
from hetnet.matrices import Matrix, chunks
from hetnet.results.explanation import Contribution, Evidence, Explanation

_CELLS_A_BATCH = 4_000_000


@register("auto.model")
@dataclass(frozen=True, eq=False)
class Model:
    ensemble: Ensemble
    training: Entities
    relations: tuple[str, ...]
    multilabel: bool
    # Which classes have an example.
    seen: np.ndarray
    unseen: UnseenClasses | None

    def probabilities(self, X: Entities) -> np.ndarray:
        """A row of zeros for an entity about which no source has anything to say."""
        result = np.empty((len(X), len(self.seen)), np.float32)
        for rows in self.batches(len(X)):
            logits, evidence = self.logits(X[rows])
            result[rows] = probabilities(logits, self.multilabel) * evidence[:, None]
        return result

    def batches(self, size: int) -> Iterator[slice]:
        return chunks(size, min(4000, _CELLS_A_BATCH // len(self.seen) + 1))

    def logits(self, X: Entities) -> tuple[np.ndarray, np.ndarray]:
        """Log-odds, and whether there is any evidence on each entity."""
        linked, informed = has_links(X.graph, self.relations)[X.index], [X.index[:0]]

        def rows_of(view: View, entities: np.ndarray) -> Matrix:
            rows = view.rows(X.graph, entities)
            informed.append(entities[widths(rows) > getattr(view, "commonplace", 0)])
            return rows

        logits = self.over_all_classes(self.ensemble.logits(rows_of, X.index, linked), X)
        named = (logits[:, ~self.seen] > self._unseen_baseline + 1e-3).any(axis=1)
        return logits, linked | named | np.isin(X.index, np.concatenate(informed))

    def over_all_classes(self, known: np.ndarray, X: Entities) -> np.ndarray:
        if self.seen.all():
            return known
        logits = np.full((len(X), len(self.seen)), self._unseen_baseline, np.float32)
        logits[:, self.seen] = known
        if self.unseen is not None:
            logits[:, ~self.seen] += self.unseen.evidence(X.graph, X.index)
        return logits

    def explain(self, X: Entities, column: int) -> Explanation:
        """Of one entity. The names of the entity and the class are left for the caller."""
        logits = self.logits(X)[0].astype(float)
        if self.seen[column]:
            linked = has_links(X.graph, self.relations)[X.index[0]]
            place = int(self.seen[:column].sum())
            baseline, parts = self.ensemble.explain(X.graph, X.index, linked, place, self.training)
        else:
            baseline, parts = self._unseen_baseline, ()
            if self.unseen is not None and (gain := logits[0, column] - baseline) > 1e-3:
                names = self.unseen.mentions.words
                name = Evidence(names.titles[int((~self.seen[:column]).sum())], gain)
                parts = (Contribution.of(names.description, terms=[name]),)
        score = float(probabilities(logits, self.multilabel)[0, column])
        if self.multilabel:
            return Explanation("", "", "", "", score, baseline, parts, "logistic")
        return Explanation("", "", "", "", score, baseline, parts, "softmax", logsumexp(logits))

    @property
    def _unseen_baseline(self) -> float:
        """Under a softmax, odds are against all seen classes of an entity without evidence."""
        rivals = 0.0 if self.multilabel else float(logsumexp(self.ensemble.linked.stack.bias))
        return rivals + UNNAMED


def has_links(graph: Graph, relations: tuple[str, ...]) -> np.ndarray:
    def build() -> np.ndarray:
        linked = np.zeros(len(graph), bool)
        for relation in map(graph.links_of, graph.predicate_codes.keys() & relations):
            linked[relation.sources] = linked[relation.targets] = True
        return linked

    return graph.cached(("auto.linked", relations), build)
