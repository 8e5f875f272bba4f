"""A project that is open: it is read when its files change, and trained as decisions come in."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from hetnet.core.errors import HetnetError, InputError
from hetnet.core.notices import notice
from hetnet.projects import INPUTS, READING
from hetnet.projects.child import Child, Stage, Stopped
from hetnet.projects.contents import Point, digest
from hetnet.projects.project import NotFound, Project
from hetnet.projects.reading import Reading, read, stored_reading
from hetnet.projects.training import Origin, class_names, load_options, opened, origin_of, train
from hetnet.projects.uploads import Upload, draft_in, move
from hetnet.review import DecisionLog
from hetnet.review.log_file import LogError
from hetnet.server.keeping.keeper import Keeper, Work
from hetnet.server.schemas import Training
from hetnet.server.service import Service
from hetnet.server.settings import Settings

# Training starts by itself after so many decisions, or after fewer and a pause.
BATCH, PAUSE_SECONDS = 10, 30
# Each child holds a whole project in memory.
_TURNS = threading.Semaphore(2)


class ProjectKeeper(Keeper):
    def __init__(self, project: Project, settings: Settings) -> None:
        super().__init__(settings)
        self._held = ExitStack()
        self.project = self._held.enter_context(project.owned())
        self.reading: Reading | None = stored_reading(project)
        self._origin, self._cancelled = origin_of(project.model), project.contents.cancelled
        self._logs: dict[Path, DecisionLog] = {}
        self._stamps = project.reading_stamp, project.model_stamp
        # The stamp that the work in hand is for.
        self._basis = ""
        self._rested = 0.0

    @property
    def is_read(self) -> bool:
        return self.reading is not None and self.reading.stamp == self._stamps[0]

    @property
    def is_loading(self) -> bool:
        is_over = self._is_closed or (self._failure and self._failure.point.stamp == self._stamp)
        return self.service is None and self._suits(self._origin) and not is_over

    @property
    def is_automatic(self) -> bool:
        return self.project.contents.automatic

    @property
    def log_id(self) -> str:
        contents = self.project.contents
        return digest(contents.created.timestamp(), contents.log_name)

    def close(self) -> None:
        super().close()
        with self._lock:
            self._held.close()

    @contextmanager
    def changing(self, pause: float = 0) -> Iterator[Project]:
        """Work that a change outdates starts anew, after a `pause` for further changes."""
        with self._lock:
            if self._is_closed:
                raise NotFound("the project has been closed or deleted")
            try:
                yield self.project
            finally:
                before = self._stamps
                self._stamps = self.project.reading_stamp, self.project.model_stamp
                if self._stamps != before:
                    self._not_before = time.monotonic() + pause
                    if self._basis not in self._stamps:
                        self._stop()
                if not self._suits(self._origin):
                    self._swap(None)
                self._wake.set()

    def add_vocabulary(self, upload: Upload) -> None:
        path = upload.finish()
        with draft_in(self.project.drafts) as draft:
            names = Child().run([partial(class_names, path.name)], draft, path.parent)
        with self.changing() as project:
            project.set_vocabulary(upload, names)

    def train_again(self) -> Training:
        contents = self.project.contents
        if not contents.files or (contents.job is None and self.is_read):
            raise InputError("there is nothing to train yet", cure="Add files, and choose a job.")
        return super().train_again()

    @property
    def _stamp(self) -> str:
        return self._stamps[1]

    def _set_cancelled(self, point: Point | None) -> None:
        with self._lock:
            if point != self._cancelled and not self._is_closed:
                self.project.change(cancelled=point)
                self._cancelled = point

    def _suits(self, origin: Origin | None) -> bool:
        """Whether a model is for the present job, if perhaps for earlier files."""
        contents = self.project.contents
        return bool(origin and contents.files and origin.log == contents.log_name)

    def _due(self) -> Work | None:
        contents, origin = self.project.contents, self._origin
        if self.is_loading:
            return self._load
        ended = self._cancelled, self._failure and self._failure.point
        halts = [point for point in ended if point and point.stamp == self._stamp]
        if not contents.files or (not self.is_read and halts):
            return None
        if not self.is_read:
            return self._read
        if contents.job is None:
            return None
        is_current = origin is not None and origin.stamp == self._stamp
        if self._is_asked or not (is_current or halts):
            return self._train
        return self._train_and_rest if origin and self._has_news([origin, *halts]) else None

    def _has_news(self, points: list[Point]) -> bool:
        if not self.is_automatic or time.monotonic() < self._rested:
            return False
        news = self._news(max(point.entries for point in points))
        quiet = news and datetime.now(UTC) - datetime.fromisoformat(news[-1].time)
        return len(news) >= BATCH or bool(quiet and quiet.total_seconds() >= PAUSE_SECONDS)

    def _load(self, child: Child) -> None:
        self._basis, child.stage = self._stamp, Stage("Opening the project")
        try:
            self._adopt(child, self._service(self.project.model), lambda: self._origin)
        except LogError:
            raise
        except HetnetError as error:
            notice(f"{error} It is made again from the project's files and decisions.")
            self._origin = None

    def _read(self, child: Child) -> None:
        self._basis = self._stamps[0]
        with self._made(child, read) as out, self._lock:
            if child.is_stopped:
                raise Stopped
            move(out, self.project.folder / READING)
            self.reading = stored_reading(self.project)
            self._is_asked &= self.project.contents.job is not None

    def _train_and_rest(self, child: Child) -> None:
        """Training that starts by itself takes at most half of the time."""
        start = time.monotonic()
        self._train(child)
        self._rested = 2 * time.monotonic() - start

    def _train(self, child: Child) -> None:
        with self._lock:
            self._basis, log = self._stamp, self._opened_log()
            known = {"log": self.project.contents.log_name, "entries": len(log)}
            origin = self._next_origin().model_copy(update=known)
        with self._made(child, partial(train, origin=origin)) as out:
            child.stage = Stage("Preparing the views")

            def store() -> Origin | None:
                move(out, self.project.model)
                self._trained()
                return origin_of(self.project.model)

            self._adopt(child, self._service(out), store)

    @contextmanager
    def _made(self, child: Child, make: Callable[..., None]) -> Iterator[Path]:
        """The child writes only to a draft. It knows the inputs by their bare names, which is how
        messages then call them."""
        project, child.stage = self.project, Stage("Waiting for another project")
        while not _TURNS.acquire(timeout=0.1):
            if child.is_stopped:
                raise Stopped
        with ExitStack() as stack:
            try:
                out = stack.enter_context(draft_in(project.drafts)) / "made"
                child.stage = Stage("Starting")
                work = partial(make, project.folder, out)
                child.run([work], out.parent, project.folder / INPUTS)
            finally:
                _TURNS.release()
            yield out

    def _service(self, file: Path) -> Service:
        project = self.project
        job = opened(project, file, self._opened_log())
        return Service(job, self, project.files, load_options(project))

    def _opened_log(self) -> DecisionLog:
        with self._lock:
            if self._is_closed or (path := self.project.log) is None:
                raise Stopped
            if path not in self._logs:
                self._logs[path] = self._held.enter_context(DecisionLog(path))
            return self._logs[path]
