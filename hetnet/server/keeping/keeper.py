"""One thread that does whatever is due. What is due follows from stored facts, not from a queue,
so a restart takes up the work by itself."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from hetnet.core.errors import HetnetError
from hetnet.core.notices import logger
from hetnet.projects.child import Child, Stage, Stopped
from hetnet.projects.contents import Point
from hetnet.projects.training import Origin
from hetnet.review import DecisionLog, Entry
from hetnet.server.schemas import Training
from hetnet.server.service import Service
from hetnet.server.settings import Settings

Work = Callable[[Child], None]


class Failure(NamedTuple):
    point: Point
    message: str


class Keeper:
    """Subclasses say what is `_due`. Requests read `service` and `training`, and never wait."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.service: Service | None = None
        self._log_id = ""
        self._origin: Origin | None = None
        self._failure: Failure | None = None
        self._cancelled: Point | None = None
        self._is_asked = self._is_closed = False
        self._child: Child | None = None
        self._not_before = 0.0
        self._lock, self._wake = threading.RLock(), threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def is_loading(self) -> bool:
        """Whether a stored model is about to be served."""
        return False

    @property
    def is_automatic(self) -> bool:
        return False

    @property
    def log_id(self) -> str:
        """Tells this job's log from any other that is served at the same address, ever."""
        return self._log_id

    @property
    def training(self) -> Training:
        # In this order, work that has just ended is never reported without its result.
        child = self._child
        is_working = child is not None and not child.is_stopped
        running = is_working or self._due() is not None
        stage = child.stage if child and is_working else Stage("Waiting")
        service = self.service
        origin, failure, stamp = self._origin if service else None, self._failure, self._stamp
        has_failed = failure and failure.point.stamp == stamp and not running
        return Training(
            running=running,
            stage=stage.name if running else None,
            done=stage.done,
            total=stage.total,
            trained=origin.trained if origin else None,
            rounds=origin.rounds if origin else 0,
            error=failure.message if failure and has_failed else None,
            cancelled=bool(self._cancelled and self._cancelled.stamp == stamp and not running),
            unlearned=len(self._news(origin.entries)) if origin else 0,
            automatic=self.is_automatic,
            untested=bool(service and service.is_untested),
            warnings=origin.warnings if origin else [],
            log=self.log_id,
        )

    def start(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._keep, daemon=True)
            self._thread.start()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stop()
            self._swap(None)
        self._wake.set()

    def train_again(self) -> Training:
        """Start, unless work is under way."""
        with self._lock:
            if self._child is None or self._child.is_stopped:
                self._is_asked, self._failure, self._not_before = True, None, 0
                self._set_cancelled(None)
            self._wake.set()
            return self.training

    def cancel(self) -> Training:
        with self._lock:
            if self.training.running and not self.is_loading:
                self._stop()
                self._is_asked = False
                self._set_cancelled(self._point())
            return self.training

    @property
    def _stamp(self) -> str:
        return ""

    @property
    def _log(self) -> DecisionLog | None:
        """That of the model in use, if it learns from one."""
        service = self.service
        return service.review.log if service and not service.is_screening else None

    def _due(self) -> Work | None:
        raise NotImplementedError

    def _set_cancelled(self, point: Point | None) -> None:
        self._cancelled = point

    def _point(self) -> Point:
        return Point(stamp=self._stamp, entries=0 if (log := self._log) is None else len(log))

    def _next_origin(self) -> Origin:
        rounds = self._origin.rounds + 1 if self._origin and self.service else 0
        return Origin(**dict(self._point()), rounds=rounds)

    def _news(self, known: int) -> list[Entry]:
        """The decisions, and the undoings, after the first entries."""
        entries = [] if (log := self._log) is None else log.entries()[known:]
        return [entry for entry in entries if entry.action != "skip"]

    def _stop(self) -> None:
        if self._child:
            self._child.stop()

    def _swap(self, service: Service | None) -> None:
        old, self.service = self.service, service
        if old is not None:
            old.retire()

    def _adopt(self, child: Child, service: Service, store: Callable[[], Origin | None]) -> None:
        """Serve a new model once no view has to wait for it. It is stored first."""
        child.stage = Stage("Preparing the views")
        service.warm()
        with self._lock:
            if child.is_stopped:
                raise Stopped
            self._origin = store()
            self._swap(service)

    def _trained(self) -> None:
        self._is_asked, self._failure = False, None
        self._set_cancelled(None)

    def _keep(self) -> None:
        while not self._is_closed:
            self._wake.clear()
            if (pause := self._not_before - time.monotonic()) > 0 or not self._work_once():
                self._wake.wait(pause if pause > 0 else 1)

    def _work_once(self) -> bool:
        point, child = Point(stamp=self._stamp), Child()
        try:
            with self._lock:
                if self._is_closed or (work := self._due()) is None:
                    return False
                point, self._child = self._point(), child
            work(child)
            return True
        except Exception as error:
            with self._lock:
                if not (child.is_stopped or self._is_closed):
                    self._failure, self._is_asked = Failure(point, _cause(error)), False
            return child.is_stopped
        finally:
            self._child = None


def _cause(error: Exception) -> str:
    if isinstance(error, HetnetError | OSError):
        return str(error)
    logger.exception("Training failed.")
    return "Training failed; the server's terminal says why."
