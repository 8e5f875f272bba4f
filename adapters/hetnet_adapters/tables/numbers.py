"""Numbers and dates as people write them."""

import datetime
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from hetnet.graph.missing import MARKS

_ORNAMENT = re.compile(r"^[$€£¥]\s*|(?<=^-)[$€£¥]|\s*[%$€£¥]$|(?<=\d)[\s'’](?=\d{3}(?!\d))")
_PATTERN = r"[+-]?(?:(?:0|[1-9]\d*|[1-9]\d{0,2}(?:G\d{3})+)(?:D\d*)?|D\d+)(?:[eE][+-]?\d+)?"
_NUMBER = {
    ".": re.compile(_PATTERN.replace("G", ",").replace("D", r"\."), re.ASCII),
    ",": re.compile(_PATTERN.replace("G", r"\.").replace("D", ","), re.ASCII),
}
# As programs write numbers. Most cells are such, and need no more than `float`.
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,18})(?:\.\d+)?(?:e[+-]?\d\d?)?", re.ASCII)
_DIGIT = re.compile(r"\d")
_TIME = r"(?:[T ]\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}", re.ASCII)
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_TIME}", re.ASCII)
_CLOCK = re.compile(
    r"[T ](\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?(?:([AaPp])\.?[Mm]\.?)? ?(Z|UTC|[+-][\d:]{2,5})?$",
    re.ASCII,
)
_SERIAL = re.compile(r"([1-7]\d{4})(?:[.,]\d+)?", re.ASCII)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY, _MONTH = r"(?P<day>\d\d?)", r"(?P<month>[A-Za-z]{3})[a-z]*\.?"
_DAY_MONTH = re.compile(rf"{_DAY}[ -]{_MONTH}[ -](?P<year>\d{{4}})")
_MONTH_DAY = re.compile(rf"{_MONTH} {_DAY},? (?P<year>\d{{4}})")


def number(cell: str, mark: str = ".") -> float | None:
    """The value of a cell with this decimal mark. `007` is a code, not a number.

    >>> number("1.234,5", ","), number("$1,200"), number("007")
    (1234.5, 1200.0, None)
    """
    if cell.isascii() and cell.isdigit() and cell[0] != "0" and len(cell) < 20:
        return float(cell)
    if mark == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    text = _ORNAMENT.sub("", unicodedata.normalize("NFKC", cell).replace("−", "-"))
    if not _NUMBER[mark].fullmatch(text):
        return None
    value = float(text.replace("," if mark == "." else ".", "").replace(",", "."))
    return value if math.isfinite(value) else None


def date(cell: str, day_first: bool) -> str | None:
    """A date in ISO form."""
    if found := _YEAR_FIRST.fullmatch(cell):
        year, month, day = found.groups()
    elif found := _YEAR_LAST.fullmatch(cell):
        month, day, year = found.group(2, 1, 3) if day_first else found.groups()
    elif found := _DAY_MONTH.fullmatch(cell) or _MONTH_DAY.fullmatch(cell):
        year, day, name = found["year"], found["day"], found["month"].lower()
        month = str(_MONTHS.index(name) + 1 if name in _MONTHS else 0)
    else:
        return None
    try:
        return datetime.date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None


def time_of_day(cell: str) -> str:
    """What follows the day in the ISO form of a date; nothing at midnight, as pandas writes days.

    >>> time_of_day("2020-01-31 09:05:07+01:00"), time_of_day("1/31/2020 9:05 PM")
    ('T09:05:07+01:00', 'T21:05:00')
    """
    if not (found := _CLOCK.search(cell)):
        return ""
    hour, minute, second, fraction, half, zone = found.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    zone = "Z" if zone == "UTC" else zone
    try:
        time = datetime.time.fromisoformat(f"{hours:02}:{minute}:{second or '00'}{fraction}{zone}")
    except ValueError:
        return ""
    return f"T{time.isoformat()}".removesuffix("T00:00:00")


def serial_date(cell: str) -> str | None:
    """The date that a spreadsheet means by a number of days, from 1927 to 2099.

    >>> serial_date("43831"), serial_date("2020")
    ('2020-01-01', None)
    """
    if not (found := _SERIAL.fullmatch(cell)) or int(found[1]) > 73050:
        return None
    return (datetime.date(1899, 12, 30) + datetime.timedelta(int(found[1]))).isoformat()


@dataclass(frozen=True)
class Notation:
    """How one column writes its values."""

    mark: str
    day_first: bool

    def value(self, cell: str) -> float | str | None:
        found = number(cell, self.mark)
        return date(cell, self.day_first) if found is None else found


def notation_of(cells: Iterable[str], separator: str | None) -> tuple[Notation, str | None]:
    """The notation that reads the most cells, and a cell that another would read otherwise."""
    unclear = [cell for cell in cells if not cell.isdigit()]
    if separator != ";" and all(map(_PLAIN.fullmatch, unclear)):
        return Notation(".", False), None
    # Where commas are decimal marks, spreadsheets put semicolons between cells.
    continental = separator == ";" and any("," in cell for cell in unclear)
    dotted = any(cell.count(".") == 2 for cell in unclear)
    marks = {m: [number(cell, m) for cell in unclear] for m in (",." if continental else ".,")}
    orders = {first: [date(cell, first) for cell in unclear] for first in (dotted, not dotted)}
    mark = min(marks, key=lambda m: marks[m].count(None))
    day_first = min(orders, key=lambda first: orders[first].count(None))
    for one, other in (marks.values(), orders.values()):
        if one.count(None) == other.count(None):
            for cell, first, second in zip(unclear, one, other, strict=True):
                is_usual = "," not in cell and separator != ";" and isinstance(first, float)
                if first != second and not is_usual and not dotted:
                    return Notation(mark, day_first), cell
    return Notation(mark, day_first), None


def share_of_numbers(cells: list[str]) -> float:
    present = [cell for cell in cells if cell not in MARKS]
    if present and all(map(_PLAIN.fullmatch, present)):
        return 1
    uses = Counter(filter(_DIGIT.search, present))
    notation, _ = notation_of(uses, None)
    found = sum(count for cell, count in uses.items() if notation.value(cell) is not None)
    # One typo does not make a short column text.
    return min(1, (found + (found > 3)) / max(1, len(present)))
