"""Exports with a record in each row, as CSV or as a workbook."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

from hetnet.core.cache import once_each
from hetnet.core.errors import InputError, listed
from hetnet.formats import LIKELY, NO, SURE, Format, Reading, ReadOptions, Source
from hetnet.formats.tables import Table, column_key, read_table
from hetnet.graph import Graph
from hetnet_adapters.bibliographic.citations import citations_in
from hetnet_adapters.bibliographic.cleaning import plain, split, whole_number, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, openalex_authors_in, orcids_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.medline import mesh_heading
from hetnet_adapters.bibliographic.names import author, authors, name_list, organisations
from hetnet_adapters.bibliographic.record import Author, Heading, Record
from hetnet_adapters.bibliographic.tables.columns import (
    UserColumns,
    header_keys,
    json_keys,
    present,
    unnamed_roles,
)
from hetnet_adapters.bibliographic.tables.layouts import (
    COMMON_COLUMNS,
    KNOWN_COLUMNS,
    LAYOUTS,
    ROLES,
    Layout,
)
from hetnet_adapters.bibliographic.votes import has_vote_columns, votes_in_row
from hetnet_adapters.tables.numbers import serial_date

_BOOKISH = (
    (re.compile("conf|proceed", re.IGNORECASE), "inproceedings"),
    (re.compile("chap|section", re.IGNORECASE), "incollection"),
    (re.compile("book$", re.IGNORECASE), "book"),
    (re.compile("thes|dissert", re.IGNORECASE), "phdthesis"),
)
_OPENALEX_WORK = re.compile(r"W\d+")
_INITIALS = re.compile(r"(?:-?\w{1,2}\. ?)+")
_EID = re.compile(r"2-s2\.0-\d+")
_EMBASE_SOURCE = re.compile(r"(.+?) \(((?:1[89]|20)\d\d)\)(?: (\d+))?")


def _sniff(layout: Layout, source: Source) -> int:
    def has(signs: tuple[str, ...]) -> bool:
        return any(keys.issuperset(sign.split()) for keys in headers for sign in signs)

    headers, cells = header_keys(source), json_keys(source)
    # Other JSON Lines stay a plain table, whatever their keys are called.
    if layout.is_homemade:
        is_export = layout.is_asked_for or cells.issuperset(COMMON_COLUMNS)
    else:
        is_export = layout.name != "asreview" or any(key.startswith("asreview_") for key in cells)
    if cells and is_export:
        headers = [cells]
    if layout.is_homemade:
        # What hetnet itself writes names its rows as entities.
        headers = [keys for keys in headers if "entity" not in keys]
    is_proven = has(layout.weak_signs) and (
        re.search(layout.proof, " ".join([source.head, *chain(*headers)]), re.IGNORECASE)
    )
    fit = LIKELY if layout.is_asked_for else SURE
    return fit if is_proven or has(layout.signs) else NO


def _suits_papers(layout: Layout, options: ReadOptions) -> bool:
    """Roles for its columns, or a model that learned from plain rows, ask for a plain table."""
    if layout.is_asked_for and not options.papers:
        return False
    was_plain = options.like is not None and _has_plain_titles(options.like.whole)
    return not options.columns and not options.keys and not was_plain


@once_each
def _has_plain_titles(graph: Graph) -> bool:
    titles = (c for c in graph.report.columns if column_key(c.name) in ("title", "article_title"))
    return any(column.role in ("text", "id") for column in titles)


def _parse(layout: Layout, source: Source, reading: Reading) -> Iterator[Record]:
    return records_of(table_of(source, reading), layout, reading)


def table_of(source: Source, reading: Reading) -> Table:
    table = read_table(source, reading, known=KNOWN_COLUMNS, ragged=True)
    aligned = dict(_aligned(table, reading))
    return replace(table, rows=list(aligned.values()), lines=list(aligned))


def records_of(table: Table, layout: Layout, reading: Reading) -> Iterator[Record]:
    source = table.source
    keys = table.keys
    roles = {
        role: [keys.index(k) for k in found.split() if k in keys] for role, found in ROLES.items()
    }
    if not roles["title"]:
        cure = f"Export it from {layout.description} again, or read it with --from csv."
        raise InputError(
            "it has no column of titles", file=source, line=table.header_line, cure=cure
        )
    roles |= {role: [] for role in layout.lacks}
    if layout.is_homemade and reading.options.papers:
        roles |= unnamed_roles(table, roles, reading.options)
    used = {position: role for role, found in reversed(roles.items()) for position in found}
    own = UserColumns(table, reading, used, layout.last, layout.is_homemade)
    places = [(role, position) for role, found in roles.items() for position in found]
    has_votes = has_vote_columns(table.header)
    for number, (line, row) in enumerate(zip(table.lines, table.rows, strict=True)):
        cells: dict[str, list[str]] = defaultdict(list)
        for role, position in places:
            if present(cell := row[position]):
                cells[role].append(cell)
        record = _record(cells, layout)
        record.line = line
        record.categories += own.values(number)
        if has_votes:
            record.votes = votes_in_row(dict(zip(table.header, map(present, row), strict=False)))
        record.note_screening(" | ".join(cells["notes"]))
        row.clear()
        yield record


def _aligned(table: Table, reading: Reading) -> Iterator[tuple[int, list[str]]]:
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


def _record(cells: Mapping[str, list[str]], layout: Layout) -> Record:
    separators = layout.separators
    first = defaultdict(str, {role: found[0] for role, found in cells.items() if found})

    def items(role: str) -> list[str]:
        if role not in cells:
            return []
        return [item for cell in cells[role] for item in _items(cell, separators)]

    kind = next((kind for pattern, kind in _BOOKISH if pattern.search(first["kind"])), "article")
    record = Record(None, first["id"], kind, first["title"], first["abstract"])
    record.year = next(filter(None, (year_in(serial_date(c) or c) for c in cells["year"])), None)
    record.volume, record.issue = first["volume"], first["issue"]
    start, end = whole_number(first["pages"]), whole_number(first["last_page"])
    record.pages = f"{start}-{end}" if start.isalnum() and end else start
    record.identify("doi", first["doi"])
    record.identify("pmid", first["pmid"])
    in_full = _openalex_work if layout.name == "openalex-csv" else str
    record.identify_by(*map(in_full, cells["links"]))
    for link in cells["links"]:
        record.identify("doi", link.partition("id=doi:")[2].partition("&")[0])
    record.authors = _authors(first, layout)
    # An address for correspondence starts with the name of an author.
    if places := first["affiliations"]:
        places = re.sub(r"^(?:\w\.-? ?)+ [^,;]+[,;]|email:.*", "", places)
        record.organisations = organisations(split(places, "|;"))
    venue = first["venue"]
    if not venue and (source := _EMBASE_SOURCE.match(first["citation"])):
        venue, record.volume = source[1], record.volume or source[3] or ""
        record.year = record.year or int(source[2])
    elif not venue:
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
    if topic := plain(first["primary_subject"]):
        uri = first["primary_subject_id"] or dict(zip(subjects, uris, strict=True)).get(topic, "")
        record.subjects.append(Heading(topic, uri, major=True))
    record.subjects += map(mesh_heading, items("mesh"))
    references = first["references"]
    is_piped = separators == "|" or (layout.is_homemade and "|" in references)
    record.cite(map(in_full, references.split("|") if is_piped else citations_in(references)))
    return record


def _openalex_work(text: str) -> str:
    return f"https://openalex.org/{text}" if _OPENALEX_WORK.fullmatch(text) else text


def _items(cell: str, separators: str) -> list[str]:
    if cell[:1] == "[" and (quoted := re.fullmatch(r"""\[(['"].*['"])\]""", cell)):
        return re.split(r"""['"], *['"]""", quoted[1][1:-1])
    return split(cell, separators)


def _unqualified(term: str, separators: str) -> str:
    """Embase adds subheadings in brackets, as in "cyst (diagnosis, surgery)"."""
    return plain(re.sub(r" \([a-z, ]+\)$", "", term) if "," in separators else term)


def _authors(first: Mapping[str, str], layout: Layout) -> list[Author]:
    cell = first["authors"]
    names = name_list(cell) if layout.comma_between_names else split(cell, layout.separators)

    if not (first["author_ids"] or first["orcids"] or first["addresses"] or ")" in cell):
        return authors(names)

    def aligned(role: str) -> list[str]:
        found = [item.strip() for item in re.split(r"[;|]", first[role].rstrip(";"))]
        return found if len(found) == len(names) else [""] * len(names)

    people = []
    columns = map(aligned, ("author_ids", "orcids", "addresses"))
    for name, code, orcid, address in zip(names, *columns, strict=True):
        if numbered := re.fullmatch(r"(.*) \((\d+)\)", name):
            name, code = numbered.groups()
        codes = orcids_in(orcid)
        if (code := whole_number(code)).isdigit():
            codes += (f"scopus:{code}",)
        codes += openalex_authors_in(code)
        # The address starts with the name, with or without a comma before the given names.
        address = address.partition(",")[2].strip()
        given, _, rest = address.partition(",")
        if name.endswith(f", {given}") or _INITIALS.fullmatch(given):
            address = rest
        people += author(name, codes, (address,))
    return people


FORMATS = tuple(
    Format(
        layout.name,
        f"CSV from {layout.description}",
        sniff=partial(_sniff, layout),
        read=reader(partial(_parse, layout)),
        suits=partial(_suits_papers, layout) if layout.is_homemade or layout.may_be_plain else None,
    )
    for layout in LAYOUTS
)
