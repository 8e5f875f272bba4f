"""Parts written as the manual of release 0.1.0 shows them.

Run under that release, this writes the model files and scores in `early_models`.
"""

from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy import sparse

import hetnet

SAVED = Path(__file__).parent / "early_models"


@hetnet.register("early-overlap")
class Overlap(hetnet.Learner):
    def fit(self, vectors, labels):
        self.totals_ = vectors.T @ labels.matrix
        return self

    def scores(self, vectors):
        return (vectors @ self.totals_).toarray()


@hetnet.register("early-sharpen")
class Sharpen(hetnet.ScoreAugmenter):
    def __init__(self, power=2.0):
        self.power = power

    def transform(self, values, X):
        return values**self.power


@hetnet.register("early-long-terms")
class LongTerms(hetnet.RepresentationAugmenter):
    def fit(self, values, X, y):
        self.lengths_ = np.array([float(len(term)) for term in self.context_.columns])
        return self

    def transform(self, values, X):
        return values @ sparse.diags_array(self.lengths_)


@hetnet.register("early-word-counts")
class WordCounts(hetnet.Classifier):
    def __init__(self, *, augment=(), decide=None, random_state=0):
        self.augment, self.decide, self.random_state = augment, decide, random_state

    def _fit(self, X, labels):
        self.counts_, self.width = {}, len(labels.classes)
        for text, row in zip(X.texts(), labels.dense(), strict=True):
            for word in text.split():
                self.counts_[word] = self.counts_.get(word, 0.0) + row

    def _scores(self, X):
        none = np.zeros(self.width)
        return np.array(
            [sum((self.counts_.get(w, none) for w in t.split()), none) for t in X.texts()]
        )


def models():
    both = [LongTerms(), Sharpen()]
    members = [("a", WordCounts()), ("b", hetnet.ContentClassifier(Overlap()))]
    return {
        "content": hetnet.ContentClassifier(Overlap(), augment=both),
        "classifier": WordCounts(augment=[Sharpen()]),
        "hybrid": hetnet.HybridClassifier(members),
        "auto": hetnet.AutoClassifier(augment=both, max_depth=1),
    }


if __name__ == "__main__":
    task = hetnet.load(files("hetnet") / "data/synthetic-library.ttl").task(label="subject")
    scores = {}
    for name, model in models().items():
        hetnet.save_model(model.fit(task.X, task.y), SAVED / f"{name}.hetnet")
        scores[name] = model.predict_proba(task.unlabelled)
    np.savez_compressed(SAVED / "scores.npz", **scores)
