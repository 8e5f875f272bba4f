"""Results as data frames, and in a notebook."""

import datetime as dt
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from lxml import etree, html

import hetnet

MARKUP = '<script>alert(1)</script> & "x" \x01'


def classified(tables, label="kind"):
    task = hetnet.load(tables).task("Item", label=label)
    return hetnet.ContentClassifier().fit(task.X, task.labels).classify(task.unlabelled)


@pytest.mark.parametrize(
    "key", [int, str, "{:05}".format, lambda n: 2**63 + n, lambda n: dt.date.fromordinal(n + 7**7)]
)
def test_predictions_join_back_by_their_key(shop, goods, key):
    items = shop["Item"] = shop["Item"].assign(item_id=list(map(key, range(100, 160))))
    predictions, truth = classified(shop), goods()["kind"][50:].tolist()
    assert items.merge(predictions.to_pandas(), on="item_id")["label"].tolist() == truth
    joined = pl.from_pandas(items).join(predictions.to_polars(), "item_id", maintain_order="left")
    assert joined["label"].to_list() == truth


def test_labels_have_the_type_of_their_column(shop):
    shop["Item"]["kind"] = shop["Item"]["kind"].map({"fruit": 1, "tool": 2})
    assert classified(shop).to_polars().schema["label"] == pl.Int64


def test_rows_without_a_key_go_by_their_position(shop):
    task = hetnet.load(shop["Item"][["text", "price", "kind"]]).task(label="kind")
    found = hetnet.ContentClassifier().fit(task.X, task.labels).classify(task.unlabelled)
    assert found.to_pandas()["row"].tolist() == list(range(50, 60))


def test_predictions_for_a_frame_have_its_index(goods):
    frame, new = goods(), goods(20, 1).sample(5, random_state=0)
    model = hetnet.ContentClassifier().fit(frame, frame["kind"])
    found = model.classify(new).to_pandas()
    assert found["item_id"].equals(new["item_id"])
    assert found["label"].tolist() == new["kind"].tolist()
    assert model.classify(new, top=2).to_pandas().index.equals(new.index.repeat(2))


def test_explanations_and_evaluations(goods):
    frame = goods()
    model = hetnet.AutoClassifier().fit(frame, frame["kind"])
    explanation = model.explain("0")
    assert explanation.to_pandas()["contribution"].sum() == pytest.approx(explanation.total)
    assert model.summary().to_polars()["share"].sum() == pytest.approx(1)
    for result in (model.outcome(), model.outcome().quality()):
        assert result.to_polars()["label", "support"].rows() == [("fruit", 30), ("tool", 30)]


def test_no_library_of_frames_is_needed(goods, tmp_path):
    goods().assign(at=pd.Timestamp("2020-01-01", tz="UTC")).to_parquet(tmp_path / "goods.parquet")
    program = """
import sys
class Absent:
    def find_spec(self, name, *rest):
        if name in ("pandas", "polars", "pytz"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import hetnet
task = hetnet.load("goods.parquet").task(label="kind")
found = hetnet.ContentClassifier().fit(task.X, task.labels).classify(task.X)
found.save("out.parquet")
found.to_pandas()
"""
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert b"This needs pandas, which is not installed" in run.stderr
    assert len(pd.read_parquet(tmp_path / "out.parquet")) == 60


def texts_of(graph):
    picture = etree.fromstring(graph._repr_svg_())
    assert {etree.QName(node).localname for node in picture.iter()} <= {
        *("svg", "g", "rect", "path", "text")
    }
    return list(picture.itertext())


def test_the_picture_has_types_links_and_fields(shop):
    texts = " ".join(texts_of(hetnet.load(shop))).lower()
    for part in ("item 60", "shop 4", "shop_id → shop", "price number", "kind category"):
        assert part in texts


def test_the_picture_of_many_relations_is_bounded():
    builder = hetnet.GraphBuilder()
    nodes = [builder.entity(str(n), f"type {n % 40}") for n in range(500)]
    for n in range(500):
        builder.link(nodes[n], f"relation {n}", nodes[(n * n + 1) % 500])
    texts = texts_of(builder.build())
    assert len(texts) < 400
    assert "24 smaller types are not shown" in texts[-1]
    assert "and 5 more links" in texts


def test_users_text_stays_text(goods):
    frame = goods(40).rename(columns={"shop": MARKUP}).assign(name=MARKUP)
    y = frame.pop("kind").replace("tool", MARKUP)
    assert any(text.startswith("<script>") for text in texts_of(hetnet.load({MARKUP: frame})))
    model = hetnet.AutoClassifier().fit(frame, y)
    predictions = model.classify(frame)
    for result in (model, predictions, predictions.explain("0", MARKUP), model.outcome()):
        page = html.fromstring(result._repr_html_())
        assert "<script>alert(1)</script>" in page.text_content()
        assert page.findall(".//table") and not page.findall(".//script")
    assert len(html.fromstring(predictions._repr_html_()).findall(".//tr")) == 22
    assert "sk-container" in hetnet.AutoClassifier()._repr_html_()
