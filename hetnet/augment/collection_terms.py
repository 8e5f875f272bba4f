"""Collection × representation: an entity takes in the main terms of its collections."""

from dataclasses import KW_ONLY

from scipy import sparse

from hetnet.augment.base import population
from hetnet.augment.collection import Collections
from hetnet.augment.mixing import Dependency, as_heavy_as, heaviest
from hetnet.core.matrices import normalise_rows, row_sums
from hetnet.core.registry import register
from hetnet.core.settings import check_count, estimator
from hetnet.graph import Entities, Labels


@register("collection-terms")
@estimator
class CollectionTerms(Dependency):
    """(1 − λ)·w(t,d) + λ·P(t|d's collections), that distribution scaled to the total weight of d.

    It covers the `terms` heaviest terms of the members, labelled or not. `by` is a path or an
    attribute, and `file` a table with the columns `entity` and `collection`; with neither, each
    loaded file is a collection.

    >>> from hetnet.graph import GraphBuilder
    >>> from hetnet.features import Representation
    >>> builder = GraphBuilder()
    >>> for word in ["cat", "dog"]:
    ...     builder.text(book := builder.entity(word, "book"), "title", word)
    ...     builder.link(book, "shelf", builder.entity("pets"))
    >>> plain = Representation("count", augment=[CollectionTerms("shelf", 0.5)], normalise=False)
    >>> plain.fit_transform(builder.build().entities("book"), ["a", "b"]).toarray().tolist()
    [[0.75, 0.25], [0.25, 0.75]]
    """

    stores = ("collections_", "distributions_", "usual_")
    objectives = ("representation",)

    by: str | None = None
    strength: float | str = "learned"
    _: KW_ONLY
    file: str | None = None
    terms: int = 100

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_count("terms", self.terms)
        Collections(self.by, self.file, X)

    def _learn(self, values: sparse.csr_array, X: Entities, y: Labels) -> None:
        self.collections_, members = Collections(self.by, self.file, X), population(X)
        totals = self.collections_.of(members).T @ self.context_.values(members)
        self.distributions_ = normalise_rows(heaviest(totals, self.terms))
        self.usual_ = float(row_sums(values).mean())

    def _related(self, values: sparse.csr_array, X: Entities) -> sparse.csr_array:
        mixed = heaviest(self.collections_.of(X) @ self.distributions_, self.terms)
        return as_heavy_as(mixed, values, self.usual_)
