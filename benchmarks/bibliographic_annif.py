"""Subject indexing on annif-archaeology: hetnet against Annif's backends, on one seeded split.

python benchmarks/bibliographic_annif.py DATA [--annif PATH/TO/annif] [--validate]
"""

import argparse
import csv
import json
import math
import random
import subprocess
import time
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import hetnet

K = 5
BACKENDS = {
    "tfidf": "backend=tfidf",
    "parabel": "backend=omikuji",
    "bonsai": "backend=omikuji\ncluster_balanced=False\ncluster_k=100\nmax_depth=3",
    "svc": "backend=svc",
    "mllm": "backend=mllm",
}
ANALYZERS = {"snowball": "snowball(finnish)", "simplemma": "simplemma(fi)"}

Document = tuple[str, set[str]]
# For each document: the suggestions, best first, and those that the system would assign.
Answers = list[tuple[list[str], list[str]]]


def split(folder: Path, validate: bool) -> tuple[list[Document], list[Document]]:
    """A fifth is the test set. To `validate`, a fifth of the rest takes its place."""
    lines = (folder / "documents.tsv").read_text(encoding="utf-8").splitlines()
    cells = [line.split("\t") for line in lines]
    documents = [(text, {uri.strip("<>") for uri in uris.split()}) for text, uris in cells]
    random.Random(0).shuffle(documents)
    documents = documents[len(documents) // 5 :] if validate else documents
    return documents[len(documents) // 5 :], documents[: len(documents) // 5]


def write(path: Path, documents: list[Document], labelled: bool) -> Path:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["document_id", "text", "subject_uris"])
        for number, (text, uris) in enumerate(documents):
            writer.writerow([f"{path.stem}{number}", text, " ".join(sorted(uris)) * labelled])
    return path


def run_hetnet(train: Path, test: Path, vocabulary: Path) -> Answers:
    """The test documents are not in the graph that the model is trained on."""
    task = hetnet.load(train, vocabulary, language="fi").task(label="subject")
    model = hetnet.AutoClassifier().fit(task.X, task.y)
    predictions = model.classify(hetnet.entities_for(model, hetnet.load_for(model, test)))
    answers = []
    for prediction in predictions:
        ranked = sorted(prediction.suggestions, key=lambda suggestion: -suggestion.score)
        answers.append(([s.label.id for s in ranked[:K]], prediction.labels))
    return answers


def run_annif(annif: str, train: Path, test: Path, vocabulary: Path) -> dict[str, Answers]:
    work, projects = train.parent, {}
    for name, analyzer in ANALYZERS.items():
        for backend, settings in BACKENDS.items():
            projects[f"{backend}-{name}"] = f"{settings}\nanalyzer={analyzer}"
        projects[f"ensemble-{name}"] = f"backend=ensemble\nsources=bonsai-{name},mllm-{name}"
    common = "language=fi\nvocab=yso\nlimit=100"
    sections = (f"[{name}]\nname={name}\n{common}\n{text}\n" for name, text in projects.items())
    (work / "projects.cfg").write_text("\n".join(sections))

    def command(*arguments: object) -> None:
        subprocess.run([annif, *map(str, arguments)], cwd=work, check=True, capture_output=True)

    command("load-vocab", "--force", "yso", vocabulary)
    answers = {}
    for name in projects:
        if not name.startswith("ensemble"):
            command("train", name, train)
        command("index", name, test, "--limit", K, "--force", "--output", work / "out.jsonl")
        lines = (work / "out.jsonl").read_text(encoding="utf-8").splitlines()
        found = [[hit["uri"] for hit in json.loads(line)["results"]] for line in lines]
        answers[f"Annif {name}"] = [(uris, uris) for uris in found]
    return answers


def measures(answers: Answers, documents: list[Document], unseen: set[str]) -> str:
    rows = []
    for (ranked, assigned), (_, true) in zip(answers, documents, strict=True):
        gain = sum(1 / math.log2(rank + 2) for rank, uri in enumerate(ranked) if uri in true)
        ideal = sum(1 / math.log2(rank + 2) for rank in range(min(K, len(true))))
        at_k = 2 * len(true & set(ranked)) / (K + len(true))
        as_given = 2 * len(true & set(assigned)) / (len(assigned) + len(true))
        rows.append((at_k, gain / ideal, as_given, len(true & unseen & set(ranked))))
    f1, ndcg, as_given, found = zip(*rows, strict=True)
    text = f"F1@5 {mean(f1):.4f}  nDCG@5 {mean(ndcg):.4f}  F1 as given {mean(as_given):.4f}"
    if unseen:
        wanted = sum(len(true & unseen) for _, true in documents)
        text += f"  recall@5 of unseen subjects {sum(found) / wanted:.3f} ({sum(found)}/{wanted})"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--annif", help="Annif's command; without it only hetnet runs")
    parser.add_argument("--validate", action="store_true", help="leave the test set alone")
    parser.add_argument("--part", choices=("all", "unseen"), help="only one of the two trials")
    options = parser.parse_args()
    folder = options.data.resolve() / "annif-archaeology"
    vocabulary = folder / "yso-archaeology.ttl"
    training, testing = split(folder, options.validate)
    subjects = sorted({uri for _, uris in training for uri in uris})
    fifth = set(random.Random(0).sample(subjects, len(subjects) // 5))
    for part, unseen in (("all", set()), ("unseen", fifth)):
        if options.part not in (None, part):
            continue
        kept = [(text, uris - unseen) for text, uris in training if uris - unseen]
        print(f"{len(kept)} to train, {len(testing)} to test, {len(unseen)} subjects taken out")
        with TemporaryDirectory() as work:
            train = write(Path(work) / "train.csv", kept, True)
            test = write(Path(work) / "test.csv", testing, False)
            start = time.process_time()
            answers = {"hetnet": run_hetnet(train, test, vocabulary)}
            print(f"hetnet took {time.process_time() - start:.0f} s of CPU time", flush=True)
            if options.annif:
                answers |= run_annif(options.annif, train, test, vocabulary)
        for name, found in answers.items():
            print(f"  {name:26}{measures(found, testing, unseen)}", flush=True)


if __name__ == "__main__":
    main()
