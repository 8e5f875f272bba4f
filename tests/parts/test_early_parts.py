"""Parts that were written for release 0.1.0, and the model files that hold them."""

import subprocess
import sys

import early_parts
import numpy as np
import pytest
from early_parts import SAVED, LongTerms, Overlap, Sharpen, WordCounts

import hetnet
from hetnet import AutoClassifier

MODELS = early_parts.models()
WITHOUT = (
    *("phrases", "letters", "topics", "names", "paths", "long paths", "identities", "labels"),
    *("tallies", "diffusion", "eigenvectors", "gaussian", "svm", "centroids", "rivalry"),
)


@pytest.mark.parametrize("name", MODELS)
def test_their_model_files_give_the_same_scores(name, task, tmp_path):
    expected = pytest.approx(np.load(SAVED / "scores.npz")[name], abs=1e-5)
    model = hetnet.load_model(SAVED / f"{name}.hetnet")
    assert model.predict_proba(task.unlabelled) == expected
    hetnet.save_model(model, tmp_path / "again.hetnet")
    assert hetnet.load_model(tmp_path / "again.hetnet").predict_proba(task.unlabelled) == expected


@pytest.mark.parametrize(
    "model",
    [
        *MODELS.values(),
        AutoClassifier(["auto", Overlap(), WordCounts()], augment=[LongTerms(), Sharpen()]),
    ],
    ids=[*MODELS, "sources"],
)
def test_they_train_save_and_load(model, task, tmp_path):
    assert model.fit(task.X, task.y).outcome().quality().break_even["macro"] > 0.6
    hetnet.save_model(model, tmp_path / "m.hetnet")
    scores = hetnet.load_model(tmp_path / "m.hetnet").predict_proba(task.unlabelled)
    assert scores == pytest.approx(model.predict_proba(task.unlabelled))


def test_an_entry_point_makes_them_known(tmp_path):
    folder = tmp_path / "early-1.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: early\nVersion: 1\n")
    (folder / "entry_points.txt").write_text("[hetnet.components]\nearly = early_parts\n")
    program = (
        "import sys; sys.path += sys.argv[1:3]; import hetnet;"
        "print(hetnet.load_model(sys.argv[3]).learner, hetnet.make_model('early-word-counts'))"
    )
    command = [sys.executable, "-c", program, tmp_path, SAVED.parent, SAVED / "content.hetnet"]
    assert subprocess.check_output(command, text=True) == "Overlap() WordCounts()\n"


def test_the_names_in_without(task):
    def paths(without):
        model = AutoClassifier(without=without).fit(task.X, task.y)
        return {share.path for share in model.summary()} - {""}

    assert paths(()) and not paths(WITHOUT)
