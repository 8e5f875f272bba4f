"""Labels added to the user's own records, and the choice of a format for them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hetnet.core.files import PathLike, atomic_output
from hetnet.formats import Format, ReadOptions, Source, WriteBack
from hetnet.formats.loading import resolve
from hetnet.formats.registry import formats, writer_for
from hetnet.graph import Graph
from hetnet.results.predictions import Predictions

_PACKED = re.compile(r"\.(?:gz|bz2|xz)$")
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".txt", ".json")
# For a table whose own suffix cannot be written, or stands for the format of another input.
_NEAREST = {".xls": ".xlsx", ".tab": ".tsv", ".txt": ".tsv", ".psv": ".csv", ".json": ".jsonl"}


class WayBack(NamedTuple):
    """How an input comes back."""

    # The input's place among the files.
    file: int
    suffix: str
    writer: Format
    is_table: bool = False


def ways_back(files: Iterable[tuple[str, str]]) -> Iterator[WayBack]:
    """For each of the files that has one. A file is given by its name and that of its format."""
    known = [
        (n, file, formats()[name]) for n, (file, name) in enumerate(files) if name in formats()
    ]
    taken = {suffix for *_, own in known if not own.write for suffix in own.also_saved_as}
    for number, file, own in known:
        suffix = Path(_PACKED.sub("", file.lower())).suffix
        if own.write_back:
            usual = (*own.suffixes, *own.also_saved_as)
            yield WayBack(number, suffix if suffix in usual else usual[0], own)
            continue
        if suffix in _NEAREST and (suffix in taken or suffix not in _TABLES):
            suffix = _NEAREST[suffix]
        elif suffix not in _TABLES:
            suffix = "".join(own.suffixes[:1])
        if suffix in _TABLES and (writer := writer_for(f"a{suffix}", "write_back")):
            yield WayBack(number, suffix, writer, is_table=True)


def own_writer(path: PathLike, files: Iterable[tuple[str, str]]) -> Format | None:
    """That of an input with the path's suffix; of several, one that takes all the records."""
    fitting = [way.writer for way in ways_back(files) if way.suffix == Path(path).suffix.lower()]
    return min(fitting, key=lambda writer: bool(writer.holds_only), default=None)


def sources_of(
    files: Iterable[PathLike | Source], options: ReadOptions
) -> list[tuple[Source, Format]]:
    return [(source, found) for file in files for source, found in resolve(file, options) if found]


def write_back(
    predictions: Predictions,
    files: Iterable[PathLike],
    path: PathLike,
    format: Format,
    options: Mapping[str, Any],
) -> None:
    """Write the records of `files`, which were read with `options`, with their assigned labels."""
    labels = {
        entity: [
            (label, score) for label, score, assigned in predictions.suggestions(row) if assigned
        ]
        for row, entity in enumerate(predictions.X.index.tolist())
    }
    origins = {entity: predictions.origin(row) for row, entity in enumerate(labels)}
    X = predictions.X
    additions = labels, origins, X.hiding.label, dict[int, Any](), predictions.to_graph
    write_records(X.graph, files, path, format, options, *additions)


def write_records(
    graph: Graph,
    files: Iterable[PathLike | Source],
    path: PathLike,
    format: Format,
    options: Mapping[str, Any],
    *additions: Any,
) -> None:
    """`additions` are the fields of a `WriteBack`, from its `labels` on."""
    reading = ReadOptions(**options)
    sources = sources_of(files, reading) if format.needs_files else []
    assert format.write_back is not None
    with atomic_output(path) as stream:
        format.write_back(WriteBack(graph.whole, sources, reading, *additions), stream)
