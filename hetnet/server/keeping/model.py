"""A model without a project. It trains again only when asked, as other systems may rely on it."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.core.overwriting import LOG_SUFFIX
from hetnet.models import load_model
from hetnet.projects.child import Child, Stage
from hetnet.projects.contents import digest
from hetnet.projects.training import Origin, origin_of, retrain, stored_review
from hetnet.projects.uploads import clear_old, draft_in, move
from hetnet.review import DecisionLog, Review, Screening
from hetnet.server.keeping.keeper import Keeper, Work
from hetnet.server.schemas import Training
from hetnet.server.service import Service
from hetnet.server.settings import Settings


class InMemory(Keeper):
    """The caller's own review, whose model may be one that no file can hold."""

    def __init__(self, job: Review | Screening, settings: Settings, trained: datetime) -> None:
        super().__init__(settings)
        self._job, self._origin = job, Origin(stamp="", trained=trained.astimezone(UTC))
        self._log_id = _id_of(job.log)
        self.service = Service(job, self)
        self.service.warm()

    def _due(self) -> Work | None:
        return self._train if self._is_asked and isinstance(self._job, Review) else None

    def cancel(self) -> Training:
        if self.training.running:
            raise InputError(
                "this training runs in the server's own process, and cannot be stopped"
            )
        return self.training

    def _train(self, child: Child) -> None:
        assert isinstance(self._job, Review)
        child.stage, origin = Stage("Training"), self._next_origin()
        self._job.train_again()
        self._adopt(child, Service(self._job, self), lambda: origin)
        self._trained()


class ModelFile(Keeper):
    """The user's file is never changed. What is learned from its log is kept beside that log.

    `prepare` are calls that give another process the user's own parts.
    """

    def __init__(
        self,
        file: Path,
        review: Review,
        settings: Settings,
        files: Sequence[Path] = (),
        read_options: dict[str, Any] | None = None,
        prepare: Sequence[Callable[[], Any]] = (),
    ) -> None:
        super().__init__(settings)
        assert review.log.path
        self._log_id = _id_of(review.log)
        self._prepare, self._log_file = prepare, review.log.path.absolute()
        stem = self._log_file.name.removesuffix(LOG_SUFFIX)
        self._stored = self._log_file.with_name(f"{stem}.retrained.hetnet")
        self._drafts = self._log_file.with_name(f".{stem}.drafts")
        self._serve = partial(Service, keeper=self, files=files, read_options=read_options)
        with file.open("rb") as stream:
            self._digest = hashlib.file_digest(stream, "sha256").hexdigest()
        modified = datetime.fromtimestamp(file.stat().st_mtime, UTC)
        self._origin = Origin(stamp=self._digest, trained=modified)
        self.service = self._serve(self._resumed(review, file))
        self.service.warm()

    @property
    def _stamp(self) -> str:
        return self._digest

    def _due(self) -> Work | None:
        return self._train if self._is_asked else None

    def _resumed(self, review: Review, file: Path) -> Review:
        if (origin := origin_of(self._stored)) is None:
            return review
        if origin.stamp != self._digest or origin.log != _history(review, origin.entries):
            notice(f"{self._stored} came from another model or log, so {file} is served as it is.")
            return review
        try:
            model = load_model(self._stored)
        except InputError as error:
            notice(f"{error} {file} is served as it is.")
            return review
        notice(f"Serving {self._stored}, which has learned from the log. {file} is unchanged.")
        self._origin = origin
        return Review(model, review.log, review.X)

    def _train(self, child: Child) -> None:
        assert self.service
        if self._stored.exists() and origin_of(self._stored) is None:
            problem = "the new model would go here, and this file is not one that the server made"
            raise InputError(problem, file=self._stored, cure="Move it away.")
        review, origin = self.service.review, self._next_origin()
        origin = origin.model_copy(update={"log": _history(review, origin.entries)})
        clear_old(self._drafts)
        try:
            with draft_in(self._drafts) as draft:
                given = review.model, review.scope, review.X, self._log_file, origin
                child.run([*self._prepare, partial(retrain, *given, out := draft / "new")], draft)
                child.stage = Stage("Preparing the views")

                def store() -> Origin | None:
                    out.chmod(0o600)
                    move(out, self._stored)
                    return origin_of(self._stored)

                is_own = review.X.graph.whole is review.model.training_.graph.whole
                new = stored_review(out, review.log, None if is_own else review.X)
                self._adopt(child, self._serve(new), store)
                self._trained()
        finally:
            with suppress(OSError):
                self._drafts.rmdir()


def _id_of(log: DecisionLog) -> str:
    return digest(log.path and log.path.resolve())


def _history(review: Review, count: int) -> str:
    """Tells whether a log still starts with the entries that a model learned from."""
    return digest([(e.time, e.action, e.iri, e.labels) for e in review.log.entries()[:count]])
