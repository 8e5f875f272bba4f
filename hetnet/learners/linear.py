"""Learners that are a weight for each column and class."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from hetnet.core.cache import cache_of
from hetnet.core.matrices import Matrix, chunk_cells, dense, row_counts, row_sums, with_values
from hetnet.core.multiplying import product
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.core.sparse_rows import row_times
from hetnet.evaluate.score_tables import columns
from hetnet.features.products import narrow
from hetnet.graph import Labels
from hetnet.learners.base import LIBLINEAR, Attribution, Learner, Scale, learnable

# A sure decision has a margin of only about ±1, which this slope makes a score near 0 or 1.
MARGIN_SLOPE = 4.0
# For a batch of so many values, dense weights are quicker even with so many times the cells.
_MANY, _DENSE_GAIN = 50_000, 30


class LinearLearner(Learner):
    """Scores are the softmax of the margins times `slope` or, for several labels, their logistic.

    `weights_` is columns by classes. `drift_` may add to all of a class's weights, which leaves
    them sparse. A class with no member has the `bias_` −∞, and one with all entities +∞.
    Subclasses give `fit`, or an `_estimator` of which only the weights are kept.
    """

    stores: ClassVar[Any] = ("weights_", "bias_", "drift_", "multilabel_", "slope")
    slope = MARGIN_SLOPE
    takes_weights = True
    # The axis of the training vectors that `weights_` follows: columns, or with a kernel rows.
    _axis = 1
    drift_: np.ndarray | None = None

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        vectors = narrow(vectors) if sparse.issparse(vectors) else vectors

        def one_against_rest(members: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
            with LIBLINEAR:
                model = self._estimator().fit(vectors, members, sample_weight=labels.weights)
            return *self._weights(model), model.intercept_[0]

        truths = columns(labels.matrix[:, learnable(labels)].astype(bool))
        self._keep(map(one_against_rest, truths), vectors.shape[self._axis], labels)
        return self

    def margins(self, vectors: Matrix) -> np.ndarray:
        rows, weights = self._inputs(vectors), self.weights_
        if rows.shape[0] == 1 and type(rows) is type(weights) is sparse.csr_array:
            margins = row_times(rows.indices, rows.data, weights)[None]
        elif not sparse.issparse(weights):
            margins = product(rows, weights)
        elif type(rows) is sparse.csr_array and rows.nnz > _MANY and (used := self._used_weights()):
            places, table = used
            cells = rows.data, places[rows.indices], rows.indptr
            margins = product(sparse.csr_array(cells, (rows.shape[0], len(table))), table)
        else:
            margins = dense(rows @ weights)
        margins += self._bias
        if self.drift_ is not None:
            margins += np.outer(row_sums(rows), self.drift_)
        return margins

    def scores(self, vectors: Matrix) -> np.ndarray:
        return self.from_margins(self.margins(vectors))

    def from_margins(self, margins: np.ndarray) -> np.ndarray:
        certain = np.isinf(self.bias_)
        odds = np.where(
            certain, np.copysign(np.float64(1e300), self.bias_), self.slope * margins.astype(float)
        )
        return expit(odds) if self.multilabel_ else softmax(odds, axis=1) * (self.bias_ > -np.inf)

    def attribute(self, vector: Matrix, column: int, scale: Scale, prior: float) -> Attribution:
        if scale == "scores":
            return super().attribute(vector, column, scale, prior)
        weights = dense(self.weights_[:, [column]])[:, 0].astype(float)
        weights += 0 if self.drift_ is None else self.drift_[column]
        amounts = dense(self._inputs(vector))[0] * weights
        return Attribution(amounts, None, float(self._bias[column]))

    @property
    def _bias(self) -> np.ndarray:
        return np.where(np.isinf(self.bias_), np.sign(self.bias_), self.bias_)

    def _used_weights(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each column's row in a dense table of sparse weights, if that is quick and small."""
        cache = cache_of(self)
        if cache.get("used", [None])[0] is not self.weights_:
            weights = sparse.csr_array(self.weights_)
            is_used, found = row_counts(weights) > 0, None
            cells = int(is_used.sum()) * weights.shape[1]
            if cells <= min(4 * chunk_cells(), _DENSE_GAIN * weights.nnz):
                table = np.pad(weights[is_used].toarray(), ((1, 0), (0, 0)))
                found = is_used.cumsum(dtype=np.int32) * is_used, table
            cache["used"] = self.weights_, found
        return cache["used"][1]

    def _keep(self, fits: Iterable[tuple[Any, Any, float]], height: int, labels: Labels) -> None:
        """From the columns, weights and bias of each class that can be learned."""
        self.multilabel_ = labels.multilabel
        self.bias_ = np.where(labels.sizes > 0, np.inf, -np.inf)
        used, weights = [np.empty(0, np.int32)], [np.empty(0, np.float32)]
        counts = np.zeros(len(self.bias_) + 1, np.int32)
        for column, (own, values, self.bias_[column]) in zip(learnable(labels), fits, strict=True):
            used.append(own.astype(np.int32))
            weights.append(values.astype(np.float32))
            counts[column + 1] = len(own)
        arrays = np.concatenate(weights), np.concatenate(used), counts.cumsum(dtype=np.int32)
        self.weights_: Matrix = sparse.csc_array(arrays, (height, len(self.bias_))).tocsr()

    def _inputs(self, vectors: Matrix) -> Matrix:
        """What the weights multiply."""
        return vectors

    def _weights(self, model: Any) -> tuple[np.ndarray, np.ndarray]:
        used = np.flatnonzero(model.coef_[0])
        return used, model.coef_[0][used]

    def _estimator(self) -> Any:
        """A scikit-learn model for one class against the rest."""
        raise NotImplementedError


@register("given-scores")
@estimator
class GivenScores(LinearLearner):
    """Learns nothing: the vectors are the classes' scores, or become so times `weights`."""

    takes_any_matrix = True
    learns = False

    weights: Any = None

    def fit(self, vectors: Matrix, labels: Labels) -> Self:
        same = sparse.eye_array(labels.shape[1], dtype=np.float32, format="csr")
        self.weights_ = same if self.weights is None else self.weights
        self.bias_, self.multilabel_ = np.zeros(labels.shape[1], np.float32), labels.multilabel
        return self

    def from_margins(self, margins: np.ndarray) -> np.ndarray:
        return np.maximum(margins, 0)

    def attribute(self, vector: Matrix, column: int, scale: Scale, prior: float) -> Attribution:
        return super().attribute(vector, column, "margins", prior)


def packed(weights: sparse.csr_array) -> Matrix:
    """Dense if that takes little more room, since dense weights are several times faster."""
    cells = np.prod(weights.shape)
    share = 0.2 if cells < 2 * chunk_cells() else 0.5
    return weights.toarray() if weights.nnz > share * cells else weights


def single(vectors: Matrix) -> Matrix:
    if isinstance(vectors, sparse.csr_array) and vectors.dtype != np.float32:
        # `astype` would sort each row.
        return with_values(vectors, vectors.data.astype(np.float32))
    return vectors.astype(np.float32, copy=False)
