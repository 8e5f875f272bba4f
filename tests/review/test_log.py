import itertools
import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from hetnet.core.errors import InputError
from hetnet.review import DecisionLog, Entry

WRITER = """
import sys, time
from hetnet.review.log import DecisionLog, Entry
log, name = DecisionLog(sys.argv[1]), sys.argv[2]
for n in range(100_000):
    log.append(Entry("accept", name, f"{name}{n}", f"urn:{name}{n}", labels=("a",)))
    print(f"urn:{name}{n}", flush=True)
    time.sleep(0.005)
"""
CRAMPED = """
import os, resource, sys
from hetnet.review.log import DecisionLog, Entry
log = DecisionLog(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(sys.argv[1]) + 6000,) * 2)
for n in range(100):
    print(log.append(Entry("accept", "b", "e", "urn:e", text="x" * 1000)).number)
"""
# The transaction outgrows SQLite's cache, so the file itself has changed by the end.
HALFWAY = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
columns = "time, reviewer, action, entity, iri, name, labels, proposed"
for n in range(5):
    db.execute(f"INSERT INTO entries ({columns}) SELECT {columns} FROM entries")
os._exit(9)
"""


def entry(reviewer, entity, *labels, action="correct"):
    return Entry(action, reviewer, entity, f"urn:{entity}", labels=labels)


def test_confirmed_decisions_of_two_processes_survive_a_kill(tmp_path):
    path = tmp_path / "log.sqlite"
    command = [sys.executable, "-c", WRITER, path]
    writers = [subprocess.Popen([*command, n], stdout=subprocess.PIPE, text=True) for n in "ab"]
    confirmed = set()
    for writer in writers:
        with writer:
            confirmed |= {writer.stdout.readline().strip() for _ in range(20)}
            writer.kill()
    with DecisionLog(path, create=False) as log:
        assert len(confirmed) == 40
        assert confirmed <= log.decisions().keys()


def test_connections_never_claim_the_same_entity(tmp_path):
    iris = [f"urn:{n}" for n in range(40)]

    def work(name):
        with DecisionLog(tmp_path / "log.sqlite") as log:
            while iri := log.claim(name, iris, lambda: log.decisions().keys()):
                log.append(entry(name, iri[4:], "a"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    with DecisionLog(tmp_path / "log.sqlite") as log:
        assert sorted(e.iri for e in log.entries()) == sorted(iris)


def test_a_claim_expires():
    with DecisionLog() as log:
        assert (
            log.claim("a", ["urn:1"], set, seconds=-1) == log.claim("b", ["urn:1"], set) == "urn:1"
        )
        assert log.claim("a", ["urn:1"], set) is None


def test_undo_is_an_entry_and_goes_back_step_by_step():
    with DecisionLog() as log:
        log.extend([entry("a", "1", "x"), entry("b", "1", "y"), entry("a", "2", action="skip")])
        assert [[e.reviewer for e in group] for group in log.disagreements()] == [["a", "b"]]
        assert (log.undo("a").entity, log.undo("a").entity, log.undo("a")) == ("2", "1", None)
        assert [e.undoes for e in log.entries()] == [None, None, None, 3, 1]
        assert log.decisions()["urn:1"].labels == ("y",)
        assert not log.disagreements() and all(e.action != "skip" for e in log.standing())


def test_changing_one_s_mind_is_no_disagreement():
    with DecisionLog() as log:
        log.extend([entry("a", "1", "z"), entry("a", "1", "x", "y"), entry("b", "1", "y", "x")])
        assert log.disagreements() == []


def test_entries_are_added_all_or_none():
    with DecisionLog() as log:
        with pytest.raises(InputError, match="no name"):
            log.extend([entry("a", "1", "x"), entry(" ", "2", "x")])
        assert len(log) == 0


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM entries",
        "UPDATE entries SET reviewer = 'b'",
        "REPLACE INTO entries SELECT * FROM entries",
    ],
)
def test_the_file_refuses_changes(tmp_path, change):
    with DecisionLog(tmp_path / "log") as log:
        log.append(entry("a", "1", "x"))
    with (
        closing(sqlite3.connect(tmp_path / "log")) as db,
        pytest.raises(sqlite3.IntegrityError, match="append-only"),
    ):
        db.execute(change)


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 3", "Upgrade"), ("PRAGMA application_id = 0", "not a decision log")],
)
def test_other_databases_are_refused(tmp_path, statement, message):
    DecisionLog(tmp_path / "log").close()
    with closing(sqlite3.connect(tmp_path / "log")) as db:
        db.execute(statement)
    with pytest.raises(InputError, match=message):
        DecisionLog(tmp_path / "log")


def test_another_file_is_refused_and_left_alone(tmp_path):
    (path := tmp_path / "labels.csv").write_text("entity,label\n1,a\n")
    with pytest.raises(InputError, match=r"labels\.csv"):
        DecisionLog(path)
    assert path.read_text() == "entity,label\n1,a\n"


@pytest.mark.parametrize(
    "wrong",
    [
        {"labels": (1,)},
        {"labels": "ab"},
        {"action": "undo"},
        {"action": "undo", "undoes": 7},
        {"undoes": 1},
        {"action": "reject"},
        {"name": "\ud800"},
    ],
)
def test_what_could_not_be_read_back_is_not_recorded(wrong):
    with DecisionLog() as log:
        with pytest.raises(InputError):
            log.extend([entry("a", "1", "x"), replace(entry("a", "2", "x"), **wrong)])
        assert log.entries() == []


@pytest.fixture
def filled(tmp_path):
    """A log of several pages."""
    with DecisionLog(tmp_path / "log") as log:
        log.extend(entry("a", f"entity-{n}", "label") for n in range(200))
    return tmp_path / "log"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:60],
        lambda data: data[:-4096],
        lambda data: data[:-9],
        lambda data: data[:-4096] + bytes(4096),
        lambda data: bytes(100) + data[100:],
        lambda data: data.replace(b'["label"]', b'["label"}', 1),
        lambda data: data.replace(b"entity-17", b"entity\xff17", 1),
        lambda data: data.replace(b"urn:entity-177", b"urn:entity-176"),
    ],
)
def test_a_damaged_log_is_refused_and_left_alone(filled, spoil):
    filled.write_bytes(spoilt := spoil(filled.read_bytes()))
    with pytest.raises(InputError, match=r"log: .*damaged"):
        DecisionLog(filled)
    assert filled.read_bytes() == spoilt


@pytest.mark.parametrize("number", [5, 200])
def test_a_missing_entry_counts_as_damage(filled, number):
    with closing(sqlite3.connect(filled)) as db:
        db.executescript(f"DROP TRIGGER no_delete; DELETE FROM entries WHERE number = {number}")
    with pytest.raises(InputError, match="damaged"):
        DecisionLog(filled)


def test_any_spoilt_byte_gives_the_same_entries_or_a_clear_error(filled):
    whole, draw, refused = filled.read_bytes(), random.Random(0), 0
    with DecisionLog(filled) as log:
        entries = log.entries()
    for _ in range(150):
        data = bytearray(whole)
        data[draw.randrange(len(data))] ^= draw.randrange(1, 256)
        filled.write_bytes(data)
        try:
            with DecisionLog(filled) as log:
                assert log.entries() == entries
        except InputError:
            refused += 1
    assert refused > 30


def test_a_full_disk_records_nothing_and_is_not_the_end(filled):
    many = [entry("b", f"new-{n}", "label") for n in range(500)]
    with DecisionLog(filled) as log:
        with log._file.reading() as db:
            # SQLite then fails as on a full disk, on any system.
            db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(InputError, match="disk is full"):
            log.extend(many)
        assert len(log) == 200
        db.execute("PRAGMA max_page_count = 1000")
        assert log.extend(many)[0].number == 201


def test_a_write_that_the_system_refuses_leaves_the_log_whole(filled):
    pytest.importorskip("resource")
    run = subprocess.run([sys.executable, "-c", CRAMPED, filled], capture_output=True, text=True)
    assert "Make room" in run.stderr
    with DecisionLog(filled) as log:
        assert len(log) == 200 + len(run.stdout.split()) > 200


def test_a_kill_in_the_middle_of_a_write_is_rolled_back(filled):
    before = filled.stat().st_size
    assert subprocess.run([sys.executable, "-c", HALFWAY, filled]).returncode == 9
    assert filled.stat().st_size > before
    with DecisionLog(filled, create=False) as log:
        assert len(log) == 200
    assert filled.stat().st_size == before


def test_ctrl_c_at_any_line_leaves_all_of_a_write_or_none():
    def interrupt(frame, event, _):
        if frame.f_globals["__name__"] == DecisionLog.__module__:
            if event == "line" and next(lines) == 0:
                raise KeyboardInterrupt
            return interrupt

    tracer = sys.gettrace()
    for stop in itertools.count():
        with DecisionLog() as log:
            log.extend([entry("a", "0", "x"), entry("a", "1", "x")])
            log.undo("a")
            lines = itertools.count(stop, -1)
            sys.settrace(interrupt)
            try:
                log.extend([entry("a", "2", "x"), entry("a", "3", "x")])
                break
            except KeyboardInterrupt:
                pass
            finally:
                sys.settrace(tracer)
            log.append(entry("a", "4", "x"))
            assert "".join(e.entity for e in log.decisions().values()) in ("04", "0234")
    assert stop > 30
