"""The arrays that a graph is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from scipy import sparse

from hetnet.core.blocks import each, near
from hetnet.core.matrices import entry_rows, repeating
from hetnet.core.registry import register
from hetnet.core.texts import Texts

# What a literal field is to a classifier. An id is never evidence.
Kind = Literal["text", "number", "category", "id"]

DEFAULT_GRAPH = -1


class Frozen:
    """A dataclass whose arrays cannot be written to."""

    def __post_init__(self) -> None:
        for value in list(vars(self).values()):
            if isinstance(value, np.ndarray):
                value.flags.writeable = False


def _column(texts: Texts | list[str]) -> Texts:
    """A model file gives lists."""
    return texts if isinstance(texts, Texts) else Texts(texts)


@register("graph.nodes")
@dataclass(frozen=True, eq=False)
class Nodes(Frozen):
    """Everything with an identity. Merged nodes share a `canonical` index: the entity's."""

    ids: Texts
    iris: Texts
    canonical: np.ndarray
    # The position in `Report.files` of the file that first named the node; -1 for none.
    origin: np.ndarray
    type_names: dict[str, str]
    # The nodes that got another IRI once all files were read, by the one that their reader gave.
    renamed: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        ids, iris = _column(self.ids), _column(self.iris)
        # In RDF, each IRI is its own id.
        vars(self).update(ids=iris if ids is iris or ids == iris else ids, iris=iris)

    @property
    def by_iri(self) -> Mapping[str, int]:
        return self.iris.positions

    @cached_property
    def has_merged(self) -> bool:
        return bool((self.canonical != np.arange(len(self.canonical))).any())

    def set_ids(self, ids: Mapping[int, str]) -> None:
        """Only for the nodes of a graph that has just been made."""
        vars(self)["ids"] = self.ids.replaced(ids)

    def as_read(self, iri: str) -> int | None:
        """The node to which a reader gave this IRI, whatever it has now."""
        return self.renamed.get(iri, self.by_iri.get(iri))


@register("graph.literals")
@dataclass(frozen=True, eq=False)
class Literals(Frozen):
    """Distinct literals. A form is a datatype's IRI, or `@` and a language tag."""

    values: Texts
    form_codes: np.ndarray
    forms: list[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["values"] = _column(self.values)

    def form(self, literal: int) -> str:
        return self.forms[self.form_codes[literal]]


@register("graph.predicate")
@dataclass(frozen=True)
class Predicate:
    iri: str
    name: str | None = None
    kind: Kind | None = None


@register("graph.statements")
@dataclass(frozen=True, eq=False)
class Statements(Frozen):
    """One row per statement, over nodes as the source named them.

    An object below zero is the literal `~object`. A context is the node that names a graph.
    Derived statements come from mappings: they count in learning and queries, not in exports.
    """

    subject: np.ndarray
    predicate: np.ndarray
    object: np.ndarray
    context: np.ndarray
    weight: np.ndarray
    derived: np.ndarray

    def __len__(self) -> int:
        return sum(map(len, parts)) if (parts := self._parts) else len(self.subject)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in self.__dataclass_fields__:
                raise AttributeError(name)
            return vars(self.settled())[name]

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        subjects = self.subject[rows]
        return type(self)(
            subjects,
            *(
                _taken(getattr(self, column.name), rows, len(subjects))
                for column in fields(self)[1:]
            ),
        )

    @classmethod
    def stacked(cls, blocks: list[Self]) -> Self:
        return cls(*(_joined([getattr(b, c.name) for b in blocks]) for c in fields(cls)))

    @classmethod
    def of(
        cls,
        subjects: np.ndarray,
        predicate: int | np.ndarray,
        objects: int | np.ndarray,
        weights: float | np.ndarray = 1.0,
        derived: bool = False,
    ) -> Self:
        """Statements in the default graph; a single value stands for a whole column."""
        values = (subjects, predicate, objects, DEFAULT_GRAPH, weights, derived)
        types = (np.int32, np.int32, np.int32, np.int32, np.float32, np.bool_)
        pairs = zip(values, types, strict=True)
        return cls(*(np.broadcast_to(np.array(v, t), len(subjects)) for v, t in pairs))

    def about(self, is_wanted: np.ndarray) -> Self:
        """The statements whose subjects are marked."""
        return self[np.flatnonzero(is_wanted[self.subject])]

    def of_predicate(self, code: int) -> list[Self]:
        """The statements of a predicate in a tidy table, as blocks that are no copies."""
        ends, tables = np.array([code, code + 1], np.int32), self._parts or (self,)
        return [rows[slice(*rows.predicate.searchsorted(ends))] for rows in tables]

    def followed_by(self, more: Self) -> Self:
        """Two tidy tables that share no statement, as one.

        A large table is not copied for the sake of a few statements until a whole column is read.
        """
        first, *rest = self._parts or (self,)
        both = object.__new__(type(self))
        vars(both)["parts"] = first, self.stacked([*rest, more]).tidied()
        return both

    def settled(self) -> Self:
        """With its columns made, if it came from `followed_by`."""
        if parts := self._parts:
            codes, starts = np.unique(parts[1].predicate, return_index=True)
            cuts = parts[0].predicate.searchsorted(codes, "right")
            for name in self.__dataclass_fields__:
                old, new = (getattr(part, name) for part in parts)
                pairs = zip(np.split(new, starts), np.split(old, cuts), strict=True)
                vars(self)[name] = np.concatenate([block for pair in pairs for block in pair])
            self.__post_init__()
            vars(self).pop("parts", None)
        return self

    @property
    def _parts(self) -> tuple[Self, ...]:
        return vars(self).get("parts", ())

    def tidied(self) -> Self:
        """Without repeats, grouped by predicate and otherwise in the order of arrival."""
        first = self.firsts()
        return self[first[np.argsort(self.predicate[first], kind="stable")]]

    def firsts(self) -> np.ndarray:
        """The rising positions of the statements that repeat no other."""
        keys = [self.weight, self.context, self.object, self.subject, self.predicate]
        return first_of_each([key for key in keys if len(key) and key.min() < key.max()], self)


def _is_constant(column: np.ndarray) -> bool:
    """Whether one value is stored for all rows, as contexts and weights mostly are."""
    return len(column) > 0 and not column.strides[0]


def _taken(column: np.ndarray, rows: np.ndarray | slice, count: int) -> np.ndarray:
    return np.broadcast_to(column[0], count) if _is_constant(column) else column[rows]


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    filled = [part for part in parts if len(part)]
    if filled and all((part == filled[0][0]).all() for part in filled):
        return np.broadcast_to(filled[0][0], sum(map(len, filled)))
    return np.concatenate(parts)


def first_of_each(keys: list[np.ndarray], statements: Statements) -> np.ndarray:
    """The rising positions of one statement per distinct key; stated ones win over derived."""
    suspects = repeating(statements.subject.astype(np.int64) << 32 ^ statements.object)
    order = suspects[np.lexsort([key[suspects] for key in (statements.derived, *keys)])]
    is_first = np.zeros(len(order), bool)
    is_first[:1] = True
    for key in keys:
        ordered = key[order]
        is_first[1:] |= ordered[1:] != ordered[:-1]
    kept = np.ones(len(statements), bool)
    kept[order[~is_first]] = False
    return np.flatnonzero(kept)


@register("graph.features")
@dataclass(frozen=True, eq=False)
class Features(Frozen):
    """Given feature vectors: row i of `matrix` belongs to `entities[i]`."""

    entities: np.ndarray
    matrix: sparse.csr_array


@register("graph.timeline")
@dataclass(frozen=True, eq=False)
class Timeline(Frozen):
    """Each node's date: −∞ if it was always there, and ∞ if its date is missing."""

    dates: np.ndarray
    # The date of the first entity to label. All may see what came no later.
    start: float

    def now(self, nodes: np.ndarray) -> np.ndarray:
        """The last date that each of these nodes may see."""
        return np.maximum(self.dates[nodes], self.start)

    def backwards(
        self, links: sparse.csr_array, ends: np.ndarray | None = None
    ) -> sparse.csr_array:
        """Without the links that lead to a later node, so that no chain of them does."""
        dates = near(links, self.dates) if ends is None else self.dates[ends]
        return each(_dated, np.less_equal, links, dates, np.maximum(self.dates, self.start))

    def earlier(
        self, reach: sparse.csr_array, starts: np.ndarray, ends: np.ndarray | None = None
    ) -> sparse.csr_array:
        """Of a matrix of `starts` by `ends`, the cells whose end is strictly earlier."""
        dates = near(reach, self.dates) if ends is None else self.dates[ends]
        return each(_dated, np.less, reach, dates, self.now(starts))


def _dated(
    test: np.ufunc, matrix: sparse.csr_array, dates: np.ndarray, now: np.ndarray
) -> sparse.csr_array:
    is_kept = test(dates[matrix.indices], now[entry_rows(matrix)])
    bounds = np.r_[0, is_kept.cumsum()][matrix.indptr].astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[is_kept], matrix.indices[is_kept], bounds), matrix.shape)


@register("graph.column")
@dataclass(frozen=True)
class Column:
    """What became of a table's column, and why."""

    file: str
    name: str
    role: str
    reason: str = ""
    separator: str | None = None
    # The marks that the user said stand for no value.
    missing: tuple[str, ...] = ()
    # Why the column cannot serve as labels until the user says how to read it.
    doubt: str = ""
    # The type that a data frame or a database stated for it.
    type: str = ""
    # The name of the type of its table's rows.
    rows: str = ""


@register("graph.table")
@dataclass(frozen=True)
class Rows:
    """What became of a table's rows, so that more of them can be read alike."""

    file: str
    name: str
    # Their type as the builder takes it, with the name that is shown; none if a column gives it.
    type: str
    called: str | None
    # The scope of their ids, and the columns that hold those, by column key.
    scope: str
    id: tuple[str, ...]
    # Whether they say more about another table's entities.
    extends: bool = False


@register("graph.key")
@dataclass(frozen=True)
class Key:
    """Columns of a table whose values name rows of `target` by its columns `to`, and why."""

    table: str
    columns: tuple[str, ...]
    target: str
    to: tuple[str, ...]
    reason: str
    # The relation that it became. A key that only says whose cells a row holds becomes none.
    relation: str = ""
    iri: str = ""


@register("graph.merge")
@dataclass(frozen=True)
class Merge:
    """Two identifiers that were found to name one entity."""

    kept: str
    merged: str
    reason: str


@register("graph.report")
@dataclass
class Report:
    """What the readers saw and chose, for `hetnet inspect`."""

    # Each file's name, with the format that it was read as.
    files: list[tuple[str, str]] = field(default_factory=list)
    records: int = 0
    # How many of them each file gave as it was read.
    records_by_file: list[int] = field(default_factory=list)
    # The files of verdicts on pairs of records that the merging followed.
    verdicts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    tables: list[Rows] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    # Relations that hold labels by the definition of their format.
    label_relations: list[str] = field(default_factory=list)
    prefixes: dict[str, str] = field(default_factory=dict)
    # Pairs of predicates, by IRI, of which one repeats all or part of the other.
    restatements: list[tuple[str, str]] = field(default_factory=list)
    # A predicate and an entity, by IRI, whose records give one value each, but not the same.
    disagreements: list[tuple[str, str]] = field(default_factory=list)
    # The MARC fields that labels were read from, so that they are written back alike.
    marc_headings: list[str] = field(default_factory=list)
    # If one table was given as X: the names of its columns, which are empty for a matrix.
    frame_columns: list[str] = field(default_factory=list)
    # If the graph is a sample: the size of the whole, in statements' worth.
    sampled_from: int = 0

    @property
    def place(self) -> str | None:
        """The files, for the message of an error that lies in none of them alone."""
        return ", ".join(name for name, _ in self.files) or None
