"""Checks for anyone's tests. Each raises an `AssertionError` that names the first broken rule.

A `task` should be small, with text and links. By default it is the bundled sample.
"""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from hetnet import classify as c
from hetnet.augment.base import Augmenter, objectives_of
from hetnet.core.matrices import dense, normalise_rows, row_sums
from hetnet.core.registry import name_of
from hetnet.features.base import View, fitted
from hetnet.features.context import Context, Objective, check_augmenters, fitted_copy
from hetnet.features.representation import plain_space
from hetnet.formats import load
from hetnet.graph import Entities, Labels, Task
from hetnet.learners.scikit import as_learner
from hetnet.models import load_model, save_model

__all__ = ["check_augmenter", "check_classifier", "check_learner", "check_view"]

# Trains a part. It gives the function from entities to values, and any width that those must have.
_Train = Callable[[Entities, Labels], tuple[Callable[[Entities], Any], int | None]]
_SAMPLE = "data/synthetic-library.ttl"
_RELABELLED = 8


def check_view(view: Any, task: Task | None = None) -> None:
    """Check a `View`, alone and as a source of the default."""
    check = _Check(view, View, task)
    check.values(train := lambda X, y: (fitted(clone(view), X, y).transform, None))
    check.own_label(train)
    check.in_default(sources=["auto", view])


def check_learner(learner: Any, task: Task | None = None, view: Any = None) -> None:
    """Check a `Learner` on the vectors of `view`, by default of its own `representation()`."""
    check = _Check(learner, c.Learner, task)
    view = view or learner.representation()

    def train(X: Entities, y: Labels) -> Any:
        rows, model = fitted(clone(view), X, y).transform, as_learner(learner)
        model.fit(sparse.csr_array(rows(X), dtype=float), y)
        return lambda X: model.scores(sparse.csr_array(rows(X), dtype=float)), y.shape[1]

    check.values(train)
    check.in_default(sources=["auto", c.EvidenceSource(view, learner)])


def check_classifier(classifier: Any, task: Task | None = None) -> None:
    """Check a `Classifier`, alone and as a source of the default."""
    check = _Check(classifier, c.Classifier, task)
    shared = {"augment", "decide", "random_state"} <= classifier.get_params().keys()
    check.require(shared, "take the settings augment=(), decide=None and random_state=0")

    def train(X: Entities, y: Labels) -> Any:
        model = clone(classifier).fit(X, y)
        return model._scores, model.labels_.shape[1]

    check.values(train)
    check.in_default(sources=["auto", classifier])


def check_augmenter(augmenter: Any, task: Task | None = None) -> None:
    """Check an `Augmenter` on each of its objectives, and in each kind of classifier.

    >>> from hetnet.augment import TermBoost
    >>> check_augmenter(TermBoost())
    """
    check = _Check(augmenter, Augmenter, task)

    def train(objective: Objective, X: Entities, y: Labels) -> Any:
        check_augmenters([augmenter], X, y)
        context = plain_space(X) if objective == "representation" else _RandomScores(y)
        model = fitted_copy(augmenter, context, context.values(X), X, y)

        def transform(X: Entities) -> Any:
            values = model.transform(given := context.values(X).copy(), X)
            is_alike = sparse.issparse(values) == sparse.issparse(given)
            check.require(is_alike, "return sparse vectors, and dense scores")
            return values

        return transform, len(context.columns)

    for objective in objectives_of(augmenter):
        check.values(partial(train, objective))
        check.own_label(partial(train, objective))
        on = {"on": objective} if "on" in augmenter.get_params(deep=False) else {}
        augment = [clone(augmenter).set_params(**on)]
        members = {"content": c.ContentClassifier(c.KNN()), "links": c.RelationalClassifier()}
        for model in (*members.values(), c.HybridClassifier(members, "equal")):
            check.trained(clone(model).set_params(augment=augment), check.y)
        check.in_default(augment=augment)


class _Check:
    def __init__(self, part: Any, base: type, task: Task | None) -> None:
        task = task or load(str(files("hetnet") / _SAMPLE)).task("paper", label="subject")
        self.X, self.y, self.new = task.X, task.labels, task.unlabelled
        self.name = getattr(part, "__name__", type(part).__name__)
        self.require(isinstance(part, base), f"be an instance of a subclass of {base.__name__}")
        self.require(name_of(type(part)), 'have a name, from @hetnet.register("name")')
        with self.rule("only store its settings in __init__, unchanged and by their names"):
            settings = clone(part).get_params(deep=False)
        self.require(_is_plain(settings), "take only settings that TOML can describe")

    def require(self, holds: Any, rule: str) -> None:
        if not holds:
            raise AssertionError(f"{self.name} must {rule}")

    @contextmanager
    def rule(self, rule: str) -> Iterator[None]:
        """An exception inside breaks this rule, unless it names another."""
        try:
            yield
        except Exception as error:
            is_named = str(error).startswith(f"{self.name} must ")
            self.require(is_named, f"{rule}, but there was a {type(error).__name__}: {error}")
            raise

    def values(self, train: _Train) -> None:
        first, each = self.y.dense().argmax(axis=1), np.eye(self.y.shape[1])
        for case, truth, multilabel in [
            ("a single label for each entity", each[first], False),
            ("a class that has no member", each[first.clip(1)], False),
            ("several labels for an entity", each[first] + each[np.roll(first, 1)] > 0, True),
        ]:
            with self.rule(f"work with {case}"):
                self._values(train, _relabelled(self.y, truth, multilabel), case)

    def own_label(self, train: _Train) -> None:
        """A new label may shift what is learned for all, but not its own entity's values most."""
        X, y = self.X, self.y
        before, own, usual = train(X, y)[0](X), 0.0, 0.0
        for row in np.random.default_rng(0).permutation(len(X))[:_RELABELLED]:
            changed = y.dense().copy()
            changed[row] = np.roll(changed[row], 1)
            after = train(X, _relabelled(y, changed, y.multilabel))[0](X)
            if after.shape == before.shape:
                shifts = row_sums(abs(after - before))
                own, usual = own + shifts[row], usual + shifts.mean()
        rule = "not show a training entity its own label: leave it out of what is counted for it"
        self.require(own <= 2 * usual + 1e-6, rule)

    def trained(self, model: Any, labels: Labels) -> Any:
        with self.rule(f"work in {type(model).__name__}, also on texts with no links or words"):
            model.fit(self.X, labels)
            scores = [model.class_scores(X) for X in (self.new, ["words without any link", ""])]
        rule = "give finite scores, also to a text with no links or no words"
        self.require(np.isfinite(np.vstack(scores)).all(), rule)
        return model

    def in_default(self, **settings: Any) -> None:
        X, model = self.X, c.AutoClassifier(max_work=0, **settings)
        y = self.y[np.random.default_rng(0).permutation(len(X))]
        best = self.trained(model, y).held_out_scores()[:, : y.shape[1]].argmax(axis=1)
        hits = y.dense()[np.arange(len(y)), best].mean()
        rule = f"score at chance on shuffled labels, not {hits:.0%}: keep held-out labels from it"
        self.require(hits < y.prior.max() + 1.5 / np.sqrt(len(y)), rule)
        before = _all_scores(self.trained(model, self.y), X)
        rule = "score alike once saved and loaded: keep arrays, lists and dictionaries"
        with self.rule(rule), tempfile.TemporaryDirectory() as folder:
            save_model(model, path := Path(folder, "model.hetnet"))
            self.require(_same(before, _all_scores(load_model(path), X)), rule)

    def _values(self, train: _Train, labels: Labels, case: str) -> None:
        X = self.X.select(np.r_[self.X.index, self.new.index])
        (read, width), (twin, _) = (train(self.X, labels) for _ in range(2))
        shape: Any = getattr(values := read(X), "shape", ())
        rule = f"return the shape ({len(X)}, {width or 'any width'}), not {shape}, with {case}"
        self.require(len(shape) == 2 and shape == (len(X), width or shape[1]), rule)
        values = dense(values)
        self.require(np.isfinite(values).all(), f"return no NaN or infinity with {case}")
        self.require(not width or (values > -1e-9).all(), "return nothing negative")
        self.require(_same(values, twin(X)), "repeat its values: seed whatever is random")
        rule = "treat an entity alike in any batch: take columns and statistics from fit"
        for rows in ([0], [len(X) - 1], np.arange(len(X))[::-3]):
            self.require(_same(values[rows], read(X[rows])), rule)


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | Path | BaseEstimator | None)


def _all_scores(stack: Any, X: Entities) -> np.ndarray:
    """A source without weight leaves no trace in the stack's own scores."""
    return np.hstack([stack.class_scores(X), *(s.read(X, "scores")[0] for s in stack.sources_)])


def _same(values: np.ndarray, others: Any) -> bool:
    return values.shape == others.shape and np.allclose(values, dense(others), atol=1e-5)


def _relabelled(labels: Labels, truth: np.ndarray, multilabel: bool) -> Labels:
    return Labels(sparse.csr_array(truth, dtype=np.float32), labels.classes, multilabel)


@dataclass(frozen=True, eq=False)
class _RandomScores(Context):
    """Scores that owe nothing to any label."""

    labels: Labels
    objective = "score"

    @property
    def columns(self) -> list[str]:
        return self.labels.classes.astype(str).tolist()

    def values(self, X: Entities) -> np.ndarray:
        scores = np.random.default_rng(0).random((len(X.graph), len(self.labels.classes)))
        return normalise_rows(scores[X.index] ** 3)

    def fields(self, X: Entities) -> dict[str, np.ndarray]:
        return {field.name: self.values(X) for field in X.graph.fields_of("text")}
