"""AutoClassifier with its defaults on five graphs of one type, and on a table of films.

It gets the training labels alone. A set with one split gets 5 seeds; any other, each split once.
The films are also given to HistGradientBoosting, as numbers, categories and a flag for each genre.
"""

import argparse
import csv
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from auto_quality import calibration_error
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

import hetnet

GRAPHS = ["minesweeper", "tolokers", "chameleon_filtered", "cora", "citeseer"]
CATEGORIES = ["color", "language", "country", "content_rating"]


def arrays(data: Path, name: str) -> dict[str, np.ndarray]:
    given = dict(np.load(data / "node-classification" / f"{name}.npz"))
    size = len(given["node_labels"])
    return {k: v.reshape(-1, size).astype(bool) if "masks" in k else v for k, v in given.items()}


def nodes(given: dict[str, np.ndarray]) -> hetnet.Entities:
    builder, edges = hetnet.GraphBuilder(), given["edges"]
    index = np.array([builder.entity(str(n), "node") for n in range(len(given["node_labels"]))])
    builder.features("given", index, given["node_features"])
    builder.links(index[edges[:, 0]], "link", index[edges[:, 1]])
    return builder.build().entities("node")


def quality(chances: np.ndarray, truth: np.ndarray) -> float:
    """ROC AUC for two classes, and otherwise accuracy."""
    if chances.shape[1] == 2:
        return 100 * float(roc_auc_score(truth, chances[:, 1]))
    return 100 * float(np.mean(chances.argmax(axis=1) == truth))


def figures(
    X: hetnet.Entities, y: np.ndarray, train: np.ndarray, test: np.ndarray, seed: int
) -> tuple[float, float, float]:
    start = time.process_time()
    outcome = (
        hetnet.AutoClassifier(random_state=seed).fit(X[train], y[train]).outcome(X[test], y[test])
    )
    seconds = time.process_time() - start
    error = calibration_error(outcome, False, outcome.truth.dense())
    return quality(outcome.scores, y[test]), error, seconds


def report(name: str, runs: list[tuple[float, float, float]]) -> None:
    (score, error, seconds), spread = np.mean(runs, axis=0), np.std(runs, axis=0)[0]
    print(f"| {name} | {score:.2f} ± {spread:.2f} | {error:.3f} | {seconds:.1f} |", flush=True)


def films(data: Path, runs: int) -> None:
    """Whether a film scores 7 or more, learned from those before 2012."""
    with (data / "imdb-5000/movie_metadata.csv").open(encoding="utf-8", newline="") as file:
        rows = {row["movie_imdb_link"]: row for row in csv.DictReader(file) if row["title_year"]}
    table = list(rows.values())
    y = np.array([int(float(row.pop("imdb_score")) >= 7) for row in table])
    train = np.array([int(row["title_year"]) < 2012 for row in table])
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "films.csv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([table[0], *(row.values() for row in table)])
        graphs = [hetnet.load(path) for _ in range(runs)]
    found = [figures(g.entities("row"), y, train, ~train, seed) for seed, g in enumerate(graphs)]
    report("imdb-5000", found)

    genres = sorted({genre for row in table for genre in row["genres"].split("|")})
    flat = np.column_stack(
        [
            *(np.unique([row[c] for row in table], return_inverse=True)[1] for c in CATEGORIES),
            *([float(r[f.name] or "nan") for r in table] for f in graphs[0].fields_of("number")),
            *([genre in row["genres"].split("|") for row in table] for genre in genres),
        ]
    )
    start = time.process_time()
    peer = HistGradientBoostingClassifier(categorical_features=range(len(CATEGORIES)))
    score = quality(peer.fit(flat[train], y[train]).predict_proba(flat[~train]), y[~train])
    print(f"| the same, HistGradientBoosting | {score:.2f} | | {time.process_time() - start:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=[*GRAPHS, "imdb-5000"])
    parser.add_argument("--runs", type=int, help="fewer splits or seeds")
    parser.add_argument("--part", choices=["test", "val"], default="test", help="of the graphs")
    settings = parser.parse_intermixed_args()
    print("| Set | ROC AUC or accuracy | ECE | CPU s |")
    for name in settings.sets:
        if name == "imdb-5000":
            films(settings.data, settings.runs or 5)
            continue
        given = arrays(settings.data, name)
        splits = list(zip(given["train_masks"], given[f"{settings.part}_masks"], strict=True))
        splits = (splits * 5 if len(splits) == 1 else splits)[: settings.runs]
        y = given["node_labels"]
        report(name, [figures(nodes(given), y, *split, seed) for seed, split in enumerate(splits)])


if __name__ == "__main__":
    main()
