"""Marks as keyword elements, in XML that takes no records from other formats."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import BinaryIO

from hetnet.formats import WriteBack
from hetnet_adapters.bibliographic.syntax.xml import in_ascii
from hetnet_adapters.bibliographic.write_back import xml_text
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords, Marks
from hetnet_adapters.bibliographic.write_back.splicing import (
    Edit,
    TextOutput,
    edited,
)
from hetnet_adapters.bibliographic.write_back.xml_text import Element


@dataclass(frozen=True)
class XmlWriter:
    format: str
    # The element that holds the records, and theirs.
    root: str
    records: Collection[str]
    edits: Callable[[str, Element, Marks], Iterable[Edit]]
    # An element that some files put around each record.
    holder: str = ""

    def __call__(self, job: WriteBack, stream: BinaryIO) -> None:
        labelled = LabelledRecords.only(job, self.format)
        (first, marks), *rest = labelled.own.items()
        out = TextOutput([first])
        edits, more, record = list[Edit](), [], None
        for position, record in enumerate(xml_text.elements_in(out.text, self.records)):
            edits += self.edits(out.text, record, marks[position]) if position in marks else ()
        for source, marks in rest:
            text = source.text()
            for position, other in enumerate(xml_text.elements_in(text, self.records)):
                found = self.edits(text, other, marks[position]) if position in marks else ()
                more.append(in_ascii(edited(text, found, other.start, other.end)))
        edits = [edit._replace(text=out.writable(edit.text)) for edit in edits]
        if more and record:
            if self.holder and out.text[record.end :].lstrip().startswith(f"</{self.holder}>"):
                more = [f"</{self.holder}><{self.holder}>{markup}" for markup in more]
            edits.append(xml_text.insertion(out.text, record, more))
            if "</" not in out.text[record.end :]:
                edits.append(Edit(record.start, record.start, f"<{self.root}>"))
                edits.append(Edit(record.end, record.end, f"</{self.root}>"))
        out.write(stream, edits)
