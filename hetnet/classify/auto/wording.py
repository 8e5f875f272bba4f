"""Putting a path into words."""

import re

import numpy as np

from hetnet.core.cache import cached, once_each
from hetnet.core.matrices import some_of
from hetnet.graph import Graph
from hetnet.graph.exploring import Walks
from hetnet.graph.names import SCHEMA_PREDICATES, SCHEMA_TYPES, TYPE
from hetnet.text import nouns

# The vocabularies' own names for these types read badly in a sentence.
_PLAIN = {SCHEMA_TYPES[name]: name for name in ("paper", "venue")}
# Last words that take no plural: abbreviations, and those of columns such as nameFirst and ShipVia.
_NO_NOUN = re.compile(r"\b(?:[b-df-hj-np-tv-xz]+|first|last|given|by|to|via|from|of|in|at)$")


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
    if np.diff(walks.reach.indptr).max() > 1:
        name = plural(name)
    elif not hop[0].inverse and nouns.singular(column := _words(hop[0].name)) == name:
        # The s of a column such as bats makes no plural.
        name = column
    return f"the {name} of {start}" if before.hops else f"{start}'s {name}"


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
    if not (iri := graph.type_catalog.iri(name)).startswith(TYPE):
        return _PLAIN.get(iri) or _words(name)
    return _nouns_as_written(graph).get(_key(name)) or nouns.singular(_words(name))


@once_each
def _nouns_as_written(graph: Graph) -> dict[str, str]:
    """A type that is named after a column or a file has lost the case that parted its words."""
    columns = (_words(name).removesuffix(" id") for name in graph.relations)
    found = {_key(words): nouns.singular(words) for words in columns}
    for words in (_words(table.name) for table in graph.report.tables):
        # A row of Batting is no batting.
        found[_key(words)] = f"{words} row" if words.endswith("ing") else nouns.singular(words)
    return found


def _key(name: str) -> str:
    return nouns.without_s(re.sub(r"[\W_]", "", name.lower()))


def plural(noun: str) -> str:
    return f"{noun} values" if _NO_NOUN.search(noun) else nouns.plural(noun)


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name.rpartition(":")[2]).lower()
