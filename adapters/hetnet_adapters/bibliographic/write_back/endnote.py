"""Labels added to EndNote's records as keywords, in tagged text and in XML."""

from collections.abc import Iterator

from hetnet_adapters.bibliographic.endnote import DIALECT, TAGS
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back import ris, xml_text
from hetnet_adapters.bibliographic.write_back.records import Marks
from hetnet_adapters.bibliographic.write_back.splicing import Edit
from hetnet_adapters.bibliographic.write_back.tagged import Fields, TaggedWriter
from hetnet_adapters.bibliographic.write_back.xml_records import XmlWriter
from hetnet_adapters.bibliographic.write_back.xml_text import Element

TYPES = {
    "article": "Journal Article",
    "inproceedings": "Conference Paper",
    "book": "Book",
    "incollection": "Book Section",
    "phdthesis": "Thesis",
    "techreport": "Report",
}
# What EndNote puts after the keywords.
_LATER = ("dates", "pub-location", "publisher", "isbn", "accession-num", "abstract", "urls")


def fields_of(record: Record, marks: Marks) -> Fields:
    tags = TAGS | ({"T2": "J"} if record.kind == "article" else {})
    whole = {"TY": TYPES.get(record.kind, "Generic"), "SP": record.pages}
    return [(tags[t], whole.get(t, text)) for t, text in ris.fields_of(record, marks) if t in tags]


def _edits(text: str, record: Element, marks: Marks) -> Iterator[Edit]:
    added = [f"<keyword>{xml_text.content(keyword)}</keyword>" for keyword in marks.keywords]
    last_own, gone = None, []
    for holder in record.named("keywords"):
        ours = xml_text.marked(text, holder.children)
        if ours and ours == holder.children:
            gone.append(holder)
        else:
            yield from (xml_text.removal(text, keyword) for keyword in ours)
            last_own = next((k for k in holder.children[::-1] if k not in ours), last_own)
    yield from (xml_text.removal(text, holder) for holder in gone)
    kept = [child for child in record.children if child not in gone]
    if added and last_own:
        yield xml_text.insertion(text, last_own, added)
    elif added and kept:
        end = next((i for i, child in enumerate(kept) if i and child.name in _LATER), len(kept))
        like = next((child for child in kept if child.name == "titles"), None)
        markup = xml_text.wrapped(text, like, "<keywords>", added, "keywords")
        yield xml_text.insertion(text, kept[end - 1], [markup])


as_text = TaggedWriter("endnote", lambda _: DIALECT, "K", (), fields_of, "\n", "%{} {}")
as_xml = XmlWriter("endnote-xml", "records", ("record",), _edits)
