import pytest

import hetnet
from hetnet.models import make_model
from hetnet.results import query

WORDS = {"fish": "cod trout salmon", "rock": "basalt granite slate"}


@pytest.fixture
def model(tmp_path):
    """Eight of twelve papers have a label, from a table."""
    names = list(WORDS) * 6
    entries = (
        f"@article{{Key{n}, title={{{WORDS[c]} {n}}}, year={2000 + n}}}"
        for n, c in enumerate(names)
    )
    (path := tmp_path / "papers.bib").write_text("\n".join(entries))
    task = hetnet.load(path).task("paper", labels={f"Key{n}": c for n, c in enumerate(names[:8])})
    return make_model("naive-bayes").fit(task.X, task.labels)


def ask(server, pattern):
    return server.http.get("/sparql", params={"query": f"ASK {{ {pattern} }}"}).json()["boolean"]


def test_browse_and_sparql_have_given_labels_until_they_are_overruled(server):
    def origins(label):
        rows = server.http.get("/api/members", params={"label": label}).json()["rows"]
        return sorted(row["origin"] for row in rows)

    assert origins("fish") == ["given"] * 4 + ["model"] * 2
    assert [c["assigned"] for c in server.http.get("/api/classes").json()] == [6, 6]
    assert ask(server, "id:Key0 hn:given ?class")
    server.review.correct("Key0", ["rock"], "a")
    assert origins("rock") == ["given"] * 4 + ["model"] * 2 + ["person"]
    assert ask(server, "id:Key0 hn:decided ?class") and not ask(server, "id:Key0 hn:given ?class")
    server.review.undo("a")
    assert ask(server, "id:Key0 hn:given ?class")


def test_a_decision_hides_a_weak_prediction(serve):
    X = hetnet.Entities.from_texts(["alpha beta", "alpha gamma", "alpha delta", "omega"] * 2)
    server = serve(make_model("naive-bayes").fit(X, list("abcdabcd")), ["alpha"])
    assert ask(server, "?entity hn:weaklyPredicted ?class")
    server.review.correct(server.review.next("a").iri, ["b"], "a")
    assert not ask(server, "?entity hn:weaklyPredicted ?class")


@pytest.mark.parametrize("name", ["id:Key1", "<urn:hetnet:id:Key1>", "k:Key1"])
def test_a_query_may_name_a_paper_by_its_key(model, name):
    graph, prefix = model.training_.graph.whole, "PREFIX k: <urn:hetnet:id:>"
    assert query(graph, f"{prefix} ASK {{ {name} ?p ?o }}").askAnswer
    assert [str(row[0]) for row in query(graph, f'SELECT ("{name}" AS ?text) {{}}')] == [name]
