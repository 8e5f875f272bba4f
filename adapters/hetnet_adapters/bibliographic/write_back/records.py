"""The user's records found again, each with the labels that hetnet's marks in it are to give."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.formats import Reading, Source, WriteBack
from hetnet.formats.votes import NOTE, UNREAD
from hetnet.graph import Class, Graph, names
from hetnet.graph.keys import label_key
from hetnet_adapters.bibliographic.library import Library
from hetnet_adapters.bibliographic.marks import MARKS, NO_LABEL, ORIGIN, PREDICTED, mark_in, marked
from hetnet_adapters.bibliographic.record import Heading, Record, with_whole_abstract
from hetnet_adapters.bibliographic.write_back.rows import Row, TableReader, entity_of, tables_of

FOR_ALL = "Write RIS or a spreadsheet to get all, with the suffix .ris or .xlsx."
_RANKS = {origin: rank for rank, origin in enumerate(MARKS)}
_RELATIONS = {iri: name for name, iri in names.SCHEMA_PREDICATES.items()}


class Marks(NamedTuple):
    """Labels with their scores. They replace a record's guesses, and its marks of this task."""

    labels: Sequence[tuple[Class, float]] = ()
    origin: str = "model"
    task: str = ""
    # The given labels and decisions of other tasks, which the record keeps.
    other_tasks: Sequence["Marks"] = ()
    # The screeners' votes; None leaves those that the record has.
    notes: Sequence[str] | None = None

    @classmethod
    def named(cls, labels: Iterable[str], origin: str, task: str = "") -> "Marks":
        found = [(Class(name), 1.0) for name in labels if name not in ("", NO_LABEL)]
        return cls(found, origin, task)

    @property
    def keywords(self) -> list[str]:
        found = [label.name for label, _ in self.labels] or [NO_LABEL] * (self.origin == "person")
        own = [marked(name, self.origin, self.task * (self.origin != "model")) for name in found]
        return [keyword for other in self.other_tasks for keyword in other.keywords] + own

    def outranks(self, other: "Marks") -> bool:
        return _RANKS[self.origin] > _RANKS[other.origin]


class QuietReading(Reading):
    def warn(self, problem: str, source: Source | None = None, line: int | None = None) -> None:
        """The user heard it when the file was first read."""


class LabelledRecords:
    """The records behind a graph. Those in one of the `formats` are patched, the rest converted."""

    def __init__(self, job: WriteBack, *formats: str, as_table: TableReader | None = None) -> None:
        self.job, self.reading = job, QuietReading(job.options)
        self.formats = {source: format.name for source, format in job.sources}
        library = self.reading.collector(Library)
        for source, format in job.sources:
            self.reading.builder.report.files.append((source.name, format.name))
            if format.read:
                format.read(source, self.reading)
        self.stated = self._stated_in(self.reading.finish())
        self.records: dict[Source, list[tuple[Record, int]]] = defaultdict(list)
        for record, iri in library.placed.items():
            if (entity := entity_of(job.graph, iri)) is not None:
                self.records[job.sources[record.file][0]].append((record, entity))
        for source, described in library.described.items():
            self.records[source] = [
                (replace(record, position=place), entity)
                for place, record in described.items()
                if (entity := entity_of(job.graph, library.placed.get(record, record.iri)))
                is not None
            ]
        further = dict.fromkeys(formats, as_table) if as_table else {}
        self.tables = tables_of(job, self.reading, self.records, library.rows, further)
        self._patched = [source for source, name in self.formats.items() if name in formats]
        self._held: dict[Record | Row, Marks] = {}
        self._highest: dict[int, Marks] = {}
        self._other_tasks: dict[int, dict[tuple[str, str], Marks]] = defaultdict(dict)
        relation = job.relation or ""
        name = _RELATIONS.get(relation) or (relation and names.local_name(relation))
        self._task = re.sub(r"[^\w.-]+", "-", name).lower()
        self._note_earlier_marks()

    @classmethod
    def only(cls, job: WriteBack, format: str) -> Self:
        """For a format into which no record can be converted."""
        check_is_input(job, format)
        labelled = cls(job, format)
        files = listed(map(str, labelled._patched))
        if job.labels and job.labels.keys() <= labelled.foreign.keys():
            raise InputError(f"none of the labelled entities is a record of {files}", cure=FOR_ALL)
        note_left_out(len(labelled.foreign), f"are not from {files}")
        return labelled

    def _stated_in(self, files: Graph) -> set[int]:
        """The entities whose given labels stand in the files themselves."""
        found: dict[int | None, set[str]] = defaultdict(set)
        if relation := self.job.relation:
            nodes, values = (part.tolist() for part in files.assignments(relation))
            spellings = {value: _spellings(Class.of(files, value)) for value in set(values)}
            for node, value in zip(nodes, values, strict=True):
                found[entity_of(self.job.graph, files.nodes.iris[node])] |= spellings[value]
        return {
            entity
            for entity, labels in self.job.labels.items()
            if self.job.origins.get(entity) == "given"
            and all(_spellings(label) & found[entity] for label, _ in labels)
        }

    def _note_earlier_marks(self) -> None:
        for record, entity in (pair for pairs in self.records.values() for pair in pairs):
            groups = defaultdict(list)
            for mark in filter(None, map(mark_in, record.marks)):
                groups[mark.origin, mark.task].append(mark.label)
            for (origin, task), labels in groups.items():
                if origin == "model" or task == self._task:
                    self._hold(record, entity, Marks.named(labels, origin))
                else:
                    other = Marks.named(labels, origin, task)
                    self._other_tasks[entity].setdefault((origin, task), other)
        for table, rows in self.tables:
            for row in rows:
                if row.entity is not None and row.origin in MARKS:
                    self._hold(row, row.entity, Marks.named(row.labels.split("; "), row.origin))
            self._check_same_task(table.source, rows)
        kept = sum(
            held.origin == "person" and held.outranks(self._new(entity))
            for entity, held in self._highest.items()
            if entity in self.job.labels
        )
        if kept:
            notice(f"{kept:,} records keep a person's decision that was written into them before.")

    def _check_same_task(self, source: Source, rows: list[Row]) -> None:
        """A table has one column of labels, and only their classes tell what task it is of."""
        job = self.job
        held = (self._held[row] for row in rows if row in self._held)
        found = {c.name for marks in held if marks.origin != "model" for c, _ in marks.labels}
        if not found or not job.relation:
            return
        values = set(job.graph.assignments(job.relation)[1].tolist())
        classes = {Class.of(job.graph, value) for value in values}
        known = {s for c in classes for s in _spellings(c)}
        known |= {label_key(c.name) for labels in job.labels.values() for c, _ in labels}
        guessed = (row.labels.split("; ") for row in rows if row.origin == "model")
        if known.isdisjoint(map(label_key, found.union(*guessed))):
            raise InputError(
                f"{PREDICTED} holds the labels of another task: {listed(sorted(found))}",
                file=source,
                cure=f"Rename {PREDICTED} and {ORIGIN} to keep them.",
            )

    def _hold(self, holder: Record | Row, entity: int, marks: Marks) -> None:
        if marks.outranks(self._held.setdefault(holder, marks)):
            self._held[holder] = marks
        if marks.outranks(self._highest.setdefault(entity, marks)):
            self._highest[entity] = marks

    def _new(self, entity: int) -> Marks:
        return Marks(self.job.labels.get(entity, ()), self.job.origins.get(entity, "model"))

    def marks(self, entity: int) -> Marks:
        """A guess never replaces a given label, and neither replaces a person's decision."""
        new, held = self._new(entity), self._highest.get(entity)
        return held if held and (held.outranks(new) or entity not in self.job.labels) else new

    def is_left_alone(self, holder: Record | Row, entity: int) -> bool:
        held = self._held.get(holder, Marks())
        stands = held.outranks(self._new(entity)) and not self.marks(entity).outranks(held)
        return stands or entity not in self.job.labels

    def _marks_beside(self, record: Record, entity: int, is_converted: bool) -> Marks:
        """The marks for a record. Given labels that it states itself are not repeated."""
        others = list(self._other_tasks[entity].values()) if entity in self._other_tasks else []
        marks = self.marks(entity)._replace(task=self._task, other_tasks=others)
        if entity in self.job.votes:
            votes = self.job.votes[entity] or [UNREAD] * bool(record.votes)
            marks = marks._replace(notes=[NOTE + vote.as_json() for vote in votes])
        if entity not in self.stated or marks.origin != "given":
            return marks
        shown = {
            "keyword": record.keywords,
            "subject": record.subjects,
            "major_subject": record.subjects,
            "venue": record.venue,
        }.get(_RELATIONS.get(self.job.relation or "", ""), record.categories and not is_converted)
        return marks._replace(labels=(), origin="model") if shown else marks

    @cached_property
    def own(self) -> dict[Source, dict[int, Marks]]:
        """For each file to patch, the marks of the records that are to change, by position."""
        return {
            source: {
                record.position: self._marks_beside(record, entity, is_converted=False)
                for record, entity in self.records[source]
                if not self.is_left_alone(record, entity)
            }
            for source in self._patched
        }

    @cached_property
    def surplus(self) -> set[tuple[Source, int]]:
        """In a screening, the files and positions of all but the fullest record of each work."""
        works: dict[int, dict[Record, Source]] = defaultdict(dict)
        for source in self._patched:
            for record, entity in self.records[source]:
                if entity in self.job.votes:
                    works[entity][record] = source
        for work in works.values():
            del work[max(with_whole_abstract(list(work)), key=lambda record: record.fullness)]
        return {(source, r.position) for work in works.values() for r, source in work.items()}

    @cached_property
    def foreign(self) -> dict[int, Record]:
        """The records to convert, by entity: one for each that no patched file has."""
        graph, found = self.job.graph, dict[int, Record]()
        patched = {entity for source in self._patched for _, entity in self.records[source]}
        for record, entity in (pair for pairs in self.records.values() for pair in pairs):
            if entity not in patched and (first := found.setdefault(entity, record)) is not record:
                first.abstract = first.abstract or record.abstract
                first.doi = first.doi or record.doi
                first.keywords = list(dict.fromkeys(first.keywords + record.keywords))
        for entity in self.job.labels.keys() - found.keys() - patched:
            id, title = graph.nodes.ids[entity], graph.naming.name(entity)
            abstracts = graph.values_of(names.SCHEMA_PREDICATES["abstract"]).values_of(entity)
            found[entity] = Record(id=id, kind="misc", title=title, abstract=" ".join(abstracts))
        # They keep their subjects, under the names that the graph has for them.
        for record in found.values():
            record.subjects = []
        links = graph.links_of(names.SCHEMA_PREDICATES["subject"])
        for entity, subject in zip(links.sources.tolist(), links.targets.tolist(), strict=True):
            if entity in found:
                label = Class.of(graph, subject)
                found[entity].subjects.append(Heading(label.name, label.iri or ""))
        return dict(sorted(found.items()))

    @property
    def others(self) -> list[tuple[Record, Marks]]:
        return [(r, self._marks_beside(r, e, is_converted=True)) for e, r in self.foreign.items()]


def check_is_input(job: WriteBack, format: str) -> None:
    if all(found.name != format for _, found in job.sources):
        problem = f"only files in the format {format} can be written back as such"
        raise InputError(problem, cure=FOR_ALL)


def note_left_out(count: int, why: str) -> None:
    if count:
        notice(f"Left out the records that {why}: {count:,}. {FOR_ALL}")


def _spellings(label: Class) -> set[str]:
    return {label_key(text) for text in (label.id, label.iri, *label.names) if text}
