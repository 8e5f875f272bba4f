import contextlib
import io
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import openpyxl
import psutil
import pytest
import rdflib
import SPARQLWrapper as wrapper

import hetnet
from hetnet.core.query_check import check_query
from hetnet.server.settings import QueryLimits

LIB = "http://example.org/library/"
PREDICTED = "SELECT ?paper ?class { ?paper hn:predicted ?class } ORDER BY ?paper"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
ENDLESS_TO_PARSE = f"ASK {{ FILTER({'SUBSTR(' * 60}?a{', 1)' * 60}) }}"


def post(server, query, **options):
    return server.http.post("/sparql", data={"query": query}, **options)


def values(server, query):
    rows = post(server, query).json()["results"]["bindings"]
    return [tuple(term["value"] for _, term in sorted(row.items())) for row in rows]


def test_sparqlwrapper_with_every_method_and_format(server):
    expected = sorted((found.entity, found.labels[0]) for found in server.review.predictions)
    client = wrapper.SPARQLWrapper(f"{server.url}/sparql")
    client.setQuery(PREDICTED)

    def answer(format):
        client.setReturnFormat(format)
        return client.queryAndConvert()

    methods = ("GET", "urlencoded"), ("POST", "urlencoded"), ("POST", wrapper.POSTDIRECTLY)
    for method, encoding in methods:
        client.setMethod(method)
        client.setRequestMethod(encoding)
        rows = answer(wrapper.JSON)["results"]["bindings"]
        assert [(row["paper"]["value"], row["class"]["value"]) for row in rows] == expected
    assert answer(wrapper.CSV).decode().split() == ["paper,class", *map(",".join, expected)]
    assert answer(wrapper.TSV).decode().splitlines()[1:] == [f"<{p}>\t<{c}>" for p, c in expected]
    assert len(answer(wrapper.XML).getElementsByTagName("result")) == len(expected)

    client.setQuery("CONSTRUCT WHERE { ?paper hn:predicted ?class }")
    turtle = rdflib.Graph().parse(data=answer(wrapper.TURTLE), format="turtle")
    for graph in (turtle, answer(wrapper.RDFXML)):
        assert sorted((str(paper), str(label)) for paper, _, label in graph) == expected
    client.setQuery("ASK { lib:paper1 dcterms:creator/foaf:name ?name }")
    assert answer(wrapper.JSON)["boolean"] is True


def test_queries_see_decisions_and_their_undoing(server):
    query = "SELECT ?a ?b { [] a hn:Decision ; hn:reviewer ?a ; hn:entity/hn:decided ?b }"
    before = values(server, PREDICTED)
    assert values(server, query) == []
    server.review.correct(LIB + "paper159", ["Databases"], "first")
    assert values(server, query) == [("first", LIB + "databases")]
    kept = [row for row in before if LIB + "paper159" not in row]
    assert values(server, PREDICTED) == kept != before
    about = "SELECT ?kind { [] hn:entity lib:paper159 ; a ?kind }"
    assert values(server, about) == [("urn:hetnet:vocab#Decision",)]
    assert len(values(server, "SELECT * { ?run a hn:Run }")) == 1
    for example in server.http.get("/api/model").json()["examples"]:
        assert values(server, example["query"]), example["title"]
    server.review.undo("first")
    assert values(server, query) == []
    assert values(server, PREDICTED) == before
    assert set(values(server, about)) == {("urn:hetnet:vocab#Prediction",)}


def test_nothing_calls_out_reads_a_file_or_writes(server, other_site, tmp_path):
    url, file = f"{other_site.url}/x", tmp_path / "secret.nt"
    file.write_text('<urn:s> <urn:p> "secret" .\n')
    words = "SERVICE ", "service", "SERVICESILENT", "SERVICE SILENT ", "SERVICE#\n", r"\u0053ERVICE"
    refused = [
        *(f"SELECT * {{ {word}<{url}> {{ ?s ?p ?o }} }}" for word in words),
        f"ASK {{ FILTER EXISTS {{ VALUES ?u {{ <{url}> }} SERVICE ?u {{}} }} }}",
        f"PREFIX : <{url}> PREFIX trueSERVICe: <urn:x> ASK {{ ?s ?p trueSERVICE:x {{}} }}",
        f"LOAD <{url}>",
        f"LOAD <{file.as_uri()}>",
        "INSERT DATA { <urn:s> <urn:p> 1 }",
    ]
    for query in refused:
        assert post(server, query).status_code == 400, query
    for source in (url, file.as_uri()):
        assert values(server, f"SELECT * FROM <{source}> {{ ?s ?p ?o }}") == []
        assert values(server, f"SELECT * FROM NAMED <{source}> {{ GRAPH ?g {{ ?s ?p ?o }} }}") == []
        answer = post(server, "ASK { ?s ?p ?o }", params={"default-graph-uri": source})
        assert answer.json()["boolean"] is False
    assert "read-only" in server.http.post("/sparql", data={"update": "CLEAR ALL"}).text
    assert values(server, 'SELECT ("SERVICE" AS ?service) {}') == [("SERVICE",)]
    assert other_site.asked == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no resource limits")
def test_a_worker_is_light_and_could_not_call_out_even_unchecked(other_site):
    script = f"""
import sys
from hetnet.server import query_worker as worker
assert "numpy" not in sys.modules and "fastapi" not in sys.modules
for path in ("before", "after"):
    try:
        list(worker.ox.Store().query("SELECT * {{ SERVICE <{other_site.url}/%s> {{}} }}" % path))
    except (OSError, RuntimeError):
        pass
    worker._forbid_files_and_sockets()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert other_site.asked == ["/before"]


def test_malformed_requests(server):
    assert "line 2" in post(server, "SELECT *\n{ ?s ?p }").json()["detail"]
    assert server.http.get("/sparql").status_code == 400
    assert server.http.get("/sparql?query=ASK{}&query=ASK{}").status_code == 400
    assert "UTF-8" in server.http.get("/sparql?query=%ff").json()["detail"]
    assert server.http.post("/sparql", json={"query": "ASK {}"}).status_code == 415
    assert post(server, "ASK {}", params={"named-graph-uri": "no iri"}).status_code == 400
    answer = post(server, "ASK " + "{" * 200_000 + "}" * 200_000)
    assert (answer.status_code, "brackets" in answer.text) == (400, True)
    assert post(server, "ASK {}").status_code == 200


def test_limits_of_rows_and_memory(serve):
    server = serve(query_limits=QueryLimits(seconds=60, megabytes=20, rows=100))
    for form in ("SELECT *", "CONSTRUCT"):
        assert post(server, f"{form} WHERE {{ ?s ?p ?o }} LIMIT 100").status_code == 200
        answer = post(server, f"{form} WHERE {{ ?s ?p ?o }} LIMIT 101")
        assert (answer.status_code, "100 rows" in answer.text) == (422, True)
    answer = post(server, "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } ORDER BY ?c ?f ?i")
    assert (answer.status_code, "memory limit of 20 MB" in answer.text) == (422, True)
    assert post(server, "ASK {}").status_code == 200


def busy_worker(process):
    for _ in range(600):
        for child in process.children():
            if "hetnet.server.query_worker" in child.cmdline() and child.cpu_times().user > 0.4:
                return child
        time.sleep(0.05)
    raise AssertionError("no worker got busy")


def test_a_slow_query_is_stopped_while_others_go_on(serve):
    server = serve(query_limits=QueryLimits(seconds=3))
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(post, server, ENDLESS)
        worker = busy_worker(psutil.Process())
        assert values(server, PREDICTED)
        # Had the second query waited its turn, the first one's worker would be gone by now.
        assert worker.is_running()
        assert "time limit of 3 seconds" in slow.result().json()["detail"]
    assert not worker.is_running()


@pytest.mark.parametrize(
    ("query", "ending"),
    [(ENDLESS, "SIGKILL"), (ENDLESS, "SIGINT"), (ENDLESS_TO_PARSE, "SIGKILL")],
    ids=["killed", "interrupted", "killed while parsing"],
)
def test_a_worker_ends_with_its_server(command, query, ending, capfd):
    process = command("--query-seconds", 600)
    with ThreadPoolExecutor() as threads:
        threads.submit(httpx.post, f"{process.url}/sparql", data={"query": query}, timeout=60)
        try:
            worker = busy_worker(psutil.Process(process.pid))
        finally:
            process.send_signal(getattr(signal, ending, signal.SIGTERM))
    process.wait()
    assert "Traceback" not in capfd.readouterr().err
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(400):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
        worker.kill()
        pytest.fail("the worker outlived the server")


def test_hetnet_loads_its_own_endpoint_past_its_limit_on_rows(serve, library, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = serve(token="a-long-secret-token", query_limits=QueryLimits(rows=100))
    query = "CONSTRUCT { ?s a ?type } WHERE { ?s a ?type }"
    with pytest.raises(hetnet.InputError, match="401"):
        hetnet.load(f"{server.url}/sparql")
    address = server.url.replace("//", "//bearer:a-long-secret-token@") + "/sparql"
    found = set(hetnet.to_rdflib(hetnet.load(address, construct=query)))
    expected = set(hetnet.to_rdflib(library).triples((None, rdflib.RDF.type, None)))
    assert len(expected) > 100 and found >= expected


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (
            "SELECT * {\n ?a dcterm:title 'x:y' }",
            "line 2.*prefix dcterm: is unknown.*mean dcterms:",
        ),
        ("SELECT * { ?a ?b ?c FILTER(own:f(?a)) }", "prefix own: is unknown"),
        ("SELECT ?a ?b (COUNT(?c) AS ?n) { ?a ?b ?c } GROUP BY ?a ORDER BY ?b", r"\?b is selected"),
        ("SELECT * { { SELECT ?c (MAX(?a) AS ?n) { ?a ?b ?c } } }", r"\?c is selected"),
        ("SELECT ?a (COUNT(?c) AS ?n) { ?a ?b } GROUP BY ?a", "not valid SPARQL"),
    ],
)
def test_errors_name_their_cause(query, cause, library):
    with pytest.raises(hetnet.InputError, match=cause):
        check_query(query, library.prefixes)


def test_examples_give_names_and_count_decisions(server):
    entity = server.review.predictions.X.iris[0]
    server.review.correct(entity, ["Something new"], "Ann", new_classes=True)
    answers = {
        example["title"]: server.http.post("/api/query", json={"query": example["query"]}).json()
        for example in server.http.get("/api/model").json()["examples"]
    }
    del answers["What the graph holds"]
    assert all(answer["rows"] and "http" not in str(answer["rows"]) for answer in answers.values())
    sizes = {one["name"]: str(one["assigned"]) for one in server.http.get("/api/classes").json()}
    assert dict(answers["Records by class"]["rows"]) == sizes
    assert answers["Latest decisions"]["rows"][0][1:3] == ["Something new", "Ann"]


def test_an_answer_is_saved_whole_past_every_limit_on_rows(serve):
    server = serve(query_limits=QueryLimits(rows=100))
    pairs = "?a hn:given ?kind . ?b hn:given ?kind"
    query = f"SELECT ?a ?b ('=1+1 é' AS ?text) (-2 AS ?number) ?unbound {{ {pairs} }}"

    def saved(format, query=query):
        return server.http.post("/api/query/download", json={"query": query, "format": format})

    [(size,)] = values(server, f"SELECT (COUNT(*) AS ?n) {{ {pairs} }}")
    start = server.http.post("/api/query", json={"query": query}).json()
    assert (len(start["rows"]), start["more"], post(server, query).status_code) == (1000, True, 422)
    header, *lines = saved("csv").text.splitlines()
    assert (header, len(lines)) == ("\ufeffa,b,text,number,unbound", int(size))
    assert lines[0].endswith(",'=1+1 é,-2,")
    assert len(saved("json").json()["results"]["bindings"]) == int(size)
    sheet = openpyxl.load_workbook(io.BytesIO(saved("xlsx", f"{query} LIMIT 150").content)).active
    assert (sheet.max_row, sheet["C2"].data_type, sheet["D2"].value) == (151, "s", -2)
    triples = saved("ttl", "CONSTRUCT WHERE { ?a a ?kind }").text
    [(typed,)] = values(server, "SELECT (COUNT(*) AS ?n) { ?a a ?kind }")
    assert len(rdflib.Graph().parse(data=triples)) == int(typed) > 100
    assert saved("csv", "ASK {}").text.split() == ["\ufeffanswer", "true"]


def test_an_answer_that_cannot_be_finished_is_not_saved(serve):
    server = serve(query_limits=QueryLimits(seconds=0.03))
    endless = {"query": "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"}
    answer = server.http.post("/api/query/download", json=endless)
    assert answer.status_code == 422 and "time limit" in answer.json()["detail"]
