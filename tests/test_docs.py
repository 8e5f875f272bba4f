"""The tutorials run as they are written, and the manual's links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# A block is run if it is sh or python, and is saved if a file name follows its language.
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("analyst", "r9,A new clinic,health"),
        ("knowledge-graph", "Information retrieval"),
        ("researcher", "'coauthors': 0."),
    ],
)
def test_tutorial(page, expected, run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    output = ""
    for language, name, body in BLOCK.findall((ROOT / f"docs/tutorials/{page}.md").read_text()):
        if name:
            (tmp_path / name).write_text(body)
        elif language == "python":
            exec(body, {})
            output += capsys.readouterr().out
        else:
            for line in body.splitlines():
                result = run(*shlex.split(line)[1:])
                assert result.status == 0, result.err
                output += result.out
    assert expected in output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
