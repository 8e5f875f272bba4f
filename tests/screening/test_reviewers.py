import shutil
from pathlib import Path

import pytest
from sklearn.metrics import cohen_kappa_score

import hetnet
from hetnet import DecisionLog, InputError, Screening
from hetnet.review import Entry

OLD_LOG = Path(__file__).parents[1] / "release/pinned/0.1.0/decisions.sqlite"


def test_a_reviewer_learns_nothing_of_another(graph, read):
    screening = Screening(graph)
    read(screening, "A", 40)
    assert screening.next(300, "B") == Screening(graph).next(300)
    assert (screening.status("B").screened, screening.status().screened) == (0, 40)


def test_what_only_others_have_read_comes_after_the_test_has_passed(graph, read):
    screening = Screening(graph)
    read(screening, "A")
    screening.decide(last := screening.next(300, "A")[-1], False, "B")
    assert screening.next(1, "A") == [last] and screening.read_by_others("A") == 1


def test_together_they_split_the_reading(graph, read):
    screening = Screening(graph, together=True)
    read(screening, "A", 20)
    (first,), (second,) = screening.next(1, "A"), screening.next(1, "B")
    assert first != second and not {first, second} & screening.decisions().keys()
    assert screening.status("B").screened == 20


def test_kappa_conflicts_and_settling(graph):
    screening, votes = Screening(graph), {"A": [1, 1, 0, 0, 0, 1], "B": [1, 0, 0, 0, 1, 1]}
    for name, decisions in votes.items():
        for n, include in enumerate(decisions):
            screening.decide(f"r{n}", include, name)
    assert screening.conflicts() == ["r1", "r4"] and screening.status().included == 2
    screening.settle("r1", False, "C", reason="no trial")
    screening.decide("r1", True, "A")
    (pair,) = screening.agreement()
    assert (pair.records, pair.agreed) == (6, 4)
    assert pair.kappa == pytest.approx(cohen_kappa_score(*votes.values()))
    assert screening.conflicts() == ["r4"] and screening.flow().reasons == {"no trial": 1}
    screening.undo("C")
    assert screening.conflicts() == ["r1", "r4"]


def test_a_restart_on_a_new_export_goes_on(graph, rows, table, tmp_path):
    first = Screening(graph, tmp_path / "log.sqlite")
    first.add_topic("herring")
    first.decide("r3", True, note="fine")
    first.decide("r4", False, reason="no fish")
    assert Screening(graph, tmp_path / "log.sqlite").next(20) == first.next(20)
    shifted = [row | {"id": f"r{n}", "doi": ""} for n, row in enumerate(rows[2:])]
    later = Screening(hetnet.load(table(shifted)), tmp_path / "log.sqlite")
    assert later.decisions() == {"r1": "include", "r2": "exclude"}
    assert (later.votes("r1")[0].note, later.votes("r2")[0].reason) == ("fine", "no fish")
    later.decide("r5", False)
    assert first.decisions()["r7"] == "exclude"


def test_a_log_of_the_first_format_takes_reasons(tmp_path):
    with DecisionLog(shutil.copy(OLD_LOG, tmp_path)) as log:
        log.append(Entry("correct", "A", "x", "urn:x", reason="why", pool=7))
    with DecisionLog(log.path) as again:
        assert (again.entries()[-1].reason, again.entries()[-1].pool) == ("why", 7)


def test_the_log_of_another_task_is_refused(library, task):
    review = hetnet.Review(hetnet.make_model("naive-bayes").fit(task.X, task.y))
    review.accept(review.next("A").iri, "A")
    with pytest.raises(InputError, match="another task"):
        Screening(library, review.log)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("r1", "no"), {}, "True or False"),
        (("r1", None), {}, "True or False"),
        (("r1", True), {"reason": "good"}, "only an exclusion"),
        (("r1000", True), {}, "no entity"),
        (("r1", True, " "), {}, "no name"),
    ],
)
def test_a_bad_decision_records_nothing(graph, arguments, options, message):
    screening = Screening(graph)
    with pytest.raises(InputError, match=message):
        screening.decide(*arguments, **options)
    assert len(screening.log) == 0
