"""What a comparison found, as figures and as a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hetnet.evaluate import Quality


@dataclass(frozen=True)
class Trial:
    """One model's quality over all tested entities, and in each fold.

    `p_micro` and `p_macro` are for its difference from the first model of the comparison.
    """

    model: str
    quality: Quality
    fold_micro_f1: list[float]
    fold_macro_f1: list[float]
    seconds: float
    p_micro: float | None = None
    p_macro: float | None = None

    @property
    def micro_f1(self) -> float:
        return self.quality.micro_f1

    @property
    def macro_f1(self) -> float:
        return self.quality.macro_f1

    def to_json(self) -> dict[str, Any]:
        def spread(values: list[float]) -> float | None:
            return float(np.std(values, ddof=1)) if len(values) > 1 else None

        return {
            "model": self.model,
            "micro_f1": self.micro_f1,
            "micro_f1_std": spread(self.fold_micro_f1),
            "macro_f1": self.macro_f1,
            "macro_f1_std": spread(self.fold_macro_f1),
            "seconds": self.seconds,
            "p_micro": self.p_micro,
            "p_macro": self.p_macro,
            "fold_micro_f1": self.fold_micro_f1,
            "fold_macro_f1": self.fold_macro_f1,
        } | self.quality.extra


@dataclass(frozen=True, repr=False)
class Comparison:
    """A `Trial` for each model, by name or position. It prints as a table."""

    trials: list[Trial]
    method: str
    # How many tests were of an entity that an earlier split had tested.
    repeats: int = 0

    @property
    def entities(self) -> int:
        return self[0].quality.entities - self.repeats

    def __iter__(self) -> Iterator[Trial]:
        return iter(self.trials)

    def __getitem__(self, model: str | int) -> Trial:
        return self.trials[model] if isinstance(model, int) else {t.model: t for t in self}[model]

    def to_json(self) -> dict[str, Any]:
        models = [trial.to_json() for trial in self]
        return {"method": self.method, "entities": self.entities, "models": models}

    def __repr__(self) -> str:
        rows = [["model", "micro F1", "p", "macro F1", "p", "seconds"]]
        extra = [name for name in ("mean_cost", "preferential_f1") if name in self[0].quality.extra]
        rows[0] += extra
        for trial in map(Trial.to_json, self):
            rows.append([trial["model"], *_cells(trial, "micro"), *_cells(trial, "macro")])
            rows[-1].append(f"{trial['seconds']:.1f}")
            rows[-1] += [f"{trial[name]:.3f}" if name in trial else "" for name in extra]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self._heading(), *table, *map(self._verdict, self.trials[1:])])

    def _heading(self) -> str:
        spread = "; ± is the standard deviation over folds" * (len(self[0].fold_micro_f1) > 1)
        return f"{self.entities:,} entities, by {self.method}{spread}."

    def _verdict(self, trial: Trial) -> str:
        def words(metric: str) -> str:
            gain = getattr(trial, f"{metric}_f1") - getattr(self[0], f"{metric}_f1")
            clear = getattr(trial, f"p_{metric}") < 0.05
            verdict = ("better" if gain > 0 else "worse") if clear else "not significant"
            return f"{metric} F1 {gain:+.3f} ({verdict})"

        return f"{trial.model} against {self[0].model}: {words('micro')}, {words('macro')}."


def _cells(trial: dict[str, Any], metric: str) -> tuple[str, str]:
    spread, p = trial[f"{metric}_f1_std"], trial[f"p_{metric}"]
    quality = f"{trial[f'{metric}_f1']:.3f}" + ("" if spread is None else f" ± {spread:.3f}")
    return quality, "" if p is None else f"{p:.4f}"
