"""Classic text classifiers on Reuters-90 and 20 Newsgroups.

python benchmarks/text_methods.py DATA published    # the set-up of the published figures
python benchmarks/text_methods.py DATA defaults     # models by name, as they come
python benchmarks/text_methods.py DATA defaults --cross-validate    # training labels only
"""

import argparse
import time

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

    decide = SCutFBR(1)
    return {
        "Naive Bayes": ContentClassifier(NaiveBayes(), ltc(3000), decide=decide),
        "60-NN": ContentClassifier(KNN(60), ltc(3000), decide=decide),
        "SVM": ContentClassifier(SVM(), ltc(10_000), decide=decide),
        "δk-NN": DeltaKNN(representation=ltc(5000 if name == "20news" else 3000), decide=decide),
    }


def report(name, title, outcome, note):
    quality = outcome.quality()
    figures = f"{100 * quality.micro_f1:.2f}/{100 * quality.macro_f1:.2f}"
    print(f"{name:11} {title:22} {figures:12} {note}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="the folder of the benchmark sets")
    parser.add_argument("part", choices=["published", "defaults"])
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--models", nargs="+", default=["naive-bayes", "knn", "delta-knn", "svm"])
    parser.add_argument("--cross-validate", action="store_true", help="leave the test set alone")
    options = parser.parse_args()
    is_published = options.part == "published"
    for name in options.sets:
        task = load_benchmark(name, options.data)
        test = () if options.cross_validate else (task.test, task.test_labels)
        models = (
            published_models(name) if is_published else {m: make_model(m) for m in options.models}
        )
        for title, model in models.items():
            wall, cpu = time.perf_counter(), time.process_time()
            outcome = model.fit(task.X, task.labels).outcome(*test)
            note = f"{time.perf_counter() - wall:.0f} s, CPU {time.process_time() - cpu:.0f} s"
            if is_published:
                note += f"; published {PUBLISHED[title][SETS.index(name)]}"
            report(name, title, outcome, note)
            if is_published and test and isinstance(model, DeltaKNN):
                report(name, "δk-NN oracle", model.oracle(*test), "k chosen on the test labels")


if __name__ == "__main__":
    main()
