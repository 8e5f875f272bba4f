"""Each method against values worked out by hand, or against scikit-learn's."""

import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model, naive_bayes, svm
from sklearn.preprocessing import FunctionTransformer

import hetnet
from hetnet import InputError, Labels, classify as c
from hetnet.core.registry import register
from hetnet.graph.names import SKOS
from hetnet.models import model_from


def rows(*values):
    return sparse.csr_array(np.array(values, float))


COUNTS, CLASSES = rows([2, 1, 0], [1, 0, 0], [0, 1, 3]), Labels.of(["a", "a", "b"])


@pytest.mark.parametrize(
    ("learner", "likelihoods"),
    [
        (c.NaiveBayes(), [2 / 3 * 4 / 7 * 1 / 7, 1 / 3 * 1 / 7 * 4 / 7]),
        (c.NaiveBayes(prior="uniform"), [1, 1]),
        # The collection is 3/8, 2/8, 3/8.
        (c.NaiveBayes(mixture=0.2), [2 / 3 * 0.675 * 0.075, 1 / 3 * 0.075 * 0.675]),
        # The absent second term counts too.
        (c.BernoulliNaiveBayes(), [2 / 3 * 3 / 4 * 2 / 4 * 1 / 4, 1 / 3 * 1 / 3 * 1 / 3 * 2 / 3]),
        (
            c.BernoulliNaiveBayes(mixture=0.5),
            [2 / 3 * 5 / 6 * 5 / 12 * 1 / 6, 1 / 3 * 1 / 3 * 1 / 6 * 2 / 3],
        ),
    ],
)
def test_naive_bayes(learner, likelihoods):
    scores = learner.fit(COUNTS, CLASSES).scores(rows([1, 0, 1]))
    assert_allclose(scores[0], np.array(likelihoods) / sum(likelihoods))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (c.NaiveBayes(0.3), naive_bayes.MultinomialNB(alpha=0.3)),
        (c.BernoulliNaiveBayes(0.3), naive_bayes.BernoulliNB(alpha=0.3)),
        (c.LogisticRegression(2), linear_model.LogisticRegression(C=2)),
    ],
)
def test_probabilities_match_scikit_learn(ours, theirs):
    random = np.random.default_rng(0)
    counts, y = sparse.csr_array(random.poisson(0.6, (40, 12)) * 1.0), random.integers(3, size=40)
    scores = ours.fit(counts, Labels.of(y)).scores(counts)
    assert_allclose(scores, theirs.fit(counts, y).predict_proba(counts), atol=1e-5)


def test_svm_keeps_the_margins_of_scikit_learn():
    margins = c.SVM().fit(COUNTS, CLASSES).margins(COUNTS)
    expected = svm.LinearSVC().fit(COUNTS, ["a", "a", "b"]).decision_function(COUNTS)
    assert_allclose(margins, np.c_[-expected, expected], atol=1e-3)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid", "linear"])
def test_a_kernel_svm_keeps_the_margins_of_scikit_learn(kernel):
    margins = c.KernelSVM(kernel).fit(COUNTS, CLASSES).margins(COUNTS)
    theirs = svm.SVC(kernel=kernel, C=10, gamma=0.5, degree=2, coef0=1)
    expected = theirs.fit(COUNTS.toarray(), ["a", "a", "b"]).decision_function(COUNTS.toarray())
    assert_allclose(margins, np.c_[-expected, expected], atol=1e-2)


# Their cosines with (1, 0) are 1, 0.8, 0.6 and 0.28.
FAN, FAN_CLASSES = rows([1, 0], [4, 3], [3, 4], [7, 24]), Labels.of(["a", "b", "a", "a"])


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        (c.KNN(3), [1.6 / 2.4, 0.8 / 2.4]),
        (c.KNN(3, normalise=False), [1.6, 0.8]),
        (c.KNN(3, vote="count"), [2 / 3, 1 / 3]),
        (c.KNN(3, vote="signed", normalise=False), [(0.8 + 3) / 6, (-0.8 + 3) / 6]),
        (c.KNN(3, power=2), [1.36 / 2, 0.64 / 2]),
        (c.KNN(4, within=0.7), [1 / 1.8, 0.8 / 1.8]),
        # a looks at three neighbours, and b at one, which is not of b.
        (c.SizeAdaptiveKNN(4, alpha=0), [1.6 / 2.4, 0]),
    ],
)
def test_nearest_neighbours(learner, expected):
    assert_allclose(learner.fit(FAN, FAN_CLASSES).scores(rows([1, 0]))[0], expected)


def test_rocchio_subtracts_the_other_centroid():
    # a: 2·(1.5, 0.5, 0) − 0.5·(0, 1, 3); b: 2·(0, 1, 3) − 0.5·(1.5, 0.5, 0).
    scores = c.Rocchio(2, 0.5).fit(COUNTS, CLASSES).scores(rows([0, 1, 0]))
    assert_allclose(scores[0], [0.5 / np.hypot(3, 0.5), 1.75 / np.hypot(1.75, 6)])


def test_class_retrieval():
    query = rows([1, 1, 2])
    # The second term is in both classes, so its weight is log 1.
    assert_allclose(c.TfIcf().fit(COUNTS, CLASSES).scores(query)[0], np.array([1, 2]) / 5**0.5)
    means = np.array([9 * 4 * 3 * 3, 3 * 4 * 9 * 9]) ** 0.25
    assert_allclose(c.LanguageModel(0.5).fit(COUNTS, CLASSES).scores(query)[0], means / means.sum())


def test_boosting_takes_a_second_term_for_the_first_one_s_mistakes():
    vectors = rows(*[[1, 0, 1]] * 4, *[[0, 1, 1]] * 2, *[[0, 0, 1]] * 4)
    labels = Labels.of(["a"] * 6 + ["b"] * 4)
    one, two = (c.Boosting(n, rate=1).fit(vectors, labels) for n in (1, 2))
    # With the first term: 0.4 against 0. Without: 0.2 against 0.4. Each is smoothed by 0.1.
    assert_allclose(one.margins(vectors[[0, 4]])[:, 0], np.log([5, 3 / 5]) / 2, rtol=1e-5)
    assert two.scores(vectors).argmax(axis=1).tolist() == labels.codes.tolist()


def test_perceptron_learns_batch_by_batch():
    model = c.ContentClassifier(c.Perceptron())
    model.partial_fit(["cats purr", "dogs bark", "cows moo"], ["cat", "dog", "dog"], ["cow"])
    assert model.predict(["moo"]).tolist() == ["dog"]
    model.partial_fit(["moo", "purr", "moo"], ["cow", "cat", "cow"])
    assert model.predict(["moo", "cats purr"]).tolist() == ["cow", "cat"]
    with pytest.raises(InputError, match="hen are new"):
        model.partial_fit(["moo"], ["hen"])


def test_a_chain_reads_its_earlier_decisions():
    labels = Labels.of([["a", "b"], ["a", "b"], [], []])
    chain = c.Chain().fit(rows([1, 0], [1, 0], [0, 1], [0, 1]), labels)
    assert [model.weights_.shape[0] for model in chain.models_] == [2, 3]
    assert chain.models_[1].weights_[2, 1] > 0


def test_power_set_assigns_only_sets_that_occur():
    model = c.ContentClassifier(c.PowerSet(c.KNN()))
    model.fit(["red", "green", "blue"], [["a", "b"], ["b", "c"], ["a", "c"]])
    assert model.classify(["red red green blue"])[0].labels == ["a", "b"]


def test_delta_knn_scores_are_sums_over_each_class_s_own_k(multilabel_task):
    task = multilabel_task
    model = c.DeltaKNN([2, 9, 30]).fit(task.X, task.labels)
    assert len(set(model.k_)) > 1
    for column, k in enumerate(model.k_):
        plain = c.ContentClassifier(c.KNN(int(k), normalise=False)).fit(task.X, task.labels)
        expected = plain.class_scores(task.unlabelled)[:, column] / k
        assert_allclose(model.class_scores(task.unlabelled)[:, column], expected, atol=1e-6)


def test_the_oracle_is_at_least_as_good_as_any_one_k(multilabel_task):
    X, y = multilabel_task.X, multilabel_task.labels

    def bound(ks):
        model = c.DeltaKNN(ks).fit(X[::2], y[::2])
        return model.oracle(X[1::2], y[1::2]).quality().macro_f1

    single = [bound([k]) for k in (1, 5, 20)]
    assert bound([1, 5, 20]) >= max(single) > min(single)


def test_name_matching_reaches_a_class_without_examples():
    builder = hetnet.GraphBuilder()
    for id, names in {"c1": ["Tea"], "c2": ["Red wine", "Claret"]}.items():
        for field, name in zip(("prefLabel", "altLabel"), names, strict=False):
            builder.text(builder.entity(id, "class"), field, name)
    for id, title in {"p1": "A pot of tea", "p2": "Old clarets", "p3": "Wine, red"}.items():
        builder.text(builder.entity(id, "paper"), "title", title)
    builder.link(builder.entity("p1"), "subject", builder.entity("c1"))
    task = builder.build().task("paper", label="subject")
    predictions = c.NameMatching().fit(task.X, task.y).classify(task.unlabelled)
    assert predictions["p2"].labels == ["c2"]
    assert not predictions["p3"].evidence


def test_a_hybrid_takes_a_member_that_knows_further_classes():
    builder = hetnet.GraphBuilder()
    for name in ("wine", "tea", "milk"):
        builder.entity(name, SKOS + "Concept", name=name)
    for number, name in enumerate(["wine", "tea"] * 3):
        builder.text(note := builder.entity(f"n{number}", "note"), "title", name)
        builder.link(note, "subject", builder.entity(name))
    task = builder.build().task("note", label="subject")
    members = {"names": c.NameMatching(), "text": c.ContentClassifier()}
    model = c.HybridClassifier(members).fit(task.X, task.y)
    assert model.members_["names"].class_scores(["milk"]).shape == (1, 3)
    assert model.predict(["tea", "wine"]).tolist() == ["tea", "wine"]


def test_a_document_boost_reaches_a_learner_inside_another():
    boost = hetnet.DocumentBoost({"1": 3}, on="representation")
    model = c.ContentClassifier(c.OneVsRest(c.KNN()), augment=[boost])
    assert_allclose(model.fit(["red", "blue"], [0, 1]).class_scores(["red blue"]), [[0.25, 0.75]])


def test_a_representation_may_be_dense_and_signed():
    signs = FunctionTransformer(lambda X: np.array([[len(t) - 4.0, 1] for t in X.texts()]))
    texts, y = ["ab", "abcdef"], ["short", "long"]
    for learner in (c.SVM(), c.KNN(), c.Perceptron()):
        assert c.ContentClassifier(learner, signs).fit(texts, y).predict(["a"]).tolist() == [
            "short"
        ]
    for learner in (c.NaiveBayes(), c.LanguageModel(), c.TfIcf(), c.Boosting()):
        with pytest.raises(InputError, match="negative"):
            c.ContentClassifier(learner, signs).fit(texts, y)


@register("test-lookup")
class Lookup(hetnet.Classifier):
    """Gives the scores that are listed for the first word of a text."""

    def __init__(self, table, augment=(), decide=None, random_state=0):
        self.table, self.augment, self.decide = table, augment, decide
        self.random_state = random_state

    def _fit(self, X, labels):
        pass

    def _scores(self, X):
        return np.array([self.table[text.split()[0]] for text in X.texts()], float)


TEXTS, TRUTH = ["apple", "pear"] * 3 + ["apple"] * 2, ["a", "b"] * 3 + ["a"] * 2
# One is right about apples alone, and the other about pears.
EXPERTS = [
    ("apples", Lookup({"apple": [0.9, 0.1], "pear": [0.6, 0.4]})),
    ("pears", Lookup({"apple": [0.2, 0.8], "pear": [0.3, 0.7]})),
]


def test_majority_counts_votes_and_not_scores():
    members = [
        (str(i), Lookup({"apple": [p, 1 - p], "pear": [0, 1]}))
        for i, p in enumerate([0.51, 0.51, 0])
    ]
    scores = c.MajorityVote(members).fit(TEXTS, TRUTH).predict_proba(["apple"])
    assert_allclose(scores[0], [2 / 3, 1 / 3], atol=1e-3)


def test_weighted_vote_weighs_by_accuracy():
    scores = c.WeightedVote(EXPERTS).fit(TEXTS, TRUTH).predict_proba(["apple"])
    assert scores[0, 0] == pytest.approx(5 / 8 * 0.9 + 3 / 8 * 0.2)


@pytest.mark.parametrize("committee", [c.DynamicSelection, c.AdaptiveCombination])
def test_local_committees_ask_the_local_expert(committee):
    scores = committee(EXPERTS, neighbours=3).fit(TEXTS, TRUTH).predict_proba(["apple", "pear"])
    assert_allclose(scores, [[0.9, 0.1], [0.3, 0.7]], atol=1e-4)


def test_a_committee_is_a_stack_that_votes():
    stack = model_from(
        {"sources": ["svm", "knn"], "combiner": {"type": "vote", "rule": "weighted"}}
    )
    committee = model_from({"type": "weighted-vote", "members": ["svm", "knn"]})
    scores = [model.fit(TEXTS, TRUTH).class_scores(TEXTS) for model in (stack, committee)]
    assert_allclose(*scores)
    with pytest.raises(InputError, match="only classifiers can vote"):
        stack.set_params(sources=[hetnet.Representation()]).fit(TEXTS, TRUTH)


@pytest.mark.parametrize("indicators", [False, True])
def test_stacking_gives_no_say_to_a_member_that_is_always_wrong(indicators):
    right = Lookup({"apple": [0.6, 0.4], "pear": [0.4, 0.6]})
    wrong = Lookup({"apple": [0.1, 0.9], "pear": [0.9, 0.1]})
    model = c.Stacking([("right", right), ("wrong", wrong)], indicators=indicators)
    assert model.fit(TEXTS, TRUTH).predict(["apple", "pear"]).tolist() == ["a", "b"]


@pytest.mark.parametrize("name", ["svm", "knn", "delta-knn", "name-matching", "weighted-vote"])
def test_explanations_add_up_to_the_score(task, name):
    predictions = hetnet.make_model(name).fit(task.X, task.y).classify(task.unlabelled[:3])
    for prediction in predictions:
        explanation = predictions.explain(prediction.entity)
        assert explanation.total == pytest.approx(prediction.suggestions[0].score, abs=1e-6)
        for source in explanation.sources:
            for items in filter(None, (source.terms, source.neighbours)):
                total = sum(item.contribution for item in items)
                assert total == pytest.approx(source.contribution, abs=1e-6)


@pytest.mark.parametrize("name", ["svm", "logistic-regression", "perceptron", "chain"])
def test_linear_models_are_saved_as_plain_arrays(task, name, tmp_path):
    hetnet.save_model(hetnet.make_model(name).fit(task.X, task.y), tmp_path / "m.hetnet")
    assert "estimators.skops" not in zipfile.ZipFile(tmp_path / "m.hetnet").namelist()


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (c.ContentClassifier(c.KNN(0)), "k is 0"),
        (c.ContentClassifier(c.NaiveBayes(mixture=2)), "mixture is 2"),
        (c.ContentClassifier(c.KernelSVM("rfb")), "Did you mean rbf"),
        (c.ContentClassifier(c.Bagging(c.SVM(-1))), "C is -1"),
        (c.ContentClassifier(svm.SVC(C=-1)), "'C' parameter"),
        (c.ContentClassifier(linear_model.Ridge()), "Ridge is not a learner"),
        (c.ContentClassifier("knn"), "str is not a learner"),
        (c.MajorityVote([c.ContentClassifier()]), "no name with a classifier"),
        (c.DeltaKNN([]), "ks is"),
        (c.DynamicSelection(neighbours=0), "neighbours is 0"),
    ],
)
def test_senseless_settings_are_refused_before_training(model, words):
    with pytest.raises(InputError, match=words):
        model.fit(TEXTS, TRUTH)
    assert not hasattr(model, "representation_")
