"""The programs that the manual shows run, and print what it says."""

import re
import shlex
from pathlib import Path

import pytest

from hetnet.rules.dictionary import BUILT_IN
from hetnet.rules.link import library_files

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "rules.md").read_text("utf-8")
PROGRAMS = re.findall(r"```prolog\n(.*?)```", MANUAL, re.S)


@pytest.mark.parametrize("text", PROGRAMS[1:], ids=range(1, len(PROGRAMS)))
def test_the_programs_are_sound(run, tmp_path, text):
    (tmp_path / "p.pd").write_text(text, "utf-8")
    result = run("rules", "check", tmp_path / "p.pd")
    assert result.status == 0, result.err


def test_the_first_program_prints_what_is_shown(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grades.pd").write_text(PROGRAMS[0], "utf-8")
    sessions = re.findall(r"^\$ hetnet (.*)\n((?:[^$`].*\n)+)", MANUAL, re.M)
    assert len(sessions) == 2
    for command, shown in sessions:
        assert run(*shlex.split(command)).out == shown


def test_the_reference_names_every_file_and_built_in_relation():
    reference = (DOCS / "rules-reference.md").read_text("utf-8")
    names = [f"`{name}`" for name in library_files()] + [e.signature for e in BUILT_IN.values()]
    assert [name for name in names if name not in reference] == []
