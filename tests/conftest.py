import os
import shlex
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import hetnet
from hetnet.cli import main
from hetnet.cli.demo import SAMPLE

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def _away_from_home(tmp_path_factory):
    """No test writes to the user's home folder, or opens a browser window."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HETNET_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("BROWSER", f"{shlex.quote(Path(sys.executable).as_posix())} -c pass %s")
        patch.delenv("HETNET_TOKEN", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _heeding_ctrl_c():
    """A shell has its background jobs ignore it, and some tests would then never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets and export files that lies beside the project."""
    if not SHARED.is_dir():
        pytest.skip("../shared is missing")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _skip_fails((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _skip_fails((yield))


def _skip_fails(report):
    if report.skipped and os.environ.get("HETNET_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skips are failures here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def sample():
    """The path of the synthetic library: 160 papers, about half with a `subject`."""
    return Path(str(SAMPLE))


@pytest.fixture(scope="session")
def library(sample):
    return hetnet.load(sample)


@pytest.fixture(scope="session")
def task(library):
    return library.task("paper", label="subject")


@pytest.fixture(scope="session")
def multilabel_task(library, task):
    """The same papers, with a second label where a title speaks of methods or models."""
    labels = {
        id: [label, *["extra"] * ("methods" in text or "models" in text)]
        for id, label, text in zip(task.X.ids, task.y.tolist(), task.X.texts(), strict=True)
    }
    return library.task("paper", labels=labels, hide=["subject"])


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command line in this process: run("inspect", path) has status, out and err."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["hetnet", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code or 0, out=out, err=err)

    return run
