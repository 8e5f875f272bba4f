"""What counts as a class: flags, spellings of literals, and numbers."""

import numpy as np
import pytest

import hetnet
from hetnet.classify.hierarchical import parents_in
from hetnet.core.errors import InputError
from hetnet.decide.cost import cost_array
from hetnet.formats import read_label_rows
from hetnet.graph import Class, Classes, GraphBuilder, Labels
from hetnet.graph.label_values import stated_labels

RANDOM = np.random.default_rng(0)


def graph_with(**columns):
    builder = GraphBuilder()
    for name, values in columns.items():
        for number, value in enumerate(values):
            entity = builder.entity(f"r{number}", "row")
            builder.text(entity, "text", f"text {number}")
            if value is not None:
                builder.attribute(entity, name, value)
    return builder.build()


def test_a_column_of_flags_for_each_class(tmp_path, run):
    rows = "a,cod nets,1,0\nb,cod boats,1,0\nc,hot lava,0,1\nd,lava rock,0,1\ne,lava,,\n"
    (path := tmp_path / "a.csv").write_text(f"id,text,fish,rock\n{rows}")
    task = hetnet.load(path, label=["fish", "rock"]).task(label=["fish", "rock"])
    assert task.y.tolist() == ["fish", "fish", "rock", "rock"]
    assert (list(task.graph.fields), list(task.graph.relations)) == (["text"], [])
    assert "e,lava,rock," in run("classify", path, "--label", "fish", "--label", "rock").out


def test_flags_of_which_several_or_none_are_set():
    task = graph_with(a=[True, True, False], b=["x", None, None]).task(label=["a", "b"])
    assert task.labels.sets() == [["a", "b"], ["a"], []]
    graph = graph_with(a=[1, 0, 0], b=[0, 1, 0])
    with pytest.raises(InputError, match=r"--single-label.*--multi-label"):
        graph.task(label=["a", "b"])
    assert graph.task(label=["a", "b"], multilabel=False).unlabelled.ids == ["r2"]
    assert graph.task(label=["a", "b"], multilabel=True).labels.sets() == [["a"], ["b"], []]


def test_several_columns_of_classes():
    task = graph_with(first=["Fish", "Fish"], second=["nets", "fish"]).task(
        label=["first", "second"]
    )
    assert task.labels.sets() == [["Fish", "nets"], ["Fish"]]


def test_literals_are_read_as_cells_are():
    graph = graph_with(label=["Fish", "fish ", "Fish", "rock", "NA"])
    assert graph.task().y.tolist() == ["Fish", "Fish", "Fish", "rock"]
    assert len(graph.task(exact_labels=True).classes) == 4
    scale = graph_with(label=[-1, 0, 1])
    with pytest.raises(InputError, match="--missing label=-1"):
        scale.task()
    assert scale.task(missing=["-1"]).unlabelled.ids == ["r0"]


def test_a_class_is_found_however_it_is_spelt():
    classes = Classes((Class("1"), Class("Fish & nets"), Class("CO"), Class("Co")))
    texts = ("1.0", "fish &amp;  nets", "Co", "co")
    assert [getattr(classes.find(t), "id", None) for t in texts] == ["1", "Fish & nets", "Co", None]


@pytest.mark.parametrize(
    "y",
    [
        RANDOM.normal(size=12),
        RANDOM.normal(6, 1, 2000).round(1),
        RANDOM.integers(1000, 10**6, 200),
        np.arange(50),
    ],
)
def test_measurements_are_refused(y):
    with pytest.raises(InputError, match=r"measurements.*astype\(str\)"):
        hetnet.ContentClassifier().fit(["a text"] * len(y), y)
    graph = graph_with(size=y.tolist())
    with pytest.raises(InputError, match=r"measurements.*--exact-labels"):
        graph.task(label="size")
    task = graph.task(label="size", exact_labels=True)
    assert len(Labels.of(task.y).classes) == len(set(y))


@pytest.mark.parametrize(
    "y",
    [
        [530.12, 551.2, 530.1] * 2,
        np.repeat(np.arange(1, 11) / 2, 3),
        RANDOM.integers(0, 500, 700),
        np.repeat(RANDOM.integers(10000, 99999, 60) / 100, 4),
    ],
)
def test_numbered_classes_are_learned(y):
    assert len(Labels.of(y).classes) == len(set(y))
    assert len(graph_with(code=list(map(float, y))).task(label="code").classes) == len(set(y))


def test_costs_name_classes_in_any_spelling(tmp_path):
    (costs := tmp_path / "costs.csv").write_text("predicted,true,cost\n0.0,1.0,5\n")
    assert cost_array(costs, Labels.of([0, 1])).tolist() == [[0, 5], [1, 0]]


def test_the_name_of_a_column_tells_codes_from_counts():
    values = np.repeat(RANDOM.integers(1, 900, 150), 4).tolist()
    graph = graph_with(minutes=values, category_id=values)
    assert len(graph.task(label="category_id").classes) == len(set(values))
    with pytest.raises(InputError, match="measurements"):
        graph.task(label="minutes")


def test_a_typed_literal_keeps_its_spelling(tmp_path):
    rows = "".join(f"<urn:x:{n}> <urn:x:toxic> {v} .\n" for n, v in enumerate(["1.0", "0.0"] * 2))
    (path := tmp_path / "a.ttl").write_text(rows)
    task = hetnet.load(path).task(label="toxic", test={"urn:x:2": 1})
    assert (task.classes.ids, task.test_labels.sets()) == (["0.0", "1.0"], [["1.0"]])


def test_a_table_of_parents_as_r_saves_it(tmp_path):
    (tree := tmp_path / "tree.csv").write_text("class,parent\nCOD,Fish\neel,fish\nFish,NA\n")
    X, labels = hetnet.Entities.from_texts(["a", "b"]), Labels.of(["cod", "eel"])
    assert parents_in(tree, X, labels)[0] == {"cod": ["Fish"], "eel": ["Fish"]}


def test_flags_and_classes_do_not_mix():
    with pytest.raises(InputError, match="'a' holds flags, but 'b' holds 0, 1, maybe"):
        graph_with(a=[1, 0, 0], b=["0", "1", "maybe"]).task(label=["a", "b"])


def test_folders_that_differ_in_case_are_one_class(tmp_path):
    for name in ("train/Spam/1", "train/Spam/2", "train/ham/3", "test/spam/4"):
        (path := tmp_path / f"{name}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"the text {name[-1]}")
    assert hetnet.load(tmp_path).task().labels.sizes.tolist() == [3, 1]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("CO Co", 2),
        ("CO Co Fe", 3),
        ("CO Co CH4", 3),
        ("CA Ca NY", 2),
        ("SI Si No", 2),
        ("NO No Yes", 2),
    ],
)
def test_case_counts_among_chemical_symbols(labels, classes):
    assert len(graph_with(label=labels.split() * 2).task().classes) == classes


def test_whole_numbers_that_measure():
    ages, heights = RANDOM.integers(18, 80, 900), RANDOM.integers(150, 200, 900)
    with pytest.raises(InputError, match="measurements"):
        Labels.of(ages)
    graph = graph_with(alter=ages.tolist(), age=(ages - 18).tolist(), height_cm=heights.tolist())
    for name in ("alter", "age", "height_cm"):
        with pytest.raises(InputError, match="measurements"):
            graph.task(label=name)
    graph = graph_with(code=ages.tolist(), page=(ages - 18).tolist(), year=(ages + 1940).tolist())
    for name in ("code", "page", "year"):
        assert len(graph.task(label=name).classes) == 62


def test_a_row_of_zeros_in_a_table_of_flags(tmp_path):
    (path := tmp_path / "flags.csv").write_text(
        "id,a,b,c\nr0,1,0,0\nr1,0,1,1\nr2,0,0,0\nr3,,,\nr4,1,0,0\n"
    )
    graph, rows = graph_with(size=range(5)), read_label_rows(path)
    task = graph.task(labels=rows)
    assert (task.labels.sets(), task.unlabelled.ids) == ([["a"], ["b", "c"], [], ["a"]], ["r3"])
    assert graph.task(labels=rows, multilabel=False).unlabelled.ids == ["r2", "r3"]
    assert graph.task(labels=rows, test=[rows[0], rows[3]]).test_labels.sets() == [["a"], []]


def test_a_task_remembers_all_its_label_relations():
    hiding = graph_with(a=[1, 0], b=[0, 1]).task(label=["a", "b"]).X.hiding
    stated = stated_labels(new := graph_with(a=[None, 1, 0], b=[1, 1, 0]), hiding)
    found = {new.nodes.ids[e]: [member.id for member in stated[e]] for e in stated}
    assert found == {"r0": ["b"], "r1": ["a", "b"], "r2": []}


@pytest.mark.parametrize("header", ["id,text,label", "id,text,genre", "doi,title,label"])
@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["TL;DR", "news", "essay"], ["TL;DR", "essay", "news"]),
        (["news;sport", "news", "essay"], ["essay", "news", "sport"]),
        (["news; sport", "essay", "essay"], ["essay", "news", "sport"]),
        (["news;sport", "art;film", "essay"], ["art", "essay", "film", "news", "sport"]),
    ],
)
def test_a_lone_semicolon_inside_a_word_makes_no_list(tmp_path, header, labels, classes):
    rows = (f'10.1000/{n},Some words on {n},"{label}"\n' for n, label in enumerate(labels * 4))
    (path := tmp_path / "a.csv").write_text(f"{header}\n{''.join(rows)}")
    task = hetnet.load(path).task(label=header.rpartition(",")[2])
    assert sorted(member.name for member in task.classes) == classes
    assert task.multilabel == ("TL;DR" not in labels)
