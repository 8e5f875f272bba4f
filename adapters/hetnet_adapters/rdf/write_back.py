"""A graph with the statements of its labels, which take the place of those written before."""

from collections import defaultdict
from collections.abc import Collection
from typing import BinaryIO

import numpy as np
import pyoxigraph as ox

from hetnet.formats import WriteBack, load
from hetnet.formats.votes import VOTE
from hetnet.graph import Graph
from hetnet.graph.names import HN, PROV
from hetnet_adapters.rdf.writing import write_rdf

# What an entity itself says of the class of a prediction or a decision.
_SHORTCUTS = ("predicted", "weaklyPredicted", "predictedPrimary", "decided")


def write_back(syntax: ox.RdfFormat, job: WriteBack, stream: BinaryIO) -> None:
    graph, added = job.graph, job.statements()
    iris = graph.nodes.iris
    guesses, decisions = (_about(graph, kind, job.relation) for kind in ("Prediction", "Decision"))
    # Only a person's decision replaces another. A screening has all the votes that stand.
    decided = {iris[e] for e in job.labels if job.origins.get(e) == "person" or e in job.votes}
    labelled = {iris[entity] for entity in job.labels}
    stale = [node for iri in guesses.keys() & labelled for node in guesses[iri]]
    stale += [node for iri in decisions.keys() & decided for node in decisions[iri]]
    if standing := decisions.keys() - decided:
        new = _about(added, "Prediction", job.relation)
        added = _without(added, [node for iri in standing & new.keys() for node in new[iri]])
    write_rdf(syntax, load(_without(graph, stale, job.votes), added), stream)


def _ends(graph: Graph, predicate: str) -> list[tuple[int, int]]:
    """The subjects and objects of its statements, whether those are nodes or literals."""
    rows = graph.statements
    rows = rows[rows.predicate == graph.predicate_codes.get(predicate, -1)]
    return list(zip(rows.subject.tolist(), rows.object.tolist(), strict=True))


def _about(graph: Graph, kind: str, task: str | None) -> dict[str, list[int]]:
    """The predictions or the decisions of a task, by the IRI of their entity."""
    iris, found = graph.nodes.iris, defaultdict(list)
    members = set(graph.members_of(HN + kind).tolist())
    tasks = {node: iris[end] for node, end in _ends(graph, HN + "predicate") if end >= 0}
    for node, entity in _ends(graph, HN + "entity"):
        if node in members and entity >= 0 and tasks.get(node) == task:
            found[iris[entity]].append(node)
    return found


def _without(graph: Graph, nodes: list[int], voted: Collection[int] = ()) -> Graph:
    """Less these predictions and decisions, what only restates them, and the entities' votes."""
    if not nodes:
        return graph
    gone, entities = set(nodes), dict(_ends(graph, HN + "entity"))
    claims = [(n in gone, (entities.get(n), end)) for n, end in _ends(graph, HN + "class")]
    runs = [(n in gone, run) for n, run in _ends(graph, PROV + "wasGeneratedBy")]
    lapsed = {c for is_gone, c in claims if is_gone} - {c for is_gone, c in claims if not is_gone}
    gone |= {r for is_gone, r in runs if is_gone} - {r for is_gone, r in runs if not is_gone}
    rows, codes = graph.statements, graph.predicate_codes
    is_gone = np.isin(rows.subject, list(gone))
    # A verdict such as "conflict" is the class of no single vote.
    of_screening = [codes.get(iri, -1) for iri in (VOTE, HN + "decided")]
    screened = list({entities[node] for node in nodes}.intersection(voted))
    is_shortcut = np.isin(rows.predicate, [codes.get(HN + name, -1) for name in _SHORTCUTS])
    for row in np.flatnonzero(is_shortcut).tolist():
        is_gone[row] |= (int(rows.subject[row]), int(rows.object[row])) in lapsed
    is_gone |= np.isin(rows.predicate, of_screening) & np.isin(rows.subject, screened)
    return graph.with_statements(rows[~is_gone])
