"""Models score, explain and learn again on a stored graph."""

from pathlib import Path

import numpy as np
import pytest
import sklearn

import hetnet
from hetnet import features as f
from hetnet.classify.adapting import refit
from hetnet.classify.stored import classified, explained
from hetnet.graph import align

PINNED = Path(__file__).parents[1] / "release" / "pinned" / "0.1.0"


@pytest.fixture(scope="module")
def trained(library):
    task = library(range(100)).task("paper", label="area")
    model = hetnet.AutoClassifier().fit(task.X, task.y)
    return model, align(library(range(200), venues=9).entities("paper"), model.training_)


def test_the_default_gives_the_same_scores(trained, stored, scores_in_blocks):
    model, X = trained
    expected = model.classify(X, together=False)
    scores, certainty = scores_in_blocks(model, stored(X.graph, 7), X.index)
    assert any(source.needs_links for source in model.sources_)
    np.testing.assert_allclose(scores, expected.scores.toarray(), atol=1e-4)
    np.testing.assert_allclose(certainty, expected.certainty, atol=1e-4)


def test_by_default_the_targets_that_did_not_train_are_labelled(trained, stored):
    model, X = trained
    blocks = classified(model, stored(X.graph), lambda found, _: found.X.ids).blocks()
    assert sorted(id for ids in blocks for id in ids) == sorted({*X.ids} - {*model.training_.ids})


def test_an_entity_is_explained(trained, stored):
    model, X = trained
    graph = stored(X.graph)
    found, expected = (
        explained(model, graph, graph.find("p151")),
        model.explain(X[X.row_of("p151")]),
    )
    assert (found.entity, found.name, found.label) == ("p151", expected.name, expected.label)
    assert found.score == pytest.approx(expected.score, abs=1e-4)
    amounts = [{(s.source, s.path): s.contribution for s in e.sources} for e in (found, expected)]
    assert amounts[0] == pytest.approx(amounts[1], abs=1e-4)
    with pytest.raises(hetnet.InputError, match="there is no entity 'p999'"):
        graph.find("p999")


def test_a_source_of_ones_own_is_refused_by_name(library, stored):
    class Citations(f.View):
        def transform(self, X):
            return X.graph.relation("cites").matrix[X.index]

    task = library(range(30)).task("paper", label="area")
    model = hetnet.Stack([("what it cites", f.UnitLength(Citations()))]).fit(task.X, task.y)
    with pytest.raises(hetnet.InputError, match=r"'what it cites' \(Citations\) needs the whole"):
        classified(model, stored(task.X.graph), print)


def test_refitting_learns_from_the_whole_graph(library, stored, scores_in_blocks, tmp_path):
    views = [
        f.NeighbourCounts("author/^author", f.Representation(content=["types"])),
        f.Degrees(),
        f.LabelledNeighbours("author/^author"),
    ]
    learners = [hetnet.Ridge(), hetnet.Ridge(), hetnet.learners.LabelVotes()]
    stack = hetnet.Stack(list(map(hetnet.EvidenceSource, views, learners)))
    sample = library(range(90)).task("paper", label="area")
    model = f.base.clone(stack).fit(sample.X, sample.y)
    X = align(library(range(300)).entities("paper"), model.training_)
    # The same labels, with the whole graph in memory.
    expected = stack.fit(X.select(sample.X.index), sample.y).predict_proba(X)
    assert abs(model.predict_proba(X) - expected).max() > 0.01

    refit(model, graph := stored(X.graph))
    np.testing.assert_allclose(scores_in_blocks(model, graph, X.index)[0], expected, atol=1e-4)
    for ours, theirs in zip(model.sources_, stack.sources_, strict=True):
        np.testing.assert_allclose(*(s.read(X, "margins")[0] for s in (ours, theirs)), atol=1e-4)
    assert len(model.training_.graph) == len(sample.X.graph)
    hetnet.save_model(model, tmp_path / "model.hetnet")
    opened = hetnet.load_model(tmp_path / "model.hetnet")
    found = opened.predict_proba(library(range(300)).entities("paper", X.ids))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    "view", [f.LabelPropagation(steps=3), f.IterativeLabels(["author/^author"], f.Degrees())]
)
def test_labels_spread_again_in_the_whole_graph(library, stored, view):
    sample = library(range(90)).task("paper", label="area")
    X = align(library(range(200)).entities("paper"), sample.X)
    training = X.select(sample.X.index)
    expected = f.base.clone(view).fit(training, sample.labels).transform(X)
    model = hetnet.Stack([view]).fit(sample.X, sample.y)
    assert not np.allclose(model.sources_[0].view_.transform(X), expected, atol=1e-2)
    refit(model, stored(X.graph))
    np.testing.assert_allclose(model.sources_[0].view_.transform(X), expected, atol=1e-4)


def test_walks_through_a_hub(library, stored, scores_in_blocks, monkeypatch):
    sample = library(range(90), venues=3).task("paper", label="area")
    near, far = f.LinkedEntities("venue"), f.LinkedEntities("venue/^venue")
    model = hetnet.Stack([near, far]).fit(sample.X, sample.y)
    X = align(library(range(300), venues=3).entities("paper"), model.training_)
    graph, expected = stored(X.graph), model.predict_proba(X)
    with sklearn.config_context(working_memory=0.1):
        scores = scores_in_blocks(model, graph, X.index)[0]
    assert graph.layout.rows_at_once < 100
    np.testing.assert_allclose(scores, expected, atol=1e-4)

    # In the sample, a venue has about 27 papers.
    monkeypatch.setattr("hetnet.classify.adapting.MAX_WIDTH", 50)
    model.sources_[1].given = False
    refit(model, graph)
    assert [source.path_text for source in model.sources_] == ["venue"]


@pytest.mark.parametrize("stored", [10**6], indirect=True)
@pytest.mark.parametrize("path", sorted(PINNED.glob("*.hetnet")), ids=lambda path: path.stem)
def test_models_of_every_kind(path, stored, scores_in_blocks):
    model = hetnet.load_model(path)
    X = align(hetnet.load(PINNED / "new.ttl").entities("item"), model.training_, joined=True)
    scores = scores_in_blocks(model, stored(X.graph), X.index)[0]
    np.testing.assert_allclose(scores, model.classify(X).scores.toarray(), atol=1e-4)
