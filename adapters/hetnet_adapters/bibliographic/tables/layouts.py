"""The layouts of CSV exports, which differ mostly in the names of their columns."""

from dataclasses import dataclass

# For each role, the keys of the columns that may hold it, the best first.
ROLES = {
    "id": "eid lens_id key record_id id work_id publication_id pui embase_accession_id central_id "
    "covidence_# ut_(unique_wos_id) ut_(unique_id)",
    "title": "title titles primary_title document_title article_title display_name original_title "
    "title_primary",
    "abstract": "abstract abstract_note notes_abstract original_abstract",
    "year": "year publication_year pubyear published_year pub_year date date_published "
    "date_of_publication publication_date",
    "kind": "item_type document_type publication_type type_of_reference reference_type "
    "entrytype type",
    "volume": "volume biblio.volume biblio_volume",
    "issue": "issue issue_number number biblio.issue biblio_issue",
    "pages": "pages page_start start_page first_page biblio.first_page biblio_first_page",
    "last_page": "page_end end_page other_pages last_page biblio.last_page biblio_last_page",
    "doi": "doi ids.doi",
    "pmid": "pubmed_id pubmedid pmid medline_pmid ids.pmid",
    "links": "eid lens_id id work_id openalex_id pmcid url link open_url_link extra identifiers",
    "authors": "author_full_names authors author author/s author(s) author_names first_authors "
    "authorships.author.display_name authors,_primary",
    "author_ids": "author(s)_id authorships.author.id author_ids",
    "orcids": "authorships.author.orcid author_orcids",
    "addresses": "authors_with_affiliations",
    "affiliations": "affiliations author_affiliations author_addresses author_institution_names "
    "authorships.institutions.display_name institution "
    "authorships.raw_affiliation_strings correspondence_address",
    "venue": "source_title publication_title journal journal_name journal/book secondary_title "
    "primary_location.source.display_name primary_location_display_name host_venue_display_name "
    "journal_title periodical_full publication conference_name booktitle venue",
    "short_venue": "abbreviated_source_title journal_abbreviation",
    "issn": "issn issns primary_location.source.issn",
    "citation": "source",
    "keywords": "author_keywords keywords keyword manual_tags automatic_tags tags "
    "keywords.display_name",
    "subjects": "index_keywords indexed_keywords fields_of_study ieee_terms subject "
    "subjects emtree_drug_index_terms emtree_medical_index_terms topics.display_name "
    "wos_categories",
    "major_subjects": "emtree_drug_index_terms_(major_focus) "
    "emtree_medical_index_terms_(major_focus)",
    "primary_subject": "primary_topic.display_name",
    "primary_subject_id": "primary_topic.id",
    "mesh": "mesh_terms",
    "subject_ids": "topics.id",
    "references": "references referenced_works cites",
    "notes": "notes note",
}


@dataclass(frozen=True)
class Layout:
    name: str
    description: str
    # A header has all the keys of one of these.
    signs: tuple[str, ...]
    # What may separate the items of a list; the first that a cell has counts.
    separators: str = ";"
    # The columns with which the export may end: any after them are the user's own.
    last: str = ""
    # Roles whose column means something else here.
    lacks: tuple[str, ...] = ()
    # Whether a comma may stand between two authors, and not only inside a name.
    comma_between_names: bool = True
    # A pattern that the start of the file must also hold, and the signs that need it.
    proof: str = ""
    weak_signs: tuple[str, ...] = ()
    # No program's export but a table of the user's own, which may be meant as a plain one.
    is_homemade: bool = False
    # An export that a stored model may know as a plain table.
    may_be_plain: bool = False
    # Its signs are too slight, unless the caller says that tables hold papers.
    is_asked_for: bool = False


_AUTHORS = ("authors", "author", "author_names", "author(s)")
_PMIDS = ("pmid", "pubmed_id", "pubmedid")
_ASREVIEW = (
    *("label_included", "included", "final_included"),
    *("asreview_label", "asreview_ranking", "type_of_reference"),
)
LAYOUTS = (
    Layout(
        "scopus",
        "Scopus",
        (
            "title eid",
            "titles eid",
            "title author(s)_id",
            "title authors source_title cited_by",
            "title authors source_title year",
        ),
        last="eid",
        lacks=("citation",),
    ),
    Layout(
        "zotero-csv",
        "Zotero",
        ("key item_type title",),
        last="legislative_body",
        lacks=("references",),
        comma_between_names=False,
    ),
    Layout(
        "lens",
        "Lens",
        ("lens_id title",),
        last="citing_works_count is_open_access open_access_license open_access_colour",
        comma_between_names=False,
    ),
    Layout(
        "embase",
        "Embase",
        ("title emtree_medical_index_terms", "title author_names source", "title pui"),
        separators=";,",
    ),
    Layout(
        "openalex-csv",
        "OpenAlex",
        (
            "id authorships.author.display_name",
            "id primary_location.source.display_name",
            "id display_name publication_year",
            "work_id title doi",
            "title author citation_count open_access",
            "title authorships.author.display_name",
            "display_name authorships.author.display_name",
        ),
        proof=r"\b[AW]\d{3,}\b|openalex\.org",
        weak_signs=("title work_id", *(f"title author_ids {name}" for name in _AUTHORS)),
        separators="|",
        comma_between_names=False,
    ),
    Layout(
        "asreview",
        "ASReview",
        tuple(f"{t} {sign}" for t in ("title abstract", "primary_title") for sign in _ASREVIEW),
        separators=";,",
        lacks=("citation", "references"),
    ),
    Layout(
        "citations-csv",
        "PubMed, Cochrane, EBSCO, Covidence, Rayyan, Dimensions, IEEE Xplore, RefWorks "
        "or Google Scholar",
        (
            "pmid title journal/book",
            "central_id title",
            "article_title plink",
            "title covidence_#",
            "key title pubmed_id pmc_id",
            "publication_id title pubyear",
            "document_title ieee_terms",
            "title_primary periodical_full",
            "authors title publication volume number pages publisher",
        ),
        proof="rayyan.inclusion",
        weak_signs=("title notes",),
    ),
    Layout(
        "wos-excel",
        "Web of Science, with its columns' full names",
        ("article_title ut_(unique_wos_id)", "article_title ut_(unique_id)"),
        comma_between_names=False,
        may_be_plain=True,
    ),
    Layout(
        "papers-csv",
        "any source, with titles and PMIDs, DOIs or whole citations",
        (
            *(f"title {name}" for name in _PMIDS),
            *(f"title doi {name}" for name in (*_AUTHORS, "abstract", "journal")),
            *(f"title journal {n} {place}" for n in _AUTHORS for place in ("volume", "pages")),
        ),
        separators=";|,",
        lacks=("citation",),
        is_homemade=True,
    ),
    Layout(
        "titles-csv",
        "any source, with titles",
        tuple(ROLES["title"].replace(" display_name", "").split()),
        separators=";|,",
        lacks=("citation",),
        is_homemade=True,
        is_asked_for=True,
    ),
)
# Those of a table that dedupe makes of other formats.
COMMON_COLUMNS = (
    *("id", "type", "title", "author", "year", "venue", "volume", "issue", "pages"),
    *("doi", "pmid", "abstract", "keyword"),
)
KNOWN_COLUMNS = {
    key for layout in LAYOUTS for sign in layout.signs + layout.weak_signs for key in sign.split()
}
