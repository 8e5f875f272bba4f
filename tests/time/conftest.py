"""A small database in which later rows give the labels away."""

import csv

import numpy as np
import pytest

import hetnet

WORDS = ["fast", "wet", "dry", "slow", "tight", "long", "night", "street"]


def race_tables(seed=0, races=40, drivers=24):
    """Results are dated by their races, laps by their results, and news by a column of its own.

    A result that is "out" has a report on the next day, which is thus no evidence.
    """
    rng = np.random.default_rng(seed)
    skill, tables = rng.normal(size=drivers), {}
    tables["drivers"] = [
        {"driverId": f"d{d}", "name": f"driver {WORDS[d % 8]} {d}", "height": 160 + d}
        for d in range(drivers)
    ]
    tables["races"], tables["results"], tables["laps"], tables["reports"] = [], [], [], []
    for race in range(races):
        day = np.datetime64("2001-01-01") + 10 * race
        tables["races"].append({"raceId": f"r{race}", "date": str(day), "heat": rng.normal(20, 5)})
        for driver in rng.choice(drivers, 12, replace=False):
            id, out = f"x{race}_{driver}", 1.5 * skill[driver] + rng.logistic() < 0
            tables["results"].append(
                {
                    "resultId": id,
                    "raceId": f"r{race}",
                    "driverId": f"d{driver}",
                    "grid": round(rng.normal(10, 3), 2),
                    "description": " ".join(rng.choice(WORDS, 4)),
                    "status": "out" if out else "finished",
                }
            )
            tables["laps"].append({"lapId": f"l{id}", "resultId": id, "speed": rng.normal(200, 9)})
            if out or rng.random() < 0.02:
                stamp = (day + 1).astype("datetime64[s]").astype(int) + int(driver)
                row = {"resultId": id, "driverId": f"d{driver}", "timestamp": stamp}
                tables["reports"].append({"reportId": f"n{id}", **row, "cost": rng.normal(50, 9)})
    return tables


@pytest.fixture
def tables():
    return race_tables()


@pytest.fixture
def saved(tmp_path):
    """Writes tables as CSV files, and gives their paths."""

    def save(tables):
        for name, rows in tables.items():
            with open(tmp_path / f"{name}.csv", "w", newline="") as stream:
                writer = csv.DictWriter(stream, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
        return [str(tmp_path / f"{name}.csv") for name in tables]

    return save


@pytest.fixture
def loaded(saved):
    return lambda tables: hetnet.load(*saved(tables))
