"""Sums over an entity's own rows, which a person would otherwise write as a query."""

import numpy as np
import pandas as pd
import pytest

import hetnet
from hetnet import features as views


def shop(size=600, unit=1.0):
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(size), rng.integers(1, 12, size))
    amounts = rng.lognormal(0, 1.5, len(owners)).round(2) + 0.01
    orders = pd.DataFrame({"customer_id": owners, "amount": amounts * unit})
    spent = orders.groupby("customer_id").amount.sum().to_numpy()
    customers = pd.DataFrame({"customer_id": range(size), "big": spent > np.median(spent)})
    task = hetnet.load({"customer": customers, "order": orders}).task("customer", label="big")
    return task, orders


def totals(task):
    return views.NeighbourTotals("^customer_id", views.Ranks()).fit(task.X)


def test_the_columns_rise_with_the_sum_and_the_deviation():
    task, orders = shop()
    view, groups = totals(task), orders.groupby("customer_id").amount
    assert [view.column_name(n)[0] for n in (0, 1)] == ["total amount", "variation in amount"]
    for column, figure in zip(
        view.transform(task.X).T, (groups.sum(), groups.std(ddof=0)), strict=True
    ):
        assert np.diff(column[np.argsort(figure.to_numpy())]).min() > -1e-5
        assert np.ptp(column) > 1


def test_the_unit_of_a_number_does_not_count():
    (euros, _), (cents, _) = shop(), shop(unit=100)
    assert totals(euros).transform(euros.X) == pytest.approx(
        totals(cents).transform(cents.X), abs=1e-4
    )


def test_the_default_finds_a_total_and_keeps_it_in_its_file(tmp_path):
    task, _ = shop()
    model = hetnet.AutoClassifier().fit(task.X[:400], task.y[:400])
    assert model.score(task.X[400:], task.y[400:]) > 0.95
    assert "total amount" in str(model.explain(task.X[400:401]))
    hetnet.save_model(model, tmp_path / "shop.hetnet")
    again = hetnet.load_model(tmp_path / "shop.hetnet")
    assert again.predict_proba(task.X[400:]) == pytest.approx(model.predict_proba(task.X[400:]))


def test_the_members_of_a_rare_class_are_not_guessed_by_heart():
    rng = np.random.default_rng(0)
    builder = hetnet.GraphBuilder()
    index = np.array([builder.entity(str(n), "node") for n in range(1000)])
    builder.links(index, "link", rng.permutation(index))
    builder.features("given", index, rng.normal(size=(1000, 60)))
    X, y = builder.build().entities("node"), hetnet.Labels.of(np.arange(1000) < 30)
    view = hetnet.IterativeLabels(["link"], views.Ranks("given")).fit(X, y)
    assert abs(np.corrcoef(view.transform(X).T, y.codes)[-1, :-1]).max() < 0.15
