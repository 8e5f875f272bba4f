"""Several models on the same folds, and what that shows."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from hetnet.classify.base import Classifier, as_classifier
from hetnet.core.errors import InputError
from hetnet.core.matrices import row_chunks, stacked
from hetnet.core.notices import notice, track
from hetnet.evaluate import Outcome, Quality, measure, paired_test
from hetnet.evaluate.score_tables import gather, stored
from hetnet.evaluate.significance import holm
from hetnet.evaluate.splits import splits_of
from hetnet.evaluate.sufficiency import check_measurable
from hetnet.graph import Entities, Labels, Task, term_counts
from hetnet.graph.labels import check_row_each
from hetnet.models.config import make_model

# A number of folds (by default 5), "loo" for leave-one-out, a scikit-learn splitter, or pairs of
# training and test rows.
Folds = Any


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
    # How many tests were of an entity that an earlier split had tested.
    repeats: int = 0

    @property
    def entities(self) -> int:
        return self[0].quality.entities - self.repeats

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __getitem__(self, model: str | int) -> Trial:
        return self.trials[model] if isinstance(model, int) else {t.model: t for t in self}[model]

    def to_json(self) -> dict[str, Any]:
        models = [trial.to_json() for trial in self]
        return {"method": self.method, "entities": self.entities, "models": models}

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
        return f"{self.entities:,} entities, by {self.method}{spread}."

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
    folds: Folds = None,
    seed: int = 0,
    top: int | None = None,
    min_score: float | None = None,
) -> Comparison:
    """Train and test every model on the same folds, and test each against the first.

    Models are classifiers, names or files. `X` may be a task; its test set is used unless
    `folds` is given. `top` and `min_score` replace the learned thresholds.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> found = compare(["svm", "knn"], texts, labels, folds=3)["knn"]
    >>> found.micro_f1, found.p_micro
    (1.0, 1.0)
    """
    named, (parts, method) = _named(models, seed), _folds_of(X, y, folds, seed)
    limits = {"top": top, "min_score": min_score}
    first = parts[0]
    check_measurable(_stacked([first.labels, first.test_labels], [*first.test_labels.classes]))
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
    truth = _stacked([part.test_labels for part in parts], classes)
    ends = np.cumsum([len(part.test) for part in parts])[:-1]
    # Leave-one-out has no figures by fold.
    fold_rows = np.split(np.arange(len(truth)), ends) if len(parts) < len(truth) else []
    trials, decisions = [], []
    for name, run in runs.items():
        pooled = replace(_pooled(run, classes), truth=truth)
        decisions.append(stored(pooled.assigned))
        by_fold = [measure(truth[rows], decisions[-1][rows]) for rows in fold_rows]
        micro, macro = [q.micro_f1 for q in by_fold], [q.macro_f1 for q in by_fold]
        trials.append(Trial(name, pooled.quality(), micro, macro, seconds[name]))
    tested = np.concatenate([part.test.index for part in parts])
    tests = [paired_test(truth, decisions[0], d, seed=seed, entities=tested) for d in decisions[1:]]
    corrected = zip(*(holm([test[m] for test in tests]) for m in ("micro", "macro")), strict=True)
    for row, (p_micro, p_macro) in enumerate(corrected, 1):
        trials[row] = replace(trials[row], p_micro=p_micro, p_macro=p_macro)
    return Comparison(trials, method, repeats=len(tested) - len(np.unique(tested)))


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
    return _pooled(outcomes, _classes(outcomes))


class _Fold(NamedTuple):
    X: Entities
    labels: Labels
    test: Entities
    test_labels: Labels


def _folds_of(X: Any, y: Any, folds: Folds, seed: int) -> tuple[list[_Fold], str]:
    if isinstance(X, Task):
        if X.test is not None and X.test_labels is not None:
            if folds is None:
                return [_Fold(X.X, X.labels, X.test, X.test_labels)], "the test set"
            notice("The folds split the training entities, and the test set is not used.")
        X, y = X.X, X.labels
    X = Entities.of(X)
    labels = Labels.of(y, X.classes.ids)
    check_row_each(X, labels)
    splits, method = splits_of(5 if folds is None else folds, labels, seed)
    return [_Fold(X[a], labels[a], X[b], labels[b]) for a, b in splits], method


def _named(models: Mapping[str, Any] | Sequence[Any], seed: int) -> dict[str, Classifier]:
    if not models or isinstance(models, str):
        raise InputError("there are no models to compare", cure="Give a list of them.")
    named: dict[str, Classifier] = {}
    for name, model in models.items() if isinstance(models, Mapping) else ((m, m) for m in models):
        name = " ".join(str(name).split())
        made = make_model(model, seed) if isinstance(model, str | PathLike) else model
        named[f"{name} ({len(named) + 1})" if name in named else name] = as_classifier(made)
    return named


def _outcomes(
    model: Classifier, parts: list[_Fold], limits: dict[str, Any], title: str
) -> list[Outcome]:
    return [
        clone(model).fit(part.X, part.labels).outcome(part.test, part.test_labels, **limits)
        for part in track(parts, title)
    ]


def _classes(outcomes: list[Outcome]) -> list[Any]:
    return list(dict.fromkeys(c for outcome in outcomes for c in outcome.truth.classes.tolist()))


def _stacked(parts: list[Labels], classes: list[Any]) -> Labels:
    matrix = stacked([part.over(classes).matrix for part in parts])
    return Labels(matrix, np.array(classes), parts[0].multilabel)


def _pooled(outcomes: list[Outcome], classes: list[Any]) -> Outcome:
    truth = _stacked([outcome.truth for outcome in outcomes], classes)
    position = {label: column for column, label in enumerate(classes)}

    def blocks(name: str) -> Iterator[tuple[slice, np.ndarray]]:
        start = 0
        for outcome in outcomes:
            columns = [position[label] for label in outcome.truth.classes.tolist()]
            for rows in row_chunks((len(outcome.truth), len(classes))):
                part = getattr(outcome, name)[rows]
                block = np.zeros((len(part), len(classes)), part.dtype)
                block[:, columns] = part
                yield slice(start, start := start + len(part)), block

    extra = {
        name: sum(outcome.extra[name] * len(outcome.truth) for outcome in outcomes) / len(truth)
        for name in outcomes[0].extra
    }
    scores, assigned = (gather(truth.shape, blocks(name)) for name in ("scores", "assigned"))
    return Outcome(truth, scores, assigned, extra)


def _cells(trial: dict[str, Any], metric: str) -> tuple[str, str]:
    spread, p = trial[f"{metric}_f1_std"], trial[f"p_{metric}"]
    quality = f"{trial[f'{metric}_f1']:.3f}" + ("" if spread is None else f" ± {spread:.3f}")
    return quality, "" if p is None else f"{p:.4f}"
