"""One table as the X of a classifier: an entity for each row, in the order of the rows."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.errors import InputError, listed
from hetnet.core.frames import is_frame, plain_values
from hetnet.core.notices import notice
from hetnet.formats import Reading, ReadOptions, load
from hetnet.formats.loading import options_like
from hetnet.formats.tables import Table
from hetnet.graph import Entities, GraphBuilder, names
from hetnet.graph.reconciling import FROM_FRAME
from hetnet_adapters.frames.columns import FrameColumn, columns_of, frame_table, table_of
from hetnet_adapters.tables.assembly import row_iris
from hetnet_adapters.tables.headings import LABEL

_KEY = "hetnet_row"
# The name of the features that a sparse or wide matrix of numbers gives.
_VECTORS = "X"
_WIDEST, _MOST_CODES = 100, 20


def rows_of(
    X: Any, like: Entities | None, y: Any, learning: bool, language: str | None
) -> Entities:
    """See `as_entities`.

    The rows of a table that was given as X are independent samples, as scikit-learn has them:
    neither an id, nor the index, nor equal content makes one of them another.
    """
    known = [] if like is None else like.graph.whole.report.frame_columns
    if like is not None and not known:
        return _rows_in_graph(X, like)
    if _are_vectors(X, like):
        _check_width(X.shape[1], known)
        return _vectors(X, like, learning)
    columns = columns_of(X) if is_frame(X) else _matrix_columns(X)
    columns = _as_known(columns, known) if known else _without_labels(columns, y)
    given = [column.name for column in columns]
    named = [replace(c, name=c.name or f"x{n}") for n, c in enumerate(columns)]
    table = table_of(named, "X")
    iris = _iris(table.source.digest, len(table.rows), learning)
    table = replace(
        table,
        header=[_KEY, *table.header],
        rows=[[iri, *row] for iri, row in zip(iris, table.rows, strict=True)],
        types={_KEY: "text", **table.types},
        primary_key=(_KEY,),
        name=None,
    )
    options = {"language": language} if like is None else options_like(like)
    roles = {_KEY: "id"} | ({} if known else _numbers_named_as_labels(table))
    graph = load(table, **options, columns=roles, merge=False)
    graph.report.frame_columns += [] if known else given
    index = [graph.nodes.by_iri[iri] for iri in iris]
    graph.nodes.set_ids(dict(zip(index, _ids(len(iris), like, learning), strict=True)))
    return Entities(graph, np.array(index, np.int32))


def _numbers_named_as_labels(table: Table) -> dict[str, str]:
    """The labels are not in X, so there y is a coordinate and target an amount."""
    return {
        key: "number"
        for position, key in enumerate(table.keys)
        if table.types[key] == "number" and LABEL.fullmatch(key)
        if len(set(table.column(position))) > _MOST_CODES
    }


def _iris(digest: str, count: int, learning: bool) -> list[str]:
    """A row that is asked about is never a training row, or its batch would change its answer."""
    return [f"{FROM_FRAME}{'known' if learning else 'asked'}-{digest}:{n}" for n in range(count)]


def _ids(count: int, like: Entities | None, learning: bool) -> list[str]:
    """Positions. Those of an update go on from the rows that the model has."""
    iris = like.graph.nodes.iris if like is not None and learning else ()
    first = sum(iri.startswith(FROM_FRAME) for iri in iris)
    return list(map(str, range(first, first + count)))


def _matrix_columns(X: Any) -> list[FrameColumn]:
    matrix = X.toarray() if sparse.issparse(X) else np.asarray(X)
    return [FrameColumn("", values) for values in matrix.T]


def _without_labels(columns: list[FrameColumn], y: Any) -> list[FrameColumn]:
    """With y = frame["genre"], a column genre that is left in X would give the answer away."""
    name = getattr(y, "name", None)
    own = [c for c in columns if name is not None and c.name == str(name) and len(columns) > 1]
    if own and list(map(str, own[0].values())) == list(map(str, plain_values(y))):
        notice(f"The column {name!r} of X holds the labels, and is left out.")
        return [column for column in columns if column is not own[0]]
    return columns


def _as_known(columns: list[FrameColumn], known: list[str]) -> list[FrameColumn]:
    """The columns that the model was trained on, in their order: by name, if both have names."""
    if not any(known) or not any(column.name for column in columns):
        _check_width(len(columns), known)
        return [replace(column, name=name) for column, name in zip(columns, known, strict=True)]
    by_name: dict[str, list[FrameColumn]] = {}
    for column in reversed(columns):
        by_name.setdefault(column.name, []).append(column)
    found, missing = [], []
    for name in known:
        if by_name.get(name):
            found.append(by_name[name].pop())
        else:
            missing.append(repr(name))
    if missing:
        problem = f"X lacks the column{'s' * (len(missing) > 1)} {listed(missing, 10)}"
        cure = "Give it all the columns that the model was trained on; they may be empty."
        raise InputError(problem, cure=cure)
    return found


def _check_width(width: int, known: list[str]) -> None:
    if known and width != len(known):
        problem = f"X has {width:,} columns, and the model was trained on {len(known):,}"
        raise InputError(problem)


def _are_vectors(X: Any, like: Entities | None) -> bool:
    """Such as a vectoriser's counts, or embeddings."""
    if like is not None:
        return _VECTORS in like.graph.features and not any(like.graph.report.frame_columns)
    if is_frame(X) or X.dtype.kind not in "biuf":
        return False
    return sparse.issparse(X) or (X.shape[1] > _WIDEST and bool(np.isfinite(X).all()))


def _vectors(X: Any, like: Entities | None, learning: bool) -> Entities:
    matrix = sparse.csr_array(X if sparse.issparse(X) else np.asarray(X), dtype=np.float32)
    parts = (matrix.indptr, matrix.indices, matrix.data)
    digest = hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:12]
    builder, count = GraphBuilder(), matrix.shape[0]
    index = list(map(builder.node, _iris(digest, count, learning), _ids(count, like, learning)))
    builder.links(index, "rdf:type", [builder.type("row")] * count)
    builder.features(_VECTORS, index, matrix)
    builder.report.frame_columns = [""] * matrix.shape[1] if like is None else []
    return Entities(builder.build(), np.array(index, np.int32))


def _rows_in_graph(frame: Any, like: Entities) -> Entities:
    """For a model of a graph, a frame is as a new file: its keys name entities and link to them."""
    if not is_frame(frame):
        problem = "X is a matrix, and the model was trained on entities or texts"
        raise InputError(problem, cure="Pass entities, a data frame or a list of texts.")
    table: Table = frame_table(frame)
    options = options_like(like)
    graph, known = load(table, **options), like.graph.whole
    if (known.predicate_codes.keys() - {names.RDF_TYPE}).isdisjoint(graph.predicate_codes):
        problem = f"the model was trained on none of the columns {listed(table.header)}"
        raise InputError(problem, cure=f"It knows {listed([*known.fields, *known.relations], 20)}.")
    rows = map(graph.nodes.as_read, row_iris(table, Reading(ReadOptions(**options)), graph))
    return Entities(graph, graph.nodes.canonical[np.array(list(rows), np.int32)])
