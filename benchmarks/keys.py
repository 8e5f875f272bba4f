"""How many of a database's declared keys are inferred once its tables are plain data frames.

python benchmarks/keys.py FILE.sqlite... [--list]

A declared key counts if some value of it names a row. A found key is right if it has the same
columns and the same table, so a true key that nobody declared counts as wrong.
"""

import argparse
import logging
import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path

import pandas as pd

import hetnet

Key = tuple[str, tuple[str, ...], str]


def key(table: str, columns: list[str], target: str) -> Key:
    return table.lower(), tuple(sorted(map(str.lower, columns))), target.lower()


def read(path: Path) -> tuple[dict[str, pd.DataFrame], set[Key]]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        names = [name for (name,) in database.execute(listing)]
        frames = {name: pd.read_sql(f'SELECT * FROM "{name}"', database) for name in names}
        frames = {name: frame for name, frame in frames.items() if len(frame)}
        values = {
            (name.lower(), column.lower()): {str(v).removesuffix(".0") for v in cells.dropna()}
            for name, frame in frames.items()
            for column, cells in frame.items()
        }
        keys = set()
        for name in frames:
            declared = database.execute("SELECT * FROM pragma_foreign_key_list(?)", [name])
            for _, parts in groupby(declared, lambda part: part[0]):
                _, _, targets, columns, to, *_ = zip(*parts, strict=True)
                own = values.get((name.lower(), columns[0].lower()), set())
                there = values.get((targets[0].lower(), to[0].lower()), set()) if to[0] else own
                if own & there:
                    keys.add(key(name, list(columns), targets[0]))
    return frames, keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true", help="print each wrong and missed key")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    databases = declared = found = right = 0
    for path in arguments.files:
        frames, truth = read(path)
        if not truth:
            continue
        inferred = hetnet.load(frames).report.keys
        keys = {key(k.table, list(k.columns), k.target) for k in inferred}
        databases, declared = databases + 1, declared + len(truth)
        found, right = found + len(keys), right + len(keys & truth)
        for table, columns, target in sorted(keys ^ truth) if arguments.list else ():
            verdict = "missed" if (table, columns, target) in truth else "wrong"
            print(f"{path.stem}: {verdict} {table}.{','.join(columns)}={target}")
    print(f"{databases} databases, {declared} declared keys, {found} found, {right} right")
    print(f"precision {right / max(1, found):.3f}, recall {right / max(1, declared):.3f}")


if __name__ == "__main__":
    main()
