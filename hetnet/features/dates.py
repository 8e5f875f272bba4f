"""A view of dates that keeps more than their year."""

import math
from datetime import datetime
from typing import Any

import numpy as np

from hetnet.core.cache import cached
from hetnet.core.registry import register
from hetnet.features.base import View
from hetnet.features.newcomers import by_content
from hetnet.graph import Entities, Graph
from hetnet.graph.views import Field

_PARTS = ("", "the month of ", "the weekday of ", "the hour of ")


@register("dates")
class Dates(View):
    """For each attribute of dates: the moment, month, weekday and hour, each from −0.5 to 0.5.

    The moment's scale is the span of the graph's dates in training. A missing date gives zeros.
    """

    description = "its dates"
    stores = ("iris_", "names_", "spans_")

    def transform(self, X: Entities) -> np.ndarray:
        def rows(own: Entities) -> np.ndarray:
            return cached(self, own.graph, lambda: self._of_all(own.graph))[own.index]

        return by_content(rows, X)

    def get_feature_names_out(self) -> list[str]:
        return [part + name for name in self.names_ for part in _PARTS]

    def _fit(self, X: Entities, y: Any) -> None:
        self.iris_, self.names_, self.spans_ = [], [], []
        for field in X.graph.fields_of("number"):
            sample = field.codes[:: 1 + len(field) // 20]
            if any(math.isfinite(_parts(field.literals.values[code])[0]) for code in sample):
                days = _dates(field)[:, 0]
                self.iris_.append(field.iri)
                self.names_.append(field.name)
                self.spans_.append((float(np.nanmin(days)), float(np.nanmax(days))))

    def _of_all(self, graph: Graph) -> np.ndarray:
        rows = np.zeros((len(graph), len(self.iris_), len(_PARTS)), np.float32)
        for number, (first, last) in enumerate(self.spans_):
            values = _dates(field := graph.values_of(self.iris_[number]))
            values[:, 0] = (values[:, 0] - first) / max(1, last - first)
            valid = np.isfinite(values[:, 0])
            rows[field.entities[valid], number] = values[valid] - 0.5
        return rows.reshape(len(graph), -1)


def _dates(field: Field) -> np.ndarray:
    distinct, inverse = np.unique(field.codes, return_inverse=True)
    found = [_parts(field.literals.values[code]) for code in distinct.tolist()]
    return np.reshape(found, (-1, len(_PARTS))).astype(float)[inverse]


def _parts(text: str) -> tuple[float, ...]:
    """The day's number, and how far its year, week and day have gone; NaN if it is no date."""
    try:
        # Eight digits alone are a number, although Python reads them as a date.
        at = datetime.fromisoformat(text + "-01" * (len(text) == 7) if text[4:5] == "-" else "")
    except ValueError:
        return (math.nan,) * len(_PARTS)
    hour = (at.hour + at.minute / 60) / 24
    return at.toordinal() + hour, (at.month - 1) / 11, at.weekday() / 6, hour
