import numpy as np
import pytest
from scipy.special import expit

from hetnet.augment import ClassDependency
from hetnet.classify import KNN, ContentClassifier, NaiveBayes
from hetnet.decide import FixedCut
from hetnet.features import Representation
from hetnet.graph import Entities, GraphBuilder, Labels
from hetnet.models import load_model, make_model, save_model
from hetnet.review import TDP, AugmentHard, BestPerEntity, next_batch
from hetnet.review.active import STRATEGIES, cold_start
from hetnet.review.quality import TDP_VARIANTS, text_predictors

TOPICS = ["purr whiskers", "bark bone", "hoot night", "swim fin"]


def test_a_cold_start_covers_rare_topics():
    texts = [TOPICS[0]] * 40 + TOPICS[1:] * 3
    assert {texts[row] for row in cold_start(texts, 4)} == set(TOPICS)
    assert len(set(cold_start(texts, 9))) == 9


def test_a_cold_start_needs_no_text():
    builder = GraphBuilder()
    for n in range(30):
        builder.link(builder.entity(f"p{n}", "paper"), "venue", builder.entity(f"v{n // 10}", "v"))
    assert sorted(cold_start(builder.build().entities("paper"), 3) // 10) == [0, 1, 2]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_batches_are_distinct_and_repeatable(multilabel_task, multilabel_model, strategy):
    first, second = (
        next_batch(multilabel_model, multilabel_task.unlabelled, 8, strategy) for _ in range(2)
    )
    assert len(set(first)) == 8 and first.tolist() == second.tolist()


@pytest.mark.parametrize("strategy", ["uncertainty", "error-reduction"])
def test_a_batch_has_one_of_each_unknown_topic(strategy):
    model = make_model("naive-bayes").fit(TOPICS[:2] * 5, ["cat", "dog"] * 5)
    pool = TOPICS[:2] * 20 + TOPICS[2:] * 5
    assert {pool[row] for row in next_batch(model, pool, 2, strategy)} == set(TOPICS[2:])


def test_relevance_takes_the_likeliest_of_each_class():
    model = make_model("naive-bayes").fit(TOPICS[:2] * 5, ["cat", "dog"] * 5)
    pool = ["purr bark"] * 20 + TOPICS[:2] * 5
    assert {pool[row] for row in next_batch(model, pool, 2, "relevance")} == set(TOPICS[:2])


def test_a_committee_finds_what_rests_on_one_example():
    model = make_model("naive-bayes").fit(
        [*TOPICS[:2] * 6, "hoot hoot hoot"], [*["cat", "dog"] * 6, "owl"]
    )
    pool = TOPICS[:2] * 10 + ["hoot hoot"] * 5
    assert pool[next_batch(model, pool, 1, "committee")[0]] == "hoot hoot"


@pytest.mark.parametrize("variant", TDP_VARIANTS)
def test_tdp_follows_its_definition(variant):
    tdp, scores = TDP(variant), np.array([[0.8, 0.1]])
    tdp.class_f1_ = np.array([0.9, 0.6])
    e = np.array({"B": [1, 1], "A": [0.3, 0.4], "R": [0.6, 0.8]}[variant[1]])
    q = {"L": expit(e), "F": e / (e + 1), "S": e / np.sqrt(e * e + 1)}[variant[2]]
    q = q * (tdp.class_f1_ if variant[0] == "F" else 1)
    expected = 2 * q[0] / (2 * q[0] + (1 - q[0]) + (1 - q[1]))
    assert tdp.predict(scores, scores > 0.5, FixedCut(min_score=0.5)) == pytest.approx([expected])


def test_predictors_before_classifying():
    pytest.importorskip("textblob")
    training = Entities.from_texts(["cat mat", "dog mat"], "en")
    X = Entities.from_texts(["She put the cat with a cat on the mat", ""], "en")
    found = text_predictors(training, Labels.of(["a", "b"]), X, word_classes=True)
    expected = {"length": 3, "mean tf": 1.5, "sd tf": 0.5, "max idf": np.log(2), "max chi2": 2}
    expected |= {"max ltc": 1, "mean tfc": 0.5, "nouns": 3, "prepositions": 2, "pronouns": 1}
    assert {name: found[name][0] for name in expected} == pytest.approx(expected)
    assert len(found) == 19 and not any(values[1] for values in found.values())


@pytest.mark.parametrize("predictor", [None, "FRS"])
def test_each_entity_gets_the_member_that_knows_it(predictor, tmp_path):
    builder, y = GraphBuilder("en"), np.arange(240) % 4
    for n, label in enumerate(y):
        entity = builder.entity(str(n), "paper")
        for turn, field in enumerate(("title", "abstract")):
            builder.text(entity, field, TOPICS[label] if n // 4 % 2 == turn else "filler")
    X = builder.build().entities("paper")
    members = {
        field: ContentClassifier(NaiveBayes(), Representation("count", fields=[field]))
        for field in ("title", "abstract")
    }
    model = BestPerEntity(members, predictor=predictor).fit(X[:200], y[:200])
    assert all(member.score(X[200:], y[200:]) < 0.8 for member in model.members_.values())
    assert model.score(X[200:], y[200:]) == model.held_out_.quality().micro_f1 == 1
    save_model(model, tmp_path / "m.hetnet")
    assert load_model(tmp_path / "m.hetnet").predict(X[200:]).tolist() == y[200:].tolist()


def test_only_hard_entities_are_augmented(multilabel_task):
    task, X = multilabel_task, multilabel_task.unlabelled
    model = AugmentHard(ContentClassifier(KNN()), [ClassDependency()], share=0.3)
    hard = model.fit(task.X, task.labels).chosen(X) == 1
    plain, augmented = model.members_.values()
    certainty = plain.classify(X).certainty
    assert certainty[hard].max() < certainty[~hard].min()
    assert (
        model.predict(X) == np.where(hard[:, None], augmented.predict(X), plain.predict(X))
    ).all()
