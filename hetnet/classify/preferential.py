"""Primary and secondary labels."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, fields, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from hetnet.classify.base import Classifier
from hetnet.classify.wrapper import Wrapper
from hetnet.core.cache import derived
from hetnet.core.errors import InputError
from hetnet.core.matrices import cells_of, indicator, row_chunks, row_sums, top_mask
from hetnet.core.registry import register
from hetnet.core.settings import check_number, estimator
from hetnet.decide import Decider
from hetnet.decide.scut import best_cuts
from hetnet.evaluate import Outcome, preferential_f1
from hetnet.evaluate.score_tables import ScoreTable, in_chunks, stored
from hetnet.formats.loading import as_entities
from hetnet.graph import Class, Entities, Labels
from hetnet.results import Explanation, TieredPredictions


@register("preferential")
@estimator
class PreferentialClassifier(Wrapper):
    """Assigns labels as its classifier does, and says of each whether it is primary.

    `primary` is the relation that holds the primary labels, which is then hidden, or a mapping
    from entity ids to them; all other labels are secondary. A class's preference is learned
    with the weight 1 for a primary label and `secondary_weight` for a secondary one.

    >>> from hetnet.classify import KNN, ContentClassifier
    >>> texts, labels = ["oil price", "wheat price"] * 3, [["oil", "trade"], ["wheat", "trade"]] * 3
    >>> primary = {str(row): own[0] for row, own in enumerate(labels)}
    >>> model = PreferentialClassifier(ContentClassifier(KNN()), primary).fit(texts, labels)
    >>> model.classify(["oil"]).tiers(0)
    {'oil': 'primary', 'trade': 'secondary'}
    """

    stores = (
        "primary_",
        "primary_model_",
        "always_primary_",
        "one_primary_",
        "threshold_",
        "held_out_preferences_",
    )

    classifier: Classifier | None = None
    primary: str | Mapping[str, Any] = "major_subject"
    _: KW_ONLY
    secondary_weight: float = 0.5

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, time: Any = None) -> Self:
        """A primary label counts as a label even if `y` lacks it."""
        check_number("secondary_weight", self.secondary_weight, 0, 1)
        X = as_entities(X, y=y)
        labels = Labels.of(y, X.classes.ids)
        if len(labels) == len(X):
            labels, primary = self._with_primary(X, labels)
            if not primary.matrix.nnz:
                where = f" in {self.primary}" if isinstance(self.primary, str) else ""
                cure = "Name the relation that holds them."
                raise InputError(f"no training entity has a primary label{where}", cure=cure)
        super().fit(self._hidden(X), labels, sample_weight, time=time)
        self.threshold_ = self._threshold(np.arange(len(self.labels_)), self.held_out_.assigned)
        return self

    def preferences(self, X: Any) -> np.ndarray:
        """Entities by classes: the expected weight of each label, from 0 to 1."""
        X = self._aligned(X)
        return self._graded(self.class_scores(X), self.primary_model_.class_scores(X))

    def classify(self, X: Any, **options: Any) -> TieredPredictions:
        found = super().classify(X, **options)
        primary = self._promoted(
            lambda rows: self.preferences(found.X[rows]), found.assigned, self.threshold_
        )
        values = {field.name: getattr(found, field.name) for field in fields(found)}
        return TieredPredictions(**values, primary=primary)

    def outcome(self, X: Any = None, y: Any = None, **limits: Any) -> Outcome:
        """With the preferential F1 in `extra`. A test set's tiers also come from `primary`."""
        if X is None and self.labels_.is_timed:
            return super().outcome(**limits)
        if X is None:
            found, primary = super().outcome(**limits), self.primary_
            assigned, thresholds = stored(found.assigned), np.full(len(primary), np.inf)
            for train, test in self._folds():
                thresholds[test] = self._threshold(train, found.assigned)
            promoted = self._promoted(self.held_out_preferences_.__getitem__, assigned, thresholds)
        else:
            X = as_entities(X, self.training_)
            given = Labels.of(y, self.classes_.tolist()).over(self.labels_.classes)
            labels, primary = self._with_primary(X, given)
            found, X = super().outcome(X, labels, **limits), self._aligned(X)
            assigned = stored(found.assigned)
            promoted = self._promoted(
                lambda rows: self.preferences(X[rows]), assigned, self.threshold_
            )
        tiers = found.truth.matrix + primary.matrix, assigned.astype(int) + promoted
        return replace(found, extra=found.extra | preferential_f1(*tiers))

    def _fit(self, X: Entities, labels: Labels) -> None:
        self.primary_ = self._with_primary(X, labels)[1]
        self.model_ = self._new_model().fit(X, labels)
        self.primary_model_ = self._new_model().set_params(decide=None).fit(X, self.primary_)
        self.always_primary_ = self.primary_.all_labelled
        self.one_primary_ = bool(row_sums(self.primary_.matrix).max() == 1)

    def _unfitted_decider(self) -> Decider:
        given = self._inner_decider(self.training_, self.labels_)
        return given or self._new_model()._default_decider()

    def _explain(self, X: Entities, column: int) -> Explanation:
        return self.model_._explain(X, column)

    @derived
    def held_out_preferences_(self) -> ScoreTable:
        scores, primary = self.held_out_.scores, self.primary_model_._held_out_table()
        return in_chunks(scores.shape, lambda rows: self._graded(scores[rows], primary[rows]))

    def _graded(self, scores: np.ndarray, primary_scores: np.ndarray) -> np.ndarray:
        """A label's weight is `secondary_weight`, and the rest of 1 on top if it is primary."""
        primary = self.primary_model_.as_probabilities(primary_scores)[:, : scores.shape[1]]
        weight = self.secondary_weight
        return weight * self.as_probabilities(scores) + (1 - weight) * primary

    def _threshold(self, rows: np.ndarray, assigned: ScoreTable) -> float:
        """The preference from which an assigned label of these training rows is best primary."""
        graded, truth = [], []
        for part in (rows[s] for s in row_chunks((len(rows), assigned.shape[1]))):
            graded.append(self.held_out_preferences_[part][chosen := assigned[part]])
            truth.append(self.primary_[part].dense()[chosen])
        cuts = best_cuts(np.concatenate(graded)[:, None], np.concatenate(truth)[:, None])
        return float(cuts.thresholds[0])

    def _promoted(
        self,
        preferences: Callable[[slice], np.ndarray],
        assigned: sparse.csr_array,
        threshold: float | np.ndarray,
    ) -> sparse.csr_array:
        """The primary ones among the assigned labels. `threshold` may be one for each entity."""
        width, thresholds = len(self.labels_.classes), np.broadcast_to(threshold, assigned.shape[0])
        parts = [sparse.csr_array((0, width), dtype=bool)]
        for rows in row_chunks(assigned.shape):
            graded, chosen = preferences(rows), assigned[rows, :width].toarray()
            best = top_mask(np.where(chosen, graded, -1), 1)
            primary = (graded >= thresholds[rows, None]) & (best if self.one_primary_ else True)
            parts.append(cells_of(chosen, primary | best if self.always_primary_ else primary))
        promoted = sparse.vstack(parts, format="csr")
        promoted.resize(assigned.shape)
        return promoted

    def _with_primary(self, X: Entities, labels: Labels) -> tuple[Labels, Labels]:
        """All labels and the primary ones, in the same columns."""
        sets = [[_id(X, label) for label in own] for own in self._primary_labels(X)]
        new = [label for own in sets for label in own]
        labels = labels.over([*labels.classes.tolist(), *new])
        column = {label: place for place, label in enumerate(labels.classes.tolist())}
        rows = [row for row, own in enumerate(sets) for _ in own]
        primary = indicator(rows, [column[label] for label in new], labels.shape)
        every = labels.matrix.maximum(primary)
        return replace(labels, matrix=every, multilabel=True), replace(
            labels, matrix=primary, multilabel=True
        )

    def _primary_labels(self, X: Entities) -> list[list[Any]]:
        if isinstance(self.primary, Mapping):
            found = (self.primary.get(entity, []) for entity in X.ids)
            return [list(own) if isinstance(own, list | tuple | set) else [own] for own in found]
        graph, sets = X.graph.whole, defaultdict(list)
        entities, values = graph.assignments(graph.predicate_catalog.iri(self.primary))
        wanted = np.isin(entities, X.index)
        ids = {value: Class.of(graph, value).id for value in np.unique(values[wanted]).tolist()}
        for entity, value in zip(entities[wanted].tolist(), values[wanted].tolist(), strict=True):
            sets[entity].append(ids[value])
        return [sets[entity] for entity in X.index.tolist()]

    def _hidden(self, X: Entities) -> Entities:
        """As evidence, the primary labels would give the answers away."""
        if not isinstance(self.primary, str):
            return X
        iri = X.graph.whole.predicate_catalog.iri(self.primary)
        hiding, graph = replace(X.hiding, copies=(*X.hiding.copies, iri)), X.graph
        members = hiding.members(graph) if hiding.targets else np.arange(len(graph))
        hidden = graph.cached(hiding, lambda: hiding.apply(graph, members))
        return replace(X, hiding=hiding, graph=hidden)


def _id(X: Entities, label: Any) -> Any:
    member = X.classes.find(str(label))
    return member.id if member else label
