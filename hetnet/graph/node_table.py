"""The nodes of a graph that is being built."""

from array import array

import numpy as np
import pyarrow as pa

from hetnet.core.arrow import coded, taken, texts_of
from hetnet.core.matrices import firsts_of
from hetnet.core.texts import Texts

# Fewer nodes are quicker one by one.
_MANY = 10_000


class NodeTable:
    """Numbers nodes as their IRIs first occur. Those that come in bulk stay in Arrow."""

    def __init__(self) -> None:
        # For each node, the file that first named it.
        self.origins = array("i")
        self._iris = self._ids = Texts()
        # What came one by one since.
        self._later_ids: list[str] = []
        self._later: dict[str, int] = {}
        self._has_bulk = False

    def __len__(self) -> int:
        return len(self.origins)

    def get(self, iri: str) -> int | None:
        node = self._later.get(iri)
        return self._iris.positions.get(iri) if node is None and self._has_bulk else node

    def add(self, iri: str, id: str | None, origin: int) -> int:
        """The node with this IRI, new or known."""
        node = self._later.get(iri)
        if node is None and self._has_bulk:
            node = self._iris.positions.get(iri)
        if node is None:
            node = self._later[iri] = len(self.origins)
            self._later_ids.append(iri if id is None else id)
            self.origins.append(origin)
        return node

    def add_all(
        self, iris: list[str] | pa.Array, ids: list[str] | pa.Array, origin: int
    ) -> np.ndarray:
        """As `add` for each in turn."""
        # In bulk, all that are known are hashed again.
        if len(iris) < max(_MANY, len(self) / 10):
            pairs = zip(
                *(t if isinstance(t, list) else t.to_pylist() for t in (iris, ids)), strict=True
            )
            return np.array([self.add(iri, id, origin) for iri, id in pairs], np.int32)
        iris, ids = texts_of(iris), texts_of(ids)
        self._ids, self._iris = self.columns()
        self._later_ids, self._later, self._has_bulk = [], {}, True
        nodes = coded(pa.chunked_array([self._iris.arrow, iris]))[1][len(self) :]
        firsts = firsts_of(nodes, len(self))
        are_same = ids is iris and self._ids == self._iris
        self._iris += taken(iris, firsts)
        self._ids = self._iris if are_same else self._ids + taken(ids, firsts)
        self.origins.frombytes(np.full(len(firsts), origin, np.int32).tobytes())
        return nodes

    def id(self, node: int) -> str:
        settled = len(self._ids)
        return self._ids[node] if node < settled else self._later_ids[node - settled]

    def columns(self) -> tuple[Texts, Texts]:
        """The ids and the IRIs."""
        return self._ids + self._later_ids, self._iris + self._later
