"""From the statements of an RDF graph to records, along the paths of mappings."""

from collections import defaultdict
from collections.abc import Iterator

from hetnet.graph import Graph, names
from hetnet_adapters.bibliographic.cleaning import plain, split, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.names import person
from hetnet_adapters.bibliographic.rdf.mappings import (
    Mapping,
    Path,
)
from hetnet_adapters.bibliographic.record import (
    Author,
    Heading,
    Organisation,
    Person,
    Record,
    Venue,
)

Step = dict[int, list[int]]

_MEMBER = names.RDFS + "member"
# What each term of a mapping becomes.
RESTATED = {
    term: names.SCHEMA_PREDICATES[term]
    for term in ("title", "abstract", "year", "author", "venue", "keyword", "subject", "cites")
} | {"collection": names.PROPERTY + "collection"}


def _walked(node: int, steps: list[Step]) -> list[int]:
    reached = [node]
    for step in steps:
        reached = [value for start in reached for value in step.get(start, ())]
    return reached


class Walker:
    """Follows the paths of mappings. A value below zero is a literal."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._iris, self._texts = graph, graph.nodes.iris[:], graph.literals.values
        # By the identity of a list of paths: it, and those of its paths that the graph has.
        self._walkable: dict[int, tuple[list[Path], list[tuple[Path, list[Step]]]]] = {}
        self._known_authors: dict[tuple[int, int], list[Author]] = {}
        self._steps: dict[tuple[str, bool], dict[int, list[int]]] = {}
        self._codes = defaultdict(list)
        below = graph.links_of(names.RDFS + "subPropertyOf")
        for code, predicate in enumerate(graph.predicates):
            is_member = predicate.iri.startswith(names.RDF + "_")
            self._codes[_MEMBER if is_member else predicate.iri].append(code)
        for child, parent in zip(below.sources.tolist(), below.targets.tolist(), strict=True):
            if self._iris[child] in graph.predicate_codes:
                self._codes[self._iris[parent]].append(graph.predicate_codes[self._iris[child]])
        # Pairs of a source's predicate and the term that restates it.
        self.used: dict[tuple[str, str], None] = {}
        self._restated_texts: dict[str, set[int]] = defaultdict(set)

    def records(self, mappings: list[Mapping]) -> dict[int, Mapping]:
        """Each record's node, with the first mapping that claims it."""
        graph = self._graph
        found: dict[int, Mapping] = {}
        for term in ("recordType", "recordProperty"):
            for mapping in mappings:
                claimed: set[int] = set()
                for (iri, _), *_ in mapping[term]:
                    holders = self._step(iri) if term == "recordProperty" else ()
                    claimed.update(holders or graph.members_of(iri).tolist())
                for (iri, _), *_ in mapping["exceptType"]:
                    claimed.difference_update(graph.members_of(iri).tolist())
                if mapping["needsTitle"]:
                    claimed = {node for node in claimed if self._values(node, mapping["title"])}
                    claimed -= {v for n in claimed for v in self._values(n, mapping["venue"])}
                for node in claimed:
                    found.setdefault(node, mapping)
        return dict(sorted(found.items()))

    def record(self, node: int, mapping: Mapping) -> Record:
        def values(term: str) -> list[int]:
            return self._restated(node, mapping[term], term)

        iri = self._iris[node]
        record = Record(id=self._graph.nodes.ids[node], iri=iri, derived=True)
        record.title, record.abstract = self._text(values("title")), self._text(values("abstract"))
        record.year = year_in(self._text(values("year")))
        record.identify_by(iri, *map(self._spelling, self._values(node, mapping["identifier"])))
        record.identify("pmid", self._text(self._values(node, mapping["pmid"])))
        for value in values("author"):
            if (key := (value, id(mapping))) not in self._known_authors:
                self._known_authors[key] = self._author(value, mapping)
            record.authors += self._known_authors[key]
        for value in values("venue"):
            if (name := self._name(value, mapping)) or self._is_named(value):
                codes = self._values(value, mapping["identifier"])
                issns = issns_in(" ".join(map(self._spelling, codes)))
                record.venue = Venue((name,) * bool(name), issns, self._iri(value))
                # Zotero gives each article a journal of its own, which holds the article's DOI.
                if len(self._step(RESTATED["venue"], True).get(value, ())) == 1:
                    record.identify_by(
                        *(t for c in codes if (t := self._spelling(c))[:4] == "DOI ")
                    )
                break
        record.kind = "article" if record.venue else "misc"
        for value in values("keyword"):
            name = self._name(value, mapping)
            record.keywords += (
                split(name, ";,") if mapping["keywordLists"] and value < 0 else [name]
            )
        stated = self._step(RESTATED["subject"]).get(node, ())
        for value in values("subject"):
            if value not in stated:
                uri = self._iris[value] if self._is_named(value) else ""
                record.subjects.append(Heading(self._name(value, mapping), uri))
        groups = (self._name(value, mapping) for value in values("collection"))
        record.categories = [("collection", name) for name in groups]
        record.cite(map(self._spelling, values("cites")))
        return record

    def repeated_fields(self) -> Iterator[str]:
        """Predicates whose every literal has been restated, and would count twice as evidence."""
        for iri, codes in self._restated_texts.items():
            field = self._graph.values_of(iri)
            is_whole = len(field) and codes.issuperset((~field.codes).tolist())
            if is_whole and iri not in names.SCHEMA_PREDICATES.values():
                yield iri

    def _author(self, value: int, mapping: Mapping) -> list[Author]:
        if self._step(_MEMBER).get(value) or self._step(names.RDF + "first").get(value):
            return []
        family = self._values(value, mapping["familyName"])
        if family and (name := plain(self._text(family))):
            found = person(
                f"{name}, {plain(self._text(self._values(value, mapping['givenName'])))}"
            )
        else:
            found = person(self._name(value, mapping))
        if not found and not self._is_named(value):
            return []
        codes = [value, *self._values(value, mapping["identifier"])]
        links = " ".join([text for code in codes if "orcid" in (text := self._spelling(code))])
        places = [
            Organisation(name, self._iris[place] if self._is_named(place) else "")
            for place in self._values(value, mapping["affiliation"])
            if (name := self._name(place, mapping))
        ]
        named = Person(*(found or ("", ""))[:2], orcids_in(links)[:1], self._iri(value))
        return [Author(named, tuple(places))]

    def _restated(self, node: int, paths: list[Path], term: str) -> list[int]:
        found: dict[int, None] = {}
        for path, steps in self._present(paths):
            if values := _walked(node, steps):
                found.update(dict.fromkeys(values))
                for code in self._codes[path[0][0]]:
                    iri = self._graph.predicates[code].iri
                    self.used[iri, term] = None
                    if term in ("title", "abstract"):
                        self._restated_texts[iri].update(values)
        return list(found)

    def _values(self, node: int, paths: list[Path]) -> list[int]:
        found = []
        for _, steps in self._present(paths):
            found += _walked(node, steps)
        return found

    def _present(self, paths: list[Path]) -> list[tuple[Path, list[Step]]]:
        """A mapping has many paths, of which a graph uses few."""
        if id(paths) not in self._walkable:
            found = ((path, [self._step(*step) for step in path]) for path in paths)
            self._walkable[id(paths)] = paths, [pair for pair in found if all(pair[1])]
        return self._walkable[id(paths)][1]

    def _step(self, iri: str, inverse: bool = False) -> dict[int, list[int]]:
        if (iri, inverse) not in self._steps:
            step = self._steps[iri, inverse] = {}
            statements = self._graph.statements
            for code in self._codes[iri]:
                rows = statements[slice(*statements.predicate.searchsorted([code, code + 1]))]
                ends = (rows.object, rows.subject) if inverse else (rows.subject, rows.object)
                for start, end in zip(ends[0].tolist(), ends[1].tolist(), strict=True):
                    step.setdefault(start, []).append(end)
            if iri == _MEMBER and not inverse:
                step.update(self._lists())
        return self._steps[iri, inverse]

    def _lists(self) -> Iterator[tuple[int, list[int]]]:
        """The members of each RDF list, by its first cell."""
        first, rest = self._step(names.RDF + "first"), self._step(names.RDF + "rest")
        for head in first.keys() - {cell for cells in rest.values() for cell in cells}:
            cells, cell = {}, head
            while cell in first and cell not in cells:
                cells[cell] = first[cell][0]
                cell = rest.get(cell, [head])[0]
            yield head, list(cells.values())

    def _text(self, values: list[int]) -> str:
        for value in values:
            if value < 0:
                return self._texts[~value]
        return ""

    def _name(self, value: int, mapping: Mapping) -> str:
        return plain(self._text([value] if value < 0 else self._values(value, mapping["name"])))

    def _spelling(self, value: int) -> str:
        return self._texts[~value] if value < 0 else self._iris[value]

    def _iri(self, value: int) -> str:
        return "" if value < 0 else self._iris[value]

    def _is_named(self, value: int) -> bool:
        return value >= 0 and not self._iris[value].startswith(names.BLANK)
