"""Each input comes back in its own format, and a screening as RDF."""

import json
import sqlite3
from contextlib import closing
from importlib.resources import files

import pyshacl
import pytest
import rdflib
from one_record import FILES

import hetnet
from hetnet.formats.votes import votes_in
from hetnet.review import Screening

HN = rdflib.Namespace("urn:hetnet:vocab#")
TITLES = ["Cod stocks", "Nets for cod", "Lava flows", "Hot lava", "Cod nets"]


def offers(server):
    found = server.http.get("/api/downloads").json()["formats"]
    return {offer["format"]: offer["title"] for offer in found if offer["kind"] == "records"}


def fetch(server, format, path, reviewer=""):
    answer = server.http.get("/api/download", params={"format": format, "reviewer": reviewer})
    assert answer.status_code == 200, answer.text
    path.write_bytes(answer.content)
    return path


def test_a_mixed_screening_comes_back_in_every_format_and_says_what_each_holds(serve, tmp_path):
    names = (
        "wos.txt",
        "a.txt",
        "dblp.xml",
        "pubmed.xml",
        "openalex.json",
        "schema.json",
        "zotero.rdf",
    )
    paths = [tmp_path / name for name in names]
    for number, path in enumerate(paths):
        data = FILES[path.name].replace(b"Cod", b"Cod %d" % number)
        path.write_bytes(data.replace(b">1<", b">2<"))
    screening = Screening(hetnet.load(*paths))
    for id in screening.ids:
        screening.decide(id, True, "Ann")
    server = serve(screening, files=paths)
    expected = {
        "input.txt": ("wos", "the records of wos.txt", [0]),
        "input.medline.txt": ("medline", "the records with a PMID", [1, 3]),
        "input.xml": ("dblp-xml", "the records of dblp.xml", [2]),
        "input.pubmed-xml.xml": ("pubmed-xml", "the records of pubmed.xml", [3]),
        "input.json": ("openalex", "the records of openalex.json", [4]),
        "input.schema-org.json": ("schema-org", "the records of schema.json", [5]),
        "input.rdf": ("zotero-rdf", "the records of zotero.rdf", [6]),
        "ris": ("ris", "", range(7)),
    }
    assert list(titles := offers(server)) == list(expected)
    for name, (format, holds, numbers) in expected.items():
        graph = hetnet.load(path := fetch(server, name, tmp_path / name, "Ann"))
        assert titles[name].partition(": only ")[2] == holds
        assert graph.report.files[0][1] == format
        assert sorted(graph.entities("paper").names) == [f"Cod {n}" for n in numbers]
        assert path.read_text().count("hetnet-person: include (for screening)") == len(numbers)


def test_a_vocabulary_beside_the_records_takes_none_away(serve, tmp_path):
    (records := tmp_path / "wos.txt").write_bytes(FILES["wos.txt"])
    (terms := tmp_path / "terms.nt").write_text("<urn:a> <urn:broader> <urn:b> .\n")
    server = serve(Screening(hetnet.load(terms, records)), files=[terms, records])
    assert list(offers(server).items())[:2] == [
        ("input.txt", "Web of Science plain text"),
        ("input.nt", "RDF as N-Triples"),
    ]


@pytest.fixture
def turtle(tmp_path):
    lines = (
        f'<urn:p:{n}> dc:title "{title}"; dc:creator "Li, A"; dc:subject "included" .'
        for n, title in enumerate(TITLES)
    )
    path = tmp_path / "search.ttl"
    path.write_text("\n".join(["@prefix dc: <http://purl.org/dc/elements/1.1/> .", *lines]))
    return path


def test_a_screening_as_rdf(serve, turtle, tmp_path):
    screening = Screening(hetnet.load(turtle))
    screening.decide("urn:p:0", True, "Ann")
    screening.decide("urn:p:0", False, "Bo", reason="no trial", note='a "secret"')
    screening.decide("urn:p:1", False, "Bo")
    server = serve(screening, files=[turtle])
    for format in ("ttl", "input.ttl"):
        text = fetch(server, format, tmp_path / "blind.ttl", "Ann").read_text()
        assert '"Ann"' in text and "Bo" not in text and "conflict" not in text

    screening.configure(mode="open")
    votes = rdflib.Graph().parse(fetch(server, "ttl", tmp_path / "votes.ttl"))
    verdicts = {(str(record), str(verdict)) for record, verdict in votes[: HN.decided]}
    assert verdicts == {("urn:p:0", "conflict"), ("urn:p:1", "exclude")}
    node = votes.value(None, HN.reason, rdflib.Literal("no trial"))
    said = [str(votes.value(node, HN[name])) for name in ("entity", "reviewer", "class", "note")]
    assert said == ["urn:p:0", "Bo", "exclude", 'a "secret"']
    shapes = (files("hetnet_ontology") / "shapes.ttl").read_text()
    assert pyshacl.validate(votes, shacl_graph=rdflib.Graph().parse(data=shapes))[0]

    both = rdflib.Graph().parse(whole := fetch(server, "input", tmp_path / "whole.ttl"))
    own = rdflib.Graph().parse(turtle)
    assert set(own) < set(both) and len(both) == len(own) + len(votes)
    screening.save(saved := tmp_path / "saved.ttl")
    assert saved.read_bytes() == whole.read_bytes()

    graph = hetnet.load(whole)
    assert sum(map(len, votes_in(graph).values())) == 3
    later = Screening(graph)
    later.decide("urn:p:0", True, "Cy")
    later.save(saved)
    found = rdflib.Graph().parse(saved)
    assert [str(name) for name in found.objects(None, HN.reviewer)] == ["Cy"]
    assert [str(verdict) for verdict in found.objects(None, HN.decided)] == ["include"]
    assert [json.loads(vote)["reviewer"] for vote in found.objects(None, HN.vote)] == ["Cy"]


def test_the_command_writes_a_screening_as_its_input_or_as_rdf(run, tmp_path):
    (path := tmp_path / "a.json").write_bytes(FILES["openalex.json"])
    screening = Screening(hetnet.load(path), log := tmp_path / "log.sqlite")
    with screening.log:
        screening.decide(screening.ids[0], True, "Ann")
    works, votes = tmp_path / "out.json", tmp_path / "out.ttl"
    result = run("screen", path, "--log", log, "-o", works, "-o", votes)
    assert not result.status, result.err
    mark = {"display_name": "hetnet-person: include (for screening)"}
    assert json.loads(works.read_text()) == json.loads(path.read_text()) | {"keywords": [mark]}
    subjects = rdflib.Graph().parse(votes).subject_objects(HN.decided)
    assert [tuple(map(str, pair)) for pair in subjects] == [("https://openalex.org/W1", "include")]


def test_a_database_comes_back_with_a_table_of_labels(serve, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as database, database:
        database.execute("CREATE TABLE note (id INTEGER PRIMARY KEY, text TEXT, topic TEXT)")
        rows = zip(range(5), TITLES, ["fish", "fish", "rock", "rock", None], strict=True)
        database.executemany("INSERT INTO note VALUES (?, ?, ?)", rows)
    for table in ("hetnet_labels", "hetnet_labels_2"):
        task = hetnet.load(path, label="topic").task(label="topic")
        server = serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels), files=[path])
        before, copy = path.read_bytes(), fetch(server, "input", tmp_path / f"{table}.sqlite")
        with closing(sqlite3.connect(copy)) as database:
            sql = f"SELECT text, label FROM note JOIN {table} USING (id) WHERE origin = 'model'"
            assert database.execute(sql).fetchall() == [("Cod nets", "fish")]
        assert path.read_bytes() == before
        path = copy
