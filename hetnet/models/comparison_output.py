"""A comparison as a table in plain text, Markdown or LaTeX, and as a plot."""

import re
import textwrap
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from hetnet.core import latex
from hetnet.core.charts import COLOUR, GRID
from hetnet.core.errors import shortened
from hetnet.evaluate.measures import METRICS

if TYPE_CHECKING:
    from hetnet.models.comparison import Comparison

_LEVEL, _NOTABLE = 0.05, 0.01
_EXTRA = ("mean_cost", "preferential_f1")
# With what GitHub and Pandoc add: formulas, citations, emoji, and links made of bare addresses.
_MARKUP = re.compile(r"[\\`*_{}\[\]<>|&#~^$@]|:(?! )|(?<=www)\.")


def as_text(found: "Comparison") -> str:
    table = _aligned(_cells(found, _printable, "{}"))
    lines = ["  ".join(row).rstrip() for row in table]
    return "\n".join(
        [textwrap.fill(caption(found), 100), *lines, *map(_printable, _verdicts(found))]
    )


def as_markdown(found: "Comparison") -> str:
    header, *body = _aligned(_cells(found, _markdown, "**{}**"))
    rule = ["-" * len(header[0]), *("-" * max(1, len(cell) - 1) + ":" for cell in header[1:])]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))
    return f"{table}\n{_markdown(caption(found))}\n"


def as_latex(found: "Comparison") -> str:
    cells = _aligned(_cells(found, _latex, r"\textbf{{{}}}", r"$\pm$"))
    header, *body = (" & ".join(row) + r" \\" for row in cells)
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_latex(caption(found))}}}\smallskip",
        rf"\begin{{tabular}}{{@{{}}l{'r' * (len(cells[0]) - 1)}@{{}}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def draw(found: "Comparison", figure: Any) -> None:
    """A row for each model: a dot for each split, and under them the mean and its deviation."""
    rows = found.rows()
    figure.set_size_inches(6.5, 0.9 + 0.4 * len(rows))
    panels = figure.subplots(1, len(METRICS), sharey=True)
    for axes, metric in zip(panels, METRICS, strict=True):
        means, spreads = ([row[f"{metric}_f1_{of}"] for row in rows] for of in ("mean", "std"))
        axes.axvline(means[0], color="grey", linestyle="--", linewidth=0.7)
        for place, trial in enumerate(found if spreads[0] is not None else ()):
            by_split = getattr(trial, f"fold_{metric}_f1")
            axes.plot(by_split, np.full(len(by_split), place - 0.25), ".", color="grey", alpha=0.5)
        errors = None if spreads[0] is None else spreads
        axes.errorbar(means, range(len(rows)), xerr=errors, fmt="o", color=COLOUR, capsize=3)
        axes.set_xlabel(f"{metric} F1")
        axes.locator_params(axis="x", nbins=4)
        axes.grid(axis="x", color=GRID)
    panels[0].set_yticks(range(len(rows)), [shortened(row["model"]) for row in rows])
    panels[0].set_ylim(len(rows) - 0.5, -0.6)


def _cells(
    found: "Comparison", escaped: Callable[[str], str], bold: str, plus_minus: str = "±"
) -> list[list[str]]:
    """The header and a row for each model. The best means, as they are printed, are bold."""
    rows = found.rows()
    columns = [("model", [escaped(row["model"]) for row in rows])]
    for metric in METRICS:
        means = [f"{row[f'{metric}_f1_mean']:.3f}" for row in rows]
        cells = [
            (bold.format(mean) if mean == max(means) and len(rows) > 1 else mean)
            + ("" if (spread := row[f"{metric}_f1_std"]) is None else f" {plus_minus} {spread:.3f}")
            for mean, row in zip(means, rows, strict=True)
        ]
        columns.append((f"{metric} F1", cells))
        if len(rows) > 1:
            columns.append(("p", _numbers((row[f"p_{metric}"] for row in rows), 4)))
    if _needs_pooled(found):
        columns.append(("pooled", _numbers((row["macro_f1"] for row in rows), 3)))
    columns.append(("seconds", _numbers((row["seconds"] for row in rows), 1)))
    for name in (name for name in _EXTRA if name in rows[0]):
        columns.append((escaped(name), _numbers((row[name] for row in rows), 3)))
    return [list(row) for row in zip(*([head, *cells] for head, cells in columns), strict=True)]


def _needs_pooled(found: "Comparison") -> bool:
    """A small split lacks the rare classes, which distorts its macro F1."""
    return any(abs(row["macro_f1"] - row["macro_f1_mean"]) > _NOTABLE for row in found.rows())


def _numbers(values: Iterable[float | None], digits: int) -> list[str]:
    return ["" if value is None else f"{value:.{digits}f}" for value in values]


def _aligned(rows: list[list[str]]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [list(map(str.ljust, row, widths)) for row in rows]


def caption(found: "Comparison") -> str:
    text = f"{found.entities:,} entities, by {found.method}"
    if (splits := len(found[0].fold_micro_f1)) > 1:
        text += f": mean ± standard deviation of {splits} runs"
    if found.test:
        text += f". p is for the difference from the first model, by {found.test}"
        text += ", with Holm's correction" * (len(found.trials) > 2)
    return f"{text}." + " Pooled is the macro F1 of all runs together." * _needs_pooled(found)


def _verdicts(found: "Comparison") -> list[str]:
    first, *others = found.rows()

    def words(row: dict[str, Any], metric: str) -> str:
        gain = row[f"{metric}_f1_mean"] - first[f"{metric}_f1_mean"]
        clear = row[f"p_{metric}"] < _LEVEL
        verdict = ("better" if gain > 0 else "worse") if clear else "not significant"
        return f"{metric} F1 {gain:+z.3f} ({verdict})"

    return [
        f"{row['model']} against {first['model']}: {words(row, 'micro')}, {words(row, 'macro')}."
        for row in others
    ]


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _printable(text))


def _latex(text: str) -> str:
    return latex.escaped(_printable(text))
