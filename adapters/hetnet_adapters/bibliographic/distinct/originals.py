"""Records with every field as their file has it. A `Record` holds only what hetnet learns from."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from hetnet.formats import Reading, Source
from hetnet.formats.cells import LIST_SEPARATOR
from hetnet_adapters.bibliographic import bibtex, csl, dblp, endnote, medline, openalex, ris, wos
from hetnet_adapters.bibliographic.cleaning import plain
from hetnet_adapters.bibliographic.distinct import crosswalk
from hetnet_adapters.bibliographic.identifiers import issns_in
from hetnet_adapters.bibliographic.marc.fields import Field as MarcField
from hetnet_adapters.bibliographic.pubmed_xml import RECORDS
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.bibtex import Scanner
from hetnet_adapters.bibliographic.syntax.latex import decode
from hetnet_adapters.bibliographic.syntax.tagged import entries
from hetnet_adapters.bibliographic.tables import embase_fields, exports
from hetnet_adapters.bibliographic.tables.columns import present
from hetnet_adapters.bibliographic.write_back.marc_binary import in_unicode
from hetnet_adapters.bibliographic.write_back.rows import EXPORTS
from hetnet_adapters.bibliographic.write_back.xml_text import Element, elements_in

_TAG = re.compile(r"<[^<>]*>")
# In BibTeX, these are no LaTeX.
VERBATIM = ("url", "file", "doi", "ids", "unique-id")


class Field(NamedTuple):
    tag: str
    # Text with its line breaks, LaTeX, JSON, an XML element's markup, or a MARC field.
    value: Any


def _lines(tag: str, value: str) -> list[str]:
    return [" ".join(value.split())]


@dataclass(eq=False)
class File:
    """What the records of one file have in common."""

    name: str
    # Formats of one family can take each other's fields as they are.
    family: str = ""
    vocabulary: crosswalk.Vocabulary = field(default_factory=dict)
    # A field's values as plain text.
    texts: Callable[[str, Any], list[str]] = _lines
    # Whether a field with no role is a fact about the work, and no piece of a larger structure.
    is_flat: bool = True
    # A table's headings, by tag.
    headings: dict[str, str] = field(default_factory=dict)
    # What stands between the records: BibTeX's comments, or the type of an XML document.
    asides: list[str] = field(default_factory=list)
    format: str = ""

    @cached_property
    def known(self) -> set[str]:
        return {tag for tags in self.vocabulary.values() for tag in tags}


class Original(NamedTuple):
    record: Record
    file: File
    fields: list[Field]

    def having(self, role: str) -> list[Field]:
        tags = self.file.vocabulary.get(role, ())
        return [found for found in self.fields if found.tag in tags]

    def texts(self, role: str) -> list[str]:
        """What the record says in a role: by its own fields, or else as hetnet has read it."""
        if role in ("issn", "isbn"):
            # RIS and EndNote have one field for both.
            codes = self._texts(self.having(role))
            is_shared = self.file.vocabulary.get("issn") == self.file.vocabulary.get("isbn")
            found = [c for c in codes if not is_shared or bool(issns_in(c)) == (role == "issn")]
        elif role == "references":
            return self.record.references
        else:
            found = self._texts(self.having(role))
        if role == "note" and self.record.references:
            found = [text for text in found if not text.startswith("References:")]
        if role == "abbreviation":
            found = found[:1]
        if role == "date":
            found = [text for text in found if text != str(self.record.year)]
        return found or _as_read(self.record, role)

    def _texts(self, fields: Iterable[Field]) -> list[str]:
        return list(dict.fromkeys(t for found in fields for t in self.file.texts(*found) if t))

    @property
    def others(self) -> list[Field]:
        """The fields that have no role, such as a user's own."""
        return [f for f in self.fields if f.tag not in self.file.known and self.file.is_flat]


def _as_read(record: Record, role: str) -> list[str]:
    if role == "issn" and record.venue:
        return [code[5:] for code in record.venue.identifiers if code.startswith("issn:")]
    if role == "abbreviation" and record.venue:
        return list(record.venue.names[1:2])
    if role == "orcid":
        people = (author.person for author in record.authors)
        found = ((p, code) for p in people for code in p.identifiers if code.startswith("orcid:"))
        return [f"{person.family}, {person.given}/{code[6:]}" for person, code in found]
    if role == "address":
        places = (*record.organisations, *(o for a in record.authors for o in a.organisations))
        return list(dict.fromkeys(place.name for place in places if place.name))
    return []


def originals(
    source: Source, format: str, records: Sequence[Record], reading: Reading
) -> list[Original]:
    """The `records` are all those that were read from the file, in their order."""
    read = _table if format in (*EXPORTS, "embase-fields") else _READERS.get(format)
    if read is None:
        file = File(source.filename, format=format)
        return [Original(record, file, []) for record in records]
    file, found = read(source, format, records, reading)
    file.format = format
    return [Original(record, file, fields) for record, fields in zip(records, found, strict=True)]


Read = tuple[File, Iterable[list[Field]]]


def _at(records: Sequence[Record], items: Iterable[Any]) -> Iterator[Any]:
    """The items that gave a record; --skip-bad may have passed over others."""
    positions = {record.position for record in records}
    return (item for position, item in enumerate(items) if position in positions)


def _tagged(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    dialect, vocabulary, by_line = {
        "ris": (ris.DIALECT, crosswalk.RIS, ("KW", "UR", "L1", "AU", "A2")),
        "endnote": (endnote.DIALECT, crosswalk.ENDNOTE, ("K", "U", ">")),
        "medline": (medline.dialect_of(source), crosswalk.MEDLINE, ()),
        "wos": (wos.DIALECT, crosswalk.WOS, ("BE", "C1")),
    }[format]
    found = entries(source, reading, dialect)
    fields = (
        [
            Field(tag, value)
            for tag, lines, _ in entry.order
            for value in (lines if tag in by_line else ["\n".join(lines).strip()])
            if value
        ]
        for entry in (found if format == "wos" else _at(records, found))
    )
    return File(source.filename, format, vocabulary), fields


def _bibtex(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    def texts(tag: str, value: str) -> list[str]:
        parts = re.split(r"\s+and\s+", value) if tag == "editor" else [value]
        return [
            re.sub(r"\\(?=[_%&#])", "", p) if tag in VERBATIM else plain(decode(p)) for p in parts
        ]

    scanner = Scanner(source.text(), source, reading)
    fields = [
        [
            Field("@type", e.type),
            Field("@key", e.key),
            *(Field(*f) for f in e.fields.items() if f[1]),
        ]
        for _, e in bibtex.works_in(scanner, source, reading)
    ]
    return File(source.filename, format, crosswalk.BIBTEX, texts, asides=scanner.asides), fields


def _json_texts(tag: str, value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _json_texts(tag, item)]
    if not isinstance(value, dict):
        return [] if value is None else [plain(str(value))]
    if isinstance(dates := value.get("date-parts"), list) and dates and isinstance(dates[0], list):
        return ["-".join(str(part).zfill(2) for part in dates[0])]
    parts = (value.get(key) for key in ("family", "given", "literal", "name", "raw"))
    return [", ".join(str(part) for part in parts if part)]


def _csl(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    items = _at(records, (item for _, item in csl.items_of(source, reading)))
    fields = (
        [Field(*pair) for pair in item.items() if pair[1] not in ("", None)] for item in items
    )
    return File(source.filename, format, crosswalk.CSL, _json_texts), fields


def _openalex(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    def inside(value: Any, path: str) -> Any:
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    file = File(source.filename, format, crosswalk.OPENALEX, _json_texts)
    works = _at(records, (work for _, work in openalex.works_in(source, reading)))
    return file, (
        [Field(path, inside(work, path)) for path in sorted(file.known)] for work in works
    )


def _markup_texts(tag: str, markup: str) -> list[str]:
    lines = re.split(r"\r(?!\n)", html.unescape(_TAG.sub("", markup)))
    lines = lines if tag.startswith(("urls/", "keywords/")) else [" ".join(lines)]
    return [" ".join(line.split()) for line in lines]


def _leaves(text: str, element: Element, path: str = "") -> Iterator[Field]:
    for child in element.children:
        inner = text[child.inner_start : child.inner_end]
        if child.children and not child.named("style") and inner.lstrip().startswith("<"):
            yield from _leaves(text, child, f"{path}{child.name}/")
        elif inner.strip() or child.name == "ref-type":
            yield Field(path + child.name, text[child.start : child.end])


def _endnote_xml(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    text = source.text()
    fields = (list(_leaves(text, found)) for found in elements_in(text, ["record"]))
    return File(source.filename, format, crosswalk.ENDNOTE_XML, _markup_texts), fields


def _pubmed_xml(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    def fields(element: Element) -> list[Field]:
        ends = (Field("/".join(p.split("/")[-2:]), value) for p, value in _leaves(text, element))
        whole = Field("", text[element.start : element.end])
        return [whole, *(found for found in ends if found.tag in file.known)]

    text, file = (
        source.text(),
        File(source.filename, format, crosswalk.PUBMED_XML, _markup_texts, False),
    )
    file.asides = re.findall(r"<!DOCTYPE PubmedArticleSet[^<>\[]*>", source.head)
    return file, map(fields, _at(records, elements_in(text, RECORDS)))


def _dblp(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    text, by_key = source.text(), {}
    for element in elements_in(text, dblp.KINDS):
        if key := re.search(r"""\skey=["']([^"']*)""", text[element.start : element.inner_start]):
            by_key[key[1]] = list(_leaves(text, element))
    file = File(source.filename, format, crosswalk.DBLP, _markup_texts, False)
    return file, (by_key.get(record.id, []) for record in records)


def _marc(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    def texts(tag: str, found: MarcField | str) -> list[str]:
        if isinstance(found, str):
            return [found]
        codes = {"856": "u", "260": "b", "264": "b", "020": "a", "022": "a"}.get(tag)
        return [found.text(codes or "abcdefghijklmnopqrstuvwxyz")]

    found = in_unicode(source, format, {record.position for record in records})
    fields = (
        [Field("LDR", leader), *(Field(f.tag, f) for f in rest)] for _, (leader, rest) in found
    )
    return File(source.filename, "marc", crosswalk.MARC, texts), fields


def _table(source: Source, format: str, records: Sequence[Record], reading: Reading) -> Read:
    def texts(tag: str, cell: str) -> list[str]:
        is_list = tag in (*vocabulary["link"], *vocabulary["editor"])
        cell = " ".join(present(cell).split())
        return re.split(r" *; +", cell) if is_list else [cell]

    reader: Any = {"wos-table": wos, "embase-fields": embase_fields}.get(format, exports)
    table = reader.table_of(source, reading)
    vocabulary = crosswalk.WOS if reader is wos else crosswalk.TABLE
    headings, seen = {}, Counter[str]()
    for key, name in zip(table.keys, table.header, strict=True):
        tag = wos.COLUMNS.get(key, key.upper()) if reader is wos else key
        seen[tag] += 1
        suffix = f" {seen[tag]}" * (seen[tag] > 1)
        headings[tag + suffix] = name + suffix
    fields = (
        [
            Field(tag, cell.strip(LIST_SEPARATOR).replace(LIST_SEPARATOR, "; "))
            for tag, cell in zip(headings, row, strict=False)
            if cell
        ]
        for row in table.rows
    )
    return File(source.filename, "table", vocabulary, texts, headings=headings), fields


_READERS = {
    **dict.fromkeys(("ris", "endnote", "medline", "wos"), _tagged),
    **dict.fromkeys(("marc", "marcxml"), _marc),
    "bibtex": _bibtex,
    "csl-json": _csl,
    "openalex": _openalex,
    "endnote-xml": _endnote_xml,
    "pubmed-xml": _pubmed_xml,
    "dblp-xml": _dblp,
}
