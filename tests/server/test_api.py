import csv
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import hetnet
from hetnet.review import DecisionLog

LIB = "http://example.org/library/"
NEW = f"""
@prefix dcterms: <http://purl.org/dc/terms/> .
<urn:x:new> a dcterms:BibliographicResource ; dcterms:title "Fast models" ;
  dcterms:creator <{LIB}author28>, <{LIB}author48> ; dcterms:references <{LIB}paper91> .
"""


def classify(server, *records):
    return server.http.post("/api/classify", json={"records": records}).json()


def scores(result):
    return {one["id"]: one["score"] for one in result["suggestions"]}


def test_a_record_with_links_scores_as_it_would_in_a_file(server, model, tmp_path):
    (tmp_path / "new.ttl").write_text(NEW)
    X = hetnet.entities_for(model, hetnet.load_for(model, tmp_path / "new.ttl"))
    expected = {one.label.id: one.score for one in model.classify(X)[0].suggestions}
    links = {"author": ["lib:author28", "Synthetic Author 48"], "cites": LIB + "paper91"}
    record = {"id": "mine", "fields": {"title": "Fast models"}, "links": links}
    answer = classify(server, record)
    assert (answer["results"][0]["entity"], answer["warnings"]) == ("mine", [])
    assert scores(answer["results"][0]) == pytest.approx(expected, abs=1e-5)
    unlinked = classify(server, {"text": "Fast models"})["results"][0]
    assert scores(unlinked) != pytest.approx(expected, abs=0.05)

    reasons = server.http.post("/api/explain", json={"record": record}).json()
    assert reasons["explanation"]["score"] == pytest.approx(max(expected.values()), abs=1e-5)
    assert (reasons["result"], reasons["warnings"]) == (answer["results"][0], [])
    assert reasons["facts"][0]["values"] == ["Synthetic Author 28", "Synthetic Author 48"]


def test_unknown_names_in_a_record_are_reported(server):
    assert "'Nobody'" in classify(server, {"links": {"author": "Nobody"}})["warnings"][0]
    assert "Did you mean author?" in classify(server, {"links": {"autor": "x"}})["detail"]
    assert "Did you mean title?" in classify(server, {"fields": {"titel": "x"}})["detail"]
    assert "two records" in classify(server, {"id": "a"}, {"id": "a"})["detail"]
    assert classify(server, {"id": "a"}, {"links": {"cites": "a"}})["warnings"] == []


def test_explain_marks_terms_for_and_against(server):
    record = {"text": "😀 The shading of a Transaction"}
    asked = {"record": record, "label": "Computer graphics"}
    [passage] = server.http.post("/api/explain", json=asked).json()["passages"]
    assert "".join(piece["text"] for piece in passage["pieces"]) == record["text"]
    marks = {piece["text"]: piece["weight"] > 0 for piece in passage["pieces"] if piece["weight"]}
    assert marks == {"shading": True, "Transaction": False}

    reasons = server.http.get("/api/explain", params={"entity": LIB + "paper159"}).json()
    why = server.review.explain(LIB + "paper159")
    assert reasons["explanation"]["score"] == pytest.approx(why.score)
    assert reasons["neighbours"][0]["id"] == next(other.id for other in why.neighbours if other.id)


def trained(server):
    while (training := server.http.get("/api/progress").json()["training"])["running"]:
        time.sleep(0.05)
    return training


def test_twenty_reviewers_lose_nothing_while_models_change(serve, task):
    server = serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels))

    def review(reviewer):
        done = []
        while item := server.http.post("/api/queue/next", json=reviewer).json()["item"]:
            decision = {"entity": item["iri"], "labels": ["Databases"]}
            server.http.post("/api/decide", json=reviewer | decision).raise_for_status()
            done.append((item["iri"], reviewer["reviewer"]))
            server.http.post("/api/train").raise_for_status()
        return done

    with ThreadPoolExecutor(20) as threads:
        shares = threads.map(review, [{"reviewer": f"r{n}"} for n in range(20)])
        confirmed = sorted(pair for share in shares for pair in share)
    assert trained(server)["error"] is None
    assert [iri for iri, _ in confirmed] == sorted(server.review.predictions.X.iris)
    with DecisionLog(server.review.log.path) as log:
        assert sorted((entry.iri, entry.reviewer) for entry in log.entries()) == confirmed
    rows = csv.DictReader(server.http.get("/api/download").text[1:].splitlines())
    decided = [row for row in rows if row["origin"] != "given"]
    assert sorted((row["entity"], row["reviewer"]) for row in decided) == confirmed
    counts = [(one["name"], one["assigned"]) for one in server.http.get("/api/classes").json()]
    results = csv.DictReader(server.http.get("/api/download").text[1:].splitlines())
    given = sum((row["origin"], row["label_name"]) == ("given", "Databases") for row in results)
    assert counts[0] == ("Databases", len(confirmed) + given)


def test_bad_decisions_change_nothing(server):
    good = {"reviewer": "first", "entity": LIB + "paper159", "labels": ["Databases"]}
    two = ["Databases", "Machine learning"]
    for wrong in ({"reviewer": " "}, {"entity": "no"}, {"labels": ["no"]}, {"labels": two}):
        assert server.http.post("/api/decide", json=good | wrong).status_code == 400, wrong
    assert server.http.post("/api/undo", json={"reviewer": "first"}).status_code == 409
    assert len(server.review.log) == 0


def test_accepting_what_an_earlier_model_proposed_is_no_correction(server):
    item = server.review.next("first")
    other = [next(c.id for c in server.review.classes if c not in item.labels)]
    decision = {"reviewer": "first", "entity": item.iri, "labels": other}
    for more, action in (({}, "correct"), ({"proposed": other}, "accept")):
        assert server.http.post("/api/decide", json=decision | more).json()["action"] == action
        server.review.undo("first")


def test_a_full_disk_is_no_confirmation(server):
    with server.review.log._file.reading() as db:
        db.execute("PRAGMA max_page_count = 1")
    decision = {"reviewer": "r" * 100, "entity": LIB + "paper159", "labels": ["Databases"]}
    decisions = (decision | {"note": str(number)} for number in range(20))
    answers = [server.http.post("/api/decide", json=decision) for decision in decisions]
    assert (answers[-1].status_code, "disk is full" in answers[-1].text) == (503, True)
    with DecisionLog(server.review.log.path) as log:
        assert len(log) == sum(answer.is_success for answer in answers) > 0
    assert server.http.get("/api/progress").json()["progress"]["reviewers"] == {"r" * 100: 1}


def test_the_old_model_serves_while_a_new_one_trains(serve, task, monkeypatch, tmp_path):
    old = hetnet.make_model("naive-bayes").fit(task.X, task.labels)
    server, go_on, fit = serve(old), threading.Event(), type(old).fit
    monkeypatch.setattr(type(old), "fit", lambda *given: go_on.wait(60) and fit(*given))
    server.review.correct(LIB + "paper159", ["Databases"], "first")
    for _ in range(2):
        assert server.http.post("/api/train").json()["running"]
    assert classify(server, {"text": "mesh"})["results"][0]["labels"][0]["id"] == LIB + "graphics"
    assert server.http.post("/api/queue/next", json={"reviewer": "first"}).json()["item"]
    assert server.review.model is old
    go_on.set()
    training = trained(server)
    assert (training["rounds"], training["error"]) == (1, None)
    (tmp_path / "new.hetnet").write_bytes(server.http.get("/api/download?format=hetnet").content)
    assert len(hetnet.load_model(tmp_path / "new.hetnet").training_) == len(task.X) + 1


def test_the_command_reviews_other_files(command, tmp_path):
    (tmp_path / "new.ttl").write_text(NEW)
    url = command(tmp_path / "new.ttl").url
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
        assert [item["entity"] for item in http.get("/api/queue").json()] == ["urn:x:new"]
        assert http.get("/api/explain?entity=urn:x:new").json()["neighbours"]
        query = "ASK { <urn:x:new> hn:predicted [] ; dcterms:creator/foaf:name [] }"
        assert http.get("/sparql", params={"query": query}).json()["boolean"]


def test_schemathesis_finds_no_server_error(serve, task, tmp_path):
    server = serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels), allow_learn=True)
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.project_id" = "library"\n')
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    options = f"--seed 1 --max-examples 5 --phases examples,fuzzing --checks {checks}"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    run = subprocess.run([*command, *options.split()], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert " passed" in run.stdout


def test_too_few_labels_give_a_reason_in_the_place_of_the_report(serve, task):
    few = hetnet.make_model("knn").fit(task.X[::25][:9], task.y[::25][:9])
    answer = serve(few).http.get("/report")
    assert answer.status_code == 400 and "labelled entities are too few" in answer.text
    assert "frame-ancestors 'self'" in answer.headers["content-security-policy"]
