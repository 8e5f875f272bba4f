import numpy as np
import pytest

from hetnet import GraphBuilder
from hetnet.classify.stored import classified
from hetnet.core.blocks import each
from hetnet.core.blocks.disk import Disk
from hetnet.graph.stored import cut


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


# Without room for a column, products are made as on a cluster.
@pytest.fixture(params=[0, 10**6], ids=["by tiles", "by columns"])
def stored(request, tmp_path):
    backend = Disk(tmp_path)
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
