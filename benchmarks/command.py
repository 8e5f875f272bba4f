"""Running the installed `hetnet` command from a benchmark."""

import argparse
import csv
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

HETNET = Path(sys.executable).with_name("hetnet")


def hetnet(*arguments: object) -> str:
    """The command's standard output."""
    result = subprocess.run([HETNET, *map(str, arguments)], capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return result.stdout


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the benchmark sets")
    return parser.parse_args().data


def write_labels(path: Path, pairs: Iterable[Iterable[str]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("entity", "label"), *pairs])
    return path


def read_rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=delimiter))
