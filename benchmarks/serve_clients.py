"""Twenty clients at once review, ask for suggestions and query, while the model trains again.

python benchmarks/serve_clients.py DATA

The server is then killed, and its log must hold every decision that it confirmed.
"""

import argparse
import csv
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from hetnet.review import DecisionLog
from hetnet.review.log import log_beside

HETNET = [sys.executable, "-m", "hetnet"]
QUERY = "SELECT (COUNT(*) AS ?decisions) { [] a hn:Decision }"
UNLABELLED = 1000


def train(corpus: Path, folder: Path, model: str) -> Path:
    lines = (corpus / "documents.tsv").read_text("utf-8").splitlines()
    random.Random(0).shuffle(lines)
    with (folder / "documents.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["document_id", "text", "subject_uris"])
        for number, (text, uris) in enumerate(line.split("\t") for line in lines):
            writer.writerow([f"d{number}", text, uris if number >= UNLABELLED else ""])
    files = [folder / "documents.csv", corpus / "yso-archaeology.ttl"]
    task = ["--label", "subject", "--language", "fi", "--model", model]
    subprocess.run([*HETNET, "train", *files, *task, "-o", folder / "m.hetnet"], check=True)
    return folder / "m.hetnet"


class Clients:
    def __init__(self, url: str) -> None:
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False)
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.confirmed: list[tuple[str, str]] = []

    def call(self, method: str, path: str, **options: Any) -> Any:
        start = time.perf_counter()
        try:
            return self.http.request(method, path, **options).raise_for_status().json()
        except httpx.HTTPError as error:
            self.errors.append(f"{path}: {error!r}")
            return None
        finally:
            self.seconds[path].append(time.perf_counter() - start)

    def review(self, number: int, decisions: int) -> None:
        who = {"reviewer": f"client {number}"}
        for done in range(decisions):
            item = (self.call("POST", "/api/queue/next", json=who) or {}).get("item")
            if item is None:
                return
            self.call("GET", "/api/explain", params={"entity": item["iri"]})
            self.call("POST", "/v1/projects/m/suggest", data={"text": item["name"]})
            decision = {"entity": item["iri"], "labels": [label["id"] for label in item["labels"]]}
            if self.call("POST", "/api/decide", json=who | decision):
                self.confirmed.append((item["iri"], who["reviewer"]))
            if done == number % decisions:
                self.call("POST", "/sparql", data={"query": QUERY})
            if (number, done) == (0, 2):
                self.call("POST", "/api/train")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--decisions", type=int, default=20, help="for each client")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = train(options.data / "annif-archaeology", Path(folder), options.model)
        command = [*HETNET, "serve", model, "--port", "0", "--no-token", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                clients, start = Clients(server.stdout.readline().split()[-1]), time.perf_counter()
                with ThreadPoolExecutor(options.clients) as threads:
                    shares = [options.decisions] * options.clients
                    list(threads.map(clients.review, range(options.clients), shares))
                seconds = time.perf_counter() - start
                training = clients.http.get("/api/progress").json()["training"]
            finally:
                server.kill()
        with DecisionLog(log_beside(model)) as log:
            logged = {(entry.iri, entry.reviewer) for entry in log.entries()}

    confirmed = clients.confirmed
    lost, twice = len(set(confirmed) - logged), len(confirmed) - len(dict(confirmed))
    print("| Route | Requests | Median ms | Slowest ms |\n|---|---|---|---|")
    for path, times in clients.seconds.items():
        print(f"| `{path}` | {len(times)} | {1000 * median(times):.0f} | {1000 * max(times):.0f} |")
    print(f"{seconds:.0f} s, {len(clients.errors)} errors, {len(confirmed)} decisions confirmed")
    print(f"{lost} lost, {twice} entities given to two reviewers; training: {training}")
    short = len(confirmed) < min(UNLABELLED, options.clients * options.decisions)
    if clients.errors or lost or twice or short or training["error"]:
        sys.exit("\n".join(["Failed.", *clients.errors[:10]]))


if __name__ == "__main__":
    main()
