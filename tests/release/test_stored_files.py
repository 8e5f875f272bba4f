"""The model files and decision logs of every release give the results that they gave then."""

import json
import shutil
from pathlib import Path

import pytest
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
def test_a_model_file_gives_the_same_results(path):
    if path.stem == "embeddings":
        try:
            hetnet.Embeddings(cache=False).fit(["text"])
        except hetnet.HetnetError as error:
            pytest.skip(str(error))
    assert flat(model_results(path)) == pytest.approx(flat(EXPECTED[path]), abs=2e-5)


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
