"""Time and peak memory of `hetnet classify` on generated libraries. Needs a POSIX system.

Other flags, such as `--model`, go to the command.
"""

import argparse
import csv
import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from command import HETNET
from synthetic import Library

CASES = {
    "tenth": Library(papers=50_000),
    "library": Library(),
    "long-texts": Library(papers=20_000, words=3000),
    "hub": Library(papers=120_000, hub=100_000),
    "classes": Library(classes=5000),
    "20-million": Library(papers=2_000_000),
}


def run(library: Library, work: Path, flags: list[str]) -> tuple[float, float, float, float]:
    """Wall seconds, CPU seconds, peak GiB, and the accuracy of the output."""
    library.write(work / "library.nt")
    command = [HETNET, "classify", work / "library.nt", "--label", "subject", "-o", work / "p.csv"]
    start = time.perf_counter()
    process = subprocess.Popen([*command, *flags], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    if status:
        raise SystemExit(f"hetnet ended with {os.waitstatus_to_exitcode(status)}")
    with (work / "p.csv").open(newline="", encoding="utf-8") as file:
        right = [
            int(row["entity"].rpartition("paper")[2]) % library.classes
            == int(row["label"].rpartition("class")[2])
            for row in csv.DictReader(file)
        ]
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20, sum(right) / len(right)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with room for the generated files")
    parser.add_argument("--case", action="append", choices=CASES, help="by default, all")
    arguments, flags = parser.parse_known_args()
    print("| case | wall s | CPU s | peak GiB | accuracy | wall over the first | ")
    first = None
    for name in arguments.case or CASES:
        with TemporaryDirectory(dir=arguments.data) as scratch:
            wall, cpu, peak, accuracy = run(CASES[name], Path(scratch), flags)
        first = first or wall
        cells = f"{wall:.0f} | {cpu:.0f} | {peak:.2f} | {accuracy:.1%} | {wall / first:.1f}"
        print(f"| {name} | {cells} |", flush=True)
