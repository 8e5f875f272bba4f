"""SPARQL endpoints: Oxigraph's server, alone and behind a proxy that has the faults of others."""

import gzip
import json
import random
import re
import subprocess
import sys
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
import rdflib
import requests
from rdflib.compare import isomorphic

import hetnet
from hetnet import InputError
from hetnet.augment import knowledge
from hetnet.formats import limits
from hetnet_adapters.rdf.endpoints import client, paging

PREFIX = "PREFIX : <http://example.org/> "
DATA = PREFIX + "".join(
    f':b{n} a :Book; :title "tome {n}"@en; :pages {n}; :by [ :name "writer {n}"; :born {n % 3} ].'
    for n in range(20)
)
NAMED = PREFIX + ":g { :b0 :shelf :s1 } :h { :b0 :shelf :s1; a :Book }"
BOOKS = PREFIX + "CONSTRUCT { ?b :title ?t; :pages ?n } WHERE { ?b :title ?t; :pages ?n }"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
RESULTS = {"Content-Type": "application/sparql-results+json"}


@pytest.fixture(scope="module", autouse=True)
def no_web_proxy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="module")
def oxigraph(free_port):
    url = f"http://127.0.0.1:{free_port()}"
    command = [Path(sys.executable).with_name("oxigraph"), "serve", "-b", urlsplit(url).netloc]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("Listening" in line for line in server.stderr)
            trig = {"Content-Type": "application/trig"}
            requests.post(f"{url}/store", DATA + NAMED, headers=trig).raise_for_status()
            yield f"{url}/query"
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def small_and_quick(monkeypatch):
    monkeypatch.setattr(paging, "FIRST_PAGE", 16)
    monkeypatch.setattr(client, "FIRST_WAIT", 0)


@pytest.fixture
def proxy(oxigraph):
    """`proxy(fault)` is an endpoint's address. `fault(call)` may change a call's answer."""
    servers = []

    def start(fault):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                [query] = parse_qs(form or urlsplit(self.path).query).get("query", [""])
                answer = requests.post(oxigraph, {"query": query or "ASK {}"}).json()
                call = SimpleNamespace(query=query, request=self, status=200, headers={**RESULTS})
                call.rows, call.body = answer.get("results", {}).get("bindings", []), None
                call.is_page, call.is_count = "OFFSET" in query, "COUNT" in query
                fault(call)
                self.send_response(call.status)
                for header in call.headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode() if call.body is None else call.body)

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.handle_error = lambda *arguments: None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{server.server_port}/sparql"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def is_whole(graph, query=None):
    expected = rdflib.Graph().parse(data=DATA)
    if query:
        return isomorphic(hetnet.to_rdflib(graph), expected.query(query).graph)
    quads = list(hetnet.to_rdflib(graph).quads())
    found = rdflib.Graph()
    found += [quad[:3] for quad in quads if "shelf" not in quad[1]]
    names = sorted(str(quad[3])[-2:] for quad in quads if "example" in str(quad[3]))
    return isomorphic(found, expected) and names == ["/g", "/h", "/h"]


def capped(call, most=10):
    del call.rows[most:]


def renamed(call):
    names = {}
    for term in (term for row in call.rows for term in row.values() if term["type"] == "bnode"):
        term["value"] = names.setdefault(term["value"], f"b{len(names)}")


def test_all_graphs_and_blank_nodes_arrive(oxigraph):
    assert is_whole(hetnet.load(oxigraph))


@pytest.mark.parametrize(
    "query",
    [
        BOOKS,
        PREFIX + "construct where { ?b :by ?w . ?w :name ?n }",
        BOOKS + " ORDER BY DESC(?n) LIMIT 18 OFFSET 1 # the longest }",
        PREFIX + 'CONSTRUCT { ?b :has [ :born ?y; :note "} ?x" ] } { ?b :by/:born ?y }',
        PREFIX
        + "CONSTRUCT { ?b :long ?n; a ?t } { ?b a ?t OPTIONAL { ?b :pages ?n FILTER(?n>9) } }",
        BOOKS + f" VALUES ?n {{ {' '.join(map(str, range(5, 700)))} }}",
    ],
    ids=["plain", "short", "limit", "new blank nodes", "unbound", "long"],
)
def test_a_construct_query_gives_what_it_does_in_one_piece(oxigraph, query):
    assert is_whole(hetnet.load(oxigraph, construct=query), query)


def test_the_command_takes_the_query_from_a_file(oxigraph, run, tmp_path):
    (tmp_path / "books.rq").write_text(BOOKS)
    done = run("inspect", oxigraph, "--construct", f"@{tmp_path}/books.rq", "--json")
    assert json.loads(done.out)["statements"] == 40
    for query, message in (
        ("SELECT * { ?s ?p ?o }", "no CONSTRUCT query"),
        ("CONSTRUCT { ?s x:p ?o } { ?s ?p ?o }", "declare each prefix"),
        ("CONSTRUCT { ?s ?p ?o } { ?s ?p }", "the server answered 400"),
        (BOOKS + " LIMIT 0", "the answer is empty"),
    ):
        assert message in run("inspect", oxigraph, "--construct", query).err


def test_a_cap_on_rows_is_paged_through(proxy):
    assert is_whole(hetnet.load(proxy(capped)))


def test_an_order_that_changes_is_replaced_by_a_sorted_one(proxy, oxigraph):
    draw = random.Random(0)

    def shuffled(call):
        if call.is_page and "ORDER BY" not in call.query:
            everything = requests.post(oxigraph, {"query": call.query.rpartition("LIMIT")[0]})
            call.rows[:] = draw.sample(everything.json()["results"]["bindings"], len(call.rows))

    assert is_whole(hetnet.load(proxy(shuffled)))


def test_blank_nodes_that_each_answer_names_anew(proxy):
    assert is_whole(hetnet.load(proxy(renamed)))
    for most in (7, 10, 30):
        with pytest.raises(InputError, match="blank nodes do not fit in one answer"):
            hetnet.load(proxy(lambda call, most=most: (capped(call, most), renamed(call))))


def ends_early(call):
    if call.is_page:
        capped(call, max(0, 16 - int(call.query.split()[-1])))


def repeats_itself(call):
    if call.is_page:
        call.rows[1:] = call.rows[:1] * len(call.rows[1:])


def counts_too_few(call):
    if call.is_count:
        call.rows[0]["hetnet_rows"]["value"] = "16"


def gives_up_quietly(call):
    if call.is_count:
        call.headers["X-SQL-State"] = "S1TAT"


def breaks_off(call):
    if call.is_page:
        call.body = b'{"results": {"bindings": [{"b": {"type": "uri", "value": "urn:x:a"}}'


def drops(call):
    if call.is_page:
        call.headers["Content-Length"] = "9999999"


def stalls(call):
    time.sleep(0.6 * call.is_page)


def is_busy(call):
    call.status, call.headers["Retry-After"] = 429, "0"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (ends_early, "counts 20 rows, but gives 16"),
        (repeats_itself, "counts 20 rows, but gives [12]"),
        (counts_too_few, "counts 16 rows, but gives more"),
        (gives_up_quietly, "a partial answer"),
        (breaks_off, "the answer broke off"),
        (drops, "connection failed or was dropped"),
        (stalls, r"no whole answer came in 0\.5 s"),
        (is_busy, "answered 429"),
    ],
)
def test_a_part_is_never_taken_for_the_whole(proxy, fault, message):
    with pytest.raises(InputError, match=message):
        hetnet.load(proxy(fault), construct=BOOKS, timeout=0.5 if fault is stalls else 60)


@pytest.mark.parametrize("fault", [gives_up_quietly, breaks_off, drops, is_busy])
def test_a_passing_fault_is_outlasted(proxy, fault):
    turns = iter(range(1000))
    assert is_whole(hetnet.load(proxy(lambda call: next(turns) % 3 or fault(call))))


def test_pages_shrink_until_the_server_takes_them(proxy):
    def refuses_many(call):
        call.status = 422 if len(call.rows) > 3 else 200

    assert is_whole(hetnet.load(proxy(refuses_many), construct=BOOKS), BOOKS)


def test_data_that_changes_meanwhile_is_refused(proxy):
    counts = iter(["20", "21"])

    def grows(call):
        if call.is_count:
            call.rows[0]["hetnet_rows"]["value"] = next(counts)

    with pytest.raises(InputError, match="changed while it was read"):
        hetnet.load(proxy(grows), construct=BOOKS)


def test_retry_after_is_obeyed_within_reason(proxy, monkeypatch):
    waits, asked = [], iter(["7", "86400"])
    monkeypatch.setattr(client.time, "sleep", waits.append)

    def busy(call):
        call.status, call.headers["Retry-After"] = 503, next(asked)

    with pytest.raises(InputError, match="a pause of 86,400 s"):
        hetnet.load(proxy(busy))
    assert waits == [7]


def test_too_large_an_answer_is_refused_at_once(oxigraph, monkeypatch):
    monkeypatch.setattr(limits, "ENDPOINT_ROWS", 100)
    with pytest.raises(InputError, match=r"122 rows, and the limit is 100.*--construct"):
        hetnet.load(oxigraph)


def test_credentials_reach_only_their_own_server(proxy):
    seen = {"first": set(), "second": set()}
    second = proxy(lambda call: seen["second"].add(call.request.headers["Authorization"]))

    def moved(call):
        seen["first"].add((call.request.headers["Authorization"], "key=hush" in call.request.path))
        call.status, call.headers["Location"] = 302, second

    graph = hetnet.load(proxy(moved).replace("//", "//ann:hush@") + "?key=hush", construct=BOOKS)
    assert is_whole(graph, BOOKS) and "hush" not in repr(graph.report)
    assert seen == {"first": {("Basic YW5uOmh1c2g=", True)}, "second": {None}}


def test_no_failure_shows_a_secret(proxy, closed_port, caplog):
    def echoes(call):
        call.status, call.body = 500, call.request.path.encode()

    for url in (proxy(echoes), f"http://127.0.0.1:{closed_port}/sparql"):
        secret = url.replace("//", "//ann:hush@") + "?token=hush%21"
        with pytest.raises(InputError) as caught:
            hetnet.load(secret)
        assert "hush" not in "".join(traceback.format_exception(caught.value)) + caplog.text


@pytest.mark.parametrize(
    ("name", "type", "body"),
    [
        ("books.ttl.gz", "application/gzip", gzip.compress(DATA.encode(), mtime=0)),
        (
            "download",
            "text/turtle",
            re.sub(r"(?<=[ .]):(\w+)", r"<urn:\1>", DATA.removeprefix(PREFIX[:-1])).encode(),
        ),
    ],
    ids=["by suffix", "by media type"],
)
def test_the_address_of_a_file_gives_that_file(proxy, name, type, body):
    url = proxy(lambda call: vars(call).update(body=body, headers={"Content-Type": type}))
    graph = hetnet.load(url.replace("sparql", name))
    assert (len(hetnet.to_rdflib(graph)), graph.report.files[0][1]) == (120, "turtle")


def test_the_address_of_a_page_gets_a_message(oxigraph):
    with pytest.raises(InputError, match=r"a web page, not data.*/sparql"):
        hetnet.load(oxigraph.removesuffix("query"))


def test_a_name_that_a_model_stores_is_never_an_address(proxy):
    calls = []
    with pytest.raises(InputError, match="an address cannot stand here"):
        knowledge._loaded(proxy(calls.append), None)
    assert calls == []
