"""Tables for notebooks, in which users' text stays text."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from hetnet.core.errors import shortened

ROWS = 20
# Jupyter would typeset what stands between two dollar signs.
_NO_MATH = "tex2jax_ignore mathjax_ignore"


def shown(text: str, length: int) -> str:
    """Shortened and escaped, for HTML or SVG, which allows no control characters.

    >>> shown("<b>bold</b>", 6)
    '&lt;b&gt;bo…'
    """
    return escape(shortened(text, length))


def table(columns: Mapping[str, Sequence[Any]], caption: str = "") -> str:
    """The first `ROWS` rows, and a row of dots if there are more."""
    sides = [
        "right" if any(type(value) in (int, float) for value in values) else "left"
        for values in columns.values()
    ]

    def row(tag: str, values: Sequence[Any]) -> str:
        cells = zip(sides, map(_text, values), strict=True)
        return "".join(f'<{tag} style="text-align:{side}">{text}</{tag}>' for side, text in cells)

    rows = list(zip(*columns.values(), strict=True))
    rows[ROWS:] = [("…",) * len(columns)] * (len(rows) > ROWS)
    body = "".join(f"<tr>{row('td', values)}</tr>" for values in rows)
    return (
        f'<div class="{_NO_MATH}"><p>{shown(caption, 2000)}</p><table>'
        f"<thead><tr>{row('th', list(columns))}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.3f}"
    return "" if value is None else shown(str(value), 300)
