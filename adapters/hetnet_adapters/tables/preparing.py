"""A table without what programs add in saving it, so that it reads like a clean one."""

import re
from dataclasses import replace

from hetnet.core.errors import InputError
from hetnet.formats import Reading, ReadOptions
from hetnet.formats.cells import LIST_SEPARATOR
from hetnet.formats.ids import check_not_rounded, whole_numbers
from hetnet.formats.lists import printed_lists, split
from hetnet.formats.missing import known_values, without_missing
from hetnet.formats.tables import Table, column_key
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.earlier import odd_ids
from hetnet_adapters.tables.roles import given_roles, is_label, link_role
from hetnet_adapters.tables.values import Values


def prepared(table: Table, reading: Reading) -> Table:
    """The same rows, with a name of its own for every column."""
    options, given = reading.options, given_roles(reading.options)
    twins = _twins(table, options)
    table = _with_names(replace(table, rows=table.grid))
    keys = table.keys
    labels = {i for i, key in enumerate(keys) if is_label(key, options)}.union(*twins)
    ends = next((pair for pair in headings.ENDS if set(pair) <= set(keys)), ())
    ids = {
        position
        for position, key in enumerate(keys)
        if given.get(key, "id" if key in (*headings.ROW_ID, *ends) else "") == "id"
        and key not in options.label_keys
    }
    table = without_missing(table, reading, labels, ids)
    spellings = {}
    for position, (name, key) in enumerate(zip(table.header, keys, strict=True)):
        if position in ids and table.types.get(key, "text") == "text":
            cure = "" if key in ends else f"do without them: --column {name}=ignore"
            check_not_rounded(table, position, cure, repeated=key not in ends)
        if position in ids and options.like is not None and odd_ids(options.like):
            # The model's results go on naming entities as 5.0.
            continue
        if given.get(key) == "text" or headings.TEXT.fullmatch(key):
            continue
        if table.types.get(key, "text") != "text":
            continue
        cells = list(filter(None, table.cells(position).values))
        lists = {} if position in ids else printed_lists(cells)
        # A model that was trained on such cells knows them only as they are written.
        if lists and options.like and not known_values(options.like, name).isdisjoint(lists):
            lists = {}
        if position in labels and (options.label_separator or "").lower() == "none":
            lists = {}
        spellings[position] = lists or whole_numbers(cells)
    table = table.respelt(spellings)
    return _joined(table, twins, options) if twins else table


def check_header(table: Table) -> None:
    names = table.header
    recurs = (name and name in table.column(i) for i, name in enumerate(names[:50]))
    if headings.KNOWN.isdisjoint(table.keys) and (
        any(recurs) or all(name.isdigit() for name in names)
    ):
        raise InputError(
            "the first row looks like data, not like a header",
            file=table.source,
            line=table.header_line,
            cure="Add a row of column names, such as id,text,label or source,target.",
        )


def _with_names(table: Table) -> Table:
    header: dict[str, str] = {}
    for position, name in enumerate(table.header, 1):
        name = name if column_key(name) else f"column {position}"
        while column_key(name) in header:
            name = f"{name} {position}"
        header[column_key(name)] = name
    return replace(table, header=list(header.values()))


def _twins(table: Table, options: ReadOptions) -> list[list[int]]:
    """Columns of labels that share a name, which pandas and R tell apart as label and label.1."""
    keys, found = table.keys, dict[str, list[int]]()
    if sum(is_label(re.sub(r"\.+\d+$", "", key), options) for key in keys) < 2:
        return []
    earlier = () if options.like is None else options.like.whole.report.columns
    apart = {*given_roles(options), *(column_key(column.name) for column in earlier)}
    for position, key in enumerate(keys):
        stem = re.sub(r"\.+\d+$", "", key) if key not in apart else key
        if (
            is_label(stem, options)
            and f"{key}_{position + 1}" not in apart
            and (stem in keys or "..." in key)
        ):
            found.setdefault(stem, []).append(position)
    return [positions for positions in found.values() if len(positions) > 1]


def _joined(table: Table, twins: list[list[int]], options: ReadOptions) -> Table:
    """With the values of each group of columns as a list in the first of them."""
    rows, doubts = [list(row) for row in table.rows], dict(table.doubts)
    for positions in twins:
        values = Values(row[i] for row in rows for i in positions)
        role = link_role("", table.header[positions[0]], values, options)
        for row in rows:
            items = (item for i in positions for item in split(row[i], role.separator))
            row[positions[0]] = "".join(item + LIST_SEPARATOR for item in items)
        keys = [table.keys[position] for position in positions]
        doubts[keys[0]] = max(role.doubt, *(doubts[key] for key in keys))
    spare = {position for positions in twins for position in positions[1:]}
    header, *rows = (
        [cell for i, cell in enumerate(row) if i not in spare] for row in (table.header, *rows)
    )
    return replace(table, header=header, rows=rows, doubts=doubts)
