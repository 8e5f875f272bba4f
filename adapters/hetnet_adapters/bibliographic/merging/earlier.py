"""The papers, authors and venues of a graph read earlier, for new records to join."""

from collections import defaultdict
from dataclasses import dataclass, field

from hetnet.graph import Graph, names
from hetnet_adapters.bibliographic.cleaning import year_in
from hetnet_adapters.bibliographic.identifiers import doi_in
from hetnet_adapters.bibliographic.record import Author, Person, Record, Venue


@dataclass(frozen=True)
class KnownRecords:
    records: list[Record] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    venues: list[Venue] = field(default_factory=list)
    # The citations, in words, of the works that are not among the records.
    citations: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, graph: Graph | None) -> "KnownRecords":
        return graph.cached("bibliography", lambda: _read(graph.whole)) if graph else cls()


def _read(graph: Graph) -> KnownRecords:
    def values(name: str) -> dict[int, list[str]]:
        found, column = defaultdict(list), graph.values_of(_iri(name))
        for node, value in zip(column.entities.tolist(), column.values, strict=True):
            found[node].append(value)
        return found

    def members(type: str) -> list[int]:
        return graph.members_of(names.SCHEMA_TYPES.get(type, names.TYPE + type)).tolist()

    iris, name, other_names = graph.nodes.iris, values("name"), values("altLabel")
    identifiers = values("identifier")
    for found in identifiers.values():
        # An RDF source may have stated them in a spelling of its own.
        found[:] = [f"doi:{doi.lower()}" if (doi := doi_in(text)) else text for text in found]
    people = {
        node: Person("".join(name[node][:1]), "", tuple(identifiers[node]), iris[node])
        for node in members("author")
    }
    venues = {
        node: Venue((*name[node], *other_names[node]), tuple(identifiers[node]), iris[node])
        for node in members("venue")
    }
    title, subtitle, abstract, year, volume, issue, pages = map(
        values, ("title", "subtitle", "abstract", "year", "volume", "issue", "pages")
    )
    records = {
        node: Record(
            id=graph.nodes.ids[node],
            kind="misc",
            title="".join(title[node][:1]),
            subtitle="".join(subtitle[node][:1]),
            abstract="".join(abstract[node][:1]),
            year=year_in(" ".join(year[node])),
            volume="".join(volume[node][:1]),
            issue="".join(issue[node][:1]),
            pages="".join(pages[node][:1]),
            doi=next((i[4:] for i in identifiers[node] if i.startswith("doi:")), ""),
            identifiers=identifiers[node],
            iri=iris[node],
        )
        for node in members("paper")
    }
    written = graph.links_of(_iri("author"))
    for paper, author in zip(written.sources.tolist(), written.targets.tolist(), strict=True):
        if paper in records and author in people:
            records[paper].authors.append(Author(people[author]))
    printed = graph.links_of(_iri("venue"))
    for paper, venue in zip(printed.sources.tolist(), printed.targets.tolist(), strict=True):
        if paper in records:
            records[paper].venue = venues.get(venue)
    citations = [text for node in members("reference") for text in name.get(node, ())]
    return KnownRecords(
        list(records.values()), list(people.values()), list(venues.values()), citations
    )


def _iri(name: str) -> str:
    return names.SCHEMA_PREDICATES.get(name, names.PROPERTY + name)
