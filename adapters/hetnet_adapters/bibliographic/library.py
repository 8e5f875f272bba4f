"""The records of all files, which become entities together once the last file is read."""

from collections.abc import Callable, Iterable

from hetnet.core.errors import InputError
from hetnet.formats import Reading, Source
from hetnet_adapters.bibliographic.cleaning import plain, whole_number
from hetnet_adapters.bibliographic.emitter import Emitter
from hetnet_adapters.bibliographic.marks import MARK, is_marked
from hetnet_adapters.bibliographic.memory import forget, remembered
from hetnet_adapters.bibliographic.merging.assembly import Assembly
from hetnet_adapters.bibliographic.mesh import unqualified
from hetnet_adapters.bibliographic.record import INCLUDED, Record

_ARXIV = "10.48550/"
Parser = Callable[[Source, Reading], Iterable[Record]]


def reader(parse: Parser) -> Callable[[Source, Reading], None]:
    """A format's `read`, from a function that yields its records."""

    def read(source: Source, reading: Reading) -> None:
        library, warnings = reading.collector(Library), len(reading.builder.report.warnings)
        count = len(library.records)
        library.add(parse(source, reading), len(reading.builder.report.files) - 1)
        if count == len(library.records) and warnings == len(reading.builder.report.warnings):
            raise InputError("it holds no records", file=source, cure="Export them again.")

    return read


@remembered
def _unmarked(keyword: str) -> str | None:
    """A keyword as it is kept; None if it holds a mark of hetnet's."""
    return None if MARK.search(text := plain(keyword)) else unqualified(text)


class Library:
    """Collects records, and in the end merges them and adds them to the graph."""

    def __init__(self, reading: Reading) -> None:
        self.records: list[Record] = []
        # Readers that need all files first, as RDF does. `finish` calls them.
        self.deferred_readers: list[Callable[[], None]] = []
        # After `finish`: the IRI of each record's entity.
        self.placed: dict[Record, str] = {}
        # For write-back to a corpus, which has no records: the IRI of the row on each line.
        self.rows: dict[Source, dict[int, str]] = {}
        # For write-back to RDF, whose records have no one position: the record at each place.
        self.described: dict[Source, dict[int, Record]] = {}
        # Adds the statements that are derived from RDF records.
        self.deriving = Emitter(reading.builder, derived=True)
        self._reading = reading
        # The marks that were passed over.
        self.predictions = 0

    def add(self, records: Iterable[Record], file: int) -> None:
        for record in records:
            record.title, record.abstract = plain(record.title), plain(record.abstract)
            record.volume, record.pages = whole_number(record.volume), whole_number(record.pages)
            record.issue = whole_number(record.issue)
            if None in (keywords := list(map(_unmarked, record.keywords))):
                self._take_marks(record)
            else:
                record.keywords, record.marks = list(filter(None, keywords)), ()
            if record.subjects:
                subjects = [s for s in record.subjects if s.label or s.authority]
                record.subjects = [s for s in subjects if not is_marked(s.label)]
                self.predictions += len(subjects) - len(record.subjects)
            if record.doi:
                record.identifiers.insert(0, f"doi:{record.doi.lower()}")
            if record.doi.startswith(_ARXIV):
                record.identify_by(record.doi)
            record.identifiers, record.file = list(dict.fromkeys(record.identifiers)), file
            self.records.append(record)
            self._reading.builder.report.records += 1

    def _take_marks(self, record: Record) -> None:
        keywords = list(filter(None, map(plain, record.keywords)))
        record.marks = tuple(filter(MARK.search, keywords))
        record.keywords = [unqualified(k) for k in keywords if not is_marked(k)]
        self.predictions += len(keywords) - len(record.keywords)

    def taken(self) -> list[Record]:
        """All the records, which then stay out of the graph."""
        while self.deferred_readers:
            self.deferred_readers.pop(0)()
        records, self.records, self.predictions = self.records, [], 0
        forget()
        return records

    def finish(self) -> None:
        for add in self.deferred_readers:
            add()
        if self.predictions:
            problem = f"{self.predictions:,} labels are marked as added by hetnet"
            self._reading.warn(f"{problem}, and are not taken for facts")
        if undecided := sum(record.is_undecided for record in self.records):
            records = f"{undecided:,} record{'s' * (undecided > 1)}"
            self._reading.warn(
                f"on {records} the screeners disagree or say maybe, which is no label"
            )
        declared = self._reading.builder.report.label_relations
        if not declared and any(n == INCLUDED for r in self.records for n, _ in r.categories):
            declared.append(INCLUDED)
        if self.records:
            self.placed = Assembly(self._reading, self.records, self.deriving).build()
        forget()
