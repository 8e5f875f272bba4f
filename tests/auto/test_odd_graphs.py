"""Random graphs with every oddity: whatever comes in, probabilities come out and are explained."""

import numpy as np
import pytest
from scipy.special import expit

from hetnet import AutoClassifier, GraphBuilder, Labels


def odd_graph(rng, size, prefix):
    builder = GraphBuilder("en")
    kind = "paper" if rng.random() < 0.8 else None
    items = [builder.entity(f"{prefix}{i}", kind) for i in range(size)]
    others = [builder.entity(f"other{i}", "tag") for i in range(rng.integers(1, 6))]

    def some():
        return (
            [i for i in range(size) if rng.random() < share]
            if (share := rng.choice([0, 0.3, 1]))
            else []
        )

    for i in some():
        builder.text(items[i], "title", rng.choice(["", "the", f"kind{i % 3} word{i}", "alpha"]))
    for i in some():
        builder.attribute(items[i], "size", float(rng.choice([0, 1e30, -1, i % 3])))
    for i in some():
        builder.attribute(items[i], "constant", 7)
    for i in some():
        builder.attribute(items[i], "colour", f"shade{i % 3}")
    for i in some():
        builder.link(items[i], "tag", others[i % len(others)], rng.choice([0, 1, 1e6]))
    for i in some():
        builder.link(items[i], "cites", items[rng.choice([i, 0, (i + 3) % size])])
    for name, width in (("few", 2), ("many", 40)):
        if rows := some():
            values = rng.normal(size=(len(rows), width)) * rng.choice([0, 1, 1e20])
            values *= rng.random(values.shape) < rng.choice([0.1, 1])
            builder.features(name, [items[i] for i in rows], values)
    return builder.build().entities(ids=[f"{prefix}{i}" for i in range(size)])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(12))
def test_any_graph(seed):
    rng = np.random.default_rng(seed)
    X = odd_graph(rng, size := int(rng.choice([3, 8, 40])), "p")
    if multilabel := bool(seed % 2):
        sets = [["all"] * (seed % 4 == 1) + ["alpha"] * (i % 3 == 0) for i in range(size - 1)]
    else:
        sets = [[f"c{i % 3}" if i else "alpha"] for i in range(size - 1)]
    model = AutoClassifier().fit(X[:-1], Labels.from_sets(sets, multilabel))
    assert np.isfinite(model.outcome().scores).all()
    for new in (X, odd_graph(rng, 4, "new"), ["alpha"]):
        chances = model.predict_proba(new)
        assert ((chances >= 0) & (chances <= 1 + 1e-6)).all()
        why = model.explain(new[-1:], model.classes_[0])
        by_link = {"identity": why.total, "logistic": expit(why.total)}
        score = by_link[why.link] if why.link in by_link else np.exp(why.total - why.normaliser)
        assert score == pytest.approx(chances[-1, 0], abs=1e-3)
