"""When labels are too few, or too alike, for a figure of quality."""

from hetnet.core.errors import InputError
from hetnet.graph import Labels

# With fewer, even a perfect result is compatible with one error in three.
LEAST_LABELLED = 10


def why_no_figure(labels: Labels) -> str:
    """What keeps cross-validation on these labels from telling anything; empty if nothing does.

    >>> why_no_figure(Labels.of(["a", "b"] * 5)), why_no_figure(Labels.of(["a"] * 10))
    ('', 'all labelled entities have the same class')
    """
    if len(labels) == 1:
        return "only one entity has a label"
    if not _differ(labels):
        return "all labelled entities have the same class"
    if len(labels) < LEAST_LABELLED:
        return f"{len(labels)} labelled entities are too few, and it takes {LEAST_LABELLED}"
    return ""


def check_measurable(labels: Labels) -> None:
    """Refuse training labels with which no model could be wrong."""
    if not _differ(labels):
        problem = f"there is nothing to measure, as {why_no_figure(labels)}"
        raise InputError(problem, cure="Label some entities of another class.")


def _differ(labels: Labels) -> bool:
    sizes = labels.sizes
    return bool(((sizes > 0) & (sizes < len(labels))).any())
