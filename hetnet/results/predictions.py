"""What a model says about entities."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike, atomic_output, check_suffix
from hetnet.core.frames import Tabular, pandas_frame
from hetnet.core.matrices import chunks, indicator, scale_rows
from hetnet.formats import save
from hetnet.formats.parquet import write_parquet
from hetnet.formats.registry import suffixes, writer_for
from hetnet.graph import Class, Entities, Graph
from hetnet.graph.classes import NO_CLASS
from hetnet.results.database import add_table, check_no_database
from hetnet.results.explanation import Explanation
from hetnet.results.own_values import own_keys, own_labels
from hetnet.results.prediction import Decision, Origin, Prediction, Suggestion
from hetnet.results.rdf import prediction_graph
from hetnet.results.sparql import Database
from hetnet.results.table import COLUMNS, TABLE_SUFFIXES, save_table

if TYPE_CHECKING:
    import rdflib

_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Tabular):
    """The labels of `X`. Iterate for a `Prediction` per entity, or look one up by its id.

    `scores` and `assigned` are sparse, entities by `classes`. Only the scores of assigned
    classes and of the few next best are kept.
    """

    X: Entities
    classes: list[Class]
    scores: sparse.csr_array
    assigned: sparse.csr_array
    certainty: np.ndarray
    evidence: np.ndarray
    model: Any
    # After a review: people's decisions, by row.
    decisions: Mapping[int, Decision] | None = None
    # The rows whose labels came with the input.
    given: frozenset[int] = frozenset()
    # If `X` came as a pandas DataFrame: its index.
    frame_index: Any = None

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        return f"<Predictions: {self.assigned.nnz:,} labels for {len(self):,} entities>"

    def __iter__(self) -> Iterator[Prediction]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, entity: str | int) -> Prediction:
        row = self.X.row_of(entity) if isinstance(entity, str) else range(len(self))[entity]
        graph, index = self.X.graph, int(self.X.index[row])
        return Prediction(
            graph.nodes.ids[index],
            graph.naming.name(index),
            self.suggestions(row),
            float(self.certainty[row]),
            bool(self.evidence[row]),
            (self.decisions or {}).get(row),
            self.origin(row),
        )

    def origin(self, row: int) -> Origin:
        """Where the labels of the entity at a position come from."""
        if row in (self.decisions or ()):
            return "person"
        return "given" if row in self.given else "model"

    def without_evidence(self) -> tuple[int, int]:
        """How many entities have no evidence, and how many labels they got all the same."""
        return int(np.count_nonzero(~self.evidence)), self.assigned[~self.evidence].nnz

    def with_decisions(self, decided: Mapping[int, Decision]) -> Predictions:
        """Put decisions, keyed by the graph's entities, in the place of predictions.

        They have a score and a certainty of 1. Entities that are not here yet are added.
        """
        found, rows = self._with_labels({entity: d.labels for entity, d in decided.items()})
        by_row = dict(zip(rows, decided.values(), strict=True))
        return replace(found, decisions={**(self.decisions or {}), **by_row})

    def with_given(self, labels: Mapping[int, Sequence[Class]]) -> Predictions:
        """Like `with_decisions`, for labels that came with the input. Decisions stay."""
        decided = set(self.X.index[list(self.decisions or ())].tolist())
        found, rows = self._with_labels({e: own for e, own in labels.items() if e not in decided})
        return replace(found, decisions=self.decisions or {}, given=self.given.union(rows))

    def suggestions(self, row: int) -> list[Suggestion]:
        """The kept classes of the entity at a position: assigned ones first, by falling score."""
        cells = slice(*self.scores.indptr[row : row + 2])
        scores = dict(
            zip(*(a[cells].tolist() for a in (self.scores.indices, self.scores.data)), strict=True)
        )
        chosen = set(self.assigned.indices[slice(*self.assigned.indptr[row : row + 2])].tolist())
        order = sorted(
            scores.keys() | chosen, key=lambda c: (c not in chosen, -scores.get(c, 0), c)
        )
        return [Suggestion(self.classes[c], scores.get(c, 0.0), c in chosen) for c in order]

    def rows(self) -> Iterator[dict[str, Any]]:
        """The table: a row per assigned label, and one with no label for an entity without any."""
        for _, columns in self._parts():
            yield from map(
                dict, map(zip, repeat(list(columns)), zip(*columns.values(), strict=True))
            )

    def to_columns(self, labels: Mapping[str, Any] | None = None) -> dict[str, list[Any]]:
        """The table by column, after the key that the entities' own table has.

        Keys and labels have the types that they came with, and no label is None. `labels`
        gives other values for the classes' ids.
        """
        return self._columns(labels)[1]

    def to_pandas(self) -> Any:
        """The table as a DataFrame, with the index of the DataFrame that was classified."""
        positions, columns = self._columns()
        frame = pandas_frame(columns)
        if self.frame_index is None:
            return frame
        # Pandas could not tell such a column from the level of the index.
        shared = [name for name in self.frame_index.names if name in columns]
        return frame.drop(columns=shared).set_axis(self.frame_index[positions])

    def _columns(
        self, labels: Mapping[str, Any] | None = None
    ) -> tuple[list[int], dict[str, list[Any]]]:
        positions, columns = list[int](), {name: list[Any]() for name in COLUMNS}
        for own, part in self._parts():
            positions += own
            for name, cells in part.items():
                columns.setdefault(name, []).extend(cells)
        labels = labels or own_labels(self.classes, self.X, self.model)
        columns["label"] = list(map(labels.get, columns["label"]))
        columns["label_name"] = [name or None for name in columns["label_name"]]
        keys = {name: [cells[n] for n in positions] for name, cells in own_keys(self.X).items()}
        keys = {
            # A database tells no name from another by its case.
            f"key_{name}" if name.lower() in columns and name != "entity" else name: values
            for name, values in keys.items()
        }
        return positions, keys | {name: v for name, v in columns.items() if name not in keys}

    def _parts(self) -> Iterator[tuple[list[int], dict[str, list[Any]]]]:
        """Some rows of the table at a time: the positions of their entities, and the columns."""
        # The last stands for no label.
        ids, names = (
            np.array([*(getattr(c, a) for c in self.classes), ""], object) for a in ("id", "name")
        )
        for part in chunks(len(self), _ROWS_AT_ONCE):
            rows, labels, scores = self._assigned_in(part)
            X, positions = self.X[part], (part.start + rows).tolist()
            rounded = np.array(_rounded(scores), object)
            rounded[labels < 0] = None
            columns = {
                "entity": X[rows].ids,
                "name": np.array(X.names, object)[rows].tolist(),
                "label": ids[labels].tolist(),
                "label_name": names[labels].tolist(),
                "score": rounded.tolist(),
                "certainty": _rounded(self.certainty[part][rows]),
                "evidence": self.evidence[part][rows].tolist(),
            }
            yield positions, columns | self._origin_columns(positions)

    def explain(self, entity: str, label: str | None = None) -> Explanation:
        """Why an entity has its score for a class, by default its best."""
        return self.model.explain(self.X[self.X.row_of(entity)], label)

    def save(self, path: PathLike) -> None:
        """Write a table or RDF, as the suffix says."""
        check_output(path)
        suffix = Path(path).suffix.lower()
        if suffix == ".parquet":
            with atomic_output(path) as stream:
                write_parquet(self.to_columns(), stream)
        elif suffix in TABLE_SUFFIXES:
            save_table(self.rows(), path)
        else:
            save(self.to_graph(), path)

    def to_database(self, place: PathLike, table: str) -> None:
        """Add `to_columns` as a new table to an SQLite or DuckDB file, or a database's address."""
        add_table(place, table, self.to_columns(), self.X)

    def to_graph(self) -> Graph:
        """The predictions alone, in the `hn:` vocabulary."""
        return prediction_graph(self.X, self, self.model, self._fingerprint(), self._primary())

    def to_rdflib(self, into: rdflib.Graph | None = None) -> rdflib.Graph:
        """Add the predictions to an rdflib graph, or to a new one."""
        from hetnet.results.rdflib_terms import add_to_rdflib

        return add_to_rdflib(self.to_graph(), into)

    def to_networkx(self, into: Any) -> Any:
        """Give the nodes of a networkx graph the attributes `predicted` and `certainty`."""
        nodes = {str(node): node for node in into}
        for prediction in self:
            if prediction.entity not in nodes:
                raise InputError(f"the networkx graph has no node {prediction.entity!r}")
            attributes = into.nodes[nodes[prediction.entity]]
            attributes.update(predicted=prediction.labels, certainty=prediction.certainty)
        return into

    def query(self, sparql: str, bindings: Mapping[str, Any] | None = None) -> rdflib.query.Result:
        """Run SPARQL over the graph and the predictions together; the answer has rdflib terms."""
        return self._database.query(sparql, bindings)

    def _caption(self) -> str:
        return f"{self.assigned.nnz:,} labels for {len(self):,} entities"

    def _fingerprint(self) -> str:
        """The same predictions always name the same run."""
        digest = hashlib.blake2s("\n".join(self.X.iris).encode(), digest_size=8)
        digest.update((self.X.hiding.label or "").encode())
        digest.update(self.scores.data.round(5).tobytes())
        digest.update(self.assigned.indices.astype("<i8").tobytes())
        return digest.hexdigest()

    def _primary(self) -> set[tuple[int, Class]]:
        """The rows and classes of primary labels, where labels have tiers."""
        return set()

    def _assigned_in(self, part: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows, columns and scores of some entities' labels, best first; -1 for no label."""
        assigned = self.assigned[part]
        rows, columns = assigned.nonzero()
        scores = self.scores[part][rows, columns] if len(rows) else np.empty(0)
        bare = np.flatnonzero(np.bincount(rows, minlength=assigned.shape[0]) == 0)
        rows, columns = np.r_[rows, bare], np.r_[columns, np.full(len(bare), -1)]
        scores = np.r_[scores, np.zeros(len(bare))]
        order = np.lexsort((columns, -scores, rows))
        return rows[order], columns[order], scores[order]

    def _origin_columns(self, rows: list[int]) -> dict[str, list[Any]]:
        if self.decisions is None:
            return {}
        reviewers = [made.reviewer if made else "" for made in map(self.decisions.get, rows)]
        return {"origin": list(map(self.origin, rows)), "reviewer": reviewers}

    def _with_labels(self, labels: Mapping[int, Sequence[Class]]) -> tuple[Self, list[int]]:
        """These entities' labels as certain ones, and the rows that they have then."""
        labels = {e: [c for c in own if c.id != NO_CLASS] for e, own in labels.items()}
        entities = np.array(list(labels), np.int32)
        added = np.setdiff1d(entities, self.X.index)
        X = self.X.select(np.r_[self.X.index, added])
        rows = X.rows_by_entity(X.graph)[entities].tolist()
        classes = {c.id: c for c in self.classes}
        classes |= {c.id: c for own in labels.values() for c in own if c.id not in classes}
        columns = {label: column for column, label in enumerate(classes)}
        pairs = zip(rows, labels.values(), strict=True)
        cells = [(row, columns[c.id]) for row, own in pairs for c in own]
        known = indicator([r for r, _ in cells], [c for _, c in cells], (len(X), len(classes)))
        is_known = np.isin(np.arange(len(X)), rows)

        def overruled(matrix: sparse.csr_array) -> sparse.csr_array:
            grown = matrix.copy()
            grown.resize(known.shape)
            return scale_rows(grown, ~is_known) + known

        found = replace(
            self,
            X=X,
            classes=list(classes.values()),
            scores=overruled(self.scores),
            assigned=overruled(self.assigned).astype(bool),
            certainty=np.where(is_known, 1.0, np.pad(self.certainty, (0, len(added)))),
            evidence=is_known | np.pad(self.evidence, (0, len(added))),
            frame_index=None if len(added) else self.frame_index,
        )
        return found, rows

    @cached_property
    def _database(self) -> Database:
        return Database(self.X.graph.whole, self.to_graph())


def _rounded(values: np.ndarray) -> list[float]:
    """To six digits. A whole number over a power of ten is the float nearest to that decimal."""
    values = np.asarray(values, float)
    with np.errstate(all="ignore"):
        powers = 10.0 ** (5 - np.floor(np.log10(np.abs(values))))
        rounded = np.rint(values * powers) / powers
    for place in np.flatnonzero(~((powers >= 1) & (powers < 1e22))).tolist():
        rounded[place] = float(f"{values[place]:.6g}")
    return rounded.tolist()


def check_output(path: PathLike) -> None:
    """Refuse a path that predictions cannot be saved to; cheap, so it can precede training."""
    check_no_database(path)
    if not writer_for(path, "write"):
        check_suffix(path, [*dict.fromkeys([*TABLE_SUFFIXES, *suffixes("write")])], "predictions")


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

    def _parts(self) -> Iterator[tuple[list[int], dict[str, list[Any]]]]:
        primary = {(row, label.id) for row, label in self._primary()}

        def tier(row: int, label: str) -> str:
            if not label or self.origin(row) != "model":
                return ""
            return "primary" if (row, label) in primary else "secondary"

        for rows, columns in super()._parts():
            yield rows, columns | {"tier": list(map(tier, rows, columns["label"]))}

    def _primary(self) -> set[tuple[int, Class]]:
        cells = zip(*self.primary.nonzero(), strict=True)
        return {(int(row), self.classes[column]) for row, column in cells}
