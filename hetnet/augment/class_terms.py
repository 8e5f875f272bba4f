"""The terms of classes: an entity takes in those of its likely classes, or its terms vote."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from hetnet.augment.held_out import CrossFitted, GroupMeans, in_order
from hetnet.augment.knowledge import Entries, columns_of, entries
from hetnet.augment.mixing import Dependency, as_heavy_as, heaviest
from hetnet.core.errors import InputError
from hetnet.core.matrices import normalise_rows, row_chunks, row_sums, unit_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_count, estimator
from hetnet.features.representation import plain_space
from hetnet.features.space import TermLookup
from hetnet.graph import Entities, Labels


@estimator
class _ClassTerms(Dependency):
    strength: float | str = "learned"
    _: KW_ONLY
    source: Mapping[str, Any] | None = None
    file: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        if given := self._given():
            given.class_columns(X, y)

    def _given(self) -> Entries | None:
        """The terms that a mapping or a table gives to classes; none if they are to be learned."""
        is_learned = self.source is None and self.file is None
        return None if is_learned else entries(self.source, self.file, "class", "term")


@register("class-profiles")
@estimator(kw_only=True)
class ClassProfiles(_ClassTerms):
    """(1 − λ)·w(t,d) + λ·Σ P(t|c)·P(c|d), that sum scaled to the total weight of d.

    P(t|c) covers the `terms` heaviest terms of c's centroid. P(c|d) covers the best `classes`
    classes of a first pass: the classifier `first_pass`, or else the cosine with those terms. For
    a training entity, both are learned without its fold. `source` or `file` gives each class its
    terms instead, as for `TermScores`.

    >>> from hetnet.features import Representation
    >>> plain = Representation("count", augment=[ClassProfiles(0.5)], normalise=False)
    >>> plain.fit(["cats purr", "dogs"], ["a", "b"]).transform(["purrs"]).toarray().tolist()
    [[0.25, 0.0, 0.75]]
    """

    stores = ("profiles_", "usual_", "first_pass_", "held_out_")
    objectives = ("representation",)

    first_pass: Any = None
    classes: int = 2
    terms: int = 100

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_count("classes", self.classes)
        check_count("terms", self.terms)
        if self.first_pass is not None and not hasattr(self.first_pass, "held_out_scores"):
            cure = "Give one of hetnet's classifiers, such as a ContentClassifier."
            raise InputError(f"first_pass is {self.first_pass!r}", cure=cure)

    def _learn(self, values: sparse.csr_array, X: Entities, y: Labels) -> None:
        unit, listed = unit_rows(values), None
        if given := self._given():
            columns = columns_of(given.names(1), self.context_)
            listed = given.by_class(X, y) @ normalise_rows(columns)

        def profiles(rows: np.ndarray) -> sparse.csr_array:
            totals = y.matrix[rows].T @ unit[rows] if listed is None else listed
            return normalise_rows(heaviest(totals, self.terms))

        self.profiles_, self.usual_ = CrossFitted(X, profiles), float(row_sums(values).mean())
        if self.first_pass is not None:
            self.first_pass_ = clone(self.first_pass).fit(X, y)
            self.held_out_ = self.first_pass_._held_out_table()

    def _related(self, values: sparse.csr_array, X: Entities) -> sparse.csr_array:
        groups = []
        for fold, profiles in self.profiles_.groups(X):
            for rows in (fold[part] for part in row_chunks((len(fold), profiles.shape[0]))):
                if self.first_pass is None:
                    scores = values[rows] @ unit_rows(profiles).T
                else:
                    scores = self._first_scores(X[rows])[:, : profiles.shape[0]]
                groups.append((rows, heaviest(scores, self.classes) @ profiles))
        return as_heavy_as(in_order(groups), values, self.usual_) if groups else values

    def _first_scores(self, X: Entities) -> np.ndarray:
        """The entities are all of one fold, or none of them has trained."""
        rows = self.profiles_.training.rows_by_entity(X.graph)[X.index]
        return self.held_out_[rows] if rows[0] >= 0 else self.first_pass_.class_scores(X)


@register("term-scores")
class TermScores(_ClassTerms):
    """(1 − λ)·s(d,c) + λ·Σ P(c|t)·P(t|d).

    P(c|t) is the share of the other training entities with t that are in c, and P(t|d) is t's
    share of the ltc weight of those terms of d that any of them has.

    Else `source` maps classes to terms or phrases, perhaps with weights, or `file` is a table with
    the columns `class`, `term` and perhaps `weight`. Then P(c|t) is c's share of t's weight, and
    P(t|d) is t's share of the occurrences of those terms in d.

    >>> from hetnet.classify import RelationalClassifier
    >>> model = RelationalClassifier(augment=[TermScores(0.5)]).fit(["purr", "bark"], ["a", "b"])
    >>> model.class_scores(["barking"]).tolist()
    [[0.0, 0.5]]
    """

    stores = ("lookup_", "given_", "space_", "shares_")
    objectives = ("score",)

    def _learn(self, values: np.ndarray, X: Entities, y: Labels) -> None:
        self.lookup_: TermLookup | None = None
        if given := self._given():
            self.lookup_, same = given.lookup(X)
            self.given_ = normalise_rows(same @ given.by_class(X, y).T)
        else:
            self.space_ = plain_space(X)
            self.shares_ = GroupMeans(X, self.space_.values(X), y.matrix)

    def _related(self, values: np.ndarray, X: Entities) -> np.ndarray:
        if self.lookup_ is not None:
            return normalise_rows(self.lookup_.counts(X) @ self.given_).toarray()
        return self.shares_.of(X, self.space_.values(X))
