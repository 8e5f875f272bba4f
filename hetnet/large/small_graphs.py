"""Coded rows as a graph in memory: a sample, or one block."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hetnet.core.arrow import texts_of
from hetnet.core.texts import Texts
from hetnet.graph import Graph
from hetnet.graph.builder import stacked_features
from hetnet.graph.columns import Features, Literals, Nodes, Statements


def graph_of(
    like: Graph, nodes: Nodes, numbers: np.ndarray, statements: pa.Table, vectors: pa.Table
) -> Graph:
    """`like` with other content. The tables call the nodes by `numbers`, and are in order."""
    order = np.argsort(numbers, kind="stable")

    def local(column: pa.ChunkedArray) -> np.ndarray:
        return order[numbers.searchsorted(column.to_numpy(), sorter=order)].astype(np.int32)

    is_link = statements["object"].is_valid().to_numpy()
    literals, codes = _literals(statements.select(["value", "form"]).filter(~is_link))
    objects = np.empty(len(statements), np.int32)
    objects[is_link], objects[~is_link] = local(statements["object"].drop_null()), ~codes
    predicates, weights, derived = (
        statements[name].to_numpy() for name in ("predicate", "weight", "derived")
    )
    rows = Statements.of(local(statements["subject"]), predicates, objects, weights)
    features = {}
    for name in vectors["name"].unique().to_pylist():
        own = vectors.filter(pc.equal(vectors["name"], name))
        features[name] = stacked_features([Features(local(own["subject"]), _matrix(own))], nodes)
    rows = replace(rows, derived=derived).tidied()
    return replace(like, nodes=nodes, literals=literals, statements=rows, features=features)


def _literals(rows: pa.Table) -> tuple[Literals, np.ndarray]:
    """The distinct literals, and the code of each row's."""
    values, forms = (texts_of(column).dictionary_encode() for column in rows.columns)
    width = max(1, len(forms.dictionary))
    pairs = values.indices.to_numpy().astype(np.int64) * width + forms.indices.to_numpy()
    distinct, codes = np.unique(pairs, return_inverse=True)
    texts, form_codes = Texts(values.dictionary.take(distinct // width)), distinct % width
    return Literals(texts, form_codes.astype(np.int32), forms.dictionary.to_pylist()), codes


def _matrix(rows: pa.Table) -> sparse.csr_array:
    bounds = np.r_[0, pc.list_value_length(rows["columns"]).to_numpy().cumsum()]
    cells = (np.array(pc.list_flatten(rows[name])) for name in ("numbers", "columns"))
    return sparse.csr_array((*cells, bounds), (len(rows), pc.max(rows["width"]).as_py()))
