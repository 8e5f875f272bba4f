"""Augmenters along links, paths through terms and quotas give the same in blocks as in memory."""

import numpy as np
import pytest

import hetnet as h
from hetnet import features as f
from hetnet.classify.stored import classified, explained
from hetnet.core.blocks import each
from hetnet.graph import align

WORDS = f.Representation(content=["words"])
PAIRS = "entity,related,weight\n" + "".join(
    f"p{n},p{n * m % 150},{m}\n" for n in range(150) for m in (1, 2, 7)
)


def on_content(*augmenters):
    return h.ContentClassifier(h.Ridge(), augment=augmenters)


def stack(*views, augment=()):
    sources = [h.EvidenceSource(view, h.Ridge()) for view in views]
    return h.Stack(sources, h.WeightedSum("equal"), augment=augment)


def related(on, path=None, **more):
    return h.DocumentDependency(path, 0.5, on=on, **more)


MODELS = {
    "boost": on_content(h.DocumentBoost(path="author/^author", power=1, on="representation")),
    "collections": on_content(h.CollectionTerms("venue", 0.5), h.CollectionScores("author", 0.5)),
    "related vectors": on_content(related("representation", "author/^author")),
    "related scores": stack(WORDS, f.Degrees(), augment=[related("score", "cites|^cites")]),
    "similar": on_content(related("representation"), related("score")),
    "listed": on_content(related("score", file="pairs.csv")),
    "fields": stack(
        WORDS,
        f.NeighbourMean("venue", WORDS),
        augment=[h.FieldWeights(title=1, name=2, on="score")],
    ),
    "mixture": on_content(h.Mixture([h.CollectionScores("venue", 0.5), h.ClassBoost()], "equal")),
    "augmented links": stack(
        f.base.Augmented(f.LinkedEntities("author"), [related("representation", "cites")])
    ),
    "augmented neighbours": stack(
        f.NeighbourMean("cites", f.Representation(augment=[h.CollectionTerms("venue", 0.5)]))
    ),
    "augmented labels": h.RelationalClassifier(
        ["author", "cites"], augment=[related("representation", "venue/^venue")]
    ),
    "labels through terms": h.RelationalClassifier("term"),
    "views through terms": stack(
        f.NeighbourMean("term/^term", f.Ranks()), f.LinkedEntities("term/^term/venue")
    ),
    "related through terms": on_content(related("score", "term/^term")),
}


@pytest.fixture(scope="module")
def tasks(library):
    known, more = library(range(100)), library(range(150), venues=9)
    found = {time: known.task("paper", label="area", time=time) for time in (None, "year")}
    return {time: (t, align(more.entities("paper"), t.X)) for time, t in found.items()}


@pytest.mark.parametrize("time", [None, "year"])
@pytest.mark.parametrize("stored", [0], indirect=True)
@pytest.mark.parametrize("name", MODELS)
def test_scores_and_explanations(
    tasks, stored, scores_in_blocks, tmp_path, monkeypatch, name, time
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.csv").write_text(PAIRS)
    task, X = tasks[time]
    model = f.base.clone(MODELS[name]).fit(task.X, task.labels)
    expected, graph = model.classify(X, together=False).scores.toarray(), stored(X.graph)
    assert len(np.unique(expected.round(3), axis=0)) > 20
    np.testing.assert_allclose(scores_in_blocks(model, graph, X.index)[0], expected, atol=1e-4)
    here, there = model.explain(X[X.row_of("p140")]), explained(model, graph, graph.find("p140"))
    amounts = [{(s.source, s.path): s.contribution for s in e.sources} for e in (here, there)]
    assert (there.label, amounts[1]) == (here.label, pytest.approx(amounts[0], abs=1e-4))


def test_a_walk_through_a_hub_keeps_the_same_ends(tasks, stored):
    graph = tasks[None][1].graph
    path, starts = h.graph.Path.parse("venue/^venue/author", graph), np.arange(len(graph))
    blocks = stored(graph)
    found = path.bounded_walk(blocks, blocks.layout.nodes, 4)[starts].toarray()
    np.testing.assert_allclose(found, path.bounded_walk(graph, starts, 4).toarray())
    assert np.count_nonzero(found, axis=1).max() == 4


@pytest.mark.parametrize(
    "model",
    [
        h.ContentClassifier(h.Ridge(), decide=h.PCut(0.8)),
        # Many entities have the same scores, and some have none.
        h.RelationalClassifier("venue", decide=h.PCut(1.5)),
        h.HierarchicalClassifier(h.ContentClassifier(decide=h.PCut(1)), {"c0": "c", "c1": "c"}),
    ],
)
def test_quotas_are_shared_out_over_all_blocks(library, stored, model):
    task = library(range(100)).task("paper", label="area", multilabel=True)
    model = f.base.clone(model).fit(task.X, task.labels)
    X = align(library(range(200)).entities("paper"), task.X)
    X = X.select(np.sort(X.index)[::-3][::-1])
    graph, expected = stored(X.graph, 30), model.classify(X, together=False)
    wanted = each(np.isin, graph.layout.nodes, X.index)
    found = classified(model, graph, lambda p, _: (p.assigned.toarray(), p.certainty), wanted)
    assigned, certainty = map(np.concatenate, zip(*found.blocks(), strict=True))
    np.testing.assert_array_equal(assigned, expected.assigned.toarray())
    np.testing.assert_allclose(certainty, expected.certainty, atol=1e-4)


@pytest.mark.parametrize("stored", [0], indirect=True)
def test_a_program_that_reads_links_is_refused(tasks, stored):
    task = tasks[None][0]
    model = h.RuleClassifier("score(C, D) :- test_doc(D) & cites(D, E) & part_of(E, C);")
    with pytest.raises(h.InputError, match="this program of a RuleClassifier needs the whole"):
        classified(model.fit(task.X, task.labels), stored(task.graph), print)
