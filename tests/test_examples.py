import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
EXPECTED = {
    "bibliographic_graph": r"accuracy: (0\.[89]|1\.0).*\nCheck first: \w+",
    "plain_text": r"Baking bread at home: cooking\nTwo goals in the final: sport",
    "own_augmenter": r"augmented: macro F1 0\.\d\d\nLoaded again: \[FavourSmallClasses\(\)\]",
    "sparql": r"\w+ -> Information retrieval\n(.*\n)*Added [1-9]\d+ triples",
}


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_example_runs(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert re.search(EXPECTED[script.stem], capsys.readouterr().out)
