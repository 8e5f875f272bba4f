"""Rankings: entities like some examples, for a query or for a class; classes for an entity."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hetnet.classify.base import Classifier
from hetnet.core.errors import InputError
from hetnet.core.matrices import indicator, normalise_rows, row_chunks, row_sums, unit_rows
from hetnet.core.settings import check_choice, check_count, check_number
from hetnet.features import Representation
from hetnet.features.weighting import Weighting, document_frequency
from hetnet.formats.loading import as_entities
from hetnet.graph import Entities
from hetnet.learners.retrieval import likelihood_gains

_SEARCH_METHODS = ("tf-idf", "language-model")


class Ranked(NamedTuple):
    """An entity or a class, with its score."""

    id: str
    name: str
    score: float


def more_like(
    X: Any, examples: Entities | Iterable[str], *, top: int | None = None, links: float = 0.3
) -> list[Ranked]:
    """The other entities of `X`, by likeness to `examples`: entities of its graph, or their ids.

    Likeness is the cosine with the examples' centroid. The share `links` of it comes from common
    neighbours, rare ones counting most, and the rest from content. What shares nothing is left out.

    >>> [found.name for found in more_like(["red wine", "green tea", "red grape wine"], ["0"])]
    ['red grape wine']
    """
    X = as_entities(X)
    check_number("links", links, 0, 1)
    if isinstance(examples, Entities):
        if examples.graph.whole is not X.graph.whole:
            raise InputError("the examples are of another graph", cure="Load all files together.")
        given = examples.index
    else:
        ids, among = [examples] if isinstance(examples, str) else examples, np.sort(X.index)
        given = np.array([X.graph.naming.find(str(entity), among) for entity in ids], np.int32)
    if not len(given):
        raise InputError("there are no examples", cure="Name at least one entity.")
    X = X.select(np.union1d(X.index, given))
    is_example, scores, total = np.isin(X.index, given), np.zeros(len(X)), 0.0
    for weight, vectors in ((1 - links, Representation().fit_transform(X)), (links, _links(X))):
        centroid = vectors[is_example].sum(axis=0)
        if length := np.linalg.norm(centroid):
            scores, total = scores + weight * (vectors @ centroid) / length, total + weight
    if not total:
        cure = "Choose examples with more to them."
        raise InputError("the examples have no content or links to go by", cure=cure)
    return _ranked(X, scores * ~is_example / total, top)


def search(X: Any, query: str, *, top: int | None = None, method: str = "tf-idf") -> list[Ranked]:
    """The entities that have a word of the query, the best first.

    "tf-idf" is the cosine of ltc vectors. "language-model" is the mean gain in log-likelihood of
    the query's words, with half of each entity's model from the collection (Jelinek-Mercer).

    >>> [found.name for found in search(["red wine", "green tea", "tea"], "teas")]
    ['tea', 'green tea']
    """
    X = as_entities(X)
    check_choice("search method", method, _SEARCH_METHODS)
    if not query.strip():
        raise InputError("the query is empty", cure="Give some words.")
    representation = Representation("count", normalise=False)
    counts = representation.fit_transform(X)
    wanted = representation.transform([query])
    if method == "language-model":
        gains = likelihood_gains(counts, counts.sum(axis=0), 0.5)
        return _ranked(X, row_sums(gains @ normalise_rows(wanted).T), top)
    return _ranked(X, row_sums(_ltc(counts, counts) @ _ltc(wanted, counts).T), top)


def rank_entities(model: Classifier, X: Any, label: Any, *, top: int | None = None) -> list[Ranked]:
    """Entities by their score for one class, which is given by id or name."""
    X = model._aligned(X)
    column, _ = model._column_of(label, X)
    columns = (scores[:, column].copy() for scores in _scores(model, X))
    return _ranked(X, np.concatenate([np.empty(0), *columns]), top, zeros=True)


def rank_classes(model: Classifier, X: Any, *, top: int | None = None) -> list[list[Ranked]]:
    """For each entity, the classes by falling score."""
    if top is not None:
        check_count("top", top)
    X = model._aligned(X)
    classes = [X.classes[label] for label in model.labels_.classes]
    return [
        [
            Ranked(classes[column].id, classes[column].name, float(row[column]))
            for column in np.argsort(-row, kind="stable")[:top]
        ]
        for scores in _scores(model, X)
        for row in scores
    ]


def _scores(model: Classifier, X: Entities) -> Iterator[np.ndarray]:
    parts = row_chunks((len(X), len(model.labels_.classes)))
    return (model.as_probabilities(model.class_scores(X[rows])) for rows in parts)


def _ranked(X: Entities, scores: np.ndarray, top: int | None, zeros: bool = False) -> list[Ranked]:
    if top is not None:
        check_count("top", top)
    order = np.argsort(-scores, kind="stable")
    order = order[zeros | (scores[order] > 0)][:top]
    return list(map(Ranked, X[order].ids, X[order].names, scores[order].tolist()))


def _ltc(counts: sparse.csr_array, collection: sparse.csr_array) -> sparse.csr_array:
    """With one more document in the idf, so that a word which all entities have still matches."""
    weighting = Weighting("ltc", collection)
    idf = weighting.rarity(document_frequency(collection), collection.shape[0] + 1)
    return unit_rows(weighting.apply(counts, idf))


def _links(X: Entities) -> sparse.csr_array:
    """Each entity's neighbours and, so that a direct link counts too, the entity itself."""
    size = len(X.graph)
    linked = sparse.csr_array((len(X), size))
    for relation in X.graph.relations.values():
        linked = linked + relation.matrix[X.index] + relation.matrix.T.tocsr()[X.index]
    has_links = np.flatnonzero(np.diff(linked.indptr))
    linked = (linked + indicator(has_links, X.index[has_links], linked.shape)).sign()
    return _ltc(linked, linked)
