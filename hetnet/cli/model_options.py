"""The options that say which model to train, and for what kind of problem."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hetnet
from hetnet.cli.command import option
from hetnet.cli.options import Limits, TestFile
from hetnet.cli.terminal import plain
from hetnet.core.errors import InputError, unknown_name
from hetnet.core.overwriting import note_input


@dataclass
class Testing:
    """What a model is measured on."""

    test: TestFile = None
    folds: str | None = option("N|loo", "Train anew for each of N folds, or each entity.")

    def __post_init__(self) -> None:
        if self.folds and self.test:
            raise InputError("--test takes the place of --folds", cure="Leave one out.")


@dataclass
class ProblemOptions:
    """How scores become decisions, whichever the model."""

    limits: Limits
    metric: str | None = option("micro|macro", "The F1 to tune decisions for.")
    decide: str | None = option("NAME", "scut-fbr, scut, shared-cut, rcut, pcut or proportional.")
    costs: Path | None = option("FILE", "A table of what each mistake costs.")
    hierarchy: str | None = option("RELATION|FILE", "The parents of the classes, such as broader.")
    fall_back: float | None = option(
        "S", "Under this score, prefer an ancestor (0.5).", min=0, max=1
    )
    close_labels: bool = option(
        "--close-labels", "Add each label's ancestors, in training and output.", False
    )
    primary: str | None = option("RELATION", "The relation that holds the primary labels.")

    def applied(self, model: "hetnet.Classifier") -> "hetnet.Classifier":
        if self.metric or self.decide or self.costs:
            model.set_params(decide=self._decider(model))
        is_hierarchical = self.hierarchy or self.close_labels or self.fall_back is not None
        if is_hierarchical and self.primary:
            raise InputError("--primary does not go with a hierarchy", cure="Leave one out.")
        seed = model.random_state
        if is_hierarchical:
            return hetnet.HierarchicalClassifier(
                model,
                self.hierarchy or "broader",
                close_labels=self.close_labels,
                fall_back=0.5 if self.fall_back is None else self.fall_back,
                random_state=seed,
            )
        if self.primary:
            return hetnet.PreferentialClassifier(model, self.primary, random_state=seed)
        return model

    def __post_init__(self) -> None:
        """Refuse what `--top` and `--min-score` would silently override."""
        if self.limits.are_set:
            for name in ("metric", "decide", "costs", "fall_back"):
                if getattr(self, name) is not None:
                    problem = f"--top and --min-score replace what --{name.replace('_', '-')} does"
                    raise InputError(problem, cure="Leave one out.")

    def _decider(self, model: "hetnet.Classifier") -> Any:
        from hetnet.core.registry import components
        from hetnet.decide import Decider, MinimumCost, SharedCut

        if self.costs:
            if self.metric or self.decide:
                problem = "--costs makes the decisions, so --metric and --decide cannot"
                raise InputError(problem, cure="Leave them out.")
            return MinimumCost(str(self.costs.resolve()))
        decider = model.decide
        if self.decide:
            needs_more = ("fall-back", "fixed-cut", "minimum-cost")
            choices = {n: c for n, c in components(Decider).items() if n not in needs_more}
            if self.decide not in choices:
                raise unknown_name("way to decide", self.decide, choices)
            decider = choices[self.decide]()
        if decider is None:
            # A default may have settings of its own, which would leave nothing to tune.
            default = model._default_decider()
            decider = type(default)() if hasattr(default, "metric") else SharedCut()
        if self.metric:
            if not hasattr(decider, "metric"):
                problem = f"{type(decider).__name__} is not tuned for a --metric"
                raise InputError(problem, cure="Use scut-fbr, shared-cut, rcut or pcut.")
            decider.set_params(metric=self.metric).check()
        return decider


@dataclass
class ModelOptions(ProblemOptions):
    """Which model to train."""

    model: str = option("NAME", "auto, another model's name, CONFIG.toml or PROGRAM.pd.", "auto")
    source: list[str] | None = option("NAME", "For auto: one more view or model; repeat.")
    augment: list[str] | None = option("NAME", "One more augmenter; repeat.")
    jobs: int | None = option("N", "How many sources to fit side by side.", min=1)
    embeddings: str | None = option("NAME", "For auto: a sentence model's name or folder.")
    max_work: float | None = option("N", "For auto: billions of operations to spend.", min=0)
    max_memory: float | None = option("GIB", "For auto: memory to use beside the graph.", min=0)

    def make(self, seed: int) -> "hetnet.Classifier":
        model = hetnet.make_model(self.model, seed)
        if self.embeddings:
            note_input(self.embeddings)
        more = {"sources": self.source or [], "augment": self.augment or []}
        parts = hetnet.model_from({"type": "stack", **more}, seed).get_params(deep=False)
        for flag in ("source", "augment", "jobs", "embeddings", "max_work", "max_memory"):
            name = {"source": "sources", "jobs": "n_jobs"}.get(flag, flag)
            if (value := getattr(self, flag)) is not None:
                if name not in model.get_params(deep=False):
                    problem = f"the model {self.model} has no --{flag.replace('_', '-')}"
                    raise InputError(problem, cure="Use it with --model auto.")
                value = [*getattr(model, name), *parts[name]] if name in more else value
                model.set_params(**{name: value})
        return self.applied(model)


def print_summary(model: "hetnet.Classifier") -> None:
    """The sources that count most, if the model can tell."""
    if sources := getattr(model, "summary", lambda: None)():
        print(plain(f"Evidence: {'; '.join(map(str, sources[:4]))}."), file=sys.stderr)
