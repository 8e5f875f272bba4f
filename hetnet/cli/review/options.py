"""What the review commands share."""

import getpass
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hetnet
from hetnet.cli.command import option
from hetnet.cli.options import EntitiesFile, Input
from hetnet.cli.projects import log_for, model_at
from hetnet.core.errors import InputError
from hetnet.core.notices import notice

Reviewer = Annotated[
    str | None, Option(metavar="NAME", help="Who decides; by default, your login name.")
]
Queue = Annotated[
    Literal["uncertain", "random", "doubtful", "skipped"],
    Option(help="Least certain first, a random sample, doubtful training labels, or your skips."),
]
NewClasses = Annotated[bool, Option("--new-classes", help="Allow classes that the model lacks.")]


@dataclass
class Scope:
    """What is under review."""

    reading: Input
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", help="Files to label; by default, the model's own graph."),
    ] = None
    entities: EntitiesFile = None
    log: Path | None = option("FILE", "The decision log; by default MODEL.decisions.sqlite.")

    @contextmanager
    def review(
        self, model_file: Path, *, writing: bool = False, serving: bool = False
    ) -> "Iterator[hetnet.Review]":
        """Only `writing` makes a log that is not there, or upgrades an old one."""
        from hetnet.models.carried_log import carries_log, unpack_log
        from hetnet.models.new_data import read_options_for
        from hetnet.models.sharing import check_has_records

        model, listed = model_at(model_file), self.reading.entities(self.entities)
        if not (self.files or serving):
            check_has_records(model)
        X, graph = None, model.training_.graph.whole
        if self.files:
            graph = self.reading.load(self.files, **read_options_for(model))
        if self.files or listed is not None:
            X = hetnet.entities_for(model, graph, listed)
        path = self.log or log_for(model_file)
        with ExitStack() as stack:
            if not path.exists() and (writing or not self.log) and carries_log(model_file):
                if not writing:
                    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), path.name)
                unpack_log(model_file, path)
                notice(f"The review goes on from the decisions that {model_file} carries.")
            needed = writing or self.log is not None or path.exists()
            log = stack.enter_context(
                hetnet.DecisionLog(path if needed else None, create=writing or not needed)
            )
            if writing:
                log.add_checksums()
            yield hetnet.Review(model, log, X)


def reviewer_name(given: str | None) -> str:
    try:
        name = getpass.getuser() if given is None else given.strip()
    except (KeyError, OSError):
        name = ""
    if not name:
        raise InputError("the reviewer has no name", cure="Give one with --reviewer.")
    return name


def measure_of(review: "hetnet.Review") -> str:
    return "micro F1" if review.model.labels_.multilabel else "accuracy"
