"""Putting a program and its imports together. A later definition replaces an earlier one."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

from hetnet.core.errors import InputError, suggestion
from hetnet.rules.limits import IMPORT_DEPTH
from hetnet.rules.parse import parse
from hetnet.rules.syntax import Atom, Constant, Directive, Rule

SUPER = "super."
LIBRARY = "library:"


@dataclass
class Linked:
    """Every definition in force.

    A replaced definition that `super.p` calls lives on as `p'1`, `p'2` and so on. `super.p` with
    nothing before it keeps that name, and means the relation p of the data.
    """

    rules: dict[str, list[Rule]] = field(default_factory=dict)
    rounds: dict[str, Directive] = field(default_factory=dict)
    models: dict[str, Directive] = field(default_factory=dict)
    sorts: dict[str, Directive] = field(default_factory=dict)
    own: list[str] = field(default_factory=list)
    imports: dict[str, str] = field(default_factory=dict)

    def needs(self, name: str) -> list[str]:
        """The predicates that the rules of one use."""
        rules = self.rules.get(name, ())
        return list(dict.fromkeys(atom.predicate for rule in rules for atom in rule.atoms))

    @property
    def defaults(self) -> list[str]:
        """The predicates that the program itself defines, and `score` if it is imported."""
        names = self.own + ["score"] * ("score" in self.rules)
        return list(dict.fromkeys(names or self.rules))

    @property
    def atoms(self) -> Iterator[Atom]:
        """Every head and body atom."""
        rules = (rule for each in self.rules.values() for rule in each)
        return (atom for rule in rules for atom in (rule.head, *rule.atoms))

    @property
    def constants(self) -> set[str]:
        return {t.text for atom in self.atoms for t in atom.terms if isinstance(t, Constant)}


@cache
def library_files() -> dict[str, str]:
    """The text of each file of the library, by name."""
    found = sorted(files(__package__).joinpath("library").iterdir(), key=lambda file: file.name)
    return {file.name[:-3]: file.read_text("utf-8") for file in found if file.name.endswith(".pd")}


def link(text: str, file: str | None, read: Callable[[str], str]) -> Linked:
    """Link a program. `read` gives the text of an imported file, named relative to the program.

    >>> linked = link("_import(knn); score(C, D) :- super.score(C, D) & new(D);", None, str)
    >>> print(*linked.rules["score"])
    score(C, D) :- score'1(C, D) & new(D);
    """
    linked = Linked()
    folder = posixpath.dirname(file or "")
    seen = {posixpath.basename(file or "")}

    def add(statements: list[Rule | Directive], name: str, depth: int = 0) -> list[str]:
        for directive in _directives(statements, "_import"):
            target = _locate(directive, name)
            if target in seen:
                continue
            seen.add(target)
            if target.startswith(LIBRARY):
                add(parse_library(target.removeprefix(LIBRARY)), target)
                continue
            if depth == IMPORT_DEPTH:
                problem = f"imports are nested more than {IMPORT_DEPTH} deep"
                raise directive.place.error(problem, "Import the files from the main program.")
            try:
                linked.imports[target] = read(target)
            except InputError as error:
                raise directive.place.error(
                    f"cannot import {target}: {error.problem}",
                    "A file is named relative to the one that imports it.",
                ) from error
            add(parse(linked.imports[target], posixpath.join(folder, target)), target, depth + 1)
        return _define(linked, statements)

    linked.own = add(parse(text, file), "")
    return linked


@cache
def parse_library(name: str) -> list[Rule | Directive]:
    return parse(library_files()[name], f"{LIBRARY}{name}")


def _locate(directive: Directive, importer: str) -> str:
    (name,) = directive.arguments
    if name.endswith(".pd"):
        return posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    if name not in library_files():
        raise directive.place.error(
            f"the library has no file {name!r}",
            f"{suggestion(name, library_files())}`hetnet rules list` shows the library; "
            'a file of your own is imported as _import("mine.pd");',
        )
    return LIBRARY + name


def _define(linked: Linked, statements: list[Rule | Directive]) -> list[str]:
    rules = [statement for statement in statements if isinstance(statement, Rule)]
    heads = list(dict.fromkeys(rule.head.predicate for rule in rules))
    called = {atom.predicate for rule in rules for atom in rule.atoms}
    renamed = {}
    for name in heads:
        if name.startswith(SUPER):
            place = next(rule.place for rule in rules if rule.head.predicate == name)
            raise place.error(f"{name} cannot be a head", f"Write {name.removeprefix(SUPER)}.")
        if name in linked.rules and SUPER + name in called:
            renamed[SUPER + name] = _retire(linked, name)
        linked.rules[name] = []
        linked.rounds.pop(name, None)
        linked.models.pop(name, None)
    for name in linked.rules.keys() - heads:
        renamed[SUPER + name] = name
    for rule in rules:
        linked.rules[rule.head.predicate].append(_rename(rule, renamed))
    for directive in _directives(statements, "_model"):
        name = directive.arguments[0]
        if name in heads:
            raise directive.place.error(f"{name} is a model and has rules too", "Rename one.")
        linked.rules.pop(name, None)
        linked.models[name] = directive
    linked.rounds |= {each.arguments[0]: each for each in _directives(statements, "_rounds")}
    linked.sorts |= {each.arguments[0]: each for each in _directives(statements, "_sort")}
    return heads


def _retire(linked: Linked, name: str) -> str:
    count = sum(other.startswith(f"{name}'") for other in linked.rules)
    retired = f"{name}'{count + 1}"
    linked.rules[retired] = [_rename(rule, {name: retired}) for rule in linked.rules[name]]
    if name in linked.rounds:
        linked.rounds[retired] = linked.rounds[name]
    return retired


def _rename(rule: Rule, names: dict[str, str]) -> Rule:
    def rename(atom: Atom) -> Atom:
        return replace(atom, predicate=names[atom.predicate]) if atom.predicate in names else atom

    body = tuple(rename(part) if isinstance(part, Atom) else part for part in rule.body)
    return replace(rule, head=rename(rule.head), body=body)


def _directives(statements: list[Rule | Directive], name: str) -> Iterator[Directive]:
    return (each for each in statements if isinstance(each, Directive) and each.name == name)
