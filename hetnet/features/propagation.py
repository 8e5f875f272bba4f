"""Labels passed on along all links, over long distances."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY
from functools import partial
from operator import getitem
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import each, kept, marked, repeatedly, times, transposed
from hetnet.core.cache import cached, derived
from hetnet.core.matrices import chunks, divide, normalise_rows, side_by_side
from hetnet.core.multiplying import weighted_rows
from hetnet.core.registry import register
from hetnet.core.settings import check_count, check_number, estimator
from hetnet.evaluate.held_out import inner_folds
from hetnet.features.base import named_neighbours
from hetnet.features.newcomers import changes_little, is_slow_to_walk, latest
from hetnet.features.structure import WholeGraph, one_each, spreading
from hetnet.graph import Entities, Graph, Labels
from hetnet.graph.exploring import adjacency, degrees
from hetnet.graph.growth import is_local_work
from hetnet.graph.snapshots import check_is_untimed
from hetnet.graph.stored import StoredGraph, all_nodes
from hetnet.results.explanation import REST, Contribution, Evidence

_STORED_COLUMNS = 64
# In a large graph, only so many steps are walked back from an entity. They are even in number, as a
# walk may be among its kind only at every other step.
_NEAR = 6


@register("label-propagation")
@estimator
class LabelPropagation(WholeGraph):
    """A column for each class: how much more its labels reach an entity than the others' do.

    Walks start from the labelled entities, the same weight from each class, and stop with the
    chance `restart` at each of up to `steps` steps (personalised PageRank). A value is the
    logarithm of the class's share of what arrives, less the mean over classes. What arrives at a
    training entity comes from the other folds alone. In a large graph, an explanation names only
    senders that are near, and a few new entities are taken not to change the walks far from them.
    """

    description = "the labels of entities near and far"
    stores = ("training_", "labels_", "hidden_", "floor", "least")
    _may_use_labels = leaves_own_label_out = True
    # A share is at least `floor` of an even one. What arrives counts in full from about `least` of
    # what an even spread would bring.
    floor, least = 0.01, 1e-3

    restart: float = 0.03
    steps: int = 30
    relations: Sequence[str] | None = None
    _: KW_ONLY
    random_state: Any = 0

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_number("restart", self.restart, 0, 1)
        check_count("steps", self.steps)

    def transform(self, X: Entities) -> np.ndarray:
        if is_local_work(X.graph, X.index):
            arrived = latest(self, X, self._pulled)
        else:
            arrived = self._arrived(X.graph)[X.index]
        return each(_contrasts, arrived, self.least / len(self.training_.graph), self.floor)

    def adapt(self, X: Entities) -> None:
        self.least = type(self).least * len(self.training_.graph) / len(X.graph)
        self.hidden_ = self._from_other_folds(X.graph)

    def column_name(self, column: int) -> tuple[str, str]:
        return self.training_.classes[self.labels_.classes[column]].name, ""

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        """A class's amount is shared among the entities that sent most of what decides it."""
        known, seeds = self._senders(X.graph)
        known, seeds = known[known != X.index], seeds[known != X.index]
        sent = self._senders_shares(X)[known] * seeds
        worth, unfound = np.zeros(len(known)), 0.0
        for column in np.flatnonzero(amounts):
            is_for = (np.arange(len(amounts)) == column) == (vector[column] > 0)
            senders = sent @ is_for
            worth += amounts[column] * divide(senders, senders.sum())
            unfound += amounts[column] * (not senders.any())
        others = [*named_neighbours(X.graph, known, worth), Evidence(REST, unfound)]
        return [Contribution.of("", neighbours=others)]

    def _fit(self, X: Entities, y: Labels) -> None:
        check_is_untimed(X, self)
        self.relations_, self.training_, self.labels_ = self._relations(X.graph), X, y

    @derived
    def hidden_(self) -> np.ndarray:
        return self._from_other_folds(self.training_.graph)

    def _from_other_folds(self, graph: Graph) -> np.ndarray:
        X, found = self.training_, np.zeros(self.labels_.shape, np.float32)
        folds, is_stored = (
            inner_folds(self.labels_, self.random_state, None),
            isinstance(graph, StoredGraph),
        )
        # In a stored graph, each step has a price whatever its width.
        for group in chunks(len(folds), max(1, is_stored * _STORED_COLUMNS // found.shape[1])):
            seeds = each(side_by_side, *(self._seeds(graph, train) for train, _ in folds[group]))
            arrived = np.hsplit(self._spread(self._step(graph), seeds)[X.index], len(folds[group]))
            for (_, test), own in zip(folds[group], arrived, strict=True):
                found[test] = own[test]
        return found

    def _seeds(self, graph: Graph, rows: Any = slice(None)) -> np.ndarray:
        return placed(_shares(self.labels_[rows]), self.training_[rows], graph)

    def _senders(self, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        """The training entities as a graph numbers them, and their rows of the seeds."""
        rows = self.training_.rows_by_entity(graph)
        known = marked(all_nodes(graph), rows >= 0)
        return known, _shares(self.labels_).astype(np.float32)[rows[known]]

    def _arrived(self, graph: Graph) -> np.ndarray:
        def build() -> np.ndarray:
            arrived = self._spread(self._step(graph), self._seeds(graph))
            return kept(
                each(overruled, arrived, self.training_.rows_by_entity(graph), self.hidden_)
            )

        return cached(self, graph, build)

    def _pulled(self, X: Entities) -> np.ndarray:
        """What arrives at a few new entities."""
        (known, seeds), (stopped, going, left) = self._senders(X.graph), self._near(X)
        if left and changes_little(X, self.training_):
            arrived = self._with_far_ones(X, stopped[known].T @ seeds, going)
        else:
            stopped, going, _ = self._walked_back(X, self.steps) if left else (stopped, going, 0)
            arrived = (stopped + going)[known].T @ seeds
        return overruled(arrived, self.training_.rows_by_entity(X.graph)[X.index], self.hidden_)

    def _with_far_ones(self, X: Entities, arrived: np.ndarray, going: np.ndarray) -> np.ndarray:
        """Add what the earlier steps bring, as they go in the training graph.

        New links hardly change how much passes along each link. A walk that is still among the new
        nodes brings as much as one that has just started.
        """
        graph, counts = self.training_.graph, degrees(X.graph, self.relations_)[:, None]
        by_link = cached(self, graph, partial(self._by_link, graph), "by link")
        had_links = degrees(graph, self.relations_)[:, None] > 0
        outside = (walks := going * counts)[: len(had_links)] * had_links
        inside = divide((walks.sum(axis=0) - outside.sum(axis=0))[:, None], counts[X.index])
        return divide(arrived + outside.T @ by_link, 1 - inside).astype(np.float32)

    def _senders_shares(self, X: Entities) -> np.ndarray:
        """The share of every entity's seeds that arrives at one; in a large graph, from near by."""
        if isinstance(X.graph, StoredGraph):
            return self._spread(transposed(self._step(X.graph)), one_each(X))
        stopped, going, _ = self._near(X)
        return stopped + going

    def _near(self, X: Entities) -> tuple[np.ndarray, np.ndarray, int]:
        return latest(self, X, self._walked_back)

    def _walked_back(self, X: Entities, steps: int = 0) -> tuple[np.ndarray, np.ndarray, int]:
        """Where the walks back from `X` have stopped, where the rest are, and steps left."""
        steps = steps or (min(self.steps, _NEAR) if is_slow_to_walk(X.graph) else self.steps)
        links = adjacency(X.graph, self.relations_)
        shares = divide(1, degrees(X.graph, self.relations_)).astype(np.float32)[:, None]
        going = shares * weighted_rows(links, one_each(X))
        stopped, shares = np.zeros_like(going), shares * np.float32(1 - self.restart)
        for _ in range(steps):
            stopped += going
            going = shares * weighted_rows(links, going)
        return stopped * np.float32(self.restart), going, self.steps - steps

    def _by_link(self, graph: Graph) -> np.ndarray:
        """What each node has before the last steps, for each of its links."""
        step, steps = partial(times, self._step(graph)), self.steps - _NEAR
        values = next(spreading(step, self._seeds(graph), self.restart, [steps]))
        return values * divide(1, degrees(graph, self.relations_)).astype(np.float32)[:, None]

    def _step(self, graph: Graph) -> sparse.csr_array:
        def build() -> sparse.csr_array:
            return transposed(
                each(normalise_rows, adjacency(graph, self.relations_)).astype(np.float32)
            )

        return graph.cached(("walk", self.relations_), build)

    def _spread(self, step: sparse.csr_array, start: np.ndarray) -> np.ndarray:
        return repeatedly(self._walks, step, start)[0]

    def _walks(self, step: Callable[[Any], Any], start: np.ndarray) -> Iterator[np.ndarray]:
        """What arrives after at least one step."""
        return spreading(step, step(start), self.restart, [self.steps])


def _shares(labels: Labels) -> np.ndarray:
    """Each entity's share of each class."""
    by_class = labels.matrix.toarray().T * (1 if labels.weights is None else labels.weights)
    return normalise_rows(by_class).T


def placed(rows: np.ndarray, X: Entities, graph: Graph) -> np.ndarray:
    """A row for each entity of a graph: its own if it is one of `X`, and otherwise zeros."""
    table = np.vstack([rows, np.zeros(rows.shape[1])], dtype=np.float32)
    return each(getitem, table, X.rows_by_entity(graph))


def overruled(values: np.ndarray, rows: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The values, changed in place, with its `own` for each entity that has one of their `rows`."""
    values[rows >= 0] = own[rows[rows >= 0]]
    return values


def _contrasts(arrived: np.ndarray, doubt: float, floor: float) -> np.ndarray:
    count = arrived.shape[1]
    shares = (arrived + doubt) / (arrived.sum(axis=1, keepdims=True) + count * doubt)
    logs = np.log(shares + floor / count)
    return (logs - logs.mean(axis=1, keepdims=True)) * arrived.any(axis=1, keepdims=True)
