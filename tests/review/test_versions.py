"""Nothing is overwritten or counted twice, and training again changes no count."""

import sqlite3
from contextlib import closing

import pytest

import hetnet
from hetnet.graph import Class, Classes
from hetnet.models import entities_for, make_model
from hetnet.review import Conflict, DecisionLog, Review
from hetnet.review.choices import search_classes, similar_classes

A, B = ["Databases"], ["Computer graphics"]


def wrong_for(review, item):
    return [next(c.id for c in review.classes if c not in item.labels)]


def test_a_colleagues_decision_is_not_overwritten(review):
    seen = review.next("a")
    review.skip(seen.iri, "c")
    theirs = review.correct(seen.iri, A, "b", version=seen.version, note="see the index")
    with pytest.raises(Conflict, match="b has decided"):
        review.correct(seen.iri, B, "a", version=seen.version)
    with pytest.raises(Conflict, match="no version 3"):
        review.correct(seen.iri, B, "a", version=3)
    now = review.item(seen.iri)
    assert (now.decision, now.version, now.decision.note) == (theirs, 2, "see the index")
    review.correct(seen.iri, B, "a", version=now.version)
    assert review.correct(seen.iri, A, "b", version=0, note="see the index") == theirs
    assert review.item(seen.iri).decision.reviewer == "a"
    # Without a version, the last decision stands.
    assert review.correct(seen.iri, A, "b") == review.item(seen.iri).decision


@pytest.mark.parametrize("version", [None, 0])
def test_a_repeat_counts_once_across_a_restart_and_one_undo_ends_it(review, model, version):
    iri, other = (item.iri for item in review.pending(2))
    review.skip(other, "a", version=version)
    first = review.correct(iri, A, "a", version=version)
    with DecisionLog(review.log.path) as log:
        again = Review(model, log)
        assert again.correct(iri, A, "a", version=version) == first
        assert again.skip(other, "a", version=version).number == 1
        assert again.undo("a", first.number) == again.undo("a", first.number) == first
        assert again.undo("b", 1) is again.undo("a", 3) is again.undo("a", 99) is None
    assert [entry.action for entry in review.log.entries()] == ["skip", first.action, "undo"]
    with pytest.raises(Conflict):
        review.correct(iri, A, "a", version=0)
    assert review.item(iri).decision is None


def test_records_are_held_ahead_and_by_link_and_anew(review):
    first, second, third, fourth = (item.iri for item in review.pending(4))
    assert [item.iri for item in review.hold("a", [third], 1)] == [third, first]
    assert [item.iri for item in review.hold(None, count=2)] == [second, fourth]
    assert [item.iri for item in review.hold("b", [first], 1, seconds=-1)] == [first, second]
    assert review.log.holders() == {first: "a", third: "a"}
    review.hold("b", [second])
    review.release("a", [third])
    assert review.log.holders() == {first: "a", second: "b"}
    assert Review(review.model, review.log).next("b").iri == second


def test_a_log_with_one_hold_for_each_reviewer_takes_several(review):
    first, second, third = (item.iri for item in review.pending(3))
    with closing(sqlite3.connect(review.log.path)) as db, db:
        db.execute("DROP TABLE claims")
        db.execute("CREATE TABLE claims (reviewer TEXT PRIMARY KEY, iri TEXT, until REAL)")
        db.execute("INSERT INTO claims VALUES ('b', ?, 1e12)", [first])
    review.hold("a", count=2)
    assert review.log.holders() == {first: "b", second: "a", third: "a"}


def test_skipped_records_return_once_and_then_wait_in_their_queue(model, task):
    review, seen = Review(model, X=task.unlabelled[:3]), []
    while item := review.next("a"):
        seen.append(review.skip(item.iri, "a").iri)
    assert seen == seen[:3] * 2 and len(set(seen)) == review.progress().skipped == 3
    assert review.next("a", "skipped").iri == seen[0]


@pytest.mark.parametrize("from_files", [False, True])
def test_training_again_keeps_the_progress_and_an_undo_leaves_no_label(task, sample, from_files):
    def opened(model):
        return Review(model, log, entities_for(model, hetnet.load(sample)) if from_files else None)

    log = DecisionLog()
    review = opened(make_model("svm").fit(task.X, task.labels))
    item, given = review.next("a"), review.item(task.X.ids[0])
    for one in (item, given):
        review.correct(one.iri, wrong_for(review, one), "a")
    restarted = opened(review.train_again())
    for now in (review, restarted):
        assert (now.progress().total, now.progress().remaining) == (87, 86)
    review.undo("a"), review.undo("a")
    for now in (review, restarted):
        assert now.item(item.iri).labels == item.labels
        assert now.item(given.iri).labels == given.labels
        assert now.results()[item.entity].labels == [item.labels[0].id]
        assert item.iri in [waiting.iri for waiting in now.pending()]


def test_checks_that_lowered_the_forecast_still_count_after_training():
    """The unlabelled texts look like the labelled ones, but every third has the other class."""
    words, count = ["purr whiskers", "bark bone"], 400
    X = hetnet.Entities.from_texts([f"{words[n % 2]} w{n % 7}" for n in range(2 * count)])
    y = [("cat", "dog")[(n + (n >= count and n % 3 == 0)) % 2] for n in range(2 * count)]
    review = Review(make_model("svm").fit(X[:count], y[:count]), X=X[count:])
    assert review.progress().expected.micro_f1 > 0.97
    for item in review.pending(40, "random"):
        review.correct(item.iri, [y[int(item.entity)]], "a")
    before = review.progress().expected.micro_f1
    review.train_again()
    assert 0.65 < review.progress().expected.micro_f1 <= before < 0.85


def test_the_target_is_kept_in_the_log(review, model):
    review.target = 0.97
    with DecisionLog(review.log.path) as log:
        assert Review(model, log).target == 0.97


def test_a_similar_name_is_no_hit():
    classes = Classes((Class("http://x.org/topic/1", ("Reperfusion",)), Class("Databases")))
    for text in ("Hypertension", "Databses", "topic"):
        assert search_classes(classes, text, 5) == []
    assert similar_classes(classes, "Hypertension", 5) == []
    assert similar_classes(classes, "Databses", 5) == [Class("Databases")]
    assert search_classes(classes, "http://x.org/topic/1", 5)[0].name == "Reperfusion"


def test_scores_that_know_nothing_do_not_tick_most_classes(shared):
    task = hetnet.load(shared / "formats/marc/loc-utf8.mrc").task("paper", label="subject")
    assigned = hetnet.AutoClassifier().fit(task.X, task.labels).classify(task.unlabelled).assigned
    assert assigned.sum(axis=1).max() <= 5
