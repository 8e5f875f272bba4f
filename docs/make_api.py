"""Write docs/api.md from the signatures and docstrings of the public names: make api"""

import importlib
import inspect
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import hetnet

DOCS = Path(__file__).resolve().parent
PACKAGES = """graph formats duplicates features augment learners classify decide evaluate results
    models review review.screening rules text testing server.app server.settings
    """.split()  # noqa: SIM905
HEAD = """# API reference

Made from the code by `make api`. These are the names in `hetnet` itself, and those of its packages
that the manual uses. Inherited methods are under the base class, and words in the
[glossary](glossary.md).
"""


@cache
def manual() -> str:
    """The pages that people write for users, and the examples."""
    pages = [DOCS.parent / "README.md", *DOCS.rglob("*.md"), *DOCS.parent.glob("examples/*.py")]
    left_out = ("api.md", "architecture.md", "contributing.md")
    return "\n".join(page.read_text("utf-8") for page in pages if page.name not in left_out)


@cache
def words_of_code() -> set[str]:
    """What the manual quotes, imports, calls or writes after a dot."""
    pieces = re.findall(r"`[\w.]+[`(=]|import [\w, ]+|\w+\(|\.\w+", manual())
    return set(re.findall(r"\w+", " ".join(pieces)))


def public() -> dict[str, dict[str, Any]]:
    """By package, each public thing under its shortest name."""
    found: dict[str, dict[str, Any]] = {}
    left = {name: getattr(hetnet, name) for name in hetnet.__all__}
    seen = set(map(id, left.values()))
    for package in PACKAGES:
        module = importlib.import_module(f"hetnet.{package}")
        things = found[module.__name__] = {}
        for name in sorted(module.__all__):
            thing = getattr(module, name)
            if name in left and left[name] is thing:
                things[f"hetnet.{name}"] = left.pop(name)
            elif id(thing) not in seen and callable(thing) and name in words_of_code():
                things[f"{module.__name__}.{name}"] = thing
                seen.add(id(thing))
    return found | {"hetnet": {f"hetnet.{name}": thing for name, thing in sorted(left.items())}}


def members(thing: Any) -> dict[str, Any]:
    """The methods and properties that a class itself defines, and the manual uses."""
    own = vars(thing) if isinstance(thing, type) else {}
    names = (name for name in sorted(own) if name in words_of_code() and name[0] != "_")
    found = {name: getattr(thing, name, own[name]) for name in names}
    return {n: m for n, m in found.items() if inspect.isroutine(m) or isinstance(m, property)}


def parameters(thing: Any) -> list[inspect.Parameter]:
    if isinstance(thing, type) and not inspect.isfunction(thing.__init__):  # type: ignore[misc]
        return []
    return [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]


def is_called(thing: Any) -> bool:
    """A record, such as a `Graph`, is made by the library unless the manual makes one."""
    is_record = is_dataclass(thing) and not hasattr(thing, "get_params")
    return f"{thing.__name__}(" in manual() if is_record else callable(thing)


def signature(thing: Any) -> str:
    if not is_called(thing):
        return ""
    plain = [p.replace(annotation=p.empty) for p in parameters(thing)]
    return re.sub(r"<[^<>]*>|frozenset\(.*?\)", "...", str(inspect.Signature(plain)))


def description(thing: Any) -> str:
    """The docstring, up to its examples. A dataclass without one is given its signature."""
    text = inspect.cleandoc(thing.__doc__ or "").partition(">>>")[0].strip()
    return "" if text.startswith(f"{getattr(thing, '__name__', '')}(") else text


def paragraphs() -> Iterator[str]:
    yield HEAD.strip()
    for package, things in public().items():
        yield f"## {package}" if things else ""
        for name, thing in things.items():
            yield f"### {name.rpartition('.')[2]}"
            bases = getattr(thing, "__mro__", ())[1:]
            base = next((b.__name__ for b in bases if b.__name__ in hetnet.__all__), "")
            yield f"`{name}{signature(thing)}`" + f", extends `{base}`" * bool(base)
            yield description(thing)
            yield "\n".join(
                " ".join(f"- `{key}{signature(member)}` {description(member)}".split())
                for key, member in members(thing).items()
            )


def reference() -> str:
    return "\n\n".join(filter(None, paragraphs())) + "\n"


if __name__ == "__main__":
    (DOCS / "api.md").write_text(reference(), "utf-8")
