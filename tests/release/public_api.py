"""The public API as lines of text, and whether an earlier line still holds."""

import ast
import dataclasses
import importlib
import inspect
import pkgutil
import re
from functools import cache

import rdflib
import typer

import hetnet
from hetnet.cli.app import app
from hetnet.core.registry import components
from hetnet.formats.registry import formats
from hetnet.models.catalog import MODELS
from hetnet_ontology import VOCABULARY

PACKAGES = ("hetnet", "hetnet_adapters", "hetnet_ontology")
# What a classifier of one's own has to define.
HOOKS = ("_fit", "_scores")
# What hetnet's own modules share without an underscore. "()" is a constructor.
INTERNAL = {
    "Augmenter": "fits_in_parts",
    "Decider": "decide_all fits_in_parts",
    "Entities": "() hiding rows_by_entity",
    "Graph": """() cached given_language literals naming nodes predicate_catalog predicate_codes
        predicates statements type_catalog unhidden with_statements""",
    "GraphBuilder": "include known_node knows set_origin statements",
    "Item": "()",
    "Outcome": "parts sample",
    "Plan": "()",
    "Predictions": "()",
    "Run": "()",
    "Source": "()",
    "Task": "()",
}
SPECIAL = ("__call__", "__contains__", "__enter__", "__getitem__", "__iter__", "__len__")


@cache
def public_names():
    """Everything in an `__all__`, by its dotted name, unless the subpackage above has it too."""
    modules = list(PACKAGES)
    for package in PACKAGES:
        found = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
        modules += [module.name for module in found]
    names = {}
    for module in map(importlib.import_module, modules):
        above = module.__name__.rpartition(".")[0]
        for name in getattr(module, "__all__", ()):
            if above == "hetnet" or f"{above}.{name}" not in names:
                names[f"{module.__name__}.{name}"] = getattr(module, name)
    return names


def python_lines(brief):
    """With `brief`, a thing is described under one name, and without what it inherits."""
    names = public_names()
    described = {name: thing for name, thing in names.items() if callable(thing)}
    # Its home is the nearest package, rather than `hetnet` itself.
    homes = {id(described[n]): n for n in sorted(described, key=lambda n: (n.count("."), n))}
    for name, thing in sorted(names.items()):
        if name not in described or (brief and homes[id(thing)] != name):
            yield name
        elif not isinstance(thing, type):
            yield name + _signature(thing)
        else:
            yield name if "()" in _internal(thing) else name + _signature(thing)
            bases = [base for base in thing.__mro__[1:] if id(base) in homes]
            for base in bases[:1] if brief else bases:
                yield f"{name} extends {base.__name__}"
            inherited = {line for base in bases for line in _members(base)} if brief else ()
            yield from (f"{name}.{line}" for line in _members(thing) if line not in inherited)


def _internal(cls):
    return {name for base in cls.__mro__ for name in INTERNAL.get(base.__name__, "").split()}


def _members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("hetnet")]
    fields = {f.name for f in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else set()
    for name in sorted(fields.union(*map(vars, ours)) - _internal(cls)):
        hook = name in HOOKS and cls is hetnet.Classifier
        # scikit-learn adds set_fit_request and its like to every subclass.
        if (name.startswith("_") and name not in SPECIAL and not hook) or name.endswith("_request"):
            continue
        member = getattr(cls, name, None)
        if name not in fields and inspect.isroutine(member) and callable(member):
            yield name + _signature(member)
        else:
            yield name


def _signature(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return ""
    plain = [
        p.replace(annotation=p.empty, default=_literal(p.default))
        for p in parameters
        if p.name != "self"
    ]
    return str(inspect.Signature(plain)).replace("Ellipsis", "...")


def _literal(default):
    try:
        ast.literal_eval(repr(default))
    except (SyntaxError, ValueError):
        return default if default is inspect.Parameter.empty else ...
    return default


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
            default = f" = {option.default}" if value and option.default is not None else ""
            for flag in (*option.opts, *option.secondary_opts):
                yield f"$ {name} {flag}{value}{default}"


def route_lines(application):
    description = application.openapi()

    def fields(schema, prefix="", seen=()):
        if (reference := schema.get("$ref")) and reference not in seen:
            named = description["components"]["schemas"][reference.rpartition("/")[2]]
            yield from fields(named, prefix, (*seen, reference))
        for choice in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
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
                    facts += [f"gives {status}", *content("gives", response)]
            yield " ".join([method.upper(), path, *["needs"] * bool(needed), *needed])
            yield from (f"{method.upper()} {path} {fact}" for fact in dict.fromkeys(facts))


def name_lines():
    """The names that TOML files, flags and queries use."""
    public = [thing for thing in public_names().values() if isinstance(thing, type)]
    yield from (f"component {name}" for name, cls in components().items() if cls in public)
    yield from (f"model {name}" for name in sorted(MODELS))
    yield from (f"format {name}" for name in sorted(formats()))
    terms = set(rdflib.Graph().parse(data=VOCABULARY.read_text(encoding="utf-8")).subjects())
    yield from sorted(f"term <{term}>" for term in terms if isinstance(term, rdflib.URIRef))


def api_lines(brief=False):
    from hetnet.server.app import create_app

    model = hetnet.ContentClassifier().fit(["cat", "dog"], ["a", "b"])
    routes = route_lines(create_app(hetnet.Review(model)))
    return [*python_lines(brief), *command_lines(), *routes, *name_lines()]


def broken(promised, current):
    """The promised lines that the current ones do not keep."""
    signatures = dict(filter(None, map(_split, current)))
    # An option that may now be repeated may still be given once.
    present = {*current, *signatures, *(line.replace(" VALUE...", " VALUE") for line in current)}

    def kept(line):
        name, signature = _split(line) or (None, None)
        return line in present or (name in signatures and _accepts(signatures[name], signature))

    return [line for line in promised if not kept(line)]


def _split(line):
    found = re.fullmatch(r"([\w.]+)(\(.*\))", line)
    return found and found.groups()


def _accepts(new, old):
    """Whether every call that fitted the old signature means the same to the new one."""
    (new_order, new_defaults), (old_order, old_defaults) = _parameters(new), _parameters(old)
    return (
        new_order[: len(old_order)] == old_order
        and old_defaults.keys() <= new_defaults.keys()
        and all(default in (None, new_defaults[name]) for name, default in old_defaults.items())
        and all(new_defaults[name] for name in new_defaults.keys() - old_defaults.keys())
    )


def _parameters(signature):
    """The positional names in order, and every name's default: None for one that is needed."""
    found = ast.parse(f"def f{signature}: pass").body[0].args
    order = [p.arg for p in (*found.posonlyargs, *found.args)]
    given = [None] * (len(order) - len(found.defaults)) + found.defaults + found.kw_defaults
    names = order + [p.arg for p in found.kwonlyargs]
    defaults = {n: d and ast.unparse(d) for n, d in zip(names, given, strict=True)}
    stars = {star: "()" for star, p in (("*", found.vararg), ("**", found.kwarg)) if p}
    return order + ["*"] * ("*" in stars), defaults | stars
