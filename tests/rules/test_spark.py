"""Real local Spark gives what DuckDB and the plain evaluator give. All tests share one session."""

import os

import duckdb
import pytest
from plain_evaluator import assert_same, evaluate
from random_programs import random_program, relations_of

from hetnet.core.errors import InputError
from hetnet.rules import Program, Spark, relation_files

pytest.importorskip("pyspark")
# Few, since each takes seconds: 9, 11 and 15 have recursion of three kinds.
SEEDS = range(int(os.environ.get("HETNET_SPARK_SEEDS", 0))) or [0, 1, 2, 4, 9, 11, 15]


@pytest.fixture(scope="module")
def spark():
    # On a few rows, planning and compiling are all that takes time.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        session = Spark("local[1]").start()
    session.conf.set("spark.sql.shuffle.partitions", "1")
    session.conf.set("spark.sql.codegen.wholeStage", "false")
    session.conf.set("spark.sql.adaptive.enabled", "false")
    yield Spark(session=session)
    session.stop()


@pytest.fixture(autouse=True)
def spark_reads_every_table(monkeypatch):
    monkeypatch.setattr(relation_files, "SMALL_TABLE", -1)


@pytest.mark.parametrize("seed", SEEDS)
def test_spark_agrees_with_the_plain_evaluator(spark, seed):
    text, given, predicates = random_program(seed)
    expected = evaluate(text, given)
    with Program(text).running(predicates, relations_of(given), spark) as run:
        for name in predicates:
            assert_same(run.rows(name), expected[name], f"{name} in\n{text}")


def test_the_edges_of_arithmetic_and_of_text_are_the_same(spark):
    text = r"""
        0 a("${env:HOME}"); -2 a("it's \\ \"q\"\n"); 1e300 a("1d"); a(" 1"); 3 a("1e3");
        p(log, X) :- a LOG(X);  p(inv, X) :- a INV(X);  p(share, X) :- a(X) | (X);
        p(number, X) :- a(X) @ _ & [X];  p(root, X) :- a(X) @ W & [W ^ -0.5 + SQRT(W) + FLOOR(W)];
        p(softmax, X) :- a EXP(X) | ();  p(idf, X) :- a(X) | MAX_IDF(X);
    """
    program = Program(text)
    assert program.run("p", engine=spark).to_dict() == pytest.approx(program.run("p").to_dict())


def test_a_fixpoint_from_files_to_parquet(spark, tmp_path):
    edges = tmp_path / "my {1} [edge] 50%.csv"
    edges.write_bytes(
        '\ufefffrom,weight,to\r\n1,0.5,"a,""b"\r\n"a,""b",0.5,\'=c\r\n=c,1,1\r\n'.encode()
    )
    duckdb.sql("SELECT 1 AS node").write_parquet(str(tmp_path / "start.parquet"))
    files = {"edge": edges, "start": tmp_path / "start.parquet"}
    program = Program("p FIRST(X) :- start(X); p FIRST(Y) :- p(X) & edge(X, Y);")
    out = tmp_path / "p.parquet"
    with program.running(["p"], files, spark) as run:
        run.write("p", out)
        run.write("p", out)
        with pytest.raises(InputError, match="cannot be written"):
            (tmp_path / "mine.parquet" / "notes").mkdir(parents=True)
            run.write("p", tmp_path / "mine.parquet")
    expected = [(1, "1"), (0.25, "=c"), (0.5, 'a,"b')]
    assert Program("").run("p", {"p": out}).rows == program.run("p", files).rows == expected


def test_partitioned_parquet_and_names_that_sql_could_confuse(spark, tmp_path):
    (part := tmp_path / "e.parquet" / "id=007").mkdir(parents=True)
    duckdb.sql('SELECT NULL::TEXT AS "a.b", 7 AS w').write_parquet(str(part / "part.parquet"))
    program = Program("p(R, W, C0) :- e(R, W, C0);")
    assert program.run("p", {"e": part.parent}, spark).rows == [(1, "", "7", "007")]


def test_another_master_than_the_running_one_is_refused(spark):
    with pytest.raises(InputError, match="already runs at local"):
        Spark("local[2]").start()


def test_a_ragged_table_is_refused(spark, tmp_path):
    (tmp_path / "e.csv").write_text("from,to\na,b\nc\n")
    with pytest.raises(InputError, match=r"e\.csv: Spark cannot read it"):
        Program("p(X) :- e(X, _);").run("p", {"e": tmp_path / "e.csv"}, spark)


def test_why(spark):
    program = Program("0.5 a(x, 1); 0.25 a(x, 2); p PROD(X) :- a(X, _);")
    assert str(program.why("p(x)", engine=spark, depth=1)) == str(program.why("p(x)", depth=1))


def test_the_command_line(spark, run, tmp_path, sample):
    program = tmp_path / "p.pd"
    program.write_text("p SUM(V) :- venue(_, V) | ();")
    on_spark = run("rules", "run", program, sample, "--engine", "spark")
    assert on_spark.out.count("\n") > 3
    assert on_spark.out == run("rules", "run", program, sample).out
