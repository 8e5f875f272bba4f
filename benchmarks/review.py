"""Certainty, the planner, quality prediction, doubtful labels and near misses, on test sets.

python benchmarks/review.py DATA reuters-90 20news hgb-acm
"""

import argparse

import numpy as np

from hetnet import KNN, ContentClassifier, Representation, SCutFBR
from hetnet.classify import Classifier
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import ErrorReduction, Mistakes
from hetnet.evaluate.near_misses import closeness_by_members, measure_near_misses
from hetnet.graph import Labels, Task
from hetnet.models import make_model
from hetnet.review import BestPerEntity, Review
from hetnet.review.closeness import class_closeness
from hetnet.review.comparison import compare_certainty, compare_predictors
from hetnet.review.doubts import doubtful_rows
from hetnet.review.outcomes import held_out_predictions
from hetnet.review.planner import Planner
from hetnet.review.quality import TDP, correlations
from hetnet_adapters.datasets import load_benchmark

SHARES = (0, 0.05, 0.1, 0.2)


def certainty(review: Review, outcome: Outcome) -> None:
    model = review.model
    micro, macro = (
        ErrorReduction.of(outcome, review.predictions.certainty, m) for m in ("micro", "macro")
    )
    print(f"cross-validated micro F1 {100 * model.held_out_.quality().micro_f1:.1f}")
    print(
        f"chosen: {model.certainty_.name}; ENER micro {micro.ener():.3f} macro {macro.ener():.3f}"
    )
    for share in SHARES:
        print(f"{share:.0%} checked: {100 * micro.after(share):.1f}/{100 * macro.after(share):.1f}")
    print("ENER, micro then macro, at 0.05, 0.1 and 0.2")
    for name, found in compare_certainty(model, outcome).items():
        print(f"  {name} | " + " | ".join(f"{value:.3f}" for value in found.values()))


def planner(review: Review, outcome: Outcome, sample: int = 100, draws: int = 50) -> None:
    """The forecast at the start, and after random checks, which the test labels answer."""
    certainty, plan = review.predictions.certainty, review.plan()
    count, true = len(certainty), ErrorReduction.of(outcome, certainty)
    print("warnings:", plan.warnings)
    for share in SHARES:
        found = plan.after(round(share * count))
        print(
            f"{share:.0%} checked: forecast {100 * found.micro_f1:.1f} "
            f"({100 * found.low:.1f} to {100 * found.high:.1f}), true {100 * true.after(share):.1f}"
        )
    sizes, wrong = outcome.truth.dense().sum(axis=1), Mistakes.of(outcome).wrong
    forecaster = Planner(review.predictions, held_out_predictions(review.model))
    sample, gaps, covered = min(sample, count // 2), [], []
    for seed in range(draws):
        rows = np.random.default_rng(seed).choice(count, sample, replace=False)
        plan = forecaster.plan({row: (sizes[row], wrong[row]) for row in rows})
        first = np.where(np.isin(np.arange(count), rows), -1, certainty)
        at = [round(share * count) for share in SHARES]
        f1 = ErrorReduction.of(outcome, first).f1[sample:][at]
        gaps.append(np.abs(plan.micro_f1[at] - f1))
        covered.append((plan.low[at] <= f1) & (f1 <= plan.high[at]))
    print(f"after {sample} random checks, {draws} draws, at the same shares:")
    print(f"  mean gap {100 * np.mean(gaps, 0).round(4)}, covered {np.mean(covered, 0)}")


def predictors(task: Task, model: Classifier, outcome: Outcome, word_classes: bool) -> None:
    print("Pearson, Spearman and Kendall correlation with each entity's F1")
    found = compare_predictors(model, outcome, task.test, word_classes=word_classes)
    for name, values in found.items():
        print(f"  {name} | " + " | ".join(f"{100 * value:.1f}" for value in values))


def published_tdp(task: Task) -> None:
    """TDP by its plain formula on 60-NN's sums of similarities, under the thesis's conditions."""
    model = ContentClassifier(KNN(60, normalise=False), Representation(terms=3000))
    scores = model.fit(task.X, task.labels).class_scores(task.test)
    decider = SCutFBR().fit(model.held_out_scores(), task.labels)
    truth, passed = task.test_labels.over(task.labels.classes), scores >= decider.thresholds_
    print(f"{1 - passed.any(axis=1).mean():.1%} pass no threshold")
    # A power just above 0 leaves out the classes that score 0, and changes nothing else.
    for counted, power in ("all classes", 0.0), ("scored classes", 1e-9):
        for given, assigned in ("may get none", passed), ("one at least", decider.decide(scores)):
            true, found = Mistakes.of(Outcome(truth, scores, assigned)).entity_f1, []
            for tdp in map(TDP, ("BBL", "BAL", "BAF", "BAS")):
                tdp.power_ = power
                pearson = correlations(tdp.predict(scores, passed, decider), true).pearson
                found.append(f"{tdp.variant} {100 * pearson:.1f}")
            print(f"{counted}, {given}:", *found)


def near_misses(task: Task, model: Classifier, outcome: Outcome) -> None:
    if not task.multilabel:
        return
    for source in ("overlap", "dice", "jaccard", "cosine"):
        found = measure_near_misses(outcome, class_closeness(model, outcome, source))
        print(f"{source}: micro F1_U {100 * found.micro_f1_u:.1f}, ES {100 * found.micro_es:.1f}")


def overlap(task: Task, first: str, second: str) -> None:
    shares, columns = closeness_by_members(task.labels), task.labels.classes.tolist()
    a, b = (columns.index(task.classes.find(name).id) for name in (first, second))
    print(f"P({second}|{first}) {100 * shares[a, b]:.1f}")
    print(f"P({first}|{second}) {100 * shares[b, a]:.1f}")


def doubts(task: Task, model: str, share: float = 0.05) -> None:
    """Give some training entities the labels of another, and see whether they are found."""
    rng, sets = np.random.default_rng(0), task.labels.sets()
    spoilt = rng.choice(len(sets), round(share * len(sets)), replace=False)
    for row in spoilt:
        while (other := task.labels[[rng.integers(len(sets))]].sets()[0]) == sets[row]:
            pass
        sets[row] = other
    listed = doubtful_rows(make_model(model).fit(task.X, Labels.from_sets(sets, task.multilabel)))
    found = np.isin(listed, spoilt)
    print(
        f"{len(spoilt)} spoilt; {found[: len(spoilt)].sum()} among as many first doubts; "
        f"{found.sum()} among all {len(listed)}"
    )


def choice(task: Task) -> None:
    model = BestPerEntity().fit(task.X, task.labels)
    for name, one in zip(
        ("svm", "knn", "naive-bayes", "chosen"), [*model.members_.values(), model], strict=True
    ):
        found = one.outcome(task.test, task.test_labels).quality()
        print(f"{name}: {100 * found.micro_f1:.1f}/{100 * found.macro_f1:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("names", nargs="+")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--word-classes", action="store_true")
    parser.add_argument("--overlap", nargs=2, metavar="CLASS")
    parser.add_argument("--doubts", action="store_true", help="only find spoilt labels")
    parser.add_argument("--choice", action="store_true", help="only choose a model per entity")
    parser.add_argument("--published-tdp", action="store_true", help="only the thesis's TDP")
    parser.add_argument("--predictors", action="store_true", help="only predict each F1")
    options = parser.parse_args()
    for name in options.names:
        print(f"\n# {name}, {options.model}", flush=True)
        task = load_benchmark(name, options.data)
        if options.doubts:
            doubts(task, options.model)
        elif options.choice:
            choice(task)
        elif options.published_tdp:
            published_tdp(task)
        elif options.predictors:
            model = make_model(options.model).fit(task.X, task.labels)
            outcome = model.outcome(task.test, task.test_labels)
            predictors(task, model, outcome, options.word_classes)
        else:
            model = make_model(options.model).fit(task.X, task.labels)
            outcome, review = model.outcome(task.test, task.test_labels), Review(model, X=task.test)
            certainty(review, outcome)
            planner(review, outcome)
            predictors(task, model, outcome, options.word_classes)
            near_misses(task, model, outcome)
        if options.overlap:
            overlap(task, *options.overlap)


if __name__ == "__main__":
    main()
