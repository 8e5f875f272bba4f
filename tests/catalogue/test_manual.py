"""The examples of the pages on methods run as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from hetnet import make_model

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", ["augmenters", "classifiers", "experiments", "representation"])
def test_examples(page, task, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("demo", "--save-sample", "library.ttl")
    names = {"task": task, "__name__": "manual"}
    text = (Path(__file__).parents[2] / f"docs/{page}.md").read_text(encoding="utf-8")
    for language, name, body in BLOCK.findall(text):
        if name:
            Path(name).write_text(body, encoding="utf-8")
        if language == "toml":
            assert make_model(name).fit(task.X, task.y).outcome().quality().micro_f1 > 0.5
            if page in ("augmenters", "representation"):
                assert repr(make_model(name).augment) == repr(names["augment"])
        elif language == "python":
            exec(body, names)
        # A sentence model would have to be downloaded.
        elif language == "sh" and "--embeddings" not in body:
            for line in body.splitlines():
                result = run(*shlex.split(line)[1:])
                assert result.status == 0, result.err
    assert names["model"].fit(task.X, task.y).score(task.X, task.y) > 0.5
