import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
EXPECTED = {
    "bibliographic_graph": r"accuracy: (0\.[89]|1\.0).*\nCheck first: \w+",
    "class_names": r"(?s)An antenna array[\w ]+: Radio design.*Radio design 4\nSecurity 3",
    "data_frames": r"521 +21 +canteen.*\n.*522 +22 +repairs.*\n.*523 +23 +library",
    "duplicates": r"(?s)4 records, 3 works\nIn doubt: Naps.*10.1000/swim.*Also in search.csv \(2\)",
    "plain_text": r"Baking bread at home: cooking\nTwo goals in the final: sport",
    "screening": r"Read (\d\d|1[0-3]\d) of 160 papers, and included \d\d\.\nRecall: ([89]\d|100)%",
    "sparql": r"\w+ -> Information retrieval\n(.*\n)*Added [1-9]\d+ triples",
}


def test_every_example_is_tested():
    assert {script.stem for script in EXAMPLES.glob("*.py")} == {*EXPECTED, "own_parts"}


@pytest.mark.parametrize("name", EXPECTED)
def test_example_runs(name, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert re.search(EXPECTED[name], capsys.readouterr().out)


def test_own_parts_improve_the_default(shared, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["own_parts.py", str(shared / "data")])
    runpy.run_path(str(EXAMPLES / "own_parts.py"), run_name="__main__")
    figures = re.findall(r"(?:accuracy|AUC) (0\.\d+)", capsys.readouterr().out)
    plain, with_augmenter, alone, with_classifier = map(float, figures)
    assert with_augmenter > plain + 0.04 > 0.6
    assert with_classifier > alone + 0.025 > 0.8
