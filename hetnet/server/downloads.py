"""The files that a project's results can be saved as."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from hetnet.core.errors import listed
from hetnet.formats import Format, ReadOptions, formats
from hetnet.formats.spreadsheets import Layout
from hetnet.graph import Entities
from hetnet.graph.names import SCHEMA_TYPES
from hetnet.models.carried_log import save_with_log
from hetnet.results.database import copy_with_table
from hetnet.results.table import save_for_spreadsheet
from hetnet.results.write_back import WayBack, sources_of, ways_back, write_back
from hetnet.review.screening import export
from hetnet.server.service import Service

RECORDS, SPREADSHEET, DATA = "records", "spreadsheet", "data"
_LAYOUT = Layout("results", {"entity": 18, "name": 70, "label": 24, "label_name": 30})


@dataclass(frozen=True)
class Download:
    # As the route is asked for it.
    format: str
    kind: str
    title: str
    write: Callable[[Path], None]

    @property
    def suffix(self) -> str:
        return "." + self.format.rpartition(".")[2]


def downloads(service: Service, reviewer: str) -> list[Download]:
    """Those in a format that came in are called `input.SUFFIX`, and come first."""
    if service.is_screening:
        return list(_of_screening(service, reviewer))
    return list(_of_review(service))


def _of_review(service: Service) -> Iterator[Download]:
    review = service.review

    def records(format: Format, path: Path) -> None:
        write_back(service.results(), service.files, path, format, service.read_options)

    def database(format: Format, path: Path) -> None:
        sources = sources_of(service.files, ReadOptions(**service.read_options))
        source, results = next(s for s, found in sources if found is format), service.results()
        copy_with_table(source, path, results.to_columns(), results.X)

    def table(path: Path) -> None:
        save_for_spreadsheet(service.results().rows(), path, layout=_LAYOUT)

    for name, title, format in _record_formats(service, review.targets):
        yield Download(name, RECORDS, title, partial(records, format))
    used = {name for _, name in review.targets.graph.whole.report.files if service.files}
    for own in (f for f in formats().values() if f.name in used and f.add_table and f.suffixes):
        title = "Your database, with a table of the labels"
        yield Download(f"input{own.suffixes[0]}", RECORDS, title, partial(database, own))
    yield Download("xlsx", SPREADSHEET, "Excel workbook", table)
    yield Download("csv", SPREADSHEET, "CSV", table)
    yield Download("tsv", SPREADSHEET, "Tab-separated text", table)
    yield Download("ttl", DATA, "The labels as RDF", lambda path: service.results().save(path))
    yield Download("jsonl", DATA, "JSON Lines", lambda path: service.results().save(path))
    yield Download("hetnet", DATA, "The model", partial(save_with_log, review.model, review.log))


def _of_screening(service: Service, reviewer: str) -> Iterator[Download]:
    screening = service.screening
    viewer = reviewer if screening.blind else None
    table = partial(screening.save, reviewer=viewer)

    def records(format: Format, path: Path) -> None:
        seen = screening.content, screening.seen_by(viewer)
        export.save_records(*seen, service.files, service.read_options, format, path)

    def votes(path: Path) -> None:
        export.save_votes(screening.content, screening.seen_by(viewer), path)

    for name, title, format in _record_formats(service, screening.content.X):
        yield Download(name, RECORDS, title, partial(records, format))
    yield Download("xlsx", SPREADSHEET, "Excel workbook", table)
    yield Download("csv", SPREADSHEET, "CSV", table)
    yield Download("tsv", SPREADSHEET, "Tab-separated text", table)
    yield Download("ttl", DATA, "The votes as RDF", votes)


def _record_formats(service: Service, X: Entities) -> Iterator[tuple[str, str, Format]]:
    """One for each format of the inputs. RDF comes last, as it may be only a vocabulary."""
    graph, by_writer = X.graph.whole, dict[str, list[WayBack]]()
    for way in sorted(ways_back(graph.report.files), key=lambda way: not way.writer.needs_files):
        if service.files or not way.writer.needs_files:
            by_writer.setdefault(way.writer.name, []).append(way)
    taken = set[str]()
    for name, ways in by_writer.items():
        _, suffix, writer, _ = ways[0]
        # Several formats have .xml, .json or .txt.
        yield f"input{f'.{name}' * (suffix in taken)}{suffix}", _title(ways, X), writer
        taken.add(suffix)
    if service.files and ".ris" not in taken and len(graph.members_of(SCHEMA_TYPES["paper"])):
        yield "ris", "RIS, for a reference manager", formats()["ris"]


def _title(ways: list[WayBack], X: Entities) -> str:
    """It says so if the file will lack some of the records."""
    graph, writer = X.graph.whole, ways[0].writer
    if ways[0].is_table:
        return "Your table"
    title = "Your table" if writer.write_folder else writer.description
    origins = graph.nodes.origin[X.index]
    own = [way.file for way in ways]
    if "{file}" in writer.holds_only:
        own = [next((file for file in own if file in origins), own[0])]
    if not writer.holds_only or np.isin(origins, own).all():
        return title
    names = [Path(graph.report.files[file][0]).name for file in own]
    return f"{title}: only {writer.holds_only.format(files=listed(names), file=names[0])}"
