import socket

import pytest

TOKEN = "a-token-for-tests"
PAPER = "http://example.org/library/paper159"
DECISION = {"reviewer": "first", "entity": PAPER, "labels": ["Databases"]}
JSON = {"Content-Type": "application/json"}


def test_other_hosts_and_origins_are_refused(serve):
    server = serve(allow_hosts=("labels.test",), allow_origins=("https://catalogue.test",))
    refused = [
        *({"Host": name} for name in ("other.test", "localhost.other.test", "a@localhost", "[")),
        *({"Origin": name} for name in ("http://other.test", "null", "http://127.0.0.1:1")),
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    for headers in refused:
        read = server.http.get("/api/queue", headers=headers)
        written = server.http.post("/api/decide", json=DECISION, headers=headers)
        assert (read.status_code, written.status_code) == (403, 403), headers
        assert "access-control-allow-origin" not in read.headers
    assert len(server.review.log) == 0

    allowed = [{"Host": name} for name in ("localhost:1", "[::1]:1", "Labels.test")]
    for headers in [*allowed, {"Origin": server.url}, {"Origin": "https://catalogue.test"}]:
        answer = server.http.get("/api/health", headers=headers)
        assert answer.status_code == 200, headers
    assert answer.headers["access-control-allow-origin"] == "https://catalogue.test"
    assert server.http.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_every_route_needs_the_token(serve):
    http, bearer = serve(token=TOKEN).http, {"Authorization": f"Bearer {TOKEN}"}
    paths = http.get("/openapi.json", headers=bearer).json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    routes += [("get", "/"), ("get", "/report"), ("get", "/openapi.json"), ("post", "/api/sign-in")]
    assert len(routes) > 25
    for method, path in routes:
        assert http.request(method, path).status_code == 401, path
    for wrong in (b"Bearer wrong", b"Bearer", b"Basic !", b"Basic /w==", "Bearer é".encode()):
        assert http.get("/api/health", headers={"Authorization": wrong}).status_code == 401
    assert http.get("/static/..%2fguard.py").status_code == 404
    assert http.get("/api/health", auth=("anyone", TOKEN)).status_code == 200
    assert http.get("/api/health", headers=bearer | {"Host": "other.test"}).status_code == 403


def test_bad_requests_get_their_cause(serve):
    server = serve(request_bytes=50_000)
    cases = [
        (b" " * 50_001, JSON, 413, "larger than 50,000 bytes"),
        (iter([b" " * 30_000] * 2), JSON, 413, "larger than 50,000 bytes"),
        (b'{"records": [', JSON, 400, "not JSON"),
        (b"[" * 20_000, JSON, 400, "body"),
        (b'{"records": [{"text": "\xff"}]}', JSON, 400, "body"),
        (b'{"records": [{"text": "\\ud800"}]}', JSON, 400, "records.0.text"),
        (b'{"records": [{"fields": {"title": "\\ud800"}}]}', JSON, 400, "records.0.fields"),
        (b'{"records": [{"fields": {"title": NaN}}]}', JSON, 400, "records.0.fields"),
        (b'{"records": [{"txet": "a"}]}', JSON, 400, "txet"),
        (b'{"records": [{}]}', {"Content-Type": "text/plain"}, 400, "application/json"),
    ]
    for body, headers, status, cause in cases:
        answer = server.http.post("/api/classify", content=body, headers=headers)
        assert answer.status_code == status, cause
        assert answer.headers["content-type"] == "application/problem+json"
        assert cause in answer.json()["detail"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0", "--no-token"], "needs a token"),
        (["--host", "", "--no-token"], "needs a token"),
        (["--token", "short"], "from 8 to"),
        (["--allow-origin", "*"], "not an origin"),
        (["--port", "0"], "missing.hetnet"),
    ],
)
def test_the_command_refuses_before_it_serves(run, monkeypatch, options, cause):
    monkeypatch.delenv("HETNET_TOKEN", raising=False)
    result = run("serve", "missing.hetnet", *options)
    assert result.status == 2
    assert cause in result.err


def test_a_port_in_use(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "missing.hetnet", "--port", taken.getsockname()[1])
    assert result.status == 2
    assert "another --port" in result.err
