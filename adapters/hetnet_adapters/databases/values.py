"""The values that a column means, where the database stores them as something else."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from hetnet_adapters.databases.base import Declared


def meant(values: Sequence[Any], declared: Declared) -> Sequence[Any]:
    """A column changes only if all its values allow it.

    >>> meant([1, 0, None], "boolean"), meant(['["a"]', ""], "text"), meant(["[sic]"], "text")
    ([True, False, None], [['a'], None], ['[sic]'])
    """
    first = next((value for value in values if value is not None and value != ""), None)
    convert: Any = None
    if declared == "boolean":
        convert = _TRUTHS.__getitem__
    elif declared == "date" and isinstance(first, str):
        convert = datetime.fromisoformat
    elif isinstance(first, str) and first.lstrip().startswith(("[", "{")):
        convert = json.loads
    if convert:
        with suppress(KeyError, TypeError, ValueError, RecursionError):
            return [None if value is None or value == "" else convert(value) for value in values]
    return values


_TRUTHS = {
    value: truth
    for truth, values in ((True, (1, "1", "t", "true")), (False, (0, "0", "f", "false")))
    for value in values
}


def is_mixed(values: Sequence[Any]) -> bool:
    """Whether text stands among numbers, as NA does where a CSV file was imported."""
    kinds = {type(value) for value in values if value != ""}
    return str in kinds and not kinds.isdisjoint((int, float))
