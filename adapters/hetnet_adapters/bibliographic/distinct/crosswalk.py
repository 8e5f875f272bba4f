"""Which tags of each format play which role.

The first tag of a role is the one to write, and - means that the format has none for it.
`upkeep` is a program's own bookkeeping, which no other format needs.
"""

from hetnet_adapters.bibliographic.endnote import TAGS as ENDNOTE_TAGS
from hetnet_adapters.bibliographic.tables.layouts import ROLES

Vocabulary = dict[str, list[str]]


def _vocabulary(text: str) -> Vocabulary:
    parts = (part.split() for part in text.split(";"))
    return {role.rstrip(":"): tags for role, *tags in parts}


RIS = _vocabulary("""id: ID; kind: TY; title: TI T1; authors: AU A1 AI; venue: T2 JF JO BT;
    year: PY Y1; volume: VL; issue: IS; pages: SP EP; doi: DO DI; abstract: AB N2; keywords: KW;
    editor: A2 ED; publisher: PB; place: CY PP; series: T3; edition: ET; issn: SN; isbn: SN;
    language: LA; date: DA; abbreviation: J2 JA; address: AD; genre: M3; article_number: C7;
    other_title: TT OP; references: - CR; link: UR L2; attachment: L1; note: N1 RN;
    identifier: AN; accession: AN; database: DB; provider: DP; orcid: AI; upkeep: Y2 ST""")
ENDNOTE = {
    role: found
    for role, tags in RIS.items()
    if (found := [ENDNOTE_TAGS[tag] for tag in tags if tag in ENDNOTE_TAGS])
} | _vocabulary("""id: F; editor: E; publisher: I; place: C; series: S; language: G; genre: 9;
    attachment: >; upkeep: ! [ =""")
ENDNOTE_XML = _vocabulary("""id: rec-number; kind: ref-type; title: titles/title;
    authors: contributors/authors/author; venue: titles/secondary-title periodical/full-title;
    year: dates/year; volume: volume; issue: number; pages: pages; doi: electronic-resource-num;
    abstract: abstract; keywords: keywords/keyword; editor: contributors/secondary-authors/author;
    publisher: publisher; place: pub-location; series: titles/tertiary-title; edition: edition;
    issn: isbn; isbn: isbn; language: language; date: dates/pub-dates/date;
    abbreviation: titles/alt-title periodical/abbr-1; address: auth-address; genre: work-type;
    article_number: custom7; other_title: titles/translated-title orig-pub;
    link: urls/related-urls/url urls/web-urls/url; attachment: urls/pdf-urls/url;
    note: notes research-notes; identifier: accession-num; accession: accession-num;
    database: remote-database-name; provider: remote-database-provider;
    upkeep: database source-app foreign-keys/key titles/short-title access-date periodical/abbr-2
        periodical/abbr-3 alt-periodical/full-title alt-periodical/abbr-1""")
MEDLINE = _vocabulary("""pmid: PMID; pmcid: PMC; title: TI; authors: FAU AU AUID CN AD;
    venue: JT BTI; year: DP; volume: VI; issue: IP; pages: PG; doi: AID; abstract: AB;
    keywords: OT MH; editor: FED; publisher: PB; place: PL; series: CTI; edition: EN; issn: IS;
    isbn: ISBN; language: LA; date: - DP; abbreviation: TA; address: AD; genre: PT;
    other_title: TT; note: GN; identifier: SI;
    upkeep: OWN STAT DCOM LR DA LID DEP JID SB EDAT MHDA CRDT PHST PST SO OTO ED PMCR""")
PUBMED_XML = _vocabulary("""publisher: Publisher/PublisherName; language: Article/Language;
    place: MedlineJournalInfo/Country; address: AffiliationInfo/Affiliation;
    genre: PublicationTypeList/PublicationType; other_title: Article/VernacularTitle;
    funding: Grant/GrantID Grant/Agency; substance: Chemical/NameOfSubstance;
    note: MedlineCitation/CoiStatement MedlineCitation/GeneralNote CommentsCorrections/RefSource""")
BIBTEX = _vocabulary("""id: @key; kind: @type; title: title subtitle; authors: author;
    venue: journal journaltitle booktitle; year: year; volume: volume; issue: number issue;
    pages: pages; doi: doi; pmid: pmid; pmcid: pmcid; abstract: abstract;
    keywords: keywords keyword author_keywords keywords-plus mendeley-tags; editor: editor;
    publisher: publisher school institution; place: address location; series: series;
    edition: edition; issn: issn eissn; isbn: isbn; language: language; date: - date;
    abbreviation: shortjournal abbrev_source_title journal-iso; address: affiliations affiliation;
    genre: - type document_type; article_number: articleno art_number article-number;
    other_title: origtitle; references: references cited-references; link: url; attachment: file;
    groups: groups; note: annote note annotation comment; identifier: unique-id; alias: ids;
    orcid: orcid-numbers;
    upkeep: timestamp date-added date-modified owner urldate crossref xdata bibsource biburl""")
CSL = _vocabulary("""id: id; kind: type; title: title subtitle; authors: author;
    venue: container-title; year: issued; volume: volume; issue: issue; pages: page; doi: DOI;
    pmid: PMID; pmcid: PMCID; abstract: abstract; keywords: keyword categories subject;
    editor: editor; publisher: publisher; place: publisher-place; series: collection-title;
    edition: edition; issn: ISSN; isbn: ISBN; language: language; date: - issued; genre: genre;
    abbreviation: container-title-short journalAbbreviation short-container-title;
    other_title: original-title; references: - reference; link: URL; note: note; database: source;
    upkeep: accessed title-short shortTitle indexed created deposited score member prefix""")
OPENALEX = _vocabulary("""publisher: primary_location.source.host_organization_name;
    language: language; date: publication_date; genre: type;
    link: primary_location.landing_page_url primary_location.pdf_url open_access.oa_url""")
DBLP = _vocabulary("""editor: editor; publisher: publisher school; series: series; isbn: isbn;
    link: ee; note: note""")
WOS = _vocabulary("""id: UT; kind: PT; title: TI; authors: AU AF BA BF CA OI RI; venue: SO;
    year: PY; volume: VL; issue: IS; pages: BP EP; doi: DI; pmid: PM; abstract: AB;
    keywords: DE ID WC; editor: BE; publisher: PU; place: PI; series: SE; issn: SN EI; isbn: BN;
    language: LA; date: PD; abbreviation: JI J9; address: C1; genre: DT; article_number: AR;
    references: CR; link: - DL; upkeep: NR U1 U2 Z9 GA DA PG PA C3""")
MARC = _vocabulary("""id: 001; kind: LDR; title: 245; authors: 100 110 111 700 710 711; venue: 773;
    doi: 024; abstract: 520; keywords: 653 600 610 611 630 647 650 651; publisher: 264 260;
    series: 490 440; edition: 250; issn: 022; isbn: 020; language: 546; other_title: 246;
    link: 856; note: 500; identifier: 024; upkeep: 003 005 006 007 008 035 040 042 066 883""")
TABLE = {
    role: [*dict.fromkeys([first, *(key for r in roles.split() for key in ROLES[r].split())])]
    for role, first, roles in (
        ("id", "id", "id"),
        ("kind", "type", "kind"),
        ("title", "title", "title"),
        ("authors", "author", "authors author_ids orcids addresses"),
        ("venue", "venue", "venue"),
        ("year", "year", "year"),
        ("volume", "volume", "volume"),
        ("issue", "issue", "issue"),
        ("pages", "pages", "pages last_page"),
        ("doi", "doi", "doi"),
        ("pmid", "pmid", "pmid"),
        ("abstract", "abstract", "abstract"),
        ("keywords", "keyword", "keywords subjects major_subjects mesh"),
        ("abbreviation", "journal_abbreviation", "short_venue"),
        ("issn", "issn", "issn"),
        ("address", "affiliations", "affiliations"),
        ("references", "references", "references"),
        ("note", "notes", "notes"),
    )
} | _vocabulary("""editor: editors editor book_editors; publisher: publisher; series: series;
    place: place place_published publisher_city; edition: edition; isbn: isbn;
    language: language language_of_original_document article_language;
    date: full_date date date_published date_of_publication publication_date;
    genre: work_type document_type publication_type; other_title: other_title;
    article_number: article_number art._no.; link: url link external_url source_urls;
    attachment: file_attachments; identifier: identifiers; upkeep: date_added date_modified""")
