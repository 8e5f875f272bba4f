"""What a fitted model needs of the whole graph, to run on a block that has only its own content.

A part lists its needs in `_needs`. Each is worked out on all blocks, and handed over in a `Part`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from scipy import sparse
from sklearn.base import BaseEstimator

from hetnet.core.blocks import each
from hetnet.graph.paths import Path
from hetnet.graph.stored import part_of

if TYPE_CHECKING:
    from hetnet.graph.entities import Entities


class Need(Protocol):
    def _from_graph(self, X: Entities) -> Any:
        """A row for each entity, of a graph in memory or of a stored one."""


@dataclass(frozen=True)
class Walk:
    """The `bounded_walk` of a path, to the `width` nodes that a model knows."""

    path: Path
    ends: int
    width: int

    def _from_graph(self, X: Entities) -> sparse.csr_array:
        return each(resized, self.path.bounded_walk(X.graph, X.index, self.ends), self.width)


def supplied(need: Need, X: Entities) -> Any:
    """The rows of a need: as a block was given them, or else from the graph."""
    given = (part := part_of(X.graph)) and part.vectors.get(need)
    return given(X.index) if given else need._from_graph(X)


def needs_of(*parts: Any) -> list[Need]:
    """Of fitted parts and all within them. One that is its own need sees to those within it."""
    found: dict[Need, None] = {}
    for part in parts:
        own = getattr(part, "_needs", ())
        found |= dict.fromkeys(own)
        # A source that has learned nothing is never read.
        if part not in own and getattr(part, "__dict__", {}).get("learner_", True) is not None:
            found |= dict.fromkeys(needs_of(*inner_parts(part)))
    return list(found)


def inner_parts(part: Any, without: str = "") -> Iterator[Any]:
    """The estimators among the fitted attributes of one."""
    for name, value in sorted(vars(part).items()) if isinstance(part, BaseEstimator) else ():
        if name.endswith("_") and name != without:
            items = list(value.values()) if isinstance(value, Mapping) else value
            items = items if isinstance(items, list | tuple) else [items]
            yield from items if items and isinstance(items[0], BaseEstimator) else ()


def resized(walk: sparse.csr_array, width: int) -> sparse.csr_array:
    """A copy with more or fewer columns."""
    walk = sparse.csr_array(walk, copy=True)
    walk.resize((walk.shape[0], width))
    return walk
