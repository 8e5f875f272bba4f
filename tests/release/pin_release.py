"""Pin this version's API, model files, decision log and projects: make pins"""

import io
import json
import logging
import re
import shutil
import sys
import zipfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from public_api import api_lines
from sample_models import trained_models, write_inputs, write_log
from sample_projects import write_projects
from stored_results import log_results, model_results

import hetnet
from hetnet.core.registry import components

HERE = Path(__file__).resolve().parent
# Scores are abridged only where there are many millions.
ONLY_IN_LARGE_MODELS = {"abridged"}


def pin():
    """Write into the current folder, and return the components that no file holds."""
    write_inputs(Path())
    Path("api.txt").write_text("\n".join(api_lines()) + "\n", encoding="utf-8")
    write_log("decisions.sqlite")
    results, missing = {"decisions.sqlite": log_results("decisions.sqlite")}, set(components())
    missing -= ONLY_IN_LARGE_MODELS
    for name, model in trained_models():
        hetnet.save_model(model, path := Path(f"{name}.hetnet"))
        results[path.name] = model_results(path)
        with zipfile.ZipFile(path) as archive:
            text = archive.read("objects.json").decode()
        missing -= set(re.findall(r'"(?:class|record)": "([^"]+)"', text))
    lines = (json.dumps({"file": name, "results": found}) for name, found in results.items())
    Path("results.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    projects = json.dumps(write_projects(Path()), indent=1)
    Path("projects.json").write_text(projects + "\n", encoding="utf-8")
    return sorted(missing)


def check_no_path(data, name):
    """Nothing that is pinned may name a folder of this machine."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                check_no_path(archive.read(member), f"{name}/{member}")
    for place in (gettempdir(), HERE.parents[1], sys.prefix, Path.home()):
        assert f"{place}/".encode() not in data, f"{name} holds the path {place}"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    target = HERE / "pinned" / version("hetnet")
    with TemporaryDirectory() as folder:
        with chdir(folder):
            missing = pin()
        if target.exists():
            shutil.rmtree(target)
        shutil.copytree(folder, target)
    for path in filter(Path.is_file, target.rglob("*")):
        check_no_path(path.read_bytes(), path)
    print(f"Wrote {target}.")
    if missing:
        sys.exit(f"No model holds {', '.join(missing)}. Add one to sample_models.py.")
