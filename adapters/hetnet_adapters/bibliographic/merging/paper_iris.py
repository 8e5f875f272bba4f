"""IRIs for papers that do not depend on which other records a file has."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping

from hetnet.formats import Reading
from hetnet.graph import names
from hetnet_adapters.bibliographic.cleaning import words
from hetnet_adapters.bibliographic.record import Record

_RANK = re.compile(r"(?:~\d+)+$")


def give_lasting_iris(placed: Mapping[Record, str], reading: Reading) -> None:
    """A citation key holds in one export only, so its IRI also has a fingerprint of the paper."""
    builder, like = reading.builder, reading.options.like
    known = like.nodes.by_iri if like else {}
    papers: dict[str, Record] = {}
    for record, iri in placed.items():
        if not record.iri and iri not in known:
            papers.setdefault(iri, record)
    keys = {iri: _RANK.sub("", r.id) if "~" in r.id else r.id for iri, r in papers.items()}
    holders = Counter(keys.values())
    plain = {
        iri: _minted(keys[iri], record, with_place=False)
        for iri, record in papers.items()
        if holders[keys[iri]] > 1 or not _is_lasting(keys[iri], record, reading)
    }
    namesakes, copies = Counter(plain.values()), Counter[str]()
    for iri, lasting in plain.items():
        if namesakes[lasting] > 1:
            lasting = _minted(keys[iri], papers[iri], with_place=True)
        copies[lasting] += 1
        builder.lasting[builder.node(iri)] = lasting + f"~{copies[lasting]}" * (copies[lasting] > 1)


def _is_lasting(key: str, record: Record, reading: Reading) -> bool:
    """Whether the key is an identifier, a fingerprint or a catalogue's control number."""
    lower = key.lower()
    for known in record.identifiers:
        if lower in (known, known.partition(":")[2]):
            return True
    return (
        key.startswith("record-")
        or names.is_iri(key)
        or reading.builder.report.files[record.file][1].startswith("marc")
    )


def _minted(key: str, record: Record, with_place: bool) -> str:
    parts = [record.title or record.abstract]
    parts += [author.person.family for author in record.authors[:1]]
    if with_place:
        parts += [record.subtitle, str(record.year), record.volume, record.issue, record.pages]
        parts += [record.doi, record.venue.name if record.venue else ""]
    text = " ".join(words(" ".join(parts)))
    return names.mint(names.ID, key, hashlib.blake2b(text.encode(), digest_size=4).hexdigest())
