"""Web of Science, as plain text or tab-delimited."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from hetnet.formats import NO, SURE, Format, Reading, Source, Table
from hetnet.formats.layout import header_and_body
from hetnet.formats.tables import read_table
from hetnet_adapters.bibliographic.cleaning import split, whole_number, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.names import author, body, organisations, with_orcids
from hetnet_adapters.bibliographic.record import Heading, Record
from hetnet_adapters.bibliographic.syntax.tabs import tab_rows
from hetnet_adapters.bibliographic.syntax.tagged import Dialect, entries
from hetnet_adapters.bibliographic.tables.columns import UserColumns, header_keys, present

DIALECT = Dialect(re.compile(r"([A-Z][A-Z0-9])(?:\s|$)"), "PT", "ER", ("FN", "VR", "EF"), 3)
_START = re.compile(r"\s*(?:FN .*[\r\n]+VR \d|PT [A-Z]\s*[\r\n]+[A-Z]{2} )")
_TAB_HEADER = re.compile(r"\b[A-Z][A-Z0-9]\tTI\t[A-Z][A-Z0-9]\s")
_KNOWN = ("pt", "au", "ti", "ut", "article_title")
# In these fields of the plain text, each line is an item.
_LISTS = frozenset({"AU", "AF", "BA", "BF", "CA", "GP", "C1", "CR"})
_KINDS = {"J": "article", "B": "book", "C": "inproceedings", "S": "incollection"}
# The names that the export for spreadsheets gives the tags.
COLUMNS = {
    "publication_type": "PT",
    "authors": "AU",
    "author_full_names": "AF",
    "group_authors": "CA",
    "article_title": "TI",
    "source_title": "SO",
    "author_keywords": "DE",
    "keywords_plus": "ID",
    "abstract": "AB",
    "addresses": "C1",
    "orcids": "OI",
    "cited_references": "CR",
    "issn": "SN",
    "eissn": "EI",
    "journal_abbreviation": "J9",
    "publication_year": "PY",
    "volume": "VL",
    "issue": "IS",
    "start_page": "BP",
    "end_page": "EP",
    "doi": "DI",
    "wos_categories": "WC",
    "pubmed_id": "PM",
    "ut_(unique_wos_id)": "UT",
}


def sniff_plain(source: Source) -> int:
    return SURE if _START.match(source.head) else NO


def sniff_table(source: Source) -> int:
    signs = ({"pt", "au", "ti"}, {"ti", "so", "ut"}, {"article_title", "ut_(unique_wos_id)"})
    return SURE if any(sign <= keys for keys in header_keys(source) for sign in signs) else NO


def parse_plain(source: Source, reading: Reading) -> Iterator[Record]:
    label, last_line, framing = reading.options.label, 0, {"EF": 0}
    for position, entry in enumerate(entries(source, reading, DIALECT, framing)):
        fields = {
            tag: "; ".join(entry.items(tag)) if tag in _LISTS else entry.first(tag)
            for tag in entry.fields
            if tag != "CR" or tag == label
        }
        record = _record(defaultdict(str, fields), entry.line, entry.items("CR"))
        if label:
            record.note_label(label, split(fields.get(label, "")))
        record.position, last_line = position, entry.last_line
        yield record
    if framing["EF"] < last_line and not any(
        line.startswith("EF") for line in islice(source.lines(), last_line, None)
    ):
        reading.warn("it has no closing EF, so later records may be missing", source, last_line)


def table_of(source: Source, reading: Reading) -> Table:
    """The export does not escape quotes, and a title may start with one."""
    if not _TAB_HEADER.search(source.head):
        return read_table(source, reading, known=_KNOWN)
    rows = list(tab_rows(source.lines()))
    (start, header), *body = header_and_body(source, rows, reading, _KNOWN, separator="\t")
    lines = [line for line, _ in body]
    return Table(source, header, [row for _, row in body], lines, start, separator="\t")


def parse_table(source: Source, reading: Reading) -> Iterator[Record]:
    table = table_of(source, reading)
    tags = [COLUMNS.get(key, key.upper()) for key in table.keys]
    used = {position: tag for position, tag in enumerate(tags) if tag in COLUMNS.values()}
    own = UserColumns(
        table, reading, used, last="ut pm oa hc hp da ut_(unique_wos_id) web_of_science_record"
    )
    for number, (line, row) in enumerate(zip(table.lines, table.rows, strict=True)):
        fields = defaultdict(str, zip(tags, map(present, row), strict=True))
        # bibliometrix puts no space after the semicolon, which a DOI may hold too.
        record = _record(fields, line, re.split(r"; |;(?=[A-Z]{2})", fields["CR"]))
        record.categories += own.values(number)
        row.clear()
        yield record


def _record(fields: Mapping[str, str], line: int, references: list[str]) -> Record:
    record = Record(
        line, fields["UT"], _KINDS.get(fields["PT"], "misc"), fields["TI"], fields["AB"]
    )
    record.year = year_in(fields["PY"] or fields["EA"])
    record.volume, record.issue = fields["VL"], fields["IS"]
    record.pages = "-".join(map(whole_number, filter(None, (fields["BP"], fields["EP"]))))
    record.identify("doi", fields["DI"])
    record.identify("pmid", fields["PM"])
    record.identify_by(record.id.replace("MEDLINE:", "pmid:"))
    addresses = defaultdict(list)
    for address in split(fields["C1"]):
        people, _, place = address.removeprefix("[").rpartition("] ")
        record.organisations += organisations([place])
        for name in people.split("; "):
            addresses[name].append(place)
    for name in split(fields["AF"] or fields["AU"] or fields["BF"] or fields["BA"]):
        record.authors += author(name, (), tuple(addresses[name]) if name in addresses else ())
    record.authors += [found for name in split(fields["CA"]) for found in body(name)]
    record.authors = with_orcids(record.authors, split(fields["OI"]))
    issns = issns_in(f"{fields['SN']} {fields['EI']}")
    record.set_venue(fields["SO"], fields["J9"], issns=issns)
    record.keywords = split(fields["DE"]) + split(fields["ID"])
    record.subjects = [Heading(category) for category in split(fields["WC"])]
    record.cite(references)
    return record


FORMATS = (
    Format("wos", "Web of Science plain text", (".ciw",), sniff_plain, reader(parse_plain)),
    Format("wos-table", "Web of Science tab-delimited", (), sniff_table, reader(parse_table)),
)
