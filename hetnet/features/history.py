"""A view of the rows before an entity's date: how many, how long ago, and what they were like."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import across, each, kept
from hetnet.core.cache import cached
from hetnet.core.errors import InputError
from hetnet.core.matrices import dense, divide, entry_rows, normalise_rows, row_counts
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, checked_list, estimator
from hetnet.features.base import as_view, fitted
from hetnet.features.labels import shown_classes
from hetnet.features.neighbours import PathView
from hetnet.graph import Entities, Labels, Path, known_labels
from hetnet.graph.paths import at_ends, dated_links
from hetnet.graph.stored import StoredGraph
from hetnet.graph.timeline import DatedLinks, between

# The last hop's links, the running sums of their ends' values and of a 1, and their ends' dates.
_Rows = tuple[DatedLinks, np.ndarray, np.ndarray]


@register("history")
@estimator
class History(PathView):
    """For a task with a time: the rows at the end of a path that are earlier than the entity.

    The columns are their number, the time since the latest, and the means of a narrow `view` over
    the `last` so many of them, and over all. With `labels`, the rows are the labelled ones, and
    the means those of their labels. `type` keeps the rows of one type. A hub costs no more than
    its links.

    New entities have no labels right before them. To learn that, a training entity does without
    those of the latest few, up to the share `lag` of all.
    """

    description = "the rows before it"
    stores = ("view_", "training_", "labels_", "names_", "type_", "until_")

    path: str | Path
    view: Any = None
    _: KW_ONLY
    type: str | None = None
    labels: bool = False
    last: Sequence[int] = (1, 5, 20)
    lag: float = 0.0

    @property
    def _may_use_labels(self) -> bool:
        return self.labels or (self.view is not None and as_view(self.view).uses_labels)

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        for count in checked_list("last", self.last):
            check_count("each of last", count)
        check_number("lag", self.lag, 0, 1)
        if X.times is None or len(Path.parse(self.path, X.graph).alternatives) > 1:
            raise InputError("a history needs dates, and one route", cure="Give the task a time.")

    def transform(self, X: Entities) -> np.ndarray:
        if (timeline := X.graph.timeline) is None:
            return each(
                lambda own, n: np.zeros((len(own), n), np.float32), X.index, len(self.names_)
            )
        *first, _ = self.path_.alternatives[0]
        hubs = each(normalise_rows, Path((tuple(first),)).walk(X.graph, X.index))
        now = until = timeline.now(X.index)
        if self.until_ is not None:
            until = np.minimum(
                now, each(self.until_.take, self.training_.rows_by_entity(X.graph)[X.index])
            )
        rows = cached(self, X.graph, lambda: self._rows(X))
        return across(partial(_before, self.last, self.labels), hubs, (now, until), (rows,)).astype(
            np.float32
        )

    def column_count(self, X: Entities) -> int:
        return len(self.names_)

    def get_feature_names_out(self) -> list[str]:
        return self.names_

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        self.type_ = self.type and X.graph.whole.type_catalog.iri(self.type)
        self.view_ = None if self.view is None else fitted(self.view, X, y)
        self.training_, self.labels_ = X, y if self.labels else None
        self.until_ = _lagged(X.times, self.lag) if self.lag and X.times is not None else None
        width = self.view_.column_count(X) if self.view_ else 0
        values = (
            [self.view_.column_name(column)[0] for column in range(width)] if self.view_ else []
        )
        values += (
            [f"label {X.classes[c].name}" for c in y.classes[shown_classes(y)]]
            if self.labels
            else []
        )
        spans = [*(f"the last {n}" if n > 1 else "the last" for n in self.last), "all earlier"]
        row = "label" if self.labels else "row"
        self.names_ = [f"number of earlier {row}s", f"time since the last {row}"]
        self.names_ += [f"{value} in {span}" for span in spans for value in values]

    def _rows(self, X: Entities) -> _Rows:
        graph, hop, type = X.graph, self.path_.alternatives[0][-1], self.type_
        counts = X.everyone().locally(
            lambda own: np.isin(own.index, own.graph.members_of(type) if type else own.index)
        )
        known = values = None
        if self.labels_ is not None:
            known = known_labels(graph, self.training_, self.labels_)
            counts &= (each(row_counts, known) > 0) | (self.training_.rows_by_entity(graph) >= 0)
            known = at_ends(graph, hop, known)
        links = each(DatedLinks.to, dated_links(graph, hop), at_ends(graph, hop, counts))
        if self.view_ and isinstance(graph, StoredGraph):
            ends = at_ends(graph, hop, self.view_.transform_all(X))
            values = each(lambda own, rows: rows[own.ends], links, ends)
        elif self.view_:
            values = self.view_.transform(X.select(links.ends))
        return kept(each(_summed, links, values, known, self.labels_))


def _summed(links: DatedLinks, values: Any, known: Any, labels: Labels | None) -> _Rows:
    parts = [] if values is None else [dense(values)]
    if labels is not None:
        parts.append((known[links.ends].toarray() - labels.prior)[:, shown_classes(labels)])
    running = links.running(np.hstack([*parts, np.ones((len(links.ends), 1))]))
    return links, running, np.r_[-np.inf, links.dates[links.ends]]


def _before(
    last: Sequence[int],
    labels: bool,
    hubs: sparse.csr_array,
    now: np.ndarray,
    until: np.ndarray,
    rows: _Rows,
) -> np.ndarray:
    links, running, dates = rows
    now, until = now[entry_rows(hubs)], until[entry_rows(hubs)]
    start, end = links.spans(hubs.indices, until, earlier=True)
    latest = dates[np.where(end > start, end, 0)]
    # Zero where either date is missing.
    waited = np.where(np.isfinite(now - latest), now - latest, 0)
    # On about the scale of ranks.
    parts = [np.log1p(np.c_[end - start, waited]) / (5, 10)]
    for since in (*(np.maximum(start, end - count) for count in last), start):
        sums = between(running, since, end)
        # One more row of the usual kind keeps a few labels from passing for a rate.
        parts.append(divide(sums[:, :-1], sums[:, -1:] + labels))
    cells = hubs.data, np.arange(hubs.nnz), hubs.indptr
    return sparse.csr_array(cells, (hubs.shape[0], hubs.nnz)) @ np.hstack(parts)


def _lagged(times: np.ndarray, share: float) -> np.ndarray:
    """An earlier date for each, most often a close one; and then one for all other entities."""
    ordered = np.sort(times)
    lags = share * len(times) * np.random.default_rng(0).random(len(times)) ** 2
    return np.r_[ordered[np.maximum(ordered.searchsorted(times) - lags.astype(int), 0)], np.inf]
