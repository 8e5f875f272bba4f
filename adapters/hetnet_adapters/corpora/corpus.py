"""Documents with subjects, which join a vocabulary once all files are read."""

from dataclasses import dataclass, field

from hetnet.formats import Reading, Source
from hetnet.formats.used_keys import UsedKeys, place_iri
from hetnet.graph import names
from hetnet.graph.descriptions import Description
from hetnet_adapters.bibliographic.emitter import Emitter
from hetnet_adapters.bibliographic.library import Library
from hetnet_adapters.bibliographic.merging.headings import Headings
from hetnet_adapters.bibliographic.record import Heading


@dataclass(slots=True)
class Document:
    # Empty where the source gives none; the document then goes by its number.
    id: str
    text: str
    subjects: list[Heading]
    metadata: dict[str, str] = field(default_factory=dict)
    line: int = 0


class Corpus:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._subjects: list[tuple[int, list[Heading]]] = []
        self._seen: set[str] = set()
        self._has_numbers = False
        reading.builder.report.label_relations.append("subject")

    def add(self, documents: list[Document], source: Source) -> None:
        builder = self._reading.builder
        # Numbers start again in each file, so those of later files carry the file's name.
        prefix = f"{source.filename}:" * self._has_numbers
        repeated, rows = 0, self._reading.collector(Library).rows.setdefault(source, {})
        ids = [document.id or f"{prefix}{number}" for number, document in enumerate(documents, 1)]
        for document, id, iri in zip(
            documents, ids, self._iris(documents, ids, source), strict=True
        ):
            repeated += iri in self._seen
            self._seen.add(iri)
            self._has_numbers |= not document.id
            rows[document.line] = iri
            node = builder.node(iri, id)
            builder.add_type(node, "document")
            if document.text:
                builder.text(node, "text", document.text)
            for name, value in document.metadata.items():
                if value:
                    builder.statement(node, builder.predicate(name), builder.literal(value))
            self._subjects.append((node, document.subjects))
        builder.report.records += len(documents)
        if repeated:
            problem = (
                f"{repeated:,} documents repeat an id, and are one with the earlier of that id"
            )
            self._reading.warn(problem, source)

    def _iris(self, documents: list[Document], ids: list[str], source: Source) -> list[str]:
        def iri(document: Document, id: str) -> str:
            scope = "" if document.id or source.is_folder else source.digest
            return id if names.is_iri(id) else names.mint(names.ID, id, scope)

        def describe(position: int) -> Description:
            document = documents[position]
            return Description.of([("text", document.text), *document.metadata.items()])

        iris = list(map(iri, documents, ids))
        others = self._reading.collector(UsedKeys).others(source, iris, describe)
        return [place_iri(source, others[i]) if i in others else own for i, own in enumerate(iris)]

    def finish(self) -> None:
        out = Emitter(self._reading.builder)
        headings = Headings(self._reading, (s for _, found in self._subjects for s in found))
        for node, subjects in self._subjects:
            for subject in subjects:
                out.link(node, "subject", headings.node(subject, out))
        headings.report()
