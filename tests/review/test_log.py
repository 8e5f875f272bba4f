import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from hetnet.errors import InputError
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
            while iri := log.claim(name, iris):
                log.append(entry(name, iri[4:], "a"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    with DecisionLog(tmp_path / "log.sqlite") as log:
        assert sorted(e.iri for e in log.entries()) == sorted(iris)


def test_a_claim_expires():
    with DecisionLog() as log:
        assert log.claim("a", ["urn:1"], seconds=-1) == log.claim("b", ["urn:1"]) == "urn:1"
        assert log.claim("a", ["urn:1"]) is None


def test_undo_is_an_entry_and_goes_back_step_by_step():
    with DecisionLog() as log:
        log.extend([entry("a", "1", "x"), entry("b", "1", "y"), entry("a", "2", action="skip")])
        assert [[e.reviewer for e in group] for group in log.disagreements()] == [["a", "b"]]
        assert (log.undo("a").entity, log.undo("a").entity, log.undo("a")) == ("2", "1", None)
        assert [e.undoes for e in log.entries()] == [None, None, None, 3, 1]
        assert log.decisions()["urn:1"].labels == ("y",)
        assert not log.disagreements() and not log.skipped()


def test_changing_one_s_mind_is_no_disagreement():
    with DecisionLog() as log:
        log.extend([entry("a", "1", "z"), entry("a", "1", "x", "y"), entry("b", "1", "y", "x")])
        assert log.disagreements() == []


def test_entries_are_added_all_or_none():
    with DecisionLog() as log:
        with pytest.raises(InputError, match="no name"):
            log.extend([entry("a", "1", "x"), entry(" ", "2", "x")])
        assert len(log) == 0


@pytest.mark.parametrize("change", ["DELETE FROM entries", "UPDATE entries SET reviewer = 'b'"])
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
    [("PRAGMA user_version = 2", "Upgrade"), ("PRAGMA application_id = 0", "not a decision log")],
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
