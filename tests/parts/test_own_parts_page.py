"""The page on writing your own parts runs as it is written."""

import re
import runpy
import shlex
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/own-parts.md"
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def test_each_part_passes_its_check_and_works_on_the_command_line(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    output = ""
    for _, name, body in BLOCK.findall(PAGE.read_text("utf-8")):
        if name:
            Path(name).write_text(body, "utf-8")
            continue
        for program, *words in map(shlex.split, body.splitlines()):
            if program == "python":
                runpy.run_path(words[0], run_name="__main__")
            else:
                result = run(*words)
                assert result.status == 0, result.err
                output += result.out + result.err
    assert "TitleShape" in output and re.search(r"overlap .*\d", output)
