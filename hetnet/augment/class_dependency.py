"""Class × score: a class's score flows to the classes that go with it."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.augment.held_out import CrossFitted
from hetnet.augment.knowledge import entries, graph_in
from hetnet.augment.mixing import Dependency, heaviest
from hetnet.core.errors import InputError
from hetnet.core.matrices import normalise_rows, unit_rows, without
from hetnet.core.notices import notice
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, estimator
from hetnet.evaluate import near_misses
from hetnet.features.representation import plain_space
from hetnet.features.weighting import document_frequency
from hetnet.graph import Entities, Labels


@register("class-dependency")
@estimator
class ClassDependency(Dependency):
    """(1 − λ)·s(d,c) + λ·Σ P(c|c′)·s(d,c′), over the other classes c′.

    With "overlap", the default, P(c|c′) is the share of the training entities of c′ that are also
    in c. With "dice", "jaccard", "centroid" or "hierarchy" it is c's share of that closeness among
    the `related` classes closest to c′; the hierarchy is the graph's, or that in `file`. Otherwise
    `source` maps c′ to c to P, or `file` is a table with the columns `class`, `related` and
    `weight`. A class that no other leads to keeps its scores.

    >>> from hetnet.classify import KNN, ContentClassifier
    >>> model = ContentClassifier(KNN(), augment=[ClassDependency({"corn": {"grain": 1}}, 0.25)])
    >>> model.fit(["maize", "rye"], ["corn", "grain"]).class_scores(["maize"]).tolist()
    [[1.0, 0.25]]
    """

    stores = ("dependency_",)
    objectives = ("score",)

    source: str | Mapping[str, Any] | None = None
    strength: float | str = "learned"
    _: KW_ONLY
    file: str | None = None
    related: int = 10

    @property
    def _kind(self) -> str:
        if isinstance(self.source, str):
            return self.source
        return "overlap" if self.source is None and self.file is None else "given"

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_count("related", self.related)
        if isinstance(self.source, str):
            kinds = (*near_misses.SHARED_MEMBERS, "centroid", "hierarchy")
            check_choice("source of class dependency", self.source, kinds)
        if self._kind in ("given", "hierarchy"):
            self._known(X, y)
        elif self.file is not None:
            raise InputError(f"{self.source} takes no file", cure="Leave out `source` or `file`.")
        elif self._kind != "centroid" and not y.multilabel:
            notice(f"With one label each, no classes overlap: {self._kind} changes no score.")

    def _learn(self, values: np.ndarray, X: Entities, y: Labels) -> None:
        if self._kind in ("given", "hierarchy"):
            known = self._shares(self._known(X, y))
            self.dependency_ = CrossFitted(X, lambda rows: known)
            return
        vectors = unit_rows(plain_space(X).values(X)) if self._kind == "centroid" else None

        def learn(rows: np.ndarray) -> sparse.csr_array:
            if vectors is None:
                return self._shares(near_misses.closeness_by_members(y[rows], self._kind))
            return self._shares(near_misses.closeness_by_centroids(y[rows], vectors[rows]))

        self.dependency_ = CrossFitted(X, learn)

    def _mixer(self, values: np.ndarray, X: Entities) -> Callable[[float], np.ndarray]:
        change = np.zeros(values.shape)
        for rows, dependency in self.dependency_.groups(X):
            moves = document_frequency(dependency) > 0
            change[rows] = values[rows] @ dependency - values[rows] * moves
        return lambda strength: values + strength * change

    def _shares(self, closeness: sparse.csr_array) -> sparse.csr_array:
        others = without(sparse.csr_array(closeness), np.arange(closeness.shape[0]))
        if self._kind in ("given", "overlap"):
            return others
        return normalise_rows(heaviest(others, self.related))

    def _known(self, X: Entities, y: Labels) -> sparse.csr_array:
        if self._kind == "hierarchy":
            graph = X.graph if self.file is None else graph_in(self.file)
            return near_misses.closeness_by_hierarchy([X.classes[c] for c in y.classes], graph)
        found = entries(self.source, self.file, "class", "related")
        known = sparse.lil_array((len(y.classes), len(y.classes)))
        rows, columns = found.class_columns(X, y), found.class_columns(X, y, 1)
        scored = (rows >= 0) & (columns >= 0)
        known[rows[scored], columns[scored]] = found.weights[scored]
        return known.tocsr()
