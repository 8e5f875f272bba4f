"""Duplicates that were given different labels, which must not pass for one entity with several."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.graph.graph import Graph
from hetnet.graph.keys import id_key, label_key
from hetnet.graph.label_values import LabelSets
from hetnet.graph.labels import LabelRow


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
    found = (nodes.renamed.get(iri, nodes.by_iri.get(iri)) for iri in noted)
    known = {int(nodes.canonical[node]) for node in found if node is not None}
    rest = [entity for entity in entities if entity not in known]
    rows = rows[rows.predicate == graph.predicate_codes[relation]]
    rows = rows[np.isin(nodes.canonical[rows.subject], rest)]
    return len(np.unique(rows.subject)) == len(rows) >= 2 * len(rest)


def _has_one_each(rows: Sequence[LabelRow]) -> bool:
    """Whether a table gives each id one label, so that only merging has brought two together."""
    pairs = {(id_key(row.entity), label_key(row.label)) for row in rows if row.label}
    return max(Counter(id for id, _ in pairs).values()) == 1
