"""The default's own estimate, with and without a time, beside its accuracy on later entities."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from relational_tasks import ergast

import hetnet

Tables = dict[str, pd.DataFrame]


def rated_again(tables: Tables, year: int, years: int) -> pd.DataFrame:
    """The films that were rated before a year, and whether they are in the following years."""
    movies, ratings = tables["movies"], tables["ratings"]
    rated_in = pd.to_datetime(ratings.timestamp, unit="s").dt.year
    known = movies[movies.movieId.isin(ratings.movieId[rated_in < year])]
    again = known.movieId.isin(ratings.movieId[rated_in.between(year, year + years - 1)])
    return known.assign(again=again.astype(int))


def one_cutoff(tables: Tables) -> None:
    movies = rated_again(tables, 2017, 2)
    kept = {name: rows[rows.movieId.isin(movies.movieId)] for name, rows in tables.items()}
    graph = hetnet.load(kept | {"movies": movies})
    for time in (None, "2017-01-01"):
        task = graph.task("movies", label="again", time=time)
        estimate = hetnet.AutoClassifier().fit(task.X, task.y).outcome().quality().accuracy
        print(f"| MovieLens, one cut-off | {time} | {estimate:.3f} | |", flush=True)


def with_later_test(name: str, tables: Tables, target: str, label: str, last: str) -> None:
    """The entities after the date `last` are the test."""
    graph, is_later = hetnet.load(tables), (tables[target].date > last).to_numpy()
    for time in (None, "date"):
        task = graph.task(target, label=label, time=time)
        assert np.array_equal(task.y.astype(int), tables[target][label])
        model = hetnet.AutoClassifier().fit(task.X[~is_later], task.y[~is_later])
        estimate = model.outcome().quality().accuracy
        tested = model.score(task.X[is_later], task.y[is_later])
        print(f"| {name} | {time} | {estimate:.3f} | {tested:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with ml-latest-small and ergast")
    data = parser.parse_args().data
    files = {
        name: data / "ml-latest-small" / f"{name}.csv" for name in ("movies", "ratings", "tags")
    }
    tables = {name: pd.read_csv(file) for name, file in files.items()}
    print("| Task | Time | Estimate | Later test |")
    one_cutoff(tables)
    years = [
        rated_again(tables, year, 1)[["movieId", "again"]].assign(date=pd.Timestamp(year, 1, 1))
        for year in range(2013, 2018)
    ]
    cases = pd.concat(years, ignore_index=True).rename_axis("caseId").reset_index()
    with_later_test("MovieLens, by year", tables | {"cases": cases}, "cases", "again", "2016")
    races = ergast(data)
    last = str(races.tables[races.target].date.quantile(0.7))
    with_later_test("Formula 1", races.tables, races.target, races.label, last)


if __name__ == "__main__":
    main()
