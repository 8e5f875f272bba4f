"""The main job through the command line, with the default model and no other setting."""

import json
import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from command import data_folder, hetnet, read_rows, write_labels

AUTHORS_OF_AN_AREA = """SELECT ?name WHERE {
  ?author hn:predicted/foaf:name "Database" ; foaf:name ?name } ORDER BY ?name"""


def four_area(folder: Path, work: Path) -> None:
    lines = (folder / "author_label.txt").read_text(encoding="utf-8").splitlines()
    authors = [line.split("\t")[:2] for line in lines]
    random.Random(0).shuffle(authors)
    tenth = round(len(authors) / 10)
    train = write_labels(work / "train.csv", authors[:tenth])
    test = write_labels(work / "test.csv", authors[tenth:])
    task = ["--target", "author", "--labels", train, "--hide", "label"]

    hetnet("convert", folder, "-o", work / "dblp.nt")
    for name, graph in (("original files", folder), ("N-Triples", work / "dblp.nt")):
        quality = json.loads(hetnet("evaluate", graph, *task, "--test", test, "--json"))
        print(f"four-area, {name}: accuracy {quality['micro_f1']:.1%} on {quality['entities']}")

    hetnet("classify", work / "dblp.nt", *task, "--entities", test, "-o", work / "labels.ttl")
    files = work / "dblp.nt", work / "labels.ttl"
    names = hetnet("query", *files, "--sparql", AUTHORS_OF_AN_AREA, "--format", "csv").splitlines()
    if len(names) < 2:
        raise SystemExit("The query found no author.")
    print(f"four-area, SPARQL: {len(names) - 1} authors predicted in Database")


def aifb(folder: Path, work: Path) -> None:
    train, test = (folder / f"{part}Set.tsv" for part in ("training", "test"))
    hetnet("classify", folder / "aifb_stripped.nt.gz", "--labels", train, "-o", work / "aifb.csv")
    predicted = {row["entity"]: row["label"] for row in read_rows(work / "aifb.csv")}
    truth = {row["person"]: row["label_affiliation"] for row in read_rows(test, "\t")}
    commonest = Counter(row["label_affiliation"] for row in read_rows(train, "\t")).most_common(1)
    right = sum(predicted.get(person) == group for person, group in truth.items())
    baseline = list(truth.values()).count(commonest[0][0])
    print(f"aifb: {right} of {len(truth)} right; the most frequent label gets {baseline}")


def imdb(folder: Path) -> None:
    table = folder / "movie_metadata.csv"
    quality = json.loads(hetnet("evaluate", table, "--label", "genres", "--json"))
    sizes = [genre["support"] for genre in quality["per_class"].values()]
    baseline = 2 * max(sizes) / (quality["entities"] + sum(sizes))
    print(
        f"imdb-5000: cross-validated micro F1 {quality['micro_f1']:.1%} on {quality['entities']}; "
        f"the most frequent label gets {baseline:.1%}"
    )


if __name__ == "__main__":
    data = data_folder(__doc__)
    with TemporaryDirectory() as scratch:
        four_area(data / "dblp-four-area", Path(scratch))
        aifb(data / "aifb", Path(scratch))
        imdb(data / "imdb-5000")
