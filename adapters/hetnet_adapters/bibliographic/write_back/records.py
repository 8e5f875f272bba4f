"""What every write-back shares: finding the user's records again, with their labels."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

from hetnet.formats import Reading, Source, WriteBack
from hetnet.graph import Class, names
from hetnet.reporting import notice
from hetnet_adapters.bibliographic.library import Library
from hetnet_adapters.bibliographic.record import Heading, Record

Labels = Sequence[tuple[Class, float]]


class _Rereading(Reading):
    def warn(self, problem: str, source: Source | None = None, line: int | None = None) -> None:
        """The user heard it when the file was first read."""


class Labelled:
    """The records behind a graph. Those in one of the `formats` are patched, the rest converted."""

    def __init__(self, job: WriteBack, *formats: str) -> None:
        self.reading = _Rereading(job.options)
        self._job = job
        self.graph = job.graph
        self.formats = {source: format.name for source, format in job.sources}
        library = self.reading.collector(Library)
        self.rows = library.rows
        for source, format in job.sources:
            self.reading.builder.report.files.append((source.name, format.name))
            if format.read:
                format.read(source, self.reading)
        self.reading.finish()
        # The records of each file in one of the formats, with their entities.
        self.records: dict[Source, list[tuple[Record, int]]] = {
            source: [] for source, format in job.sources if format.name in formats
        }
        foreign: dict[int, Record] = {}
        for record, iri in library.placed.items():
            entity = self.entity(iri)
            if (source := job.sources[record.file][0]) in self.records:
                self.records[source].append((record, entity))
            elif (first := foreign.setdefault(entity, record)) is not record:
                first.abstract, first.doi = (
                    first.abstract or record.abstract,
                    first.doi or record.doi,
                )
                first.keywords = list(dict.fromkeys(first.keywords + record.keywords))
        patched = {entity for found in self.records.values() for _, entity in found}
        ids, naming = job.graph.nodes.ids, job.graph.naming
        for entity in job.labels.keys() - foreign.keys() - patched:
            foreign[entity] = Record(id=ids[entity], kind="misc", title=naming.name(entity))
        # The records to convert, by entity: one for each that no patched file has.
        self.foreign = {e: record for e, record in sorted(foreign.items()) if e not in patched}
        self._name_subjects()

    def _name_subjects(self) -> None:
        """Converted records keep their subjects, under the names that the graph has for them."""
        graph = self._job.graph
        links = graph.links_of(names.SCHEMA_PREDICATES["subject"])
        for record in self.foreign.values():
            record.subjects = []
        for entity, subject in zip(links.sources.tolist(), links.targets.tolist(), strict=True):
            if entity in self.foreign:
                label = Class.of(graph, subject)
                self.foreign[entity].subjects.append(Heading(label.name, label.iri or ""))

    def knows(self, iri: str) -> bool:
        return self._job.graph.nodes.as_read(iri) is not None

    def entity(self, iri: str) -> int:
        nodes = self._job.graph.nodes
        return int(nodes.canonical[nodes.as_read(iri)])

    @property
    def own(self) -> dict[Source, dict[int, Labels]]:
        """For each file to patch, the labels of its classified records, by their positions."""
        labels = self._job.labels
        return {
            source: {
                record.position: labels[entity] for record, entity in found if entity in labels
            }
            for source, found in self.records.items()
        }

    @property
    def others(self) -> list[tuple[Record, Labels]]:
        return [(record, self._job.labels.get(e, ())) for e, record in self.foreign.items()]


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"


def write_texts(
    stream: BinaryIO, patched: list[tuple[Source, str]], converted: Iterable[str] = ()
) -> None:
    """Write files one after the other, then converted records, in the first file's encoding."""
    newline = newline_of(patched[0][1]) if patched else "\n"
    parts = [text for _, text in patched]
    parts += [text.replace("\n", newline) for text in converted]
    ended = [text if text.endswith(("\n", "\r")) else text + newline for text in parts[:-1]]
    text = "".join(ended + parts[-1:])
    charset = patched[0][0].charset if patched else "utf-8"
    stream.write(patched[0][0].byte_order_mark if patched else b"")
    try:
        stream.write(text.encode(charset))
    except UnicodeEncodeError:
        notice(f"The output is UTF-8, as {charset} lacks some of its characters.")
        stream.write(text.encode())
