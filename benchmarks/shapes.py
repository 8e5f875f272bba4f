"""`hetnet classify` on wide and odd shapes, beside a plain table of as many cells.

Every shape has 300 entities in 3 classes, of which a fifth are to be labelled. Five of its columns
or relations tell the class, and the rest are noise. Needs a POSIX system.
"""

import argparse
import csv
import os
import subprocess
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from command import HETNET, read_rows
from synthetic import EX, TYPE, word

ROWS, CLASSES, PLANTED = 300, 3, 5
MIXED = ("number", "category", "text")
SKOS = "http://www.w3.org/2004/02/skos/core#"
BROADER = f"<{SKOS}broader>"
SUBCLASS = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"

# Writes files into a folder, and gives the command's arguments and the number of cells.
Shape = Callable[[Path, int], tuple[list[object], int]]


def label(row: int) -> str:
    return "" if row % 5 == 0 else f"class{row % CLASSES}"


def choices(rng: np.random.Generator, rows: int, column: int, width: int, pool: int) -> np.ndarray:
    """Numbers below `pool`. In a planted column, most leave the class as their remainder."""
    drawn = rng.integers(pool, size=rows)
    is_planted = column in np.linspace(1, width - 1, PLANTED).astype(int)
    telling = is_planted & (rng.random(rows) < 0.7)
    return np.where(telling, drawn - drawn % CLASSES + np.arange(rows) % CLASSES, drawn)


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_triples(work: Path, lines: Iterable[str]) -> tuple[list[object], int]:
    items = (f"<{EX}item{row}> {TYPE} <{EX}Item>" for row in range(ROWS))
    labels = (f"<{EX}item{r}> <{EX}group> <{EX}{label(r)}>" for r in range(ROWS) if label(r))
    lines = [f"{line} .\n" for line in (*items, *labels, *lines)]
    (work / "graph.nt").write_text("".join(lines), encoding="utf-8")
    return [work / "graph.nt", "--target", "Item", "--label", "group"], len(lines)


def table(
    kinds: tuple[str, ...], work: Path, width: int, rows: int = ROWS
) -> tuple[list[object], int]:
    rng, columns = np.random.default_rng(0), {}
    for column in range(width):
        kind, drawn = kinds[column % len(kinds)], choices(rng, rows, column, width, 6)
        if kind == "number":
            cells = (drawn % CLASSES + rng.normal(0, 0.3, rows)).round(3).tolist()
        elif kind == "category":
            cells = [word(number) for number in drawn + 6 * column]
        else:
            others = rng.integers(100_000, 105_000, (rows, 3))
            cells = [" ".join(map(word, row)) for row in np.c_[drawn + 6 * column, others].tolist()]
        columns[f"{kind}_{column}"] = cells
    ids = (f"item{row}" for row in range(rows))
    body = zip(ids, map(label, range(rows)), *columns.values(), strict=True)
    path = write_csv(work / "items.csv", ["id", "group", *columns], body)
    return [path, "--label", "group"], rows * (width + 2)


def links(width: int) -> Iterator[tuple[int, int, int]]:
    """An entity, a relation and one of its 12 ends. Noise covers a fifth of the entities."""
    rng = np.random.default_rng(0)
    planted = np.linspace(1, width - 1, PLANTED).astype(int)
    for relation in range(width):
        ends = choices(rng, ROWS, relation, width, 12) + 12 * relation
        rows = np.flatnonzero(rng.random(ROWS) < (0.9 if relation in planted else 0.2))
        yield from ((row, relation, ends[row]) for row in rows)


def relations(work: Path, width: int) -> tuple[list[object], int]:
    lines = (f"<{EX}item{row}> <{EX}link{r}> <{EX}end{end}>" for row, r, end in links(width))
    return write_triples(work, lines)


def types(work: Path, width: int) -> tuple[list[object], int]:
    """Each relation leads to parts of a type of their own, with a number that only it has."""
    lines = []
    for row, relation, end in links(width):
        part, size = f"<{EX}part{row}-{relation}>", end % CLASSES + end % 12 / 20
        lines += [f"<{EX}item{row}> <{EX}link{relation}> {part}"]
        lines += [f"{part} {TYPE} <{EX}Kind{relation}>", f'{part} <{EX}size{relation}> "{size}"']
    return write_triples(work, lines)


def edge_list(work: Path, width: int) -> tuple[list[object], int]:
    edges = [(f"item{row}", f"link{r}", f"end{end}") for row, r, end in links(width)]
    nodes = ((f"item{row}", "item", label(row)) for row in range(ROWS))
    items = write_csv(work / "items.csv", ["id", "type", "group"], nodes)
    path = write_csv(work / "edges.csv", ["source", "relation", "target"], edges)
    return [items, path, "--label", "group"], len(edges) + 3 * ROWS


def titles() -> list[str]:
    rng = np.random.default_rng(0)
    drawn = np.array([choices(rng, ROWS, c, 10, 6) + 6 * c for c in range(10)]).T
    return [" ".join(map(word, row)) for row in drawn.tolist()]


def hierarchy(step: str, work: Path, depth: int) -> tuple[list[object], int]:
    """The classes hang from a chain of concepts, or the entities have types all along a chain."""
    lines = [f'<{EX}item{row}> <{EX}title> "{title}"' for row, title in enumerate(titles())]
    lines += [f"<{EX}level{level + 1}> {step} <{EX}level{level}>" for level in range(depth)]
    if step == BROADER:
        lines += [f"<{EX}class{c}> {step} <{EX}level{depth - c}>" for c in range(CLASSES)]
        lines += [f'<{EX}level{n}> <{SKOS}prefLabel> "{word(1000 + n)}"' for n in range(depth)]
        lines += [f"<{EX}level{level}> {TYPE} <{SKOS}Concept>" for level in range(depth)]
    else:
        levels = np.random.default_rng(0).integers(depth, size=ROWS)
        lines += [f"<{EX}item{row}> {TYPE} <{EX}level{n}>" for row, n in enumerate(levels)]
    return write_triples(work, lines)


def chain(work: Path, depth: int) -> tuple[list[object], int]:
    """Each row's parent is the row before it."""
    texts = titles()
    rows = ((f"item{r}", label(r), texts[r % ROWS], f"item{r - 1}" * (r > 0)) for r in range(depth))
    path = write_csv(work / "items.csv", ["id", "group", "title", "parent_id"], rows)
    return [path, "--label", "group"], 4 * depth


SHAPES: dict[str, tuple[Shape, tuple[int, ...]]] = {
    "numbers": (partial(table, ("number",)), (200, 2000)),
    "categories": (partial(table, ("category",)), (200, 2000)),
    "texts": (partial(table, ("text",)), (200, 2000)),
    "mixed": (partial(table, MIXED), (200, 2000)),
    "relations": (relations, (500, 2000)),
    "edge-list": (edge_list, (500, 2000)),
    "types": (types, (500, 2000)),
    "broader": (partial(hierarchy, BROADER), (3000, 30_000)),
    "subclasses": (partial(hierarchy, SUBCLASS), (3000, 30_000)),
    "chain": (chain, (3000, 30_000)),
}


def seconds(*arguments: object) -> float:
    """The CPU time of a command."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen([HETNET, *map(str, arguments)], **quiet).pid, 0)
    if status:
        raise SystemExit(f"hetnet {arguments[0]} ended with {os.waitstatus_to_exitcode(status)}")
    return usage.ru_utime + usage.ru_stime


def classify(arguments: list[object], work: Path) -> tuple[float, float]:
    """CPU seconds, and the accuracy of the output."""
    spent = seconds("classify", *arguments, "-o", work / "labels.csv")
    right = [
        row["label"].endswith(f"class{int(row['entity'].rpartition('item')[2]) % CLASSES}")
        for row in read_rows(work / "labels.csv")
    ]
    return spent, sum(right) / len(right)


@cache
def plain(cells: int) -> float:
    """The seconds for a table of 10 mixed columns, beside the id and the label."""
    with TemporaryDirectory() as scratch:
        return classify(table(MIXED, Path(scratch), 10, cells // 12)[0], Path(scratch))[0]


def measure(shape: Shape, size: int, work: Path, others: bool) -> str:
    arguments, cells = shape(work, size)
    spent, accuracy = classify(arguments, work)
    peer = plain(int(float(f"{cells:.1e}")))
    row = f"{size:,} | {cells:,} | {spent:.1f} | {peer:.1f} | {spent / peer:.1f} | {accuracy:.0%}"
    if not others:
        return row
    files, model = [a for a in arguments if isinstance(a, Path)], work / "model.hetnet"
    entity = read_rows(work / "labels.csv")[0]["entity"]
    commands = ("inspect", *files), ("train", *arguments, "-o", model), ("explain", model, entity)
    return " | ".join([row, *(f"{seconds(*command):.1f}" for command in commands)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=SHAPES, help="by default, all")
    parser.add_argument("--size", action="append", type=int, help="in place of the shape's own")
    parser.add_argument("--others", action="store_true", help="time inspect, train and explain too")
    settings = parser.parse_args()
    print("| shape | size | cells | CPU s | plain s | ratio | accuracy |", end=" ")
    print("inspect | train | explain |" * settings.others)
    for name in settings.shape or SHAPES:
        shape, sizes = SHAPES[name]
        for size in settings.size or sizes:
            with TemporaryDirectory() as scratch:
                row = measure(shape, size, Path(scratch), settings.others)
            print(f"| {name} | {row} |", flush=True)
