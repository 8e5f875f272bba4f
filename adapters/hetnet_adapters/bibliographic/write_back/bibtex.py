"""Labels added to BibTeX."""

import re
import unicodedata
from collections.abc import Iterator
from typing import BinaryIO

from hetnet.formats import Reading, Source, WriteBack
from hetnet_adapters.bibliographic.bibtex import raw_items
from hetnet_adapters.bibliographic.keyword_lists import LATEX
from hetnet_adapters.bibliographic.marks import MARK
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.bibtex import BibtexEntry, Scanner
from hetnet_adapters.bibliographic.syntax.latex import encode
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords, Marks
from hetnet_adapters.bibliographic.write_back.splicing import (
    Edit,
    TextOutput,
    newline_of,
)

# What comes before the value of a field that hetnet adds.
_FIELD = re.compile(r",(?:\r\n?|\n)(?:\t|  )keywords = \Z")
# Web of Science puts two pairs of braces around the whole list.
_DOUBLED = re.compile(r"\{\{[^{}]*;(?:[^{}]|\{[^{}]*\})*\}\}")


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = LabelledRecords(job, "bibtex")
    out = TextOutput(labelled.own, _as_commands)
    edits = {s: list(_edits(s, m, labelled.reading, out)) for s, m in labelled.own.items()}
    out.join(stream, edits, (out.writable(_rendered(*pair)) for pair in labelled.others))


def _as_commands(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    return unicode_to_latex(
        unicodedata.normalize("NFC", text),
        non_ascii_only=True,
        replacement_latex_protection="braces-all",
        unknown_char_policy=lambda character: f'{{\\symbol{{"{ord(character):04X}}}}}',
        unknown_char_warning=False,
    )


def _edits(
    source: Source, marks: dict[int, Marks], reading: Reading, out: TextOutput
) -> Iterator[Edit]:
    text = source.text()
    newline = newline_of(text)
    for position, entry in enumerate(Scanner(text, source, reading).entries()):
        if position not in marks:
            continue
        added = [out.writable(encode(keyword)) for keyword in marks[position].keywords]
        if entry.keywords_spans:
            *earlier, last = entry.keywords_spans
            yield from (_relabelled(text, entry, span, []) for span in earlier)
            yield _relabelled(text, entry, last, added)
        elif added:
            line = text.rfind(newline[-1], max(entry.end - 20_000, 0), entry.end) + 1
            indent = "\t" if text.startswith("\t", line) else "  "
            field = f",{newline}{indent}keywords = {{{', '.join(added)}}}"
            yield Edit(entry.end, entry.end, field)


def _relabelled(text: str, entry: BibtexEntry, span: tuple[int, int], added: list[str]) -> Edit:
    start, end = span
    written, field = text[start:end], _FIELD.search(text, max(start - 20, 0), start)
    # Earlier fields of the same name are read as one list with this.
    others = ";" * (len(entry.keywords_spans) > 1)
    if written[-1:] not in ("}", '"') or not entry.fields["keywords"].count(written[1:-1]):
        return Edit(start, end, _concatenated(written, others + entry.fields["keywords"], added))
    depth = 2 if _DOUBLED.fullmatch(written) else 1
    inside = written[depth:-depth]
    rest = LATEX.without_marks(inside)
    if field and not rest and not added and MARK.match(inside):
        return Edit(field.start(), end)
    if written[0] == '"':
        added = [f"{{{mark}}}" if '"' in mark else mark for mark in added]
    new = LATEX.with_marks(rest, added, lambda value: raw_items(others + value))
    # The space tells the user's own empty field from one that hetnet added.
    is_emptied = field and added and not rest and not MARK.match(inside)
    return Edit(start + depth, end - depth, f" {new}" if is_emptied else new)


def _concatenated(written: str, value: str, added: list[str]) -> str:
    """A value that is made of macros gets the marks as one more part."""
    rest = LATEX.without_marks(written[:-1]) + written[-1:] if written[-1:] in '}"' else written
    rest = rest.removesuffix(" # {}") if rest != written else rest
    if not added:
        return rest
    separator = "; " if ";" in re.sub(r"\\;|&#?\w+;", "", value) else ", "
    return f"{rest} # {{{separator}{separator.join(added)}}}" if rest else f"{{{', '.join(added)}}}"


def _rendered(record: Record, marks: Marks) -> str:
    return entry_text(record.kind, key_of(record.id), fields_of(record, marks))


def fields_of(record: Record, marks: Marks) -> dict[str, str]:
    people = (author.person for author in record.authors)
    names = (
        f"{encode(p.family)}, {encode(p.given)}".replace(" and ", " {and} ")
        if p.given
        else f"{{{encode(p.family)}}}"
        for p in people
    )
    keywords = [f"{{{encode(k)}}}" if re.search("[,;]", k) else encode(k) for k in record.terms]
    venue = record.venue.name if record.venue else ""
    return {
        "author": " and ".join(names),
        "title": encode(record.full_title),
        "journal" if record.kind == "article" else "booktitle": encode(venue),
        "year": str(record.year or ""),
        "volume": encode(record.volume),
        "number": encode(record.issue),
        "pages": encode(record.pages),
        "doi": re.sub("[{}]", "", record.doi),
        "pmid": record.identifier("pmid"),
        "abstract": encode(record.abstract),
        "keywords": ", ".join(keywords + list(map(encode, marks.keywords))),
    }


def key_of(id: str) -> str:
    return re.sub(r"""[\s,={}()"'#%~\\]""", "_", id)


def entry_text(type: str, key: str, fields: dict[str, str]) -> str:
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{type}{{{key},\n{lines}}}\n"
