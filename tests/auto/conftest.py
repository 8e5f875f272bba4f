import numpy as np
import pytest

from hetnet import GraphBuilder


def _papers(size=240, classes=3, words=0.5, venues=0.0, countries=0.0, seed=0, prefix="p"):
    """A synthetic library, with the share of each kind of evidence that follows the class.

    A country lies three steps from a paper, and nothing nearer to it is shared by two papers.
    """
    rng, builder, labels = np.random.default_rng(seed), GraphBuilder("en"), {}

    def pick(own, share):
        return own if rng.random() < share else rng.integers(classes)

    for number in range(size):
        own, name = number % classes, f"{prefix}{number}"
        paper, labels[name] = builder.entity(name, "paper"), f"c{own}"
        text = " ".join(f"w{pick(own, words)}x{rng.integers(8)}" for _ in range(6))
        builder.text(paper, "title", text)
        builder.attribute(paper, "year", int(rng.integers(1990, 2020)))
        venue = builder.entity(f"v{pick(own, venues)}-{rng.integers(2)}", "venue")
        builder.link(paper, "venue", venue)
        author = builder.entity(f"author-{name}", "author")
        employer = builder.entity(f"employer-{name}", "organisation")
        builder.link(paper, "author", author)
        builder.link(author, "affiliation", employer)
        builder.link(employer, "country", builder.entity(f"k{pick(own, countries)}", "country"))
        if number:
            builder.link(paper, "cites", builder.entity(f"{prefix}{rng.integers(number)}"))
    return builder.build(), labels


def _split(graph, labels, training):
    pairs = list(labels.items())
    return graph.task("paper", labels=dict(pairs[:training]), test=dict(pairs[training:]))


@pytest.fixture(scope="session")
def papers():
    return _papers


@pytest.fixture(scope="session")
def split():
    return _split
