"""The histories that a task with a time offers, such as the earlier races of an entity's driver."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from hetnet.classify.auto.budget import CELL, Budget
from hetnet.classify.auto.wording import noun, phrase, plural
from hetnet.core.matrices import row_counts
from hetnet.features import History, Joined, View
from hetnet.graph import Entities, Labels, Path, distinct_steps
from hetnet.graph.exploring import MIN_COVERAGE, Walks
from hetnet.graph.paths import Hops, dated_links

_MOST, _CLASSES = 12, 30
# Beyond so many rows to a hub, the last few and all of them leave a gap.
_LONG = 500
# A model is taken to serve for about this share of the time that its labels span.
_LAG = 0.3
# The hops, what the hubs are called, the rows' type, the rows, and their mean number to a hub.
_Route = tuple[Hops, str, str | None, np.ndarray, float]


def histories(
    X: Entities,
    labels: Labels | None,
    paths: list[Walks],
    columns: Callable[[np.ndarray], Iterable[View]],
    budget: Budget,
) -> Iterator[tuple[str, View]]:
    """Fitted views after their subjects. `columns` gives narrow views of some entities."""
    for hops, hubs, type, rows, length in (
        islice(_routes(X, paths), _MOST) if X.graph.timeline else ()
    ):
        path, parts = Path((hops,)), list(columns(rows))
        kind = plural(noun(X.graph, rows) or "row")
        subject = f"the {kind} of {hubs}" if hubs else f"its {kind}"
        view = Joined(parts).fit(X) if parts else None
        last = (1, 5, 20, 200) if length > _LONG else (1, 5, 20)
        found = [History(path, view, type=type, last=last).fit(X)]
        if labels is not None and labels.shape[1] <= _CLASSES and np.isin(rows, X.index).any():
            found.append(
                History(path, type=type, labels=True, last=last[1:], lag=_LAG).fit(X, labels)
            )
        for history in found:
            width = history.column_count(X)
            cells = len(rows) * width / (1 + len(history.last)), len(X) * width
            if budget.spend(4 * sum(cells) * CELL, 8 * cells[0] + 4 * cells[1]):
                yield subject, history


def _routes(X: Entities, paths: list[Walks]) -> Iterator[_Route]:
    """From the entity, or from what it links to, to dated rows of one type that come in series."""
    graph, timeline = X.graph, X.graph.timeline
    assert timeline is not None
    starts: list[tuple[Hops, str, np.ndarray]] = [((), "", X.index)]
    for walks in (w for w in paths if len(w.hops) == 1 and row_counts(w.reach).mean() <= 10):
        starts.append((walks.hops, phrase(graph, walks), walks.reach.indices))
    for (first, name, hubs), step in ((s, step) for s in starts for step in distinct_steps(graph)):
        sources, ends = step.ends(graph)
        is_used = np.isin(sources, hubs) & np.isfinite(timeline.dates[ends])
        while is_used.any():
            type = graph.covering_type(ends[is_used])
            own = is_used & (np.isin(ends, graph.members_of(type)) if type else True)
            is_used &= ~own
            if (length := own.sum() / len(np.unique(sources[own]))) == 1:
                continue
            links = dated_links(graph, (step,)).to(np.isin(np.arange(len(graph)), ends[own]))
            # Rows that share their hub's date, as a race's results do, are no history.
            early = links.spans(hubs, timeline.dates[hubs], earlier=True)
            late = links.spans(hubs, timeline.dates[hubs])[1] < links.links.indptr[hubs + 1]
            if np.mean((early[1] > early[0]) | (late & bool(first))) >= MIN_COVERAGE:
                yield (*first, (step,)), name, type, np.unique(ends[own]), length
