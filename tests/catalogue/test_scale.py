"""Many classes and hubs."""

import numpy as np
import pytest

import hetnet
from hetnet.augment.neighbours import bounded_walk
from hetnet.evaluate import abridged
from hetnet.graph import Path

PARENTS = {str(label): f"group{label % 4}" for label in range(30)}
IN_PARTS = {
    **{name: {"type": name} for name in ("naive-bayes", "relational", "name-matching")},
    **{
        name: {"type": name, "members": ["knn", "rocchio"]}
        for name in ("hybrid", "majority-vote", "weighted-vote", "dynamic-selection", "stacking")
    },
    **{
        name: {"type": "knn", "decide": name}
        for name in ("scut", "shared-cut", "rcut", "proportional")
    },
    "costs": {"type": "knn", "decide": {"type": "minimum-cost", "costs": [[[0, 3], [1, 0]]] * 30}},
    "hierarchical": {"type": "hierarchical", "classifier": "knn", "hierarchy": PARENTS},
}
WHOLE = {
    "delta-knn": {"type": "delta-knn", "ks": [5, 10]},
    "pcut": {"type": "knn", "decide": "pcut"},
    "augmented": {"type": "knn", "augment": ["class-dependency"]},
    "preferential": {
        "type": "preferential",
        "classifier": "knn",
        "primary": {str(row): str(row % 30) for row in range(240)},
    },
}


@pytest.mark.parametrize("name", [*IN_PARTS, *WHOLE])
def test_abridged_scores_give_the_same_quality(name, monkeypatch):
    random = np.random.default_rng(0)
    sets = [{str(row % 30), *map(str, random.integers(30, size=row % 2))} for row in range(240)]
    texts = [" ".join([*sorted(own) * 2, *map(str, random.integers(30, size=2))]) for own in sets]

    def qualities():
        model = hetnet.model_from((IN_PARTS | WHOLE)[name])
        own = model.fit(texts, sets).outcome()
        pooled = hetnet.cross_validate(model, texts, sets, folds=2)
        found = [own.quality().micro_f1, pooled.quality().micro_f1, *own.extra.values()]
        return type(pooled.scores), found

    _, expected = qualities()
    monkeypatch.setattr(abridged, "MOST_CELLS", 1000)
    monkeypatch.setattr(abridged, "KEPT", 14)
    monkeypatch.setattr("hetnet.matrices._CELLS_AT_ONCE", 1200)
    if name in IN_PARTS:
        monkeypatch.setattr(abridged.Abridged, "__array__", lambda *_, **__: pytest.fail("whole"))
    assert qualities() == (abridged.Abridged, pytest.approx(expected, abs=0.03))


def test_a_walk_through_a_hub_keeps_its_weight_in_a_fair_sample():
    builder = hetnet.GraphBuilder()
    for number in range(3000):
        venue = builder.entity("hub" if number < 2996 else "small")
        builder.link(builder.entity(f"p{number}", "paper"), "venue", venue)
    graph = builder.build()
    path, papers = Path.parse("venue/^venue", graph), graph.entities("paper").index
    in_hub, in_small = bounded_walk(path, graph, papers[[0, -1]]).toarray()[:, papers]
    assert np.count_nonzero(in_hub) == 500
    assert [in_hub.sum(), in_hub[:1500].sum()] == pytest.approx([1, 0.5], abs=0.01)
    assert in_small.tolist() == [0] * 2996 + [0.25] * 4
