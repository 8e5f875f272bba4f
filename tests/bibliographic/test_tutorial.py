import re
import shlex
import shutil
from pathlib import Path

import hetnet

TUTORIALS = Path(__file__).resolve().parents[2] / "docs/tutorials"


def test_the_librarians_tutorial(run, tmp_path, monkeypatch):
    page = (TUTORIALS / "librarian.md").read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(TUTORIALS / "librarian", tmp_path / "work"))
    for command in re.findall(r"^hetnet (\w+ library\..*)", page, re.MULTILINE):
        result = run(*shlex.split(command))
        assert result.status == 0, result.err

    graph = hetnet.load("library.bib", "search.ris")
    assert (graph.report.records, len(graph.types["paper"])) == (34, 33)
    # The papers take the three subjects in turn.
    subjects = ["Coastal erosion", "Fisheries", "Shipping"]
    assert re.findall(r"\{hetnet: (.*)\}", Path("labelled.bib").read_text()) == subjects * 3
    assert re.findall("KW  - hetnet: (.*)", Path("labelled.ris").read_text()) == [
        "Shipping",
        *subjects,
    ]
    assert len(hetnet.load("labelled.bib").task(label="keyword").unlabelled) == 9
