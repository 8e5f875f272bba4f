"""A source that the search may fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from scipy import sparse

from hetnet.features import View

# What `AutoClassifier(without=...)` can leave out.
PARTS = (
    *("phrases", "letters", "names", "svm", "centroids", "gaussian", "topics", "paths"),
    *("long paths", "identities", "labels", "tallies", "diffusion", "eigenvectors", "rivalry"),
    *("trees", "propagation", "self-training"),
)
Method = Literal[
    "linear", "gaussian", "svm", "centroids", "bayes", "votes", "given", "self-training", "trees"
]
# Essential sources are always tried, near ones if they agree with the labels at all, and far ones
# if they agree with what the others still get wrong. Late ones are tried if much is still wrong,
# and the last ones if some split of their columns explains it. Spread ones take a pass over a large
# graph. On one, the search ends before them if next to nothing is wrong.
Tier = Literal["essential", "near", "spread", "far", "late", "last"]

LINEAR: tuple[Method, ...] = ("linear",)
BOTH: tuple[Method, ...] = ("linear", "gaussian")


@dataclass(frozen=True, eq=False)
class Candidate:
    """A fitted view, and the methods of learning that suit it."""

    name: str
    view: View
    methods: tuple[Method, ...]
    tier: Tier = "essential"
    # The values touched in making one row.
    width: float = 0
    # These two are as for a `Source`.
    basic: bool = False
    blank: int = 0
    # From the view's columns to the classes, for the method "given", unless they are the same.
    weights: sparse.csr_array | None = None
