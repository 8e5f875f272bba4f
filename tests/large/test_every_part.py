"""Every built-in part trains on a graph that is larger than the sample, and scores as in memory.

A part that gets a name is tested here at once. If it needs settings, they go into `SETTINGS`.
"""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import hetnet as h
from hetnet import features as f
from hetnet.augment.base import Augmenter
from hetnet.core.registry import components
from hetnet.graph import distinct_steps
from hetnet.graph.names import RDF_TYPE, RDFS, XSD

SIZE, WORDS = 240, f.Representation(content=["words"])
NAMES = ["algebra", "botany", "chemistry", "dance", "ethics"]
CONTENT = h.ContentClassifier(h.Ridge())
LINKED = h.Stack([WORDS, f.NeighbourMean("cites", WORDS)])
SETTINGS = {
    **{name: {"view": WORDS} for name in ("columns", "length", "unit-length")},
    **{name: {"path": "author/^author"} for name in ("labelled-neighbours", "history")},
    **{name: {"path": "author"} for name in ("linked-entities", "relational")},
    "link-count": {"path": "^cites"},
    **{f"neighbour-{n}": {"path": "cites", "view": WORDS} for n in ("counts", "mean")},
    **{f"neighbour-{n}": {"path": "cites", "view": f.Ranks()} for n in ("summary", "totals")},
    "augmented-view": {
        "view": f.LinkedEntities("author"),
        "augment": [h.DocumentBoost(path="cites")],
    },
    "diffusion": {"views": [f.Ranks()]},
    "iterative-labels": {"paths": ["author/^author"]},
    "joined": {"views": [f.Ranks(), f.Degrees()]},
    "label-propagation": {"steps": 3},
    "snapshots": {"view": f.Degrees()},
    "spectrum": {"rank": 4},
    "topics": {"view": WORDS, "rank": 4},
    "transformer-view": {"transformer": TfidfVectorizer()},
    "scikit-learn": {"estimator": LogisticRegression()},
    **{f"collection-{name}": {"by": "author", "strength": 0.5} for name in ("scores", "terms")},
    "document-boost": {"path": "^cites"},
    "document-dependency": {"path": "cites", "strength": 0.5},
    "field-weights": {"weights": {"title": 2}},
    "mixture": {"augmenters": [h.CollectionScores("author", 0.5), h.Unchanged()]},
    "augment-hard": {"model": CONTENT, "augmenters": [h.CollectionScores("author", 0.5)]},
    "auto": {"sources": ["auto", h.RelationalClassifier("author")], "max_depth": 1},
    "hierarchical": {"classifier": LINKED, "hierarchy": "parent"},
    "preferential": {"classifier": LINKED, "primary": "main"},
    "stack": {"sources": [WORDS, LINKED]},
}
# These learners take a column for each class, or for each training entity.
VIEWS = {"given-scores": f.PathLabels("author"), "label-votes": f.LabelledNeighbours("cites")}
# A shared model trains no more. Embeddings need a download, and `tests/stored` has them.
PARTS = {
    name: kind
    for base in (f.View, h.Learner, Augmenter, h.Classifier)
    for name, kind in components(base).items()
    if kind.__module__.startswith("hetnet.") and name not in ("shared", "embeddings")
}


def papers():
    rng = np.random.default_rng(0)
    yield from ((f"c{n}", "parent", f"g{n // 2}") for n in range(3))
    yield from ((f"c{n}", RDFS + "label", f'"{NAMES[n]}"') for n in range(3))
    for n in range(SIZE):
        alike = [3 * m + (n % 3 if rng.random() < 0.7 else 0) for m in rng.integers(12, size=6)]
        yield f"p{n}", RDF_TYPE, "Paper"
        yield (
            f"p{n}",
            "title",
            '"the ' + " ".join(f"w{m}x" for m in alike[:4]) + f' of {NAMES[n % 5]}"',
        )
        yield f"p{n}", "date", f'"{np.datetime64("2001-01-01") + 9 * n}"^^<{XSD}date>'
        yield f"p{n}", "pages", f'"{alike[4] + 9 * (n % 3)}"^^<{XSD}integer>'
        yield f"p{n}", "author", f"a{alike[5]}"
        yield from ((f"p{n}", "cites", f"p{(n + 3 * m) % SIZE}") for m in alike[:2])
        yield from [(f"p{n}", "area", f"c{n % 3}"), (f"p{n}", "main", f"c{n % 3}")] * (n % 4 > 0)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    def term(text):
        return text if text[0] == '"' else f"<{text}>" if ":" in text else f"<urn:x:{text}>"

    lines = (" ".join(map(term, own)) + " .\n" for own in papers())
    (path := tmp_path_factory.mktemp("papers") / "all.nt").write_text("".join(lines))
    return path


@pytest.fixture(scope="module")
def engine(path):
    with h.LargeGraph(path, sample=700) as graph:
        yield graph, graph.task(label="area"), h.load(path)


def model_with(name, task):
    kind, settings = PARTS[name], SETTINGS.get(name, {})
    part = kind(distinct_steps(task.graph)) if name == "all-links" else kind(**settings)
    if isinstance(part, h.Classifier):
        return part
    if isinstance(part, Augmenter):
        return h.Stack([WORDS], augment=[part])
    # A combiner that learns would give a weak source no say.
    source = h.EvidenceSource(VIEWS[name], part) if name in VIEWS else part
    return h.Stack([source], h.WeightedSum("equal"))


@pytest.mark.parametrize("name", PARTS)
def test_a_part_scores_as_in_memory(engine, path, same_scores, name):
    graph, task, whole = engine
    model = model_with(name, task)
    with h.LargeGraph(path, sample=700) as own:
        if name in ("history", "hierarchical", "preferential"):
            (graph := own).train(model, label="area", time="date" if name == "history" else None)
        else:
            graph.fit(model, task)
        parts = list(graph.classify(model))
        assert not graph.is_held and len(parts) > 1
    held = model.classify(h.entities_for(model, whole))
    same_scores(parts, held)
    assert len(np.unique(held.scores.toarray().round(3), axis=0)) > 1


def test_a_small_sample_has_the_hierarchy_and_the_primary_labels(path):
    with h.LargeGraph(path, sample=300) as graph:
        model = graph.train(h.PreferentialClassifier(CONTENT, "main"), label="area")
        assert model.always_primary_
        model = graph.train(h.HierarchicalClassifier(CONTENT, "parent"), label="area")
        assert len(model.classes_) == 5
