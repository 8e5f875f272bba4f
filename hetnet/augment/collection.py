"""Collection × representation or score: an entity takes after the groups that it is in."""

from dataclasses import KW_ONLY
from functools import partial
from pathlib import PurePath
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from hetnet.augment.held_out import GroupMeans
from hetnet.augment.knowledge import NamedEntities, check_one_source, entries
from hetnet.augment.mixing import Dependency, as_heavy_as, heaviest
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, divide, indicator, normalise_rows, row_sums, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, estimator
from hetnet.evaluate.score_tables import ScoreTable, mapped, stored
from hetnet.graph import Entities, Graph, Labels, Path, Vocabulary
from hetnet.graph.entities import population
from hetnet.graph.needs import Walk, supplied
from hetnet.graph.paths import MOST_ENDS


@register("collections")
class Collections:
    """The collections of a training graph, in a fixed order.

    `by` is a path or an attribute; `file` is a table with the columns `entity`, `collection` and
    perhaps `weight`. With neither, each file that was loaded is a collection, known by its name.
    """

    stores = ("path", "named", "attribute", "listed", "width", "values", "ends")
    ends = MOST_ENDS

    def __init__(self, by: str | None, file: str | None, X: Entities) -> None:
        check_one_source(by=by, file=file)
        graph, catalog = X.graph, X.graph.predicate_catalog
        self.path: Path | None = None
        self.named: NamedEntities | None = None
        self.attribute: str | None = None
        if file is not None:
            found = entries(None, file, "entity", "collection")
            self.named = NamedEntities(found, X)
            names, columns = np.unique(found.names(1), return_inverse=True)
            cells = found.weights, (np.arange(len(columns)), columns)
            self.listed = sparse.csr_array(cells, shape=(len(columns), len(names)))
        elif by is not None and (by not in catalog or len(graph.links_of(catalog.iri(by)))):
            self.path, self.width = Path.parse(by, graph), len(graph)
        else:
            self.attribute = None if by is None else catalog.iri(by)
            self.values = Vocabulary(self._values(graph)[1])
            if by is None and len(np.unique(self.of(population(X)).indices)) < 2:
                cure = "Set `by` to a relation or an attribute, or load several files."
                if graph.report.sampled_from:
                    cure = "Set `by` to a relation or an attribute."
                    raise InputError("a large graph does not know its entities' files", cure=cure)
                raise InputError("all entities come from one file", cure=cure)

    def of(self, X: Entities) -> sparse.csr_array:
        """Entities by collections: the weight of each membership."""
        if self.named is not None:
            return self.named.matrix(X.graph)[X.index] @ self.listed
        if self.path is not None:
            return supplied(self.walks[0], X)
        holders, values = self._values(X.graph)
        columns = np.array([self.values.position.get(value, -1) for value in values], int)
        known = np.flatnonzero(columns >= 0)
        return holders[X.index] @ indicator(known, columns[known], (len(values), len(self.values)))

    @property
    def walks(self) -> list[Walk]:
        return [] if self.path is None else [Walk(self.path, self.ends, self.width)]

    @property
    def are_files(self) -> bool:
        return self.path is None and self.named is None and self.attribute is None

    def _values(self, graph: Graph) -> tuple[sparse.csr_array, list[str]]:
        if self.attribute is not None:
            field = graph.values_of(self.attribute)
            return graph.cached(("one hot", self.attribute), field.one_hot)
        paths, origin = [name for name, _ in graph.report.files], graph.nodes.origin
        # Folders may move, so a file goes by its own name unless that is ambiguous.
        short = [PurePath(path).name for path in paths]
        names = [s if short.count(s) == 1 else p for s, p in zip(short, paths, strict=True)]
        known = np.flatnonzero(origin >= 0)
        return indicator(known, origin[known], (len(graph), len(names))), names


@estimator
class _CollectionDependency(Dependency):
    stores: ClassVar[Any] = ("collections_",)

    by: str | None = None
    strength: float | str = "learned"
    _: KW_ONLY
    file: str | None = None

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        Collections(self.by, self.file, X)

    def fit(self, values: Matrix, X: Entities, y: Labels) -> Self:
        self.collections_ = Collections(self.by, self.file, X)
        return super().fit(values, X, y)

    @property
    def _needs(self) -> list[Walk]:
        return self.collections_.walks


@register("collection-terms")
@estimator
class CollectionTerms(_CollectionDependency):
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

    stores = ("distributions_", "usual_")
    objectives = ("representation",)

    _: KW_ONLY
    terms: int = 100

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_count("terms", self.terms)

    def _learn(self, values: sparse.csr_array, X: Entities, y: Labels) -> None:
        members = population(X)
        totals = self.collections_.of(members).T @ self.context_.values(members)
        self.distributions_ = normalise_rows(heaviest(totals, self.terms))
        self.usual_ = float(row_sums(values).mean())

    def _related(self, values: sparse.csr_array, X: Entities) -> sparse.csr_array:
        mixed = heaviest(self.collections_.of(X) @ self.distributions_, self.terms)
        return as_heavy_as(mixed, values, self.usual_)


@register("collection-scores")
@estimator
class CollectionScores(_CollectionDependency):
    """(1 − λ)·s(d,c) + λ·q(c), where q comes from the other training entities in d's collections.

    With the `source` "prior", q is the share of them that are in c. With "quality" it is the F1 of
    c among them, when each is assigned its best class by out-of-fold score or, in a multi-label
    task, all within half of that score. `by` and `file` are as for `CollectionTerms`.

    >>> from hetnet.classify import ContentClassifier
    >>> from hetnet.graph import GraphBuilder
    >>> builder = GraphBuilder()
    >>> for book, shelf in ["1x", "2y", "3x"]:
    ...     builder.link(builder.entity(book, "book"), "shelf", builder.entity(shelf))
    >>> task = builder.build().task(labels={"1": "art", "2": "law"})
    >>> model = ContentClassifier(augment=[CollectionScores("shelf", 0.3)])
    >>> model.fit(task.X, task.y).class_scores(task.unlabelled).tolist()
    [[0.3, 0.0]]
    """

    stores = ("means_",)
    objectives = ("score",)

    _: KW_ONLY
    source: str = "prior"

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_choice("source", self.source, ("prior", "quality"))

    def _learn(self, values: ScoreTable, X: Entities, y: Labels) -> None:
        tallied = y.matrix
        if self.source == "quality":
            assigned = stored(mapped(partial(_likeliest, y.multilabel), values)).astype(float)
            tallied = sparse.hstack([2 * assigned * y.matrix, assigned + y.matrix], format="csr")
        self.means_ = GroupMeans(X, self.collections_.of(X), tallied)

    def _related(self, values: np.ndarray, X: Entities) -> np.ndarray:
        means = self.means_.of(X, self.collections_.of(X))
        return means if self.source == "prior" else divide(*np.hsplit(means, 2))


def _likeliest(several: bool, scores: np.ndarray) -> np.ndarray:
    near_best = 2 * scores >= scores.max(axis=1, keepdims=True)
    return (near_best if several else top_mask(scores, 1)) & (scores > 0)
