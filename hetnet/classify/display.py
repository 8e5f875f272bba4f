"""A fitted model as a notebook shows it."""

from typing import Any

import numpy as np

from hetnet.core import html


def model_html(model: Any) -> str:
    """What it learned from, its sources of evidence with their shares, and its largest classes."""
    labels, known = model.labels_, model.training_.classes
    largest = np.argsort(-labels.sizes, kind="stable")[: html.ROWS + 1]
    members = [known[label] for label in labels.classes[largest]]
    classes = {"label": [c.id for c in members], "label_name": [c.name for c in members]}
    classes["entities"] = labels.sizes[largest].tolist()
    title = f"{' '.join(repr(model).split())}, trained on {len(labels):,} entities"
    summary: Any = getattr(model, "summary", tuple)()
    sources = summary.to_columns() if summary else {}
    return html.table(sources, title) + html.table(classes, f"{len(labels.classes):,} classes")
