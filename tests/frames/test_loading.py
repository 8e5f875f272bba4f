"""Data frames as graphs."""

import datetime as dt
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import Source
from hetnet.formats.tables import read_table
from hetnet_adapters.frames.columns import frame_table

NOON = dt.datetime(2020, 1, 2, 12, tzinfo=dt.UTC)
# By name: a column of Arrow, its type in a table, and its cells.
COLUMNS = {
    "count": (pa.array([1, None, 3]), "number", ["1", "", "3"]),
    "huge": (pa.array([2**64 - 1, 1, 2], pa.uint64()), "number", [str(2**64 - 1), "1", "2"]),
    "share": (pa.array([0.5, np.nan, np.inf]), "number", ["0.5", "", ""]),
    "price": (pa.array([Decimal("1.50"), Decimal(2), None]), "number", ["1.5", "2", ""]),
    "flag": (pa.array([True, None, False]), "boolean", ["true", "", "false"]),
    "word": (pa.array([" NA ", None, "e\u0301"]), "text", ["NA", "", "é"]),
    "day": (pa.array([NOON.date(), None, None]), "date", ["2020-01-02", "", ""]),
    "moment": (
        pa.array([NOON, None, NOON.replace(hour=0)], pa.timestamp("ns", "Asia/Tokyo")),
        "date",
        ["2020-01-02T12:00:00", "", "2020-01-02"],
    ),
    "clock": (pa.array([dt.time(0, 1, 2), None, None]), "number", ["62", "", ""]),
    "tags": (pa.array([["a", "b"], [], None]), "list", ["a\x1fb\x1f", "", ""]),
    "point": (pa.array([[0.5, 1], None, [2, 2]]), "vector", ["0.5\x1f1\x1f", "", "2\x1f2\x1f"]),
    "blob": (pa.array([b"\xff\x00", b"text", None]), "text", ["ff00", "text", ""]),
}


def columns(table):
    return {name: table.column(position) for position, name in enumerate(table.header)}


def statements(graph):
    return set(hetnet.to_rdflib(graph))


@pytest.fixture(params=["arrow", "polars", "pandas", "pandas with arrow types", "parquet"])
def read(request, tmp_path):
    def through_a_file(table):
        pq.write_table(table, tmp_path / "t.parquet")
        return read_table(Source.at(tmp_path / "t.parquet"))

    return {
        "arrow": frame_table,
        "polars": lambda table: frame_table(pl.from_arrow(table)),
        "pandas": lambda table: frame_table(table.to_pandas()),
        "pandas with arrow types": lambda t: frame_table(t.to_pandas(types_mapper=pd.ArrowDtype)),
        "parquet": through_a_file,
    }[request.param]


def test_every_library_gives_the_same_cells_and_types(read):
    table = read(pa.table({name: values for name, (values, *_) in COLUMNS.items()}))
    assert columns(table) == {name: cells for name, (*_, cells) in COLUMNS.items()}
    assert table.types == {name: type for name, (_, type, _) in COLUMNS.items()}


def test_structs_become_columns(read):
    place = [{"city": "Oslo", "at": {"since": NOON}}, None]
    table = read(pa.table({"place": place, "cast": [[{"name": "Al"}, {"name": "Bo"}], []]}))
    assert columns(table) == {
        "place.city": ["Oslo", ""],
        "place.at.since": ["2020-01-02T12:00:00", ""],
        "cast.name": ["Al\x1fBo\x1f", ""],
    }


def test_categories_and_durations(convert):
    frame = pd.DataFrame({"c": pd.Categorical(["x", None]), "d": pd.to_timedelta(["90s", None])})
    table = frame_table(convert(frame))
    assert (table.rows, table.types) == ([["x", "90"], ["", ""]], {"c": "category", "d": "number"})


def test_what_only_pandas_holds():
    frame = pd.DataFrame(
        {
            "id": pd.array([2**62 + 1, None, 1], "Int64"),
            "mixed": [1, "one", pd.NA],
            "sets": [{"b", "a"}, "c", [pd.NA]],
            "month": pd.PeriodIndex(["2020-01", None, "2020-02"], freq="M"),
            "range": pd.cut([1, 2, np.nan], [0, 1, 2]),
            "sparse": pd.arrays.SparseArray([0, 0, 1]),
            "maybe": [{"a": 1}, "plain", None],
        }
    )
    assert columns(frame_table(frame)) == {
        "id": [str(2**62 + 1), "", "1"],
        "mixed": ["1", "one", ""],
        "sets": ["a\x1fb\x1f", "c", ""],
        "month": ["2020-01", "", "2020-02"],
        "range": ["(0.0, 1.0]", "(1.0, 2.0]", ""],
        "sparse": ["0", "0", "1"],
        "maybe": ["", "plain", ""],
        "maybe.a": ["1", "", ""],
    }


@pytest.mark.parametrize(
    ("names", "header"),
    [
        ([0, 1], ["0", "1"]),
        (["a", "A"], ["a", "A 2"]),
        (["a", "a"], ["a", "a 2"]),
        (pd.MultiIndex.from_tuples([("size", "max"), ("n", "")]), ["size.max", "n"]),
    ],
)
def test_odd_column_names(names, header):
    table = frame_table(pd.DataFrame([[5, 6]], columns=names))
    assert (table.header, table.rows) == (header, [["5", "6"]])


def test_an_index_counts_if_it_says_more_than_row_numbers(goods):
    frame = goods(6)[["item_id", "text"]]
    assert frame_table(frame.iloc[[4, 1]]).header == ["item_id", "text"]
    assert frame_table(frame.set_index("item_id", drop=False)).header == ["item_id", "text"]
    assert statements(hetnet.load(frame.set_index("item_id"))) == statements(hetnet.load(frame))
    named = frame[["text"]].set_axis(list("abcdef"))
    assert hetnet.load(named).entities("row").ids == list("abcdef")
    assert frame_table(goods(6).set_index(["kind", "item_id"])).header[:2] == ["kind", "item_id"]
    assert list(frame.columns) == ["item_id", "text"]


def test_frames_and_files_give_one_graph(shop, convert, tmp_path):
    for name, frame in shop.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    expected = statements(hetnet.load(tmp_path))
    graph = hetnet.load({name: convert(frame) for name, frame in shop.items()})
    assert statements(graph) == expected
    assert len(graph.relation("shop_id")) == 60
    other = (tmp_path / "Shop.csv").rename(tmp_path / "export 3.csv")
    assert statements(hetnet.load({"Item": convert(shop["Item"]), "Shop": other})) == expected


def test_a_key_with_gaps_still_links(shop):
    shop["Item"].loc[0, "shop_id"] = np.nan
    graph = hetnet.load(shop)
    assert len(links := graph.relation("shop_id")) == 59
    assert {graph.nodes.ids[shop] for shop in links.targets} == {"0", "1", "2", "3"}


def test_one_of_several_tables_may_be_empty(shop):
    graph = hetnet.load(shop | {"Refund": pd.DataFrame({"refund_id": [], "item_id": []})})
    assert statements(graph) == statements(hetnet.load(shop))


def test_other_tables_in_memory():
    table = pa.table({"id": ["a", "b"], "text": ["cod", "lava"]})
    for given in (table.to_batches()[0], table.to_reader(), duckdb.from_arrow(table)):
        assert hetnet.load(given).entities().texts() == ["cod", "lava"]


def test_labels_may_be_a_frame(shop, convert):
    items = shop["Item"]
    graph = hetnet.load(convert(items.drop(columns="kind")))
    task = graph.task(labels=convert(items[["item_id", "kind"]]))
    assert task.labels.for_sklearn().tolist() == items["kind"][:50].tolist()


def test_refusals():
    loop = {}
    loop["self"] = loop
    for given, message in [
        (pd.DataFrame({"a": []}), "has no rows"),
        (pl.DataFrame(), "has no columns"),
        ({"Track": [1, 2]}, "the table 'Track' is a list"),
        (pd.DataFrame({"a": [loop]}), "nested more than"),
    ]:
        with pytest.raises(InputError, match=message):
            hetnet.load(given)


def test_equal_rows_each_train_and_get_a_prediction(tmp_path):
    frame = pd.DataFrame({"deck": ["a", "b"] * 12, "kind": ["x", "y"] * 9 + [None] * 6})
    frame.to_parquet(tmp_path / "rows.parquet")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for source in (frame, tmp_path / "rows.parquet", tmp_path / "rows.csv"):
        task = hetnet.load(source).task(label="kind")
        found = hetnet.AutoClassifier().fit(task.X, task.y).classify(task.unlabelled).to_pandas()
        assert len(task.X) == 18
        assert found[["row", "label"]].values.tolist() == [[n, "xy"[n % 2]] for n in range(18, 24)]
