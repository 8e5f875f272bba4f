"""A bibliographic record, whatever format it came in."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from hetnet.formats.votes import INCLUDE, MAYBE, Vote
from hetnet.graph.names import SCHEMA_PREDICATES
from hetnet_adapters.bibliographic.citations import naming_works
from hetnet_adapters.bibliographic.cleaning import plain, whole_number
from hetnet_adapters.bibliographic.identifiers import doi_in, identifiers_in
from hetnet_adapters.bibliographic.marks import is_marked
from hetnet_adapters.bibliographic.votes import own_votes, tools_votes

_PMID = re.compile(r"(?:^|[\s:/])0*([1-9]\d*)/?$")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_ISBN = re.compile(r"(?<!\d)(?:97[89])?(\d{9})[\dXx](?!\d)")
# The field that holds a screening tool's decisions.
INCLUDED = "included"
# The note that dedupe gives both works of a parted pair: the pair's name, and 1 or 2.
PARTED = "Kept apart by verdict {}, side {}"
_PARTED = re.compile(PARTED.format(r"(\w+)", "([12])").replace(" ", r"\s+"))


class Person(NamedTuple):
    """An author as one record names them. A body has no given name."""

    family: str
    given: str = ""
    identifiers: tuple[str, ...] = ()
    # The node of an RDF source or of an earlier graph; so also in the classes below.
    iri: str = ""

    @property
    def name(self) -> str:
        return f"{self.given} {self.family}".strip()


class Organisation(NamedTuple):
    name: str
    iri: str = ""


class Author(NamedTuple):
    person: Person
    organisations: tuple[Organisation, ...] = ()


class Venue(NamedTuple):
    # The full name first, then any abbreviations.
    names: tuple[str, ...]
    identifiers: tuple[str, ...] = ()
    iri: str = ""

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""


class Heading(NamedTuple):
    """A subject, by its label, its URI or other authority number, or both."""

    label: str
    authority: str = ""
    major: bool = False
    # The heading with its subdivisions, which a vocabulary may hold as one concept.
    subdivided: str = ""
    broader: "Heading | None" = None


@dataclass(slots=True, eq=False)
class Record:
    """Readers fill in what their format holds; `Library.add` tidies the text."""

    line: int | None = None
    # The id that the source gives, such as a citation key.
    id: str = ""
    # A BibTeX entry type.
    kind: str = "article"
    title: str = ""
    abstract: str = ""
    subtitle: str = ""
    year: int | None = None
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""
    # What only serves to tell records apart, such as an edition; see `note_number`.
    numbers: dict[str, frozenset[int]] = field(default_factory=dict)
    # The verdicts that keep it apart from other records, each with the side that it is on.
    parted: tuple[tuple[str, str], ...] = ()
    identifiers: list[str] = field(default_factory=list)
    authors: list[Author] = field(default_factory=list)
    # Those that the source does not tie to an author.
    organisations: list[Organisation] = field(default_factory=list)
    venue: Venue | None = None
    keywords: list[str] = field(default_factory=list)
    subjects: list[Heading] = field(default_factory=list)
    # Each is a citation in words, an identifier or an IRI.
    references: list[str] = field(default_factory=list)
    # The user's own groupings and decisions, as pairs of a name and a value.
    categories: list[tuple[str, str]] = field(default_factory=list)
    votes: Sequence[Vote] = ()
    # Whether its screeners disagreed, or said maybe.
    is_undecided: bool = False
    # The keywords that an earlier write-back added.
    marks: tuple[str, ...] = ()
    iri: str = ""
    # The place of its file among those that were read; -1 for a record of an earlier graph.
    file: int = -1
    # Its place among the items of its file, for a format that can be written back.
    position: int = -1
    # Whether it restates RDF statements, which are in the graph already.
    derived: bool = False

    @property
    def full_title(self) -> str:
        return ": ".join(filter(None, (self.title, self.subtitle))) if self.subtitle else self.title

    @property
    def terms(self) -> list[str]:
        """Keywords and subjects, for a format that has one field for both."""
        return list(dict.fromkeys([*self.keywords, *(subject.label for subject in self.subjects)]))

    @property
    def fullness(self) -> tuple[int, int]:
        place = self.venue, self.year, self.volume, self.issue, self.pages
        parts = self.title, self.authors, *place, self.doi, self.terms
        return 3 * bool(self.abstract) + sum(map(bool, parts)), len(self.authors)

    def identify(self, scheme: str, value: object) -> None:
        """Note an identifier, if there is one."""
        if not value:
            return
        text = str(value).strip()
        if scheme == "doi":
            self.doi = self.doi or doi_in(text)
        elif scheme == "pmid":
            # A number that a spreadsheet has rounded, as 2.71E+07, would merge different papers.
            is_rounded = "E+" in text and not re.fullmatch(r"\d\.(?:\d{6}E\+06|\d{7}E\+07)", text)
            if not is_rounded and (found := _PMID.search(whole_number(text))):
                self.identifiers.append(f"pmid:{found[1]}")
        elif text:
            self.identifiers.append(f"{scheme}:{text.lower()}")

    def identify_by(self, *texts: str) -> None:
        """Note the identifiers in links or notes that speak of this very work."""
        for text in filter(None, texts):
            self.identifiers += identifiers_in(text)
            if "doi.org/" in text or text[:3].lower() in ("doi", "10."):
                self.identify("doi", text)

    def note_number(self, name: str, text: str) -> None:
        """The number of an edition, a chapter or an article, however it is written."""
        if not text:
            return
        if found := re.findall(r"\d{1,12}", text):
            self.numbers[name] = frozenset([int(found[-1 if name == "article number" else 0])])
        elif (word := text.lower().split(" ")[0]) in _ORDINALS:
            self.numbers[name] = frozenset([_ORDINALS.index(word) + 1])

    def note_isbns(self, text: str) -> None:
        """Only a book's own. The ten- and thirteen-digit forms share the nine that are kept."""
        if text and self.kind == "book" and (found := _ISBN.findall(text.replace("-", ""))):
            self.numbers["ISBN"] = frozenset(map(int, found))

    def set_venue(self, *names: str, issns: tuple[str, ...] = ()) -> None:
        """Only a journal goes by its ISSN: a book series holds many conferences under one."""
        self.venue = _venue(names, issns, self.kind == "article") or self.venue

    def cite(self, references: Iterable[str]) -> None:
        self.references += naming_works(references)

    def identifier(self, scheme: str) -> str:
        prefix = f"{scheme}:"
        return next((i.removeprefix(prefix) for i in self.identifiers if i.startswith(prefix)), "")

    def note_label(self, field: str | None, values: list[str]) -> None:
        """The values of the field that `--label` names, if the schema has no such relation."""
        if field and field not in SCHEMA_PREDICATES:
            self.categories += [(field, value) for value in values if not is_marked(value)]

    def note_verdicts(self, notes: str) -> None:
        if notes:
            self.parted += tuple(_PARTED.findall(notes))

    def is_parted_from(self, other: "Record") -> bool:
        return any(
            name == theirs and side != opposite
            for name, side in self.parted
            for theirs, opposite in other.parted
        )

    def note_screening(self, text: str) -> None:
        """Screening tools keep their decisions in notes. hetnet's own are no labels."""
        if not text:
            return
        self.note_verdicts(text)
        own, rest = own_votes(text)
        theirs = tools_votes(rest)
        self.votes = self.votes or own or theirs
        # A column of decisions comes before those in the notes.
        if not any(name.lower() == INCLUDED for name, _ in self.categories):
            decisions = {vote.decision for vote in theirs}
            self.is_undecided = len(decisions) > 1 or MAYBE in decisions
            if not self.is_undecided:
                self.categories += [(INCLUDED, str(int(d == INCLUDE))) for d in decisions]


@lru_cache(maxsize=20_000)
def _venue(names: tuple[str, ...], issns: tuple[str, ...], is_journal: bool) -> Venue | None:
    if not (spellings := tuple(dict.fromkeys(filter(None, map(plain, names))))):
        return None
    return Venue(spellings, issns) if is_journal else Venue(spellings[:1])


def with_whole_abstract(records: Sequence[Record]) -> list[Record]:
    """Those whose abstract is not cut short. A little more is only a notice of copyright."""
    longest = max(len(record.abstract) for record in records)
    return [record for record in records if len(record.abstract) >= 0.8 * longest]
