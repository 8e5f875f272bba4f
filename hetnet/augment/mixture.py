"""Weighted sums: of what several augmenters give side by side, or of what each field gives."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np

from hetnet.augment.base import Augmenter, objectives_of
from hetnet.augment.learning import judged_rows, learn_priors, weighted_sum
from hetnet.core.errors import InputError, unknown_name
from hetnet.core.matrices import Matrix
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_number, estimator
from hetnet.features.context import Objective, augmented, check_augmenters, fitted_copy
from hetnet.graph import Entities, Graph, Labels, Path
from hetnet.graph.joining import OnlyText
from hetnet.graph.needs import Need, needs_of


@register("unchanged")
class Unchanged(Augmenter):
    """The values as they are: a member for a `Mixture`."""

    fits_in_parts = True

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        return values


@register("mixture")
@estimator
class Mixture(Augmenter):
    """Σ P(m)·x_m over augmenters m that all start from the same values.

    `priors` is "learned", "equal" or a list, which is divided by its sum.

    >>> from hetnet.augment import TermBoost
    >>> from hetnet.features import Representation
    >>> mixture = Mixture([TermBoost(["cat"], 5), Unchanged()], priors=[1, 3])
    >>> plain = Representation("count", augment=[mixture], normalise=False)
    >>> plain.fit_transform(["cats purr"], ["a"]).toarray().tolist()
    [[2.0, 1.0]]
    """

    stores = ("augmenters_", "priors_")
    fits_in_parts = True

    augmenters: Sequence[Any] = ()
    priors: str | Sequence[float] = "learned"
    _: KW_ONLY
    on: str | None = None

    @property
    def objectives(self) -> tuple[Objective, ...]:  # type: ignore[override]
        members = self.augmenters if isinstance(self.augmenters, list | tuple) else ()
        return tuple(o for o in Augmenter.objectives if all(o in objectives_of(m) for m in members))

    def check(self, X: Entities, y: Labels) -> None:
        check_augmenters(self.augmenters, X, y)
        if not self.augmenters:
            raise InputError("it has no augmenters", cure="List some.")
        if not self.objectives:
            problem = "some of its augmenters work on vectors and others on scores"
            raise InputError(problem, cure="Make one mixture of each kind.")
        if not isinstance(self.priors, list | tuple | np.ndarray):
            check_choice("kind of priors", self.priors, ("equal", "learned"))
            return
        for prior in self.priors:
            check_number("a prior", prior)
        if len(self.priors) != len(self.augmenters) or not any(self.priors):
            cure = f"Give {len(self.augmenters)} that are not all 0."
            raise InputError(f"the priors are {self.priors!r}", cure=cure)

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        context = self.context_
        for member in self.augmenters if context.objective == "representation" else ():
            if getattr(member, "after_normalising", False):
                problem = f"{type(member).__name__} works after normalising, and a Mixture before"
                raise InputError(problem, cure="List it after the mixture.")
        self.augmenters_ = [fitted_copy(a, context, values, X, y) for a in self.augmenters]
        if not isinstance(self.priors, str):
            priors = np.array(self.priors, float)
        elif self.priors == "equal":
            priors = np.ones(len(self.augmenters))
        else:
            rows = judged_rows(y, context.objective)
            priors = learn_priors(self._parts(values[rows], X[rows]), y[rows], context.objective)
        self.priors_ = priors / priors.sum()
        return self

    def transform(self, values: Matrix, X: Entities) -> Matrix:
        return weighted_sum(self._parts(values, X), self.priors_)

    def _parts(self, values: Matrix, X: Entities) -> list[Matrix]:
        return [augmented([member], values, X) for member in self.augmenters_]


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

    @property
    def _needs(self) -> list[Need]:
        """Each field's scores come from a graph that has no other text."""
        needs = needs_of(self.context_) if self.context_.objective == "score" else []
        return [OnlyText(field, need) for field in self.weights_ for need in needs]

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
