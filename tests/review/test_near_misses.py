import numpy as np
import pytest

import hetnet
from hetnet.core.errors import InputError
from hetnet.evaluate import Outcome, near_misses
from hetnet.graph import Class, Labels

CLASSES = [Class(name, iri=f"urn:c:{name}") for name in ("grain", "corn", "rice", "oil")]


def test_without_closeness_both_measures_are_f1():
    true, assigned = np.random.default_rng(0).random((2, 40, 5)) < 0.3
    outcome = Outcome(Labels.of(true.astype(int)), assigned * 1.0, assigned)
    found, plain = near_misses.measure_near_misses(outcome, np.eye(5)), outcome.quality()
    assert [found.micro_f1_u, found.micro_es] == pytest.approx([plain.micro_f1] * 2)
    assert [found.macro_f1_u, found.macro_es] == pytest.approx([plain.macro_f1] * 2)


def test_closeness_runs_from_the_true_class_and_must_pass_the_tolerance():
    assigned = np.array([[0, 1], [1, 0]], bool)
    outcome = Outcome(Labels.of(["a", "b"]), assigned * 1.0, assigned)
    found = near_misses.measure_near_misses(outcome, np.array([[1, 0.8], [0.4, 1]]))
    assert (found.micro_f1_u, found.micro_es) == pytest.approx((0.5, 0.6))


@pytest.mark.parametrize(
    ("kind", "value"), [("overlap", 1 / 2), ("dice", 2 / 5), ("jaccard", 1 / 4)]
)
def test_shared_members(kind, value):
    labels = Labels.of([["a"], ["a", "b"], ["b"], ["b"]])
    assert near_misses.closeness_by_members(labels, kind)[0, 1] == pytest.approx(value)


def test_centroids():
    found = near_misses.closeness_by_centroids(Labels.of([*"aab"]), np.eye(2)[[0, 1, 1]])
    assert found[0, 1] == pytest.approx(0.5**0.5)


def test_hierarchy(tmp_path):
    (path := tmp_path / "v.ttl").write_text(
        "@prefix s: <http://www.w3.org/2004/02/skos/core#> . <urn:c:corn> s:broader <urn:c:grain> ."
        "<urn:c:grain> s:narrower <urn:c:rice> ."
    )
    assert near_misses.closeness_by_hierarchy(CLASSES, hetnet.load(path)).toarray().tolist() == [
        [1, 0.5, 0.5, 0],
        [0.75, 1, 0.25, 0],
        [0.75, 0.25, 1, 0],
        [0, 0, 0, 1],
    ]


def test_a_table_of_closeness(tmp_path):
    (path := tmp_path / "d.csv").write_text("assigned;true;closeness\ngrain;corn;0,7\n")
    found = near_misses.read_closeness(path, CLASSES)
    assert (found[1, 0], found[0, 1], found[3, 3]) == (0.7, 0, 1)


@pytest.mark.parametrize("row", ["corn,gran,1", "corn,grain,2", "corn,grain,", "corn,rice,0.2"])
def test_a_bad_row_is_named(tmp_path, row):
    (path := tmp_path / "d.csv").write_text(f"true,assigned,closeness\ncorn,rice,1\n{row}\n")
    with pytest.raises(InputError, match="line 3"):
        near_misses.read_closeness(path, CLASSES)
