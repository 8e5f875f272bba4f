"""hetnet review plan and measures"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from hetnet.cli.command import option
from hetnet.cli.figures import forecast_in_words
from hetnet.cli.options import AsJson, Input, ModelFile, TestFile
from hetnet.cli.projects import model_at
from hetnet.cli.review.options import Scope, measure_of
from hetnet.cli.terminal import print_json, print_table
from hetnet.core.errors import InputError
from hetnet.core.notices import notice

if TYPE_CHECKING:
    from hetnet.review import Plan

_SHARES = (0, 0.05, 0.1, 0.2, 0.3, 0.5)
_CLASS_COLUMNS = 3


def plan(
    model_file: ModelFile,
    scope: Scope,
    checks: str | None = option("N|N%", "Forecast the quality after this many checks."),
    target: str | None = option("F1", "Find the checks that reach it: 0.97 or 97%."),
    as_json: AsJson = False,
) -> None:
    """Turn a number of checks into a quality, or the reverse.

    \b
    Example:
      hetnet review plan library.hetnet --checks 120
    """
    amount = None if checks is None else _amount("--checks", checks, "120 or 20%")
    wanted = None if target is None else _amount("--target", target, "0.97 or 97%")
    if wanted is not None and 1 < wanted <= 100:
        wanted /= 100
    with scope.review(model_file) as review:
        found, progress = review.plan(), review.progress()
        wanted = review.target if wanted is None else wanted
    for warning in found.warnings:
        notice(warning)
    left, measure = progress.remaining, measure_of(review)
    answer: dict[str, Any] = {"entities": progress.total, "checked": progress.total - left}
    words = [f"{left:,} of {progress.total:,} entities are unchecked."]
    if not found.after(0).is_known:
        nothing = answer | {"curve": [], "warnings": found.warnings}
        return print_json(nothing) if as_json else print(words[0], "Label more, and train again.")
    words[0] += " Intervals are for 90%."
    if checks is not None and amount is not None:
        is_share = checks.strip().endswith("%") or amount < 1
        forecast = found.after(round(amount * left if is_share else amount))
        answer["forecast"] = asdict(forecast)
        words.append(
            f"Check {forecast.checks:,}, and expect {forecast_in_words(forecast, measure)}."
        )
    if wanted is not None:
        expected, fewest, most = found.checks_for(wanted)
        answer["target"] = {"micro_f1": wanted, "checks": expected, "fewest": fewest, "most": most}
        goal = f"{wanted:.4g}{_class_goal(found, wanted)}"
        words.append(f"To reach {goal}, check about {expected:,} ({fewest:,} to {most:,}).")
    steps = list(dict.fromkeys(round(share * left) for share in _SHARES))
    curve = [asdict(found.after(n)) for n in steps]
    if as_json:
        classes = [
            {"class": r.label.id, "members": r.members, "unfound": r.unfound[steps].tolist()}
            for r in found.recalls
        ]
        print_json(answer | {"curve": curve, "classes": classes, "warnings": found.warnings})
        return
    print("\n".join(words), end="\n\n")
    shown = found.recalls[:_CLASS_COLUMNS]
    print_table(
        ["checks", measure, "low", "high", *(f"recall of {r.label.name}" for r in shown)],
        (
            [*row.values(), *(1 - r.unfound[n] / r.members for r in shown)]
            for n, row in zip(steps, curve, strict=True)
        ),
    )


def _class_goal(plan: "Plan", target: float) -> str:
    if (hardest := plan.hardest(target)) is None:
        return ""
    return f" and find {100 * hardest.wanted(target):.4g}% of the class {hardest.label.name}"


def _amount(option: str, text: str, example: str) -> float:
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number < float("inf"):
        raise InputError(f"{option} is {text!r}", cure=f"Write it like {example}.")
    return number / 100 if text.strip().endswith("%") else number


def measures(
    model_file: ModelFile,
    reading: Input,
    test: TestFile = None,
    word_classes: bool = option("--word-classes", "Count parts of speech too; needs [pos].", False),
    as_json: AsJson = False,
) -> None:
    """Compare measures of certainty and predictors of quality.

    \b
    Example:
      hetnet review measures library.hetnet --test test.tsv
    """
    from hetnet.evaluate.sufficiency import check_enough
    from hetnet.review.comparison import compare_certainty, compare_predictors, tested

    model = model_at(model_file)
    X, outcome = model.estimated_on_, model.outcome()
    if test is not None:
        X, outcome = tested(model, reading.labels(test))
    check_enough(model.labels_, outcome.truth if test else None)
    orders = compare_certainty(model, outcome)
    predictors = compare_predictors(model, outcome, X, word_classes=word_classes)
    if as_json:
        correlations = {name: found._asdict() for name, found in predictors.items()}
        print_json({"used": model.certainty_.name, "ener": orders, "correlations": correlations})
        return
    print(f"The model's certainty is by {model.certainty_.name}. ENER, by expected share:\n")
    header = ["measure", *next(iter(orders.values()))]
    print_table(header, ([name, *found.values()] for name, found in orders.items()))
    print("\nCorrelation with each entity's F1:\n")
    rows = ([name, *found] for name, found in predictors.items())
    print_table(["predictor", "Pearson", "Spearman", "Kendall"], rows)
