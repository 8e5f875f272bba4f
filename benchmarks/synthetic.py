"""A seeded generator of a synthetic library of papers, authors, venues and citations."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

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
        rng = np.random.default_rng(self.seed)
        cited = self.links_per_paper - AUTHORS_PER_PAPER - 1
        venues = self._pick(rng, 1, max(self.papers // 500, self.classes), 0.5)
        authors = self._pick(rng, AUTHORS_PER_PAPER, self.papers // 2, 0.6)
        citations = self._pick(rng, cited, self.papers, 0.4)
        vocabulary = [word(number) for number in range(max(50_000, 20 * self.classes))]
        words = self._pick(rng, self.words, len(vocabulary), min(0.25, 8 / self.words))
        has_label = rng.random(self.papers) < self.labelled
        with path.open("w", encoding="utf-8") as file:
            for kind, used in (("Author", authors), ("Venue", venues)):
                numbers = np.unique(used).tolist()
                file.writelines(f"<{EX}{kind.lower()}{n}> {TYPE} <{EX}{kind}> .\n" for n in numbers)
            for paper in range(self.papers):
                text = " ".join(vocabulary[n] for n in words[paper].tolist())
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

    def _pick(self, rng: np.random.Generator, count: int, pool: int, loyalty: float) -> np.ndarray:
        """For each paper, numbers below `pool`: low ones more often, and some of its own class."""
        shape = self.papers, count
        rank = (rng.random(shape, np.float32) ** 2 * (pool // self.classes)).astype(np.int32)
        others = rng.integers(self.classes, size=shape, dtype=np.int32)
        group = np.where(rng.random(shape, np.float32) < loyalty, self.subjects()[:, None], others)
        return rank * self.classes + group


def word(number: int) -> str:
    letters = "bcdfghjklmnpqrtvwxz"
    return "".join(letters[number // len(letters) ** i % len(letters)] for i in range(5))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the N-Triples file to write")
    for name, default in vars(Library()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    arguments = vars(parser.parse_args())
    out = arguments.pop("out")
    Library(**arguments).write(out)
