"""Certainty falls for unknown words and unknown classes, and for nothing else."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import hetnet as h
from hetnet.classify import novelty
from hetnet.cli.demo import SAMPLE
from hetnet.graph import Entities, GraphBuilder
from hetnet.models import RecordFilter, share_model

ROOFS = "The design of medieval church roofs"


def texts(classes, seed, length=12):
    """Some words of each text are its class's own; all classes use all words now and then."""
    rng = np.random.default_rng(seed)
    own = np.array(classes)[:, None] * 30 + rng.integers(30, size=(len(classes), length))
    words = np.where(rng.random(own.shape) < 0.35, own, rng.integers(300, size=own.shape))
    return [" ".join(f"w{word}x" for word in row) for row in words]


@pytest.fixture(scope="module")
def library():
    task = h.load(str(SAMPLE)).task("paper", label="subject")
    return h.AutoClassifier().fit(task.X, task.labels), task


@pytest.fixture(scope="module")
def model():
    classes = np.arange(400) % 4
    return h.AutoClassifier().fit(texts(classes, 0), classes.astype(str))


def test_one_known_word_in_a_strange_text_is_neither_certain_nor_scored_high(library):
    word, roofs = library[0].classify(["design", ROOFS])
    assert word.certainty > 0.8 and roofs.labels == word.labels
    assert roofs.certainty < 0.4 and roofs.suggestions[0].score < 0.6
    assert library[0].predict_proba([ROOFS]).sum() == pytest.approx(1)


def test_the_explanation_adds_up_to_the_lower_score_and_says_why(library):
    why = library[0].explain(Entities.from_texts([ROOFS]))
    assert why.score == pytest.approx(library[0].predict_proba([ROOFS]).max())
    assert np.exp(why.total - why.normaliser) == pytest.approx(why.score, abs=1e-5)
    assert [part.contribution < 0 for part in why.sources if "never saw" in part.source] == [True]


def test_ordinary_entities_keep_their_score_as_certainty(library, model):
    for found in library[0].classify(library[1].unlabelled), model.classify(texts([0, 1] * 200, 1)):
        assert found.certainty == pytest.approx(found.scores.toarray().max(axis=1))


def test_saved_and_shared_models_know_their_words_too(library, tmp_path):
    shared = share_model(library[0])
    assert shared.known_words_.reference is None
    for one in library[0], shared:
        h.save_model(one, tmp_path / "model")
        certainty = h.load_model(tmp_path / "model").classify([ROOFS] * 60).certainty
        assert certainty == pytest.approx(one.classify([ROOFS]).certainty[0]) and certainty[0] < 0.5


def test_the_words_of_unlabelled_entities_are_not_known():
    classes = np.arange(60) % 2
    X = Entities.from_texts([*texts(classes, 0, 60), "w1x " + ROOFS, "w1x"])
    strange, plain = h.AutoClassifier().fit(X[:60], classes).classify(X[60:]).certainty
    assert strange < 0.3 < plain


def test_a_rare_class_stays_the_label_and_a_catch_all_stays_certain():
    classes = (np.arange(200) % 8 == 0).astype(int)
    model = h.AutoClassifier().fit(texts(classes, 0, 40), classes)
    strange = " ".join(f"new{n}" for n in range(40))
    rare, common = model.classify([f"w31x w32x w33x w34x {strange}", f"w1x {strange}"])
    assert rare.labels == ["1"] and rare.certainty < 0.6
    assert common.labels == ["0"] and common.certainty > 0.8


def test_an_unknown_class_is_less_certain_than_its_scores_say(model, tmp_path):
    classes = np.arange(500) % 5
    new = texts(classes, 1)
    together, alone = model.classify(new), model.classify(new, together=False)
    found = [roc_auc_score(classes < 4, one.certainty) for one in (together, alone)]
    assert found[0] > found[1] + 0.03
    assert together.certainty[classes == 4].mean() < alone.certainty[classes == 4].mean() - 0.2
    assert (together.scores != alone.scores).nnz == 0

    streamed = RecordFilter(model).records({"text": text} for text in new)
    assert [row["certainty"] for row in streamed] == pytest.approx(alone.certainty, abs=1e-5)
    h.save_model(model, tmp_path / "model")
    loaded = h.load_model(tmp_path / "model")
    assert loaded.classify(new).certainty == pytest.approx(together.certainty)


def test_a_large_batch_is_tried_on_a_sample_and_read_from_its_opening_words(model, monkeypatch):
    monkeypatch.setattr(novelty, "_TRIAL", 300)
    monkeypatch.setattr(novelty, "_MOST_WORDS", 8000)
    classes = np.arange(1000) % 5
    new = texts(classes, 1)
    lost = model.classify(new, together=False).certainty - model.classify(new).certainty
    assert lost[classes == 4].mean() > max(0.1, 3 * lost[classes < 4].mean())


def test_much_shorter_texts_are_no_unknown_class(model):
    new = texts(np.arange(400) % 4, 1, 2)
    assert model.classify(new).certainty == pytest.approx(
        model.classify(new, together=False).certainty
    )


def test_an_unknown_community_is_found_by_its_links():
    rng, classes, builder = np.random.default_rng(0), np.arange(600) % 4, GraphBuilder()
    index = np.array([builder.entity(str(n), "node") for n in range(600)], np.int32)
    link = builder.predicate("link")
    for n in np.arange(600).repeat(3):
        other = rng.integers(150) * 4 + n % 4 if rng.random() < 0.85 else rng.integers(600)
        builder.statement(index[n], link, index[other])
    X, trains = Entities(builder.build(), index), (np.arange(600) < 200) & (classes < 3)
    model = h.AutoClassifier().fit(X[trains], classes[trains])
    lost = model.classify(X, together=False).certainty - model.classify(X).certainty
    assert not lost[trains].any()
    assert lost[classes == 3].mean() > max(0.2, 3 * lost[classes < 3].mean())
