"""HistGradientBoosting on the flat table, and on what skrub and Featuretools make of the joins.

`relational.py` starts this in a Python that has those two. The flat table is the target with every
table that it refers to. Featuretools gets the keys, and each row's date as its cut-off.
"""

import argparse
import time
import warnings
from pathlib import Path
from typing import Any

import featuretools
import numpy as np
import pandas as pd
import skrub
from relational_tasks import TASKS, Task, quality
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

PRIMITIVES = ["count", "sum", "mean", "max", "min", "std", "mode", "num_unique"]
# Each peer is credited with the better of the default trees and smaller, slower ones.
TREES = [{}, {"learning_rate": 0.04, "max_iter": 150, "max_leaf_nodes": 8, "max_features": 0.4}]


def flat(task: Task, name: str) -> pd.DataFrame:
    table = task.tables[name].drop(columns=task.label if name == task.target else [])
    for _, column, other in (key for key in task.keys if key[0] == name):
        parent = flat(task, other).set_index(task.ids[other]).add_prefix(f"{other}.")
        table = table.join(parent, on=column)
    return table.drop(columns=task.ids[name] if name == task.target else [])


def with_aggregates(task: Task) -> pd.DataFrame:
    """skrub's joins know no dates, so a task with a time split gets none."""
    id = task.ids[task.target]
    table = flat(task, task.target).assign(**{id: task.tables[task.target][id]})
    for name, column, _ in (k for k in task.keys if k[2] == task.target and not task.time):
        rows = task.tables[name]
        numbers = list(rows.select_dtypes("number").columns.drop(column, errors="ignore"))
        table = skrub.AggJoiner(
            rows,
            ["count", "sum", "mean", "max", "min"],
            main_key=id,
            aux_key=column,
            cols=numbers,
            suffix=f"_{name}",
        ).fit_transform(table)
    return table.drop(columns=id)


def deep_features(task: Task) -> pd.DataFrame:
    entities, target = featuretools.EntitySet(), task.tables[task.target]
    for name, table in task.tables.items():
        entities.add_dataframe(
            table.drop(columns=task.label if name == task.target else []),
            name,
            index=task.ids.get(name, "row"),
            make_index=name not in task.ids,
            time_index=task.time if task.time in table else None,
        )
    for name, column, other in task.keys:
        entities.add_relationship(other, task.ids[other], name, column)
    id = task.ids[task.target]
    table, _ = featuretools.dfs(
        entityset=entities,
        target_dataframe_name=task.target,
        agg_primitives=PRIMITIVES,
        cutoff_time=target[[id, task.time]] if task.time else None,
    )
    return table.loc[target[id]]


def as_numbers(table: pd.DataFrame) -> np.ndarray:
    table = table.loc[:, table.nunique() > 1]
    others = table.select_dtypes(exclude=["number", "datetime", "boolean"]).astype(str)
    dates = table.select_dtypes("datetime").apply(lambda c: (c - c.min()).dt.days)
    codes = OrdinalEncoder().fit_transform(others) if others.shape[1] else others
    numbers = table.select_dtypes(["number", "boolean"]).astype(float)
    return np.column_stack([numbers, dates, codes]).astype(float)


def figure(
    task: Task, X: Any, train: np.ndarray, test: np.ndarray, trees: dict[str, Any], seed: int
) -> float:
    # Without a penalty, rare classes make the trees diverge.
    model = HistGradientBoostingClassifier(l2_regularization=1, random_state=seed, **trees)
    if isinstance(X, pd.DataFrame):
        model = make_pipeline(skrub.TableVectorizer(), model)
    model.fit(X.take(train, axis=0), task.y[train])
    return quality(model.predict_proba(X.take(test, axis=0)), model.classes_, task.y[test])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=TASKS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--validation", action="store_true")
    settings = parser.parse_args()
    warnings.simplefilter("ignore")
    task = TASKS[settings.set](settings.data)
    peers = {
        "HistGradientBoosting, flat": lambda: as_numbers(flat(task, task.target)),
        "skrub": lambda: with_aggregates(task),
        "Featuretools": lambda: as_numbers(deep_features(task)),
    }
    for name, features in peers.items():
        start, X = time.process_time(), features()
        prepared = time.process_time()
        splits = [task.split(seed, settings.validation) for seed in range(settings.runs)]
        score = max(
            np.mean([figure(task, X, *split, trees, seed) for seed, split in enumerate(splits)])
            for trees in TREES
        )
        seconds = prepared - start + (time.process_time() - prepared) / len(splits) / len(TREES)
        print(f"| {settings.set} | {name} | {score:.2f} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
