"""Benchmarks as tasks, each with its standard split."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from hetnet.core.errors import InputError, unknown_name
from hetnet.core.files import PathLike
from hetnet.formats import Reading, ReadOptions, Source, load, read_label_rows
from hetnet.graph import Graph, LabelRow, Task
from hetnet_adapters.datasets import hgb, reuters
from hetnet_adapters.datasets.common import LABEL


@dataclass(frozen=True)
class _Benchmark:
    # Where the set lies in a folder of several sets.
    place: str
    make: Callable[..., Task]
    # For a set with no fixed split: the share of entities that train, or their number per class.
    labelled: float | None = None


def load_benchmark(
    name: str, path: PathLike, *, labelled: float | None = None, seed: int = 0
) -> Task:
    """A benchmark's task: train on `X` and `y`, then score `test` against `test_labels`.

    `path` is the set's own folder or file, or a folder of several sets. Where there is no fixed
    split, `seed` draws one, and `labelled` is the share of entities that train or, from 1 up,
    their number in each class. No test label is in the task's graph.
    """
    if name not in BENCHMARKS:
        raise unknown_name("benchmark", name, BENCHMARKS)
    benchmark = BENCHMARKS[name]
    parts = Path(benchmark.place).parts
    places = (Path(path, *parts[start:]) for start in range(len(parts)))
    found = next((place for place in places if place.exists()), Path(path))
    if benchmark.labelled is None:
        if labelled is not None:
            raise InputError(f"{name} has a fixed split", cure="Leave out `labelled`.")
        return benchmark.make(found)
    if labelled is not None and labelled <= 0:
        raise InputError("`labelled` must be above 0", cure="Give a share or a number per class.")
    return benchmark.make(found, _Draw(labelled or benchmark.labelled, seed))


def _split(
    graph: Graph, target: str | None, label: str, train: np.ndarray, test: np.ndarray
) -> Task:
    """A task on a graph from which all labels but those of `train` are gone."""
    links, rows, nodes = graph.relation(label), graph.statements, graph.nodes
    held = np.isin(links.sources, test)
    pairs = zip(links.sources[held].tolist(), links.targets[held].tolist(), strict=True)
    answers = [LabelRow(nodes.iris[entity], nodes.ids[value]) for entity, value in pairs]
    is_label = rows.predicate == graph.predicate_codes[links.iri]
    graph = replace(graph, statements=rows[~is_label | np.isin(rows.subject, train)])
    return graph.task(target, label, test=answers)


@dataclass(frozen=True)
class _Draw:
    labelled: float
    seed: int

    def task(self, graph: Graph, target: str | None = None, label: str = LABEL) -> Task:
        links = graph.relation(label)
        pool = np.unique(links.sources)
        if target:
            pool = np.intersect1d(pool, graph.entities(target).index)
        order = np.random.default_rng(self.seed).permutation(pool)
        if self.labelled < 1:
            train = order[: round(self.labelled * len(order))]
        else:
            members = (links.sources[links.targets == value] for value in np.unique(links.targets))
            train = np.concatenate(
                [order[np.isin(order, m)][: int(self.labelled)] for m in members]
            )
        return _split(graph, target, label, train, np.setdiff1d(pool, train))


def _fixed(graph: Graph, label: str) -> Task:
    field, parts = graph.fields.get("split"), defaultdict(list)
    for entity, part in zip(field.entities, field.values, strict=True) if field else ():
        parts[part].append(entity)
    if not parts["train"] or not parts["test"]:
        raise InputError("the training or the test part is missing", cure="Name the whole set.")
    return _split(graph, "document", label, np.array(parts["train"]), np.array(parts["test"]))


def _reuters(size: int, path: Path) -> Task:
    """ModApte, less the stories that have none of the chosen topics."""
    reading = Reading(ReadOptions(language="en"))
    stories = [s for s in reuters.stories(Source.at(path), reading) if s.split != "unused"]
    train, test = (
        Counter(label for story in stories if story.split == part for label in story.labels)
        for part in ("train", "test")
    )
    topics = {10: dict(train.most_common(10)), 90: train & test, 115: train}[size]
    narrowed = (replace(s, labels=[t for t in s.labels if t in topics]) for s in stories)
    reading.builder.report.files.append((str(path), reuters.FORMAT.name))
    reuters.add_stories((story for story in narrowed if story.labels), reading.builder)
    return _fixed(reading.finish(), reuters.TOPICS)


def _newsgroups(path: Path) -> Task:
    return _fixed(load(path, format="20news", language="en"), LABEL)


def _hgb(path: Path) -> Task:
    source = Source.at(path)
    answers = hgb.held_out_labels(source, Reading(ReadOptions()))
    return load(source, format="hgb").task(label=LABEL, test=answers)


def _rdf(name: str, folder: Path) -> Task:
    files = sorted(folder.glob(f"{name}_stripped.nt*"))
    if not files:
        raise InputError(f"it lacks {name}_stripped.nt", file=folder, cure="Name the set's folder.")
    train, test = (read_label_rows(folder / f"{part}Set.tsv") for part in ("training", "test"))
    return load(files[0]).task(labels=train, test=test)


def _linqs(stem: str, folder: Path, draw: _Draw) -> Task:
    files = sorted(folder.glob(f"{stem}.c*")) or [folder]
    return draw.task(load(*files, format="linqs"))


def _four_area(path: Path, draw: _Draw) -> Task:
    return draw.task(load(path, format="dblp-four-area"), "author")


def _movies(path: Path, draw: _Draw) -> Task:
    return draw.task(load(path, label="genres"), label="genres")


BENCHMARKS = {
    **{f"reuters-{n}": _Benchmark("reuters21578", partial(_reuters, n)) for n in (10, 90, 115)},
    "20news": _Benchmark("20news/20news-bydate.tar.gz", _newsgroups),
    **{f"hgb-{n.lower()}": _Benchmark(f"hgb/{n}.zip", _hgb) for n in ("ACM", "DBLP", "IMDB")},
    **{name: _Benchmark(name, partial(_rdf, name)) for name in ("aifb", "mutag")},
    **{name: _Benchmark(name, partial(_linqs, name), 20) for name in ("cora", "citeseer")},
    **{
        f"webkb-{name}": _Benchmark("webkb", partial(_linqs, name), 0.6)
        for name in ("cornell", "texas", "washington", "wisconsin")
    },
    "dblp-four-area": _Benchmark("dblp-four-area", _four_area, 0.1),
    "imdb-5000": _Benchmark("imdb-5000/movie_metadata.csv", _movies, 0.8),
}
