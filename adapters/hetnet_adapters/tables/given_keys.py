"""The keys that the user gives, as TABLE.COLUMN=TABLE."""

import re
from collections.abc import Iterator, Mapping

from hetnet.core.errors import InputError, listed, unknown_name
from hetnet.formats.cells import column_key
from hetnet_adapters.tables.keys import Key, TablesByName
from hetnet_adapters.tables.nodes import NodeTables

_FORM = "Write it like Track.AlbumId=Album, or Track.Bytes=none."


def given_keys(
    given: Mapping[str, str | None], tables: TablesByName
) -> Iterator[tuple[NodeTables, tuple[str, ...], Key | None]]:
    """A table, some of its columns, and the key that they are, if any."""
    for left, right in given.items():
        if not isinstance(left, str) or not isinstance(right, str | None):
            raise InputError(f"the key {left!r}: {right!r} is not made of names", cure=_FORM)
        if "." not in left:
            raise InputError(f"the key {left!r} names no table and column", cure=_FORM)
        group, columns = _parsed(left, tables)
        if not columns:
            raise InputError(f"the key {left!r} names no column", cure=_FORM)
        if right is None or (right.strip().lower() == "none" and not tables.named(right)):
            yield group, columns, None
            continue
        target, to = _parsed(right, tables)
        to = to or _likeliest(group, columns, target)
        _check(f"{left}={right}", group, columns, target, to)
        yield group, columns, Key(columns, target, to, "set by --key")


def table_names_in(given: Mapping[str, str | None]) -> set[str]:
    """Whatever may be a table's name in these keys, as a column key."""
    texts = (str(text) for pair in given.items() for text in pair if text)
    return {column_key(table) for text in texts for table, _ in _cuts(text)}


def _cuts(text: str) -> list[tuple[str, str]]:
    """The names of tables and of columns may have dots of their own."""
    dots = [match.start() for match in re.finditer(r"\.", text)]
    return [(text[:dot].strip(), text[dot + 1 :]) for dot in (len(text), *reversed(dots))]


def _parsed(text: str, tables: TablesByName) -> tuple[NodeTables, tuple[str, ...]]:
    name, rest = next((cut for cut in _cuts(text) if tables.named(cut[0])), _cuts(text)[-1])
    found = tables.named(name)
    if not found:
        raise unknown_name("table", name, [group.name for group in tables.groups])
    if len(found) > 1:
        places = listed(group.place for group in found)
        raise InputError(f"{name!r} names several tables: {places}", cure="Rename one of them.")
    group = found[0]
    parts = [rest] if column_key(rest) in group.headings else re.split(r"[,+]", rest.strip("() "))
    for part in parts if rest else ():
        if column_key(part) not in group.headings:
            raise unknown_name(f"column of {group.name}", part.strip(), group.headings.values())
    return group, tuple(map(column_key, parts)) if rest else ()


def _likeliest(group: NodeTables, columns: tuple[str, ...], target: NodeTables) -> tuple[str, ...]:
    """The target's id, unless other columns of it hold more of the values."""
    choices = [target.id_columns] * (len(target.id_columns) == len(columns))
    if target is not group and all(key in target.headings for key in columns):
        choices.append(columns)
    if len(columns) == 1:
        own = (key for key in target.headings if target is not group or (key,) != columns)
        choices += [(key,) for key in own if target.is_unique((key,)) and target.size]
    shares = {to: _share(group, columns, target, to) for to in choices}
    if shares.get(target.id_columns, 0) >= 0.5:
        return target.id_columns
    return max(shares, key=shares.__getitem__, default=())


def _share(
    group: NodeTables, columns: tuple[str, ...], target: NodeTables, to: tuple[str, ...]
) -> float:
    own = group.values_in(columns)
    return len(own & target.values_in(to)) / len(own) if own else 1


def _check(
    key: str, group: NodeTables, columns: tuple[str, ...], target: NodeTables, to: tuple[str, ...]
) -> None:
    cure = f"Name the columns that it refers to, as {target.name}.COLUMN or {target.name}.A,B."
    if len(to) != len(columns):
        wanted = f"{len(columns)} column{'s' * (len(columns) > 1)}"
        raise InputError(f"the key {key} needs {wanted} to name a row", cure=cure)
    spelt = target.spelling(to)
    if to != target.id_columns and not target.is_unique(to):
        problem = f"the key {key} cannot name one row, as the values of {spelt} repeat"
        raise InputError(problem, file=target.place, cure=cure)
    if target.size and not group.earlier.notes and not _share(group, columns, target, to):
        examples = listed(sorted(group.values_in(columns)), 3)
        problem = f"the key {key} names no row: {spelt} has none of {examples}"
        raise InputError(problem, file=group.place, cure=cure)
