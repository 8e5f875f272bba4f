"""The entities behind the authors and venues that records mention."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, compress, count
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
        mentions: list[M],
        years: Iterable[int | None],
        cluster: Callable[[Sequence[M], bool], Clusters],
    ) -> None:
        """`years` are those of the records of the `mentions`."""
        self._reading, self._type, self._earlier = reading, type, len(earlier)
        self._mentions: list[M] = list(dict.fromkeys(chain(earlier, mentions)))
        self._items: dict[M, int] = dict(zip(self._mentions, count()))
        self._clusters = cluster(self._mentions, reading.options.merge)
        self._groups = self._clusters.groups()
        # Only the spellings of one entity are ever compared by age.
        several = {self._mentions[i] for items in self._groups.values() if items[1:] for i in items}
        self._years: dict[M, float] = dict.fromkeys(several, inf)
        pairs = zip(mentions, years, strict=True) if several else ()
        for mention, year in compress(pairs, map(several.__contains__, mentions)):
            self._years[mention] = min(self._years[mention], year or inf)
        self._nodes: dict[int, int] = {}
        self._names: dict[int, str] = {}
        self._described: set[int] = set()
        self._taken = {mention.iri for mention in earlier}
        self._lasting = set(self._taken)

    def node(self, mention: M, out: Emitter) -> int:
        root = self._clusters.root(self._items[mention])
        name, identifiers = self._name(root), self._clusters.identifiers_of(root)
        if (node := self._nodes.get(root)) is None:
            node = self._nodes[root] = self._create(root, name, identifiers, out)
        if mention.iri and not self._reading.options.merge:
            node = out.builder.node(mention.iri)
        if (key := 2 * node + out.derived) not in self._described:
            self._described.add(key)
            self._describe(node, root, name, identifiers, out)
        return node

    def _name(self, root: int) -> str:
        """The earlier graph's name, else the fullest; WoS writes names in capitals only."""
        if root < self._earlier or len(self._groups[root]) == 1:
            return self._mentions[root].name
        if root not in self._names:
            found = [self._mentions[item].name for item in self._groups[root]]
            self._names[root] = max(found, key=_as_venue if self._type == "venue" else _as_person)
        return self._names[root]

    def _create(self, root: int, name: str, identifiers: Collection[str], out: Emitter) -> int:
        builder, items, like = out.builder, self._groups[root], self._reading.options.like
        iris = [iri for item in items if (iri := self._mentions[item].iri)]
        if root < self._earlier and like:
            node = builder.node(iris[0], like.nodes.ids[like.nodes.by_iri[iris[0]]])
        elif iris and (named := [iri for iri in iris if not iri.startswith(names.BLANK)]):
            node = builder.node(named[0])
        else:
            plain = names.mint(names.ID, name, self._type)
            node = builder.node(*self._new_identity(name, plain, identifiers))
            if len(items) > 1 or identifiers:
                self._name_by_spellings(node, root, out)
            else:
                builder.lasting[node] = self._unused(plain)
        for iri in iris:
            builder.merge(node, builder.node(iri))
        if len(items) > 1 and self._reading.options.merge:
            self._report_spellings(name, items)
        return node

    def _report_spellings(self, name: str, items: list[int]) -> None:
        seen, merges = {name}, self._reading.builder.report.merges
        for item in items:
            spelling = self._mentions[item].name
            if spelling and spelling not in seen:
                seen.add(spelling)
                reason = self._clusters.reasons.get(item) or self._clusters.reasons[items[1]]
                merges.append(Merge(name, spelling, f"{self._type}: {reason}"))

    def _new_identity(self, name: str, iri: str, identifiers: Collection[str]) -> tuple[str, str]:
        """Its name and the `iri` of that; with an identifier or a number if a namesake has it."""
        id, rank = name, 1
        if not name or iri in self._taken:
            identifier = min(identifiers, default="")
            id = name or identifier
            while (iri := names.mint(names.ID, id, self._type)) in self._taken:
                rank += 1
                id = f"{name} ({identifier if identifier and rank == 2 else rank})"
        self._taken.add(iri)
        return iri, id

    def _name_by_spellings(self, node: int, root: int, out: Emitter) -> None:
        """Each spelling has an IRI of its own, so a further record takes none away.

        That of the oldest record leads, since the records that are added are mostly newer.
        """
        builder, mentions = out.builder, [self._mentions[item] for item in self._groups[root]]
        if len(mentions) > 1:
            mentions.sort(key=lambda m: (self._years[m], m.name, m.identifiers))
        spellings: dict[str, str] = {}
        for mention in mentions:
            scope = f"{self._type}-{min(own)}" if (own := mention.identifiers) else self._type
            spellings.setdefault(names.mint(names.ID, name := mention.name, scope), name)
        for rank, (plain, spelling) in enumerate(spellings.items()):
            # What is derived from RDF is never written, so further spellings need no IRI.
            if rank and out.derived:
                break
            iri = self._unused(plain)
            other = builder.node(f"{iri}#spelling", spelling) if rank else node
            builder.lasting[other] = iri
            if rank:
                out.link(node, names.SAME_AS, other)

    def _unused(self, plain: str) -> str:
        iri, rank, like = plain, 1, self._reading.options.like
        while iri in self._lasting or (like and iri in like.nodes.by_iri):
            iri = f"{plain}~{(rank := rank + 1)}"
        self._lasting.add(iri)
        return iri

    def _describe(
        self, node: int, root: int, name: str, identifiers: Collection[str], out: Emitter
    ) -> None:
        out.type(node, self._type)
        out.text(node, "name", name)
        for identifier in sorted(identifiers) if identifiers else ():
            if not identifier.startswith("iri:"):
                out.text(node, "identifier", identifier, "id")
        for item in self._groups[root] if self._type == "venue" else ():
            for spelling in getattr(self._mentions[item], "names", ()):
                if spelling != name:
                    out.text(node, "altLabel", spelling)


def _as_venue(name: str) -> tuple[int, int]:
    return not name.isupper(), min(len(name), 60)


def _as_person(name: str) -> tuple[int, int]:
    return len(name.replace(".", "")), not name.isupper()
