"""Finding the records among all the RDF that was read."""

from collections import defaultdict
from functools import cache

from hetnet.formats import Reading, Source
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
from hetnet_adapters.bibliographic.record import Record


class RdfRecords:
    """Hands the records to the library, once the last file is read."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        # By node: hetnet's marks among its keywords, and the places where it is described.
        self.marks: dict[int, dict[str, None]] = defaultdict(dict)
        self.places: dict[int, list[tuple[Source, int]]] = defaultdict(list)
        # Records must reach the library before it merges, whichever of the two finishes first.
        self._library = reading.collector(Library)
        self._library.deferred_readers += self._add_records, self._note_others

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
        if is_alone and not (self.marks or self.places) and is_native(graph, mappings):
            add_types(builder, graph, mappings)
            return
        walker = Walker(graph)
        fields = ("title", "abstract", "year", "identifier", "name", "prefLabel", "altLabel")
        stated = {
            f: set(graph.values_of(names.SCHEMA_PREDICATES[f]).entities.tolist()) for f in fields
        }
        self._library.deriving = Emitter(builder, True, stated)
        for node, mapping in walker.records(mappings).items():
            record = walker.record(node, mapping)
            record.keywords += self.marks.pop(node, ())
            self._library.add([record], max(0, graph.nodes.origin[node]))
            self._note_places(node, record)
        for source, term in walker.used:
            if source != RESTATED[term]:
                builder.report.restatements.append((source, RESTATED[term]))
        for iri in walker.repeated_fields():
            builder.predicate(iri, "id")

    def _note_others(self) -> None:
        """What is no work, such as a data set, can be labelled and written back too."""
        self._library.predictions += sum(map(len, self.marks.values()))
        iris = self._reading.builder.build(merge=False).nodes.iris if self.places else []
        for node in list(self.places):
            self._note_places(node, Record(iri=iris[node], marks=tuple(self.marks.get(node, ()))))

    def _note_places(self, node: int, record: Record) -> None:
        for source, place in self.places.pop(node, ()):
            self._library.described.setdefault(source, {})[place] = record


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
