"""The closed forms against plain refitting."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.naive_bayes import ComplementNB
from sklearn.svm import LinearSVC

from hetnet import CalibratedCut, Labels
from hetnet.core.multiplying import product
from hetnet.learners import SVM, ComplementNaiveBayes, KernelRidge, LabelVotes, Ridge, Rocchio
from hetnet.learners.kernels import inner_products
from hetnet.learners.loss import SampledLoss


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def truth():
    return np.eye(3, dtype=np.float32)[np.arange(30) % 3]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("width", [5, 40], ids=["primal", "dual"])
def test_ridge_equals_refitting_without_each_entity(width, weighted, rng, truth):
    rows = rng.normal(size=(30, width)) + 2 + truth @ rng.normal(size=(3, width))
    weights = rng.integers(1, 5, 30) * 1.0 if weighted else np.ones(30)
    labels = Labels(sparse.csr_array(truth), np.arange(3), False, weights if weighted else None)
    learner = Ridge([0.7])
    held_out = learner.fit_held_out(rows, labels)
    variance = np.cov(rows.T, aweights=weights, ddof=0).trace()

    def margins(kept, out):
        ridge = linear_model.Ridge(0.7 * variance).fit(rows[kept], truth[kept], weights[kept])
        return ridge.predict(rows[out]) - np.average(truth[kept], 0, weights[kept])

    np.testing.assert_allclose(learner.margins(rows), margins(..., ...), atol=1e-4)
    for out in range(30):
        np.testing.assert_allclose(held_out[[out]], margins(np.arange(30) != out, [out]), atol=1e-4)


@pytest.mark.parametrize("learner", [Ridge(), KernelRidge()])
def test_rows_that_share_nothing_leave_no_trace_of_their_labels(learner):
    assert not learner.fit_held_out(np.eye(300), Labels.of(np.arange(300) % 5 // 3)).any()


def test_a_hub_that_all_share_leaves_no_trace_of_their_labels():
    reach = sparse.csr_array((1 - np.eye(30, dtype=np.float32)) / 30)
    assert not LabelVotes().fit_held_out(reach, Labels.of(np.arange(30) % 3)).any()


def test_inner_products_of_mixed_columns(rng):
    rows = (rng.random((60, 200)) < np.linspace(0, 0.2, 200)).astype(np.float32)
    left, right = sparse.csr_array(rows[:25]), sparse.csr_array(rows)
    np.testing.assert_allclose(inner_products(left, right), rows[:25] @ rows.T)
    np.testing.assert_allclose(inner_products(right, right), rows @ rows.T)


def test_bayes_is_scikit_learns(rng, truth):
    rows = sparse.csr_array(rng.poisson(0.5, (30, 12)).astype(np.float32))
    ours = ComplementNaiveBayes().fit(rows, Labels.of(truth.argmax(axis=1)))
    theirs = ComplementNB(alpha=0.1).fit(rows, truth.argmax(axis=1)).predict_joint_log_proba(rows)
    difference = ours.margins(rows) - theirs
    np.testing.assert_allclose(difference.std(axis=1), 0, atol=1e-4)


def test_svm_held_out_scores_are_near_those_of_refitting(rng):
    labels = Labels.of(np.arange(80) % 2)
    rows = (rng.random((80, 150)) < 0.04 + 0.15 * np.kron(labels.dense(), np.arange(75) < 10)) / 3
    rows = sparse.csr_array(rows, dtype=np.float32)
    svm, truth = SVM(rough=True), labels.codes
    held_out = svm.fit_held_out(rows, labels)
    others = [np.arange(80) != out for out in range(80)]
    exact = [LinearSVC().fit(rows[k], truth[k]).decision_function(rows[~k])[0] for k in others]
    assert np.abs(held_out[:, 1] - exact).mean() < 0.03
    assert np.abs(svm.margins(rows)[:, 1] - exact).mean() > 0.2


def test_svm_held_out_scores_do_not_flatter_the_members_of_a_small_class(rng):
    size, members = 1500, np.arange(10)
    words = rng.integers(600, size=(size, 5))
    words[members, 0] = rng.integers(8, size=10)
    rows = sparse.csr_array(np.eye(600, dtype=np.float32)[words].sum(axis=1) / 5**0.5)
    labels = Labels.of((np.arange(size) < 10).astype(int))
    held_out, truth = SVM(rough=True).fit_held_out(rows, labels), labels.codes
    others = [np.arange(size) != out for out in members]
    exact = [LinearSVC().fit(rows[k], truth[k]).decision_function(rows[~k])[0] for k in others]
    assert np.mean(held_out[members, 1] - exact) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("multilabel", [False, True])
def test_sampled_cells_estimate_the_whole_loss(multilabel, rng):
    labels = Labels.from_sets([[c] for c in np.arange(1000) % 200], multilabel)
    logits = rng.normal(-5, 1, labels.shape) + 4 * labels.dense()
    cells = SampledLoss.of(labels, logits)
    spread = np.logaddexp(0, logits).sum() if multilabel else np.log(np.exp(logits).sum(1)).sum()
    whole = spread - logits[labels.dense()].sum()
    assert len(cells.columns) < 30
    assert cells(cells.take(logits))[0] == pytest.approx(whole, rel=0.03)


def test_centroids_leave_each_entity_out(rng):
    rows, labels = sparse.csr_array(rng.random((30, 6))), Labels.of(np.arange(30) % 3)
    without_first = Rocchio(1, 0).fit(rows[1:], labels[1:]).scores(rows[:1])
    np.testing.assert_allclose(
        Rocchio(1, 0).fit_held_out(rows, labels)[:1], without_first, atol=1e-4
    )


def test_a_rare_hard_class_gets_a_lower_threshold(rng):
    chances = np.c_[rng.random(2000) < 0.5, rng.random(2000) ** 30 * 0.6].astype(float)
    labels = Labels.of((rng.random(chances.shape) < chances).astype(int))
    common, rare = CalibratedCut().fit(chances, labels).thresholds_
    assert common == pytest.approx(0.49, abs=0.02)
    assert rare < 0.3


@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.parametrize("kind", [np.float32, np.float64, np.int64])
@pytest.mark.parametrize("width", [1, 19, 40])
def test_a_large_product(threads, kind, width, monkeypatch):
    """With empty rows, a hub, and cells that repeat or are out of order."""
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    rng = np.random.default_rng(0)
    bounds = np.r_[0, 0, 300_000, np.sort(rng.integers(300_000, 10**6, 9000)), 10**6, 10**6]
    cells = rng.integers(5, size=10**6).astype(kind), rng.integers(5000, size=10**6), bounds
    matrix = sparse.csr_array(cells, (len(bounds) - 1, 5000))
    values = rng.integers(3, size=(width, 5000)).astype(kind).T
    assert np.array_equal(product(matrix, values), matrix @ values)


def test_a_product_of_a_full_matrix_whose_cells_are_out_of_order():
    rng = np.random.default_rng(0)
    cells = rng.random(10**6), np.tile(rng.permutation(1000), 1000), np.arange(1001) * 1000
    matrix, values = sparse.csr_array(cells), rng.random((1000, 4))
    assert np.allclose(product(matrix, values), matrix.toarray() @ values)


def test_a_product_with_a_large_sparse_table():
    rng = np.random.default_rng(0)
    table = sparse.random_array((60_000, 2000), density=0.01, format="csr", rng=rng)
    links = sparse.random_array((3000, 60_000), density=5e-4, format="csr", rng=rng)
    assert (product(links, table) != links @ table).nnz == 0
    assert product(links[:0], table).shape == (0, 2000)


def test_margins_of_a_large_batch_from_sparse_weights():
    rng = np.random.default_rng(0)
    rows = sparse.random_array((4000, 90_000), density=2e-4, format="csr", rng=rng)
    learner = ComplementNaiveBayes()
    for classes in (20, 12):
        learner.fit(rows[:2000], Labels.of(rng.integers(classes, size=2000)))
        assert sparse.issparse(learner.weights_)
        in_parts = [learner.margins(rows[start : start + 1000]) for start in range(0, 4000, 1000)]
        np.testing.assert_allclose(learner.margins(rows), np.vstack(in_parts), atol=1e-5)
