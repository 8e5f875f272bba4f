"""hetnet review plan"""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from hetnet.cli.command import grouped
from hetnet.cli.options import AsJson, Input, ModelFile
from hetnet.cli.review.options import Scope, forecast_in_words
from hetnet.cli.terminal import print_json, print_table
from hetnet.errors import InputError
from hetnet.reporting import notice

_SHARES = (0, 0.05, 0.1, 0.2, 0.3, 0.5)


@grouped
def plan(
    model_file: ModelFile,
    scope: Scope,
    reading: Input,
    checks: Annotated[
        str | None, Option(metavar="N|N%", help="Forecast the quality after this many checks.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="F1", help="Find the checks that reach it: 0.97 or 97%.")
    ] = None,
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
    with scope.review(model_file, reading) as review:
        found, progress = review.plan(), review.progress()
    left = progress.remaining
    answer: dict[str, Any] = {"entities": progress.total, "checked": progress.total - left}
    words = [f"{left:,} of {progress.total:,} entities are unchecked. Intervals are for 90%."]
    if checks is not None and amount is not None:
        is_share = checks.strip().endswith("%") or amount < 1
        forecast = found.after(round(amount * left if is_share else amount))
        answer["forecast"] = asdict(forecast)
        words.append(
            f"Check {forecast.checks:,}, and expect {forecast_in_words(forecast, review)}."
        )
    if wanted is not None:
        expected, fewest, most = found.checks_for(wanted)
        answer["target"] = {"micro_f1": wanted, "checks": expected, "fewest": fewest, "most": most}
        words.append(f"To reach {wanted:.4g}, check about {expected:,} ({fewest:,} to {most:,}).")
    curve = [found.after(n) for n in dict.fromkeys(round(share * left) for share in _SHARES)]
    for warning in found.warnings:
        notice(warning)
    if as_json:
        print_json(answer | {"curve": list(map(asdict, curve)), "warnings": found.warnings})
        return
    print("\n".join(words), end="\n\n")
    measure = "micro F1" if review.model.labels_.multilabel else "accuracy"
    print_table(["checks", measure, "low", "high"], (asdict(f).values() for f in curve))


def _amount(option: str, text: str, example: str) -> float:
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number < float("inf"):
        raise InputError(f"{option} is {text!r}", cure=f"Write it like {example}.")
    return number / 100 if text.strip().endswith("%") else number
