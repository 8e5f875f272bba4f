"""Field × representation or score: some fields count for more than others."""

from collections.abc import Mapping
from typing import Self

from hetnet.augment.base import Augmenter
from hetnet.augment.learning import judged_rows, learn_priors, weighted_sum
from hetnet.core.errors import InputError, unknown_name
from hetnet.core.matrices import Matrix
from hetnet.core.registry import register
from hetnet.core.settings import check_number
from hetnet.graph import Entities, Graph, Labels, Path


@register("field-weights")
class FieldWeights(Augmenter):
    """Σ P(f)·x_f over the fields f, with P given or "learned". Other fields count for nothing.

    Vectors have text fields, attributes and feature blocks, and those of a relational classifier
    have its paths. A text field's scores are the classifier's when it is shown no other text. The
    sum replaces the values that it is given, so this augmenter goes first.

    >>> FieldWeights(title=0.7, abstract=0.3)
    FieldWeights(weights={'abstract': 0.3, 'title': 0.7})
    """

    stores = ("weights_",)
    fits_in_parts = True

    def __init__(
        self,
        weights: Mapping[str, float] | str | None = None,
        *,
        on: str | None = None,
        **named: float,
    ) -> None:
        given = weights if isinstance(weights, Mapping) else {}
        self.weights = {**given, **named} if named else weights
        self.on = on

    @property
    def replaces_values(self) -> bool:
        return bool(self.weights_)

    def check(self, X: Entities, y: Labels) -> None:
        if self.weights == "learned":
            return
        if isinstance(self.weights, Mapping):
            for name, weight in self.weights.items():
                check_number(f"the weight of {name}", weight)
                _field_name(name, X.graph)
        if not isinstance(self.weights, Mapping) or not any(self.weights.values()):
            cure = 'Give some above 0, as in title=0.7, or "learned".'
            raise InputError(f"the weights are {self.weights!r}", cure=cure)

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        context = self.context_
        if isinstance(self.weights, Mapping):
            # Asking now also computes the training entities' out-of-fold scores, which are kept.
            fields = context.fields(X[:1])
            weights = {_field_name(name, X.graph): w for name, w in self.weights.items()}
            if context.objective == "score" and (others := weights.keys() - fields.keys()):
                raise unknown_name("text field", min(others), fields)
            # In a hybrid, these fields may be another member's.
            self.weights_ = weights if weights.keys() & fields.keys() else {}
        else:
            rows = judged_rows(y, context.objective)
            parts = {f: part for f, part in context.fields(X[rows]).items() if abs(part).sum()}
            priors = learn_priors(list(parts.values()), y[rows], context.objective)
            self.weights_ = dict(zip(parts, priors.tolist(), strict=True))
        return self

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        if not self.weights_:
            return values
        # A plain string has no fields to weigh, and counts whole.
        plain = {"text": 1.0} if list(X.graph.fields) == ["text"] else {}
        weights = plain | self.weights_
        parts = {f: part for f, part in self.context_.fields(X).items() if f in weights}
        return weighted_sum(list(parts.values()), [weights[f] for f in parts]) if parts else values


def _field_name(name: str, graph: Graph) -> str:
    catalog = graph.predicate_catalog
    if name in graph.features:
        return name
    if name not in catalog and set(name) & set("/^|"):
        return str(Path.parse(name, graph))
    return catalog.names[catalog.iri(name)]
