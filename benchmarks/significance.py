"""How often `compare` calls two equally good models different, and how often it finds a gain.

Two nearest-centroid models read different features of made-up entities. The features are equally
informative, so every p-value under 0.05 is a false positive. With a gain, the second model's are
more so.

    python benchmarks/significance.py [--trials 1000] [--design NAME]
"""

import argparse
from collections.abc import Callable

import numpy as np
from scipy import stats
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit

from hetnet.evaluate import folds, hold_out, leave_one_out, paired_test
from hetnet.evaluate.significance import split_test
from hetnet.evaluate.splits import Split
from hetnet.graph import Labels

ENTITIES, FEATURES, SIGNAL, PERIODS = 300, 30, 0.15, 6
DESIGNS: dict[str, Callable[[np.ndarray], list[Split]]] = {
    "5 folds": lambda y: folds(y, 5),
    "5 folds, features of no use": lambda y: folds(y, 5),
    "5 folds, 10 repeats": lambda y: [split for seed in range(10) for split in folds(y, 5, seed)],
    "10 random splits": lambda y: list(ShuffleSplit(10, test_size=0.2, random_state=0).split(y)),
    "leave-one-out": leave_one_out,
    "test set": lambda y: [hold_out(y, 0.5)],
    "test set, 5 seeds": lambda y: [hold_out(y, 0.5)] * 5,
    "5 splits in time": lambda y: list(TimeSeriesSplit(PERIODS - 1).split(y)),
}


def p_values(design: str, seed: int, gain: float = 0.0) -> tuple[float, float, float, float]:
    """hetnet's for micro and macro F1; for micro F1, a test of entities and a plain t-test."""
    random = np.random.default_rng(seed)
    y = random.integers(2, size=ENTITIES)
    splits, decisions = DESIGNS[design](y), []
    base = 0 if "no use" in design else SIGNAL
    for signal in (base, base + gain):
        strength = signal + (_drift(random) if "time" in design else 0)
        X = random.normal(size=(ENTITIES, FEATURES)) + ((2 * y - 1) * strength)[:, None]
        decided = []
        for train, test in splits:
            weights = X[train][y[train] == 1].mean(axis=0) - X[train][y[train] == 0].mean(axis=0)
            if "test set" in design:
                # The training set is part of such a benchmark, so neither model is luckier in it.
                weights = np.ones(FEATURES)
            if "seeds" in design:
                weights *= random.random(FEATURES) < random.uniform(0.2, 1)
            decided.append((X[test] @ weights > 0).astype(int))
        decisions.append(decided)
    tested = np.concatenate([test for _, test in splits])
    truth = Labels.of(y)[tested]
    first, second = (np.eye(2)[np.concatenate(decided)] for decided in decisions)
    ours = split_test(truth, first, second, splits)[0]
    by_split = [
        np.mean(other == y[test]) - np.mean(one == y[test])
        for one, other, (_, test) in zip(*decisions, splits, strict=True)
    ]
    plain = stats.ttest_1samp(by_split, 0).pvalue if np.ptp(by_split) else np.nan
    return *ours.values(), paired_test(truth, first, second, 0, tested)["micro"], plain


def _drift(random: np.random.Generator) -> np.ndarray:
    """Features are better in some periods than in others, and keep half of that in the next."""
    drift = [random.normal(0, 0.06)]
    for _ in range(PERIODS - 1):
        drift.append(0.5 * drift[-1] + random.normal(0, 0.06 * 0.75**0.5))
    return np.repeat(drift, ENTITIES // PERIODS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--design", choices=DESIGNS, action="append")
    options = parser.parse_args()
    trials = options.trials
    print("| Splits | Micro F1 | Macro F1 | Entities alone | Plain t-test | Gain found |")
    for design in options.design or DESIGNS:
        null = np.array([p_values(design, seed) for seed in range(trials)])
        found = np.array([p_values(design, seed, 0.08)[0] for seed in range(trials // 4)])
        shares = [*(null < 0.05).mean(axis=0), (found < 0.05).mean()]
        print(f"| {design} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
