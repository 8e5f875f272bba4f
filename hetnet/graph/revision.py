"""A model's classes as a later version of their vocabulary has them."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from hetnet.graph.classes import Class, Classes, deprecated
from hetnet.graph.graph import Graph
from hetnet.graph.names import DCTERMS
from hetnet.matrices import indicator


def revise(classes: list[Class], graph: Graph) -> tuple[list[Class], sparse.csr_array | None]:
    """The classes under their names in `graph`, and a matrix that moves scores among them.

    A deprecated class hands its score to the one that replaces it, or loses it. There is no
    matrix if no class is deprecated.
    """
    entities = Classes(tuple(classes)).entities(graph)
    revised = [
        replace(member, names=tuple(graph.naming.names(entity)) or member.names)
        if entity >= 0
        else member
        for member, entity in zip(classes, entities.tolist(), strict=True)
    ]
    retired = np.isin(entities, deprecated(graph))
    if not retired.any():
        return revised, None
    links = graph.links_of(DCTERMS + "isReplacedBy")
    successors = dict(zip(links.sources.tolist(), links.targets.tolist(), strict=True))
    column_of = {entity: column for column, entity in enumerate(entities.tolist())}
    moves = {column: column for column in np.flatnonzero(~retired).tolist()}
    for column in np.flatnonzero(retired).tolist():
        successor = successors.get(int(entities[column]))
        if successor in column_of:
            moves[column] = column_of[successor]
        elif successor is not None:
            # The successor is new to the model, and takes the old class's column.
            revised[column], moves[column] = Class.of(graph, successor), column
            column_of[successor] = column
    return revised, indicator(list(moves), list(moves.values()), (len(classes), len(classes)))
