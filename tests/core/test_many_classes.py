"""With many entities and many classes, no table of both is ever made whole."""

import numpy as np
import pytest
from sklearn import config_context

from hetnet import Labels, load_model, save_model
from hetnet.core.matrices import best_columns
from hetnet.evaluate.score_tables import KEPT, TopScores, columns, gather, some_rows
from hetnet.models import make_model

# Only a table with over twice as many classes as it keeps is abridged.
CLASSES = 140


@pytest.fixture
def small_limits(monkeypatch):
    def never(*_, **__):
        raise AssertionError("an abridged table was made whole")

    monkeypatch.setattr(TopScores, "__array__", never)
    with config_context(working_memory=8):
        yield


def corpus(multilabel, size=1200, seed=0):
    rng = np.random.default_rng(seed)
    sets = [rng.choice(CLASSES, 1 + multilabel * n % 2, replace=False) for n in range(size)]
    words = [[*found, *found, *rng.integers(CLASSES, size=3)] for found in sets]
    texts = [" ".join(f"w{word}x{rng.integers(2)}" for word in row) for row in words]
    return texts, Labels.from_sets([found.tolist() for found in sets], multilabel)


def test_the_best_columns_are_those_of_a_stable_sort():
    scores = np.random.default_rng(0).integers(30, size=(50, 200)).astype(float)
    assert (best_columns(scores, 9) == np.argsort(-scores, kind="stable")[:, :9]).all()


def test_an_abridged_table_keeps_the_best_scores_and_each_sum(small_limits):
    scores = np.random.default_rng(0).random((1200, CLASSES))
    scores[7] = 0
    odd = np.arange(1, 1200, 2)
    table = gather(scores.shape, [(odd, scores[odd]), (slice(0, 1200, 2), scores[::2])])
    read, best = table[:], best_columns(scores, KEPT)
    assert table.cells.nnz == 1200 * KEPT
    assert np.allclose(np.take_along_axis(read, best, 1), np.take_along_axis(scores, best, 1))
    assert np.allclose(read.sum(axis=1), scores.sum(axis=1))
    assert (np.column_stack(list(columns(table))) == read).all()
    assert (some_rows(table, odd)[:] == read[odd]).all()


@pytest.mark.parametrize(("name", "multilabel"), [("auto", False), ("auto", True), ("knn", False)])
def test_abridged_scores_give_the_same_quality(name, multilabel, request, tmp_path):
    test = corpus(multilabel, seed=1)
    whole = make_model(name).fit(*corpus(multilabel))
    expected = whole.outcome().quality(), whole.outcome(*test).quality()

    request.getfixturevalue("small_limits")
    save_model(make_model(name).fit(*corpus(multilabel)), tmp_path / "m.hetnet")
    model = load_model(tmp_path / "m.hetnet")
    for outcome, quality in zip((model.outcome(), model.outcome(*test)), expected, strict=True):
        assert isinstance(outcome.scores, TopScores) and isinstance(outcome.assigned, TopScores)
        found = outcome.quality()
        assert found.micro_f1 == pytest.approx(quality.micro_f1, abs=0.02)
        assert found.at_k == pytest.approx(quality.at_k, abs=0.02)
        assert found.break_even == pytest.approx(quality.break_even, abs=0.02)
    assert model.classify(test[0]).assigned.nnz == model.outcome(*test).assigned.cells.nnz
