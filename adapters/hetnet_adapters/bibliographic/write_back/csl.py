"""Labels added to CSL-JSON."""

import json
from functools import partial
from typing import Any, BinaryIO

from hetnet.formats import WriteBack
from hetnet_adapters.bibliographic.csl import TYPES, items_of
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back.json_keywords import in_text
from hetnet_adapters.bibliographic.write_back.json_records import JsonRecords
from hetnet_adapters.bibliographic.write_back.json_text import quoted
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords, Marks

_relabelled = partial(in_text, key="keyword")


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = LabelledRecords(job, "csl-json")
    others = (_rendered(*pair) for pair in labelled.others)
    JsonRecords(items_of, _relabelled).write(labelled, stream, others)


def _rendered(record: Record, marks: Marks) -> str:
    text = json.dumps(item_of(record), ensure_ascii=False, indent=2)
    return _relabelled(text, list(map(quoted, marks.keywords))).replace("\n", "\n  ")


def item_of(record: Record) -> dict[str, Any]:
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
        "issue": record.issue,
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
