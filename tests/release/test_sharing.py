"""A shared model works on new records, and holds nothing of those that it learned from."""

import csv
import io
import json
import re
import sys
import zipfile

import numpy as np
import pytest
from sample_models import CLASSES, COLOURS, WORDS, items

import hetnet
from hetnet.models import RecordFilter


def record(n):
    colour = COLOURS[n % 3]
    words = " ".join(np.roll(WORDS[colour], n)[:3])
    return {
        "id": f"key{n}x",
        "title": f"{words} rare{n}word pair{n // 2}word",
        "authors": f"Surname{n % 6}, Given; Other{n}, Person",
        "kind": "onlyonce" if n == 7 else ["book", "film"][n % 2],
        "pages": 100 + n,
        "colour": colour * (n < 60),
    }


def write(path, numbers):
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(record(0)))
        writer.writeheader()
        writer.writerows(map(record, numbers))
    return path


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        return b"\n".join(map(archive.read, archive.namelist())).decode("latin-1").lower()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("privatefolder")
    table = write(folder / "secretfile.csv", range(66))
    task = hetnet.load(table).task(label="colour")
    write(folder / "new.csv", range(90, 93))
    model = hetnet.ContentClassifier(hetnet.KNN()).fit(task.X, task.labels)
    hetnet.save_model(model, folder / "whole.hetnet")
    hetnet.save_model(hetnet.share_model(model), folder / "shared.hetnet")
    return folder


def test_nothing_of_a_record_is_in_the_file(folder):
    whole, shared = (unpacked(folder / f"{name}.hetnet") for name in ("whole", "shared"))
    title = " ".join(WORDS["red"][:3])
    for private in (r"key\d+x", r"rare\d", r"pair\d", "surname", "onlyonce", "secretfile", title):
        assert re.search(private, whole) and not re.search(private, shared), private
    assert "privatefolder" not in shared and "cherry" in shared


def test_no_array_has_a_row_for_each_record(folder):
    with zipfile.ZipFile(folder / "shared.hetnet") as archive:
        arrays = [np.load(archive.open(n)) for n in archive.namelist() if n.endswith(".npy")]
    assert arrays and not any({60, 61, 66} & set(array.shape) for array in arrays)


def test_the_order_of_the_words_spells_no_record(folder):
    words = hetnet.load_model(folder / "shared.hetnet").sources_[0].view_.words_
    assert words == sorted(word for own in WORDS.values() for word in own)


def test_the_command_and_the_manifest_say_what_is_held(run, folder, tmp_path):
    result = run("share", folder / "whole.hetnet", "-o", tmp_path / "out.hetnet")
    with zipfile.ZipFile(tmp_path / "out.hetnet") as archive:
        manifest = json.loads(archive.read("manifest.json"))
    assert "15 words that 3 records or more use" in result.out
    assert all(line in result.out for line in manifest["holds"])
    figures = (manifest[key]["micro_f1"] for key in ("quality", "original_quality"))
    assert "micro F1 {:.3f}; the original's {:.3f}".format(*figures) in result.out


def test_it_labels_and_explains_new_records(run, folder, tmp_path, monkeypatch):
    model, new = folder / "shared.hetnet", folder / "new.csv"
    assert run("predict", model, new, "-o", tmp_path / "out.csv").status == 0
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["label"] for row in rows] == COLOURS
    assert run("predict", model, new, "--write-back", "-o", tmp_path / "back.csv").status == 0
    assert "ruby" in run("explain", model, "key90x", "--in", new).out
    assert "its own text" in run("explain", model).out
    line = json.dumps(record(91)).encode() + b"\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(line)))
    assert json.loads(run("predict", model, "-").out)["labels"] == ["green"]


def test_it_is_served(folder):
    client = pytest.importorskip("fastapi.testclient")
    from hetnet.server.app import create_app

    review = hetnet.Review(hetnet.load_model(folder / "shared.hetnet"))
    with client.TestClient(create_app(review), base_url="http://127.0.0.1") as http:
        project = http.get("/v1/projects").json()["projects"][0]["project_id"]
        hits = http.post(f"/v1/projects/{project}/suggest", data={"text": "sky and sea"}).json()
        assert hits["results"][0]["label"] == "blue"
        asked = {"records": [{"fields": {"title": "moss", "pages": 120}}]}
        assert http.post("/api/classify", json=asked).status_code == 200


@pytest.mark.parametrize(
    "command",
    [
        "explain {} key1x",
        "share {} -o again.hetnet",
        "review measures {}",
        "review plan {}",
        "review export {} -o sheet.csv",
        "review retrain {} -o again.hetnet",
    ],
)
def test_what_needs_the_records_refuses_it(run, folder, monkeypatch, command):
    monkeypatch.chdir(folder)
    result = run(*command.format("shared.hetnet").split())
    assert result.status == 2 and "a shared model lacks" in result.err


def test_several_labels_from_a_vocabulary(tmp_path):
    (tmp_path / "items.ttl").write_text(items(range(90), 90) + CLASSES)
    task = hetnet.load(tmp_path / "items.ttl").task("item", "tag", hide=["colour"])
    model = hetnet.AutoClassifier().fit(task.X, task.labels)
    hetnet.save_model(hetnet.share_model(model), tmp_path / "shared.hetnet")
    assert not re.search(r"synthetic:[is]\d|items\.ttl", unpacked(tmp_path / "shared.hetnet"))
    shared = hetnet.load_model(tmp_path / "shared.hetnet")
    (found,) = RecordFilter(shared).records([{"title": "shiny blue denim"}])
    assert sorted(found["labels"]) == ["urn:synthetic:blue", "urn:synthetic:shiny"]
    assert shared.predict_proba([""])[0] == pytest.approx(task.labels.prior, abs=0.1)


def test_rare_categories_are_left_out(tmp_path):
    builder = hetnet.GraphBuilder()
    for n in range(12):
        value = "onlytwice" if n < 2 else ["even", "odd"][n % 2]
        builder.attribute(builder.entity(f"p{n}", "paper"), "kind", value)
    task = builder.build().task(labels={f"p{n}": "ab"[n % 2] for n in range(12)})
    model = hetnet.ContentClassifier().fit(task.X, task.labels)
    hetnet.save_model(shared := hetnet.share_model(model), tmp_path / "shared.hetnet")
    assert shared.predict(task.X[2:4]).tolist() == ["a", "b"]
    assert "onlytwice" not in unpacked(tmp_path / "shared.hetnet")


def test_records_with_only_links_are_refused():
    builder = hetnet.GraphBuilder()
    for n in range(12):
        builder.link(builder.entity(f"p{n}", "paper"), "venue", builder.entity(f"v{n % 2}"))
    task = builder.build().task(labels={f"p{n}": "ab"[n % 2] for n in range(12)})
    with pytest.raises(hetnet.InputError, match="no word or attribute is common to 3 records"):
        hetnet.share_model(hetnet.RelationalClassifier("venue").fit(task.X, task.labels))
