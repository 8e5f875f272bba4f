"""Labels added to the user's own records."""

from collections.abc import Iterable, Mapping
from typing import Any

from hetnet.core.files import PathLike, atomic_output
from hetnet.formats import Format, ReadOptions, Source, WriteBack
from hetnet.formats.loading import resolve
from hetnet.graph import Graph
from hetnet.results.predictions import Predictions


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
    write_records(X.graph, files, path, format, options, labels, origins, X.hiding.label)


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
    sources = [(s, found) for file in files for s, found in resolve(file, reading) if found]
    request = WriteBack(graph.whole, sources, reading, *additions)
    assert format.write_back is not None
    with atomic_output(path) as stream:
        format.write_back(request, stream)
