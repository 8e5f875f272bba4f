"""The labels of linked entities, with guesses for those that have none."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from hetnet.core.blocks import each, kept, times
from hetnet.core.cache import cached, derived
from hetnet.core.matrices import Matrix, dense, distinct, divide, row_chunks, side_by_side, some_of
from hetnet.core.registry import register
from hetnet.core.settings import check_count, checked_list, estimator
from hetnet.evaluate.held_out import inner_folds
from hetnet.features.base import View, fitted
from hetnet.features.hubs import NO_HUBS, hubs_of, steadied
from hetnet.features.labels import shown_classes
from hetnet.features.neighbours import pushed
from hetnet.features.newcomers import narrowed
from hetnet.features.propagation import overruled, placed
from hetnet.graph import Entities, Labels, Path
from hetnet.graph.entities import in_population
from hetnet.graph.growth import is_local_work
from hetnet.graph.paths import nearby, transition
from hetnet.graph.snapshots import check_is_untimed

# Another round is kept if it takes this share off the cross-entropy.
_GAIN = 0.03
# A round's model needs this many labels for each of its weights.
_LABELS_A_WEIGHT = 10
# It is fitted on a sample of that many, or of this many if that is more.
_SAMPLE = 6000


@register("iterative-labels")
@estimator
class IterativeLabels(View):
    """The mean labels at the end of each of some `paths`, with guesses where there are none.

    For single labels, a logistic model on these columns and on the narrow view `own` guesses all
    labels anew, in up to `rounds` rounds while that helps (iterative classification). On a path of
    two steps, the means also come times each column of the narrow view `between`, for the entity
    in the middle. A training entity's columns come from a run that hides the labels of its fold.
    """

    description = "the known and guessed labels of linked entities"
    needs_links = _may_use_labels = True
    stores = (
        "paths_",
        "own_",
        "between_",
        "training_",
        "labels_",
        "models_",
        "hidden_",
        "steadies",
    )
    # Whether hubs keep the size that they have in the training graph.
    steadies = True

    paths: Sequence[str | Path]
    own: Any = None
    between: Any = None
    _: KW_ONLY
    rounds: int = 6
    random_state: Any = 0

    def check(self, X: Entities, y: Labels) -> None:
        check_count("rounds", self.rounds, 0)
        for path in checked_list("paths", self.paths):
            Path.parse(path, X.graph)

    def transform(self, X: Entities) -> np.ndarray:
        def replay() -> np.ndarray:
            columns = self._columns(X, self._beliefs(X, None, slice(None)), None)
            for model in self.models_:
                odds = self._odds(X, model, columns)
                columns = self._columns(X, self._beliefs(X, odds, slice(None)), odds)
            rows = self.training_.rows_by_entity(X.graph)
            return kept(each(overruled, columns, rows, self.hidden_))

        # With guesses, a new entity changes its neighbours' guesses, and those change its own.
        if not self.models_ and is_local_work(X.graph, X.index):
            rows = self.training_.rows_by_entity(X.graph)[X.index]
            return overruled(self._known_around(X), rows, self.hidden_)
        return cached(self, X.graph, replay)[X.index]

    def adapt(self, X: Entities) -> None:
        self.steadies = False
        self._learn(X, self.labels_)

    def column_count(self, X: Entities) -> int:
        return self.hidden_.shape[1]

    def get_feature_names_out(self) -> list[str]:
        classes = [
            self.training_.classes[c].name
            for c in self.labels_.classes[shown_classes(self.labels_)]
        ]
        values, names = [*(f"the label {name}" for name in classes), "known labels"], []
        for path in self.paths_:
            names += [f"{value} along {path}" for value in values]
            for column in range(
                self.between_.column_count(self.training_) if self._crosses(path) else 0
            ):
                name = self.between_.column_name(column)[0]
                names += [f"{value} along {path}, by the {name} between" for value in values]
        return names + [f"an earlier guess of {name}" for name in classes if self.models_]

    def _fit(self, X: Entities, y: Labels) -> None:
        check_is_untimed(X, self)
        self.paths_ = [Path.parse(path, X.graph) for path in self.paths]
        self.own_, self.between_ = (v and fitted(v, X, y) for v in (self.own, self.between))
        self.training_, self.labels_ = X, y
        self._learn(X, y)

    def _learn(self, X: Entities, y: Labels) -> None:
        self.models_ = list[np.ndarray]()
        folds = inner_folds(y, self.random_state) or [(X.index[:0], np.arange(len(X)))]

        def hidden(runs: list[Any]) -> np.ndarray:
            parts = [columns[X.index[test]] for columns, (_, test) in zip(runs, folds, strict=True)]
            return np.vstack(parts)[np.argsort(np.concatenate([test for _, test in folds]))]

        runs = [self._columns(X, self._beliefs(X, None, train), None) for train, _ in folds]
        self.hidden_ = hidden(runs)
        model, loss = self._model(X, self.hidden_)
        while model is not None and len(self.models_) < self.rounds:
            for number, (train, _) in enumerate(folds):
                odds = self._odds(X, model, runs[number])
                runs[number] = self._columns(X, self._beliefs(X, odds, train), odds)
            following, lower = self._model(X, columns := hidden(runs))
            if lower > (1 - _GAIN) * loss:
                break
            self.models_.append(model)
            self.hidden_, model, loss = columns, following, lower

    def _model(self, X: Entities, columns: np.ndarray) -> tuple[np.ndarray | None, float]:
        """The weights of the own view, of the columns and of a constant; and their loss."""
        labels = self.labels_
        if (
            labels.multilabel
            or not self.rounds
            or len(labels.classes) < 2
            or not labels.sizes.all()
        ):
            return None, np.inf
        width = columns.shape[1] + (self.own_.column_count(self.training_) if self.own_ else 0)
        # With a rare class, a model learns its members by heart, and its guesses give them away.
        rarity = max(1, len(labels) / (3 * (len(labels) - labels.sizes.max())))
        if len(labels) < (needed := int(_LABELS_A_WEIGHT * width * (labels.shape[1] - 1) * rarity)):
            return None, np.inf
        by_class = labels.matrix.tocsc()
        one_each = by_class.indices[by_class.indptr[:-1]]
        sample = distinct(some_of(np.arange(len(labels)), max(needed, _SAMPLE)), one_each)
        own = [dense(self.own_.rows_of(X[sample]))] if self.own_ else []
        rows, labels = np.hstack([*own, columns[sample]], dtype=float), labels[sample]
        mean, scale = rows.mean(axis=0), divide(1, rows.std(axis=0).round(6))
        rows = (rows - mean) * scale
        model = LogisticRegression(solver="newton-cholesky", tol=1e-3)
        chances = model.fit(rows, labels.codes, labels.weights).predict_proba(rows)
        weights = np.c_[model.coef_ * scale, model.intercept_ - model.coef_ * scale @ mean].T
        weights = np.c_[0 * weights, weights] if weights.shape[1] == 1 else weights
        loss = -np.log(chances[np.arange(len(rows)), labels.codes] + 1e-12).mean()
        return (weights - weights.mean(axis=1, keepdims=True)).astype(np.float32), loss

    def _odds(self, X: Entities, model: np.ndarray, columns: np.ndarray) -> np.ndarray:
        own = self.own_.transform_all(X) if self.own_ else columns[:, :0]
        return kept(each(_linear, model.astype(float), own, columns))

    def _beliefs(self, X: Entities, odds: np.ndarray | None, known: Any) -> np.ndarray:
        """For each entity: its labels or their chances less the prior, and how sure those are."""
        truth, prior = self.labels_[known].matrix.toarray(), self.labels_.prior
        given = np.c_[(truth - prior)[:, shown_classes(self.labels_)], np.ones(len(truth))]
        beliefs = placed(given, self.training_[known], X.graph)
        if odds is None:
            return beliefs
        members = cached(self, X.graph, lambda: kept(in_population(self.training_, X)), "members")
        return each(_guessed, beliefs, odds, members, prior, shown_classes(self.labels_))

    def _columns(self, X: Entities, beliefs: np.ndarray, odds: np.ndarray | None) -> np.ndarray:
        """Of all entities in the graph."""
        parts, beliefs = [], kept(beliefs)
        for path in self.paths_:
            parts.append(pushed(path, X.graph, beliefs, self._hubs if self.steadies else NO_HUBS))
            if self._crosses(path):
                first, second = (transition(X.graph, hop) for hop in path.alternatives[0])
                middle = self.between_.transform_all(X)
                parts.append(times(first, each(_crossed, middle, times(second, beliefs))))
        parts += [] if odds is None else [odds[:, shown_classes(self.labels_)]]
        return each(side_by_side, *parts)

    def _known_around(self, X: Entities) -> np.ndarray:
        """The `_columns` of a few entities alone, before any guess."""
        graph, beliefs, parts = X.graph, self._beliefs(X, None, slice(None)), []
        steady = partial(steadied, hubs=self._hubs if self.steadies else NO_HUBS)
        for path in self.paths_:
            parts.append(
                sum(nearby(graph, hops, X.index, steady) @ beliefs for hops in path.alternatives)
            )
            if self._crosses(path):
                near, far = path.alternatives[0]
                first, passed = narrowed(nearby(graph, (near,), X.index), X)
                beyond = nearby(graph, (far,), passed.index) @ beliefs
                parts.append(first @ _crossed(self.between_.rows_of_any(passed), beyond))
        return side_by_side(*parts)

    def _crosses(self, path: Path) -> bool:
        return bool(self.between_) and list(map(len, path.alternatives)) == [2]

    @derived
    def _hubs(self) -> np.ndarray:
        return hubs_of(self.training_)


def _linear(model: np.ndarray, *parts: Matrix) -> np.ndarray:
    """In double precision, so that an entity gets the same in any block."""
    found = np.empty((parts[0].shape[0], model.shape[1]), np.float32)
    for rows in row_chunks((len(found), len(model))):
        found[rows] = side_by_side(*(part[rows] for part in parts)) @ model[:-1] + model[-1]
    return found


def _guessed(
    beliefs: np.ndarray, odds: np.ndarray, is_member: np.ndarray, prior: np.ndarray, shown: slice
) -> np.ndarray:
    """The beliefs, changed in place, with guesses for the members that have no label."""
    chances = softmax(odds[rows := np.flatnonzero(is_member & (beliefs[:, -1] == 0))], axis=1)
    sure = 1 - (1 - (chances**2).sum(axis=1)) / (1 - prior @ prior)
    beliefs[rows] = np.c_[(chances - prior)[:, shown], sure]
    return beliefs


def _crossed(middle: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    return (dense(middle)[:, :, None] * beliefs[:, None]).reshape(len(beliefs), -1)
