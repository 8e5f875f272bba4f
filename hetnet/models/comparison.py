"""Several models on the same folds, and what that shows."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from hetnet.classify.base import Classifier, as_classifier
from hetnet.core.charts import CHART_SUFFIXES, save_chart
from hetnet.core.errors import InputError
from hetnet.core.files import PathLike, atomic_output, check_suffix
from hetnet.core.frames import Tabular
from hetnet.core.notices import notice, track
from hetnet.core.settings import check_count
from hetnet.evaluate import Outcome, Quality, measure
from hetnet.evaluate.pooling import pooled_outcome, stacked_labels
from hetnet.evaluate.score_tables import stored
from hetnet.evaluate.significance import holm, split_test
from hetnet.evaluate.splits import Split, splits_of
from hetnet.evaluate.sufficiency import check_measurable
from hetnet.formats.loading import as_entities
from hetnet.graph import Entities, Labels, Task, term_counts
from hetnet.graph.labels import check_row_each
from hetnet.models import comparison_output as output
from hetnet.models.config import make_model
from hetnet.results.table import TABLE_SUFFIXES, save_table

# A number of folds (by default 5), "loo" for leave-one-out, a scikit-learn splitter, or pairs of
# training and test rows.
Folds = Any
SUFFIXES = (*TABLE_SUFFIXES, ".md", ".tex", *CHART_SUFFIXES)


@dataclass(frozen=True)
class Trial:
    """One model's quality over all tested entities, and in each fold.

    `p_micro` and `p_macro` are for its difference from the first model of the comparison.
    """

    model: str
    quality: Quality
    fold_micro_f1: list[float]
    fold_macro_f1: list[float]
    seconds: float
    p_micro: float | None = None
    p_macro: float | None = None

    @property
    def micro_f1(self) -> float:
        return self.quality.micro_f1

    @property
    def macro_f1(self) -> float:
        return self.quality.macro_f1

    def to_json(self) -> dict[str, Any]:
        folds = {"fold_micro_f1": self.fold_micro_f1, "fold_macro_f1": self.fold_macro_f1}
        return self._figures() | folds | self.quality.extra

    def _figures(self) -> dict[str, Any]:
        found: dict[str, Any] = {"model": self.model}
        for name in ("micro_f1", "macro_f1"):
            pooled, by_fold = getattr(self, name), getattr(self, f"fold_{name}")
            found[name] = pooled
            found[f"{name}_mean"] = float(np.mean(by_fold or pooled))
            found[f"{name}_std"] = float(np.std(by_fold, ddof=1)) if len(by_fold) > 1 else None
        return found | {"seconds": self.seconds, "p_micro": self.p_micro, "p_macro": self.p_macro}


@dataclass(frozen=True, repr=False)
class Comparison(Tabular):
    """A `Trial` for each model, by name or position. It prints as a table."""

    trials: list[Trial]
    method: str
    # How many tests were of an entity that an earlier split had tested.
    repeats: int = 0
    # The name of the test that gave the p-values.
    test: str | None = None

    @property
    def entities(self) -> int:
        return self[0].quality.entities - self.repeats

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __getitem__(self, model: str | int) -> Trial:
        return self.trials[model] if isinstance(model, int) else {t.model: t for t in self}[model]

    def to_json(self) -> dict[str, Any]:
        models = [trial.to_json() for trial in self]
        about = {"method": self.method, "test": self.test, "entities": self.entities}
        return about | {"models": models}

    def rows(self) -> list[dict[str, Any]]:
        """A row for each model: F1 pooled, its mean and deviation over the splits, and p-values."""
        extra = dict.fromkeys(name for trial in self for name in trial.quality.extra)
        return [trial._figures() | extra | trial.quality.extra for trial in self]

    def to_markdown(self) -> str:
        return output.as_markdown(self)

    def to_latex(self) -> str:
        """A table with its caption, for the package booktabs."""
        return output.as_latex(self)

    def save(self, path: PathLike) -> None:
        """Write a table, such as .csv, .md or .tex, or a plot as .svg, .pdf or .png."""
        check_suffix(path, SUFFIXES, "a comparison")
        if (suffix := Path(path).suffix.lower()) in CHART_SUFFIXES:
            save_chart(partial(output.draw, self), path)
        elif suffix in TABLE_SUFFIXES:
            save_table(self.rows(), path)
        else:
            with atomic_output(path) as stream:
                stream.write((self.to_latex() if suffix == ".tex" else self.to_markdown()).encode())

    def _caption(self) -> str:
        return output.caption(self)

    def __repr__(self) -> str:
        return output.as_text(self)


def compare(
    models: Mapping[str, Any] | Sequence[Any],
    X: Any,
    y: Any = None,
    *,
    folds: Folds = None,
    repeats: int = 1,
    seed: int = 0,
    top: int | None = None,
    min_score: float | None = None,
) -> Comparison:
    """Train and test every model on the same folds, and test each against the first.

    Models are classifiers, names or files. `X` may be a task; its test set is used unless
    `folds` is given. Each of the `repeats` gives the models another seed, and draws a number of
    folds anew. `top` and `min_score` replace the learned thresholds.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> found = compare(["svm", "knn"], texts, labels, folds=3)["knn"]
    >>> found.micro_f1, found.p_micro
    (1.0, 1.0)
    """
    check_count("repeats", repeats, 1)
    named, (parts, method) = _named(models, seed), _folds_of(X, y, folds, seed, repeats)
    limits = {"top": top, "min_score": min_score}
    first = parts[0]
    check_measurable(
        stacked_labels([first.labels, first.test_labels], [*first.test_labels.classes])
    )
    for model in named.values():
        model._check(first.X, first.labels)
    # Term counts are cached with the graph; made now, they add to no model's time.
    term_counts(first.X.graph)
    runs, seconds = {}, {}
    for name, model in named.items():
        start = time.perf_counter()
        runs[name] = _outcomes(model, parts, limits, name)
        seconds[name] = time.perf_counter() - start
    classes = _classes([outcome for run in runs.values() for outcome in run])
    # All models are measured against the given labels, even one that adds their ancestors.
    truth = stacked_labels([part.test_labels for part in parts], classes)
    ends = np.cumsum([len(part.test) for part in parts])[:-1]
    # Leave-one-out has no figures by fold.
    fold_rows = np.split(np.arange(len(truth)), ends) if len(parts) < len(truth) else []
    trials, decisions = [], []
    for name, run in runs.items():
        pooled = replace(pooled_outcome(run, classes), truth=truth)
        decisions.append(stored(pooled.assigned))
        by_fold = [measure(truth[rows], decisions[-1][rows]) for rows in fold_rows]
        micro, macro = [q.micro_f1 for q in by_fold], [q.macro_f1 for q in by_fold]
        trials.append(Trial(name, pooled.quality(), micro, macro, seconds[name]))
    splits = [part.split for part in parts]
    tests = [split_test(truth, decisions[0], other, splits, seed) for other in decisions[1:]]
    corrected = zip(*(holm([p[m] for p, _ in tests]) for m in ("micro", "macro")), strict=True)
    for row, (p_micro, p_macro) in enumerate(corrected, 1):
        trials[row] = replace(trials[row], p_micro=p_micro, p_macro=p_macro)
    again = len(truth) - len(np.unique(np.concatenate([test for _, test in splits])))
    method += f", repeated {repeats} times" * (repeats > 1)
    return Comparison(trials, method, again, tests[0][1] if tests else None)


def cross_validate(
    model: Classifier,
    X: Any,
    y: Any = None,
    *,
    folds: Folds = None,
    seed: int = 0,
    top: int | None = None,
    min_score: float | None = None,
) -> Outcome:
    """The outcome for the tested entities, fold after fold, from a model trained for each fold."""
    limits = {"top": top, "min_score": min_score}
    outcomes = _outcomes(model, _folds_of(X, y, folds, seed)[0], limits, "Cross-validating")
    return pooled_outcome(outcomes, _classes(outcomes))


class _Fold(NamedTuple):
    X: Entities
    labels: Labels
    test: Entities
    test_labels: Labels
    split: Split
    repeat: int


def _folds_of(X: Any, y: Any, folds: Folds, seed: int, repeats: int = 1) -> tuple[list[_Fold], str]:
    if isinstance(X, Task):
        if X.test is not None and X.test_labels is not None:
            if folds is None:
                split = np.arange(len(X.X)), len(X.X) + np.arange(len(X.test))
                fold = partial(_Fold, X.X, X.labels, X.test, X.test_labels, split)
                return list(map(fold, range(repeats))), "the test set"
            notice("The folds split the training entities, and the test set is not used.")
        X, y = X.X, X.labels
    X = as_entities(X, y=y)
    labels = Labels.of(y, X.classes.ids)
    check_row_each(X, labels)
    labels = replace(labels, times=X.times)
    parts = []
    for repeat in range(repeats):
        if not repeat or isinstance(folds, str | Integral | None):
            splits, method = splits_of(5 if folds is None else folds, labels, _next(seed, repeat))
        parts += [_Fold(X[a], labels[a], X[b], labels[b], (a, b), repeat) for a, b in splits]
    return parts, method


def _next(seed: Any, repeat: int) -> Any:
    return (int(seed) + repeat) % 2**32 if isinstance(seed, Integral) else seed


def _reseeded(model: Classifier, repeat: int) -> Classifier:
    """An unfitted copy, with other seeds in every part after the first repeat."""
    model = clone(model)
    seeds = {k: v for k, v in model.get_params().items() if k.endswith("random_state") and repeat}
    return model.set_params(**{name: _next(seed, repeat) for name, seed in seeds.items()})


def _named(models: Mapping[str, Any] | Sequence[Any], seed: int) -> dict[str, Classifier]:
    if not models or isinstance(models, str):
        raise InputError("there are no models to compare", cure="Give a list of them.")
    named: dict[str, Classifier] = {}
    for given in models.items() if isinstance(models, Mapping) else models:
        name, model = given if isinstance(given, tuple) else (given, given)
        name = " ".join(str(name).split())
        made = make_model(model, seed) if isinstance(model, str | os.PathLike) else model
        named[f"{name} ({len(named) + 1})" if name in named else name] = as_classifier(made)
    return named


def _outcomes(
    model: Classifier, parts: list[_Fold], limits: dict[str, Any], title: str
) -> list[Outcome]:
    return [
        _reseeded(model, part.repeat)
        .fit(part.X, part.labels)
        .outcome(part.test, part.test_labels, **limits)
        for part in track(parts, title)
    ]


def _classes(outcomes: list[Outcome]) -> list[Any]:
    return list(dict.fromkeys(c for outcome in outcomes for c in outcome.truth.classes.tolist()))
