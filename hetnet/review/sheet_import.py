"""The decisions that come back in a spreadsheet."""

from __future__ import annotations

from dataclasses import replace

from hetnet.errors import InputError, listed
from hetnet.files import PathLike
from hetnet.formats import Source
from hetnet.formats.tables import read_table
from hetnet.graph import Classes
from hetnet.reporting import notice
from hetnet.review.choices import NO_CLASS, find_class, split_labels
from hetnet.review.items import Item
from hetnet.review.log import Entry
from hetnet.review.review import Review
from hetnet.review.sheet_rows import SheetRows

_YES = frozenset({"x", "y", "yes", "ok", "true", "1", "1.0", "a", "accept", "✓", "✔"})
_NO = frozenset({"", "n", "no", "false", "0", "0.0"})
_MOST_FAULTS = 50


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
    rows = [dict(zip(table.keys, cells, strict=True)) for cells in table.rows]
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


def _decision(
    review: Review,
    classes: Classes,
    item: Item,
    row: dict[str, str],
    reviewer: str,
    new_classes: bool,
) -> Entry | None:
    mark, written = row.get("accept", ""), row.get("label", "")
    accepted = mark.casefold() in _YES
    if not accepted and mark.casefold() not in _NO:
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
        shown = drafted(row["proposed"])
    entry = drafted(written) if written else shown
    if accepted and set(entry.labels) != set(shown.labels):
        raise InputError("it is accepted, yet has another label", cure="Empty one of the two.")
    return replace(entry, action="accept", proposed=entry.labels) if accepted else entry


def _was_edited(classes: Classes, item: Item, row: dict[str, str]) -> bool:
    if "proposed" not in row or item.decision:
        return False
    return {find_class(classes, text) for text in split_labels(row["proposed"], classes)} != {
        *item.labels
    }
