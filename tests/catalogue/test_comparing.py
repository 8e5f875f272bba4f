"""Comparisons under any kind of split."""

import csv
import json
import runpy
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from pylatexenc.latex2text import LatexNodes2Text
from scipy import stats
from sklearn.model_selection import GroupKFold, KFold, RepeatedStratifiedKFold, ShuffleSplit

from hetnet import InputError, compare, make_model
from hetnet.evaluate import StratifiedFolds, hold_out, paired_test
from hetnet.evaluate.significance import split_test
from hetnet.graph import Labels

MODELS = ["naive-bayes", "relational"]
NAMES = ["k_nn & 5% #1", "[a](b) $x^2$ <b>|*c*", "=1+1"]


def test_testing_an_entity_again_is_no_further_evidence(task):
    split = hold_out(task.labels, 0.4)
    once, often = (compare(MODELS, task, folds=[split] * times) for times in (1, 5))
    assert 0.001 < once[1].p_micro < 1
    assert (often[1].p_micro, often[1].p_macro) == pytest.approx((once[1].p_micro, once[1].p_macro))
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


def decided(wrong_by_split, size=100):
    """Splits that test `size` entities each; the first model errs on some, the second on none."""
    rows = np.arange(size * len(wrong_by_split))
    splits = [(np.setdiff1d(rows, test), test) for test in rows.reshape(-1, size)]
    wrong = np.concatenate([np.arange(size) < count for count in wrong_by_split])
    return Labels.of(rows % 2), np.eye(2)[(rows + wrong) % 2], np.eye(2)[rows % 2], splits


def test_folds_are_judged_by_nadeau_and_bengio_s_formula():
    gains = np.array([2, 9, 4, 12, 3])
    t = gains.mean() / np.sqrt((1 / 5 + 100 / 400) * gains.var(ddof=1))
    assert split_test(*decided(gains))[0]["micro"] == pytest.approx(2 * stats.t.sf(t, 4), 1e-4)


def test_splits_that_agree_on_a_few_entities_prove_nothing():
    assert split_test(*decided([1, 1, 1]))[0]["micro"] == 0.25


@pytest.mark.parametrize("design", ["10 random splits", "test set, 5 seeds", "5 splits in time"])
def test_equally_good_models_are_seldom_called_different(design, monkeypatch):
    monkeypatch.setattr("hetnet.evaluate.significance._ROUNDS", 199)
    simulation = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "significance.py"))
    null = np.array([simulation["p_values"](design, seed) for seed in range(150)])
    micro, macro, *simpler = (null < 0.05).mean(axis=0)
    assert max(micro, macro) <= 0.06 and max(simpler) >= 0.1
    assert simulation["p_values"](design, 0, gain=0.4)[0] < 0.05


def test_repeats_draw_other_folds_and_seeds(task):
    found = compare(["knn"], task, folds=3, repeats=2, seed=4)
    apart = [compare(["knn"], task, folds=3, seed=seed)[0].fold_micro_f1 for seed in (4, 5)]
    assert found[0].fold_micro_f1 == apart[0] + apart[1] and found.entities == len(task.X)
    row = found.rows()[0]
    assert row["micro_f1_mean"] == pytest.approx(np.mean(apart))
    assert row["micro_f1_std"] == pytest.approx(np.std(apart, ddof=1))
    split, tree = hold_out(task.labels, 0.4), "sklearn.ExtraTreeClassifier"
    runs = compare([tree, "knn"], task, folds=iter([split]), repeats=3)
    alone = [compare([make_model(tree, seed)], task, folds=[split])[0] for seed in range(3)]
    assert runs[0].fold_macro_f1 == [trial.macro_f1 for trial in alone]
    assert len(set(runs[0].fold_macro_f1)) > 1 and "seeds" in runs.test
    with pytest.raises(InputError, match="repeats"):
        compare(["knn"], task, repeats=0)


@pytest.fixture
def named(task):
    return compare(dict(zip(NAMES, [*MODELS, "rocchio"], strict=True)), task, folds=3)


def test_tables_hold_the_figures_and_keep_names_as_text(named, tmp_path):
    figures = [f"{row['micro_f1_mean']:.3f} ± {row['micro_f1_std']:.3f}" for row in named.rows()]
    page = MarkdownIt().enable("table").render(named.to_markdown())
    table = ElementTree.fromstring(f"<div>{page}</div>").find("table/tbody")
    cells = [["".join(cell.itertext()) for cell in row] for row in table]
    assert [row[:2] for row in cells] == [list(pair) for pair in zip(NAMES, figures, strict=True)]
    assert [row[2] for row in cells] == ["", *(f"{t.p_micro:.4f}" for t in named.trials[1:])]
    assert max(figures)[:5] in [bold.text for bold in table.iter("strong")]
    lines = named.to_latex().partition("\\midrule\n")[2].splitlines()[:3]
    assert lines[0].startswith(r"k\_nn \& 5\% \#1 ") and lines[1].startswith("{[}a](b) \\$x")
    assert [
        LatexNodes2Text().latex_to_text(line.split(" & ")[1]).strip() for line in lines
    ] == figures
    assert named.to_pandas()["model"].tolist() == NAMES and "&lt;b&gt;" in named._repr_html_()
    named.save(tmp_path / "t.csv")
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8").splitlines()))
    assert [row["model"] for row in rows] == [*NAMES[:2], "'=1+1"]
    assert float(rows[1]["p_macro"]) == named[1].p_macro


def test_a_macro_f1_that_small_splits_flatter_stands_beside_the_pooled_one(named):
    def shown(gap):
        trial = replace(named[0], fold_macro_f1=[named[0].macro_f1 + gap] * 3)
        return str(replace(named, trials=[trial], test=None))

    assert "pooled" not in shown(0) and f"{named[0].macro_f1:.3f}" in shown(0.05)


def test_a_plot_keeps_names_as_text_and_is_the_same_each_time(named, tmp_path):
    for name in ("a.svg", "b.svg"):
        named.save(tmp_path / name)
    assert set(NAMES) <= set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_the_command_writes_each_file(run, sample, tmp_path, monkeypatch):
    start = "compare", sample, "--label", "subject", "--model", "knn", "--model", "rocchio"
    heads = {
        "csv": b"model,",
        "md": b"| model",
        "tex": b"% Needs",
        "pdf": b"%PDF",
        "png": b"\x89PNG",
    }
    outs = [part for suffix in heads for part in ("-o", tmp_path / f"t.{suffix}")]
    found = json.loads(run(*start, "--folds", "2", "--repeats", "2", "--json", *outs).out)
    assert len(found["models"][1]["fold_micro_f1"]) == 4
    assert all((tmp_path / f"t.{s}").read_bytes().startswith(head) for s, head in heads.items())
    monkeypatch.delattr("hetnet.Classifier.fit")
    assert ".tex" in run(*start, "-o", tmp_path / "t.docx").err
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "[plots]" in run(*start, "-o", tmp_path / "t.svg").err
