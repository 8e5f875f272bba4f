"""k-NN in which a small class looks at fewer neighbours."""

from typing import Self

import numpy as np
from scipy import sparse

from hetnet.core.matrices import divide, row_sums, with_values
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.graph import Labels
from hetnet.learners.base import Learner
from hetnet.learners.knn import nearest, places, searchable


@register("adaptive-knn")
@estimator
class SizeAdaptiveKNN(Learner):
    """Class c looks at min(α + k·n_c / max n_c, k, n_c) neighbours, rounded up.

    Its score is the share of their similarity that lies in c.

    >>> labels = Labels.of(["a"] * 100 + ["b"] * 25 + ["c"] * 2)
    >>> SizeAdaptiveKNN(k=30).fit(sparse.csr_array(np.ones((127, 1))), labels).k_.tolist()
    [30, 13, 2]
    """

    stores = ("k_", "index_", "members_")

    k: int = 45
    alpha: float = 5

    def check(self) -> None:
        check_count("k", self.k)
        check_number("alpha", self.alpha)

    def fit(self, vectors: sparse.csr_array, labels: Labels) -> Self:
        self.check()
        wanted = np.ceil(self.alpha + divide(self.k * labels.sizes, labels.sizes.max()))
        self.k_ = np.minimum(np.minimum(wanted, self.k), labels.sizes).astype(int)
        self.index_, self.members_ = searchable(vectors, self.boosted), labels.matrix
        return self

    def scores(self, vectors: sparse.csr_array) -> np.ndarray:
        found = nearest(vectors, self.index_, self.k)
        return divide(*sums_by_class(found, self.members_, self.k_))


def sums_by_class(
    neighbours: sparse.csr_array, members: sparse.csr_array, k: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Over the first k[c] neighbours: the similarity of those in class c, and that of all."""
    inside, total = np.zeros((2, neighbours.shape[0], len(k)))
    place = places(neighbours)
    for count in np.unique(k):
        first = with_values(neighbours, neighbours.data * (place < count))
        columns = np.flatnonzero(k == count)
        inside[:, columns] = (first @ members[:, columns]).toarray()
        total[:, columns] = row_sums(first)[:, None]
    return inside, total
