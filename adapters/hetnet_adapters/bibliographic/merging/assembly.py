"""From all the records to papers, each with its authors, venue, labels and references."""

import hashlib
from collections.abc import Iterator
from functools import cache

from hetnet.core.errors import listed
from hetnet.formats import Reading
from hetnet.formats.votes import VOTE
from hetnet.graph import names
from hetnet.graph.columns import Merge
from hetnet_adapters.bibliographic.cleaning import label_key
from hetnet_adapters.bibliographic.emitter import Emitter
from hetnet_adapters.bibliographic.merging.authors import cluster_people
from hetnet_adapters.bibliographic.merging.earlier import KnownRecords
from hetnet_adapters.bibliographic.merging.entities import MentionedEntities
from hetnet_adapters.bibliographic.merging.headings import Headings
from hetnet_adapters.bibliographic.merging.pairing import judged_papers
from hetnet_adapters.bibliographic.merging.paper_iris import give_lasting_iris
from hetnet_adapters.bibliographic.merging.papers import (
    Papers,
    disagreements,
    similar_titles,
    title_key,
)
from hetnet_adapters.bibliographic.merging.references import Citations, reference_iri
from hetnet_adapters.bibliographic.merging.venues import cluster_venues, organisation_key
from hetnet_adapters.bibliographic.record import Author, Organisation, Record, with_whole_abstract

_PLACE = ("volume", "issue", "pages")


class Assembly:
    """One paper per cluster of records, with what they say of it."""

    def __init__(self, reading: Reading, records: list[Record], deriving: Emitter) -> None:
        self._reading, self._builder = reading, reading.builder
        self._emitters = Emitter(reading.builder), deriving
        self._earlier = KnownRecords.of(reading.options.like)
        self._all = [*self._earlier.records, *records]
        self._clusters = (
            Papers(self._all, reading.options.merge)
            if reading.options.verdicts is None
            else judged_papers(self._all, reading)
        )
        self._nodes: dict[int, int] = {}
        self._placed: dict[Record, str] = {}
        # For each id, the papers that have it, with their ranks.
        self._holders: dict[str, dict[int, int]] = {}
        self._renamed: dict[str, None] = {}
        self._known = {record.iri: record for record in self._earlier.records}

    def build(self) -> dict[Record, str]:
        reading, first_new = self._reading, len(self._earlier.records)
        papers: dict[int, list[Record]] = {}
        for item, record in enumerate(self._all[first_new:], first_new):
            papers.setdefault(self._clusters.root(item), []).append(record)
            self._place(item, record)
        reading.duplicates += len(self._placed) - len(papers)
        pairs = self._clusters.doubts if isinstance(self._clusters, Papers) else {}
        doubts = (doubt for pair, doubt in pairs.items() if pair[1] >= first_new)
        if shared := {doubt.identifier: doubt.reason for doubt in doubts if doubt.identifier}:
            reading.warn(f"records that share an identifier stay apart: {listed(shared.values())}")
        if self._renamed:
            reading.warn(f"different records share an id, so they are now {listed(self._renamed)}")
        give_lasting_iris(self._placed, reading)
        self._add_descriptions(papers)
        self._add_authors(papers)
        self._add_labels(papers)
        self._add_references(papers)
        for root, records in papers.items():
            for predicate in disagreements(records) if len(records) > 1 else ():
                self._builder.note_disagreement(self._nodes[root], predicate)
        return self._placed

    def _place(self, item: int, record: Record) -> None:
        """Give a record its node, and merge that with the others of its paper."""
        builder, root = self._builder, self._clusters.root(item)
        id = record.id or record.doi or fallback_id(record)
        while not record.iri:
            holders = self._holders.setdefault(id, {})
            if (rank := holders.setdefault(root, len(holders) + 1)) == 1:
                break
            self._renamed[id := f"{id}~{rank}"] = None
        iri = record.iri or self._iri(id, record, root)
        node = builder.node(iri, id)
        builder.set_origin([node], record.file)
        record.id, self._placed[record] = id, iri
        if (kept := self._nodes.setdefault(root, node)) != node:
            # As a statement, the other id also survives conversion to RDF.
            self._emitters[record.derived].link(kept, names.SAME_AS, node)
        if root != item:
            first = self._all[root]
            builder.report.merges.append(Merge(first.id, id, self._clusters.reasons[item]))
            if first.file < 0:
                builder.merge(node, builder.node(first.iri, first.id))

    def _iri(self, id: str, record: Record, root: int) -> str:
        iri = id if names.is_iri(id) else names.mint(names.ID, id)
        known = self._known.get(iri)
        if known is None or known is self._all[root] or names.is_iri(id):
            return iri
        if record.title and similar_titles(known, record) and not id.isdigit():
            return iri
        # The earlier graph has another paper under this id, as where both files count from 1.
        return names.mint(names.ID, id, fallback_id(record))

    def _each(self, papers: dict[int, list[Record]]) -> Iterator[tuple[int, Record, Emitter]]:
        for root, records in papers.items():
            for record in records:
                yield self._nodes[root], record, self._emitters[record.derived]

    def _add_descriptions(self, papers: dict[int, list[Record]]) -> None:
        """Each field comes from the first of a paper's records that has it whole."""
        builder, like = self._builder, self._reading.options.like
        mentions = [(r.venue, r.year) for _, r, _ in self._each(papers) if r.venue]
        venues = MentionedEntities(
            self._reading, "venue", self._earlier.venues, mentions, cluster_venues
        )
        done: set[tuple[str, bool]] = set()
        last = -1
        whole = {record for records in papers.values() for record in with_whole_abstract(records)}
        for node, record, out in self._each(papers):
            if node != last:
                done, last = set(), node
            out.type(node, "paper")
            for field in ("title", "subtitle", "abstract", "year", *_PLACE, "venue"):
                if not (value := getattr(record, field)) or (field, out.derived) in done:
                    continue
                if field == "abstract" and record not in whole:
                    continue
                done.add((field, out.derived))
                if field == "venue":
                    out.link(node, field, venues.node(value, out))
                elif field == "year":
                    out.text(node, field, str(value), "number", names.XSD + "integer")
                else:
                    out.text(node, field, value, "id" if field in _PLACE else "text")
            for name, value in record.categories:
                out.text(node, name, value, "category")
            for vote in record.votes:
                self._emitters[True].text(node, VOTE, vote.as_json(), "id")
            for identifier in record.identifiers:
                out.text(node, "identifier", identifier, "id")
                # Papers of the earlier graph may have cited this one before it was known.
                if like and (iri := reference_iri(identifier)) in like.nodes.by_iri:
                    builder.merge(node, builder.node(iri))

    def _add_authors(self, papers: dict[int, list[Record]]) -> None:
        """Duplicates spell their authors differently, so only the best list counts."""
        best = {
            root: [r for r in records if r.derived and r.authors] or [max(records, key=richness)]
            for root, records in papers.items()
        }
        mentions = ((a.person, r.year) for _, r, _ in self._each(best) for a in r.authors)
        people = MentionedEntities(
            self._reading, "author", self._earlier.people, mentions, cluster_people
        )
        named: set[int] = set()

        @cache
        def organisation(found: Organisation, out: Emitter) -> int:
            iri = found.iri or names.mint(names.ID, organisation_key(found.name), "organisation")
            node = self._builder.node(iri, found.iri or found.name)
            out.type(node, "organisation")
            if node not in named:
                named.add(node)
                out.text(node, "name", found.name)
            return node

        for node, record, out in self._each(best):
            for author in record.authors:
                person = people.node(author.person, out)
                out.link(node, "author", person)
                for found in author.organisations:
                    out.link(person, "affiliation", organisation(found, out))
        for node, record, out in self._each(papers):
            for found in dict.fromkeys([*record.organisations, *_organisations(record.authors)]):
                out.link(node, "affiliation", organisation(found, out))

    def _add_labels(self, papers: dict[int, list[Record]]) -> None:
        builder = self._builder
        subjects = (subject for _, r, _ in self._each(papers) for subject in r.subjects)
        headings = Headings(self._reading, subjects)
        spellings: dict[str, str] = {}

        @cache
        def keyword(text: str, out: Emitter) -> int:
            iri, like = names.mint(names.ID, label_key(text), "keyword"), self._reading.options.like
            if like and iri in like.nodes.by_iri:
                text = like.nodes.ids[like.nodes.by_iri[iri]]
            node = builder.node(iri, text)
            out.type(node, "keyword")
            out.text(node, "name", spellings.setdefault(iri, text))
            return node

        for node, record, out in self._each(papers):
            for text in record.keywords:
                out.link(node, "keyword", keyword(text, out))
            for subject in record.subjects:
                out.link(node, "subject", found := headings.node(subject, out))
                if subject.major:
                    out.link(node, "major_subject", found)
        headings.report()
        if builder.knows(major := names.PROPERTY + "major_subject"):
            builder.report.restatements.append((major, names.SCHEMA_PREDICATES["subject"]))

    def _add_references(self, papers: dict[int, list[Record]]) -> None:
        builder, root = self._builder, self._clusters.root
        targets = {text: -1 for _, record, _ in self._each(papers) for text in record.references}
        if not targets:
            return
        citations = Citations((record, root(item)) for item, record in enumerate(self._all))
        citations.learn([*self._earlier.citations, *targets])

        def target(text: str, out: Emitter) -> int:
            meaning = citations.meaning(text)
            if isinstance(meaning, int):
                if meaning in self._nodes:
                    return self._nodes[meaning]
                return builder.node(self._all[meaning].iri, self._all[meaning].id)
            iri = text if out.derived and names.is_iri(text) else reference_iri(meaning)
            is_new = not builder.knows(iri)
            node = builder.node(iri, meaning if iri.startswith(names.ID) else iri)
            out.type(node, "reference")
            if is_new and " " in text:
                out.text(node, "name", text, "text")
            return node

        for node, record, out in self._each(papers):
            for text in record.references:
                if targets[text] < 0:
                    targets[text] = target(text, out)
            cited = (found for text in record.references if (found := targets[text]) != node)
            out.links(node, "cites", cited)


def fallback_id(record: Record) -> str:
    """For a record with no id: one that does not depend on its place in the file."""
    if record.identifiers:
        return record.identifiers[0].partition(":")[2]
    first = record.authors[0].person.family if record.authors else ""
    text = f"{title_key(record.title or record.abstract)} {record.year} {title_key(first)}"
    return "record-" + hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def richness(record: Record) -> tuple[int, int, int]:
    people = [author.person for author in record.authors]
    return len(people), sum(bool(p.identifiers) for p in people), sum(len(p.given) for p in people)


def _organisations(authors: list[Author]) -> Iterator[Organisation]:
    return (found for author in authors for found in author.organisations)
