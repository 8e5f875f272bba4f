"""Decisions with the least expected cost, from costs as people give them."""

import math
import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from hetnet.core.errors import InputError, listed, placed
from hetnet.core.files import PathLike
from hetnet.core.matrices import divide, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.decide.base import Decider
from hetnet.evaluate.score_tables import ScoreTable, stored
from hetnet.formats import Source, read_table
from hetnet.formats.cells import finite_number, numbers_in
from hetnet.graph import Classes, Entities, Labels

_PAIR_COLUMNS = ("predicted", "true", "cost")
# The cells of a class's 2×2 matrix, as (predicted, true).
_CELLS = {
    "true_negative": (0, 0),
    "false_negative": (0, 1),
    "false_positive": (1, 0),
    "true_positive": (1, 1),
}


@register("minimum-cost")
@estimator
class MinimumCost(Decider):
    """Chooses the i with the least Σ P(j|d)·C(i,j), C(i,j) being the cost of i when j is true.

    `costs` is a table's path, a mapping by class, or an array in the order of the classes.
    A mapping is {predicted: {true: cost}} or, for several labels, {class: 2×2 matrix} with
    "no" before "yes". What is left out costs 1 if it is a mistake, else 0.

    >>> labels, scores = Labels.of(["ill", "well"]), np.array([[0.2, 0.8]])
    >>> MinimumCost({"well": {"ill": 5}}).fit(scores, labels).decide(scores).tolist()
    [[True, False]]
    """

    stores = ("costs_", "known_")

    costs: Any

    def prepare(self, X: Entities, labels: Labels) -> Self:
        self.costs_ = cost_array(self.costs, labels, X.classes)
        return self

    def fit(self, scores: ScoreTable, labels: Labels) -> Self:
        if not hasattr(self, "costs_"):
            self.costs_ = cost_array(self.costs, labels)
        self.known_ = labels.sizes > 0
        return super().fit(scores, labels)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        if not self.multilabel_:
            return top_mask(np.where(self.known_, -scores @ self.costs_.T, -np.inf), 1)
        false_alarm, miss = self._regrets()
        saving = scores * miss - (1 - scores) * false_alarm
        return self._completed(saving > 0, np.where(self.known_, saving, -np.inf))

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        if not self.multilabel_:
            return super().thresholds(scores)
        false_alarm, miss = self._regrets()
        return divide(false_alarm, false_alarm + miss)[None, :]

    def measures(self, truth: Labels, assigned: ScoreTable) -> dict[str, float]:
        """The mean cost for an entity. A class that training lacked costs 1 when it is missed."""
        width = len(self.costs_)
        actual, chosen = truth.matrix[:, :width], stored(assigned)[:, :width].astype(float)
        if self.multilabel_:
            hits, given = (chosen * actual).sum(axis=0), chosen.sum(axis=0)
            missed = truth.sizes[:width] - hits
            counts = np.array([[len(truth) - given - missed, missed], [given - hits, hits]])
            total = (np.moveaxis(counts, 2, 0) * self.costs_).sum()
        else:
            total = ((chosen.T @ actual) * self.costs_).sum()
        return {"mean_cost": float(total + truth.sizes[width:].sum()) / max(1, len(truth))}

    def _regrets(self) -> tuple[np.ndarray, np.ndarray]:
        """What each kind of mistake costs beyond the right decision."""
        costs = self.costs_
        return costs[:, 1, 0] - costs[:, 0, 0], costs[:, 0, 1] - costs[:, 1, 1]


class _Cost(NamedTuple):
    predicted: Any
    # The true class or, in a multi-label task, a cell of the class's matrix.
    case: Any
    amount: Any
    line: int | None = None


def cost_array(costs: Any, labels: Labels, classes: Classes | None = None) -> np.ndarray:
    """Predicted by true classes or, for several labels, a 2×2 matrix for each class."""
    width = len(labels.classes)
    array = np.tile(1 - np.eye(2), (width, 1, 1)) if labels.multilabel else 1 - np.eye(width)
    is_file = isinstance(costs, str | os.PathLike)
    if not is_file and not isinstance(costs, Mapping):
        return _filled(array, costs, labels)
    classes, file = (classes or Classes()).led_by(labels.classes), costs if is_file else None
    given = set()
    for cost in list(_from_table(costs) if is_file else _from_mapping(costs)):
        with placed(file, cost.line):
            cell = _cell(cost, classes, labels)
            if cell in given:
                raise InputError(f"the cost of {cost.predicted}, {cost.case} is given twice")
            given.add(cell)
            array[cell] = _amount(cost.amount)
    if not given:
        raise InputError("no cost is given", file=file, cure="Add some.")
    return array


def _filled(array: np.ndarray, costs: Any, labels: Labels) -> np.ndarray:
    given = np.array(costs, object)
    # Classes of the vocabulary that have no example come last, and need no costs.
    seen = len(array) if len(given.shape) < 2 else max(len(given), *labels.matrix.indices + 1)
    part = array[:seen] if labels.multilabel else array[:seen, :seen]
    if given.shape != part.shape and not (labels.multilabel and given.shape == (2, 2)):
        raise InputError(
            f"the cost matrix has the shape {given.shape}",
            cure=f"The classes {listed(labels.classes[:seen])} need {part.shape}.",
        )
    part[...] = np.vectorize(_amount, otypes=[float])(given)
    return array


def _cell(cost: _Cost, classes: Classes, labels: Labels) -> Any:
    def column(label: Any) -> int:
        if (found := classes.position(str(label))) >= labels.shape[1]:
            raise InputError(f"the class {label!r} has no example", cure="Leave its costs out.")
        return found

    cell = _CELLS.get(str(cost.case).strip().lower().replace(" ", "_"))
    if labels.multilabel and cell is None:
        raise InputError(
            f"the task is multi-label, so its costs cannot be for {cost.case!r}",
            cure="Give each class a false_positive and a false_negative cost.",
        )
    if labels.multilabel and cell:
        return column(cost.predicted), *cell
    if cell and str(cost.case) not in classes:
        raise InputError(
            f"the task is single-label, so it has no {cost.case} cost",
            cure="Give costs by predicted and true class.",
        )
    return column(cost.predicted), column(cost.case)


def _amount(value: Any) -> float:
    if math.isnan(amount := finite_number(value)):
        raise InputError(f"the cost {value!r} is not a number", cure="Write it like 2.5.")
    return amount


def _from_mapping(costs: Mapping[Any, Any]) -> Iterator[_Cost]:
    for key, value in costs.items():
        if isinstance(key, tuple) and len(key) == 2:
            yield _Cost(key[0], key[1], value)
        elif isinstance(value, Mapping):
            yield from (_Cost(key, case, amount) for case, amount in value.items())
        elif np.array(value, object).shape == (2, 2):
            yield from (_Cost(key, case, value[i][j]) for case, (i, j) in _CELLS.items())
        else:
            raise InputError(
                f"the costs of {key!r} are {value!r}",
                cure="Give a mapping by true class, or a 2×2 matrix.",
            )


def _from_table(path: PathLike) -> Iterator[_Cost]:
    """A row for each pair of classes, or else a row for each predicted class."""
    table = read_table(Source.at(path), known=(*_PAIR_COLUMNS, *_CELLS))
    rows = zip(table.lines, table.rows, strict=True)
    if set(_PAIR_COLUMNS) <= set(table.keys):
        predicted, true, amount = map(table.keys.index, _PAIR_COLUMNS)
        costs = [_Cost(row[predicted], row[true], row[amount], line) for line, row in rows]
    else:
        costs = [
            _Cost(row[0], case, cell, line)
            for line, row in rows
            for case, cell in zip(table.header[1:], row[1:], strict=True)
            if cell
        ]
    numbers = numbers_in([cost.amount for cost in costs], table.separator)
    for cost, number in zip(costs, numbers, strict=True):
        yield cost if math.isnan(number) else cost._replace(amount=number)
