"""The operations on blocks give what the plain ones give."""

import gc
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from hetnet.core.blocks import Blocks, Layout, each, extremes, kept, near, times, total, transposed
from hetnet.core.blocks.disk import Disk
from hetnet.core.matrices import dense, stacked, with_values

BOUNDS = [0, 3, 4, 20, 33, 40]
LINKS = sparse.random_array((40, 40), density=0.08, rng=0, format="csr")
VALUES = np.random.default_rng(0).normal(size=(40, 5))


# Room for no column, as on a cluster; for two; and for all.
@pytest.fixture(params=[0, 640, 10**6])
def stored(request, tmp_path):
    backend = Disk(tmp_path)
    backend.room = request.param
    layout = Layout(backend, BOUNDS)
    return lambda table: Blocks(layout, backend.scatter(table[a:b] for a, b in pairwise(BOUNDS)))


def whole(table):
    return dense(stacked(list(table.blocks())))


@pytest.mark.parametrize("values", [VALUES, LINKS], ids=["dense", "sparse"])
def test_products(stored, values):
    expected = dense(LINKS @ values)
    assert np.allclose(whole(times(stored(LINKS), stored(values))), expected)
    assert np.allclose(dense(times(LINKS[[7, 2]], stored(values))), expected[[7, 2]])


def test_greatest_values_at_the_ends(stored):
    expected = np.where(LINKS.toarray()[:, :, None] > 0, VALUES, -np.inf).max(axis=1)
    expected[np.isinf(expected)] = 0
    assert np.array_equal(extremes(np.maximum, LINKS, VALUES), expected)
    assert np.array_equal(whole(extremes(np.maximum, stored(LINKS), stored(VALUES))), expected)
    assert np.array_equal(extremes(np.maximum, LINKS[:9], stored(VALUES)), expected[:9])


def test_rows_sums_and_transposes(stored):
    links, values = stored(LINKS), stored(VALUES)
    assert np.array_equal(whole(transposed(links)), LINKS.T.toarray())
    assert np.array_equal((2 * values + 1)[[39, 0, 39]], 2 * VALUES[[39, 0, 39]] + 1)
    assert total(np.sum, values) == pytest.approx(VALUES.sum())
    ends = each(lambda own, at: with_values(own, at[own.indices]), links, near(links, values[:, 0]))
    assert np.array_equal(whole(ends), (LINKS.toarray() > 0) * VALUES[:, 0])


def test_a_long_chain_leaves_only_its_last_table(stored, tmp_path):
    links, values = stored(LINKS), stored(VALUES)
    gc.disable()
    try:
        for _ in range(10):
            values = kept(0.5 * times(links, values))
        # The layout, the links, their tiles if rows were sent, and the values.
        assert len(list(tmp_path.iterdir())) == 3 + (links.tiles is not None)
    finally:
        gc.enable()
