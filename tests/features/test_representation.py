from math import log, sqrt

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_selection import mutual_info_classif

from hetnet import ContentClassifier, GraphBuilder, load_model, make_model, save_model
from hetnet.core.errors import InputError
from hetnet.features import Representation
from hetnet.features.selection import best_terms, term_scores
from hetnet.features.style import Style
from hetnet.graph import Entities, Labels
from hetnet.text import Analyzer

TEXTS = ["cat cat cat dog", "dog fish", "fish fish", "bird"]
CLASSES = ["a", "a", "b", "b"]


def first_row(**settings):
    representation = Representation(**{"normalise": False} | settings)
    row = representation.fit_transform(TEXTS, CLASSES)[[0]].toarray()[0]
    return {term: w for term, w in zip(representation.words_, row, strict=True) if w}


@pytest.mark.parametrize(
    ("settings", "cat", "dog"),
    [
        ({"weighting": "count"}, 3, 1),
        ({"weighting": "count", "binary": True}, 1, 1),
        ({"weighting": "tfc"}, 3 * log(4), log(2)),
        ({"weighting": "tfc", "binary": True}, log(4), log(2)),
        ({"weighting": "ltc"}, (1 + log(3)) * log(4), log(2)),
        # The length is 4 and its mean 9/4, so k1·(1 − b + b·16/9) is 1.9.
        ({"weighting": "bm25"}, 3 * 2.2 / 4.9 * log(1 + 3.5 / 1.5), 2.2 / 2.9 * log(2)),
        ({"weighting": "bm25", "k1": 1, "b": 0}, 1.5 * log(1 + 3.5 / 1.5), log(2)),
        # χ² is 4/3 for cat and 4 for dog.
        ({"weighting": "tfc", "supervised": "chi2"}, 4 * log(4), 4 * log(2)),
        ({"weighting": "tfc", "normalise": True}, 6 / sqrt(37), 1 / sqrt(37)),
    ],
)
def test_weights(settings, cat, dog):
    assert first_row(**settings) == pytest.approx({"cat": cat, "dog": dog})


# Of ten entities, four are in a. The term is in three of those and in one of the others.
PRESENT = sparse.csr_array(np.array([[1.0, 1, 1, 0, 1, 0, 0, 0, 0, 0]]).T)
LABELS = Labels.of(list("aaaabbbbbb"))
GAIN = 0.3 * log(0.3 / 0.16) + 0.2 * log(0.1 / 0.24) + 0.5 * log(0.5 / 0.36)
ENTROPY = -0.4 * log(0.4) - 0.6 * log(0.6)


@pytest.mark.parametrize(
    ("score", "for_a", "for_b"),
    [
        ("chi2", 10 * 14**2 / 24**2, 10 * 14**2 / 24**2),
        ("ig", GAIN, GAIN),
        ("gain-ratio", GAIN / ENTROPY, GAIN / ENTROPY),
        ("pmi", log(0.3 / 0.16), log(0.1 / 0.24)),
        ("odds-ratio", 3.5 * 5.5 / 1.5**2, 1.5**2 / (3.5 * 5.5)),
    ],
)
def test_scores_and_their_combinations(score, for_a, for_b):
    found = [term_scores(PRESENT, LABELS, score, c)[0] for c in ("max", "sum", "weighted-sum")]
    assert found == pytest.approx([for_a, for_a + for_b, 0.4 * for_a + 0.6 * for_b])


def test_global_scores():
    random = np.random.default_rng(0)
    present, classes = random.random((60, 8)) < 0.3, random.integers(4, size=60)
    vectors, labels = sparse.csr_array(present * 2.0), Labels.of(classes).over(range(5))
    expected = mutual_info_classif(present, classes, discrete_features=True)
    assert term_scores(vectors, labels, "global-ig") == pytest.approx(expected)
    assert term_scores(vectors, labels, "df").tolist() == present.sum(axis=0).tolist()


def test_round_robin_serves_a_class_that_max_would_starve():
    # Columns 0 and 1 match class a, column 2 matches b, and column 3 half of c.
    rows = [[1, 1, 0, 0]] * 4 + [[0, 0, 1, 0]] * 4 + [[0, 0, 0, 1], [0, 0, 0, 0]]
    vectors, labels = sparse.csr_array(np.array(rows, float)), Labels.of(list("aaaabbbbcc"))
    assert best_terms(vectors, labels, 3).tolist() == [0, 1, 2]
    assert best_terms(vectors, labels, 3, combine="round-robin").tolist() == [0, 2, 3]


def test_selection_is_by_chi_square_unless_told_otherwise():
    assert Representation(terms=1).fit(TEXTS, CLASSES).words_ == ["dog"]
    assert Representation(terms=2, select="df").fit(TEXTS).words_ == ["dog", "fish"]
    assert Representation(min_df=2).fit(TEXTS).words_ == ["dog", "fish"]


def longer_terms(texts, **settings):
    return [word for word in Representation(**settings).fit(texts).words_ if " " in word]


def test_ngrams_skip_stop_words_and_stay_within_a_text():
    found = longer_terms(["red wine of france", "white wine"], ngrams=3)
    assert found == ["red wine", "white wine", "wine france", "red wine france"]


def test_phrases_are_found_or_given():
    texts = ["good New York wine", "New York, good beer", "wine of York, good wine", "good beer"]
    texts += ["good beer, wine", "good tea", "good news"]
    assert longer_terms(texts, phrases=True) == ["new york"]
    given = Representation("count", phrases=["Wines of York", "tea"], normalise=False).fit(texts)
    assert given.words_[-1] == "wine york" and " " not in given.words_[-2]
    assert given.transform(["wines of York", "York wine"]).toarray()[:, -1].tolist() == [1, 0]


@pytest.mark.parametrize("phrases", [True, ("a b",)])
@pytest.mark.parametrize("texts", [[], [""], ["the"], ["word"]])
def test_next_to_no_text_has_no_phrases(texts, phrases):
    assert Analyzer(ngrams=2, phrases=phrases).analyse(texts).counts().sum() == ("word" in texts)


def test_style_measures():
    X = Entities.from_texts(["The cat sat, and the dog ran. Why?", ""])
    style = Style(X, "en", None)
    first, empty = style.measure(X)
    expected = {"word length": 3, "sentence length": 4, "vocabulary richness": 7 / sqrt(8)}
    expected |= {"words used once": 6 / 7, "rate of the": 2 / 8}
    expected |= {f"rate of {x}": 1 / 8 for x in (".", ",", "?", "and", "why")}
    assert {n: v for n, v in zip(style.names, first, strict=True) if v} == pytest.approx(expected)
    assert not empty.any()


def test_style_alone_tells_writers_apart_and_is_saved(tmp_path):
    topics = ["rain", "trade", "music", "law", "bread", "ships"]
    terse = [f"Ah, {t}! Yes. Good {t}!" for t in topics]
    wordy = [f"It was of the {t} that we had been speaking; and of nothing else." for t in topics]
    model = ContentClassifier(representation=Representation(terms=0, style=1))
    save_model(model.fit(terse + wordy, ["terse"] * 6 + ["wordy"] * 6), tmp_path / "m")
    new = ["Oh, tea! No. Bad!", "It was in the garden that they had been sitting; and at ease."]
    assert load_model(tmp_path / "m").predict(new).tolist() == ["terse", "wordy"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weighting": "bm52"}, "Did you mean bm25"),
        ({"terms": 5, "select": "chi"}, "Did you mean chi2"),
        ({"select": "ig"}, "terms is not set"),
        ({"combine": "mean"}, "round-robin"),
        ({"supervised": True}, "no supervised weighting"),
        ({"terms": 0}, "terms is 0"),
        ({"b": 2}, "b is 2"),
        ({"phrases": "new york"}, "a list"),
        ({"fields": ["txet"]}, "Did you mean text"),
        ({"augment": ["term-boost"]}, "not an augmenter"),
    ],
)
def test_senseless_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Representation(**settings).fit(TEXTS, CLASSES)


def test_labels_are_asked_for_where_needed():
    with pytest.raises(InputError, match="Pass y"):
        Representation(supervised="ig").fit(TEXTS)


def measured(values):
    builder = GraphBuilder()
    builder.features("size", [builder.entity(str(row), "item") for row in range(4)], values)
    return builder.build().entities("item")


def test_a_given_feature_is_rare_by_its_sign_and_never_commoner_than_half():
    X = measured([[1, 1], [1, 1], [1, 1], [1, -1]])
    weights = Representation("tfc", normalise=False).fit_transform(X).toarray()
    assert weights / np.log(2) == pytest.approx(np.array([[1, 1, 0]] * 3 + [[1, 0, 2]]))


@pytest.mark.parametrize("name", ["svm", "knn", "rocchio", "naive-bayes"])
def test_measurements_that_every_entity_has_are_learned_from(name):
    X, y = measured([[5, 1], [6, 2], [1, 5], [2, 6]]), ["wide", "wide", "tall", "tall"]
    assert make_model(name).fit(X, y).predict(X).tolist() == y
