"""Which values of a column stand for no value, as far as the rest of the column shows."""

import re
import shlex
from collections.abc import Callable, Collection
from typing import NamedTuple

from hetnet.graph.keys import id_key

# What programs write, which names no class.
WRITTEN = frozenset({"NaN", "NaT", "<NA>", "<na>", "#N/A", "#NA", "#NULL!", "#NV", "\\N", "NULL"})
# A formula that failed, which among numbers is worth a warning.
ERRORS = frozenset({"#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"})
_WORDS = ("na", "n/a", "n.a.", "nan", "null", "none")
_SIGNS = frozenset({"-", "--", "–", "—", "?", "."})
# Among numbers, each of these stands for a missing one.
MARKS = WRITTEN.union(_SIGNS, _WORDS, map(str.upper, _WORDS), map(str.capitalize, _WORDS))
MINUS_ONE = frozenset({"-1", "-1.0", "-1,0"})
_NUMBER = re.compile(r"[-+−$€£¥]{0,2}[.,]?\d[\d.,:/ '-]*(?:[eE][-+]?\d+|T[\d:.+Z-]+|[%$€£¥])?")
_CODE = re.compile(r"[A-Z][A-Z0-9&/-]{1,5}")
# Beside these, NA is North America.
_REGIONS = frozenset({"EU", "EMEA", "APAC", "APJ", "LATAM", "MENA", "EUW", "EUROPE", "ASIA"})
_LOGICAL = frozenset({"TRUE", "FALSE", "T", "F", "YES", "NO"})
_SIGNED = re.compile(r"(?i).*(?:sentiment|polarity|stance).*")


class Marks(NamedTuple):
    """Values that surely stand for no value, and those that may as well be real."""

    sure: frozenset[str]
    doubtful: frozenset[str] = frozenset()


def missing_marks(
    values: Collection[str], has_gaps: bool = False, na_elsewhere: bool = False
) -> Marks:
    """The marks among a column's distinct values.

    `has_gaps` says that the column also has empty cells, and `na_elsewhere` that the file writes
    NA for a missing value in another column.

    >>> [sorted(missing_marks(values).sure) for values in (["fish", "NA"], ["EU", "NA"])]
    [['NA'], []]
    """
    marks = MARKS.intersection(values)
    rest = [value for value in values if value not in marks] if marks else []
    sample = rest[:: len(rest) // 1000 + 1]
    if sum(bool(_NUMBER.fullmatch(value)) for value in sample) >= 0.9 * len(sample):
        return Marks(marks)
    found = {mark: _is_missing(mark, rest, has_gaps, na_elsewhere) for mark in marks}
    sure = frozenset(mark for mark in marks if found[mark])
    return Marks(sure, frozenset(mark for mark in marks if found[mark] is None))


def label_marks(
    labels: Collection[str], name: str, has_gaps: bool, na_elsewhere: bool = False
) -> Marks:
    """`missing_marks`, and -1 where it means unlabelled as in scikit-learn and ASReview.

    >>> [set(label_marks(y.split(), "y", False).doubtful) for y in ("-1 1", "-1 0 1")]
    [set(), {'-1'}]
    """
    sure, doubtful = missing_marks(labels, has_gaps, na_elsewhere)
    minus = MINUS_ONE.intersection(labels)
    rest = set(map(id_key, set(labels) - minus - sure)) if minus else set()
    is_scale = _SIGNED.fullmatch(name) or ((has_gaps or sure) and rest == {"0", "1"})
    if len(rest) < 2 or is_scale or any(label[:1] in "-+" for label in rest):
        return Marks(sure, doubtful)
    if any(map(_NUMBER.fullmatch, rest)):
        return Marks(sure, doubtful | minus)
    return Marks(sure | minus, doubtful)


def given_marks(missing: Collection[str], is_column: Callable[[str], bool]) -> set[str]:
    """The keys of the marks that the user named for a column, as MARK or COLUMN=MARK."""
    settings = [missing] if isinstance(missing, str) else map(str, missing)
    pairs = (setting.rpartition("=") for setting in settings)
    return {id_key(mark) for column, _, mark in pairs if not column or is_column(column)}


def doubt_about(marks: Collection[str], column: str) -> str:
    """The refusal for a column of labels with doubtful marks, if it has any."""
    if not marks:
        return ""
    mark = min(marks)
    setting = shlex.quote(f"{column}={id_key(mark)}")
    return (
        f"{mark!r} in {column!r} may be a class, or mean unlabelled. "
        f"Say which: --missing {setting} for unlabelled, or --exact-labels for a class."
    )


def _is_missing(mark: str, rest: list[str], has_gaps: bool, na_elsewhere: bool) -> bool | None:
    """None where the other values, which are no numbers, leave it open."""
    if mark in WRITTEN:
        return True
    if mark in _SIGNS:
        # Plus and minus, or the tags of punctuation.
        return not any(len(value) < 3 and not any(map(str.isalnum, value)) for value in rest)
    if mark == "NA":
        are_regions = any(value.upper() in _REGIONS for value in rest)
        if set(rest) <= _LOGICAL or not (are_regions or all(map(_CODE.fullmatch, rest))):
            return True
        is_real = are_regions or (has_gaps and all(len(value) == 2 for value in rest))
        return False if is_real and not na_elsewhere else None
    if mark in ("None", "null"):
        # Python's and JSON's words, unless they are spelt like their neighbours: None, Mild.
        is_alike = mark == "None" and any(value[0].isupper() for value in rest)
        return False if is_alike or has_gaps else None
    if mark.lower() in ("n/a", "n.a."):
        # "Not applicable" is an answer.
        return None if {"yes", "no"} <= {value.lower() for value in rest} else True
    if mark in ("na", "nan"):
        # Nauruan and Min Nan, among the codes of languages.
        return None if len(rest) > 4 and all(len(value) <= 3 for value in rest) else True
    return mark == "NAN"
