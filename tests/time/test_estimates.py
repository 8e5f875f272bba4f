"""With a time, every estimate trains on earlier entities and tests on later ones."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import hetnet
from hetnet.evaluate.held_out import inner_folds
from hetnet.evaluate.splits import StratifiedFolds, folds, hold_out, splits_of


def drifting(size=400, seed=0):
    """Each month has a word that tells its class, and that no later month has."""
    rng = np.random.default_rng(seed)
    month, y = np.arange(size) // 20, rng.integers(2, size=size)
    words = [
        f"{'abcdefghijklmnopqrstuvwxyz'[m] * 3}{'xy'[c]} news"
        for m, c in zip(month, y, strict=True)
    ]
    dates = np.datetime64("2010-01") + month
    frame = pd.DataFrame(
        {"text": words, "date": dates.astype(str), "kind": np.array(["a", "b"])[y]}
    )
    return frame.sample(frac=1, random_state=0).rename_axis("id").reset_index()


@pytest.mark.parametrize("seed", range(20))
def test_ties_never_straddle_a_split(seed):
    rng = np.random.default_rng(seed)
    times = np.r_[0, 1, rng.geometric(rng.uniform(0.05, 0.9), rng.integers(60))].astype(float)
    labels = replace(hetnet.Labels.of(rng.choice(["a", "b"], len(times))), times=times)
    for train, test in [*folds(labels, 4), hold_out(labels)]:
        assert times[train].max() < times[test].min()
        assert len(train) == (times < times[test].min()).sum()
    tested = np.concatenate([test for _, test in folds(labels, 4)])
    assert sorted(tested) == np.flatnonzero(times >= times[tested].min()).tolist()
    inner = inner_folds(labels, 0)
    assert sorted(np.concatenate([test for _, test in inner])) == list(range(len(times)))
    assert not any(np.isin(times[test], times[train]).any() for train, test in inner)


def test_splits_that_ignore_the_dates_are_refused():
    labels = replace(hetnet.Labels.of(["a", "b"] * 5), times=np.arange(10.0))
    assert splits_of(2, labels, 0)[1] == "2 time-ordered splits"
    assert len(splits_of([([0, 1], [2])], labels, 0)[0]) == 1
    for wanted in ("loo", KFold(2)):
        with pytest.raises(hetnet.InputError, match=r"later entities|no earlier"):
            splits_of(wanted, labels, 0)


def test_what_holds_only_for_a_while_does_not_flatter():
    graph = hetnet.load({"posts": drifting()})
    plain, task = graph.task(label="kind"), graph.task(label="kind", time="date")
    assert hetnet.AutoClassifier().fit(plain.X, plain.y).outcome().quality().accuracy > 0.95
    model = hetnet.AutoClassifier().fit(task.X, task.y)
    assert model.outcome().quality().accuracy < 0.62
    assert model.estimated_on_.times.min() > np.median(task.X.times)
    is_past = task.X.times < np.quantile(task.X.times, 0.8)
    past = hetnet.AutoClassifier().fit(task.X[is_past], task.y[is_past])
    assert past.classify(task.X[~is_past]).certainty.mean() < 0.65
    assert hetnet.cross_validate(hetnet.make_model("svm"), task).quality().accuracy < 0.62
    found = hetnet.compare(["svm", "knn"], task.X, task.y)
    assert found.method == "5 time-ordered splits" and found["svm"].micro_f1 < 0.62
    splits = list(StratifiedFolds(3).split(task.X, task.y))
    assert all(task.X.times[a].max() < task.X.times[b].min() for a, b in splits)


def test_the_estimate_is_that_of_models_trained_in_the_past(loaded, tables):
    task = loaded(tables).task("result", label="status", time="date")
    model = hetnet.RelationalClassifier("driverId/^driverId").fit(task.X, task.y)
    X, first = model.estimated_on_, model.estimated_on_.times.min()
    before = task.X.times < first
    past = hetnet.RelationalClassifier("driverId/^driverId").fit(task.X[before], task.y[before])
    assert np.allclose(
        model.outcome().scores[X.times == first], past.predict_proba(X[X.times == first])
    )


def test_a_test_set_is_later_than_all_that_trains(loaded, tables):
    graph, status = loaded(tables), {row["resultId"]: row["status"] for row in tables["results"]}
    ids = list(status)
    task = graph.task("result", "status", test={id: status[id] for id in ids[250::9]}, time="date")
    assert task.X.ids == ids[:240]
    with pytest.raises(hetnet.InputError, match="no labelled entity is earlier"):
        graph.task("result", "status", test={id: status[id] for id in ids[::9]}, time="date")


def test_one_frame_takes_its_time_in_fit():
    frame = drifting().drop(columns="id")
    X, y = frame.drop(columns="kind"), frame["kind"]
    model = hetnet.AutoClassifier().fit(X, y, time="date")
    assert model.outcome().quality().accuracy < 0.62
    assert len(model.predict(X[:7])) == 7


def test_the_commands_say_how_they_test(run, saved, tables, tmp_path):
    for row in tables["results"][-24:]:
        row["status"] = ""
    task = [*saved(tables), "--target", "result", "--label", "status", "--time", "date"]
    task += ["--model", "relational"]
    found = json.loads(run("evaluate", *task, "--json", "--report", tmp_path / "r.html").out)
    assert (found["method"], found["entities"]) == ("time-ordered splits", 204)
    assert "204 later entities" in (tmp_path / "r.html").read_text()
    assert "Tested forward in time on 228" in run("evaluate", *task, "--folds", "2").out
    assert "by 5 time-ordered splits" in run("compare", *task, "--model", "svm").out
    trained = run("train", *task, "-o", tmp_path / "m.hetnet")
    assert "Expected on the 24 entities" in trained.out and "Cross-validated" not in trained.out
    assert "result by its raceId" in trained.err
    assert len(run("predict", tmp_path / "m.hetnet", *saved(tables)).out.splitlines()) > 24


def test_a_shared_model_is_tested_forward_and_names_no_record(tmp_path):
    lines = [
        f'<urn:secret:{row.id}> <urn:p:text> "{row.text}"; <urn:p:date> "{row.date}";'
        f' <urn:p:kind> "{row.kind}" .'
        for row in drifting().itertuples()
    ]
    (tmp_path / "posts.ttl").write_text("\n".join(lines))
    task = hetnet.load(tmp_path / "posts.ttl").task(label="kind", time="date", hide=["date"])
    shared = hetnet.share_model(hetnet.make_model("svm").fit(task.X, task.y))
    assert shared.quality_["micro_f1"] < 0.62
    assert "secret" not in repr(shared.training_.hiding)
