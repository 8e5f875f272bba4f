"""How a prediction is marked in the user's own records, so that it is never read as a fact."""

import re

# Starts a predicted keyword.
MARK = "hetnet:"
# The column that a table gets.
PREDICTED = "hetnet_predicted"


def marked(label: str) -> str:
    """A predicted label as a keyword. No program may cut it in two and so lose the mark.

    >>> marked("Databases, Protein")
    'hetnet: Databases - Protein'
    """
    return f"{MARK} " + re.sub(r"\s*[,;]\s*", " - ", " ".join(label.split()))


def is_marked(keyword: str) -> bool:
    return keyword.lstrip(" {*")[: len(MARK)].lower() == MARK
