"""From files to a model, with real servers that are killed."""

import csv
import io
import json
import shlex
import zipfile
from contextlib import closing

import psutil
import pytest

import hetnet
from hetnet.core.notices import notices_collected
from hetnet.projects.contents import FieldJob
from hetnet.projects.earlier_logs import go_on_from_logs
from hetnet.projects.home import Home
from hetnet.projects.project import Project
from hetnet.review import DecisionLog, Entry
from hetnet.server.keeping.project import ProjectKeeper
from hetnet.server.settings import Settings

TITLE = "Sea ice thickness in the Weddell Sea from upward looking sonar"


def ris(*records):
    return "".join(
        f"TY  - JOUR\nID  - {id}\nTI  - {title}\nAU  - {author}\nPY  - 2020\nJO  - Ice\nVL  - 3\n"
        f"SP  - {page}\nER  - \n\n"
        for id, title, author, page in records
    ).encode()


FIRST = ris(
    ("a", TITLE, "Berg, Ida", "11"),
    ("b", "Lichens on old walls", "Moss, Al", "30"),
    ("c", "Glaciers and sea ice in retreat", "Frost, Jo", "40"),
    ("d", "Mosses and lichens of the tundra", "Fern, Bo", "50"),
)
# One copy, one that may be a copy, and one that is new.
SECOND = ris(
    ("a", "Lichens on old walls", "Moss, Al", "30"),
    ("b", TITLE, "Berg, Ida", "S4"),
    ("c", "Drifting ice floes", "Floe, Cy", "60"),
)


def working(server, until):
    """The child process, once it is at work."""
    until(lambda: server.http.ok("GET", "training")["stage"] == "Starting")
    return until(lambda: psutil.Process(server.pid).children())[0]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_a_labelling_project_outlasts_kills_and_moves(start, sample, until, run, tmp_path, home):
    server = start(sample)
    http = server.http
    assert http.get("api/queue").status_code == 409
    assert http.settled()["error"] is None
    choice = next(c for c in http.ok("GET", "reading")["choices"] if c["field"] == "subject")
    assert choice["labelled"] + choice["unlabelled"] == 160
    assert sum(example["count"] for example in choice["examples"]) == choice["labelled"]
    assert ">paper" in http.get("api/reading/picture.svg").text
    assert (
        "Did you mean subject"
        in http.put("api/job", json={"kind": "field", "field": "subjct"}).text
    )

    # Cancelled at once, and not started again until someone asks.
    http.ok("PUT", "job", json={"kind": "field", "field": "subject"})
    child = working(server, until)
    assert http.ok("POST", "train/cancel")["running"] is False
    until(lambda: is_gone(child))
    assert http.ok("GET", "training")["cancelled"]

    # The child ends with the server, and the next server takes up its work.
    http.ok("POST", "train")
    child = working(server, until)
    until(lambda: is_gone(child) or child.nice() > 0)
    server.end()
    until(lambda: is_gone(child))
    server = start(sample)
    http = server.http
    assert http.settled()["rounds"] == 0

    chosen = http.decide(10)
    until(lambda: http.settled()["rounds"] == 1)
    assert http.ok("GET", "model")["training"] == choice["labelled"] + 10
    http.ok("PATCH", "project", json={"automatic": False, "name": "Renamed"})
    chosen |= http.decide(2)
    views = "progress", "queue", "project", "reading", "classes"
    before = [http.ok("GET", view) for view in views]
    assert before[0]["progress"]["total"] == choice["unlabelled"]
    assert before[0]["training"]["unlearned"] == 2
    folder = before[2]["folder"]
    assert "another hetnet server" in run("serve", folder, "--port=0").err
    server.end()

    server = start(sample)
    assert [server.http.ok("GET", view) for view in views] == before
    (summary,) = server.http.ok("GET", "projects")
    assert (summary["name"], summary["decisions"]) == ("Renamed", 12)
    assert not [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077]

    # Unpacked elsewhere, an export is a project that the commands take.
    with zipfile.ZipFile(io.BytesIO(server.http.get("api/project/export").content)) as archive:
        assert not any(server.token.encode() in archive.read(name) for name in archive.namelist())
        archive.extractall(moved := tmp_path / "moved")
    results = rows(run("review", "results", moved).out)
    assert {r["entity"]: r["label"] for r in results if r["origin"] == "person"} == chosen
    query = "SELECT (COUNT(*) AS ?n) { ?paper hn:decided ?class }"
    assert rows(run("query", moved, "--sparql", query, "--format=csv").out) == [{"n": "12"}]
    assert len(json.loads(run("review", "log", moved, "--json").out)) == 12
    assert json.loads(run("explain", moved, next(iter(chosen)), "--json").out)
    assert rows(run("predict", moved, sample).out)
    assert run("review", "results", moved, "-o", tmp_path / "out.ttl").status == 0
    report = tmp_path / "report.html"
    figures = run("evaluate", moved, "--model=naive-bayes", "--json", "--report", report).out
    assert json.loads(figures)["entities"] == choice["labelled"] + 12
    assert "one of the inputs" in run("convert", moved, "-o", moved / "inputs" / sample.name).err


def test_files_verdicts_and_jobs_change_and_decisions_stay(listed, run, tmp_path):
    root = listed()
    http = root.new()
    http.add("search.ris", FIRST)
    classes = [{"name": "Ice", "description": "glaciers"}, {"name": "Lichens"}]
    job = {"kind": "classes", "classes": classes}
    http.ok("PUT", "job", json=job)
    assert http.settled()["error"] is None
    decision = {"entity": "c", "labels": ["Lichens"], "reviewer": "Ana"}
    http.ok("POST", "decide", json=decision)

    def decided(http):
        found = rows(http.get("api/download", params={"format": "csv"}).text)
        return [(row["name"], row["label"]) for row in found if row["origin"] == "person"]

    # A bad file is named, and the model in use stays.
    http.add("page.ris", b"<!DOCTYPE html><title>403</title>")
    assert http.settled()["error"].startswith("page.ris, line 1: this is a web page")
    assert decided(http) == (expected := [("Glaciers and sea ice in retreat", "Lichens")])
    http.ok("DELETE", "files", params={"name": "page.ris"})

    # The second file uses the first one's name, and its ids for other records.
    http.add("search.ris", SECOND)
    assert http.settled()["error"] is None
    reading = http.ok("GET", "reading")
    assert [(f["name"], f["records"]) for f in reading["files"]] == [
        ("search.ris", 4),
        ("search (2).ris", 3),
    ]
    assert reading["duplicates"] == {"doubtful": 1, "merged": 1, "parted": 0}
    assert (decided(http), http.ok("GET", "progress")["progress"]["total"]) == (expected, 6)

    (pair,) = http.ok("GET", "duplicates")["pairs"]
    keys = [pair["first"]["key"], pair["second"]["key"]]
    wrong = {"keys": [keys[0], "other"], "verdict": "same"}
    assert http.post("api/duplicates/verdict", json=wrong).status_code == 404
    assert http.get("api/duplicates/download").text.count("ER  -") == 6
    http.ok("POST", "duplicates/verdict", json={"keys": keys, "verdict": "same"})
    unique = http.get("api/duplicates/download").text
    assert unique.count("ER  -") == 5 and "Also in search" in unique and "inputs" not in unique
    assert http.ok("GET", "duplicates")["pairs"][0]["verdict"] == "same"

    http.ok("PUT", "job", json={"kind": "screening", "topic": "sea ice", "recall": 0.9})
    assert http.settled()["error"] is None
    assert http.get("api/queue").status_code == 409
    assert http.ok("GET", "reading")["duplicates"] == {"doubtful": 0, "merged": 2, "parted": 0}
    folder = http.ok("GET", "project")["folder"]
    assert (
        run("screen", folder, "--known", "Drifting ice floes", "-o", tmp_path / "o.ris").status == 0
    )
    assert len(hetnet.load(tmp_path / "o.ris").types["paper"]) == 5
    status = json.loads(run("screen", folder, "--json").out)
    assert (status["records"], status["included"]) == (5, 1)
    assert "Records left: 5" in run("dedupe", folder, "-o", tmp_path / "u.ris").out
    assert "hetnet screen" in run("explain", folder).err

    # The copy has all that people made, with the first job's decisions.
    export = http.get("api/project/export").content
    copy = root.at(root.ok("POST", "projects/import", content=export)["id"])
    assert copy.ok("PUT", "job", json=job)["ready"] is False
    assert copy.settled()["error"] is None
    assert (decided(copy), copy.ok("GET", "progress")["progress"]["total"]) == (expected, 5)


def test_a_vocabulary_gives_the_classes(listed):
    http, job = listed().new(), {"kind": "classes", "vocabulary": True}
    assert "Upload one first" in http.put("api/job", json=job).text
    twice = {"kind": "classes", "classes": [{"name": "Ice"}, {"name": "ice"}]}
    assert "listed twice" in http.put("api/job", json=twice).text
    table = "class;name\r\ni;Eis\r\nf;Flechten für Wände\r\n".encode("cp1252")
    found = http.ok("POST", "job/vocabulary", params={"name": "../my.csv"}, content=table)
    assert found["vocabulary"]["examples"] == ["Eis", "Flechten für Wände"]
    assert http.ok("PUT", "job", json=job)["job"]["vocabulary"]


def test_cancelled_work_waits_for_a_change_even_after_a_restart(home, sample):
    folder = Home().place(Home().start([sample]))
    with closing(ProjectKeeper(Project(folder), Settings())) as keeper:
        assert keeper.training.running and keeper.cancel().cancelled
    with closing(ProjectKeeper(Project(folder), Settings())) as keeper:
        assert (keeper.training.running, keeper.training.cancelled) == (False, True)
        with keeper.changing() as project:
            project.set_job(FieldJob(field="subject"))
        assert (keeper.training.running, keeper.training.cancelled) == (True, False)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (first := tmp_path / "first search.ris").write_bytes(FIRST)
    (second := tmp_path / "second.ris").write_bytes(SECOND)
    return [first, second]


@pytest.fixture
def screen(files, run, monkeypatch):
    def screen(answers, *words):
        monkeypatch.setattr("sys.stdin", io.StringIO(answers))
        assert run("screen", *files, "--reviewer", "Ana", *words).status == 0

    return screen


def started(files):
    project = Project((home := Home()).place(home.start(files)))
    with notices_collected() as said:
        go_on_from_logs(project, files)
    return project, "\n".join(said)


def test_a_screening_from_the_terminal_goes_on_in_the_page(files, screen, start, run, tmp_path):
    run("dedupe", *files, "-o", "unique.ris", "--report", report := tmp_path / "pairs.csv")
    [pair] = [row for row in rows(report.read_text("utf-8")) if row["status"] == "doubtful"]
    report.write_text(f"verdict,key_1,key_2\nsame,{pair['key_1']},{pair['key_2']}\n")
    screen("y\nn off topic\nq\n", "--verdicts", report, "--topic", "sea ice")
    before = (log := tmp_path / "first search.decisions.sqlite").read_bytes()

    http = start(*reversed(files)).http
    http.settled()
    status = http.ok("GET", "screening/status", params={"reviewer": "Ana"})
    assert (status["records"], status["reviewers"], status["topic"]) == (5, {"Ana": 2}, "sea ice")
    assert status["reasons"] == ["off topic"]
    assert (status["stopping"]["since_last"], status["stopping"]["restarted"]) == (1, False)
    assert log.read_bytes() == before

    # Taking the verdict back gives a sixth record, of which the exclusion says nothing.
    undone = {"keys": [pair["key_1"], pair["key_2"]], "verdict": None}
    http.ok("POST", "duplicates/verdict", json=undone)
    http.ok("POST", "train")
    http.settled()
    stopping = http.ok("GET", "screening/status", params={"reviewer": "Ana"})["stopping"]
    assert (stopping["since_last"], stopping["restarted"]) == (0, True)


def test_later_votes_replace_nothing_and_can_be_brought_in(files, screen, run, home):
    screen("y\nq\n")
    project, said = started(files)
    assert project.is_screening and "with decisions by Ana" in said
    assert started(files)[1] == ""

    run("screen", project.folder, "--topic", "lichens", "--status")
    screen("n\nn\nq\n")
    before = project.log.read_bytes()
    problem, *commands = started(files)[1].splitlines()
    assert "lacks 2 of the decisions" in problem and project.log.read_bytes() == before
    assert [run(*shlex.split(command)[1:]).status for command in commands] == [0, 0]
    assert started(files)[1] == ""
    with DecisionLog(project.log) as log:
        assert [e.text or e.labels for e in log.entries()] == [("1",), "lichens", ("0",), ("0",)]


def test_other_jobs_and_other_logs_are_left_as_they_are(files, screen, home, tmp_path):
    with DecisionLog(log := tmp_path / "second.decisions.sqlite") as of_model:
        of_model.append(Entry("accept", "Ana", "a", "urn:a", labels=("1",), proposed=("1",)))
    project, said = started(files)
    assert "hetnet serve MODEL" in said and project.contents.job is None

    log.write_text("no log")
    project.set_job(job := FieldJob(field="venue"))
    screen("y\nq\n", "--log", "first search.decisions.sqlite")
    project, said = started(files)
    assert "Choose that job" in said and "this is not a decision log" in said
    assert project.contents.job == job and (project.folder / "screening.decisions.sqlite").exists()
