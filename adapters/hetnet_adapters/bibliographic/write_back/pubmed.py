"""Labels added to PubMed's records as other terms, in MEDLINE text and in XML."""

from collections.abc import Iterator

from hetnet_adapters.bibliographic.medline import dialect_of
from hetnet_adapters.bibliographic.pubmed_xml import RECORDS
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.write_back import xml_text
from hetnet_adapters.bibliographic.write_back.records import Marks
from hetnet_adapters.bibliographic.write_back.splicing import Edit
from hetnet_adapters.bibliographic.write_back.tagged import Fields, TaggedWriter
from hetnet_adapters.bibliographic.write_back.xml_records import XmlWriter
from hetnet_adapters.bibliographic.write_back.xml_text import Element

# What PubMed's DTD puts after the lists of keywords, in an article and in a book.
_LATER = {
    "MedlineCitation": ("CoiStatement", "SpaceFlightMission", "InvestigatorList", "GeneralNote"),
    "BookDocument": ("ContributionDate", "DateRevised", "GrantList", "ItemList", "ReferenceList"),
}


def fields_of(record: Record, marks: Marks) -> Fields:
    people = [author.person for author in record.authors]
    venue = record.venue.name if record.venue else ""
    return [
        ("PMID", record.identifier("pmid")),
        ("VI", record.volume),
        ("IP", record.issue),
        ("DP", str(record.year or "")),
        ("TI", record.full_title),
        ("PG", record.pages),
        ("AB", record.abstract),
        *(("FAU", f"{p.family}, {p.given}") if p.given else ("CN", p.family) for p in people),
        ("JT", venue),
        *(("MH", subject.label) for subject in record.subjects),
        *(("OT", keyword) for keyword in record.keywords + marks.keywords),
        ("AID", record.doi and f"{record.doi} [doi]"),
        ("SO", f"{venue} {record.year or ''}".strip() or "."),
    ]


as_text = TaggedWriter("medline", dialect_of, "OT", ("EDAT", "SO"), fields_of, "", needs="pmid")


def _edits(text: str, record: Element, marks: Marks) -> Iterator[Edit]:
    citation = record.named(*_LATER)[0]
    kept = []
    for child in citation.children:
        terms = child.named("Keyword") if child.name == "KeywordList" else []
        ours = xml_text.marked(text, terms)
        if ours and ours == terms:
            yield xml_text.removal(text, child)
        else:
            yield from (xml_text.removal(text, term) for term in ours)
            kept += [child] * (child.name not in _LATER[citation.name])
    if marks.keywords and kept:
        added = [
            f'<Keyword MajorTopicYN="N">{xml_text.content(k)}</Keyword>' for k in marks.keywords
        ]
        like = next((child for child in reversed(kept) if child.children), None)
        markup = xml_text.wrapped(text, like, '<KeywordList Owner="NOTNLM">', added, "KeywordList")
        yield xml_text.insertion(text, kept[-1], [markup])


as_xml = XmlWriter("pubmed-xml", "PubmedArticleSet", RECORDS, _edits)
