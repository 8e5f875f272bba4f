"""A folder of text files, with a folder for each class."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.formats import MAYBE, NO, SURE, Format, Reading, Source, formats
from hetnet.formats.used_keys import UsedKeys, place_iri
from hetnet.graph import names
from hetnet.graph.descriptions import Description
from hetnet_adapters.datasets.common import LABEL, class_entity

_TEXT_SUFFIX = re.compile(r"|\.(?:txt|text|md|rst|eml|\d+|[0-9a-f]{32})")
_SPLIT = re.compile(r"(?i)(?:.*[-_])?(train|test|dev|val)(?:ing|id|idation)?")
_UNLABELLED = re.compile(r"(?i)_?(?:unlabell?ed|unsup|unclassified)")


def _walk(folder: Source, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Source]]:
    for child in folder.children.values():
        if child.is_folder:
            yield from _walk(child, (*above, child.filename))
        else:
            yield above, child


def _sniff(source: Source) -> int:
    files = list(islice(_walk(source), 500))
    texts = [(folders, file) for folders, file in files if _TEXT_SUFFIX.fullmatch(file.suffix)]
    if len(texts) <= len(files) / 2:
        return NO
    # Exports and tables also come as .txt files.
    sample = texts[:: len(texts) // 5 + 1]
    fits = [max(f.fit(file)[0] for f in formats().values() if f.read) for _, file in sample]
    has_classes = any(folders for folders, _ in texts)
    return MAYBE if max(fits) <= MAYBE and (has_classes or NO in fits) else NO


def _sniff_newsgroups(source: Source) -> int:
    places = (source.filename, *source.children)
    return (
        SURE
        if source.is_folder and any(p.startswith("20news") for p in places) and _sniff(source)
        else NO
    )


def _has_only_folders(source: Source) -> bool:
    return source.is_folder and all(child.is_folder for child in source.children.values())


def _read(source: Source, reading: Reading, encoding: str | None = None) -> None:
    builder = reading.builder
    while len(inner := list(source.children.values())) == 1 and _has_only_folders(inner[0]):
        source = inner[0]
    tops = [child.filename for child in source.children.values() if child.is_folder]
    files = list(_walk(source)) if source.is_folder else [((), source)]
    # In train/spam/1.txt the class is the second folder.
    level = int(all(map(_SPLIT.fullmatch, tops)) and any(len(f) > 1 for f, _ in files))
    others, empty, guessed, documents = [], [], [], []
    for folders, file in files:
        id = unicodedata.normalize("NFC", "/".join((*folders, file.filename)))
        if not _TEXT_SUFFIX.fullmatch(file.suffix) and source.is_folder:
            others.append(id)
            continue
        charset = file.encoding or encoding or file.charset
        try:
            # Naming the encoding keeps each file from announcing it.
            text = re.sub(r"\r\n?", "\n", replace(file, encoding=charset).text())
        except InputError as error:
            reading.bad(error.problem, file, error.line, error.cure)
            continue
        if not (file.encoding or encoding or charset.startswith("utf")):
            guessed.append(f"{id} as {charset}")
        documents.append((folders, id, text))
    iris = [names.mint(names.ID, id) for _, id, _ in documents]
    apart = reading.collector(UsedKeys).others(
        source, iris, lambda position: Description.of([("text", documents[position][2])])
    )
    for position, (folders, id, text) in enumerate(documents):
        entity = builder.node(place_iri(source, id) if position in apart else iris[position], id)
        builder.add_type(entity, "document")
        builder.report.records += 1
        if text.strip():
            builder.text(entity, "text", text)
        else:
            empty.append(id)
        if level and folders and (split := _SPLIT.fullmatch(folders[0])):
            builder.attribute(entity, "split", split[1].lower(), "id")
        if len(folders) > level and not _UNLABELLED.fullmatch(name := id.split("/")[level]):
            builder.link(entity, LABEL, class_entity(builder, name, name))
    if guessed:
        notice(f"{source}: reading {listed(guessed)}. If accents look wrong, set --encoding.")
    if others:
        reading.warn(f"left out files that are not plain text: {listed(others)}", source)
    if empty:
        reading.warn(f"these files are empty: {listed(empty)}", source)


FOLDER = Format("text-folder", "text files, in a folder for each class", sniff=_sniff, read=_read)
NEWSGROUPS = Format(
    "20news",
    "the folder or archive of 20 Newsgroups",
    sniff=_sniff_newsgroups,
    read=partial(_read, encoding="latin-1"),
)
