"""Finding the columns that date each table: those that the user names, and else its own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hetnet.core.errors import InputError, unknown_name
from hetnet.core.texts import Texts
from hetnet.graph.columns import Literals
from hetnet.graph.graph import Graph
from hetnet.graph.keys import column_key
from hetnet.graph.moments import DAY, Notation, moments, notation_of, span_of
from hetnet.graph.names import RDF_TYPE
from hetnet.graph.typed_rows import rows_of
from hetnet.graph.views import Field

NONE = "none"
_DATE_NAME = re.compile(r"(?i)date|time|year|created|issued|published|(?:^|[_ ])(?:at|on|ts|dt)$")
# A column of such a name says when a row came, whatever other dates the row has.
_CREATION = re.compile(r"(?i)creat|^(?:date_?)?(?:date|time|timestamp|ts)$")
_WRITTEN_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?.*|\d\d?[-/.]\d\d?[-/.]\d{4}\b.*")


@dataclass(frozen=True)
class Found:
    """A field of one type that holds dates, or numbers that may serve as such."""

    field: Field
    notation: Notation
    span: float
    # The share of the type's rows that have a value.
    filled: float


class DateColumns:
    """`named` has the columns of each type that `time` names, and `cutoff` any date in it."""

    def __init__(self, graph: Graph, time: Sequence[str]) -> None:
        self.graph, self.names = graph, graph.type_catalog.names | {"": "untyped"}
        rows = {type: rows_of(graph, type) for type in self.names}
        self.rows = {type: own for type, own in rows.items() if len(own)}
        self.fields = _fields(graph)
        self.named: dict[str, list[Found]] = defaultdict(list)
        # The types that came with their name.
        self.settled: set[str] = set()
        self.cutoff: float | None = None
        plain = [name for name in time if self._fields_called(name)]
        for name in (name for name in time if name not in plain):
            table, _, column = name.rpartition(".")
            if name[:1].isdigit() and (notation := notation_of([name], "the time")):
                self.cutoff = float(moments([name], notation)[0])
            elif table:
                self._settle(self._type(table), column)
            else:
                raise unknown_name("column", name, (f.name for f in self.fields.values()))
        for name in plain:
            self._name_everywhere(name)

    def own(self, type: str) -> list[Found]:
        """A row with several dates tells of the last, unless one is plainly that of its making."""
        found = [
            one
            for field in self.fields.values()
            if _may_hold_dates(field) and (one := self._found(type, field))
            if one.notation != "count" and one.filled >= 0.5
        ]
        found = [one for one in found if one.span <= DAY] or found
        return [one for one in found if _CREATION.search(one.field.name)] or found

    def _name_everywhere(self, name: str) -> None:
        fields = self._fields_called(name)
        pairs = ((type, field) for type in self.rows for field in fields)
        found = [(type, one) for type, field in pairs if (one := self._found(type, field))]
        if not found:
            raise _no_dates(name, fields[0])
        # Days 1,000 to 2,999 of a count look like years.
        counts = any(one.notation == "count" for _, one in found)
        for type, one in found:
            if (
                counts
                and one.span > DAY
                and all(v.isdigit() for v in self._values(type, one.field))
            ):
                one = replace(one, notation="count", span=0.0)
            if type not in self.settled:
                self.named[type].append(one)

    def _settle(self, type: str, column: str) -> None:
        self.settled.add(type)
        fields = [field for field in self._fields_called(column) if self._values(type, field)]
        if not fields and column != NONE:
            own = (field.name for field in self.fields.values() if self._values(type, field))
            raise unknown_name(f"column of {self.names[type]}", column, own)
        for field in fields:
            if (found := self._found(type, field)) is None:
                raise _no_dates(f"{self.names[type]}.{column}", field)
            self.named[type].append(found)

    def _fields_called(self, name: str) -> list[Field]:
        return _called(name, self.graph, self.fields.values())

    def _type(self, name: str) -> str:
        """A type goes by the name of its file too, which is often the plural."""
        catalog, stem = self.graph.type_catalog, name.removesuffix(".csv")
        spellings = name, stem, stem[:-1], stem[:-2], stem[:-3] + "y"
        return catalog.iri(next((s for s in spellings if s in catalog), name))

    def _values(self, type: str, field: Field) -> list[str]:
        codes = np.unique(field.codes[np.isin(field.entities, self.rows[type])])
        return [field.literals.values[code] for code in codes.tolist()]

    def _found(self, type: str, field: Field) -> Found | None:
        values = self._values(type, field)
        if not (values and (notation := notation_of(values, f"{self.names[type]}.{field.name}"))):
            return None
        filled = float(np.isin(self.rows[type], field.entities).mean())
        return Found(field, notation, span_of(values, notation), filled)


def possible_columns(graph: Graph, time: Sequence[str]) -> tuple[list[str], list[str]]:
    """The IRIs of the predicates that `time` may name, and of all that may date rows."""
    fields, spellings = _fields(graph).values(), {*time, *(n.rpartition(".")[2] for n in time)}
    named = sorted({field.iri for name in spellings for field in _called(name, graph, fields)})
    return named, [field.iri for field in fields if field.iri in named or _may_hold_dates(field)]


def _fields(graph: Graph) -> dict[str, Field]:
    iris = graph.predicate_catalog.names.keys() - {RDF_TYPE}
    return {p.iri: _cells_of(graph, p.iri) for p in graph.predicates if p.iri in iris}


def _cells_of(graph: Graph, iri: str) -> Field:
    """A column's values or, where few dates were read as links, the ids of their ends."""
    field, links = graph.values_of(iri), graph.links_of(iri)
    if not len(links):
        return field
    ends, codes = np.unique(links.targets, return_inverse=True)
    values = [*field.values, *(graph.nodes.ids[end] for end in ends.tolist())]
    return replace(
        field,
        entities=np.r_[field.entities, links.sources],
        codes=np.r_[: len(field), len(field) + codes],
        literals=Literals(Texts(values), np.zeros(len(values), np.int32), [""]),
    )


def _called(name: str, graph: Graph, fields: Iterable[Field]) -> list[Field]:
    iris, key = graph.predicate_catalog.candidates(name), column_key(name)
    return [field for field in fields if field.iri in iris or column_key(field.name) == key]


def _may_hold_dates(field: Field) -> bool:
    sample = (field.literals.values[code] for code in field.codes[:: 1 + len(field) // 20])
    return bool(_DATE_NAME.search(field.name)) or any(map(_WRITTEN_DATE.fullmatch, sample))


def _no_dates(name: str, field: Field) -> InputError:
    problem = f"{name} holds values such as {field.literals.values[field.codes[0]][:40]!r}"
    return InputError(f"{problem}, not dates", cure="Name a column of dates, years or Unix times.")
