"""How long each view of the page waits for the server, with 1,000 and with 100,000 records.

python benchmarks/serve_views.py [--job labelling|names|screening] [--records N] [--keep FOLDER]
    [--classes N] [--citations N]

A view's time is that of its requests, one after another. It must stay within 3 times its time
with 1,000 records, or within 200 ms. Beforehand, colleagues make a decision for every 25 records.

Beside the time on the clock stands the CPU time that the server's process, with all its threads,
took meanwhile. On a busy machine only that means anything.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

import httpx
import numpy as np
import psutil
from synthetic import word

WORDS, FEW = 30_000, 1000
ROUNDS = 5
WHO = {"reviewer": "Ann"}
# By view and phase: milliseconds on the clock, and of CPU.
Times = dict[str, dict[str, list[tuple[float, float]]]]


def write_records(path: Path, size: int, classes: int, citations: int) -> None:
    """Papers with 90 words of abstract, 3 authors, a journal and a year. Some have a subject."""
    rng = np.random.default_rng(0)
    subjects = rng.integers(classes, size=size)

    def pick(each: int, pool: int, loyalty: float) -> list[list[int]]:
        """Low numbers far more often, and some of the paper's own class."""
        rank = (rng.random((size, each)) ** 4 * (pool // classes)).astype(int)
        is_own = rng.random((size, each)) < loyalty
        group = np.where(is_own, subjects[:, None], rng.integers(classes, size=(size, each)))
        return (rank * classes + group).tolist()

    words = [word(number) for number in range(max(WORDS, size))]
    texts, people = pick(100, WORDS, 0.15), pick(3, size, 0.5)
    journals, years = pick(1, 200, 0.4), rng.integers(1990, 2026, size)
    labelled, cited = max(200, size // 20), rng.integers(size, size=(size, citations))
    for subject in range(classes * bool(citations)):
        # Two citations in five stay within the class.
        is_own = (subjects == subject)[:, None] & (rng.random(cited.shape) < 0.4)
        cited[is_own] = rng.choice(np.flatnonzero(subjects == subject), is_own.sum())
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        columns = ["id", "title", "abstract", "authors", "journal", "year", "subject", "cites"]
        writer.writerow(columns := columns[: 7 + bool(citations)])
        for row, text in enumerate(texts):
            title, abstract = (" ".join(words[n] for n in part) for part in (text[:10], text[10:]))
            authors = "; ".join(f"{words[n].title()}, A." for n in people[row])
            journal = f"Journal of {words[journals[row][0]].title()}"
            subject = f"Subject {words[subjects[row]]}" if row < labelled else ""
            cells = [f"p{row}", title, abstract, authors, journal, years[row], subject]
            writer.writerow([*cells, "; ".join(f"p{n}" for n in cited[row])][: len(columns)])


class Session:
    """What the page asks for. No two rounds ask for the same record or the same words."""

    def __init__(self, http: httpx.Client, pid: int, is_screening: bool, classes: int) -> None:
        self.server, self.classes = psutil.Process(pid), classes
        self.http, self.is_screening, self.turns = http, is_screening, count()
        self.times: Times = defaultdict(lambda: defaultdict(list))
        self.item: dict[str, Any] = {}

    def get(self, path: str, **parameters: Any) -> Any:
        return self.http.get(f"api/{path}", params=parameters).raise_for_status().json()

    def post(self, path: str, **body: Any) -> Any:
        return self.http.post(f"api/{path}", json=body).raise_for_status().json()

    def views(self) -> dict[str, Callable[[], object]]:
        get, post, turn = self.get, self.post, next(self.turns)
        common, label = word(turn % self.classes), f"Subject {word(turn % self.classes)}"
        narrow = {"label": "(none)" if self.is_screening else label, "year_from": 2000}
        record = {"text": " ".join(word(7 * turn + n) for n in range(100))}
        links = {"authors": f"{common.title()}, A.", "journal": f"Journal of {common.title()}"}
        entity = f"p{FEW - 1 - turn % 500}"
        shared = {
            "Records": lambda: (get("facets", **WHO), get("records", **WHO)),
            "Records, a search": lambda: get("records", text=f"{common} {word(turn + 1)}", **WHO),
            "Records, filtered and sorted": lambda: get("records", order="newest", **narrow, **WHO),
            "Records, by year": lambda: (get("records", limit=1, **WHO), get("counts", **WHO)),
            "Download, the choices": lambda: get("downloads"),
            "Files, job, training": lambda: (get("project"), get("reading")),
            "Duplicates": lambda: get("duplicates", status="merged"),
        }
        if self.is_screening:
            return shared | {
                "One record": lambda: get("record", entity=entity, **WHO),
                "Screen": lambda: (self.take(), get("screening/status", **WHO)),
                "Progress": lambda: (get("screening/status", **WHO), self.diagram()),
                "Conflicts": lambda: (
                    get("screening/conflicts", limit=10),
                    post("screening/hold", queue="conflicts", count=4, **WHO),
                ),
            }
        return shared | {
            "One record": lambda: (get("record", entity=entity), get("explain", entity=entity)),
            "Check": lambda: (get("explain", entity=self.take()["iri"]), get("plan")),
            "Check, finding a class": lambda: get("vocabulary", text=common),
            "Quality": lambda: (get("plan"), self.http.get("report").raise_for_status()),
            "Try a text": lambda: post("explain", record=record),
            "Try a text, with links": lambda: post("explain", record=record | {"links": links}),
        }

    def take(self) -> dict[str, Any]:
        path = "screening/hold" if self.is_screening else "queue/hold"
        self.item = self.post(path, count=4, **WHO)[0]
        return self.item

    def diagram(self) -> None:
        self.http.get("api/screening/prisma.svg", params=WHO).raise_for_status()

    def fill_log(self, size: int) -> None:
        """In a screening two read the same records, and differ on some."""
        if self.is_screening:
            self.post("screening/settings", mode="open", **WHO)
        else:
            self.post("target", target=0.99)
        # A project that was kept has them already.
        made = self.get("records", origin="person", limit=1)["total"] * (1 + self.is_screening)
        for n in range(made, size // 25):
            if self.is_screening:
                who = {"reviewer": ("Ann", "Bo")[n % 2], "entity": f"p{size - 1 - n // 2}"}
                decision = "include" if n % 24 < 2 or n % 50 == 0 else "exclude"
                self.post("screening/decide", decision=decision, offered=True, **who)
            else:
                labels = [f"Subject {word(n % self.classes)}"]
                self.post("decide", reviewer="Bo", entity=f"p{size - 1 - n}", labels=labels)

    def decide(self, phase: str) -> None:
        item = self.take()
        if self.is_screening:
            path, choice = "screening/decide", {"decision": "exclude"}
            if next(self.turns) % 3 == 0:
                choice = {"decision": "include"}
        else:
            path, choice = "decide", {"labels": [item["suggestions"][0]["id"]]}
        choice |= {"entity": item["iri"], "version": item["version"], **WHO}
        self.time(phase, "A decision", lambda: self.post(path, **choice))
        if next(self.turns) % 5 == 0:
            self.time(phase, "Undo", lambda: self.post(path.replace("decide", "undo"), **WHO))

    def time(self, phase: str, name: str, view: Callable[[], object]) -> None:
        def now() -> np.ndarray:
            return 1000 * np.array([time.perf_counter(), sum(self.server.cpu_times()[:2])])

        start = now()
        view()
        self.times[name][phase].append(tuple(now() - start))

    def round(self, phase: str, *, deciding: bool = False) -> None:
        for name, view in self.views().items():
            if deciding:
                self.decide(phase)
            self.time(phase, name, view)

    def is_training(self) -> bool:
        training = self.get("training")
        if training["error"]:
            sys.exit(training["error"])
        return training["running"]

    def measure(self) -> Times:
        self.round("new model")
        for _ in range(ROUNDS):
            self.round("at rest")
        for _ in range(ROUNDS):
            self.round("after a decision", deciding=True)
        # A screening has no such training: its ranking is fitted again after each decision.
        if not self.is_screening:
            self.post("train")
            while self.is_training():
                self.round("training")
                self.decide("training")
                time.sleep(2)
            self.round("new model")
        return self.times


@contextmanager
def project(folder: Path, size: int, job: str, *shape: int) -> Iterator[Session]:
    if not (records := folder / f"records-{size}-{shape[0]}-{shape[1]}.csv").exists():
        write_records(records, size, *shape)
    words = ["serve", records, "--port", "0", "--no-token", "--no-browser"]
    with subprocess.Popen(
        [sys.executable, "-m", "hetnet", *words],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"HETNET_HOME": str(folder / job)},
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            http = httpx.Client(base_url=url, timeout=600, trust_env=False)
            session = Session(http, server.pid, job == "screening", shape[0])
            if not session.get("project")["job"]:
                names = [{"name": f"Subject {word(n)}"} for n in range(shape[0])]
                kind = {
                    "labelling": {"kind": "field", "field": "subject"},
                    "names": {"kind": "classes", "classes": names, "hide": ["subject"]},
                    "screening": {"kind": "screening"},
                }[job]
                http.patch("api/project", json={"automatic": False}).raise_for_status()
                http.put("api/job", json=kind).raise_for_status()
            while session.is_training():
                time.sleep(0.5)
            session.get("facets")
            seconds, memory = sum(session.server.cpu_times()[:2]), session.server.memory_info().rss
            print(
                f"{size:,} records: ready after {seconds:.0f} s of CPU, in {memory / 1e6:,.0f} MB."
            )
            yield session
        finally:
            server.terminate()


def report(few: Times, many: Times, clock: int) -> list[str]:
    """Print the table for one of the two clocks, and give the views that are too slow by it."""
    phases, slow, every = list(many["Records"]), [], []
    print(f"| View | {' | '.join(phases)} | slowest |\n{'|---' * (len(phases) + 2)}|")
    for name, times in many.items():
        medians = {
            phase: [median(pair[clock] for pair in found[name][phase]) for found in (few, many)]
            for phase in times
            if few[name][phase]
        }
        cells = ("{:.0f} / {:.0f}".format(*medians[p]) if p in medians else "" for p in phases)
        every += (own := [pair[clock] for pairs in times.values() for pair in pairs])
        print(f"| {name} | {' | '.join(cells)} | {max(own):,.0f} |")
        slow += [f"{name} ({p})" for p, (a, b) in medians.items() if b > max(3 * a, 200)]
    print(f"{sum(ms > 200 for ms in every)} of {len(every)} single times were over 200 ms.")
    return slow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", choices=["labelling", "names", "screening"], default="labelling")
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--classes", type=int, default=20)
    parser.add_argument("--citations", type=int, default=0, help="of each paper")
    parser.add_argument("--keep", type=Path, help="a folder for the projects, to use them again")
    options, measured = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        for size in (options.records, FEW):
            shape = options.classes, options.citations
            with project(options.keep or Path(scratch), size, options.job, *shape) as session:
                session.fill_log(size)
                measured.insert(0, session.measure())
    for clock, title in enumerate(("On the clock", "The server's CPU")):
        print(f"\n{title}: median ms with {FEW:,} / {options.records:,} records")
        print(f"Too slow: {', '.join(report(*measured, clock)) or 'none'}.")


if __name__ == "__main__":
    main()
