"""Charts as SVG, PDF or PNG files, drawn by Matplotlib."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hetnet.core.errors import import_extra
from hetnet.core.files import PathLike, atomic_output

CHART_SUFFIXES = (".svg", ".pdf", ".png")
COLOUR, GRID = "#0b6b5d", "#dde1dc"
# Draws on a `matplotlib.figure.Figure`, and sets its size.
Drawing = Callable[[Any], None]

_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # A name between dollar signs is no formula.
    "text.parse_math": False,
    # Text stays text, in fonts that publishers accept.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    # The same figures give the same file.
    "svg.hashsalt": "hetnet",
}
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def check_chart(path: PathLike) -> None:
    """If the file is a chart, ask for Matplotlib before any time is spent."""
    if Path(path).suffix.lower() in CHART_SUFFIXES:
        import_extra("matplotlib", "plots")


def rendered(draw: Drawing, suffix: str) -> bytes:
    stream = io.BytesIO()
    with import_extra("matplotlib.style", "plots").context(["default", _STYLE]):
        figure = import_extra("matplotlib.figure", "plots").Figure(layout="constrained")
        draw(figure)
        figure.savefig(stream, format=suffix[1:], dpi=300, metadata=_UNDATED.get(suffix))
    return stream.getvalue()


def save_chart(draw: Drawing, path: PathLike) -> None:
    with atomic_output(path) as stream:
        stream.write(rendered(draw, Path(path).suffix.lower()))
