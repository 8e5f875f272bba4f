"""Tasks on three public databases, as pandas tables that hetnet and its peers both start from."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score


@dataclass
class Task:
    """`keys` and `ids` are what a person would tell a peer. hetnet is told neither."""

    tables: dict[str, pd.DataFrame]
    target: str
    label: str
    ids: dict[str, str]
    # The table that refers, its column, and the table referred to.
    keys: list[tuple[str, str, str]]
    time: str | None = None
    file: Path | None = None

    @property
    def y(self) -> np.ndarray:
        return self.tables[self.target][self.label].to_numpy()

    def split(self, seed: int, validation: bool) -> tuple[np.ndarray, np.ndarray]:
        """The last 30% are tested. For `validation`, the last 30% of the rest are."""
        rows = self.tables[self.target]
        order = np.random.default_rng(seed).random(len(rows))
        order = rows[self.time].rank(method="min").to_numpy() if self.time else order
        kept = order <= np.quantile(order, 0.7 if validation else 1)
        train = order <= np.quantile(order[kept], 0.7)
        return np.flatnonzero(train), np.flatnonzero(kept & ~train)


def chinook(data: Path) -> Task:
    """The genre of a track."""
    file = (data / "chinook/chinook.sqlite").resolve()
    base = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
    names = [name for (name,) in base.execute("SELECT name FROM sqlite_master WHERE type='table'")]
    tables = {name: pd.read_sql(f"SELECT * FROM {name}", base) for name in names}
    ids = {name: f"{name}Id" for name in names if name != "PlaylistTrack"}
    keys = [
        (name, column, other)
        for name in names
        for _, _, other, column, *_ in base.execute(f"PRAGMA foreign_key_list({name})")
        if other not in (name, "Genre")
    ]
    return Task(tables, "Track", "GenreId", ids, keys, file=file)


def lahman(data: Path, label: str = "allStar") -> Task:
    """Whether a baseball player who began in 1985 or later was ever an all-star."""
    read = ("People", "Batting", "Pitching", "AllstarFull")
    tables = {name: pd.read_csv(data / "lahman" / f"{name}.csv") for name in read}
    people = tables["People"].astype({"debut": "datetime64[ns]", "finalGame": "datetime64[ns]"})
    people["allStar"] = people.playerID.isin(tables.pop("AllstarFull").playerID).astype(int)
    tables["People"] = people = people[(people.debut >= "1985") & people[label].notna()]
    for name, table in tables.items():
        tables[name] = table[table.playerID.isin(people.playerID)].reset_index(drop=True)
    keys = [(name, "playerID", "People") for name in ("Batting", "Pitching")]
    return Task(tables, "People", label, {"People": "playerID"}, keys)


def ergast(data: Path) -> Task:
    """On the eve of a Formula 1 race since 2000: whether a driver will finish in the first ten."""
    read = ("races", "results", "drivers", "constructors", "circuits")
    read += ("driver_standings", "constructor_standings")
    tables = {name: pd.read_csv(data / "ergast" / f"{name}.csv", na_values=r"\N") for name in read}
    races = tables.pop("races").astype({"date": "datetime64[ns]"}).query("year >= 2000")
    for name in ("results", "driver_standings", "constructor_standings"):
        dated = tables[name].merge(races[["raceId", "date", "circuitId"]]).drop(columns="raceId")
        tables[name] = dated if name == "results" else dated.drop(columns="circuitId")
    results = tables["results"].sort_values(["date", "driverId"], ignore_index=True)
    entries = results[["driverId", "constructorId", "circuitId", "grid"]].assign(
        date=results.date - pd.Timedelta(days=1), topTen=(results.position <= 10).astype(int)
    )
    tables["entries"] = entries.rename_axis("entryId").reset_index()
    ids = {name: table.columns[0] for name, table in tables.items()}
    parents = ("drivers", "constructors", "circuits")
    keys = [(n, ids[p], p) for n in tables for p in parents if n != p and ids[p] in tables[n]]
    return Task(tables, "entries", "topTen", ids, keys, "date")


TASKS = {"chinook": chinook, "lahman": lahman, "ergast": ergast}


def quality(chances: np.ndarray, classes: np.ndarray, truth: np.ndarray) -> float:
    """ROC AUC for two classes, and otherwise accuracy."""
    if len(classes) == 2:
        return 100 * float(roc_auc_score(truth == classes[1], chances[:, 1]))
    return 100 * float(np.mean(classes[chances.argmax(axis=1)] == truth))
