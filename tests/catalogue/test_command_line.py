"""Every part goes from TOML through the command line and a model file, and scores as in Python."""

import csv
import io

import pytest

import hetnet
from hetnet.core.registry import components
from hetnet.models.catalog import MODELS

AUGMENTERS = {
    "term-boost": "",
    "term-dependency": "",
    "term-scores": "",
    "class-term-boost": "",
    "document-boost": 'path = "^cites"',
    "document-dependency": 'path = "cites|^cites"',
    "class-profiles": "",
    "class-boost": "",
    "class-dependency": "",
    "collection-terms": 'by = "venue"',
    "collection-scores": 'by = "venue"',
    "field-weights": "title = 2",
    "mixture": 'augmenters = ["unchanged", {type = "field-weights", title = 2}]',
}
KNN = 'type = "knn"\n'
CONFIGS = {
    **{name: f'type = "{name}"' for name in MODELS if name not in ("auto", "hybrid")},
    **{
        f"{name} on {on}": f'{KNN}[[{table}]]\ntype = "{name}"\n{settings}'
        for name, settings in AUGMENTERS.items()
        for on, table in (("representation", "representation.augment"), ("score", "augment"))
        if name == "mixture" or on in components()[name].objectives
    },
    **{
        name: f'{KNN}decide = "{name}"'
        for name in ("scut", "scut-fbr", "shared-cut", "rcut", "pcut", "proportional")
    },
    **{name: f'{KNN}representation = "{name}"' for name in ("count", "tfc", "bm25")},
    "terms": f'{KNN}[representation]\nsupervised = "ig"\nterms = 40\nngrams = 2\nstyle = 0.1',
}


@pytest.mark.parametrize("name", CONFIGS)
def test_train_and_predict(name, run, sample, multilabel_task, tmp_path):
    task, config, labels = multilabel_task, tmp_path / "m.toml", tmp_path / "labels.csv"
    config.write_text(CONFIGS[name], encoding="utf-8")
    rows = (
        f"{id},{c}" for id, own in zip(task.X.ids, task.labels.sets(), strict=True) for c in own
    )
    labels.write_text("\n".join(["entity,label", *rows]), encoding="utf-8")

    what = "--labels", labels, "--hide", "subject", "--model", config
    trained = run("train", sample, *what, "-o", tmp_path / "m.hetnet")
    assert trained.status == 0, trained.err
    table = csv.DictReader(io.StringIO(run("predict", tmp_path / "m.hetnet", sample).out))
    found = {(row["entity"], row["label"]): float(row["score"] or 0) for row in table}

    predictions = hetnet.make_model(config).fit(task.X, task.y).classify(task.unlabelled)
    expected = {(row["entity"], row["label"]): row["score"] or 0 for row in predictions.rows()}
    assert found == pytest.approx(expected, abs=1e-4)
