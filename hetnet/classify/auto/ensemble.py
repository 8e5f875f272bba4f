"""A fitted model: sources and their weights."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from hetnet.classify.auto.blend import Blend
from hetnet.classify.auto.predictors import Likeness, Linear
from hetnet.classify.auto.views import Own, View
from hetnet.classify.explaining import neighbours
from hetnet.components import register
from hetnet.graph import Entities, Graph
from hetnet.matrices import Matrix
from hetnet.results.explanation import Contribution, ModelSummary, SourceShare, merge_sources


@register("auto.source")
@dataclass(frozen=True, eq=False)
class Source:
    view: View
    predictor: Linear | Likeness

    def explain(
        self, graph: Graph, entity: np.ndarray, column: int, training: Entities
    ) -> Contribution:
        view, predictor = self.view, self.predictor
        offset = float(predictor.offset[column])
        if isinstance(predictor, Linear):
            terms, others = view.split(graph, entity, predictor.weights_of(column))
            return Contribution.of(view.description, view.path_text, terms, others, offset)
        amounts = predictor.similarities(view.rows(graph, entity))[0] * predictor.weights[:, column]
        similar = neighbours(training.graph, training.index, amounts.astype(float))
        description = f"labelled entities that are alike in {view.description}"
        return Contribution.of(description, view.path_text, (), similar, offset)


@register("auto.ensemble")
@dataclass(frozen=True, eq=False)
class Ensemble:
    """An entity without any link is judged by a blend of its own, which expects none."""

    sources: tuple[Source, ...]
    linked: Blend
    alone: Blend
    shares: np.ndarray

    def logits(
        self,
        rows_of: Callable[[View, np.ndarray], Matrix],
        entities: np.ndarray,
        linked: np.ndarray,
    ) -> np.ndarray:
        logits = np.empty((len(entities), len(self.linked.stack.bias)), np.float32)
        for blend, chosen in ((self.linked, linked), (self.alone, ~linked)):
            if chosen.any():
                logits[chosen] = blend.logits(self._scorer(rows_of, entities[chosen]), chosen.sum())
        return logits

    def explain(
        self, graph: Graph, entity: np.ndarray, linked: bool, column: int, training: Entities
    ) -> tuple[float, tuple[Contribution, ...]]:
        """The baseline of a class's log-odds, and the parts that add to it."""
        blend = self.linked if linked else self.alone
        scale = 1.0 if blend.rivalry is None else blend.rivalry.weights[0]
        parts = [
            source.explain(graph, entity, column, training).scaled(weight * scale)
            for source, weight in zip(self.sources, blend.stack.weights[:, column], strict=True)
            if weight
        ]
        if blend.rivalry is not None:
            scorer = self._scorer(lambda view, entities: view.rows(graph, entities), entity)
            correction = blend.rivalry.correction(blend.plain_logits(scorer, 1))[0, column]
            parts.append(Contribution("the entity's other likely classes", float(correction)))
        return float(blend.stack.bias[column] * scale), merge_sources(parts)

    def summary(self) -> ModelSummary:
        totals: dict[tuple[str, str], float] = defaultdict(float)
        for source, share in zip(self.sources, self.shares.tolist(), strict=True):
            totals[source.view.description, source.view.path_text] += share
        shares = (SourceShare(name, share, path) for (name, path), share in totals.items() if share)
        return ModelSummary(sorted(shares, key=lambda source: -source.share))

    def _scorer(
        self, rows_of: Callable[[View, np.ndarray], Matrix], entities: np.ndarray
    ) -> Callable[[int], np.ndarray]:
        # The sources of one view mostly stand together, so a large batch keeps only the last.
        rows = lru_cache(1 if len(entities) > 100 else None)(lambda view: rows_of(view, entities))
        return lambda i: self.sources[i].predictor.scores(rows(self._views[i]))

    @cached_property
    def _views(self) -> list[View]:
        """Each source's view, or an earlier one that gives the same rows under another name."""
        first: dict[object, View] = {}
        return [
            first.setdefault((v.content, v.normalise) if isinstance(v, Own) else v, v)
            for v in (source.view for source in self.sources)
        ]
