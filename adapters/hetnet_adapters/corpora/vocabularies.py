"""Annif's vocabularies as TSV and CSV. They become SKOS concepts."""

import re

from hetnet.core.errors import InputError
from hetnet.formats import LIKELY, NO, SURE, Format, Reading, Source
from hetnet.formats.tables import read_table
from hetnet.graph import names
from hetnet_adapters.bibliographic.tables.columns import header_keys
from hetnet_adapters.corpora.headerless import first_rows, rows, uri_in

_LABEL = re.compile(r"label_([a-z]{2,3}(?:-[a-z0-9]{2,8})*)")


def _sniff_tsv(source: Source) -> int:
    """There is no header: each line is a URI, a tab, a label and perhaps a notation."""
    lines = [cells for cells in first_rows(source) if len(cells) > 1]
    labels = [cells[1] for cells in lines if len(cells) <= 3 and uri_in(cells[0])]
    if not labels or not uri_in(lines[0][0]) or len(labels) < 0.75 * len(lines):
        return NO
    return NO if any(map(uri_in, labels)) or source.suffix in (".nt", ".nq", ".ttl") else LIKELY


def _read_tsv(source: Source, reading: Reading) -> None:
    for number, cells in rows(source, reading):
        uri, label, notation, *_ = *cells, "", ""
        _add(uri, {reading.builder.language or "": label}, notation, source, number, reading)


def _sniff_csv(source: Source) -> int:
    fits = any("uri" in keys and any(map(_LABEL.fullmatch, keys)) for keys in header_keys(source))
    return SURE if fits else NO


def _read_csv(source: Source, reading: Reading) -> None:
    table = read_table(source, reading, known={"uri", "notation"})
    uri, notation = table.position("uri"), table.position("notation")
    columns = {found[1]: i for i, key in enumerate(table.keys) if (found := _LABEL.fullmatch(key))}
    if uri is None or not columns:
        cure = "Give it a header such as uri,label_en,notation."
        raise InputError("it has no columns uri and label_LANGUAGE", file=source, line=1, cure=cure)
    for line, row in zip(table.lines, table.rows, strict=True):
        labels = {language: row[position] for language, position in columns.items()}
        _add(row[uri], labels, "" if notation is None else row[notation], source, line, reading)


def _add(
    uri: str, labels: dict[str, str], notation: str, source: Source, line: int, reading: Reading
) -> None:
    if not uri_in(uri):
        reading.bad(f"{uri[:60]!r} is not a URI", source, line, "Start the line with <URI>")
        return
    builder = reading.builder
    concept = builder.entity(uri_in(uri), "class")
    for language, label in labels.items():
        if label:
            builder.text(concept, "prefLabel", label, language)
    if not any(labels.values()):
        builder.attribute(concept, "deprecated", True)
    if notation:
        builder.attribute(concept, names.SKOS + "notation", notation, "id")
    builder.report.records += 1


FORMATS = (
    Format("annif-vocabulary-tsv", "an Annif vocabulary as TSV", (), _sniff_tsv, _read_tsv),
    Format("annif-vocabulary-csv", "an Annif vocabulary as CSV", (), _sniff_csv, _read_csv),
)
