"""Which date each row gets."""

import math
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

import hetnet
from hetnet.graph import Path
from hetnet.graph.moments import moments, notation_of


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def date_of(task, id):
    return task.graph.timeline.dates[task.graph.naming.find(id)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((text, "2017-01-01") for text in ("2017", "2017.0", "2017Z", "c2017", "[2017?]")),
        *((text, "2017-03-01") for text in ("2017-03", "201703", "2017 Mar", "March 2017")),
        *(
            (text, "2017-03-24")
            for text in (
                "20170324",
                "2017/3/24",
                "24.03.2017",
                "3/24/2017",
                "24/3/17",
                "2017-03-24+02:00",
                "24 Mar 2017",
            )
        ),
        *(
            (text, "2017-03-24T10:00")
            for text in (
                "2017-03-24 10:00:00",
                "2017-03-24T12:00+02:00",
                "2017-03-24T10:00:00Z",
                "1490349600",
                "1490349600000",
                "3/24/2017 10:00 AM",
                "2017-03-24 10:00:00 UTC",
            )
        ),
    ],
)
def test_dates_are_read_as_people_write_them(written, meant):
    assert moments([written], notation_of([written], "")).tolist() == [at(meant)]


def test_what_is_no_date_is_not_taken_for_one():
    assert not any(notation_of([text], "") for text in ("1:34:50.616", "May", "Toy Story (1995)"))
    with pytest.raises(hetnet.InputError, match="day and month may be either way"):
        notation_of(["1/2/2017", "3/2/2017"], "sold")


def shop(**more):
    orders = [
        {"orderId": f"o{n}", "clerkId": f"c{n % 3}", "placed": f"2020-01-{n + 1:02}", "late": n % 2}
        for n in range(12)
    ]
    clerks = [
        {"clerkId": f"c{n}", "born": f"198{n}-05-06", "hired": f"2019-0{n + 1}-07"}
        for n in range(3)
    ]
    lines = [{"lineId": f"l{n}", "orderId": f"o{n // 2}", "price": n + 0.5} for n in range(24)]
    return {"orders": orders, "clerks": clerks, "lines": lines} | more


def test_other_tables_are_dated_by_their_own_columns_or_their_parents(loaded, caplog):
    graph = loaded(shop())
    task = graph.task("order", label="late", time="placed")
    assert date_of(task, "l5") == date_of(task, "o2") == at("2020-01-03")
    assert date_of(task, "c1") == at("2019-02-07")
    assert "order by placed; clerk by the last of born, hired; line by its orderId" in caplog.text
    for time, date in (("clerks.born", at("1981-05-06")), ("clerk.none", -math.inf)):
        assert date_of(graph.task("order", label="late", time=["placed", time]), "c1") == date
    hidden = graph.task("order", label="late", time="placed", hide=["placed"])
    assert date_of(hidden, "l5") == at("2020-01-03") and "placed" not in hidden.graph.fields


def test_a_row_known_only_by_its_year_comes_at_its_end(loaded):
    rows = [{"reviewId": f"v{n}", "clerkId": f"c{n % 3}", "year": 2019 + n // 3} for n in range(6)]
    task = loaded(shop(reviews=rows)).task("order", label="late", time="placed")
    assert date_of(task, "v0") <= task.X.times.min() < at("2020-12-30") < date_of(task, "v3")


def test_rows_without_a_date_are_no_evidence_and_do_not_train(loaded, caplog):
    tables = shop()
    tables["orders"][3]["placed"] = tables["orders"][4]["placed"] = tables["orders"][4]["late"] = ""
    task = loaded(tables).task("order", label="late", time="placed")
    assert "o3" not in task.X.ids and task.unlabelled.ids == ["o4"]
    assert "1 labelled entities have no date" in caplog.text
    assert date_of(task, "l6") == math.inf
    walk = Path.parse("clerkId/^clerkId", task.graph).walk
    last = task.X[task.X.row_of("o9")]
    assert sorted(last.select(walk(task.graph, last.index).indices).ids) == ["o0", "o6", "o9"]
    assert walk(task.graph, task.unlabelled.index).nnz == 4


def films(**columns):
    movies = [{"movieId": f"m{n}", "again": n % 2, **columns} for n in range(6)]
    ratings = [
        {"ratingId": f"r{n}", "movieId": f"m{n % 6}", "timestamp": 1483228800 + 1000 * (n - 8)}
        for n in range(18)
    ]
    return {"movies": movies, "ratings": ratings}


def test_entities_without_a_date_have_that_of_their_first_row(loaded, caplog):
    task = loaded(films()).task("movie", label="again", time="timestamp")
    assert task.X.times.tolist() == [1483228800 + 1000 * (n - 8) for n in range(6)]
    assert "movie by the first row that refers to it" in caplog.text


def test_the_first_row_may_have_its_date_from_its_parent(loaded):
    tables = shop(
        goods=[{"goodId": f"g{n}", "size": n + 0.5, "kind": "ab"[n % 2]} for n in range(8)]
    )
    for n, line in enumerate(tables["lines"]):
        line["goodId"] = f"g{n % 8}"
    task = loaded(tables).task("good", label="kind", time="placed")
    assert task.X.times.tolist() == [at(f"2020-01-0{1 + n // 2}") for n in range(8)]


@pytest.mark.parametrize(
    ("columns", "time"),
    [
        ({}, "2017-01-01"),
        ({}, ["timestamp", "2017"]),
        ({"asOf": "2017-01-01"}, "asOf"),
        ({"timestamp": 1483228800}, "timestamp"),
    ],
)
def test_one_date_for_all_leaves_out_the_later_rows(loaded, columns, time):
    task = loaded(films(**columns)).task("movie", label="again", time=time)
    assert task.graph.entities("rating").ids == [f"r{n}" for n in range(9)]
    assert len(task.X) == 6 and not task.labels.is_timed


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ("plaecd", "Did you mean placed"),
        ("clerks.placed", "no column of clerk 'placed'"),
        ("shops.placed", "no type 'shops'"),
        ("note", "such as 'call soon', not dates"),
        ("week", "of week and clerk.born, only one holds dates"),
    ],
)
def test_a_time_that_cannot_work_is_refused(loaded, time, message):
    tables = shop()
    for week, row in enumerate(tables["orders"]):
        row |= {"week": week + 0.5, "note": "call soon"}
    with pytest.raises(hetnet.InputError, match=message):
        loaded(tables).task("order", label="late", time=time)


def test_rdf_dates_with_zones(tmp_path):
    stamps = ["2020-01-01T23:30:00-02:00", "2020-01-02T01:00:00Z", "2020-01-02T05:00:00+05:00"]
    lines = ["@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> ."]
    lines += [
        f':p{n} :sent "{stamp}"^^xsd:dateTime; :by :ann; :kind "{"ab"[n % 2]}" .'
        for n, stamp in enumerate(stamps)
    ]
    (tmp_path / "posts.ttl").write_text("\n".join(lines))
    task = hetnet.load(tmp_path / "posts.ttl").task(label="kind", time="sent")
    assert np.argsort(task.X.times).tolist() == [2, 1, 0]


def test_the_years_of_a_bibliography(tmp_path):
    entries = [
        f"@article{{p{n}, title={{Study {n} of owls}}, year={{{2000 + n // 4}}},"
        f" author={{{['Lee, Ann', 'Roy, Bo'][n % 2]}}}, groups={{{'ab'[n % 2]}}}}}"
        for n in range(24)
    ]
    (tmp_path / "library.bib").write_text("\n".join(entries))
    task = hetnet.load(tmp_path / "library.bib").task("paper", label="groups", time="year")
    votes = hetnet.features.LabelledNeighbours("author/^author").fit(task.X).transform(task.X)
    assert np.diff(votes.indptr).tolist() == [2 * (n // 4) for n in range(24)]


def test_a_table_of_labels_may_hold_the_dates(run, saved, tmp_path):
    tables = films(title="A film")
    rows = [{"movieId": m["movieId"], "kind": "ab"[m.pop("again")]} for m in tables["movies"]]
    dated = [row | {"timestamp": f"2017-01-01 00:{10 * n:02}"} for n, row in enumerate(rows)]
    files, (labels,) = saved(tables), saved({"labels": dated})
    done = run(
        "train", *files, "--labels", labels, "--time", "timestamp", "-o", tmp_path / "m.hetnet"
    )
    assert not done.status, done.err
    model, expected = (
        hetnet.load_model(tmp_path / "m.hetnet"),
        at("2017-01-01") + 600 * np.arange(6),
    )
    assert model.classes_.tolist() == ["a", "b"]
    assert model.training_.times.tolist() == expected.tolist()
    graph, frame = hetnet.load(*files), pd.DataFrame(dated)
    assert graph.task("movie", labels=frame, time="timestamp").X.times.tolist() == expected.tolist()
    with pytest.raises(hetnet.InputError, match="'m0' has several dates"):
        graph.task("movie", labels=frame.assign(movieId="m0"), time="timestamp")
