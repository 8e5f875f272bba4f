"""Gradient-boosted trees, by LightGBM."""

from dataclasses import KW_ONLY, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import entr, logit
from sklearn.base import clone
from sklearn.utils import check_random_state

from hetnet.core.cache import cache_of, derived
from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.evaluate.held_out import inner_folds
from hetnet.evaluate.score_tables import columns
from hetnet.graph import Labels
from hetnet.learners.base import Attribution, Learner, Scale, learnable
from hetnet.learners.loss import probabilities

# Boosting stops once so many rounds have taken under this share off the loss that it began with.
_PATIENCE, _SLIGHT = 25, 3e-4
_MOST_ROUNDS = 800
_RESIDUE = 1e-14
# Beyond this many labels, one fold is enough to choose the number of rounds.
_MANY = 2000
# Up to so many columns, each tree sees them all, and finely. Among more, many are noise.
_MOST_NARROW = 64
_NARROW = {"feature_fraction": 1.0, "max_bin": 255, "lambda_l2": 1}
_WIDE = {"feature_fraction": 0.4, "max_bin": 63, "lambda_l2": 5}
_SETTINGS = {
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    # Without these, rounding can make LightGBM split off an empty leaf, and stop with an error.
    "min_sum_hessian_in_leaf": 0.1,
    "min_gain_to_split": 1e-6,
    # One thread and one layout give the same trees on any machine.
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}


@register("boosted-trees")
@estimator
class BoostedTrees(Learner):
    """Gradient-boosted trees of up to `leaves` leaves, explained by TreeSHAP.

    Without `rounds`, cross-validation chooses their number. `randomised` draws thresholds by
    chance, which gives a smoother model. It suits up to a few hundred columns.

    >>> rows = np.array([[1.0, 1], [1, 2], [2, 1], [2, 2], [1, 1]] * 20)
    >>> labels = Labels.of(["same", "unlike", "unlike", "same", "same"] * 20)
    >>> BoostedTrees().fit(rows, labels).scores(rows[:4]).argmax(axis=1).tolist()
    [0, 1, 1, 0]
    """

    stores = ("models_", "rounds_", "learned_", "start_", "multilabel_")
    takes_any_matrix = takes_weights = True

    rounds: Any = None
    _: KW_ONLY
    rate: float = 0.06
    leaves: int = 12
    randomised: bool = False
    random_state: Any = 0

    def check(self) -> None:
        if self.rounds is not None:
            check_count("rounds", self.rounds)
        check_number("rate", self.rate, 1e-6, 1)
        check_count("leaves", self.leaves, 2)
        _lightgbm()

    def fit(self, vectors: Matrix, labels: Labels) -> Self:
        self.check()
        cache_of(self).clear()
        self.learned_, self.multilabel_ = learnable(labels), labels.multilabel
        with np.errstate(divide="ignore"):
            self.start_ = (logit if labels.multilabel else np.log)(labels.prior).clip(-30, 30)
        if labels.multilabel:
            targets = [(t, 1) for t in columns(labels.matrix[:, self.learned_])]
        else:
            count = len(self.learned_)
            targets = [(self.learned_.searchsorted(labels.codes), count)] * (count > 1)
        found = [self._boost(vectors, *target, labels) for target in targets if vectors.shape[1]]
        self.models_ = [model.model_to_string() for model in found]
        self.rounds_ = max(
            1, sum(model.current_iteration() for model in found) // max(1, len(found))
        )
        return self

    def settled(self) -> Learner:
        return clone(self).set_params(rounds=self.rounds_)

    def margins(self, vectors: Matrix) -> np.ndarray:
        """What the trees add to the prior's log-odds, times `step`."""
        gains = self._by_class(vectors, raw_score=True)[:, :, 0]
        return (self.step * gains).astype(np.float32)

    def scores(self, vectors: Matrix) -> np.ndarray:
        logits = self.start_ + self.margins(vectors) / self.step
        return probabilities(logits, self.multilabel_) * (self.start_ > -30)

    def attribute(self, vector: Matrix, column: int, scale: Scale, prior: float) -> Attribution:
        if scale == "scores" or not self.models_:
            return super().attribute(vector, column, scale, prior)
        parts = self.step * self._by_class(vector, pred_contrib=True)[0, column]
        return Attribution(parts[:-1], None, float(parts[-1]))

    def _boost(self, vectors: Matrix, target: np.ndarray, count: int, labels: Labels) -> Any:
        lightgbm, wide = _lightgbm(), count > 2
        settings = _SETTINGS | {
            "objective": "multiclass" if wide else "binary",
            "num_class": count if wide else 1,
            "learning_rate": self.rate,
            **(_NARROW if vectors.shape[1] <= _MOST_NARROW else _WIDE),
            "extra_trees": bool(self.randomised),
            "num_leaves": self.leaves,
            "min_data_in_leaf": min(20, 1 + len(labels) // 50),
            "seed": check_random_state(self.random_state).randint(2**31),
        }
        shares = np.bincount(target.astype(int), labels.weights)
        start = np.log(shares if wide else shares[1:] / shares[0])
        data = lightgbm.Dataset(
            _input(vectors),
            target,
            weight=labels.weights,
            init_score=np.repeat(start, len(labels)),
            params=settings,
            free_raw_data=False,
        )
        rounds = self.rounds
        if rounds is None:
            dated = replace(Labels.of(target), times=labels.times)
            folds = inner_folds(dated, self.random_state, 4)
            stop = lightgbm.early_stopping(
                _PATIENCE, verbose=False, min_delta=_SLIGHT * entr(shares / shares.sum()).sum()
            )
            kept = folds[: 1 if len(labels) > _MANY else None]
            losses = lightgbm.cv(settings, data, _MOST_ROUNDS, kept, callbacks=[stop])
            rounds = len(next(iter(losses.values())))
        return lightgbm.train(settings, data, rounds)

    def _by_class(self, vectors: Matrix, **how: bool) -> np.ndarray:
        """Vectors by classes by parts: one, or with `pred_contrib` each column's and a constant."""
        size, width = vectors.shape[0], 1 + vectors.shape[1] * ("pred_contrib" in how)
        table = np.zeros((size, len(self.start_), width))
        if not (self.models_ and size):
            return table
        given = (
            _input(vectors) if width == 1 or isinstance(vectors, np.ndarray) else vectors.toarray()
        )
        found = [model.predict(given, num_threads=1, **how) for model in self._boosters]
        parts = np.hstack([np.reshape(part, (size, -1, width)) for part in found])
        if not self.multilabel_:
            # Of two classes, the trees score the second.
            parts = np.hstack([0 * parts, parts]) if parts.shape[1] == 1 else parts
            parts -= parts.mean(axis=1, keepdims=True)
        table[:, self.learned_] = parts
        return table

    @derived
    def _boosters(self) -> list[Any]:
        return [_lightgbm().Booster(model_str=model) for model in self.models_]


def _input(vectors: Matrix) -> Any:
    if not isinstance(vectors, np.ndarray):
        return csr_matrix(vectors)
    # LightGBM parts zero from all else, also from what rounding leaves of a sum that is zero.
    return vectors * (abs(vectors) > _RESIDUE)


def _lightgbm() -> Any:
    """Imported when first needed, since that is slow and most models have no trees."""
    try:
        import lightgbm
    except OSError as error:
        cure = "Install OpenMP: `brew install libomp` on macOS, or the package libgomp1 on Linux."
        raise InputError("boosted trees need LightGBM, which cannot start", cure=cure) from error
    return lightgbm
