"""Putting a path into words."""

import re

import numpy as np

from hetnet.core.cache import cached
from hetnet.core.matrices import some_of
from hetnet.graph import Graph
from hetnet.graph.exploring import Walks
from hetnet.graph.names import SCHEMA_PREDICATES, SCHEMA_TYPES

# The vocabularies' own names for these types read badly in a sentence.
_PLAIN = {SCHEMA_TYPES[name]: name for name in ("paper", "venue")}


def phrase(graph: Graph, walks: Walks) -> str:
    """What lies at the end of a path, such as "the paper's authors"."""
    name, before = _end(graph, walks), walks.before
    if before is None:
        return f"the {name or 'entity'}"
    hop, start = walks.hops[-1], phrase(graph, before)
    if hop[0].relation == SCHEMA_PREDICATES["author"] and not hop[0].inverse:
        name = "author"
    if not name or name == _end(graph, before):
        if before.hops:
            return f"the {plural(name or 'entity')} linked with {start}"
        how = "linked with" if len(hop) > 1 else "that link to" if hop[0].inverse else "linked from"
        return f"the {plural(name or 'entity')} {how} {start} by “{_words(hop[0].name)}”"
    ends = plural(name) if np.diff(walks.reach.indptr).max() > 1 else name
    return f"the {ends} of {start}" if before.hops else f"{start}'s {ends}"


def _end(graph: Graph, walks: Walks) -> str:
    return cached(walks, graph, lambda: noun(graph, walks.reach.indices))


def noun(graph: Graph, entities: np.ndarray) -> str:
    """The narrowest type that most of the entities have."""
    sample, most = some_of(entities, 50).astype(np.int32), 0.7 * min(50, len(entities))
    fitting = [
        (len(members), name)
        for name, members in graph.types.items()
        if len(members) > 0
        and np.count_nonzero(members.take(members.searchsorted(sample), mode="clip") == sample)
        > most
    ]
    if not fitting:
        return ""
    name = min(fitting)[1]
    return _PLAIN.get(graph.type_catalog.iri(name)) or _words(name)


def plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search("(ss|x|ch|sh)$", noun) else "" if noun[-1] == "s" else "s")


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name.rpartition(":")[2]).lower()
