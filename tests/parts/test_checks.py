"""`hetnet.testing` passes the built-in parts, and names the rule that a faulty one breaks."""

import numpy as np
import pytest
from early_parts import LongTerms, Overlap, WordCounts

import hetnet
from hetnet import Representation, features as f, learners
from hetnet.core.registry import components
from hetnet.testing import check_augmenter, check_classifier, check_learner, check_view

TEXT = Representation()
VIEWS = [
    TEXT,
    Representation(terms=30),
    f.ClassNames(),
    f.Diffusion([f.Topics(TEXT, 4)]),
    f.LabelledNeighbours("author/^author"),
    f.LinkedEntities("author"),
    f.NeighbourCounts("cites", TEXT),
    f.NeighbourTotals("cites", f.Ranks()),
    f.NeighbourMean("cites", TEXT),
    f.PathLabels("venue"),
    f.Ranks(),
    f.Columns(TEXT, [0, 2]),
    f.Degrees(),
    f.Joined([f.Dates(), f.Ranks()]),
    f.IterativeLabels(["venue/^venue"]),
    f.Joined([f.Ranks(), ("of its venue", f.LinkCount("venue"))]),
    f.LabelPropagation(),
    f.Length(TEXT),
    f.NeighbourSummary("cites", f.Ranks(), extremes=True),
    f.Spectrum(4),
    f.Standardised(),
    f.Topics(TEXT, 4),
    f.UnitLength(TEXT),
]
ITS_VIEW = {"given-scores": f.PathLabels("venue"), "label-votes": f.LabelledNeighbours("cites")}
FEW_ROUNDS = {"bagging": {"rounds": 2}, "boosting": {"rounds": 5}, "boosted-trees": {"rounds": 9}}
LEARNERS = {
    name: cls(**FEW_ROUNDS.get(name, {}))
    for name, cls in components(hetnet.Learner).items()
    if cls.__name__ in learners.__all__
}


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: type(view).__name__)
def test_built_in_views_pass(view, task):
    check_view(view, task)


@pytest.mark.parametrize("name", LEARNERS)
def test_built_in_learners_pass(name, task):
    check_learner(LEARNERS[name], task, ITS_VIEW.get(name))


@pytest.mark.parametrize("name", ["knn", "relational", "name-matching", "representation"])
def test_built_in_classifiers_pass(name, task):
    check_classifier(hetnet.make_model(name), task)


def test_parts_of_the_first_release_pass(multilabel_task):
    check_learner(Overlap())
    check_classifier(WordCounts(), multilabel_task)
    check_augmenter(LongTerms(), multilabel_task)


@hetnet.register("test-faulty-view")
class FaultyView(hetnet.View):
    def __init__(self, fault=""):
        self.fault = fault

    def fit(self, X, y):
        self.own_ = dict(zip(X.ids, y.dense().argmax(axis=1).tolist(), strict=True))
        self.kept_ = (lambda: 0) if self.fault == "function" else None

    def transform(self, X):
        lengths = np.array([[len(text), 1.0] for text in X.texts()])
        return {
            "flat": lambda: lengths[:, 0],
            "nan": lambda: lengths * np.nan,
            "random": lambda: np.random.default_rng().random(lengths.shape),
            "batch": lambda: lengths / lengths.max(),
            "label": lambda: np.array([[self.own_.get(id, 0)] for id in X.ids]),
            "raises": lambda: {}["colour"],
            "empty": lambda: np.where(lengths > 0, lengths, np.inf),
        }.get(self.fault, lambda: lengths)()


class Unnamed(FaultyView):
    pass


@hetnet.register("test-renaming-view")
class Renaming(FaultyView):
    def __init__(self, size=1):
        self.length = size


@hetnet.register("test-faulty-learner")
class FaultyLearner(Overlap):
    def __init__(self, fault=""):
        self.fault = fault

    def fit(self, vectors, labels):
        assert not (labels.multilabel and self.fault == "single")
        self.kept_ = labels.sizes > (0 if self.fault == "drops" else -1)
        return super().fit(vectors, labels)

    def scores(self, vectors):
        return super().scores(vectors)[:, self.kept_] - (self.fault == "negative")


@hetnet.register("test-forgetful-learner")
class Forgetful(Overlap):
    stores = ()


@hetnet.register("test-self-judging")
class SelfJudging(WordCounts):
    def _held_out(self, X, labels):
        return labels.dense() * 1.0


@hetnet.register("test-bare-classifier")
class Bare(WordCounts):
    def __init__(self):
        pass


@pytest.mark.parametrize(
    ("check", "part", "rule"),
    [
        (check_view, FaultyView, "FaultyView must be an instance"),
        (check_view, Overlap(), "subclass of View"),
        (check_view, Unnamed(), "have a name"),
        (check_view, Renaming(), "only store its settings"),
        (check_view, FaultyView({1}), "TOML"),
        (check_view, FaultyView("flat"), r"the shape \(160, any width\), not \(160,\)"),
        (check_view, FaultyView("nan"), "no NaN"),
        (check_view, FaultyView("random"), "seed whatever is random"),
        (check_view, FaultyView("batch"), "any batch"),
        (check_view, FaultyView("label"), "its own label"),
        (check_view, FaultyView("raises"), "work with a single label.*KeyError: 'colour'"),
        (check_view, FaultyView("empty"), "finite scores, also to a text with no links"),
        (check_view, FaultyView("function"), "saved and loaded.*function"),
        (check_learner, FaultyLearner("negative"), "nothing negative"),
        (check_learner, FaultyLearner("drops"), "shape .* a class that has no member"),
        (check_learner, FaultyLearner("single"), "work with several labels"),
        (check_learner, Forgetful(), "saved and loaded.*totals_"),
        (check_classifier, SelfJudging(), "chance on shuffled labels"),
        (check_classifier, Bare(), "take the settings augment"),
    ],
)
def test_a_check_names_the_broken_rule(check, part, rule, task):
    with pytest.raises(AssertionError, match=rule):
        check(part, task)
