"""The records of a review or a screening with their labels as they are now."""

import threading
from abc import ABC, abstractmethod

import numpy as np

from hetnet.formats.votes import EXCLUDE, INCLUDE, MAYBE
from hetnet.graph import Class, Classes
from hetnet.graph.classes import NO_CLASS
from hetnet.review import Entry, Review
from hetnet.review.choices import class_ids
from hetnet.review.counts import ClassCounts
from hetnet.review.screening import Screening
from hetnet.review.screening.tally import CONFLICT
from hetnet.server import answers
from hetnet.server.browsing.catalogue import Catalogue
from hetnet.server.browsing.labelling import ABSENT, MODEL, ORIGINS, Labelling, Verdict
from hetnet.server.browsing.schemas import Filter, Remark, Row, WholeRecord
from hetnet.server.reasons import Fact, Passage, Piece, facts_of, passages_of

_VERDICTS = {
    word: Class(word, (name,))
    for word, name in (
        (INCLUDE, "Included"),
        (MAYBE, "Maybe"),
        (CONFLICT, "In conflict"),
        (EXCLUDE, "Excluded"),
    )
}


class Records(ABC):
    catalogue: Catalogue
    # What it is called to have no class.
    no_class: Class

    @abstractmethod
    def labelling(self, reviewer: str = "") -> Labelling:
        """As far as this reviewer may know it."""

    @abstractmethod
    def whole(self, row: int, reviewer: str) -> WholeRecord: ...

    def find(self, wanted: Filter, labels: Labelling) -> np.ndarray:
        """The rows that pass a filter, in its order."""
        years, certainty = self.catalogue.years, labels.certainty
        found = (labels.origins != ABSENT) & self.catalogue.index.find(wanted.text)
        if wanted.label is not None:
            found &= labels.members(self.class_id(wanted.label, labels))
        if wanted.origin is not None:
            found &= labels.origins == ORIGINS.index(wanted.origin)
        if wanted.undated:
            found &= years == 0
        if wanted.year_from is not None or wanted.year_to is not None:
            last = 9999 if wanted.year_to is None else wanted.year_to
            found &= (years >= (wanted.year_from or 1)) & (years <= last)
        if wanted.certainty_from is not None:
            found &= (labels.origins == MODEL) & (certainty >= wanted.certainty_from)
        if wanted.certainty_below is not None:
            found &= (labels.origins == MODEL) & (certainty < wanted.certainty_below)
        rows = np.flatnonzero(found)
        if wanted.order == "input":
            return rows
        # Records without a year, or without a certainty, come last either way.
        by_year = wanted.order in ("newest", "oldest")
        values = (years if by_year else certainty)[rows]
        has = values > 0 if by_year else labels.origins[rows] == MODEL
        keys = np.where(has, values if wanted.order in ("oldest", "uncertain") else -values, 9999)
        return rows[np.argsort(keys, kind="stable")]

    def class_id(self, label: str, labels: Labelling) -> str:
        return label if label == NO_CLASS else class_ids(self.classes(labels), [label])[0]

    def classes(self, labels: Labelling) -> Classes:
        return Classes(tuple(labels.classes))

    def listed(self, rows: np.ndarray, labels: Labelling) -> list[Row]:
        catalogue, X, classes = self.catalogue, self.catalogue.X[rows], labels.labels_of(rows)
        return [
            Row.model_validate(
                {
                    "entity": entity,
                    "iri": iri,
                    "name": name,
                    "byline": catalogue.bylines[row],
                    "year": int(catalogue.years[row]) or None,
                    "labels": classes[row],
                    "origin": ORIGINS[origin] if origin >= 0 else None,
                    "certainty": labels.certainty[row] if origin == MODEL else None,
                    "reviewer": labels.reviewers.get(row),
                }
            )
            for row, origin, entity, iri, name in zip(
                rows.tolist(), labels.origins[rows].tolist(), X.ids, X.iris, X.names, strict=True
            )
        ]

    def counts(self, rows: np.ndarray, labels: Labelling) -> ClassCounts:
        places = np.full(len(labels.origins), -1)
        places[rows] = np.arange(len(rows))
        kept = places[labels.rows] >= 0
        cells = places[labels.rows[kept]], labels.columns[kept]
        years, guessed = self.catalogue.years[rows], labels.origins[rows] == MODEL
        return ClassCounts.of(labels.classes, *cells, years, guessed, self.no_class)

    def _row(self, row: int, labels: Labelling) -> Row:
        return self.listed(np.array([row]), labels)[0]


class ReviewRecords(Records):
    """For one model of a review."""

    no_class = Class(NO_CLASS, ("No class",))

    def __init__(self, review: Review) -> None:
        self._review, self._lock = review, threading.Lock()
        self._results = results = review.results(decided=False)
        X = review.scope.select(np.union1d(review.scope.index, results.X.index))
        self.catalogue = Catalogue(X)
        self._base = Labelling.of(results, self.catalogue.rows[results.X.index], len(X))
        self._now, self._standing = self._base, dict[int, Entry]()
        self.labelling()

    def labelling(self, reviewer: str = "") -> Labelling:
        with self._lock:
            before, standing = self._standing, self._review.standing()
            if standing is not before:
                rows, known = self.catalogue.rows, self.catalogue.X.classes
                verdicts = {
                    int(rows[entity]): Verdict(
                        [known.find(label) or known[label] for label in entry.labels],
                        entry.reviewer,
                    )
                    for entity, entry in standing.items()
                    if before.get(entity) is not entry
                }
                undone = rows[list(before.keys() - standing.keys())].tolist()
                self._now = self._now.patched(verdicts, undone, self._base)
                self._standing = standing
            return self._now

    def classes(self, labels: Labelling) -> Classes:
        return Classes(tuple(dict.fromkeys([*labels.classes, *self._review.classes])))

    def whole(self, row: int, reviewer: str) -> WholeRecord:
        X, labels = self.catalogue.X[row], self.labelling()
        found = WholeRecord(
            **vars(self._row(row, labels)), passages=passages_of(X), facts=facts_of(X)
        )
        if self._base.origins[row] == MODEL:
            prediction = self._results[X.iris[0]]
            found.suggestions = answers.suggested(prediction.suggestions)
            found.evidence = prediction.evidence
        if entry := self._standing.get(int(X.index[0])):
            decision = "accepted" if entry.action == "accept" else "corrected"
            remark = Remark(
                reviewer=entry.reviewer, decision=decision, note=entry.note or "", time=entry.time
            )
            found.remarks = [remark]
        return found


class ScreeningRecords(Records):
    """Only what describes a publication shows, since a file may hold earlier decisions."""

    no_class = Class(NO_CLASS, ("Unread",))

    def __init__(self, screening: Screening) -> None:
        self._screening, content = screening, screening.content
        self.catalogue = Catalogue(content.X, [*content.used, "identifier", "doi", "pmid", "year"])
        self._base = Labelling.unread(len(content.X), list(_VERDICTS.values()))
        self._made: dict[str | None, tuple[int, Labelling]] = {}

    def viewer(self, reviewer: str) -> str | None:
        """Whose votes are seen; None stands for everyone's."""
        return reviewer if self._screening.blind else None

    def labelling(self, reviewer: str = "") -> Labelling:
        viewer, version = self.viewer(reviewer), len(self._screening.log)
        made = self._made.get(viewer)
        if made is None or made[0] != version:
            tally = self._screening.seen_by(viewer)
            verdicts = {
                row: Verdict([_VERDICTS[word]], ", ".join(tally.votes[row]))
                for row, word in tally.verdicts.items()
            }
            made = version, self._base.patched(verdicts, [], self._base)
            self._made = {v: m for v, m in self._made.items() if m[0] == version} | {viewer: made}
        return made[1]

    def whole(self, row: int, reviewer: str) -> WholeRecord:
        id = self._screening.ids[row]
        details = self._screening.record(id)
        texts = {name: details.pop(name) for name in ("id", "title", "abstract")}
        votes = self._screening.votes(id, self.viewer(reviewer))
        return WholeRecord(
            **vars(self._row(row, self.labelling(reviewer))),
            passages=[
                Passage(field=name, pieces=[Piece(text=texts[name])])
                for name in ("title", "abstract")
                if texts[name]
            ],
            facts=[Fact(name=name, values=[v], more=0) for name, v in details.items() if v],
            remarks=[Remark.model_validate(vote._asdict()) for vote in votes],
        )


def records_of(job: Review | Screening) -> Records:
    return ReviewRecords(job) if isinstance(job, Review) else ScreeningRecords(job)
