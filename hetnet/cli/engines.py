"""Where a command does its work: in memory, or on an engine."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hetnet.cli.command import option
from hetnet.cli.options import Input
from hetnet.core.errors import InputError, unknown_name
from hetnet.core.notices import notice, stage

if TYPE_CHECKING:
    from hetnet.classify import Classifier
    from hetnet.graph import Task
    from hetnet.large.graph import LargeGraph

_NAMES = ("memory", "duckdb", "spark")


@dataclass
class Where:
    """Where the work is done."""

    engine: str | None = option(
        "|".join(_NAMES), "By default memory, and duckdb if it is too small."
    )
    memory: str | None = option("SIZE", "The most that the run may hold, such as 4g.")
    master: str | None = option("URL", "The Spark cluster; by default this machine.")

    def __post_init__(self) -> None:
        if self.engine not in (None, *_NAMES):
            raise unknown_name("engine", str(self.engine), _NAMES)
        if self.master and self.engine != "spark":
            raise InputError("--master names a Spark cluster", cure="Add --engine spark.")

    @contextmanager
    def opened(
        self, files: list[Path], reading: Input, model: "Classifier", **defaults: Any
    ) -> "Iterator[LargeGraph | None]":
        """The files on an engine; or None, if they are to be read into memory."""
        from hetnet.formats import ReadOptions
        from hetnet.large.budget import Budget
        from hetnet.large.input import size_of

        budget = Budget.of(self.memory)
        files, options = reading.sources(files, **defaults)
        engine, size = self.engine, 0.0
        if not engine or (engine == "memory" and self.memory):
            like = options.get("like")
            room = budget.in_memory - (0 if like is None else len(like.statements) / 2)
            size = size_of(files, ReadOptions(**options), room / 4, held=bool(self.memory))
            if size > max(room, 0):
                problem = f"input will not fit in {budget} of memory"
                if engine:
                    cure = "Use --engine duckdb, or raise --memory."
                    raise InputError(f"the {problem}", cure=cure)
                notice(f"The {problem}, so it goes through DuckDB, with files in TMPDIR.")
                engine = "duckdb"
        if engine in (None, "memory"):
            is_tight = self.memory or size > budget.in_memory / 4
            if is_tight and not hasattr(model, "training_"):
                budget.bound(model)
            with budget.kept() if is_tight else nullcontext():
                yield None
            return
        from hetnet.large.graph import LargeGraph
        from hetnet.rules.engines import engine_named

        chosen = engine_named(str(engine), self.master, self.memory)
        with budget.kept(), LargeGraph(*files, engine=chosen, **options) as graph:
            yield graph


def fit(model: "Classifier", task: "Task", graph: "LargeGraph | None") -> "Classifier":
    if graph:
        return graph.fit(model, task)
    with stage("Training"):
        return model.fit(task.X, task.labels)
