"""How long each view of the page waits for the server, with 1,000 and with 100,000 records."""

import csv
from pathlib import Path

import numpy as np
from synthetic import word

CLASSES, WORDS = 20, 30_000


def write_records(path: Path, count: int) -> None:
    """Papers with 90 words of abstract, 3 authors, a journal and a year. Some have a subject."""
    rng = np.random.default_rng(0)
    subjects = rng.integers(CLASSES, size=count)

    def pick(each: int, pool: int, loyalty: float) -> list[list[int]]:
        """Low numbers far more often, and some of the paper's own class."""
        rank = (rng.random((count, each)) ** 4 * (pool // CLASSES)).astype(int)
        is_own = rng.random((count, each)) < loyalty
        group = np.where(is_own, subjects[:, None], rng.integers(CLASSES, size=(count, each)))
        return (rank * CLASSES + group).tolist()

    words = [word(number) for number in range(max(WORDS, count))]
    texts, people = pick(100, WORDS, 0.15), pick(3, count, 0.5)
    journals, years = pick(1, 200, 0.4), rng.integers(1990, 2026, count)
    labelled = max(200, count // 20)
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "title", "abstract", "authors", "journal", "year", "subject"])
        for row, text in enumerate(texts):
            title, abstract = (" ".join(words[n] for n in part) for part in (text[:10], text[10:]))
            authors = "; ".join(f"{words[n].title()}, A." for n in people[row])
            journal = f"Journal of {words[journals[row][0]].title()}"
            subject = f"Subject {words[subjects[row]]}" if row < labelled else ""
            writer.writerow([f"p{row}", title, abstract, authors, journal, years[row], subject])
