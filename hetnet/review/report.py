"""A model's quality as one HTML page, with no script and nothing to fetch."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from scipy import sparse

from hetnet.classify import Classifier
from hetnet.core.matrices import divide, row_sums
from hetnet.core.registry import name_of
from hetnet.decide.certainty import DEFAULT, SCORE
from hetnet.evaluate import Outcome
from hetnet.evaluate.error_reduction import ErrorReduction, Mistakes
from hetnet.evaluate.near_misses import NearMissQuality
from hetnet.evaluate.sufficiency import check_enough
from hetnet.graph import Entities
from hetnet.results.explanation import SourceShare
from hetnet.review.outcomes import rated
from hetnet.review.reasons import excerpt

_MATRIX_CLASSES, _PAIRS, _WORST, _SOURCES = 20, 8, 15, 12
_SHARES = (0, 0.05, 0.1, 0.2, 0.5)


def report_html(
    model: Classifier,
    outcome: Outcome | None = None,
    X: Entities | None = None,
    *,
    tested: bool | None = None,
    near_misses: Mapping[str, NearMissQuality] | None = None,
    top: int | None = None,
    min_score: float | None = None,
) -> str:
    """The report on an outcome on the test entities `X`, or else on cross-validation.

    `top` and `min_score` are the limits that the outcome was made with.
    """
    outcome = model.outcome() if outcome is None else outcome
    tested = X is not None if tested is None else tested
    check_enough(model.labels_, outcome.truth if tested else None)
    entities = model.estimated_on_ if X is None else X
    names = [model.training_.classes[label].name for label in outcome.truth.classes]
    mistakes, certainty = Mistakes.of(outcome), rated(model, outcome, None, top, min_score)
    quality, measure = outcome.quality(), model.certainty_.name
    by_size = sorted(quality.per_class.items(), key=lambda item: -item[1].support)
    return template("report.html").render(
        title=", ".join(Path(name).name for name, _ in entities.graph.whole.report.files[:3]),
        model=name_of(type(model)) or type(model).__name__,
        tested=tested,
        timed=model.labels_.is_timed,
        trained_on=len(model.training_),
        multilabel=outcome.truth.multilabel,
        quality=quality,
        classes=[(model.training_.classes[label].name, found) for label, found in by_size],
        checks=_checks(mistakes, certainty),
        measure=measure if measure == SCORE or (top, min_score) == (None, None) else DEFAULT,
        calibration=_calibration(outcome, mistakes, certainty),
        confusions=_confusions(mistakes, names),
        sources=_sources(model),
        worst=_worst(mistakes, certainty, entities, names),
        wrong=int(mistakes.wrong.sum()),
        near_misses=near_misses or {},
    )


def _checks(mistakes: Mistakes, certainty: np.ndarray) -> dict[str, Any]:
    _, extra, missed = mistakes.by_entity()
    micro, macro = (ErrorReduction.of(mistakes, certainty, m) for m in ("micro", "macro"))
    curves = {
        "ideal": ErrorReduction.of(mistakes, -(extra + missed)),
        "random": ErrorReduction.of(mistakes, np.zeros(len(certainty))),
        "actual": micro,
    }
    step = next(s for s in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if 1 - micro.f1[0] <= 5 * s + 1e-9)
    ticks = 1 - step * np.arange(max(1, np.ceil((1 - micro.f1[0]) / step - 1e-9)), -1, -1)
    at = np.unique(np.linspace(0, len(certainty), 301).round().astype(int))
    height = 1 - ticks[0]
    return {
        "lines": {
            name: np.c_[at / len(certainty), (curve.f1[at] - ticks[0]) / height].tolist()
            for name, curve in curves.items()
        },
        "ticks": [((t - ticks[0]) / height, f"{round(100 * abs(t), 1):g}%") for t in ticks],
        "rows": [(s, round(s * len(certainty)), micro.after(s), macro.after(s)) for s in _SHARES],
        "at_a_fifth": micro.after(0.2),
        "ener": micro.ener(),
    }


def _calibration(outcome: Outcome, mistakes: Mistakes, certainty: np.ndarray) -> dict[str, Any]:
    scores, true = [], []
    for part in outcome.parts():
        # Most scores are next to 0, and would drown the rest.
        cells = (part.scores >= 0.05) | part.assigned
        scores.append(part.scores[cells])
        true.append(part.truth.dense()[cells])
    return {
        "scores": _reliability(np.concatenate(scores), np.concatenate(true)),
        "certainty": _reliability(certainty, ~mistakes.wrong),
    }


def _reliability(claimed: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    bins = np.minimum(claimed * 10, 9).astype(int)
    sizes = np.bincount(bins, minlength=10)
    mean, share = (divide(np.bincount(bins, v, minlength=10), sizes) for v in (claimed, right))
    radii = 3 + 6 * np.sqrt(divide(sizes, sizes.max()))
    return {
        "points": np.c_[mean, share, sizes, radii][sizes > 0].tolist(),
        "gap": float(divide(np.abs(mean - share) @ sizes, sizes.sum())),
    }


def _confusions(mistakes: Mistakes, names: list[str]) -> dict[str, Any]:
    """A missed class is confused with each class that its entity got in error."""
    hits, extra, missed = mistakes.by_class()
    swaps = sparse.csr_array(mistakes.missed.T @ mistakes.extra)
    involved = row_sums(swaps) + row_sums(swaps.T)
    worst = np.lexsort((-hits, -involved))[:_MATRIX_CLASSES]
    shown = sorted(worst[(hits + extra + missed)[worst] > 0], key=lambda c: names[c])
    counts = swaps[shown][:, shown].toarray() if shown else np.zeros((0, 0))
    shades = np.sqrt(divide(counts, counts.max(initial=0)))
    cells = swaps.tocoo()
    return {
        "names": [names[c] for c in shown],
        "complete": len(shown) == np.count_nonzero(hits + extra + missed),
        "counts": (counts + np.diag(hits[shown])).tolist(),
        "shades": shades.tolist(),
        "pairs": [
            (names[cells.row[i]], names[cells.col[i]], int(cells.data[i]))
            for i in np.argsort(-cells.data, kind="stable")[:_PAIRS]
        ],
    }


def _sources(model: Classifier) -> list[SourceShare]:
    sources = list(getattr(model, "summary", tuple)() or ())
    if len(rest := sources[_SOURCES:]) > 1:
        return [*sources[:_SOURCES], SourceShare(f"{len(rest)} others", sum(s.share for s in rest))]
    return sources


def _worst(
    mistakes: Mistakes, certainty: np.ndarray, X: Entities, names: list[str]
) -> list[dict[str, Any]]:
    wrong = np.flatnonzero(mistakes.wrong)
    return [
        {
            "id": X[row].ids[0],
            "name": X[row].names[0],
            "text": excerpt(X[row], 160),
            "certainty": certainty[row],
        }
        | {
            kind: [names[c] for c in cells[[row]].nonzero()[1]]
            for kind, cells in vars(mistakes).items()
        }
        for row in wrong[np.argsort(-certainty[wrong], kind="stable")[:_WORST]].tolist()
    ]


@cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hetnet.review"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": "{:.1%}".format, "count": "{:,.0f}".format}
    return environment.get_template(name)
