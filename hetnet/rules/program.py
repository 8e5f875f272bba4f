"""A program: its text and imports, and all that can be done with it."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hetnet.errors import InputError, unknown_name
from hetnet.files import PathLike
from hetnet.formats import Source
from hetnet.rules import formulas
from hetnet.rules.check import check, needs_of
from hetnet.rules.dictionary import BUILT_IN
from hetnet.rules.engines import Engine, engine_named
from hetnet.rules.link import LIBRARY, SUPER, link
from hetnet.rules.order import reachable
from hetnet.rules.plan import Plan, compile_plan
from hetnet.rules.relations import File, Layout, Relation, as_source
from hetnet.rules.run import MAX_ROUNDS, Run
from hetnet.rules.scalars import Symbols
from hetnet.rules.script import render, script
from hetnet.rules.sql import Builder
from hetnet.rules.syntax import Constant, Rule
from hetnet.rules.why import Derivation, explain, parse_tuple

Relations = Mapping[str, Any]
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

    A relation is given as a path, as rows, or as a dict from rows to weights.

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
                return read_program(posixpath.join(posixpath.dirname(file or ""), name))
            if name not in imports:
                raise unknown_name("imported file", name, imports)
            return imports[name]

        self.text, self.file = text, file
        self.linked = link(text, file, read)

    @classmethod
    def from_file(cls, path: PathLike) -> "Program":
        return cls(read_program(path), Path(path).as_posix())

    def needs(self, *predicates: str) -> list[str]:
        """The relations that must be given to compute the predicates; by default, its own."""
        names = reachable(predicates or self.linked.own, needs_of(self.linked))
        return [name.removeprefix(SUPER) for name in names if name not in self.linked.rules]

    def rules(self, *predicates: str) -> dict[str, list[Rule]]:
        """The rules behind the predicates; by default, behind its own or else all."""
        wanted = predicates or self.default_predicates
        names = reachable(wanted, needs_of(self.linked))
        return {name: self.linked.rules[name] for name in names if name in self.linked.rules}

    @property
    def default_predicates(self) -> list[str]:
        """Those that the program itself defines, and `score` if it is imported."""
        names = self.linked.own + ["score"] * ("score" in self.linked.rules)
        return list(dict.fromkeys(names or self.linked.rules))

    @cached_property
    def constants(self) -> set[str]:
        """The constants in its heads and atoms."""
        rules = (rule for each in self.linked.rules.values() for rule in each)
        terms = (term for rule in rules for atom in (rule.head, *rule.atoms) for term in atom.terms)
        return {term.text for term in terms if isinstance(term, Constant)}

    def check(self, *predicates: str, relations: Relations | None = None) -> None:
        """Raise `InputError` for whatever would be refused in a run with these relations."""
        with _engine("duckdb") as engine:
            self._compile(predicates or self.default_predicates, relations, engine)

    def check_alone(self, *predicates: str) -> None:
        """The checks that need no data: any predicate without rules is taken to be given."""
        check(self.linked, predicates or self.default_predicates, None)

    def run(
        self,
        predicate: str,
        relations: Relations | None = None,
        engine: str | Engine = "duckdb",
        max_rounds: int = MAX_ROUNDS,
    ) -> Result:
        with self.running([predicate], relations, engine, max_rounds) as run:
            return Result(run.columns(predicate), list(run.rows(predicate)))

    @contextmanager
    def running(
        self,
        predicates: Sequence[str],
        relations: Relations | None = None,
        engine: str | Engine = "duckdb",
        max_rounds: int = MAX_ROUNDS,
    ) -> Iterator[Run]:
        """Compute several predicates at once, and leave their tuples in the engine."""
        with _engine(engine) as opened:
            yield Run(*self._compile(predicates, relations, opened), opened, max_rounds)

    def why(
        self,
        fact: str,
        relations: Relations | None = None,
        engine: str | Engine = "duckdb",
        max_rounds: int = MAX_ROUNDS,
        depth: int = 3,
        width: int = 3,
    ) -> Derivation:
        """How the weight of a tuple such as `score(db, p1)` came about.

        It goes down `depth` rules, and shows the `width` heaviest matches of each.
        """
        atom = parse_tuple(fact)
        with _engine(engine) as opened:
            plan, inputs = self._compile([atom.predicate], relations, opened)
            return explain(plan, inputs, opened, max_rounds, atom, depth, width)

    def sql(
        self, *predicates: str, relations: Relations | None = None, dialect: str = "duckdb"
    ) -> str:
        """The statements that compute the predicates, and a query for each."""
        with _engine(dialect) as engine:
            plan, inputs = self._compile(predicates or self.default_predicates, relations, engine)
        builder = Builder(plan, Symbols())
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
        for name in predicates:
            if name not in self.linked.rules:
                raise unknown_name("predicate", name, self.linked.rules)
        self.check_alone(*predicates)
        return formulas.render(self.rules(*predicates), self.linked.rounds, latex)

    def _compile(
        self, predicates: Sequence[str], relations: Relations | None, engine: Engine
    ) -> tuple[Plan, dict[str, Relation | Layout]]:
        inputs: dict[str, Relation | Layout] = {
            name: Relation.from_rows([], columns=BUILT_IN[name].arguments)
            for name in self._left_to_the_library(_OPTIONAL)
        }
        for name, value in (relations or {}).items():
            source = as_source(value)
            inputs[name] = engine.describe(source) if isinstance(source, File) else source
        schemas = {name: each.schema for name, each in inputs.items()}
        try:
            return compile_plan(self.linked, predicates, schemas), inputs
        except InputError as error:
            error.file = error.file or self.file
            raise

    def _left_to_the_library(self, names: Sequence[str]) -> list[str]:
        rules = (rule for each in self.linked.rules.values() for rule in each)
        own = (rule for rule in rules if not (rule.place.file or "").startswith(LIBRARY))
        used = {atom.predicate for rule in own for atom in rule.atoms}
        return [name for name in names if name not in used]


def read_program(path: PathLike) -> str:
    return Source.at(path).text()


@contextmanager
def _engine(engine: str | Engine) -> Iterator[Engine]:
    opened = engine_named(engine) if isinstance(engine, str) else engine
    try:
        yield opened
    finally:
        opened.close()
