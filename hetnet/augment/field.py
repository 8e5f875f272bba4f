"""Augmenters of the field dimension."""

from collections.abc import Mapping
from typing import Self

from hetnet.augment.base import Augmenter
from hetnet.components import register
from hetnet.errors import InputError
from hetnet.graph import Entities, Labels
from hetnet.matrices import Matrix
from hetnet.settings import check_number


@register("field-weights")
class FieldWeights(Augmenter):
    """Σ P(f)·x_f over the fields f. A field that is not named counts for nothing.

    In a relational classifier's vectors the fields are its paths. The sum replaces the values
    that it is given, so this augmenter goes first.

    >>> FieldWeights(title=0.7, abstract=0.3)
    FieldWeights(weights={'abstract': 0.3, 'title': 0.7})
    """

    def __init__(
        self, weights: Mapping[str, float] | None = None, *, on: str | None = None, **named: float
    ) -> None:
        self.weights = {**(weights or {}), **named} if named else weights
        self.on = on

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        if not self.weights:
            raise InputError("FieldWeights has no weights", cure="Give some, as in title=0.7.")
        fields, catalog = self.context_.fields(X[:1]), X.graph.predicate_catalog
        self.weights_ = {}
        for name, weight in self.weights.items():
            check_number(f"the weight of {name}", weight)
            self.weights_[name if name in fields else catalog.names[catalog.iri(name)]] = weight
        # In a hybrid, these fields may be another member's.
        self.applies_ = any(name in fields for name in self.weights_)
        return self

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        if not self.applies_:
            return values
        # A plain string has no fields to weigh, and counts whole.
        weights = {"text": 1.0} | self.weights_
        parts = [weights[f] * part for f, part in self.context_.fields(X).items() if f in weights]
        return sum(parts[1:], parts[0]) if parts else values
