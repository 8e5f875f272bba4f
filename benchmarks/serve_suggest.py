"""The latency of `suggest` over HTTP: hetnet against Annif's TF-IDF backend, on one corpus.

python benchmarks/serve_suggest.py DATA --annif PATH/TO/annif [--model NAME]...
"""

import argparse
import http.client
import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode

import psutil

HETNET = [sys.executable, "-m", "hetnet"]
PROJECT = """[subjects]
name=subjects
language=fi
backend=tfidf
analyzer=snowball(finnish)
vocab=yso
limit=100
"""
WARM_UP = 20


class Server:
    """A server on loopback, and the times of its answers."""

    def __init__(self, command: list[str], folder: Path, stack: ExitStack) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.process = psutil.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        stack.callback(self.process.wait)
        stack.callback(self.process.terminate)
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        while not any(c.status == "LISTEN" for c in self.process.net_connections()):
            if self.process.poll() is not None:
                sys.exit(f"{command} did not start")
            time.sleep(0.2)

    def suggest(self, text: str) -> tuple[float, list[str]]:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        body, start = urlencode({"text": text}).encode(), time.perf_counter()
        self.connection.request("POST", "/v1/projects/subjects/suggest", body, headers)
        answer = self.connection.getresponse().read()
        return time.perf_counter() - start, [hit["uri"] for hit in json.loads(answer)["results"]]

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--annif", required=True, help="Annif's command")
    parser.add_argument("--model", action="append", help="hetnet's model; by default auto")
    parser.add_argument("--requests", type=int, default=500)
    options = parser.parse_args()
    corpus = options.data.resolve() / "annif-archaeology"
    vocabulary = str(corpus / "yso-archaeology.ttl")
    lines = (corpus / "documents.tsv").read_text("utf-8").splitlines()
    random.Random(0).shuffle(lines)
    asked = [line.split("\t") for line in lines[: options.requests]]

    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)

        def run(*command: str) -> None:
            subprocess.run(command, cwd=folder, check=True, capture_output=True)

        (folder / "train.tsv").write_text("\n".join(lines[options.requests :]) + "\n", "utf-8")
        (folder / "projects.cfg").write_text(PROJECT)
        run(options.annif, "load-vocab", "yso", vocabulary)
        run(options.annif, "train", "subjects", "train.tsv")
        servers = {"Annif tfidf": Server([options.annif, "run"], folder, stack)}
        for model in options.model or ["auto"]:
            task = ["--label", "subject", "--language", "fi", "--model", model]
            run(*HETNET, "train", "train.tsv", vocabulary, *task, "-o", f"{model}.hetnet")
            command = [*HETNET, "serve", f"{model}.hetnet", "--project", "subjects"]
            command += ["--no-token", "--no-browser"]
            servers[f"hetnet {model}"] = Server(command, folder, stack)

        for server in servers.values():
            for line in lines[-WARM_UP:]:
                server.suggest(line.partition("\t")[0])
        before = {name: server.cpu_seconds() for name, server in servers.items()}
        # Each text goes to every server in turn, so that all meet the same load.
        rounds = [[server.suggest(text) for server in servers.values()] for text, _ in asked]
        peer = median(answers[0][0] for answers in rounds)
        print("| Server | Median ms | 95% ms | CPU ms | Median / Annif's | First hit right |")
        print("|---|---|---|---|---|---|")
        for (name, server), answers in zip(servers.items(), zip(*rounds, strict=True), strict=True):
            times = [seconds for seconds, _ in answers]
            cpu = (server.cpu_seconds() - before[name]) / len(asked)
            pairs = zip(answers, asked, strict=True)
            right = sum(bool(hits) and f"<{hits[0]}>" in truth for (_, hits), (_, truth) in pairs)
            print(
                f"| {name} | {1000 * median(times):.1f} | {1000 * quantiles(times, n=20)[-1]:.1f} "
                f"| {1000 * cpu:.1f} | {median(times) / peer:.2f} | {right / len(asked):.0%} |"
            )


if __name__ == "__main__":
    main()
