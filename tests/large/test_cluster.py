"""Spark, with executors in processes of their own. All tests share one cluster."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from itertools import count, pairwise
from threading import Thread

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

import hetnet
from hetnet import InputError, features as f
from hetnet.core.blocks import Blocks, Layout, each, kept, times
from hetnet.core.blocks.linking import repeatedly
from hetnet.core.notices import tracking
from hetnet.rules import Spark
from hetnet.rules.engines.base import EngineError

pytest.importorskip("pyspark")
pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def session(folder):
    from cluster import local_cluster

    (folder / "shared").mkdir()
    settings = {
        # On a few rows, planning and compiling are all that takes time.
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.adaptive.enabled": "false",
        "spark.locality.wait": "0",
        # Addresses that only Hadoop can reach, as those of HDFS are.
        "spark.hadoop.fs.viewfs.mounttable.lake.link./data": (folder / "shared").as_uri(),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        with local_cluster(folder, settings) as session:
            yield session


@pytest.fixture
def space(session):
    from hetnet.large.spark.space import SparkSpace

    with closing(SparkSpace(Spark(session=session))) as space:
        yield space


def kill_executors(session, most):
    java = psutil.Process(session.sparkContext._gateway.proc.pid)
    living = (p for p in java.children() if p.status() != psutil.STATUS_ZOMBIE)
    found = [p for p in living if "CoarseGrainedExecutorBackend" in " ".join(p.cmdline())]
    assert found
    for process in found[:most]:
        process.kill()


def eventually(condition):
    for _ in range(300):
        if condition():
            return
        time.sleep(0.3)
    pytest.fail("it never came true")


def shuffle_files(folder):
    return {name for _, _, names in os.walk(folder) for name in names if "shuffle_" in name}


def test_from_frames_to_a_frame_while_an_executor_is_killed(
    session, folder, planted, same_scores, monkeypatch
):
    from hetnet.large.spark.blocks import SparkBlocks

    calls, exchange, marker = count(), SparkBlocks.exchange, folder / "sending"

    def with_a_loss(backend, send, tables, **more):
        def stalled(*own):
            if not marker.exists():
                marker.touch()
                time.sleep(3)
            return send(*own)

        if next(calls) != 4:
            return exchange(backend, send, tables, **more)
        Thread(target=lambda: (eventually(marker.exists), kill_executors(session, 1))).start()
        return exchange(backend, stalled, tables, **more)

    monkeypatch.setattr(SparkBlocks, "exchange", with_a_loss)
    files = {path.stem: path for path in sorted((planted / "parquet").iterdir())}
    frames = {name: session.read.parquet(str(path)) for name, path in files.items()}
    words = f.Representation(content=["words"])
    views = [words, f.NeighbourMean("references", words), f.LabelledNeighbours("creator/^creator")]
    model = hetnet.Stack([hetnet.EvidenceSource(view, hetnet.Ridge()) for view in views])
    with hetnet.LargeGraph(frames, sample=5000) as graph:
        graph.train(model, label="subject")
        predictions = graph.classify(model)
        parts, frame = list(predictions), predictions.to_spark()
        predictions.save("viewfs://lake/data/labels.parquet")
        explanation = graph.explain(model, parts[-1].X.ids[-1])

    executors = session.sparkContext._jsc.sc().statusStore().executorList(False)
    assert sum(not executors.apply(n).isActive() for n in range(executors.size())) == 1
    assert len(model.training_.graph.whole.statements) <= 5000 and len(parts) > 1
    held = model.classify(hetnet.entities_for(model, hetnet.load(files, label="subject")))
    same_scores(parts, held)
    assert explanation.score == pytest.approx(parts[-1].scores[[-1]].max(), abs=1e-4)
    rows = [row for part in parts for row in part.rows()]
    assert frame.toArrow().to_pylist() == rows
    assert pq.read_table(folder / "shared" / "labels.parquet").to_pylist() == rows
    # Only the frame is left.
    assert session.sparkContext._jsc.getPersistentRDDs().size() == 1
    assert not session.catalog.listTables()
    with pytest.raises(InputError, match="the graph is closed"):
        predictions.to_spark()


def test_the_command_goes_from_parquet_to_parquet(session, folder, run, tmp_path):
    notes = {"id": [f"n{n}" for n in range(30)], "text": ["cats purr", "dogs bark"] * 15}
    table = pa.table(notes | {"topic": ["cat", "dog"] * 10 + [None] * 10})
    pq.write_table(table, folder / "shared" / "notes.parquet")
    command = (
        "classify",
        "viewfs://lake/data/notes.parquet",
        "--label",
        "topic",
        "--engine",
        "spark",
    )
    assert run(*command, "-o", tmp_path / "labels.parquet").status == 0
    labels = pq.read_table(tmp_path / "labels.parquet")
    assert labels["entity"].to_pylist() == notes["id"][20:]
    assert labels["label"].to_pylist() == ["cat", "dog"] * 5

    (tmp_path / "labels.parquet" / "notes.txt").touch()
    assert "cannot be written" in run(*command, "-o", tmp_path / "labels.parquet").err
    assert "Use one of .parquet" in run(*command, "-o", "viewfs://lake/data/labels.csv").err
    lost = run("classify", "viewfs://lake/data/lost.parquet", *command[2:])
    assert "lost.parquet: Spark cannot read it" in lost.err
    secret = run("classify", "viewfs://ann:s3cret@lake/data/notes.parquet", *command[2:])
    assert "Spark's settings" in secret.err and "s3cret" not in secret.err


def test_a_long_chain_frees_its_steps_and_survives_the_loss_of_all(session, space, folder):
    links = sparse.random_array((20, 20), density=0.2, rng=0, format="csr")
    expected, earlier = np.random.default_rng(0).normal(size=(20, 3)), shuffle_files(folder)
    layout = Layout(space.backend, [0, 8, 20])
    step, values = (
        Blocks(layout, space.backend.scatter(table[a:b] for a, b in pairwise(layout.bounds)))
        for table in (links, expected)
    )
    before = session.sparkContext._jsc.getPersistentRDDs().size()
    for turn in range(15):
        values = kept(0.5 * values + (times(step, values) if turn < 3 else 1))
        expected = 0.5 * expected + (links @ expected if turn < 3 else 1)
    found = np.vstack([*values.blocks()])
    np.testing.assert_allclose(found, expected)
    # The links' tiles are new.
    assert session.sparkContext._jsc.getPersistentRDDs().size() <= before + 1
    eventually(lambda: shuffle_files(folder) <= earlier)
    kill_executors(session, 2)
    assert np.array_equal(np.vstack([*values.blocks()]), found)


def test_a_step_of_a_walk_is_one_job(session, space):
    layout, links = Layout(space.backend, [0, 2]), sparse.csr_array([[0, 1.0], [1, 0]])
    step, start = (Blocks(layout, space.backend.scatter([own])) for own in (links, np.eye(2)))
    jobs, counts = session.sparkContext._jsc.sc().dagScheduler().numTotalJobs, []

    def walk(multiply, values):
        for _ in range(3):
            values = multiply(0.5 * values)
            counts.append(jobs())
        yield values

    (last,) = repeatedly(walk, step, start)
    assert np.diff(counts).tolist() == [1, 1]
    np.testing.assert_allclose(*last.blocks(), links.toarray() / 8)


def test_progress_says_reading_while_the_executors_read(space, tmp_path):
    def tracker(steps, title, total):
        (tmp_path / title).touch()
        yield from steps
        (tmp_path / title).unlink()

    def piece():
        return pa.table({"shown": [(tmp_path / "Reading").exists()]})

    with tracking(tracker):
        space.fill("seen", [piece], pa.schema({"shown": pa.bool_()}))
    assert space.rows("SELECT * FROM seen") == [(True,)]


def test_on_one_machine_spark_gives_no_warnings_and_keeps_to_tmpdir(tmp_path):
    script = """if True:
        import os, sys
        from hetnet.large.spark.space import Spark, SparkSpace
        Spark("local[1]").start().sparkContext.setLogLevel("WARN")
        print("started", file=sys.stderr, flush=True)
        SparkSpace(Spark()).store("one", "SELECT 1 AS one")
        print(os.listdir(os.environ["TMPDIR"]))"""
    (scratch := tmp_path / "Ann's files").mkdir()
    own = {"TMPDIR": str(scratch), "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | own, capture_output=True, text=True
    )
    assert "blockmgr" in done.stdout and "WARN" not in done.stderr.partition("started")[2]
    eventually(lambda: not list(scratch.iterdir()))


def test_ctrl_c_ends_the_tasks_and_leaves_no_draft(session, space, tmp_path):
    def endless(nodes):
        (tmp_path / "started").touch()
        time.sleep(3600)

    def interrupt():
        eventually((tmp_path / "started").exists)
        os.kill(os.getpid(), signal.SIGINT)

    tables = each(endless, Layout(space.backend, [0, 1]).nodes)
    Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        space.write_parquet(tables, pa.schema({"a": pa.int32()}), 1, tmp_path / "labels.parquet")
    eventually(lambda: not session.sparkContext.statusTracker().getActiveJobsIds())
    assert [path.name for path in tmp_path.iterdir()] == ["started"]


def test_parts_that_do_not_arrive_are_no_success(space, tmp_path):
    tables = each(lambda nodes: pa.table({"a": nodes}), Layout(space.backend, [0, 2]).nodes)
    with pytest.raises(InputError, match="all machines share"):
        space.write_parquet(tables, pa.schema({"a": pa.int32()}), 3, tmp_path / "labels.parquet")
    assert not list(tmp_path.iterdir())


def test_errors_in_executors_are_told_plainly(space):
    def refuse():
        raise InputError("a cell is missing", file="a.csv", line=7, cure="Add it.")

    with pytest.raises(InputError, match=r"^a\.csv, line 7: a cell is missing\. Add it\.$"):
        space.run([refuse])
    with pytest.raises(EngineError, match=r"^Spark could not finish: \w+: No module named 'own'$"):
        space.run([lambda: __import__("own")])


def test_pieces_may_hold_their_data_and_shared_values(space):
    shared, data = space.backend.share(lambda text: len(text)), os.urandom(2**21)
    pieces = [lambda: shared.value(data), lambda: shared.value("small")]
    assert list(space.run(pieces)) == [2**21, 5]


def test_executors_without_this_hetnet_are_refused(session, planted, monkeypatch):
    graph = hetnet.LargeGraph(planted / "all.nt", engine=Spark(session=session))
    monkeypatch.setattr("hetnet.large.spark.jobs.version", lambda name: "9.9")
    with pytest.raises(EngineError, match=r"have hetnet \d.*, and this program has hetnet 9\.9"):
        graph.task(label="subject")
    monkeypatch.setattr(session.sparkContext, "pythonExec", sys._base_executable)
    with pytest.raises(EngineError, match=r"executors have no hetnet.*PYSPARK_PYTHON"):
        graph.task(label="subject")
