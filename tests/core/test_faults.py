"""Signals, a full disk and a closed pipe: against real processes, and at every kind of output."""

import errno
import os
import signal
import stat
import subprocess
import sys

import pytest

from hetnet import InputError
from hetnet.core.files import atomic_output

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits and modes")

# The process signals itself when the new file is written but has not yet replaced the old one.
SIGNALLED = "os.fsync = lambda descriptor: os.kill(os.getpid(), signal.{})"
DISK_FULL = "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
ANNOUNCED = """from hetnet.results.sparql import Database
run = Database.run
Database.run = lambda *given, **named: print(flush=True) or run(*given, **named)"""
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
OUTPUTS = [
    "train notes.csv --model knn -o out.hetnet",
    "classify notes.csv --model knn -o out.csv",
    "classify notes.csv --model knn -o out.jsonl",
    "classify notes.csv --model knn -o out.ttl",
    "classify notes.csv --model knn -o out.ris",
    "classify notes.csv --model knn --write-back -o out.csv",
    "evaluate notes.csv --model knn --report out.html",
    "find notes.csv --query cat -o out.csv",
    "convert notes.csv -o out.nt",
    "convert notes.csv -o out.graphml",
    "convert notes.csv -o out.tsv",
    "demo --save-sample out.ttl",
]


def start(fault, *arguments, **streams):
    """The command line in a process of its own, once `fault` has run there."""
    program = (
        "import os, resource, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        f"from hetnet.cli import main\n{fault}\nmain()"
    )
    command = [sys.executable, "-B", "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **streams)


def ending(process):
    try:
        errors = process.communicate(timeout=120)[1]
    finally:
        process.kill()
    return process.returncode, errors


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"n{n},a {'cat' if n % 2 else 'dog'} sat on mat {n},{'ab'[n % 2]}" for n in range(12))
    (tmp_path / "notes.csv").write_text("\n".join(["id,title,label", *rows, "x,one more cat,"]))
    return tmp_path / "notes.csv"


@posix
@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (SIGNALLED.format("SIGINT"), 130),
        (SIGNALLED.format("SIGTERM"), 143),
        (SIGNALLED.format("SIGHUP"), 129),
        (SIGNALLED.format("SIGKILL"), -9),
        (DISK_FULL, 2),
    ],
    ids=["ctrl-c", "terminate", "closed terminal", "kill", "disk full"],
)
def test_the_earlier_model_stays_whole(notes, tmp_path, fault, status):
    model = tmp_path / "m.hetnet"
    model.write_text("earlier")
    code, errors = ending(start(fault, "train", notes, "--model", "knn", "-o", model))
    assert (code, model.read_text()) == (status, "earlier")
    assert "Traceback" not in errors
    if status != -signal.SIGKILL:
        assert set(tmp_path.iterdir()) == {notes, model}


@pytest.mark.parametrize("command", OUTPUTS)
def test_ctrl_c_leaves_every_kind_of_output_whole(run, notes, tmp_path, monkeypatch, command):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    (out := tmp_path / command.split()[-1]).write_text("earlier")
    monkeypatch.setattr(os, "fsync", interrupt)
    assert (run(*command.split()).status, out.read_text()) == (130, "earlier")
    assert set(tmp_path.iterdir()) == {notes, out}


@posix
@pytest.mark.parametrize("command", [*OUTPUTS, "convert notes.csv -o out.parquet"])
def test_a_full_disk_leaves_every_kind_of_output_whole(run, notes, tmp_path, monkeypatch, command):
    import resource

    out = tmp_path / command.split()[-1]
    if out.suffix != ".parquet":
        out.write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    # The limit holds for the whole process, in which only the command may write.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        result = run(*command.split())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.status == 2
    assert os.strerror(errno.EFBIG) in result.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_ends_an_endless_query(sample, name):
    process = start(ANNOUNCED, "query", sample, "--sparql", ENDLESS, stdout=subprocess.PIPE)
    process.stdout.readline()
    process.send_signal(signal.Signals[name])
    assert ending(process) == (-signal.Signals[name], "")


@posix
@pytest.mark.parametrize("rows", [1, 1000], ids=["at the end", "midway"])
def test_a_closed_pipe_ends_quietly(sample, rows):
    reader, writer = os.pipe()
    os.close(reader)
    sparql = f"SELECT * {{ ?s ?p ?o }} LIMIT {rows}"
    process = start("", "query", sample, "--sparql", sparql, stdout=writer)
    os.close(writer)
    assert ending(process) == (141, "")


@posix
def test_a_full_disk_behind_standard_output_is_reported(sample, tmp_path):
    with (tmp_path / "out").open("w") as out:
        process = start(DISK_FULL, "query", sample, "--sparql", "SELECT * { ?s ?p ?o }", stdout=out)
    assert ending(process) == (2, f"hetnet: input or output failed: {os.strerror(errno.EFBIG)}.\n")


@posix
def test_an_output_keeps_its_mode_and_its_link(tmp_path):
    real, link = tmp_path / ("long" * 63), tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_output(link) as stream:
        stream.write(b"new")
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o600)


@posix
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"), atomic_output(tmp_path / "pipe"):
        pass
    assert (tmp_path / "pipe").is_fifo()
