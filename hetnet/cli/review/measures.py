"""hetnet review measures"""

from typing import Annotated

from typer import Option

from hetnet.cli.options import AsJson, Input, ModelFile, TestFile
from hetnet.cli.terminal import print_json, print_table


def measures(
    model_file: ModelFile,
    reading: Input,
    test: TestFile = None,
    word_classes: Annotated[
        bool, Option("--word-classes", help="Count parts of speech too; needs [pos].")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare measures of certainty and predictors of quality.

    \b
    Example:
      hetnet review measures library.hetnet --test test.tsv
    """
    from hetnet.evaluate.sufficiency import check_enough
    from hetnet.models import load_model
    from hetnet.review.comparison import compare_certainty, compare_predictors, tested

    model = load_model(model_file)
    X, outcome = model.training_, model.held_out_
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
