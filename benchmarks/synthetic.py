"""A seeded generator of a synthetic library of papers, authors, venues and citations."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

EX = "http://example.org/"
DC = "http://purl.org/dc/terms/"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
AUTHORS_PER_PAPER = 3


@dataclass(frozen=True)
class Library:
    papers: int = 500_000
    links_per_paper: int = 10
    classes: int = 20
    words: int = 10
    labelled: float = 0.1
    # How many papers also appear in one and the same venue.
    hub: int = 0
    seed: int = 0

    def subjects(self) -> np.ndarray:
        """The true class of every paper: its number modulo the number of classes."""
        return np.arange(self.papers) % self.classes

    def write(self, path: Path) -> None:
        """As N-Triples."""
        venues, authors, citations, titles, has_label = self._drawn()
        with path.open("w", encoding="utf-8") as file:
            for kind, used in (("Author", authors), ("Venue", venues)):
                numbers = np.unique(used).tolist()
                file.writelines(f"<{EX}{kind.lower()}{n}> {TYPE} <{EX}{kind}> .\n" for n in numbers)
            for paper, text in enumerate(titles):
                lines = [
                    f"{TYPE} <{EX}Paper>",
                    f'<{DC}title> "{text}"',
                    f"<{DC}isPartOf> <{EX}venue{venues[paper, 0]}>",
                    *(f"<{DC}creator> <{EX}author{n}>" for n in authors[paper].tolist()),
                    *(f"<{DC}references> <{EX}paper{n}>" for n in citations[paper].tolist()),
                ]
                if paper < self.hub:
                    lines.append(f"<{DC}isPartOf> <{EX}hub>")
                if has_label[paper]:
                    lines.append(f"<{DC}subject> <{EX}class{paper % self.classes}>")
                file.writelines(f"<{EX}paper{paper}> {line} .\n" for line in lines)

    def write_tables(self, folder: Path, form: str = "csv") -> None:
        """The same graph as a folder with a table of nodes and one of edges: CSV or Parquet."""
        venues, authors, citations, titles, has_label = self._drawn()
        papers, subjects = np.arange(self.papers), named("class", self.subjects())
        nodes = [
            {
                "id": named("paper", papers),
                "type": pa.repeat("Paper", self.papers),
                "title": list(titles),
                "subject": pc.if_else(has_label, subjects, None),
            }
        ]
        for kind, used in (("Author", authors), ("Venue", venues)):
            ids = named(kind.lower(), np.unique(used))
            nodes.append({"id": ids, "type": pa.repeat(kind, len(ids))})
        links = [
            ("isPartOf", named("venue", venues), venues.shape[1], papers),
            ("creator", named("author", authors), authors.shape[1], papers),
            ("references", named("paper", citations), citations.shape[1], papers),
            ("isPartOf", pa.repeat("hub", self.hub), 1, papers[: self.hub]),
        ]
        edges = [
            {
                "source": named("paper", starts.repeat(each)),
                "relation": pa.repeat(relation, len(ends)),
                "target": ends,
            }
            for relation, ends, each, starts in links
        ]
        folder.mkdir(exist_ok=True)
        for name, parts in (("nodes", nodes), ("edges", edges)):
            table = pa.concat_tables(map(pa.table, parts), promote_options="default")
            if form == "parquet":
                parquet.write_table(table, folder / f"{name}.parquet")
            else:
                plain = csv.WriteOptions(quoting_style="none")
                csv.write_csv(table, folder / f"{name}.csv", plain)

    def _drawn(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, Iterator[str], np.ndarray]:
        """Each paper's venues, authors, citations and title, and whether it has a label."""
        rng = np.random.default_rng(self.seed)
        cited = self.links_per_paper - AUTHORS_PER_PAPER - 1
        venues = self._pick(rng, 1, max(self.papers // 500, self.classes), 0.5)
        authors = self._pick(rng, AUTHORS_PER_PAPER, self.papers // 2, 0.6)
        citations = self._pick(rng, cited, self.papers, 0.4)
        vocabulary = [word(number) for number in range(max(50_000, 20 * self.classes))]
        words = self._pick(rng, self.words, len(vocabulary), min(0.25, 8 / self.words))
        titles = (" ".join(vocabulary[n] for n in row.tolist()) for row in words)
        return venues, authors, citations, titles, rng.random(self.papers) < self.labelled

    def _pick(self, rng: np.random.Generator, count: int, pool: int, loyalty: float) -> np.ndarray:
        """For each paper, numbers below `pool`: low ones more often, and some of its own class."""
        shape = self.papers, count
        rank = (rng.random(shape, np.float32) ** 2 * (pool // self.classes)).astype(np.int32)
        others = rng.integers(self.classes, size=shape, dtype=np.int32)
        group = np.where(rng.random(shape, np.float32) < loyalty, self.subjects()[:, None], others)
        return rank * self.classes + group


def named(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers.ravel()).cast(pa.string()), "")


def word(number: int) -> str:
    letters = "bcdfghjklmnpqrtvwxz"
    return "".join(letters[number // len(letters) ** i % len(letters)] for i in range(5))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the N-Triples file, or the folder of tables")
    parser.add_argument("--form", choices=["nt", "csv", "parquet"], default="nt")
    for name, default in vars(Library()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    arguments = vars(parser.parse_args())
    out, form = arguments.pop("out"), arguments.pop("form")
    if form == "nt":
        Library(**arguments).write(out)
    else:
        Library(**arguments).write_tables(out, form)
