from math import comb

import numpy as np
import pytest

import hetnet
from hetnet import Screening
from hetnet.review.screening.stopping import StoppingTest


def test_the_p_value_by_hand():
    # With 19 found, recall is under 95% if 2 are missed. Both must have escaped 80 draws in 100.
    test = StoppingTest(np.arange(99) < 19, 19, 20)
    assert test.p_value == pytest.approx(comb(20, 2) / comb(100, 2) * 1.7)
    assert not test.passes and test.exclusions_needed() == 3
    assert StoppingTest(np.arange(102) < 19, 19, 17).passes


@pytest.mark.parametrize("relevant", [39, 99])
def test_it_keeps_its_rate_when_the_ranking_is_useless(relevant):
    rng, early = np.random.default_rng(0), 0
    for _ in range(400):
        drawn = rng.permutation(1000) < relevant
        finds = list(enumerate(np.flatnonzero(drawn)))[: int(np.ceil(0.95 * relevant))]
        early += any(StoppingTest(drawn[:at], n, 1000 - at).passes for n, at in finds[-4:])
    assert 4 <= early <= 26


def test_it_stops_before_the_end_with_all_found(graph, read):
    screening = Screening(graph)
    assert sum(read(screening)) == 30 and screening.status().remaining >= 30


def test_records_picked_by_hand_or_imported_allow_no_stop(search, rows, table):
    decided = sorted(rows, key=lambda row: -row["verdict"])[:280]
    by_hand, imported = Screening(hetnet.load(search)), Screening(hetnet.load(search))
    for row in decided:
        by_hand.decide(row["id"], row["verdict"])
    imported.import_decisions(
        hetnet.load(table(decided, "d.csv"), label="verdict"), column="verdict"
    )
    for status in (by_hand.status(), imported.status()):
        assert (status.screened, status.included, status.may_stop) == (280, 30, False)


def test_a_later_search_starts_the_test_anew(graph, rows, table, read, caplog):
    screening = Screening(graph)
    read(screening)
    assert Screening(hetnet.load(table(rows[::-1])), screening.log).status().may_stop
    new = {"id": "new", "title": "Herring quota", "abstract": "", "doi": "10.5555/new"}
    later = Screening(hetnet.load(table([*rows, new])), screening.log)
    assert not later.status().may_stop and later.next() == ["new"] and "anew" in caplog.text


def test_a_maybe_comes_back_before_the_stop(graph, rows):
    screening = Screening(graph)
    screening.maybe(put_off := screening.next()[0], note="ask")
    while not screening.status().test.passes:
        for id in screening.next(10):
            assert id != put_off
            screening.decide(id, rows[int(id[1:])]["verdict"])
    assert not screening.status().may_stop and screening.next() == [put_off]
    screening.decide(put_off, False)
    assert screening.status().may_stop
