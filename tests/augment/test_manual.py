import re
from pathlib import Path

import pytest

from hetnet.models.config import load_config

BLOCK = re.compile(r"^```(python|toml)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", ["augmenters.md", "representation.md"])
def test_the_examples_run_and_toml_says_the_same_as_python(page, task, write):
    names = {"task": task, "__name__": "manual"}
    for language, body in BLOCK.findall((Path(__file__).parents[2] / "docs" / page).read_text()):
        if language == "python":
            exec(body, names)
        else:
            assert repr(load_config(write("model.toml", body)).augment) == repr(names["augment"])
    assert len(names["model"].predict(task.unlabelled)) == len(task.unlabelled)
