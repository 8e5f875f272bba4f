"""What Spark shuffles and stores for each link, on this machine. Needs psutil.

One product with the links is measured in many blocks, as a large graph has them. The other stages
are those of a run from Parquet to Parquet.
"""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from synthetic import Library

import hetnet
from hetnet.core.blocks import Blocks, Layout, times
from hetnet.core.notices import tracking
from hetnet.graph.exploring import adjacency
from hetnet.large.spark.space import SparkSpace
from hetnet.rules import Spark

SETTINGS = {
    "spark.sql.shuffle.partitions": "4",
    # Tables with a row for each node are shuffled, as those of a large graph would be.
    "spark.sql.autoBroadcastJoinThreshold": "100k",
}
# Reading itself shuffles nothing.
STAGES = (
    "Numbering entities",
    "Drawing a sample",
    "Storing the graph",
    "Fitting to the whole graph",
    "Classifying",
)


def totals(session: Any) -> np.ndarray:
    """The bytes shuffled and the jobs run so far, and the CPU seconds of all processes."""
    context = session.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    found = context.statusStore().executorList(False)
    executors = [found.apply(number) for number in range(found.size())]
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return np.array(
        [
            sum(executor.totalShuffleWrite() for executor in executors),
            context.dagScheduler().numTotalJobs(),
            sum(sum(process.cpu_times()[:4]) for process in processes),
        ]
    )


@contextmanager
def measured(session: Any, name: str, links: int) -> Iterator[None]:
    before = totals(session)
    yield
    shuffled, jobs, seconds = totals(session) - before
    held = sum(rdd.diskSize() for rdd in session.sparkContext._jsc.sc().getRDDStorageInfo())
    cells = f"{shuffled / links:.0f} | {held / links:.0f} | {jobs:.0f} | {seconds:.0f}"
    print(f"| {name} | {cells} |", flush=True)


def whole_run(
    session: Any, tables: Path, links: int, sample: int, model: hetnet.Classifier
) -> None:
    def by_stage(steps: Iterable[Any], name: str, total: int | None) -> Iterator[Any]:
        with measured(session, name, links) if name in STAGES else nullcontext():
            yield from steps

    graph = hetnet.LargeGraph(tables, engine=Spark(session=session), sample=sample)
    with measured(session, "All", links), graph, tracking(by_stage):
        predictions = graph.classify(graph.train(model, label="subject"))
        predictions.save(tables.with_name("labels.parquet"))
    print(f"The graph had {predictions.blocks.layout.count} blocks.")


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
    parser.add_argument("--hub", type=int, default=0, help="so many papers link to one venue more")
    parser.add_argument("--sample", type=int, default=100_000, help="in statements")
    parser.add_argument("--blocks", type=int, nargs="*", default=[64], help="for one product")
    parser.add_argument("--model", default="svm", help="by default one that follows no link")
    arguments = parser.parse_args()
    library = Library(papers=arguments.papers, hub=arguments.hub)
    links = library.papers * library.links_per_paper + library.hub
    print("| stage | bytes shuffled a link | bytes stored a link | jobs | CPU s |")
    session = Spark("local[2]").start()
    for key, value in SETTINGS.items():
        session.conf.set(key, value)
    with TemporaryDirectory(dir=arguments.data) as scratch:
        library.write_tables(tables := Path(scratch, "tables"), "parquet")
        for count in arguments.blocks:
            graph = hetnet.load(tables, label="subject").task(label="subject").X.graph
            one_product(session, graph, links, library.classes, count)
        whole_run(session, tables, links, arguments.sample, hetnet.make_model(arguments.model))


if __name__ == "__main__":
    main()
