"""Comparisons under any kind of split."""

import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold, RepeatedStratifiedKFold, ShuffleSplit

from hetnet import InputError, compare
from hetnet.evaluate import StratifiedFolds, hold_out, paired_test
from hetnet.graph import Labels

MODELS = ["naive-bayes", "relational"]


def test_testing_an_entity_again_is_no_further_evidence(task):
    split = hold_out(task.labels, 0.4)
    once, often = (compare(MODELS, task, folds=[split] * times) for times in (1, 5))
    assert 0.001 < once[1].p_micro < 1
    assert (often[1].p_micro, often[1].p_macro) == (once[1].p_micro, once[1].p_macro)
    assert often.to_json()["entities"] == len(split[1]) and f"{len(split[1])} entities" in str(
        often
    )


def test_an_entity_that_each_model_gets_right_once_tells_nothing():
    truth = Labels.of(["a", "a", "b", "b", "b"])
    first, second = (np.eye(2)[given] for given in ([0, 1, 1, 1, 1], [1, 0, 0, 0, 0]))
    assert paired_test(truth, first, second, entities=np.array([7, 7, 1, 2, 3]))["micro"] == 0.25


@pytest.mark.parametrize(
    "splitter",
    [
        ShuffleSplit(3, test_size=0.3, random_state=0),
        RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
        StratifiedFolds(3),
    ],
)
def test_a_splitter_stands_for_its_splits(task, splitter):
    splits = list(splitter.split(task.y, task.y))
    found, expected = (compare(["knn"], task, folds=folds) for folds in (splitter, splits))
    assert found[0].fold_micro_f1 == expected[0].fold_micro_f1
    assert found.entities == len({row for _, rows in splits for row in rows})


def test_a_splitter_takes_several_labels(multilabel_task):
    assert compare(["knn"], multilabel_task, folds=KFold(2)).entities == len(multilabel_task.X)


def test_folds_that_are_asked_for_are_used_beside_a_test_set(library, task):
    tested = library.task("paper", "subject", test=dict(zip(task.X.ids[:9], task.y, strict=False)))
    assert compare(["knn"], tested).entities == 9
    found = compare(["knn"], tested, folds=3)
    assert (found.method, found.entities) == ("3-fold cross-validation", len(task.X) - 9)


@pytest.mark.parametrize(
    "folds", [[], 2.5, GroupKFold(2), [([0, 1, 2], [2, 3])], [([0, 1], [])], [([0, 1], [999])]]
)
def test_splits_that_cannot_work_are_refused(task, folds):
    with pytest.raises(InputError, match=r"folds|split"):
        compare(["knn"], task, folds=folds)
