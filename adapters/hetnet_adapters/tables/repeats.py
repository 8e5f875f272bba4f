"""Rows of a plain table that describe one thing twice."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from hetnet.core.matrices import repeating
from hetnet.formats import Reading
from hetnet.formats.lists import separator_in_lists
from hetnet.formats.tables import Table
from hetnet.graph.descriptions import Description, similarity
from hetnet.graph.keys import flags_in
from hetnet_adapters.tables.headings import predicate_iri

# Rows with one DOI that are less alike than this are parts of a book or a supplement.
_ALIKE = 0.8
# How many of the latest rows with its DOI a row is compared with.
_REACH = 20
# A table in which more entities have several values gives them a row each on purpose.
_RARE = 0.2


def works_of(cells: Sequence[str], describe: Callable[[int], Description]) -> list[object]:
    """For each row with a DOI or address, a key that the rows of its work share.

    That is the identifier for the first work that has it, and a row's number for any other.
    """
    keys: list[object] = []
    holders: dict[str, list[int]] = {}
    for number, cell in enumerate(cells):
        earlier = holders.setdefault(cell, []) if cell else []
        fitting = (n for n in earlier[-_REACH:] if _are_alike(describe(n), describe(number)))
        if (first := next(fitting, number)) == number:
            earlier.append(number)
        keys.append(cell if first == earlier[0] else (first,))
    return keys


def _are_alike(first: Description, second: Description) -> bool:
    share = similarity(Description(first.texts), Description(second.texts))
    return share is None or share >= _ALIKE


def note_repeats(tables: Sequence[Table], rows: Sequence[np.ndarray], reading: Reading) -> None:
    """Count the rows that repeat an entity, and note where each gives it another value."""
    if not len(repeating(np.concatenate(rows))):
        return
    entities = [own.tolist() for own in rows]
    counts = Counter(chain.from_iterable(entities))
    if reading.options.merge:
        reading.duplicates += counts.total() - len(counts)
    values: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for table, found in zip(tables, entities, strict=True):
        predicates = list(map(predicate_iri, table.header, table.keys))
        for entity, row in zip(found, table.rows, strict=True):
            for predicate, cell in zip(predicates, row, strict=True) if counts[entity] > 1 else ():
                values[predicate][entity].update([cell] * bool(cell))
    is_once_in_each = all(len(set(found)) == len(found) for found in entities)
    for predicate, cells in values.items():
        differing = {entity: found for entity, found in cells.items() if len(found) > 1}
        is_rare = len(differing) <= _RARE * len(counts)
        if is_rare or is_once_in_each or flags_in(set().union(*differing.values())):
            for entity, different in differing.items():
                if not separator_in_lists(different):
                    reading.builder.note_disagreement(entity, predicate)
