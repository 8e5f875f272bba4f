"""Triples with no header, and the tables of three columns that are none."""

import random

import pytest

import hetnet
from hetnet import InputError

PEOPLE = [f"{a}{b}" for a in ("an", "bo", "cy", "di", "ed") for b in ("na", "ris", "lo", "mund")]


def facts(count=60, names=PEOPLE, seed=0):
    draw, relations = random.Random(seed), ["knows", "likes", "mentor_of"]
    rows = ((draw.choice(names), draw.choice(relations), draw.choice(names)) for _ in range(count))
    return list(dict.fromkeys(rows))


def saved(path, rows, order=(0, 1, 2), separator="\t", top=""):
    path.parent.mkdir(exist_ok=True)
    lines = (separator.join(row[i] for i in order) + "\n" for row in rows)
    path.write_text(top + "".join(lines), encoding="utf-8")
    return path


def links(graph):
    ids = graph.nodes.ids
    return {
        (ids[source], name, ids[target])
        for name, relation in graph.relations.items()
        for source, target in zip(relation.sources, relation.targets, strict=True)
    }


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1, 0, 2)])
@pytest.mark.parametrize(
    ("name", "separator"), [("train.txt", "\t"), ("a.tsv", "\t"), ("a.csv", ","), ("a.txt", " ")]
)
def test_every_triple_is_read_in_any_order(tmp_path, order, name, separator):
    assert links(hetnet.load(saved(tmp_path / name, facts(), order, separator))) == set(facts())


def test_ids_stay_as_they_are(tmp_path):
    rows = facts(names=[f"{n:08}" for n in range(1740, 1760)])
    assert links(hetnet.load(saved(tmp_path / "a.txt", rows))) == set(rows)
    rows = facts(names=[*PEOPLE[:5], "NA", "null", 'Frank_"Doc"_Lee', '"Weird_Al"_Y'])
    assert links(hetnet.load(saved(tmp_path / "b.txt", rows))) == set(rows)


def test_a_first_row_whose_values_never_recur_is_kept(tmp_path):
    rows = [("Q900", "P77", "Q901")]
    rows += [(h, f"P{len(r)}", t) for h, r, t in facts(names=[f"Q{n}" for n in range(20)])]
    assert links(hetnet.load(saved(tmp_path / "a.tsv", rows))) == set(rows)
    rows = [("anna", "envies", "boris"), *facts()]
    assert links(hetnet.load(saved(tmp_path / "b.csv", rows, separator=","))) == set(rows)


def test_a_table_with_a_header_stays_a_table(tmp_path):
    rows = [(name, "ab"[i % 2], PEOPLE[i // 3]) for i, name in enumerate(PEOPLE)]
    for name, separator in (("staff.csv", ","), ("train.tsv", "\t")):
        path = saved(tmp_path / name, [("person", "unit", "boss"), *rows], separator=separator)
        graph = hetnet.load(path)
        assert [column.name for column in graph.report.columns] == ["person", "unit", "boss"]
    path = saved(tmp_path / "train.txt", [("head", "relation", "tail"), *facts()])
    assert links(hetnet.load(path)) == set(facts())


@pytest.mark.parametrize(
    "rows",
    [
        [(str(i), ("red", "blue")[i % 2], str(i * 7 % 30)) for i in range(30)],
        [(str(i % 9), str(i % 7), str(i % 5 + 1)) for i in range(60)],
        [(name, "lives_in", ("Oslo", "Rome")[i % 2]) for i, name in enumerate(PEOPLE)],
        [("zed", "envies", "yan"), *facts()],
    ],
    ids=["id, colour, age", "ratings", "no shared ends", "header or not"],
)
def test_a_doubtful_file_gets_a_message_that_names_the_flag(tmp_path, rows):
    path = saved(tmp_path / "a.txt", rows)
    with pytest.raises(InputError, match="--from triples"):
        hetnet.load(path)
    assert sum(map(len, hetnet.load(path, format="triples").relations.values())) == len(rows)


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_first_row_that_may_be_a_triple_is_never_lost(tmp_path, name, separator):
    rows = [("zed", "envies", "yan"), *facts()]
    path = saved(tmp_path / name, rows, separator=separator)
    with pytest.raises(InputError, match="--from triples"):
        hetnet.load(path)
    assert links(hetnet.load(path, format="triples")) == set(rows)
    for header in (("Who", "Does", "Whom"), ("user_id", "does", "whom")):
        graph = hetnet.load(saved(tmp_path / name, [header, *facts()], separator=separator))
        assert [column.name for column in graph.report.columns] == list(header)


def test_a_small_file_follows_the_others_and_the_model(tmp_path):
    few = [("zed", "knows", "Oslo"), ("yan", "likes", "Rome"), ("xi", "mentor_of", "Bern")]
    test = saved(tmp_path / "test.txt", few, (0, 2, 1))
    train = saved(tmp_path / "train.txt", facts(), (0, 2, 1))
    assert links(hetnet.load(test, train)) == {*few, *facts()}
    assert links(hetnet.load(test, like=hetnet.load(train))) == set(few)


def test_a_benchmarks_folder_is_its_splits_without_the_false_triples(tmp_path, caplog):
    folder = tmp_path / "kg"
    saved(folder / "train.txt", facts())
    saved(folder / "valid.txt", [("zed", "envies", "yan")])
    saved(folder / "test_negatives.txt", facts(seed=1))
    (folder / "entity2id.txt").write_text("anna\t0\nanris\t1\n")
    assert links(hetnet.load(folder)) == {("zed", "envies", "yan"), *facts()}
    assert "passed over entity2id.txt, test_negatives.txt" in caplog.text


def test_openke_numbers_get_their_names_and_a_cut_file_is_refused(tmp_path):
    relations = ["knows", "likes", "mentor_of"]
    for name, items in (("entity2id.txt", PEOPLE), ("relation2id.txt", relations)):
        rows = [(item, str(number)) for number, item in enumerate(items)]
        saved(tmp_path / name, rows, (0, 1), top=f"{len(items)}\n")
    rows = [
        [str(PEOPLE.index(h)), str(PEOPLE.index(t)), str(relations.index(r))] for h, r, t in facts()
    ]
    saved(tmp_path / "train2id.txt", rows, separator=" ", top=f"{len(rows)}\n")
    assert links(hetnet.load(tmp_path)) == set(facts())
    saved(tmp_path / "train2id.txt", rows[:-2], separator=" ", top=f"{len(rows)}\n")
    with pytest.raises(InputError, match=f"announces {len(rows)} triples"):
        hetnet.load(tmp_path)


def test_a_bad_line_is_placed(tmp_path):
    path = saved(tmp_path / "a.txt", facts())
    path.write_text(path.read_text() + "anna\tknows\n")
    with pytest.raises(InputError, match=f"line {len(facts()) + 1}: this is not a head"):
        hetnet.load(path)
    assert links(hetnet.load(path, skip_bad=True)) == set(facts())


def test_a_relation_is_the_label(run, tmp_path):
    cities = {name: ("oslo", "rome")[i % 2] for i, name in enumerate(PEOPLE)}
    rows = [(name, "born_in", city) for name, city in cities.items()]
    rows += [(a, "knows", b) for a, b in zip(PEOPLE, PEOPLE[2:], strict=False)]
    rows += [(name, "speaks", f"{city}_tongue") for name, city in cities.items()]
    (tmp_path / "wanted.csv").write_text("entity\nanna\nanris\n")
    path = saved(tmp_path / "train.txt", rows[2:])
    done = run("classify", path, "--label", "born_in", "--entities", tmp_path / "wanted.csv")
    assert [line.split(",")[:3:2] for line in done.out.split()[1:]] == [
        ["anna", "oslo"],
        ["anris", "rome"],
    ]
