"""Running code that knows nothing of dates on the graph as it was at each entity's date."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hetnet.core.errors import InputError
from hetnet.core.matrices import Matrix, stacked
from hetnet.graph.entities import Entities
from hetnet.graph.timeline import snapshot, until

# The most dates, and the most statements in the graphs of all dates together.
_DATES, _STATEMENTS = 500, 50_000_000


def heeds_time(part: Any, method: str) -> bool:
    """What the part declares. Built-in parts follow links through `Path`, which heeds dates."""
    own = getattr(getattr(type(part), method, None), "__module__", "").startswith("hetnet.")
    return getattr(part, "heeds_time", own)


def has_dated_links(X: Entities) -> bool:
    return X.graph.timeline is not None and bool(X.graph.relations)


def by_snapshots(
    X: Entities, part: Any, compute: Callable[[Entities, np.ndarray], Matrix]
) -> Matrix:
    """The rows that `compute` gives for the entities of each date, and their positions in `X`."""
    if not (has_dated_links(X) and len(X)):
        return compute(X, np.arange(len(X)))
    assert X.graph.timeline is not None
    now = X.graph.timeline.now(X.index)
    dates = np.unique(now)
    if len(dates) > min(_DATES, max(10, _STATEMENTS // len(X.graph.statements))):
        raise InputError(
            f"{type(part).__name__} needs the graph as it was at each date, and {len(dates):,} "
            "dates are too many",
            cure="Use a column of years or months, or one cut-off for all. A part of your own "
            "that follows links only through Path may set heeds_time = True.",
        )
    groups = [np.flatnonzero(now == date) for date in dates]
    found = [compute(at_its_date(X[rows]), rows) for rows in groups]
    return stacked(found)[np.argsort(np.concatenate(groups))]


def at_its_date(X: Entities) -> Entities:
    """In a plain graph, as it was at the date of the last of these entities."""
    if X.graph.timeline is None or not len(X):
        return X
    return replace(X, graph=snapshot(X.graph, X.graph.timeline.now(X.index).max()))


def for_training(X: Entities) -> Entities:
    """Without the rows after the last of these entities, which would enter a model's statistics."""
    if X.graph.timeline is None or not len(X):
        return X
    return replace(X, graph=until(X.graph, X.graph.timeline.now(X.index).max()))


def check_is_untimed(X: Entities, part: Any) -> None:
    if has_dated_links(X):
        problem = f"{type(part).__name__} would let later rows reach earlier entities"
        raise InputError(problem, cure="Leave it out, or give all entities one cut-off.")
