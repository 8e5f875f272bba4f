"""Finding the records among all the RDF that was read."""

from functools import cache

from hetnet.formats import Reading
from hetnet.graph import GraphBuilder, names
from hetnet_adapters.bibliographic.emitter import Emitter
from hetnet_adapters.bibliographic.library import Library
from hetnet_adapters.bibliographic.rdf.mappings import (
    MAP,
    built_in_triples,
    mappings_of,
    triples_in,
)
from hetnet_adapters.bibliographic.rdf.native import add_types, is_native
from hetnet_adapters.bibliographic.rdf.walker import RESTATED, Walker


class RdfRecords:
    """Hands the records to the library, once the last file is read."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        # Records must reach the library before it merges, whichever of the two finishes first.
        self._library = reading.collector(Library)
        self._library.deferred_readers.append(self._add_records)

    def finish(self) -> None:
        """The library has called `_add_records`, or will."""

    def _add_records(self) -> None:
        builder = self._reading.builder
        is_extended = any(builder.knows(MAP + term) for term in ("recordType", "recordProperty"))
        if not is_extended and not any(map(builder.knows, record_signs())):
            return
        if builder.knows(names.SCHEMA_TYPES["paper"]):
            restore_names(builder)
        graph = builder.build(merge=False)
        mappings = mappings_of([*built_in_triples(), *triples_in(graph)])
        is_alone = not (is_extended or self._library.records or self._reading.options.like)
        if is_alone and is_native(graph, mappings):
            add_types(builder, graph, mappings)
            return
        walker = Walker(graph)
        fields = ("title", "abstract", "year", "identifier", "name", "prefLabel", "altLabel")
        stated = {
            f: set(graph.values_of(names.SCHEMA_PREDICATES[f]).entities.tolist()) for f in fields
        }
        self._library.deriving = Emitter(builder, True, stated)
        for node, mapping in walker.records(mappings).items():
            self._library.add([walker.record(node, mapping)], max(0, graph.nodes.origin[node]))
        for source, term in walker.used:
            if source != RESTATED[term]:
                builder.report.restatements.append((source, RESTATED[term]))
        for iri in walker.repeated_fields():
            builder.predicate(iri, "id")


def restore_names(builder: GraphBuilder) -> None:
    """RDF that hetnet wrote gets back the short names and kinds that it had."""
    for name in ("keyword", "year", "cites", "subject"):
        if builder.knows(names.SCHEMA_PREDICATES[name]):
            builder.predicate(name)
    for name in ("volume", "issue", "pages"):
        if builder.knows(names.PROPERTY + name):
            builder.predicate(name, "id")
    for name in ("organisation", "class"):
        if builder.knows(names.SCHEMA_TYPES[name]):
            builder.type(name)


@cache
def record_signs() -> set[str]:
    """Types and properties of which a graph must have one, to hold any record."""
    mappings = mappings_of(built_in_triples())
    return {p[0][0] for m in mappings for t in ("recordType", "recordProperty") for p in m[t]}
