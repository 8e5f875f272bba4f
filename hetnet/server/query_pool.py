"""Worker processes for SPARQL, started on demand and killed when a query passes a limit."""

import asyncio
import contextlib
import json
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, BinaryIO, Self

import psutil

from hetnet.core.errors import HetnetError, InputError
from hetnet.server.settings import QueryLimits

_WATCH_EVERY = 0.02
_SAVING_TIMES, _SAVED_GIGABYTES = 10, 2
Message = tuple[dict[str, Any], bytes]


class QueryStopped(HetnetError):
    """A query took more than it may."""


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        self._layers: list[bytes] = []
        self._resting_memory = 0
        # On Windows, `process` may be only the launcher of a virtual environment.
        self._pid = process.pid

    @classmethod
    async def start(cls) -> Self:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "hetnet.server.query_worker"),
            stdin=pipe,
            stdout=pipe,
            env={name: value for name, value in os.environ.items() if name != "HETNET_TOKEN"},
            # Ctrl-C is for the server, which then stops its workers.
            start_new_session=True,
        )
        return cls(process)

    async def load(self, layers: Sequence[bytes], aliases: dict[str, str]) -> None:
        """Send the first layer that differs from what the worker has, and those above it."""
        for level, data in enumerate(layers):
            if level >= len(self._layers) or self._layers[level] is not data:
                head: dict[str, Any] = {"level": level} if level else {"aliases": aliases}
                reply, _ = await self._exchange(head, data)
                self._pid = reply.get("pid", self._pid)
                self._layers[level:] = [data]
                self._resting_memory = self._memory()

    async def run(self, job: dict[str, Any], limits: QueryLimits, sink: BinaryIO | None) -> Message:
        ceiling = self._resting_memory + limits.megabytes * 2**20
        deadline = time.monotonic() + limits.seconds
        reply = asyncio.ensure_future(self._exchange(job, sink=sink))
        try:
            while not (await asyncio.wait([reply], timeout=_WATCH_EVERY))[0]:
                if time.monotonic() > deadline:
                    raise _past(f"time limit of {limits.seconds:g} seconds")
                if self._memory() > ceiling:
                    raise _past(f"memory limit of {limits.megabytes:,} MB")
                if sink is not None and sink.tell() > _SAVED_GIGABYTES * 2**30:
                    raise _past(f"limit of {_SAVED_GIGABYTES} GB for a saved answer")
            return reply.result()
        finally:
            reply.cancel()

    async def stop(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()
        # A cancelled exchange must let go of the pipe first.
        await asyncio.sleep(0)
        await self.process.communicate()

    def _memory(self) -> int:
        return psutil.Process(self._pid).memory_info().rss

    async def _exchange(
        self, head: dict[str, Any], body: bytes = b"", sink: BinaryIO | None = None
    ) -> Message:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        requests.write(json.dumps(head | {"size": len(body)}).encode() + b"\n")
        requests.write(body)
        await requests.drain()
        while "part" in (reply := json.loads(await replies.readuntil())):
            assert sink is not None
            sink.write(await replies.readexactly(reply["size"]))
        return reply, await replies.readexactly(reply["size"])


class QueryPool:
    """Each worker has its own copy of the data, so a second starts only if the first is busy."""

    def __init__(self, limits: QueryLimits, aliases: dict[str, str]) -> None:
        self._limits, self._aliases = limits, aliases
        self._turns = asyncio.Semaphore(limits.workers)
        self._idle: list[Worker] = []
        self._stopping: set[asyncio.Future[None]] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._is_retired = False

    async def answer(
        self, layers: Sequence[bytes], job: dict[str, Any], sink: BinaryIO | None = None
    ) -> tuple[str, bytes]:
        """The media type and body of an answer over `layers` of N-Quads; the first is fixed.

        With a `sink` the body goes there. It may then have any number of rows, and take longer.
        """
        limits, job = self._limits, job | {"rows": self._limits.rows, "whole": sink is not None}
        if sink is not None:
            limits = replace(limits, seconds=limits.seconds * _SAVING_TIMES)
        self._loop = asyncio.get_running_loop()
        async with self._turns:
            self._idle = [worker for worker in self._idle if worker.process.returncode is None]
            worker = self._idle.pop() if self._idle else await Worker.start()
            try:
                await worker.load(layers, self._aliases)
                reply, body = await worker.run(job, limits, sink)
            except BaseException as error:
                self._stopping.add(stop := asyncio.ensure_future(worker.stop()))
                stop.add_done_callback(self._stopping.discard)
                await asyncio.shield(stop)
                if isinstance(error, EOFError | ConnectionError | psutil.NoSuchProcess):
                    cause = "The query was stopped: it is nested too deeply, or too large."
                    raise QueryStopped(cause) from error
                raise
            self._idle.append(worker)
            if self._is_retired:
                await self.close()
        if "too_many_rows" in reply:
            raise _past(f"limit of {self._limits.rows:,} rows")
        if "error" in reply:
            raise InputError(reply["error"])
        return reply["media_type"], body

    def retire(self) -> None:
        """From another thread: end each worker as soon as it is idle."""
        self._is_retired = True
        if self._loop and self._loop.is_running():
            asyncio.run_coroutine_threadsafe(self.close(), self._loop).result()

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().stop()
        await asyncio.gather(*self._stopping)


def _past(limit: str) -> QueryStopped:
    return QueryStopped(f"The query was stopped at the {limit}. Narrow it, or add LIMIT.")
