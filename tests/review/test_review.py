from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pyshacl
import pytest
import rdflib

import hetnet
from hetnet.core.errors import InputError
from hetnet.graph import Labels
from hetnet.models import entities_for, load_for, make_model
from hetnet.review import DecisionLog, Entry, Review
from hetnet.review.doubts import doubtful_rows
from hetnet.review.training import with_decisions


def other_class(review, item):
    return next(c for c in review.classes if c not in item.labels)


def test_the_least_certain_come_first_and_reviewers_get_different_ones(review):
    expected = np.sort(review.predictions.certainty)
    first, second = review.next("a"), review.next("b")
    assert [first.certainty, second.certainty] == expected[:2].tolist()
    assert review.next("a").entity == first.entity != second.entity
    review.skip(first.entity, "a")
    assert review.next("a").certainty == expected[2]
    assert review.next("c").entity == first.entity


def test_undo_brings_the_entity_back(review):
    item = review.next("a")
    review.accept(item.entity, "a")
    assert review.next("a").entity != item.entity
    assert review.undo("a").entity == review.next("a").entity == item.entity
    assert review.progress().accepted == 0


def test_threads_decide_everything_once(model):
    review = Review(model)

    def work(name):
        while item := review.next(name):
            review.accept(item.entity, name)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    progress = review.progress()
    assert len(review.log) == progress.accepted == progress.total == 87
    assert progress.expected.low == progress.expected.micro_f1 == 1


@pytest.mark.parametrize(
    ("entity", "labels", "message"),
    [
        ("nobody", ["Databases"], "no entity"),
        (None, ["Databses"], "Did you mean Databases"),
        (None, ["Databases", "Machine learning"], "single-label"),
    ],
)
def test_bad_decisions_are_refused(review, entity, labels, message):
    with pytest.raises(InputError, match=message):
        review.correct(entity or review.next("a").entity, labels, "a")
    assert len(review.log) == 0


def test_results_tell_decisions_from_predictions(review):
    corrected, emptied, invented, untouched = review.pending(4)
    label, trained = other_class(review, corrected), review.model.training_.ids[0]
    review.correct(corrected.entity, [label.name], "a")
    review.correct(emptied.entity, [], "b")
    review.correct(invented.entity, ["Robotics"], "b", new_classes=True)
    review.accept(trained, "b")
    results = review.results()
    rows = {row["entity"]: (row["label"], row["origin"], row["reviewer"]) for row in results.rows()}
    assert rows[corrected.entity] == (label.id, "person", "a")
    assert rows[emptied.entity] == ("", "person", "b")
    assert rows[invented.entity] == ("Robotics", "person", "b")
    assert rows[trained] == (review.model.labels_.sets()[0][0], "person", "b")
    assert rows[untouched.entity] == (untouched.labels[0].id, "model", "")

    said = results.query(f"SELECT ?p ?c {{ <{corrected.iri}> ?p ?c FILTER(?c = <{label.iri}>) }}")
    assert [str(row.p) for row in said] == ["urn:hetnet:vocab#decided"]
    shapes = rdflib.Graph().parse(data=(files("hetnet_ontology") / "shapes.ttl").read_text())
    conforms, _, text = pyshacl.validate(results.to_rdflib(), shacl_graph=shapes)
    assert conforms, text


def test_training_again_learns_decisions_and_texts(review):
    item, dropped = review.next("a"), review.model.training_.ids[0]
    label, before = other_class(review, item), len(review.model.training_)
    review.correct(item.entity, [label.id], "a")
    review.correct(dropped, [], "a")
    review.learn([("quokka quokka", ["Databases"])], "api")
    review.train_again()
    model = review.train_again()
    taught = dict(zip(model.training_.ids, model.labels_.sets(), strict=True))
    assert taught[item.entity] == [label.id] and taught[dropped] == ["(none)"]
    assert len(taught) == before + 2
    assert model.predict(["quokka"])[0].endswith("databases")
    assert review.progress().corrected == 1
    assert review.next("a").entity != item.entity
    review.undo("a"), review.undo("a")
    relearned = review.train_again().training_.ids
    assert dropped in relearned and item.entity not in relearned


def test_a_second_log_adds_to_what_the_first_one_taught(model):
    taught = {}
    for _ in range(2):
        review = Review(model)
        item = review.next("a")
        taught[item.entity] = list(review.correct(item.entity, ["Databases"], "a").labels)
        model = review.train_again()
    assert len(taught) == 2
    assert [model.labels_.sets()[model.training_.row_of(e)] for e in taught] == [*taught.values()]


def test_entities_of_another_file_are_reviewed_and_learned(model, tmp_path):
    (path := tmp_path / "new.ttl").write_text(
        "<urn:x:1> a <{}> ; <http://purl.org/dc/terms/title> 'wombat burrows' .".format(
            *model.training_.hiding.targets
        )
    )
    review = Review(model, X=entities_for(model, load_for(model, path)))
    review.correct(review.next("a").entity, ["Computer graphics"], "a")
    assert review.train_again().predict(["wombat"])[0].endswith("graphics")
    assert review.results()["urn:x:1"].decision.reviewer == "a"


def test_decisions_on_test_entities_never_train(library, task):
    tested, other = task.X.ids[0], task.unlabelled.ids[0]
    split = library.task("paper", label="subject", test={tested: task.y[0]})
    with DecisionLog() as log:
        log.extend(Entry("correct", "a", e, e, labels=(task.y[0],)) for e in (tested, other))
        found = with_decisions(split, log)
    assert set(found.X.ids) == {*split.X.ids, other}
    assert tested not in found.X.ids and other not in found.unlabelled.ids


def test_a_spoilt_label_is_the_most_doubtful():
    words = {"cat": "purr whiskers mouse", "dog": "bark bone leash", "owl": "hoot night wing"}
    y = [*words] * 20
    texts = [f"{words[label]} w{n}" for n, label in enumerate(y)]
    y[7] = "owl"
    model = make_model("naive-bayes").fit([*texts, "swim fin"], Labels.of([*y, "eel"]))
    assert doubtful_rows(model)[0] == 7
    item = Review(model).next("a", "doubtful")
    assert (item.entity, item.labels[0].id, item.suggestions[0].label.id) == ("7", "owl", "dog")


def test_reasons_name_the_telling_words():
    model = make_model("svm").fit(["cats purr", "dogs bark"], ["cat", "dog"])
    review = Review(model, X=["barking at zebras", "zebras"])
    assert review.reasons(review.item("0"))[0] == "terms for dog: bark"
    assert "nothing is known" in review.reasons(review.item("1"))[0]


def test_labels_that_are_numbers_stay_numbers():
    X = hetnet.graph.Entities.from_texts(["cat", "dog", "cats", "dogs", "owl"])
    review = Review(make_model("knn").fit(X[:4], [1, 2, 1, 2]))
    review.correct("4", ["2"], "a")
    assert review.train_again().predict(["owl"]).tolist() == [2]
