from math import log1p
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from hetnet.decide import FixedCut, RCut, SCut
from hetnet.decide.certainty import fit_certainty, measures
from hetnet.decide.certainty_measures import DDF, DDF_VARIANTS, UtilityRanking
from hetnet.evaluate import Outcome, measure
from hetnet.evaluate.error_reduction import ErrorReduction, Mistakes
from hetnet.graph import Class, Labels
from hetnet.models import load_model, make_model
from hetnet.review import Review
from hetnet.review.planner import Planner


def synthetic(count, seed, sharpness=3.0, noise=0.0, distort=lambda p: p):
    """Single labels drawn from the scores, and with `noise` from no score at all."""
    rng = np.random.default_rng(seed)
    chances = np.exp(sharpness * rng.normal(size=(count, 4)))
    chances /= chances.sum(axis=1, keepdims=True)
    y = (rng.random((count, 1)) > ((1 - noise) * chances + noise / 4).cumsum(axis=1)).sum(axis=1)
    scores = distort(chances) / distort(chances).sum(axis=1, keepdims=True)
    return Outcome(Labels.of(y), scores, scores == scores.max(axis=1, keepdims=True))


def single(outcome):
    return RCut(1).fit(outcome.scores, outcome.truth)


@pytest.mark.parametrize("variant", DDF_VARIANTS)
def test_ddf_follows_its_definition(variant):
    scores, thresholds, class_f1 = [0.9, 0.3, 0.1, 0.8], [0.5, 0.2, 0.4, np.inf], [1, 0.5, 0.25, 1]
    decider, ddf = SCut(), DDF(variant)
    decider.multilabel_, decider.thresholds_ = True, np.array(thresholds)
    ddf.class_f1_ = np.array(class_f1)
    evidence = {
        "S": scores[:3],
        "A": [log1p(0.4), log1p(0.1), log1p(0.3)],
        "R": [log1p(0.8), log1p(0.5), log1p(0.75)],
    }[variant[0]][: {"A": 3, "P": 2}[variant[1]]]
    expected = {
        "M": max(evidence),
        "A": np.mean(evidence),
        "W": np.dot(evidence, class_f1[: len(evidence)]),
    }[variant[2]]
    assert ddf.certainty(np.array([scores]), None, decider) == pytest.approx([expected])


def test_utility_gains_come_from_the_smoothed_table():
    truth = Labels.of([["a"], ["a"], [], ["a"], []])
    scores = np.array([[0.9], [0.8], [0.6], [0.4], [0.1]])
    utility = UtilityRanking().fit(Outcome(truth, scores, scores > 0.5), FixedCut(min_score=0.5))
    # Smoothed, there are 3 hits, 2 false positives and 2 false negatives.
    assert utility.gain_of_removing_ == pytest.approx([(6 / 8 - 6 / 10) / 2])
    assert utility.gain_of_adding_ == pytest.approx([(10 / 12 - 6 / 10) / 2])


@pytest.mark.parametrize("metric", ["micro", "macro"])
def test_curves_equal_correcting_one_by_one(metric):
    rng = np.random.default_rng(0)
    true, assigned = rng.random((2, 30, 5)) < 0.3
    true[:, 4] = False
    truth, certainty = Labels.of(true.astype(int)), rng.random(30)
    found = ErrorReduction.of(Outcome(truth, assigned * 1.0, assigned), certainty, metric)
    f1 = []
    for n in range(31):
        fixed = np.isin(np.arange(30), certainty.argsort()[:n])[:, None]
        f1.append(getattr(measure(truth, np.where(fixed, true, assigned)), f"{metric}_f1"))
    assert found.f1 == pytest.approx(f1)
    p = 1 - 1 / (0.2 * 30)
    ner = [(f1[n] - f1[0]) / (1 - f1[0]) - n / 30 for n in range(31)]
    stops = [p ** (n - 1) * (1 - p if n < 30 else 1) for n in range(1, 31)]
    assert found.ener(0.2) == pytest.approx(np.dot(stops, ner[1:]))


def test_a_constant_certainty_earns_nothing():
    assert ErrorReduction.of(synthetic(100, 0), np.ones(100)).ener() == pytest.approx(0)


@pytest.mark.parametrize("distort", [lambda p: p**0.2, lambda p: p**3])
def test_certainty_is_a_chance_whatever_the_scores_claim(distort):
    held_out, test = (synthetic(3000, seed, distort=distort) for seed in (0, 1))
    decider = single(held_out)
    fitted = fit_certainty(held_out, decider)
    assert len(fitted.ener) == 21 and fitted.ener[fitted.name] == max(fitted.ener.values())
    certainty = fitted.certainty(test.scores, test.assigned, decider)
    for rows in np.split(certainty.argsort(), 3):
        right = 1 - Mistakes.of(test).wrong[rows].mean()
        assert certainty[rows].mean() == pytest.approx(right, abs=0.06)


@pytest.mark.parametrize("y", [["a", "b"], ["a", "a"], [["a", "b"], []]])
def test_two_examples_are_enough(y):
    model = make_model("knn").fit(["a cat", "a dog"], y)
    certainty = model.classify(["cat", "zebra"]).certainty
    assert 0 <= certainty[0] <= 1 and certainty[1] == 0
    outcome = model.held_out_
    for one in measures().values():
        one.fit(outcome, model.decider_)
        assert np.isfinite(one.certainty(outcome.scores, outcome.assigned, model.decider_)).all()


def test_certainty_survives_a_model_file(task, model, saved):
    loaded = load_model(saved)
    X = loaded.training_.select(task.unlabelled.index)
    assert loaded.classify(X).certainty == pytest.approx(model.classify(task.unlabelled).certainty)


def planned(test):
    held_out = synthetic(3000, 0)
    decider = single(held_out)
    fitted = fit_certainty(held_out, decider)

    class Stated(SimpleNamespace):
        def __len__(self):
            return len(self.certainty)

    new, old = (
        Stated(
            certainty=fitted.certainty(o.scores, o.assigned, decider),
            classes=[Class(str(label)) for label in o.truth.classes],
            scores=sparse.csr_array(o.scores),
            assigned=sparse.csr_array(o.assigned),
            evidence=np.ones(len(o.scores), bool),
            model=SimpleNamespace(outcome=lambda: held_out, labels_=held_out.truth),
        )
        for o in (test, held_out)
    )
    return Planner(new, old), new.certainty


def test_the_forecast_holds_on_like_entities():
    test = synthetic(3000, 1)
    planner, certainty = planned(test)
    plan, true = planner.plan(), ErrorReduction.of(test, certainty).f1
    assert not plan.warnings
    for n in (0, 150, 300, 600):
        assert plan.low[n] < true[n] < plan.high[n]
        assert plan.micro_f1[n] == pytest.approx(true[n], abs=0.02)
    checks, fewest, most = plan.checks_for(0.95)
    assert fewest < checks < most
    assert plan.micro_f1[checks - 1] < 0.95 <= plan.micro_f1[checks]


def test_a_model_that_abstains_has_a_sound_forecast(task):
    model = make_model("knn").set_params(decide=FixedCut(min_score=0.9)).fit(task.X, task.labels)
    forecast = Review(model).plan().after(0)
    assert 0 <= forecast.low <= forecast.micro_f1 <= forecast.high <= 1
    assert forecast.micro_f1 == pytest.approx(model.held_out_.quality().micro_f1, abs=0.1)


def test_less_certain_entities_bring_a_warning():
    (warning,) = planned(synthetic(1000, 1, sharpness=2))[0].plan().warnings
    assert "differ from the labelled" in warning


def test_random_checks_correct_what_the_scores_hide():
    test = synthetic(3000, 1, noise=0.3)
    (planner, certainty), wrong = planned(test), Mistakes.of(test).wrong
    true = ErrorReduction.of(test, np.r_[-np.ones(150), certainty[150:]]).f1[150]
    assert planner.plan().micro_f1[0] - true > 0.12
    corrected = planner.plan({row: (1, wrong[row]) for row in range(150)})
    assert corrected.micro_f1[0] == pytest.approx(true, abs=0.05)
    assert "were wrong" in corrected.warnings[0]


def test_a_few_lucky_checks_do_not_end_a_review():
    planner, certainty = planned(
        synthetic(3000, 1, sharpness=1),
    )
    rows = np.argsort(certainty).tolist()
    before, few, many = (
        planner.plan(dict.fromkeys(rows[:count], (1, False))).micro_f1[0] for count in (0, 6, 60)
    )
    assert before < few < before + 0.2 < many - 0.2
