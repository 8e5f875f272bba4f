"""Time and peak memory of `hetnet classify` on generated libraries. Needs a POSIX system.

Other flags, such as `--engine` and `--memory`, go to the command.
"""

import argparse
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
from command import HETNET
from scipy import sparse
from synthetic import AUTHORS_PER_PAPER, Library

CASES = {
    "tenth": Library(papers=50_000),
    "library": Library(),
    "long-texts": Library(papers=20_000, words=3000),
    "hub": Library(papers=1_000_000, links_per_paper=5, hub=1_000_000),
    "classes": Library(classes=5000),
    "50-million": Library(papers=5_000_000),
}


class Run(NamedTuple):
    wall: float
    cpu: float
    gib: float
    accuracy: float

    def __str__(self) -> str:
        return f"{self.wall:.0f} | {self.cpu:.0f} | {self.gib:.2f} | {self.accuracy:.2%}"


def generated(name: str, form: str, folder: Path) -> Path:
    """Made once, by another process: a child would inherit this one's peak of memory."""
    path = folder / (f"{name}.nt" if form == "nt" else f"{name}-{form}")
    if not path.exists():
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in vars(CASES[name]).items()]
        script = Path(__file__).with_name("synthetic.py")
        subprocess.run([sys.executable, script, path, "--form", form, *flags], check=True)
    return path


def run(command: list[str], path: Path, classes: int, flags: list[str]) -> Run:
    out = path.with_name(f"{path.name}-{os.getpid()}.csv")
    start = time.perf_counter()
    arguments = [*command, "classify", path, "--label", "subject", "-o", out, *flags]
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    if status:
        raise SystemExit(f"hetnet ended with {os.waitstatus_to_exitcode(status)}")
    paper, label = (rf"try_cast(regexp_extract({c}, '\d+$') AS INT)" for c in ("entity", "label"))
    query = f"SELECT avg(coalesce({paper} % ? = {label}, false)::INT) FROM read_csv(?)"
    with duckdb.connect(config={"memory_limit": "200MB", "threads": 1}) as database:
        accuracy = database.execute(query, [classes, str(out)]).fetchall()[0][0]
    out.unlink()
    return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20, accuracy)


def limit(path: Path, library: Library) -> float:
    """The seconds to read the bytes, and to pass a column for each class along each relation."""
    start = time.perf_counter()
    for file in path.iterdir() if path.is_dir() else [path]:
        with file.open("rb") as stream:
            while stream.read(2**24):
                pass
    seconds, size, rng = time.perf_counter() - start, library.papers, np.random.default_rng(0)
    values = np.ones((size, library.classes), np.float32)
    for each in (1, AUTHORS_PER_PAPER, library.links_per_paper - AUTHORS_PER_PAPER - 1):
        ends = rng.integers(size, size=size * each, dtype=np.int32)
        cells = np.ones(len(ends), np.float32), ends, np.arange(size + 1, dtype=np.int32) * each
        links, start = sparse.csr_array(cells, (size, size)), time.perf_counter()
        links @ values
        seconds += time.perf_counter() - start
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder for the generated files, which stay")
    parser.add_argument("--case", action="append", choices=CASES, help="by default, library")
    parser.add_argument("--form", default="nt", choices=["nt", "csv", "parquet"])
    parser.add_argument("--beside", help="the command of another release, to run on each case")
    parser.add_argument("--limit", action="store_true", help="also time the least possible work")
    given, flags = parser.parse_known_args()
    print("| case | wall s | CPU s | peak GiB | accuracy | |")
    first = None
    for name in given.case or ["library"]:
        path, classes = generated(name, given.form, given.data), CASES[name].classes
        ours = run([str(HETNET)], path, classes, flags)
        first = first or ours
        print(f"| {name} | {ours} | {ours.wall / first.wall:.1f} times the first |", flush=True)
        if given.beside:
            other = run(shlex.split(given.beside), path, classes, [])
            ratios = f"{other.wall / ours.wall:.1f} times as fast, in {ours.gib / other.gib:.0%}"
            print(f"| {name}, the other | {other} | ours: {ratios} of the memory |", flush=True)
        if given.limit:
            seconds = limit(path, CASES[name])
            ratio = f"ours: {ours.wall / seconds:.0f} times that"
            print(f"| {name}, the limit | {seconds:.2f} | | | | {ratio} |")
