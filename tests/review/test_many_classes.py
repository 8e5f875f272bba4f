"""Reviews and reports never make a table of entities by classes whole."""

import numpy as np
import pytest
from sklearn import config_context

from hetnet.evaluate import score_tables
from hetnet.evaluate.near_misses import measure_near_misses
from hetnet.graph import Entities, Labels
from hetnet.models import make_model, model_from
from hetnet.review import Review, compare_certainty, compare_predictors, report_html
from hetnet.review.doubts import doubtful_rows

CLASSES, SIZE = 140, 500


def figures(multilabel):
    rng = np.random.default_rng(0)
    sets = [rng.choice(CLASSES, 1 + multilabel * n % 2, replace=False) for n in range(SIZE + 100)]
    words = [[*found, *found, *rng.integers(CLASSES, size=3)] for found in sets]
    X = Entities.from_texts(" ".join(f"w{w}x{rng.integers(2)}" for w in row) for row in words)
    labels = Labels.from_sets([found.tolist() for found in sets[:SIZE]], multilabel)
    model = make_model("knn").fit(X[:SIZE], labels)
    review, outcome = Review(model), model.held_out_
    assert f"{outcome.quality().micro_f1:.1%}" in report_html(model)
    chooser = model_from({"type": "best-per-entity", "members": ["knn", "rocchio"]})
    chooser.fit(X[:SIZE], labels)
    return type(outcome.scores), [
        review.progress().expected.micro_f1,
        review.item("0").certainty,
        len(doubtful_rows(model)) / SIZE,
        compare_certainty(model, outcome)["DDF SPA"]["micro 0.1"],
        compare_predictors(model, outcome, X[:SIZE])["TDP FRS"].pearson,
        measure_near_misses(outcome, np.eye(len(labels.classes))).micro_es,
        chooser.held_out_.quality().micro_f1,
    ]


@pytest.mark.parametrize("multilabel", [False, True])
def test_abridged_scores_give_the_same_figures(multilabel, monkeypatch):
    kind, expected = figures(multilabel)
    assert kind is np.ndarray
    monkeypatch.setattr(
        score_tables.TopScores, "__array__", lambda *_, **__: pytest.fail("made whole")
    )
    with config_context(working_memory=3):
        kind, found = figures(multilabel)
    assert kind is score_tables.TopScores
    assert found == pytest.approx(expected, abs=0.03)
