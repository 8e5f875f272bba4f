"""The closed forms against plain refitting."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import ComplementNB
from sklearn.svm import LinearSVC

from hetnet import Labels
from hetnet.classify.auto import CalibratedCut
from hetnet.classify.auto.cells import Cells
from hetnet.classify.auto.inverse import solve_with_diagonal
from hetnet.classify.auto.predictors import inner_products
from hetnet.classify.auto.ridge import dual_ridge, gaussian_ridge, primal_ridge, ridge_in_parts
from hetnet.classify.auto.svm import support_vectors
from hetnet.classify.auto.tables import Sketch
from hetnet.classify.auto.votes import centroids, complement_bayes, label_votes


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def truth():
    return np.eye(3, dtype=np.float32)[np.arange(30) % 3]


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_ridge_equals_refitting_without_each_entity(form, rng, truth):
    rows = (rng.normal(size=(30, 5)) + 2 + truth @ rng.normal(size=(3, 5))).astype(np.float32)
    if form == "primal":
        fit = primal_ridge(rows, truth, (0.7,))
    else:
        fit = dual_ridge(rows, rows @ rows.T, truth, (0.7,))
    ridge = Ridge(0.7 * rows.var(axis=0).sum())
    whole = ridge.fit(rows, truth).predict(rows) - truth.mean(axis=0)
    np.testing.assert_allclose(fit.predictor.scores(rows), whole, atol=1e-4)
    for out in range(30):
        kept = np.arange(30) != out
        left = ridge.fit(rows[kept], truth[kept]).predict(rows[[out]])[0] - truth[kept].mean(axis=0)
        np.testing.assert_allclose(fit.held_out[out], left, atol=1e-4)


def test_ridge_in_parts_equals_the_whole(rng, truth, monkeypatch):
    rows = rng.normal(size=(30, 5)).astype(np.float32) + 2
    monkeypatch.setattr("hetnet.matrices._CELLS_AT_ONCE", 20)
    parts = ridge_in_parts(rows, Labels.of(truth.argmax(axis=1)))
    whole = primal_ridge(rows, truth, (2.5,))
    np.testing.assert_allclose(parts.held_out, whole.held_out, atol=1e-4)
    np.testing.assert_allclose(*(f.predictor.scores(rows) for f in (parts, whole)), atol=1e-4)


@pytest.mark.parametrize("learn", [dual_ridge, gaussian_ridge])
def test_rows_that_share_nothing_leave_no_trace_of_their_labels(learn):
    truth, rows = np.eye(2, dtype=np.float32)[np.arange(300) % 5 // 3], np.eye(300, dtype="f")
    assert not learn(rows, rows, truth).held_out.any()


def test_a_hub_that_all_share_leaves_no_trace_of_their_labels(truth):
    shares = sparse.csr_array((1 - np.eye(30, dtype=np.float32)) / 30)
    assert not label_votes(shares, sparse.csr_array(truth)).held_out.any()


def test_inner_products_of_mixed_columns(rng):
    rows = (rng.random((60, 200)) < np.linspace(0, 0.2, 200)).astype(np.float32)
    left, right = sparse.csr_array(rows[:25]), sparse.csr_array(rows)
    np.testing.assert_allclose(inner_products(left, right), rows[:25] @ rows.T)
    np.testing.assert_allclose(inner_products(right, right), rows @ rows.T)


def test_bayes_is_scikit_learns(rng, truth):
    rows = sparse.csr_array(rng.poisson(0.5, (30, 12)).astype(np.float32))
    fit = complement_bayes(rows, sparse.csr_array(truth), np.arange(30) % 5)
    theirs = ComplementNB(alpha=0.1).fit(rows, truth.argmax(axis=1)).predict_joint_log_proba(rows)
    difference = fit.predictor.scores(rows) - theirs
    np.testing.assert_allclose(difference.std(axis=1), 0, atol=1e-4)


def test_svm_held_out_scores_are_near_those_of_refitting(rng):
    labels = Labels.of(np.arange(80) % 2)
    rows = (rng.random((80, 150)) < 0.04 + 0.15 * np.kron(labels.dense(), np.arange(75) < 10)) / 3
    rows = sparse.csr_array(rows, dtype=np.float32)
    fit, truth = support_vectors(rows, labels.matrix, np.arange(80) % 5, 80, rng), labels.codes
    others = [np.arange(80) != out for out in range(80)]
    exact = [LinearSVC().fit(rows[k], truth[k]).decision_function(rows[~k])[0] for k in others]
    assert np.abs(fit.held_out[:, 1] - exact).mean() < 0.03
    assert np.abs(fit.predictor.scores(rows)[:, 1] - exact).mean() > 0.2


def test_svm_held_out_scores_do_not_flatter_the_members_of_a_small_class(rng):
    size, members = 1500, np.arange(10)
    words = rng.integers(600, size=(size, 5))
    words[members, 0] = rng.integers(8, size=10)
    rows = sparse.csr_array(np.eye(600, dtype=np.float32)[words].sum(axis=1) / 5**0.5)
    labels = Labels.of((np.arange(size) < 10).astype(int))
    fit, truth = support_vectors(rows, labels.matrix, np.arange(size) % 5, size, rng), labels.codes
    others = [np.arange(size) != out for out in members]
    exact = [LinearSVC().fit(rows[k], truth[k]).decision_function(rows[~k])[0] for k in others]
    assert np.mean(fit.held_out[members, 1] - exact) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("multilabel", [False, True])
def test_sampled_cells_estimate_the_whole_loss(multilabel, rng):
    labels = Labels.from_sets([[c] for c in np.arange(1000) % 200], multilabel)
    logits = rng.normal(-5, 1, labels.shape) + 4 * labels.dense()
    cells = Cells.of(labels, logits)
    spread = np.logaddexp(0, logits).sum() if multilabel else np.log(np.exp(logits).sum(1)).sum()
    whole = spread - logits[labels.dense()].sum()
    assert len(cells.columns) < 30
    assert cells.loss(cells.take(logits))[0] == pytest.approx(whole, rel=0.03)


def test_a_sketch_keeps_the_top_scores_and_the_class_means(rng):
    scores = rng.normal(size=(50, 300)).astype(np.float32)
    kept = Sketch(scores.shape, scores.__getitem__)[np.arange(50)]
    np.testing.assert_array_equal(np.sort(kept)[:, -20:], np.sort(scores)[:, -20:])
    np.testing.assert_allclose(kept.mean(axis=0), scores.mean(axis=0), atol=1e-5)


def test_centroids_leave_each_entity_out(rng, truth):
    rows, labels = sparse.csr_array(rng.random((30, 6), np.float32)), sparse.csr_array(truth)
    without_first = centroids(rows[1:], labels[1:]).predictor.scores(rows[:1])
    np.testing.assert_allclose(centroids(rows, labels).held_out[:1], without_first, atol=1e-4)


def test_a_rare_hard_class_gets_a_lower_threshold(rng):
    chances = np.c_[rng.random(2000) < 0.5, rng.random(2000) ** 30 * 0.6].astype(float)
    labels = Labels.of((rng.random(chances.shape) < chances).astype(int))
    common, rare = CalibratedCut().fit(chances, labels).thresholds_
    assert common == pytest.approx(0.49, abs=0.02)
    assert rare < 0.3


@pytest.mark.parametrize("size", [1, 128, 129, 411])
def test_solving_by_halves_gives_the_inverse(size):
    random = np.random.default_rng(size)
    rows, targets = random.random((size, 40), np.float32), random.random((size, 3), np.float32)
    kernel = rows @ rows.T + np.eye(size, dtype=np.float32)
    inverse = np.linalg.inv(kernel.astype(float))
    solution, diagonal = solve_with_diagonal(kernel, targets)
    assert solution == pytest.approx(inverse @ targets, abs=1e-3)
    assert diagonal == pytest.approx(inverse.diagonal(), abs=1e-4)
    kernel[-1, -1] = -1
    with pytest.raises(np.linalg.LinAlgError):
        solve_with_diagonal(kernel, targets)
