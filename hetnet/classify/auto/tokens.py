"""The words of every entity in their order, from one pass over a graph's text."""

from array import array
from collections import defaultdict
from itertools import count

import numpy as np

from hetnet.graph import Graph
from hetnet.text import tokenize
from hetnet.text.languages import stem, stop_words


class Tokens:
    """Each entity's words without stop words: first its title or name, then its other fields."""

    def __init__(self, graph: Graph) -> None:
        titles = [field.iri for field in graph.naming.name_fields]
        fields = sorted(graph.fields_of("text"), key=lambda field: field.iri not in titles)
        nothing = np.empty(0, np.int32)
        owners = np.concatenate([nothing, *(field.entities for field in fields)])
        codes = np.concatenate([nothing, *(field.codes for field in fields)])
        order = np.argsort(owners, kind="stable")

        known: defaultdict[str, int] = defaultdict(count().__next__)
        known.update(dict.fromkeys(stop_words(graph.language), -1))
        stream, ends = array("i"), array("q", [0])
        for code in codes[order].tolist():
            stream.extend(map(known.__getitem__, tokenize(graph.literals.values[code])))
            ends.append(len(stream))
        everything = np.frombuffer(stream, np.int32)
        bounds = np.asarray(ends)[np.searchsorted(owners[order], np.arange(len(graph) + 1))]

        self.words = [word for word, code in known.items() if code >= 0]
        self.stems = stem(self.words, graph.language)
        self.stream = everything[everything >= 0]
        self._bounds = bounds - np.searchsorted(np.flatnonzero(everything < 0), bounds)
        self.lengths = np.diff(self._bounds)

    def of(self, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word of these entities: its row, its place in the text, and its code."""
        lengths = self.lengths[entities]
        rows = np.arange(len(entities), dtype=np.int32).repeat(lengths)
        places = np.arange(len(rows)) - (lengths.cumsum() - lengths).repeat(lengths)
        return rows, places, self.stream[self._bounds[entities].repeat(lengths) + places]


def tokens_of(graph: Graph) -> Tokens:
    return graph.cached("auto.tokens", lambda: Tokens(graph))
