"""Parquet in and out."""

import json
import shutil

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import rdflib

import hetnet
from hetnet.core.errors import InputError
from hetnet.results.table import save_table


def statements(*inputs):
    return set(hetnet.to_rdflib(hetnet.load(*inputs)))


def test_a_file_reads_like_its_frame(goods, tmp_path):
    frame = goods().sample(30, random_state=0)
    for given in (frame, frame.set_index("item_id")):
        given.to_parquet(path := tmp_path / "goods [1].parquet")
        assert statements(path) == statements(frame)
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path, path.name)
    assert statements(tmp_path / "packed.zip") == statements(frame)
    assert statements(path.rename(tmp_path / "no suffix")) == statements(frame)


def test_an_index_that_pandas_only_notes(goods, tmp_path):
    frame = goods().drop(columns="item_id").set_axis(pd.RangeIndex(100, 160, name="item_id"))
    frame.to_parquet(tmp_path / "goods.parquet")
    assert statements(tmp_path / "goods.parquet") == statements(goods())


def test_a_folder_of_tables(shop, tmp_path):
    for name, frame in shop.items():
        frame.to_parquet(tmp_path / f"{name}.parquet")
    assert statements(tmp_path) == statements(shop)


@pytest.mark.parametrize("writer", ["pandas", "polars", "duckdb", "parts"])
def test_parts_and_partitions_are_one_table(shop, tmp_path, writer):
    items, folder = shop["Item"].replace({"tool": "a/b c"}), tmp_path / "Item"
    if writer == "pandas":
        items.to_parquet(folder, partition_cols=["kind", "shop_id"])
    elif writer == "polars":
        pl.from_pandas(items).write_parquet(folder, partition_by=["kind", "shop_id"])
    elif writer == "duckdb":
        duckdb.from_df(items).write_parquet(str(folder), partition_by=["kind", "shop_id"])
    else:
        folder.mkdir()
        items[:50].to_parquet(folder / "part-0.snappy.parquet")
        items[50:].drop(columns="kind").to_parquet(folder / "part-1.snappy.parquet")
    (folder / "_SUCCESS").touch()
    shop["Shop"].to_parquet(tmp_path / "Shop.parquet")
    assert statements(tmp_path) == statements(shop | {"Item": items})


def test_damage_and_deleted_rows_are_refused(goods, tmp_path):
    goods().to_parquet(path := tmp_path / "part-0.parquet")
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta table"):
        hetnet.load(tmp_path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"part-0\.parquet: it cannot be read as Parquet"):
        hetnet.load(path)


@pytest.fixture
def written(tmp_path):
    builder = hetnet.GraphBuilder()
    first, second = builder.entity("1", "paper"), builder.entity("2", "paper")
    builder.text(first, "title", "Kalat", "fi")
    builder.attribute(second, "pages", 12)
    builder.link(first, "cites", second, 0.5)
    builder.features("point", [first], np.array([[1, 2]]))
    hetnet.save(graph := builder.build(), tmp_path / "graph.parquet")
    return graph, tmp_path / "graph.parquet"


def test_a_graph_comes_back_whole(written):
    graph, folder = written
    found = hetnet.load(folder)
    assert statements(found) == statements(graph)
    assert rdflib.Literal("Kalat", "fi") in {value for *_, value in statements(found)}
    assert found.features["point"].matrix.toarray().tolist() == [[1, 2]]
    assert found.report.files == [(str(folder), "parquet")]


def test_relations_that_were_changed_are_read_as_they_are(written):
    path = written[1] / "attribute.parquet"
    pd.read_parquet(path).replace("Kalat", "Fish").to_parquet(path)
    found = hetnet.load(written[1])
    assert found.entities("paper").texts() == ["Fish", ""]
    assert found.relation("cites").weights.tolist() == [0.5]
    assert found.fields["pages"].numbers.tolist() == [12]


def test_commands_read_and_write_it(run, shop, goods, tmp_path):
    items, out = tmp_path / "items.parquet", tmp_path / "out.parquet"
    shop["Item"].drop(columns="kind").to_parquet(items)
    labels = shop["Item"][["item_id", "kind"]].set_axis(["entity", "label"], axis=1)
    labels.to_parquet(tmp_path / "labels.parquet")
    assert run("classify", items, "--labels", tmp_path / "labels.parquet", "-o", out).status == 0
    assert pd.read_parquet(out).merge(goods(), on="item_id").eval("label == kind").sum() == 10
    assert run("classify", items, "--labels", out, "-o", items).status != 0
    assert json.loads(run("inspect", items, "--json").out)["records"] == 60


def test_values_keep_their_types(tmp_path):
    rows = [
        {'a "b"': "=1\n\0é", "n": 2**64 - 1, "x": 0.1, "flag": True, "none": None},
        {'a "b"': "007", "n": None, "x": float("inf"), "flag": None, "none": None},
    ]
    save_table(rows, path := tmp_path / "t.parquet")
    assert pl.read_parquet(path).to_dicts() == rows
    save_table([], path, ["entity", "score"])
    assert pl.read_parquet(path).shape == (0, 2)
