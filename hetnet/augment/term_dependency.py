"""Term × representation: a term brings in the terms that are related to it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.augment.knowledge import check_one_source, columns_of, graph_in
from hetnet.augment.mixing import Dependency, greatest_products, heaviest, scale_columns
from hetnet.augment.synonyms import Rule, given_synonyms, read_synonyms, skos_synonyms
from hetnet.core.errors import InputError
from hetnet.core.matrices import divide, indicator, normalise_rows, row_sums
from hetnet.core.registry import register
from hetnet.core.settings import check_choice, check_count, estimator
from hetnet.features.space import TermLookup, TermSpace
from hetnet.features.weighting import Weighting, document_frequency
from hetnet.graph import Entities, Labels, term_counts
from hetnet.graph.entities import population

# The pairs of a text grow with the square of its length, so only its main terms are paired.
_TERMS_PER_TEXT = 100


@register("term-dependency")
@estimator
class TermDependency(Dependency):
    """(1 − λ)·w(t,d) + λ·Σ P(t|t′)·w(t′,d). A term that no other leads to keeps its weight.

    `source` is "co-occurrence", in the task's entities or in the corpus `file`; "skos", for the
    labels of the concepts in the graph or in `file`; "synonyms", in `file`; or lists of synonyms.
    P(·|t′) sums to 1 over terms that training uses: by co-occurrence, the `related` closest ones.

    >>> from hetnet.features import Representation
    >>> cars = TermDependency([["car", "motor vehicle"]], strength=0.25)
    >>> plain = Representation("count", augment=[cars], normalise=False).fit(["car"], ["a"])
    >>> plain.transform(["motor vehicles"]).toarray().tolist()
    [[0.25]]
    """

    stores = ("lookup_", "dependency_", "rarity_")
    objectives = ("representation",)

    source: str | Sequence[Sequence[str]] = "co-occurrence"
    strength: float | str = "learned"
    _: KW_ONLY
    file: str | None = None
    related: int = 10

    def check(self, X: Entities, y: Labels) -> None:
        super().check(X, y)
        check_count("related", self.related)
        if self.source != "co-occurrence":
            self._synonyms(X)
        elif self.file is not None and not graph_in(self.file).fields_of("text"):
            raise InputError("the corpus has no text", file=self.file, cure="Name another.")

    def _learn(self, values: sparse.csr_array, X: Entities, y: Labels) -> None:
        context, used = self.context_, document_frequency(values) > 0
        self.lookup_: TermLookup | None = None
        if self.source == "co-occurrence" and self.file is None:
            links = co_occurrences(context.values(population(X)), used, self.related)
            self.dependency_ = normalise_rows(links)
        elif not isinstance(context, TermSpace) or context.terms is None:
            # Words say nothing of a relational classifier's vectors, whose columns are entities.
            self.dependency_ = sparse.csr_array((len(used), len(used)))
        else:
            find = self._in_corpus if self.source == "co-occurrence" else self._by_synonyms
            terms, links = find(context, used, X)
            self._keep(terms, normalise_rows(scale_columns(links, used)), context, X)

    def _mixer(self, values: sparse.csr_array, X: Entities) -> Callable[[float], sparse.csr_array]:
        sources, context = values, self.context_
        if self.lookup_ is not None and isinstance(context, TermSpace):
            further = context.weighting.apply(self.lookup_.counts(X), self.rarity_)
            sources = sparse.hstack([values, further], format="csr")
        related, moves = sources @ self.dependency_, document_frequency(self.dependency_) > 0
        return lambda strength: scale_columns(values, 1 - strength * moves) + strength * related

    def _keep(self, terms: list[str], links: sparse.csr_array, space: Any, X: Entities) -> None:
        """Give `dependency_` a row per column, then one per term that has no column."""
        position, width = space.terms.vocabulary.position, links.shape[1]
        rows = np.flatnonzero(row_sums(links)).tolist()
        further = [terms[row] for row in rows if terms[row] not in position]
        position = position | {term: width + i for i, term in enumerate(further)}
        places = [position[terms[row]] for row in rows]
        self.dependency_ = indicator(places, rows, (width + len(further), len(terms))) @ links
        if further:
            self.lookup_ = TermLookup(further, space.terms.analyzer, space.terms.only)
            self.rarity_ = self.lookup_.rarity(space.weighting, X)

    def _in_corpus(
        self, space: Any, used: np.ndarray, X: Entities
    ) -> tuple[list[str], sparse.csr_array]:
        corpus = graph_in(str(self.file))
        counted = term_counts(corpus, space.terms.analyzer)
        position = space.terms.vocabulary.position
        counts = counted.of(np.arange(len(corpus)))
        columns = np.array([position.get(term, -1) for term in counted.terms], int)
        wanted = np.r_[used, False][columns]
        links = co_occurrences(Weighting("bm25", counts).apply(counts), wanted, self.related)
        moved = indicator(np.flatnonzero(wanted), columns[wanted], (len(columns), len(used)))
        return counted.terms, links @ moved

    def _by_synonyms(
        self, space: Any, used: np.ndarray, X: Entities
    ) -> tuple[list[str], sparse.csr_array]:
        rules = self._synonyms(X)
        words = list(dict.fromkeys(word for rule in rules for side in rule for word in side))
        term_of = {word: space.terms.analyzer.phrase(word) for word in words}
        # Words with one stem are one term.
        spelling = {term: word for word, term in term_of.items() if term}
        row = {term: i for i, term in enumerate(spelling)}
        pairs = {(term_of[a], term_of[b]) for left, right in rules for a in left for b in right}
        cells = np.array([(row[a], row[b]) for a, b in pairs if a and b and a != b]).reshape(-1, 2)
        links = indicator(cells[:, 0], cells[:, 1], (len(row), len(row)))
        return list(row), links @ normalise_rows(columns_of(list(spelling.values()), space))

    def _synonyms(self, X: Entities) -> list[Rule]:
        if not isinstance(self.source, str):
            check_one_source(source=self.source, file=self.file)
            return given_synonyms(self.source)
        check_choice("source", self.source, ("co-occurrence", "skos", "synonyms"))
        if self.source == "skos":
            return skos_synonyms(X.graph if self.file is None else graph_in(self.file), self.file)
        if self.file is None:
            raise InputError("no file of synonyms is named", cure="Set `file`.")
        return read_synonyms(self.file)


def co_occurrences(vectors: sparse.csr_array, wanted: np.ndarray, count: int) -> sparse.csr_array:
    """Terms by terms: the number of texts that each shares with its closest `wanted` ones.

    Closeness is the cosine of the sets of texts. Meeting once does not count.

    >>> vectors = sparse.csr_array([[1.0, 1, 1], [1, 1, 0], [0, 0, 1]])
    >>> co_occurrences(vectors, np.ones(3, bool), 2).toarray().tolist()
    [[0.0, 2.0, 0.0], [2.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
    """
    repeated = scale_columns(vectors, document_frequency(vectors) > 1)
    present = (heaviest(repeated, _TERMS_PER_TEXT) > 0).astype(float)
    lengths = np.sqrt(document_frequency(present))
    unit = scale_columns(present, divide(1, lengths))
    own = np.arange(len(lengths))
    shared = greatest_products(unit.T, scale_columns(unit, wanted).T, count, own)
    both = np.repeat(lengths, np.diff(shared.indptr)) * lengths[shared.indices]
    shared.data = np.rint(shared.data * both)
    shared.data[shared.data < 2] = 0
    shared.eliminate_zeros()
    return shared
