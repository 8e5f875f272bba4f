"""Screening beside ASReview's default: reading saved, stopping, and time for the next record.

python benchmarks/screening.py DATA/screening/* --asreview PYTHON

Each file is a review with a column of decisions. PYTHON has ASReview 3 installed.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import hetnet
from hetnet.review.screening import Simulation, simulate
from hetnet.review.screening.simulation import relevant_in, wss_95
from hetnet.review.screening.stopping import StoppingTest

# The numbers of decisions after which the next record is timed.
TIMED = (20, 200, 600, 1000)


def asreview(python: str, job: dict[str, Any]) -> dict[str, Any]:
    command = [Path(python).absolute(), Path(__file__).resolve().with_name("screening_asreview.py")]
    # ASReview leaves a cache in the folder that it runs in.
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(command, input=json.dumps(job), text=True, cwd=folder)
    return json.loads(output)


def compare(file: Path, options: argparse.Namespace) -> tuple[np.ndarray, list[Simulation]]:
    """Mean WSS@95 of hetnet, of hetnet without links, and of ASReview."""
    graph = hetnet.load(file)
    blank = hetnet.Screening(graph)
    ids, links = blank.ids, list(blank.content.links)
    relevant = np.array(list(relevant_in(blank, options.column).values()))
    starts = [
        [int(rng.choice(np.flatnonzero(side))) for side in (relevant, ~relevant)]
        for rng in map(np.random.default_rng, range(options.starts))
    ]

    def runs(hide: list[str]) -> list[Simulation]:
        return [
            simulate(
                hetnet.Screening(graph, hide=hide, random_state=seed),
                options.column,
                batch=options.batch,
                start=[ids[row] for row in start],
            )
            for seed, start in enumerate(starts)
        ]

    ours = runs([])
    plain = runs(links) if links else ours
    texts = {f"{key}s": [blank.record(id)[key] for id in ids] for key in ("title", "abstract")}
    job = texts | {"relevant": relevant.tolist(), "starts": starts, "batch": options.batch}
    peer = asreview(options.asreview, job)
    means = np.mean(
        [
            [run.wss_95 for run in ours],
            [run.wss_95 for run in plain],
            [wss_95(relevant[order], len(ids)) for order in peer["orders"]],
        ],
        axis=1,
    )
    print(
        f"{file.name}: {len(ids):,} records, {relevant.sum()} relevant | {figures(means, ours)}",
        flush=True,
    )
    if len(ids) >= 1900:
        print("  time for the next record:", timed(blank, relevant, peer, options.batch))
    return means, ours


def timed(
    screening: hetnet.Screening, relevant: np.ndarray, peer: dict[str, Any], batch: int
) -> str:
    """To record a decision and rank again, as a ratio to ASReview's fit and ranking alone."""
    ratios, order = [], peer["orders"][0]
    decisions = [(screening.ids[row], bool(relevant[row])) for row in order]
    for count in (count for count in TIMED if count + 5 * batch < len(order)):
        for decision in decisions[screening.status().screened : count]:
            screening.decide(*decision)
        screening.next()
        began = time.process_time()
        for decision in decisions[count : count + 10]:
            screening.decide(*decision)
            screening.next()
        seconds = (time.process_time() - began) / 10
        theirs = np.median(peer["seconds"][0][count // batch - 2 :][:5])
        ratios.append(f"{seconds / theirs:.2f} times ({1000 * seconds:.0f} ms) after {count}")
    return ", ".join(ratios)


def figures(means: np.ndarray, runs: list[Simulation]) -> str:
    ours, plain, peer = 100 * means
    recalls = np.array([run.recall_at_stop for run in runs])
    return (
        f"WSS@95 {ours:.1f}, without links {plain:.1f}, ASReview {peer:.1f} | "
        f"stopping saves {100 * np.mean([run.saved_at_stop for run in runs]):.1f}, "
        f"least recall {100 * recalls.min():.1f}, "
        f"under 95 in {(recalls < 0.95).sum()} of {len(runs)}"
    )


def stops_early(relevant: int, rng: np.random.Generator, records: int = 2000) -> bool:
    """Whether the test passes under 95% recall, if a useless ranking gives a random order."""
    drawn = rng.permutation(records) < relevant
    # It is nearest to passing just before each find, and far from it until most are found.
    return any(
        StoppingTest(drawn[:turn], found, records - turn).passes
        for found, turn in enumerate(np.flatnonzero(drawn).tolist())
        if 0.8 * relevant < found < 0.95 * relevant
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--asreview", metavar="PYTHON")
    parser.add_argument("--column", default="label_included")
    parser.add_argument("--starts", type=int, default=3)
    parser.add_argument("--batch", type=int, default=10)
    parser.add_argument("--random-orders", type=int, default=0, metavar="N")
    options = parser.parse_args()
    if options.files and not options.asreview:
        parser.error("files need --asreview")

    with threadpool_limits(1):
        found = [compare(file, options) for file in options.files]
    if found:
        runs = [run for _, own in found for run in own]
        print("mean |", figures(np.mean([means for means, _ in found], axis=0), runs))
    # One less than a multiple of 20 is hardest: several finds in turn allow an early stop.
    for relevant in (19, 39, 59, 99, 299) if options.random_orders else ():
        rng = np.random.default_rng(relevant)
        early = np.mean([stops_early(relevant, rng) for _ in range(options.random_orders)])
        print(f"random order, {relevant} relevant of 2,000: stops early in {early:.1%}", flush=True)


if __name__ == "__main__":
    main()
