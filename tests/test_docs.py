"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import pytest
from public_api import commands

import hetnet
from hetnet.cli.command import Command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# A block is run if it is sh or python, and is saved if a file name follows its language.
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("analyst", "r9,A new clinic,health"),
        ("class-names", "p9,Agenda of the annual meeting,,,"),
        ("data-scientist", "The new track is rock"),
        ("duplicates", "E2 or 102? same title"),
        ("knowledge-graph", "Information retrieval"),
        ("screening", "agree on 2 of the 3 that both read"),
        ("researcher", "'coauthors': 0."),
    ],
)
def test_tutorial(page, expected, run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    output, known = "", {}
    for language, name, body in BLOCK.findall(
        (ROOT / f"docs/tutorials/{page}.md").read_text("utf-8")
    ):
        if name:
            (tmp_path / name).write_text(body, "utf-8")
        elif language == "python":
            exec(body, known)
            output += capsys.readouterr().out
        elif language == "sh":
            for line in body.splitlines():
                result = run(*shlex.split(line)[1:])
                assert result.status == 0, result.err
                output += result.out
    assert expected in output


@pytest.mark.parametrize("page", ["../README", "auto", "results", "review", "screening", "tasks"])
def test_python_in_the_reference(page, library, task, sample, tmp_path, monkeypatch):
    """The pages on methods, rules and formats have tests beside those of their subject."""
    monkeypatch.chdir(tmp_path)
    for name in ("library.ttl", "subjects.ttl"):
        shutil.copy(sample, name)
    shutil.copy(ROOT / "docs/tutorials/librarian/library.bib", ".")
    model = hetnet.make_model("svm").fit(task.X, task.y)
    known = {"hetnet": hetnet, "graph": library, "task": task, "model": model}
    blocks = BLOCK.findall((ROOT / f"docs/{page}.md").read_text("utf-8"))
    programs = [body for language, _, body in blocks if language == "python"]
    assert programs
    for program in programs:
        exec(program, known)


def test_every_command_in_the_manual_and_the_help_parses(run, monkeypatch):
    monkeypatch.setattr(Command, "invoke", lambda self, context: None)
    texts = [body for page in PAGES for *_, body in BLOCK.findall(page.read_text("utf-8"))]
    texts += [command.help for _, command in commands()]
    text = "\n".join(texts).replace("\\\n", " ")
    lines = re.findall(r"(?:^|\| )[ $]*hetnet ((?:'[^']*'|[^'\n])+)", text, re.MULTILINE)
    assert len(lines) > 50
    for line in lines:
        words = takewhile(lambda word: word not in ("|", ">", "&"), shlex.split(line, True))
        result = run(*words)
        assert result.status == 0, f"{line}\n{result.err}"


def test_the_manual_names_every_flag():
    named = set(re.findall(r"--?[\w-]+", " ".join(page.read_text("utf-8") for page in PAGES)))
    options = [(name, p) for name, command in commands() for p in command.params]
    flags = [(name, p.opts) for name, p in options if p.param_type_name == "option"]
    assert [f"{name} {opts[0]}" for name, opts in flags if not named.intersection(opts)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
