"""A graph that is larger than the sample gets the dates, and gives the scores, of one in memory."""

import numpy as np
import pytest

import hetnet
from hetnet import features as f

ROOM = 2500


def small(*views):
    return hetnet.Stack([f.Ranks(), f.Degrees(), *views])


def scores_of(parts):
    return {i: row for p in parts for i, row in zip(p.X.iris, p.scores.toarray(), strict=True)}


def check_same(stored, held):
    found, wanted = scores_of(stored), scores_of([held])
    assert found.keys() == wanted.keys() and len(found) > 20
    np.testing.assert_allclose([found[id] for id in wanted], [*wanted.values()], atol=1e-4)


def dates_of(graph):
    return dict(zip(graph.nodes.iris, graph.timeline.dates.tolist(), strict=True))


def stored_dates(stored):
    iris = stored.per_node(lambda own, places: own.nodes.iris.take(places)).blocks()
    pairs = zip(iris, stored.timeline.dates.blocks(), strict=True)
    return {iri: date for own in pairs for iri, date in zip(*own, strict=True)}


def in_memory(model, files):
    label = model.training_.hiding.label
    new = hetnet.load(*files, like=model.training_.graph, label=label)
    return model.classify(hetnet.entities_for(model, new), together=False)


@pytest.fixture
def tables(tables):
    for row in tables["results"][::5]:
        row["status"] = ""
    return tables


def test_the_default_trains_predicts_and_explains(tables, saved, tmp_path):
    files = saved(tables)
    task = hetnet.load(*files, label="status").task(label="status", time="date")
    with hetnet.LargeGraph(*files, sample=ROOM) as large:
        model = large.train(hetnet.AutoClassifier(max_depth=2), label="status", time="date")
        parts = list(large.classify(model))
        assert stored_dates(large._stored(model)) == dates_of(task.graph)
    assert model.training_.hiding == task.X.hiding
    assert len(model.training_.graph) < len(task.graph)
    assert dates_of(model.training_.graph).items() <= dates_of(task.graph).items()
    # The next day's reports would give nearly every label away.
    assert 0.55 < model.outcome().quality().micro_f1 < 0.88

    hetnet.save_model(model, tmp_path / "model.hetnet")
    model = hetnet.load_model(tmp_path / "model.hetnet")
    check_same(parts, in_memory(model, files))
    with hetnet.LargeGraph(*files, sample=ROOM) as large:
        explanation = large.explain(model, parts[-1].X.iris[-1])
    assert explanation.score == pytest.approx(parts[-1].scores[[-1]].max(), abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"label": "status", "time": "date", "hide": ["date", "timestamp"]},
        {"label": "status", "time": ["date", "reports.none"]},
        {"label": "tall", "time": "date"},
    ],
    ids=["hidden columns", "a table that was always there", "by the first row"],
)
def test_a_sample_that_lacks_links_keeps_its_dates(tables, saved, options):
    for row in tables["drivers"][:20]:
        row["tall"] = "yes" if row["height"] % 2 else "no"
    tables["drivers"][20:] = [row | {"tall": ""} for row in tables["drivers"][20:]]
    # Its results and laps may be of any time.
    tables["races"][7]["date"] = ""
    task = hetnet.load(*(files := saved(tables)), label=options["label"]).task(**options)
    with hetnet.LargeGraph(*files, sample=1500) as large:
        model = large.train(small(), **options)
        assert stored_dates(large._stored(model)) == dates_of(task.graph)
    sample = model.training_.graph
    assert model.training_.hiding == task.X.hiding
    assert dates_of(sample).items() <= dates_of(task.graph).items()
    assert len(sample.whole.values_of(hetnet.graph.dating.SETTLED))
    assert "date" not in sample.fields or "hide" not in options


def test_later_rows_change_no_score(tables, saved):
    histories = (
        f.History("driverId/^driverId", f.Ranks()),
        f.NeighbourSummary("^resultId", f.Ranks()),
    )
    task = hetnet.load(*saved(tables), label="status").task(label="status", time="date")
    model = small(*histories).fit(task.X[:100], task.labels[:100])

    def scores():
        with hetnet.LargeGraph(*saved(tables), sample=ROOM) as large:
            found = large.classify(model, [row["resultId"] for row in tables["results"][:360]])
            return np.vstack([part.scores.toarray() for part in found])

    before = scores()
    more = [row | {"reportId": row["reportId"] + "b", "cost": 900} for row in tables["reports"]]
    tables["reports"] += [row | {"timestamp": row["timestamp"] + 400 * 86_400} for row in more]
    np.testing.assert_allclose(scores(), before, atol=1e-6)
    tables["reports"][-len(more) :] = [row | {"timestamp": 900_000_000} for row in more]
    assert abs(scores() - before).max() > 0.01


def of_races(tables, first, last):
    def is_in(row):
        id = row.get("resultId") or row.get("raceId")
        return id is None or first <= int(id[1:].partition("_")[0]) < last

    return {name: list(filter(is_in, rows)) for name, rows in tables.items()}


@pytest.mark.parametrize("last", [20, 1], ids=["of several dates", "of one date"])
def test_a_model_from_memory_labels_later_files(tables, saved, last):
    old = of_races(tables, 0, last)
    # Rows that are too late for training, and not for the new entities.
    old["reports"] = [row | {"resultId": "x0_0"} for row in tables["reports"]]
    task = hetnet.load(*saved(old), label="status").task(label="status", time="date")
    assert (task.X.times is None) == (last == 1)
    views = f.NeighbourSummary("driverId/^driverId", f.Ranks()), f.LinkCount("^resultId")
    model = hetnet.Stack([f.Degrees(), *views], hetnet.WeightedSum("equal"))
    model.fit(task.X, task.labels)
    new = of_races(tables, 20, 29)
    new["results"] = [row | {"status": ""} for row in new["results"]]
    held = in_memory(model, files := saved(new))
    with hetnet.LargeGraph(*files, sample=600) as large:
        check_same(large.classify(model), held)
        explanation = large.explain(model, held.X.iris[30])
        assert not large.is_held
    assert explanation.score == pytest.approx(held.scores[[30]].max(), abs=1e-4)
    if last == 1:
        large = hetnet.LargeGraph(*saved(of_races(tables, 1, 40)), sample=ROOM)
        with large, pytest.raises(hetnet.InputError, match="these entities have over 10"):
            large.classify(model)


def test_one_date_for_all(tables, saved):
    files, options = saved(tables), {"label": "status", "time": "2001-07-01"}
    task = hetnet.load(*files, label="status").task(**options)
    with hetnet.LargeGraph(*files, sample=ROOM) as large:
        model = large.train(small(f.NeighbourSummary("^resultId|raceId", f.Ranks())), **options)
        stored = large._stored(model)
        counts = sum(np.bincount(s.predicate, minlength=50) for s in stored.statements().blocks())
        found = dict(zip(stored.relations, counts.tolist(), strict=False))
        check_same(large.classify(model), in_memory(model, files))
    assert stored.timeline is None and model.training_.hiding == task.X.hiding
    kept, given = (
        {r.iri: len(r) for r in g.relations.values()} for g in (task.graph, task.graph.whole)
    )
    assert kept.items() <= found.items() and kept != given


def test_dates_that_are_links_among_nodes_without_types(tmp_path):
    lines = []
    for n in range(500):
        lines += [f"<urn:x:t{n}> <urn:x:year> <urn:x:y/{1990 + n % 20}> ."] * (n % 50 > 0)
        lines += [f"<urn:x:t{n}> <urn:x:near> <urn:x:t{(n * n + 2) % 500}> ."]
        lines += [f'<urn:x:t{n}> <urn:x:label> "c{n % 2}" .'] * (n % 3 > 0)
    (path := tmp_path / "a.nt").write_text("\n".join(lines))
    task = hetnet.load(path).task(label="label", time="year")
    with hetnet.LargeGraph(path, sample=800) as large:
        model = large.train(hetnet.Stack([f.PathLabels("near")]), label="label", time="year")
        assert stored_dates(large._stored(model)) == dates_of(task.graph)
        assert "label" not in model.training_.graph.fields
        ids = [f"urn:x:t{n}" for n in range(500)]
        held = model.classify(hetnet.load(path).entities(ids=ids))
        check_same(large.classify(model, ids), held)
