"""What every classifier promises. A model that gets a name is tested here at once."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import hetnet
from hetnet import classify
from hetnet.core.registry import name_of
from hetnet.models.catalog import MODELS

TOPICS = {
    "red": "ruby cherry brick rose",
    "green": "leaf lime grass moss",
    "blue": "sky sea ink jay",
}
KINDS = ("binary", "single", "multi")


def colours(rows=range(60), kind="single"):
    """Items whose words, name of their class and shelf all tell the class; 48 have labels."""
    builder = hetnet.GraphBuilder()
    names = list(TOPICS)[: 2 if kind == "binary" else 3]
    truth = {}
    for row in rows:
        item, own = builder.entity(f"item{row}", "item"), names[row % len(names)]
        truth[f"item{row}"] = [own, *["shiny"] * (kind == "multi" and row % 4 == 0)]
        words = [*np.roll(TOPICS[own].split(), row // 3)[:3], "thing", *truth[f"item{row}"]]
        builder.text(item, "title", " ".join(words))
        shelf = builder.entity(f"{own}-{row % 4 == 0}", "shelf", scope="shelf")
        builder.link(item, "shelf", shelf)
        for label in truth[f"item{row}"] if row < 48 else ():
            builder.link(item, "colour", builder.entity(label, "class", name=label))
    return builder.build(), truth


@pytest.fixture(scope="module", params=sorted(MODELS))
def name(request):
    return request.param


@pytest.fixture(scope="module", params=KINDS)
def fitted(request, name):
    graph, truth = colours(kind=request.param)
    task = graph.task("item", label="colour")
    return hetnet.make_model(name).fit(task.X, task.y), task, truth, request.param


def test_every_built_in_method_has_a_name_and_so_is_tested_here():
    exported = (getattr(classify, name) for name in classify.__all__)
    kinds = hetnet.Classifier | hetnet.Learner
    names = {name_of(cls) for cls in exported if isinstance(cls, type) and issubclass(cls, kinds)}
    assert names - {None, *MODELS} == {
        "content-classifier",
        "hierarchical",
        "preferential",
        "stack",
    }


def test_learns_an_easy_task(fitted):
    model, task, truth, _ = fitted
    predictions = model.classify(task.unlabelled)
    right = [truth[p.entity][0] in p.labels for p in predictions]
    assert len(right) == 12
    assert np.mean(right) >= 0.75
    assert model.held_out_.quality().micro_f1 >= 0.7


def test_outputs_agree_with_each_other(fitted):
    model, task, _, kind = fitted
    X = task.unlabelled
    scores, decisions, predictions = model.predict_proba(X), model.predict(X), model.classify(X)
    assert scores.shape == (len(X), len(model.classes_))
    assert ((scores >= 0) & (scores <= 1 + 1e-9)).all()
    assert np.isfinite(predictions.certainty).all()
    if kind == "multi":
        assert decisions.shape == scores.shape
        assert decisions.any(axis=1).all()
        expected = [set(model.classes_[row == 1]) for row in decisions]
    else:
        np.testing.assert_allclose(scores.sum(axis=1), 1)
        assert (decisions == model.classes_[scores.argmax(axis=1)]).all()
        expected = [{label} for label in decisions]
    assert [set(p.labels) for p in predictions] == expected


def test_one_seed_gives_one_result_whatever_the_batch(fitted):
    model, task, *_ = fitted
    again = clone(model).fit(task.X, task.y)
    expected = model.predict_proba(task.unlabelled)
    np.testing.assert_allclose(again.predict_proba(task.unlabelled), expected, atol=1e-9)
    np.testing.assert_allclose(model.predict_proba(task.unlabelled[[5]]), expected[[5]], atol=1e-5)
    assert len(model.classify(task.unlabelled[:0])) == 0


def test_a_saved_model_gives_the_same_results_and_joins_new_entities(fitted, tmp_path):
    model, task, _, kind = fitted
    hetnet.save_model(model, tmp_path / "m.hetnet")
    loaded = hetnet.load_model(tmp_path / "m.hetnet")
    before, after = (m.classify(task.unlabelled) for m in (model, loaded))
    assert [p.labels for p in before] == [p.labels for p in after]
    np.testing.assert_allclose(after.scores.toarray(), before.scores.toarray(), atol=1e-5)

    graph, truth = colours(range(100, 112), kind)
    right = [truth[p.entity][0] in p.labels for p in loaded.classify(graph.entities("item"))]
    assert np.mean(right) >= 0.75


def test_works_inside_scikit_learn(name):
    task = colours()[0].task("item", label="colour")
    model = hetnet.make_model(name)
    with pytest.raises(NotFittedError):
        model.predict(task.X)
    assert cross_val_score(model, task.X, task.y, cv=2, error_score="raise").mean() >= 0.7
    search = GridSearchCV(model, {"random_state": [1]}, cv=2, error_score="raise")
    assert search.fit(task.X, task.y).best_estimator_.random_state == 1


def test_shuffled_labels_give_an_estimate_near_chance(name):
    task = colours()[0].task("item", label="colour")
    shuffles = (np.random.default_rng(seed).permutation(task.y) for seed in range(4))
    models = (hetnet.make_model(name).fit(task.X, y) for y in shuffles)
    assert np.mean([model.held_out_.quality().micro_f1 for model in models]) < 0.48


@pytest.mark.parametrize("labels", [["a", "b"], ["a", "a"], [0, 0, 1], [{"a"}, {"a", "b"}, set()]])
def test_survives_the_smallest_inputs(name, labels):
    texts = ["some text", "more words", ""][: len(labels)]
    predictions = hetnet.make_model(name).fit(texts, labels).classify(["some words", "zzz", ""])
    assert np.isfinite(predictions.scores.data).all()
    assert not predictions[2].evidence
    assert predictions[2].suggestions[0].score > 0
