"""Choosing the learners for a candidate's vectors, by what their size and the budget allow."""

from collections.abc import Collection, Iterator

import numpy as np
from scipy import sparse

from hetnet import learners
from hetnet.classify.auto.budget import CELL, DENSE_PRODUCT, SPARSE_PRODUCT, Budget
from hetnet.classify.auto.candidate import Candidate, Method
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix
from hetnet.core.notices import notice
from hetnet.evaluate.score_tables import is_large, table_bytes
from hetnet.graph import Labels
from hetnet.learners import Learner
from hetnet.learners.ridge import MAX_DUAL, is_primal, used_columns

# Below this many labels, ridge regression alone does.
MIN_SVM = 500
# With this many classes some are rare, which ridge regression serves badly.
_MANY_CLASSES = 10
_FOLDS = 5
# With very many classes each is small, and its hardest negatives teach it most.
_FEW_NEGATIVES = (2000, 1000, 500)
_NEGATIVES = (np.inf, 8000, 4000, *_FEW_NEGATIVES)
# The work of an SVM and its held-out scores, for a class and for a value of its rows.
_SVM_CLASS, _SVM_VALUE = 0.015, 50e-9
# With more entities times classes, Bayes learns about as much from links in a tenth of the time.
_RELATIONAL_SVM = 500_000
# The work of boosted trees, for a class and a value.
_TREE_VALUE = 1.5e-6
# Trees that take less work than this are grown in smaller steps, and again at random.
_SLIGHT = 0.5


class Planner:
    """Picks learners for one set of labels, and pays for each from the budget."""

    def __init__(self, labels: Labels, without: Collection[str], budget: Budget) -> None:
        self.labels, self.without, self.budget = labels, without, budget
        self.size, self.classes = labels.shape
        self.many = self.size >= MIN_SVM and self.classes >= _MANY_CLASSES

    def learners(self, rows: Matrix, candidate: Candidate, needed: bool) -> Iterator[Learner]:
        """A `needed` candidate gets one even if the budget does not allow it."""
        wanted = [method for method in candidate.methods if method not in self.without]
        if "votes" in wanted and self._spend(0, needed):
            yield learners.LabelVotes()
        elif "given" in wanted and self._spend(0, needed):
            yield learners.GivenScores(candidate.weights)
        elif "self-training" in wanted and self._spend(0.05, False):
            yield learners.SelfTraining()
        elif "trees" in wanted:
            yield from self._trees(rows.shape[1], twice=candidate.tier == "late")
        elif wanted == ["gaussian"]:
            fits = 16 * self.size**2 <= self.budget.memory
            if fits and self._spend(self._kernel(rows.shape[1]), False):
                yield learners.KernelRidge()
        elif "bayes" in wanted and self.size >= 4 * _FOLDS:
            yield from self._bayes(rows, needed)
        elif "linear" in wanted:
            yield from self._regressions(rows, wanted, needed, candidate.view.needs_links)
        if "centroids" in wanted and self.many and self._spend(self._counting(rows), False):
            yield learners.Rocchio(1, 0)

    def _regressions(
        self, rows: Matrix, wanted: list[Method], needed: bool, relational: bool
    ) -> Iterator[Learner]:
        size, is_sparse, width = self.size, sparse.issparse(rows), len(used_columns(rows))
        if not width:
            return
        kernel = self._kernel(width)
        if is_primal(size, width, is_sparse):
            work = size * width * (4 * width + 8 * self.classes) * DENSE_PRODUCT
            work += 8 * size * self.classes * CELL
            if is_large(self.labels.shape):
                fits = not (is_sparse or relational)
            else:
                fits = size * (7 * self.classes + 4 * width) * 4 <= self.budget.memory
            if (needed or fits) and self._spend(work, needed):
                yield learners.Ridge()
            elif is_sparse:
                yield from self._bayes(rows, needed)
        elif size <= MAX_DUAL and self._spend(kernel, needed and not is_sparse):
            yield learners.Ridge()
        elif is_sparse:
            suits = size >= MIN_SVM and not (relational and size * self.classes > _RELATIONAL_SVM)
            machines = list(self._svm(rows, relational)) if suits else []
            yield from machines or self._bayes(rows, needed)
            return
        if size <= MAX_DUAL and "gaussian" in wanted and self._spend(kernel, False):
            yield learners.KernelRidge()
        if "svm" in wanted and self.many:
            yield from self._svm(rows)

    def _svm(self, rows: sparse.csr_array, relational: bool = False) -> Iterator[Learner]:
        """With as many negatives as half of the remaining work pays for.

        There are many relational sources, so each gets an SVM only if that comes cheap.
        """
        sizes, choices = (
            self.labels.sizes,
            _FEW_NEGATIVES if is_large(self.labels.shape) else _NEGATIVES,
        )
        for negatives in () if "svm" in self.without else _NEGATIVES[:1] if relational else choices:
            pools = np.minimum(sizes + np.maximum(negatives, 2 * sizes), self.size)
            # Large classes have too many support vectors for leave-one-out, and need folds.
            values = pools @ np.where(sizes > 300, 4, 1) * rows.nnz / self.size
            work = self.classes * _SVM_CLASS + values * _SVM_VALUE
            if work <= self.budget.work / (20 if relational else 2) and self._spend(work, False):
                yield learners.SVM(negatives=int(min(negatives, self.size)), rough=True)
                return

    def _trees(self, width: int, twice: bool) -> Iterator[Learner]:
        """Larger steps need fewer rounds, if the work is short."""
        try:
            learners.BoostedTrees().check()
        except InputError as error:
            return notice(f"The model does without trees, which would help it: {error}")
        trees = 1 if self.classes == 2 and not self.labels.multilabel else self.classes
        work = trees * (self.size + 1500) * width * _TREE_VALUE
        for haste in (0.5, 1, 2, 4)[work > _SLIGHT :]:
            if self._spend(work / haste, False):
                yield learners.BoostedTrees(rate=haste * learners.BoostedTrees.rate)
                if (twice or haste < 1) and self._spend(work, False):
                    yield learners.BoostedTrees(randomised=True)
                return

    def _bayes(self, rows: sparse.csr_array, needed: bool) -> Iterator[Learner]:
        if rows.data.min(initial=0) >= 0 and self._spend(self._counting(rows), needed):
            yield learners.ComplementNaiveBayes()

    def _kernel(self, width: int) -> float:
        products = 3 * (self.size + 4 * self.classes) + min(width, 1000)
        return self.size**2 * (products * DENSE_PRODUCT + 8 * CELL)

    def _counting(self, rows: sparse.csr_array) -> float:
        return rows.nnz * (2 * _FOLDS + min(self.classes, 200) / 8) * SPARSE_PRODUCT

    def _spend(self, work: float, needed: bool) -> bool:
        cells = self.size * self.classes
        return self.budget.spend(work + 4 * cells * CELL, table_bytes(self.labels.shape)) or needed
