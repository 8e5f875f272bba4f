"""Naive Bayes on a Spark cluster of separate processes, from Parquet to Parquet, at two sizes.

The data are synthetic: 50 term occurrences a document, 10 classes, a fifth of the documents
unlabelled. DuckDB runs the same program on the same files, and must give the same scores.

python benchmarks/rules_spark.py [--master URL] [--documents N]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import duckdb

from hetnet.rules import DuckDB, Program, Spark

PROGRAM = Program("_import(naive_bayes);")
OCCURRENCES = """
SELECT 't' || (hash(i) % 5000 + CASE WHEN i % 5 = 0 THEN 100 * (i // 50 % 10) ELSE 0 END) AS term,
    'd' || (i // 50) AS doc
FROM range($1 * 50, $2 * 50) r(i)
"""
LABELS = "SELECT 'd' || i AS doc, 'c' || (i % 10) AS class FROM range($1, $2) r(i)"


def write_data(folder: Path, documents: int) -> dict[str, Path]:
    labelled = documents * 4 // 5
    parts = {
        "term": (OCCURRENCES, [0, labelled]),
        "test_term": (OCCURRENCES, [labelled, documents]),
        "part_of": (LABELS, [0, labelled]),
    }
    for name, (query, bounds) in parts.items():
        duckdb.sql(query, params=bounds).write_parquet(str(folder / f"{name}.parquet"))
    return {name: folder / f"{name}.parquet" for name in parts}


def seconds(files: dict[str, Path], engine: DuckDB | Spark, out: Path) -> float:
    start = time.perf_counter()
    with PROGRAM.running(["score"], files, engine) as run:
        run.write("score", out)
    return time.perf_counter() - start


def compare(spark: Spark, documents: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = write_data(folder, documents)
        on_spark = seconds(files, spark, folder / "spark.parquet")
        on_duckdb = seconds(files, DuckDB(), folder / "duckdb.parquet")
        rows, difference = duckdb.execute(
            """SELECT count(*), max(coalesce(abs(a.weight - b.weight), 1))
            FROM read_parquet(?) a FULL JOIN read_parquet(?) b USING (Class, Doc)""",
            [f"{folder}/spark.parquet/*.parquet", f"{folder}/duckdb.parquet"],
        ).fetchall()[0]
    return (
        f"{documents * 50:,} tuples, {rows:,} scores: Spark {on_spark:.1f} s, "
        f"DuckDB {on_duckdb:.1f} s; largest difference {difference:.1e}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--master", default="local-cluster[2,1,2048]")
    parser.add_argument("--documents", type=int, default=4_000, help="the smaller size")
    arguments = parser.parse_args()
    if arguments.master.startswith("local"):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = Spark(arguments.master, memory="2g")
    try:
        start = time.perf_counter()
        spark.session = spark.start()
        spark.session.range(1000, numPartitions=8).count()
        print(f"started in {time.perf_counter() - start:.1f} s", flush=True)
        for documents in (arguments.documents, 10 * arguments.documents):
            print(compare(spark, documents), flush=True)
        processes = spark.session.sparkContext._jsc.sc().getExecutorMemoryStatus().size()
        print(f"{processes - 1} executor processes beside the driver")
    finally:
        if spark.session:
            spark.session.stop()


if __name__ == "__main__":
    main()
