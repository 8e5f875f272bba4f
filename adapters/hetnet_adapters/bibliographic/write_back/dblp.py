"""Labels added to dblp's records as notes, since its DTD has no element for keywords."""

from collections.abc import Iterator

from hetnet_adapters.bibliographic.dblp import KINDS
from hetnet_adapters.bibliographic.write_back import xml_text
from hetnet_adapters.bibliographic.write_back.records import Marks
from hetnet_adapters.bibliographic.write_back.splicing import Edit, character_references
from hetnet_adapters.bibliographic.write_back.xml_records import XmlWriter
from hetnet_adapters.bibliographic.write_back.xml_text import Element


def _edits(text: str, record: Element, marks: Marks) -> Iterator[Edit]:
    # dblp's files are ASCII, whatever they declare.
    keywords = (character_references(xml_text.content(keyword)) for keyword in marks.keywords)
    added = [f'<note type="keyword">{keyword}</note>' for keyword in keywords]
    return xml_text.renewed(text, record, xml_text.marked(text, record.named("note")), added)


write_back = XmlWriter("dblp-xml", "dblp", KINDS, _edits, holder="r")
