import pytest
import requests
from annif_client import AnnifClient

import hetnet

LIB = "http://example.org/library/"
TEXT = "Shading a mesh with texture and lighting"
SUGGEST = "/v1/projects/library/suggest"
BILINGUAL = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix dcterms: <http://purl.org/dc/terms/> .
<urn:x:sea> a skos:Concept ; skos:prefLabel "Sea"@en, "Hav"@sv ; skos:notation "55.4" .
<urn:x:sky> a skos:Concept ; skos:prefLabel "Sky"@en .
<urn:x:1> a <urn:x:Text> ; dcterms:title "tide tables" ; dcterms:subject <urn:x:sea> .
<urn:x:2> a <urn:x:Text> ; dcterms:title "tide and waves" ; dcterms:subject <urn:x:sea> .
<urn:x:3> a <urn:x:Text> ; dcterms:title "clouds of stars" ; dcterms:subject <urn:x:sky> .
<urn:x:4> a <urn:x:Text> ; dcterms:title "stars at night" ; dcterms:subject <urn:x:sky> .
"""


def client_of(server, credentials=""):
    return AnnifClient(api_base=server.url.replace("//", f"//{credentials}") + "/v1/")


def test_the_real_client(serve, model):
    client = client_of(serve(token="a-token-for-tests"), "annif:a-token-for-tests@")
    assert client.api_info.keys() == {"title", "version"}
    [project] = client.projects
    assert project == client.get_project("library")
    assert (project["is_trained"], project["vocab"]["size"], project["language"]) == (True, 4, "en")
    with pytest.raises(ValueError, match="'other' not found"):
        client.suggest("other", TEXT)

    hits = client.suggest("library", TEXT)
    expected = model.classify([TEXT])[0].suggestions
    assert (hits[0]["uri"], hits[0]["label"]) == (LIB + "graphics", "Computer graphics")
    assert [hit["score"] for hit in hits] == pytest.approx([one.score for one in expected])
    assert client.suggest("library", TEXT, limit=2) == hits[:2]
    assert client.suggest("library", TEXT, limit=0) == []
    assert client.suggest("library", TEXT, threshold=hits[1]["score"]) == hits[:2]
    assert client.suggest("library", "") == []

    documents = [{"text": TEXT, "document_id": "d1"}, {"text": "transaction join storage"}]
    batch = client.suggest_batch("library", documents, limit=1)
    found = [(one["document_id"], [hit["uri"] for hit in one["results"]]) for one in batch]
    assert found == [("d1", [LIB + "graphics"]), (None, [LIB + "databases"])]
    with pytest.raises(requests.HTTPError, match="400"):
        client.suggest_batch("library", documents[:1] * 33)

    def language(text, languages=("en", "fi", "sv")):
        return client.detect_language(text, list(languages))["results"][0]["language"]

    assert language("Tämä on lause, joka ei ole englantia") == "fi"
    assert language("This is one of the texts") == "en"
    assert language("12345") is None
    assert language("Eg veit ikkje kva ho heiter", ["nb", "nn", "se", "is"]) == "nn"
    assert language("Mun in dieđe gos son orru", ["no", "se", "ko"]) == "se"


def test_languages_notations_and_metadata(serve, tmp_path):
    (tmp_path / "texts.ttl").write_text(BILINGUAL)
    task = hetnet.load(tmp_path / "texts.ttl").task(label="subject")
    http = serve(hetnet.make_model("naive-bayes").fit(task.X, task.y)).http
    assert http.get("/v1/vocabs").json()["vocabs"][0]["languages"] == ["en", "sv"]
    hits = http.post(SUGGEST, data={"text": "tide", "language": "sv"}).json()["results"]
    assert [(hit["label"], hit["notation"]) for hit in hits] == [("Hav", "55.4"), ("Sky", None)]
    form = {"text": "", "metadata_title": "stars", "metadata_unused": "tide", "project": "x"}
    assert http.post(SUGGEST, data=form).json()["results"][0]["label"] == "Sky"
    for wrong in ({"language": "fi"}, {"limit": -1}, {"threshold": 2}, {"threshold": "nan"}):
        assert http.post(SUGGEST, data={"text": "tide"} | wrong).status_code == 400, wrong
    assert "text" in http.post(SUGGEST, data={"limit": 1}).json()["detail"]


def test_learn_needs_permission_and_teaches_the_next_model(serve, task):
    model = hetnet.make_model("naive-bayes").fit(task.X, task.labels)
    documents = [{"text": f"zebra {n}", "subjects": [{"uri": LIB + "retrieval"}]} for n in range(3)]
    with pytest.raises(requests.HTTPError, match="403"):
        client_of(serve(model)).learn("library", documents)

    server = serve(model, allow_learn=True)
    client = client_of(server)
    with pytest.raises(requests.HTTPError, match="400"):
        client.learn("library", [*documents, {"text": "a", "subjects": [{"uri": "urn:x:no"}]}])
    assert len(server.review.log) == 0
    assert client.learn("library", [*documents, {"text": "no subjects"}]).status_code == 204
    assert [entry.text for entry in server.review.log.entries()] == [d["text"] for d in documents]
    assert client.suggest("library", "zebra") == []
    server.review.train_again()
    assert client.suggest("library", "zebra")[0]["uri"] == LIB + "retrieval"
    assert server.http.get("/api/download").status_code == 200


def test_a_deprecated_concept_is_not_suggested(serve, tmp_path):
    path = tmp_path / "a.ttl"
    path.write_text(BILINGUAL + "<urn:x:sea> <http://www.w3.org/2002/07/owl#deprecated> true .")
    task = hetnet.load(path).task("Text", label="subject")
    http = serve(hetnet.AutoClassifier().fit(task.X, task.y)).http
    for answer in (
        http.post(SUGGEST, data={"text": "tide and stars"}),
        http.post("/api/classify", json={"records": [{"text": "tide and stars"}], "top": 2}),
    ):
        assert ("urn:x:sky" in answer.text, "urn:x:sea" in answer.text) == (True, False)
