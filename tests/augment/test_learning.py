"""What is learned follows the evidence, and an entity's own label is none."""

import numpy as np
import pytest

from hetnet import (
    KNN,
    ContentClassifier,
    NaiveBayes,
    RelationalClassifier,
    Representation,
    augment as a,
)
from hetnet.augment.learning import strength_of
from hetnet.graph import GraphBuilder, Labels


@pytest.fixture(scope="module")
def notes():
    """Synthetic notes. `group` and `title` follow the class; `twin`, `room` and `body` do not."""
    random, builder, labels = np.random.default_rng(0), GraphBuilder("en"), {}
    for number in range(240):
        note, label = builder.entity(f"n{number}", "note"), random.integers(3)
        labels[f"n{number}"] = f"c{label}"
        hint = label if random.random() < 0.6 else random.integers(3)
        builder.text(note, "title", f"t{hint}x{random.integers(4)}")
        builder.text(note, "body", " ".join(f"w{n}" for n in random.integers(300, size=6)))
        builder.link(note, "group", builder.entity(f"g{label}-{random.integers(8)}"))
        builder.link(note, "room", builder.entity(f"r{random.integers(60)}"))
        builder.link(note, "twin", builder.entity(f"n{number ^ 1}"))
    return builder.build().task("note", labels=labels)


def learned(augmenter, notes, model=None):
    model = model or ContentClassifier(NaiveBayes())
    model.set_params(augment=[augmenter]).fit(notes.X, notes.y)
    return (model.augmenters_ or model.representation_.augmenters_)[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda by: a.DocumentDependency(f"{by}/^{by}", "learned"),
        lambda by: a.DocumentDependency(f"{by}/^{by}", "learned", on="representation"),
        lambda by: a.CollectionScores(by, "learned"),
        lambda by: a.CollectionTerms(by, "learned"),
    ],
)
def test_strength_is_learned_for_what_helps_alone(make, notes):
    assert learned(make("group"), notes).strength_ >= 0.3
    assert learned(make("room"), notes).strength_ <= 0.1


@pytest.mark.parametrize(("spoilt", "strength"), [(0, 0.5), (5, 0.0)])
def test_a_gain_for_the_large_class_must_not_cost_the_small_one_more(spoilt, strength):
    labels = Labels.of(["large"] * 190 + ["small"] * 10)
    plain, mixed = labels.dense() * 1.0, labels.dense() * 1.0
    plain[:20], mixed[190 : 190 + spoilt] = [0, 1], [1, 0]
    assert strength_of("learned", {0: plain, 0.5: mixed}.get, labels, "score", (0, 0.5)) == strength


def test_a_label_does_not_come_back_through_a_neighbour_s_score(notes):
    # The out-of-fold score of a note's twin is exactly that note's own label.
    spread = a.DocumentDependency("twin", "learned")
    assert learned(spread, notes, RelationalClassifier("twin")).strength_ == 0


@pytest.mark.parametrize("on", ["representation", "score"])
def test_field_weights_are_learned_out_of_fold(on, notes):
    # In sample, a body alone would give every training note its class.
    weights = learned(a.FieldWeights("learned", on=on), notes, ContentClassifier(KNN(5))).weights_
    assert weights["title"] >= weights["body"] and sum(weights.values()) == pytest.approx(1)
    assert on == "score" or weights["title"] > 0.55


def test_priors_go_to_the_member_that_helps(notes):
    members = [a.CollectionScores("room", 1), a.CollectionScores("group", 1), a.Unchanged()]
    priors = learned(a.Mixture(members), notes).priors_
    assert priors[1] > 0.45 and priors.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "augmenter",
    [
        a.TermScores(0.9),
        a.CollectionScores("room", 0.9),
        a.DocumentDependency("twin", 0.9),
        a.ClassProfiles(0.9),
    ],
    ids=str,
)
def test_shuffled_labels_leave_quality_at_chance(augmenter, notes):
    y = np.random.default_rng(1).permutation(notes.y)
    model = ContentClassifier(KNN(3), augment=[augmenter]).fit(notes.X, y)
    assert model.held_out_.quality().micro_f1 < 0.43


def test_vectors_stay_sparse(notes):
    augment = [a.CollectionTerms("room", terms=5), a.ClassProfiles(terms=5)]
    vectors = Representation(augment=augment).fit_transform(notes.X, notes.y)
    assert np.diff(vectors.indptr).max() <= 7 + 5 + 2 * 5 < vectors.shape[1] / 10
