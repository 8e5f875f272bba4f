"""What no decision changes about the records: their words, years and bylines."""

from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from hetnet.core.errors import shortened
from hetnet.graph import Entities
from hetnet.graph.names import SCHEMA_PREDICATES
from hetnet.review.counts import years_of
from hetnet.server.browsing.text_index import index_of

_BYLINE_LINKS, _BYLINE_NAMES = 2, 3
_LEADING = SCHEMA_PREDICATES["author"], SCHEMA_PREDICATES["venue"]


class Catalogue:
    """The records `X`. With `only`, no other fields and relations can be searched or seen."""

    def __init__(self, X: Entities, only: Collection[str] | None = None) -> None:
        self.X, self.years = X, years_of(X)
        self.rows = X.rows_by_entity(X.graph)
        # A minted id is a long address, whose words all records would share.
        texts = [[] if "://" in id or id.startswith("urn:") else [id] for id in X.ids]
        bylines: list[list[str]] = [[] for _ in texts]
        for name, field in X.graph.fields.items():
            if only is None or name in only:
                for row, values in self._by_row(field.entities, field.codes):
                    texts[row] += (field.literals.values[code] for code in values)
        name_of = cache(X.graph.naming.name)
        relations = X.graph.relations.items()
        for name, relation in sorted(
            relations, key=lambda r: [r[1].iri != iri for iri in _LEADING]
        ):
            # A record is not found by the titles that it cites.
            is_own = self.rows[relation.targets] < 0
            if (only is None or name in only) and relation.iri != SCHEMA_PREDICATES["cites"]:
                for row, ends in self._by_row(relation.sources[is_own], relation.targets[is_own]):
                    texts[row] += (names := list(filter(None, map(name_of, ends))))
                    if names and len(bylines[row]) < _BYLINE_LINKS:
                        shown = "; ".join(names[:_BYLINE_NAMES])
                        bylines[row].append(
                            shortened(shown + "; …" * (len(names) > _BYLINE_NAMES), 90)
                        )
        self.bylines = [" · ".join(parts) for parts in bylines]
        self.index = index_of(["\n".join(parts) for parts in texts])

    def _by_row(self, entities: np.ndarray, values: np.ndarray) -> Iterator[tuple[int, list[int]]]:
        rows = self.rows[entities]
        order = np.argsort(rows, kind="stable")[np.count_nonzero(rows < 0) :]
        found, starts = np.unique(rows[order], return_index=True)
        ordered, ends = values[order].tolist(), [*starts[1:].tolist(), len(order)]
        for row, start, end in zip(found.tolist(), starts.tolist(), ends, strict=False):
            yield row, ordered[start:end]
