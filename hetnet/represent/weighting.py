"""From counts to weights."""

import numpy as np
from scipy import sparse

from hetnet.components import register
from hetnet.matrices import divide
from hetnet.settings import check_choice

WEIGHTINGS = ("count", "tfc", "ltc")


def inverse_document_frequency(counts: sparse.csr_array) -> np.ndarray:
    """log(N/df) for each column; 0 for one that never occurs."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.log(np.maximum(divide(counts.shape[0], frequency), 1))


@register("weighting")
class Weighting:
    """tfc is n·log(N/df) and ltc is (1 + log n)·log(N/df), before any normalising.

    >>> counts = sparse.csr_array([[4.0, 1], [0, 1]])
    >>> Weighting("tfc", counts).apply(counts).toarray().round(2).tolist()
    [[2.77, 0.0], [0.0, 0.0]]
    """

    def __init__(
        self, scheme: str, counts: sparse.csr_array, background: sparse.csr_array | None = None
    ) -> None:
        """`background` gives frequencies to the columns that `counts` never uses."""
        check_choice("weighting", scheme, WEIGHTINGS)
        self.scheme = scheme
        self.idf = inverse_document_frequency(counts)
        if background is not None:
            unused = np.bincount(counts.indices, minlength=counts.shape[1]) == 0
            self.idf[unused] = inverse_document_frequency(background)[unused]

    def apply(self, counts: sparse.csr_array) -> sparse.csr_array:
        weights = counts.astype(float)
        if self.scheme == "ltc":
            # Given features may be fractions, whose logarithm would turn them negative.
            repeated = weights.data > 1
            weights.data[repeated] = 1 + np.log(weights.data[repeated])
        if self.scheme != "count":
            weights.data *= self.idf[weights.indices]
        weights.eliminate_zeros()
        return weights
