"""Labels given as numbers, where the task knows its classes by their ids as text."""

import numpy as np
import pandas as pd
import pytest

import hetnet


@pytest.fixture(scope="module")
def songs():
    genres = np.r_[np.arange(60) % 3 + 9, 12]
    words = {9: "loud guitar riff", 10: "soft piano tune", 11: "fast drum beat", 12: "high aria"}
    titles = [f"{words[genre]} number {n}" for n, genre in enumerate(genres)]
    frame = pd.DataFrame({"id": range(61), "title": titles, "label": genres})
    return hetnet.load(frame).task(label="label").X, genres


@pytest.mark.parametrize("kind", [int, float, str])
def test_a_class_without_an_example_leaves_the_others_in_place(songs, kind, tmp_path):
    X, y = songs[0], songs[1].astype(kind)
    model = hetnet.AutoClassifier().fit(X[:30], y[:30])
    assert model.predict(X[40:60]).tolist() == y[40:60].tolist()
    assert model.outcome(X[40:60], y[40:60]).quality().micro_f1 == 1
    ids = [c.id for c in model.classify(X[40:60]).classes]
    assert len(ids) == len(set(ids)) and ("12" in ids or kind is float)
    model.update(X[30:40], y[30:40])
    hetnet.save_model(model, tmp_path / "songs.hetnet")
    again = hetnet.load_model(tmp_path / "songs.hetnet")
    assert again.predict(X[40:60]).tolist() == y[40:60].tolist()


def test_a_number_and_its_text_share_a_column():
    labels = hetnet.Labels.of([7, 8, 7]).over(["9", "8", "7"])
    assert (labels.classes.tolist(), labels.codes.tolist()) == (["9", "8", "7"], [2, 1, 2])
