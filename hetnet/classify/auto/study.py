"""One run of training: survey the graph, choose sources, and estimate how well that works."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from copy import copy
from functools import partial

import numpy as np
from scipy import sparse

from hetnet.classify.auto.budget import Budget
from hetnet.classify.auto.candidates import Candidate, Survey
from hetnet.classify.auto.class_names import NameMatch
from hetnet.classify.auto.members import Member, OtherLabels
from hetnet.classify.auto.model import Model, has_links
from hetnet.classify.auto.selection import Rows, Selection
from hetnet.classify.auto.stack import probabilities
from hetnet.classify.auto.training import stratified_folds
from hetnet.classify.auto.unseen import UnseenClasses
from hetnet.classify.auto.views import Peers, View, peer_shares
from hetnet.evaluate.abridged import Table, gather, is_large, some_rows
from hetnet.graph import Entities, Labels
from hetnet.matrices import Matrix

# With so few labels the choice of sources can fit noise, so the estimate repeats that choice.
_MAX_NESTED = 500
_SMALL_TABLE = 100_000


class Study:
    """Trains `model`. `given` makes the candidates that the user's settings add."""

    def __init__(
        self,
        X: Entities,
        labels: Labels,
        budget: Budget,
        depth: int,
        given: Callable[[Entities, Labels], list[Candidate]],
        without: Collection[str],
        rng: np.random.Generator,
    ) -> None:
        self.X, self.without, self.rng = X, without, rng
        seen = labels.sizes > 0 if labels.matrix.nnz else np.ones(len(labels.classes), bool)
        self.labels = Labels(labels.matrix[:, seen], labels.classes[seen], labels.multilabel)
        self._made: dict[View, Matrix] = {}

        # Their few dimensions cannot tell very many classes apart.
        too_coarse = ("diffusion", "eigenvectors") if is_large(self.labels.shape) else ()
        survey = Survey(X.graph, X.index, [*without, *too_coarse], budget, rng)
        names = self._names(self.labels.classes)
        found = survey.candidates(depth, names, OtherLabels.of(X, self.labels))
        self.candidates = given(X, self.labels) + found
        self.budget = copy(budget)
        self.selection = Selection(
            self._rows_of(np.arange(len(X))), self.labels, without, budget, rng
        )
        self.selection.choose(self.candidates)
        ensemble = self.selection.ensemble()

        unseen = None if "names" in without else UnseenClasses.of(X, labels)
        self.model = Model(ensemble, X, survey.relations, labels.multilabel, seen, unseen)

    def held_out(self) -> Table:
        """Each training entity's probabilities, as if its labels had been unknown."""
        linked = has_links(self.X.graph, self.model.relations)[self.X.index]
        estimate = self.selection.held_out if len(self.X) > _MAX_NESTED else self._nested

        def parts() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for rows, logits in estimate(linked):
                for batch in self.model.batches(len(rows)):
                    widened = self.model.over_all_classes(logits[batch], self.X[rows[batch]])
                    yield rows[batch], probabilities(widened, self.labels.multilabel)

        return gather((len(self.X), len(self.model.seen)), parts())

    def _nested(self, linked: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for candidate in self.candidates:
            if candidate.methods[0] == "linear" and candidate.view in self._made:
                self._made[candidate.view] = _narrowed(self._made[candidate.view])
        folds = stratified_folds(self.labels, 5, self.rng)
        for fold in np.unique(folds) if len(self.X) > 1 else ():
            kept, out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            selection = Selection(
                self._rows_of(kept), self.labels[kept], self.without, copy(self.budget), self.rng
            )
            selection.choose(self.candidates, quiet=True)
            ensemble = selection.ensemble(for_unlinked=not linked[out].all())
            yield out, ensemble.logits(partial(self._rows, kept=kept), out, linked[out])

    def _rows_of(self, kept: np.ndarray) -> Rows:
        return lambda candidate, rows: self._rows(candidate.view, kept[rows], kept)

    def _rows(self, view: View, rows: np.ndarray, kept: np.ndarray) -> Matrix:
        """A view of the training entities at `rows`, when those at `kept` have their labels."""
        graph, index = self.X.graph, self.X.index
        if isinstance(view, Peers):
            if len(index) > _MAX_NESTED:
                return view.rows(graph, index[rows])
            if view not in self._made:
                self._made[view] = view.reach(graph, index).toarray()
            return peer_shares(self._made[view][np.ix_(rows, kept)])
        if isinstance(view, Member) and view not in self._made:
            self._made[view] = view.held_out()
        if len(index) > 2 * _MAX_NESTED and view not in self._made:
            return view.rows(graph, index[rows])
        if view not in self._made:
            self._made[view] = view.rows(graph, index)
        return some_rows(self._made[view], rows)

    def _names(self, classes: np.ndarray) -> NameMatch | None:
        graph = self.X.graph
        if "names" in self.without or not graph.fields_of("text"):
            return None
        return NameMatch.of([self.X.classes[label] for label in classes], graph.language)


def _narrowed(rows: Matrix) -> Matrix:
    """Without empty columns, and dense if small, which is quicker to refit."""
    if not sparse.issparse(rows):
        return rows
    used = np.flatnonzero(np.bincount(rows.indices))
    return rows[:, used].toarray() if len(used) * rows.shape[0] <= _SMALL_TABLE else rows[:, used]
