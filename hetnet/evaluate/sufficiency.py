"""When labels are too few, or too alike, for a figure of quality."""

from typing import Any

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.evaluate.splits import estimate_splits
from hetnet.graph import Labels

# With fewer, even a perfect result is compatible with one error in three.
LEAST_LABELLED = 10


def why_no_figure(labels: Labels, test: Labels | None = None) -> str:
    """Why the `test` labels, or else folds of `labels`, tell nothing; empty if they do tell.

    >>> why_no_figure(Labels.of(["a", "b"] * 5)), why_no_figure(Labels.of(["a"] * 10))
    ('', 'all labelled entities have the same class')
    """
    if test is not None:
        if len(test) > 1 and not _differ(test):
            notice("All tested entities have the same class, so only its recall is measured.")
        return "only one entity is tested" if len(test) == 1 else ""
    if not len(labels):
        return "no entity has a label"
    if len(labels) == 1:
        return "only one entity has a label"
    if not _differ(labels):
        return "all labelled entities have the same class"
    if len(labels) < LEAST_LABELLED:
        return f"{len(labels)} labelled entities are too few, and it takes {LEAST_LABELLED}"
    if labels.is_timed:
        later = sum(len(test) for _, test in estimate_splits(labels))
        if later < LEAST_LABELLED:
            return f"{later} later entities are too few to test on, and it takes {LEAST_LABELLED}"
    return ""


def without_figures(value: Any) -> Any:
    """JSON that keeps its shape and its counts, with null for each figure."""
    if isinstance(value, dict):
        return {key: without_figures(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(without_figures, value))
    return None if isinstance(value, float) else value


def check_measurable(labels: Labels) -> None:
    """Refuse training labels with which no model could be wrong."""
    if not _differ(labels):
        problem = f"there is nothing to measure, as {why_no_figure(labels)}"
        raise InputError(problem, cure="Label some entities of another class.")


def check_enough(labels: Labels, test: Labels | None = None) -> None:
    """Refuse labels that are too few or too alike, for a command whose only output is figures."""
    check_measurable(labels)
    if reason := why_no_figure(labels, test):
        raise InputError(f"there is nothing to measure, as {reason}", cure="Label more entities.")


def _differ(labels: Labels) -> bool:
    sizes = labels.sizes
    return bool(((sizes > 0) & (sizes < len(labels))).any())
