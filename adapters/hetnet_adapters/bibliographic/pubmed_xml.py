"""PubMed XML, from E-utilities or the baseline files."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet_adapters.bibliographic.cleaning import year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.memory import remembered
from hetnet_adapters.bibliographic.names import author, body
from hetnet_adapters.bibliographic.record import Author, Heading, Record
from hetnet_adapters.bibliographic.syntax.xml import Children, elements, root_name, text_of

MESH = "http://id.nlm.nih.gov/mesh/"
RECORDS = ("PubmedArticle", "PubmedBookArticle")
_NAME = frozenset({"LastName", "ForeName", "Initials"})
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
    cited = Children(citation[:])
    work = Children(cited["Article"][0][:]) if "Article" in cited else cited
    journal = Children(chain.from_iterable(work.all("Journal")))
    issue = Children(chain.from_iterable(journal.all("JournalIssue")))
    record = Record(element.sourceline, cited.text("PMID"))
    title, book = work.text("ArticleTitle"), work.text("Book", "BookTitle")
    record.title = title or book or work.text("VernacularTitle")
    sections = work.all("Abstract", "AbstractText") or citation.findall(
        "OtherAbstract[1]/AbstractText"
    )
    record.abstract = " ".join(map(_section, sections))
    dates = work.all("Book", "PubDate") if is_book else issue.all("PubDate")
    record.year = year_in(" ".join(dates[0].itertext()) if dates else "")
    record.volume, record.issue = issue.text("Volume"), issue.text("Issue")
    record.pages = work.text("Pagination", "MedlinePgn") or work.text("Pagination", "StartPage")
    record.identify("pmid", record.id)
    for part in element:
        for code in chain.from_iterable(part.iterchildren("ArticleIdList")):
            if code.tag == "ArticleId" and (scheme := _SCHEMES.get(code.get("IdType"))):
                record.identify(scheme, code.text)
    for doi in [code for code in work.all("ELocationID") if code.get("EIdType") == "doi"][:1]:
        record.identify("doi", text_of(doi))
    lists = work.all("AuthorList") + work.all("Book", "AuthorList")
    people = next((found for found in lists if found.get("Type") != "editors"), ())
    record.authors = list(chain.from_iterable(map(_author, people)))
    if is_book:
        record.kind = "incollection" if title else "book"
        record.set_venue(book if title else work.text("Book", "CollectionTitle"))
    else:
        issns = f"{journal.text('ISSN')} {cited.text('MedlineJournalInfo', 'ISSNLinking')}"
        short = cited.text("MedlineJournalInfo", "MedlineTA")
        record.set_venue(journal.text("Title"), short, issns=issns_in(issns))
    record.note_verdicts(" ".join(map(text_of, cited.all("GeneralNote"))))
    record.keywords = list(map(text_of, cited.all("KeywordList", "Keyword")))
    record.subjects = list(filter(None, map(_heading, cited.all("MeshHeadingList", "MeshHeading"))))
    record.cite(map(_citation, element.iter("Reference")))
    for note in cited.all("CommentsCorrectionsList", "CommentsCorrections"):
        if note.get("RefType") == "Cites":
            record.cite(f"pmid:{text_of(pmid)}" for pmid in note.iterchildren("PMID"))
    return record


def _heading(element: Any) -> Heading | None:
    name, is_major = None, False
    for part in element[:]:
        is_major |= part.get("MajorTopicYN") == "Y"
        if name is None and part.tag == "DescriptorName":
            name = part
    if name is None:
        return None
    return _descriptor((text_of(name), name.get("UI"), is_major))


@remembered
def _descriptor(parts: tuple[str, str | None, bool]) -> Heading:
    name, code, is_major = parts
    return Heading(name, MESH + code if code else "", is_major)


def _section(part: Any) -> str:
    """As MEDLINE text writes it, so that both forms of a record agree."""
    return f"{part.get('Label')}: {text_of(part)}" if part.get("Label") else text_of(part)


def _author(element: Any) -> list[Author]:
    parts = {child.tag: child for child in element[:]}
    # PubMed keeps a misspelt name beside its correction.
    if element.get("ValidYN") == "N":
        return []
    if "CollectiveName" in parts:
        return body(text_of(parts["CollectiveName"]))
    given = parts.get("ForeName", parts.get("Initials"))
    name = f"{text_of(parts.get('LastName'))}, {text_of(given)}"
    if _NAME.issuperset(parts):
        return author(name)
    codes = (code for code in element.iterchildren("Identifier") if code.get("Source") == "ORCID")
    addresses = tuple(map(text_of, element.iter("Affiliation")))
    return author(name, orcids_in(" ".join(map(text_of, codes))), addresses)


def _citation(reference: Any) -> str:
    codes = (
        f"{_SCHEMES[code.get('IdType')]}:{text_of(code)}"
        for code in reference.iter("ArticleId")
        if code.get("IdType") in _SCHEMES
    )
    return " ".join([text_of(reference.find("Citation")), *codes])


FORMAT = Format("pubmed-xml", "PubMed XML", (), sniff, reader(parse))
