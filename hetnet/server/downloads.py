"""The files that a project's results can be saved as."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hetnet.formats import Format, load, save
from hetnet.formats.registry import formats, writer_for
from hetnet.formats.spreadsheets import Layout
from hetnet.graph import Graph
from hetnet.graph.names import SCHEMA_TYPES
from hetnet.models.carried_log import save_with_log
from hetnet.results.table import save_for_spreadsheet
from hetnet.results.write_back import write_back
from hetnet.server.service import Service

RECORDS, SPREADSHEET, DATA = "records", "spreadsheet", "data"
_RDF = ("turtle", "n-triples", "n-quads", "trig", "rdf-xml", "json-ld")
# Under their own suffix, these would come back in another format.
_READ_ONLY = ("dblp-xml", "openalex", "schema-org", "wos")
# MEDLINE text cannot take in a record that has no PMID.
_PUBMED = {"medline", "pubmed-xml"}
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

    def with_graph(path: Path) -> None:
        save(load(review.targets.graph.whole, service.results().to_graph()), path)

    def table(path: Path) -> None:
        save_for_spreadsheet(service.results().rows(), path, layout=_LAYOUT)

    for name, title, format in _record_formats(service, review.targets.graph):
        yield Download(name, RECORDS, title, partial(records, format))
    for name in dict.fromkeys(name for _, name in review.targets.graph.whole.report.files):
        if name in _RDF:
            rdf = formats()[name]
            yield Download(f"input{rdf.suffixes[0]}", RECORDS, rdf.description, with_graph)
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
    records = partial(table, files=service.files, write_back=True, **service.read_options)
    for name, title, _ in _record_formats(service, screening.content.X.graph):
        yield Download(name, RECORDS, title, records)
    yield Download("xlsx", SPREADSHEET, "Excel workbook", table)
    yield Download("csv", SPREADSHEET, "CSV", table)
    yield Download("tsv", SPREADSHEET, "Tab-separated text", table)


def _record_formats(service: Service, graph: Graph) -> Iterator[tuple[str, str, Format]]:
    """One for each suffix of the inputs. It holds all records, those of other formats converted."""
    if not service.files:
        return
    found: dict[str, tuple[str, Format]] = {}
    files = graph.whole.report.files
    is_mixed = not {name for _, name in files} <= _PUBMED
    for file, name in files:
        suffix = Path(file.removesuffix(".gz")).suffix.lower()
        own = formats().get(name)
        if own and name not in _READ_ONLY and not (name == "medline" and is_mixed):
            if own.write_back and not writer_for(f"a{suffix}", "write_back"):
                suffix = own.suffixes[0]
            if format := writer_for(f"a{suffix}", "write_back"):
                title = "Your table" if suffix in (".csv", ".tsv", ".xlsx") else own.description
                found.setdefault(suffix, (title, format))
    for suffix, (title, format) in found.items():
        yield f"input{suffix}", title, format
    if ".ris" not in found and len(graph.members_of(SCHEMA_TYPES["paper"])):
        yield "ris", "RIS, for a reference manager", formats()["ris"]
