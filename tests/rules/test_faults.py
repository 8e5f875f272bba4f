"""However `rules run` ends, the earlier output stays whole and nothing is left behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import psutil
import pytest

from hetnet.rules.engines.duck_database import Database

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

FACTS = "".join(f"n({i});" for i in range(300))
ENDLESS = FACTS + "p SUM() :- n(A) & n(B) & n(C) & n(D) & n(E) & [A * B + C * D * E];"
PAIRS = FACTS + "p(A, B) :- n(A) & n(B);"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    for name in ("out.csv", "out.parquet"):
        (tmp_path / name).write_text("earlier")
    return tmp_path


def assert_untouched(folder):
    assert {each.name for each in folder.rglob("*")} == {"out.csv", "out.parquet", "p.pd", "tmp"}
    assert (folder / "out.csv").read_text() == (folder / "out.parquet").read_text() == "earlier"


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_stops_a_long_query(run, folder, monkeypatch, name, status):
    (folder / "p.pd").write_text(ENDLESS)
    store, main = Database.store, threading.main_thread().ident

    def store_and_be_stopped(self, table, query):
        if table == "p":
            threading.Timer(0.3, signal.pthread_kill, (main, getattr(signal, name))).start()
        store(self, table, query)

    monkeypatch.setattr(Database, "store", store_and_be_stopped)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = run("rules", "run", "p.pd", "--show", "p", "-o", "out.csv")
    finally:
        signal.signal(signal.SIGINT, before)
    assert result.status == status
    assert_untouched(folder)


@contextmanager
def room_for(size):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("out", ["out.csv", "out.parquet"])
def test_a_full_disk(run, folder, out):
    (folder / "p.pd").write_text(PAIRS)
    assert run("rules", "check", "p.pd").status == 0
    with room_for(2000):
        result = run("rules", "run", "p.pd", "--show", "p", "-o", out)
    assert result.status == 2
    assert "room" in result.err
    assert_untouched(folder)


def start(*arguments):
    command = [sys.executable, "-m", "hetnet", "rules", "run", "p.pd", "--show", "p", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_a_closed_pipe(folder):
    (folder / "p.pd").write_text(PAIRS)
    with start() as process:
        assert process.stdout.readline() == b"weight,A,B\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode != 0
    assert_untouched(folder)


def test_stopping_spark_leaves_no_java_behind(folder, monkeypatch):
    pytest.importorskip("pyspark")
    options = f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir={folder / 'tmp'}"
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", options)
    (folder / "p.pd").write_text(ENDLESS)
    with start("--engine", "spark", "--master", "local[1]", "-o", "out.parquet") as process:
        deadline = time.monotonic() + 120
        while not any(folder.glob("tmp/blockmgr-*/*")) and time.monotonic() < deadline:
            time.sleep(0.1)
        started = any(folder.glob("tmp/blockmgr-*/*"))
        children = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        try:
            # Java holds the other end of standard error too, so this waits for Java.
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert started and children
    assert process.returncode == 143
    assert b"Traceback" not in errors
    psutil.wait_procs(children, timeout=5)
    assert not [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]
    assert {each.name for each in folder.iterdir()} == {"out.csv", "out.parquet", "p.pd", "tmp"}
    assert (folder / "out.parquet").read_text() == "earlier"
