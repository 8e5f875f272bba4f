"""The likeliest records. Their vectors are made once, so a decision only refits the learner."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from hetnet.core.matrices import Matrix, dense, indicator, unit_rows
from hetnet.core.notices import tracking
from hetnet.features import LinkedEntities, NeighbourMean, Representation, UnitLength, View
from hetnet.graph import Entities, Labels, Path
from hetnet.graph.paths import Step
from hetnet.learners import SVM
from hetnet.review.screening.content import Content

# Each view's part in the similarity of two records, where all their words count 1.
_PAIRS, _TITLE, _KEYWORDS_WORDS = 0.35, 0.15, 0.15
_LINKS = {"keywords": 0.27, "citations": 0.27, "authors": 0.08, "venue": 0.04, "other": 0.08}
# The last few relevant records are like some included one, and unlike most. So the fit is loose,
# and the included weigh this many times all the excluded.
_C, _INCLUDED_WEIGHT = 0.25, 40
# With fewer decisions, all the weights are so slight that a rough fit would drop them.
_ROUGH_FROM = 150


class Ranking:
    """Orders the records of `content` by what has been included and excluded."""

    def __init__(self, content: Content, random_state: Any = 0) -> None:
        X, rng = content.X, check_random_state(random_state)
        self._language, self._seed = X.graph.language, rng.randint(2**31)
        # Files often list their included records first, so ties must not go by position.
        self._ties = rng.permutation(len(X))
        self._views = _text_views(content)
        blocks = [(view.transform(X), share) for view, share in self._views]
        vectors = _joined([*blocks, *_link_blocks(content)])
        self._scale = 1 / np.sqrt(max((vectors.data**2).sum() / len(X), 1e-9))
        self._vectors = vectors * self._scale
        self._typical = np.asarray(self._vectors.mean(axis=0))
        self._of_texts = lru_cache(1)(self._text_vectors)

    def order(
        self, rows: np.ndarray, included: np.ndarray, texts: Sequence[str] = ()
    ) -> np.ndarray:
        """The records other than the decided `rows`, the likeliest first.

        `texts` count as included: a description of the topic, or papers from elsewhere.
        """
        scores = self._scores(rows, included, tuple(texts))
        is_left = np.ones(len(scores), bool)
        is_left[rows] = False
        rest = self._ties[is_left[self._ties]]
        return rest[np.argsort(-scores[rest], kind="stable")]

    def knows(self, text: str) -> bool:
        """Whether a text shares any word with the records."""
        return bool(self._text_vectors((text,)).nnz)

    def _scores(self, rows: np.ndarray, included: np.ndarray, texts: tuple[str, ...]) -> np.ndarray:
        examples = self._vectors[rows]
        if texts:
            examples = sparse.vstack([examples, self._of_texts(texts)], format="csr")
            included = np.r_[included, np.ones(len(texts), bool)]
        if not included.any():
            # Any guess might put the relevant last, and the stopping test would be misled.
            return np.zeros(len(self._ties))
        if included.all():
            # Most records are irrelevant, so the typical one stands in for the excluded.
            return self._vectors @ (examples.mean(axis=0) - self._typical / 2)
        weights = np.where(included, _INCLUDED_WEIGHT / included.sum(), 1 / (~included).sum())
        matrix = sparse.csr_array(included[:, None], dtype=np.float32)
        labels = Labels(matrix, np.array(["included"]), True, weights / weights.mean())
        learner = SVM(_C, rough=len(included) > _ROUGH_FROM, random_state=self._seed)
        # A progress bar would flash after every decision.
        with tracking(lambda steps, *_: steps):
            learner.fit(examples, labels)
        return self._vectors @ dense(learner.weights_)[:, 0].astype(float)

    def _text_vectors(self, texts: tuple[str, ...]) -> sparse.csr_array:
        X = Entities.from_texts(texts, self._language)
        vectors = _joined([(view.transform(X), share) for view, share in self._views])
        vectors.resize((len(texts), self._vectors.shape[1]))
        return vectors * self._scale


def _text_views(content: Content) -> list[tuple[View, float]]:
    X, fields = content.X, content.titles + content.abstracts
    # Among few records, a word of the topic may be in only one.
    text = partial(Representation, "smooth-ltc", min_df=2 if len(X) > 200 else 1)
    # Stop words stay: "we", "were" and "versus" tell a trial from a review.
    both = text(fields=fields, content=["word pairs"], stop=False, lead=2).fit(X)
    # Pairs outnumber words, and would drown them in one vector.
    pairs = np.array([" " in word for word in both.words_], bool)
    views: list[tuple[View, float]] = [
        (UnitLength(both, np.flatnonzero(~pairs)).fit(X), 1.0),
        (UnitLength(both, np.flatnonzero(pairs)).fit(X), _PAIRS),
    ]
    if content.titles and content.abstracts:
        views.append((text(fields=content.titles, content=["words"]).fit(X), _TITLE))
    return views


def _link_blocks(content: Content) -> Iterator[tuple[Matrix, float]]:
    X = content.X
    for name, role in content.links.items():
        yield _linked(X, name), _LINKS[role]
        if role == "keywords" and (relation := X.graph.relations.get(name)):
            # Databases word one heading in several ways.
            words = Representation("smooth-ltc", content=["words"])
            words.fit(X.select(np.unique(relation.targets)))
            path = Path.of(Step(relation.iri, name))
            yield NeighbourMean(path, words).fit_transform(X), _KEYWORDS_WORDS


def _linked(X: Entities, name: str) -> Matrix:
    """Which authors, keywords or the like each record has."""
    if (relation := X.graph.relations.get(name)) is None:
        return Representation("smooth-ltc", fields=[name]).fit_transform(X)
    step = Step(relation.iri, name)
    if not np.isin(relation.targets, X.index).any():
        return LinkedEntities(Path.of(step)).fit_transform(X)
    # A record is one of its own ends, so that it is like those that it cites or is cited by.
    rows = LinkedEntities(Path((((step, ~step),),))).fit_transform(X)
    own = indicator(np.arange(len(X)), X.index, rows.shape)
    return unit_rows(rows + sparse.diags_array(rows.max(axis=1).toarray().ravel()) @ own)


def _joined(blocks: list[tuple[Matrix, float]]) -> sparse.csr_array:
    parts = [sparse.csr_array(rows, dtype=float) * np.sqrt(share) for rows, share in blocks]
    return sparse.hstack(parts, format="csr")
