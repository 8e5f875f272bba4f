"""From files and objects to one graph."""

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from hetnet.core.addresses import Address, place_named
from hetnet.core.arrow import release_memory
from hetnet.core.errors import InputError
from hetnet.core.frames import is_frame
from hetnet.core.notices import track
from hetnet.formats.protocol import Format, Reading, ReadOptions
from hetnet.formats.registry import format_named, formats, readers_for
from hetnet.formats.source import Source
from hetnet.formats.tables import Table
from hetnet.graph import Entities, Graph
from hetnet.graph.minting import with_lasting_iris
from hetnet.graph.reconciling import reconciled

Part = tuple[Any, Format | None]


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and keeps them, which the collector would scan in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load(*inputs: Any, **options: Any) -> Graph:
    """Read files, folders, archives, data frames, and rdflib, networkx or PyG objects as a graph.

    A mapping gives names to tables, as in `{"Track": tracks, "Album": "albums.csv"}`.
    `ReadOptions` lists the options. Only an address, of a database, a SPARQL endpoint or a file,
    leads to the network; a file never does.
    """
    chosen = ReadOptions(**options)
    return load_parts(parts_of(inputs, chosen), chosen)


def parts_of(inputs: Sequence[Any], options: ReadOptions) -> list[Part]:
    """What `load` would read, each with its format."""
    if not inputs:
        raise InputError("there is nothing to load", cure="Name at least one file.")
    parts = [part for given in inputs for part in resolve(given, options)]
    _check_options_apply(parts, options)
    return _in_same_format(parts, options)


@collector_paused()
def load_parts(parts: list[Part], options: ReadOptions) -> Graph:
    graph = _read(parts, Reading(options))
    # The readers refer to each other, and so to the builder.
    gc.collect(0)
    release_memory()
    return graph


def _read(parts: list[Part], reading: Reading) -> Graph:
    builder = reading.builder
    for item, format in track(parts, "Reading"):
        if format is None:
            graph = reconciled(item, builder.build(), adding=True) if builder.report.files else item
            builder.statements(builder.include(graph)[1])
        elif isinstance(item, Source) and format.read:
            builder.report.files.append((item.name, format.name))
            before = builder.report.records
            format.read(item, reading)
            builder.report.records_by_file.append(builder.report.records - before)
        elif format.from_frame:
            name, frame = item
            format.from_frame(frame, name, reading)
        elif format.from_object:
            builder.report.files.append((f"a {type(item).__name__}", format.name))
            format.from_object(item, reading)
    graph = reading.finish()
    if not len(graph):
        files = graph.report.place
        raise InputError("it holds no entities", file=files, cure="Check that it is complete.")
    graph = with_lasting_iris(graph, builder.lasting, reading.options.merge)
    if (like := reading.options.like) is None:
        return graph
    labels = graph.predicate_catalog.candidates(reading.options.label or "")
    return reconciled(graph, like.whole, next(iter(labels), None), set(builder.lasting.values()))


def as_entities(
    X: Any,
    like: Entities | None = None,
    *,
    y: Any = None,
    learning: bool = False,
    language: str | None = None,
) -> Entities:
    """`X` itself, the entities of a list of strings, or one entity for each row of a table.

    A table is read as that of the training entities `like` was. With `learning`, its rows will
    join those. `y` are its labels, whose own column is no evidence.
    """
    known = [] if like is None else like.graph.report.frame_columns
    if any(known) and not is_frame(X) and hasattr(X, "to_frame") and hasattr(X, "keys"):
        # pandas gives one row of a frame as a Series, which would pass for a few texts.
        X = X.to_frame().T if set(known) <= set(map(str, X.keys())) else X
    if not is_frame(X) and len(getattr(X, "shape", ())) != 2:
        return Entities.of(X, language)
    rows_of: Any = format_named("frame").rows_of
    return rows_of(X, like, y, learning or like is None, language)


def options_like(training: Entities) -> dict[str, Any]:
    """The options under which new files are read as the graph of a model was."""
    known = training.graph.whole
    names = known.predicate_catalog.names
    label = [names[iri] for iri in training.hiding.labels if iri in names] or None
    return {"like": known, "language": training.graph.language, "label": label}


def _check_options_apply(parts: list[Part], options: ReadOptions) -> None:
    used = [format for _, format in parts if format]
    if options.tables and not any(format.add_table for format in used):
        raise InputError("--table is for a database", cure="Name one, or leave it out.")
    if options.construct is not None and not any(format.download for format in used):
        raise InputError("--construct is for a SPARQL endpoint", cure="Name one, or leave it out.")


def _in_same_format(parts: list[Part], options: ReadOptions) -> list[Part]:
    """A file that fits several formats equally well takes that of the other files or the model."""
    earlier = [name for _, name in options.like.whole.report.files] if options.like else []
    used = {*earlier, *(format.name for _, format in parts if format)}
    candidates = [f for f in formats().values() if f.name in used and f.read and not f.suffixes]

    def continued(item: Any, format: Format | None) -> Format | None:
        if options.format or format is None or format in candidates or not isinstance(item, Source):
            return format
        return next((f for f in candidates if f.fit(item)[0] >= format.fit(item)[0]), format)

    return [(item, continued(item, format)) for item, format in parts]


def resolve(given: Any, options: ReadOptions) -> list[Part]:
    """The sources or objects that one input stands for, each with the format that reads it."""
    if isinstance(given, Graph):
        return [(given, None)]
    if isinstance(given := place_named(given), Address):
        given = Source.of_address(given, options.encoding)
    if isinstance(given, str | os.PathLike):
        given = Source.at(given, options.encoding)
    if isinstance(given, Source):
        return list(readers_for(given, options))
    if is_frame(given) or isinstance(given, Table):
        return [((None, given), format_named("frame"))]
    libraries = {cls.__module__.partition(".")[0] for cls in type(given).__mro__}
    for format in formats().values():
        if format.from_object and format.library in libraries:
            return [(given, format)]
    if isinstance(given, Mapping) and given:
        return [part for name, table in given.items() for part in _named(str(name), table, options)]
    known = ", ".join(format.library for format in formats().values() if format.library)
    raise InputError(
        f"a {type(given).__name__} cannot be loaded",
        cure=f"Pass a path, a data frame, a dict of those, or a graph of {known}.",
    )


def _named(name: str, table: Any, options: ReadOptions) -> list[Part]:
    if is_frame(table):
        return [((name, table), format_named("frame"))]
    if not isinstance(table, str | os.PathLike):
        problem = f"the table {name!r} is a {type(table).__name__}"
        raise InputError(problem, cure="Give each name a data frame or a path.")
    source = Source.at(table, options.encoding)
    return resolve(replace(source, filename=name + source.suffix), options)
