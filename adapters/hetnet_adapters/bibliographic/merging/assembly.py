"""From all the records to papers, each with its authors, venue, labels and references."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain, compress
from operator import attrgetter
from typing import Any

import numpy as np

from hetnet.core.errors import listed
from hetnet.core.matrices import firsts_of
from hetnet.formats import Reading
from hetnet.formats.grid import Cells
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
from hetnet_adapters.bibliographic.merging.references import Citations, reference_iris
from hetnet_adapters.bibliographic.merging.venues import cluster_venues, organisation_key
from hetnet_adapters.bibliographic.record import Author, Organisation, Record, with_whole_abstract

# A record, between its paper's node and the emitter of its statements.
Placed = list[tuple[int, Record, Emitter]]

_PLACE = ("volume", "issue", "pages")
_FIELDS = ("title", "subtitle", "abstract", "year", *_PLACE, "venue")
_ORGANISATIONS, _IS_MAJOR = attrgetter("organisations"), attrgetter("major")
_INTEGER = names.XSD + "integer"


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
        by_file = defaultdict(list)
        for item, record in enumerate(self._all[first_new:], first_new):
            papers.setdefault(root := self._clusters.root(item), []).append(record)
            by_file[record.file].append(self._place(item, root, record))
        for file, nodes in by_file.items():
            self._builder.set_origin(nodes, file)
        reading.duplicates += len(self._placed) - len(papers)
        pairs = self._clusters.doubts if isinstance(self._clusters, Papers) else {}
        doubts = (doubt for pair, doubt in pairs.items() if pair[1] >= first_new)
        if shared := {doubt.identifier: doubt.reason for doubt in doubts if doubt.identifier}:
            reading.warn(f"records that share an identifier stay apart: {listed(shared.values())}")
        if self._renamed:
            reading.warn(f"different records share an id, so they are now {listed(self._renamed)}")
        give_lasting_iris(self._placed, reading)
        each = self._each(papers)
        self._add_descriptions(papers, each)
        self._add_authors(papers, each)
        self._add_labels(each)
        self._add_references(each)
        for root, records in papers.items():
            for predicate in disagreements(records) if len(records) > 1 else ():
                self._builder.note_disagreement(self._nodes[root], predicate)
        return self._placed

    def _place(self, item: int, root: int, record: Record) -> int:
        """Give a record its node, and merge that with the others of its paper."""
        builder = self._builder
        id = record.id or record.doi or fallback_id(record)
        while not record.iri:
            holders = self._holders.setdefault(id, {})
            if (rank := holders.setdefault(root, len(holders) + 1)) == 1:
                break
            self._renamed[id := f"{id}~{rank}"] = None
        iri = record.iri or self._iri(id, record, root)
        node = builder.node(iri, id)
        record.id, self._placed[record] = id, iri
        if (kept := self._nodes.setdefault(root, node)) != node:
            # As a statement, the other id also survives conversion to RDF.
            self._emitters[record.derived].link(kept, names.SAME_AS, node)
        if root != item:
            first = self._all[root]
            builder.report.merges.append(Merge(first.id, id, self._clusters.reasons[item]))
            if first.file < 0:
                builder.merge(node, builder.node(first.iri, first.id))
        return node

    def _iri(self, id: str, record: Record, root: int) -> str:
        iri = id if names.is_iri(id) else names.mint(names.ID, id)
        known = self._known.get(iri)
        if known is None or known is self._all[root] or names.is_iri(id):
            return iri
        if record.title and similar_titles(known, record) and not id.isdigit():
            return iri
        # The earlier graph has another paper under this id, as where both files count from 1.
        return names.mint(names.ID, id, fallback_id(record))

    def _each(self, papers: dict[int, list[Record]]) -> Placed:
        nodes, emitters = self._nodes, self._emitters
        return [(nodes[root], r, emitters[r.derived]) for root, own in papers.items() for r in own]

    def _once_each(self, make: Callable[[Emitter, Any], int]) -> dict[Emitter, Callable[..., int]]:
        return {out: cache(partial(make, out)) for out in self._emitters}

    def _add_descriptions(self, papers: dict[int, list[Record]], each: Placed) -> None:
        """Each field comes from the first of a paper's records that has it whole."""
        builder, like = self._builder, self._reading.options.like
        mentions = [r.venue for _, r, _ in each if r.venue]
        years = (r.year for _, r, _ in each if r.venue)
        venues = MentionedEntities(
            self._reading, "venue", self._earlier.venues, mentions, years, cluster_venues
        )
        venue = self._once_each(lambda out, mention: venues.node(mention, out))
        several = [records for records in papers.values() if len(records) > 1]
        copies = set(chain.from_iterable(several))
        cut = copies.difference(*map(with_whole_abstract, several))
        done: set[tuple[int, str, bool]] = set()
        values_of = attrgetter(*_FIELDS)
        for node, record, out in each:
            out.type(node, "paper")
            is_copy = record in copies
            for field, value in zip(_FIELDS, values_of(record), strict=False):
                if not value:
                    continue
                if is_copy:
                    if (node, field, out.derived) in done or (
                        field == "abstract" and record in cut
                    ):
                        continue
                    done.add((node, field, out.derived))
                if field == "venue":
                    out.link(node, field, venue[out](value))
                elif field == "year":
                    out.text(node, field, str(value), "number", _INTEGER)
                else:
                    out.text(node, field, value, "id" if field in _PLACE else "text")
            for name, value in record.categories:
                out.text(node, name, value, "category")
            for vote in record.votes:
                self._emitters[True].text(node, VOTE, vote.as_json(), "id")
            for identifier in record.identifiers:
                out.text(node, "identifier", identifier, "id")
            # Papers of the earlier graph may have cited this one before it was known.
            for iri in reference_iris(record.identifiers) if like else ():
                if like and iri in like.nodes.by_iri:
                    builder.merge(node, builder.node(iri))

    def _add_authors(self, papers: dict[int, list[Record]], each: Placed) -> None:
        """Duplicates spell their authors differently, so only the best list counts."""
        fullest = {root: _fullest(records) for root, records in papers.items() if len(records) > 1}
        best = self._each(papers | fullest) if fullest else each
        mentions = [author.person for _, r, _ in best for author in r.authors]
        years = (r.year for _, r, _ in best for _ in r.authors)
        people = MentionedEntities(
            self._reading, "author", self._earlier.people, mentions, years, cluster_people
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

        def person(out: Emitter, author: Author) -> int:
            node = people.node(author.person, out)
            if author.organisations:
                self._builder.predicate("author")
                out.links(node, "affiliation", (organisation(o, out) for o in author.organisations))
            return node

        find = self._once_each(person)
        for node, record, out in best:
            out.links(node, "author", map(find[out], record.authors))
        for node, record, out in each:
            if found := [*record.organisations, *_organisations(record.authors)]:
                out.links(node, "affiliation", [organisation(o, out) for o in found])

    def _add_labels(self, each: Placed) -> None:
        builder = self._builder
        headings = Headings(self._reading, chain.from_iterable([r.subjects for _, r, _ in each]))
        spellings: dict[str, str] = {}

        def keyword(out: Emitter, text: str) -> int:
            iri, like = names.mint(names.ID, label_key(text), "keyword"), self._reading.options.like
            if like and iri in like.nodes.by_iri:
                text = like.nodes.ids[like.nodes.by_iri[iri]]
            node = builder.node(iri, text)
            out.type(node, "keyword")
            out.text(node, "name", spellings.setdefault(iri, text))
            return node

        find = self._once_each(keyword)
        for node, record, out in each:
            out.links(node, "keyword", map(find[out], record.keywords))
            if subjects := record.subjects:
                out.links(node, "subject", found := headings.nodes(subjects, out))
                out.links(node, "major_subject", compress(found, map(_IS_MAJOR, subjects)))
        headings.report()
        if builder.knows(major := names.PROPERTY + "major_subject"):
            builder.report.restatements.append((major, names.SCHEMA_PREDICATES["subject"]))

    def _add_references(self, each: Placed) -> None:
        texts = Cells.of(chain.from_iterable([record.references for _, record, _ in each]))
        if not texts:
            return
        counts = [len(record.references) for _, record, _ in each]
        sources = np.repeat([node for node, _, _ in each], counts)
        derived = np.repeat([out.derived for _, _, out in each], counts)
        targets = self._cited(texts.values, derived[firsts_of(texts.codes)])[texts.codes]
        is_link = sources != targets
        self._state(sources[is_link], "cites", targets[is_link], derived[is_link])

    def _cited(self, texts: list[str], derived: np.ndarray) -> np.ndarray:
        """The node of each citation: a paper, or else a reference."""
        builder, root = self._builder, self._clusters.root
        citations = Citations((record, root(item)) for item, record in enumerate(self._all))
        meanings = list(citations.meanings(texts, self._earlier.citations))
        nodes, is_other = np.empty(len(texts), np.int32), np.ones(len(texts), bool)
        for place, meaning in enumerate(meanings):
            if isinstance(meaning, int):
                node, record = self._nodes.get(meaning), self._all[meaning]
                nodes[place] = builder.node(record.iri, record.id) if node is None else node
                is_other[place] = False
        texts, derived = list(compress(texts, is_other.tolist())), derived[is_other]
        keys = [meaning for meaning in meanings if isinstance(meaning, str)]
        iris, known = reference_iris(keys), builder.node_count
        for place in np.flatnonzero(derived).tolist():
            iris[place] = texts[place] if names.is_iri(texts[place]) else iris[place]
        ids = [
            key if iri.startswith(names.ID) else iri for key, iri in zip(keys, iris, strict=True)
        ]
        nodes[is_other] = references = builder.nodes(iris, ids)
        if len(references):
            types = np.full(len(references), builder.type("reference"))
            self._state(references, "rdf:type", types, derived)
        if named := [
            place for place in firsts_of(references, known).tolist() if " " in texts[place]
        ]:
            builder.predicate("name", "text")
            literals = np.array(list(map(builder.literal, map(texts.__getitem__, named))))
            self._state(references[named], "name", literals, derived[named])
        return nodes

    def _state(
        self, subjects: np.ndarray, name: str, objects: np.ndarray, derived: np.ndarray
    ) -> None:
        for flag in (False, True):
            if (own := derived == flag).any():
                code = self._builder.predicate(name)
                self._builder.statements_in_turn(subjects[own], code, objects[own], flag)


def fallback_id(record: Record) -> str:
    """For a record with no id: one that does not depend on its place in the file."""
    if record.identifiers:
        return record.identifiers[0].partition(":")[2]
    first = record.authors[0].person.family if record.authors else ""
    text = f"{title_key(record.title or record.abstract)} {record.year} {title_key(first)}"
    return "record-" + hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def _fullest(records: list[Record]) -> list[Record]:
    return [r for r in records if r.derived and r.authors] or [max(records, key=richness)]


def richness(record: Record) -> tuple[int, int, int]:
    people = [author.person for author in record.authors]
    return len(people), sum(bool(p.identifiers) for p in people), sum(len(p.given) for p in people)


def _organisations(authors: list[Author]) -> Iterator[Organisation]:
    return chain.from_iterable(map(_ORGANISATIONS, authors))
