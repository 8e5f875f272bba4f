"""Predictions whose labels are primary or secondary."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from hetnet.core.matrices import scale_rows
from hetnet.graph import Class
from hetnet.results.predictions import Predictions


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TieredPredictions(Predictions):
    """`primary` marks some of the assigned labels; tables get the column `tier`."""

    primary: sparse.csr_array

    def tiers(self, entity: str | int) -> dict[str, str]:
        """Each assigned label of an entity, with "primary" or "secondary"."""
        row = self.X.row_of(entity) if isinstance(entity, str) else entity
        primary = {self.classes[column].id for column in self.primary[[row]].indices}
        labels = sorted(self[row].labels, key=lambda label: label not in primary)
        return {label: "primary" if label in primary else "secondary" for label in labels}

    def _with_labels(self, labels: Mapping[int, Sequence[Class]]) -> tuple[Self, list[int]]:
        """Only the model's labels have tiers."""
        found, rows = super()._with_labels(labels)
        primary = self.primary.copy()
        primary.resize(found.assigned.shape)
        kept = scale_rows(primary, ~np.isin(found.X.index, list(labels))) > 0
        return replace(found, primary=kept), rows

    def rows(self) -> Iterator[dict[str, Any]]:
        ids = self.X.ids
        primary = {(ids[row], label.id) for row, label in self._primary()}
        for row in super().rows():
            tier = "primary" if (row["entity"], row["label"]) in primary else "secondary"
            has_tier = row["label"] and row.get("origin", "model") == "model"
            yield row | {"tier": tier if has_tier else ""}

    def _primary(self) -> set[tuple[int, Class]]:
        cells = zip(*self.primary.nonzero(), strict=True)
        return {(int(row), self.classes[column]) for row, column in cells}
