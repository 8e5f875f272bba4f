"""Classic text classifiers on Reuters-90 and 20 Newsgroups.

python benchmarks/text_methods.py DATA published    # the set-up of the published figures
python benchmarks/text_methods.py DATA defaults     # models by name, as they come
python benchmarks/text_methods.py DATA defaults --cross-validate    # training labels only
python benchmarks/text_methods.py DATA columns      # Reuters' text in three forms
"""

import argparse
import gzip
import html
import re
import time
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.base import clone

from hetnet.classify import KNN, SVM, ContentClassifier, DeltaKNN, NaiveBayes
from hetnet.decide import SCutFBR
from hetnet.features import Representation
from hetnet.models import make_model
from hetnet_adapters.datasets import load_benchmark

SETS = ("reuters-90", "20news")
# Micro and macro F1 in Martinez-Alvarez's thesis (2014), for each of the sets.
PUBLISHED = {
    "Naive Bayes": ("79.94/32.38", "80.92"),
    "60-NN": ("85.81/59.63", "76.32"),
    "SVM": ("86.27/58.75", "84.33"),
    "δk-NN": ("86.14/61.23", "77.85/77.30"),
}


def published_models(name):
    """ltc, terms chosen by χ², and SCutFBR.1 tuned for micro F1 over five folds."""

    def ltc(terms):
        return Representation("ltc", terms=terms)

    decide, for_delta = SCutFBR(1), ltc(5000 if name == "20news" else 3000)
    return {
        "Naive Bayes": ContentClassifier(NaiveBayes(), ltc(3000), decide=decide),
        "Naive Bayes, alpha 1": ContentClassifier(NaiveBayes(1), ltc(3000), decide=decide),
        "60-NN": ContentClassifier(KNN(60), ltc(3000), decide=decide),
        "SVM": ContentClassifier(SVM(), ltc(10_000), decide=decide),
        "δk-NN": DeltaKNN(representation=for_delta, decide=decide),
        "δk-NN, normalised": DeltaKNN(representation=for_delta, normalise=True, decide=decide),
    }


def reuters_in_one_column(task, data):
    """Title and body joined; and all of each TEXT element, with its dateline and filler."""
    files = sorted(Path(data, "reuters21578").glob("*.sgm.gz"))
    markup = "".join(gzip.decompress(file.read_bytes()).decode("latin-1") for file in files)
    elements = re.findall(r'NEWID="(\d+)">.*?<TEXT[^>]*>(.*?)</TEXT>', markup, re.DOTALL)
    whole = {id: html.unescape(re.sub("<[^>]*>", " ", text)) for id, text in elements}
    yield "one column", task.X.texts(), task.test.texts()
    yield "whole element", *([whole[id] for id in X.ids] for X in (task.X, task.test))


def report(name, title, outcomes, note):
    found = 100 * np.array([[q.micro_f1, q.macro_f1] for q in (o.quality() for o in outcomes)])
    figures = "{:.2f}/{:.2f}".format(*found.mean(axis=0))
    if len(found) > 1:
        figures += f" (macro {found[:, 1].min():.1f} to {found[:, 1].max():.1f})"
    print(f"{name:14} {title:22} {figures:12} {note}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="the folder of the benchmark sets")
    parser.add_argument("part", choices=["published", "defaults", "columns"])
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--models", nargs="+", default=["naive-bayes", "knn", "delta-knn", "svm"])
    parser.add_argument("--seeds", type=int, default=1, help="how many draws of the folds")
    parser.add_argument("--cross-validate", action="store_true", help="leave the test set alone")
    options = parser.parse_args()
    is_published = options.part == "published"
    for name in SETS[:1] if options.part == "columns" else options.sets:
        task = load_benchmark(name, options.data)
        models = (
            published_models(name) if is_published else {m: make_model(m) for m in options.models}
        )
        forms = [(name, task.X, task.test)]
        if options.part == "columns":
            forms += reuters_in_one_column(task, options.data)
        for (form, X, new), (title, model) in product(forms, models.items()):
            test = () if options.cross_validate else (new, task.test_labels)
            cpu, seeds = time.process_time(), range(options.seeds)
            fitted = [clone(model).set_params(random_state=s).fit(X, task.labels) for s in seeds]
            outcomes = [one.outcome(*test) for one in fitted]
            note = f"CPU {(time.process_time() - cpu) / len(seeds):.0f} s"
            if is_published:
                note += f"; published {PUBLISHED[title.partition(',')[0]][SETS.index(name)]}"
            report(form, title, outcomes, note)
            if is_published and test and title == "δk-NN":
                oracles = [one.oracle(*test) for one in fitted]
                report(form, "δk-NN oracle", oracles, "k chosen on the test labels")


if __name__ == "__main__":
    main()
