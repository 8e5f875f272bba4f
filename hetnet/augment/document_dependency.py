"""Document × representation or score: an entity takes after related ones."""

from copy import copy
from dataclasses import KW_ONLY

import numpy as np
from scipy import sparse

from hetnet.augment.held_out import in_order
from hetnet.augment.knowledge import NamedEntities, check_one_source, entries
from hetnet.augment.mixing import Dependency, greatest_products, heaviest, scale_columns
from hetnet.core.matrices import (
    Matrix,
    chunks,
    dense,
    divide,
    row_chunks,
    row_sums,
    scale_rows,
    unit_rows,
    without,
)
from hetnet.core.registry import register
from hetnet.core.settings import check_count, estimator
from hetnet.features.context import Context
from hetnet.features.representation import plain_space
from hetnet.graph import Entities, Labels, Path
from hetnet.graph.entities import population
from hetnet.graph.paths import MOST_ENDS


@register("document-dependency")
@estimator
class DocumentDependency(Dependency):
    """(1 − λ)·x(d) + λ·Σ P(d′|d)·x(d′), over the other entities d′ that have values.

    P comes from a `path`; or from `file`, a table with the columns `entity`, `related` and perhaps
    `weight`; or else from the cosines of the `neighbours` entities with the most similar content.
    A vector takes in only the `terms` heaviest terms of that sum.

    >>> from hetnet.features import Representation
    >>> similar = DocumentDependency(strength=0.25)
    >>> plain = Representation("count", augment=[similar], normalise=False)
    >>> plain.fit(["cats purr", "dogs"], ["a", "b"]).transform(["purrs"]).toarray().tolist()
    [[0.25, 0.0, 1.0]]
    """

    stores = ("path_", "ends_", "weights_", "pool_", "space_", "vectors_", "most_ends")
    most_ends = MOST_ENDS
    needs_graph = True

    path: str | None = None
    strength: float | str = "learned"
    _: KW_ONLY
    file: str | None = None
    neighbours: int = 10
    terms: int = 500
    on: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_one_source(path=self.path, file=self.file)
        check_count("neighbours", self.neighbours)
        check_count("terms", self.terms)
        copy(self)._read(X)

    def _read(self, X: Entities) -> None:
        if self.path is not None:
            self.path_ = Path.parse(self.path, X.graph)
        elif self.file is not None:
            found = entries(None, self.file, "entity", "related")
            self.ends_ = [NamedEntities(found, X, place) for place in (0, 1)]
            self.weights_ = found.weights

    def _learn(self, values: Matrix, X: Entities, y: Labels) -> None:
        self._read(X)
        if self.path is None and self.file is None:
            self.pool_ = population(X)
            self.space_ = plain_space(self.pool_)
            self.vectors_ = unit_rows(self.space_.values(self.pool_))

    def _related(self, values: Matrix, X: Entities) -> Matrix:
        if not len(X):
            return values
        groups = [
            (rows[part], self._gathered(X[rows[part]], context, values.shape[1]))
            for rows, context in self.context_.apart(X)
            for part in chunks(len(rows), 2048)
        ]
        return in_order(groups) if sparse.issparse(values) else dense(in_order(groups))

    def _gathered(self, X: Entities, context: Context, width: int) -> Matrix:
        links, candidates = self._links(X)
        if X.graph.timeline is not None:
            links = X.graph.timeline.earlier(links, X.index, candidates.index)
        reached = np.unique(links.indices)
        if not len(reached):
            return sparse.csr_array((len(X), width))
        total: Matrix = 0
        mass = np.zeros(len(X))
        is_dense = context.objective == "score"
        for part in row_chunks((len(reached), width)) if is_dense else [slice(None)]:
            theirs = context.values(candidates[reached[part]])
            weights = scale_columns(links[:, reached[part]], row_sums(abs(theirs)) > 0)
            total, mass = total + weights @ theirs, mass + row_sums(weights)
        total = scale_rows(total, divide(1.0, mass))
        return heaviest(total, self.terms) if sparse.issparse(total) else total

    def _links(self, X: Entities) -> tuple[sparse.csr_array, Entities]:
        """The weight of each entity's link to each candidate, and those candidates."""
        graph = X.graph
        if self.path is not None:
            links = self.path_.bounded_walk(graph, X.index, self.most_ends)
        elif self.file is not None:
            starts, ends = (named.matrix(graph) for named in self.ends_)
            links = scale_columns(starts[X.index], self.weights_) @ ends.T
        else:
            vectors, own = unit_rows(self.space_.values(X)), self.pool_.rows_by_entity(graph)
            similar = greatest_products(vectors, self.vectors_, self.neighbours, own[X.index])
            return similar, self.pool_
        return without(sparse.csr_array(links), X.index), X.select(np.arange(len(graph)))
