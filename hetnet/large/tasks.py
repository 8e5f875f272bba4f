"""A task on a coded graph. `graph.task` decides all on a sample, and SQL applies it to the rest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.graph import Entities, Graph, LabelRow, Task, names
from hetnet.graph.class_lists import label_among, listed_classes, type_with_most_text
from hetnet.graph.keys import flags_in, id_key
from hetnet.graph.label_relations import label_relation, obvious_label
from hetnet.graph.label_rows import given_rows
from hetnet.graph.ontology import Ontology, Role, entailed
from hetnet.graph.targets import usual_roles
from hetnet.large.coding import Coded
from hetnet.large.sampling import Sampler, first_look

# The shares of a sample's room: for labelled and unlabelled entities with their links, and for
# further labelled ones.
_LABELLED, _UNLABELLED, _FURTHER = 0.45, 0.05, 0.22
# Fitting holds an entity's vectors from the whole graph, which take the room of so many statements.
_TO_TRAIN, _FEW_LABELS = 20, 2000
# So many of each class come first, so that rare classes are in the sample.
_OF_EACH_CLASS = 5


@dataclass(frozen=True, eq=False)
class SampledTask:
    """`task` is on the sample. The table `labelled` has all the entities that have a label."""

    task: Task
    # Unlabelled entities that were drawn at random, and have their neighbours there.
    drawn: Entities
    # All of the sample whose labels the task hides.
    members: np.ndarray


def sampled_task(
    coded: Coded,
    room: float,
    seed: int,
    target: str | None,
    label: str | Sequence[str] | None,
    options: dict[str, Any],
    settings: Mapping[str, Any],
) -> SampledTask:
    """`options` are those of `graph.task`, and `settings` those of the model."""
    space, look = coded.space, coded.look or first_look(coded)
    rows = None if options.get("labels") is None else given_rows(options["labels"])
    classes = options.get("classes")
    if not (label or rows):
        label = (
            obvious_label(look, target)
            if classes is None
            else label_among(look, target, listed_classes(classes))
        )
        if label:
            notice(f"Using the relation {label} as the labels.")
    named = [label] if isinstance(label, str) else label or []
    iris = [label_relation(look, name, target) for name in named]
    roles = _stating(look, iris, options.get("hide", ()))
    if rows:
        given = [row for row in rows if row.label or row.unflagged]
        _put_named(coded, [row.entity for row in given], [row.label for row in given])
        offered = "SELECT node, CAST(NULL AS BIGINT) AS object, value FROM named"
    else:
        offered = coded.holders(roles)
    space.store("labelled", offered)

    members = _members(coded, look, target, iris)
    sampler = Sampler(coded, room, seed)
    sampler.add_ontology(*_named_by(settings, "hierarchy", look))
    ranked = f"""
        SELECT node, min(least(rank, {_OF_EACH_CLASS + 1})) AS rank FROM (
            SELECT node, row_number() OVER (
                PARTITION BY object, value ORDER BY hash(node, {seed}), node) AS rank
            FROM labelled WHERE node IN ({members})) AS ranks GROUP BY node"""
    space.store("ranked", ranked)
    chosen = sampler.choose("SELECT * FROM ranked", _LABELLED)
    rest = (
        f"SELECT node, 0 AS rank FROM ({members}) AS m WHERE node NOT IN (SELECT node FROM ranked)"
    )
    drawn = sampler.choose(rest, _UNLABELLED if len(chosen) else _LABELLED)
    further = sampler.add("SELECT * FROM ranked", _FURTHER)
    sampler.spread()
    graph = sampler.graph([*iris, *_named_by(settings, "primary", look)])

    if rows:
        # A row that names nothing stays, for the task to say so.
        inside = "node IN (SELECT node FROM sample) AND node IN (SELECT node FROM members)"
        lacking = f"""SELECT name FROM named WHERE node IN (SELECT node FROM members)
            EXCEPT SELECT name FROM named WHERE {inside}"""
        outside = {name for (name,) in space.rows(lacking)}
        inner = [r for r in rows if (r.label or r.unflagged) and r.entity not in outside]
        options = options | {"labels": inner}
    graph = replace(graph, report=replace(graph.report, sampled_from=coded.size))
    task = graph.task(target, label or None, **options)
    if not rows:
        _keep_true_labels(coded, task, iris)
    hidden = np.union1d(task.X.index, task.unlabelled.index)
    chosen, further, drawn = sampler.places(chosen, further, drawn)
    is_chosen, is_further = np.isin(task.X.index, chosen), np.isin(task.X.index, further)
    order = np.random.default_rng(seed).permutation(len(task.X))
    order = order[np.lexsort([~is_further[order], ~is_chosen[order]])]
    kept = np.sort(order[: max(int(room / _TO_TRAIN), _FEW_LABELS)])
    if len(kept) < len(task.X):
        task = replace(task, X=task.X[kept], labels=task.labels[kept])
    if len(task.X) < (count := space.count("ranked WHERE node IN (SELECT node FROM labelled)")):
        notice(f"A sample of {len(task.X):,} of the {count:,} labelled entities trains.")
    drawn = np.intersect1d(drawn, task.unlabelled.index)
    return SampledTask(task, task.X.select(drawn), hidden)


def put_labelled(coded: Coded, training: Entities, multilabel: bool) -> None:
    """Make the table `labelled` for files that a trained model is to label."""
    hiding, space = training.hiding, coded.space
    space.store("labelled", coded.holders(_stating(training.graph, hiding.labels, ())))
    if hiding.more_labels and not multilabel:
        # Columns of flags give no label to a row in which none is set.
        values = space.rows("SELECT DISTINCT value FROM labelled WHERE value IS NOT NULL LIMIT 99")
        flags = flags_in({value for (value,) in values}) or {}
        _drop_labels(coded, [], [value for value, is_set in flags.items() if not is_set])


def put_targets(coded: Coded, training: Entities) -> None:
    """Make the table `targets(node, type)`, of the entities whose labels are hidden."""
    hiding, graph = training.hiding, training.graph.whole
    if hiding.targets:
        # The model may know subclasses that these files do not declare.
        wanted = {graph.nodes.by_iri.get(iri) for iri in hiding.targets}
        subtypes = [
            iri
            for iri in graph.type_catalog.names
            if not wanted.isdisjoint(graph.ancestors_of(graph.nodes.by_iri[iri]))
        ]
        members = coded.members([*hiding.targets, *subtypes])
    else:
        peers = _peers(coded, graph, training.index, hiding.label)
        members = f"SELECT node, CAST(NULL AS BIGINT) AS type FROM ({peers}) AS peers"
    coded.space.store("targets", members)


def put_listed(coded: Coded, listed: Iterable[str | LabelRow]) -> None:
    """Make the table `listed`, of the entities with these ids; of several, the targets."""
    rows = [row if isinstance(row, LabelRow) else LabelRow(str(row)) for row in listed]
    _put_named(coded, [row.entity for row in rows], [""] * len(rows))
    coded.space.store(
        "listed",
        """SELECT DISTINCT node, name FROM named WHERE node IN (SELECT node FROM targets)
        OR name NOT IN (SELECT name FROM named WHERE node IN (SELECT node FROM targets))""",
    )
    unclear = """SELECT name, count(node) FROM (SELECT DISTINCT name FROM spelt) AS asked
        LEFT JOIN listed USING (name) GROUP BY name HAVING count(node) <> 1 ORDER BY name LIMIT 1"""
    for name, found in coded.space.rows(unclear):
        row = next(row for row in rows if row.entity == name)
        problem = (
            f"the id {name!r} names several entities" if found else f"there is no entity {name!r}"
        )
        cure = "Use its IRI." if found else "Name it as its source does."
        raise InputError(problem, file=row.file, line=row.line, cure=cure)


def _put_named(coded: Coded, ids: list[str], values: list[str]) -> None:
    """Make the table `named(node, name, value)`, of all that each id may mean."""
    prefixes = coded.start.prefixes
    spelt = [
        (text, name, value)
        for name, value in zip(ids, values, strict=True)
        for text in {name, id_key(name), names.expand(name, prefixes)}
    ]
    coded.space.put_texts(
        "spelt",
        **{key: [row[i] for row in spelt] for i, key in enumerate(("text", "name", "value"))},
    )
    coded.space.store(
        "named",
        """SELECT entity AS node, name, value FROM nodes JOIN spelt ON text = id
        UNION SELECT entity, name, value FROM nodes JOIN spelt ON text = iri""",
    )


def _named_by(settings: Mapping[str, Any], setting: str, look: Graph) -> list[str]:
    """The relation that a model reads from its sample alone, where it must lack no link."""
    given = (v for k, v in settings.items() if k.split("__")[-1] == setting and isinstance(v, str))
    return [iri for name in given for iri in look.predicate_catalog.candidates(name)]


def _stating(graph: Graph, iris: Sequence[str], hidden: Iterable[str]) -> list[Role]:
    """The predicates whose statements are labels."""
    hidden = [hidden] if isinstance(hidden, str) else hidden
    gone = {iri for name in hidden for iri in graph.predicate_catalog.candidates(name)} - set(iris)
    return [
        role for iri in iris for role in Ontology.of(graph).stating(iri) if role.iri not in gone
    ]


def _members(coded: Coded, look: Graph, target: str | None, iris: list[str]) -> str:
    """A query for the entities that the task will probably be about."""
    space, label = coded.space, next(iter(iris), None)
    type: str | None
    if target:
        type = look.type_catalog.iri(target)
    elif not space.count("labelled"):
        type = None if iris else type_with_most_text(look)
    else:
        commonest = f"""SELECT iri FROM nodes JOIN (
            SELECT object AS node, count(DISTINCT subject) AS members FROM statements
            WHERE {coded.uses(names.RDF_TYPE)} AND subject IN (SELECT node FROM labelled)
            GROUP BY object) AS types USING (node) ORDER BY members DESC, node LIMIT 1"""
        type = None if label == names.RDF_TYPE else next(iter(space.rows(commonest)), [None])[0]
    if type:
        if label == names.RDF_TYPE:
            broad = look.ancestors_of(look.nodes.by_iri[type])
            _drop_labels(coded, look.nodes.iris.take(broad), [])
        space.store("members", coded.members([type]))
    else:
        space.put_texts("asked", iri=look.nodes.iris)
        found = space.rows("""
            SELECT iri FROM nodes JOIN asked USING (iri)
            WHERE node IN (SELECT node FROM labelled)""")
        labelled = np.array([look.nodes.by_iri[iri] for (iri,) in found], np.int32)
        space.store("members", _peers(coded, look, labelled, label))
    return "SELECT node FROM members"


def _peers(coded: Coded, graph: Graph, labelled: np.ndarray, label: str | None) -> str:
    """As `untyped_peers`."""
    holders = coded.holders(usual_roles(graph, labelled, label) if len(labelled) else [])
    return f"""SELECT node FROM labelled UNION SELECT node FROM ({holders}) AS holders
        WHERE node NOT IN (SELECT object FROM labelled WHERE object IS NOT NULL)"""


def _keep_true_labels(coded: Coded, task: Task, iris: list[str]) -> None:
    """What the sample's unlabelled entities have, such as NA or their own type, is no label."""
    graph, found = task.graph.whole, [np.empty(0, int)]
    for iri in iris:
        entities, values = entailed(graph, iri)
        found.append(values[np.isin(entities, task.unlabelled.index)])
    gone = np.unique(np.concatenate(found))
    literals = graph.literals.values.take(~gone[gone < 0])
    _drop_labels(coded, graph.nodes.iris.take(gone[gone >= 0]), literals)


def _drop_labels(coded: Coded, iris: list[str], literals: list[str]) -> None:
    coded.space.put_numbers("no_classes", node=list(coded.entities(iris).values()))
    coded.space.put_texts("no_values", value=literals)
    coded.space.store(
        "labelled",
        """SELECT * FROM labelled
        WHERE object IS NOT NULL AND object NOT IN (SELECT node FROM no_classes)
        UNION ALL SELECT * FROM labelled
        WHERE trim(value) <> '' AND value NOT IN (SELECT value FROM no_values)""",
    )
