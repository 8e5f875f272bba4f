"""Several views side by side, as one table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hetnet.core.blocks import each
from hetnet.core.matrices import side_by_side
from hetnet.core.registry import register
from hetnet.core.settings import checked_list, estimator
from hetnet.features.base import View, as_view, fitted
from hetnet.features.newcomers import latest
from hetnet.graph import Entities, Labels
from hetnet.graph.growth import is_local_work


@register("joined")
@estimator
class Joined(View):
    """The columns of narrow `views`, for a learner such as `BoostedTrees` that relates them.

    A view may come as a pair with words to follow its columns' names, such as "of its actors".
    """

    description = "several views together"
    stores = ("views_", "starts_")

    views: Sequence[Any]

    @property
    def needs_links(self) -> bool:  # type: ignore[override]
        return any(view.needs_links for _, view in self._parts)

    @property
    def _may_use_labels(self) -> bool:
        return any(view.uses_labels for _, view in self._parts)

    def check(self, X: Entities, y: Labels) -> None:
        for _, view in self._parts:
            view.check(X, y)

    def transform(self, X: Entities) -> np.ndarray:
        return (
            latest(self, X, self._rows).copy() if is_local_work(X.graph, X.index) else self._rows(X)
        )

    def adapt(self, X: Entities) -> None:
        self._measure(X)

    def column_count(self, X: Entities) -> int:
        return int(self.starts_[-1])

    def column_name(self, column: int) -> tuple[str, str]:
        part = int(self.starts_.searchsorted(column, "right")) - 1
        name, id = self.views_[part].column_name(column - int(self.starts_[part]))
        return f"{name} {self._parts[part][0]}".strip(), id

    def _rows(self, X: Entities) -> np.ndarray:
        return each(side_by_side, *(view.rows_of(X) for view in self.views_))

    def _fit(self, X: Entities, y: Any) -> None:
        self.views_ = [fitted(view, X, y) for _, view in self._parts]
        self._measure(X)

    def _measure(self, X: Entities) -> None:
        # Where each view's columns start, and then where they all end.
        self.starts_ = np.cumsum([0, *(view.column_count(X) for view in self.views_)])

    @property
    def _parts(self) -> list[tuple[str, View]]:
        pairs = (v if isinstance(v, tuple) else ("", v) for v in checked_list("views", self.views))
        return [(subject, as_view(view)) for subject, view in pairs]
