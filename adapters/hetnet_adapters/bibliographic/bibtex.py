"""BibTeX and BibLaTeX."""

import re
from collections.abc import Iterator

from hetnet.core.errors import listed
from hetnet.formats import LIKELY, NO, SURE, Format, Reading, Source
from hetnet_adapters.bibliographic.citations import citations_in
from hetnet_adapters.bibliographic.cleaning import plain, split, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.names import author, body, organisations, with_orcids
from hetnet_adapters.bibliographic.record import Author, Heading, Record
from hetnet_adapters.bibliographic.syntax.bibtex import BibtexEntry, Scanner
from hetnet_adapters.bibliographic.syntax.latex import decode

_ENTRY = re.compile(r"^[ \t]*@[A-Za-z]+\s*[{(]\s*+(?:[^,={}\n]*+,\s*+)?[\w-]+\s*=", re.MULTILINE)
_AND = re.compile(r"[{}]|(?<=\s)and\s", re.IGNORECASE)
_NAMES_FIRST = re.compile(r"^(?:[^,;]+, [^,;]+; )*[^,;]+, [^,;]+, ")
_KINDS = {
    "conference": "inproceedings",
    "inbook": "incollection",
    "thesis": "phdthesis",
    "report": "techreport",
    "online": "misc",
}
# A child takes these from the entry that it cross-references; never a DOI or keywords.
_INHERITED = ("booktitle", "journal", "journaltitle", "year", "date", "series", "author", "volume")
_KEYWORDS = ("author_keywords", "keywords", "keyword", "keywords-plus", "mendeley-tags")


def sniff(source: Source) -> int:
    if source.suffix in (".bib", ".bibtex", ".biblatex"):
        return SURE if "@" in source.head else LIKELY
    is_text = source.suffix not in (".csv", ".tsv", ".ttl", ".md", ".ris")
    return LIKELY if is_text and _ENTRY.search(source.head) else NO


def parse(source: Source, reading: Reading) -> Iterator[Record]:
    for position, entry in works_in(Scanner(source.text(), source, reading), source, reading):
        record = _record(entry, reading.options.label)
        record.position = position
        yield record


def works_in(
    scanner: Scanner, source: Source, reading: Reading
) -> Iterator[tuple[int, BibtexEntry]]:
    """The entries with their positions, and with the fields that they inherit."""
    entries = list(scanner.entries())
    if scanner.defined and not entries:
        reading.warn("it holds only @strings, which serve the files after it", source)
    by_key = {entry.key.lower(): entry for entry in reversed(entries)}
    missing: dict[str, None] = {}
    for position, entry in enumerate(entries):
        for key in split(
            f"{entry.fields.get('crossref', '')},{entry.fields.get('xdata', '')}", ","
        ):
            if parent := by_key.get(key.lower()):
                _inherit(entry, parent)
            else:
                missing[key] = None
        # BibLaTeX's containers of shared fields and of other entries describe no work.
        if entry.type not in ("xdata", "set", "control"):
            yield position, entry
    if missing:
        reading.warn(f"no entry has the cross-referenced keys {listed(missing)}", source)


def _inherit(entry: BibtexEntry, parent: BibtexEntry) -> None:
    for name in parent.fields if parent.type == "xdata" else _INHERITED:
        if name in parent.fields:
            entry.fields.setdefault(name, parent.fields[name])
    if "title" in parent.fields:
        entry.fields.setdefault("booktitle", parent.fields["title"])


def _record(entry: BibtexEntry, label: str | None) -> Record:
    fields = entry.fields

    def text(*names: str) -> str:
        return decode(found) if (found := next(filter(None, map(fields.get, names)), "")) else ""

    def verbatim(name: str) -> str:
        return re.sub(r"[\\{}]", "", fields[name]) if name in fields else ""

    record = Record(entry.line, entry.key, _KINDS.get(entry.type, entry.type))
    record.title = ": ".join(filter(None, (text("title"), text("subtitle"))))
    record.abstract = text("abstract")
    record.year = year_in(text("year", "date", "earlyaccessdate"))
    record.volume, record.pages = text("volume"), text("pages")
    record.issue = text("number", "issue")
    record.note_number("article number", text("articleno", "art_number", "article-number"))
    record.note_number("edition", text("edition") if record.kind != "article" else "")
    record.note_number("chapter", text("chapter"))
    record.note_isbns(verbatim("isbn"))
    record.identify("doi", verbatim("doi"))
    record.identify("pmid", verbatim("pmid"))
    record.identify_by(entry.key, *map(verbatim, ("url", "biburl", "unique-id", "pmcid")))
    archive = text("eprinttype", "archiveprefix").lower()
    if archive == "pubmed" or (archive == "arxiv" and not record.doi):
        record.identify_by(f"{archive.replace('pubmed', 'pmid')}:{verbatim('eprint')}")
    record.authors = [found for name in _names(fields.get("author", "")) for found in _author(name)]
    orcids = text("orcid-numbers").splitlines()
    record.authors = with_orcids(record.authors, orcids)
    places = text("affiliations", "affiliation", "school", "institution")
    # Web of Science gives each address a line, with its authors' names first.
    is_by_line = "unique-id" in fields and "affiliations" not in fields
    addresses = [_NAMES_FIRST.sub("", line) for line in re.split(r"\.\s*\n\s*", places)]
    record.organisations = organisations(addresses if is_by_line else places.split(";"))
    record.set_venue(
        text("journal", "journaltitle", "booktitle", "eventtitle"),
        text("shortjournal", "abbrev_source_title", "journal-iso"),
        issns=issns_in(f"{text('issn')} {text('eissn')}"),
    )
    record.subjects = [Heading(plain(name)) for name in split(text("web-of-science-categories"))]
    for name in _KEYWORDS:
        record.keywords += _items(fields.get(name, ""))
    record.cite(citations_in(text("references")))
    record.cite(
        decode(line).rstrip(".") for line in fields.get("cited-references", "").splitlines()
    )
    record.cite(f"key:{key}" for key in split(fields.get("cites", ""), ","))
    record.note_screening(fields.get("note", "") + fields.get("annote", ""))
    record.categories += [("groups", group) for group in _items(fields.get("groups", ""))]
    record.note_label(label, _items(fields.get((label or "").lower(), "")))
    return record


def _items(value: str) -> list[str]:
    return [plain(decode(item)) for item in raw_items(value)] if value else []


def raw_items(value: str) -> list[str]:
    # The \; and \, of LaTeX are spaces, and Web of Science doubles its braces.
    value = re.sub(r"\\[;,]", " ", re.sub(r"^\{([^{}]*;[^{}]*)\}$", r"\1", value))
    return split(value, ";,")


def _names(value: str) -> Iterator[str]:
    depth = start = 0
    for found in _AND.finditer(value):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth and len(found[0]) > 1:
            yield value[start : found.start()].strip()
            start = found.end()
    yield value[start:].strip()


def _author(name: str) -> list[Author]:
    if re.fullmatch(r"\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}", name):
        return body(decode(name))
    if "family=" in name:
        parts = dict(re.findall(r"(\w+)=([^,]*)", name))
        name = f"{parts.get('prefix', '')} {parts.get('family', '')}, {parts.get('given', '')}"
    return author(decode(name))


FORMAT = Format(
    "bibtex", "BibTeX or BibLaTeX", (".bib", ".bibtex", ".biblatex"), sniff, reader(parse)
)
