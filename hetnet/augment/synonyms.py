"""Words that stand for one another: from a list, a synonym file or a SKOS vocabulary."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.formats import Source
from hetnet.graph import Graph
from hetnet.graph.classes import concepts

# Each of the first words leads to all of the second.
Rule = tuple[Sequence[str], Sequence[str]]


def given_synonyms(groups: Any) -> list[Rule]:
    is_listed = isinstance(groups, list | tuple) and groups
    if not is_listed or not all(isinstance(g, list | tuple) and len(g) > 1 for g in groups):
        cure = 'Name a source, or list groups of synonyms, as in [["car", "automobile"]].'
        raise InputError(f"the source is {groups!r}", cure=cure)
    return [(words, words) for words in ([str(word) for word in group] for group in groups)]


def read_synonyms(file: PathLike) -> list[Rule]:
    """A file as Solr has it: `a, b, c` for equals, `a, b => c` for one way, `#` for a comment."""
    rules = list(_rules(Source.at(file).text().splitlines(), file))
    if not rules:
        raise InputError("it holds no synonyms", file=file, cure="Write a group on each line.")
    return rules


def skos_synonyms(graph: Graph, file: PathLike | None) -> list[Rule]:
    """The labels of each concept."""
    labels = (graph.naming.names(concept) for concept in concepts(graph).tolist())
    rules: list[Rule] = [(names, names) for names in labels if len(names) > 1]
    if not rules:
        cure = "Load a vocabulary with skos:altLabel, or name one with `file`."
        raise InputError("no SKOS concept has two labels", file=file, cure=cure)
    return rules


def _rules(lines: Iterable[str], file: PathLike) -> Iterator[Rule]:
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        # A spreadsheet may have saved the commas as tabs or semicolons.
        parts = line.replace("\t", ",").replace(";", ",").split("=>")
        sides = [[word.strip() for word in part.split(",") if word.strip()] for part in parts]
        if len(sides) > 2 or not all(sides) or sum(map(len, sides)) < 2:
            cure = "Write it like `car, automobile` or `colour => color`."
            raise InputError("this is no group of synonyms", file=file, line=number, cure=cure)
        yield sides[0], sides[-1]
