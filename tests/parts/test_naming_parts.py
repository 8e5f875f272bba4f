"""Parts by name: on the command line, in TOML, and in model files."""

import io
import subprocess
import sys
from pathlib import Path

import pytest
from public_api import commands

import hetnet
from hetnet import EvidenceSource, InputError, Representation, features
from hetnet.models.catalog import model_names

MODULE = """
import pathlib
import numpy as np
import hetnet

pathlib.Path("imported").touch()


@hetnet.register("test-text-length")
class TextLength(hetnet.View):
    def transform(self, X):
        return np.array([[len(text)] for text in X.texts()], float)
"""
STACK = """
combiner = { type = "weighted-sum", weights = "equal" }

[[sources]]
type = "knn"

[[sources]]
type = "spectrum"
rank = 4
name = "communities"

[[sources]]
learner = "ridge"
augment = ["term-boost"]

[[sources]]
name = "cited"
learner = { type = "svm", C = 2 }
view = { type = "neighbour-mean", path = "cites", view = "representation" }

[[sources]]
view = { type = "diffusion", views = [{ type = "topics", view = "representation" }] }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(MODULE)
    Path("stack.toml").write_text(STACK)


def test_every_command_takes_import():
    leaves = {name: c for name, c in commands() if not hasattr(c, "commands")}
    assert {"hetnet serve", "hetnet review retrain", "hetnet rules run"} < leaves.keys()
    assert all(any("--import" in p.opts for p in c.params) for c in leaves.values())


@pytest.mark.parametrize("module", ["mine", "mine.py", "./mine.py", "own_package.mine"])
def test_a_view_is_a_model(module, run, sample):
    Path("own_package").mkdir()
    Path("own_package/mine.py").write_text(MODULE)
    flags = "--import", "json", "--import", module, "--model", "test-text-length"
    result = run("train", sample, *flags, "-o", "m.hetnet")
    assert "TextLength: 100%" in result.err and Path("imported").exists()


@pytest.mark.parametrize(
    ("module", "text", "message"),
    [
        ("absent", "", "absent: --import failed with ModuleNotFoundError"),
        ("absent.py", "", "absent.py: --import failed with FileNotFoundError"),
        ("bad.py", "x = 1\ny = x / 0", "bad.py, line 2: --import failed with ZeroDivisionError"),
        ("bad", "x = 1\ndef", "SyntaxError: invalid syntax (bad.py, line 2)"),
    ],
)
def test_a_failed_import_is_a_message(module, text, message, run, sample):
    Path("bad.py").write_text(text)
    result = run("inspect", sample, "--import", module)
    assert result.status == 2 and message in result.err


def test_no_output_replaces_the_module(run, sample):
    assert run("train", sample, "--import", "mine", "-o", "mine.py").status == 2
    assert Path("mine.py").read_text() == MODULE


def test_a_model_file_imports_nothing(run, sample):
    flags = "--source", "test-text-length", "--augment", "class-boost", "--jobs", "1"
    assert run("train", sample, "--import", "mine", *flags, "-o", "m.hetnet").status == 0
    model = hetnet.load_model("m.hetnet")
    assert repr([model.sources, model.augment, model.n_jobs]) == (
        "[['auto', TextLength()], [ClassBoost()], 1]"
    )
    Path("imported").unlink()
    command = [sys.executable, "-m", "hetnet", "explain", "m.hetnet"]
    refused = subprocess.run(command, capture_output=True, text=True, check=False)
    assert refused.returncode == 2 and not Path("imported").exists()
    assert "'test-text-length'" in refused.stderr and "--import" in refused.stderr
    assert "TextLength" in subprocess.check_output([*command, "--import", "mine"], text=True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model knn --source ridge", "the model knn has no --source"),
        ("--source spectrun", "Did you mean spectrum"),
        ("--augment knn", "no augmenter 'knn'"),
        ("--model label-votes", "no model by itself"),
        ("--model topics", "topics needs the key 'view'"),
    ],
)
def test_wrong_names_are_refused(flags, message, run, sample):
    result = run("evaluate", sample, *flags.split())
    assert result.status == 2 and message in result.err


def test_the_names_on_offer(task):
    offered = set(model_names())
    assert not offered & {"label-votes", "given-scores", "scikit-learn", "unit-length"}
    for name in ("ridge", "kernel-ridge", "complement-naive-bayes", "representation"):
        assert name in offered
        assert hetnet.make_model(name).fit(task.X, task.y).outcome().quality().micro_f1 > 0.6


def test_toml_describes_a_stack():
    text = Representation()
    sources = [
        hetnet.make_model("knn", 3),
        ("communities", features.Spectrum(4)),
        EvidenceSource(text, hetnet.Ridge(), augment=[hetnet.TermBoost()]),
        ("cited", EvidenceSource(features.NeighbourMean("cites", text), hetnet.SVM(2))),
        EvidenceSource(features.Diffusion([features.Topics(text)])),
    ]
    model = hetnet.make_model("stack.toml", 3)
    assert list(map(repr, model.sources)) == list(map(repr, sources))
    assert (repr(model.combiner), model.random_state) == ("WeightedSum(weights='equal')", 3)
    default = hetnet.model_from({"sources": ["auto", "spectrum"], "max_depth": 1})
    assert repr(default) == "AutoClassifier(max_depth=1, sources=['auto', Spectrum()])"


def test_a_fault_in_a_source_has_its_line():
    Path("bad.toml").write_text('[[sources]]\ntype = "knn"\n\n[[sources]]\nview = "spectrun"\n')
    with pytest.raises(InputError, match=r"bad\.toml, line 5: there is no view 'spectrun'"):
        hetnet.make_model("bad.toml")


def test_a_stack_works_wherever_a_classifier_does(run, sample, task, monkeypatch):
    assert run("train", sample, "--model", "stack.toml", "-o", "m.hetnet").status == 0
    model, text = hetnet.load_model("m.hetnet"), "query optimisation in databases"
    (label,) = model.predict([text])
    (record,) = hetnet.RecordFilter(model).records([{"title": text}])
    assert record["label"] == label
    monkeypatch.setattr("sys.stdin", io.StringIO("2\nq\n"))
    assert run("review", "m.hetnet").status == 0
    assert run("review", "retrain", "m.hetnet", "-o", "again.hetnet").status == 0
    again = hetnet.load_model("again.hetnet")
    assert (len(again.training_), len(again.sources_)) == (len(task.X) + 1, 5)
    assert "cited" in run("explain", "m.hetnet").out
    refused = run("rules", "export", "m.hetnet")
    assert refused.status == 2 and "Stack" in refused.err
