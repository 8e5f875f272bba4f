import shutil

import pytest

from hetnet.models import make_model, save_model
from hetnet.review import Review


@pytest.fixture(scope="session")
def model(task):
    return make_model("naive-bayes").fit(task.X, task.labels)


@pytest.fixture(scope="session")
def multilabel_model(multilabel_task):
    return make_model("knn").fit(multilabel_task.X, multilabel_task.labels)


@pytest.fixture
def review(model, tmp_path):
    review = Review(model, tmp_path / "log.sqlite")
    yield review
    review.log.close()


@pytest.fixture(scope="session")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "library.hetnet"
    save_model(model, path)
    return path


@pytest.fixture
def model_file(saved, tmp_path):
    return shutil.copy(saved, tmp_path / "library.hetnet")
