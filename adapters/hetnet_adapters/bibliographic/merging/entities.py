"""The entities behind the authors and venues that records mention."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Generic, TypeVar

from hetnet.formats import Reading
from hetnet.graph import names
from hetnet.graph.columns import Merge
from hetnet_adapters.bibliographic.emitter import Emitter
from hetnet_adapters.bibliographic.merging.clusters import Clusters
from hetnet_adapters.bibliographic.record import Person, Venue

M = TypeVar("M", Person, Venue)


class Mentioned(Generic[M]):
    """One entity of a type for each cluster of mentions, made when it is first linked to."""

    def __init__(
        self,
        reading: Reading,
        type: str,
        earlier: Sequence[M],
        mentions: Iterable[M],
        cluster: Callable[[Sequence[M], bool], Clusters],
    ) -> None:
        self._reading, self._type, self._earlier = reading, type, len(earlier)
        self._mentions: list[M] = list(dict.fromkeys(chain(earlier, mentions)))
        self._items: dict[M, int] = {mention: item for item, mention in enumerate(self._mentions)}
        self._clusters = cluster(self._mentions, reading.options.merge)
        self._groups = self._clusters.groups()
        self._nodes: dict[int, int] = {}
        self._described: set[int] = set()
        self._taken = {mention.iri for mention in earlier}

    def node(self, mention: M, out: Emitter) -> int:
        root = self._clusters.root(self._items[mention])
        if root not in self._nodes:
            self._nodes[root] = self._create(root)
        node = self._nodes[root]
        if mention.iri and not self._reading.options.merge:
            node = out.builder.node(mention.iri)
        if (key := 2 * node + out.derived) not in self._described:
            self._described.add(key)
            self._describe(node, root, out)
        return node

    def _name(self, root: int) -> str:
        """The earlier graph's name, else the fullest; WoS writes names in capitals only."""
        if root < self._earlier:
            return self._mentions[root].name
        found = [self._mentions[item].name for item in self._groups[root]]
        if self._type == "venue":
            return max(found, key=lambda name: (not name.isupper(), min(len(name), 60)))
        return max(found, key=lambda name: (len(name.replace(".", "")), not name.isupper()))

    def _create(self, root: int) -> int:
        builder, items = self._reading.builder, self._groups[root]
        name, like = self._name(root), self._reading.options.like
        iris = list(dict.fromkeys(iri for item in items if (iri := self._mentions[item].iri)))
        if root < self._earlier and like:
            node = builder.node(iris[0], like.nodes.ids[like.nodes.by_iri[iris[0]]])
        elif named := [iri for iri in iris if not iri.startswith(names.BLANK)]:
            node = builder.node(named[0])
        else:
            node = builder.node(*self._new_identity(name, root))
        for iri in iris:
            builder.merge(node, builder.node(iri))
        seen = {name}
        for item in items if self._reading.options.merge else ():
            spelling = self._mentions[item].name
            if spelling and spelling not in seen:
                seen.add(spelling)
                reason = self._clusters.reasons.get(item) or self._clusters.reasons[items[1]]
                builder.report.merges.append(Merge(name, spelling, f"{self._type}: {reason}"))
        return node

    def _new_identity(self, name: str, root: int) -> tuple[str, str]:
        """Its name, with an identifier or a number where a namesake has taken that."""
        identifier = min(self._clusters.identifiers_of(root), default="")
        id, count = name or identifier, 1
        while (iri := names.mint(names.ID, id, self._type)) in self._taken:
            count += 1
            id = f"{name} ({identifier if identifier and count == 2 else count})"
        self._taken.add(iri)
        return iri, id

    def _describe(self, node: int, root: int, out: Emitter) -> None:
        name = self._name(root)
        out.type(node, self._type)
        out.text(node, "name", name)
        for identifier in sorted(self._clusters.identifiers_of(root)):
            if not identifier.startswith("iri:"):
                out.text(node, "identifier", identifier, "id")
        for item in self._groups[root]:
            for spelling in getattr(self._mentions[item], "names", ()):
                if spelling != name:
                    out.text(node, "altLabel", spelling)
