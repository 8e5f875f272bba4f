"""BibTeX and BibLaTeX."""

import re
from collections.abc import Iterator
from itertools import chain

from hetnet.core.errors import listed
from hetnet.formats import LIKELY, NO, SURE, Format, Reading, Source
from hetnet_adapters.bibliographic.citations import citations_in
from hetnet_adapters.bibliographic.cleaning import plain, split, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in
from hetnet_adapters.bibliographic.library import reader
from hetnet_adapters.bibliographic.memory import remembered
from hetnet_adapters.bibliographic.names import author, body, organisations, with_orcids
from hetnet_adapters.bibliographic.record import Author, Heading, Record
from hetnet_adapters.bibliographic.syntax.bibtex import BibtexEntry, Scanner
from hetnet_adapters.bibliographic.syntax.latex import decode

_ENTRY = re.compile(r"^[ \t]*@[A-Za-z]+\s*[{(]\s*+(?:[^,={}\n]*+,\s*+)?[\w-]+\s*=", re.MULTILINE)
# Without a flag for case, the search can leap to the next of these letters.
_AND = re.compile(r"\{|\}|a(?<=\sa)[nN][dD]\s|A(?<=\sA)[nN][dD]\s")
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
_ARTICLE_NUMBERS = ("articleno", "art_number", "article-number")
_LINKS = ("url", "biburl", "unique-id", "pmcid")
_BRACES = re.compile(r"[\\{}]")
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
        parents = f"{entry.fields.get('crossref', '')},{entry.fields.get('xdata', '')}"
        for key in split(parents, ",") if parents != "," else ():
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
    lacks = fields.keys().isdisjoint

    def text(*names: str) -> str:
        for name in names:
            if name in fields and (found := fields[name]):
                return decode(found)
        return ""

    def verbatim(name: str) -> str:
        return _BRACES.sub("", fields[name]) if name in fields else ""

    record = Record(entry.line, entry.key, _KINDS.get(entry.type, entry.type))
    record.title = ": ".join(filter(None, (text("title"), text("subtitle"))))
    record.abstract = text("abstract")
    record.year = year_in(text("year", "date", "earlyaccessdate"))
    record.volume, record.pages = text("volume"), text("pages")
    record.issue = text("number", "issue")
    if not lacks((*_ARTICLE_NUMBERS, "edition", "chapter", "isbn")):
        record.note_number("article number", text(*_ARTICLE_NUMBERS))
        record.note_number("edition", text("edition") if record.kind != "article" else "")
        record.note_number("chapter", text("chapter"))
        record.note_isbns(verbatim("isbn"))
    record.identify("doi", verbatim("doi"))
    record.identify("pmid", verbatim("pmid"))
    record.identify_by(entry.key, *(() if lacks(_LINKS) else map(verbatim, _LINKS)))
    archive = text("eprinttype", "archiveprefix").lower()
    if archive == "pubmed" or (archive == "arxiv" and not record.doi):
        record.identify_by(f"{archive.replace('pubmed', 'pmid')}:{verbatim('eprint')}")
    record.authors = list(chain.from_iterable(map(_author, _names(fields.get("author", "")))))
    record.authors = with_orcids(record.authors, text("orcid-numbers").splitlines())
    if places := text("affiliations", "affiliation", "school", "institution"):
        # Web of Science gives each address a line, with its authors' names first.
        is_by_line = "unique-id" in fields and "affiliations" not in fields
        addresses = (_NAMES_FIRST.sub("", line) for line in re.split(r"\.\s*\n\s*", places))
        record.organisations = organisations(list(addresses) if is_by_line else places.split(";"))
    record.set_venue(
        text("journal", "journaltitle", "booktitle", "eventtitle"),
        text("shortjournal", "abbrev_source_title", "journal-iso"),
        issns=issns_in(f"{text('issn')} {text('eissn')}"),
    )
    for name in filter(fields.__contains__, _KEYWORDS):
        record.keywords += _items(fields[name])
    if not lacks(("web-of-science-categories", "references", "cited-references", "cites")):
        record.subjects = [Heading(plain(c)) for c in split(text("web-of-science-categories"))]
        record.cite(citations_in(text("references")))
        lines = fields.get("cited-references", "").splitlines()
        record.cite(decode(line).rstrip(".") for line in lines)
        record.cite(f"key:{key}" for key in split(fields.get("cites", ""), ","))
    record.note_screening(fields.get("note", "") + fields.get("annote", ""))
    if "groups" in fields:
        record.categories += [("groups", group) for group in _items(fields["groups"])]
    if label:
        record.note_label(label, _items(fields.get(label.lower(), "")))
    return record


def _items(value: str) -> list[str]:
    return list(map(_item, raw_items(value)))


@remembered
def _item(text: str) -> str:
    return plain(decode(text))


def raw_items(value: str) -> list[str]:
    # The \; and \, of LaTeX are spaces, and Web of Science doubles its braces.
    if "{" in value or "\\" in value:
        value = re.sub(r"\\[;,]", " ", re.sub(r"^\{([^{}]*;[^{}]*)\}$", r"\1", value))
    return split(value, ";,")


def _names(value: str) -> Iterator[str]:
    if "{" not in value and "}" not in value:
        yield from map(str.strip, _AND.split(value))
        return
    depth = start = 0
    for found in _AND.finditer(value):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth and len(found[0]) > 1:
            yield value[start : found.start()].strip()
            start = found.end()
    yield value[start:].strip()


@remembered
def _author(name: str) -> list[Author]:
    if name[:1] == "{" and re.fullmatch(r"\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}", name):
        return body(decode(name))
    if "family=" in name:
        parts = dict(re.findall(r"(\w+)=([^,]*)", name))
        name = f"{parts.get('prefix', '')} {parts.get('family', '')}, {parts.get('given', '')}"
    return author(decode(name))


FORMAT = Format(
    "bibtex", "BibTeX or BibLaTeX", (".bib", ".bibtex", ".biblatex"), sniff, reader(parse)
)
