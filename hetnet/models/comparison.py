"""Several models on the same folds."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone

from hetnet import evaluate
from hetnet.classify import Classifier
from hetnet.errors import InputError
from hetnet.evaluate import Outcome, Quality, measure, paired_test
from hetnet.evaluate.significance import holm
from hetnet.evaluate.splits import Split
from hetnet.graph import Entities, Labels, Task, term_counts
from hetnet.models.catalog import make_model
from hetnet.reporting import track

# A number of folds, "loo" for leave-one-out, or pairs of training and test rows.
Folds = int | str | Iterable[Split]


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
        def spread(values: list[float]) -> float | None:
            return float(np.std(values, ddof=1)) if len(values) > 1 else None

        return {
            "model": self.model,
            "micro_f1": self.micro_f1,
            "micro_f1_std": spread(self.fold_micro_f1),
            "macro_f1": self.macro_f1,
            "macro_f1_std": spread(self.fold_macro_f1),
            "seconds": self.seconds,
            "p_micro": self.p_micro,
            "p_macro": self.p_macro,
            "fold_micro_f1": self.fold_micro_f1,
            "fold_macro_f1": self.fold_macro_f1,
        } | self.quality.extra


@dataclass(frozen=True, repr=False)
class Comparison:
    """A `Trial` for each model, by name or position. It prints as a table."""

    trials: list[Trial]
    method: str

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __getitem__(self, model: str | int) -> Trial:
        return self.trials[model] if isinstance(model, int) else {t.model: t for t in self}[model]

    def to_json(self) -> dict[str, Any]:
        models = [trial.to_json() for trial in self]
        return {"method": self.method, "entities": self[0].quality.entities, "models": models}

    def __repr__(self) -> str:
        rows = [["model", "micro F1", "p", "macro F1", "p", "seconds"]]
        extra = [name for name in ("mean_cost", "preferential_f1") if name in self[0].quality.extra]
        rows[0] += extra
        for trial in map(Trial.to_json, self):
            rows.append([trial["model"], *_cells(trial, "micro"), *_cells(trial, "macro")])
            rows[-1].append(f"{trial['seconds']:.1f}")
            rows[-1] += [f"{trial[name]:.3f}" if name in trial else "" for name in extra]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self._heading(), *table, *map(self._verdict, self.trials[1:])])

    def _heading(self) -> str:
        spread = "; ± is the standard deviation over folds" * (len(self[0].fold_micro_f1) > 1)
        return f"{self[0].quality.entities:,} entities, by {self.method}{spread}."

    def _verdict(self, trial: Trial) -> str:
        def words(metric: str) -> str:
            gain = getattr(trial, f"{metric}_f1") - getattr(self[0], f"{metric}_f1")
            clear = getattr(trial, f"p_{metric}") < 0.05
            verdict = ("better" if gain > 0 else "worse") if clear else "not significant"
            return f"{metric} F1 {gain:+.3f} ({verdict})"

        return f"{trial.model} against {self[0].model}: {words('micro')}, {words('macro')}."


def compare(
    models: Mapping[str, Any] | Sequence[Any],
    X: Any,
    y: Any = None,
    *,
    folds: Folds = 5,
    seed: int = 0,
    **limits: Any,
) -> Comparison:
    """Train and test every model on the same folds, and test each against the first.

    Models are classifiers, names or files. `X` may be a task; if it has a test set, that takes
    the place of folds. `limits` are `top` and `min_score`.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> found = compare(["svm", "knn"], texts, labels, folds=3)["knn"]
    >>> found.micro_f1, found.p_micro
    (1.0, 1.0)
    """
    named, (parts, method) = _named(models, seed), _plan(X, y, folds, seed)
    # The counts are kept with the graph, so the first model would pay for all.
    term_counts(parts[0].X.graph)
    runs, seconds = {}, {}
    for name, model in named.items():
        start = time.perf_counter()
        runs[name] = _outcomes(model, parts, limits, name)
        seconds[name] = time.perf_counter() - start
    classes = _classes([outcome for run in runs.values() for outcome in run])
    # Every model answers to the same labels, even one that adds broader classes to them.
    truth = _stacked([part.test_labels for part in parts], classes)
    ends = np.cumsum([len(part.test) for part in parts])[:-1]
    # A fold of one entity has no F1 worth the name.
    fold_rows = np.split(np.arange(len(truth)), ends) if len(parts) < len(truth) else []
    trials, decisions = [], []
    for name, run in runs.items():
        pooled = replace(_pooled(run, classes), truth=truth)
        by_fold = [measure(truth[rows], pooled.assigned[rows]) for rows in fold_rows]
        micro, macro = [q.micro_f1 for q in by_fold], [q.macro_f1 for q in by_fold]
        trials.append(Trial(name, pooled.quality(), micro, macro, seconds[name]))
        decisions.append(pooled.assigned)
    tests = [paired_test(truth, decisions[0], other, seed=seed) for other in decisions[1:]]
    corrected = zip(*(holm([test[m] for test in tests]) for m in ("micro", "macro")), strict=True)
    for row, (p_micro, p_macro) in enumerate(corrected, 1):
        trials[row] = replace(trials[row], p_micro=p_micro, p_macro=p_macro)
    return Comparison(trials, method)


def cross_validate(
    model: Classifier, X: Any, y: Any = None, folds: Folds = 5, seed: int = 0, **limits: Any
) -> Outcome:
    """The outcome for the tested entities, fold after fold, from a model trained for each fold."""
    outcomes = _outcomes(model, _plan(X, y, folds, seed)[0], limits, "Cross-validating")
    return _pooled(outcomes, _classes(outcomes))


class _Part(NamedTuple):
    X: Entities
    labels: Labels
    test: Entities
    test_labels: Labels


def _plan(X: Any, y: Any, folds: Folds, seed: int) -> tuple[list[_Part], str]:
    if isinstance(X, Task):
        if X.test is not None and X.test_labels is not None:
            return [_Part(X.X, X.labels, X.test, X.test_labels)], "the test set"
        X, y = X.X, X.labels
    X = Entities.of(X)
    labels = Labels.of(y, X.classes.ids)
    if len(labels) != len(X):
        raise InputError(f"there are {len(X):,} entities but {len(labels):,} rows of labels")
    if isinstance(folds, str) and folds in ("loo", "leave-one-out"):
        splits, method = evaluate.leave_one_out(labels), "leave-one-out"
    elif isinstance(folds, str) and not folds.isdecimal():
        raise InputError(f"folds is {folds!r}", cure="Use a number from 2, or loo.")
    elif isinstance(folds, str | Integral):
        splits = evaluate.folds(labels, int(folds), seed)
        method = f"{len(splits)}-fold cross-validation"
    else:
        splits, method = list(folds), "the given splits"  # type: ignore[arg-type]
    return [_Part(X[a], labels[a], X[b], labels[b]) for a, b in splits], method


def _named(models: Mapping[str, Any] | Sequence[Any], seed: int) -> dict[str, Classifier]:
    if not models or isinstance(models, str):
        raise InputError("there are no models to compare", cure="Give a list of them.")
    named: dict[str, Classifier] = {}
    for name, model in models.items() if isinstance(models, Mapping) else ((m, m) for m in models):
        name = " ".join(str(name).split())
        made = make_model(model, seed) if isinstance(model, str | PathLike) else model
        named[f"{name} ({len(named) + 1})" if name in named else name] = made
    return named


def _outcomes(
    model: Classifier, parts: list[_Part], limits: dict[str, Any], title: str
) -> list[Outcome]:
    return [
        clone(model).fit(part.X, part.labels).outcome(part.test, part.test_labels, **limits)
        for part in track(parts, title)
    ]


def _classes(outcomes: list[Outcome]) -> list[Any]:
    return list(dict.fromkeys(c for outcome in outcomes for c in outcome.truth.classes.tolist()))


def _stacked(parts: list[Labels], classes: list[Any]) -> Labels:
    matrix = sparse.vstack([part.over(classes).matrix for part in parts], format="csr")
    return Labels(matrix, np.array(classes), parts[0].multilabel)


def _pooled(outcomes: list[Outcome], classes: list[Any]) -> Outcome:
    truth = _stacked([outcome.truth for outcome in outcomes], classes)
    scores, assigned = np.zeros(truth.shape), np.zeros(truth.shape, bool)
    position, start = {label: column for column, label in enumerate(classes)}, 0
    extra = dict.fromkeys(outcomes[0].extra, 0.0)
    for outcome in outcomes:
        rows = slice(start, start := start + len(outcome.truth))
        columns = [position[label] for label in outcome.truth.classes.tolist()]
        scores[rows, columns], assigned[rows, columns] = outcome.scores, outcome.assigned
        for name in extra:
            extra[name] += outcome.extra[name] * len(outcome.truth) / len(truth)
    return Outcome(truth, scores, assigned, extra)


def _cells(trial: dict[str, Any], metric: str) -> tuple[str, str]:
    spread, p = trial[f"{metric}_f1_std"], trial[f"p_{metric}"]
    quality = f"{trial[f'{metric}_f1']:.3f}" + ("" if spread is None else f" ± {spread:.3f}")
    return quality, "" if p is None else f"{p:.4f}"
