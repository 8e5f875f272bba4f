"""Labels added to CSL-JSON."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from hetnet.formats import Reading, Source, WriteBack
from hetnet_adapters.bibliographic.csl import TYPES, items_of, keywords_in
from hetnet_adapters.bibliographic.marks import MARK, is_marked
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back.json_text import Container, escaped, objects
from hetnet_adapters.bibliographic.write_back.keywords import JSON
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords, Marks
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput, space_before


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = LabelledRecords(job, "csl-json")
    out = TextOutput(labelled.own, escaped)
    first, *rest = [
        list(_edits(source, marks, labelled.reading, out)) for source, marks in labelled.own.items()
    ] or [[]]
    more = [edit.text for edits in rest for edit in edits]
    more += [out.writable(_rendered(*pair)).replace("\n", out.newline) for pair in labelled.others]
    end = first[-1].end if first else 0
    if first and (not more or out.text[end:].lstrip().startswith("]")):
        comma = f",{space_before(out.text, first[-1].start)}"
        out.write(stream, [*first, Edit(end, end, "".join(comma + item for item in more))])
    else:
        indent = f"{out.newline}  "
        items = f",{indent}".join([*(edit.text for edit in first), *more])
        out.write(stream, [Edit(0, len(out.text), f"[{indent}{items}{out.newline}]{out.newline}")])


def _edits(
    source: Source, marks: dict[int, Marks], reading: Reading, out: TextOutput
) -> Iterator[Edit]:
    """Every item of a file, whether it changes or not."""
    text = source.text()
    items = [(i, item) for i, (_, item) in enumerate(items_of(source, reading))]
    items = [(position, item) for position, item in items if isinstance(item, dict)]
    for (position, _), span in zip(items, objects(text, (i for _, i in items)), strict=True):
        item = text[span]
        if position in marks:
            added = [out.writable(_dumped(k)[1:-1]) for k in marks[position].keywords]
            item = _relabelled(item, added)
        yield Edit(span.start, span.stop, item)


def _relabelled(text: str, added: list[str]) -> str:
    """`added` are escaped as in a JSON string."""
    item = Container(text)
    written = item.get("keyword")
    if written is None:
        return item.with_values({"keyword": f'"{", ".join(added)}"'}) if added else text
    # Two spaces before the marks say that they stand in the place of null.
    if written == "null" or (
        written.startswith('"  ')
        and not JSON.without_marks(written[1:-1])
        and MARK.match(written, 3)
    ):
        return item.with_values({"keyword": f'"  {", ".join(added)}"' if added else "null"})
    if written.startswith("["):
        values = Container(written)
        marked = [i for i, value in enumerate(values.parts) if is_marked(value.text.strip('"'))]
        new = values.rebuilt(marked, [f'"{mark}"' for mark in added])
        return item.with_values({"keyword": new})
    inside = written[1:-1] if written.startswith('"') else written
    rest = JSON.without_marks(inside)
    if not added and rest == inside:
        return text
    if not added and not rest and MARK.match(inside):
        return item.without("keyword")
    new = JSON.with_marks(rest, added, keywords_in)
    # The space tells the user's own empty field from one that hetnet added.
    is_emptied = added and not rest and not MARK.match(inside)
    return item.with_values({"keyword": f'" {new}"' if is_emptied else f'"{new}"'})


def _dumped(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _rendered(record: Record, marks: Marks) -> str:
    added = [_dumped(keyword)[1:-1] for keyword in marks.keywords]
    return _relabelled(_dumped(item_of(record)), added).replace("\n", "\n  ")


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
