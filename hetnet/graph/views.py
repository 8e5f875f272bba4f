"""One predicate's statements between entities: links as a relation, literals as a field."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.matrices import distinct, indicator
from hetnet.graph.columns import Frozen, Kind, Literals
from hetnet.graph.names import XSD, local_name

_DATE = re.compile(r"(-?\d{4})-\d\d(?:-\d\d.*)?")
_ID_NAME = re.compile(
    r"(?i:(?:.*[_ -])?(?:id|identifier|key|doi|isbn|issn|pmid|uuid|url|uri|notation))|.*[a-z]I[dD]"
)
_TEXT_NAME = re.compile(r"(?i).*(?:title|abstract|description|comment|text)|name|(?:pref|alt)label")
_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Relation(Frozen):
    """Weighted links between entities."""

    name: str
    iri: str
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    size: int

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """Entities by entities, from source to target."""
        cells = self.sources, self.targets
        return sparse.csr_array((self.weights, cells), shape=(self.size, self.size))


@dataclass(frozen=True, eq=False)
class Field(Frozen):
    """Literal values: `entities[i]` has the literal `codes[i]`, and may have several."""

    name: str
    iri: str
    entities: np.ndarray
    codes: np.ndarray
    literals: Literals
    size: int
    declared: Kind | None

    def __len__(self) -> int:
        return len(self.entities)

    @property
    def values(self) -> list[str]:
        return self.literals.values.take(self.codes)

    def codes_of(self, entity: int) -> np.ndarray:
        """The literals of one entity, in the source's order."""
        ordered, order = self._by_entity
        start, end = ordered.searchsorted(np.array([entity, entity + 1], ordered.dtype)).tolist()
        return self.codes[order[start:end]]

    def firsts_of(self, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first literal of each of these that has one, and how many each of them has."""
        ordered, order = self._by_entity
        wanted = entities.astype(ordered.dtype, copy=False)
        starts, ends = ordered.searchsorted(wanted), ordered.searchsorted(wanted, "right")
        return self.codes[order[starts[ends > starts]]], ends - starts

    def values_of(self, entity: int) -> list[str]:
        return [self.literals.values[code] for code in self.codes_of(entity)]

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each value as a number: a date gives its year, anything else NaN."""
        codes, inverse = np.unique(self.codes, return_inverse=True)
        return np.array(list(map(_number, self.literals.values.take(codes))))[inverse]

    def one_hot(self) -> tuple[sparse.csr_array, list[str]]:
        """Entities by distinct values, and those values in alphabetical order."""
        values = self.values
        position = {value: i for i, value in enumerate(sorted(set(values)))}
        columns = [position[value] for value in values]
        return indicator(self.entities, columns, (self.size, len(position))), list(position)

    @cached_property
    def kind(self) -> Kind:
        """What the reader declared, else what the name and the values suggest."""
        if self.declared:
            return self.declared
        name = local_name(self.iri)
        if _TEXT_NAME.fullmatch(name):
            return "text"
        sample = self.codes[:: max(1, len(self) // _SAMPLE)]
        values = self.literals.values.take(sample)
        repeated = len(distinct(self.codes)) <= len(self) / 2
        if all(self.literals.form(code) == XSD + "boolean" for code in sample):
            return "category"
        if _ID_NAME.fullmatch(name):
            return "category" if repeated else "id"
        if np.isfinite([_number(value) for value in values]).mean() >= 0.95:
            return "number"
        words = np.mean([len(value.split()) for value in values])
        if repeated and words < 3:
            return "category"
        return "text" if words > 1.2 or np.mean([v.isalpha() for v in values]) > 0.5 else "id"

    @cached_property
    def _by_entity(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.entities, kind="stable")
        return self.entities[order], order


def finite_number(value: Any) -> float:
    """NaN for anything else."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        return math.nan
    return number if math.isfinite(number) else math.nan


def _number(text: str) -> float:
    return finite_number(date[1] if (date := _DATE.fullmatch(text)) else text)
