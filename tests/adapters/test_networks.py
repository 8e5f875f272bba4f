import networkx as nx
import numpy as np
import pytest

from hetnet.formats import load, save, to_networkx, to_pyg


@pytest.fixture
def network():
    network = nx.MultiDiGraph()
    network.add_node(
        "p", type="paper", title="On graphs", year=2020, label="ml", x=np.array([0.5, 1])
    )
    network.add_node("q", type="paper", title="On joins", year=2021, x=np.array([0.0, 2]))
    network.add_node(7, type="author", name="Ann")
    network.add_edge("p", 7, relation="author", weight=0.1)
    network.add_edge("p", "q", key="cites")
    return network


def test_networkx_goes_in_and_out(network):
    out = to_networkx(load(network))
    assert out.nodes["q"].pop("x").tolist() == [0, 2]
    assert out.nodes["q"] == {"type": "paper", "title": "On joins", "year": 2021}
    assert out.edges["p", "7", 0] == {"relation": "author", "weight": 0.1}
    assert out.edges["p", "q", 0]["relation"] == "cites"


def test_graphml_goes_out_and_in(network, tmp_path, links):
    save(load(network), path := tmp_path / "a.graphml")
    assert nx.read_graphml(path).nodes["p"]["year"] == 2020
    graph = load(path)
    assert (links(graph, "author"), graph.task("paper", "label").unlabelled.ids) == (
        [("p", "7")],
        ["q"],
    )


def test_karate_club_is_a_task():
    assert len(load(nx.karate_club_graph()).task(label="club").X) == 34


@pytest.mark.parametrize(
    ("name", "nodes", "relation", "count"),
    [
        ("tinkerpop-grateful-dead.xml", 808, "followedBy", 7047),
        ("gephi-quakers.graphml", 96, "link", 162),
        ("defaults-example.graphml", 6, "gender", 6),
    ],
)
def test_real_graphml(shared, name, nodes, relation, count):
    graph = load(shared / "formats/graphml" / name)
    assert (graph.report.records, len(graph.relation(relation))) == (nodes, count)


def test_pyg_goes_in_and_out_without_test_labels():
    pyg = pytest.importorskip("torch_geometric", reason="the extra pyg is not installed")
    import torch

    data = pyg.data.HeteroData()
    data["paper"].x, data["paper"].y = torch.eye(3), torch.tensor([0, 1, 1])
    data["paper"].train_mask = torch.tensor([True, True, False])
    data["author"].num_nodes = 2
    data["author", "writes", "paper"].edge_index = index = torch.tensor([[0, 1, 1], [0, 1, 2]])
    graph = load(pyg.transforms.ToUndirected()(data))
    assert (list(graph.relations), graph.task().unlabelled.ids) == (["label", "writes"], ["2"])
    out = to_pyg(graph)
    assert out.validate() and out["paper"].y.tolist() == [0, 1, -1]
    assert out["paper"].x.equal(torch.eye(3)) and out["writes"].edge_index.equal(index)
    assert load(out).task().y.tolist() == ["0", "1"]


def test_graphml_from_neo4j(write, links):
    text = """<graphml><key id="tags" attr.name="tags" attr.list="string"/>
    <key id="type" for="edge" attr.name="type"/><key id="labels" attr.name="labels"/><graph>
    <node id="n0" labels=":Paper:Review"><data key="tags">["cod, salted", "eel"]</data></node>
    <node id="n1"><data key="labels">:Paper</data><data key="tags">["eel"]</data></node>
    <node id="n2" labels=":Author"><data key="labels">:Author</data></node>
    <edge source="n2" target="n0" label="WROTE"><data key="label">WROTE</data>
    <data key="type">first</data></edge></graph></graphml>"""
    graph = load(write("a.graphml", text))
    types = {name: graph.entities(name).ids for name in ("Paper", "Review", "Author")}
    assert types == {"Paper": ["n0", "n1"], "Review": ["n0"], "Author": ["n2"]}
    assert links(graph, "WROTE") == [("n2", "n0")]
    assert links(graph, "tags") == [("n0", "cod, salted"), ("n0", "eel"), ("n1", "eel")]
