"""Active learning: which entities to label next, so that the model learns most."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from hetnet.classify import Classifier
from hetnet.core.matrices import chunk_cells, divide, top_mask
from hetnet.core.notices import track
from hetnet.core.settings import check_choice, check_count
from hetnet.evaluate.held_out import inner_folds
from hetnet.formats.loading import as_entities
from hetnet.formats.votes import EXCLUDE, INCLUDE
from hetnet.graph import Entities, align
from hetnet.review.profiles import embedded
from hetnet.review.screening.content import Content
from hetnet.review.screening.ranking import Ranking
from hetnet.review.screening.tally import decision_in

STRATEGIES = ("uncertainty", "relevance", "error-reduction", "committee")
# A batch is drawn from a sample of a large pool.
_MOST_ROWS = 10_000
# How many times more candidates than places there are, before variety decides.
_SHORTLIST = 15
_COMMITTEE = 3


def cold_start(pool: Entities | list[str], size: int, seed: int = 0) -> np.ndarray:
    """The positions of entities to label when none is: the most typical one of each cluster.

    >>> sorted(cold_start(["red cats", "red cats", "blue dogs"], 2).tolist())
    [0, 2]
    """
    check_count("the size of the batch", size)
    pool = as_entities(pool)
    rows = _sample(len(pool), max(size, _MOST_ROWS), seed)
    if len(rows) <= size:
        return rows
    return rows[_varied(embedded(pool[rows], seed), np.ones(len(rows)), size, seed)]


def next_batch(
    model: Classifier,
    pool: Entities | list[str],
    size: int,
    strategy: str = "uncertainty",
    seed: int = 0,
) -> np.ndarray:
    """The positions in `pool` of entities that are worth labelling and unlike each other.

    - uncertainty: the best scores are closest to a toss-up.
    - relevance: the likeliest members of each class, small classes first. With the classes 1 and
      0, or include and exclude, those that `Screening` would offer next.
    - error-reduction: their labels are expected to remove most error from the rest of the pool.
    - committee: models trained on parts of the labels disagree most.
    """
    check_count("the size of the batch", size)
    check_choice("strategy", strategy, STRATEGIES)
    pool = align(as_entities(pool, model.training_), model.training_)
    if strategy == "relevance" and (order := _screening_order(model, pool, seed)) is not None:
        return order[:size]
    most = min(_MOST_ROWS, 5 * chunk_cells() // len(model.classes_))
    rows = _sample(len(pool), max(size * _SHORTLIST, most), seed)
    if len(rows) <= size:
        return rows
    if len(model.classes_) < 2 or len(model.training_) < 2:
        return cold_start(pool, size, seed)
    X = pool[rows]
    known = model.training_.index[_sample(len(model.training_), _MOST_ROWS, seed)]
    points, labelled = np.split(embedded(X.select(np.r_[X.index, known]), seed), [len(X)])
    if strategy == "committee":
        worth = _disagreement(model, X)
    elif strategy == "relevance":
        worth = _relevance(model.predict_proba(X), model.labels_.sizes[: len(model.classes_)])
    else:
        worth = _uncertainty(model.predict_proba(X), model.labels_.multilabel)
    if strategy == "error-reduction":
        return rows[_most_informative(points, labelled, worth, size)]
    short = np.argsort(-worth, kind="stable")[: size * _SHORTLIST]
    return rows[short[_varied(points[short], worth[short], size, seed)]]


def _uncertainty(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    ordered = np.sort(scores, axis=1)
    if not multilabel:
        return 1 - (ordered[:, -1] - ordered[:, -2])
    # A weak best score is the sign of a class that the model has not met.
    return 1 - ordered[:, -1] + np.minimum(ordered[:, :-1], 1 - ordered[:, :-1]).max(axis=1)


def _relevance(scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Classes take turns, the smallest first, each naming its likeliest member."""
    places = np.argsort(np.argsort(-scores, axis=0, kind="stable"), axis=0)
    return 1 / (1 + (places + divide(sizes, sizes.max() + 1)).min(axis=1))


def _screening_order(model: Classifier, pool: Entities, seed: int) -> np.ndarray | None:
    """None unless the task is to include or exclude records with text."""
    labels, rows = model.labels_, model.training_.rows_by_entity(pool.graph)
    decisions = [decision_in(str(label)) for label in labels.classes]
    if labels.multilabel or set(decisions) != {INCLUDE, EXCLUDE}:
        return None
    known = np.flatnonzero(rows >= 0)
    content = Content.among(pool.select(np.r_[pool.index, known]))
    if not content.titles + content.abstracts:
        return None
    included = (np.array(decisions) == INCLUDE)[labels.codes[rows[known]]]
    return Ranking(content, seed).order(len(pool) + np.arange(len(known)), included)


def _disagreement(model: Classifier, X: Entities) -> np.ndarray:
    """The variance of the members' scores, and above all of their votes for the best class."""
    labels, scores = model.labels_, []
    for train, _ in track(
        inner_folds(labels, model.random_state, _COMMITTEE), "Training a committee"
    ):
        if labels[train].matrix.nnz:
            member = clone(model).fit(model.training_[train], labels[train])
            scores.append(member.predict_proba(X).astype(np.float32))
    votes = [top_mask(found, 1) for found in scores]
    return np.var(scores, axis=0).sum(axis=1) + np.var(votes, axis=0).sum(axis=1)


def _most_informative(
    points: np.ndarray, labelled: np.ndarray, risk: np.ndarray, size: int
) -> np.ndarray:
    """Greedily, by the expected fall in squared error over the pool under a linear model.

    Training again for every candidate and label would take days. In Bayesian linear regression
    on the points, a label moves every other score by a known share of its own surprise.
    """
    covariance = np.linalg.inv(np.eye(points.shape[1]) + labelled.T @ labelled)
    at_stake, leverage = (points.T * risk) @ points, points @ covariance
    chosen: list[int] = []
    for _ in range(size):
        variance = 1 + (leverage * points).sum(axis=1)
        gain = risk * ((leverage @ at_stake) * leverage).sum(axis=1) / variance
        gain[chosen] = -np.inf
        chosen.append(best := int(gain.argmax()))
        leverage = leverage - np.outer(leverage @ points[best], leverage[best]) / variance[best]
    return np.array(chosen)


def _varied(points: np.ndarray, worth: np.ndarray, size: int, seed: int) -> np.ndarray:
    """For each of `size` clusters, weighted by worth, the point nearest to its centre."""
    with warnings.catch_warnings():
        # Duplicates can leave fewer clusters than places; the next nearest points fill those.
        warnings.simplefilter("ignore", ConvergenceWarning)
        clusters = KMeans(size, max_iter=20, random_state=seed)
        distances = clusters.fit_transform(points, sample_weight=worth + 1e-6)
    chosen: list[int] = []
    for cluster in np.argsort(-np.bincount(clusters.labels_, worth, size), kind="stable"):
        distances[chosen, cluster] = np.inf
        chosen.append(int(distances[:, cluster].argmin()))
    return np.array(chosen)


def _sample(count: int, most: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])
