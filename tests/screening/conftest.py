import csv
import random

import pytest

import hetnet

COMMON = [
    f"{a}{b}" for a in ("ba", "do", "fi", "gu", "ko", "lu") for b in ("mak", "rin", "sot", "vep")
]
TOPIC = ["herring", "trawl", "quota", "spawning"]


def made_up(count=300, every=10):
    """Every tenth record is on fishing. Their ids do not tell."""
    rng = random.Random(count)
    for n in range(count):
        relevant = n % every == 3
        words = rng.choices(COMMON, k=24) + rng.sample(TOPIC, 2) * relevant
        yield {
            "id": f"r{n}",
            "title": " ".join(rng.choices(COMMON, k=6)),
            "abstract": " ".join(rng.sample(words, len(words))),
            "doi": f"10.5555/{n}",
            "verdict": int(relevant),
        }


@pytest.fixture
def rows():
    return list(made_up())


@pytest.fixture
def table(tmp_path):
    def table(rows, name="search.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return table


@pytest.fixture
def search(rows, table):
    return table(rows)


@pytest.fixture
def graph(search):
    return hetnet.load(search)


@pytest.fixture
def read(rows):
    """Screen as a reviewer who is always right, for some records or until the test passes."""
    truth = {row["doi"]: bool(row["verdict"]) for row in rows}

    def read(screening, reviewer="reviewer", count=None):
        made = []
        while len(made) != count and not screening.status(reviewer).may_stop:
            for id in screening.next(10, reviewer):
                made.append(truth[screening.record(id)["doi"]])
                screening.decide(id, made[-1], reviewer)
        return made

    return read
