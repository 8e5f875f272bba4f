"""Records that have the key of one of a model's, and yet are others: a key is no identity."""

import numpy as np

from hetnet.core.notices import notice
from hetnet.graph import Entities, names
from hetnet.graph.descriptions import Description
from hetnet.graph.identity import keys_are_stable
from hetnet.graph.minting import is_place
from hetnet.graph.records import Records
from hetnet.large.coding import Coded
from hetnet.large.sampling import values_of

# So many of each type tell whether its keys still name the same records.
_COMPARED = 300


def strangers(coded: Coded, training: Entities) -> str:
    """A query for the entities of the types whose ids have started again; empty if none have."""
    known, label = training.graph.whole, training.hiding.label
    iris, asked = known.nodes.iris, {}
    for type in known.type_catalog.names:
        members = known.members_of(type)
        some = iris.take(members[:: len(members) // (10 * _COMPARED) + 1])
        asked[type] = [iri for iri in some if names.is_local(iri) and not is_place(iri)]
    shared = coded.entities(iri for own in asked.values() for iri in own)
    if not shared:
        return ""
    asked = {type: [iri for iri in own if iri in shared][:_COMPARED] for type, own in asked.items()}
    new = values_of(coded, [shared[iri] for own in asked.values() for iri in own])
    # A sample may lack some of their links.
    sides = [Records(graph, np.empty(0, np.int32), label, links=False) for graph in (new, known)]
    restarted = [
        type
        for type, own in asked.items()
        if not keys_are_stable([(_said(sides[0], iri), _said(sides[1], iri)) for iri in own])
    ]
    if not restarted:
        return ""
    called = ", ".join(known.type_catalog.names[type] for type in restarted)
    notice(f"The ids of {called} name other records than in training, and do not join those.")
    return f"SELECT node FROM ({coded.members(restarted)}) AS restarted"


def _said(records: Records, iri: str) -> Description:
    nodes = records.graph.nodes
    return records.describe(int(nodes.canonical[nodes.by_iri[iri]]))
