"""A program: its text and imports, and all that can be done with it."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hetnet.core.dependencies import reachable
from hetnet.core.errors import InputError, unknown_name
from hetnet.core.files import PathLike
from hetnet.formats import Source
from hetnet.rules import formulas
from hetnet.rules.check import check
from hetnet.rules.dictionary import BUILT_IN
from hetnet.rules.engines import Engine, engine_named
from hetnet.rules.engines.base import Workspace
from hetnet.rules.link import LIBRARY, SUPER, Linked, link
from hetnet.rules.parse import parse_tuple
from hetnet.rules.plan import compile_plan
from hetnet.rules.relation_files import File, Layout, read_small_table
from hetnet.rules.relations import Loader, OfConstants, Relation, numbered
from hetnet.rules.run import MAX_ROUNDS, Execution, Inputs, Run
from hetnet.rules.scalars import Symbols
from hetnet.rules.script import render, script
from hetnet.rules.sql import Builder
from hetnet.rules.why import Derivation, explain

# The library's rules take these for empty if they are not given: weighting needs no test entities.
_OPTIONAL = ("train_doc", "test_doc", "test_term", "known_label")


@dataclass(frozen=True)
class Result:
    """The tuples of one predicate. Each row starts with its weight."""

    columns: list[str]
    rows: list[tuple[Any, ...]]

    def to_dict(self) -> dict[tuple[Any, ...], float]:
        """The weight of each tuple; equal tuples add up."""
        weights: dict[tuple[Any, ...], float] = {}
        for weight, *values in self.rows:
            weights[tuple(values)] = weights.get(tuple(values), 0.0) + weight
        return weights


class Program:
    """Weighted rules. `imports` holds the text of imported files; without it they are read.

    A relation is given as a path, as rows, as a dict from rows to weights, or as a `Relation`.
    `linked` is the compiler's, and may change.

    >>> program = Program("expects SUM(S, G) :- grade(_, G, D) | (D) & takes(S, D);")
    >>> grades = [("john", "b", "art"), ("anna", "a", "art"), ("mary", "b", "maths")]
    >>> program.run("expects", {"grade": grades, "takes": [("matt", "art")]}).rows
    [(0.5, 'matt', 'a'), (0.5, 'matt', 'b')]
    """

    def __init__(
        self, text: str, file: str | None = None, imports: Mapping[str, str] | None = None
    ) -> None:
        def read(name: str) -> str:
            if imports is None:
                return Source.at(posixpath.join(posixpath.dirname(file or ""), name)).text()
            if name not in imports:
                raise unknown_name("imported file", name, imports)
            return imports[name]

        self.text, self.file = text, file
        self.linked = link(text, file, read)
        self.imports = self.linked.imports

    @classmethod
    def from_file(cls, path: PathLike) -> "Program":
        return cls(Source.at(path).text(), Path(path).as_posix())

    def needs(self, *predicates: str) -> list[str]:
        """The relations that must be given to compute the predicates; by default, its own."""
        names = reachable(predicates or self.linked.defaults, self.linked.needs)
        return [name.removeprefix(SUPER) for name in names if name not in self.linked.rules]

    def check(self, *predicates: str, relations: Mapping[str, Any] | None = None) -> None:
        """Raise `InputError` for whatever would be refused in a run with these relations."""
        with self._compiled(predicates or self.linked.defaults, relations):
            pass

    def run(
        self,
        predicate: str,
        relations: Mapping[str, Any] | None = None,
        engine: str | Engine = "duckdb",
        *,
        max_rounds: int = MAX_ROUNDS,
    ) -> Result:
        """Compute one predicate, and fetch its tuples."""
        with self.running([predicate], relations, engine, max_rounds=max_rounds) as run:
            return Result(run.columns(predicate), list(run.rows(predicate)))

    @contextmanager
    def running(
        self,
        predicates: Sequence[str],
        relations: Mapping[str, Any] | None = None,
        engine: str | Engine = "duckdb",
        *,
        max_rounds: int = MAX_ROUNDS,
    ) -> Iterator[Run]:
        """Compute several predicates at once, and leave their tuples in the engine."""
        wanted = [predicates] if isinstance(predicates, str) else predicates
        with self._compiled(wanted, relations, engine, max_rounds) as execution:
            execution.start()
            yield Run(execution)

    def why(
        self,
        fact: str,
        relations: Mapping[str, Any] | None = None,
        engine: str | Engine = "duckdb",
        *,
        max_rounds: int = MAX_ROUNDS,
        depth: int = 3,
        width: int = 3,
    ) -> Derivation:
        """How the weight of a tuple such as `score(db, p1)` came about.

        It goes down `depth` rules, and shows the `width` heaviest matches of each.
        """
        atom = parse_tuple(fact)
        with self._compiled([atom.predicate], relations, engine, max_rounds) as execution:
            return explain(execution, atom, depth, width)

    def sql(
        self,
        *predicates: str,
        relations: Mapping[str, Any] | None = None,
        engine: str | Engine = "duckdb",
    ) -> str:
        """The statements that compute the predicates, and a query for each."""
        with self._compiled(predicates or self.linked.defaults, relations, engine) as execution:
            plan, inputs = execution.plan, execution.inputs
        builder, dialect = Builder(plan, Symbols()), execution.workspace.dialect
        lines = []
        for name, relation in plan.given.items():
            arity = len(inputs[relation].schema.columns)
            columns = ", ".join([*(f"c{index}" for index in range(arity)), "w"])
            lines.append(f"-- reads the table {plan.tables[name]}({columns})")
        queries = [f"{builder.output(p, True).sql(dialect, pretty=True)};" for p in plan.columns]
        parts = ["\n".join(lines), *render(script(builder), dialect), *queries]
        return "\n\n".join(part for part in parts if part)

    def math(self, *predicates: str, latex: bool = False) -> str:
        """A formula for each of the predicates and those behind them."""
        linked = self.linked
        for name in predicates:
            if name not in linked.rules:
                raise unknown_name("predicate", name, linked.rules)
        check(linked, predicates or linked.defaults, None)
        names = reachable(predicates or linked.defaults, linked.needs)
        rules = {name: linked.rules[name] for name in names if name in linked.rules}
        return formulas.render(rules, linked.rounds, latex)

    @contextmanager
    def _compiled(
        self,
        predicates: Sequence[str],
        relations: Mapping[str, Any] | None,
        engine: str | Engine = "duckdb",
        max_rounds: int = MAX_ROUNDS,
    ) -> Iterator[Execution]:
        engine = engine_named(engine) if isinstance(engine, str) else engine
        with closing(engine._open()) as workspace:
            inputs = resolve(self.linked, relations or {}, workspace)
            schemas = {name: each.schema for name, each in inputs.items()}
            try:
                plan = compile_plan(self.linked, predicates, schemas)
            except InputError as error:
                error.file = error.file or self.file
                raise
            yield Execution(plan, inputs, workspace, max_rounds)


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
