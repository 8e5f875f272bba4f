"""Vectors that say which entities are alike, made without any label."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from hetnet.core.matrices import dense, normalise_rows, row_sums, scale_rows, unit_rows
from hetnet.features import Representation
from hetnet.graph import Entities

_DIMENSIONS = 128


def profiles(X: Entities, *, links: bool = True) -> sparse.csr_array:
    """Unit rows of each entity's weighted content and, with `links`, of its neighbourhood."""
    blocks = [Representation().fit_transform(X)]
    if links and X.graph.relations:
        adjacency = sum(abs(r.matrix) + abs(r.matrix.T) for r in X.graph.relations.values())
        adjacency = sparse.csr_array(adjacency)
        degrees = row_sums(adjacency)
        # Hubs say little of an entity, and would fill the second step.
        onward = scale_rows(normalise_rows(adjacency), degrees <= 100)
        near = adjacency[X.index]
        reach = unit_rows(near) + unit_rows(near @ onward)
        holders = np.bincount(reach.indices, minlength=reach.shape[1])
        rarity = np.log(len(X) / np.maximum(holders, 1)) * (holders > 1)
        blocks.append(unit_rows(sparse.csr_array(reach * rarity)))
    return unit_rows(sparse.hstack(blocks, format="csr"))


def embedded(X: Entities, seed: int = 0) -> np.ndarray:
    """`profiles` in a few dense dimensions."""
    vectors = profiles(X).astype(np.float32)
    vectors = vectors[:, np.unique(vectors.indices)]
    if vectors.shape[1] <= _DIMENSIONS:
        return np.pad(dense(vectors), ((0, 0), (0, 1)))
    left, values, _ = randomized_svd(vectors, _DIMENSIONS, n_iter=2, random_state=seed)
    return unit_rows(left * values)
