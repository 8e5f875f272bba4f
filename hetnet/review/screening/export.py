"""A screening's records with who decided what: as a spreadsheet, RDF, or in their own format."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hetnet.core.files import PathLike, check_suffix
from hetnet.formats import Format, Source, formats, save as save_graph
from hetnet.formats.registry import writer_for
from hetnet.formats.spreadsheets import SPREADSHEET_SUFFIXES
from hetnet.formats.votes import EXCLUDE, INCLUDE, MAYBE, Vote
from hetnet.graph import Class, Graph
from hetnet.results.rdf import vote_graph
from hetnet.results.table import save_for_spreadsheet
from hetnet.results.write_back import own_writer, write_records
from hetnet.review.screening.content import Content
from hetnet.review.screening.tally import CONFLICT, LABELS, Tally

_ORDER = (INCLUDE, CONFLICT, MAYBE, EXCLUDE)
# Names the keyword that reference managers can filter by.
_TASK = "urn:hetnet:property:screening"


def check_output(path: PathLike) -> None:
    """Refuse a suffix that no screening can be written with; cheap, so it can precede the work."""
    known = [f for f in formats().values() if f.write_back]
    if all(Path(path).suffix.lower() not in (*f.suffixes, *f.also_saved_as) for f in known):
        check_suffix(path, (*SPREADSHEET_SUFFIXES, ".ris", ".ttl"), "a screening")


def save(
    content: Content,
    tally: Tally,
    path: PathLike,
    files: Iterable[PathLike | Source] | None,
    options: Mapping[str, Any],
    write_back: bool = False,
) -> None:
    check_output(path)
    if Path(path).suffix.lower() in SPREADSHEET_SUFFIXES and not write_back:
        return save_for_spreadsheet(_rows(content, tally), path)
    own = own_writer(path, content.X.graph.whole.report.files)
    format = own or writer_for(path, "write_back")
    assert format is not None
    if own or write_back or format.needs_files:
        return save_records(content, tally, files, options, format, path)
    return save_votes(content, tally, path)


def save_votes(content: Content, tally: Tally, path: PathLike) -> None:
    """The votes alone, as RDF."""
    save_graph(_statements(content, tally), path)


def save_records(
    content: Content,
    tally: Tally,
    files: Iterable[PathLike | Source] | None,
    options: Mapping[str, Any],
    format: Format,
    path: PathLike,
) -> None:
    graph, entities = content.X.graph, content.X.index.tolist()
    labels = {entity: list[tuple[Class, float]]() for entity in entities}
    labels |= {entities[row]: [(Class(tally.verdicts[row]), 1.0)] for row in tally.votes}
    origins = {entities[row]: "person" for row in tally.votes}
    votes = {entity: tally.of_record(row) for row, entity in enumerate(entities)}
    if files is None:
        # As sources, since a name that a graph has stored must never be taken for an address.
        files = (Source.at(name, options.get("encoding")) for name, _ in graph.report.files)
    options = {"verdicts": next(iter(graph.report.verdicts), None), **options}
    additions = labels, origins, _TASK, votes, partial(_statements, content, tally)
    write_records(graph, files, path, format, options, *additions)


def _statements(content: Content, tally: Tally) -> Graph:
    iris = content.X.iris
    records = ((iris[row], tally.verdicts[row], tally.of_record(row)) for row in tally.votes)
    return vote_graph(content.X.graph, _TASK, records)


def _rows(content: Content, tally: Tally) -> Iterator[dict[str, Any]]:
    """The included first, and the unread last. ASReview reads the column `included`."""
    turns = {row: turn for turn, row in enumerate(tally.votes, 1)}
    reviewers = sorted({name for votes in tally.votes.values() for name in votes})
    read = sorted(turns, key=lambda row: _ORDER.index(tally.verdicts[row]))
    for row in [*read, *(row for row in range(len(content.X)) if row not in turns)]:
        verdict, votes = tally.verdicts.get(row, ""), tally.of_record(row)
        settlement = next((vote for vote in votes if vote.settles), Vote("", ""))
        cells = content.describe(row) | {
            "included": "".join(LABELS.get(verdict, ())),
            "status": verdict or "unread",
            "reason": verdict and tally.reason(row),
            "order read": str(turns.get(row, "")),
            "settled by": settlement.reviewer,
            "settlement note": settlement.note,
        }
        own = {vote.reviewer: vote for vote in votes if not vote.settles}
        for name in reviewers:
            for part in ("decision", "reason", "note", "time"):
                cells[f"{name}: {part}"] = getattr(own.get(name), part, "")
        yield cells
