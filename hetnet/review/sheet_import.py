"""The decisions that come back in a spreadsheet."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz

from hetnet.core.errors import InputError, listed
from hetnet.core.files import PathLike
from hetnet.core.notices import notice
from hetnet.formats import Source
from hetnet.formats.cells import finite_number
from hetnet.formats.missing import without_bare_na
from hetnet.formats.tables import Table, read_table
from hetnet.graph import Classes, Entities, names
from hetnet.graph.descriptions import plain
from hetnet.graph.keys import label_key
from hetnet.graph.missing import WRITTEN
from hetnet.review.choices import NO_CLASS, split_labels
from hetnet.review.log import Entry
from hetnet.review.matching import match_entries, named_records, targets_with
from hetnet.review.queues import Item
from hetnet.review.review import Review
from hetnet.review.sheet_export import text_cell

_YES = frozenset({"x", "y", "yes", "ok", "true", "1", "a", "accept", "✓", "✔"})
_NO = frozenset({"", "n", "no", "false", "0"})
# What programs write into empty cells. A person's ? or none is not among them.
_EMPTY = WRITTEN | {"NA", "nan"}
_MOST_FAULTS = 50
Row = dict[str, str]
_COMPARED = 500


def import_sheet(
    review: Review,
    path: PathLike,
    reviewer: str,
    *,
    new_classes: bool = False,
    encoding: str | None = None,
) -> list[Entry]:
    """Add a returned sheet's decisions to the log: all of them or, if a row is at fault, none.

    What the reviewer has already said is not added again.
    """
    table = read_table(Source.at(path, encoding), known=("entity",))
    if "entity" not in table.keys or not {"accept", "label"} & set(table.keys):
        raise InputError(
            "the sheet needs the column entity, and accept or label",
            file=path,
            line=table.header_line,
            cure="Keep the header that hetnet review export wrote.",
        )
    classes, faults, unmarked = review.classes, [], []
    found: dict[str, tuple[int, Entry]] = {}
    rows = _rows(table, classes)
    shown = SheetRows(review, rows)
    for position, (line, row) in enumerate(zip(table.lines, rows, strict=True)):
        if position not in shown and not row.get("accept") and not row.get("label"):
            continue
        try:
            item = shown.item(position)
            if entry := _decision(review, classes, item, row, reviewer, new_classes):
                first, earlier = found.setdefault(entry.iri, (line, entry))
                if set(earlier.labels) != set(entry.labels):
                    raise InputError(f"line {first} gives {entry.entity!r} other labels")
            elif _was_edited(classes, item, row):
                unmarked.append(line)
        except InputError as error:
            faults.append(f"\n  line {line}: {error}")
            if len(faults) == _MOST_FAULTS:
                faults.append("\n  The rows below were not looked at.")
                break
    if faults:
        problem = "nothing was recorded. Mend these rows, and import the sheet again:"
        if not found and "no entity" in faults[0]:
            faults.append("\nIf it was exported for other files, name them after the sheet.")
        raise InputError(problem + "".join(faults), file=path)
    if unmarked:
        notice(
            f"{path}: 'proposed' is not what the model now says on the lines {listed(unmarked)}. "
            "If you changed it, mark 'accept' there too; until then these rows are undecided."
        )
    return review.log.extend(
        entry
        for iri, (_, entry) in found.items()
        if (last := review.opinion(iri, reviewer)) is None or {*last.labels} != {*entry.labels}
    )


def _rows(table: Table, classes: Classes) -> list[dict[str, str]]:
    """Without the NA that R and pandas put into empty cells, unless that is a class."""
    table, quoted = without_bare_na(table)
    keys, is_settled = table.keys, table.position("label") in quoted
    rows = [dict(zip(keys, cells, strict=True)) for cells in table.rows]
    marks = _EMPTY.intersection(cell for row in table.rows for cell in row)
    for mark in marks:
        is_class = classes.find(mark) is not None
        fills_gaps = any(row.get("accept") == mark == row.get("label") for row in rows)
        if is_class and fills_gaps and not is_settled:
            raise InputError(
                f"{mark} is a class, and also stands in this sheet's empty cells",
                file=table.source,
                cure='Save the sheet with those cells empty, as na = "" does in R.',
            )
        kept = ("entity", "label", "proposed") if is_class else ("entity",)
        for row in rows:
            row.update({key: "" for key, cell in row.items() if cell == mark and key not in kept})
    return rows


def _decision(
    review: Review,
    classes: Classes,
    item: Item,
    row: dict[str, str],
    reviewer: str,
    new_classes: bool,
) -> Entry | None:
    mark, written = row.get("accept", ""), row.get("label", "")
    accepted = label_key(mark) in _YES
    if not accepted and label_key(mark) not in _NO:
        raise InputError(f"accept is {mark!r}", cure="Write x or yes, or leave it empty.")
    if not accepted and not written:
        if mark and mark.casefold() in ("n", "no"):
            raise InputError("it is rejected without a label", cure=f"Give one, or {NO_CLASS}.")
        return None

    def drafted(cell: str) -> Entry:
        return review.draft(
            item.iri, split_labels(cell, classes), reviewer, new_classes=new_classes
        )

    # What the person saw counts, even if the model has been trained again since.
    shown = review.draft(item.iri, [c.id for c in item.labels], reviewer)
    if accepted and "proposed" in row:
        # A spreadsheet saves the classes 007 and 530.10 as 7 and 530.1, which may be others.
        numbers = [finite_number(member.name) for member in item.labels]
        if numbers != [finite_number(row["proposed"].replace(",", "."))]:
            shown = drafted(row["proposed"])
    entry = drafted(written) if written else shown
    if accepted and set(entry.labels) != set(shown.labels):
        raise InputError("it is accepted, yet has another label", cure="Empty one of the two.")
    return replace(entry, action="accept", proposed=entry.labels) if accepted else entry


def _was_edited(classes: Classes, item: Item, row: dict[str, str]) -> bool:
    if "proposed" not in row or item.decision:
        return False
    return {classes.find(text) for text in split_labels(row["proposed"], classes)} != {*item.labels}


class SheetRows:
    """Finds each row's item by its id if the name and text agree, and else by those."""

    def __init__(self, review: Review, rows: Sequence[Row]) -> None:
        self._review, self._rows = review, rows
        by_id = {i: item for i, row in enumerate(rows) if (item := self._item(row["entity"]))}
        self._items = {i: item for i, item in by_id.items() if _fits(rows[i], item.X)}
        if len(self._items) == len(rows):
            return
        own = targets_with(review.model.training_)
        entries = {i: self._entry(i, own) for i in range(len(rows)) if i not in self._items}
        moved = self._by_content(list(entries.values()), own)
        shifted = [i for i, item in moved.items() if i not in by_id or by_id[i].iri != item.iri]
        # Sorting one column alone permutes the ids, and a typo changes a single one. Neither is a
        # new export, so such a row counts only if the model's graph has its id with its name.
        by_name, by_own_id = ({d[i].iri for i in shifted if i in d} for d in (moved, by_id))
        is_doubtful = by_name == by_own_id or len(shifted) == 1 < len(rows)
        for i in shifted:
            if not entries[i].entity and (is_doubtful or _text_likeness(rows[i], moved[i].X) < 60):
                del moved[i]
        if not shifted:
            moved |= {i: item for i, item in by_id.items() if _is_edited(rows[i], item)}
        self._items |= moved

    def __contains__(self, position: int) -> bool:
        return position in self._items

    def item(self, position: int) -> Item:
        if position in self._items:
            return self._items[position]
        row = self._rows[position]
        item, name = self._review.item(row["entity"]), row.get("name", "")
        if name and name != item.name:
            problem = f"{item.entity!r} is {item.name!r}, not {name!r}"
            raise InputError(problem, cure="Restore the id, or empty the name and the text.")
        problem = f"{item.entity!r} has another text than this row"
        raise InputError(problem, cure="Restore the id, or empty the text.")

    def _item(self, identifier: str) -> Item | None:
        with suppress(InputError):
            return self._review.item(identifier)
        return None

    def _by_content(self, entries: list[Entry], own: Entities) -> dict[int, Item]:
        scope = self._review.scope
        found = match_entries(scope, entries, own)
        for position in (entry.number for entry in entries):
            row = self._rows[position]
            if position in found:
                continue
            # Namesakes, and records without a name, differ in their text.
            namesakes = named_records(scope).called(row.get("name", ""))
            fitting = [
                e for e in namesakes if _text_likeness(row, scope.select(np.array([e]))) == 100
            ]
            if len(fitting) == 1 and row.get("text"):
                found[position] = fitting[0]
        iris = {position: scope.graph.nodes.iris[entity] for position, entity in found.items()}
        return {position: item for position, iri in iris.items() if (item := self._item(iri))}

    def _entry(self, position: int, own: Entities) -> Entry:
        """The row as an entry of format 1; its id is kept only if it fits the model's graph."""
        row = self._rows[position]
        entry = Entry("skip", "", row["entity"], names.ID, row.get("name", ""), number=position)
        for entity in own.graph.naming.candidates(row["entity"]):
            if _fits(row, own.select(np.array([entity]))):
                return replace(entry, iri=own.graph.nodes.iris[entity])
        return replace(entry, entity="")


def _fits(row: Row, X: Entities) -> bool:
    """Whether the row shows this entity. An empty cell speaks neither for nor against."""
    name, own = row.get("name", ""), X.names[0]
    # A spreadsheet saves what its encoding lacks as question marks.
    is_spoilt = (
        "?" in name
        and len(name) == len(own)
        and all(a in (b, "?") for a, b in zip(name, own, strict=True))
    )
    is_named = not name or is_spoilt or plain(name) == plain(own)
    return is_named and _text_likeness(row, X) >= (80 if X.texts()[0] else 100)


def _is_edited(row: Row, item: Item) -> bool:
    """Whether the row shows nearly this entity's name."""
    name = row.get("name", "")
    return name != item.name and fuzz.ratio(plain(name), plain(item.name)) >= 75 and bool(name)


def _text_likeness(row: Row, X: Entities) -> float:
    """From 0 to 100. A cell may have been cut short, or lost letters to its encoding."""
    if not (cell := row.get("text", "")):
        return 100
    cells = (cell, text_cell(X))
    if "?" in cell:
        cells = (cell, cells[1].encode("ascii", "replace").decode())
    return fuzz.ratio(*(plain(text[:_COMPARED]) for text in cells))
