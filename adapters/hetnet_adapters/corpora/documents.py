"""Annif's corpora: short texts as TSV, CSV or JSON Lines, and folders of full texts."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from hetnet.core.errors import InputError, listed
from hetnet.formats import LIKELY, MAYBE, NO, SURE, Format, Reading, Source
from hetnet.formats.json import json_values
from hetnet.formats.tables import HEADER_WORDS, column_key, read_table
from hetnet_adapters.bibliographic.marks import PREDICTED
from hetnet_adapters.bibliographic.record import Heading
from hetnet_adapters.bibliographic.syntax.json import is_json, text
from hetnet_adapters.bibliographic.tables.columns import header_keys
from hetnet_adapters.corpora.corpus import Corpus, Document
from hetnet_adapters.corpora.headerless import first_rows, rows, uri_in

_KEYS = {"text", "metadata", "document_id", "subjects"}
_OBJECT = re.compile(r'\s*\{\s*"(?:text|metadata|document_id|subjects)"\s*:')
_SUBJECTS = re.compile(r'"subjects"\s*:\s*\[\s*\{\s*"(?:uri|label)"')
_CURE = "Write each subject as <URI>, with spaces between them"


def _reader(
    parse: Callable[[Source, Reading], Iterator[Document]],
) -> Callable[[Source, Reading], None]:
    return lambda source, reading: reading.collector(Corpus).add([*parse(source, reading)], source)


def _subjects(cell: str) -> list[Heading]:
    found = cell.replace("><", "> <").split()
    if wrong := [item for item in found if not uri_in(item)]:
        raise ValueError(f"{wrong[0][:60]!r} is not a subject's URI")
    return [Heading("", uri_in(item)) for item in found]


def _sniff_tsv(source: Source) -> int:
    """There is no header: each line is a text, a tab and URIs."""
    lines = first_rows(source)
    labelled = [cells for cells in lines if len(cells) > 1]
    if lines and not labelled and source.suffix == ".tsv":
        # Texts that await their subjects. Without the tabs, the first might be a column's name.
        if column_key(lines[0][0]) in HEADER_WORDS | {"text"}:
            return NO
        has_tabs = source.head.splitlines()[0].endswith("\t")
        return LIKELY if has_tabs else MAYBE
    fitting = [
        c for c in labelled if len(c) == 2 and uri_in(c[1].partition(" ")[0]) and not uri_in(c[0])
    ]
    if not fitting or len(fitting) < 0.8 * len(labelled) or labelled[0] is not fitting[0]:
        return NO
    return LIKELY if len(lines[0]) == 2 or source.suffix == ".tsv" else NO


def _parse_tsv(source: Source, reading: Reading) -> Iterator[Document]:
    bare, has_tabs = [], False
    for number, (content, *subjects) in rows(source, reading):
        has_tabs |= bool(subjects)
        bare += [] if subjects else [number]
        try:
            yield Document("", content, _subjects(" ".join(subjects)))
        except ValueError as error:
            reading.bad(str(error), source, number, _CURE)
    if bare and has_tabs:
        reading.warn(f"a line without a tab is a document without subjects: {listed(bare)}", source)


def _sniff_csv(source: Source) -> int:
    headers = header_keys(source)
    fits = any(
        {"text", "subject_uris"} <= keys or keys == {"text", "document_id"} for keys in headers
    )
    return SURE if fits else NO


def _parse_csv(source: Source, reading: Reading) -> Iterator[Document]:
    table = read_table(source, reading, known={"text", "subject_uris", "document_id"})
    if table.position("text") is None:
        raise InputError("it has no column 'text'", file=source, line=1, cure="Add a header.")
    own, keys = ("document_id", "text", "subject_uris", PREDICTED, "hetnet_origin"), table.keys
    for line, row in zip(table.lines, table.rows, strict=True):
        cells = dict(zip(keys, row, strict=True))
        metadata = {
            n: cell for n, cell in zip(table.header, row, strict=True) if column_key(n) not in own
        }
        try:
            subjects = _subjects(cells.get("subject_uris", ""))
        except ValueError as error:
            reading.bad(str(error), source, line, _CURE)
        else:
            yield Document(cells.get("document_id", ""), cells["text"], subjects, metadata, line)


def _sniff_json(source: Source) -> int:
    head = source.head
    if not is_json(source):
        return NO
    if _SUBJECTS.search(head) and re.search(r'"(?:text|metadata)"\s*:', head):
        return SURE
    # Documents that await their subjects, unless other keys make them the rows of a table.
    outside = re.sub(r'"metadata"\s*:\s*\{[^{}]*\}', '"metadata":', head)
    keys = set(re.findall(r'(?<!\\)"(\w+)"\s*:', outside))
    return LIKELY if _OBJECT.match(head) and keys <= _KEYS and '"subjects": ["' not in head else NO


def _parse_json(source: Source, reading: Reading, id: str = "") -> Iterator[Document]:
    unknown: dict[str, None] = {}
    for line, item in json_values(source, reading):
        try:
            yield _document(item, id)
        except (AttributeError, TypeError, ValueError) as error:
            cure = 'Write it as {"text": "...", "subjects": [{"uri": "..."}]}'
            reading.bad(f"this is not a document ({error})", source, line, cure)
        else:
            unknown |= dict.fromkeys(key for key in item if key not in _KEYS)
    if unknown:
        reading.warn(f"passed over the keys {listed(unknown)}; put them in metadata", source)


def _document(item: dict[str, Any], id: str) -> Document:
    if not item.keys() & {"text", "metadata"}:
        raise ValueError("it has neither text nor metadata")
    subjects = [
        Heading(text(s.get("label")), text(s.get("uri"))) for s in item.get("subjects") or ()
    ]
    if not all(subject.label or subject.authority for subject in subjects):
        raise ValueError("a subject has neither uri nor label")
    metadata = {name: text(value) for name, value in (item.get("metadata") or {}).items()}
    return Document(text(item.get("document_id")) or id, text(item.get("text")), subjects, metadata)


def _subject_file(folder: Source, document: Source) -> Source | None:
    found = (folder.children.get(document.stem + suffix) for suffix in (".tsv", ".key"))
    return next(filter(None, found), None)


def _sniff_folder(source: Source) -> int:
    files = list(source.children.values()) if source.is_folder else []
    texts = [file for file in files if file.suffix == ".txt"]
    if 2 * sum(_subject_file(source, file) is not None for file in texts) > len(texts) / 5:
        return LIKELY
    objects = [file for file in files if file.suffix == ".json"][:5]
    return LIKELY if objects and all(map(_sniff_json, objects)) else NO


def _parse_folder(source: Source, reading: Reading) -> Iterator[Document]:
    unread = dict(source.children)
    for file in source.children.values():
        if file.suffix == ".txt":
            subjects = _subject_file(source, file)
            lines = subjects.text().splitlines() if subjects else []
            yield Document(
                file.stem, file.text(), [_subject(line) for line in lines if line.strip()]
            )
            for suffix in (".txt", ".tsv", ".key"):
                unread.pop(file.stem + suffix, None)
    for file in source.children.values():
        if file.suffix == ".json":
            yield from _parse_json(file, reading, file.stem)
            unread.pop(file.filename, None)
    if unread:
        reading.warn(f"passed over {listed(unread)}, which are not documents", source)


def _subject(line: str) -> Heading:
    """`<URI>`, a tab and a label; or either of the two."""
    first, _, rest = line.strip().partition("\t")
    return (
        Heading(rest.partition("\t")[0].strip(), uri) if (uri := uri_in(first)) else Heading(first)
    )


FORMATS = (
    Format("annif-tsv", "an Annif corpus as TSV", (), _sniff_tsv, _reader(_parse_tsv)),
    Format("annif-csv", "an Annif corpus as CSV", (), _sniff_csv, _reader(_parse_csv)),
    Format("annif-jsonl", "an Annif corpus as JSON Lines", (), _sniff_json, _reader(_parse_json)),
    Format("annif-folder", "an Annif folder of texts", (), _sniff_folder, _reader(_parse_folder)),
)
