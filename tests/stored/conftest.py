import io
import os
import pickle

import cloudpickle
import numpy as np
import pytest

from hetnet import GraphBuilder
from hetnet.classify.stored import classified
from hetnet.core.blocks import Backend, Blocks, each
from hetnet.core.blocks.disk import Disk
from hetnet.graph.stored import cut
from hetnet.rules import Spark


def _library(numbers, venues=6):
    """Papers whose words, venue, authors and citations all tell a little of their class."""
    builder = GraphBuilder("en")
    for n in numbers:
        rng = np.random.default_rng(n)

        def pick(count, rng=rng, own=n % 3):
            return 3 * rng.integers(count // 3) + (own if rng.random() < 0.6 else rng.integers(3))

        paper = builder.entity(f"p{n}", "paper")
        builder.text(paper, "title", " ".join(f"w{pick(30)}x" for _ in range(4)))
        builder.attribute(paper, "year", 1990 + n // 4)
        builder.attribute(paper, "pages", int(rng.integers(30) + 5 * (n % 3)))
        if n % 11 == 10:
            continue
        number = pick(venues)
        builder.link(paper, "venue", venue := builder.entity(f"v{number}", "venue"))
        builder.text(venue, "name", f"journal of w{number}x")
        if number % 2:
            builder.link(venue, "area", builder.entity(f"c{number % 3}"))
        for number in {pick(n // 3 + 6) for _ in range(2)}:
            builder.link(paper, "author", author := builder.entity(f"a{number}", "author"))
            builder.attribute(author, "age", 30 + number % 17)
        for number in {pick(n + 3) for _ in range(2)} & set(range(n)):
            builder.link(paper, "cites", builder.entity(f"p{number}", "paper"), 1 + number % 2)
        if n < 90:
            builder.link(paper, "area", builder.entity(f"c{n % 3}"))
    return builder.build()


@pytest.fixture(scope="session")
def library():
    return _library


class _Sender(cloudpickle.Pickler):
    def reducer_override(self, value):
        assert not isinstance(value, Blocks | Backend), "a function holds what only a driver has"
        return super().reducer_override(value)


def _sent(value):
    _Sender(file := io.BytesIO()).dump(value)
    return pickle.loads(file.getvalue())


class AsOnACluster(Disk):
    """It works with copies of the functions, and so of the shared values that they hold."""

    def map(self, function, tables):
        return super().map(_sent(function), tables)

    def exchange(self, send, tables):
        return super().exchange(_sent(send), tables)

    def collect(self, function, tables, numbers):
        return super().collect(_sent(function), tables, numbers)


# Without room for a column, products are made as on a cluster.
# Spark itself takes some minutes for these tests.
@pytest.fixture(
    params=["spark"] if os.environ.get("HETNET_STORED_ON_SPARK") else [0, 10**6],
    ids=lambda kind: {0: "by tiles", 10**6: "by columns"}.get(kind, kind),
)
def stored(request, tmp_path):
    if request.param == "spark":
        from hetnet.large.spark.space import SparkSpace

        request.addfinalizer((space := SparkSpace(Spark("local[1]"))).close)
        return lambda graph, blocks=4: cut(graph, space.backend, -(-len(graph) // 2))
    backend = Disk(tmp_path) if request.param else AsOnACluster(tmp_path)
    backend.room = request.param
    return lambda graph, blocks=4: cut(graph, backend, -(-len(graph) // blocks))


@pytest.fixture(scope="session")
def scores_in_blocks():
    def scores(model, graph, nodes):
        wanted = each(np.isin, graph.layout.nodes, nodes)
        found = classified(
            model, graph, lambda p, own: (own, p.scores.toarray(), p.certainty), wanted
        )
        own, table, certainty = map(np.concatenate, zip(*found.blocks(), strict=True))
        return table[rows := own.searchsorted(nodes)], certainty[rows]

    return scores
