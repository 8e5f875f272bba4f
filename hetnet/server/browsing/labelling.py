"""The labels of all records as columns, which a decision patches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from hetnet.graph import Class
from hetnet.graph.classes import NO_CLASS
from hetnet.results import Predictions

ORIGINS = ("model", "given", "person")
MODEL, GIVEN, PERSON = range(3)
# A record that a screener has not read, and one that is no part of the results.
UNREAD, ABSENT = -1, -2


class Verdict(NamedTuple):
    labels: Sequence[Class]
    reviewer: str


@dataclass(frozen=True, eq=False)
class Labelling:
    """The record `rows[i]` has the class `columns[i]` with `scores[i]`, and may have several."""

    classes: list[Class]
    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray
    # These have an item for each record.
    origins: np.ndarray
    certainty: np.ndarray
    reviewers: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def unread(cls, size: int, classes: list[Class]) -> Self:
        none = np.empty(0, int)
        return cls(classes, none, none, np.empty(0), np.full(size, UNREAD, np.int8), np.zeros(size))

    @classmethod
    def of(cls, results: Predictions, places: np.ndarray, size: int) -> Self:
        """Among `size` records, those of the results are at `places`."""
        origins, certainty = np.full(size, ABSENT, np.int8), np.zeros(size)
        origins[places], certainty[places] = MODEL, results.certainty
        origins[places[list(results.given)]] = GIVEN
        rows, columns = results.assigned.nonzero()
        scores = results.scores[rows, columns] if len(rows) else np.empty(0)
        return cls(results.classes, places[rows], columns, scores, origins, certainty)

    def patched(self, verdicts: Mapping[int, Verdict], undone: Sequence[int], base: Self) -> Self:
        """With these verdicts by row, and with the `undone` rows as they are in `base`."""
        classes, known = list(self.classes), {c.id: i for i, c in enumerate(self.classes)}
        cells = []
        for row, verdict in verdicts.items():
            for label in (label for label in verdict.labels if label.id != NO_CLASS):
                if known.setdefault(label.id, len(classes)) == len(classes):
                    classes.append(label)
                cells.append((row, known[label.id]))
        rows, columns = np.array(cells, int).reshape(-1, 2).T
        decided, back = (np.fromiter(found, int) for found in (verdicts, undone))
        stays, returns = ~np.isin(self.rows, np.r_[decided, back]), np.isin(base.rows, back)
        origins, certainty = self.origins.copy(), self.certainty.copy()
        origins[decided], certainty[decided] = PERSON, 1
        origins[back], certainty[back] = base.origins[back], base.certainty[back]
        reviewers = {**self.reviewers, **{row: v.reviewer for row, v in verdicts.items()}}
        for row in undone:
            del reviewers[row]
        return replace(
            self,
            classes=classes,
            rows=np.r_[self.rows[stays], base.rows[returns], rows],
            columns=np.r_[self.columns[stays], base.columns[returns], columns],
            scores=np.r_[self.scores[stays], base.scores[returns], np.ones(len(rows))],
            origins=origins,
            certainty=certainty,
            reviewers=reviewers,
        )

    def cells_of(self, label: str) -> np.ndarray:
        """The places in `rows` of a class, by its id."""
        column = next((i for i, known in enumerate(self.classes) if known.id == label), -1)
        return np.flatnonzero(self.columns == column)

    def members(self, label: str) -> np.ndarray:
        """Whether each record has a class; for "(none)", whether it has none."""
        found = np.zeros(len(self.origins), bool)
        found[self.rows if label == NO_CLASS else self.rows[self.cells_of(label)]] = True
        return ~found if label == NO_CLASS else found

    def labels_of(self, rows: np.ndarray) -> dict[int, list[Class]]:
        """The classes of some records, the best first."""
        cells = np.flatnonzero(np.isin(self.rows, rows))
        cells = cells[np.argsort(-self.scores[cells], kind="stable")]
        found: dict[int, list[Class]] = {row: [] for row in rows.tolist()}
        for row, column in zip(
            self.rows[cells].tolist(), self.columns[cells].tolist(), strict=True
        ):
            found[row].append(self.classes[column])
        return found
