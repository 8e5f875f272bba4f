"""The model files and decision logs of every release give the results that they gave then."""

import json
import shutil
from pathlib import Path

import pytest
from sklearn.base import clone
from stored_results import log_results, model_results

import hetnet

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("pinned/*/results.jsonl"))
EXPECTED = {
    folder / entry["file"]: entry["results"]
    for folder in FOLDERS
    for entry in map(json.loads, (folder / "results.jsonl").read_text("utf-8").splitlines())
}
MODELS = [path for path in EXPECTED if path.suffix == ".hetnet"]


def flat(value, place=""):
    if not isinstance(value, dict):
        return {place: ", ".join(value) if isinstance(value, list) else value}
    return {k: v for key, item in value.items() for k, v in flat(item, f"{place} {key}").items()}


def test_every_pinned_file_has_results():
    assert MODELS and set(MODELS) == {p for folder in FOLDERS for p in folder.glob("*.hetnet")}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_model_file_gives_the_same_results(path, tmp_path):
    if path.stem == "embeddings":
        try:
            hetnet.Embeddings(cache=False).fit(["text"])
        except hetnet.HetnetError as error:
            pytest.skip(str(error))
    assert flat(model_results(path)) == pytest.approx(flat(EXPECTED[path]), abs=2e-5)
    hetnet.save_model(hetnet.load_model(path), again := tmp_path / path.name)
    shutil.copy(path.parent / "new.ttl", tmp_path)
    assert flat(model_results(again)) == pytest.approx(flat(EXPECTED[path]), abs=2e-5)


@pytest.mark.parametrize("name", ["auto", "hybrid", "stacking", "hierarchical", "augmented-scores"])
def test_a_model_of_format_1_trains_again(name, monkeypatch):
    monkeypatch.chdir(FOLDERS[0])
    model = hetnet.load_model(f"{name}.hetnet")
    assert model.held_out_scores().shape == model.labels_.shape
    assert sum(source.share for source in model.summary()) == pytest.approx(1)
    again = clone(model).fit(model.training_, model.labels_)
    assert again.score(model.training_, model.labels_.for_sklearn()) > 0.9


@pytest.mark.parametrize("name", ["auto", "svm", "hybrid", "retrained"])
def test_a_model_of_format_1_takes_an_update(name):
    model = hetnet.load_model(FOLDERS[0] / f"{name}.hetnet")
    X, other = model.training_[:1], model.labels_[[1]].sets()
    assert other != model.labels_[[0]].sets()
    assert model.update(X, other).labels_[[0]].sets() == other
    fresh = clone(model).fit(model.training_, model.labels_)
    assert model.predict_proba(X) == pytest.approx(fresh.predict_proba(X), abs=1e-5)
    if name == "retrained":
        assert model.labels_before_log_[1][[0]].sets() == other


def test_a_retrained_model_keeps_its_first_labels(tmp_path):
    hetnet.save_model(hetnet.load_model(FOLDERS[0] / "retrained.hetnet"), tmp_path / "m.hetnet")
    model = hetnet.load_model(tmp_path / "m.hetnet")
    assert len(model.labels_before_log_[0]) == 24 < len(model.training_)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_decision_log_opens_whole_and_takes_more(folder, tmp_path):
    copy, expected = (
        shutil.copy(folder / "decisions.sqlite", tmp_path),
        EXPECTED[folder / "decisions.sqlite"],
    )
    found = log_results(copy)
    # An entry may gain fields.
    pairs = zip(found["entries"], expected["entries"], strict=True)
    assert found | {"entries": [{key: new[key] for key in old} for new, old in pairs]} == expected
    with hetnet.DecisionLog(copy) as log:
        review = hetnet.Review(hetnet.load_model(folder / "knn.hetnet"), log)
        review.accept("urn:synthetic:i28", "synthetic C")
        assert log.decisions().keys() == {*expected["decisions"], "urn:synthetic:i28"}


def test_a_model_without_labels_has_no_quality():
    model = hetnet.load_model(FOLDERS[1] / "auto-class-names.hetnet")
    with pytest.raises(hetnet.InputError, match="no entity has a label"):
        model.outcome().quality()
