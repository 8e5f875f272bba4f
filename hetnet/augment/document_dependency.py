"""Document × representation or score: an entity takes after related ones."""

from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.augment.held_out import in_order
from hetnet.augment.knowledge import NamedEntities, check_one_source, entries
from hetnet.augment.mixing import Dependency, greatest_products, heaviest, scale_columns
from hetnet.core.blocks import Rows, each, kept, marked, near
from hetnet.core.blocks.linking import widened
from hetnet.core.matrices import (
    Matrix,
    chunks,
    dense,
    divide,
    row_chunks,
    row_counts,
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
from hetnet.graph.needs import Need, supplied
from hetnet.graph.paths import MOST_ENDS
from hetnet.graph.stored import StoredGraph, all_nodes, part_of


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
        width = values.shape[1]
        if (block := part_of(X.graph)) and self in block.vectors:
            related = supplied(self, X)
        else:
            related = in_order(
                [
                    (rows[part], self._gathered(X[rows[part]], context, width))
                    for rows, context in self.context_.apart(X)
                    for part in chunks(len(rows), 2048)
                ]
            )
        return related if sparse.issparse(values) else dense(related)

    @property
    def _needs(self) -> list[Need]:
        return [self] if self.strength_ else []

    def _from_graph(self, X: Entities) -> sparse.csr_array:
        return self._gathered(X, self.context_, len(self.context_.columns))

    def _gathered(self, X: Entities, context: Context, width: int) -> sparse.csr_array:
        graph, is_pooled = X.graph, self.path is None and self.file is None
        links = X.locally(self._similar) if is_pooled else self._links(X)
        if graph.timeline is not None:
            links = graph.timeline.earlier(links, X.index, self.pool_.index if is_pooled else None)
        theirs: Any
        if is_pooled or not isinstance(graph, StoredGraph):
            theirs = _Values(context, self.pool_ if is_pooled else X.everyone())
        else:
            theirs = near(links, kept(X.everyone().locally(context.values, context)))
        return each(_mean, links, theirs, width, self.terms * (context.objective != "score"))

    def _links(self, X: Entities) -> sparse.csr_array:
        """The weight of each entity's link to each other node."""
        if self.path is not None:
            links = self.path_.bounded_walk(X.graph, X.index, self.most_ends)
        else:
            starts, ends = (
                own.locally(partial(_entries, named))
                for own, named in zip((X, X.everyone()), self.ends_, strict=True)
            )
            listed = marked(all_nodes(X.graph), each(row_counts, ends) > 0)
            ends = widened(
                scale_columns(ends[listed], self.weights_).T.tocsr(), listed, len(X.graph)
            )
            links = starts @ ends
        return each(lambda own, nodes: without(own.copy(), nodes), links, X.index)

    def _similar(self, X: Entities) -> sparse.csr_array:
        """The same, to each entity of the pool."""
        vectors, own = unit_rows(self.space_.values(X)), self.pool_.rows_by_entity(X.graph)
        return greatest_products(vectors, self.vectors_, self.neighbours, own[X.index])


@dataclass(frozen=True)
class _Values:
    """A table of some candidates, whose rows are made when they are asked for."""

    context: Context
    candidates: Entities

    def __getitem__(self, rows: np.ndarray) -> Matrix:
        return self.context.values(self.candidates[rows])


def _entries(named: NamedEntities, X: Entities) -> sparse.csr_array:
    return named.matrix(X.graph)[X.index]


def _mean(links: sparse.csr_array, values: Any, width: int, terms: int) -> sparse.csr_array:
    """Over the ends that have values. Vectors keep their heaviest `terms`; scores have 0 there."""
    reached = np.unique(links.indices)
    if not len(reached):
        return sparse.csr_array((links.shape[0], width))
    total: Matrix = 0
    links, mass = Rows(reached, None).narrowed(links), np.zeros(links.shape[0])
    for part in [slice(None)] if terms else row_chunks((len(reached), width)):
        theirs = values[reached[part]]
        weights = scale_columns(links[:, part], row_sums(abs(theirs)) > 0)
        total, mass = total + weights @ theirs, mass + row_sums(weights)
    total = scale_rows(total, divide(1.0, mass))
    return heaviest(total, terms) if terms else sparse.csr_array(total)
