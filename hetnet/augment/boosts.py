"""Document or class × representation or score: special entities or classes count for more."""

from collections.abc import Mapping
from copy import copy
from dataclasses import KW_ONLY
from typing import Self

import numpy as np

from hetnet.augment.base import Augmenter, ScoreAugmenter
from hetnet.augment.knowledge import NamedEntities, check_one_source, entries
from hetnet.augment.learning import POWERS, check_strength, judged_rows, strength_of
from hetnet.core.blocks import Blocks, each
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, chunks, divide, row_sums, scale_rows, without
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.graph import Entities, Labels, Path
from hetnet.graph.needs import Need, supplied


@register("document-boost")
@estimator
class DocumentBoost(Augmenter):
    """s(d)·x(d). Vectors are boosted after they are normalised, which would undo it.

    s(d) is given in `source`, by entity; or in `file`, a table with the columns `entity` and
    `weight`; or is a numeric `attribute`; or is 1 + log(1 + n) for the n other entities that `path`
    reaches. It is raised to `power`: 1, or learned for the vectors of an attribute or a path.
    An entity that has no such number keeps its values.

    >>> from hetnet.features import Representation
    >>> boosted = Representation(augment=[DocumentBoost({"1": 3})])
    >>> boosted.fit_transform(["cat", "dog"], ["a", "b"]).toarray().tolist()
    [[1.0, 0.0], [0.0, 3.0]]
    """

    stores = ("path_", "attribute_", "named_", "weights_", "power_")
    after_normalising = True
    fits_in_parts = True

    source: Mapping[str, float] | None = None
    _: KW_ONLY
    file: str | None = None
    attribute: str | None = None
    path: str | None = None
    power: float | str = "learned"
    on: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        sources = {name: getattr(self, name) for name in ("source", "file", "attribute", "path")}
        check_one_source(required=True, **sources)
        check_strength("power", self.power, -10, 10)
        copy(self)._read(X)

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        self._read(X)
        # Factors that were given are meant as they are, and boosted scores keep their order.
        as_it_is = self.source is not None or self.file or self.context_.objective == "score"
        power = 1.0 if as_it_is and self.power == "learned" else self.power
        weights = self._weights(X)
        self.power_ = strength_of(
            power, lambda p: scale_rows(values, _raised(weights, p)), y, "lengths", POWERS
        )
        return self

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        return scale_rows(values, _raised(self._weights(X), self.power_))

    @property
    def _needs(self) -> list[Need]:
        return [] if self.path is None else [self]

    def _from_graph(self, X: Entities) -> np.ndarray:
        """How many other entities the path reaches."""

        def reached(starts: np.ndarray) -> np.ndarray:
            return each(_others, self.path_.walk(X.graph, starts), starts)

        if isinstance(X.index, Blocks):
            return reached(X.index)
        return np.concatenate([[], *(reached(X.index[rows]) for rows in chunks(len(X), 128))])

    def _read(self, X: Entities) -> None:
        if self.path is not None:
            self.path_ = Path.parse(self.path, X.graph)
        elif self.attribute is not None:
            self.attribute_ = X.graph.predicate_catalog.iri(self.attribute)
            numbers = X.graph.values_of(self.attribute_).numbers
            if not np.isfinite(numbers).any() or (numbers < 0).any():
                problem = f"{self.attribute!r} does not hold numbers from 0"
                raise InputError(problem, cure="Name another attribute; for links, set `path`.")
        else:
            found = entries(self.source, self.file, "entity")
            self.named_, self.weights_ = NamedEntities(found, X), found.weights

    def _weights(self, X: Entities) -> np.ndarray:
        graph = X.graph
        if self.path is not None:
            return 1 + np.log1p(supplied(self, X))
        if self.attribute is not None:
            field = graph.values_of(self.attribute_)
            has = field.numbers >= 0
            totals = np.bincount(field.entities[has], field.numbers[has], len(graph))[X.index]
            counts = np.bincount(field.entities[has], minlength=len(graph))[X.index]
        else:
            listed = self.named_.matrix(graph)[X.index]
            totals, counts = listed @ self.weights_, row_sums(listed)
        return np.where(counts > 0, divide(totals, counts), 1)


@register("class-boost")
@estimator
class ClassBoost(ScoreAugmenter):
    """s(c)·s(d,c). By default s(c) favours rare classes: (largest size / size of c) ** `power`.

    `source` maps classes to other factors; `file` is a table with the columns `class` and `weight`.
    Such factors are raised to `power` only if that is a number.

    >>> from hetnet.classify import ContentClassifier, NaiveBayes
    >>> model = ContentClassifier(NaiveBayes(), augment=[ClassBoost(power=0.5)])
    >>> model.fit(["pet"] * 5, ["cat"] * 4 + ["dog"]).class_scores(["pet"]).round(2).tolist()
    [[0.8, 0.4]]
    """

    stores = ("factors_", "power_")
    fits_in_parts = True

    source: Mapping[str, float] | None = None
    _: KW_ONLY
    file: str | None = None
    power: float | str = "learned"

    def check(self, X: Entities, y: Labels) -> None:
        check_strength("power", self.power, -10, 10)
        self._factors(X, y)

    def fit(self, values: np.ndarray, X: Entities, y: Labels) -> Self:
        factors, given = self._factors(X, y), self.source is not None or self.file is not None
        judged = values[rows := judged_rows(y, "score")]
        power = 1.0 if given and self.power == "learned" else self.power
        self.power_ = strength_of(power, lambda p: judged * factors**p, y[rows], "score", POWERS)
        self.factors_ = _raised(factors, self.power_)
        return self

    def transform(self, values: np.ndarray, X: Entities) -> np.ndarray:
        return values * self.factors_

    def _factors(self, X: Entities, y: Labels) -> np.ndarray:
        if self.source is None and self.file is None:
            sizes = np.maximum(y.sizes, 1)
            return sizes.max() / sizes
        found, factors = entries(self.source, self.file, "class"), np.ones(len(y.classes))
        columns = found.class_columns(X, y)
        factors[columns[columns >= 0]] = found.weights[columns >= 0]
        return factors


def _others(reach: Matrix, starts: np.ndarray) -> np.ndarray:
    return np.diff(without(reach.copy(), starts).indptr).astype(float)


def _raised(factors: np.ndarray, power: float) -> np.ndarray:
    """A factor of 0 stays 0, unless the power 0 turns the whole boost off."""
    return np.power(factors, power, out=np.full(len(factors), float(not power)), where=factors > 0)
