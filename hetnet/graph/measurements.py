"""Telling a column of measurements from one of classes that are numbered."""

import re
from collections import Counter
from collections.abc import Collection

from hetnet.core.errors import InputError, listed
from hetnet.graph.keys import id_key

_NUMBER = re.compile(r"[-+]?[$€£]?(?=[.\d])([\d,]*)(?:\.(\d*))?(?:[eE][-+]?\d+)?\s?[%€]?", re.ASCII)
_OF_CLASSES = re.compile(r"(?i)label|class|categor|topic|subject|code|id$")
_OF_MEASURES = re.compile(
    r"(?i)(?<![a-z])(?:age|height|weight|length|duration|price|cost|amount|count|income|salary"
    r"|quantity|temperature|pressure|percent(?:age)?)(?![a-z_ ]*(?:group|band))(?![a-z])"
)
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?$|\d{4,}$)")


def check_are_classes(labels: Collection[object], entities: int, cure: str, name: str = "") -> None:
    """Refuse distinct `labels`, of so many entities, that measure or count something.

    `name` is that of their relation, if they have one.
    """
    if _are_measurements(labels, entities, name):
        raise InputError(
            f"the labels look like measurements, not classes: {entities:,} entities have "
            f"{len(labels):,} different numbers, such as {listed(list(labels)[:3])}",
            cure=f"Group them into ranges first. If each number is a class, {cure}.",
        )


def _are_measurements(labels: Collection[object], entities: int, name: str = "") -> bool:
    """Whether numbers hardly repeat, or are too many and too scattered to be codes.

    >>> _are_measurements([0.5, 1.7, 2.1, 3.3, 8.25], 5), _are_measurements([530.12, 551.2], 9)
    (True, False)
    """
    texts = (_DECIMAL_COMMA.sub(".", id_key(label)) for label in labels)
    numbers = [(m[1].replace(",", ""), m[2] or "") for t in texts if (m := _NUMBER.fullmatch(t))]
    count = len(numbers)
    if count < max(5, 0.9 * len(labels)):
        return False
    are_codes = bool(_OF_CLASSES.search(name))
    if count > 10 and _OF_MEASURES.search(name) and not are_codes:
        return True
    if _are_notations(numbers, entities):
        return False
    if any(fraction for _, fraction in numbers):
        return count > 30 or count > 0.75 * entities
    values = [float(whole or 0) for whole, _ in numbers]
    spread = (max(values) - min(values) + 1) / count
    hardly_repeat = count > (0.5 if spread > 2 else 0.9) * entities
    widths = {len(whole) for whole, _ in numbers}
    are_scattered = count > 100 and spread > (2 if name else 10) and len(widths) > 2
    # Classes are numbered from 0 or 1. Ages fill a range that starts further up.
    fill_a_range = count > 20 and spread < 1.5 and 5 <= min(values) < 100
    is_wide = (are_scattered or fill_a_range) and not are_codes
    return is_wide or (hardly_repeat and count > (10 if spread > 2 else 20))


def _are_notations(numbers: list[tuple[str, str]], entities: int) -> bool:
    """Dewey's and the like have leading zeros, or three digits and vary in depth or repeat."""
    if any(len(whole) > 1 and whole[0] == "0" for whole, _ in numbers):
        return True
    precisions = Counter(len(fraction) for _, fraction in numbers)
    is_varied = max(precisions.values()) <= 0.7 * len(numbers) and max(precisions) < 10
    return (is_varied or entities >= 3 * len(numbers)) and all(
        len(whole) == 3 for whole, _ in numbers
    )
