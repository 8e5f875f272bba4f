"""What a large graph does to save memory and time."""

import numpy as np
import pytest
from sklearn import config_context

import hetnet
from hetnet.features import Columns, Diffusion, NeighbourSummary, Representation, Topics


@pytest.fixture(scope="module")
def task():
    rng, builder = np.random.default_rng(0), hetnet.GraphBuilder()
    papers = [builder.entity(f"p{n}", "paper") for n in range(300)]
    authors = [builder.entity(f"a{n}", "author") for n in range(60)]
    for n, paper in enumerate(papers):
        words = rng.choice([f"w{n % 3}x{k}" for k in range(9)] + list("abcdefgh"), 5)
        builder.text(paper, "title", " ".join(words))
        builder.link(paper, "author", authors[rng.integers(20) * 3 + n % 3])
        builder.link(paper, "cites", papers[rng.integers(300)])
    return builder.build().entities("paper")


@pytest.mark.parametrize("kind", ["diffusion", "summary"])
def test_a_view_gives_the_same_rows_from_a_part_of_its_table(task, kind):
    def view():
        topics = Topics(Representation(), 6)
        if kind == "diffusion":
            return Diffusion([topics], (2, 5))
        return NeighbourSummary("author/^author", Columns(topics, np.arange(4)))

    training = task[::-3]
    asked = [training[5:40], task, training, task.select(np.arange(len(task.graph)))]
    whole = view().fit(training)
    with config_context(working_memory=0.05):
        lean = view().fit(training)
        found = [lean.transform(X) for X in asked]
    for X, rows in zip(asked, found, strict=True):
        assert np.abs(rows).sum() > 0
        np.testing.assert_allclose(rows, whole.transform(X), atol=1e-5)


@pytest.mark.parametrize(("noise", "is_spread"), [(0, False), (0.4, True)])
def test_topics_are_spread_only_while_something_is_wrong(noise, is_spread, monkeypatch):
    rng, builder, size = np.random.default_rng(0), hetnet.GraphBuilder(), 4200
    papers = [builder.entity(f"p{n}", "paper") for n in range(size)]
    for n, paper in enumerate(papers):
        told = rng.integers(2) if rng.random() < noise else n % 2
        builder.text(paper, "title", " ".join(f"w{told}x{k}" for k in rng.integers(9, size=3)))
        builder.link(paper, "cites", papers[rng.integers(size)])
    asked, transform = [], Diffusion.transform
    monkeypatch.setattr(Diffusion, "transform", lambda *own: asked.append(1) or transform(*own))
    X, y = builder.build().entities("paper"), np.arange(size) % 2
    with config_context(working_memory=3):
        model = hetnet.AutoClassifier(max_depth=1, without=["trees"]).fit(X, y)
    assert bool(asked) == is_spread
    assert model.score(X, y) > 0.99 - noise
