"""From the values of label relations to classes: one for each label, and none for a gap."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.graph.classes import Class
from hetnet.graph.flags import flags_in
from hetnet.graph.graph import Graph
from hetnet.graph.keys import id_key, label_key, one_spelling, report_respelt
from hetnet.graph.measurements import check_are_classes
from hetnet.graph.missing import doubt_about, given_marks, missing_marks, unlabelled_numbers
from hetnet.graph.names import ID, STRING

LabelSets = dict[int, list[Class]]


@dataclass(frozen=True)
class LabelValues:
    """How a task takes labels: as the rest of them show, or as the user says."""

    missing: Collection[str] = ()
    exact: bool = False

    def of_relation(self, graph: Graph, iri: str, sets: LabelSets, has_gaps: bool) -> LabelSets:
        """A relation's labels. The reader of a table has seen to its own, but for any doubt."""
        catalog, name = graph.predicate_catalog, graph.predicate_catalog.names.get(iri, iri)
        columns = [c for c in graph.report.columns if iri in catalog.candidates(c.name)]
        for column in columns:
            if column.doubt:
                raise InputError(column.doubt, file=column.file)
        if not columns and not self.exact:
            sets = _one_per_name(sets)
        plain = Counter(member.id for found in sets.values() for member in found if not member.iri)
        given = given_marks(self.missing, lambda column: iri in catalog.candidates(column))
        gone = {label for label in plain if id_key(label) in given}
        if not self.exact:
            marks = missing_marks(plain.keys() - gone, has_gaps)
            numbers = unlabelled_numbers(plain.keys() - gone - marks.sure, name, has_gaps)
            if doubt := doubt_about(marks.doubtful | numbers.doubtful, name):
                raise InputError(doubt, file=", ".join(file for file, _ in graph.report.files))
            if sure := marks.sure | numbers.sure:
                notice(f"In {name!r}, {listed(sorted(sure))} means unlabelled.")
            gone |= sure
        if gone:
            kept = (
                (e, [m for m in found if m.iri or m.id not in gone]) for e, found in sets.items()
            )
            sets = {entity: found for entity, found in kept if found}
        sets = self.respelt(sets)
        self.check(sets, name)
        return sets

    def respelt(self, sets: LabelSets) -> LabelSets:
        """With one class for all the spellings of a plain label."""
        plain = Counter(member.id for found in sets.values() for member in found if not member.iri)
        spelling = {} if self.exact else one_spelling(plain)
        report_respelt(spelling)
        # A typed literal must go back into RDF as it came: 1.0 is another term than 1.
        typed = {m.id for found in sets.values() for m in found if m.form != STRING}
        written = {spelt: label for label, spelt in reversed(spelling.items()) if label in typed}
        spelling = {label: written.get(spelt, spelt) for label, spelt in spelling.items()}
        if all(label == spelt for label, spelt in spelling.items()):
            return sets
        return {
            entity: [m if m.iri else replace(m, id=spelling[m.id]) for m in found]
            for entity, found in sets.items()
        }

    def check(self, sets: LabelSets, name: str = "") -> None:
        """Refuse measurements. What has a name, or an IRI of its own, is a class."""
        classes = {member.id: member for found in sets.values() for member in found}
        are_plain = all(
            m.names in ((), (m.id,)) and (m.iri or ID).startswith(ID) for m in classes.values()
        )
        if are_plain and not self.exact and all(len(found) < 2 for found in sets.values()):
            check_are_classes(classes, len(sets), "add --exact-labels", name)


def _one_per_name(sets: LabelSets) -> LabelSets:
    """For classes that are nothing but a name, such as the folders Spam and spam."""
    uses = Counter(member for found in sets.values() for member in found)
    named = {m.id: m for m in uses if m.names == (m.id,) and (m.iri or "").startswith(ID)}
    spelling = one_spelling({id: uses[member] for id, member in named.items()})
    same = {
        named[id]: named[spelt] for id, spelt in spelling.items() if spelt in named and spelt != id
    }
    report_respelt({member.id: other.id for member, other in same.items()})
    return (
        {entity: [same.get(m, m) for m in found] for entity, found in sets.items()}
        if same
        else sets
    )


def united(
    relations: Mapping[str, LabelSets], multilabel: bool | None, has_gaps: bool
) -> LabelSets:
    """The labels of several relations, by name. A relation of flags stands for one class.

    An entity none of whose flags is set has no class in a multi-label task, and is unlabelled in
    a single-label one. `has_gaps` says that unlabelled entities have no flags at all.
    """
    sets: LabelSets = {}
    seen: dict[str, tuple[str, Class]] = {}

    @cache
    def first(member: Class, relation: str) -> Class:
        holder, known = seen.setdefault(label_key(member.id), (relation, member))
        return member if holder == relation else known

    values = {
        n: {m.id for members in found.values() for m in members} for n, found in relations.items()
    }
    flags = flags_in(set().union(*values.values()))
    switches = [name for name in values if flags_in(values[name]) and len(values[name]) > 1]
    if (
        flags is None
        and switches
        and (others := [n for n in values if flags_in(values[n]) is None])
    ):
        odd = listed(sorted(values[others[0]]))
        raise InputError(
            f"{switches[0]!r} holds flags, but {others[0]!r} holds {odd}",
            cure="Repeat --label either for columns of flags, or for columns of classes.",
        )
    for name, found in relations.items():
        own = Class(name)
        for entity, members in found.items():
            more = members if flags is None else [own for m in members if flags[m.id]]
            sets.setdefault(entity, []).extend(first(member, name) for member in more)
    unflagged = sum(not found for found in sets.values())
    is_clear = multilabel is not None or has_gaps or any(len(found) > 1 for found in sets.values())
    if unflagged and not is_clear:
        raise InputError(
            f"{unflagged:,} entities have none of the flags {listed(relations)} set",
            cure="Say what that means: --single-label if they are unlabelled, or --multi-label "
            "if they belong to no class.",
        )
    return {entity: found for entity, found in sets.items() if found or multilabel is not False}
