"""Reading the Turtle files that map RDF vocabularies to the bibliographic schema."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

import pyoxigraph as ox

from hetnet.core.errors import unknown_name
from hetnet.graph import Graph, names

MAP = "urn:hetnet:mapping#"
Triple = tuple[str, str, str]
# Each step is a predicate, and whether it is followed backwards. A type is a path of one step.
Path = tuple[tuple[str, bool], ...]
Mapping = dict[str, list[Path]]

# A mapping that extends another takes its paths, but not its choice of records.
_CHOICE = ("recordType", "recordProperty", "needsTitle", "keywordLists", "extends")
_PATHS = (
    *("exceptType", "title", "abstract", "year", "identifier", "author", "venue", "keyword"),
    *("subject", "cites", "collection", "name", "familyName", "givenName", "affiliation"),
    "pmid",
)
_FIRST, _REST, _INVERSE = names.RDF + "first", names.RDF + "rest", names.OWL + "inverseOf"


@cache
def built_in_triples() -> list[Triple]:
    folder = files("hetnet_ontology") / "mappings"
    return [
        (quad.subject.value, quad.predicate.value, quad.object.value)
        for file in sorted(folder.iterdir(), key=str)
        if file.name.endswith(".ttl")
        for quad in ox.parse(file.read_bytes(), ox.RdfFormat.TURTLE)
    ]


def triples_in(graph: Graph) -> Iterator[Triple]:
    """The statements of the user's own mappings."""
    own = [predicate.iri for predicate in graph.predicates if predicate.iri.startswith(MAP)]
    iris = graph.nodes.iris
    for iri in [*own, _FIRST, _REST, _INVERSE] if own else ():
        links, field = graph.links_of(iri), graph.values_of(iri)
        for source, target in zip(links.sources.tolist(), links.targets.tolist(), strict=True):
            yield iris[source], iri, iris[target]
        for source, value in zip(field.entities.tolist(), field.values, strict=True):
            yield iris[source], iri, value


def mappings_of(triples: Iterable[Triple]) -> list[Mapping]:
    """The mappings, the more specific first: those that extend others, or need no title."""
    said: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    links: dict[tuple[str, str], str] = {}
    for subject, predicate, value in triples:
        if not predicate.startswith(MAP):
            links[subject, predicate] = value
        elif (term := predicate.removeprefix(MAP)) not in _CHOICE + _PATHS:
            raise unknown_name("mapping term", term, _CHOICE + _PATHS)
        elif value != "false":
            said[subject][term].append(value)

    def paths(value: str) -> list[Path]:
        cells: dict[str, str] = {}
        while (value, _FIRST) in links and value not in cells:
            cells[value] = links[value, _FIRST]
            value = links.get((value, _REST), "")
        steps = list(cells.values()) or [value]
        path = tuple((links.get((s, _INVERSE), s), (s, _INVERSE) in links) for s in steps)
        # schema.org is written with either scheme.
        twin = tuple((iri.replace(names.SCHEMA, "https://schema.org/"), back) for iri, back in path)
        return list(dict.fromkeys([path, twin]))

    found = []
    for name in said:
        lineage = [name]
        for ancestor in lineage:
            lineage += [a for a in said[ancestor]["extends"] if a in said and a not in lineage]
        mapping: Mapping = {}
        for term in _CHOICE + _PATHS:
            owners = lineage if term in _PATHS else [name]
            mapping[term] = [p for owner in owners for v in said[owner][term] for p in paths(v)]
        found.append(((-len(lineage), bool(mapping["needsTitle"])), mapping))
    return [mapping for _, mapping in sorted(found, key=lambda pair: pair[0])]
