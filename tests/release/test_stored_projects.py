"""The project folders and exports of every release open with all that they held."""

import json
import shutil
from pathlib import Path

import pytest
from sample_projects import Routes, project_results, served

EXPECTED = {
    file.parent / name: results
    for file in sorted(Path(__file__).parent.glob("pinned/*/projects.json"))
    for name, results in json.loads(file.read_text("utf-8")).items()
}
pytestmark = pytest.mark.parametrize(
    "folder", EXPECTED, ids=lambda folder: f"{folder.parent.name}/{folder.name}"
)


def check(found, expected):
    """An answer may gain fields."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            check(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            check(*pair)
    else:
        assert found == (pytest.approx(expected, abs=2e-5) if type(expected) is float else expected)


def test_a_folder_is_as_it_was(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "projects/pinned")
    with served(tmp_path) as http:
        check(project_results(Routes(http, "pinned")), EXPECTED[folder])


def test_an_export_brings_back_what_people_gave(folder, tmp_path):
    with served(tmp_path) as http:
        answer = http.post("/api/projects/import", content=folder.with_suffix(".zip").read_bytes())
        project = Routes(http, answer.json()["id"])
        # Its model is trained anew, and may guess otherwise.
        check(
            project_results(project), {k: v for k, v in EXPECTED[folder].items() if k != "guesses"}
        )
        if EXPECTED[folder]["vocabulary"]:
            project.choose(kind="classes", vocabulary=True)
            rows = project_results(project)["rows"]
            assert [(row["entity"], row["label"]) for row in rows] == [("p10-0", "ruby")]
