"""Linear support vector machines."""

import warnings
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from sklearn.utils import check_random_state

from hetnet.core.matrices import Matrix
from hetnet.core.notices import track
from hetnet.core.parallel import in_threads, thread_count
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.evaluate.held_out import inner_folds
from hetnet.evaluate.score_tables import ScoreTable, columns, in_chunks
from hetnet.graph import Labels
from hetnet.learners.base import LIBLINEAR, learnable
from hetnet.learners.kernels import inner_products, inverse_root
from hetnet.learners.linear import LinearLearner, packed, single

_NEGLIGIBLE_WEIGHT = 0.005
# Entities further beyond the margin than this do not become support vectors in a fold.
_MARGIN = 1.1
# With more support vectors than this, folds are cheaper than leave-one-out.
_MAX_SUPPORT = 1000
_WORTH_THREADS = 100_000


@register("svm")
@estimator
class SVM(LinearLearner):
    """A linear SVM for each class. A greater `C` fits the training entities more closely.

    A class is trained against at most `negatives` others, those most like its members. A `rough`
    SVM stops early and drops slight weights, which ranks as well in a third of the time.

    >>> from hetnet import ContentClassifier
    >>> ContentClassifier(SVM()).fit(["cats purr", "dogs bark"], [0, 1]).predict(["a dog"])
    array([1])
    """

    takes_any_matrix = True

    C: float = 1.0
    _: KW_ONLY
    balanced: bool = False
    negatives: int | None = None
    rough: bool = False
    random_state: Any = None

    def check(self) -> None:
        check_number("C", self.C, 1e-10)
        if self.negatives is not None:
            check_count("negatives", self.negatives)

    def fit(self, vectors: Matrix, labels: Labels) -> Self:
        self._train(vectors, labels, held_out=False)
        return self

    def fit_held_out(self, vectors: Matrix, labels: Labels) -> ScoreTable:
        changed = self._train(vectors, labels, held_out=True)
        entities, margins = map(np.concatenate, zip((np.empty(0, int), []), *changed, strict=True))
        classes = np.repeat(learnable(labels), [len(rows) for rows, _ in changed])

        def held_out(rows: slice) -> np.ndarray:
            table = self.margins(vectors[rows]).astype(np.float32)
            inside = (rows.start <= entities) & (entities < rows.stop)
            table[entities[inside] - rows.start, classes[inside]] = margins[inside]
            return table

        return in_chunks(labels.shape, held_out)

    def _inputs(self, vectors: Matrix) -> Matrix:
        return single(vectors) if self.rough else vectors

    def _train(self, vectors: Matrix, labels: Labels, held_out: bool) -> list[Any]:
        """With `held_out`, gives for each class the entities whose margins then differ."""
        self.check()
        rows, size = sparse.csr_array(vectors, dtype=float), len(labels)
        seeds = np.random.default_rng(check_random_state(self.random_state or 0).randint(2**31))
        by_column = rows.T.tocsr() if (self.negatives or size) < size else None
        everything = _compact(rows)
        folds = np.zeros(size, int)
        splits = inner_folds(labels, 0, None) if held_out else ()
        for fold, (_, test) in enumerate(splits):
            folds[test] = fold

        def fit(job: tuple[np.ndarray, np.random.Generator]) -> tuple[Any, Any]:
            truth, rng = job
            pool = _pool(rows, by_column, truth, self.negatives or size, rng)
            part, used = everything if len(pool) == size else _compact(rows[pool])
            costs = np.full(size, float(self.C)) * (1 if labels.weights is None else labels.weights)
            if self.balanced:
                costs *= size / (2 * np.where(truth, truth.sum(), size - truth.sum()))
            weights, bias = self._machine(part, truth[pool], costs[pool], rng)
            left_out = None
            if held_out:
                margins = np.where(truth[pool], 1, -1) * (part @ weights + bias)
                left_out = self._left_out(rows, pool, margins, truth, costs, folds, rng)
            kept = np.abs(weights) > _NEGLIGIBLE_WEIGHT * self.rough
            return (used[kept], weights[kept], bias), left_out

        classes = learnable(labels)
        jobs = zip(
            columns(labels.matrix[:, classes].astype(bool)), seeds.spawn(len(classes)), strict=True
        )
        # While liblinear fits one class, another thread leaves out the entities of the last.
        threads = 2 if held_out and rows.nnz > _WORTH_THREADS and thread_count() > 1 else 1
        fits = list(track(in_threads(fit, jobs, threads), "Fitting classes", len(classes)))
        self._keep((machine for machine, _ in fits), rows.shape[1], labels)
        self.weights_ = packed(self.weights_) if self.rough else self.weights_
        return [left_out for _, left_out in fits]

    def _left_out(
        self,
        rows: sparse.csr_array,
        pool: np.ndarray,
        margins: np.ndarray,
        truth: np.ndarray,
        costs: np.ndarray,
        folds: np.ndarray,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Leaving out an entity that is no support vector changes nothing."""
        if len(near := pool[margins < 1]) <= _MAX_SUPPORT:
            return near, _leave_one_out(_compact(rows[near])[0], truth[near], costs[near])
        near = pool[truth[pool] | (margins < _MARGIN)]
        part, found = _compact(rows[near])[0], np.zeros(len(near))
        for out in (folds[near] == fold for fold in np.unique(folds[near])):
            weights, bias = self._machine(part[~out], truth[near[~out]], costs[near[~out]], rng)
            found[out] = part[out] @ weights + bias
        return near, found

    def _machine(
        self, rows: sparse.csr_array, truth: np.ndarray, costs: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, float]:
        if truth.all() or not truth.any() or not rows.nnz:
            return np.zeros(rows.shape[1]), 1.0 if truth.any() and truth.all() else -1.0
        settings = {"dual": True, "tol": 0.3, "max_iter": 50} if self.rough else {}
        machine = LinearSVC(random_state=int(rng.integers(2**31)), **settings)
        with (
            LIBLINEAR,
            config_context(assume_finite=True, skip_parameter_validation=True),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            machine.fit(rows, truth, sample_weight=costs)
        return machine.coef_[0], float(machine.intercept_[0])


def _pool(
    rows: sparse.csr_array, by_column: Matrix, truth: np.ndarray, negatives: int, rng: Any
) -> np.ndarray:
    """The members of a class, the others that look most like them, and a few at random."""
    size = int(truth.sum())
    negatives = max(negatives, 2 * size)
    if size + negatives >= len(truth):
        return np.arange(len(truth))
    centroid = rows[truth].sum(axis=0)
    used = np.flatnonzero(centroid)
    frequencies = by_column.indptr[used + 1] - by_column.indptr[used]
    telling = used[np.argsort(-(centroid[used] ** 2) / frequencies, kind="stable")[:200]]
    similarity = centroid[telling] @ by_column[telling] + 1e-6 * rng.random(len(truth))
    similarity[rng.integers(len(truth), size=negatives // 4)] = np.inf
    similarity[truth] = np.inf
    return np.sort(np.argpartition(-similarity, size + negatives)[: size + negatives])


def _compact(rows: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """The rows without the columns that they leave empty, and the columns that stay."""
    filled = np.zeros(rows.shape[1], bool)
    filled[rows.indices] = True
    used, renumbered = np.flatnonzero(filled), np.empty(len(filled), np.int32)
    renumbered[used] = np.arange(len(used))
    arrays = rows.data, renumbered[rows.indices], rows.indptr.astype(np.int32)
    return sparse.csr_array(arrays, (rows.shape[0], len(used))), used


def _leave_one_out(support: sparse.csr_array, truth: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """On its support vectors, an SVM with a squared hinge is a ridge regression."""
    signs = np.where(truth, 1, -1).astype(np.float32)
    if truth.all() or not truth.any():
        return signs
    support = support.astype(np.float32)
    kernel = inner_products(support, support) + 1
    kernel[np.diag_indices(len(truth))] += 1 / (2 * costs)
    lower = lapack.slauum(inverse_root(kernel), lower=True, overwrite_c=True)[0]
    inverse = lower + lower.T
    np.fill_diagonal(inverse, lower.diagonal())
    weights = inverse @ signs
    residuals = weights / inverse.diagonal()
    # A member is left out with those that only it made support vectors. Held on the margin, they
    # would give its score away.
    members = np.flatnonzero(truth)
    needless = signs * (weights - inverse[members] * residuals[members, None]) < 0
    needless[np.arange(len(members)), members] = True
    for member, marks in zip(members.tolist(), needless, strict=True):
        out = marks.nonzero()[0]
        solved = lapack.sgesv(inverse[out[:, None], out], weights[out])[2]
        residuals[member] = solved[out.searchsorted(member)]
    return signs - residuals
