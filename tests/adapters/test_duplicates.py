"""Duplicates with conflicting labels, in every kind of input."""

import pytest

import hetnet

ROWS = [(f"Pack ice in strait {n}", "rock" if n % 2 else "ice") for n in range(10)]
# The first record again, with the other label.
RECORDS = [*enumerate(ROWS), (0, (ROWS[0][0], "rock"))]


def lines(head, layout):
    rows = (layout.format(n=n, title=t, label=c, row=r) for r, (n, (t, c)) in enumerate(RECORDS))
    return head + "".join(rows)


FILES = {
    "export.csv": lines("title,abstract,doi,label\n", "{title},,10.1000/{n},{label}\n"),
    "by-doi.csv": lines("text,doi,label\n", "{title},10.1000/{n},{label}\n"),
    "by-id.csv": lines("id,text,label\n", "p{n},{title},{label}\n"),
    "a.bib": lines(
        "", "@misc{{k{row}, title={{{title}}}, doi={{10.1000/{n}}}, label={{{label}}}}}"
    ),
    "a.ttl": lines(
        "@prefix : <http://example.org/> .\n:p10 <http://www.w3.org/2002/07/owl#sameAs> :p0 .\n",
        ':p{row} a :Text ; :text "{title}" ; :label :{label} .\n',
    ),
}


def load(folder, name, text, **options):
    (folder / name).write_text(text, encoding="utf-8")
    return hetnet.load(folder / name, **options)


@pytest.mark.parametrize("name", FILES)
def test_a_conflict_is_named_and_the_first_label_counts(tmp_path, caplog, name):
    graph = load(tmp_path, name, FILES[name], label="label")
    task = graph.task(label="label")
    assert not task.multilabel
    assert sorted(str(label).rpartition("/")[2] for label in task.y) == ["ice"] * 5 + ["rock"] * 5
    assert "conflicting labels" in caplog.text
    assert name == "a.ttl" or "Merged 1 duplicate record." in caplog.text
    assert graph.task(label="label", multilabel=True).y.sum() == 11


def test_a_table_of_labels_may_name_both_duplicates(tmp_path, caplog):
    graph = load(tmp_path, "a.bib", FILES["a.bib"])
    task = graph.task(labels={"k0": "ice", "k1": "rock", "k10": "rock"})
    assert list(task.y) == ["ice", "rock"] and "k0 (ice or rock)" in caplog.text
    assert graph.task(labels={"k0": ["ice", "rock"], "k1": "rock"}).multilabel


def test_several_labels_that_are_meant_stay(tmp_path):
    row_each = "id,text,label\na,Ice,x\na,Ice,y\nb,Rock,y\nb,Rock,z\nc,Sand,x\n"
    assert load(tmp_path, "a.csv", row_each).task(label="label").multilabel
    listed = FILES["a.bib"].replace("label={ice}", "label={ice; snow}", 1)
    assert load(tmp_path, "a.bib", listed, label="label").task(label="label").y.sum() == 12


def test_plain_rows_with_one_doi_and_other_texts_stay_apart(tmp_path):
    texts = ["Pack ice in straits", "Lichens on old walls", "PACK ICE IN STRAITS."]
    graph = load(tmp_path, "a.csv", "text,doi\n" + "".join(f"{t},10.1000/book\n" for t in texts))
    assert len(graph.types["row"]) == 2
