"""The outcomes of several splits as one, over the same columns of classes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hetnet.core.matrices import row_chunks, stacked
from hetnet.evaluate.outcome import Outcome
from hetnet.evaluate.score_tables import gather
from hetnet.graph import Labels


def stacked_labels(parts: list[Labels], classes: list[Any]) -> Labels:
    matrix = stacked([part.over(classes).matrix for part in parts])
    return Labels(matrix, np.array(classes), parts[0].multilabel)


def pooled_outcome(outcomes: list[Outcome], classes: list[Any]) -> Outcome:
    truth = stacked_labels([outcome.truth for outcome in outcomes], classes)
    position = {label: column for column, label in enumerate(classes)}

    def blocks(name: str) -> Iterator[tuple[slice, np.ndarray]]:
        start = 0
        for outcome in outcomes:
            columns = [position[label] for label in outcome.truth.classes.tolist()]
            for rows in row_chunks((len(outcome.truth), len(classes))):
                part = getattr(outcome, name)[rows]
                block = np.zeros((len(part), len(classes)), part.dtype)
                block[:, columns] = part
                yield slice(start, start := start + len(part)), block

    extra = {
        name: sum(outcome.extra[name] * len(outcome.truth) for outcome in outcomes) / len(truth)
        for name in outcomes[0].extra
    }
    scores, assigned = (gather(truth.shape, blocks(name)) for name in ("scores", "assigned"))
    return Outcome(truth, scores, assigned, extra)
