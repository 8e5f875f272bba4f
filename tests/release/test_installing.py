"""A built wheel and a git URL, each in an empty environment, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = {k: v for k, v in PROJECT["optional-dependencies"].items() if k != "dev"}
UV = [sys.executable, "-m", "uv"]


def call(*command, folder, status=0):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    result = subprocess.run(
        list(map(str, command)), cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == status, result.stderr
    return result


class Installed:
    def __init__(self, source, folder):
        self.folder = folder
        self.scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        call(*UV, "venv", "--python", sys.executable, "env", folder=folder)
        self.pip("install", source)

    def pip(self, *arguments):
        return call(*UV, "pip", *arguments, "--python", "env", folder=self.folder)

    def run(self, program, *arguments, status=0):
        return call(self.scripts / program, *arguments, folder=self.folder, status=status)


@pytest.fixture(scope="module")
def index():
    command = [*UV, "pip", "compile", "--python", sys.executable, "--no-deps", "-"]
    if subprocess.run(command, input=b"hatchling", capture_output=True).returncode:
        pytest.skip("uv is missing, or cannot reach a package index")


@pytest.fixture(scope="module")
def wheel(index, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    # This builds the source distribution, and the wheel from that.
    call(*UV, "build", "--python", sys.executable, "--out-dir", folder, ROOT, folder=folder)
    return Installed(next(folder.glob("*.whl")), folder)


def test_a_wheel_runs_the_demo(wheel):
    assert "Cross-validated" in wheel.run("hetnet", "demo").stdout


def test_a_wheel_serves_the_page(wheel):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    environment["HETNET_HOME"] = str(home := wheel.folder / "home")
    command = [wheel.scripts / "hetnet", "serve", "--port=0", "--no-browser"]
    with subprocess.Popen(
        command, cwd=wheel.folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            token = (home / "tokens/projects").read_text("utf-8").strip()
            with httpx.Client(auth=("any", token), timeout=60, trust_env=False) as http:
                assert "main.js" in http.get(url).text
                assert http.get(f"{url}api/projects").json() == []
        finally:
            server.kill()


def test_a_git_url_runs_the_demo(index, tmp_path):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is no git checkout")
    installed = Installed(f"git+{ROOT.as_uri()}", tmp_path)
    assert "Cross-validated" in installed.run("hetnet", "demo").stdout


def test_the_wheel_has_every_file_of_the_packages(wheel):
    site = next((wheel.folder / "env").glob("**/site-packages"))
    for package in ("hetnet", "adapters/hetnet_adapters", "ontology/hetnet_ontology"):
        files = [p for p in (ROOT / package).rglob("*") if p.is_file() and p.suffix != ".pyc"]
        names = [path.relative_to((ROOT / package).parent) for path in files]
        assert names and [name for name in names if not (site / name).is_file()] == []


def test_the_base_install_has_no_package_of_an_extra(wheel):
    installed = {p["name"] for p in json.loads(wheel.pip("list", "--format", "json").stdout)}
    optional = {canonicalize_name(Requirement(r).name) for rs in EXTRAS.values() for r in rs}
    assert "numpy" in installed and installed & optional == set()


def test_the_base_install_imports_all_but_what_needs_an_extra(wheel):
    """It also shows that the entry points alone find every class that a model file may name."""
    program = """
import importlib, pkgutil, hetnet, hetnet_adapters
from hetnet.core.registry import components
found = components()
for package in (hetnet, hetnet_adapters):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if not module.name.startswith(("hetnet.large.spark", "hetnet_adapters.databases.servers")):
            importlib.import_module(module.name)
print(sorted(components().keys() - found.keys()))"""
    assert wheel.run("python", "-c", program).stdout == "[]\n"


def test_a_missing_extra_names_a_command_that_installs_it(wheel):
    wheel.run("hetnet", "demo", "--save-sample", "library.ttl")
    (wheel.folder / "p.pd").write_text("p(a);")
    program = "import hetnet; hetnet.to_pyg(hetnet.load('library.ttl'))"
    results = {
        "embeddings": wheel.run("hetnet", "classify", "library.ttl", "--embeddings=a/b", status=2),
        "spark": wheel.run(
            "hetnet", "rules", "run", "p.pd", "--show=p", "--engine=spark", status=2
        ),
        "pyg": wheel.run("python", "-c", program, status=1),
    }
    for extra, result in results.items():
        assert f'pip install ".[{extra}]"' in result.stderr
        named = result.stderr.rpartition("pip install")[2].replace('"', "").split()
        assert len(named) == len(EXTRAS[extra])
        assert all(Requirement(r).specifier for r in named)


def test_every_dependency_has_a_lower_bound():
    wanted = [*PROJECT["dependencies"], *(r for rs in EXTRAS.values() for r in rs)]
    assert [r for r in wanted if ">=" not in r] == []
