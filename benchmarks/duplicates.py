"""Duplicates found and false merges, beside bib-dedupe; and the time for ten times the records.

python benchmarks/duplicates.py FOLDER... [--bib-dedupe VENV] [--records N]

A folder holds searches as NAME.csv, with an ID column, and NAME-groups.csv, in which a row
lists the ids of one work, joined by semicolons.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import bibliographic_scale as synthetic
from command import HETNET, read_rows

import hetnet

# With its defaults. Its "maybe" pairs are not merged, as hetnet's doubtful ones are not.
PEER = """import json, sys, pandas
from bib_dedupe.bib_dedupe import block, cluster, match, prep
records = pandas.read_csv(sys.argv[1])
matched = match(block(prep(records)))
maybe = int((matched.duplicate_label == "maybe").sum())
json.dump([cluster(matched), maybe], open(sys.argv[2], "w"))"""


def cpu_seconds(*command: object, folder: Path) -> float:
    """Of a whole process and its own children, with start-up."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=folder)
    if result.returncode:
        sys.exit(result.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def dedupe_seconds(folder: Path, *files: Path) -> float:
    out = f"unique{files[0].suffix}"
    # An earlier report would be searched for verdicts.
    (folder / "pairs.csv").unlink(missing_ok=True)
    return cpu_seconds(HETNET, "dedupe", *files, "-o", out, "--report", "pairs.csv", folder=folder)


def score(found: Iterable[list[str]], work_of: dict[str, str]) -> tuple[int, int]:
    """The surplus records that were merged into their own work, and the works that were lost."""
    right = false = 0
    for ids in found:
        works = {work_of.get(id, id) for id in ids}
        right, false = right + len(ids) - len(works), false + len(works) - 1
    return right, false


def compare(search: Path, peer: Path | None, folder: Path) -> None:
    with search.with_stem(f"{search.stem}-groups").open(newline="", encoding="utf-8") as file:
        groups = [row[0].split(";") for row in csv.reader(file) if ";" in row[0]]
    work_of = {id: group[0] for group in groups for id in group}
    surplus = len(work_of) - len(set(work_of.values()))
    found = hetnet.dedupe(search)
    ours = [[record.id for record in work] for work in found.works]
    results = {"hetnet": (ours, len(found.doubtful), dedupe_seconds(folder, search))}
    if peer:
        python, answer = peer.absolute() / "bin" / "python", folder / "peer.json"
        seconds = cpu_seconds(python, "-c", PEER, search, answer, folder=folder)
        results["bib-dedupe"] = (*json.loads(answer.read_text()), seconds)
    for tool, (works, doubtful, seconds) in results.items():
        right, false = score(works, work_of)
        cells = search.stem, f"{len(found.records):,}", surplus, tool
        merged = f"{right} ({right / surplus:.1%})"
        row = *cells, merged, false, f"{doubtful:,}", f"{seconds:.1f}"
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def exports(count: int) -> Iterator[tuple[str, str]]:
    """Two overlapping searches, with no DOI to go by. A quarter of all records are surplus."""
    works = list(synthetic.works(count * 3 // 4))
    again = random.Random(0).sample(works, count - len(works))
    first = (line for w in works for line in synthetic.ris(w).splitlines(True) if line[:2] != "DO")
    yield "a.ris", "".join(first)
    yield "b.nbib", "".join(synthetic.medline(w._replace(title=w.title.upper())) for w in again)


def growth(most: int, folder: Path) -> None:
    times = []
    for count in (most // 10, most):
        files = {folder / name: text for name, text in exports(count)}
        for path, text in files.items():
            path.write_text(text, encoding="utf-8")
        times.append(dedupe_seconds(folder, *files))
        merged = sum(row["status"] == "merged" for row in read_rows(folder / "pairs.csv"))
        print(f"{count:,} records: {merged:,} merged of {count // 4:,}, {times[-1]:.1f} s")
    start = cpu_seconds(
        sys.executable, "-c", "import hetnet.duplicates as d; d.works.formats()", folder=folder
    )
    net = (times[1] - start) / (times[0] - start)
    print(f"Growth: {times[1] / times[0]:.1f} times; {net:.1f} without {start:.1f} s of start-up")
    print(f"Peak: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20:.2f} GiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--bib-dedupe", type=Path, metavar="VENV", help="where it is installed")
    parser.add_argument("--records", type=int, default=100_000, help="0 leaves out the growth")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.records:
            growth(options.records, Path(scratch))
        print("search, records, surplus, tool, merged, false merges, doubtful pairs, CPU seconds")
        for groups in (path for f in options.folders for path in sorted(f.glob("*-groups.csv"))):
            search = groups.with_stem(groups.stem.removesuffix("-groups")).absolute()
            compare(search, options.bib_dedupe, Path(scratch))


if __name__ == "__main__":
    main()
