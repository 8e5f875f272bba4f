"""A process that answers SPARQL queries. The engine cannot be interrupted, but a process can.

A message, in either direction, is a line of JSON followed by the `size` bytes that it announces.
"""

import faulthandler
import io
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import pyoxigraph as ox

from hetnet.core.errors import InputError
from hetnet.core.query_check import check_query, with_present_iris
from hetnet.server.query_answers import as_table, text_of

# hetnet.graph has these names too, but would bring NumPy into every worker.
_TYPE = ox.NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_DECISION, _PREDICTION, _ENTITY, *_OVERRULED = (
    ox.NamedNode(f"urn:hetnet:vocab#{name}")
    for name in (
        "Decision",
        "Prediction",
        "entity",
        "predicted",
        "predictedPrimary",
        "weaklyPredicted",
        "given",
    )
)
_PARSING_SECONDS = 5
_PART = 2**20


class Layers:
    """A store whose upper layers can be replaced without loading what lies below again.

    A layer's decisions hide the predicted and given labels of their entities.
    """

    def __init__(self, graph: bytes) -> None:
        self.store = ox.Store()
        self.store.bulk_load(graph, ox.RdfFormat.N_QUADS, lenient=True)
        # For each layer, what it added and what it hid.
        self._changes: list[tuple[list[ox.Quad], list[ox.Quad]]] = [([], [])]

    def replace_from(self, level: int, data: bytes) -> None:
        while len(self._changes) > level:
            added, hidden = self._changes.pop()
            self._change(hidden, added)
        quads = ox.parse(data, ox.RdfFormat.N_QUADS, lenient=True)
        added = [quad for quad in quads if quad not in self.store]
        hidden = list(self._overruled(added))
        self._change(added, hidden)
        self._changes.append((added, hidden))

    def _change(self, added: list[ox.Quad], removed: list[ox.Quad]) -> None:
        for quad in removed:
            self.store.remove(quad)
        self.store.extend(added)

    def _overruled(self, quads: list[ox.Quad]) -> Iterator[ox.Quad]:
        matching = self.store.quads_for_pattern
        decisions = {quad.subject for quad in quads if quad.object == _DECISION}
        for quad in quads if decisions else ():
            entity = quad.object
            is_decided = quad.subject in decisions and quad.predicate == _ENTITY
            if is_decided and isinstance(entity, ox.NamedNode):
                for predicate in _OVERRULED:
                    yield from matching(entity, predicate, None)
                for about in matching(None, _ENTITY, entity):
                    if ox.Quad(about.subject, _TYPE, _PREDICTION) in self.store:
                        yield from matching(about.subject, None, None)


class TooManyRows(Exception):
    pass


class _Lines(io.BytesIO):
    def __init__(self, most: int) -> None:
        super().__init__()
        self._left = most

    def write(self, data: Any) -> int:
        self._left -= bytes(data).count(b"\n")
        if self._left < 0:
            raise TooManyRows
        return super().write(data)


class _Parts(io.RawIOBase):
    """Sends an answer on as it is written, so that no size is too much for the memory."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        _send({"part": True}, bytes(data))
        return len(data)


def answer(store: ox.Store, job: dict[str, Any]) -> tuple[str, bytes]:
    """The media type and the bytes of a checked query's answer.

    A job may ask for only the `first` rows, or for the `whole` answer, which then leaves in parts.
    """
    sparql, prefixes, rows = job["query"], job["prefixes"], job["rows"]
    dataset: dict[str, Any] = {}
    if job.get("default_graphs") or job.get("named_graphs"):
        dataset["default_graph"] = [ox.NamedNode(iri) for iri in job["default_graphs"]]
        dataset["named_graphs"] = [ox.NamedNode(iri) for iri in job["named_graphs"]]
    found: Any = store.query(sparql, prefixes=prefixes, **dataset)
    if "first" in job:
        return "application/json", json.dumps(_start_of(found, job["first"])).encode()
    is_graph = isinstance(found, ox.QueryTriples)
    kind = job["graph_type" if is_graph else "table_type"]
    syntax: Any = (ox.RdfFormat if is_graph else ox.QueryResultsFormat).from_media_type(kind)
    if job.get("whole"):
        parts = io.BufferedWriter(_Parts(), _PART)
        found.serialize(parts, syntax)
        parts.flush()
        return kind, b""
    if is_graph:
        triples = list(islice(found, rows + 1))
        if len(triples) > rows:
            raise TooManyRows
        return kind, ox.serialize(triples, format=syntax, prefixes=prefixes) or b""
    if isinstance(found, ox.QuerySolutions):
        # Solutions can be written only as a stream, and TSV has exactly one line for each.
        lines = _Lines(rows + 1)
        found.serialize(lines, ox.QueryResultsFormat.TSV)
        found = ox.parse_query_results(lines.getvalue(), ox.QueryResultsFormat.TSV)
    return kind, found.serialize(format=syntax)


def _start_of(found: Any, count: int) -> dict[str, Any]:
    columns, rows = as_table(found)
    first = [list(map(text_of, row)) for row in islice(rows, count + 1)]
    kind = "graph" if isinstance(found, ox.QueryTriples) else "table"
    return {"kind": kind, "columns": columns, "rows": first[:count], "more": len(first) > count}


def _read(messages: "queue.SimpleQueue[tuple[dict[str, Any], bytes]]") -> None:
    """The pipe closes however the server ends, and this process then ends too, even mid-query."""
    try:
        for line in sys.stdin.buffer:
            head = json.loads(line)
            messages.put((head, sys.stdin.buffer.read(head["size"])))
    finally:
        os._exit(0)


def _checked(job: dict[str, Any], aliases: dict[str, str], nowhere: int) -> dict[str, Any]:
    """The parser keeps `_read` from running, and can take for ever on nested calls.

    The timer of faulthandler needs no turn from Python, so it ends this process even then.
    """
    faulthandler.dump_traceback_later(_PARSING_SECONDS, exit=True, file=nowhere)
    try:
        check_query(job["query"], job["prefixes"])
        return job | {"query": with_present_iris(job["query"], job["prefixes"], aliases)}
    finally:
        faulthandler.cancel_dump_traceback_later()


def _send(head: dict[str, Any], body: bytes = b"") -> None:
    sys.stdout.buffer.write(json.dumps(head | {"size": len(body)}).encode() + b"\n")
    sys.stdout.buffer.write(body)
    sys.stdout.buffer.flush()


def _forbid_files_and_sockets() -> None:
    """A second line of defence: with no descriptor to spare, nothing can be opened."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))


def main() -> None:
    # Windows sends Ctrl-C to every process of a console.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    messages: queue.SimpleQueue[tuple[dict[str, Any], bytes]] = queue.SimpleQueue()
    threading.Thread(target=_read, args=[messages], daemon=True).start()
    first, data = messages.get()
    layers = Layers(data)
    _forbid_files_and_sockets()
    _send({"pid": os.getpid()})
    while True:
        job, data = messages.get()
        if "level" in job:
            layers.replace_from(job["level"], data)
            _send({})
            continue
        try:
            media_type, body = answer(layers.store, _checked(job, first["aliases"], nowhere))
            _send({"media_type": media_type}, body)
        except TooManyRows:
            _send({"too_many_rows": True})
        except InputError as error:
            _send({"error": str(error)[:2000]})
        except (OSError, RuntimeError, SyntaxError, ValueError) as error:
            _send({"error": f"the query cannot be run: {error}"[:2000]})


if __name__ == "__main__":
    # The server may have ended while this process was starting.
    with suppress(BrokenPipeError):
        main()
    os._exit(0)
