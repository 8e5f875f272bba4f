"""AutoClassifier's time and memory on a large synthetic library."""

import argparse
import resource
import time

import numpy as np

from hetnet import AutoClassifier, Entities, GraphBuilder, Labels

WORDS, WORDS_A_TITLE, AUTHORS_A_PAPER, CITATIONS_A_PAPER = 50_000, 12, 3, 6


def library(papers: int, classes: int) -> tuple[Entities, np.ndarray]:
    """Each word, author, venue and citation follows the paper's class three times in ten."""
    rng, builder = np.random.default_rng(0), GraphBuilder("en")
    truth = np.arange(papers) % classes

    def picks(count: int, choices: int) -> np.ndarray:
        related = rng.integers(max(1, choices // classes), size=(papers, count)) * classes
        chance = rng.integers(choices, size=(papers, count))
        return np.where(
            rng.random(chance.shape) < 0.3, (related + truth[:, None]) % choices, chance
        )

    def entities(kind: str, count: int) -> np.ndarray:
        return np.array([builder.entity(f"{kind}{i}", kind) for i in range(count)])

    index = entities("paper", papers)
    for paper, words in zip(index.tolist(), picks(WORDS_A_TITLE, WORDS), strict=True):
        builder.text(paper, "title", " ".join(f"w{word}" for word in words))
    for relation, ends, count in (
        ("author", entities("author", papers // 2), AUTHORS_A_PAPER),
        ("venue", entities("venue", 2000), 1),
        ("cites", index, CITATIONS_A_PAPER),
    ):
        builder.links(index.repeat(count), relation, ends[picks(count, len(ends)).ravel()])
    return builder.build().entities("paper"), truth


def report(stage: str) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{stage}: {time.process_time():.0f} s CPU so far, peak {peak:.2f} GiB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=500_000)
    parser.add_argument("--labels", type=int, default=50_000)
    parser.add_argument("--classes", type=int, default=20)
    settings = parser.parse_args()
    X, truth = library(settings.papers, settings.classes)
    order = np.random.default_rng(1).permutation(len(X))
    train, test = order[: settings.labels], order[settings.labels :]
    report(f"built {sum(map(len, X.graph.relations.values())):,} links")
    model = AutoClassifier().fit(X[train], Labels.of(truth[train]))
    report("trained")
    report(f"estimated {model.outcome().quality().micro_f1:.1%}")
    predictions = model.classify(X[test])
    report(f"accuracy {predictions.assigned[np.arange(len(test)), truth[test]].mean():.1%}")
    print(model.summary())


if __name__ == "__main__":
    main()
