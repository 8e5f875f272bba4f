"""Users' own parts in the stack and in the default."""

import gc
import pickle
import weakref
from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import hetnet
from hetnet import (
    KNN,
    AutoClassifier,
    ContentClassifier,
    EvidenceSource,
    HybridClassifier,
    RelationalClassifier,
    Stack,
    features as views,
)
from hetnet.learners import SVM, Ridge
from hetnet.models.catalog import MODELS

FITS = Counter()


def hints(X, right=0.9):
    """The class that an id tells, mostly."""
    numbers = np.array([int(name[1:]) for name in X.ids])
    return np.eye(3)[(numbers + (numbers * 0.618 % 1 > right)) % 3]


@hetnet.register("test-hint-view")
class HintView(hetnet.View):
    def transform(self, X):
        return hints(X)

    def get_feature_names_out(self):
        return ["first", "second", "third"]


@hetnet.register("test-hint-classifier")
class HintClassifier(hetnet.Classifier):
    def __init__(self, augment=(), decide=None, random_state=0):
        self.augment, self.decide, self.random_state = augment, decide, random_state

    def _fit(self, X, labels):
        FITS["classifier"] += 1
        self.table_ = hints(X).T @ labels.dense() + 1

    def _scores(self, X):
        return hints(X) @ self.table_


@hetnet.register("test-memory")
class Memory(hetnet.View):
    """Shows each training entity its own label."""

    def fit(self, X, y):
        self.labels_ = dict(zip(X.ids, y.dense() * 1.0, strict=True))
        self.width_ = y.shape[1]

    def transform(self, X):
        return np.array([self.labels_.get(id, np.zeros(self.width_)) for id in X.ids])


@hetnet.register("test-term-factors")
class TermFactors(hetnet.RepresentationAugmenter):
    def __init__(self, start="", factor=0.0):
        self.start, self.factor = start, factor

    def fit(self, values, X, y):
        chosen = [term.startswith(self.start) for term in self.context_.columns]
        self.factors_ = np.where(chosen, self.factor, 1.0)

    def transform(self, values, X):
        return values @ sparse.diags_array(self.factors_)


class OneClassTerms(hetnet.RepresentationAugmenter):
    """Keeps the terms that only one class uses: on noise, a sure way to fool leave-one-out."""

    def fit(self, values, X, y):
        self.kept_ = np.count_nonzero((values.T @ y.matrix).toarray(), axis=1) == 1

    def transform(self, values, X):
        return values @ sparse.diags_array(self.kept_ * 1.0)


@hetnet.register("test-power")
class Power(hetnet.ScoreAugmenter):
    def __init__(self, power=1.0):
        self.power = power

    def transform(self, values, X):
        return values**self.power


class TwinScores(hetnet.ScoreAugmenter):
    """Takes the scores of the paper's twin, without `apart`."""

    def transform(self, values, X):
        return self.context_.values(X.select(X.graph.relation("twin").matrix[X.index].indices))


def accuracy(model, task):
    return model.outcome(task.test, task.test_labels).quality().micro_f1


@pytest.fixture(scope="module")
def noise(papers, split):
    return split(*papers(500, words=0), 200)


def test_the_classic_classifiers_and_the_default_are_stacks(task):
    for name in ("auto", "svm", "relational", "hybrid", "stacking", "name-matching"):
        assert isinstance(hetnet.make_model(name), Stack)
    source = EvidenceSource(hetnet.Representation(), KNN(5))
    built = Stack([source], hetnet.WeightedSum("equal", "none")).fit(task.X, task.y)
    preset = ContentClassifier(KNN(5)).fit(task.X, task.y)
    assert built.class_scores(task.unlabelled) == pytest.approx(
        preset.class_scores(task.unlabelled)
    )


@pytest.mark.parametrize(
    "mine",
    [HintView(), HintClassifier(), EvidenceSource(HintView(), LogisticRegression())],
    ids=["view", "classifier", "source"],
)
def test_the_default_weighs_explains_and_stores_a_users_source(mine, noise, tmp_path):
    model = AutoClassifier(["auto", ("mine", mine)]).fit(noise.X, noise.y)
    assert accuracy(model, noise) > 0.85
    assert model.outcome().quality().micro_f1 == pytest.approx(accuracy(model, noise), abs=0.06)
    assert model.summary()[0].source == "mine" and model.summary()[0].share > 0.7
    why = model.explain(noise.test[[0]])
    assert why.sources[0].source == "mine"
    assert np.exp(why.total - why.normaliser) == pytest.approx(why.score, abs=1e-4)
    hetnet.save_model(model, tmp_path / "m.hetnet")
    loaded = hetnet.load_model(tmp_path / "m.hetnet")
    assert loaded.predict_proba(noise.test) == pytest.approx(model.predict_proba(noise.test))


def test_a_source_that_only_remembers_labels_gets_no_weight(noise):
    model = AutoClassifier(["auto", ("memory", Memory())]).fit(noise.X, noise.y)
    assert {share.source: share.share for share in model.summary()}["memory"] == 0
    assert model.outcome().quality().micro_f1 < 0.42


def test_scikit_learn_parts_are_sources(task):
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    for source in (pipeline, LogisticRegression(), EvidenceSource(TfidfVectorizer(), Ridge())):
        assert Stack([source]).fit(task.X, task.y).outcome().quality().micro_f1 > 0.6
    with pytest.raises(hetnet.InputError, match="no source of evidence"):
        AutoClassifier(["auto", "knn"]).fit(task.X, task.y)


def test_a_term_augmenter_acts_on_the_defaults_own_views(papers, split):
    task = split(*papers(words=0.8), 150)
    plain, same, blind = (
        AutoClassifier(augment=augment, without=["letters"]).fit(task.X, task.y)
        for augment in ([], [TermFactors("w", 1)], [TermFactors("w", 0)])
    )
    assert accuracy(plain, task) > 0.95 and accuracy(blind, task) < 0.45
    assert same.predict_proba(task.test) == pytest.approx(plain.predict_proba(task.test), abs=1e-3)


@pytest.mark.parametrize("size", [200, 600])
def test_shuffled_labels_give_chance_with_an_augmenter_that_learns_them(size):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{w}" for w in rng.integers(3 * size, size=9)) for _ in range(size)]
    model = AutoClassifier(augment=[OneClassTerms()]).fit(texts, rng.integers(3, size=size))
    assert model.outcome().quality().micro_f1 < 0.42


@pytest.mark.parametrize(
    "make", [lambda a: AutoClassifier(["auto", HintClassifier()], augment=a), HintClassifier]
)
def test_a_score_augmenter_costs_no_training(make, noise):
    def fits(augment):
        FITS.clear()
        model = make(augment).fit(noise.X, noise.y)
        first, scores = FITS.total(), model.classify(noise.test).scores.toarray()
        return first, FITS.total(), scores.round(6).tolist()

    assert fits([Power(1)]) == fits([])
    assert fits([hetnet.CollectionScores("venue")])[1] == fits([])[1]


@pytest.mark.parametrize("power", [0.2, 4])
@pytest.mark.parametrize("several", [False, True])
def test_augmented_scores_are_calibrated_again(power, several, papers, split):
    task = split(*papers(1800, words=0.3), 600)
    y = [[label] for label in task.y] if several else task.y
    plain, augmented = (
        AutoClassifier(max_depth=0, augment=augment).fit(task.X, y).predict_proba(task.test)
        for augment in ([], [Power(power)])
    )
    assert np.abs(augmented - plain).mean() < 0.03 < np.abs(plain**power - plain).mean() / 4


def test_reading_a_neighbours_score_does_not_return_an_entitys_own_label():
    builder, labels = hetnet.GraphBuilder(), np.random.default_rng(0).integers(3, size=200)
    for number in range(200):
        builder.link(
            builder.entity(f"p{number}", "paper"), "twin", builder.entity(f"p{number ^ 1}")
        )
    task = builder.build().task("paper", labels={f"p{n}": f"c{c}" for n, c in enumerate(labels)})
    model = RelationalClassifier("twin", augment=[TwinScores()]).fit(task.X, task.y)
    assert model.outcome().quality().micro_f1 < 0.45


def test_any_number_of_jobs_gives_one_result(papers, split):
    task = split(*papers(700, classes=12, venues=0.5), 600)
    sources = ["auto", ContentClassifier(SVM()), EvidenceSource(views.Spectrum(8))]
    one, many = (AutoClassifier(sources, n_jobs=n).fit(task.X, task.y) for n in (1, 3))
    assert (one.predict_proba(task.test) == many.predict_proba(task.test)).all()
    assert (one.held_out_scores() == many.held_out_scores()).all()


@pytest.mark.parametrize(
    "model", [AutoClassifier(augment=[Power(2)]), HybridClassifier(), ContentClassifier()], ids=repr
)
def test_classifying_leaves_the_model_as_it_was(model, multilabel_task):
    task = multilabel_task
    names, stored = set(vars(model.fit(task.X, task.y))), len(pickle.dumps(model))
    model.classify(task.unlabelled)
    model.classify(["a new text"])
    assert set(vars(model)) == names
    assert len(pickle.dumps(model)) == pytest.approx(stored, rel=0.01)


def test_a_graph_holds_nothing_of_a_model(papers, split):
    task, new = split(*papers(), 150), papers(20, seed=1, prefix="n")[0].entities("paper")

    def use(seed):
        model = AutoClassifier(random_state=seed).fit(task.X, task.y)
        model.classify(task.test), model.classify(new), model.explain(task.test[[0]])
        parts = [model, *(source.view_ for source in model.sources_)]
        return list(map(weakref.ref, parts)), len(vars(task.graph)["_cache"])

    (parts, cached), (_, again) = use(0), use(1)
    gc.collect()
    assert cached == again
    assert [part() for part in parts] == [None] * len(parts)


# These read no text, no term that all classes use, or only the first few of equal neighbours.
BLIND = {"name-matching", "relational", "tf-icf", "delta-knn"}


@pytest.mark.parametrize("name", sorted(MODELS.keys() - BLIND))
def test_sample_weights_settle_contradicting_examples(name):
    texts, labels = ["apple pie", "pear tart"] * 30, ["a", "a", "b", "b"] * 15
    first = np.array([1, 0, 0, 1] * 15)
    for heavy, expected in ((first, ["a", "b"]), (1 - first, ["b", "a"])):
        model = hetnet.make_model(name).fit(texts, labels, sample_weight=0.5 + 4 * heavy)
        assert model.predict(texts[:2]).tolist() == expected


def test_a_weight_of_zero_leaves_an_entity_out(task):
    kept = np.arange(len(task.X)) % 3 > 0
    weighted = AutoClassifier().fit(task.X, task.y, sample_weight=kept)
    plain = AutoClassifier().fit(task.X[kept], task.y[kept])
    assert (weighted.predict_proba(task.unlabelled) == plain.predict_proba(task.unlabelled)).all()
    with pytest.raises(hetnet.InputError, match="sample_weight"):
        AutoClassifier().fit(task.X, task.y, sample_weight=-1.0 * kept)


def test_weights_count_for_linked_labels():
    builder = hetnet.GraphBuilder()
    for paper in "abc":
        builder.link(builder.entity(paper, "paper"), "venue", builder.entity("v"))
    task = builder.build().task("paper", labels={"a": "x", "b": "y"})
    model = RelationalClassifier("venue").fit(task.X, task.y, sample_weight=[1, 3])
    assert model.predict_proba(task.unlabelled).tolist() == [[0.25, 0.75]]


def test_roc_auc_of_two_classes_of_several():
    texts, y = ["cats", "dogs", "cats dogs"] * 8, np.array([[1, 0], [0, 1], [1, 1]] * 8)
    scores = cross_val_score(ContentClassifier(), texts, y, scoring="roc_auc", error_score="raise")
    assert scores.tolist() == [1] * 5


def test_settings_of_default_parts_can_be_searched(task):
    grid = {"learner__C": [1e-6, 1], "representation__weighting": ["tfc"]}
    search = GridSearchCV(ContentClassifier(), grid, cv=2, error_score="raise").fit(task.X, task.y)
    assert search.best_params_["learner__C"] == search.best_estimator_.learner_.C
    assert search.best_estimator_.representation_.weighting == "tfc"
    model = Stack([("text", EvidenceSource(hetnet.Representation()))])
    assert model.set_params(text__learner__penalties=[2]).sources[0][1].learner.penalties == [2]
