"""Labels added to BibTeX."""

import re
from typing import BinaryIO

from hetnet.formats import Reading, Source, WriteBack
from hetnet_adapters.bibliographic.bibtex import raw_items
from hetnet_adapters.bibliographic.marks import is_marked, marked
from hetnet_adapters.bibliographic.record import Record
from hetnet_adapters.bibliographic.syntax.bibtex import Scanner
from hetnet_adapters.bibliographic.syntax.latex import encode
from hetnet_adapters.bibliographic.write_back.records import (
    Labelled,
    Labels,
    newline_of,
    write_texts,
)


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    labelled = Labelled(job, "bibtex")
    texts = [(s, _patched(s, labels, labelled.reading)) for s, labels in labelled.own.items()]
    write_texts(stream, texts, (_rendered(record, labels) for record, labels in labelled.others))


def _patched(source: Source, labels: dict[int, Labels], reading: Reading) -> str:
    text, pieces, done = source.text(), [], 0
    newline = newline_of(text)
    for position, entry in enumerate(Scanner(text, source, reading).entries()):
        if position not in labels:
            continue
        added = [encode(marked(label.name)) for label, _ in labels[position]]
        if entry.keywords_span:
            start, end = entry.keywords_span
            new = _with_keywords(text[start:end], entry.fields["keywords"], added)
        else:
            start = end = entry.end
            last_line = text[max(text.rfind(newline, 0, end), 0) : end].lstrip("\r\n")
            indent = "\t" if last_line.startswith("\t") else "  "
            new = f",{newline}{indent}keywords = {{{', '.join(added)}}}" if added else ""
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def _with_keywords(written: str, value: str, added: list[str]) -> str:
    """The field as written, less earlier predictions, with the new ones at its end."""
    separator = "; " if ";" in re.sub(r"\\;|&\w+;", "", value) else ", "
    if written[-1:] not in ("}", '"'):
        return (
            f"{written} # {{{separator}{separator.join(added)}}}" if added and written else written
        )
    inside = written[1:-1]
    if any(map(is_marked, items := raw_items(inside))):
        inside = separator.join(item for item in items if not is_marked(item))
    if written[-1] == '"':
        added = [f"{{{label}}}" if '"' in label else label for label in added]
    return written[0] + separator.join(filter(None, [inside.rstrip(" ,;"), *added])) + written[-1]


def _rendered(record: Record, labels: Labels) -> str:
    people = (author.person for author in record.authors)
    names = (
        f"{encode(p.family)}, {encode(p.given)}" if p.given else f"{{{encode(p.family)}}}"
        for p in people
    )
    keywords = [f"{{{encode(k)}}}" if re.search("[,;]", k) else encode(k) for k in record.terms]
    venue = record.venue.name if record.venue else ""
    fields = {
        "author": " and ".join(names),
        "title": encode(record.full_title),
        "journal" if record.kind == "article" else "booktitle": encode(venue),
        "year": str(record.year or ""),
        "volume": encode(record.volume),
        "pages": encode(record.pages),
        "doi": re.sub("[{}]", "", record.doi),
        "pmid": record.identifier("pmid"),
        "abstract": encode(record.abstract),
        "keywords": ", ".join(keywords + [encode(marked(label.name)) for label, _ in labels]),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    key = re.sub(r"""[\s,={}()"'#%~\\]""", "_", record.id)
    return f"\n@{record.kind}{{{key},\n{lines}}}\n"
