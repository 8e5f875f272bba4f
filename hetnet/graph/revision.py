"""Classes as their vocabulary has them now: renamed, replaced or withdrawn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hetnet.core.cache import once_each
from hetnet.core.dependencies import reachable
from hetnet.core.matrices import indicator
from hetnet.graph.classes import Class, Classes, concepts, deprecated
from hetnet.graph.graph import Graph
from hetnet.graph.names import DCTERMS
from hetnet.graph.ontology import entailed


@once_each
def successors(graph: Graph) -> dict[int, int | None]:
    """Each deprecated entity, with the one in use at the end of its replacements.

    There is none if they end in a cycle, in nothing, or in several concepts.
    """
    retired = set(deprecated(graph).tolist())
    newer: dict[int, list[int]] = defaultdict(list)
    if retired:
        olds, news = entailed(graph, DCTERMS + "isReplacedBy")
        for old, new in zip(olds[news >= 0].tolist(), news[news >= 0].tolist(), strict=True):
            newer[old] += [new] * (old in retired)
    ends = {old: set(reachable([old], newer.get)) - retired for old in retired}
    return {old: found.pop() if len(found) == 1 else None for old, found in ends.items()}


def replacements(graph: Graph, members: Iterable[Class]) -> dict[str, Class]:
    """For the labels that are, or name, a deprecated concept: its successor, else that concept."""
    following = successors(graph)
    if not following:
        return {}
    given = list(members)
    retired, current = (
        Classes(tuple(Class.of(graph, entity) for entity in entities))
        for entities in (following, concepts(graph).tolist())
    )
    tied = [m if m.iri else current.find(m.id) or retired.find(m.id) or m for m in given]
    entities = Classes(tuple(tied)).entities(graph).tolist()
    spelt, found = dict(zip(entities, given, strict=True)), {}
    for member, concept, entity in zip(given, tied, entities, strict=True):
        if (new := following.get(entity)) is not None:
            found[member.id] = spelt.get(new) or Class.of(graph, new)
        elif entity in following:
            found[member.id] = replace(concept, id=member.id)
    return found


@dataclass(frozen=True)
class Revision:
    """A model's classes, and the column to which each one's score goes; -1 if it is lost."""

    classes: list[Class]
    columns: np.ndarray

    @classmethod
    def of(cls, classes: list[Class], trained: Graph, given: Graph) -> Revision:
        """By the vocabulary of the training graph, then by any later one among the new files."""
        revision = cls(classes, np.arange(len(classes)))._without_deprecated(trained.whole)
        if given.whole is trained.whole:
            return revision
        return revision._renamed(given)._without_deprecated(given.whole)

    @property
    def in_use(self) -> np.ndarray:
        """Whether each class may be assigned."""
        return np.isin(np.arange(len(self.columns)), self.columns)

    def moved(self, probabilities: np.ndarray) -> np.ndarray:
        """A deprecated class hands its score to its successor, or loses it."""
        if self.in_use.all():
            return probabilities
        kept = np.flatnonzero(self.columns >= 0)
        moves = indicator(kept, self.columns[kept], (len(self.columns),) * 2)
        return np.minimum(1, probabilities @ moves)

    def within(self, classes: list[Class]) -> Revision:
        """For an answer in terms of the model's own `classes`: other successors get no score."""
        is_own = [old.id == new.id for old, new in zip(classes, self.classes, strict=True)]
        return Revision(
            classes, np.where(np.array([*is_own, False])[self.columns], self.columns, -1)
        )

    def _renamed(self, graph: Graph) -> Revision:
        entities = Classes(tuple(self.classes)).entities(graph).tolist()
        classes = [
            replace(member, names=tuple(graph.naming.names(entity)) or member.names)
            if entity >= 0
            else member
            for member, entity in zip(self.classes, entities, strict=True)
        ]
        return replace(self, classes=classes)

    def _without_deprecated(self, graph: Graph) -> Revision:
        following = successors(graph)
        if not following:
            return self
        classes, moves = list(self.classes), np.r_[np.arange(len(self.classes)), -1]
        entities = Classes(tuple(classes)).entities(graph)
        columns = np.flatnonzero(self.in_use).tolist()
        column_of = dict(zip(entities[columns].tolist(), columns, strict=True))
        for column in (c for c in columns if entities[c] in following):
            successor = following[entities[column]]
            if successor is not None and successor not in column_of:
                # The successor is new to the model, and takes the old class's column.
                classes[column], column_of[successor] = Class.of(graph, successor), column
            moves[column] = -1 if successor is None else column_of[successor]
        return Revision(classes, moves[self.columns])
