"""How each format spells a field, and writes a file of records."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, BinaryIO, ClassVar

from hetnet.core.errors import InputError
from hetnet.formats.spreadsheets import LONGEST_CELL
from hetnet_adapters.bibliographic.bibtex import raw_items
from hetnet_adapters.bibliographic.cleaning import label_key, split
from hetnet_adapters.bibliographic.csl import keywords_in
from hetnet_adapters.bibliographic.distinct import crosswalk
from hetnet_adapters.bibliographic.distinct.originals import VERBATIM, Field, File, Original
from hetnet_adapters.bibliographic.marc.fields import Field as MarcField, printable
from hetnet_adapters.bibliographic.names import name_list
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.latex import encode
from hetnet_adapters.bibliographic.tables.columns import present
from hetnet_adapters.bibliographic.tables.layouts import COMMON_COLUMNS, LAYOUTS
from hetnet_adapters.bibliographic.write_back import (
    bibtex,
    csl,
    endnote,
    marc_binary,
    marc_brief,
    marcxml,
    pubmed,
    ris,
    tables,
    xml_text,
)
from hetnet_adapters.bibliographic.write_back.records import Marks

Records = Iterable[list[Field]]
_NO_MARKS = Marks()
_MONTHS = re.compile(r"^(  month = )\{(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\}", re.M)


class Writer:
    name: str
    family: str
    vocabulary: crosswalk.Vocabulary
    # Whether subjects are written as keywords.
    has_one_list = True
    replaces_authors = True
    needs_ids = False

    def owns(self, original: Original) -> bool:
        """Whether the record's fields can be written as they are."""
        return original.file.family == self.family

    def carries(self, original: Original) -> bool:
        """The same, for a field that has no role."""
        return self.owns(original)

    def movable(self, fields: list[Field]) -> list[Field]:
        """Those that mean the same in another record."""
        return fields

    def identity(self, value: Any) -> str:
        return label_key(str(value))

    def converted(self, record: Record) -> list[Field]:
        """The main fields of a record from another format."""
        raise NotImplementedError

    def keywords(self, record: Record) -> list[Field]:
        return [f for f in self.converted(record) if f.tag in self.vocabulary["keywords"]]

    def written(self, role: str, texts: list[str]) -> list[Field]:
        """What the format has no field for becomes a note."""
        if not texts or (tag := self.vocabulary.get(role, "-")[0]) != "-":
            return [Field(tag, self.value(tag, text)) for text in texts]
        between = "\n" if role == "references" else "; "
        return self.written(
            "note", [f"{role.capitalize().replace('_', ' ')}: {between.join(texts)}"]
        )

    def value(self, tag: str, text: str) -> Any:
        return text

    def write(self, records: Records, stream: BinaryIO) -> None:
        raise NotImplementedError


def _fields(pairs: Iterable[tuple[str, Any]]) -> list[Field]:
    return [Field(tag, value) for tag, value in pairs if value]


def _by_tag(fields: list[Field]) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for tag, value in fields:
        found[tag].append(value)
    return found


def _one_link(
    found: dict[str, list[Any]], link: str, note: str, spelt: Callable[[str], str]
) -> None:
    """For a format that has room for one."""
    if len(links := found.get(link, [])) > 1:
        found[link] = links[:1]
        found[note] += [spelt(f"Link: {other}") for other in links[1:]]


def _listed(items: Iterable[str], separator: str = ", ") -> str:
    """Keywords in one text, each once. A semicolon shows that commas do not part them."""
    distinct = list({label_key(item): item for item in items if item}.values())
    if separator in (", ", "; ") and any("," in item for item in distinct):
        return "; ".join(distinct) + ";" * (len(distinct) == 1)
    return separator.join(distinct)


class _Tagged(Writer):
    line, indent, ending = "{:4}- {}\n", "", "\n"
    fields_of: Callable[[Record, Marks], list[tuple[str, str]]]

    def converted(self, record: Record) -> list[Field]:
        found = self.fields_of(record, _NO_MARKS)
        return _fields((tag, " ".join(text.split())) for tag, text in found)

    def ordered(self, fields: list[Field]) -> list[Field]:
        """The type comes first."""
        (tag,) = self.vocabulary["kind"]
        kinds = [f for f in fields if f.tag == tag] or self.converted(Record(kind="misc"))
        return [kinds[0], *(f for f in fields if f.tag != tag)]

    def write(self, records: Records, stream: BinaryIO) -> None:
        for fields in map(self.ordered, records):
            lines = (self.line.format(t, v.replace("\n", f"\n{self.indent}")) for t, v in fields)
            stream.write(("".join(lines) + self.ending).encode())


class Ris(_Tagged):
    name, family, vocabulary = "RIS", "ris", crosswalk.RIS
    ending, fields_of = "ER  - \n\n", staticmethod(ris.fields_of)


class EndNote(_Tagged):
    name, family, vocabulary = "EndNote's tagged text", "endnote", crosswalk.ENDNOTE
    line, fields_of = "%{} {}\n", staticmethod(endnote.fields_of)


class Medline(_Tagged):
    name, family, vocabulary = "MEDLINE text", "medline", crosswalk.MEDLINE
    indent, has_one_list, fields_of = " " * 6, False, staticmethod(pubmed.fields_of)

    def converted(self, record: Record) -> list[Field]:
        """Another of the work's records may have the PMID."""
        stand_in = [] if record.identifier("pmid") else ["pmid:0"]
        found = super().converted(replace(record, identifiers=[*record.identifiers, *stand_in]))
        return found[len(stand_in) :]

    def ordered(self, fields: list[Field]) -> list[Field]:
        if not any(field.tag == "PMID" for field in fields):
            title = next((value for tag, value in fields if tag == "TI"), "")
            problem = f"the record {title[:80]!r} has no PMID, which MEDLINE text needs"
            raise InputError(problem, cure="Write RIS, with the suffix .ris.")
        return sorted(fields, key=lambda field: (field.tag != "PMID", field.tag == "SO"))


class Bibtex(Writer):
    name, family, vocabulary, needs_ids = "BibTeX", "bibtex", crosswalk.BIBTEX, True

    def __init__(self, files: Sequence[File]) -> None:
        self._asides = [text for file in files if file.family == "bibtex" for text in file.asides]

    def converted(self, record: Record) -> list[Field]:
        return _fields([("@type", record.kind), *bibtex.fields_of(record, _NO_MARKS).items()])

    def value(self, tag: str, text: str) -> str:
        if tag == "@key":
            return bibtex.key_of(text)
        return re.sub("[{}]", "", text).rstrip("\\") if tag in VERBATIM else encode(text)

    def write(self, records: Records, stream: BinaryIO) -> None:
        asides = dict.fromkeys(self._asides)
        first = [text for text in asides if text[1:].lstrip()[:8].lower() == "preamble"]
        stream.writelines(f"{text}\n\n".encode() for text in first)
        entries = list(map(_by_tag, records))
        # BibTeX looks for the parent of a cross-reference after its child.
        places = {found["@key"][0].lower(): place for place, found in enumerate(entries)}
        for place, found in enumerate(entries):
            _one_link(found, "url", "annote", encode)
            fields = {tag: self._joined(tag, values) for tag, values in found.items()}
            # The entry has all that it inherited.
            fields.pop("xdata", None)
            if places.get(fields.get("crossref", "").lower(), -1) < place:
                fields.pop("crossref", None)
            text = bibtex.entry_text(fields.pop("@type"), fields.pop("@key"), fields)
            stream.write(_MONTHS.sub(r"\1\2", text).encode() + b"\n")
        stream.writelines(f"{text}\n\n".encode() for text in asides if text not in first)

    def _joined(self, tag: str, values: list[str]) -> str:
        if len(values) == 1:
            return str(values[0])
        if tag in (*self.vocabulary["keywords"], "groups"):
            return _listed(item for value in values for item in raw_items(value))
        between = {"editor": " and ", "ids": ", ", "file": ";", "orcid-numbers": "\n    "}
        return between.get(tag, "; ").join(values)


class Csl(Writer):
    name, family, vocabulary = "CSL-JSON", "csl-json", crosswalk.CSL
    needs_ids, has_one_list = True, False

    def converted(self, record: Record) -> list[Field]:
        return _fields(csl.item_of(record).items())

    def value(self, tag: str, text: str) -> Any:
        family, comma, given = text.partition(", ")
        person = {"family": family, "given": given} if comma else {"literal": text}
        return [person] if tag == "editor" else text

    def write(self, records: Records, stream: BinaryIO) -> None:
        stream.write(b"[")
        for place, found in enumerate(map(_by_tag, records)):
            _one_link(found, "URL", "note", str)
            item = {tag: self._joined(tag, values) for tag, values in found.items()}
            text = json.dumps(item, ensure_ascii=False, indent=2)
            stream.write(f"{',' * bool(place)}\n{text}".encode())
        stream.write(b"\n]\n")

    def _joined(self, tag: str, values: list[Any]) -> Any:
        if len(values) == 1:
            return values[0]
        if tag in self.vocabulary["keywords"]:
            items = [item for value in values for item in keywords_in(value)]
            return _listed(items) if tag == "keyword" else list(dict.fromkeys(items))
        items = [
            item for value in values for item in (value if isinstance(value, list) else [value])
        ]
        return items if tag == "editor" else ("\n" if tag == "note" else "; ").join(map(str, items))


class EndNoteXml(Writer):
    name, family, vocabulary = "EndNote XML", "endnote-xml", crosswalk.ENDNOTE_XML
    _NUMBERS: ClassVar = {
        "article": 17,
        "inproceedings": 47,
        "book": 6,
        "incollection": 5,
        "phdthesis": 32,
        "techreport": 27,
    }
    _REPEATED = ("author", "keyword", "url", "date")
    _STYLE = '<style face="normal" font="default" size="100%">{}</style>'

    def converted(self, record: Record) -> list[Field]:
        name, number = endnote.TYPES.get(record.kind, "Generic"), self._NUMBERS.get(record.kind, 13)
        roles = {tag: role for role, tags in crosswalk.ENDNOTE.items() for tag in tags}
        fields = [Field("ref-type", f'<ref-type name="{name}">{number}</ref-type>')]
        for tag, text in endnote.fields_of(record, _NO_MARKS)[1:]:
            fields += self.written(roles[tag], [text.strip()]) if text else ()
        return fields

    def value(self, tag: str, text: str) -> str:
        name, inner = tag.rpartition("/")[2], xml_text.content(text.replace("\n", "\r"))
        return f"<{name}>{inner if tag == 'rec-number' else self._STYLE.format(inner)}</{name}>"

    def identity(self, value: Any) -> str:
        return label_key(re.sub("<[^<>]*>", "", value))

    def write(self, records: Records, stream: BinaryIO) -> None:
        stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<xml><records>\n')
        stream.writelines(f"<record>{self._nested(f)}</record>\n".encode() for f in records)
        stream.write(b"</records></xml>\n")

    def _nested(self, fields: list[Field]) -> str:
        children = defaultdict(list)
        for path, markup in fields:
            name, _, rest = path.partition("/")
            children[name, bool(rest)].append(Field(rest, markup))
        return "".join(
            f"<{name}>{self._nested(inner)}</{name}>" if is_parent else self._joined(name, inner)
            for (name, is_parent), inner in children.items()
        )

    def _joined(self, name: str, fields: list[Field]) -> str:
        if len(fields) == 1 or name in self._REPEATED:
            return "".join(markup for _, markup in fields)
        inners = (markup[markup.index(">") + 1 : markup.rindex("<")] for _, markup in fields)
        styled = (text if "<style" in text else self._STYLE.format(text) for text in inners)
        return f"<{name}>{self._STYLE.format('&#13;').join(styled)}</{name}>"


class PubmedXml(Writer):
    """Takes only its own records, each of them whole."""

    name, family, vocabulary = "PubMed XML", "pubmed-xml", dict[str, list[str]]()

    def __init__(self, files: Sequence[File]) -> None:
        self._type = [text for file in files for text in file.asides][:1]

    def write(self, records: Records, stream: BinaryIO) -> None:
        start = ['<?xml version="1.0" encoding="UTF-8"?>', *self._type, "<PubmedArticleSet>"]
        lines = chain(start, map(self._markup, records), ["</PubmedArticleSet>"])
        stream.writelines(f"{line}\n".encode() for line in lines)

    def _markup(self, fields: list[Field]) -> str:
        """Notes come last in a citation."""
        texts = (value for tag, value in fields if tag == "note" and value not in fields[0].value)
        notes = "".join(f"<GeneralNote>{xml_text.content(text)}</GeneralNote>" for text in texts)
        return re.sub(
            "</(?:MedlineCitation|BookDocument)>", lambda end: notes + end[0], fields[0].value
        )


class Marc(Writer):
    family, vocabulary = "marc", crosswalk.MARC
    # Its added entries also name editors, translators and other works.
    has_one_list = replaces_authors = False
    _LAYOUTS: ClassVar = {
        "264": (" 1", "b"),
        "856": ("40", "u"),
        "024": ("8 ", "a"),
        "490": ("0 ", "a"),
        "246": ("3 ", "a"),
    }

    def __init__(self, is_binary: bool) -> None:
        self._is_binary, self.name = is_binary, "MARC" if is_binary else "MARCXML"

    def movable(self, fields: list[Field]) -> list[Field]:
        """A field with a link to its 883 would lose the mark of a machine's work."""
        return [field for field in fields if not field.value.provenance_links]

    def converted(self, record: Record) -> list[Field]:
        fields = marc_brief.fields_of(record)
        parts = ("Vol.", record.volume), ("no.", record.issue), ("p.", record.pages)
        if place := printable(", ".join(" ".join(part) for part in parts if part[1])):
            host = fields.pop().subfields if fields[-1].tag == "773" else []
            fields.append(MarcField("773", "0 ", [*host, ("g", place)]))
        if pmid := record.identifier("pmid"):
            fields.append(self.value("024", f"PMID:{pmid}"))
        return [Field("LDR", marc_brief.leader_of(record)), *(Field(f.tag, f) for f in fields)]

    def written(self, role: str, texts: list[str]) -> list[Field]:
        if role == "references":
            return []
        return super().written(role, [part for text in texts for part in marc_brief.parts_of(text)])

    def value(self, tag: str, text: str) -> MarcField:
        indicators, code = ("", "") if tag == "001" else self._LAYOUTS.get(tag, ("  ", "a"))
        return MarcField(tag, indicators, [(code, printable(text))])

    def write(self, records: Records, stream: BinaryIO) -> None:
        found = (self._marc(fields) for fields in records)
        if self._is_binary:
            stream.writelines(marc_binary.encoded(*marc) for marc in found)
        else:
            marcxml.write_collection(stream, found)

    def _marc(self, fields: list[Field]) -> marc_binary.Marc:
        """Cataloguers order the fields within each hundred, so that order stays."""
        leader, *rest = (field.value for field in fields)
        return leader, sorted(rest, key=lambda field: (field.tag[0], bool(field.indicators)))


class Table(Writer):
    """Keeps the columns of tables that all have the same. Other records get common columns."""

    family, has_one_list = "table", False

    def __init__(self, files: Sequence[File], suffix: str) -> None:
        self.name, self._suffix, first = "a table", suffix, files[0]
        self._is_alike = first.family == "table" and all(
            (file.format, file.headings.keys()) == (first.format, first.headings.keys())
            for file in files
        )
        self._headings = {tag: name for f in reversed(files) for tag, name in f.headings.items()}
        self._first = list(first.headings if self._is_alike else COMMON_COLUMNS)
        self.vocabulary, self._separators = crosswalk.TABLE, ";"
        if self._is_alike:
            self.vocabulary = {
                role: [tag for tag in tags if tag in first.headings] or ["-"]
                for role, tags in first.vocabulary.items()
            }
            notes = (tag for tag in crosswalk.TABLE["note"] if tag in first.headings)
            self.vocabulary["note"] = [next(notes, "notes")]
            self._separators = next((x.separators for x in LAYOUTS if x.name == first.format), ";")
        else:
            known = {tag for tags in self.vocabulary.values() for tag in tags}
            self._headings = {t: name for t, name in self._headings.items() if t not in known}

    def owns(self, original: Original) -> bool:
        return self._is_alike

    def carries(self, original: Original) -> bool:
        return original.file.family == "table"

    def converted(self, record: Record) -> list[Field]:
        cells = tables.cells_of(record) | {
            "type": endnote.TYPES.get(record.kind, ""),
            **{name: getattr(record, name) for name in ("volume", "issue", "pages")},
            "pmid": record.identifier("pmid"),
        }
        # A semicolon shows that the commas of one name part nothing.
        cells["author"] += ";" * (len(name_list(cells["author"])) > len(record.authors) == 1)
        return _fields(cells.items())

    def write(self, records: Records, stream: BinaryIO) -> None:
        rows = [dict.fromkeys(self._first, "") | self._cells(fields) for fields in records]
        named = [{self._headings.get(tag, tag): cell for tag, cell in row.items()} for row in rows]
        if self._suffix == ".xlsx":
            named = [dict(chain.from_iterable(map(_spilt, row.items()))) for row in named]
        tables.write_new(stream, self._suffix, [], named)

    def _cells(self, fields: list[Field]) -> dict[str, str]:
        cells, between = {}, "|" if self._separators == "|" else "; "
        for tag, values in _by_tag(fields).items():
            if tag in self.vocabulary["keywords"] and (len(values) > 1 or not self._is_alike):
                items = (item for v in values for item in split(present(v), self._separators))
                cells[tag] = _listed(items, between)
            else:
                values = list(filter(present, values)) or values[:1]
                cells[tag] = (" | " if tag in ("references", "notes") else between).join(values)
        return cells


def _spilt(cell: tuple[str, str]) -> Iterator[tuple[str, str]]:
    """A text that is too long for a workbook's cell, as references are, goes on in further ones."""
    name, text = cell
    for rank, start in enumerate(range(0, len(text) or 1, LONGEST_CELL)):
        yield f"{name} (continued {rank})" if rank else name, text[start : start + LONGEST_CELL]


def writer_for(suffix: str, files: Sequence[File]) -> Writer:
    """Where a suffix fits several formats, the input decides."""
    families = [file.family for file in files]
    if suffix == ".txt":
        texts = {"medline": ".nbib", "ris": ".ris", "bibtex": ".bib", "endnote": ".enw"}
        suffix = next((texts[family] for family in families if family in texts), suffix)
    if suffix == ".xml" and "marc" not in families:
        return PubmedXml(files) if set(families) == {"pubmed-xml"} else EndNoteXml()
    if suffix in (".xml", ".marcxml", ".mrc"):
        return Marc(is_binary=suffix == ".mrc")
    if suffix == ".bib":
        return Bibtex(files)
    simple = {".ris": Ris, ".enw": EndNote, ".nbib": Medline, ".json": Csl}.get(suffix)
    return simple() if simple else Table(files, suffix)
