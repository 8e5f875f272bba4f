"""An augmenter of your own, compared with the plain model and kept in a model file."""

from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.model_selection import cross_val_score

import hetnet


@hetnet.register("favour-small-classes")
class FavourSmallClasses(hetnet.ScoreAugmenter):
    """Nearest neighbours favour big classes; this leans the other way."""

    def __init__(self, power: float = 1.0) -> None:
        self.power = power

    def fit(self, values: np.ndarray, X: hetnet.Entities, y: hetnet.Labels) -> "FavourSmallClasses":
        self.boost_ = (y.sizes + 1.0) ** -self.power
        return self

    def transform(self, values: np.ndarray, X: hetnet.Entities) -> np.ndarray:
        return values * self.boost_


task = hetnet.load(files("hetnet") / "data" / "synthetic-library.ttl").task(label="subject")
plain = hetnet.ContentClassifier(hetnet.KNN(k=30))
augmented = hetnet.ContentClassifier(hetnet.KNN(k=30), augment=[FavourSmallClasses()])
for name, model in [("plain", plain), ("augmented", augmented)]:
    scores = cross_val_score(model, task.X, task.y, scoring="f1_macro")
    print(f"{name}: macro F1 {scores.mean():.2f}")

with TemporaryDirectory() as folder:
    path = Path(folder) / "model.hetnet"
    hetnet.save_model(augmented.fit(task.X, task.y), path)
    print(f"Loaded again: {hetnet.load_model(path).augment}")
