"""Time and memory to load N-Triples: `hetnet inspect` against rdflib, each in a new process.

python benchmarks/load_rdf.py [--triples N] [--vocabulary dublin-core]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from command import HETNET

# Dublin Core costs more, as hetnet also maps it to its bibliographic schema.
VOCABULARIES = {"plain": "http://example.org/terms/", "dublin-core": "http://purl.org/dc/terms/"}
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
RDFLIB = "import rdflib, sys; print(len(rdflib.Graph().parse(sys.argv[1], format='nt')))"


def write_library(path: Path, triples: int, terms: str) -> None:
    """Synthetic papers of ten statements each, with titles, authors, venues and citations."""
    draw, papers = random.Random(0), triples // 10
    words = ["".join(draw.choices("abcdefghilmnoprstu", k=7)) for _ in range(20_000)]

    def node(kind: str, number: int) -> str:
        return f"<http://example.org/{kind}/{number}>"

    with path.open("w", encoding="utf-8") as file:
        for paper in range(papers):
            values = [
                ("title", f'"{" ".join(draw.choices(words, k=8))}"'),
                ("issued", f'"{draw.randrange(1980, 2025)}"'),
                ("isPartOf", node("venue", draw.randrange(200))),
                *(("creator", node("author", n)) for n in draw.sample(range(papers // 2), 3)),
                *(("references", node("paper", n)) for n in draw.sample(range(papers), 3)),
            ]
            subject = node("paper", paper)
            file.write(f"{subject} {TYPE} <http://example.org/Paper> .\n")
            file.writelines(f"{subject} <{terms}{name}> {value} .\n" for name, value in values)


def measured(*command: object) -> tuple[bytes, float, float, float]:
    """A command's output, wall seconds, CPU seconds and peak MiB."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return output, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not needed: the input is generated")
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--vocabulary", choices=VOCABULARIES, default="plain")
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "library.nt")
        write_library(path, arguments.triples, VOCABULARIES[arguments.vocabulary])
        commands = [HETNET, "inspect", path, "--json"], [sys.executable, "-c", RDFLIB, path]
        turns = [[measured(*command) for command in commands] for _ in range(arguments.turns)]
    summary, count = (output for output, *_ in turns[0])
    ours, theirs = np.median([[run[1:] for run in turn] for turn in turns], axis=0)
    if json.loads(summary)["statements"] != int(count):
        sys.exit("hetnet and rdflib read different numbers of statements")
    print(f"{int(count):,} triples\n\n| | hetnet | rdflib | ratio |\n|---|---|---|---|")
    for name, own, peer in zip(("wall s", "CPU s", "peak MiB"), ours, theirs, strict=True):
        print(f"| {name} | {own:.1f} | {peer:.1f} | {peer / own:.1f} |")


if __name__ == "__main__":
    main()
