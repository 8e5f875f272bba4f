"""Labels added to CSL-JSON."""

import json
from typing import Any, BinaryIO

from hetnet.formats import WriteBack
from hetnet_adapters.bibliographic.csl import TYPES, items_of, keywords_in
from hetnet_adapters.bibliographic.marks import is_marked, marked
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back.records import Labelled, Labels


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = Labelled(job, "csl-json")
    items = [
        _with_labels(item, labels[position]) if position in labels else item
        for source, labels in labelled.own.items()
        for position, (_, item) in enumerate(items_of(source, labelled.reading))
    ]
    items += [_with_labels(_item(record), labels) for record, labels in labelled.others]
    stream.write(json.dumps(items, ensure_ascii=False, indent=2).encode() + b"\n")


def _with_labels(item: dict[str, Any], labels: Labels) -> dict[str, Any]:
    old, added = item.get("keyword") or "", [marked(label.name) for label, _ in labels]
    kept = [keyword for keyword in keywords_in(old) if not is_marked(keyword)]
    if isinstance(old, list):
        return item | {"keyword": kept + added}
    start = [old] if kept and len(kept) == len(keywords_in(old)) else kept
    keywords = ("; " if ";" in str(old) else ", ").join([*map(str, start), *added])
    return item | {"keyword": keywords} if keywords or old else item


def _item(record: Record) -> dict[str, Any]:
    people = [author.person for author in record.authors]
    has_commas = any("," in keyword for keyword in record.keywords)
    item = {
        "id": record.id,
        "type": TYPES.get(record.kind, "document"),
        "title": record.full_title,
        "author": [
            {"family": p.family, "given": p.given} if p.given else {"literal": p.family}
            for p in people
        ],
        "container-title": record.venue and record.venue.name,
        "issued": record.year and {"date-parts": [[record.year]]},
        "volume": record.volume,
        "page": record.pages,
        "DOI": record.doi,
        "PMID": record.identifier("pmid"),
        "abstract": record.abstract,
        "categories": [subject.label for subject in record.subjects],
        "keyword": "; ".join([*record.keywords, ""]).strip()
        if has_commas
        else ", ".join(record.keywords),
    }
    return {name: value for name, value in item.items() if value}
