"""Files that list classes by name: a table, or a SKOS vocabulary."""

import re

from hetnet.core.errors import InputError, listed
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.formats.loading import load
from hetnet.formats.protocol import Reading, ReadOptions
from hetnet.formats.registry import check_is_data
from hetnet.formats.source import Source
from hetnet.formats.tables import Table, read_table
from hetnet.formats.workbooks import is_workbook
from hetnet.graph import Class
from hetnet.graph.class_lists import listed_classes
from hetnet.graph.classes import concepts
from hetnet.graph.keys import label_key
from hetnet.graph.names import is_iri

_ID = ("class", "classes", "id", "code", "label", "category", "topic", "subject")
_NAME = ("name", "names", "class_name", "title")
_DESCRIPTION = ("description", "definition")
_SYNONYMS = ("synonyms", "synonym", "keywords")
_HEADINGS = frozenset((*_ID, *_NAME, *_DESCRIPTION, *_SYNONYMS))
_RDF = (".ttl", ".nt", ".nq", ".trig", ".n3", ".rdf", ".owl", ".xml", ".jsonld", ".skos")
# A vocabulary for subject indexing: rows that start with a URI, or a label for each language.
_VOCABULARY = re.compile(r"(?i)\W*(?:(?:https?|urn):[^\s,;]+ *[\t,;]|uri\b.*\blabel_)")


def read_classes(
    path: PathLike, encoding: str | None = None, language: str | None = None
) -> list[Class]:
    """The classes in a SKOS file, an Annif vocabulary or a table, for `graph.task(classes=...)`.

    A table has the column `class`, and optionally `name`, `description` and `synonyms`, which are
    joined by |, ; or commas. A list of names, one to a line, needs no header. A concept goes by its
    name in `language`, if it has one.
    """
    source = Source.at(path, encoding)
    check_is_data(source)
    try:
        head = "" if is_workbook(source) else source.head[:400]
        if source.suffix in _RDF or "/skos/core#" in head or _VOCABULARY.match(head):
            if not len(concepts(graph := load(path, language=language))):
                raise InputError("it has no SKOS concept", cure="Give SKOS, or a table of classes.")
            return list(listed_classes(graph))
        table = read_table(source, Reading(ReadOptions()), known=_HEADINGS)
        return list(listed_classes(_of_table(table)))
    except InputError as error:
        error.file = error.file or str(path)
        raise


def _of_table(table: Table) -> list[Class]:
    id, name, description, synonyms = (
        table.position(*headings) for headings in (_ID, _NAME, _DESCRIPTION, _SYNONYMS)
    )
    if id is None and name is None:
        if len(table.header) == 1:
            cells = [*table.header, *table.column(0)]
            # A title may stand above the header.
            heads = [
                n for n, cell in enumerate(cells[:5], 1) if label_key(cell) in ("class", "name")
            ]
            return [Class(cell) for cell in cells[min(heads, default=0) :] if cell]
        cure = "Start it with the header class, and optionally name, description and synonyms."
        raise InputError(
            f"its columns are {listed(table.header)}", line=table.header_line, cure=cure
        )
    if name is None and id != (label := table.position("label")):
        name = label
    read = {id, name, description, synonyms}
    if unread := [cell for place, cell in enumerate(table.header) if cell and place not in read]:
        notice(f"{table.source}: not using the columns {listed(unread)}.")
    found: dict[str, Class] = {}
    for line, row in zip(table.lines, table.rows, strict=True):
        cells = ["" if place is None else row[place] for place in (id, name, description, synonyms)]
        key, title, words = (" ".join(cell.split()) for cell in cells[:3])
        if not (key := key or title):
            raise InputError("the row names no class", line=line, cure="Fill it in, or remove it.")
        if label_key(key) in found:
            cure = "Give each class one row, with its other names under synonyms."
            raise InputError(f"the class {key!r} is listed twice", line=line, cure=cure)
        parts = re.split("[|;\n]" if re.search("[|;\n]", cells[3]) else ",", cells[3])
        names = (title or Class(key).name, *filter(None, map(str.strip, parts)))
        iri = key if is_iri(key) else None
        found[label_key(key)] = Class(key, tuple(dict.fromkeys(names)), iri, description=words)
    return list(found.values())
