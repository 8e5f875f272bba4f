"""Models cross between memory and DuckDB."""

import csv

import numpy as np
import pyarrow.parquet as pq
import pytest

import hetnet
from hetnet import InputError
from hetnet.graph.names import RDF_TYPE


@pytest.fixture(scope="module")
def trained(planted, tmp_path_factory):
    """A model file from a sample of half the graph, and its labels as the engine wrote them."""
    folder = tmp_path_factory.mktemp("trained")
    with hetnet.LargeGraph(planted / "all.nt", sample=4000) as graph:
        model = graph.train(hetnet.AutoClassifier(max_depth=2), label="subject")
        hetnet.save_model(model, folder / "model.hetnet")
        predictions = graph.classify(model)
        for name in ("labels.csv", "labels.parquet"):
            predictions.save(folder / name)
        return folder, list(predictions)


def test_a_model_from_a_sample_gives_the_same_scores_in_memory(planted, trained, same_scores):
    folder, parts = trained
    model = hetnet.load_model(folder / "model.hetnet")
    assert len(parts) > 1
    assert len(model.training_.graph.whole.statements) < 4000
    X = hetnet.entities_for(model, hetnet.load(planted / "all.nt"))
    same_scores(parts, model.classify(X))


def test_the_labels_are_written_as_in_memory(trained):
    folder, parts = trained
    with (folder / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    table = pq.read_table(folder / "labels.parquet")
    assert table.to_pylist() == [row for part in parts for row in part.rows()]
    assert [row["entity"] for row in rows] == table["entity"].to_pylist()
    right = [int(row["entity"].rpartition("paper")[2]) % 4 == int(row["label"][-1]) for row in rows]
    assert sum(right) > 0.8 * len(rows)


def test_a_model_from_a_sample_names_no_file_to_open_and_asks_for_the_data(planted, trained):
    model = hetnet.load_model(trained[0] / "model.hetnet")
    entity = trained[1][-1].X.ids[-1]
    with pytest.raises(InputError, match="Name the data again"):
        model.explain(entity)
    with hetnet.LargeGraph(planted / "all.nt", sample=4000) as graph:
        explanation = graph.explain(model, entity)
        with pytest.raises(InputError, match="there is no entity 'paper0x'"):
            graph.explain(model, "paper0x")
    assert explanation.score == pytest.approx(trained[1][-1].scores[[-1]].max(), abs=1e-4)


def test_a_model_from_memory_labels_more_files_on_the_engine(planted, tmp_path, same_scores):
    lines = (planted / "all.nt").read_text().splitlines(keepends=True)
    (tmp_path / "old.nt").write_text("".join(lines[: len(lines) // 2]))
    (tmp_path / "new.nt").write_text("".join(lines[len(lines) // 2 :]))
    task = hetnet.load(tmp_path / "old.nt").task(label="subject")
    model = hetnet.AutoClassifier(max_depth=2).fit(task.X, task.labels)
    held = model.classify(hetnet.entities_for(model, hetnet.load(tmp_path / "new.nt")))
    with hetnet.LargeGraph(tmp_path / "new.nt", sample=2000) as graph:
        same_scores(graph.classify(model), held)


def test_labels_are_propagated_in_the_whole_graph_where_little_else_helps(tmp_path, same_scores):
    rng, size = np.random.default_rng(0), 1500
    ends = (np.arange(size)[:, None] + rng.integers(1, 12, (size, 2))) % size
    lines = [f"<x:n{n}> <x:near> <x:n{end}> ." for n, own in enumerate(ends) for end in own]
    lines += [f"<x:n{n}> <{RDF_TYPE}> <x:Node> ." for n in range(size)]
    lines += [f"<x:n{n}> <x:side> <x:c{n // 250 % 3}> ." for n in range(0, size, 15)]
    (path := tmp_path / "ring.nt").write_text("\n".join(lines))
    with hetnet.LargeGraph(path, sample=5000) as graph:
        model = graph.train(hetnet.AutoClassifier(max_depth=1), label="side")
        parts = list(graph.classify(model))
        assert not graph.is_held
    assert model.summary()[0].source == "the labels of entities near and far"
    same_scores(parts, model.classify(hetnet.entities_for(model, hetnet.load(path))))
    rows = [row for part in parts for row in part.rows()]
    assert np.mean([int(r["entity"][3:]) // 250 % 3 == int(r["label"][-1]) for r in rows]) > 0.9
