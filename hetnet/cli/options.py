"""Groups of options that several commands share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import hetnet
from hetnet.cli.command import option
from hetnet.cli.projects import project_among
from hetnet.core.errors import InputError

if TYPE_CHECKING:
    from hetnet.graph import Class, Graph, LabelRow, Task
    from hetnet.large.graph import LargeGraph
    from hetnet.projects.project import Project

Files = Annotated[
    list[Path], Argument(metavar="FILE", help="Files, folders, archives, addresses, or a project.")
]
ModelFile = Annotated[
    Path, Argument(metavar="MODEL.hetnet", help="A file from hetnet train, or a project.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
EntitiesFile = Annotated[
    Path | None, Option("--entities", metavar="FILE", help="A table of the entities to label.")
]
ModelOut = Annotated[Path, Option("-o", "--out", metavar="MODEL.hetnet", help="Where to save.")]
TestFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="Labels to test on, in place of folds; never trained on."),
]
Hide = Annotated[
    list[str] | None, Option(metavar="RELATION", help="A relation not to use as evidence.")
]
Seed = Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="One seed gives one result.")]
Terms = Annotated[bool, Option("--terms", help="Add the terms of the text as entities.")]
SOURCE_FORMAT = option("--from FORMAT", "The files' format, if not guessed.")
ENCODING = option("NAME", "The files' encoding, if not guessed.")
SKIP_BAD = option("--skip-bad", "Pass over bad lines, and report each.", False)


@dataclass
class Input:
    """How files are read."""

    source_format: str | None = SOURCE_FORMAT
    column: list[str] | None = option(
        "NAME=ROLE", "A column's role, such as text, link, number or ignore."
    )
    table: list[str] | None = option("NAME", "A table or view of a database, or a pattern; repeat.")
    construct: str | None = option("TEXT|@FILE", "The CONSTRUCT query for a SPARQL endpoint.")
    timeout: float | None = option("S", "The time for one answer of an endpoint; 120.", min=0.01)
    key: list[str] | None = option(
        "TABLE.COLUMN=TABLE", "The table whose rows a column names, or none."
    )
    language: str | None = option("CODE", "The language of the text, if not guessed.")
    encoding: str | None = ENCODING
    skip_bad: bool = SKIP_BAD
    no_merge: bool = option("--no-merge", "Keep records of the same thing apart.", False)
    missing: list[str] | None = option(
        "[COLUMN=]MARK", "What stands for no value in a table, such as -1."
    )
    label_separator: str | None = option(
        "SEP", "What stands between the labels in a cell, or none."
    )
    exact_labels: bool = option(
        "--exact-labels", "Each label is a class as written, even NA or 2.5.", False
    )

    def options(self, **defaults: Any) -> dict[str, Any]:
        """The keyword arguments of `load`."""
        pairs = [setting.rpartition("=") for setting in self.column or ()]
        for name, _, role in pairs:
            if not name:
                raise InputError(
                    f"--column {role} names no role", cure="Write it like year=number."
                )
        keys = [setting.rpartition("=") for setting in self.key or ()]
        for (columns, _, table), setting in zip(keys, self.key or (), strict=True):
            if not columns or not table:
                cure = "Write it like Track.AlbumId=Album, or Track.Bytes=none."
                raise InputError(f"--key {setting} lacks a column or a table", cure=cure)
        given = {
            "keys": {columns: table for columns, _, table in keys},
            "format": self.source_format,
            "columns": {name: role for name, _, role in pairs},
            "tables": self.table,
            "construct": self.construct and query_text("--construct", self.construct),
            "timeout": self.timeout,
            "language": self.language,
            "encoding": self.encoding,
            **self._label_options(),
        }
        flags = {"skip_bad": self.skip_bad, "merge": not self.no_merge}
        return defaults | flags | {key: value for key, value in given.items() if value}

    def sources(self, files: list[Path], **defaults: Any) -> tuple[list[Path], dict[str, Any]]:
        """The arguments of `load`. A project stands for its files, read as it reads them."""
        if (project := project_among(files)) is None:
            return files, self.options(**defaults)
        from hetnet.projects.training import load_options

        own = load_options(project) | {key: value for key, value in defaults.items() if value}
        if self.no_merge:
            own.pop("verdicts", None)
        return project.files, self.options(**own) | {"skip_bad": own["skip_bad"] or self.skip_bad}

    def load(self, files: list[Path], **defaults: Any) -> "Graph":
        for file in files:
            if file.suffix == ".hetnet" and file.is_file():
                cure = "Give the files that it was made from, or use it with hetnet predict."
                raise InputError("this is a model file", file=file, cure=cure)
        files, options = self.sources(files, **defaults)
        return hetnet.load(*files, **options)

    def labels(self, path: Path, time: Sequence[str] = ()) -> "list[LabelRow]":
        from hetnet.formats import read_label_rows

        return read_label_rows(
            path, self.encoding, self.skip_bad, time=time, **self._label_options()
        )

    def entities(self, path: Path | None) -> "list[LabelRow] | None":
        from hetnet.formats import read_entity_rows

        return None if path is None else read_entity_rows(path, self.encoding, self.skip_bad)

    def _label_options(self) -> dict[str, Any]:
        return {
            "missing": self.missing or (),
            "label_separator": self.label_separator,
            "exact_labels": self.exact_labels,
        }


@dataclass
class TaskOptions:
    """Which labels to learn."""

    reading: Input
    target: str | None = option("TYPE", "The type to label; by default, that of the labelled.")
    label: list[str] | None = option(
        "RELATION", "The relation that holds the labels; may be repeated."
    )
    labels: Path | None = option("FILE", "A table of entities and labels.")
    classes: Path | None = option("FILE", "A table of classes, or SKOS; then no label is needed.")
    log: Path | None = option("FILE", "A decision log, whose decisions count as labels.")
    entities: EntitiesFile = None
    hide: Hide = None
    time: list[str] | None = option(
        "[TABLE.]COLUMN", "What dates the rows, or one date for all; later rows are no evidence."
    )
    multi_label: bool | None = option(
        "--multi-label/--single-label", "Whether an entity may have several labels."
    )
    seed: Seed = 0

    @property
    def is_set(self) -> bool:
        """Whether any option says what the task is."""
        return any(v is not None for k, v in vars(self).items() if k not in ("reading", "seed"))

    def task(
        self,
        files: list[Path],
        test: Path | None = None,
        graph: "LargeGraph | None" = None,
        model: "hetnet.Classifier | None" = None,
    ) -> "Task":
        """On the files; or on a `graph` that has them on an engine, sampled for a `model`."""
        reading = self.reading
        labels = None if self.labels is None else reading.labels(self.labels, self.time or ())
        classes, language = None, reading.language
        tested = None if test is None else reading.labels(test, self.time or ())
        entities = reading.entities(self.entities)
        if (project := project_among(files)) and not (self.label or labels or self.classes):
            classes = self._follow(project)
        if graph is None:
            loaded = reading.load(files, label=self.label)
            make, language = loaded.task, loaded.language
        else:
            make = partial(graph.task, seed=self.seed, model=model)
        if self.classes:
            classes = hetnet.read_classes(self.classes, reading.encoding, language)
        task = make(
            self.target,
            self.label,
            labels=labels,
            classes=classes,
            test=tested,
            entities=entities,
            hide=self.hide or (),
            multilabel=self.multi_label,
            missing=reading.missing or (),
            exact_labels=reading.exact_labels,
            time=self.time,
        )
        if self.log is None:
            return task
        if graph and not graph.is_held:
            raise graph.needs_memory("--log")
        from hetnet.review.training import with_decisions

        with _opened(self.log) as log:
            decided = with_decisions(task, log) if log.decisions() else task
        # The same entities are labelled as without the log; see `overruled`.
        dated = replace(decided.labels, times=decided.X.times)
        return replace(decided, labels=dated, unlabelled=decided.X.select(task.unlabelled.index))

    def _follow(self, project: "Project") -> "list[Class] | None":
        """Take the project's job and its decisions for what the options leave open."""
        from hetnet.projects.training import labelling_of

        job = labelling_of(project)
        self.label, self.target = [job.field] if job.field else None, self.target or job.target
        self.multi_label = job.multilabel if self.multi_label is None else self.multi_label
        own = project.contents.options
        self.reading.missing = self.reading.missing or own.missing
        self.reading.exact_labels |= own.exact_labels
        self.hide = [*job.hide, *(self.hide or ())]
        self.log = self.log or (project.log if project.log and project.log.exists() else None)
        return job.classes

    def overruled(self, predictions: "hetnet.Predictions") -> "hetnet.Predictions":
        """The predictions, with the log's decisions in their place."""
        if self.log is None:
            return predictions
        from hetnet.review.matching import Matches, targets_with

        X = predictions.X
        with _opened(self.log) as log:
            decided = Matches.of(targets_with(X), log).as_decisions(X.classes)
        wanted = decided.keys() & set(X.index.tolist())
        return predictions.with_decisions({entity: decided[entity] for entity in wanted})


@dataclass
class Limits:
    """In place of the learned thresholds."""

    top: int | None = option("N", "Assign each entity's N best classes.", min=1)
    min_score: float | None = option("S", "Assign the classes that score S or more.", min=0, max=1)

    @property
    def are_set(self) -> bool:
        return self.top is not None or self.min_score is not None


def query_text(flag: str, given: str) -> str:
    """A query that is given as its text, or as @FILE."""
    from hetnet.formats import Source

    if os.path.isfile(given):
        raise InputError(f"{flag} names a file", cure=f"Write it as @{given}.")
    return Source.at(Path(given[1:])).text() if given.startswith("@") else given


@contextmanager
def _opened(path: Path) -> "Iterator[hetnet.DecisionLog]":
    """A log of format 1 holds only names; the model beside it has the whole records."""
    from hetnet.core.overwriting import LOG_SUFFIX, allow_replacing

    model = path.with_name(path.name.removesuffix(LOG_SUFFIX) + ".hetnet")
    with hetnet.DecisionLog(path, create=False) as log:
        if model.is_file() and any(e.record is None and e.text is None for e in log.standing()):
            # As with review retrain, the new model may take its place.
            allow_replacing(model)
            with suppress(InputError):
                log.trained = hetnet.load_model(model).training_
        yield log
