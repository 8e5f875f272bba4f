"""Which tables of a database are read, and under what names."""

from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase

from hetnet.core.errors import listed, unknown_name
from hetnet.core.notices import notice
from hetnet.formats import Reading, Source
from hetnet.formats.cells import column_key
from hetnet_adapters.databases.base import Database, Kind, Name


def short_names(database: Database, names: Iterable[Name]) -> dict[Name, str]:
    """A name that is each table's own, whatever its case. It has the schema only if it must."""
    names = sorted(names, key=lambda name: (name[0] != database.schema, name))
    uses, found, taken = Counter(column_key(name) for _, name in names), {}, set[str]()
    for schema, name in names:
        is_plain = schema == database.schema or uses[column_key(name)] == 1
        short = name if is_plain else f"{schema}.{name}"
        while not column_key(short) or column_key(short) in taken:
            short = f"{short} {len(taken) + 1}"
        taken.add(column_key(short))
        found[schema, name] = short
    return found


def chosen(
    catalog: dict[Name, Kind], shown: dict[Name, str], source: Source, reading: Reading
) -> list[Name]:
    """A view repeats what tables hold, and may repeat the labels. So it is read only on request."""

    def of_kind(kind: Kind) -> list[Name]:
        return [name for name in shown if catalog[name] == kind]

    if patterns := reading.options.tables:
        picked = {
            name for pattern in patterns for name in _matching(pattern, catalog, shown, source)
        }
        return [name for name in shown if name in picked]
    if earlier := _read_earlier(shown, reading):
        return earlier
    if forbidden := [shown[name] for name in of_kind("forbidden")]:
        reading.warn(f"passed over {listed(forbidden)}, which this user may not read", source)
    tables, views = of_kind("table"), of_kind("view")
    if tables and views:
        names = listed(shown[name] for name in views)
        notice(f"{source}: passed over the views or virtual tables {names}; --table picks them.")
    return tables or views


def _matching(
    pattern: str, catalog: dict[Name, Kind], shown: dict[Name, str], source: Source
) -> list[Name]:
    """The table of that very name if there is one; else all that fit it, whatever their case."""
    spellings = {name: (short, ".".join(name)) for name, short in shown.items()}
    found = [name for name, own in spellings.items() if pattern in own]
    found = found or [
        name
        for name, own in spellings.items()
        if any(text.lower() == pattern.lower() for text in own)
    ]
    found = found or [
        name
        for name, own in spellings.items()
        if catalog[name] == "table"
        if fnmatchcase((own[1] if "." in pattern else name[1]).lower(), pattern.lower())
    ]
    if not found:
        raise unknown_name("table", pattern, shown.values()).at(source)
    return found


def _read_earlier(shown: dict[Name, str], reading: Reading) -> list[Name]:
    """For a model, the tables that it was trained on."""
    like = reading.options.like
    places = {column.file for column in like.whole.report.columns} if like else set()
    return [name for name, short in shown.items() if any(is_table_of(p, short) for p in places)]


def is_table_of(place: str, name: str) -> bool:
    """Whether a column's place in a graph's report is a table of that name."""
    return place.endswith(f" ({name})")
