"""The flow diagram and the recall curve, each as an SVG file that stands alone."""

import itertools
import textwrap
from typing import NamedTuple

import numpy as np

from hetnet.core.charts import COLOUR
from hetnet.core.errors import shortened
from hetnet.review.report import template
from hetnet.review.screening.status import Flow

_LINE, _PADDING, _GAP, _CHARACTERS = 17, 11, 30, 42
_MOST_LISTED = 8


class _Box(NamedTuple):
    # Each line, and whether it is indented.
    lines: list[tuple[str, bool]]

    @classmethod
    def of(cls, heading: str, counts: dict[str, int] | None = None) -> "_Box":
        items = list((counts or {}).items())
        if len(items) > _MOST_LISTED:
            items[_MOST_LISTED - 1 :] = [("Others", sum(n for _, n in items[_MOST_LISTED - 1 :]))]
        texts = [
            heading,
            *(_counted(shortened(name, 2 * _CHARACTERS), count) for name, count in items),
        ]
        wrapped = (textwrap.wrap(text, _CHARACTERS) for text in texts)
        return cls([(line, place > 0) for place, lines in enumerate(wrapped) for line in lines])

    @property
    def height(self) -> int:
        return _LINE * len(self.lines) + 2 * _PADDING


def flow_svg(flow: Flow, has_stopped: bool) -> str:
    """PRISMA 2020's diagram for a new review of databases and registers."""
    unread = "Records marked as ineligible by automation tools" if has_stopped else "Not yet read"
    removed = {"Duplicate records removed": flow.duplicates, unread: flow.unread}
    unexplained = flow.excluded - sum(flow.reasons.values())
    reasons = flow.reasons | (
        {"No reason given": unexplained} if flow.reasons and unexplained else {}
    )
    unresolved = {"Still unresolved": flow.unresolved} if flow.unresolved else {}
    pairs = [
        (
            _Box.of(_counted("Records identified", flow.identified), flow.sources),
            _Box.of("Records removed before screening:", removed),
        ),
        (
            _Box.of(_counted("Records screened", flow.screened), unresolved),
            _Box.of(_counted("Records excluded", flow.excluded), reasons),
        ),
        (
            _Box.of(_counted("Reports sought for retrieval", flow.sought)),
            _Box.of(_counted("Reports not retrieved")),
        ),
        (
            _Box.of(_counted("Reports assessed for eligibility")),
            _Box.of(_counted("Reports excluded, with reasons")),
        ),
        (_Box.of(_counted("Studies included in review")), None),
    ]
    rows, top = [], 56
    for left, right in pairs:
        height = max(left.height, right.height if right else 70)
        rows.append({"top": top, "height": height, "boxes": list(filter(None, (left, right)))})
        top += height + _GAP
    return template("flow.svg").render(rows=rows, height=top - _GAP + 10, gap=_GAP, line=_LINE)


def recall_svg(included: np.ndarray, records: int) -> str:
    """`included` has the decisions in the order of reading."""
    finds, read = np.flatnonzero(included).tolist(), len(included)
    steps = [point for n, at in enumerate(finds) for point in ((at, n), (at + 1, n + 1))]
    step = next(
        s for p in itertools.count() for s in (10**p, 2 * 10**p, 5 * 10**p) if 6 * s >= len(finds)
    )
    return template("recall.svg").render(
        points=[(0, 0), *steps, (read, len(finds))],
        ticks=range(0, max(1, len(finds)) + step, step),
        found=len(finds),
        read=read,
        records=records,
        colour=COLOUR,
    )


def _counted(text: str, count: int | None = None) -> str:
    # No-break spaces keep a count on one line.
    return f"{text} (n\xa0=\xa0{'…' if count is None else format(count, ',')})"
