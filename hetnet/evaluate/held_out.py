"""Tables of scores in which each row comes from a model that never saw that row's labels."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hetnet.core.matrices import row_chunks
from hetnet.core.notices import track
from hetnet.evaluate.score_tables import ScoreTable, gather
from hetnet.evaluate.splits import Split, folds, periods
from hetnet.graph import Labels

# From the rows to train on, a function that scores any other rows.
Scorer = Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]


def inner_folds(labels: Labels, seed: Any, count: int | None = 5) -> list[Split]:
    """No folds for a single entity. With no `count`: five, or three where those are large.

    With dates they are periods, the last one first, so that nothing is judged by its own time.
    """
    count = count or (5 if len(labels) < 15_000 else 3)
    if labels.is_timed:
        return periods(labels, count)[::-1]
    return folds(labels, count, seed) if len(labels) > 1 else []


def by_folds(shape: tuple[int, int], splits: list[Split], scorer: Scorer) -> ScoreTable:
    def parts() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for train, test in track(splits, "Cross-validating"):
            scores = scorer(train)
            for rows in row_chunks((len(test), shape[1])):
                yield test[rows], scores(test[rows])

    return gather(shape, parts())
