"""What a relational classifier shows to its augmenters."""

from dataclasses import dataclass

from scipy import sparse

from hetnet.augment.neighbours import bounded_walk
from hetnet.components import register
from hetnet.graph import Entities, Path
from hetnet.represent.context import Context


@register("link-context")
@dataclass(frozen=True, eq=False)
class LinkContext(Context):
    """A relational classifier's vectors: the weights of the entities that its paths reach."""

    paths: list[Path]
    ids: list[str]

    @property
    def columns(self) -> list[str]:
        return self.ids

    def values(self, X: Entities) -> sparse.csr_array:
        return sum(self.fields(X).values(), sparse.csr_array((len(X), len(self.ids))))

    def fields(self, X: Entities) -> dict[str, sparse.csr_array]:
        walks = {str(path): bounded_walk(path, X.graph, X.index) for path in self.paths}
        for walk in walks.values():
            # The columns stay those of the training graph.
            walk.resize((len(X), len(self.ids)))
        return walks
