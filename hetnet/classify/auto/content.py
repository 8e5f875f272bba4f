"""The views of what entities carry by themselves, on which all other views of the search build."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from sklearn.base import clone

from hetnet.core.matrices import row_counts, some_of
from hetnet.features import Ranks, Representation, Standardised, View
from hetnet.features.attributes import MAX_MEASUREMENTS, measured_columns
from hetnet.features.base import Augmented
from hetnet.graph import Entities, Labels, term_counts

Kind = Literal["text", "counts", "embedding", "measurements", "attributes", "numbers"]
_NOUNS = {
    "counts": "features",
    "embedding": "features",
    "measurements": "numeric features",
    "attributes": "types and attributes",
}


@dataclass(frozen=True, eq=False)
class Content:
    """A fitted view of one kind of content, and how many values it gives each entity."""

    kind: Kind
    view: View
    sizes: np.ndarray
    # The view with augmenters that learn from labels, which must not reach an entity's neighbours.
    supervised: View | None = None

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.kind, self.kind)

    @property
    def own(self) -> View:
        return self.supervised or self.view


def contents_of(X: Entities, labels: Labels, augmenters: Sequence[Any]) -> list[Content]:
    """Augmenters act on the entities' text or, if they have none, on their other content."""
    found = []
    for kind, view in _views(X):
        view.fit(X, labels)
        sizes = (
            term_counts(X.graph).lengths if kind == "text" else row_counts(view.transform_all(X))
        )
        if sizes.any() and (kind != "attributes" or view.transform_all(X).shape[1] > 1):
            found.append(Content(kind, view, sizes))
    own = [content for content in found if content.sizes[X.index].any()] if augmenters else []
    for content in [c for c in own if c.kind == "text"] or own:
        view = with_augmenters(content.view, augmenters, X, labels)
        changed = {"supervised" if view.uses_labels else "view": view}
        found[found.index(content)] = replace(content, **changed)
    return found


def counted(*content: str, weighting: str = "smooth-ltc", **settings: Any) -> Representation:
    return Representation(weighting, content=content, **settings)


def with_augmenters(view: View, augmenters: Sequence[Any], X: Entities, labels: Labels) -> View:
    """Fitted. If shuffled labels give the same vectors, it is known not to use labels."""
    takes = isinstance(view, Representation)
    view = clone(view).set_params(augment=augmenters) if takes else Augmented(view, augmenters)
    rows = np.random.default_rng(0).permutation(len(labels))
    # Sorted rows would leave out the augmenters that only count the classes.
    other = replace(labels, matrix=labels.matrix[rows][:, np.roll(np.arange(labels.shape[1]), 1)])
    sample = X.select(some_of(X.index, 2000))
    first = view.fit(X, labels).transform(sample)
    second = clone(view).fit(X, other).transform(sample)
    view.ignores_labels_ = takes and first.shape == second.shape and not (first != second).nnz
    return view


def _views(X: Entities) -> Iterator[tuple[Kind, View]]:
    graph = X.graph
    if graph.fields_of("text"):
        yield "text", counted("words", lead=6.0, statistics="graph")
    for name, given in graph.features.items():
        measured = np.flatnonzero(measured_columns(given))
        if len(measured) < given.matrix.shape[1]:
            yield "counts", counted("feature counts", fields=[name], statistics="graph")
        if len(measured) > MAX_MEASUREMENTS:
            yield "embedding", Standardised(name, measured)
        elif len(measured):
            yield "measurements", Ranks(name, measured)
    # Coarse ranges generalise; fine ones keep the detail.
    yield "attributes", counted("types", "attributes", ranges=(4, 16), statistics="graph")
    yield "numbers", Ranks()
