"""Small projects from synthetic records, made and read through the server's routes."""

import csv
import shutil
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from sample_models import COLOURS, WORDS

from hetnet.projects.home import Home
from hetnet.server.app import create_app


@contextmanager
def served(home):
    with TestClient(create_app(Home(home)), base_url="http://127.0.0.1") as http:
        yield http


class Routes:
    """Those of one project."""

    def __init__(self, http, id):
        self.http, self.id = http, id

    def send(self, method, path, **arguments):
        response = self.http.request(method, f"/p/{self.id}/api/{path}", **arguments)
        assert response.is_success, response.text
        return response

    def get(self, path, **parameters):
        return self.send("GET", path, params=parameters).json()

    def post(self, path, reviewer, **body):
        self.send("POST", path, json={"reviewer": f"synthetic {reviewer}", **body})

    def wait(self):
        end = time.monotonic() + 300
        while (state := self.get("training"))["running"]:
            assert time.monotonic() < end
            time.sleep(0.05)
        assert not state["error"], state["error"]

    def choose(self, **job):
        self.send("PUT", "job", json=job)
        self.wait()


def project_results(project):
    """What people gave it, and under `guesses` what its model adds."""
    project.wait()
    state = project.get("project")
    table = project.send("GET", "download", params={"format": "csv"}).content.decode("utf-8-sig")
    rows = list(csv.DictReader(table.splitlines()))
    results = {key: state[key] for key in ("name", "files", "options", "job", "vocabulary")}
    results["duplicates"] = project.get("reading")["duplicates"]
    results["rows"] = [row for row in rows if row.get("origin") != "model"]
    results["guesses"] = [
        {"entity": row["entity"], "label": row["label"], "score": round(float(row["score"]), 5)}
        for row in rows
        if row.get("origin") == "model"
    ]
    if state["job"]["kind"] == "screening":
        status = project.get("screening/status")
        results["settings"] = {key: status[key] for key in ("mode", "topic", "words_for")}
        results["settings"]["recall"] = status["stopping"]["recall"]
    else:
        results["settings"] = {"target": project.get("plan")["target"]}
    return results


def write_projects(folder):
    """Each one's folder and its export. Gives their results by name."""
    results = {}
    with TemporaryDirectory() as home:
        with served(home) as http:
            ids = {}
            for name, work in (("labelling", _label), ("screening", _screen)):
                ids[name] = http.post("/api/projects", json={"name": f"Ítems: {name}"}).json()["id"]
                work(project := _with_records(Routes(http, ids[name])))
                results[f"{name}-project"] = project_results(project)
                export = project.send("GET", "project/export").content
                (folder / f"{name}-project.zip").write_bytes(export)
        for name, id in ids.items():
            kept, hidden = Path(home, "projects", id), shutil.ignore_patterns(".*")
            shutil.copytree(kept, folder / f"{name}-project", ignore=hidden)
    return results


def _ris(numbers, pages):
    records = []
    for n in numbers:
        words = WORDS[COLOURS[n % 3]]
        tags = {
            "TY": "JOUR",
            "ID": f"p{pages}-{n}",
            "TI": f"Synthetic notes on {words[n % 5]} and {words[(n + 2) % 5]}, number {n}",
            "AU": f"Synthetic, {'ABCDEF'[n % 6]}.",
            "PY": 2000 + n,
            "JO": "Synthetic Journal",
            "VL": n + 1,
            "SP": f"{pages}-{pages + 9}",
            "KW": COLOURS[n % 3] * (n < 12),
        }
        records += [f"{tag}  - {value}\n" for tag, value in tags.items() if value] + ["ER  - \n"]
    return "".join(records)


def _with_records(project):
    """18 records, and two more on other pages, of which one is judged to be a duplicate."""
    project.send("PATCH", "project", json={"automatic": False, "options": {"language": "en"}})
    project.send("POST", "files?name=first.ris", content=_ris(range(18), 10))
    project.send("POST", "files?name=second.ris", content=_ris([16, 17], 500))
    project.wait()
    pairs = project.get("duplicates", status="doubtful")["pairs"]
    for pair, verdict in zip(pairs, ("same", "different"), strict=True):
        keys = [pair["first"]["key"], pair["second"]["key"]]
        project.send("POST", "duplicates/verdict", json={"keys": keys, "verdict": verdict})
    return project


def _label(project):
    """An earlier job, a decision that the model has learned, and some that it has not."""
    project.send("POST", "job/vocabulary?name=classes.csv", content="class\nruby\nleaf\nsky\n")
    project.choose(kind="classes", vocabulary=True)
    project.post("decide", "A", entity="p10-0", labels=["ruby"])
    project.choose(kind="field", field="keyword")
    project.post("decide", "A", entity="p10-12", labels=["blue"], note="a nóte")
    project.send("POST", "train")
    project.wait()
    project.post("decide", "B", entity="p10-13", labels=["grey"], new_classes=True)
    project.post("skip", "B", entity="p10-14")
    project.send("POST", "target", json={"target": 0.9})


def _screen(project):
    project.choose(kind="screening", topic="ruby and cherry")
    project.post("screening/known", "A", paper="p10-0")
    for reviewer, number, decision, more in [
        ("A", 3, "include", {"note": "a nóte", "offered": True}),
        ("B", 3, "exclude", {"reason": "no trial"}),
        ("A", 4, "maybe", {}),
        ("A", 6, "include", {}),
        ("B", 6, "exclude", {}),
    ]:
        entity = f"p10-{number}"
        project.post("screening/decide", reviewer, entity=entity, decision=decision, **more)
    project.post("screening/settings", "A", mode="open", recall=0.9, words_for="ruby")
    project.post("screening/decide", "C", entity="p10-3", decision="include", settles=True)
