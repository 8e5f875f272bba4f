"""No row that is dated after an entity is evidence for it."""

import copy

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hetnet
from hetnet import features as views
from hetnet.classify.auto.budget import GIB, Budget
from hetnet.classify.auto.finder import CandidateFinder
from hetnet.core.matrices import dense
from hetnet.graph import Path
from hetnet.graph.exploring import has_links, undirected_relations
from hetnet.graph.timeline import snapshot, without_nodes

from .conftest import race_tables

PATHS = [
    "raceId/^raceId",
    "driverId/^driverId",
    "driverId/^driverId/raceId",
    "(^resultId|driverId)/^driverId/^resultId",
    "term/^term",
]


def timed(graph, **options):
    return graph.task("result", label="status", time="date", **options)


def up_to(X, race):
    """The results of the races up to this one."""
    return X[np.array([int(id[1:].partition("_")[0]) <= race for id in X.ids])]


def with_other_future(tables, race, seed):
    """Each row after a race is changed, deleted or kept, and more are added."""
    rng, tables = np.random.default_rng(seed), copy.deepcopy(tables)
    future = race_tables(seed + 1, races=race + 15)

    def number(row):
        return int(row.get("raceId", row.get("resultId"))[1:].partition("_")[0])

    for name in ("races", "results", "laps", "reports"):
        # A report comes a day after its race.
        last = race - (name == "reports")
        kept = [row for row in tables[name] if number(row) <= last]
        known = {row["resultId"] for row in tables["results"]}
        later = (row for row in future[name] if number(row) > last)
        later = [
            row for row in later if name == "results" or row.get("resultId", "") in {"", *known}
        ]
        tables[name] = kept + [row for row in later if name == "races" or rng.random() < 0.8]
    return tables


@pytest.fixture(scope="module")
def searched():
    """A task, and every view that the default would try on it."""
    task = timed(hetnet.load({name: pd.DataFrame(rows) for name, rows in race_tables().items()}))
    X, budget, rng = task.X, Budget(100, GIB), np.random.default_rng(0)
    candidates = CandidateFinder(X, task.labels, (), (), budget, rng).candidates(4, None)
    given = [views.PathLabels(path).fit(X, task.labels) for path in PATHS]
    return task, [*dict.fromkeys(c.view for c in candidates), *given, views.Degrees().fit(X)]


@pytest.mark.parametrize("race", [0, 17, 31])
def test_no_view_of_the_default_sees_later_rows(searched, race):
    task, found = searched
    X, kinds = up_to(task.X, race), {type(view).__name__ for view in found}
    assert kinds >= {"History", "Joined", "LabelledNeighbours", "NeighbourMean", "UnitLength"}
    graph = without_nodes(X.graph, X.graph.timeline.dates > X.times.max())
    alone = hetnet.Entities(graph, X.index, X.classes, X.hiding)
    assert len(graph.statements) < len(X.graph.statements)
    for view in found:
        full, cut = dense(view.transform(X)), dense(view.transform(alone))
        assert np.allclose(full, cut, atol=1e-5), view
    linked = (has_links(g, undirected_relations(X.graph))[X.index] for g in (X.graph, graph))
    assert np.array_equal(*linked)


def test_no_view_of_the_default_sees_labels_that_are_not_earlier(searched):
    task, found = searched
    X, date = task.X, task.X.times[200]
    codes = np.where(X.times >= date, 1 - task.labels.codes, task.labels.codes)
    other = hetnet.Labels.of(task.labels.classes[codes])
    # The prior is the model's, and no entity's evidence.
    other = type("Same", (hetnet.Labels,), {"prior": task.labels.prior})(**vars(other))
    with_labels, part = [view for view in found if view.uses_labels], X[X.times <= date]
    assert len(with_labels) > len(PATHS)
    for view in with_labels:
        before = dense(view.transform(part))
        assert np.allclose(before, dense(copy.copy(view).fit(X, other).transform(part))), view
    for view in (view for view in found if view.pairwise):
        rows, columns = view.transform(X).nonzero()
        assert (X.times[columns] < X.times[rows]).all()


@pytest.mark.parametrize("text", PATHS)
def test_a_walk_is_that_of_the_graph_at_its_date(searched, text):
    """Nothing is lost either: neither the entity's own rows, nor the latest of the others."""
    X = searched[0].X[::97]
    path = Path.parse(text, X.graph)
    values = np.random.default_rng(0).random((len(X.graph), 2))
    walks = path.walk(X.graph, X.index)
    for row, date in enumerate(X.times):
        plain = path.walk(snapshot(X.graph, date), X.index[[row]])
        assert plain.nnz or "^resultId" in text
        assert np.allclose(walks[[row]].toarray(), plain.toarray())
    assert np.allclose(path.gather(X.graph, X.index, values).toarray(), walks @ values, atol=1e-6)
    assert np.allclose(path.bounded_walk(X.graph, X.index, 10**6).toarray(), walks.toarray())


def test_a_history_counts_and_averages_the_earlier_rows(searched):
    task = searched[0]
    X, history = task.X, views.History("driverId/^driverId", type="result", labels=True, last=[3])
    rows = np.flatnonzero([id.endswith("_5") for id in X.ids])
    found = history.fit(X, task.labels).transform(X[rows])
    out = (task.y[rows] == "out") - np.mean(task.y == "out")
    assert np.allclose(np.expm1(5 * found[:, 0]), np.arange(len(rows)), atol=1e-3)
    assert np.allclose(np.expm1(10.0 * found[1:, 1]), np.diff(X.times[rows]), rtol=1e-4)
    assert np.allclose(found[-1, 2:], [out[-4:-1].sum() / 4, out[:-1].sum() / len(rows)])
    assert not found[0].any()
    lagged = history.set_params(lag=0.5).fit(X[:400], task.labels[:400]).transform(X[rows])
    counts, is_new = np.expm1(5 * lagged[:, 0]).round(), rows >= 400
    assert (counts <= np.arange(len(rows))).all() and (counts < np.arange(len(rows)))[~is_new].any()
    assert (counts[is_new] == (~is_new).sum()).all()


class Reports(hetnet.View):
    """Reads the links directly, as a view of one's own may."""

    def transform(self, X):
        links = X.graph.links_of("urn:hetnet:property:resultid").matrix
        drivers = X.graph.relation("driverId").matrix
        return np.c_[links.sum(axis=0), drivers @ drivers.sum(axis=0)][X.index]


class ByReports(hetnet.Classifier):
    def _fit(self, X, labels):
        pass

    def _scores(self, X):
        return Reports().transform(X) + 1.0


class WithReports(hetnet.Augmenter):
    objectives = ("score",)

    def transform(self, values, X):
        return values + Reports().transform(X)


RULES = "score(C, D) :- test_doc(D) & driverId(D, P) & driverId(O, P) & part_of(O, C);"
MODELS = {
    "auto": lambda: hetnet.AutoClassifier(max_depth=2),
    "relational": lambda: hetnet.RelationalClassifier("driverId/^driverId"),
    "own view": lambda: hetnet.Stack([Reports()], hetnet.WeightedSum([1])),
    "own classifier": ByReports,
    "own augmenter": lambda: hetnet.ContentClassifier(augment=[WithReports()]),
    "rules": lambda: hetnet.RuleClassifier(RULES),
}


@pytest.mark.parametrize("name", MODELS)
def test_scores_stay_when_later_rows_are_changed_added_or_deleted(loaded, name):
    """The model is trained anew on each database, and so are its statistics."""
    tables, scores = race_tables(races=14), []
    first = None
    for version in (tables, with_other_future(tables, 10, seed=1)):
        task = timed(loaded(version))
        train, X = up_to(task.X, 8), up_to(task.X, 10)
        model = MODELS[name]().fit(train, task.y[: len(train)])
        if scores and name == "auto":
            # Its random numbers go by the entities' places, which have moved.
            model, X = first, hetnet.Entities(X.graph.whole, X.index)
        first = model
        scores.append(model.class_scores(X[len(train) :]))
    assert np.ptp(scores[0], axis=0).any()
    assert np.allclose(*scores, atol=1e-5)


def test_a_saved_model_dates_new_rows(loaded, tables, tmp_path):
    early = race_tables(races=20)
    task = timed(loaded(early))
    model = hetnet.AutoClassifier(max_depth=2, without=["trees"]).fit(task.X, task.y)
    hetnet.save_model(model, tmp_path / "m.hetnet")
    model, found = hetnet.load_model(tmp_path / "m.hetnet"), []
    assert len(model.outcome().truth) == len(model.estimated_on_) == 108
    for version in (tables, with_other_future(tables, 24, seed=2)):
        X = up_to(loaded(version).entities("result"), 24)[240:]
        updated = copy.deepcopy(model).update(X[:12])
        reasons = model.explain(X[-1])
        found.append(
            [*model.predict_proba(X)[:, 0], *updated.predict_proba(X)[:, 0], reasons.total]
        )
        assert reasons.score == pytest.approx(model.predict_proba(X[-1]).max())
    assert np.allclose(*found, atol=1e-5)


def test_a_model_of_one_date_sees_new_entities_at_their_own(loaded, tables):
    def dated(tables, count):
        results = tables["results"][:count]
        days = ["2001-06-01" if row < 180 else "2001-08-01" for row in range(count)]
        return tables | {
            "results": [r | {"asOf": day} for r, day in zip(results, days, strict=True)]
        }

    first = {name: rows for name, rows in dated(tables, 180).items() if name != "laps"}
    task = loaded(first).task("result", label="status", time="asOf")
    model = hetnet.Stack([views.Spectrum(4), Reports()]).fit(task.X, task.y)
    assert task.X.times is None
    found = []
    for version in (tables, with_other_future(tables, 22, seed=3)):
        version = {name: rows for name, rows in dated(version, 240).items() if name != "laps"}
        found.append(model.predict_proba(loaded(version).entities("result")[180:240]))
    assert np.allclose(*found, atol=1e-4)


@pytest.mark.parametrize(
    "view", [views.Spectrum(), views.LabelPropagation(), views.IterativeLabels(["driverId"])]
)
def test_what_cannot_be_made_safe_is_refused(searched, view):
    task = searched[0]
    with pytest.raises(hetnet.InputError, match="would let later rows reach earlier entities"):
        hetnet.Stack([view]).fit(task.X, task.y)


def test_a_view_of_ones_own_is_refused_for_too_many_dates(loaded):
    rows = [{"id": f"e{n}", "userId": f"u{n % 9}", "at": 10**9 + n, "y": n % 2} for n in range(600)]
    users = [{"userId": f"u{n}", "age": n} for n in range(9)]
    task = loaded({"events": rows, "users": users}).task("event", label="y", time="at")

    class Own(hetnet.View):
        def transform(self, X):
            return sparse.csr_array(Path.parse("userId", X.graph).walk(X.graph, X.index))

    with pytest.raises(hetnet.InputError, match="600 dates are too many"):
        hetnet.Stack([Own()]).fit(task.X, task.y)
    Own.heeds_time = True
    assert len(hetnet.Stack([Own()]).fit(task.X, task.y).predict(task.X)) == 600


def test_a_program_that_runs_once_is_refused(run, saved, tables, tmp_path):
    (tmp_path / "a.pd").write_text(RULES)
    task = ["--target", "result", "--label", "status", "--time", "date"]
    found = run("rules", "run", tmp_path / "a.pd", *saved(tables), *task)
    assert found.status and "rows of all dates" in found.err
