"""No command writes over what it read, or over a decision log."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import hetnet
from hetnet.review import DecisionLog, Entry

NOTES = "id,text,label\n" + "".join(
    f"n{n},{text} {n},{label * (n < 12)}\n"
    for n, (text, label) in enumerate([("cats purr", "cat"), ("dogs bark", "dog")] * 7)
)
KNN = "--label label --model knn"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "data" / "inner").mkdir(parents=True)
    (folder / "tables").mkdir()
    files = {
        "notes.csv": NOTES,
        "data/inner/a.csv": NOTES,
        "labels.csv": "entity,label\nn0,cat\nn1,dog\nn2,cat\nn3,dog\n",
        "parents.csv": "child,parent\ncat,pet\ndog,pet\n",
        "costs.csv": "true,assigned,cost\ncat,dog,2\ndog,cat,1\n",
        "costly.toml": 'type = "knn"\ndecide = { type = "minimum-cost", costs = "costs.csv" }\n',
        "outer.toml": 'type = "hybrid"\n[members.one]\ntype = "costly.toml"\n',
        "copy.pd": "copy(X) :- seen(X);\n",
        "tables/seen.csv": "thing\na\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with zipfile.ZipFile(folder / "packed.zip", "w") as archive:
        archive.writestr("notes.csv", NOTES)
    task = hetnet.load(folder / "notes.csv", label="label").task(label="label")
    hetnet.save_model(hetnet.make_model("knn").fit(task.X, task.labels), folder / "m.hetnet")
    last = task.unlabelled[-1:]
    for name in ("m.decisions.sqlite", "other.log"):
        with DecisionLog(folder / name) as log:
            log.append(Entry("correct", "a", last.ids[0], last.iris[0], last.names[0], ("dog",)))
    return folder


@pytest.fixture(autouse=True)
def here(prepared, tmp_path, monkeypatch):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("soft.csv").symlink_to("data/inner/a.csv")
    Path("log.csv").symlink_to("other.log")
    os.link("data/inner/a.csv", "hard.csv")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        f"classify data {KNN} -o data/inner/a.csv",
        f"classify data {KNN} -o soft.csv",
        f"classify data {KNN} -o hard.csv",
        f"classify soft.csv {KNN} --write-back -o data/inner/a.csv",
        f"classify notes.csv {KNN} --hierarchy parents.csv -o parents.csv",
        f"classify notes.csv {KNN} --costs costs.csv -o costs.csv",
        "classify notes.csv --labels labels.csv -o labels.csv",
        "classify notes.csv --label label --model costly.toml -o costs.csv",
        "train notes.csv --label label --model outer.toml -o costly.toml",
        f"train packed.zip {KNN} -o packed.zip",
        f"evaluate notes.csv {KNN} --test labels.csv --report labels.csv",
        "convert data -o hard.csv",
        "find data --query cats -o soft.csv",
        "predict m.hetnet data -o data/inner/a.csv",
        "review results m.hetnet data -o hard.csv",
        "review retrain m.hetnet data -o hard.csv",
        "review start data --target row -o hard.csv",
        "rules run copy.pd tables -o tables/seen.csv",
        "rules run copy.pd --relation seen=tables/seen.csv -o tables/seen.csv",
        "rules export m.hetnet -o m.hetnet",
    ],
)
def test_an_input_is_never_replaced(run, command):
    before, found = contents(), run(*command.split())
    assert found.status == 2 and "one of the inputs" in found.err
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        f"train notes.csv {KNN} -o m.decisions.sqlite",
        f"train notes.csv {KNN} -o unborn.decisions.sqlite",
        f"train notes.csv {KNN} -o other.log",
        f"train notes.csv {KNN} -o other.log-journal",
        f"classify notes.csv {KNN} -o log.csv",
        "review retrain m.hetnet -o other.log",
        "demo --save-sample other.log",
    ],
)
def test_a_decision_log_is_never_replaced(run, command):
    before, found = contents(), run(*command.split())
    assert found.status == 2 and "decision log" in found.err
    assert contents() == before


def test_python_may_replace_its_input_but_no_log():
    model = hetnet.load_model("m.hetnet")
    hetnet.save_model(model, "m.hetnet")
    with pytest.raises(hetnet.InputError, match="decision log"):
        hetnet.save_model(model, "other.log")


@pytest.mark.parametrize(
    "command",
    [
        "review retrain m.hetnet -o m.hetnet",
        "review export m.hetnet -o sheet.xlsx",
        "review start notes.csv --target row -o sheet.csv",
        f"evaluate data {KNN} --report report.html",
        f"train data {KNN} -o data/model.hetnet",
        f"classify notes.csv {KNN} -o labels.csv",
    ],
)
def test_what_was_not_read_may_be_replaced_and_so_may_a_retrained_model(run, command):
    assert [run(*command.split()).status for _ in range(2)] == [0, 0]


def test_standard_input_is_an_input():
    Path("new.jsonl").write_text(record := '{"text": "cats"}\n')
    with open("new.jsonl") as stream:
        command = [sys.executable, "-m", "hetnet", "predict", "m.hetnet", "-", "-o", "new.jsonl"]
        assert subprocess.run(command, stdin=stream, capture_output=True).returncode == 2
    assert Path("new.jsonl").read_text() == record
