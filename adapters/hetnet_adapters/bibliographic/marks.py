"""How hetnet marks the labels that it adds to a record, so that none is read as a fact."""

import re

# What starts a keyword, or names the process in MARC's 883, by the label's origin. A write-back
# never puts an earlier of these in the place of a later one.
MARKS = {"model": "hetnet", "given": "hetnet-given", "person": "hetnet-person"}
ORIGINS = {mark: origin for origin, mark in MARKS.items()}
MARK = re.compile(f"((?i:{'|'.join(ORIGINS)})):")
# A person's decision that no label applies.
NO_LABEL = "(none)"
# The columns that a table gets.
PREDICTED, ORIGIN = "hetnet_predicted", "hetnet_origin"


def marked(label: str, origin: str = "model") -> str:
    """A label as a keyword. No program may cut it in two and so lose the mark.

    >>> marked("Databases, Protein"), marked("Cod", "person")
    ('hetnet: Databases - Protein', 'hetnet-person: Cod')
    """
    return f"{MARKS[origin]}: " + re.sub(r"\s*[,;]\s*", " - ", " ".join(label.split()))


def is_marked(keyword: str) -> bool:
    return bool(MARK.match(keyword.lstrip(" {*")))
