"""What the default shuffles for each link on Spark, from Parquet to Parquet. Needs psutil.

The cluster is on this machine, with two executors. The same model then labels the files in memory.
The bytes of one product with the links depend on the number of blocks, and are measured apart.
"""

import argparse
import resource
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from cluster import local_cluster
from synthetic import Library

import hetnet
from hetnet.core.blocks import Blocks, Layout, times
from hetnet.graph.exploring import adjacency
from hetnet.large.spark.space import SparkSpace
from hetnet.rules import Spark

SETTINGS = {
    "spark.sql.shuffle.partitions": "4",
    # Tables with a row for each node are shuffled, as those of a large graph would be.
    "spark.sql.autoBroadcastJoinThreshold": "100k",
    "spark.locality.wait": "0",
}


def totals(session: Any) -> np.ndarray:
    """The bytes shuffled and the tasks run so far, and the CPU seconds of all processes."""
    context = session.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    found = context.statusStore().executorList(False)
    executors = [found.apply(number) for number in range(found.size())]
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return np.array(
        [
            sum(executor.totalShuffleWrite() for executor in executors),
            sum(executor.totalTasks() for executor in executors),
            sum(sum(process.cpu_times()[:4]) for process in processes),
        ]
    )


@contextmanager
def measured(session: Any, name: str, links: int) -> Iterator[None]:
    before = totals(session)
    yield
    shuffled, tasks, seconds = totals(session) - before
    held = sum(rdd.diskSize() for rdd in session.sparkContext._jsc.sc().getRDDStorageInfo())
    cells = f"{shuffled / links:.0f} | {held / links:.0f} | {tasks:.0f} | {seconds:.0f}"
    print(f"| {name} | {cells} |", flush=True)


def whole_run(session: Any, tables: Path, links: int, sample: int) -> None:
    with hetnet.LargeGraph(tables, engine=Spark(session=session), sample=sample) as graph:
        with measured(session, "read and sample", links):
            task = graph.task(label="subject")
        with measured(session, "train", links):
            model = graph.fit(hetnet.AutoClassifier(), task)
        with measured(session, "label and write", links):
            predictions = graph.classify(model)
            predictions.save(tables.with_name("labels.parquet"))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        scores = {
            id: r for p in predictions for id, r in zip(p.X.ids, p.scores.toarray(), strict=True)
        }
        print(f"{predictions.blocks.layout.count} blocks; the driver's Python took {peak:.2f} GiB")
    held = model.classify(hetnet.entities_for(model, hetnet.load(tables, label="subject")))
    difference = abs(np.array([scores[id] for id in held.X.ids]) - held.scores.toarray()).max()
    print(f"{model.summary()}\nScores differ from those in memory by {difference:.1e}", flush=True)


def one_product(session: Any, graph: hetnet.Graph, links: int, classes: int, count: int) -> None:
    """A step of propagation: every link in both directions, with a column for each class."""
    # In the generated files, the order of the nodes would keep some neighbours together.
    rng, bounds = np.random.default_rng(0), np.linspace(0, len(graph), count + 1).astype(int)
    order = rng.permutation(len(graph))
    relations = tuple(relation.iri for relation in graph.relations.values())
    tables = (
        adjacency(graph, relations)[order][:, order],
        rng.random((len(graph), classes), np.float32),
    )
    with closing(SparkSpace(Spark(session=session))) as space:
        layout = Layout(space.backend, bounds)
        step, values = (
            Blocks(layout, space.backend.scatter(table[a:b] for a, b in pairwise(bounds)))
            for table in tables
        )
        values = times(step, values)
        with measured(session, f"one product in {count} blocks", links):
            times(step, values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with room for the generated files")
    parser.add_argument("--papers", type=int, default=20_000, help="each has 10 links")
    parser.add_argument("--sample", type=int, default=100_000, help="in statements")
    parser.add_argument("--blocks", type=int, nargs="*", default=[3, 64], help="for one product")
    arguments = parser.parse_args()
    library = Library(papers=arguments.papers)
    links = library.papers * library.links_per_paper
    print("| stage | bytes shuffled a link | bytes stored a link | tasks | CPU s |")
    with (
        TemporaryDirectory(dir=arguments.data) as name,
        local_cluster(Path(name), SETTINGS) as session,
    ):
        library.write_tables(tables := Path(name, "tables"), "parquet")
        whole_run(session, tables, links, arguments.sample)
        graph = hetnet.load(tables, label="subject").task(label="subject").X.graph
        for count in arguments.blocks:
            one_product(session, graph, links, library.classes, count)


if __name__ == "__main__":
    main()
