"""Labels added to MARCXML."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from hetnet.formats import Source, WriteBack
from hetnet_adapters.bibliographic.marc import marcxml
from hetnet_adapters.bibliographic.marc.fields import Field
from hetnet_adapters.bibliographic.syntax.xml import elements, root_name
from hetnet_adapters.bibliographic.write_back import xml_text
from hetnet_adapters.bibliographic.write_back.marc_binary import Marc, brief, converted
from hetnet_adapters.bibliographic.write_back.marc_fields import FieldWriter
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords, Marks
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput
from hetnet_adapters.bibliographic.write_back.xml_text import Element, content

_NAMESPACE = ' xmlns="http://www.loc.gov/MARC21/slim"'
_START = f'<?xml version="1.0" encoding="UTF-8"?>\n<collection{_NAMESPACE}>\n'


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled, writer = LabelledRecords(job, "marc", "marcxml"), FieldWriter(job)
    first = next((s for s in labelled.own if labelled.formats[s] == "marcxml"), None)
    # Only a collection can take more records.
    if first and root_name(first) != "collection" and (len(labelled.own) > 1 or labelled.foreign):
        first = None
    files = (converted(s, labelled, writer) for s in labelled.own if s is not first)
    more = (marc for part in (*files, brief(labelled, writer)) for marc in part)
    if first is None:
        return write_collection(stream, more)
    out, edits, last = TextOutput([first]), list[Edit](), None
    for last, fields, marks in _records(first, out.text, labelled.own[first]):
        edits += _edits(out.text, last, fields, marks, writer) if marks else ()
    if last:
        added = (_record(*marc, _NAMESPACE) for marc in more)
        edits.append(xml_text.insertion(out.text, last, added))
    out.write(stream, [edit._replace(text=out.writable(edit.text)) for edit in edits])


def write_collection(stream: BinaryIO, records: Iterable[Marc]) -> None:
    stream.write(_START.encode())
    stream.writelines(f"{_record(*marc)}\n".encode() for marc in records)
    stream.write(b"</collection>\n")


def _records(
    source: Source, text: str, marks: dict[int, Marks]
) -> Iterator[tuple[Element, list[Field], Marks | None]]:
    pairs = zip(
        elements(source, ["{*}record"]), xml_text.elements_in(text, ["record"]), strict=True
    )
    for position, (parsed, written) in enumerate(p for p in pairs if marcxml.is_marc(p[0])):
        yield written, marcxml.decoded(parsed)[1], marks.get(position)


def _edits(
    text: str, record: Element, fields: list[Field], marks: Marks, writer: FieldWriter
) -> Iterator[Edit]:
    children = record.named("controlfield", "datafield")
    change, prefix = writer.change(fields, marks), record.tag.removesuffix("record")
    yield from (xml_text.removal(text, children[place]) for place in change.removed)
    like = next((child for child in children if child.children), None)
    for place, added in change.added.items():
        after = children[place] if place >= 0 else record.children[0]
        yield xml_text.insertion(text, after, (_field(f, prefix, text, like) for f in added))


def _record(leader: str, fields: list[Field], namespace: str = "") -> str:
    markup = "".join(map(_field, fields))
    return f"<record{namespace}><leader>{content(leader)}</leader>{markup}</record>"


def _field(field: Field, prefix: str = "", text: str = "", like: Element | None = None) -> str:
    tag = f'tag="{content(field.tag)}"'
    if not field.indicators:
        return f"<{prefix}controlfield {tag}>{content(field.content)}</{prefix}controlfield>"
    first, second = map(content, field.indicators)
    parts = [
        f'<{prefix}subfield code="{content(code or "a")}">{content(value)}</{prefix}subfield>'
        for code, value in field.subfields
    ]
    opening = f'<{prefix}datafield {tag} ind1="{first}" ind2="{second}">'
    return xml_text.wrapped(text, like, opening, parts, f"{prefix}datafield")
