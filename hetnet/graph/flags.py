"""Columns of flags, one for each class."""

from collections.abc import Iterable

from hetnet.graph.keys import label_key

_SET = frozenset({"1", "true", "t", "yes", "y", "x", "✓", "✔", "wahr", "vrai"})
_UNSET = frozenset({"0", "false", "f", "no", "n", "falsch", "faux"})


def flags_in(values: Iterable[str]) -> dict[str, bool] | None:
    """Whether each of a column's values is a tick; None if the column holds anything else.

    >>> flags_in(["1.0", "0.0"]), flags_in(["1", "2"])
    ({'1.0': True, '0.0': False}, None)
    """
    keys = {value: label_key(value) for value in set(values)}
    # Either letter is a tick, but together they are two classes.
    if not _SET.union(_UNSET).issuperset(keys.values()) or {"x", "y"} <= set(keys.values()):
        return None
    return {value: keys[value] in _SET for value in sorted(keys, reverse=True)}
