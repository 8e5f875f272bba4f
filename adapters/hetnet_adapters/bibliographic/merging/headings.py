"""From subject headings to classes: those of a loaded vocabulary, where there is one."""

import re
from collections import Counter
from collections.abc import Iterable

from hetnet.core.errors import listed
from hetnet.formats import Reading
from hetnet.graph import Graph, names
from hetnet.graph.classes import concepts
from hetnet.graph.revision import successors
from hetnet_adapters.bibliographic.cleaning import label_key
from hetnet_adapters.bibliographic.emitter import Emitter
from hetnet_adapters.bibliographic.record import Heading

_LABELS = ("skos:prefLabel", "rdfs:label", "skos:altLabel", "skos:hiddenLabel")
# Starts the IRI of a class that is known by an authority number.
_NUMBERED = f"{names.ID}authority:"


class Headings:
    """Matches a heading by its URI or authority number, else a preferred label, else another.

    Make it once all vocabularies have been read. `headings` are all those that will be asked for.
    """

    def __init__(self, reading: Reading, headings: Iterable[Heading]) -> None:
        self._reading = reading
        self._by_authority: dict[str, str] = {}
        self._by_label: dict[str, str] = {}
        self._retired: set[str] = set()
        self._successors: dict[str, str] = {}
        # For stated and for derived statements: each heading's node, and what is wrong with it.
        self._nodes: tuple[dict[Heading, int], ...] = {}, {}
        self._faults: dict[Heading, str] = {}
        self._minted: dict[str, int] = {}
        self._trouble: dict[str, Counter[str]] = {"missing": Counter(), "retired": Counter()}
        distinct = dict.fromkeys(headings)
        if distinct and reading.builder.knows(names.CONCEPT):
            self._index(reading.builder.build())
        self._has_vocabulary = bool(self._by_authority)
        self._like = reading.options.like and reading.options.like.whole
        if distinct and self._like:
            self._index(self._like)
        # The authorities that have each name. A number and a URI that ends in it are one.
        self._authorities: dict[str, dict[str, str]] = {}
        for heading in sorted(distinct, key=lambda heading: not names.is_iri(heading.authority)):
            if heading.label and heading.authority:
                found = self._authorities.setdefault(_name_key(heading), {})
                found.setdefault(_number(heading.authority), heading.authority)

    def node(self, heading: Heading, out: Emitter) -> int:
        return self.nodes([heading], out)[0]

    def nodes(self, headings: list[Heading], out: Emitter) -> list[int]:
        known = self._nodes[out.derived]
        try:
            found = list(map(known.__getitem__, headings))
        except KeyError:
            for heading in (heading for heading in headings if heading not in known):
                known[heading], trouble = self._resolve(heading, out)
                self._faults |= {heading: trouble} if trouble else {}
            found = list(map(known.__getitem__, headings))
        for heading in filter(self._faults.__contains__, headings) if self._faults else ():
            self._trouble[self._faults[heading]][heading.label or heading.authority] += 1
        return found

    def report(self) -> None:
        for trouble, problem in (
            ("missing", "the vocabulary lacks {}; each is kept as a class of its own"),
            ("retired", "the vocabulary marks as deprecated, with no replacement, {}"),
        ):
            if found := self._trouble[trouble]:
                examples = listed(label for label, _ in found.most_common())
                labels, uses = _counted(len(found), "label"), _counted(found.total(), "time")
                self._reading.warn(problem.format(f"{labels}, used {uses} ({examples})"))

    def _resolve(self, heading: Heading, out: Emitter) -> tuple[int, str]:
        builder = out.builder
        if iri := self._match(heading):
            iri = self._successors.get(iri, iri)
            is_earlier = self._like is not None and not builder.knows(iri)
            if self._like is not None and is_earlier:
                node = builder.node(iri, self._like.nodes.ids[self._like.nodes.by_iri[iri]])
                out.type(node, "class")
                return node, ""
            return builder.node(iri), "retired" * (iri in self._retired)
        iri, id = self._own_class(heading)
        if iri not in self._minted:
            self._minted[iri] = node = builder.node(iri, id)
            out.type(node, "class")
            out.text(node, "prefLabel", heading.subdivided or heading.label)
            if heading.broader:
                out.link(node, "broader", self._resolve(heading.broader, out)[0])
        return self._minted[iri], "missing" * self._has_vocabulary

    def _own_class(self, heading: Heading) -> tuple[str, str]:
        """The IRI and the id of a heading that nothing read earlier has."""
        key, authority = _name_key(heading), heading.authority
        name, namesakes = heading.subdivided or heading.label, self._authorities.get(key, {})
        if authority and not names.is_iri(authority):
            authority = namesakes.get(_number(authority), "")
        # MEDLINE text only names a heading that PubMed XML also gives a URI.
        elif not authority and len(namesakes) == 1:
            (authority,) = namesakes.values()
        if names.is_iri(authority):
            return authority, authority
        if not authority:
            return names.mint(names.ID, key, "class"), name or heading.authority
        is_shared = len(namesakes) > 1 or key in self._by_label
        # Beside subdivisions, the number may be that of the main heading only.
        divisions = label_key(heading.subdivided.removeprefix(heading.label))
        iri = _NUMBERED + names.mint("", authority.replace(" ", "") + divisions)
        return iri, f"{name} {authority}" if is_shared else name

    def _match(self, heading: Heading) -> str | None:
        if heading.authority and (iri := self._by_authority.get(authority_key(heading.authority))):
            return iri
        keys = (label_key(label) for label in (heading.subdivided, heading.label) if label)
        iri = next((self._by_label[key] for key in keys if key in self._by_label), "")
        # Among earlier headings, one label under two authorities is two classes.
        has_authority = iri.startswith(_NUMBERED) or not iri.startswith(names.ID)
        return None if heading.authority and has_authority and not self._has_vocabulary else iri

    def _index(self, graph: Graph) -> None:
        iris, canonical = graph.nodes.iris[:], graph.nodes.canonical.tolist()
        members, current = (
            set(graph.members_of(names.CONCEPT).tolist()),
            set(concepts(graph).tolist()),
        )
        self._retired |= {iris[node] for node in members - current}
        for old, new in successors(graph).items():
            if new is not None:
                self._successors.setdefault(iris[old], iris[new])
        for node, entity in enumerate(canonical):
            if entity in members:
                for spelling in (iris[node], names.local_name(iris[node])):
                    self._by_authority.setdefault(authority_key(spelling), iris[entity])
        language = f"@{graph.language}"
        labels = []
        for rank, name in enumerate(_LABELS):
            field = graph.values_of(names.expand(name, names.PREFIXES))
            for node, code in zip(field.entities.tolist(), field.codes.tolist(), strict=True):
                if node in members:
                    is_foreign = graph.literals.form(code) != language
                    label = label_key(graph.literals.values[code])
                    labels.append((node not in current, rank, is_foreign, label, iris[node]))
        for *_, label, iri in sorted(labels):
            self._by_label.setdefault(label, iri)


def authority_key(authority: str) -> str:
    """
    >>> authority_key("(DLC)sh 85-1"), authority_key("https://id.example/sh1")
    ('sh85-1', '//id.example/sh1')
    """
    return re.sub(r"^\(OCoLC\)fst0*|^\([^()]*\)|^https?:|\s", "", authority)


def _number(authority: str) -> str:
    return authority_key(names.local_name(authority) if names.is_iri(authority) else authority)


def _name_key(heading: Heading) -> str:
    return label_key(heading.subdivided or heading.label or heading.authority)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
