"""Collections: groups of entities, named by a relation, an attribute, a table or a source file."""

from pathlib import PurePath

import numpy as np
from scipy import sparse

from hetnet.augment.base import population
from hetnet.augment.knowledge import NamedEntities, check_one_source, entries
from hetnet.core.errors import InputError
from hetnet.core.matrices import indicator
from hetnet.core.registry import register
from hetnet.graph import Entities, Graph, Path, Vocabulary
from hetnet.graph.paths import MOST_ENDS


@register("collections")
class Collections:
    """The collections of a training graph, in a fixed order.

    `by` is a path or an attribute; `file` is a table with the columns `entity`, `collection` and
    perhaps `weight`. With neither, each file that was loaded is a collection, known by its name.
    """

    stores = ("path", "named", "attribute", "listed", "width", "values", "ends")
    ends = MOST_ENDS

    def __init__(self, by: str | None, file: str | None, X: Entities) -> None:
        check_one_source(by=by, file=file)
        graph, catalog = X.graph, X.graph.predicate_catalog
        self.path: Path | None = None
        self.named: NamedEntities | None = None
        self.attribute: str | None = None
        if file is not None:
            found = entries(None, file, ("entity", "collection"))
            self.named = NamedEntities(found, 0, X)
            names, columns = np.unique([entry.names[1] for entry in found], return_inverse=True)
            cells = [entry.weight for entry in found], (np.arange(len(found)), columns)
            self.listed = sparse.csr_array(cells, shape=(len(found), len(names)))
        elif by is not None and (by not in catalog or len(graph.links_of(catalog.iri(by)))):
            self.path, self.width = Path.parse(by, graph), len(graph)
        else:
            self.attribute = None if by is None else catalog.iri(by)
            self.values = Vocabulary(self._values(graph)[1])
            if by is None and len(np.unique(self.of(population(X)).indices)) < 2:
                cure = "Set `by` to a relation or an attribute, or load several files."
                raise InputError("all entities come from one file", cure=cure)

    def of(self, X: Entities) -> sparse.csr_array:
        """Entities by collections: the weight of each membership."""
        if self.named is not None:
            return self.named.matrix(X.graph)[X.index] @ self.listed
        if self.path is not None:
            walk = self.path.bounded_walk(X.graph, X.index, self.ends)
            walk.resize((len(X), self.width))
            return walk
        holders, values = self._values(X.graph)
        columns = np.array([self.values.position.get(value, -1) for value in values], int)
        known = np.flatnonzero(columns >= 0)
        return holders[X.index] @ indicator(known, columns[known], (len(values), len(self.values)))

    def _values(self, graph: Graph) -> tuple[sparse.csr_array, list[str]]:
        if self.attribute is not None:
            field = graph.values_of(self.attribute)
            return graph.cached(("one hot", self.attribute), field.one_hot)
        paths, origin = [name for name, _ in graph.report.files], graph.nodes.origin
        # Folders may move, so a file goes by its own name unless that is ambiguous.
        short = [PurePath(path).name for path in paths]
        names = [s if short.count(s) == 1 else p for s, p in zip(short, paths, strict=True)]
        known = np.flatnonzero(origin >= 0)
        return indicator(known, origin[known], (len(graph), len(names))), names
