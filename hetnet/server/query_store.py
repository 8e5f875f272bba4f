"""What a SPARQL worker knows: the graph, and the predictions and decisions on top of it."""

from collections.abc import Iterator

import pyoxigraph as ox

# hetnet.graph has these names too, but would bring NumPy into every worker.
_TYPE = ox.NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_DECISION, _PREDICTION, _ENTITY, *_OVERRULED = (
    ox.NamedNode(f"urn:hetnet:vocab#{name}")
    for name in (
        "Decision",
        "Prediction",
        "entity",
        "predicted",
        "predictedPrimary",
        "weaklyPredicted",
        "given",
    )
)


class Layers:
    """A store whose upper layers can be replaced without loading what lies below again.

    A layer's decisions hide the predicted and given labels of their entities.
    """

    def __init__(self, graph: bytes) -> None:
        self.store = ox.Store()
        self.store.bulk_load(graph, ox.RdfFormat.N_QUADS, lenient=True)
        # For each layer, what it added and what it hid.
        self._changes: list[tuple[list[ox.Quad], list[ox.Quad]]] = [([], [])]

    def replace_from(self, level: int, data: bytes) -> None:
        while len(self._changes) > level:
            added, hidden = self._changes.pop()
            self._change(hidden, added)
        quads = ox.parse(data, ox.RdfFormat.N_QUADS, lenient=True)
        added = [quad for quad in quads if quad not in self.store]
        hidden = list(self._overruled(added))
        self._change(added, hidden)
        self._changes.append((added, hidden))

    def _change(self, added: list[ox.Quad], removed: list[ox.Quad]) -> None:
        for quad in removed:
            self.store.remove(quad)
        self.store.extend(added)

    def _overruled(self, quads: list[ox.Quad]) -> Iterator[ox.Quad]:
        matching = self.store.quads_for_pattern
        decisions = {quad.subject for quad in quads if quad.object == _DECISION}
        for quad in quads if decisions else ():
            entity = quad.object
            is_decided = quad.subject in decisions and quad.predicate == _ENTITY
            if is_decided and isinstance(entity, ox.NamedNode):
                for predicate in _OVERRULED:
                    yield from matching(entity, predicate, None)
                for about in matching(None, _ENTITY, entity):
                    if ox.Quad(about.subject, _TYPE, _PREDICTION) in self.store:
                        yield from matching(about.subject, None, None)
