"""A time for a coded graph. The rules are those of `graph/dating.py`, and run on its blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hetnet.core.blocks import Blocks, each, filled, kept
from hetnet.core.errors import InputError
from hetnet.graph import Entities, Graph, GraphBuilder, LabelRow, Task, names
from hetnet.graph.date_columns import DateColumns, possible_columns
from hetnet.graph.dating import SETTLED, Dating, dated, settled_dates
from hetnet.graph.hiding import Hiding, restated
from hetnet.graph.joining import join
from hetnet.graph.label_rows import LabelTable, given_rows
from hetnet.graph.stored import StoredGraph, all_nodes
from hetnet.graph.timed_tasks import DatingChoice, with_dating
from hetnet.graph.typed_rows import TypedRows
from hetnet.large.budget import BlockSize
from hetnet.large.coding import Coded
from hetnet.large.cutting import cut_coded, marked, number_nodes
from hetnet.large.sampling import Sampler, first_look
from hetnet.large.tasks import SampledTask, put_targets

# The columns of dates are told from about so many rows of each type, in so much room.
_OF_EACH_TYPE, _ROOM = 2000, 200_000


def timed_task(
    coded: Coded, sampled: SampledTask, time: Sequence[str], size: BlockSize
) -> tuple[SampledTask, StoredGraph]:
    """The task with a time, and the whole graph as it shows it.

    A sample lacks links, and would give rows too early a date. So the whole graph dates them.
    """
    task, X, members = sampled.task, sampled.task.X, sampled.members
    named, possible = possible_columns(coded.look or first_look(coded), time)
    found = DateColumns(_some_rows(coded, named, possible), time)
    put_targets(coded, X)
    number_nodes(coded, X)
    shown = cut_coded(coded, X, size, True)
    codes = coded.space.rows("SELECT DISTINCT predicate FROM statements WHERE object IS NOT NULL")
    links = (coded.predicates[code].iri for (code,) in codes)
    whole = _unhidden(coded, X, [*possible, *links], shown, size, True)
    is_member = _members(coded, X, members, whole, size)
    dating = DatingChoice(found, shown, whole, is_member).dating()
    dates = dating.dates(whole, is_member)

    sample = _settled(X.graph.whole, dating, members, dates[all_nodes(X.graph)])
    X = replace(X, graph=X.hiding.apply(sample, members))
    X, labels = with_dating(X, task.labels, dating, members)
    task = Task(X, labels, X.select(task.unlabelled.index))
    drawn = X.select(sampled.drawn.index)
    return replace(sampled, task=task, drawn=drawn), dated(shown, dates, is_member)


def undated_rows(labels: LabelTable, time: Sequence[str]) -> list[LabelRow]:
    """A model would keep only its sample's dates, and show all rows to the other entities."""
    rows = given_rows(labels, time)
    if row := next((row for row in rows if row.date), None):
        problem = "dates in a table of labels need the whole graph in memory, and it is too large"
        cure = "Give this table as a file, and label its rows, with --target and --label."
        raise InputError(problem, file=row.file, cure=cure)
    return rows


def before_dating(training: Entities) -> Entities:
    """With the rows that a date has taken out, as new entities may be later."""
    if training.hiding.dating is None:
        return training
    hiding = replace(training.hiding, dating=None)
    graph = hiding.apply(training.graph.whole, _known_members(training))
    return replace(training, graph=graph, hiding=hiding)


def with_dates(
    coded: Coded, training: Entities, shown: StoredGraph, size: BlockSize, is_sample: bool
) -> StoredGraph:
    """`Dating.apply`, on the cut of `before_dating`."""
    dating, known = training.hiding.dating, training.graph.whole
    assert dating is not None
    iris = [c.field for c in dating.columns] + [
        k.relation for k in dating.parents + dating.children
    ]
    whole = _unhidden(coded, training, iris, shown, size, is_sample)
    is_member = _members(coded, training, _known_members(training), whole, size)
    settled = filled(shown.layout.nodes, all_nodes(known), settled_dates(known), np.nan)
    return dated(shown, dating.dates(whole, is_member, settled), is_member)


def _known_members(training: Entities) -> np.ndarray:
    hiding, known = training.hiding, training.graph.whole
    listed = hiding.dating.listed_in(known) if hiding.dating else training.index
    return np.union1d(hiding.members(known), np.r_[training.index, listed])


def _members(
    coded: Coded, training: Entities, known: np.ndarray, whole: StoredGraph, size: BlockSize
) -> Blocks:
    """Whether each node is one of those to label."""
    layout, types = whole.layout, training.hiding.targets
    targets = marked(coded.space, layout, size, "SELECT number FROM numbers WHERE is_target")
    return kept(targets | each(np.isin, layout.nodes, known) | TypedRows(whole, types).of(types))


def _unhidden(
    coded: Coded,
    training: Entities,
    iris: Iterable[str],
    like: StoredGraph,
    size: BlockSize,
    is_sample: bool,
) -> StoredGraph:
    """The types and some predicates, whether the task hides them or not, and nothing else."""
    known = training.graph.whole
    wanted = restated(known, [*iris, names.RDF_TYPE, names.SUBCLASS_OF])
    others = {p.iri for p in (*coded.predicates, *known.predicates)} - wanted
    bare = replace(training, graph=known, hiding=Hiding(hidden=tuple(sorted(others))))
    return cut_coded(coded, bare, size, is_sample, like.layout)


def _some_rows(coded: Coded, named: list[str], possible: list[str]) -> Graph:
    """Rows of each type, drawn evenly; and some that have a `named` column, however rare."""
    types = f"SELECT subject AS node, object FROM statements WHERE {coded.uses(names.RDF_TYPE)}"
    typed = f"""SELECT node, coalesce(object, -1) AS kind FROM nodes
        LEFT JOIN ({types}) AS types USING (node) WHERE node = entity"""
    holders = f"SELECT subject AS node, predicate FROM statements WHERE {coded.uses(*named)}"
    coded.space.store(
        "kinds",
        f"""SELECT node, kind, -1 AS predicate FROM ({typed}) AS typed
        UNION ALL SELECT node, kind, predicate FROM ({typed}) AS typed
        JOIN ({holders}) AS own USING (node)""",
    )
    ranks = f"""SELECT node, row_number() OVER (
            PARTITION BY kind, predicate ORDER BY hash(node), node) AS rank
        FROM kinds JOIN (SELECT kind, predicate, count(*) AS uses FROM kinds
            GROUP BY kind, predicate) AS counts USING (kind, predicate)
        WHERE hash(node) % uses < {_OF_EACH_TYPE}"""
    sampler = Sampler(coded, _ROOM, 0)
    sampler.add_ontology()
    sampler.add(f"SELECT node, min(rank) AS rank FROM ({ranks}) AS ranks GROUP BY node", 0.7)
    return sampler.graph(possible)


def _settled(sample: Graph, dating: Dating, members: np.ndarray, dates: Any) -> Graph:
    """With those of the `dates` that the rows' own cells do not give."""
    is_member = np.isin(all_nodes(sample), members)
    own = replace(dating, parents=(), children=(), required=()).dates(sample, is_member)
    # A row that lacks a date may get one from a later file.
    is_open = np.isinf(dates) & np.isinf(dating.dates(sample, is_member))
    builder = GraphBuilder()
    for node in np.flatnonzero(np.isnan(own) & ~np.isnan(dates) & ~is_open).tolist():
        builder.attribute(builder.node(sample.nodes.iris[node]), SETTLED, dates[node], "number")
    return join(sample, builder.build())[0]
