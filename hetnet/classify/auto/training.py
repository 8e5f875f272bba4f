"""Fitting one candidate, by the learner that its size allows."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from hetnet.classify.auto.budget import CELL, DENSE_PRODUCT, SPARSE_PRODUCT, Budget
from hetnet.classify.auto.candidates import Candidate, Method
from hetnet.classify.auto.predictors import Linear, inner_products, packed
from hetnet.classify.auto.ridge import (
    Fit,
    agreement,
    dual_ridge,
    gaussian_ridge,
    primal_ridge,
    ridge_in_parts,
)
from hetnet.classify.auto.svm import support_vectors
from hetnet.classify.auto.tables import collect, table_bytes
from hetnet.classify.auto.votes import centroids, complement_bayes, label_votes
from hetnet.evaluate.abridged import is_large
from hetnet.graph import Labels
from hetnet.matrices import Matrix, dense
from hetnet.parallel import one_blas_thread

# Up to this many entities, ridge regression works on their table of similarities.
_MAX_DUAL = 2500
# Below this many, ridge regression alone does.
_MIN_SVM = 500
# With this many classes some are rare, which ridge regression serves badly.
_MANY_CLASSES = 10
# Where fits are costly, only sources this close to the best so far get their penalty tuned.
_CONTENDER = 0.85
_MAX_PRIMAL = 300
_FOLDS = 5
# With very many classes each is small, and its hardest negatives teach it most.
_FEW_NEGATIVES = (2000, 1000, 500)
_NEGATIVES = (np.inf, 8000, 4000, *_FEW_NEGATIVES)
# The work of an SVM and its held-out scores, for a class and for a value of its rows.
_SVM_CLASS, _SVM_VALUE = 0.015, 50e-9


def stratified_folds(labels: Labels, count: int, rng: np.random.Generator) -> np.ndarray:
    """A fold for each entity, dealt out in the order of each one's rarest class."""
    rarity = labels.matrix * (1 / (labels.sizes + 1))
    order = np.lexsort([rng.random(len(labels)), sparse.csr_array(rarity).argmax(axis=1)])
    folds = np.empty(len(labels), int)
    folds[order] = np.arange(len(labels)) % count
    return folds


class Trainer:
    """Fits candidates to one set of labels, and pays for each from the budget."""

    def __init__(
        self, labels: Labels, without: Collection[str], budget: Budget, rng: np.random.Generator
    ) -> None:
        self.labels, self.without, self.budget, self.rng = labels, without, budget, rng
        self.size, self.classes = labels.shape
        self._bar = -1.0

    @cached_property
    def truth(self) -> np.ndarray:
        return self.labels.matrix.toarray()

    @cached_property
    def folds(self) -> np.ndarray:
        return stratified_folds(self.labels, _FOLDS if self.size < 15_000 else 3, self.rng)

    def fit(self, rows: Matrix, candidate: Candidate, needed: bool) -> Iterator[Fit]:
        """The fits that the budget allows. A `needed` candidate gets one even if it does not."""
        wanted = [method for method in candidate.methods if method not in self.without]
        if "votes" in wanted and self._spend(0, needed):
            yield label_votes(rows, self.labels.matrix)
        elif "given" in wanted and self._spend(0, needed):
            same = sparse.eye_array(self.classes, dtype=np.float32, format="csr")
            weights = same if candidate.weights is None else candidate.weights
            given = Linear(weights, np.zeros(self.classes, np.float32))
            yield Fit(given, collect(self.labels.shape, lambda part: given.scores(rows[part])))
        elif "bayes" in wanted and self.size >= 4 * _FOLDS:
            yield from self._bayes(rows, needed)
        elif "linear" in wanted:
            fits = self._regressions(rows, wanted, needed, candidate.view.relational)
            for fit in filter(None, fits):
                self._raise_bar(fit)
                yield fit
        many = self.size >= _MIN_SVM and self.classes >= _MANY_CLASSES
        if "centroids" in wanted and many and self._spend(self._counting(rows), False):
            yield centroids(rows, self.labels.matrix)

    def _raise_bar(self, fit: Fit) -> None:
        if _MIN_SVM < self.size <= _MAX_DUAL:
            merit = agreement(fit.held_out[np.arange(self.size)], self.truth)
            self._bar = max(self._bar, _CONTENDER * merit)

    def _regressions(
        self, rows: Matrix, wanted: list[Method], needed: bool, relational: bool
    ) -> Iterator[Fit | None]:
        size, is_sparse = self.size, sparse.issparse(rows)
        used = np.flatnonzero(np.bincount(rows.indices)) if is_sparse else np.arange(rows.shape[1])
        if not len(used):
            return
        dual, products = size <= _MAX_DUAL, None
        factoring = size**2 * (3 * (size + 4 * self.classes) * DENSE_PRODUCT + 6 * CELL)
        comparing = size**2 * (min(len(used), 1000) * DENSE_PRODUCT + 2 * CELL)
        if len(used) <= min(_MAX_PRIMAL, size / 2) or not (dual or is_sparse):
            work = size * len(used) * (4 * len(used) + 8 * self.classes) * DENSE_PRODUCT
            work += 8 * size * self.classes * CELL
            memory = size * (7 * self.classes + 4 * len(used)) * 4
            if is_large(self.labels.shape):
                if is_sparse and not needed:
                    yield from self._bayes(rows, needed)
                elif (needed or not relational) and self._spend(work, needed):
                    fit = ridge_in_parts(dense(rows[:, used]), self.labels)
                    yield _widened(fit, used, rows.shape[1])
            elif (needed or memory <= self.budget.memory) and self._spend(work, needed):
                yield _widened(primal_ridge(dense(rows[:, used]), self.truth), used, rows.shape[1])
            elif is_sparse:
                yield from self._bayes(rows, needed)
        elif dual and self._spend(comparing + factoring, False):
            narrow = rows[:, used]
            products = inner_products(narrow, narrow)
            fit = dual_ridge(narrow, products, self.truth, bar=self._bar)
            yield _widened(fit, used, rows.shape[1])
        elif is_sparse:
            fit = self._svm(rows, relational) if size >= _MIN_SVM else None
            yield from [fit] if fit else self._bayes(rows, needed)
            return
        if dual and "gaussian" in wanted and self._spend(comparing + factoring, False):
            products = inner_products(rows, rows) if products is None else products
            yield gaussian_ridge(rows, products, self.truth, bar=self._bar)
        if "svm" in wanted and size >= _MIN_SVM and self.classes >= _MANY_CLASSES:
            yield self._svm(rows)

    def _svm(self, rows: sparse.csr_array, relational: bool = False) -> Fit | None:
        """With as many negatives as half of the remaining work pays for.

        There are many relational sources, so each gets an SVM only if that comes cheap.
        """
        if "svm" in self.without:
            return None
        sizes = self.labels.sizes
        choices = _FEW_NEGATIVES if is_large(self.labels.shape) else _NEGATIVES
        for negatives in _NEGATIVES[:1] if relational else choices:
            pools = np.minimum(sizes + np.maximum(negatives, 2 * sizes), self.size)
            # Large classes have too many support vectors for leave-one-out, and need folds.
            fits = np.where(sizes > 300, 4, 1)
            values = pools @ fits * rows.nnz / self.size
            work = self.classes * _SVM_CLASS + values * _SVM_VALUE
            if work <= self.budget.work / (20 if relational else 2) and self._spend(work, False):
                limit = int(min(negatives, self.size))
                with one_blas_thread():
                    return support_vectors(rows, self.labels.matrix, self.folds, limit, self.rng)
        return None

    def _bayes(self, rows: sparse.csr_array, needed: bool) -> Iterator[Fit]:
        if rows.data.min(initial=0) >= 0 and self._spend(self._counting(rows), needed):
            yield complement_bayes(rows, self.labels.matrix, self.folds)

    def _counting(self, rows: sparse.csr_array) -> float:
        return rows.nnz * (2 * _FOLDS + min(self.classes, 200) / 8) * SPARSE_PRODUCT

    def _spend(self, work: float, needed: bool) -> bool:
        cells = self.size * self.classes
        return self.budget.spend(work + 4 * cells * CELL, table_bytes(self.labels.shape)) or needed


def _widened(fit: Fit | None, used: np.ndarray, width: int) -> Fit | None:
    """Give the columns that training left empty a weight of zero."""
    if fit is None or len(used) == width:
        return fit
    small = fit.predictor.weights
    counts = np.zeros(width + 1, int)
    counts[used + 1] = small.shape[1]
    columns = np.tile(np.arange(small.shape[1], dtype=np.int32), len(used))
    weights = sparse.csr_array(
        (small.ravel(), columns, np.cumsum(counts, dtype=np.int32)), (width, small.shape[1])
    )
    return Fit(Linear(packed(weights), fit.predictor.offset), fit.held_out)
