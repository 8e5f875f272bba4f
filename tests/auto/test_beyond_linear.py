"""Trees, label propagation and self-training, each on a task that needs it."""

import builtins
import json

import numpy as np
import pytest
from scipy import sparse

from hetnet import (
    AutoClassifier,
    BoostedTrees,
    Entities,
    EvidenceSource,
    GraphBuilder,
    InputError,
    IterativeLabels,
    Labels,
    SelfTraining,
    Stack,
    features as views,
    load,
    load_model,
    save_model,
)
from hetnet.classify.auto.screening import split_chance


def nodes(size, edges=None, features=None):
    builder = GraphBuilder()
    index = np.array([builder.entity(f"n{n}", "node") for n in range(size)])
    if edges is not None:
        builder.links(index[edges[0]], "link", index[edges[1]])
    if features is not None:
        builder.features("given", index, features)
    return builder.build().entities("node")


def accuracy(X, y, labelled, **settings):
    model = AutoClassifier(**settings).fit(X[labelled], y[labelled])
    return model.score(X[~labelled], y[~labelled])


def has_trees(model):
    return any(isinstance(source.learner, BoostedTrees) for source in model.sources_)


def counting(size=1200):
    """A ring in which each node knows how many of the four around it are marked, and no more."""
    y, at = (np.random.default_rng(0).random(size) < 0.35).astype(int), np.arange(size)
    counts = sum(np.roll(y, shift) for shift in (-2, -1, 1, 2))
    edges = np.r_[at, at], np.r_[at + 1, at + 2] % size
    return edges, np.eye(5)[counts], y


@pytest.fixture(scope="module")
def ring():
    edges, features, y = counting()
    X, labelled = nodes(len(y), edges, features), np.random.default_rng(1).random(len(y)) < 0.6
    return X, y, labelled, AutoClassifier().fit(X[labelled], y[labelled])


def test_guesses_about_neighbours_settle_what_one_look_cannot(ring):
    X, y, labelled, model = ring
    found = model.score(X[~labelled], y[~labelled])
    assert found > 0.95 > 0.88 > accuracy(X, y, labelled, without=["trees"])
    assert model.outcome().quality().micro_f1 == pytest.approx(found, abs=0.06)


def test_trees_are_explained_exactly_and_in_words(ring):
    X, _, labelled, model = ring
    entity = X[~labelled][[5]]
    found = json.loads(model.explain(entity).to_json(500))
    total = found["baseline"] + sum(source["contribution"] for source in found["sources"])
    best = model.predict_proba(entity).max()
    assert np.exp(total - found["normaliser"]) == pytest.approx(best, rel=1e-4)
    trees = found["sources"][0]
    parts = trees["offset"] + sum(term["contribution"] for term in trees["terms"])
    assert parts == pytest.approx(trees["contribution"], abs=1e-4)
    assert "an earlier guess of 1" in [term["name"] for term in trees["terms"]]


def test_a_saved_model_scores_alike_and_takes_new_linked_entities(ring, tmp_path):
    X, _, labelled, model = ring
    save_model(model, tmp_path / "m.hetnet")
    loaded = load_model(tmp_path / "m.hetnet")
    assert np.allclose(loaded.predict_proba(X), model.predict_proba(X), atol=1e-6)
    # A twin of a node, linked to the same neighbours, comes in a file of its own.
    builder, twin = GraphBuilder(), int(np.flatnonzero(~labelled)[10])
    new = builder.entity("new", "node")
    for shift in (-2, -1, 1, 2):
        builder.link(new, "link", builder.entity(f"n{twin + shift}"))
    builder.features("given", [new], counting()[1][[twin]])
    chances = loaded.predict_proba(builder.build().entities(ids=["new"]))
    assert chances.sum() == pytest.approx(1) and not np.allclose(chances, model.labels_.prior)


def crossed(size):
    """Two columns decide together, and neither says anything alone."""
    features = np.random.default_rng(0).normal(size=(size, 12))
    return features, ((features[:, 0] > 0) ^ (features[:, 1] > 0)).astype(int)


def test_a_table_whose_columns_only_count_together():
    features, y = crossed(900)
    X, labelled = nodes(900, features=features), np.arange(900) < 700
    assert accuracy(X, y, labelled, without=["gaussian"]) > 0.93
    assert accuracy(X, y, labelled, without=["gaussian", "trees"]) < 0.65


def test_trees_take_several_labels_and_any_number_of_jobs():
    features, y = crossed(620)
    y ^= np.arange(620) % 8 == 0
    X, sets = nodes(620, features=features[:, :3]), np.c_[y, 1 + 0 * y]
    one, two = (
        AutoClassifier(n_jobs=n, without=["gaussian"]).fit(X[:520], sets[:520]) for n in (1, 2)
    )
    assert has_trees(one) and (one.predict(X[520:]) == sets[520:]).mean() > 0.88
    assert np.array_equal(one.predict_proba(X), two.predict_proba(X))


def test_a_missing_number_is_evidence():
    builder, rng = GraphBuilder(), np.random.default_rng(0)
    y = rng.integers(2, size=400)
    for n, missing in enumerate(y):
        row = builder.entity(f"r{n}", "row")
        builder.attribute(row, "height", float(rng.normal()))
        if not missing:
            builder.attribute(row, "weight", float(rng.normal()))
    ranks = views.Ranks(missing=-1).fit_transform(X := builder.build().entities("row"))
    assert np.array_equal(ranks[:, 1] == -1, y)
    assert accuracy(X, y, np.arange(400) < 300) == 1


def test_a_date_is_more_than_its_year(tmp_path):
    days = np.datetime64("2021-01-01") + np.random.default_rng(0).integers(700, size=400)
    late = ~np.is_busday(days) | (days > np.datetime64("2022-08-15"))
    rows = (f"o{n},{day},{'yes' if late[n] else 'no'}" for n, day in enumerate(days))
    (tmp_path / "orders.csv").write_text("\n".join(["id,placed,late", *rows]))
    task = load(tmp_path / "orders.csv").task(label="late")
    model = AutoClassifier().fit(task.X[:280], task.labels[:280])
    assert model.score(task.X[280:], task.y[280:]) > 0.97
    weekend = 280 + np.flatnonzero(~np.is_busday(days[280:]))[:1]
    assert model.explain(task.X[weekend]).terms[0].name == "the weekday of placed"


def test_no_trees_are_grown_where_linear_sources_do(papers, split):
    task = split(*papers(400, words=0.5, venues=0.5), 300)
    assert not has_trees(AutoClassifier().fit(task.X, task.labels))


def test_the_test_for_splits_keeps_its_level():
    rng = np.random.default_rng(0)
    rows = np.c_[rng.normal(size=(400, 20)), rng.random((400, 10)) < 0.2]
    noise = [np.eye(3)[rng.choice(3, 400, p=[0.7, 0.2, 0.1])] for _ in range(60)]
    assert np.mean([split_chance(rows, targets) < 0.03 for targets in noise]) <= 0.1
    assert split_chance(rows, np.eye(2)[(abs(rows[:, 3]) > 1).astype(int)]) < 1e-6


@pytest.mark.parametrize(
    "source",
    [
        EvidenceSource(IterativeLabels(["link|^link", "link/^link"]), BoostedTrees(40)),
        EvidenceSource(views.LabelPropagation(), BoostedTrees(40)),
    ],
    ids=["iterative", "propagation"],
)
def test_an_entitys_own_label_never_comes_back_to_it(source):
    """Around a few hubs, a share of labels that includes one's own gives it away to trees."""
    rng, found = np.random.default_rng(0), []
    X = nodes(420, (np.arange(400), 400 + np.arange(400) % 20))[:400]
    for _ in range(3):
        y = rng.permutation(400) % 2
        held_out = source.fit_held_out(X, Labels.of(y), "margins")
        found.append(np.mean(np.asarray(held_out).argmax(axis=1) == y))
    assert np.mean(found) < 0.55


def test_labels_reach_far_along_bare_links():
    """Forty chains of 25, each of one class and with a label at one end and in the middle."""
    at = np.arange(1000)
    inner = at[at % 25 < 24]
    X, y, labelled = nodes(1000, (inner, inner + 1)), at // 25 % 4, np.isin(at % 25, (0, 12))
    settings = {"without": ["eigenvectors"]}
    assert accuracy(X, y, labelled, **settings) > 0.95
    assert accuracy(X, y, labelled, without=["eigenvectors", "propagation"]) < 0.8
    why = AutoClassifier(**settings).fit(X[labelled], y[labelled]).explain("n32")
    assert why.sources[0].source == "the labels of entities near and far"
    assert {item.id for item in why.neighbours[:2]} == {"n25", "n37"}


def test_unlabelled_texts_help_a_few_labels():
    rng, y = np.random.default_rng(0), np.arange(900) % 3
    texts = [
        " ".join(
            f"w{own if rng.random() < 0.4 else 'x'}{'abcdefghij'[n % 10]}{n // 10}" for n in drawn
        )
        for own, drawn in zip(y, rng.integers(60, size=(900, 14)), strict=True)
    ]
    X, topics = (
        Entities.from_texts(texts, "en"),
        views.Topics(views.Representation(statistics="graph"), 60),
    )
    scores = []
    for rounds in (0, 5):
        source = EvidenceSource(views.UnitLength(topics), SelfTraining(rounds))
        scores.append(Stack([source]).fit(X[:24], y[:24]).score(X[24:], y[24:]))
    assert scores[1] > scores[0] + 0.03


def test_trees_read_sparse_vectors_and_weights():
    rows = sparse.csr_array(np.tile([[1.0, 0], [1, 0], [0, 1]], (40, 1)))
    labels = Labels.of(["a", "b", "b"] * 40)
    heavy = Labels(labels.matrix, labels.classes, False, np.tile([9.0, 1, 1], 40))
    plain, weighted = (
        BoostedTrees(60).fit(rows, y).scores(rows[:1])[0, 0] for y in (labels, heavy)
    )
    assert plain == pytest.approx(0.5, abs=0.06) and weighted == pytest.approx(0.9, abs=0.06)


def test_without_openmp_the_default_says_so_and_goes_on(monkeypatch, caplog):
    def refusing(name, *more, importer=builtins.__import__):
        if name == "lightgbm":
            raise OSError("libomp.dylib was not found")
        return importer(name, *more)

    monkeypatch.setattr(builtins, "__import__", refusing)
    features, y = crossed(300)
    model = AutoClassifier().fit(nodes(300, features=features), y)
    assert not has_trees(model) and "brew install libomp" in caplog.text
    with pytest.raises(InputError, match="OpenMP"):
        BoostedTrees().check()
