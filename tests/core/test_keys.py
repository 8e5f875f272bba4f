"""When two ids are the same, and when two labels are."""

import numpy as np
import pytest

from hetnet.graph.keys import id_key, label_key, one_spelling


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5", "5.0"),
        ("5", np.float64(5)),
        ("-1", "-1.0"),
        ("100000", "1e+05"),
        ("12000000", "1.2e+07"),
        ("é", "e\u0301"),
        ("http://example.org/a", "<http://example.org/a>"),
    ],
)
def test_one_id_as_programs_save_it(one, other):
    assert id_key(other) == id_key(one) == one
    assert label_key(other) == label_key(one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("7", "007"),
        ("-1", "1"),
        ("530.1", "530.10"),
        ("1", "1.000"),
        ("100000", "1e5"),
        ("123457000000000000", "1.23457E+17"),
        ("http://example.org/a", "http://example.org/A"),
    ],
)
def test_different_ids_and_labels_stay_apart(one, other):
    assert id_key(one) != id_key(other)
    assert label_key(one) != label_key(other)


def test_case_spaces_and_escapes_count_in_ids_but_not_in_labels():
    assert id_key("ab") != id_key("AB")
    assert label_key("Fish &amp;\xa0 Nets ") == label_key("fish & nets")
    assert label_key("R&notes") == "r&notes"


def test_the_commonest_spelling_stands_for_all():
    assert set(one_spelling({"kdd": 1, "KDD ": 2, "1.0": 3, "1": 1}).values()) == {"KDD", "1"}


def test_a_last_zero_counts_beside_fractions():
    codes = {"428": 1, "428.0": 1, "401.9": 1}
    assert list(one_spelling(codes).values()) == list(codes)
