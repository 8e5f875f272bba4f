"""From the values that entities were given to their classes."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.graph.classes import Class
from hetnet.graph.graph import Graph
from hetnet.graph.hiding import Hiding
from hetnet.graph.keys import flags_in, id_key, label_key, one_spelling, report_respelt
from hetnet.graph.labels import LabelRow
from hetnet.graph.measurements import check_are_classes
from hetnet.graph.missing import doubt_about, given_marks, label_marks
from hetnet.graph.names import ID, STRING
from hetnet.graph.ontology import entailed

LabelSets = dict[int, list[Class]]


@dataclass(frozen=True)
class LabelValues:
    """A task's options `missing` and `exact_labels`, applied to its labels."""

    missing: Collection[str] = ()
    exact: bool = False

    def of_relation(self, graph: Graph, iri: str, sets: LabelSets, has_gaps: bool) -> LabelSets:
        """A relation's labels, without marks of missing values and in one spelling."""
        catalog, name = graph.predicate_catalog, graph.predicate_catalog.names.get(iri, iri)
        columns = [c for c in graph.report.columns if iri in catalog.candidates(c.name)]
        for column in columns:
            if column.doubt:
                raise InputError(column.doubt, file=column.file)
        plain = {member.id for member in _uses(sets) if not member.iri}
        given = given_marks(self.missing, lambda column: iri in catalog.candidates(column))
        gone = {label for label in plain if id_key(label) in given}
        if not self.exact:
            sure, doubtful = label_marks(plain - gone, name, has_gaps)
            if doubtful:
                raise InputError(doubt_about(doubtful, name), file=graph.report.place)
            if sure:
                notice(f"In {name!r}, {listed(sorted(sure))} means unlabelled.")
            gone |= sure
        kept = ((e, [m for m in found if m.iri or m.id not in gone]) for e, found in sets.items())
        # The reader of a table has joined the spellings of its entities.
        sets = self.respelt({entity: found for entity, found in kept if found}, not columns)
        self.check(sets, name)
        return sets

    def respelt(self, sets: LabelSets, entities: bool = False) -> LabelSets:
        """With one class for all spellings of a literal.

        With `entities`, also of those that are only a name, such as the folders Spam and spam.
        """
        uses, counts, by_id = _uses(sets), Counter[str](), {}
        for member, count in uses.items():
            if not member.iri or (entities and member.names == (member.id,) and _is_bare(member)):
                counts[member.id] += count
                by_id[member.id] = member
        spelling = {} if self.exact else one_spelling(counts)
        report_respelt(spelling)
        same: dict[str, Class] = {}
        for label, spelt in spelling.items():
            # An entity, or a typed literal, must go back into RDF as it came: 1.0 is not 1.
            member = by_id[label]
            is_term = member.iri or member.form != STRING
            same[label] = same.setdefault(spelt, member if is_term else replace(member, id=spelt))
        new = {m: same.get(m.id, m) if m == by_id.get(m.id) or not m.iri else m for m in uses}
        return {entity: [new[m] for m in found] for entity, found in sets.items()}

    def check(self, sets: LabelSets, name: str = "") -> None:
        """Refuse measurements."""
        uses = _uses(sets)
        if all(map(_is_bare, uses)) and not self.exact and all(len(s) < 2 for s in sets.values()):
            ids = dict.fromkeys(member.id for member in uses)
            check_are_classes(ids, len(sets), "add --exact-labels", name)


def stated_labels(graph: Graph, hiding: Hiding) -> LabelSets:
    """The labels that any graph, such as a new file, states in the relations of a task."""
    short = graph.predicate_catalog.names
    found = {short.get(iri, iri): label_sets(graph, *entailed(graph, iri)) for iri in hiding.labels}
    return united(found)


def label_sets(graph: Graph, entities: np.ndarray, values: np.ndarray) -> LabelSets:
    classes = {value: Class.of(graph, value) for value in np.unique(values).tolist()}
    sets: LabelSets = {}
    for entity, value in zip(entities.tolist(), values.tolist(), strict=True):
        sets.setdefault(entity, []).append(classes[value])
    return sets


def united(relations: Mapping[str, LabelSets]) -> LabelSets:
    """The labels of several relations, by name. A relation of flags stands for one class."""
    if len(relations) == 1:
        return next(iter(relations.values()))
    seen: dict[str, tuple[str, Class]] = {}

    @cache
    def first(member: Class, relation: str) -> Class:
        holder, known = seen.setdefault(label_key(member.id), (relation, member))
        return member if holder == relation else known

    values = {name: {member.id for member in _uses(found)} for name, found in relations.items()}
    flags = flags_in(set().union(*values.values()))
    switches = [name for name in values if flags_in(values[name]) and len(values[name]) > 1]
    others = [name for name in values if flags_in(values[name]) is None]
    if switches and others:
        odd = listed(sorted(values[others[0]]))
        raise InputError(
            f"{switches[0]!r} holds flags, but {others[0]!r} holds {odd}",
            cure="Repeat --label either for columns of flags, or for columns of classes.",
        )
    sets: LabelSets = {}
    for name, found in relations.items():
        for entity, members in found.items():
            more = members if flags is None else [Class(name) for m in members if flags[m.id]]
            sets.setdefault(entity, []).extend(first(member, name) for member in more)
    return sets


def settle_unflagged(sets: LabelSets, multilabel: bool | None, has_gaps: bool) -> LabelSets:
    """With no flag set, an entity has no class in a multi-label task, and else is unlabelled.

    `has_gaps` says that unlabelled entities have no flags at all.
    """
    unflagged = sum(not found for found in sets.values())
    is_clear = multilabel is not None or has_gaps or any(len(found) > 1 for found in sets.values())
    if unflagged and not is_clear:
        raise InputError(
            f"{unflagged:,} entities have none of the flags set",
            cure="Say what that means: --single-label if they are unlabelled, or --multi-label "
            "if they belong to no class.",
        )
    return {entity: found for entity, found in sets.items() if found or multilabel is not False}


def without_conflicts(
    graph: Graph, sets: LabelSets, relations: Sequence[str], rows: Sequence[LabelRow] = ()
) -> LabelSets:
    """With its first label for each entity, if only duplicates that disagree have several.

    The labels come from `relations`, by IRI, or else from the `rows` of a table.
    """
    ids = {e: list(dict.fromkeys(m.id for m in found)) for e, found in sets.items() if found[1:]}
    several = {entity: found for entity, found in ids.items() if len(found) > 1}
    if not several or len(relations) > 1:
        return sets
    if not (_disagree(graph, relations[0], several) if relations else _has_one_each(rows)):
        return sets
    conflicts = (f"{graph.nodes.ids[e]} ({' or '.join(found)})" for e, found in several.items())
    notice(
        f"Duplicates have conflicting labels, and the first counts: {listed(conflicts)}. "
        "Correct the records, or keep all their labels with --multi-label."
    )
    return {entity: found[:1] for entity, found in sets.items()}


def _disagree(graph: Graph, relation: str, entities: Collection[int]) -> bool:
    """Whether no record of these entities has several values, as their reader or RDF shows."""
    nodes, rows = graph.nodes, graph.statements
    noted = (iri for predicate, iri in graph.report.disagreements if predicate == relation)
    found = (nodes.as_read(iri) for iri in noted)
    known = {int(nodes.canonical[node]) for node in found if node is not None}
    rest = [entity for entity in entities if entity not in known]
    rows = rows[rows.predicate == graph.predicate_codes[relation]]
    rows = rows[np.isin(nodes.canonical[rows.subject], rest)]
    return len(np.unique(rows.subject)) == len(rows) >= 2 * len(rest)


def _has_one_each(rows: Sequence[LabelRow]) -> bool:
    """Whether a table gives each id one label, so that only merging has brought two together."""
    pairs = {(id_key(row.entity), label_key(row.label)) for row in rows if row.label}
    return max(Counter(id for id, _ in pairs).values()) == 1


def _uses(sets: LabelSets) -> Counter[Class]:
    return Counter(chain.from_iterable(sets.values()))


def _is_bare(member: Class) -> bool:
    """Whether a class has neither a name nor an IRI besides its id."""
    return member.names in ((), (member.id,)) and (member.iri or ID).startswith(ID)
