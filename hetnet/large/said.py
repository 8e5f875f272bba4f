"""A small graph as rows of text, which mean the same whichever piece they came from."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa

from hetnet.core.arrow import texts_of
from hetnet.graph import Graph
from hetnet.graph.columns import Literals, Statements


class Said(IntEnum):
    """What a row says."""

    # `object` is an IRI; or there is none, and a literal has a `value` and a `form`.
    STATEMENT = 0
    # The node `subject` has the id `value`.
    NODE = 1
    # The features `predicate` of `subject`, of which there are `width`.
    VECTOR = 2
    # `subject` and `object` are one entity.
    SAME = 3
    # `predicate` is called `value`. Its kind is declared as `form`, and seems to be `object`.
    PREDICATE = 4
    # The type `subject` is called `value`.
    TYPE = 5
    # The reader's warning `value`.
    WARNING = 6


_TEXT = pa.large_string()
SCHEMA = pa.schema(
    {
        "says": pa.int32(),
        # The number of the piece, and then of the row in it: the order of arrival.
        "place": pa.int64(),
        **dict.fromkeys(("subject", "predicate", "object", "value", "form"), _TEXT),
        "weight": pa.float32(),
        "derived": pa.bool_(),
        "width": pa.int32(),
        "columns": pa.list_(pa.int32()),
        "numbers": pa.list_(pa.float32()),
    }
)
# Places in one piece.
PIECE = 2**32


def said_by(graph: Graph, piece: int) -> pa.Table:
    """All of a graph but the names of its named graphs."""
    return pa.concat_tables([statements_said(graph, slice(None), piece), terms_said(graph, piece)])


def statements_said(graph: Graph, part: slice, piece: int) -> pa.Table:
    rows, iris = graph.statements[part], graph.nodes.iris.arrow
    predicates = texts_of(p.iri for p in graph.predicates)
    return _table(
        Said.STATEMENT,
        piece,
        subject=iris.take(np.ascontiguousarray(rows.subject)),
        predicate=predicates.take(np.ascontiguousarray(rows.predicate)),
        object=iris.take(pa.array(rows.object, mask=rows.object < 0)),
        **cells_of(rows, graph.literals),
    )


def cells_of(rows: Statements, literals: Literals) -> dict[str, Any]:
    """The columns of statements that name no node or predicate."""
    values = pa.array(~rows.object, mask=rows.object >= 0)
    return {
        "value": literals.values.arrow.take(values),
        "form": texts_of(literals.forms).take(pa.array(literals.form_codes).take(values)),
        "weight": np.ascontiguousarray(rows.weight),
        "derived": np.ascontiguousarray(rows.derived),
    }


def terms_said(graph: Graph, piece: int) -> pa.Table:
    """All but the statements."""
    nodes, iris, called = graph.nodes, graph.nodes.iris.arrow, graph.nodes.type_names
    merged = np.flatnonzero(nodes.canonical != np.arange(len(graph)))
    guessed = {field.iri: field.kind for field in graph.fields.values()}
    tables = [
        _table(Said.NODE, piece, subject=iris, value=nodes.ids.arrow),
        _table(
            Said.SAME, piece, subject=iris.take(merged), object=iris.take(nodes.canonical[merged])
        ),
        _table(
            Said.PREDICATE,
            piece,
            predicate=[p.iri for p in graph.predicates],
            value=[p.name for p in graph.predicates],
            form=[p.kind for p in graph.predicates],
            object=[guessed.get(p.iri) for p in graph.predicates],
        ),
        _table(Said.TYPE, piece, subject=list(called), value=list(called.values())),
        _table(Said.WARNING, piece, value=texts_of(graph.report.warnings)),
    ]
    return pa.concat_tables([*tables, *vectors_said(graph, piece)])


def vectors_said(graph: Graph, piece: int) -> Iterator[pa.Table]:
    for name, given in graph.features.items():
        size, matrix = len(given.entities), given.matrix
        bounds = matrix.indptr.astype(np.int32)
        yield _table(
            Said.VECTOR,
            piece,
            subject=graph.nodes.iris.arrow_at(given.entities),
            predicate=[name] * size,
            width=np.full(size, matrix.shape[1], np.int32),
            columns=pa.ListArray.from_arrays(bounds, matrix.indices.astype(np.int32)),
            numbers=pa.ListArray.from_arrays(bounds, matrix.data.astype(np.float32)),
        )


def _table(says: Said, piece: int, **given: Any) -> pa.Table:
    size = len(next(iter(given.values())))
    given |= {"says": np.full(size, says, np.int32), "place": piece * PIECE + np.arange(size)}
    columns = [given[f.name] if f.name in given else pa.nulls(size, f.type) for f in SCHEMA]
    return pa.table(columns, schema=SCHEMA)
