"""The dictionary: what each built-in and library predicate takes, means and needs.

A library file describes a predicate in a comment, `## name(Arguments): meaning`. What it needs is
read from its rules, so that part cannot go stale.
"""

import re
from dataclasses import dataclass
from functools import cache

from hetnet.rules.link import library_files, parse_library
from hetnet.rules.syntax import Rule

_BUILT_IN = """
## term(Term, Doc): One tuple for each occurrence of a term in a training entity; with no task,
##   in any entity. In a task, categories, ranges of numbers and given features count as terms.
## test_term(Term, Doc): The same for the entities to classify.
## term_field(Term, Field, Doc): The occurrences of both kinds, with the field that they lie in.
## train_doc(Doc): The training entities, with or without text.
## test_doc(Doc): The entities to classify, with or without text.
## part_of(Doc, Class): The labels of the training entities.
## known_label(Entity, Class): The labels that the graph gives to entities of other types.
## type(Type, Entity): Each type of each entity.
## attribute(Name, Entity, Value): The value of each attribute and text field, as written.
## relationship(Relation, Subject, Object): Every link, with its weight. Each relation of the
##   graph is also a predicate of its own, such as cites(Subject, Object).
## stem(Word, Term): The term that each constant of the program becomes when it occurs in a text.
"""
_DESCRIPTION = re.compile(r"^## (\w+)\(([^)]*)\): (.*(?:\n##   .*)*)", re.M)


@dataclass(frozen=True)
class Predicate:
    """Without rules it is built in, or one that the importer must define."""

    name: str
    arguments: tuple[str, ...]
    meaning: str
    file: str
    rules: tuple[Rule, ...] = ()

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.arguments)})"

    @property
    def needs(self) -> list[str]:
        return sorted({atom.predicate for rule in self.rules for atom in rule.atoms})

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {"rules": list(map(str, self.rules)), "needs": self.needs}


def _described(text: str, file: str, rules: list[Rule]) -> list[Predicate]:
    return [
        Predicate(
            name,
            tuple(re.findall(r"\w+", arguments)),
            meaning.replace("\n##  ", ""),
            file,
            tuple(rule for rule in rules if rule.head.predicate == name),
        )
        for name, arguments, meaning in _DESCRIPTION.findall(text)
    ]


BUILT_IN = {each.name: each for each in _described(_BUILT_IN, "built-in", [])}


@cache
def dictionary() -> tuple[Predicate, ...]:
    """Every predicate, file by file.

    >>> next(each.needs for each in dictionary() if each.name == "neighbour")
    ['similarity']
    """
    found = list(BUILT_IN.values())
    for name, text in library_files().items():
        rules = [each for each in parse_library(name) if isinstance(each, Rule)]
        found += _described(text, name, rules)
    return tuple(found)


def summary(file: str) -> str:
    """The first line of a library file, which says what it is for."""
    if file not in library_files():
        return "Relations that come from the data."
    return library_files()[file].partition("\n")[0].removeprefix("# ")
