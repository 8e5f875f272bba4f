"""Thresholds, costs and measures."""

import numpy as np
import pytest

from hetnet import ContentClassifier, InputError, Labels
from hetnet.decide import MinimumCost, PCut, ProportionalCut, RCut
from hetnet.evaluate import break_even, leave_one_out, paired_test, preferential_f1

SCORES = np.array([[0.9, 0.2], [0.8, 0.6], [0.7, 0.3], [0.1, 0.4]])
LABELS = Labels.of([["a"], ["b"], ["a"], []])


def test_pcut_shares_out_any_batch():
    assigned = PCut(x=1).fit(SCORES, LABELS).decide(np.r_[SCORES, SCORES / 10])
    assert [np.flatnonzero(column).tolist() for column in assigned.T] == [[0, 1, 2, 3], [1, 3]]


def test_pcut_tunes_its_factor():
    # From 1.25, a takes three entities and finds its second member; F1 goes from 4/6 to 6/7.
    assert PCut().fit(SCORES, LABELS).x_ == 1.25


def test_pcut_says_that_it_needs_a_batch(multilabel_task):
    task = multilabel_task
    model = ContentClassifier(decide=PCut()).fit(task.X, task.y)
    assert len(model.classify(task.unlabelled)) == len(task.unlabelled)
    with pytest.raises(InputError, match="was given one"):
        model.classify(task.unlabelled[[0]])


def test_proportional_thresholds_keep_the_sizes_of_the_classes():
    decider = ProportionalCut().fit(SCORES, LABELS)
    assert decider.thresholds_ == pytest.approx([0.75, 0.5])
    assert decider.decide(SCORES[[1]]).tolist() == [[True, True]]


def test_macro_f1_favours_the_rare_class_of_a_single_label_task():
    scores, labels = np.array([[0.9, 0.1]] * 8 + [[0.6, 0.4]]), Labels.of(["a"] * 8 + ["b"])
    assert RCut(1).fit(scores, labels).decide(scores).sum(axis=0).tolist() == [9, 0]
    assert RCut(1, metric="macro").fit(scores, labels).decide(scores).sum(axis=0).tolist() == [8, 1]


def test_break_even():
    # The best three scores hold one true label; a's best two hold one, and b's best is right.
    assert break_even(LABELS, SCORES) == pytest.approx({"micro": 2 / 3, "macro": 0.75})
    assert break_even(LABELS, np.ones((4, 2)))["micro"] == 3 / 8


def test_leave_one_out():
    splits = leave_one_out(LABELS)
    assert [(a.tolist(), b.tolist()) for a, b in splits][1] == ([0, 2, 3], [1])
    assert len(splits) == 4


def test_preferential_f1():
    truth, given = np.array([[2, 2, 2, 1, 1, 0, 0]]), np.array([[2, 1, 0, 1, 2, 1, 0]])
    assert list(preferential_f1(truth, given).values()) == pytest.approx(
        [0.25 * 0.5 + 0.5 * 2 / 3 + 0.25 * 2 / 3, 0.5, 2 / 3, 2 / 3]
    )


@pytest.mark.parametrize(("wins", "losses", "p"), [(8, 2, 112 / 1024), (20, 10, 0.0987), (0, 0, 1)])
def test_on_accuracy_the_paired_test_is_the_sign_test(wins, losses, p):
    truth = Labels.of(["a", "b"] * 20)
    first, second = truth.dense(), truth.dense()
    second[:wins] = ~second[:wins]
    first[wins : wins + losses] = ~first[wins : wins + losses]
    assert paired_test(truth, first, second)["micro"] == pytest.approx(p, abs=0.01)


THREE = Labels.of(["a", "b", "c"])
MATRIX = [[0, 1, 10], [1, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize(
    "costs",
    [
        MATRIX,
        {"a": {"c": 10}},
        {("a", "c"): 10},
        "predicted,true,cost\na,c,10\n",
        "\ufeffCost;True;Predicted\r\n10;c;a\r\n\r\n",
        "Costs for 2026\n\npredicted;true;cost\na;c;10,0\n",
        ",c,b,a\na,10,1,0\nb,1,0,1\nc,0,1,1\n",
    ],
)
def test_the_least_expected_cost_wins(costs, tmp_path):
    if isinstance(costs, str):
        (tmp_path / "costs.csv").write_text(costs, encoding="utf-8")
        costs = tmp_path / "costs.csv"
    # The expected costs of the first row are 1.3, 0.7 and 0.9.
    scores = np.array([[0.6, 0.3, 0.1], [0.9, 0.1, 0], [1, 0, 0]])
    decider = MinimumCost(costs).fit(scores, THREE)
    assigned = decider.decide(scores)
    assert assigned.argmax(axis=1).tolist() == [1, 0, 0]
    assert decider.measures(THREE, assigned) == {"mean_cost": 4}


@pytest.mark.parametrize(
    "costs",
    [{"b": {"false_negative": 3}}, {"b": [[0, 3], [1, 0]]}, [[[0, 1], [1, 0]], [[0, 3], [1, 0]]]],
)
def test_several_labels_have_costs_for_each_class(costs):
    decider = MinimumCost(costs).fit(SCORES, LABELS)
    assert decider.thresholds(SCORES).tolist() == [[0.5, 0.25]]
    assert decider.decide(SCORES).sum(axis=0).tolist() == [3, 3]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("predicted,true,cost\na,b,1\nd,a,2\n", "line 3: there is no class 'd'.*a, b, c"),
        ("predicted,true,cost\na,b,much\n", "line 2: the cost 'much' is not a number"),
        ("predicted,true,cost\na,b,1\na,b,2\n", "line 3.*twice"),
        ("predicted,true,cost\n", "no cost"),
        ("class,false_positive\na,2\n", "single-label"),
    ],
)
def test_wrong_costs_are_refused_before_training(text, words, tmp_path):
    (tmp_path / "costs.csv").write_text(text)
    model = ContentClassifier(decide=MinimumCost(tmp_path / "costs.csv"))
    with pytest.raises(InputError, match=f"costs.csv.*{words}"):
        model.fit(["x", "y", "z"], ["a", "b", "c"])
    assert not hasattr(model, "representation_")


@pytest.mark.parametrize("size", [2, 4])
def test_a_cost_matrix_of_the_wrong_size_names_the_classes(size):
    with pytest.raises(InputError, match=r"a, b, c need \(3, 3\)"):
        MinimumCost(np.ones((size, size))).fit(np.eye(3), THREE)
