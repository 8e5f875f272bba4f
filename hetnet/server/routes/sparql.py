"""The SPARQL 1.1 query protocol."""

import re
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from hetnet.server.forms import FORM, media_type, parameters, utf8
from hetnet.server.query_pool import QueryStopped
from hetnet.server.service import Served

router = APIRouter(tags=["SPARQL"])

_DIRECT = "application/sparql-query"
_TABLE_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
    "application/json",
    "application/xml",
)
_GRAPH_TYPES = (
    "text/turtle",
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
        "prefixes": service.prefixes,
        "default_graphs": [iri for iri in given.get("default-graph-uri", ()) if iri],
        "named_graphs": [iri for iri in given.get("named-graph-uri", ()) if iri],
        "table_type": preferred(accept, _TABLE_TYPES),
        "graph_type": preferred(accept, _GRAPH_TYPES),
    }
    try:
        kind, body = await service.queries.answer(await run_in_threadpool(service.layers), job)
    except QueryStopped as error:
        raise HTTPException(422, str(error)) from error
    return Response(body, media_type=kind, headers={"Vary": "Accept"})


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
