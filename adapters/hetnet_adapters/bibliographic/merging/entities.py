"""The entities behind the authors and venues that records mention."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from math import inf
from typing import Generic, TypeVar

from hetnet.formats import Reading
from hetnet.graph import names
from hetnet.graph.columns import Merge
from hetnet_adapters.bibliographic.emitter import Emitter
from hetnet_adapters.bibliographic.merging.clusters import Clusters
from hetnet_adapters.bibliographic.record import Person, Venue

M = TypeVar("M", Person, Venue)


class MentionedEntities(Generic[M]):
    """One entity of a type for each cluster of mentions, made when it is first linked to."""

    def __init__(
        self,
        reading: Reading,
        type: str,
        earlier: Sequence[M],
        mentions: Iterable[tuple[M, int | None]],
        cluster: Callable[[Sequence[M], bool], Clusters],
    ) -> None:
        """Each of the `mentions` comes with the year of its record."""
        self._years: dict[M, float] = {}
        for mention, year in mentions:
            self._years[mention] = min(self._years.get(mention, inf), year or inf)
        self._reading, self._type, self._earlier = reading, type, len(earlier)
        self._mentions: list[M] = list(dict.fromkeys(chain(earlier, self._years)))
        self._items: dict[M, int] = {mention: item for item, mention in enumerate(self._mentions)}
        self._clusters = cluster(self._mentions, reading.options.merge)
        self._groups = self._clusters.groups()
        self._nodes: dict[int, int] = {}
        self._described: set[int] = set()
        self._taken = {mention.iri for mention in earlier}
        self._lasting = set(self._taken)

    def node(self, mention: M, out: Emitter) -> int:
        root = self._clusters.root(self._items[mention])
        if root not in self._nodes:
            self._nodes[root] = self._create(root, out)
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

    def _create(self, root: int, out: Emitter) -> int:
        builder, items = self._reading.builder, self._groups[root]
        name, like = self._name(root), self._reading.options.like
        iris = list(dict.fromkeys(iri for item in items if (iri := self._mentions[item].iri)))
        if root < self._earlier and like:
            node = builder.node(iris[0], like.nodes.ids[like.nodes.by_iri[iris[0]]])
        elif named := [iri for iri in iris if not iri.startswith(names.BLANK)]:
            node = builder.node(named[0])
        else:
            node = builder.node(*self._new_identity(name, root))
            self._name_by_spellings(node, root, out)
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

    def _name_by_spellings(self, node: int, root: int, out: Emitter) -> None:
        """Each spelling has an IRI of its own, so a further record takes none away.

        That of the oldest record leads, since the records that are added are mostly newer.
        """
        builder, like = self._reading.builder, self._reading.options.like
        mentions = (self._mentions[item] for item in self._groups[root])
        spellings: dict[str, str] = {}
        for mention in sorted(mentions, key=lambda m: (self._years[m], m.name, m.identifiers)):
            identifier = min(mention.identifiers, default="")
            scope = f"{self._type}-{identifier}" if identifier else self._type
            spellings.setdefault(names.mint(names.ID, mention.name, scope), mention.name)
        for rank, (plain, spelling) in enumerate(spellings.items()):
            # What is derived from RDF is never written, so further spellings need no IRI.
            if rank and out.derived:
                break
            iri, count = plain, 1
            while iri in self._lasting or (like and iri in like.nodes.by_iri):
                iri = f"{plain}~{(count := count + 1)}"
            self._lasting.add(iri)
            other = builder.node(f"{iri}#spelling", spelling) if rank else node
            builder.lasting[other] = iri
            if rank:
                out.link(node, names.SAME_AS, other)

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
