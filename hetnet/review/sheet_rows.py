"""The entity that a sheet's row is about, though the files may have been exported again since."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from rapidfuzz import fuzz

from hetnet.core.errors import InputError
from hetnet.graph import Entities, names
from hetnet.graph.descriptions import plain
from hetnet.review.log import Entry
from hetnet.review.matching import match_entries, named_records, records_of, targets_with
from hetnet.review.queues import Item
from hetnet.review.reasons import excerpt
from hetnet.review.review import Review

Row = dict[str, str]
# Excel's cells hold 32,767 characters.
_CELL = 32_000
_COMPARED = 500


def text_cell(X: Entities) -> str:
    """One entity's text after its name; if that is none, its other values."""
    if text := excerpt(X, _CELL):
        return text
    details = records_of(X[:0]).describe(int(X.index[0])).details
    return "; ".join(f"{field}: {', '.join(value.splitlines())}" for field, value in details)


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
