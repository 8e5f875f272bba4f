"""Views of the labels that an entity's links lead to. Its own label never counts."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks import each, filled, marked, times
from hetnet.core.cache import cached
from hetnet.core.matrices import (
    distinct,
    divide,
    entry_rows,
    normalise_rows,
    row_sums,
    scale_rows,
    with_values,
    without,
)
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.features.base import View, named_neighbours
from hetnet.features.context import Context, augmented, check_augmenters, fit_augmenters
from hetnet.features.hubs import NO_HUBS, hubs_of, onward, steadied
from hetnet.features.neighbours import PathView, walk
from hetnet.graph import Entities, Labels, Path, known_labels, paths_to_labels
from hetnet.graph.growth import is_local_work
from hetnet.graph.needs import Walk, resized, supplied
from hetnet.graph.paths import MOST_ENDS, Hops
from hetnet.graph.timeline import undated
from hetnet.results.explanation import Contribution


@register("path-labels")
@estimator
class PathLabels(View):
    """A column for each class: Σ P(x|d)·label(x,c), over the ends x of one or more paths.

    A path that reaches no label is followed back. With no path, those of up to two steps
    that reach labels are used, or else those of up to four. Without `training_labels`, only the
    labels that the graph gives other types count, such as a venue's subject. Augmenters work on
    the weights P(x|d).
    """

    description = "the labels of linked entities"
    needs_links = leaves_own_label_out = True
    stores = ("paths_", "training_", "labels_", "augmenters_")

    path: str | Path | Sequence[str | Path] | None = None
    _: KW_ONLY
    training_labels: bool = True
    augment: Sequence[Any] = ()

    @property
    def path_text(self) -> str:
        return ", ".join(map(str, self.paths_))

    @property
    def _may_use_labels(self) -> bool:
        return self.training_labels or bool(self.augment)

    def check(self, X: Entities, y: Labels) -> None:
        self._given_paths(X)
        check_augmenters(self.augment, X, y)

    def transform(self, X: Entities) -> sparse.csr_array:
        known = self.known(X)
        if self.augmenters_:
            return times(self._augmented_links(X), known)
        if not self.paths_:
            return each(sparse.csr_array.multiply, known[X.index], 0)
        first, *rest = (
            p.gather(X.graph, X.index, known, earlier=self.training_labels) for p in self.paths_
        )
        own = known[X.index]
        # With a timeline only earlier labels count, and an entity's own is not among them.
        labelled = marked(X.index, (each(row_sums, own) > 0) & (X.graph.timeline is None))
        returning = np.zeros(len(labelled))
        for path in self.paths_ if len(labelled) else ():
            returning += path.returns(X.graph, labelled)
        return each(_less_own, sum(rest, first), own, filled(X.index, labelled, returning))

    def known(self, X: Entities) -> sparse.csr_array:
        """All entities of the graph by classes."""
        given = X.graph, self.training_, self.labels_
        return cached(self, X.graph, lambda: known_labels(*given).astype(float))

    def column_name(self, column: int) -> tuple[str, str]:
        return self.training_.classes[self.labels_.classes[column]].name, ""

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        known, weights = self.known(X), divide(amounts, vector)
        if self.augmenters_:
            walks = {"": self._augmented_links(X)}
        else:
            walks = {str(p): self._counted(p.walk(X.graph, X.index), X) for p in self.paths_}
        ends = {
            path: (w.indices, w.data * (known[w.indices] @ weights) * (w.indices != X.index))
            for path, w in walks.items()
        }
        return [Contribution.of("", p, (), named_neighbours(X.graph, *e)) for p, e in ends.items()]

    def _fit(self, X: Entities, y: Labels) -> None:
        blank = Labels(sparse.csr_array(y.shape, dtype=np.float32), y.classes, y.multilabel)
        self.training_, self.labels_ = X, y if self.training_labels else blank
        self.paths_ = self._given_paths(X)
        if self.path is None:
            self.paths_ = paths_to_labels(X, self.labels_, 2) or paths_to_labels(X, self.labels_, 4)
        elif self.training_labels:
            self.paths_ = [self._to_labels(path, X) for path in self.paths_]
        self.augmenters_: list[Any] = []
        if self.augment:
            context = LinkContext(self.paths_, X.graph.nodes.ids[:])
            self.augmenters_ = fit_augmenters(self.augment, context, context.values(X), X, y)

    def _given_paths(self, X: Entities) -> list[Path]:
        given = [self.path] if isinstance(self.path, str | Path) else self.path or ()
        return [Path.parse(path, X.graph) for path in given]

    def _to_labels(self, path: Path, X: Entities) -> Path:
        could_be_labelled, members = row_sums(self.known(X)) > 0, X.hiding.members(X.graph)
        could_be_labelled[members] = True
        alternatives: list[Hops] = []
        for single in (Path((hops,)) for hops in path.alternatives):
            starts = np.union1d(X.index, members)
            arrives = single.gather(undated(X.graph), starts, could_be_labelled[:, None]).nnz
            alternatives += (single if arrives else single.there_and_back()).alternatives
        return Path(tuple(alternatives))

    def _augmented_links(self, X: Entities) -> sparse.csr_array:
        augmenters, context = self.augmenters_, self.augmenters_[0].context_
        links = X.locally(
            lambda own: augmented(augmenters, context.values(own), own), context, *augmenters
        )
        return self._counted(each(without, each(resized, links, len(X.graph)), X.index), X)

    def _counted(self, reach: sparse.csr_array, X: Entities) -> sparse.csr_array:
        timeline = X.graph.timeline
        return timeline.earlier(reach, X.index) if timeline and self.training_labels else reach


def _less_own(
    scores: sparse.csr_array, own: sparse.csr_array, shares: np.ndarray
) -> sparse.csr_array:
    scores = scores - scale_rows(own, shares)
    # What rounding leaves of an entity's own label must not pass for evidence.
    scores.data[scores.data <= 1e-12] = 0
    scores.eliminate_zeros()
    return scores


@register("link-context")
@dataclass(frozen=True, eq=False)
class LinkContext(Context):
    """What `PathLabels` shows to its augmenters: the weights of the entities that it reaches."""

    paths: list[Path]
    ids: list[str]
    ends: int = MOST_ENDS

    @property
    def columns(self) -> list[str]:
        return self.ids

    def values(self, X: Entities) -> sparse.csr_array:
        return sum(self.fields(X).values(), sparse.csr_array((len(X), len(self.ids))))

    def fields(self, X: Entities) -> dict[str, sparse.csr_array]:
        return {str(walk.path): supplied(walk, X) for walk in self._needs}

    @property
    def _needs(self) -> list[Walk]:
        # The columns stay those of the training graph.
        return [Walk(path, self.ends, len(self.ids)) for path in self.paths]


@register("labelled-neighbours")
@estimator
class LabelledNeighbours(PathView):
    """A column for each other training entity: its weight at the end of a path."""

    description = "the labels of linked entities"
    pairwise = True
    stores = ("examples_", "hubs_")
    hubs_ = NO_HUBS

    path: str | Path

    def transform(self, X: Entities) -> sparse.csr_array:
        (*first, last), *others = self.path_.alternatives
        if (timeline := X.graph.timeline) is not None:
            reach = timeline.earlier(
                walk(self.path_, X)[:, self.examples_], X.index, self.examples_
            )
        elif others or not first:
            reach = walk(self.path_, X)[:, self.examples_]
        elif is_local_work(X.graph, X.index):
            front = walk(Path((tuple(first),)), X)
            passed = distinct(front.indices)
            links, *more = (step.rows(X.graph, passed).astype(float) for step in last)
            links = normalise_rows(steadied(sum(more, links), self.hubs_, passed))
            reach = front[:, passed] @ links[:, self.examples_]
        else:
            # Most ends have no label, so the last hop leaves them out from the start.
            arrival = cached(
                self, X.graph, lambda: onward(X.graph, last, self.hubs_)[:, self.examples_]
            )
            reach = times(walk(Path((tuple(first),)), X), arrival)
        return each(_of_others, reach, X.index, self.examples_)

    def adapt(self, X: Entities) -> None:
        self.hubs_ = NO_HUBS

    def explain(self, X: Entities, vector: np.ndarray, amounts: np.ndarray) -> list[Contribution]:
        others = named_neighbours(X.graph, self.examples_, amounts)
        return [Contribution.of("", self.path_text, neighbours=others)]

    def _fit(self, X: Entities, y: Any) -> None:
        super()._fit(X, y)
        self.examples_, self.hubs_ = X.index, hubs_of(X)


def _of_others(
    reach: sparse.csr_array, starts: np.ndarray, examples: np.ndarray
) -> sparse.csr_array:
    is_other = examples[reach.indices] != starts[entry_rows(reach)]
    reach = with_values(reach, (reach.data * is_other).astype(np.float32))
    reach.eliminate_zeros()
    return reach


def shown_classes(labels: Labels) -> slice:
    """The classes that need a column. Of two that exclude each other, one says all."""
    return slice(labels.shape[1] == 2 and not labels.multilabel, None)
