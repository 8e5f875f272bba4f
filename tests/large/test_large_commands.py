"""The commands on an engine: where they go, and how they end."""

import csv
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from hetnet.cli import terminal
from hetnet.core.memory import _limits_of_cgroups
from hetnet.large import budget
from hetnet.large.duck import DuckSpace

QUICK = "--label", "subject", "--max-work", "0"


@pytest.fixture
def little_room(monkeypatch):
    """The planted graph is about three times what 1g then holds."""
    monkeypatch.setattr(budget, "_TO_CLASSIFY", 200_000)
    monkeypatch.setattr(budget, "_SAMPLED", 5000)


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_small_graph_gets_the_same_labels_on_the_engine(run, sample, tmp_path):
    for engine in ("memory", "duckdb"):
        done = run("classify", sample, *QUICK, "--engine", engine, "-o", tmp_path / f"{engine}.csv")
        assert done.status == 0
    for held, stored in zip(
        *(rows_of(tmp_path / f"{e}.csv") for e in ("memory", "duckdb")), strict=True
    ):
        assert (held["entity"], held["label"]) == (stored["entity"], stored["label"])
        assert float(held["score"]) == pytest.approx(float(stored["score"]), abs=1e-4)


def test_what_will_not_fit_goes_to_duckdb(run, planted, tmp_path, little_room, monkeypatch):
    monkeypatch.setattr(terminal, "_LONG_MINUTES", 0)
    model, files = tmp_path / "m.hetnet", (planted / "csv", "--memory", "1g")
    done = run("train", *files, "--label", "subject", "--max-work", "0.5", "-o", model)
    assert "will not fit in 1 GiB of memory, so it goes through DuckDB" in done.err
    assert "Storing the graph, after 0 min." in done.err
    assert "the 425 unlabelled entities, from a sample" in done.out
    assert run("predict", model, *files, "-o", tmp_path / "p.csv").status == 0
    assert len(rows := rows_of(tmp_path / "p.csv")) == 425
    assert "Name the data again" in run("explain", model, rows[-1]["entity"]).err
    assert "--engine duckdb" in run("predict", model, *files, "--engine", "memory").err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--engine", "ducdb"], "duckdb"),
        (["--memory", "lots"], "Write it like 4g"),
        (["--memory", "100m"], "at least 768m"),
        (["--master", "local"], "Add --engine spark"),
    ],
)
def test_mistakes(run, sample, flags, message):
    done = run("classify", sample, *flags)
    assert (done.status, message in done.err) == (2, True)


def test_a_format_that_is_read_whole_is_refused_if_it_cannot_fit(run, sample, monkeypatch):
    monkeypatch.setattr(budget, "_TO_READ", 10**7)
    done = run("classify", sample, "--engine", "duckdb", "--memory", "1g")
    assert "as turtle it is read whole" in done.err


@pytest.mark.parametrize("room", [10_000, 150_000])
def test_a_full_disk_gives_one_message(run, planted, little_room, room):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        done = run("classify", planted / "all.nt", *QUICK, "--engine", "duckdb", "--memory", "1g")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert done.status == 2
    assert done.err.count("hetnet: the disk is full") == 1


def test_ctrl_c_stops_a_query():
    with closing(DuckSpace(2**31)) as space, pytest.raises(KeyboardInterrupt):
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        space.store("endless", "SELECT max(hash(range)) FROM range(1000000000000000)")


def test_kill_leaves_no_file(planted, scratch, tmp_path):
    (tmp_path / "small.py").write_text("from hetnet.large import budget\nbudget._SAMPLED = 5000")
    command = [
        sys.executable,
        "-m",
        "hetnet",
        "classify",
        planted / "all.nt",
        *QUICK,
        "-o",
        "p.csv",
    ]
    command += ["--engine", "duckdb", "--memory", "1g", "--import", "small.py"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(scratch.glob("*/files/*.parquet")):
            time.sleep(0.01)
        process.terminate()
        assert (process.communicate()[1], process.returncode) == (b"", 143)
    assert not list(tmp_path.glob("*p.csv*"))


def test_the_limits_of_a_cgroup_and_of_those_above_it(tmp_path):
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text("0::/jobs/mine\n")
    (own := tmp_path / "sys/fs/cgroup/jobs/mine").mkdir(parents=True)
    (own / "memory.max").write_text("max\n")
    (own.parent / "memory.max").write_text("1000\n")
    assert _limits_of_cgroups(tmp_path) == [1000]
