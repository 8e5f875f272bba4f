"""From files to a model, with a real server."""


def test_a_project_outlasts_a_kill(start, sample, until):
    server = start(sample)
    http = server.http
    assert http.get("api/queue").status_code == 409
    assert http.settled()["error"] is None
    choice = next(c for c in http.ok("GET", "reading")["choices"] if c["field"] == "subject")
    assert choice["labelled"] + choice["unlabelled"] == 160
    http.ok("PUT", "job", json={"kind": "field", "field": "subject"})
    assert http.settled()["error"] is None
    chosen = http.decide(10)
    until(lambda: http.settled()["rounds"] == 1)
    before = http.ok("GET", "progress"), http.ok("GET", "queue"), http.ok("GET", "project")
    assert before[0]["progress"]["total"] == choice["unlabelled"]
    assert http.ok("GET", "model")["training"] == choice["labelled"] + 10
    server.end()

    http = start(sample).http
    assert (
        http.ok("GET", "progress"),
        http.ok("GET", "queue"),
        http.ok("GET", "project"),
    ) == before
    for entity, label in chosen.items():
        assert http.ok("GET", "entity", params={"entity": entity})["labels"][0]["id"] == label
