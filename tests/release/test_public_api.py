"""What a release made public stays. Additions pass; see docs/contributing.md."""

import ast
import re
from pathlib import Path

import pytest
from public_api import api_lines, broken, public_names

ROOT = Path(__file__).parents[2]
PINNED = sorted(Path(__file__).parent.glob("pinned/*/api.txt"))


def test_every_release_s_api_is_kept():
    current = api_lines()
    assert PINNED
    for path in PINNED:
        assert broken(path.read_text(encoding="utf-8").splitlines(), current) == [], path


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        ("f(a, b=1, d=0, *, c=2, e=0)", True),
        ("f(a=0, b=1, c=2, **more)", True),
        ("g(a, b=1, *, c=2)", False),
        ("f(x, b=1, *, c=2)", False),
        ("f(a, b=2, *, c=2)", False),
        ("f(a, b, *, c=2)", False),
        ("f(a, d=0, b=1, *, c=2)", False),
        ("f(a, *, b=1, c=2)", False),
        ("f(a, b=1)", False),
        ("f(a, b=1, *, c=2, d)", False),
        ("f", False),
    ],
)
def test_only_a_compatible_signature_keeps_a_promise(new, kept):
    assert (not broken(["f(a, b=1, *, c=2)"], [new])) == kept


def test_the_manual_and_the_examples_import_only_what_is_public():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *ROOT.glob("docs/tutorials/*.md")]
    text = "\n".join(p.read_text(encoding="utf-8") for p in [*pages, *ROOT.glob("examples/*.py")])
    statements = re.findall(r"^from hetnet\S* import (?:\([^)]*\)|.*)", text, re.MULTILINE)
    imports = [ast.parse(statement).body[0] for statement in statements]
    used = {f"{found.module}.{alias.name}" for found in imports for alias in found.names}
    assert used and used - public_names().keys() == set()
