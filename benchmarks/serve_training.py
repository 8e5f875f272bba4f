"""The time of a project's views: at rest, while it trains, and while the new model is swapped in.

python benchmarks/serve_training.py SMALL.csv LARGE.csv --field subject

Each figure is the median and the slowest of the answers to one client, in milliseconds.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

import httpx

PHASES = "at rest", "training", "swapping"
ROUNDS_AT_REST = 10


class Session:
    def __init__(self, url: str) -> None:
        self.http = httpx.Client(base_url=f"{url}api/", timeout=600, trust_env=False)
        self.times: dict[tuple[str, str], list[float]] = defaultdict(list)

    def ask(self, phase: str, path: str, body: Any = None, **params: Any) -> Any:
        start = time.perf_counter()
        answer = self.http.request("POST" if body else "GET", path, json=body, params=params)
        self.times[path, phase].append(1000 * (time.perf_counter() - start))
        return answer.raise_for_status().json()

    def round(self, phase: str) -> None:
        """What a reviewer's page asks for, and the other views."""
        item = self.ask(phase, "queue/next", {"reviewer": "Ana"})["item"]
        self.ask(phase, "explain", entity=item["entity"])
        labels = [item["suggestions"][0]["id"]]
        self.ask(phase, "decide", {"entity": item["entity"], "labels": labels, "reviewer": "Ana"})
        for path in ("progress", "classes", "projects", "project", "reading", "duplicates"):
            self.ask(phase, path)
        time.sleep(0.5)

    def phase(self) -> str:
        training = self.http.get("training").json()
        if training["error"]:
            raise RuntimeError(training["error"])
        is_swapping = training["stage"] == "Preparing the views"
        return PHASES[training["running"] + is_swapping]


def measure(file: Path, field: str) -> Session:
    command = [sys.executable, "-m", "hetnet", "serve", file, "--port=0", "--no-token"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [*command, "--no-browser"],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"HETNET_HOME": home},
        ) as server,
    ):
        try:
            session = Session(server.stdout.readline().split()[-1])
            session.http.patch("project", json={"automatic": False})
            session.http.put("job", json={"kind": "field", "field": field}).raise_for_status()
            while session.phase() != "at rest":
                time.sleep(0.5)
            for _ in range(ROUNDS_AT_REST):
                session.round("at rest")
            session.http.post("train")
            while (phase := session.phase()) != "at rest":
                session.round(phase)
            # The first answers from the new model.
            session.round("swapping")
            return session
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--field", required=True)
    options = parser.parse_args()
    for file in options.files:
        times = measure(file, options.field).times
        print(f"\n| {file.name} | {' | '.join(PHASES)} |\n|---|---|---|---|")
        for path in dict.fromkeys(path for path, _ in times):
            own = (times[path, phase] for phase in PHASES)
            cells = (f"{median(found):.0f}, {max(found):.0f}" if found else "" for found in own)
            print(f"| {path} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
