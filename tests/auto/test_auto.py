import pickle

import numpy as np
import pytest
from sklearn import config_context
from sklearn.model_selection import cross_val_score

from hetnet import (
    AutoClassifier,
    GraphBuilder,
    InputError,
    RepresentationAugmenter,
    ScoreAugmenter,
    load_model,
    save_model,
)


def fitted(task, **settings):
    return AutoClassifier(**settings).fit(task.X, task.labels)


def accuracy(model, task):
    return model.outcome(task.test, task.test_labels).quality().micro_f1


def test_finds_evidence_three_steps_away(papers, split):
    task = split(*papers(words=0, countries=1), 150)
    assert accuracy(fitted(task), task) > 0.95
    alone = {"without": ["eigenvectors", "diffusion"]}
    assert fitted(task, **alone).summary()[0].path == "author/affiliation/country"
    assert accuracy(fitted(task, max_depth=2, **alone), task) < 0.5


def test_links_that_say_nothing_do_no_harm(papers, split):
    task = split(*papers(600), 200)
    assert accuracy(fitted(task), task) > accuracy(fitted(task, max_depth=0), task) - 0.02


def test_links_that_join_unlike_entities():
    rng, builder = np.random.default_rng(0), GraphBuilder()
    pages = [builder.entity(f"p{i}", "paper") for i in range(300)]
    builder.features("words", pages, np.eye(3)[np.arange(300) % 3] + rng.normal(0, 1, (300, 3)))
    for i, page in enumerate(pages):
        for other in rng.integers(100, size=8) * 3 + (i + 1) % 3:
            builder.link(page, "next", pages[other])
    labels = [(f"p{i}", str(i % 3)) for i in range(300)]
    task = builder.build().task(labels=labels[:120], test=labels[120:])
    assert accuracy(fitted(task), task) > 0.9


def test_counts_tell_what_means_cannot():
    rng, builder, labels = np.random.default_rng(0), GraphBuilder(), []
    for i in range(160):
        labels.append((f"m{i}", str(i % 2)))
        for j in range(rng.integers(2, 5) + 5 * (i % 2)):
            atom = builder.entity(f"a{i}-{j}", "atom")
            builder.link(builder.entity(f"m{i}", "molecule"), "atom", atom)
    task = builder.build().task(labels=labels[:100], test=labels[100:])
    model = fitted(task, without=["eigenvectors", "diffusion"])
    assert accuracy(model, task) > 0.95
    assert "the number of the molecule's atoms, by kind" in [s.source for s in model.summary()]


def test_labels_of_other_types_are_evidence():
    builder = GraphBuilder()
    for i in range(60):
        paper, venue = builder.entity(f"p{i}", "paper"), builder.entity(f"v{i}", "venue")
        builder.link(paper, "venue", venue)
        for entity in [venue, paper][: 1 + (i < 40)]:
            builder.link(entity, "subject", builder.entity(f"c{i % 20}"))
    task = builder.build().task("paper", label="subject")
    assert fitted(task).predict(task.unlabelled).tolist() == [f"c{i}" for i in range(20)]


@pytest.mark.parametrize(("size", "draws"), [(45, 4), (900, 1)])
def test_shuffled_labels_give_a_chance_estimate(size, draws, papers, split):
    task = split(*papers(size + 3, venues=0.8, countries=0.8), size)
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(draws):
        outcomes.append(AutoClassifier().fit(task.X, rng.permutation(task.y)).outcome())
    assert np.mean([outcome.quality().micro_f1 for outcome in outcomes]) < 0.4
    assert np.mean([outcome.scores.max(axis=1).mean() for outcome in outcomes]) < 0.5


def test_many_rare_classes_on_noise_give_a_chance_estimate():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{w}" for w in rng.integers(400, size=8)) for _ in range(600)]
    model = AutoClassifier().fit(texts, rng.integers(150, size=600))
    assert model.outcome().quality().micro_f1 < 0.03


def test_probabilities_and_the_estimate_hold_on_new_data(papers, split):
    task = split(*papers(2100, words=0.3, venues=0.3), 600)
    model = fitted(task)
    confidence, reached = model.predict_proba(task.test).max(axis=1), accuracy(model, task)
    assert 0.6 < reached < 0.9
    assert confidence.mean() == pytest.approx(reached, abs=0.04)
    assert model.outcome().quality().micro_f1 == pytest.approx(reached, abs=0.05)


def test_a_saved_model_joins_new_papers_to_known_venues(papers, split, tmp_path):
    task = split(*papers(words=0, venues=1), 150)
    model = fitted(task)
    save_model(model, tmp_path / "model.hetnet")
    loaded = load_model(tmp_path / "model.hetnet")
    new, labels = papers(30, words=0, venues=1, seed=1, prefix="new")
    X = new.entities("paper")
    assert loaded.predict(X).tolist() == [labels[name] for name in X.ids]
    np.testing.assert_allclose(loaded.predict_proba(X), model.predict_proba(X), atol=1e-5)


def test_plain_text_is_judged_by_text_although_links_decided_training(papers, split):
    model = fitted(split(*papers(words=0.6, venues=1), 200))
    chances = model.predict_proba(["w1x0 w1x1 w1x2 w1x3 w1x4 w1x5", ""])
    assert chances[0, 1] > 0.9
    assert chances[1].max() < 0.6


@pytest.mark.parametrize("multilabel", [False, True])
def test_suggests_a_class_without_an_example(multilabel):
    builder = GraphBuilder("en")
    for name in ("optics", "botany", "glacier geology"):
        builder.text(builder.entity(name, "class"), "prefLabel", name)
    for i in range(40):
        paper = builder.entity(f"p{i}", "paper")
        builder.text(paper, "title", ["lenses and light", "roots and leaves"][i % 2] + f" n{i}")
        builder.link(paper, "subject", builder.entity(["optics", "botany"][i % 2]))
    builder.text(builder.entity("new", "paper"), "title", "The geology of glaciers")
    builder.text(builder.entity("plain", "paper"), "title", "light in lenses")
    task = builder.build().task("paper", label="subject", multilabel=multilabel)
    model = fitted(task)
    assert model.explain("new").label == "glacier geology"
    assert model.explain("plain").label == "optics"
    assert model.explain("new").sources[0].source == "the class's name in the text"

    # A single text takes a shorter way than a batch does.
    texts = ["glaciers", "", "botany of roots", "geology of glacier optics", "lensmakers"] * 30
    singly = np.vstack([model.class_scores([text]) for text in texts[:5]])
    assert singly == pytest.approx(model.class_scores(texts)[:5], abs=1e-5)


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["cats purr", "dogs bark"], ["a", "b"]),
        (["cats purr", "dogs bark", "dogs dig", "owls hoot"], ["a", "b", "b", "c"]),
        (["cats purr", "dogs bark", "cats and dogs"], [["a"], ["b"], ["a", "b"]]),
        ([f"word{i}" for i in range(40)], [f"c{i}" for i in range(40)]),
    ],
)
def test_learns_from_one_example_of_a_class(texts, labels):
    model = AutoClassifier().fit(texts, labels)
    assert model.predict_proba(texts[:2]).argmax(axis=1).tolist() == [0, 1]
    assert len(model.classify(texts)) == len(texts)


@pytest.mark.parametrize("texts", [["", "", ""], ["same", "same", "same"], ["the", "of", "!"]])
def test_without_evidence_the_commonest_class_wins(texts):
    model = AutoClassifier().fit(texts, ["a", "b", "b"])
    assert model.predict(["anything"]).tolist() == ["b"]
    assert len(model.classify(["anything"])) == 1


@pytest.mark.parametrize("size", [1, 40])
def test_one_class(size):
    model = AutoClassifier().fit([f"text {i}" for i in range(size)], ["a"] * size)
    assert model.predict_proba(["other"]).tolist() == [[1]]
    assert len(model.classify(["other"])) == 1


@pytest.mark.parametrize("limit", [{"max_work": 0}, {"max_memory": 0}])
def test_an_empty_budget_still_buys_one_source(limit, papers, split):
    task = split(*papers(venues=0.9), 150)
    model = fitted(task, **limit)
    assert [source.source for source in model.summary()] == ["the paper's own text"]
    assert accuracy(model, task) > 0.7


def test_one_seed_gives_one_model_and_it_pickles(multilabel_task):
    task = multilabel_task
    first, second = fitted(task), pickle.loads(pickle.dumps(fitted(task)))
    assert (first.predict_proba(task.unlabelled) == second.predict_proba(task.unlabelled)).all()
    assert (first.held_out_scores() == second.held_out_scores()).all()


def test_scikit_learn_cross_validates_it(task):
    assert cross_val_score(AutoClassifier(), task.X, task.y, cv=2).mean() > 0.7


def test_a_users_augmenters_take_effect(papers, split):
    class Oracle(RepresentationAugmenter):
        def transform(self, values, X):
            return np.eye(values.shape[1])[[int(name[1:]) % 3 for name in X.ids]]

    class ScoreOracle(ScoreAugmenter):
        def transform(self, values, X):
            return values + Oracle().transform(values, X)

    task = split(*papers(words=0), 150)
    assert accuracy(fitted(task, augment=[Oracle()]), task) > 0.9
    assert accuracy(fitted(task, max_depth=0), task) < 0.5
    assert accuracy(fitted(task, augment=[ScoreOracle()], max_depth=0), task) > 0.9


def test_embeddings_are_a_source(papers, split):
    from sklearn.preprocessing import FunctionTransformer

    task = split(*papers(words=0), 150)
    oracle = FunctionTransformer(lambda X: np.eye(3)[[int(name[1:]) % 3 for name in X.ids]])
    model = fitted(task, embeddings=oracle)
    assert accuracy(model, task) > 0.95
    assert "embedding" in model.summary()[0].source


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"without": ["path"]}, "paths"),
        ({"max_work": -1}, "max_work"),
        ({"max_depth": 1.5}, "max_depth"),
    ],
)
def test_bad_settings_are_named(settings, words, task):
    with pytest.raises(InputError, match=words):
        fitted(task, **settings)


@pytest.mark.parametrize("max_work", [None, 0.5])
def test_the_learners_for_many_labels_and_classes(max_work, papers, split):
    task = split(*papers(900, classes=130, words=0.5, venues=0.7), 650)
    with config_context(working_memory=4):
        model = fitted(task, max_work=max_work, max_depth=2)
        reached = accuracy(model, task)
    assert reached > 0.85
    assert model.outcome().quality().micro_f1 == pytest.approx(reached, abs=0.06)
