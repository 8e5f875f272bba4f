"""The contract of an augmenter, as a check for anyone's tests."""

import tempfile
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from hetnet.augment.base import objectives_of
from hetnet.classify import KNN, ContentClassifier, HybridClassifier, RelationalClassifier
from hetnet.core.matrices import Matrix, dense, normalise_rows, row_sums
from hetnet.core.registry import name_of
from hetnet.features.context import Context, Objective, check_augmenters, fitted_copy
from hetnet.features.representation import plain_space
from hetnet.formats import load
from hetnet.graph import Entities, Labels, Task
from hetnet.models import load_model, save_model

__all__ = ["check_augmenter"]

_RELABELLED = 8


def check_augmenter(augmenter: Any, task: Task | None = None) -> None:
    """Raise an `AssertionError` that names the first rule which an augmenter breaks.

    The task should be small, with text and links. By default it is the bundled sample: papers
    with a `title` and the relations `author`, `venue` and `cites`.

    >>> from hetnet.augment import TermBoost
    >>> check_augmenter(TermBoost())
    """
    if task is None:
        sample = files("hetnet") / "data" / "synthetic-library.ttl"
        task = load(str(sample)).task("paper", label="subject")
    labels = Labels.of(task.y, task.X.classes.ids)
    _check_settings(augmenter)
    check_augmenters([augmenter], task.X, labels)
    for objective in objectives_of(augmenter):
        context = _context(objective, task.X, labels)
        _check_values(augmenter, context, task, labels)
        _check_own_label(augmenter, context, task.X, labels)
        if "on" in augmenter.get_params(deep=False):
            _check_models(clone(augmenter).set_params(on=objective), task)
    if "on" not in augmenter.get_params(deep=False):
        _check_models(augmenter, task)


def _require(holds: Any, augmenter: Any, rule: str) -> None:
    if not holds:
        raise AssertionError(f"{type(augmenter).__name__} must {rule}")


def _check_settings(augmenter: Any) -> None:
    _require(name_of(type(augmenter)), augmenter, 'have a name, from @hetnet.register("name")')
    _require(isinstance(augmenter, BaseEstimator), augmenter, "derive from an augmenter class")
    try:
        settings = clone(augmenter).get_params(deep=False)
    except (AttributeError, RuntimeError):
        settings = None
    _require(settings is not None, augmenter, "only store its settings in __init__, by their names")
    _require(_is_plain(settings), augmenter, "take only settings that TOML can describe")


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | BaseEstimator | None)


def _check_values(augmenter: Any, context: Context, task: Task, labels: Labels) -> None:
    X = task.X.select(np.r_[task.X.index, task.unlabelled.index])
    given, training = context.values(X), context.values(task.X)
    fitted, twin = (fitted_copy(augmenter, context, training, task.X, labels) for _ in "12")
    values = fitted.transform(given.copy(), X)
    _require(getattr(values, "shape", None) == given.shape, augmenter, "keep the values' shape")
    is_alike = sparse.issparse(values) == sparse.issparse(given)
    _require(is_alike, augmenter, "return sparse vectors, and dense scores")
    values = dense(values)
    _require(np.isfinite(values).all(), augmenter, "return no NaN or infinity")
    _require((values > -1e-9).all(), augmenter, "return nothing negative")
    again = dense(twin.transform(given.copy(), X))
    _require(np.allclose(values, again), augmenter, "give the same values after the same training")
    for rows in ([0], [len(X) - 1], np.arange(len(X))[::-3]):
        alone = dense(fitted.transform(given[rows], X[rows]))
        _require(np.allclose(values[rows], alone), augmenter, "treat an entity alike in any batch")


def _check_own_label(augmenter: Any, context: Context, X: Entities, labels: Labels) -> None:
    """A new label may shift what is learned for all, but not its own entity's values most."""
    given, truth = context.values(X), labels.dense()

    def values(truth: np.ndarray) -> Matrix:
        y = Labels(sparse.csr_array(truth, dtype=float), labels.classes, labels.multilabel)
        return fitted_copy(augmenter, context, given, X, y).transform(given.copy(), X)

    before, own, usual = values(truth), 0.0, 0.0
    for row in np.random.default_rng(0).permutation(len(X))[:_RELABELLED]:
        changed = truth.copy()
        changed[row] = np.roll(truth[row], 1)
        shifts = row_sums(abs(values(changed) - before))
        own, usual = own + shifts[row], usual + shifts.mean()
    _require(own <= 2 * usual + 1e-6, augmenter, "not show a training entity its own label")


def _check_models(augmenter: Any, task: Task) -> None:
    content, links = ContentClassifier(KNN()), RelationalClassifier()
    hybrid = HybridClassifier([("content", content), ("links", links)], "equal")
    for model in (content, links, hybrid):
        fitted = clone(model).set_params(augment=[augmenter]).fit(task.X, task.y)
        for X in (task.unlabelled, ["words without any link", ""]):
            rule = f"give finite scores in a {type(model).__name__}"
            _require(np.isfinite(fitted.class_scores(X)).all(), augmenter, rule)
        if model is content:
            with tempfile.TemporaryDirectory() as folder:
                save_model(fitted, Path(folder, "model.hetnet"))
                loaded = load_model(Path(folder, "model.hetnet"))
            old, new = (m.class_scores(task.unlabelled) for m in (fitted, loaded))
            _require(np.allclose(old, new), augmenter, "give the same scores once saved and loaded")


def _context(objective: Objective, X: Entities, labels: Labels) -> Context:
    if objective == "representation":
        return plain_space(X)
    scores = np.random.default_rng(0).random((len(X.graph), len(labels.classes)))
    return _RandomScores(normalise_rows(scores**3), labels)


@dataclass(frozen=True, eq=False)
class _RandomScores(Context):
    """Scores that owe nothing to any label."""

    scores: np.ndarray
    labels: Labels
    objective = "score"

    @property
    def columns(self) -> list[str]:
        return self.labels.classes.astype(str).tolist()

    def values(self, X: Entities) -> np.ndarray:
        return self.scores[X.index]

    def fields(self, X: Entities) -> dict[str, np.ndarray]:
        return {field.name: self.values(X) for field in X.graph.fields_of("text")}
