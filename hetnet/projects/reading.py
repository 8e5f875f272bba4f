"""What a project's files hold. It is stored, so that looking at it costs no reading."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from hetnet.core.errors import InputError
from hetnet.core.notices import notices_collected, stage
from hetnet.duplicates import Duplicates, dedupe
from hetnet.formats import load
from hetnet.graph import Class, Graph, label_candidates
from hetnet.graph.names import RDF_TYPE, SCHEMA_TYPES
from hetnet.graph.picture import schema_svg
from hetnet.projects import READING, VERDICTS
from hetnet.projects.project import Project
from hetnet.review.screening.content import Content

Status = Literal["doubtful", "merged", "parted"]
_STATUSES: tuple[Status, ...] = "doubtful", "merged", "parted"
# Of each list that is shown.
_MOST = 200
# With fewer examples, a field is more likely a stray one than the labels.
_FEW = 10
_NO_TOPICS = "author", "venue", "cites", "affiliation"


class FileRead(BaseModel):
    name: str
    format: str
    records: int | None


class ColumnRead(BaseModel):
    name: str
    role: str
    reason: str


class Example(BaseModel):
    name: str
    count: int


class Choice(BaseModel):
    """A field that could be learned."""

    field: str
    type: str | None
    labelled: int
    unlabelled: int
    classes: int
    examples: list[Example] = Field(description="The commonest classes.")


class Reading(BaseModel):
    stamp: str = Field(description="It changes with the files, their options and the verdicts.")
    files: list[FileRead]
    records: int = Field(description="Before duplicates are merged.")
    entities: int
    statements: int
    types: dict[str, int]
    relations: dict[str, int]
    columns: list[ColumnRead]
    warnings: list[str]
    duplicates: dict[Status, int] | None = Field(description="Pairs, if the files hold papers.")
    choices: list[Choice]
    fields: list[str] = Field(description="The fields and relations, which a job may hide.")
    can_screen: bool


def read_options(project: Project, *, judged: bool | None = None) -> dict[str, Any]:
    """The keyword arguments of `load`. Verdicts count if the files hold records to be `judged`."""
    options = project.contents.options.model_dump()
    options["papers"] |= project.is_screening
    if judged is None:
        found = stored_reading(project)
        judged = not found or found.stamp != project.reading_stamp or found.duplicates is not None
    if judged and project.verdicts:
        options["verdicts"] = project.folder / VERDICTS
    return options


def read(folder: Path, out: Path) -> None:
    """Store what a project's files hold. They are sought in the working folder."""
    project = Project(folder)
    files = [Path(file.name) for file in project.files]
    pairs = _duplicates(project, files) if project.verdicts else None
    with notices_collected() as warnings:
        graph = load(*files, **read_options(project, judged=pairs is not None))
    if not project.verdicts and len(graph.members_of(SCHEMA_TYPES["paper"])):
        pairs = _duplicates(project, files)
    with stage("Counting"):
        summary = _summary(graph, project.reading_stamp, warnings, pairs)
    with closing(sqlite3.connect(out)) as db, db:
        db.execute("CREATE TABLE summary (json TEXT, picture TEXT)")
        db.execute(
            "INSERT INTO summary VALUES (?, ?)", (summary.model_dump_json(), schema_svg(graph))
        )
        db.execute(
            "CREATE TABLE pairs (status TEXT, place INTEGER, keys TEXT, json TEXT, "
            "PRIMARY KEY (status, place))"
        )
        db.executemany("INSERT INTO pairs VALUES (?, ?, ?, ?)", _rows(pairs) if pairs else ())
        db.execute("CREATE INDEX by_keys ON pairs (keys)")


def stored_reading(project: Project) -> Reading | None:
    """The last one, which may be out of date. One that cannot be used is simply made again."""
    try:
        with _stored(project) as db:
            return Reading.model_validate_json(db.execute("SELECT json FROM summary").fetchone()[0])
    except (sqlite3.Error, TypeError, ValueError):
        return None


def stored_picture(project: Project) -> str:
    with _stored(project) as db:
        return db.execute("SELECT picture FROM summary").fetchone()[0]


def stored_pairs(project: Project, status: Status, offset: int, limit: int) -> list[dict[str, Any]]:
    """Each with the verdict that stands now, which the reading may not have followed yet."""
    query = "SELECT keys, json FROM pairs WHERE status = ? AND place >= ? ORDER BY place LIMIT ?"
    with _stored(project) as db:
        rows = db.execute(query, (status, offset, limit)).fetchall()
    return [
        json.loads(pair) | {"verdict": project.verdicts.get(tuple(keys.split()))}
        for keys, pair in rows
    ]


def is_pair(project: Project, keys: Sequence[str]) -> bool:
    with _stored(project) as db:
        return bool(db.execute("SELECT 1 FROM pairs WHERE keys = ?", [_joined(keys)]).fetchall())


@contextmanager
def _stored(project: Project) -> Iterator[sqlite3.Connection]:
    # The file is replaced, and never changed.
    address = f"{(project.folder / READING).as_uri()}?mode=ro&immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as db:
        yield db


def _duplicates(project: Project, files: Sequence[Path]) -> Duplicates | None:
    """None if there are no bibliographic records. `load` reports what is wrong with a file."""
    options: dict[str, Any] = read_options(project, judged=True) | {"skip_bad": True}
    try:
        with notices_collected(), stage("Looking for duplicates"):
            return dedupe(*files, **options)
    except InputError as error:
        if error.file == str(project.folder / VERDICTS):
            raise
        return None


def _rows(found: Duplicates) -> Iterator[tuple[str, int, str, str]]:
    for status in _STATUSES:
        pairs = sorted(getattr(found, status), key=lambda pair: pair.first.title.lower())
        for place, (first, second, _, reason, _) in enumerate(pairs):
            sides = {"first": first._asdict(), "second": second._asdict()}
            pair = json.dumps({"status": status, "reason": reason} | sides)
            yield status, place, _joined([first.key, second.key]), pair


def _joined(keys: Sequence[str]) -> str:
    return " ".join(sorted(keys))


def _summary(graph: Graph, stamp: str, warnings: list[str], pairs: Duplicates | None) -> Reading:
    report = graph.report
    counts = report.records_by_file
    # The first is the one that the page proposes.
    candidates = sorted(
        label_candidates(graph),
        key=lambda one: (one.relation in _NO_TOPICS, one.labelled < _FEW, not one.unlabelled),
    )
    is_counted = len(counts) == len(report.files) and sum(counts) == report.records
    return Reading(
        stamp=stamp,
        files=[
            FileRead(name=name, format=format, records=counts[place] if is_counted else None)
            for place, (name, format) in enumerate(report.files[:_MOST])
        ],
        records=report.records,
        entities=len(graph),
        statements=int((~graph.statements.derived).sum()),
        types=_largest(graph.types),
        relations=_largest(graph.relations),
        columns=[ColumnRead(**asdict(column)) for column in report.columns[:_MOST]],
        # The merged pairs are shown one by one.
        warnings=[text for text in warnings if not (pairs and text.startswith("Merged "))][:_MOST],
        duplicates={kind: len(getattr(pairs, kind)) for kind in _STATUSES} if pairs else None,
        choices=[
            Choice(field=one.relation, examples=_commonest(graph, one.relation), **asdict(one))
            for one in candidates[:_MOST]
        ],
        fields=[name for iri, name in graph.predicate_catalog.names.items() if iri != RDF_TYPE],
        can_screen=_can_screen(graph),
    )


def _largest(groups: dict[str, Any]) -> dict[str, int]:
    sizes = ((name, len(members)) for name, members in groups.items())
    return dict(sorted(sizes, key=lambda pair: -pair[1])[:_MOST])


def _commonest(graph: Graph, field: str) -> list[Example]:
    values = graph.assignments(graph.predicate_catalog.iri(field))[1]
    distinct, counts = np.unique(values, return_counts=True)
    return [
        Example(name=Class.of(graph, int(distinct[place])).name[:200], count=int(counts[place]))
        for place in np.argsort(-counts, kind="stable")[:5]
    ]


def _can_screen(graph: Graph) -> bool:
    try:
        Content.of(graph)
    except InputError:
        return False
    return True
