"""The pairs among records as a person judges them, and the papers that the verdicts make."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from hetnet.duplicates.grouping import judged
from hetnet.formats import Reading
from hetnet.formats.protocol import Citation
from hetnet_adapters.bibliographic.merging.authors import surname
from hetnet_adapters.bibliographic.merging.clusters import Clusters
from hetnet_adapters.bibliographic.merging.fields import spans
from hetnet_adapters.bibliographic.merging.papers import Papers, title_key
from hetnet_adapters.bibliographic.record import Record

# Hundreds of abstracts carry their supplement's DOI, and nobody needs to compare those.
_UNRELATED = {"title", "authors", "pages"}


class RecordPairing:
    def __init__(self, records: Sequence[Record], files: Sequence[str]) -> None:
        keys = _keys(records)
        self.citations: Sequence[Citation] = [
            _citation(record, files[record.file], key)
            for record, key in zip(records, keys, strict=True)
        ]
        # In the order of their keys, records give the same pairs however they were exported.
        order = sorted(range(len(records)), key=keys.__getitem__)
        found = Papers([records[item] for item in order])
        doubts = {p: v.reason for p, v in found.doubts.items() if not v.against >= _UNRELATED}
        self.matches: Sequence[tuple[int, int, str]]
        self.doubts: Sequence[tuple[int, int, str]]
        self.matches, self.doubts = (
            [
                (min(order[a], order[b]), max(order[a], order[b]), why)
                for (a, b), why in pairs.items()
            ]
            for pairs in (found.matches, doubts)
        )


def judged_papers(records: Sequence[Record], reading: Reading) -> Clusters:
    """The works that `dedupe` finds with the reading's verdicts."""
    report, verdicts = reading.builder.report, reading.options.verdicts
    pairing = RecordPairing(records, [name for name, _ in report.files])
    found, clusters = judged(pairing, verdicts, reading.warn), Clusters([()] * len(records))
    items = {citation.key: item for item, citation in enumerate(pairing.citations)}
    for pair in found.pairs:
        if pair.status == "merged":
            clusters.join(items[pair.first.key], items[pair.second.key], pair.reason)
    for first, *others in found.groups:
        for item in others:
            clusters.join(first, item, "by verdict")
    report.verdicts.append(str(verdicts))
    return clusters


def _keys(records: Sequence[Record]) -> list[str]:
    """The fingerprint of the citation lasts through another format. Exact copies are numbered."""
    keys, counts = [""] * len(records), Counter[str]()
    for item in sorted(range(len(records)), key=lambda item: records[item].id):
        r = records[item]
        title, venue = r.full_title, r.venue.name if r.venue else ""
        author = surname(r.authors[0].person) if r.authors else ""
        page = [span.first for span in spans(r.pages)[:1]]
        cited = title_key(title or r.abstract or r.doi), author, r.year, r.volume, page
        whole = (title, [a.person.name for a in r.authors], venue, r.issue, r.pages, r.kind)
        rest = r.abstract, sorted(r.identifiers), sorted(r.terms)
        key = f"r{digest((*cited, title_key(venue)), 6)}-{digest((*whole, *rest), 3)}"
        counts[key] += 1
        keys[item] = key if counts[key] == 1 else f"{key}-{counts[key]}"
    return keys


def digest(parts: tuple[object, ...], size: int) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=size).hexdigest()


def _citation(r: Record, file: str, key: str) -> Citation:
    authors = "; ".join(f"{a.person.family}, {a.person.given}".rstrip(", ") for a in r.authors)
    place = str(r.year or ""), r.venue.name if r.venue else "", r.volume, r.issue, r.pages
    others = " ".join(sorted({id for id in r.identifiers if not id.startswith("doi:")}))
    return Citation(
        r.full_title, authors, *place, r.doi, others, r.abstract, file, r.id or r.iri, key
    )
