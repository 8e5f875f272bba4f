import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """600 papers of 4 classes, as N-Triples and as folders of CSV and Parquet tables."""
    from synthetic import Library

    folder, library = tmp_path_factory.mktemp("planted"), Library(600, classes=4, labelled=0.3)
    library.write(folder / "all.nt")
    for form in ("csv", "parquet"):
        library.write_tables(folder / form, form)
    return folder


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """No test may leave a temporary file."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.iterdir())


@pytest.fixture(scope="session")
def same_scores():
    def by_id(parts):
        return {id: row for p in parts for id, row in zip(p.X.ids, p.scores.toarray(), strict=True)}

    def check(stored, held):
        found, wanted = by_id(stored), by_id([held])
        assert found.keys() == wanted.keys()
        np.testing.assert_allclose([found[id] for id in wanted], [*wanted.values()], atol=1e-4)

    return check
