"""Long work in a process of its own, which gives way to others and ends with its parent."""

import contextlib
import gc
import json
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil

from hetnet.core.errors import HetnetError
from hetnet.core.notices import tracking
from hetnet.projects.uploads import check_room, room_in


class Stage(NamedTuple):
    name: str
    done: int = 0
    total: int | None = None


class Failed(HetnetError):
    pass


class Stopped(Exception):
    pass


class Child:
    """One run. `stop` may come from any thread, before the run too."""

    def __init__(self) -> None:
        self.stage = Stage("Starting")
        self.is_stopped = False
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, calls: Sequence[Callable[[], Any]], draft: Path, cwd: Path | None = None) -> Any:
        """What the last of the calls returns, as JSON holds it. Temporary files go to `draft`."""
        check_room(draft, 1)
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        env = os.environ | {"TMPDIR": str(draft), "PYTHONPATH": paths}
        # The working folder holds uploads, which no Python below this one may take for modules.
        env["PYTHONSAFEPATH"] = "1"
        env.pop("HETNET_TOKEN", None)
        with subprocess.Popen(
            (sys.executable, "-m", __name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=cwd,
            env=env,
            # Ctrl-C is for the parent. A new session would get its own share of the processor.
            process_group=0 if os.name == "posix" else None,
        ) as process:
            self._process = process
            try:
                return self._talk(process.stdin, process.stdout, calls)
            finally:
                process.kill()
                assert process.stdin
                with contextlib.suppress(OSError):
                    process.stdin.close()

    def stop(self) -> None:
        self.is_stopped = True
        if self._process:
            self._process.kill()

    def _talk(self, requests: Any, replies: Any, calls: Sequence[Callable[[], Any]]) -> Any:
        with contextlib.suppress(OSError):
            # One at a time, since a call may import the classes of the next.
            for item in () if self.is_stopped else (len(calls), *calls):
                pickle.dump(item, requests, pickle.HIGHEST_PROTOCOL)
                requests.flush()
        for line in () if self.is_stopped else replies:
            match json.loads(line) if line.endswith(b"\n") else None:
                case {"stage": stage}:
                    self.stage = Stage(*stage)
                case {"error": error}:
                    raise Failed(error)
                case {"result": result} if not self.is_stopped:
                    return result
        if self.is_stopped:
            raise Stopped
        raise Failed("The work was ended from outside, most likely for lack of memory.")


def _serve(requests: IO[bytes], replies: IO[str]) -> None:
    def reply(**message: Any) -> None:
        print(json.dumps(message), file=replies, flush=True)

    stages: list[str] = []

    def tracker(steps: Iterable[Any], name: str, total: int | None) -> Iterator[Any]:
        """Steps within steps would make the bar jump, so only the outermost are counted."""
        is_shown = not any(stages) and threading.current_thread() is threading.main_thread()
        stages.append(name * (total != 1))
        try:
            for done, step in enumerate(steps):
                if is_shown:
                    reply(stage=(name, done, total if total != 1 else None))
                yield step
        finally:
            stages.remove(name * (total != 1))

    try:
        for _ in range(pickle.load(requests) - 1):
            pickle.load(requests)()
        work = pickle.load(requests)
        threading.Thread(target=_end_with_parent, args=[requests.fileno()], daemon=True).start()
        with tracking(tracker):
            reply(result=work())
    except (EOFError, BrokenPipeError):
        return
    except HetnetError as error:
        reply(error=str(error))
    except MemoryError:
        reply(error="There is not enough memory for these files.")
    except OSError as error:
        reply(error=f"{error.filename or 'Input or output failed'}: {error.strerror or error}.")
    except Exception:
        traceback.print_exc()
        reply(error="The work failed; the server's terminal says why.")


def _end_with_parent(pipe: int) -> None:
    """The system closes the pipe when the parent ends, however that happens."""
    os.read(pipe, 1)
    os._exit(1)


def _give_way() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        import resource

        os.nice(10)
        # A packed database is unpacked to a file, which must not fill the disk.
        limits = room_in(Path(os.environ["TMPDIR"])), *resource.getrlimit(resource.RLIMIT_FSIZE)
        most = min(limit for limit in limits if limit != resource.RLIM_INFINITY)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))


if __name__ == "__main__":
    _give_way()
    gc.set_threshold(50_000)
    # Whatever a library prints must not get among the replies.
    with open(os.dup(1), "w") as own:
        os.dup2(2, 1)
        _serve(sys.stdin.buffer, own)
