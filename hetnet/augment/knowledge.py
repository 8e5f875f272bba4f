"""Knowledge from outside the training data: given in the settings, or read from a file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hetnet.core.cache import cached
from hetnet.core.errors import InputError, placed
from hetnet.core.files import PathLike
from hetnet.core.matrices import indicator
from hetnet.core.registry import register
from hetnet.features.context import Context
from hetnet.features.space import TermLookup, terms_of
from hetnet.formats import Source, load
from hetnet.formats.cells import finite_number, numbers_in
from hetnet.formats.tables import read_table
from hetnet.graph import Entities, Graph, Labels
from hetnet.graph.entities import population
from hetnet.text import Analyzer


class Entry(NamedTuple):
    """One or two names with a weight, and their line in a file."""

    names: tuple[str, ...]
    weight: float
    line: int | None = None


@dataclass(frozen=True)
class Entries:
    """What a mapping or a table lists. A class or an entity comes first, and a term last."""

    rows: list[Entry]
    file: str | None = None

    @property
    def weights(self) -> np.ndarray:
        return np.array([entry.weight for entry in self.rows])

    def names(self, place: int) -> list[str]:
        return [entry.names[place] for entry in self.rows]

    def class_columns(self, X: Entities, y: Labels, place: int = 0) -> np.ndarray:
        """The column of each entry's class; -1 for a class of the task that is not being scored."""
        classes, columns = X.classes.led_by(y.classes), []
        for entry in self.rows:
            with placed(self.file, entry.line):
                columns.append(classes.position(entry.names[place]))
        return np.array([column if column < y.shape[1] else -1 for column in columns], int)

    def by_class(self, X: Entities, y: Labels) -> sparse.csr_array:
        """The weights, as classes by entries."""
        classes = self.class_columns(X, y)
        scored, shape = np.flatnonzero(classes >= 0), (y.shape[1], len(self.rows))
        return sparse.csr_array((self.weights[scored], (classes[scored], scored)), shape)

    def lookup(self, X: Entities) -> tuple[TermLookup, sparse.csr_array]:
        """What finds the terms in text, and its terms by the entries."""
        analyzer = Analyzer(X.graph.language)
        terms, rows = np.unique(list(map(analyzer.phrase, self.names(-1))), return_inverse=True)
        same = indicator(rows, np.arange(len(rows)), (len(terms), len(rows)))
        return TermLookup(terms.tolist(), analyzer), same


def check_one_source(*, required: bool = False, **sources: Any) -> None:
    given = [name for name, value in sources.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"both {given[0]} and {given[1]} are set", cure="Keep one of them.")
    if required and not given:
        raise InputError("it has no source", cure=f"Set one of: {', '.join(sources)}.")


def entries(given: Any, file: str | None, *columns: str, weight: float = 1.0) -> Entries:
    """From a table with these columns and perhaps `weight`, or from nested mappings and lists.

    >>> [entry[:2] for entry in entries({"a": ["x"], "b": {"y": 3}}, None, "class", "term").rows]
    [(('a', 'x'), 1.0), (('b', 'y'), 3.0)]
    """
    check_one_source(source=given, file=file)
    found = list(_given(given, columns, weight) if file is None else _read(file, columns, weight))
    if not found:
        raise InputError(f"no {columns[0]} is listed", file=file, cure="List at least one.")
    return Entries(found, None if file is None else str(file))


def _given(
    value: Any, columns: tuple[str, ...], weight: float, names: tuple[str, ...] = ()
) -> Iterator[Entry]:
    missing = len(columns) - len(names)
    if not missing:
        yield Entry(names, _weight(value, finite_number(value), names))
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _given(inner, columns, weight, (*names, str(name)))
    elif missing == 1 and (names or isinstance(value, list | tuple | set)):
        items = value if isinstance(value, list | tuple | set) else [value]
        yield from (Entry((*names, str(name)), weight) for name in items)
    else:
        cure = f"Give a mapping from {' to '.join(columns)} to weight, or a file."
        raise InputError(f"the source is {value!r}", cure=cure)


def _read(file: PathLike, columns: tuple[str, ...], weight: float) -> Iterator[Entry]:
    table = read_table(Source.at(file), known=columns)
    is_weighted = len(table.header) > len(columns)
    places = table.required(*columns, *["weight"] * is_weighted)
    cells = table.column(places.pop()) if is_weighted else [""] * len(table.rows)
    numbers = numbers_in(cells, table.separator)
    for row, line, cell, number in zip(table.rows, table.lines, cells, numbers, strict=True):
        names = tuple(row[place] for place in places)
        with placed(file, line):
            if not all(names):
                raise InputError(f"the {columns[names.index('')]} is missing", cure="Fill it in.")
            yield Entry(names, _weight(cell, number, names) if cell else weight, line)


def _weight(value: Any, number: float, names: Sequence[str]) -> float:
    if not number >= 0:
        problem = f"the weight of {' and '.join(names)} is {value!r}"
        raise InputError(problem, cure="Use a number from 0.")
    return number


def columns_of(texts: Sequence[str], context: Context) -> sparse.csr_array:
    """Texts by columns: the term or phrase that each is, else its words, else the column so named.

    The last serves attributes, and the ids of the entities in a relational classifier's vectors.
    """
    terms = terms_of(context)
    position = {name: column for column, name in enumerate(context.columns)}

    def names(text: str) -> list[str]:
        if terms is None or (" " in text and text in position):
            return [text]
        phrase = terms.analyzer.phrase(text)
        return [phrase] if phrase in position else phrase.split()

    cells = [(i, position[n]) for i, text in enumerate(texts) for n in names(text) if n in position]
    rows, columns = np.reshape(cells, (-1, 2)).T
    return indicator(rows, columns, (len(texts), len(context.columns)))


@register("named-entities")
class NamedEntities:
    """The entities that entries name. Those that training lacks may come in a later file."""

    stores = ("names",)

    def __init__(self, found: Entries, X: Entities, place: int = 0) -> None:
        graph, members = X.graph, population(X).index
        known = [entry for entry in found.rows if graph.naming.candidates(entry.names[place])]
        iris = {}
        # If none is known, looking for the first raises the error that says how to name them.
        for entry in known or found.rows[:1]:
            entity = graph.naming.find(
                entry.names[place], members, file=found.file, line=entry.line
            )
            iris[entry.names[place]] = graph.nodes.iris[entity]
        self.names = tuple(iris.get(name, name) for name in found.names(place))

    def matrix(self, graph: Graph) -> sparse.csr_array:
        """The graph's entities by the entries."""

        def build() -> sparse.csr_array:
            found = [graph.naming.candidates(name) for name in self.names]
            columns = np.repeat(np.arange(len(found)), [len(entities) for entities in found])
            rows = [entity for entities in found for entity in entities]
            return indicator(rows, columns, (len(graph), len(found)))

        return cached(self, graph, build)


def graph_in(file: PathLike) -> Graph:
    """A file that `hetnet.load` reads, read once for all folds unless it changes."""
    path = Path(file)
    parts = [path, *sorted(path.rglob("*"))] if path.exists() else []
    return _loaded(str(file), tuple((p.resolve(), p.stat().st_mtime_ns) for p in parts))


@lru_cache(maxsize=2)
def _loaded(file: str, version: object) -> Graph:
    # As a Source, since a name in a saved model must never be taken for an address.
    return load(Source.at(file))
