"""Every view gives the same on a stored graph, which has nodes that it never saw, as in memory."""

from dataclasses import replace

import numpy as np
import pytest

from hetnet import features as f
from hetnet.core.blocks import each
from hetnet.core.matrices import dense, stacked
from hetnet.features.all_links import AllLinks
from hetnet.graph import align, distinct_steps
from hetnet.results.explanation import REST

WORDS = f.Representation(statistics="graph", content=["words"])
KINDS = f.Representation(statistics="graph", content=["types", "attributes"])
TOPICS = f.Topics(WORDS, 4)

ANY = {
    "mean": f.NeighbourMean("cites|^cites", WORDS),
    "far mean": f.NeighbourMean("author/^author/venue", WORDS),
    "mean of numbers": f.NeighbourMean("cites/author", f.Ranks(), normalise=False),
    "counts": f.NeighbourCounts("author/^author", KINDS),
    "summary": f.NeighbourSummary("^cites", f.Ranks(), extremes=True),
    "far summary": f.NeighbourSummary("venue/^venue", f.Length(WORDS)),
    "farther summary": f.NeighbourSummary("cites/cites/author", f.Ranks()),
    "link count": f.LinkCount("author"),
    "linked": f.LinkedEntities("cites/author"),
    "all links": None,
    "path labels": f.PathLabels(["venue/^venue", "cites", "author/^author/cites"]),
    "given labels": f.PathLabels("venue", training_labels=False),
    "labelled": f.LabelledNeighbours("cites|^cites"),
    "far labelled": f.LabelledNeighbours("venue/^venue"),
    "diffusion": f.UnitLength(f.Diffusion([TOPICS, f.Ranks()], (1, 3), restart=0.1)),
    "degrees": f.Joined([f.Degrees(), TOPICS]),
    "totals": f.NeighbourTotals("author", f.Ranks()),
}
UNDATED = {
    "spectrum": f.Spectrum(4),
    "propagation": f.LabelPropagation(steps=3),
    "iterative": f.IterativeLabels(["cites/^cites", "venue/^venue"], f.Degrees(), f.Length(WORDS)),
    "guesses": f.IterativeLabels(["author/^author"], f.Columns(TOPICS, [0])),
}
DATED = {
    "history": f.History("author/^author", f.Joined([f.Ranks()]), type="paper"),
    "history of labels": f.History("venue/^venue", labels=True, lag=0.3),
    "own history": f.History("cites", TOPICS),
}
CASES = [(name, None) for name in ANY | UNDATED] + [(name, "year") for name in ANY | DATED]


@pytest.fixture(scope="module")
def tasks(library):
    known, more = library(range(100)), library(range(160), venues=9)
    found = {time: known.task("paper", label="area", time=time) for time in (None, "year")}
    return {time: (t, align(more.entities("paper"), t.X)) for time, t in found.items()}


def evidence(parts):
    items = (
        (item, side)
        for part in parts
        for side in ("terms", "neighbours")
        for item in getattr(part, side)
    )
    found = {}
    for item, side in items:
        found[side, item.name] = found.get((side, item.name), 0) + item.contribution
    return {key: amount for key, amount in found.items() if abs(amount) > 1e-3 and key[1] != REST}


@pytest.mark.parametrize(("name", "time"), CASES)
def test_vectors_and_their_explanation(tasks, stored, monkeypatch, name, time):
    task, X = tasks[time]
    view = (ANY | UNDATED | DATED)[name] or AllLinks(distinct_steps(task.X.graph))
    if name == "guesses":
        # So few labels would allow no round.
        monkeypatch.setattr("hetnet.features.iterative._LABELS_A_WEIGHT", 1)
        monkeypatch.setattr("hetnet.features.iterative._GAIN", -1)
    view = f.base.clone(view).fit(task.X, task.labels)
    assert name != "guesses" or view.models_
    expected, graph = dense(view.transform(X)), stored(X.graph)
    assert len(X.graph) > len(task.X.graph) and expected.any()

    nodes = graph.layout.nodes
    everyone = replace(
        X, graph=graph, index=each(np.where, each(np.isin, nodes, X.index), nodes, -1)
    )
    found = dense(stacked(list(view.transform(everyone).blocks())))[X.index]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    few = replace(X, graph=graph)[::-7]
    np.testing.assert_allclose(dense(view.transform(few)), expected[::-7], atol=1e-5)

    row = np.flatnonzero(expected.any(axis=1))[-1]
    vector = expected[row].astype(float)
    amounts = vector * np.linspace(1, 2, len(vector))
    here, there = (view.explain(own[row], vector, amounts) for own in (X, replace(X, graph=graph)))
    assert evidence(there) == pytest.approx(evidence(here), abs=1e-4)
    assert [p.contribution for p in there] == pytest.approx(
        [p.contribution for p in here], abs=1e-4
    )
