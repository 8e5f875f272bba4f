"""The closeness of a model's classes, by the name of its source."""

from pathlib import Path

from scipy import sparse

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.evaluate import Outcome
from hetnet.evaluate.near_misses import (
    SHARED_MEMBERS,
    closeness_by_centroids,
    closeness_by_hierarchy,
    closeness_by_members,
    read_closeness,
)
from hetnet.review.profiles import profiles

CLOSENESS_SOURCES = (*SHARED_MEMBERS, "cosine", "hierarchy")


def check_closeness_source(source: str) -> None:
    if source not in CLOSENESS_SOURCES and not Path(source).is_file():
        cure = f"Name a table, or one of {', '.join(CLOSENESS_SOURCES)}."
        raise InputError(f"there is no source of near misses {source!r}", cure=cure)


def class_closeness(
    model: Classifier, outcome: Outcome, source: str, encoding: str | None = None
) -> sparse.csr_array:
    """From the training data, the hierarchy or a file, with the columns of an outcome."""
    X, labels = model.training_, model.labels_.over(outcome.truth.classes)
    if source in SHARED_MEMBERS:
        if not labels.multilabel:
            notice("Single-label classes share no members; cosine or hierarchy finds near misses.")
        return closeness_by_members(labels, source)
    if source == "cosine":
        content = profiles(X, links=False)
        return closeness_by_centroids(labels, content if content.nnz else profiles(X))
    classes = [X.classes[label] for label in labels.classes]
    if source == "hierarchy":
        return closeness_by_hierarchy(classes, X.graph)
    return read_closeness(source, classes, encoding)
