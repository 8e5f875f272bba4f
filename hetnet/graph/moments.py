"""Reading a column of dates, however it is written, as seconds since 1970 in UTC."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

import numpy as np
from dateutil import parser

from hetnet.core.errors import InputError
from hetnet.graph.views import finite_number

# A "count", such as the number of a week, has an order but no place in the calendar.
Notation = Literal["count", "s", "ms", "us", "ns", "calendar", "day first"]

DAY = 86_400.0
MONTH, YEAR = 31 * DAY, 366 * DAY
_PER_SECOND: dict[Notation, float] = {"ns": 1e9, "us": 1e6, "ms": 1e3, "s": 1, "count": 1}
# A year, a month or a day, with any zone that XML Schema allows after it.
_PERIOD = re.compile(r"([12]\d{3})(?:-?(0[1-9]|1[0-2])(?:-?([0-3]\d))?)?(?:\.0|Z|[+-]\d\d:\d\d)?")
_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d(?:\d\d)?\b.*")
_YEAR = re.compile(r"(?<![\d:.])[12]\d{3}(?![\d:])")
_LONGEST, _START = 40, datetime(1, 1, 1)


def notation_of(values: Sequence[str], name: str) -> Notation | None:
    """How most of a column's values are written; None unless they are dates or numbers.

    >>> [notation_of([value], "") for value in ("2017", "964982703", "31/1/2017", "7", "soon")]
    ['calendar', 's', 'day first', 'count', None]
    """
    sample = values[:: 1 + len(values) // 300]
    numbers = np.array([finite_number(value) for value in sample])
    if 2 * np.isfinite(numbers).sum() > len(sample):
        if np.mean([bool(_PERIOD.fullmatch(value)) for value in sample]) >= 0.9:
            return "calendar"
        # Unix times from 1973 on.
        size = np.nanmedian(np.abs(numbers))
        return next((unit for unit, per in _PER_SECOND.items() if size >= 1e8 * per), "count")
    if 2 * np.isfinite(moments(sample, "calendar")).sum() <= len(sample):
        return None
    found = [match for match in map(_YEAR_LAST.fullmatch, values) if match]
    if any(int(match[1]) > 12 or match[2] == "." for match in found):
        return "day first"
    unclear = [match[0] for match in found if int(match[1]) != int(match[3])]
    if unclear and all(int(match[3]) <= 12 for match in found):
        problem = f"{name} has dates such as {unclear[0]}, whose day and month may be either way"
        raise InputError(problem, cure="Write them like 2017-12-31.")
    return "calendar"


def moments(values: Sequence[str], notation: Notation) -> np.ndarray:
    """When each value begins; NaN if it is no date. A time without a zone is taken for UTC.

    >>> moments(["1970-01-02", "1970-01-01T02:00+01:00", "Jan 1970", "n.d."], "calendar").tolist()
    [86400.0, 3600.0, 0.0, nan]
    """
    if notation in _PER_SECOND:
        return np.array([finite_number(value) for value in values]) / _PER_SECOND[notation]
    return np.array([_moment(value.strip(), notation == "day first") for value in values], float)


def span_of(values: Sequence[str], notation: Notation) -> float:
    """The seconds that most of the values stand for: a year, a month, a day or none."""
    sample = values[:: 1 + len(values) // 300]
    if notation == "count":
        return 0.0
    spans = np.where(moments(sample, notation) % DAY == 0, DAY, 0.0)
    for row, period in enumerate(map(_PERIOD.fullmatch, sample)):
        if period and not period[3]:
            spans[row] = MONTH if period[2] else YEAR
    return float(np.quantile(spans, 0.5, method="lower"))


def _moment(text: str, day_first: bool) -> float:
    with suppress(ValueError, OverflowError):
        at = _datetime(text, day_first)
        return (at if at.tzinfo else at.replace(tzinfo=UTC)).timestamp()
    return math.nan


def _datetime(text: str, day_first: bool) -> datetime:
    if period := _PERIOD.fullmatch(text):
        year, month, day = (int(part or 1) for part in period.groups())
        return datetime(year, month, day)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    year_last, years = bool(_YEAR_LAST.fullmatch(text)), _YEAR.findall(text)
    if len(text) > _LONGEST or not (year_last or years):
        raise ValueError(text)
    with suppress(ValueError):
        first = day_first and year_last
        return parser.parse(text, default=_START, dayfirst=first, tzinfos=lambda _, s: s or 0)
    # As catalogues write a year: c1998, [1998?], 1998 Spring.
    if len(years) != 1 or len(text.split()) > 2:
        raise ValueError(text)
    return datetime(int(years[0]), 1, 1)
