"""A model without a project."""

import csv
import io

import hetnet
from hetnet.server.keeping.model import ModelFile
from hetnet.server.settings import Settings

PART = """
import hetnet

@hetnet.register("my-own-classifier")
class Mine(hetnet.ContentClassifier):
    pass
"""


def test_a_retrained_model_outlasts_a_kill_and_a_download(start, sample, run, tmp_path):
    (part := tmp_path / "mine.py").write_text(PART)
    (config := tmp_path / "mine.toml").write_text('type = "my-own-classifier"')
    file, own = tmp_path / "library.hetnet", ("--import", part)
    trained = run("train", sample, "--label=subject", "--model", config, "-o", file, *own)
    assert trained.status == 0, trained.err
    original = file.read_bytes()
    server = start(file, *own)
    chosen, size = server.http.decide(3), server.http.ok("GET", "model")["training"]
    assert server.http.ok("POST", "train")["running"]
    assert server.http.settled()["rounds"] == 1
    chosen |= server.http.decide(1)
    views = "progress", "queue", "model"
    before = [server.http.ok("GET", view) for view in views]
    assert before[2]["training"] == size + 3
    (downloaded := tmp_path / "downloaded.hetnet").write_bytes(
        server.http.get("api/download", params={"format": "hetnet"}).content
    )
    server.end()

    again = start(file, *own)
    assert again.token == server.token
    assert [again.http.ok("GET", view) for view in views] == before
    assert file.read_bytes() == original
    again.end()

    def decided(*more):
        found = csv.DictReader(io.StringIO(run("review", "results", downloaded, *more).out))
        return {row["entity"]: row["label"] for row in found if row["origin"] == "person"}

    assert decided() == chosen
    other = start(downloaded, *own)
    assert other.token != server.token
    assert other.http.ok("GET", "progress")["progress"] == before[0]["progress"]
    assert len(hetnet.DecisionLog(tmp_path / "downloaded.decisions.sqlite")) == 4


def test_other_files_stay_under_review_until_the_model_or_log_is_replaced(task, tmp_path):
    file, log = tmp_path / "m.hetnet", tmp_path / "m.decisions.sqlite"
    hetnet.save_model(model := hetnet.ContentClassifier().fit(task.X, task.labels), file)
    (new := tmp_path / "new.bib").write_text(
        "@article{one, title={Query plans}}\n@article{two, title={Neural ranking}}"
    )

    def opened():
        X = hetnet.entities_for(model, hetnet.load_for(model, new))
        return ModelFile(file, hetnet.Review(model, log, X), Settings())

    keeper = opened()
    keeper.service.review.accept("one", "Ana")
    keeper.train_again()
    assert keeper._work_once()
    for served in (keeper, opened()):
        found = [(row.entity, row.origin) for row in served.service.results()]
        assert (served.training.rounds, found) == (1, [("one", "person"), ("two", "model")])
    log.rename(aside := tmp_path / "aside")
    assert opened().training.rounds == 0
    aside.replace(log)
    hetnet.save_model(hetnet.ContentClassifier().fit(task.X[1:], task.labels[1:]), file)
    assert opened().training.rounds == 0


WATCHING = """
import os, pathlib, weakref
from hetnet.server.service import warmed

@warmed
def watch(service):
    weakref.finalize(service.review.model.training_.graph, pathlib.Path(os.environ["FREED"]).touch)
"""


def test_a_replaced_model_leaves_the_memory(start, sample, run, until, tmp_path):
    (part := tmp_path / "watching.py").write_text(WATCHING)
    file, freed = tmp_path / "library.hetnet", tmp_path / "freed"
    assert run("train", sample, "--label=subject", "--model=ridge", "-o", file).status == 0
    server = start(file, "--import", part, FREED=str(freed))
    for _ in range(2):
        server.http.decide(1)
        server.http.ok("POST", "train")
        server.http.settled()
    until(freed.exists, 60)
