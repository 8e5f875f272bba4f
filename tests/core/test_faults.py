"""Signals, a full disk and a closed pipe, against real processes."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

# The process signals itself when the new file is written but has not yet replaced the old one.
SIGNALLED = "os.fsync = lambda descriptor: os.kill(os.getpid(), {number})"
DISK_FULL = "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"


def start(fault, *arguments, **streams):
    program = (
        "import os, resource, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"from hetnet.cli import main\n{fault}\nmain()"
    )
    command = [sys.executable, "-B", "-c", program, *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, **streams)


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (SIGNALLED.format(number="signal.SIGINT"), 130),
        (SIGNALLED.format(number="signal.SIGTERM"), 143),
        (SIGNALLED.format(number="signal.SIGKILL"), -9),
        (DISK_FULL, 2),
    ],
    ids=["ctrl-c", "terminate", "kill", "disk full"],
)
def test_the_earlier_model_stays_whole(sample, tmp_path, fault, status):
    model = tmp_path / "m.hetnet"
    model.write_text("earlier")
    result = start(fault, "train", sample, "--model", "relational", "-o", model)
    assert (result.returncode, model.read_text()) == (status, "earlier")
    assert "Traceback" not in result.stderr
    if status != -signal.SIGKILL:
        assert list(tmp_path.iterdir()) == [model]


def test_a_closed_pipe_ends_quietly(sample):
    reader, writer = os.pipe()
    os.close(reader)
    result = start("", "query", sample, "--sparql", "SELECT * { ?s ?p ?o }", stdout=writer)
    os.close(writer)
    assert result.returncode != 0
    assert result.stderr == ""
