"""Uploads, imports and the trash."""

import io
import json
import shutil
import socket
import zipfile
from types import SimpleNamespace

import pytest
from hypothesis import given, settings, strategies

import hetnet
from hetnet.projects import MANIFEST
from hetnet.projects.contents import Contents
from hetnet.projects.file_names import free_name, safe_name
from hetnet.projects.home import Home
from hetnet.projects.project import Project

FILE = {"name": "a.csv", "size": 1, "sha256": "0"}


def zipped(members, packing=zipfile.ZIP_DEFLATED, **manifest):
    with zipfile.ZipFile(data := io.BytesIO(), "w", packing) as archive:
        archive.writestr(MANIFEST, json.dumps({"format_version": 1, "name": "Old", **manifest}))
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def files_in(folder):
    return sorted(p.name for p in folder.rglob("*") if p.is_file() and p.name != ".lock")


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(strategies.text(". -~/\\:nul\0\u0301é図\u202egz", max_size=12), strategies.integers(1, 99))
def test_any_name_becomes_a_plain_one(text, times):
    for name in (safe := safe_name(text * times), free_name(safe, [safe])):
        assert name == safe_name(name) and name.isprintable() and len(name.encode()) < 200
        assert not set(name) & set("/\\:") and name[0] not in ".- "


def test_uploads_stay_in_their_folder_and_count_once(listed, home):
    http = listed().new()
    names = (
        "../../x.csv",
        "C:\\Users\\me\\X.CSV",
        "http://127.0.0.1/",
        "Bücher 図.ris",
        "-",
        "x.csv",
    )
    for number, name in enumerate((*names, "again.csv")):
        found = http.add(name, b"title\n%d" % (number % len(names)))
    kept = ["x.csv", "X (2).CSV", "file", "Bücher 図.ris", "file (2)", "x (3).csv"]
    assert [file["name"] for file in found["files"]] == kept
    assert set(files_in(home)) == {*kept, MANIFEST}
    for name, data, cause in [
        ("a.ris", b"", "empty"),
        ("a.hetnet", b"PK", "model file"),
        ("a.zip", zipped({}), "Import it"),
    ]:
        assert cause in http.post("api/files", params={"name": name}, content=data).text
    assert http.post("api/files?name=a.ris", files={"file": b"TY"}).status_code == 415
    assert http.delete("api/files", params={"name": f"../{MANIFEST}"}).status_code == 404
    assert http.patch("api/project", json={"options": {"verdicts": "a.csv"}}).status_code == 400


def test_nothing_stays_of_an_upload_that_is_refused_or_cut(listed, home, until, monkeypatch):
    http = listed(upload_bytes=2 << 20).new()
    for body in (bytes(3 << 20), iter([bytes(1 << 20)] * 3)):
        answer = http.post("api/files?name=a.csv", content=body)
        assert (answer.status_code, "larger than 2 MB" in answer.text) == (413, True)
    url = http.base_url
    with socket.create_connection((url.host, url.port)) as connection:
        head = f"POST {url.path}api/files?name=cut.csv HTTP/1.1\r\nHost: {url.host}\r\n"
        connection.sendall(f"{head}Content-Length: 2000000\r\n\r\n".encode() + bytes(1500000))
        until(lambda: "cut.csv" in files_in(home))
    until(lambda: files_in(home) == [MANIFEST])
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100 << 20))
    assert http.post("api/files?name=a.csv", content=b"title").status_code == 507
    assert http.ok("GET", "project")["files"] == []


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (lambda: b"no zip", "damaged"),
        (lambda: zipped({"inputs/a.csv": "a"}, files=[FILE])[:-30], "damaged"),
        (lambda: zipped({}, format_version=2), "Upgrade hetnet"),
        (lambda: zipped({}, files=[FILE]), "lacks inputs/a.csv"),
        (lambda: zipped({"a.csv": "a"}, files=[FILE | {"name": "../a.csv"}]), "plain file name"),
        (lambda: zipped({}, files=[FILE | {"name": "http://127.0.0.1/a"}]), "plain file name"),
        (lambda: zipped({}, options={"construct": "x"}), "options.construct"),
        (lambda: zipped({"inputs/a.csv": bytes(70 << 20)}, files=[FILE]), "500 times"),
        (lambda: zipped({}, zipfile.ZIP_BZIP2), "packed as hetnet never does"),
        (lambda: zipped({"classes.decisions.sqlite": "no log" * 100}), "not a decision log"),
        (lambda: zipped({"verdicts.csv": "a,b\n1,2"}), "needs one column verdict"),
    ],
)
def test_a_bad_import_is_refused_and_leaves_nothing(home, tmp_path, archive, cause):
    (file := tmp_path / "old.zip").write_bytes(archive())
    with pytest.raises(hetnet.InputError, match=cause):
        Home().import_(file)
    assert files_in(home) == []


def test_an_import_takes_only_what_people_made(home, tmp_path):
    with hetnet.DecisionLog(path := tmp_path / "log") as log:
        log.remember("verdicts", tmp_path / "secret.csv")
    log_name, link = "screening.decisions.sqlite", zipfile.ZipInfo("inputs/a.csv")
    link.external_attr = 0o120777 << 16
    members = dict.fromkeys(("../../out", "/out", "inputs/b.py", "model.hetnet"), "x")
    members |= {link: str(path), log_name: path.read_bytes()}
    (file := tmp_path / "old.zip").write_bytes(zipped(members, files=[FILE]))
    folder = Home().place(id := Home().start([file]))
    assert files_in(tmp_path) == sorted(["a.csv", MANIFEST, log_name, "log", "old.zip"])
    assert not (folder / "inputs" / "a.csv").is_symlink()
    with hetnet.DecisionLog(folder / log_name) as log:
        assert log.remembered("verdicts") is None
    assert Home().start([file]) == id


def test_a_folder_of_data_starts_one_project(home, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "a.ris").write_text("TY  - JOUR\nTI  - Ice\nER  - \n")
    assert Home().start([data]) == (id := Home().start([data]))
    assert len(hetnet.load(*Project(Home().place(id)).files).types["paper"]) == 1


def test_verdicts_that_contradict_are_refused(tmp_path):
    project = Project.create(tmp_path, Contents(name="A"))
    project.judge("a", "b", "same")
    project.judge("c", "b", "same")
    with pytest.raises(hetnet.InputError, match="both the same and different"):
        project.judge("a", "c", "different")
    project.judge("b", "a", None)
    assert Project(tmp_path).verdicts == {("b", "c"): "same"}
    project.judge("b", "c", None)
    assert Project(tmp_path).verdicts == {}


def test_a_deleted_project_can_come_back(listed, home):
    root, second = listed(), listed()
    http = root.new("Bücher <b>")
    id = http.ok("GET", "project")["id"]
    assert second.at(id).get("api/project").status_code == 423
    assert second.delete(f"api/projects/{id}").status_code == 423
    root.ok("DELETE", f"projects/{id}")
    assert (root.ok("GET", "projects"), http.get("api/project").status_code) == ([], 404)
    assert root.ok("POST", f"trash/{id}/restore")["name"] == "Bücher <b>"
    assert http.ok("GET", "project")["id"] == id
    root.ok("DELETE", f"projects/{id}")
    assert root.delete(f"api/trash/{id}", params={"name": "Bücher"}).status_code == 400
    root.ok("DELETE", f"trash/{id}", params={"name": "Bücher <b>"})
    assert files_in(home) == []


def test_a_damaged_project_does_not_hide_the_others(listed, home):
    root = listed()
    for name in ("One", "Two"):
        id = root.ok("POST", "projects", json={"name": name})["id"]
    (home / "projects" / id / MANIFEST).write_text("{")
    assert sorted(bool(found["error"]) for found in root.ok("GET", "projects")) == [False, True]
    assert "damaged" in root.at(id).get("api/project").text
    root.ok("DELETE", f"projects/{id}")
