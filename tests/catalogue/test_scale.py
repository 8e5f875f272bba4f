"""Many classes and hubs."""

from contextlib import ExitStack

import numpy as np
import pytest
from sklearn import config_context

import hetnet
from hetnet.evaluate import score_tables
from hetnet.graph import Path

# Only a table with over twice as many classes as it keeps is abridged.
CLASSES = 130
TRAINING, SIZE = 4 * CLASSES, 6 * CLASSES
PARENTS = {str(label): f"group{label % 4}" for label in range(CLASSES)}
LEARNED = [
    {"type": name, "strength": "learned"}
    for name in ("class-dependency", "term-scores", "document-dependency", "class-profiles")
]
AUGMENTERS = [
    *LEARNED,
    {"type": "class-profiles", "first_pass": "rocchio"},
    {"type": "collection-scores", "by": "shelf", "source": "quality"},
    {"type": "field-weights", "weights": "learned"},
    {"type": "mixture", "augmenters": ["class-boost", "class-term-boost", "unchanged"]},
]
MODELS = {
    **{
        name: {"type": name}
        for name in ("naive-bayes", "relational", "name-matching", "boosting", "power-set")
    },
    **{
        name: {"type": name, "members": ["knn", "rocchio"]}
        for name in ("hybrid", "majority-vote", "weighted-vote", "dynamic-selection", "stacking")
    },
    **{
        name: {"type": "knn", "decide": name}
        for name in ("scut", "shared-cut", "rcut", "pcut", "proportional")
    },
    **{" ".join(map(str, a.values())): {"type": "knn", "augment": [a]} for a in AUGMENTERS},
    "costs": {
        "type": "knn",
        "decide": {"type": "minimum-cost", "costs": [[[0, 3], [1, 0]]] * CLASSES},
    },
    "delta-knn": {"type": "delta-knn", "ks": [5, 10]},
    "hierarchical": {
        "type": "hierarchical",
        "classifier": {"type": "knn", "decide": "pcut"},
        "hierarchy": PARENTS,
    },
    "preferential": {
        "type": "preferential",
        "classifier": "knn",
        "primary": {str(row): str(row % CLASSES) for row in range(SIZE)},
    },
}


def library():
    random, builder = np.random.default_rng(0), hetnet.GraphBuilder()
    sets = [
        {str(row % CLASSES), *map(str, random.integers(CLASSES, size=row % 2))}
        for row in range(SIZE)
    ]
    for row, own in enumerate(sets):
        book = builder.entity(str(row), "book")
        words = [*sorted(own) * 2, *map(str, random.integers(CLASSES, size=2))]
        builder.text(book, "title", " ".join(words))
        builder.link(book, "shelf", builder.entity(f"shelf{row % 10}"))
    return builder.build().entities("book"), sets


@pytest.fixture
def shrink(monkeypatch):
    """A function after which tables count as large, and no more than 500 rows may be dense."""

    def limit(cls, name):
        def limited(*arguments, **options):
            table = method(*arguments, **options)
            assert len(table) <= 500
            return table

        method = getattr(cls, name)
        monkeypatch.setattr(cls, name, limited)

    def apply():
        settings.enter_context(config_context(working_memory=1.5))
        limit(score_tables.TopScores, "__getitem__")
        limit(hetnet.Labels, "dense")
        limit(hetnet.Classifier, "as_probabilities")

    with ExitStack() as settings:
        yield apply


@pytest.mark.parametrize("name", MODELS)
def test_working_in_parts_gives_the_same_quality(name, shrink):
    X, sets = library()

    def qualities():
        model = hetnet.model_from(MODELS[name]).fit(X[:TRAINING], sets[:TRAINING])
        own, tested = model.outcome(), model.outcome(X[TRAINING:], sets[TRAINING:])
        assigned = model.classify(X[TRAINING:]).assigned
        # Boosting gives most classes of an entity nearly one score, which abridging averages.
        allowed = assigned.nnz // 50 if name == "boosting" else 0
        assert (assigned != score_tables.stored(tested.assigned)).nnz <= allowed
        found = [own.quality().micro_f1, tested.quality().micro_f1, *own.extra.values()]
        return type(own.scores), type(tested.scores), found

    *_, expected = qualities()
    shrink()
    assert qualities() == (
        score_tables.TopScores,
        score_tables.TopScores,
        pytest.approx(expected, abs=0.03),
    )


def test_folds_are_pooled_in_parts(shrink):
    model, (X, sets) = hetnet.make_model("knn"), library()
    expected = hetnet.cross_validate(model, X, sets, folds=2).quality().micro_f1
    shrink()
    pooled = hetnet.cross_validate(model, X, sets, folds=2)
    assert isinstance(pooled.scores, score_tables.TopScores)
    assert pooled.quality().micro_f1 == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("augment", [[], [hetnet.TermBoost()]], ids=["vectors", "augmented"])
def test_auto_learns_many_classes_from_dense_evidence(augment, monkeypatch):
    random, y, builder = np.random.default_rng(0), np.arange(780) % CLASSES, hetnet.GraphBuilder()
    items = [builder.entity(str(row), "item") for row in range(len(y))]
    builder.features(
        "x", items, random.normal(size=(CLASSES, 40))[y] + random.normal(size=(780, 40))
    )
    monkeypatch.setattr(score_tables.TopScores, "__array__", lambda *_, **__: pytest.fail("whole"))
    with config_context(working_memory=1.5):
        model = hetnet.AutoClassifier(augment=augment).fit(builder.build().entities("item"), y)
        outcome = model.outcome()
    assert isinstance(outcome.scores, score_tables.TopScores)
    assert outcome.quality().micro_f1 > 0.95
    assert model.summary()[0].source == "the item's own features"


def test_an_augmenter_from_elsewhere_is_fitted_on_an_array():
    class Centre(hetnet.ScoreAugmenter):
        def fit(self, values, X, y):
            self.mean_ = values.mean(axis=0)

        def transform(self, values, X):
            return values - self.mean_

    with config_context(working_memory=1.5):
        model = hetnet.ContentClassifier(hetnet.KNN(), augment=[Centre()]).fit(*library())
    assert model.augmenters_[0].mean_.shape == (CLASSES,)


def test_a_walk_through_a_hub_keeps_its_weight_in_a_fair_sample():
    builder = hetnet.GraphBuilder()
    for number in range(3000):
        venue = builder.entity("hub" if number < 2996 else "small")
        builder.link(builder.entity(f"p{number}", "paper"), "venue", venue)
    graph = builder.build()
    path, papers = Path.parse("venue/^venue", graph), graph.entities("paper").index
    in_hub, in_small = path.bounded_walk(graph, papers[[0, -1]], 500).toarray()[:, papers]
    assert np.count_nonzero(in_hub) == 500
    assert [in_hub.sum(), in_hub[:1500].sum()] == pytest.approx([1, 0.5], abs=0.01)
    assert in_small.tolist() == [0] * 2996 + [0.25] * 4
