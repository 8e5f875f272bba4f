"""The SPARQL 1.1 query protocol, and the page's own ways to see and save an answer."""

import re
from pathlib import Path
from typing import Any, BinaryIO, Literal

import pyoxigraph as ox
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from hetnet.formats.spreadsheets import write_spreadsheet
from hetnet.server.attachments import ATTACHMENT, Attachment, scratch_folder
from hetnet.server.forms import FORM, media_type, parameters, utf8
from hetnet.server.query_answers import as_table, cell_of
from hetnet.server.query_pool import QueryStopped
from hetnet.server.schemas import Strict, Text
from hetnet.server.service import Served

router = APIRouter(tags=["SPARQL"])

_DIRECT = "application/sparql-query"
_JSON, _TSV, _TURTLE = "application/sparql-results+json", "text/tab-separated-values", "text/turtle"
_SHOWN = 1000
_TABLE_TYPES = (
    _JSON,
    "application/sparql-results+xml",
    "text/csv",
    _TSV,
    "application/json",
    "application/xml",
)
_GRAPH_TYPES = (
    _TURTLE,
    "application/n-triples",
    "application/rdf+xml",
    "application/ld+json",
)
_QUALITY = re.compile(r";\s*q=([01](?:\.\d*)?)")

_TEXT = {"type": "string"}
_EXAMPLE = "SELECT * { ?entity hn:predicted ?class } LIMIT 10"
_GRAPHS = [
    {"name": name, "in": "query", "schema": {"type": "array", "items": {"type": "string"}}}
    for name in ("default-graph-uri", "named-graph-uri")
]
_QUERY = {"name": "query", "in": "query", "required": True, "schema": _TEXT, "example": _EXAMPLE}
_FORM = {"type": "object", "properties": {"query": _TEXT}, "required": ["query"]}
_BODY = {"required": True, "content": {FORM: {"schema": _FORM}, _DIRECT: {"schema": _TEXT}}}
_ANSWER: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {name: {} for name in _TABLE_TYPES + _GRAPH_TYPES}}},
}


@router.get("/sparql", openapi_extra={"parameters": [_QUERY, *_GRAPHS]}, **_ANSWER)
async def query_by_get(request: Request, service: Served) -> Response:
    """Query the graph, the predictions and the decisions. A query past a limit gets a 422."""
    return await _answer(request, service, parameters(request.scope["query_string"]))


@router.post("/sparql", openapi_extra={"parameters": _GRAPHS, "requestBody": _BODY}, **_ANSWER)
async def query_by_post(request: Request, service: Served) -> Response:
    """The same, with the query in a form or as the body."""
    given, kind = parameters(request.scope["query_string"]), media_type(request)
    if kind == FORM:
        body = parameters(await request.body())
    elif kind == _DIRECT:
        body = {"query": [utf8(await request.body())]}
    elif kind == "application/sparql-update":
        body = {"update": []}
    else:
        raise HTTPException(415, f"Send the query as {_DIRECT}, or in a form as {FORM}.")
    for name, values in body.items():
        given.setdefault(name, []).extend(values)
    return await _answer(request, service, given)


async def _answer(request: Request, service: Served, given: dict[str, list[str]]) -> Response:
    if "update" in given:
        raise HTTPException(400, "This endpoint is read-only: it takes no update.")
    if len(given.get("query", ())) != 1:
        raise HTTPException(400, "Give exactly one query, in the parameter `query`.")
    accept = request.headers.get("accept", "")
    job = {
        "query": given["query"][0],
        "default_graphs": [iri for iri in given.get("default-graph-uri", ()) if iri],
        "named_graphs": [iri for iri in given.get("named-graph-uri", ()) if iri],
        "table_type": preferred(accept, _TABLE_TYPES),
        "graph_type": preferred(accept, _GRAPH_TYPES),
    }
    kind, body = await _run(service, job)
    return Response(body, media_type=kind, headers={"Vary": "Accept"})


class QueryRequest(Strict):
    query: Text


class SaveRequest(QueryRequest):
    format: Literal["csv", "xlsx", "json", "ttl"] = Field(
        "csv", description="CONSTRUCT and DESCRIBE give `ttl`, whatever is asked."
    )


class AnswerStart(BaseModel):
    kind: Literal["table", "graph"]
    columns: list[str]
    rows: list[list[str]]
    more: bool = Field(description="Whether the answer goes on.")


@router.post("/api/query")
async def preview_query(asked: QueryRequest, service: Served) -> AnswerStart:
    """The first 1,000 rows of an answer of any length, as text."""
    _, body = await _run(service, {"query": asked.query, "first": _SHOWN})
    return AnswerStart.model_validate_json(body)


@router.post("/api/query/download", **ATTACHMENT)
async def save_query(asked: SaveRequest, service: Served) -> Attachment:
    """A whole answer as a file, whatever the limit on rows. It may take ten times as long."""
    table_type = _JSON if asked.format == "json" else _TSV
    job = {"query": asked.query, "table_type": table_type, "graph_type": _TURTLE}
    with scratch_folder() as folder:
        with (answer := folder / "answer").open("wb") as sink:
            kind, _ = await _run(service, job, sink)
        if kind != _TSV:
            path = answer.rename(answer.with_suffix(".json" if kind == _JSON else ".ttl"))
        elif asked.format == "ttl":
            raise HTTPException(400, "Only CONSTRUCT and DESCRIBE give RDF. Save this one as csv.")
        else:
            path = answer.with_suffix(f".{asked.format}")
            await run_in_threadpool(_as_spreadsheet, answer, path)
        return Attachment(path, f"{service.settings.project}-answer")


def _as_spreadsheet(answer: Path, path: Path) -> None:
    columns, rows = as_table(ox.parse_query_results(path=answer, format=ox.QueryResultsFormat.TSV))
    with path.open("wb") as stream:
        write_spreadsheet(columns, (map(cell_of, row) for row in rows), stream, path.suffix)


async def _run(
    service: Served, job: dict[str, Any], sink: BinaryIO | None = None
) -> tuple[str, bytes]:
    if service.is_screening and service.screening.blind:
        raise HTTPException(409, "The screening is blind, and its files may hold others' votes.")
    layers = await run_in_threadpool(service.layers)
    try:
        return await service.queries.answer(layers, job | {"prefixes": service.prefixes}, sink)
    except QueryStopped as error:
        raise HTTPException(422, str(error)) from error


def preferred(accept: str, offered: tuple[str, ...]) -> str:
    """The type that an Accept header likes best; the first on offer if it likes none.

    >>> preferred("a/a;q=0.2, b/*;q=0.5", ("a/a", "b/b")), preferred("c/c", ("a/a", "b/b"))
    ('b/b', 'a/a')
    """
    liking = {}
    for place, entry in enumerate(accept.lower().split(",")):
        quality = _QUALITY.search(entry)
        liking[entry.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0, -place

    def liked(kind: str) -> tuple[float, int]:
        ranges = kind, kind.partition("/")[0] + "/*", "*/*"
        return next((liking[name] for name in ranges if name in liking), (0.0, 1))

    return max(offered, key=liked)
