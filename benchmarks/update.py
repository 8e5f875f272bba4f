"""`update` against a fresh fit on real sets, and one more record in a graph of a million links.

For the second, `--old PYTHON` names an interpreter that has release 0.1.0, whose time to load the
graph is the yardstick. Without it, that is this release's time.
"""

import argparse
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from synthetic import DC, EX, TYPE, Library

import hetnet
from hetnet import AutoClassifier, Entities, Graph, Task
from hetnet.graph.joining import align, as_aligned
from hetnet_adapters.datasets import load_benchmark

SETS = ["cora", "hgb-acm", "hgb-dblp", "hgb-imdb", "reuters-90"]
# The share of the labels that the first fit has. The rest come in so many updates, which is as far
# as a model can get from its last search.
FIRST, UPDATES = 0.84, 4
LOAD = "import sys, time, hetnet; hetnet.load; t = time.process_time(); hetnet.load(sys.argv[1]); "
RECORDS = 7


def timed(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def compared(task: Task, seed: int, first: float, updates: int, grows: bool) -> list[float]:
    """Micro F1 and its estimate, updated and fresh; the time of an update, and of a fresh fit.

    If the graph `grows`, it has nothing of an entity until that one's label comes.
    """
    order = np.random.default_rng(seed).permutation(len(task.X))
    start, rest = np.split(order, [int(first * len(order))])
    batches = [start, *np.array_split(rest, updates)]

    def entities(X: Entities, graph: Graph) -> Any:
        return X.texts() if grows and not task.graph.relations else replace(X, graph=graph)

    # Each model has a copy of the graph, so that neither gains time from the other's caches.
    model, graph, seconds = AutoClassifier(random_state=seed), replace(task.graph), []
    for number, rows in enumerate(batches):
        if grows:
            late = task.X.index[np.concatenate([rows[:0], *batches[number + 1 :]])]
            said = task.graph.statements
            kept = ~np.isin(said.subject, late) & ~np.isin(said.object, late)
            graph = replace(task.graph, statements=said[kept], unhidden=None)
        seconds.append(timed(model.update, entities(task.X[rows], graph), task.labels[rows]))
    updated = model.outcome(entities(task.test, graph), task.test_labels), model.outcome()
    model, graph = AutoClassifier(random_state=seed), replace(task.graph)
    fit = timed(model.fit, entities(task.X[order], graph), task.labels[order])
    fresh = model.outcome(entities(task.test, graph), task.test_labels), model.outcome()
    scores = [100 * outcome.quality().micro_f1 for outcome in (*updated, *fresh)]
    return [*scores, float(np.mean(seconds[1:])), fit]


def quality(data: Path, sets: list[str], runs: int, *settings: Any) -> None:
    print("| Set | Updated | Its estimate | Fresh | Its estimate | Update, CPU s | Fit, CPU s |")
    for name in sets:
        tasks = (load_benchmark(name, data, seed=seed) for seed in range(runs))
        found = np.array([compared(task, seed, *settings) for seed, task in enumerate(tasks)])
        print(f"| {name} |", " | ".join(f"{v:.2f}" for v in found.mean(axis=0)), "|", flush=True)


def record(folder: Path, number: int, title: str) -> Entities:
    """A new paper with a venue, three authors and six references, one of the authors new too."""
    ends = np.random.default_rng(number).integers(500, size=8) * 20 + number % 20
    lines = [
        f"{TYPE} <{EX}Paper>",
        f'<{DC}title> "{title}"',
        f"<{DC}isPartOf> <{EX}venue{number % 20}>",
        *(f"<{DC}creator> <{EX}author{end}>" for end in (*ends[:2], f"-new{number}")),
        *(f"<{DC}references> <{EX}paper{end}>" for end in ends[2:]),
    ]
    path = folder / f"new{number}.nt"
    path.write_text("".join(f"<{EX}new{number}> {line} .\n" for line in lines), encoding="utf-8")
    return hetnet.load(path).entities("Paper")


def one_record(folder: Path, old: str) -> None:
    Library(papers=100_000).write(path := folder / "library.nt")
    command = [*shlex.split(old), "-c", LOAD + "print(time.process_time() - t)", path]
    load = float(subprocess.run(command, capture_output=True, check=True, cwd=folder).stdout)
    task = hetnet.load(path).task(label="subject")
    model = AutoClassifier().fit(task.X, task.labels)
    model.classify(task.unlabelled[:1])
    times = []
    for number, title in enumerate(task.unlabelled[:RECORDS].texts()):
        first, second = record(folder, number, title), record(folder, number, title)
        joining = timed(align, first, model.training_)
        times.append([joining, timed(model.update, second), timed(model.classify, second)])
    # A copy of the graph knows nothing of how it grew, so that all is computed from the whole.
    X = align(second, model.training_)
    whole = as_aligned(replace(X, graph=replace(X.graph)), model.training_)
    errors = np.abs(model.predict_proba(X) / model.predict_proba(whole) - 1)
    print(f"The load takes {load:.2f} CPU s. Scores differ by {errors.max():.1g} of their size.")
    print("| Step | Median of the records, ms | Over the load | The first record, ms |")
    for step, own in zip(("joining", "update", "classify"), np.transpose(times), strict=True):
        median = np.median(own)
        print(f"| {step} | {1000 * median:.0f} | {median / load:.4f} | {1000 * own[0]:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=[*SETS, "million"])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--first", type=float, default=FIRST)
    parser.add_argument("--updates", type=int, default=UPDATES)
    parser.add_argument("--grow", action="store_true", help="entities come with their labels")
    parser.add_argument("--old", default=shlex.quote(sys.executable), metavar="PYTHON")
    settings = parser.parse_intermixed_args()
    if real := [name for name in settings.sets if name != "million"]:
        quality(settings.data, real, settings.runs, settings.first, settings.updates, settings.grow)
    if "million" in settings.sets:
        with TemporaryDirectory() as scratch:
            one_record(Path(scratch), settings.old)
