"""Among very many relations or fields, finding the few that go with the labels.

Only what is far beyond chance counts, so noise is never picked, and cannot flatter the estimate.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from hetnet.classify.auto.content import Content
from hetnet.classify.auto.screening import group_signals
from hetnet.core.matrices import row_counts, some_of
from hetnet.core.sparse_rows import spans
from hetnet.graph import Entities, Labels, Step, distinct_steps, term_counts
from hetnet.graph.exploring import MAX_PATHS_A_LENGTH, degrees_by_step
from hetnet.graph.views import Field

# With up to so many fields, learners find the telling ones by themselves.
_FEW_FIELDS = 50
_SAMPLE, _MOST_CELLS = 2000, 3_000_000
_CHANCE = 0.01
_RANGES = 4

# For each value that an entity has: its row, the number of its relation or field, and its code.
Cells = tuple[np.ndarray, np.ndarray, np.ndarray]


def many_steps(X: Entities) -> list[Step]:
    """The steps that leave these entities, if they are too many to follow one by one."""
    if len(steps := distinct_steps(X.graph)) <= MAX_PATHS_A_LENGTH:
        return []
    used = np.unique(degrees_by_step(X.graph)[X.index].indices).tolist()
    return [steps[number] for number in used] if len(used) > MAX_PATHS_A_LENGTH else []


def telling_steps(X: Entities, labels: Labels, contents: Sequence[Content]) -> list[Step]:
    """Of `many_steps`, those whose ends, or their labels or content, tell; the strongest first."""
    if not (steps := many_steps(X)):
        return []
    graph = X.graph
    sample = some_of(np.arange(len(X)), _SAMPLE)
    row_of = X[sample].rows_by_entity(graph)
    rows, groups, ends = _cells(row_of, (step.ends(graph) for step in steps))
    others = X.index[sample][rows] != ends
    links = rows[others], groups[others], ends[others]
    trained = X.rows_by_entity(graph)[links[2]]
    peers = links[0][trained >= 0], links[1][trained >= 0], trained[trained >= 0]
    views = [content.view.transform_all(X) for content in contents]
    found = [links, _described(peers, labels.matrix)]
    found += [_described(links, view) for view in views if sparse.issparse(view)]
    return [steps[number] for number in _strongest(found, len(steps), labels[sample])]


def telling_fields(X: Entities, labels: Labels) -> list[Field]:
    """The text fields and attributes that tell most first; none if there are few."""
    graph, sample = X.graph, some_of(np.arange(len(X)), _SAMPLE)
    fields = [field for field in graph.fields.values() if field.kind != "id"]
    if len(fields) <= _FEW_FIELDS:
        return []
    row_of = X[sample].rows_by_entity(graph)
    rows, groups, codes = _cells(row_of, ((field.entities, _codes(field)) for field in fields))
    if len(np.unique(groups)) <= _FEW_FIELDS:
        return []
    is_text = np.array([field.kind == "text" for field in fields])[groups]
    found = [(rows[~is_text], groups[~is_text], codes[~is_text])]
    if is_text.any():
        counts = term_counts(graph)
        texts = rows[is_text], groups[is_text], counts.literals.searchsorted(codes[is_text])
        found.append(_described(texts, counts.tokens.counts()))
    return [fields[number] for number in _strongest(found, len(fields), labels[sample])]


def _codes(field: Field) -> np.ndarray:
    """A number's range, or else the literal."""
    if field.kind != "number":
        return field.codes
    ordered = np.sort(field.numbers)
    return ordered.searchsorted(field.numbers) * _RANGES // len(ordered)


def _cells(row_of: np.ndarray, groups: Iterable[tuple[np.ndarray, np.ndarray]]) -> Cells:
    """From each group's entities and their codes."""
    pairs = [(row_of[owners], codes) for owners, codes in groups]
    rows, codes = ([pair[side][pair[0] >= 0] for pair in pairs] for side in (0, 1))
    numbers = np.arange(len(rows)).repeat(list(map(len, rows)))
    return np.concatenate(rows), numbers, np.concatenate(codes)


def _described(cells: Cells, table: sparse.csr_array) -> Cells:
    """With the columns of a table in place of codes that are its rows; if many, a sample."""
    sizes = row_counts(table)[cells[2]]
    kept = some_of(np.arange(len(sizes)), _MOST_CELLS * len(sizes) // max(1, sizes.sum()))
    rows, groups, codes = (part[kept] for part in cells)
    which, places = spans(table.indptr[codes], table.indptr[codes + 1])
    return rows[which], groups[which], table.indices[places]


def _strongest(found: list[Cells], count: int, labels: Labels) -> list[int]:
    """The groups that pass a test in one of these ways, with Bonferroni's correction."""
    signals = np.max([group_signals(*cells, count, labels) for cells in found], axis=0)
    order = np.argsort(-signals, kind="stable")
    return order[signals[order] > -ndtri(_CHANCE / count / len(found))].tolist()
