"""What an adapter offers, and what a reader is given."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol, TypeVar

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.formats.cells import column_key
from hetnet.formats.source import Source
from hetnet.formats.votes import Vote
from hetnet.graph import Class, Entities, Graph, GraphBuilder

# How well a source fits a format. The best fit reads it; a matching suffix breaks ties.
NO, MAYBE, LIKELY, SURE = range(4)


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `load`."""

    # The name of the format, in place of the one that suffix and first bytes suggest.
    format: str | None = None
    language: str | None = None
    encoding: str | None = None
    # Pass over bad lines or records, and report each.
    skip_bad: bool = False
    # Join records that describe the same thing.
    merge: bool = True
    # The role of a table's column, by its name.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The table that a column refers to, as {"Track.AlbumId": "Album"}; None if it is no key.
    keys: Mapping[str, str | None] = field(default_factory=dict)
    # The relation that will be the labels: a table's column of that name holds classes.
    label: str | None = None
    # A graph read earlier, whose choices of column roles and identities these files follow.
    like: Graph | None = None
    # Further such relations. `load` also takes a list of them all as `label`.
    more_labels: Sequence[str] = ()
    # What stands for no value in a table, each as MARK or COLUMN=MARK.
    missing: Collection[str] = ()
    # What stands between the labels in a cell; "none" if a cell is always one label.
    label_separator: str | None = None
    # Each label is a class as it is written, whatever its case, and even NA.
    exact_labels: bool = False
    # A report of `dedupe`, in which a person has judged pairs of records.
    verdicts: PathLike | None = None
    # Any table with titles holds papers. Verdicts imply it.
    papers: bool = False
    # The tables and views to read from a database, by name or by a pattern such as sales.*.
    tables: Sequence[str] = ()
    # The CONSTRUCT query to put to a SPARQL endpoint, in place of reading all that it holds.
    construct: str | None = None
    # The seconds that a server may take over one answer.
    timeout: float = 120

    def __post_init__(self) -> None:
        if self.verdicts is not None and not self.merge:
            raise InputError("verdicts need merging", cure="Leave out --no-merge or --verdicts.")
        if not self.timeout > 0:
            raise InputError("the time-out must be more than 0 seconds")
        if isinstance(self.tables, str):
            object.__setattr__(self, "tables", (self.tables,))
        if self.verdicts is not None:
            object.__setattr__(self, "papers", True)
        if not isinstance(self.keys, Mapping):
            raise InputError("keys is no dict", cure='Write it like {"Track.AlbumId": "Album"}.')
        if isinstance(self.label, list | tuple):
            object.__setattr__(self, "more_labels", tuple(self.label[1:]))
            object.__setattr__(self, "label", self.label[0] if self.label else None)

    @property
    def label_keys(self) -> list[str]:
        """The keys of the columns that were named as labels."""
        return [column_key(name) for name in (self.label, *self.more_labels) if name]


class Collector(Protocol):
    """Gathers from several files what must be decided for all of them together."""

    def __init__(self, reading: Reading) -> None: ...

    def finish(self) -> None: ...


C = TypeVar("C", bound=Collector)


class Reading:
    """One call of `load`: the graph under construction, the options and the warnings."""

    # Whether it sees all the input, and so can tell what that lacks or repeats.
    is_whole = True

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.builder = GraphBuilder(options.language)
        # The number of records that were merged into another.
        self.duplicates = 0
        self._collectors: dict[type, Any] = {}

    def warn(self, problem: str, source: Source | None = None, line: int | None = None) -> None:
        message = str(InputError(problem, file=source, line=line))
        self.builder.report.warnings.append(message)
        notice(message)

    def bad(self, problem: str, source: Source, line: int | None, cure: str = "Correct it") -> None:
        """Stop at a bad line or record; with `skip_bad`, report it and return."""
        if not self.options.skip_bad:
            cure = f"{cure.rstrip('.')}, or pass over it with --skip-bad."
            raise InputError(problem, file=source, line=line, cure=cure)
        self.warn(f"skipped: {problem}", source, line)

    def collector(self, cls: type[C]) -> C:
        """This reading's one instance of `cls`; its `finish` runs after the last file."""
        if cls not in self._collectors:
            self._collectors[cls] = cls(self)
        return self._collectors[cls]

    def finish(self) -> Graph:
        while self._collectors:
            self._collectors.pop(next(iter(self._collectors))).finish()
        if self.options.verdicts is not None and not self.builder.report.verdicts:
            problem = "verdicts are on bibliographic records, and the files hold none"
            cure = "Give exports, or tables with a column title."
            raise InputError(problem, file=self.options.verdicts, cure=cure)
        if self.duplicates and self.is_whole:
            merged = f"{self.duplicates:,} duplicate record{'s' * (self.duplicates > 1)}"
            notice(f"Merged {merged}. hetnet inspect says which; --no-merge keeps them apart.")
        return self.builder.build(self.options.merge)


@dataclass(frozen=True)
class WriteBack:
    """Labels to add to the user's own records."""

    graph: Graph
    # The files that were read, each with its format.
    sources: Sequence[tuple[Source, Format]]
    options: ReadOptions
    # For an entity of `graph`: its assigned classes and their scores, the best first.
    labels: Mapping[int, Sequence[tuple[Class, float]]]
    # Where an entity's labels come from: "given" with the input, decided by a "person", or
    # guessed by the "model". An entity that is left out has the model's.
    origins: Mapping[int, str] = field(default_factory=dict)
    # The IRI of the relation that holds the labels, if the files have one.
    relation: str | None = None
    # For an entity, the votes to put among its notes, in place of those that hetnet put there.
    votes: Mapping[int, Sequence[Vote]] = field(default_factory=dict)
    # Gives the labels or votes in the `hn:` vocabulary, for RDF.
    statements: Callable[[], Graph] = lambda: GraphBuilder().build()


@dataclass(frozen=True)
class NewTable:
    """A table to add to a database, which must not have one of that name."""

    name: str
    # Python values, with None for a missing one.
    columns: Mapping[str, list[Any]]
    # The `Column.file` of the table whose key the first columns are, and their names there.
    origin: str = ""
    keys: Sequence[str] = ()
    # Only find out whether it could be added.
    is_trial: bool = False


class Citation(NamedTuple):
    """A bibliographic record, as a person compares it with another."""

    title: str
    authors: str
    year: str
    venue: str
    volume: str
    issue: str
    pages: str
    doi: str
    # Those of PubMed and other databases.
    other_ids: str
    abstract: str
    file: str
    id: str
    # Made from what the record says, so it is the same in another export.
    key: str


class Pairing(Protocol):
    """The records of some files, and the pairs among them: two positions and a reason."""

    citations: Sequence[Citation]
    # The pairs that make the works, the surest first. Later ones may add nothing.
    matches: Sequence[tuple[int, int, str]]
    doubts: Sequence[tuple[int, int, str]]


class Works(NamedTuple):
    # The positions of each work's records.
    groups: Sequence[Sequence[int]]
    # The works of these pairs are marked, so that reading them does not merge them.
    parted: Sequence[tuple[Citation, Citation]]


class Comparison(Pairing, Protocol):
    """A pairing whose works can be written."""

    def write(self, works: Works, suffix: str, stream: BinaryIO) -> str:
        """Write one record for each work, and return the format's name."""


class NotInPieces(InputError):
    """Only a reader that sees all of this input at once can get it right."""


@dataclass(frozen=True)
class Pieces:
    """Input that is read a little at a time. Nodes with one IRI are one node, in any piece."""

    # The graph of a sample, on which all was decided that the pieces must agree on.
    start: Graph
    # Each may run in another process, and gives its warnings only in its graph's report.
    pieces: Iterable[Callable[[], Graph]]
    # About how many there are.
    count: int
    # Given the `hetnet.large.coding.Coded` graph: add what follows from several pieces together.
    finish: Callable[[Any], Any] | None = None
    # Starts of IRIs: of nodes that only stand for those that they are merged with, and of values
    # that are one however they are spelt.
    aliases: Collection[str] = ()
    spelt_alike: Collection[str] = ()


@dataclass(frozen=True)
class Cutting:
    """What a reader of pieces is given."""

    options: ReadOptions
    # About how many statements a piece should have.
    size: int
    # What is put on it lasts until all pieces are read.
    stack: ExitStack
    # Runs pieces of work wherever the engine does, and gives their small results in order.
    run: Callable[[Iterable[Callable[[], Any]]], Iterator[Any]]
    # Gives a handle for pieces to hold in place of something large, which is its `value`.
    share: Callable[[Any], Any]
    # Whether `NotInPieces` would have the input read whole, and not refused.
    can_hold: bool = False


@dataclass(frozen=True)
class Piecewise:
    """The way to read input that is too large to hold."""

    # About how many statements a source holds, 50 characters of text counting as one more. It is
    # None for one that must be read whole, and infinite for one that cannot be.
    size: Callable[[Source, ReadOptions], float | None]
    # Formats with the same function are read together.
    read: Callable[[Sequence[tuple[Source, Format]], Cutting], Pieces]
    # For a format of tables: each as a `LargeTable`.
    tables: Callable[[Source, Cutting], list[Any]] | None = None


@dataclass(frozen=True)
class Format:
    """A format, with whichever of the ways in and out it has.

    An entry point in the group `hetnet.adapters` names a Format, or a sequence of them.
    """

    name: str
    description: str
    suffixes: tuple[str, ...] = ()
    # NO, MAYBE, LIKELY or SURE, from a file's `head` or a folder's `children`. Without it, a
    # matching suffix is LIKELY.
    sniff: Callable[[Source], int] | None = None
    read: Callable[[Source, Reading], None] | None = None
    write: Callable[[Graph, BinaryIO], None] | None = None
    # For a format that is a folder: fill an empty one, given by its path.
    write_folder: Callable[[Graph, Any], None] | None = None
    write_back: Callable[[WriteBack, BinaryIO], None] | None = None
    # For a library's objects: its top-level module, and the ways in and out.
    library: str | None = None
    from_object: Callable[[Any, Reading], None] | None = None
    to_object: Callable[..., Any] | None = None
    # Reads a data frame, under its name if it has one.
    from_frame: Callable[[Any, str | None, Reading], None] | None = None
    # Makes entities of the rows of a data frame or a matrix, for `as_entities`.
    rows_of: Callable[..., Entities] | None = None
    # Whether it may be chosen under these options, for files that another format reads too.
    suits: Callable[[ReadOptions], bool] | None = None
    # Finds duplicates, which it can then write with any of the suffixes.
    compare: Callable[[Sequence[tuple[Source, Format]], ReadOptions], Comparison] | None = None
    # The schemes of the addresses that it reads, such as "postgresql".
    schemes: tuple[str, ...] = ()
    # The file at such an address, which any format may then read; None if it holds no file.
    download: Callable[[Source, ReadOptions], Source | None] | None = None
    # For a database: the way to add a table to it.
    add_table: Callable[[Path, NewTable], None] | None = None
    piecewise: Piecewise | None = None
    # Suffixes that do not tell its files from others, but that `write_back` may keep.
    also_saved_as: tuple[str, ...] = ()
    # What `write_back` gives, if it cannot take all records. {files} stands for those in this
    # format, and {file} for the first of them.
    holds_only: str = ""

    @property
    def needs_files(self) -> bool:
        """Whether `write_back` reads the files again. RDF is written from the graph."""
        return not self.write or bool(self.holds_only)

    def fit(self, source: Source) -> tuple[int, bool]:
        if source.address:
            return SURE * (source.address.scheme in self.schemes), False
        has_suffix = source.suffix in self.suffixes and not source.is_folder
        return self.sniff(source) if self.sniff else LIKELY * has_suffix, has_suffix
