"""The settings of estimators: declaring them, and checking them."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, dataclass_transform

from hetnet.core.errors import InputError, unknown_name


@dataclass_transform(eq_default=False)
def estimator(cls: Any = None, /, *, kw_only: bool = False) -> Any:
    """Make a class's fields its settings, which the constructor stores as scikit-learn asks."""
    return dataclass(cls, eq=False, repr=False, kw_only=kw_only)


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise unknown_name(name, str(value), choices)


def check_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}", cure=f"Use a whole number from {least}.")


def check_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not is_number or not low <= float(value) <= high:
        bounds = f"from {low}" + (f" to {high}" if high < math.inf else "")
        raise InputError(f"{name} is {value!r}", cure=f"Use a number {bounds}.")


def checked_list(name: str, values: Any) -> Collection[Any]:
    if isinstance(values, str) or not isinstance(values, Collection) or not len(values):
        raise InputError(f"{name} is {values!r}", cure="Give a list of one or more.")
    return values


class DefaultParts:
    """Lets `set_params(learner__C=...)` reach a part that was left to its default."""

    def set_params(self, **params: Any) -> Any:
        for name in {key.partition("__")[0] for key in params if "__" in key} - params.keys():
            if getattr(self, name, "") is None:
                setattr(self, name, self._default_parts().get(name))
        return super().set_params(**params)  # type: ignore[misc]

    def _default_parts(self) -> dict[str, Any]:
        return {}
