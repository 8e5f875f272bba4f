"""One table as the X of a classifier."""

import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hetnet
from hetnet.core.errors import InputError


def split(frame):
    return frame.drop(columns="kind"), frame["kind"]


@pytest.fixture(scope="module")
def model(goods):
    return hetnet.AutoClassifier().fit(*split(goods()))


def test_each_library_gives_the_same_scores(model, goods, convert):
    (X, y), (new, truth) = split(goods()), split(goods(20, 1))
    own = hetnet.AutoClassifier().fit(convert(X), y)
    assert own.predict(convert(new)).tolist() == truth.tolist()
    assert own.predict_proba(convert(new)) == pytest.approx(model.predict_proba(new))
    assert (own.feature_names_in_.tolist(), own.n_features_in_) == (list(X.columns), 4)


def test_a_row_has_its_answer_whatever_comes_with_it(model, goods):
    for new in (goods(20, 1), goods()):
        scores = model.predict_proba(new)
        rows = [3, 3, 0, 3, 7]
        mixed = new.iloc[rows, ::-1].assign(item_id=100, other="x")
        assert model.predict_proba(mixed) == pytest.approx(scores[rows], abs=1e-5)
        assert model.predict_proba(new.iloc[[5]]) == pytest.approx(scores[[5]], abs=1e-5)


def test_a_large_batch_changes_no_answer():
    X, y = pd.DataFrame({"colour": ["red"] * 26 + ["blue"] * 34}), [0] * 26 + [1] * 34
    model = hetnet.AutoClassifier().fit(X, y)
    scores = model.predict_proba(pd.concat([X[:1]] * 600))
    assert scores[:1] == pytest.approx(model.predict_proba(X[:1]))
    assert model.predict(X).tolist() == y


def test_a_batch_changes_no_score_from_a_column_of_lists():
    draw = np.random.default_rng(0)
    y = draw.integers(2, size=400)
    X = pd.DataFrame({"tags": [[f"t{2 * n + c}" for n in draw.choice(40, 3, False)] for c in y]})
    model = hetnet.AutoClassifier().fit(X[:80], y[:80])
    alone, scores = (model.predict_proba(X[80:end]) for end in (83, 400))
    assert scores[:3] == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize(
    "classes",
    [
        pd.to_datetime(["2020-01-01 10:30", "2021-01-01 00:00"]),
        pd.to_datetime(["2020-01-01", "2021-01-01"], utc=True),
        pd.to_timedelta([1, 2], "D"),
        [date(2020, 1, 1), date(2021, 1, 1)],
        [Decimal("1.5"), Decimal(2)],
    ],
)
def test_dates_and_decimals_as_labels_are_saved(classes, tmp_path):
    X, y = pd.DataFrame({"text": ["red apple", "blue car"] * 8}), pd.Series([*classes] * 8)
    hetnet.save_model(hetnet.ContentClassifier().fit(X, y), tmp_path / "m.hetnet")
    assert (hetnet.load_model(tmp_path / "m.hetnet").predict(X) == y).all()


def test_sample_weights(goods):
    X, y = split(goods())
    model = hetnet.AutoClassifier().fit(X, y, sample_weight=np.arange(60) % 3)
    assert model.score(*split(goods(20, 1))) == 1


def test_unseen_and_missing_values(model, goods):
    new, truth = split(goods(6, 1))
    for change in ({"shop": 77}, {"price": None}, {"shop": None}):
        assert model.predict(new.assign(**change)).tolist() == truth.tolist()
    assert len(model.predict(new.assign(item_id=None, text=None, shop=None, price=None))) == 6
    with pytest.raises(InputError, match="X lacks the column 'price'"):
        model.predict(new.drop(columns="price"))


def test_ids_and_the_index_are_no_evidence():
    y = np.repeat(["a", "b"], 30)
    noise = np.random.default_rng(0).random((2, 60))
    X, new = (pd.DataFrame({"id": np.arange(60) * 3, "n": n}, pd.Index(y, name="y")) for n in noise)
    model = hetnet.AutoClassifier().fit(X, y)
    shuffled = new.assign(id=new["id"].to_numpy()[::-1]).set_axis(y[::-1])
    assert model.predict_proba(new) == pytest.approx(model.predict_proba(shuffled))
    assert model.score(new, y) < 0.7


def test_the_column_of_the_labels_is_left_out(goods):
    model = hetnet.AutoClassifier().fit(frame := goods(), frame["kind"])
    assert "kind" not in model.feature_names_in_
    assert "kind" not in model.training_.graph.relations


@pytest.mark.parametrize("names", [["from", "to"], ["source", "target"], ["entity", "hetnet_row"]])
def test_no_names_make_the_rows_something_else(names):
    X = pd.DataFrame([["a", "b"], ["c", "d"]] * 10, columns=names)
    assert hetnet.AutoClassifier().fit(X, [0, 1] * 10).predict(X[:3]).tolist() == [0, 1, 0]


@pytest.mark.parametrize("name", ["income", "y", "target"])
def test_numbers_that_all_differ_are_numbers(name):
    amounts = np.random.default_rng(0).permutation(80) * 1000 + 10_000
    model = hetnet.AutoClassifier().fit(pd.DataFrame({name: amounts}), amounts > 50_000)
    assert model.predict(pd.DataFrame({name: [12_345, 85_432]})).tolist() == [0, 1]


@pytest.mark.parametrize("column", [pd.Series, pd.Categorical, pl.Series, pa.array])
@pytest.mark.parametrize("classes", [(10, 7), (False, True), ("1", "2")])
def test_predictions_have_the_type_of_y(goods, column, classes):
    X, kinds = split(goods(12))
    y = [classes[kind == "tool"] for kind in kinds]
    model = hetnet.ContentClassifier().fit(X, column(y))
    for found in (model.predict(X).tolist(), model.classify(X).to_polars()["label"].to_list()):
        assert [(type(label), label) for label in found] == [(type(label), label) for label in y]


def test_a_frame_of_flags_names_its_classes(goods):
    X, y = split(goods(20))
    model = hetnet.ContentClassifier().fit(X, pd.get_dummies(y))
    assert model.classify(X).to_pandas()["label"].tolist() == y.tolist()


def test_scikit_learn(goods):
    X, y = split(goods())
    scaled = make_column_transformer((StandardScaler(), ["price"]), remainder="passthrough")
    words = make_column_transformer((TfidfVectorizer(), "text"), sparse_threshold=1)
    numbers = make_column_transformer((StandardScaler(), ["price"]))
    for steps in [
        (scaled, hetnet.AutoClassifier()),
        (
            pickle.loads(pickle.dumps(scaled)).set_output(transform="pandas"),
            hetnet.AutoClassifier(),
        ),
        (words, hetnet.AutoClassifier()),
        (numbers, hetnet.AutoClassifier()),
        (hetnet.Representation(), LogisticRegression()),
    ]:
        assert cross_val_score(make_pipeline(*steps), X, y, cv=2, error_score="raise").min() > 0.9
    search = GridSearchCV(hetnet.ContentClassifier(), {"random_state": [0, 1]}, cv=2)
    search.fit(pl.from_pandas(X), pl.from_pandas(y))
    assert (search.best_score_, search.feature_names_in_.tolist()) == (1, list(X.columns))


def test_saving_and_pickling(model, goods, tmp_path):
    hetnet.save_model(model, tmp_path / "m.hetnet")
    new = goods(10, 1)
    for copy in (hetnet.load_model(tmp_path / "m.hetnet"), pickle.loads(pickle.dumps(model))):
        assert copy.predict_proba(new) == pytest.approx(model.predict_proba(new))
        assert copy.feature_names_in_.tolist() == model.feature_names_in_.tolist()


def test_explaining_a_row(model, goods):
    new = goods(10, 1)
    found = model.explain(new.iloc[[4]])
    assert found.label == new["kind"][4]
    assert all("row" in source.source for source in model.summary())
    assert model.explain(new.iloc[4]).total == pytest.approx(found.total)
    assert found.score == pytest.approx(model.predict_proba(new)[4].max())
    assert model.classify(new).explain("4").total == pytest.approx(found.total)


def test_updating(goods):
    X, y = split(goods(20))
    model = hetnet.AutoClassifier().fit(X, y)
    # The same ids and texts, with other values.
    toys = X[:8].assign(shop=9, price=np.arange(8) / 7 + 50)
    model.update(toys, ["toy"] * 8)
    assert model.training_.ids == list(map(str, range(28)))
    assert model.predict(toys.assign(text="")).tolist() == ["toy"] * 8
    model.update(toys, ["game"] * 8)
    assert model.labels_.for_sklearn().tolist() == [*y, *["game"] * 8]
    assert model.n_features_in_ == 4


def test_a_model_of_a_graph_takes_a_frame_as_a_new_file(shop, goods):
    shop["Item"] = shop["Item"].drop(columns=["text", "price"]).assign(note="the same for all")
    task = hetnet.load(shop).task("Item", label="kind")
    model = hetnet.AutoClassifier().fit(task.X, task.labels)
    new = pd.DataFrame({"item_id": [900, 901, 900], "shop_id": [3, 0, 3], "note": "the same"})
    assert model.predict(new).tolist() == ["tool", "fruit", "tool"]
    assert model.classify(new).to_pandas()["item_id"].tolist() == [900, 901, 900]
    with pytest.raises(InputError, match="trained on none of the columns"):
        model.predict(pd.DataFrame({"colour": ["red and green"]}))
