"""The role of a column: from the user's word, an earlier graph, or its name and its values."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from hetnet.core.errors import unknown_name
from hetnet.formats import ReadOptions
from hetnet.formats.cells import LIST_SEPARATOR
from hetnet.formats.ids import is_index, rounded_ids
from hetnet.formats.lists import doubt_about_flags, label_separator
from hetnet.formats.tables import ColumnType, Table, column_key
from hetnet.graph.names import is_iri
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.values import Values

# An `id` names the rows. An `identifier`, such as a DOI, is kept but is never evidence.
ROLES = ("id", "text", "link", "number", "vector", "type", "identifier", "ignore")
# Numbers with more values are no classes, though their column is called y or target.
_MOST_CLASSES = 20


@dataclass(frozen=True)
class Role:
    name: str
    reason: str
    separator: str | None = None
    # Why the column cannot serve as labels until the user says how to read it.
    doubt: str = ""


def given_roles(options: ReadOptions) -> dict[str, str]:
    """The roles that the user set, by column key."""
    for role in options.columns.values():
        if role.strip().lower() not in ROLES:
            raise unknown_name("column role", role, ROLES)
    return {column_key(name): role.strip().lower() for name, role in options.columns.items()}


def is_label(key: str, options: ReadOptions) -> bool:
    return key in options.label_keys or bool(headings.LABEL.fullmatch(key))


def index_keys(tables: list[Table], options: ReadOptions) -> list[str]:
    """The columns of row numbers that programs added, unless the user has a use for them."""
    wanted = {*given_roles(options), *options.label_keys}
    wanted.update(key for table in tables for key in table.primary_key)
    found: dict[str, bool] = {}
    for table in tables:
        is_leading = True
        for position, key in enumerate(table.keys):
            is_free = key not in wanted and len(table.header) > 1 and found.get(key, True)
            # An index may have several levels.
            name = "" if is_leading and key == f"column_{position + 1}" else key
            found[key] = is_free and is_index(name, table.cells(position))
            is_leading &= found[key]
    return [key for key in found if found[key]]


def naming_column(
    columns: dict[str, Values], words: dict[str, str], options: ReadOptions, labels: Collection[str]
) -> tuple[str, str] | None:
    """The column whose values name the rows, and why. `labels` repeat in another table."""
    given = given_roles(options)
    for key in columns:
        if given.get(key) == "id":
            return key, "set by --column"
    free = [key for key in columns if key not in given and not is_label(key, options)]
    for key, values in list(columns.items())[:1]:
        # With --label genre_id, the table of genres still goes by its genre_id.
        is_key = key in options.label_keys and key not in given
        is_key &= words[key].endswith("_id") or key in labels
        if is_key and values.is_full and values.variety == 1 and len(values.cells) > 1:
            return key, "the ids of the classes"
    for key in headings.ROW_ID:
        if key in free and columns[key].cells:
            return key, "by its name"
    if len(free) == 1 and columns[free[0]].words > 1.2 and free[0] != "name":
        # However short its texts are, they are all that there is to learn from.
        return None
    is_free = set(free)
    for position, key in enumerate(columns):
        if key in is_free and len(columns) > 1 and _could_name(words[key], columns[key], position):
            return key, "the first column of unique values"
    return None


def _could_name(key: str, values: Values, position: int) -> bool:
    if not values.is_full or values.variety < 1 or values.words >= 3 or values.separator:
        return False
    if headings.IDENTIFIER.fullmatch(key):
        return True
    if values.are_digits:
        widths = {len(cell) for cell in values.cells.values}
        is_count = values.distinct == {str(row + 1) for row in range(len(values.cells))}
        is_time = key == "year" or headings.TIME.fullmatch(key)
        return not is_time and (not position or is_count or (len(widths) == 1 and min(widths) > 4))
    is_content = key != "name" and (headings.TEXT.fullmatch(key) or headings.LINK.fullmatch(key))
    return not is_content and not values.are_numbers


def is_shared_identifier(key: str, values: Values) -> bool:
    """Whether two rows with one value here describe one thing: a DOI, or near-unique addresses."""
    are_addresses = values.variety >= 0.95 and values.is_full and all(map(is_iri, values.sample))
    return are_addresses or (key == "doi" and all("10." in cell for cell in values.distinct))


def link_role(reason: str, name: str, values: Values, options: ReadOptions) -> Role:
    """For a column whose values may be classes, and so may stand in lists of any kind."""
    if not is_label(column_key(name), options):
        options = replace(options, label_separator=None) if options.label else options
    if values.separator and not options.label_separator:
        return Role(
            "link",
            reason,
            values.separator,
            doubt_about_flags(values.distinct, name, values.separator),
        )
    return Role("link", reason, *label_separator(values.distinct, name, options))


def _are_years(name: str, values: Values) -> bool:
    """Even in a column called yearID, as their order counts."""
    is_named = re.fullmatch(r"(?:.*_)?year_(?:id|key|no|code)", headings.words(name))
    return bool(is_named) and all(re.fullmatch(r"[12]\d{3}", cell) for cell in values.distinct)


def _typed_role(name: str, values: Values, type: ColumnType, options: ReadOptions) -> Role | None:
    """The role that a column's type settles. Numbers and text may still be ids or classes."""
    key, reason = column_key(name), f"its type is {type}"
    if type in ("category", "boolean"):
        is_parted = is_label(key, options) and options.label_separator
        return link_role(reason, name, values, options) if is_parted else Role("link", reason)
    if key in options.label_keys:
        return None
    if type == "vector":
        return Role("vector", reason, LIST_SEPARATOR)
    if type == "list" and not is_label(key, options):
        is_text = headings.TEXT.fullmatch(key) or not values.are_lists
        return Role("text", reason) if is_text else Role("link", reason, LIST_SEPARATOR)
    are_classes = key == "label" or type != "number" or len(values.distinct) <= _MOST_CLASSES
    is_coded = is_label(key, options) and are_classes
    is_coded |= bool(headings.IDENTIFIER.fullmatch(headings.words(name)))
    if type == "date" or (type == "number" and not is_coded):
        return Role("number", reason)
    if type == "text" and values.are_digits and not values.separator and not is_coded:
        return Role("link" if values.variety <= 0.9 else "identifier", "digits kept as text")
    return None


def inferred_role(
    name: str,
    values: Values,
    options: ReadOptions,
    in_network: bool,
    type: ColumnType | None = None,
) -> Role:
    """The role that a column's type, name and values suggest.

    >>> inferred_role("cast", Values(["Ann|Bo", "Bo", "Cy|Ann"]), ReadOptions(), False)
    Role(name='link', reason='lists of short values', separator='|', doubt='')
    """
    key = column_key(name)
    if not values.cells:
        return Role("ignore", "empty")
    typed = type and _typed_role(name, values, type, options)
    if key in options.label_keys and key != "rdf:type":
        return replace(typed or link_role("", name, values, options), reason="the labels")
    if key.startswith(headings.PREDICTED):
        return Role("ignore", "earlier predictions")
    if headings.ALWAYS_TYPE.fullmatch(key) or (in_network and key in ("type", "kind")):
        return Role("type", "by its name", values.separator)
    if typed:
        return typed
    if _are_years(name, values):
        return Role("number", "years")
    are_names = values.is_full and values.variety > 0.9 and len(values.cells) > 4
    if in_network and key == "label" and are_names:
        return Role("text", "a name for each node")
    is_measure = (
        values.are_numbers
        and key != "label"
        and re.search(r"[.,]\d*[1-9]", " ".join(values.sample))
    )
    if headings.LABEL.fullmatch(key) and not is_measure:
        return link_role("classes, by its name", name, values, options)
    if values.are_vectors and type != "list":
        return Role("vector", "lists of numbers, all of one length", values.separator)
    if headings.TEXT.fullmatch(key):
        return Role("text", "by its name")
    if headings.IDENTIFIER.fullmatch(headings.words(name)) or all(map(is_iri, values.sample)):
        if rounded_ids(values.distinct):
            return Role("identifier", "identifiers that a spreadsheet has rounded")
        if values.variety <= 0.9 or values.are_lists:
            return Role(
                "link", "identifiers that repeat", values.separator if values.are_lists else None
            )
        return Role("identifier", "identifiers")
    if values.are_numbers:
        return Role("number", "numbers or dates")
    if values.are_lists:
        return Role("link", "lists of short values", values.separator)
    if headings.LINK.fullmatch(key):
        return link_role("by its name", name, values, options)
    if values.variety <= (0.9 if values.words < 3 else 0.5) and values.words < 15:
        role = link_role("repeated values", name, values, options)
        return replace(role, separator=None) if values.separator else role
    if values.words < 1.2 and all(any(map(str.isdigit, cell)) for cell in values.sample):
        return Role("identifier", "codes that do not repeat")
    return Role("text", "prose" if values.words >= 3 else "words that do not repeat")
