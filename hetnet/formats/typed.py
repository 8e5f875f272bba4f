"""Columns of Python values as typed columns of text cells, whichever library held them."""

import datetime as dt
import hashlib
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import compress
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

import numpy as np

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.cells import LIST_SEPARATOR, clean, column_key
from hetnet.formats.grid import Cells
from hetnet.graph.labels import is_absent

ColumnType = Literal["text", "category", "number", "boolean", "date", "list", "vector"]


class Repeated(NamedTuple):
    """A column whose row i holds `values[codes[i]]`. They are listed as they first occur."""

    values: list[Any]
    codes: np.ndarray


# A column's name and values. None and NaN are missing.
Column = tuple[str, Sequence[Any] | Repeated]

_LISTS = (list, tuple, set, frozenset, np.ndarray)
# Hashes and UUIDs are no longer. Longer bytes, such as a picture, go by a digest.
_KEY_BYTES = 32
_UNCLEAN = "| ", " |", "||"
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,37}")


class TypedColumn(NamedTuple):
    name: str
    type: ColumnType
    cells: Cells


def typed_columns(
    columns: Iterable[Column], place: str, categories: Collection[str] = ()
) -> list[TypedColumn]:
    """Each with a name of its own, and the type of its values unless it is among `categories`."""
    found: dict[str, TypedColumn] = {}
    for given, values in columns:
        values, codes = values if isinstance(values, Repeated) else (values, np.arange(len(values)))
        for name, flat in _flattened(given.strip(), values, place):
            name = free_name(name, found)
            limits.check_table((len(found) + 1) * len(codes), len(found) + 1, place)
            type, cells = _typed(flat)
            type = "category" if given in categories else type
            found[column_key(name)] = TypedColumn(
                name, type, Cells(cells.values, cells.codes[codes])
            )
    if not found:
        raise InputError("the table has no columns", file=place, cure="Check that it is complete.")
    return list(found.values())


def free_name(name: str, keys: Collection[str]) -> str:
    """A name for the next column, whose column key is none of the earlier columns' `keys`."""
    name = name if column_key(name) else f"column {len(keys) + 1}"
    while column_key(name) in keys:
        name = f"{name} {len(keys) + 1}"
    return name


def whole_numbers_in(cells: list[Any]) -> list[Any]:
    """The texts as numbers if all are written as whole numbers are; else as they are.

    >>> whole_numbers_in(["7", None, "-1"]), whole_numbers_in(["7", "007"])
    ([7, None, -1], ['7', '007'])
    """
    if all(cell is None or _WHOLE.fullmatch(str(cell)) for cell in cells):
        return [None if cell is None else int(cell) for cell in cells]
    return cells


def _flattened(name: str, values: Sequence[Any], place: str, depth: int = 0) -> Iterator[Column]:
    """A column for each field of a struct, as in JSON. Lists of structs give lists."""
    if depth > limits.NESTING:
        problem = f"its values are nested more than {limits.NESTING} deep"
        raise InputError(problem, file=place, cure="Flatten them.")
    kinds = set(map(type, values))
    if any(issubclass(kind, _LISTS) for kind in kinds):
        values = [_items(value, place) if isinstance(value, _LISTS) else value for value in values]
    elif not any(issubclass(kind, dict) for kind in kinds):
        yield name, values
        return
    structs = (
        item
        for value in values
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, dict)
    )
    fields = dict.fromkeys(field for struct in structs for field in struct)
    limits.check_table(len(fields) * len(values), len(fields), place)
    if not fields:
        yield name, [None if isinstance(value, dict) else value for value in values]
    elif any(cell_of(_field(value, _NO_FIELD)) for value in values):
        yield name, [_field(value, _NO_FIELD) for value in values]
    for field in fields:
        inner = [_field(value, field) for value in values]
        yield from _flattened(f"{name}.{field}", inner, place, depth + 1)


_NO_FIELD = object()


def _field(value: Any, field: Any) -> Any:
    """A field of a struct, or of each struct in a list. `_NO_FIELD` asks for all but structs."""
    if isinstance(value, list):
        return [_field(item, field) for item in value]
    if isinstance(value, dict):
        return value.get(field)
    return value if field is _NO_FIELD else None


def _items(value: Any, place: str) -> list[Any]:
    """A list without lists inside it."""
    for _ in range(limits.NESTING):
        if isinstance(value, np.ndarray):
            value = value.ravel().tolist() if value.dtype.kind not in "Mm" else list(value.ravel())
        value = sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)
        if not any(issubclass(kind, _LISTS) for kind in set(map(type, value))):
            return value
        value = [item for part in value for item in (part if isinstance(part, _LISTS) else [part])]
    problem = f"its values are nested more than {limits.NESTING} deep"
    raise InputError(problem, file=place, cure="Flatten them.")


def _typed(values: Sequence[Any]) -> tuple[ColumnType, Cells]:
    if _are_plain_ids(values):
        return "text", Cells(list(values), np.arange(len(values), dtype=np.int32))
    cells = Cells.of(_cells_of(values))
    kinds = set(map(type, compress(values, cells.is_filled.tolist())))
    if list in kinds:
        lists = [value for value in values if isinstance(value, list) and value]
        return "vector" if _are_vectors(lists) else "list", cells
    types = set(map(_type_of, kinds))
    return types.pop() if len(types) == 1 else "text", cells


def _are_plain_ids(values: Sequence[Any]) -> bool:
    """Whether they are distinct, and are their own cells. This is far quicker than making those."""
    if set(map(type, values)) != {str}:
        return False
    text = "|".join(["", *values, ""])
    is_clean = text.isascii() and text.isprintable() and not any(map(text.__contains__, _UNCLEAN))
    return is_clean and len(set(values)) == len(values)


def _cells_of(values: Sequence[Any]) -> Iterable[str]:
    """As `cell_of`, which is slow for the two commonest kinds of column."""
    kinds = set(map(type, values))
    if kinds == {int}:
        return map(str, values)
    if kinds <= {str, type(None)}:
        return (
            v if v and v.isascii() and v.isprintable() and v[0] != " " != v[-1] else cell_of(v)
            for v in values
        )
    return map(cell_of, values)


def _type_of(kind: type) -> ColumnType:
    if issubclass(kind, bool | np.bool_):
        return "boolean"
    if issubclass(kind, dt.date | np.datetime64):
        return "date"
    return "number" if issubclass(kind, Real | Decimal | dt.timedelta | dt.time) else "text"


def _are_vectors(lists: list[list[Any]]) -> bool:
    """Numbers, equally many in each row. A list of ids has no fractions, and no value twice."""
    if len(set(map(len, lists))) > 1 or len(lists[0]) < 2:
        return False
    kinds = {kind for items in lists for kind in set(map(type, items))} - {type(None)}
    return set(map(_type_of, kinds)) == {"number"} and any(
        len(set(items)) < len(items) or any("." in cell_of(item) for item in items)
        for items in lists
    )


def cell_of(value: Any) -> str:
    """A value as text. A time with a zone is in UTC. Durations and times of day are seconds.

    >>> [cell_of(v) for v in (3.0, 0.5, math.inf, True, dt.timedelta(minutes=1), ["a", 2])]
    ['3', '0.5', '', 'true', '60', 'a\\x1f2\\x1f']
    """
    if isinstance(value, str):
        # Half of a surrogate pair is no character, and could not be written later.
        text = value if value.isascii() else value.encode(errors="replace").decode()
        return clean(text.replace(LIST_SEPARATOR, " "))
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        return repr(float(value)) if math.isfinite(value) else ""
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, np.datetime64 | np.timedelta64):
        return cell_of(value.astype(f"{value.dtype.kind}8[us]").item())
    if isinstance(value, int | Integral):
        return str(int(value))
    if isinstance(value, list):
        # A gap keeps its place in a list, which may be a vector.
        items = list(map(cell_of, value))
        return LIST_SEPARATOR.join([*items, ""]) if any(items) else ""
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return str(int(value))
    if isinstance(value, Real | Decimal):
        return cell_of(float(value))
    if isinstance(value, dt.datetime) and value.tzinfo:
        return cell_of(value.astimezone(dt.UTC).replace(tzinfo=None))
    if isinstance(value, dt.date):
        # pandas has no type for a day: its days are midnights.
        return value.isoformat().removesuffix("T00:00:00") if value == value else ""
    if isinstance(value, dt.timedelta):
        return cell_of(value.total_seconds())
    if isinstance(value, dt.time):
        return cell_of(
            value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
        )
    if isinstance(value, bytes | bytearray | memoryview):
        return _text_of_bytes(bytes(value))
    return "" if np.ndim(value) == 0 and is_absent(value) else cell_of(str(value))


def _text_of_bytes(data: bytes) -> str:
    """Hive and Impala store text as bytes."""
    text = data.decode(errors="replace")
    if "\ufffd" not in text and "".join(text.split()).isprintable():
        return cell_of(text)
    return (data if len(data) <= _KEY_BYTES else hashlib.sha256(data).digest()).hex()
