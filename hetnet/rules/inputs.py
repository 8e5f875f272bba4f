"""From the relations that a caller gives to those that the compiler and an engine take."""

import os
from collections.abc import Mapping
from typing import Any

from hetnet.core.errors import InputError
from hetnet.rules.dictionary import BUILT_IN
from hetnet.rules.engines.base import Workspace
from hetnet.rules.execute import Inputs
from hetnet.rules.link import LIBRARY, SUPER, Linked
from hetnet.rules.relation_files import File, Layout, read_small_table
from hetnet.rules.relations import Loader, OfConstants, Relation, numbered

# The library's rules take these for empty if they are not given: weighting needs no test entities.
_OPTIONAL = ("train_doc", "test_doc", "test_term", "known_label")


def resolve(linked: Linked, relations: Mapping[str, Any], workspace: Workspace) -> Inputs:
    if not isinstance(relations, Mapping):
        raise InputError(
            f"the relations are a dict by name, not a {type(relations).__name__}",
            cure="For a graph give graph_relations(graph), and for a task task_relations(task).",
        )
    inputs: dict[str, Loader | Layout] = {
        name: Relation([], columns=BUILT_IN[name].arguments) for name in _optional_relations(linked)
    }
    for name, value in relations.items():
        if isinstance(value, str | os.PathLike):
            value = File(os.fspath(value))
        if isinstance(value, File):
            is_small = value.is_small_table
            inputs[name] = read_small_table(value) if is_small else workspace.describe(value)
        elif isinstance(value, OfConstants):
            inputs[name] = value.make(sorted(linked.constants))
        else:
            inputs[name] = value if isinstance(value, Loader) else _relation(linked, name, value)
    return inputs


def _relation(linked: Linked, name: str, value: Any) -> Relation:
    if rows := list(value):
        return Relation(rows, value.values() if isinstance(value, Mapping) else None)
    uses = (atom for atom in linked.atoms if atom.predicate.removeprefix(SUPER) == name)
    return Relation([], columns=numbered(next((len(atom.terms) for atom in uses), 0)))


def _optional_relations(linked: Linked) -> set[str]:
    """Those that only the library's rules use."""
    library: set[str] = set()
    own: set[str] = set()
    for atom in linked.atoms:
        (library if (atom.place.file or "").startswith(LIBRARY) else own).add(atom.predicate)
    return (library - own).intersection(_OPTIONAL)
