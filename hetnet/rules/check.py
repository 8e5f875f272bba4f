"""What is refused before anything runs. Each check is a function that raises or returns."""

from collections.abc import Iterable, Mapping, Sequence
from operator import mul

from hetnet.core.dependencies import is_cycle, reachable, strata
from hetnet.core.errors import InputError, listed, suggestion
from hetnet.rules import limits, syntax
from hetnet.rules.dictionary import BUILT_IN, dictionary
from hetnet.rules.link import SUPER, Linked
from hetnet.rules.syntax import Atom, Comparison, Constant, Factor, Operation, Place, Rule, Share

Columns = Mapping[str, Sequence[str]]
# How often the SQL of an operation holds each operand. DuckDB writes out the NULLIF of a division.
_REPEATS = {"^": (3, 3), "FLOOR": (3,), "LOG": (2,), "/": (1, 2)}
_OF_A_TASK = ("part_of", "test_term", "train_doc", "test_doc", "known_label")


def check(linked: Linked, wanted: Iterable[str], given: Columns | None) -> None:
    """Check the program's own rules, and the imported ones that they or `wanted` need.

    `given` has the columns of each relation of the data. With None, any relation may be there.
    """
    needs = linked.needs
    directives = [*linked.sorts.items(), *linked.rounds.items()]
    named = [*((name, Place()) for name in wanted), *((n, each.place) for n, each in directives)]
    for name, place in named:
        if name not in linked.rules and given is not None and name not in given:
            raise _unknown(name, place, linked, given)
    names = [name for name in reachable([*linked.own, *wanted], needs) if name in linked.rules]
    rules = [rule for name in names for rule in linked.rules[name]]
    _check_atoms(rules, linked, given)
    for rule in rules:
        _check_keys(rule)
        _check_variables(rule)
        _check_formula_sizes(rule)
    for name in names:
        _check_merges(linked.rules[name])
    for group in strata(names, needs):
        if is_cycle(group, needs):
            _check_cycle(group, linked)
        elif group[0] in linked.rounds:
            raise linked.rounds[group[0]].place.error(
                f"{group[0]} is not recursive", "Remove _rounds, or name a predicate of the cycle."
            )


def _unknown(name: str, place: Place, linked: Linked, given: Columns) -> InputError:
    known = [other for other in [*linked.rules, *given] if "'" not in other]
    libraries = [each.file for each in dictionary() if each.name == name and each.rules]
    required = [each for each in dictionary() if each.name == name and not each.rules]
    if name in linked.models:
        cure = f"It is declared as a model: give it under the name {name}."
    elif name in _OF_A_TASK and "term" in given:
        cure = "It comes from a task: give --label or --labels."
    elif name in BUILT_IN:
        cure = "It comes from the data: name the files to read, or state it as facts."
    elif name.removesuffix("_orig") in BUILT_IN:
        cure = f"The relation that a definition replaces is super.{name.removesuffix('_orig')}."
    elif required and not libraries:
        cure = f"Your program must define {required[0].signature}: {required[0].meaning}"
    else:
        cure = suggestion(name, known)
        cure += f"The library defines it: add _import({libraries[0]}); " if libraries else ""
        cure += "Define it, or name the data that holds it."
        cure += f" The data has: {listed(sorted(given), 30)}." if given else ""
    return place.error(f"unknown predicate {name}", cure)


def _check_atoms(rules: list[Rule], linked: Linked, given: Columns | None) -> None:
    first_uses: dict[str, Atom] = {name: each[0].head for name, each in linked.rules.items()}
    for atom in (atom for rule in rules for atom in (rule.head, *rule.atoms)):
        name = atom.predicate.removeprefix(SUPER)
        if atom.predicate in linked.rules or given is None:
            first = first_uses.setdefault(atom.predicate, atom)
            columns = [str(term) for term in first.terms]
            origin = f"as in {first.place}" if first.place.file else f"as on {first.place}"
        elif name in given:
            columns, origin = list(given[name]), "as the data has it"
        else:
            raise _unknown(name, atom.place, linked, given)
        if len(atom.terms) != len(columns):
            raise atom.place.error(
                f"{name} takes {len(columns)} argument{'s' * (len(columns) != 1)}, "
                f"not {len(atom.terms)}",
                f"Write {name}({', '.join(columns)}), {origin}; _ stands for any value.",
            )


def _check_keys(rule: Rule) -> None:
    for atom in rule.atoms:
        inside = syntax.distinct_variables(atom.terms)
        for modifier in atom.modifiers:
            for variable in modifier.key:
                if variable not in inside:
                    raise variable.place.error(
                        f"the key {variable} is not an argument of {atom.predicate} here",
                        f"A key applies to the atom just before it, which has: {listed(inside)}.",
                    )
            if isinstance(modifier, Share) and modifier.keeps_only_key:
                inside = modifier.key


def _check_variables(rule: Rule) -> None:
    bound = syntax.bound_by_atoms(rule) | syntax.assignments(rule)[0].keys()
    used: list[syntax.Expression] = list(rule.head.terms)
    taken = {term for atom in rule.atoms if not atom.negated for term in atom.visible}
    for literal in rule.body:
        if isinstance(literal, Comparison):
            used += [literal.right, literal.left]
        elif isinstance(literal, Factor):
            used.append(Operation("+", (literal.value,)))
        elif literal.negated:
            used += literal.visible
        if isinstance(literal, Atom) and (weight := literal.weight_as):
            if weight in taken or literal.negated:
                raise weight.place.error(
                    f"{weight} cannot take this weight",
                    "Put a new variable after @, on an atom that is not negated.",
                )
            taken.add(weight)
    for expression in reversed(used):
        _check_arithmetic(expression)
        for variable in syntax.variables_in(expression):
            if variable not in bound:
                raise variable.place.error(
                    f"the variable {variable} is unbound", _binding_cure(variable, rule, bound)
                )


def _binding_cure(variable: syntax.Variable, rule: Rule, bound: set[syntax.Variable]) -> str:
    if not rule.body:
        return f'A fact holds constants: write "{variable}" in quotes, or in lower case.'
    if any(variable in atom.terms and variable not in atom.visible for atom in rule.atoms):
        return "DF and MAX_IDF leave only their key: bind it in another atom."
    cure = suggestion(str(variable), map(str, bound)) + "Use it in an atom that is not negated"
    negated = any(variable in atom.terms for atom in rule.atoms)
    return cure + (", or write _ for any value." if negated else ".")


def _check_arithmetic(expression: syntax.Expression) -> None:
    for operand in expression.operands if isinstance(expression, Operation) else ():
        if isinstance(operand, Constant) and not operand.numeric:
            raise operand.place.error(
                f"{operand} is not a number",
                "Variables start with a capital, and a constant with signs in it needs quotes.",
            )
        _check_arithmetic(operand)


def _check_formula_sizes(rule: Rule) -> None:
    """SQL has no variables, so a few assignments can stand for a formula of any size."""
    known: dict[syntax.Variable, tuple[int, int]] = {}

    def measure(expression: syntax.Expression) -> tuple[int, int]:
        if not isinstance(expression, Operation):
            return known.get(expression, (0, 1)) if not isinstance(expression, Constant) else (0, 1)
        depths, sizes = zip(*map(measure, expression.operands), strict=True)
        repeats = _REPEATS.get(expression.operator, (1, 1))
        depth, size = 1 + max(depths), 1 + sum(map(mul, sizes, repeats))
        if depth > limits.FORMULA_DEPTH:
            raise expression.place.error(*limits.TOO_DEEP)
        if size > limits.FORMULA_SIZE:
            problem = f"written out, this formula has more than {limits.FORMULA_SIZE:,} terms"
            raise expression.place.error(problem, limits.TOO_DEEP[1])
        return depth, size

    assigned, tests = syntax.assignments(rule)
    for variable, value in assigned.items():
        known[variable] = measure(value)
    factors = [literal.value for literal in rule.body if isinstance(literal, Factor)]
    for expression in [*factors, *(side for test in tests for side in (test.left, test.right))]:
        measure(expression)


def _check_merges(rules: list[Rule]) -> None:
    merging = next((rule for rule in rules if rule.head.operator in syntax.MERGES), None)
    for rule in rules:
        if (
            merging
            and rule.head.operator != merging.head.operator
            and (rule.body or rule.head.operator)
        ):
            raise rule.place.error(
                f"the rules for {rule.head.predicate} disagree on how to merge tuples",
                f"{merging.place} has {merging.head.operator}: write that on each of them.",
            )


def _check_cycle(group: list[str], linked: Linked) -> None:
    rules = [rule for name in group for rule in linked.rules[name]]
    inner = [atom for rule in rules for atom in rule.atoms if atom.predicate in group]
    for atom in inner:
        if atom.negated:
            raise atom.place.error(
                f"{atom.predicate} is negated inside its own cycle ({listed(group)})",
                "Negate only a predicate that does not depend on this rule.",
            )
    empty = set(group)
    while started := empty.intersection(
        rule.head.predicate for rule in rules if empty.isdisjoint(a.predicate for a in rule.atoms)
    ):
        empty -= started
    for atom in (atom for atom in inner if atom.predicate in empty):
        raise atom.place.error(
            f"the recursion through {listed(group)} has nothing to start from",
            f"Add a rule that does not use it, or write super.{atom.predicate} "
            "for the relation that this definition replaces.",
        )
    counted = [name for name in group if name in linked.rounds]
    if counted:
        _check_rounds(group, counted, linked)
        return
    rounds = f"state how often to repeat it: _rounds({group[0]}, 10);"
    for rule in rules:
        if rule.body and rule.head.operator != "FIRST":
            raise rule.place.error(
                f"{rule.head.predicate} is recursive, and only FIRST runs to a fixpoint",
                f"Write {rule.head.predicate} FIRST(...), or {rounds}",
            )
    for atom in inner:
        if atom.modifiers or atom.operator not in (None, "FIRST"):
            raise atom.place.error(
                f"{atom} aggregates inside a cycle that runs to a fixpoint",
                f"Move it out of the cycle, or {rounds}",
            )


def _check_rounds(group: list[str], counted: list[str], linked: Linked) -> None:
    directives = [linked.rounds[name] for name in counted]
    for directive in directives:
        if int(directive.arguments[1]) != int(directives[0].arguments[1]):
            raise directive.place.error(
                f"{listed(counted)} share a cycle but not a number of rounds", "Give them the same."
            )
    helpers = [name for name in group if name not in counted]
    among = {name: [each for each in linked.needs(name) if each in helpers] for name in helpers}
    for inner in strata(helpers, among.__getitem__):
        if is_cycle(inner, among.__getitem__):
            raise linked.rules[inner[0]][0].place.error(
                f"{inner[0]} has a cycle of its own inside that of {counted[0]}",
                f"Add _rounds({inner[0]}, {directives[0].arguments[1]});",
            )
