"""How hetnet marks the labels that it adds to a record, so that none is read as a fact."""

import re
from typing import NamedTuple

# What starts a keyword, or names the process in MARC's 883, by the label's origin. A write-back
# never puts an earlier of these in the place of a later one.
MARKS = {"model": "hetnet", "given": "hetnet-given", "person": "hetnet-person"}
ORIGINS = {mark: origin for origin, mark in MARKS.items()}
MARK = re.compile(f"((?i:{'|'.join(ORIGINS)})):")
_TASK = re.compile(r"(.*?)\s*(?:\(for ([\w.-]+)\))?", re.DOTALL)
# A person's decision that no label applies.
NO_LABEL = "(none)"
# The columns that a table gets.
PREDICTED, ORIGIN = "hetnet_predicted", "hetnet_origin"


class Mark(NamedTuple):
    label: str
    origin: str
    # Empty for a guess, and for labels that belong to no field or relation.
    task: str


def marked(label: str, origin: str = "model", task: str = "") -> str:
    """A label as a keyword, with no separator at which a program could cut off the mark.

    >>> marked("Databases, Protein"), marked("1", "person", "included")
    ('hetnet: Databases - Protein', 'hetnet-person: 1 (for included)')
    """
    text = re.sub(r"\s*[,;]\s*", " - ", " ".join(label.split()))
    return f"{MARKS[origin]}: {text}" + f" (for {task})" * bool(task)


def mark_in(keyword: str) -> Mark | None:
    """What `marked` was given."""
    if (found := MARK.search(keyword)) and (rest := _TASK.fullmatch(keyword, found.end())):
        return Mark(rest[1].strip(), ORIGINS[found[1].lower()], rest[2] or "")
    return None


def is_marked(keyword: str) -> bool:
    return ":" in keyword and bool(MARK.match(keyword.lstrip(" {*")))
