"""What the manual shows, as lines of text, and whether an earlier line still holds.

A line of Python is a dotted name, with its parameters if it has any: `f(a, b=, *, c=)`.
"""

import inspect
import pkgutil
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import rdflib
import typer

import hetnet
from hetnet.cli.app import app
from hetnet.core.registry import components
from hetnet.formats.registry import formats
from hetnet.models.catalog import MODELS
from hetnet_ontology import VOCABULARY

DOCS = Path(__file__).parents[2] / "docs"
reference = SimpleNamespace(**runpy.run_path(str(DOCS / "make_api.py")))


def python_lines():
    """Those of the API reference."""
    for things in reference.public().values():
        for name, thing in things.items():
            yield name + _shape(thing)
            yield from (f"{name}.{key}{_shape(m)}" for key, m in reference.members(thing).items())


def _shape(thing):
    if not reference.is_called(thing):
        return ""
    named = [
        p for p in reference.parameters(thing) if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    plain = [
        p.replace(annotation=p.empty, default=p.default if p.default is p.empty else ...)
        for p in named
    ]
    return str(inspect.Signature(plain)).replace("Ellipsis", "")


def commands(name="hetnet", command=None):
    """Every command and group of commands, with its name, such as "hetnet rules run"."""
    command = command or typer.main.get_command(app)
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {word}", inner)


def command_lines():
    for name, command in commands():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        options = [p for p in command.params if p not in arguments]
        needed = [f"<{place}>" for place, p in enumerate(arguments, 1) if p.required]
        needed += sorted(p.opts[0] for p in options if p.required)
        yield " ".join(["$", name, *["needs"] * bool(needed), *needed])
        for place, argument in enumerate(arguments, 1):
            yield f"$ {name} <{place}>" + "..." * (argument.nargs != 1)
        for option in options:
            value = "" if option.is_flag else " VALUE" + "..." * option.multiple
            for flag in (*option.opts, *option.secondary_opts):
                yield f"$ {name} {flag}{value}"


def route_lines(application):
    description = application.openapi()

    def fields(schema, prefix="", seen=()):
        if (reference := schema.get("$ref")) and reference not in seen:
            named = description["components"]["schemas"][reference.rpartition("/")[2]]
            yield from fields(named, prefix, (*seen, reference))
        for choice in (
            *schema.get("anyOf", ()),
            *schema.get("allOf", ()),
            *filter(None, [schema.get("items")]),
        ):
            yield from fields(choice, prefix, seen)
        for name, inner in schema.get("properties", {}).items():
            yield from list(fields(inner, f"{prefix}{name}.", seen)) or [prefix + name]

    def content(verb, part):
        for media, body in part.get("content", {}).items():
            yield f"{verb} {media}"
            yield from (f"{verb} .{field}" for field in fields(body.get("schema", {})))

    for path, methods in sorted(description["paths"].items()):
        for method, operation in methods.items():
            asked = [p for p in operation.get("parameters", ()) if p["in"] != "path"]
            needed = sorted(f"?{p['name']}" for p in asked if p.get("required"))
            facts = [f"takes ?{p['name']}" for p in asked]
            facts += content("takes", operation.get("requestBody", {}))
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    facts += content("gives", response)
            yield " ".join([method.upper(), path, *["needs"] * bool(needed), *needed])
            yield from (f"{method.upper()} {path} {fact}" for fact in dict.fromkeys(facts))


def name_lines():
    """The names that TOML files, flags and queries use."""
    yield from (f"component {name}" for name in components())
    yield from (f"model {name}" for name in sorted(MODELS))
    yield from (f"format {name}" for name in sorted(formats()))
    terms = set(rdflib.Graph().parse(data=VOCABULARY.read_text(encoding="utf-8")).subjects())
    yield from sorted(f"term <{term}>" for term in terms if isinstance(term, rdflib.URIRef))


def other_lines():
    from hetnet.server.app import create_app

    model = hetnet.ContentClassifier().fit(["cat", "dog"], ["a", "b"])
    return [*command_lines(), *route_lines(create_app(hetnet.Review(model))), *name_lines()]


def api_lines():
    """The lines to pin. Any other than Python's must end in a word that the manual has."""
    shown = set(re.findall(r"[\w-]+", reference.manual())) | {"1", "2", "project_id"}
    words = ((line, re.findall(r"[\w-]+", line.replace(" VALUE", ""))) for line in other_lines())
    return [*python_lines(), *(line for line, own in words if own[-1] in shown)]


def broken(promised):
    """The promised lines that no longer hold."""
    # An option that may now be repeated may still be given once.
    present = {v for line in other_lines() for v in (line, line.replace(" VALUE...", " VALUE"))}
    # A command whose only argument is now an optional list still takes a first one, and more.
    for name in [line.removesuffix(" <1>...") for line in present if line.endswith(" <1>...")]:
        if name in present:
            present |= {f"{name} needs <1>", f"{name} <1>", f"{name} <2>..."}
    return [line for line in promised if not (line in present or _resolves(line))]


def _resolves(line):
    if not (found := re.fullmatch(r"([\w.]+)\.(\w+)(?:\((.*)\))?", line)):
        return False
    place, name, shape = found.groups()
    try:
        owner = pkgutil.resolve_name(place)
    except (ImportError, AttributeError):
        return False
    if shape is None:
        return hasattr(owner, name) or name in getattr(owner, "__dataclass_fields__", ())
    return hasattr(owner, name) and accepts(getattr(owner, name), shape)


def accepts(function, shape):
    """Whether every call of this shape still reaches the same parameters."""
    positional, _, keywords = (re.findall(r"\w+=?", part) for part in shape.partition("*"))
    now = inspect.Signature(reference.parameters(function))
    order = [p.name for p in now.parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    names = [name.rstrip("=") for name in positional + keywords]
    try:
        now.bind(**dict.fromkeys(names))
        now.bind(**dict.fromkeys(name for name in positional + keywords if "=" not in name))
    except TypeError:
        return False
    return order[: len(positional)] == names[: len(positional)]
