"""Learning as you go."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

import hetnet
from hetnet import AutoClassifier, ContentClassifier, GraphBuilder, InputError, Stack, features
from hetnet.classify.auto.search import Search
from hetnet.core.matrices import dense
from hetnet.features import newcomers
from hetnet.graph import join
from hetnet.graph.growth import growth_of, is_local_work
from hetnet.graph.joining import align, as_aligned
from hetnet.learners import Ridge

EX, CLASSES = "http://example.org/", np.array(["ant", "bee", "cod"])
TEXTS, LABELS = ["cats purr", "a cat naps", "dogs bark", "a dog digs"], ["cat", "cat", "dog", "dog"]


def papers(numbers, title=None, typed=True, weight=1.0):
    """Paper n is of class n modulo 3, which its words and links hint at."""
    builder = GraphBuilder("en")
    for n in numbers:
        rng = np.random.default_rng(n)

        def pick(count, pool, n=n, rng=rng):
            groups = np.where(rng.random(count) < 0.45, n % 3, rng.integers(3, size=count))
            return 3 * rng.integers(pool, size=count) + groups

        paper = builder.entity(f"{EX}p{n}", "paper" if typed else None)
        builder.text(paper, "title", title or " ".join(f"word{w}x" for w in pick(5, 25)))
        for author in pick(2, 50 if n < 900 else 55):
            builder.link(paper, "author", builder.entity(f"{EX}a{author}", "person"), weight)
        for cited in pick(2, 300):
            builder.link(paper, "cites", builder.entity(f"{EX}p{cited}"))
        builder.link(paper, "topic", builder.entity(EX + CLASSES[n % 3]))
    return builder.build()


def chosen(graph, numbers):
    return graph.entities(ids=[f"{EX}p{n}" for n in numbers])


def truth(numbers):
    return [EX + CLASSES[n % 3] for n in numbers]


@pytest.fixture(scope="module")
def graph():
    return papers(range(900))


@pytest.fixture(scope="module")
def everyone(graph):
    X = graph.task("paper", label="topic").X
    return X.select(chosen(graph, range(900)).index)


@pytest.fixture(scope="module")
def saved(everyone, tmp_path_factory):
    model = AutoClassifier(without=["trees"]).fit(everyone[:520], truth(range(520)))
    hetnet.save_model(model, path := tmp_path_factory.mktemp("update") / "model.hetnet")
    return path


@pytest.fixture
def model(saved):
    return hetnet.load_model(saved)


@pytest.fixture
def searches(monkeypatch):
    found, run = [], Search.run
    monkeypatch.setattr(Search, "run", lambda self: found.append(len(self.X)) or run(self))
    return found


def labels_of(model):
    return dict(zip(model.training_.ids, model.labels_.for_sklearn().tolist(), strict=True))


def test_many_updates_come_close_to_a_fresh_fit_and_seldom_search(model, searches):
    everyone = model.training_.select(chosen(model.training_.graph, range(900)).index)
    for start in range(520, 700, 20):
        model.update(everyone[start : start + 20], truth(range(start, start + 20)))
    assert searches == [640] and len(model.training_) == 700
    fresh = clone(model).fit(everyone[:700], truth(range(700)))
    test = everyone[700:]
    assert np.mean(model.predict(test) == fresh.predict(test)) > 0.93
    estimates = [m.outcome().quality().micro_f1 for m in (model, fresh)]
    assert estimates[0] == pytest.approx(estimates[1], abs=0.02)


def test_an_update_from_another_file_is_learned_explained_and_saved(model, saved, searches):
    X = chosen(papers(range(900, 910), "zebra quagga"), range(900, 910))
    model.update(X, [EX + "bee"] * 10)
    assert not searches and len(model.held_out_.truth) == 530
    assert "topic" not in model.training_.graph.relations
    probe = chosen(papers([912], "zebra quagga"), [912])
    assert "zebra" in str(model.explain(probe, EX + "bee")) and model.explain(f"{EX}p905").sources
    hetnet.save_model(model, path := saved.with_name("updated.hetnet"))
    loaded = hetnet.load_model(path)
    assert loaded.drift_ == model.drift_ and loaded.drift_.changed == 10
    assert loaded.predict_proba(probe) == pytest.approx(model.predict_proba(probe), abs=1e-5)
    assert {s.training_.graph for s in loaded.sources_} == {loaded.training_.graph}


def test_a_correction_replaces_the_label_and_a_repeat_changes_nothing(model):
    X = model.training_[[0, 1, 2]]
    model.update(X, [EX + "cod", None, EX + "cod"])
    assert [labels_of(model)[id] for id in X.ids] == [EX + c for c in ("cod", "bee", "cod")]
    assert len(model.training_) == 520 and model.drift_.changed == 1
    sources = model.sources_
    assert model.update(X[:1], [EX + "cod"]).sources_ is sources
    assert len(model.update(X[:1], [EX + "cod"], sample_weight=[0]).training_) == 519


def test_a_new_class_calls_for_a_search(model, searches):
    X = chosen(papers(range(900, 912), "zebra quagga"), range(900, 912))
    model.update(X, ["zoo"] * 12)
    assert searches == [532]
    assert model.predict(chosen(papers([915], "zebra quagga"), [915])).tolist() == ["zoo"]


def test_unlabelled_records_join_the_graph_and_nothing_is_fitted(model):
    first, second = (chosen(papers([n]), [n]) for n in (900, 901))
    old, expected, learner = model.training_[:5], model.predict_proba(first), model.combiner_
    assert model.update(first).predict_proba(first) == pytest.approx(expected, abs=1e-6)
    model.update(second)
    assert model.combiner_ is learner and model.explain(f"{EX}p900").sources
    # What the model has taken in is not joined again.
    assert {model._aligned(X).graph for X in (old, first, second)} == {model.training_.graph}
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict_proba(second) == pytest.approx(model.predict_proba(second), abs=1e-5)


def test_a_corrected_text_is_learned_and_an_older_graph_does_not_undo_it(model):
    old, combiner = model.training_[:1], model.combiner_
    model.update(chosen(papers([0], "zebra"), [0]))
    assert model.combiner_ is not combiner
    assert model.update(old, [EX + "bee"]).training_[:1].texts() == ["zebra"]


def test_shuffled_labels_keep_an_estimate_near_chance(everyone):
    y = np.random.default_rng(0).permutation(truth(range(170)))
    model = AutoClassifier().fit(everyone[:150], y[:150]).update(everyone[150:170], y[150:])
    assert model.drift_.changed == 20 and model.outcome().quality().micro_f1 < 0.43


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_a_failed_update_leaves_the_model_as_it_was(model, monkeypatch, error):
    def fail(*_, **__):
        raise error

    X = chosen(papers([900]), [900])
    before, expected = dict(vars(model)), model.predict_proba(X)
    monkeypatch.setattr(hetnet.LogisticCombiner, "fit", fail)
    with pytest.raises(error):
        model.update(X, [EX + "ant"])
    assert vars(model).keys() == before.keys()
    assert all(value is before[name] for name, value in vars(model).items())
    assert np.array_equal(model.predict_proba(X), expected)


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        (["cat", "dog"], None, "1 entities but 2 rows"),
        ([["cat", "dog"]], None, "several labels"),
        ("cat", None, "y is the text"),
        (["cat"], [-1], "sample_weight"),
        (None, [1], "no labels"),
    ],
)
def test_bad_labels_are_refused(y, weights, message):
    model = ContentClassifier().fit(TEXTS, LABELS)
    with pytest.raises(InputError, match=message):
        model.update(["a cow"], y, weights)
    assert len(model.training_) == 4


@pytest.mark.parametrize("kind", [AutoClassifier, ContentClassifier, hetnet.DeltaKNN])
def test_partial_fit_on_texts(kind):
    model = kind().partial_fit(TEXTS, LABELS, classes=np.array(["cat", "cow", "dog"]))
    assert model.classes_.tolist() == ["cat", "cow", "dog"]
    model.partial_fit(["cows moo", "a cow moos", "dogs bark"], ["cow", "cow", "cat"])
    assert labels_of(model) == dict(zip("012345", ["cat"] * 3 + ["dog"] + ["cow"] * 2, strict=True))
    assert model.predict(["moo"]).tolist() == ["cow"]


def test_classes_that_are_numbers_stay_numbers():
    model = ContentClassifier().fit(TEXTS, [2, 2, 10, 10]).update(["moo", "woof"], [5, 10])
    assert model.update(["purr"], ["2"]).classes_.tolist() == [2, 5, 10]
    assert model.update(["baa", "hm"], np.array([7, np.nan])).classes_.dtype.kind == "i"
    assert len(model.update(["hm?"], [None]).training_) == 8
    with pytest.raises(InputError, match="are numbers"):
        model.update(["hiss"], ["snake"])


def test_several_labels_come_as_sets_or_as_a_matrix():
    model = ContentClassifier().fit(TEXTS, [["pet", label] for label in LABELS])
    model.update(["wolves howl"], np.array([[0, 1, 0]])).update(["moo", "rock"], [["cow"], []])
    assert model.labels_.sets()[4:] == [["dog"], ["cow"], []]
    assert model.classes_.tolist() == ["cat", "dog", "pet", "cow"]


def test_a_stack_keeps_its_costly_views(everyone):
    parts = [features.Spectrum(8), features.Representation(), features.LabelPropagation()]
    model = Stack(parts).fit(everyone[:200], truth(range(200)))
    views = [source.view_ for source in model.sources_]
    model.update(everyone[200:220], truth(range(200, 220)))
    assert [s.view_ in views for s in model.sources_] == [True, False, False]
    fresh = clone(model).fit(everyone[:220], truth(range(220)))
    assert model.predict_proba(everyone) == pytest.approx(fresh.predict_proba(everyone), abs=1e-4)


def test_labels_stay_hidden_without_a_target_type():
    task = papers(range(60), typed=False).task(label="topic")
    model = ContentClassifier(Ridge()).fit(task.X[:30], task.y[:30])
    new = papers([900, 901, 5], typed=False)
    for number in (900, 901):
        model.update(chosen(new, [number]), truth([number]))
    assert "topic" not in model.training_.graph.relations


def test_a_shared_model_refuses():
    shared = hetnet.share_model(ContentClassifier().fit(TEXTS * 3, LABELS * 3))
    with pytest.raises(InputError, match="shared model lacks"):
        shared.update(["a cat"], ["cat"])


WORDS = features.Representation(content=["words", "types"], statistics="graph")


@pytest.mark.parametrize("weight", [1.0, 3.0])
@pytest.mark.parametrize(
    "view",
    [
        WORDS,
        features.Diffusion([features.Topics(WORDS, 8), features.Degrees()], (1, 4), restart=0.1),
        features.LabelPropagation(),
        features.Spectrum(8),
        features.NeighbourMean("cites|^cites", WORDS),
        features.NeighbourCounts("cites|^cites", WORDS),
        features.NeighbourSummary("author/^author", features.Topics(WORDS, 8)),
        features.NeighbourSummary("cites|^cites", features.Degrees(), extremes=True),
        features.Joined([features.Length(WORDS), features.Degrees()]),
        features.IterativeLabels(["author/^author", "cites"], between=features.Degrees(), rounds=0),
        features.IterativeLabels(["author/^author", "cites|^cites"]),
        features.LabelledNeighbours("author/^author"),
        features.LinkedEntities("^cites/author|author"),
    ],
    ids=lambda view: type(view).__name__,
)
def test_a_grown_graph_gives_the_vectors_of_a_whole_one(everyone, view, weight):
    view = clone(view).fit(everyone[:300], hetnet.Labels.of(truth(range(300))))
    known = everyone
    for numbers, title in (([900], None), ([900], "word1x word2x"), ([901, 902], None)):
        new = papers(numbers, title, weight=1.0 if title else weight)
        known = align(chosen(new, numbers), known)
    X = known.select(np.r_[chosen(known.graph, range(900, 903)).index, everyone.index[[7, 500]]])
    whole = as_aligned(replace(X, graph=replace(X.graph)), everyone)
    assert growth_of(X.graph).base is everyone.graph and growth_of(whole.graph) is None
    assert is_local_work(X.graph, X.index[1:3])
    for rows in (slice(None), slice(1, 3)):
        found, expected = (dense(view.transform(own[rows])) for own in (X, whole))
        assert expected.any() and found == pytest.approx(expected, abs=1e-5)

    def reasons(own):
        vector = dense(view.transform(own))[0].astype(float)
        parts = view.explain(own, vector, vector * np.cos(np.arange(len(vector))))
        items = (item for part in parts for item in (*part.terms, *part.neighbours))
        return sum(item.contribution * (1 + len(item.name)) for item in items)

    assert reasons(X[1]) == pytest.approx(reasons(whole[1]), rel=1e-3, abs=1e-4)


def test_a_new_entity_without_some_links_has_no_other_text_read_again(everyone):
    view = features.NeighbourMean("^cites", features.Topics(WORDS, 8)).fit(everyone[:300])
    X = align(chosen(papers([900]), [900]), everyone)
    assert not view.transform(X).any()
    assert not [key for key in X.graph.cache_for(X.graph) if "terms" in str(key)]


def test_a_grown_graph_gives_the_numbers_and_dates_of_a_whole_one():
    def events(numbers):
        builder = GraphBuilder()
        for n in numbers:
            event = builder.entity(f"{EX}p{n}", "event")
            builder.attribute(event, "day", f"{1990 + n % 30}-0{1 + n % 9}-01", "number")
            builder.link(event, "after", builder.entity(f"{EX}p{n % 7}"))
        return chosen(builder.build(), numbers)

    known = events(range(200))
    view = features.Joined([features.Ranks(), features.Dates()]).fit(known)
    X = align(events([204, 211]), known)
    X = X.select([X.index[0], known.index[5], X.index[1]])
    assert growth_of(X.graph).base is known.graph
    assert view.transform(X)[:, :3] == pytest.approx(view.transform(known[[24, 5, 31]])[:, :3])


@pytest.mark.parametrize("steps", [4, 29, 30])
@pytest.mark.parametrize("strangers", [0, 5])
def test_a_large_graph_is_walked_only_near_a_new_entity(everyone, monkeypatch, steps, strangers):
    view = features.LabelPropagation(steps=steps).fit(
        everyone[:300], hetnet.Labels.of(truth(range(300)))
    )

    def found():
        builder = GraphBuilder("en")
        for number in range(strangers):
            builder.link(builder.entity(f"{EX}p900"), "author", builder.entity(f"{EX}new{number}"))
        X = align(chosen(hetnet.load(papers([900]), builder.build()), [900]), everyone)
        vector = view.transform(X)[0].astype(float)
        [part] = view.explain(X, vector, vector * [1, 2, 3])
        assert part.contribution == pytest.approx(vector @ [1, 2, 3])
        return vector, max(
            part.neighbours, key=lambda item: (bool(item.id), abs(item.contribution))
        ).id

    exact, sender = found()
    monkeypatch.setattr(newcomers, "_MANY", 0)
    assert found() == (
        pytest.approx(exact, abs=(0.1 if strangers else 0.02) * abs(exact).max()),
        sender,
    )
    assert (found()[0] == exact).all() == (steps == 4)


def test_walks_near_a_new_entity_follow_an_updated_graph(everyone, monkeypatch):
    monkeypatch.setattr(newcomers, "_MANY", 0)
    model = hetnet.Stack([features.LabelPropagation()]).fit(everyone[:300], truth(range(300)))
    before = model.predict_proba(chosen(papers([900]), [900]))
    builder = GraphBuilder("en")
    builder.link(builder.entity(f"{EX}p400"), "cites", builder.entity(f"{EX}p500"))
    model.update(chosen(hetnet.load(papers([901]), builder.build()), [901]))
    assert growth_of(model.training_.graph) is None
    after = model.predict_proba(chosen(papers([900]), [900]))
    assert (after != before).any()
    monkeypatch.undo()
    assert after == pytest.approx(model.predict_proba(chosen(papers([900]), [900])), abs=0.01)


def test_joining_gives_what_reading_both_would():
    def said(graph):
        rows, iris, values = graph.statements, graph.nodes.iris, graph.literals.values
        ends = [iris[end] if end >= 0 else values[~end] for end in rows.object]
        predicates = [graph.predicates[code].iri for code in rows.predicate]
        assert (np.diff(rows.predicate) >= 0).all() and len(set(values)) == len(values)
        return sorted(zip(np.take(iris, rows.subject), predicates, ends, strict=True))

    joined = papers(range(20))
    for numbers in ([20, 21], [3, 22], [], [21]):
        joined, _ = join(joined, papers(numbers))
    assert len(joined.statements) == len(papers(range(23)).statements)
    assert said(joined) == said(papers(range(23)))


@pytest.mark.parametrize("learner", [None, hetnet.Perceptron()])
def test_partial_fit_passes_over_entities_without_a_label(learner):
    gaps, plain = (hetnet.ContentClassifier(learner).partial_fit(TEXTS, LABELS) for _ in "12")
    gaps.partial_fit(["owls hoot", "dogs purr"], [None, "cat"])
    gaps.partial_fit(["hens cluck"], [None]).partial_fit(["hens cluck"], None)
    plain.partial_fit(["dogs purr"], ["cat"])
    assert np.allclose(gaps.predict_proba(TEXTS), plain.predict_proba(TEXTS))
