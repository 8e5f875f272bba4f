"""The compiler's passes in order: check, rewrite, infer shapes, order."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from hetnet.core.dependencies import is_cycle, strata
from hetnet.rules.check import check
from hetnet.rules.link import Linked
from hetnet.rules.rewrite import Clause, Given, Goal, Step, Union, rewrite, sources
from hetnet.rules.shapes import Schema, Shape, infer
from hetnet.rules.syntax import Constant, Variable


@dataclass(frozen=True)
class Stratum:
    """Steps that are computed together. Each round computes `carried` from its last value.

    With nothing carried there is no cycle. With no `rounds` the cycle runs to a fixpoint.
    """

    steps: tuple[str, ...]
    carried: tuple[str, ...] = ()
    rounds: int | None = None


@dataclass(frozen=True)
class Plan:
    """All that an engine needs to know of a program. `columns` names the wanted arguments."""

    steps: dict[str, Step]
    shapes: dict[str, Shape]
    strata: list[Stratum]
    tables: dict[str, str]
    columns: dict[str, list[str]]
    by_weight: frozenset[str]
    asked: frozenset[str] = frozenset()

    @property
    def given(self) -> dict[str, str]:
        """The relation of the data that each step without rules reads."""
        return {name: step.relation for name, step in self.steps.items() if isinstance(step, Given)}

    @property
    def goals(self) -> list[Goal]:
        return [goal for clause in self.clauses(self.steps) for goal in clause.goals]

    @property
    def constants(self) -> set[str]:
        """The texts that the rules hold, and those `asked` about besides."""
        found: list[object] = [term for goal in self.goals for term in goal.terms]
        for clause in self.clauses(self.steps):
            found += [*clause.head, *(value for _, value in clause.assigned)]
            found += [side for test in clause.tests for side in (test.left, test.right)]
        return {term.text for term in found if isinstance(term, Constant)} | self.asked

    def clauses(self, names: Iterable[str]) -> list[Clause]:
        steps = (self.steps[name] for name in names)
        return [clause for step in steps if isinstance(step, Union) for clause in step.clauses]


def compile_plan(linked: Linked, wanted: Sequence[str], given: Mapping[str, Schema]) -> Plan:
    check(linked, wanted, {name: schema.columns for name, schema in given.items()})
    steps = rewrite(linked, wanted)
    ordered = _order(steps, wanted, linked)
    unscaled = {name for each in ordered if each.rounds is None for name in each.carried}
    shapes = infer(steps, {name: schema.kinds for name, schema in given.items()}, unscaled)
    words = [re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60] or "p" for name in steps]
    taken: set[str] = set()
    tables = {name: unused_name(word, taken) for name, word in zip(steps, words, strict=True)}
    columns = {}
    for name in wanted:
        names = _argument_names(name, linked) if name in linked.rules else given[name].columns
        taken = set()
        columns[name] = [unused_name(each, taken) for each in ("weight", *names)]
    return Plan(steps, shapes, ordered, tables, columns, frozenset(linked.sorts))


def _order(steps: dict[str, Step], wanted: Sequence[str], linked: Linked) -> list[Stratum]:
    reads = {name: sources(step) for name, step in steps.items()}
    ordered = []
    for group in strata(wanted, reads.__getitem__):
        counted = tuple(name for name in group if name in linked.rounds)
        if not is_cycle(group, reads.__getitem__):
            ordered.append(Stratum(tuple(group)))
        elif not counted:
            ordered.append(Stratum(tuple(group), carried=tuple(group)))
        else:
            helpers = [name for name in group if name not in counted]
            among = {name: [each for each in reads[name] if each in helpers] for name in helpers}
            inner = tuple(name for (name,) in strata(helpers, among.__getitem__))
            rounds = int(linked.rounds[counted[0]].arguments[1])
            ordered.append(Stratum(inner + counted, counted, rounds))
    return ordered


def _argument_names(name: str, linked: Linked) -> list[str]:
    """The variables that the heads use for each argument, or else those that callers use."""
    atoms = [rule.head for rule in linked.rules[name]]
    atoms += [atom for atom in linked.atoms if atom.predicate == name]
    names = []
    for index in range(len(atoms[0].terms)):
        terms = (term for atom in atoms for term in atom.terms[index : index + 1])
        named = (term.name for term in terms if isinstance(term, Variable) and not term.anonymous)
        names.append(next(named, f"arg{index + 1}"))
    return names


def unused_name(name: str, taken: set[str]) -> str:
    """The name, numbered if need be, which is then taken. SQL ignores case, so this does too."""
    candidate, count = name, 1
    while candidate.lower() in taken:
        count += 1
        candidate = f"{name}_{count}"
    taken.add(candidate.lower())
    return candidate
