from pathlib import Path

import numpy as np
import pytest

from hetnet.core.errors import InputError
from hetnet.formats import Reading, ReadOptions, Source, load
from hetnet_adapters.datasets import load_benchmark


@pytest.mark.parametrize(
    ("name", "train", "test", "classes"),
    [
        ("reuters-90", 7770, 3019, 90),
        ("20news", 11314, 7532, 20),
        ("hgb-imdb", 1371, 3202, 5),
        ("aifb", 140, 36, 4),
        ("cora", 140, 2568, 7),
        ("webkb-wisconsin", 159, 106, 5),
    ],
)
def test_standard_splits_hold_no_test_label(shared, name, train, test, classes):
    task = load_benchmark(name, shared / "data")
    assert (len(task.X), len(task.test), len(task.labels.classes)) == (train, test, classes)
    whole = task.graph.whole
    for relation in whole.report.label_relations:
        assert not np.isin(task.test.index, whole.relation(relation).sources).any()


def test_four_area_ids_are_scoped_by_type(write, links):
    files = {
        "paper": "1\tOn graphs\n", "author": "1\tAnn\n \n", "conf": "1\tKDD\n",
        "paper_author": "1\t1\n", "paper_conf": "1\t1\n", "paper_term": "1\t1\n",
        "term": "1\tgraphs\n", "conf_label": "1\t1\tKDD\t\n",
    }  # fmt: skip
    folder = [write(f"dblp/{name}.txt", text) for name, text in files.items()][-1].parent
    graph = load(folder)
    assert graph.naming.name(graph.relation("author").targets[0]) == "Ann"
    assert graph.entities("author").ids == ["1"]
    assert graph.entities("label").names == ["Data Mining"]
    write("dblp/paper_author.txt", "1\t1\n1\t9\n")
    with pytest.raises(InputError, match=r"paper_author.txt, line 2"):
        load(folder)


def test_hgb_drops_reverse_links_and_never_reads_test_labels(write, links):
    write("set/node.dat", "0\ta\t0\t0.0,-1.5\r1\tb\t0\t2,0\r2\tc\t1\n")
    write("set/link.dat", "0\t2\t0\t1.0\r\n2\t0\t1\t1.0\r\n")
    write("set/label.dat.test", "1\tb\t0\t1\n")
    graph = load(write("set/label.dat", "0\ta\t0\t0,1\n").parent)
    assert list(graph.relations) == ["type1", "label"]
    assert links(graph, "label") == [("0", "0"), ("0", "1")]
    assert graph.features["type0"].matrix.toarray().tolist() == [[0, -1.5], [2, 0]]


def test_linqs_links_run_from_citing_to_cited(write, links):
    graph = load(write("s.cites", "a b\na z\n"), write("s.content", "a\t0\t1\tx\nb\t1\t0\ty\n"))
    assert links(graph, "cites") == [("b", "a")]
    assert "lines 2" in graph.report.warnings[0]


def test_folder_of_texts(write, links):
    write("docs/sport/1.txt", "A late goal")
    write("docs/food/1.txt", "Crème brûlée à la café".encode("cp1252"))
    write("docs/food/photo.jpg", b"\xff\xd8")
    graph = load(write("docs/new.txt", "Which is this?").parent)
    assert links(graph, "label") == [("food/1.txt", "food"), ("sport/1.txt", "sport")]
    assert graph.task().unlabelled.ids == ["new.txt"]
    assert "photo.jpg" in graph.report.warnings[0]


def test_the_manual_s_new_format_works(write):
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    scope = {}
    exec(page.partition("## Adding a format")[2].split("```")[1].removeprefix("python"), scope)
    reading = Reading(ReadOptions(skip_bad=True))
    scope["FORMAT"].read(Source.at(write("a.titles", "p1: On graphs\nno colon\n")), reading)
    graph = reading.finish()
    assert (graph.entities("paper").names, len(graph.report.warnings)) == (["On graphs"], 1)
