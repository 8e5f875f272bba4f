import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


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
