"""PubMed XML, from E-utilities or the baseline files."""

from collections.abc import Iterator
from typing import Any

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet_adapters.bibliographic.cleaning import year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.names import author, body
from hetnet_adapters.bibliographic.record import Author, Heading, Record
from hetnet_adapters.bibliographic.syntax.xml import elements, root_name, text_of

MESH = "http://id.nlm.nih.gov/mesh/"
RECORDS = ("PubmedArticle", "PubmedBookArticle")
_SCHEMES = {"doi": "doi", "pubmed": "pmid", "pmc": "pmcid"}


def sniff(source: Source) -> int:
    roots = ("PubmedArticleSet", "PubmedBookArticleSet", "eFetchResult", *RECORDS)
    return SURE if root_name(source) in roots else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    position = -1
    for element in elements(source, (*RECORDS, "ERROR", "DeleteCitation")):
        position += element.tag in RECORDS
        citation = next(element.iterchildren("MedlineCitation", "BookDocument"), None)
        if element.tag == "DeleteCitation":
            problem = f"it lists {len(element):,} withdrawn PMIDs, which are not applied"
            reading.warn(problem, source, element.sourceline)
        elif citation is None:
            problem = f"this is no record: {text_of(element)[:80]!r}"
            reading.bad(problem, source, element.sourceline, "Download the records again")
        else:
            record = _record(element, citation)
            record.position = position
            yield record


def _record(element: Any, citation: Any) -> Record:
    is_book = citation.tag == "BookDocument"
    work = next(citation.iterchildren("Article"), citation)

    def text(*paths: str) -> str:
        return next(filter(None, (text_of(work.find(path)) for path in paths)), "")

    record = Record(element.sourceline, text_of(citation.find("PMID")))
    record.title = text("ArticleTitle", "Book/BookTitle", "VernacularTitle")
    sections = work.findall("Abstract/AbstractText") or citation.findall(
        "OtherAbstract[1]/AbstractText"
    )
    record.abstract = " ".join(map(_section, sections))
    date = work.find("Book/PubDate" if is_book else "Journal/JournalIssue/PubDate")
    record.year = year_in("" if date is None else " ".join(date.itertext()))
    record.volume = text("Journal/JournalIssue/Volume")
    record.issue = text("Journal/JournalIssue/Issue")
    record.pages = text("Pagination/MedlinePgn", "Pagination/StartPage")
    record.identify("pmid", record.id)
    for code in element.iterfind("*/ArticleIdList/ArticleId"):
        if scheme := _SCHEMES.get(code.get("IdType")):
            record.identify(scheme, code.text)
    record.identify("doi", text("ELocationID[@EIdType='doi']"))
    lists = [*work.iterfind("AuthorList"), *work.iterfind("Book/AuthorList")]
    people = next((found for found in lists if found.get("Type") != "editors"), ())
    record.authors = [found for person in people for found in _author(person)]
    if is_book:
        record.kind = "incollection" if text("ArticleTitle") else "book"
        record.set_venue(
            text("Book/CollectionTitle" if record.kind == "book" else "Book/BookTitle")
        )
    else:
        issns = f"{text('Journal/ISSN')} {citation.findtext('MedlineJournalInfo/ISSNLinking')}"
        short = citation.findtext("MedlineJournalInfo/MedlineTA") or ""
        record.set_venue(text("Journal/Title"), short, issns=issns_in(issns))
    record.note_verdicts(" ".join(map(text_of, citation.iterfind("GeneralNote"))))
    record.keywords = list(map(text_of, citation.iterfind("KeywordList/Keyword")))
    for heading in citation.iterfind("MeshHeadingList/MeshHeading"):
        if (name := heading.find("DescriptorName")) is not None:
            uri = MESH + name.get("UI") if name.get("UI") else ""
            is_major = any(part.get("MajorTopicYN") == "Y" for part in heading)
            record.subjects.append(Heading(text_of(name), uri, is_major))
    record.cite(map(_citation, element.iter("Reference")))
    older = citation.iterfind("CommentsCorrectionsList/CommentsCorrections[@RefType='Cites']/PMID")
    record.cite(f"pmid:{text_of(pmid)}" for pmid in older)
    return record


def _section(part: Any) -> str:
    """As MEDLINE text writes it, so that both forms of a record agree."""
    return f"{part.get('Label')}: {text_of(part)}" if part.get("Label") else text_of(part)


def _author(element: Any) -> list[Author]:
    parts = {child.tag: child for child in element}
    # PubMed keeps a misspelt name beside its correction.
    if element.get("ValidYN") == "N":
        return []
    if "CollectiveName" in parts:
        return body(text_of(parts["CollectiveName"]))
    given = parts.get("ForeName", parts.get("Initials"))
    codes = (code for code in element.iterchildren("Identifier") if code.get("Source") == "ORCID")
    return author(
        f"{text_of(parts.get('LastName'))}, {text_of(given)}",
        orcids_in(" ".join(map(text_of, codes))),
        tuple(map(text_of, element.iter("Affiliation"))),
    )


def _citation(reference: Any) -> str:
    codes = (
        f"{_SCHEMES[code.get('IdType')]}:{text_of(code)}"
        for code in reference.iter("ArticleId")
        if code.get("IdType") in _SCHEMES
    )
    return " ".join([text_of(reference.find("Citation")), *codes])


FORMAT = Format("pubmed-xml", "PubMed XML", (), sniff, reader(parse))
