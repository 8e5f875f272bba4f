"""The records of several exports, compared as every command compares them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice, track
from hetnet.formats import Format, Reading, ReadOptions, Source
from hetnet.formats.protocol import Citation, Works
from hetnet.formats.registry import format_named
from hetnet_adapters import tables
from hetnet_adapters.bibliographic.distinct.fullest import fullest
from hetnet_adapters.bibliographic.distinct.originals import Field, Original, originals
from hetnet_adapters.bibliographic.distinct.writers import Writer, writer_for
from hetnet_adapters.bibliographic.library import Library
from hetnet_adapters.bibliographic.merging.assembly import fallback_id
from hetnet_adapters.bibliographic.merging.pairing import RecordPairing, digest
from hetnet_adapters.bibliographic.merging.papers import disagreements
from hetnet_adapters.bibliographic.record import PARTED, Record
from hetnet_adapters.bibliographic.write_back.records import QuietReading


class RecordComparison(RecordPairing):
    def __init__(self, sources: Sequence[tuple[Source, Format]], options: ReadOptions) -> None:
        # A table with titles is one of papers here, however few of their columns it has.
        papers = format_named("papers-csv")
        self._sources = [
            (s, papers if format in tables.FORMATS else format) for s, format in sources
        ]
        self._options, self._files = options, _read(self._sources, options)
        records = [record for found in self._files for record in found]
        super().__init__(records, [source.name for source, _ in self._sources])

    def write(self, works: Works, suffix: str, stream: BinaryIO) -> str:
        reading = QuietReading(self._options)
        by_file = [
            originals(source, format.name, records, reading)
            for (source, format), records in zip(self._sources, self._files, strict=True)
        ]
        found = [original for part in by_file for original in part]
        writer = writer_for(suffix, [part[0].file for part in by_file if part])
        groups = [[found[item] for item in work] for work in works.groups]
        marks = _marks(works.parted)
        keys = ([self.citations[item].key for item in work] for work in works.groups)
        notes = ([note for key in own for note in marks.get(key, ())] for own in keys)
        full = (fullest(work, writer, own) for work, own in zip(groups, notes, strict=True))
        plain = (fields for _, fields in full)
        writer.write(_with_ids(full, found, writer) if writer.needs_ids else plain, stream)
        _warn_of_disputes(groups)
        return writer.name


def _read(sources: Sequence[tuple[Source, Format]], options: ReadOptions) -> list[list[Record]]:
    reading = Reading(options)
    library = reading.collector(Library)
    for source, format in track(sources, "Reading"):
        reading.builder.report.files.append((source.name, format.name))
        if format.read:
            format.read(source, reading)
    files: list[list[Record]] = [[] for _ in sources]
    for record in library.taken():
        files[record.file].append(record)
    for (source, format), records in zip(sources, files, strict=True):
        # A BibTeX file may hold only the @strings of the next.
        if not records and not options.skip_bad and format.name != "bibtex":
            problem = f"it is read as {format.name}, and holds no bibliographic records"
            raise InputError(problem, file=source, cure="Leave it out, or export it as RIS.")
    if not any(files):
        raise InputError("there are no records", file=sources[0][0], cure="Export them again.")
    reading.finish()
    return files


def _marks(parted: Sequence[tuple[Citation, Citation]]) -> dict[str, list[str]]:
    """By the key of a record, the notes that keep it apart from others."""
    marks = defaultdict(list)
    for pair in parted:
        keys = tuple(sorted(citation.key for citation in pair))
        for side, key in enumerate(keys, 1):
            marks[key].append(PARTED.format(digest(keys, 5), side))
    return marks


def _warn_of_disputes(works: list[list[Original]]) -> None:
    merged = ([one.record for one in work] for work in works if len(work) > 1)
    disputed = [rs[0] for rs in merged if {*disagreements(rs)} - {"keyword", "subject"}]
    if disputed:
        names = listed(record.id or repr(record.title) for record in disputed)
        problem = f"The records of {names} have different labels or decisions"
        notice(f"{problem}. The fullest record's stand, and the others are in its notes.")


def _with_ids(
    works: Iterable[tuple[Original, list[Field]]], records: list[Original], writer: Writer
) -> Iterator[list[Field]]:
    """The fields of each work, with an id and aliases that no earlier work has."""
    (tag,), aliases = writer.vocabulary["id"], writer.vocabulary.get("alias", ())
    given = {one.record.id.lower() for one in records}
    used, ranks, renamed = set[str](), Counter[str](), []
    for lead, fields in works:
        id = wanted = lead.record.id or fallback_id(lead.record)
        if not writer.owns(lead) or not lead.record.id:
            id = wanted = writer.value(tag, wanted)
        while id.lower() in used or (id != wanted and id.lower() in given):
            ranks[wanted] += 1
            id = f"{wanted}-{ranks[wanted] + 1}"
        renamed += [id] * (id != wanted)
        fields = [
            f for f in fields if f.tag != tag and not (f.tag in aliases and f.value.lower() in used)
        ]
        used |= {id.lower(), *(f.value.lower() for f in fields if f.tag in aliases)}
        yield [Field(tag, id), *fields]
    if renamed:
        notice(f"Different works shared an id, so they are now {listed(renamed)}.")
