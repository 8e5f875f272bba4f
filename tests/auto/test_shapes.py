"""Wide and deep graphs: the few columns or relations that tell are found, and noise is not."""

import re

import numpy as np
import pytest
from scipy import sparse

from hetnet import AutoClassifier, GraphBuilder, Labels, load_model, save_model
from hetnet.classify.auto.content import contents_of
from hetnet.classify.auto.wide import telling_fields, telling_steps
from hetnet.core.matrices import dense
from hetnet.features import Ranks
from hetnet.graph.names import SUBCLASS_OF

SIZE, WIDTH, TELLING = 150, 70, 61
CLASSES = np.arange(SIZE) % 3


def number(builder, item, name, value, rng):
    builder.attribute(item, name, value + rng.normal(0, 0.1))


def category(builder, item, name, value, rng):
    builder.attribute(item, name, f"shade{value}")


def text(builder, item, name, value, rng):
    builder.text(item, name, f"shade{value} word{rng.integers(500)}")


def link(builder, item, name, value, rng):
    builder.link(item, name, builder.entity(f"end{value}"))


def link_to_content(builder, item, name, value, rng):
    builder.link(item, name, end := builder.entity(f"{name} of {item}"))
    builder.attribute(end, "colour", f"shade{value}")


def link_to_peers(builder, item, name, value, rng):
    builder.link(item, name, builder.entity(f"item{3 * rng.integers(SIZE // 3) + value}"))


def wide(add):
    """Only one column follows the classes."""
    builder, rng = GraphBuilder("en"), np.random.default_rng(0)
    items = [builder.entity(f"item{row}", "item") for row in range(SIZE)]
    for column in range(WIDTH):
        values = CLASSES if column == TELLING else rng.integers(3, size=SIZE)
        for item, value in zip(items, values.tolist(), strict=True):
            add(builder, item, f"column{column}", value, rng)
    return builder.build().entities("item")


def telling(X, classes):
    labels = Labels.of(classes)
    steps = telling_steps(X, labels, contents_of(X, labels, ()))
    return {found.name for found in (*steps, *telling_fields(X, labels))}


@pytest.mark.parametrize("add", [number, category, text, link, link_to_content, link_to_peers])
def test_one_telling_column_among_many(add, tmp_path):
    X = wide(add)
    assert telling(X, CLASSES) == {f"column{TELLING}"}
    assert not telling(X, np.random.default_rng(1).permutation(CLASSES))

    model = AutoClassifier(without=["trees"]).fit(X[:120], CLASSES[:120])
    save_model(model, tmp_path / "wide.hetnet")
    loaded = load_model(tmp_path / "wide.hetnet")
    assert (loaded.predict(X[120:]) == CLASSES[120:]).mean() >= 0.9
    assert loaded.explain(X[120:121]).score == pytest.approx(
        model.predict_proba(X[120:121]).max(), abs=1e-4
    )


def test_types_in_a_deep_hierarchy():
    builder = GraphBuilder()
    for level in range(3000):
        builder.link(builder.type(f"level{level + 1}"), SUBCLASS_OF, builder.type(f"level{level}"))
    low, high = builder.entity("low", "level3000"), builder.entity("high", "level5")
    types = builder.build().types
    assert types["level0"].tolist() == types["level5"].tolist() == [low, high]
    assert types["level6"].tolist() == [low]


@pytest.mark.parametrize("missing", [0.0, -1.0])
def test_many_types_with_numbers_of_their_own(missing):
    builder = GraphBuilder()
    for row in range(600):
        builder.attribute(
            builder.entity(f"part{row}", f"kind{row % 200}"), f"size{row % 200}", row // 200
        )
    X = builder.build().entities(ids=["part7", "part207", "part407"])
    view = Ranks(parts=2, missing=missing).fit(X)
    expected = np.full((3, 200), missing)
    expected[:, 7] = -1 / 3, 0, 1 / 3
    whole = view.transform_all(X)
    assert sparse.issparse(whole) == (not missing)
    assert dense(whole[X.index]) == pytest.approx(expected)
    assert view.transform(X) == pytest.approx(expected)
    assert view.columns_of_all(X, [7, 8])[X.index] == pytest.approx(expected[:, 7:9])
    assert X.graph.covering_type(X.index) == X.graph.type_catalog.iri("kind7")


def test_many_relations_that_each_tell_little(tmp_path):
    builder, rng, classes = GraphBuilder(), np.random.default_rng(0), np.arange(200) % 2
    answers = [builder.entity("no"), builder.entity("yes")]
    items = [builder.entity(f"item{row}", "item") for row in range(200)]
    for column in range(300):
        drawn = (classes ^ column % 2) ^ (rng.random(200) < 0.41)
        builder.links(items, f"question{column}", np.take(answers, drawn))
    X = builder.build().entities("item")
    save_model(AutoClassifier().fit(X[:150], classes[:150]), tmp_path / "survey.hetnet")
    model = load_model(tmp_path / "survey.hetnet")
    assert (model.predict(X[150:]) == classes[150:]).mean() >= 0.95
    terms = [term.name for part in model.explain(X[150:151]).sources for term in part.terms]
    assert any(re.fullmatch(r"question\d+ = (yes|no)", name) for name in terms)
