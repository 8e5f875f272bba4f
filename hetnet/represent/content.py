"""All that an entity says about itself, as counts in fixed columns."""

from collections.abc import Collection, Iterable

import numpy as np
from scipy import sparse

from hetnet.components import register
from hetnet.graph import Entities, Graph, Vocabulary, term_counts
from hetnet.graph.views import Field
from hetnet.matrices import indicator
from hetnet.represent.phrases import without_chance_runs
from hetnet.represent.weighting import document_frequency
from hetnet.text import Analyzer

_BINS = 8


@register("content")
class Content:
    """Terms first; then categories, ranges of numbers and given features, each like a term.

    The columns are those that `X` uses. Nothing is negative: a feature with values below zero
    gets a second column for them.
    """

    def __init__(
        self, X: Entities, analyzer: Analyzer, fields: Collection[str] | None, min_df: int = 1
    ) -> None:
        graph = X.graph
        self.analyzer = analyzer
        self.only = None if fields is None else short_names(graph, fields)
        counts = term_counts(graph, analyzer)
        frequency = document_frequency(counts.of(X.index, self.only))
        used = np.flatnonzero(frequency >= min_df).tolist()
        if analyzer.phrases:
            used = without_chance_runs(used, counts.terms, frequency, len(X), analyzer)
        self.vocabulary = Vocabulary([counts.terms[column] for column in used])
        self.text_fields = [
            field.name for field in self._allowed(graph, "text") if _values(field, X.index).any()
        ]
        self.categories = {
            field.name: Vocabulary(sorted(set(np.array(field.values, object)[has])))
            for field in self._allowed(graph, "category")
            if (has := _values(field, X.index)).any()
        }
        self.bounds = {
            field.name: np.unique(np.quantile(field.numbers[has], np.arange(1, _BINS) / _BINS))
            for field in self._allowed(graph, "number")
            if (has := _values(field, X.index) & np.isfinite(field.numbers)).any()
        }
        self.features = {
            name: (block.matrix.shape[1], bool((block.matrix.data < 0).any()))
            for name, block in graph.features.items()
            if (self.only is None or name in self.only) and np.isin(block.entities, X.index).any()
        }
        # What each column is, for people.
        self.words = [counts.words[column] for column in used] + list(self._other_columns())

    @property
    def columns(self) -> list[str]:
        return self.vocabulary.terms + self.words[len(self.vocabulary) :]

    @property
    def fields(self) -> list[str]:
        return [*self.text_fields, *self.categories, *self.bounds, *self.features]

    @property
    def feature_columns(self) -> slice:
        count = sum(width * (1 + signed) for width, signed in self.features.values())
        return slice(len(self.words) - count, None)

    @property
    def read_texts(self) -> list[str] | None:
        """The text fields that count, in any graph; None for all."""
        if self.only is None or "text" in self.fields:
            return self.only
        return [*self.only, "text"]

    def counts(self, X: Entities, fields: Collection[str] | None = None) -> sparse.csr_array:
        """Entities by columns, from all fields or from some.

        Text counts whatever its field is called, so a model of titles can read a plain string.
        """
        graph, texts = X.graph, self.read_texts if fields is None else fields
        blocks = [term_counts(graph, self.analyzer).of(X.index, texts, self.vocabulary)]

        def wanted(name: str) -> bool:
            return fields is None or name in fields

        for name, values in self.categories.items():
            field = graph.fields.get(name) if wanted(name) else None
            columns = [values.position.get(value, -1) for value in field.values] if field else []
            blocks.append(_one_hot(field, np.array(columns), X, len(values)))
        for name, bounds in self.bounds.items():
            field = graph.fields.get(name) if wanted(name) else None
            numbers = field.numbers if field else np.empty(0)
            bins = np.where(np.isfinite(numbers), bounds.searchsorted(numbers), -1)
            blocks.append(_one_hot(field, bins, X, len(bounds) + 1))
        for name, (width, signed) in self.features.items():
            rows = X.features(name if wanted(name) else "", width)
            blocks += [rows.maximum(0), (-rows).maximum(0)][: 1 + signed]
        counts = sparse.hstack(blocks, format="csr", dtype=float)
        # In some releases of SciPy `maximum` stores zeros, which would count as occurrences.
        counts.eliminate_zeros()
        return counts

    def _allowed(self, graph: Graph, kind: str) -> list[Field]:
        fields = (field for field in graph.fields.values() if field.kind == kind)
        return [field for field in fields if self.only is None or field.name in self.only]

    def _other_columns(self) -> Iterable[str]:
        for name, values in self.categories.items():
            yield from (f"{name} = {value}" for value in values.terms)
        for name, bounds in self.bounds.items():
            yield f"{name} up to {bounds[0]:g}"
            yield from (f"{name} just above {bound:g}" for bound in bounds)
        for name, (width, signed) in self.features.items():
            for sign in ("", "negative ")[: 1 + signed]:
                yield from (f"{sign}{name} feature {column}" for column in range(width))


def short_names(graph: Graph, fields: Collection[str]) -> list[str]:
    catalog, fields = graph.predicate_catalog, [fields] if isinstance(fields, str) else fields
    return [name if name in graph.features else catalog.names[catalog.iri(name)] for name in fields]


def _values(field: Field, entities: np.ndarray) -> np.ndarray:
    return np.isin(field.entities, entities)


def _one_hot(field: Field | None, columns: np.ndarray, X: Entities, width: int) -> sparse.csr_array:
    if field is None:
        return sparse.csr_array((len(X), width))
    known = columns >= 0
    return indicator(field.entities[known], columns[known], (len(X.graph), width))[X.index]
