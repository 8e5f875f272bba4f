"""Running the Spark jobs of one run, so that they can be cancelled and say why they failed."""

import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.metadata import version
from queue import SimpleQueue
from typing import Any, TypeVar

from pyspark import StorageLevel

from hetnet.core.errors import InputError
from hetnet.core.notices import track
from hetnet.large.spark.tasks import error_in
from hetnet.rules.engines.base import EngineError
from hetnet.rules.engines.spark import running, without_pandas_warning

T = TypeVar("T")
# In seconds.
_PATIENCE = 5


class Jobs:
    """One after the other, in a thread of their own.

    Each thread has one connection to Java. So that of the caller stays free to cancel them.
    """

    def __init__(self, context: Any) -> None:
        self.context, self._name = context, f"hetnet-{secrets.token_hex(4)}"
        self._thread, self._has_failed, self._is_closed = ThreadPoolExecutor(1), False, False
        # What to do before the next job. The garbage collector may add to it at any moment.
        self.chores: SimpleQueue[Callable[[], object]] = SimpleQueue()
        # With a second copy, the loss of an executor costs next to nothing. Without one, Spark
        # would compute a block again from the input, through all the steps that have been freed.
        # In one process there is no place for it, and Spark would warn of that for every block.
        is_local = self.run(context._jsc.isLocal)
        self.level = StorageLevel.DISK_ONLY if is_local else StorageLevel.DISK_ONLY_2
        self.run(lambda: context.setJobGroup(self._name, "hetnet", interruptOnCancel=True))

    def run(self, job: Callable[[], T]) -> T:
        if self._is_closed:
            raise InputError("the graph is closed", cure="Use its results inside the `with` block.")
        future = self._thread.submit(self._run, job)
        try:
            while not wait([future], 1).done:
                self._follow_stage(future)
            return future.result()
        except BaseException:
            self._has_failed = True
            # One call may start several jobs, or not have started its first yet.
            while not future.done():
                self.cancel()
                with suppress(Exception):
                    future.result(0.1)
            raise

    def cancel(self) -> None:
        with suppress(EngineError, ConnectionError), running():
            self.context.cancelJobGroup(self._name)

    def wait_for_tasks(self) -> None:
        """A task takes a moment to see that it is cancelled, and until then may write files."""
        end = time.monotonic() + _PATIENCE * self._has_failed
        with suppress(EngineError, ConnectionError), running():
            executors = self.context.statusTracker()._jtracker.getExecutorInfos
            while time.monotonic() < end and any(each.numRunningTasks() for each in executors()):
                time.sleep(0.05)

    def close(self) -> None:
        self._is_closed = True
        self._thread.shutdown()

    def check_executors(self) -> None:
        """Refuse at once a cluster that would fail, or go wrong, on the first pickled object."""

        def installed(_: object) -> str:
            # Being local, this function travels as code, and runs without hetnet.
            from importlib.metadata import distributions
            from importlib.util import find_spec

            found = distributions(name="hetnet") if find_spec("hetnet") else ()
            return next((f"hetnet {each.version}" for each in found), "no hetnet")

        tasks, own = range(self.context.defaultParallelism), f"hetnet {version('hetnet')}"
        found = self.run(lambda: self.context.parallelize(tasks).map(installed).collect())
        if others := sorted(set(found) - {own}):
            raise EngineError(
                f"Spark's executors have {' or '.join(others)}, and this program has {own}. "
                "Install that on every machine, and set PYSPARK_PYTHON to the Python that has it."
            )

    def _follow_stage(self, future: Future[Any]) -> None:
        """Show how many tasks of a long stage are done."""

        def tasks(stage: int) -> Iterator[int]:
            done = 0
            while not wait([future], 0.5).done and stage in tracker.getActiveStageIds():
                yield from range(done, done := tracker.getStageInfo(stage).numCompletedTasks)

        with suppress(EngineError, ConnectionError), running():
            tracker = self.context.statusTracker()
            for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()[:1])):
                list(track(tasks(stage.stageId), "Waiting for Spark", stage.numTasks))

    def _run(self, job: Callable[[], T]) -> T:
        try:
            with running(), without_pandas_warning():
                while not self.chores.empty():
                    self.chores.get()()
                return job()
        except EngineError as error:
            if sent := error_in(str(error.__cause__)):
                raise sent from None
            raise
