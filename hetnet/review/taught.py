"""Entities whose decisions have trained the model, and which stay under review.

They still count in its progress, their checks still say how good the model is, and their
decisions may yet be undone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from hetnet.classify import Classifier
from hetnet.core.matrices import indicator, scale_rows
from hetnet.graph import Entities, Labels, align
from hetnet.graph.targets import untyped_peers
from hetnet.results import Predictions
from hetnet.review.given import given_labels, with_other_targets
from hetnet.review.log import DECIDING, TEXTS, Entry


def unlabelled(training: Entities) -> Entities:
    members, hiding = training.hiding.members(training.graph), training.hiding
    if not len(members):
        members = untyped_peers(training.graph.whole, np.unique(training.index), hiding.label)
    return training.select(np.setdiff1d(members, training.index))


def is_taught(X: Entities, training: Entities, before: Entities) -> np.ndarray:
    """Which of `X` are training entities that were none `before` the log."""
    now, then = (known.rows_by_entity(X.graph)[X.index] >= 0 for known in (training, before))
    return now & ~then


def with_taught(X: Entities, training: Entities, before: Entities, labels: Labels) -> Entities:
    """`X` and the taught entities of its files, unless it is a selection from the unlabelled."""
    if len(before) == len(training):
        return X
    targets = with_other_targets(X, training)
    others, aligned = targets[len(X) :], align(targets, training)[len(X) :]
    taught = is_taught(aligned, training, before)
    if not taught.any():
        return X
    if not np.isin(aligned.index[~taught], list(given_labels(targets, before, labels))).all():
        return X
    taught[taught] = [not iri.startswith(TEXTS) for iri in others[taught].iris]
    return X.select(np.r_[X.index, others.index[taught]])


def answers_for(model: Classifier, X: Entities, ready: Predictions | None) -> Predictions:
    """The model's answers, of which those for the first of `X` may be `ready`."""
    if ready is None:
        return model.classify(X)
    rest = X[len(ready) :]
    return _rows(X, np.arange(len(X)), ready, *([model.classify(rest)] if len(rest) else []))


def held_out_where(
    taught: np.ndarray, found: Predictions, held_out: Predictions
) -> tuple[Predictions, np.ndarray]:
    """With held-out answers for the `taught` rows that have one; and those rows."""
    X = found.X
    theirs = np.where(taught, held_out.X.rows_by_entity(X.graph)[X.index], -1)
    mixed = _rows(X, np.where(theirs < 0, np.arange(len(X)), len(X) + theirs), found, held_out)
    mixed = replace(mixed, certainty=mixed.certainty * found.evidence, evidence=found.evidence)
    return mixed, np.flatnonzero(theirs >= 0)


def as_proposed(
    taught: np.ndarray, found: Predictions, histories: Mapping[int, Sequence[Entry]]
) -> Predictions:
    """The `taught` rows with the labels that were proposed before the model knew the decision."""
    columns = {label.id: column for column, label in enumerate(found.classes)}
    cells = [
        (row, columns[label])
        for row in np.flatnonzero(taught).tolist()
        for first in [e for e in histories.get(found.X.index[row], ()) if e.action in DECIDING][:1]
        for label in first.proposed
        if label in columns
    ]
    proposed = indicator([r for r, _ in cells], [c for _, c in cells], found.assigned.shape)
    kept = scale_rows(found.assigned, ~taught)
    return replace(found, assigned=sparse.csr_array(kept + proposed > 0))


def _rows(X: Entities, rows: np.ndarray, *parts: Predictions) -> Predictions:
    """The answers for `X`, by their `rows` among all of the `parts`."""
    return Predictions(
        X,
        parts[0].classes,
        sparse.vstack([part.scores for part in parts], format="csr")[rows],
        sparse.vstack([part.assigned for part in parts], format="csr")[rows],
        np.concatenate([part.certainty for part in parts])[rows],
        np.concatenate([part.evidence for part in parts])[rows],
        parts[0].model,
    )
