"""A row's evidence does not grow or fade with the file that it comes in."""

import numpy as np
import pytest

import hetnet
from hetnet import features as views
from hetnet.core.matrices import dense
from hetnet.graph.joining import align

HEADER = "id,shop,colour,note,kind\n"
BACK = "shop/^shop"


def rows(start, stop, labelled):
    return "".join(
        f"{n},shop {n % 7},{'abc'[n % 3]},{('ripe pear', 'blunt saw')[n % 7 % 2]} number {n},"
        f"{('fruit', 'tool')[n % 7 % 2] * labelled}\n"
        for n in range(start, stop)
    )


@pytest.mark.parametrize(
    "view",
    [
        views.Degrees(),
        views.Spectrum(4),
        views.Diffusion([views.Degrees()], (2, 5)),
        views.LabelledNeighbours("(shop|colour)/(^shop|^colour)"),
        views.IterativeLabels([BACK], rounds=0),
        views.NeighbourCounts(BACK, views.Degrees()),
    ],
    ids=lambda view: type(view).__name__,
)
def test_ten_times_the_rows_change_no_vector(view, tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + rows(0, 84, True))
    task = hetnet.load(tmp_path / "a.csv").task(label="kind")
    view.fit(task.X, task.labels)

    def first_of(count):
        (tmp_path / "b.csv").write_text(HEADER + rows(1000, 1000 + count, False))
        new = hetnet.load(tmp_path / "b.csv", like=task.X.graph).entities(ids=["1000"])
        return dense(view.transform(align(new, task.X)))

    alone = first_of(1)
    assert np.abs(alone).max() > 0
    for count in (5, 840):
        assert first_of(count) == pytest.approx(alone, rel=0.02, abs=1e-3)
