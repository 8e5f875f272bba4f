"""CSV exports. Their layouts differ mostly in the names of their columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from hetnet.errors import InputError, listed
from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.formats.tables import Table, read_table
from hetnet_adapters.bibliographic.cleaning import plain, split, year_in
from hetnet_adapters.bibliographic.columns import UserColumns, header_keys
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.medline import mesh_heading
from hetnet_adapters.bibliographic.merging.references import citations_in
from hetnet_adapters.bibliographic.names import author, name_list, organisations
from hetnet_adapters.bibliographic.record import Author, Heading, Record

# For each role, the keys of the columns that may hold it, the best first.
_ROLES = {
    "id": "eid lens_id key record_id id work_id publication_id pui embase_accession_id",
    "title": "title titles primary_title document_title article_title display_name original_title",
    "abstract": "abstract abstract_note notes_abstract original_abstract",
    "year": "year publication_year pubyear date date_published date_of_publication",
    "kind": "item_type document_type publication_type type_of_reference type",
    "volume": "volume biblio.volume",
    "pages": "pages page_start start_page first_page biblio.first_page",
    "doi": "doi",
    "pmid": "pubmed_id pubmedid pmid medline_pmid ids.pmid",
    "links": "eid lens_id id work_id openalex_id pmcid url link open_url_link extra",
    "authors": "author_full_names authors author author/s author_names first_authors "
    "authorships.author.display_name",
    "author_ids": "author(s)_id authorships.author.id author_ids",
    "orcids": "authorships.author.orcid author_orcids",
    "addresses": "authors_with_affiliations",
    "affiliations": "affiliations author_affiliations author_addresses author_institution_names "
    "authorships.institutions.display_name institution correspondence_address",
    "venue": "source_title publication_title journal journal_name journal/book secondary_title "
    "primary_location.source.display_name primary_location_display_name host_venue_display_name "
    "conference_name",
    "short_venue": "abbreviated_source_title journal_abbreviation",
    "issn": "issn issns primary_location.source.issn",
    "citation": "source",
    "keywords": "author_keywords keywords keyword manual_tags automatic_tags keywords.display_name",
    "subjects": "index_keywords indexed_keywords fields_of_study ieee_terms subject "
    "subjects emtree_drug_index_terms emtree_medical_index_terms topics.display_name",
    "major_subjects": "emtree_drug_index_terms_(major_focus) "
    "emtree_medical_index_terms_(major_focus)",
    "mesh": "mesh_terms",
    "subject_ids": "topics.id",
    "references": "references referenced_works",
    "notes": "notes",
}
_BOOKISH = (
    (re.compile("conf|proceed", re.IGNORECASE), "inproceedings"),
    (re.compile("chap|section", re.IGNORECASE), "incollection"),
    (re.compile("book$", re.IGNORECASE), "book"),
    (re.compile("thes|dissert", re.IGNORECASE), "phdthesis"),
)
_ABSENT = re.compile(r"\[No [\w ]+ (?:available|found)\]|N/?A|nan|None|\[\]")
_EID = re.compile(r"2-s2\.0-\d+")
_EMBASE_SOURCE = re.compile(r"(.+?) \(((?:1[89]|20)\d\d)\)(?: (\d+))?")


@dataclass(frozen=True)
class Layout:
    name: str
    description: str
    # A header has all the keys of one of these.
    signs: tuple[str, ...]
    # What may separate the items of a list; the first that a cell has counts.
    separators: str = ";"
    # The last column of the export: any after it are the user's own.
    last: str = ""
    # Roles whose column means something else here.
    lacks: tuple[str, ...] = ()


_LABELS = ("label_included", "included", "final_included", "asreview_label", "asreview_ranking")
LAYOUTS = (
    Layout(
        "scopus",
        "Scopus",
        ("title eid", "titles eid", "title author(s)_id", "title authors source_title cited_by"),
        last="eid",
        lacks=("citation",),
    ),
    Layout(
        "zotero-csv",
        "Zotero",
        ("key item_type title",),
        last="legislative_body",
        lacks=("references",),
    ),
    Layout("lens", "Lens", ("lens_id title",), last="citing_works_count"),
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
        ),
        separators="|",
    ),
    Layout(
        "asreview",
        "ASReview",
        tuple(f"{t} {label}" for t in ("title abstract", "primary_title") for label in _LABELS),
        separators=";,",
    ),
    Layout(
        "citations-csv",
        "PubMed, Dimensions or IEEE Xplore",
        ("pmid title journal/book", "publication_id title pubyear", "document_title ieee_terms"),
    ),
)
KNOWN_COLUMNS = {key for layout in LAYOUTS for sign in layout.signs for key in sign.split()}


def _sniff(layout: Layout, source: Source) -> int:
    signs = [set(sign.split()) for sign in layout.signs]
    return SURE if any(sign <= keys for keys in header_keys(source) for sign in signs) else NO


def _parse(layout: Layout, source: Source, reading: Reading) -> Iterator[Record]:
    table = read_table(source, reading, known=KNOWN_COLUMNS, ragged=True)
    keys = table.keys
    roles = {
        role: [keys.index(k) for k in found.split() if k in keys] for role, found in _ROLES.items()
    }
    if not roles["title"]:
        cure = f"Export it from {layout.description} again, or read it with --from csv."
        raise InputError(
            "it has no column of titles", file=source, line=table.header_line, cure=cure
        )
    roles |= {role: [] for role in layout.lacks}
    used = {position: role for role, found in reversed(roles.items()) for position in found}
    own = UserColumns(table, reading, used, layout.last)
    for line, row in mended(table, reading):
        cells = {
            role: [row[p] for p in found if row[p] and not _ABSENT.fullmatch(row[p])]
            for role, found in roles.items()
        }
        record = _record(cells, layout.separators)
        record.line = line
        record.categories += own.values(row)
        row.clear()
        yield record


def mended(table: Table, reading: Reading) -> Iterator[tuple[int, list[str]]]:
    """Scopus gives each funding text a cell, but heads only as many as its first record has."""
    keys, realigned = table.keys, []
    funding = max((i for i, key in enumerate(keys) if key.startswith("funding_text")), default=None)
    eid = table.position("eid")
    for line, row in zip(table.lines, table.rows, strict=True):
        if any(row[len(keys) :]) or (len(row) > len(keys) and eid is not None):
            extra = len(row) - len(keys)
            if eid is not None and funding is not None and _EID.fullmatch(row[eid + extra]):
                del row[funding + 1 : funding + 1 + extra]
                realigned.append(line)
            elif any(row[len(keys) :]):
                problem = f"the header has {len(keys)} cells, and this row has {len(row)}"
                reading.bad(problem, table.source, line, "Put quotes around cells with a separator")
                continue
        if eid is not None and row[eid] and not _EID.fullmatch(row[eid]):
            shift = next((i - eid for i in range(eid, len(row)) if _EID.fullmatch(row[i])), 0)
            if not shift or funding is None:
                reading.bad(f"{row[eid][:40]!r} is no EID", table.source, line, "Realign the row")
                continue
            # A spreadsheet has padded the header to the longest row.
            row[:] = row[: funding + 1] + row[funding + 1 + shift :] + [""] * shift
            realigned.append(line)
        yield line, row
    if realigned:
        problem = (
            f"{len(realigned):,} rows have more funding texts than the header, and were realigned"
        )
        reading.warn(f"{problem} (lines {listed(realigned)})", table.source)


def _record(cells: Mapping[str, list[str]], separators: str) -> Record:
    first = defaultdict(str, {role: found[0] for role, found in cells.items() if found})

    def items(role: str) -> list[str]:
        return [item for cell in cells[role] for item in _items(cell, separators)]

    kind = next((kind for pattern, kind in _BOOKISH if pattern.search(first["kind"])), "article")
    record = Record(None, first["id"], kind, first["title"], first["abstract"])
    record.year, record.volume, record.pages = (
        year_in(first["year"]),
        first["volume"],
        first["pages"],
    )
    record.identify("doi", first["doi"])
    record.identify("pmid", first["pmid"])
    record.identify_by(*cells["links"])
    for link in cells["links"]:
        record.identify("doi", link.partition("id=doi:")[2].partition("&")[0])
    record.authors = _authors(first)
    # An address for correspondence starts with the name of an author.
    places = re.sub(r"^(?:\w\.-? ?)+ [^,;]+[,;]|email:.*", "", first["affiliations"])
    record.organisations = organisations(split(places, "|;"))
    venue = first["venue"]
    if not venue and (source := _EMBASE_SOURCE.match(first["citation"])):
        venue, record.volume = source[1], record.volume or source[3] or ""
        record.year = record.year or int(source[2])
    elif not venue and separators == "|":
        venue = first["citation"]
    record.set_venue(venue, first["short_venue"], issns=issns_in(first["issn"]))
    record.keywords = items("keywords")
    subjects, uris = items("subjects"), items("subject_ids")
    uris = uris if len(uris) == len(subjects) else [""] * len(subjects)
    record.subjects = [
        Heading(_unqualified(s, separators), uri) for s, uri in zip(subjects, uris, strict=True)
    ]
    record.subjects += [
        Heading(_unqualified(s, separators), major=True) for s in items("major_subjects")
    ]
    record.subjects += map(mesh_heading, items("mesh"))
    references = first["references"]
    record.cite(references.split("|") if separators == "|" else citations_in(references))
    record.note_screening(first["notes"])
    return record


def _items(cell: str, separators: str) -> list[str]:
    if quoted := re.fullmatch(r"""\[(['"].*['"])\]""", cell):
        return re.split(r"""['"], *['"]""", quoted[1][1:-1])
    return split(cell, separators)


def _unqualified(term: str, separators: str) -> str:
    """Embase adds subheadings in brackets, as in "cyst (diagnosis, surgery)"."""
    return plain(re.sub(r" \([a-z, ]+\)$", "", term) if "," in separators else term)


def _authors(first: Mapping[str, str]) -> list[Author]:
    names = name_list(first["authors"])

    def aligned(role: str) -> list[str]:
        found = [item.strip() for item in re.split(r"[;|]", first[role].rstrip(";"))]
        return found if len(found) == len(names) else [""] * len(names)

    authors = []
    columns = map(aligned, ("author_ids", "orcids", "addresses"))
    for name, code, orcid, address in zip(names, *columns, strict=True):
        if numbered := re.fullmatch(r"(.*) \((\d+)\)", name):
            name, code = numbered.groups()
        codes = orcids_in(orcid)
        if code.isdigit():
            codes += (f"scopus:{code}",)
        elif "openalex.org/" in code:
            codes += (f"openalex:{code.rpartition('/')[2]}",)
        # The address starts with the name, with or without a comma before the initials.
        address = re.sub(r"^[^,]*,(?:\s*(?:-?\w{1,2}\.)+,)?", "", address)
        authors += author(name, codes, (address,))
    return authors


FORMATS = tuple(
    Format(
        layout.name,
        f"CSV from {layout.description}",
        sniff=partial(_sniff, layout),
        read=reader(partial(_parse, layout)),
    )
    for layout in LAYOUTS
)
