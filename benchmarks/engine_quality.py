"""AutoClassifier on real graphs: in memory, on an engine, and there with a sample of the graph.

Large data gets such a sample, as its graph is many times what memory holds.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from auto_quality import tasks

import hetnet
from hetnet import AutoClassifier, Predictions, Task
from hetnet.large.coding import worth_of
from hetnet.rules.engines import DuckDB, Engine, Spark

SETS = ["hgb-dblp", "hgb-acm", "hgb-imdb", "dblp-four-area", "aifb", "mutag", "cora"]


def label_sets(X: hetnet.Entities, labels: hetnet.Labels) -> dict[str, list[str]]:
    rows = zip(X.iris, labels.dense(), strict=True)
    return {iri: labels.classes[row].astype(str).tolist() for iri, row in rows}


def micro_f1(parts: list[Predictions], task: Task) -> float:
    truth = {(e, c) for e, own in label_sets(task.test, task.test_labels).items() for c in own}
    given = {(e, c) for p in parts for e, own in zip(p.X.iris, p, strict=True) for c in own.labels}
    return 200 * len(truth & given) / (len(truth) + len(given))


def figures(task: Task, seed: int, shares: list[float], engine: Engine) -> list[float]:
    """In memory, and then for each share: the quality, and the share of the labels that trained."""
    graph, tested = replace(task.graph, unhidden=None), task.test.iris
    options: dict[str, Any] = {"labels": label_sets(task.X, task.labels), "entities": tested}
    options |= {"target": next(iter(task.X.hiding.targets), None), "multilabel": task.multilabel}
    own = graph.task(**options)
    model = AutoClassifier(random_state=seed).fit(own.X, own.labels)
    found = [micro_f1([model.classify(own.unlabelled)], task)]
    for share in shares:
        with hetnet.LargeGraph(
            graph, engine=engine, sample=None if share == 1 else int(share * worth_of(graph))
        ) as large:
            model = large.train(AutoClassifier(random_state=seed), **options)
            found += [micro_f1([*large.classify(model)], task), len(model.training_) / len(task.X)]
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--share", type=float, action="append", help="by default 1, 0.3 and 0.1")
    parser.add_argument("--master", help="run on Spark there, such as local[1], and not on DuckDB")
    settings = parser.parse_intermixed_args()
    engine = Spark(settings.master) if settings.master else DuckDB()
    shares = settings.share or [1, 0.3, 0.1]
    print("| Set | memory |", " | ".join(f"{share:.0%} (labels)" for share in shares), "|")
    for name in settings.sets:
        runs = [
            figures(t, seed, shares, engine)
            for seed, t in tasks(name, settings.data, settings.runs)
        ]
        first, *rest = np.mean(runs, axis=0)
        cells = (f"{f1:.1f} ({used:.0%})" for f1, used in zip(rest[::2], rest[1::2], strict=True))
        print(f"| {name} | {first:.1f} | {' | '.join(cells)} |", flush=True)
