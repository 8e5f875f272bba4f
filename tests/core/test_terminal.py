"""Users' text cannot steer a terminal, and reaches a pipe unchanged."""

import json
import sys

import pytest

NAME = "dogs \x1b]0;title\x07 bark \x9b2J"
QUERY = ["--sparql", "SELECT ?text { ?row prop:text ?text }"]


@pytest.fixture
def notes(tmp_path):
    rows = [("cats purr loudly", "cat"), ("dogs bark loudly", "dog"), (NAME, "")]
    lines = (json.dumps({"text": text, "label": label}) for text, label in rows)
    (path := tmp_path / "notes.jsonl").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    "command",
    [
        ["classify", "--model", "knn"],
        ["find", "--query", "dogs"],
        ["query", *QUERY, "--format", "csv"],
        ["query", *QUERY, "--format", "json"],
    ],
)
def test_control_characters_are_spelt_out_on_a_terminal_only(run, notes, monkeypatch, command):
    assert "\x9b" in run(*command, notes).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run(*command, notes).out
    assert r"\u001b]0;title\u0007 bark \u009b2j" in shown.lower()
    assert not {"\x1b", "\x07", "\x9b"} & set(shown)
