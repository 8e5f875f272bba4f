"""A graph keeps no other graph alive."""

import gc
import weakref

import pytest

import hetnet
from hetnet.graph import align
from hetnet.graph.entities import same_entities
from hetnet.server.reasons import reasons
from hetnet.server.records import entities_of
from hetnet.server.schemas import Record


@pytest.mark.parametrize("dropped", ["training", "new"])
@pytest.mark.parametrize("venue", ["", "kdd"])
def test_either_of_two_aligned_graphs_can_be_freed(tmp_path, dropped, venue):
    rows = "".join(f"p{n},cod and lava {n},{venue},{'ab'[n % 2]}\n" for n in range(6))
    (old := tmp_path / "old.csv").write_text(f"id,text,venue,label\n{rows}")
    (new := tmp_path / "new.csv").write_text(f"id,text,venue,label\nq,eel traps,{venue},a\n")
    held = {"training": hetnet.load(old).task(label="label").X}
    held["new"] = hetnet.load(new, like=held["training"].graph).entities("row")
    aligned = align(held["new"], held["training"])
    assert aligned.graph is align(held["new"], held["training"]).graph
    assert aligned.graph is align(aligned, held["training"]).graph
    same_entities(held["new"].graph, held["training"].graph)
    same_entities(held["training"].graph, held["new"].graph)
    graph = held.pop(dropped).graph
    references = [weakref.ref(graph), weakref.ref(graph.nodes)]
    del graph, aligned
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_a_request_s_graphs_go_without_a_collection_of_cycles(task):
    model = hetnet.AutoClassifier().fit(task.X, task.labels)
    record = Record(text="Fast models", links={"author": "lib:author28"})
    gc.disable()
    try:
        X, _ = entities_of([record], model.training_)
        assert model.classify(X)[0].evidence and reasons(model, X).explanation
        references = [weakref.ref(own.graph) for own in (X, align(X, model.training_))]
        del X
        assert [reference() for reference in references] == [None, None]
    finally:
        gc.enable()
