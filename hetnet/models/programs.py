"""Rule programs with what they name outside themselves: models, graphs and tasks."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sklearn.base import clone

from hetnet.classify import Classifier
from hetnet.core.errors import InputError, unknown_name
from hetnet.core.files import PathLike
from hetnet.graph import Entities, Graph, Task
from hetnet.models.catalog import MODELS
from hetnet.models.files import load_model
from hetnet.rules import Program, Relation, RuleClassifier, export, graph_relations, model_relation
from hetnet.rules.dictionary import BUILT_IN
from hetnet.rules.exporting import same_settings
from hetnet.rules.graph_view import GraphView
from hetnet.rules.relations import Relations
from hetnet.rules.task_view import TaskView, check_has_one_date

_BIBLIOGRAPHIC = ("author", "venue", "cites", "subject", "keyword", "affiliation", "broader")
# Gives the model of a name or a TOML file, which may in turn name a program.
Make = Callable[[str], Classifier]


def load_program(path: PathLike, make: Make, seed: int = 0) -> RuleClassifier:
    """An untrained classifier from a rule file. Its models are trained anew along with it."""
    declared = declared_models(Program.from_file(path), make)
    models = {name: clone(model) for name, model in declared.items()}
    return RuleClassifier.from_file(path, models=models or None, random_state=seed)


def declared_models(program: Program, make: Make) -> dict[str, Classifier]:
    """The model behind each `_model(name, what);`. Those from model files are fitted.

    `what` is a model's name, a TOML file, a model file, or `FILE.hetnet#member` of a hybrid.
    """
    models = {}
    for name, directive in program.linked.models.items():
        try:
            folder = Path(directive.place.file or "").parent
            models[name] = _model(directive.arguments[1], folder, make)
        except InputError as error:
            raise directive.place.error(f"cannot use this model: {error}") from error
    return models


def program_relations(
    program: Program, data: Graph | Task, models: Mapping[str, Classifier]
) -> Relations:
    """What a program can read of a graph or a task. Models not yet fitted learn from the task."""
    untrained = [name for name, model in models.items() if not hasattr(model, "training_")]
    if isinstance(data, Task):
        check_has_one_date(data)
        for name in untrained:
            models[name].fit(data.X, data.labels)
        return TaskView(data.X, data.labels, data.unlabelled).relations(models)
    for name in untrained:
        raise program.linked.models[name].place.error(
            f"the model {name} has to be trained", "Give --label or --labels, or name a model file."
        )
    relations, names = graph_relations(data), GraphView(data).names
    for name, model in models.items():
        members = model.training_.hiding.members(data)
        X = Entities(data, members) if len(members) else data.entities()
        relations[name] = model_relation(model, X, names[X.index].tolist())
    return relations


def usual_relations(program: Program) -> Relations:
    """Empty stand-ins for the built-in and bibliographic relations, and the program's models."""
    columns = dict.fromkeys(_BIBLIOGRAPHIC, ("Subject", "Object"))
    declared = dict.fromkeys(program.linked.models, ("Class", "Doc"))
    every = columns | {name: entry.arguments for name, entry in BUILT_IN.items()} | declared
    return {name: Relation([], columns=names) for name, names in every.items()}


def export_file(path: PathLike, folder: PathLike = ".") -> str:
    """A model file as a program that is to be saved in `folder`."""
    model = load_model(path)

    def reference(name: str, member: Classifier) -> str:
        known = (key for key in MODELS if same_settings(member, MODELS[key]()))
        return next(known, f"{Path(os.path.relpath(path, folder)).as_posix()}#{name}")

    return export(model, reference)


def _model(what: str, folder: Path, make: Make) -> Classifier:
    if found := re.fullmatch(r"(.*\.hetnet)(?:#(.*))?", what):
        model: Any = load_model(folder / found[1])
        members, member = getattr(model, "members_", {}), found[2]
        if member and member not in members:
            raise unknown_name("member", member, members)
        return members[member] if member else model
    if what.endswith(".pd"):
        raise InputError("it is a program", cure=f'Use _import("{what}"); instead.')
    return make(str(folder / what) if what.endswith(".toml") else what)
