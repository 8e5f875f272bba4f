"""Classifying entities by the labels that their links lead to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.classify.base import Classifier
from hetnet.classify.explaining import additive, neighbours
from hetnet.classify.link_context import LinkContext
from hetnet.components import register
from hetnet.decide import Decider
from hetnet.evaluate.abridged import Table, in_chunks
from hetnet.graph import Entities, Labels, Path, known_labels, paths_to_labels
from hetnet.graph.paths import Route
from hetnet.matrices import row_sums, scale_rows
from hetnet.represent.context import augmented, fit_augmenters
from hetnet.results.explanation import Contribution, Explanation


@register("relational")
class RelationalClassifier(Classifier):
    """s(d,c) = Σ P(x|d)·label(x,c), over the entities x at the end of one or more paths.

    Several paths add up, and an entity's own label never counts. A path that ends where nothing
    is labelled turns back, so `venue` means `venue/^venue` unless venues have labels. With no
    path, those of up to two steps that reach labels are used, or else those of up to four.

    >>> from hetnet.graph import GraphBuilder
    >>> builder = GraphBuilder()
    >>> for paper, venue in [("p1", "kdd"), ("p2", "vldb"), ("p3", "kdd")]:
    ...     builder.link(builder.entity(paper, "paper"), "venue", builder.entity(venue))
    >>> task = builder.build().task(labels={"p1": "mining", "p2": "databases"})
    >>> RelationalClassifier("venue").fit(task.X, task.y).predict(task.unlabelled).tolist()
    ['mining']
    """

    def __init__(
        self,
        path: str | Path | Sequence[str | Path] | None = None,
        *,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.path = path
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        self._given_paths(X)

    def _given_paths(self, X: Entities) -> list[Path]:
        given = [self.path] if isinstance(self.path, str | Path) else self.path or ()
        return [Path.parse(path, X.graph) for path in given]

    def _fit(self, X: Entities, labels: Labels) -> None:
        if self.path is None:
            self.paths_ = paths_to_labels(X, labels, 2) or paths_to_labels(X, labels, 4)
        else:
            self.paths_ = [_to_labels(path, X, labels) for path in self._given_paths(X)]
        self.link_augmenters_: list[Any] = []
        if augmenters := self._vector_augmenters:
            context = LinkContext(self.paths_, X.graph.nodes.ids)
            links = context.values(X)
            self.link_augmenters_, _ = fit_augmenters(augmenters, context, links, X, labels)

    def _scores(self, X: Entities) -> np.ndarray:
        known = known_labels(X.graph, self.training_, self.labels_)
        if self.link_augmenters_:
            return (self._augmented_links(X) @ known).toarray()
        scores, own = np.zeros((len(X), known.shape[1])), known[X.index].astype(float)
        labelled = row_sums(own) > 0
        for path in self.paths_:
            scores += path.gather(X.graph, X.index, known).toarray()
            if labelled.any():
                returning = path.returns(X.graph, X.index[labelled])
                scores[labelled] -= scale_rows(own[labelled], returning).toarray()
        # What rounding leaves of an entity's own label must not pass for evidence.
        return np.where(scores > 1e-12, scores, 0)

    def _explain(self, X: Entities, column: int) -> Explanation:
        known = known_labels(X.graph, self.training_, self.labels_)[:, [column]].toarray()[:, 0]
        known[X.index] = 0
        if self.link_augmenters_:
            walks = {"": self._augmented_links(X)}
        else:
            walks = {str(path): path.walk(X.graph, X.index) for path in self.paths_}
        parts = (
            Contribution.of(
                "the labels of linked entities",
                path,
                neighbours=neighbours(X.graph, walk.indices, walk.data * known[walk.indices]),
            )
            for path, walk in walks.items()
        )
        return additive(parts, self, X, column)

    def _held_out(self, X: Entities, labels: Labels) -> Table:
        if self.link_augmenters_:
            return super()._held_out(X, labels)
        return in_chunks(labels.shape, lambda rows: self._scores(X[rows]))

    def _augmented_links(self, X: Entities) -> sparse.csr_array:
        links = self.link_augmenters_[0].context_.values(X)
        links = sparse.csr_array(augmented(self.link_augmenters_, links, X))
        links.data[links.indices == np.repeat(X.index, np.diff(links.indptr))] = 0
        links.resize((len(X), len(X.graph)))
        return links


def _to_labels(path: Path, X: Entities, labels: Labels) -> Path:
    could_be_labelled = row_sums(known_labels(X.graph, X, labels)) > 0
    could_be_labelled[X.hiding.members(X.graph)] = True
    routes: list[Route] = []
    for route in path.routes:
        single = Path((route,))
        starts = np.union1d(X.index, X.hiding.members(X.graph))
        arrives = single.gather(X.graph, starts, could_be_labelled[:, None]).nnz
        routes += (single if arrives else single.there_and_back()).routes
    return Path(tuple(routes))
