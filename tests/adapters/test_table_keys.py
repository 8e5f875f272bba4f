"""Keys between tables: declared, given and inferred."""

import sqlite3
from dataclasses import replace

import pandas as pd
import pytest

from hetnet.core.errors import InputError
from hetnet.formats import Reading, ReadOptions, load
from hetnet.formats.tables import ForeignKey
from hetnet_adapters.frames.cells import typed_table
from hetnet_adapters.tables.assembly import TableSet


def table(name, primary="", keys=(), /, **columns):
    """`keys` are written as "a,b>Table.x,y"."""
    parts = [key.replace(">", ".").split(".") for key in keys]
    foreign = [ForeignKey(tuple(a.split(",")), t, tuple(b.split(","))) for a, t, b in parts]
    made = typed_table([(key, values or [1]) for key, values in columns.items()], name)
    if not all(columns.values()):
        made = replace(made, rows=[], lines=[])
    primary = tuple(filter(None, primary.split(",")))
    return replace(made, primary_key=primary, foreign_keys=tuple(foreign))


def declared(*tables, **options):
    reading = Reading(ReadOptions(**options))
    for one in tables:
        reading.builder.report.files.append((one.name, "frame"))
        reading.collector(TableSet).add(one)
    return reading.finish()


def frames(**tables):
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}


def keys_of(graph):
    return {f"{k.table}.{','.join(k.columns)}": k.target for k in graph.report.keys}


def sizes(graph):
    return {name: len(members) for name, members in graph.types.items()}


def roles(graph):
    return {column.name: column.role for column in graph.report.columns}


def ends(graph, relation):
    return {graph.nodes.iris[entity] for entity in graph.relation(relation).targets}


def members(graph, type):
    return {graph.nodes.iris[entity] for entity in graph.types[type]}


@pytest.fixture(scope="module")
def chinook(shared):
    """Its tables as frames, and the keys that it declares."""
    path = shared / "data/chinook/chinook.sqlite"
    database = sqlite3.connect(f"file:{path}?immutable=1", uri=True)
    names = [n for (n,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    tables = {name: pd.read_sql(f"SELECT * FROM {name}", database) for name in names}
    keys = {
        f"{name}.{row[3]}": row[2]
        for name in names
        for row in database.execute(f"PRAGMA foreign_key_list({name})")
    }
    database.close()
    return tables, keys


def statements(graph):
    rows, iris, values = graph.statements, graph.nodes.iris, graph.literals.values
    triples = zip(rows.subject.tolist(), rows.predicate.tolist(), rows.object.tolist(), strict=True)
    return {
        (iris[s], graph.predicates[p].iri, iris[o] if o >= 0 else values[~o]) for s, p, o in triples
    }


@pytest.mark.parametrize("index", [False, True])
def test_chinook_is_one_graph_from_frames_and_from_csv(chinook, tmp_path, index):
    tables, keys = chinook
    for name, frame in tables.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=index)
    graph, saved = load(tables), load(tmp_path)
    assert keys_of(graph) == keys_of(saved) == keys
    assert statements(graph) == statements(saved)
    assert (sizes(graph)["InvoiceLine"], len(graph.relation("TrackId"))) == (2240, 8715)
    task = saved.task("Track", "GenreId")
    assert (len(task.X), task.classes["1"].name) == (3503, "Rock")
    assert not len(task.graph.links_of(saved.relation("GenreId").iri))


def test_named_tables_are_types_of_their_own():
    columns = {"id": [1, 2], "name": ["Ann Lee", "Bo Wu"], "label": ["x", "y"]}
    graph = load(frames(Buyers=columns, Sellers=columns, log_1=columns, log_2=columns))
    assert sizes(graph) == {"Buyers": 2, "Sellers": 2, "log_1": 2, "log_2": 2, "label": 2}
    assert graph.task("buyer").X.index.tolist() == graph.task("Buyers").X.index.tolist()


def test_a_file_answers_to_its_name(write):
    graph = load(write("orders.csv", "id,label\n1,x\n2,y\n"))
    assert graph.task("orders").X.ids == ["1", "2"]


def test_column_types_are_respected(links):
    columns = {
        "size": pd.Categorical([10, 20, 30]),
        "zip": ["10115", "20095", "10115"],
        "text": [1.5, None, 2.0],
        "paid": [True, False, None],
        "at": pd.to_datetime(["2020-01-31 09:05", "2021-02-01 00:00", None]),
        "region": ["NA", "north", "north"],
        "tags": [["a;b"], ["c", "d"], []],
        "v": [[0.5, 1], [0, 2], [1, 1]],
    }
    graph = load(pd.DataFrame(columns))
    assert " ".join(roles(graph).values()) == "link link number link number link link vector"
    assert graph.fields["at"].values == ["2020-01-31T09:05:00", "2021-02-01"]
    assert links(graph, "region")[0] == ("1", "NA")
    assert links(graph, "tags") == [("1", "a;b"), ("2", "c"), ("2", "d")]


TEAMS = table("Team", "year,code", year=[1, 1, 2], code=["A", "B", "A"], wins=[5, 7, 9])
GAMES = {"id": [1, 2, 3, 4], "y": [1, 2, 1, None], "home": ["A", "A", "B", "B"]}


def test_a_composite_key_names_one_row_and_is_hidden_with_its_columns(links):
    graph = declared(TEAMS, table("Game", "id", ["y,home>Team.year,code"], **GAMES))
    assert links(graph, "y+home") == [("1", "1/A"), ("2", "2/A"), ("3", "1/B")]
    assert ends(graph, "y+home") == members(graph, "Team")
    assert {"y+home", "y"} & set(graph.task("Game", "home").graph.relations) == {"y"}
    assert {"y", "home"}.isdisjoint(graph.task("Game", "y+home").graph.relations)


def test_keys_to_one_table_to_itself_and_to_a_unique_column(links):
    ports = table("Port", "id", ["hub>Port.id"], id=[7, 8], iata=["AMS", "OSL"], hub=[None, 7])
    trips = {"from": [7, 8, 8], "to": [8, 9, 9], "via": ["OSL", None, None], "km": [5, 6, 6]}
    keys = ["from>Port.id", "to>Port.id", "via>Port.iata"]
    graph = declared(table("Trip", "", keys, **trips), ports)
    assert sizes(graph) == {"Trip": 3, "Port": 2}
    assert (links(graph, "hub"), links(graph, "via")) == ([("8", "7")], [("1", "8")])
    assert links(graph, "to") == [("1", "8"), ("2", "9"), ("3", "9")]
    assert [w.partition(": ")[2] for w in graph.report.warnings] == [
        "the column 'to' names ids that no row has: 9"
    ]


def test_keys_to_empty_and_absent_tables_still_join_their_holders():
    keys = ["a>Empty.id", "b>Absent.id"]
    rows = table("Row", "id", keys, id=[1, 2, 3], a=[1, 1, 2], b=[5, 6, 7])
    graph = declared(rows, table("Empty", "id", id=[], name=[]))
    assert (len(ends(graph, "a")), len(ends(graph, "b"))) == (2, 3)
    assert ends(graph, "a").isdisjoint(members(graph, "Row"))


FILMS = {"film_id": [1, 2, 3], "title": ["Up we go", "Down again", "Far away"]}
KINDS = {"kind_id": [1, 2], "KindName": ["Drama", "Comedy"]}
PAIRS = {"kind_id": [1, 2, 1], "film_id": [1, 1, 2]}


@pytest.mark.parametrize("more", [{}, {"id": [1, 2, 3]}])
def test_a_bare_link_table_is_a_relation(links, more):
    graph = load(frames(film=FILMS, kind=KINDS, film_kind=more | PAIRS))
    assert sizes(graph) == {"film": 3, "kind": 2}
    assert links(graph, "film_id") == [("1", "1"), ("1", "2"), ("2", "1")]


def test_a_link_table_with_attributes_keeps_its_rows(write, links):
    films = write("films.csv", pd.DataFrame(FILMS).to_csv(index=False))
    rows = "1,7,4.5,964982703\n1,8,3,964982931\n2,7,4.5,964982224\n"
    graph = load(films, write("ratings.csv", f"film_id,userId,stars,timestamp\n{rows}"))
    assert sizes(graph) == {"film": 3, "rating": 3, "user": 2}
    assert graph.fields["stars"].numbers.tolist() == [4.5, 3, 4.5]
    assert len(graph.fields["timestamp"]) == 3
    assert links(graph, "userId") == [("1", "7"), ("2", "8"), ("3", "7")]
    assert ends(graph, "film_id") < members(graph, "film")


def test_a_link_table_may_hold_the_labels():
    dated = PAIRS | {"added": ["2020-01-01", "2020-01-02", "2020-01-03"]}
    graph = load(frames(film=FILMS, kind=KINDS, film_kind=dated), label="kind_id")
    task = graph.task("film", "kind_id")
    assert ([c.name for c in task.classes], task.unlabelled.ids) == (["Drama", "Comedy"], ["3"])
    assert not task.graph.relations


def test_a_column_that_several_tables_have_gives_a_relation_for_each():
    sales = {"id": [1, 2, 3], "film_id": [1, 1, 2], "price": [3.5, 4, 2]}
    graph = load(frames(film=FILMS, sale=sales, loan=sales | {"film_id": [3, 2, 3]}))
    assert list(graph.relations) == ["sale.film_id", "loan.film_id"]
    assert graph.task("loan", "film_id").y.tolist() == ["3", "2", "3"]
    assert not graph.task("sale", "price", hide="film_id", exact_labels=True).graph.relations


SHOP = {
    "Shippers": {"ShipperID": [1, 2, 3], "Company": ["Fast Co", "Slow Co", "Sea Co"]},
    "staff": {"id": [1, 2, 3, 4], "last_name": list("WXYZ"), "boss": [None, 1, 1, 2]},
    "countries": {"id": [1, 2], "code": ["NO", "SE"], "area": [385, 450]},
    "orders": {
        "id": [1, 2, 3, 4, 5, 6],
        "ShipVia": [1, 2, 3, 1, 2, 3],
        "created_by": [2, 3, 3, 4, 2, 2],
        "country_code": ["NO", "SE", "NO", "NO", "SE", "NO"],
        "quantity": [1, 2, 3, 1, 1, 2],
        "sort_order": [1, 2, 1, 2, 1, 2],
        "shippers": [1, 1, 2, 3, 1, 1],
        "userId": [1, 2, 3, 3, 2, 1],
    },
}


def test_keys_are_inferred_and_small_numbers_are_left_alone():
    graph = load(frames(**SHOP))
    assert keys_of(graph) == {
        "staff.boss": "staff",
        "orders.ShipVia": "Shippers",
        "orders.created_by": "staff",
        "orders.country_code": "countries",
    }
    assert (roles(graph)["quantity"], roles(graph)["userId"]) == ("number", "link")
    assert ends(graph, "country_code") == members(graph, "countries")


@pytest.mark.parametrize("fold", [str.lower, str.upper])
def test_keys_are_found_in_names_that_lost_their_case(chinook, fold):
    tables = {name: chinook[0][name].rename(columns=fold) for name in ("Customer", "Employee")}
    found = {column.lower(): table for column, table in keys_of(load(tables)).items()}
    assert found == {"customer.supportrepid": "Employee", "employee.reportsto": "Employee"}


def test_a_composite_key_is_inferred():
    teams = {"yearID": [1, 1, 2, 2], "teamID": list("ABAB"), "wins": [5, 7, 9, 9]}
    games = {"teamID": list("AAB"), "yearID": [1, 1, 2], "runs": [3, 3, 8]}
    assert keys_of(load(frames(teams=teams, games=games))) == {"games.yearID,teamID": "teams"}


def test_given_keys_settle_any():
    given = {"orders.userId": "staff", "orders.ShipVia": None, "STAFF.boss": "none"}
    graph = load(frames(**SHOP), keys=given | {"orders.country_code": "countries"})
    assert set(keys_of(graph)) == {"orders.userId", "orders.created_by", "orders.country_code"}
    assert ends(graph, "userId") < members(graph, "staff")
    assert roles(graph)["ShipVia"] == "number"
    graph = declared(TEAMS, table("Game", "id", **GAMES), keys={"Game.y,home": "Team"})
    assert ends(graph, "y+home") == members(graph, "Team")


@pytest.mark.parametrize(
    ("key", "target", "message"),
    [
        ("userId", "staff", "names no table and column"),
        ("ordres.userId", "staff", "Did you mean orders"),
        ("orders.usrId", "staff", "Did you mean userId"),
        ("orders.userId", "stuff", "Did you mean staff"),
        ("orders.userId,quantity", "staff", "needs 2 columns"),
        ("staff.boss", "orders.quantity", "orders.quantity repeat"),
        ("orders.country_code", "staff", "staff.id has none of NO, SE"),
    ],
)
def test_a_wrong_key_is_refused(key, target, message):
    with pytest.raises(InputError, match=message):
        load(frames(**SHOP), keys={key: target})


def test_keys_must_be_a_dict():
    with pytest.raises(InputError, match="keys is no dict"):
        load(frames(**SHOP), keys=["orders.userId=staff"])


def test_keys_carry_over_to_new_rows(write):
    known = load(frames(**SHOP), keys={"orders.userId": "staff", "orders.ShipVia": None})
    new = load(write("new.csv", "id,userId,ShipVia,country_code\n9,4,2,SE\n"), like=known)
    assert (sizes(new), roles(new)["ShipVia"], new.report.warnings) == ({"orders": 1}, "number", [])
    assert ends(new, "userId") < members(known, "staff")
    assert ends(new, "country_code") < members(known, "countries")


def test_new_rows_of_a_link_table_continue_its_relation():
    known = load(frames(film=FILMS, kind=KINDS, film_kind=PAIRS))
    new = load(frames(film_kind={"kind_id": [2, 2], "film_id": [2, 3]}), like=known)
    assert not new.types
    assert ends(new, "film_id") < members(known, "film")
    assert {new.nodes.iris[e] for e in new.relation("film_id").sources} < members(known, "kind")


def test_a_shared_key_still_answers_to_its_column():
    sales = {"id": [1, 2, 3], "film_id": [1, 1, 2], "price": [3.5, 4, 2]}
    graph = load(frames(film=FILMS, sale=sales, loan=sales))
    assert len(graph.relation("film_id")) == 6


def test_places_among_words_and_years_are_no_keys():
    results = {"place": ["1", "2", "3", "R", "1"], "yearID": [1990, 1990, 1991, 1992, 1992]}
    graph = load(frames(film=FILMS, results=results))
    assert (keys_of(graph), roles(graph)["yearID"]) == ({}, "number")


def test_rows_may_speak_for_a_key_whose_name_points_nowhere():
    jobs = ["Chief", "Pilot", "Pilot", "Cook", "Cook"]
    crew = {"id": [1, 2, 3, 4, 5], "job": jobs}
    trips = {"id": [1, 2, 3], "pilot_id": [2, 3, 2], "gate_id": [2, 3, 3], "km": [9, 8, 8]}
    assert keys_of(load(frames(crew=crew, trips=trips))) == {"trips.pilot_id": "crew"}


def test_keys_make_an_edge_list_keep_its_columns(write):
    nodes = write("nodes.csv", "id,name\n1,Ann\n2,Bo\n")
    edges = write("calls.csv", "from,to,minutes\n1,2,5\n1,2,7\n")
    assert "--key calls.from=TABLE" in load(nodes, edges).report.warnings[0]
    graph = load(nodes, edges, keys={"calls.from": "nodes", "calls.to": "nodes"})
    assert (sizes(graph), graph.fields["minutes"].values) == ({"node": 2, "call": 2}, ["5", "7"])


def test_an_empty_file_among_others_is_passed_over(write):
    files = [write(f"{n}.csv", pd.DataFrame(c).to_csv(index=False)) for n, c in SHOP.items()]
    graph = load(*files, empty := write("notes.csv", "id,text\n"))
    assert (len(keys_of(graph)), "no rows" in graph.report.warnings[0]) == (4, True)
    with pytest.raises(InputError, match="no rows"):
        load(empty)


def test_the_command_takes_and_shows_keys(write, run):
    files = [write(f"{n}.csv", pd.DataFrame(c).to_csv(index=False)) for n, c in SHOP.items()]
    done = run("inspect", *files, "--key", "orders.userId=staff", "--key", "staff.boss=none")
    shown = " ".join(done.out.split())
    assert "orders.userId staff.id set by --key" in shown
    assert "orders.ShipVia Shippers.ShipperID its name is like the table's" in shown
    assert "staff.boss" not in shown
