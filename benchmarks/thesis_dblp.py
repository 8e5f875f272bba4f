"""Relational and hybrid classifiers on DBLP four-area's 100 labelled papers, over 200 splits.

The splits run in this process, since each would otherwise start Python again. The first is also
run through the command line, which must agree.
"""

import json
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from command import data_folder, hetnet, write_labels

from hetnet import (
    KNN,
    Classifier,
    ContentClassifier,
    HybridClassifier,
    RelationalClassifier,
    Representation,
    load,
)
from hetnet.core.matrices import top_mask
from hetnet.evaluate import measure

SPLITS = 200
PATHS = {"author": ["author"], "venue": ["venue"], "all": ["author", "venue"]}
ALL_RELATIONS = 'type = "relational"\npath = ["author", "venue"]\n'


def models() -> dict[str, Classifier]:
    titles = ContentClassifier(KNN(45), Representation("ltc", fields=["title"]))
    found: dict[str, Classifier] = {"45-NN on titles": titles}
    for name, paths in PATHS.items():
        members = [("titles", titles), ("links", RelationalClassifier(paths))]
        found[f"relational, {name}"] = RelationalClassifier(paths)
        found[f"hybrid, {name}"] = HybridClassifier(members, "equal")
    found["hybrid, all, total normalised"] = HybridClassifier(members, "equal", normalise="total")
    every_word = ContentClassifier(KNN(45), Representation("ltc", fields=["title"], stop=False))
    kept = [("titles", every_word), members[1]]
    found["hybrid, all, stop words kept"] = HybridClassifier(kept, "equal")
    apart = [("titles", titles), *((path, RelationalClassifier(path)) for path in PATHS["all"])]
    found["hybrid, all, learned"] = HybridClassifier(apart, "learned")
    return found


def through_the_command(folder: Path, train: list, test: list) -> float:
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "model.toml").write_text(ALL_RELATIONS)
        labels = ["--labels", write_labels(work / "train.csv", train)]
        labels += ["--test", write_labels(work / "test.csv", test)]
        options = ["--target", "paper", "--model", work / "model.toml", "--json"]
        return json.loads(hetnet("evaluate", folder, *labels, *options))["micro_f1"]


def main(folder: Path) -> None:
    task = load(folder).task("paper", label="label")
    X, labels = task.X, task.labels
    orders = [np.random.default_rng(seed).permutation(len(X)) for seed in range(SPLITS)]
    splits = [np.array_split(order, 2) for order in orders]
    results = defaultdict(list)
    for name, model in models().items():
        for train, test in splits:
            scores = model.fit(X[train], labels[train]).predict_proba(X[test])
            quality = measure(labels[test], top_mask(scores, 1))
            results[name].append([quality.micro_f1, quality.macro_f1])
        mean, spread = 100 * np.mean(results[name], axis=0), 100 * np.std(results[name], axis=0)
        print(f"| {name} | {mean[0]:.1f} ± {spread[0]:.1f} | {mean[1]:.1f} ± {spread[1]:.1f} |")

    halves = (list(zip(X[rows].ids, task.y[rows], strict=True)) for rows in splits[0])
    by_command, here = through_the_command(folder, *halves), results["relational, all"][0][0]
    print(f"First split, relational, all: {here:.2f} here, {by_command:.2f} by the command")
    if by_command != here:
        raise SystemExit("The command and the library disagree.")


if __name__ == "__main__":
    main(data_folder(__doc__) / "dblp-four-area")
