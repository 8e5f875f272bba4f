"""What a release made public stays. Additions pass; see docs/contributing.md."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest
from public_api import DOCS, accepts, api_lines, broken, reference

PINNED = sorted(Path(__file__).parent.glob("pinned/*/api.txt"))


def test_every_release_s_api_is_kept():
    assert PINNED
    for path in PINNED:
        assert broken(path.read_text(encoding="utf-8").splitlines()) == [], path


def test_what_would_be_pinned_holds_and_what_is_gone_does_not():
    gone = ["hetnet.gone", "hetnet.gone.f(a)", "hetnet.Task.gone", "$ hetnet train --gone"]
    assert broken([*api_lines(), *gone]) == gone


def test_no_fitted_attribute_is_a_setting():
    assert re.findall(r"[(, ][a-z_]*[a-z]_=", (DOCS / "api.md").read_text("utf-8")) == []


def test_the_api_reference_is_current():
    assert (DOCS / "api.md").read_text("utf-8") == reference.reference(), "Run: make api"


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        ("f(a, b=1, d=0, *, c=2, e=0)", True),
        ("f(a=0, b=1, c=2, **more)", True),
        ("f(x, b=1, *, c=2)", False),
        ("f(a, b, *, c=2)", False),
        ("f(a, d=0, b=1, *, c=2)", False),
        ("f(a, *, b=1, c=2)", False),
        ("f(a, b=1)", False),
        ("f(a, b=1, *, c=2, d)", False),
    ],
)
def test_only_a_compatible_signature_keeps_a_promise(new, kept):
    assert accepts(eval(f"lambda {new[2:-1]}: None"), "a, b=, *, c=") == kept


def test_the_manual_and_the_examples_import_only_what_is_public():
    statements = re.findall(r"^from hetnet\S* import (?:\([^)]*\)|.*)", reference.manual(), re.M)
    imports = [ast.parse(statement).body[0] for statement in statements]
    used = {(found.module, alias.name) for found in imports for alias in found.names}
    assert used and [(m, name) for m, name in used if name not in import_module(m).__all__] == []


@pytest.mark.parametrize(("package", "name"), [("graph", "Graph"), ("review", "Review")])
def test_importing_everything_leaves_variables_alone(package, name):
    names = {package: "mine", "task": "mine"}
    exec(f"from hetnet.{package} import *", names)
    assert name in names and "export_imports" not in names
    assert names[package] == names["task"] == "mine"
