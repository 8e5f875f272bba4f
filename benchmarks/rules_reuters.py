"""Rule programs on Reuters-90: their quality, and their time beside hand-written SQL.

python benchmarks/rules_reuters.py DATA quality [NAME...]
python benchmarks/rules_reuters.py DATA speed [NAME...]
"""

import argparse
import statistics
import time
from functools import partial

import duckdb
import numpy as np

from hetnet.decide import SCutFBR
from hetnet.rules import Program, RuleClassifier
from hetnet.rules.relations import Loader
from hetnet.rules.task_view import TaskView
from hetnet_adapters.datasets import load_benchmark

# Each program, with the published micro and macro F1.
PROGRAMS = {
    "bayes": ("_import(naive_bayes); _import(selection);", 78.43, 33.40),
    "knn-ltc": ("_import(knn); _import(ltc); _import(selection);", 85.14, 55.76),
    "knn-tfc": ("_import(knn); _import(tfc); _import(selection);", 83.34, 53.44),
    "knn-ltc-chi2": (
        "_import(knn); _import(selection); term_score(T) :- chi_square(T);",
        85.14,
        55.76,
    ),
}

# The SQL reads integer ids: term(t, d), test_term(t, d) and part_of(d, c).
COUNTS = """
CREATE TABLE train AS SELECT t, d, count(*)::DOUBLE n FROM term GROUP BY ALL;
CREATE TABLE test AS SELECT t, d, count(*)::DOUBLE n FROM test_term GROUP BY ALL;
CREATE TABLE vocabulary AS
    SELECT t, count(*) df FROM train GROUP BY t ORDER BY df DESC, t LIMIT 3000;
"""
CLASSES = """
CREATE TABLE counts AS SELECT t, c, sum(n) n
    FROM train SEMI JOIN vocabulary USING (t) JOIN part_of USING (d) GROUP BY ALL;
CREATE TABLE classes AS SELECT c, ln(size) log_prior, ln(total + 3000) log_total
    FROM (SELECT c, count(*) size FROM part_of GROUP BY c)
    JOIN (SELECT c, sum(n) total FROM counts GROUP BY c) USING (c);
"""
SOFTMAX = """
SELECT c, d, e / sum(e) OVER (PARTITION BY d)
FROM (SELECT c, d, exp(l - max(l) OVER (PARTITION BY d)) e FROM joint)
"""
BAYES_DENSE = """
CREATE TABLE p AS SELECT t, c, ln(coalesce(n, 0) + 1) - log_total l
    FROM vocabulary CROSS JOIN classes LEFT JOIN counts USING (t, c);
CREATE TABLE joint AS SELECT c, d, l + log_prior l
    FROM (SELECT c, d, sum(n * l) l FROM test JOIN p USING (t) GROUP BY ALL) JOIN classes USING (c);
"""
BAYES_SPARSE = """
CREATE TABLE p AS SELECT t, c, ln(n + 1) l FROM counts;
CREATE TABLE joint AS SELECT c, d, coalesce(l, 0) + log_prior - length * log_total l
    FROM (SELECT d, sum(n) length FROM test SEMI JOIN vocabulary USING (t) GROUP BY d)
    CROSS JOIN classes
    LEFT JOIN (SELECT c, d, sum(n * l) l FROM test JOIN p USING (t) GROUP BY ALL) USING (c, d);
"""
VECTORS = """
CREATE TABLE idf AS SELECT t, ln((SELECT count(DISTINCT d) FROM part_of) / df) idf FROM vocabulary;
CREATE TABLE a AS SELECT t, d, w / sqrt(sum(w * w) OVER (PARTITION BY d)) w
    FROM (SELECT t, d, {tf} * idf w FROM test JOIN idf USING (t));
CREATE TABLE b AS SELECT t, d e, w / sqrt(sum(w * w) OVER (PARTITION BY d)) w
    FROM (SELECT t, d, {tf} * idf w FROM train JOIN idf USING (t));
CREATE VIEW similarity AS SELECT d, e, sum(a.w * b.w) s FROM a JOIN b USING (t) GROUP BY ALL;
"""
NEAREST_BY_WINDOW = """
CREATE TABLE nearest AS SELECT * FROM similarity
    QUALIFY row_number() OVER (PARTITION BY d ORDER BY s DESC, e) <= 45;
"""
# A heap for each entity. It breaks ties as they come, which the rules may not.
NEAREST_BY_HEAP = """
CREATE TABLE nearest AS SELECT d, unnest(es) e, unnest(ss) s
    FROM (SELECT d, max_by(e, s, 45) es, max(s, 45) ss FROM similarity GROUP BY d);
"""
VOTES = """
SELECT c, n.d, sum(share)
FROM (SELECT d, e, s / sum(s) OVER (PARTITION BY d) AS share FROM nearest) n
JOIN part_of p ON p.d = n.e GROUP BY ALL
"""


def hand_written(name: str) -> dict[str, str]:
    if name == "bayes":
        ways = {"dense": BAYES_DENSE, "sparse": BAYES_SPARSE}
        return {way: COUNTS + CLASSES + sql + SOFTMAX for way, sql in ways.items()}
    vectors = VECTORS.format(tf="(1 + ln(n))" if name == "knn-ltc" else "n")
    ways = {"window": NEAREST_BY_WINDOW, "heap": NEAREST_BY_HEAP}
    return {way: COUNTS + vectors + sql + VOTES for way, sql in ways.items()}


def quality(task, name: str) -> None:
    text, micro, macro = PROGRAMS[name]
    model = RuleClassifier(text, decide=SCutFBR(1)).fit(task.X, task.y)
    found = model.outcome(task.test, task.test_labels).quality()
    measured = f"{100 * found.micro_f1:.2f}/{100 * found.macro_f1:.2f}"
    print(f"{name}: micro/macro F1 {measured}, published {micro:.2f}/{macro:.2f}", flush=True)


def speed(task, name: str, repeats: int) -> None:
    """Both sides go from the same arrays to a matrix of scores, in a new database each time."""
    view, text = TaskView(task.X, task.labels, task.test), PROGRAMS[name][0]
    every = view.relations()
    tuples = {key: every[key].load() for key in Program(text).needs("score")}
    relations = {key: Loader(every[key].schema, lambda t=t: t) for key, t in tuples.items()}

    def by_rules() -> np.ndarray:
        with Program(text).running(["score"], relations) as run:
            return run.matrix("score", view.classes, view.test_names)

    def by_hand(sql: str) -> np.ndarray:
        with duckdb.connect(config={"preserve_insertion_order": False}) as connection:
            connection.execute("SET enable_progress_bar = false")
            for key, names in (("term", "td"), ("test_term", "td"), ("part_of", "dc")):
                codes = (column.codes for column in tuples[key].columns)
                connection.register(key, dict(zip(names, codes, strict=True)))
            classes, entities, weights = connection.execute(sql).fetchnumpy().values()
        scores = np.zeros((len(view.classes), len(task.graph)))
        scores[classes, entities] = weights
        return scores[:, task.test.index]

    ways = {"rules": by_rules} | {k: partial(by_hand, sql) for k, sql in hand_written(name).items()}
    times, scores = {way: [] for way in ways}, {}
    for _ in range(repeats):
        for way, compute in ways.items():
            wall, cpu = time.perf_counter(), time.process_time()
            scores[way] = compute()
            times[way].append((time.perf_counter() - wall, time.process_time() - cpu))
    medians = {way: [statistics.median(t) for t in zip(*times[way], strict=True)] for way in ways}
    for way, (wall, cpu) in medians.items():
        same = (abs(scores[way] - scores["rules"]).max(axis=0) < 1e-6).mean()
        print(f"{name} {way}: {wall:.2f} s, {cpu:.2f} s CPU; {same:.1%} of entities as the rules")
    wall, cpu = medians.pop("rules")
    best = np.min(list(medians.values()), axis=0)
    print(f"{name} rules / best SQL: {wall / best[0]:.2f}, in CPU {cpu / best[1]:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that holds reuters21578")
    parser.add_argument("measure", choices=["quality", "speed"])
    parser.add_argument("names", nargs="*", default=list(PROGRAMS), metavar="NAME")
    arguments = parser.parse_args()
    task = load_benchmark("reuters-90", arguments.data)
    for name in arguments.names:
        if arguments.measure == "quality":
            quality(task, name)
        else:
            speed(task, name, repeats=11 if name == "bayes" else 3)


if __name__ == "__main__":
    main()
