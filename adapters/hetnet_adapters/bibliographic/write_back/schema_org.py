"""Labels added to schema.org's JSON-LD, as keywords."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from hetnet.formats import WriteBack
from hetnet_adapters.bibliographic.rdf.marked import PLACE
from hetnet_adapters.bibliographic.write_back.json_keywords import in_text
from hetnet_adapters.bibliographic.write_back.json_records import write_array
from hetnet_adapters.bibliographic.write_back.json_text import (
    Container,
    escaped,
    keyed_objects,
    quoted,
)
from hetnet_adapters.bibliographic.write_back.rdf_places import marks_by_place
from hetnet_adapters.bibliographic.write_back.records import Marks
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput, edited

_TITLE = re.compile(r"(?:.*[:/])?(?:name|headline|title)")
_TYPES = {"@type", "type"}
_REFERRING = {"@id", "id", *_TYPES}
_KEYWORDS = re.compile(r"(?:schema:|https?:\\?/\\?/schema\.org\\?/)?keywords")
_BLANK = re.compile(r'(?<!\\)"_:')


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    files = marks_by_place(job, "schema-org", _places)
    out = TextOutput(files, escaped)
    edits = {source: _edits(source.text(), marks, out) for source, marks in files.items()}
    if len(files) == 1:
        return out.write(stream, *edits.values())
    # In an array, each document keeps its own context, but not its own blank nodes.
    documents: list[str] = []
    for number, (source, found) in enumerate(edits.items(), 1):
        text = edited(source.text(), found).strip()
        text = _BLANK.sub(f'"_:file{number}_', text) if number > 1 else text
        documents += [part.text for part in Container(text).parts] if text[0] == "[" else [text]
    return write_array(out, stream, documents)


def _descriptions(text: str) -> Iterator[tuple[slice, list[str]]]:
    """The objects that describe something, and do not merely refer to it or give a value."""
    for span, keys in keyed_objects(text, passing_over=("@context", "@value")):
        is_typed = not _TYPES.isdisjoint(keys) and not _REFERRING.issuperset(keys)
        if (is_typed and "@value" not in keys) or any(map(_TITLE.fullmatch, keys)):
            yield span, keys


def _places(text: str) -> Iterator[Edit]:
    for span, _ in _descriptions(text):
        yield Edit(span.stop - 1, span.stop - 1, f', "{PLACE}": "{span.start}"')


def _edits(text: str, marks: dict[int, Marks], out: TextOutput) -> list[Edit]:
    edits: list[Edit] = []
    for span, keys in _descriptions(text):
        if span.start in marks:
            # A work may hold others, such as those that it cites.
            inner = []
            while edits and edits[-1].start > span.start:
                inner.append(edits.pop())
            added = [out.writable(quoted(keyword)) for keyword in marks[span.start].keywords]
            key = next(filter(_KEYWORDS.fullmatch, keys), "keywords").replace("\\", "")
            work = in_text(edited(text, inner, span.start, span.stop), added, key)
            edits.append(Edit(span.start, span.stop, work))
    return edits
