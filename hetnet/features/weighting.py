"""From counts to weights."""

import numpy as np
from scipy import sparse

from hetnet.core.matrices import divide, entry_rows, with_values
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_number

WEIGHTINGS = ("count", "lnc", "tfc", "ltc", "smooth-ltc", "bm25")


def document_frequency(counts: sparse.csr_array) -> np.ndarray:
    """The number of rows that use each column."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def commonest(frequency: np.ndarray, most: int | None, least: int) -> np.ndarray:
    """In rising order, the `most` commonest columns of those with a frequency from `least`."""
    columns = np.sort(np.argsort(-frequency, kind="stable")[:most])
    return columns[frequency[columns] >= least]


def smooth_idf(counts: sparse.csr_array) -> np.ndarray:
    return Weighting("smooth-ltc", counts).idf.astype(np.float32)


@register("weighting")
class Weighting:
    """A count n becomes a weight, before any normalising. With `binary`, n is 1 at most.

    lnc is 1 + log n, tfc is n·log(N/df) and ltc is (1 + log n)·log(N/df). With smooth-ltc the
    commonest columns still count: (1 + log n)·(0.3 + log((N + 1)/(df + 1))). BM25 is
    n·(k1 + 1)/(n + k1·(1 − b + b·length/mean length))·log(1 + (N − df + 0.5)/(df + 0.5)).

    >>> counts = sparse.csr_array([[4.0, 1], [0, 1]])
    >>> Weighting("tfc", counts).apply(counts).toarray().round(2).tolist()
    [[2.77, 0.0], [0.0, 0.0]]
    """

    stores = ("scheme", "binary", "k1", "b", "mean_length", "idf")

    def __init__(
        self,
        scheme: str,
        counts: sparse.csr_array,
        background: sparse.csr_array | None = None,
        *,
        binary: bool = False,
        k1: float = 1.2,
        b: float = 0.75,
        measured: slice = slice(0),
    ) -> None:
        """`background` gives frequencies to the columns that `counts` never uses.

        `measured` columns tell by their values even if all rows use them, so df is at most N/2.
        """
        check_choice("weighting", scheme, WEIGHTINGS)
        check_number("k1", k1)
        check_number("b", b, 0, 1)
        self.scheme, self.binary, self.k1, self.b = scheme, binary, k1, b
        frequency = document_frequency(counts)
        self.mean_length = float(counts.nnz if binary else counts.sum()) / max(1, counts.shape[0])
        # Each column's factor; supervised weighting multiplies it by a selection score.
        filled = int(np.count_nonzero(np.diff(counts.indptr)))
        self.idf = self.rarity(frequency, filled if scheme == "smooth-ltc" else counts.shape[0])
        if background is not None:
            elsewhere = self.rarity(document_frequency(background), background.shape[0])
            self.idf = np.where(frequency > 0, self.idf, elsewhere)
        self.idf[measured] = np.maximum(self.idf[measured], self.rarity(np.ones(1), 2))

    def rarity(self, frequency: np.ndarray, total: int) -> np.ndarray:
        """The factor of columns that `frequency` of `total` entities use."""
        if self.scheme == "bm25":
            return np.log1p((total - frequency + 0.5) / (frequency + 0.5))
        if self.scheme == "smooth-ltc":
            return np.log((total + 1) / (frequency + 1)) + 0.3
        if self.scheme in ("count", "lnc"):
            return np.ones(len(frequency))
        return np.log(np.maximum(divide(total, frequency), 1))

    def apply(self, counts: sparse.csr_array, idf: np.ndarray | None = None) -> sparse.csr_array:
        """The weights of counts. `idf` gives the factors, if the columns are other ones."""
        n = (counts.data > 0 if self.binary else counts.data).astype(float)
        if self.scheme in ("lnc", "ltc", "smooth-ltc"):
            # Given features may be fractions, whose logarithm would turn them negative.
            repeated = np.abs(n) > 1
            n[repeated] = np.sign(n[repeated]) * (1 + np.log(np.abs(n[repeated])))
        elif self.scheme == "bm25":
            rows = entry_rows(counts)
            lengths = divide(np.bincount(rows, n), self.mean_length)
            n = divide(n * (self.k1 + 1), n + self.k1 * (1 - self.b + self.b * lengths[rows]))
        weights = with_values(counts, n * (self.idf if idf is None else idf)[counts.indices])
        weights.eliminate_zeros()
        return weights
